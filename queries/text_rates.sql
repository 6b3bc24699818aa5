-- Each text's classification rate under each metric: the mean over its references. The rate is also given
-- as an exact fraction of 1. Only texts for which all the metrics are stored are listed.
-- $samples (int = 1000000): the samples taken of longer texts
-- $seed (int = 0): their seed
-- uses: text_status
SELECT s.corpus, s.text, s.units, m.name AS metric,
       if(k.samples = 0, 'exact', 'sampled') AS method,
       sum(2 * k.better::HUGEINT + k.equal) AS numerator,
       sum(2 * (k.better::HUGEINT + k.equal + k.worse)) AS denominator,
       100 * numerator / denominator AS rate,
       coalesce(avg(k.rate_low::DECIMAL(28, 18)), rate) AS rate_low,
       coalesce(avg(k.rate_high::DECIMAL(28, 18)), rate) AS rate_high,
       200 * sum(k.worse) / denominator AS worse,
       200 * sum(k.equal) / denominator AS tied
FROM text_status s
JOIN reference_orderings r USING (text_id)
JOIN base_counts k
  ON k.text_id = r.text_id AND k.orderer_id = r.orderer_id AND k.first IS NOT DISTINCT FROM r.first
 AND k.samples = if(s.units <= $exact_up_to, 0, $samples) AND k.seed = if(s.units <= $exact_up_to, 0, $seed)
JOIN base_metrics m USING (metric_id)
WHERE s.compare_cause IS NULL AND m.is_current AND list_contains($metrics::VARCHAR[], m.name)
GROUP BY s.corpus, s.text, s.units, s.refs, m.name, k.samples
HAVING count(*) = s.refs
QUALIFY count(*) OVER (PARTITION BY s.text) = len($metrics::VARCHAR[]) * if($against = '', 1, 2)
ORDER BY s.corpus, s.text, list_position($metrics::VARCHAR[], m.name)
