-- Each text's classification rate under each metric: the mean over its references. The rate is also given
-- as an exact fraction of 1. Only texts for which all the metrics are stored are listed.
-- uses: estimates
SELECT e.corpus, e.text, e.units, e.metric, e.method,
       sum(2 * k.better::HUGEINT + k.equal) AS numerator,
       sum(2 * (k.better::HUGEINT + k.equal + k.worse)) AS denominator,
       100 * numerator / denominator AS rate,
       coalesce(avg(k.rate_low::DECIMAL(28, 18)), 100 * numerator / denominator) AS rate_low,
       coalesce(avg(k.rate_high::DECIMAL(28, 18)), 100 * numerator / denominator) AS rate_high,
       200 * sum(k.worse) / denominator AS worse,
       200 * sum(k.equal) / denominator AS tied
FROM estimates e
JOIN reference_orderings r USING (text_id)
JOIN base_counts k
  ON k.text_id = r.text_id AND k.orderer_id = r.orderer_id AND k.first IS NOT DISTINCT FROM r.first
 AND k.metric_id = e.metric_id AND k.method = e.method
 AND k.samples IS NOT DISTINCT FROM e.samples AND k.seed IS NOT DISTINCT FROM e.seed
GROUP BY e.corpus, e.text, e.units, e.refs, e.metric, e.method
HAVING count(*) = e.refs
QUALIFY count(*) OVER (PARTITION BY e.text) = len($metrics::VARCHAR[]) * if($against = '', 1, 2)
ORDER BY e.corpus, e.text, list_position($metrics::VARCHAR[], e.metric)
