-- The classification rate of each reference under each metric. With a precision, a sampled rate whose relative
-- standard error is greater gives way to one by splitting, or to a bound where that failed. Stages 1 and 2 halve
-- the precision again, for sign tests that are still open. `method` is NULL where such a rate is not stored.
-- $precision (real = 0): the relative standard error that sampled rates are refined to; 0 leaves them as they are
-- uses: estimates
WITH drawn AS (
    SELECT e.corpus, e.text, e.units, e.refs, e.metric, r.orderer, k.*,
           k.better::HUGEINT + k.equal + k.worse AS total, (k.better + k.equal / 2) / total AS share,
           CASE WHEN k.method = 'exact' THEN 0
                WHEN k.better + k.equal < 10 THEN 'infinity'::DOUBLE  -- too few to tell their own error
                ELSE sqrt(greatest((k.better + k.equal / 4) / total - share * share, 0) / total) / share END AS error
    FROM estimates e
    JOIN reference_orderings r USING (text_id)
    JOIN base_counts k
      ON k.text_id = r.text_id AND k.orderer_id = r.orderer_id AND k.first IS NOT DISTINCT FROM r.first
     AND k.metric_id = e.metric_id AND k.method = e.method
     AND k.samples IS NOT DISTINCT FROM e.samples AND k.seed IS NOT DISTINCT FROM e.seed
),
stages AS (
    SELECT stage, $precision::DOUBLE / (1 << stage) AS aim FROM range(3) numbers(stage) WHERE stage = 0 OR aim >= 0.01
),
joined AS (
    SELECT d.*, stage, aim, s.rate AS split_rate, s.tied AS split_tied, s.rate_low AS split_low,
           s.rate_high AS split_high, s.reached_error AS split_error,
           CASE WHEN aim = 0 OR error <= aim THEN d.method
                WHEN s.method IS NULL THEN NULL
                WHEN s.rate IS NOT NULL AND s.reached_error < error THEN 'splitting'
                WHEN d.better + d.equal = 0 THEN 'bound'
                ELSE 'sampled' END AS chosen
    FROM drawn d CROSS JOIN stages
    LEFT JOIN (FROM base_counts WHERE method = 'splitting' AND $precision > 0) s
      ON s.text_id = d.text_id AND s.metric_id = d.metric_id AND s.orderer_id = d.orderer_id
     AND s.first IS NOT DISTINCT FROM d.first AND s.seed = d.seed AND s.relative_error = aim
)
SELECT corpus, text, units, refs, metric, orderer, stage, aim, chosen AS method, better, equal, worse,
       CASE chosen WHEN 'splitting' THEN split_rate WHEN 'bound' THEN least(split_high, rate_high)
                   ELSE 100 * share END AS rate,
       if(chosen IN ('splitting', 'bound'), split_low, rate_low) AS rate_low,
       CASE chosen WHEN 'splitting' THEN split_high WHEN 'bound' THEN least(split_high, rate_high)
                   ELSE rate_high END AS rate_high,
       if(chosen = 'splitting', split_tied, 100 * (equal / total)) AS tied,
       if(chosen = 'splitting', split_error, error) AS error,
       text_id, metric_id, orderer_id, first, inputs
FROM joined
