-- For each text, whether metric a has a lower (-1), a greater (1) or the same rate (0) as metric b: as exact
-- fractions, or else at the first stage of refinement at which their intervals part. A bound that overlaps the other
-- rate decides nothing. `is_open` says that a further stage might. With a second corpus, each metric is set against
-- itself there.
-- $subjects (list =): only these metrics as a; by default all
-- uses: text_rates
SELECT text, x.metric AS a, y.metric AS b,
       x.rate_low <= y.rate_high AND y.rate_low <= x.rate_high AS overlap,
       CASE WHEN x.denominator = y.denominator THEN sign(x.numerator - y.numerator)
            WHEN x.numerator IS NOT NULL AND y.numerator IS NOT NULL
            THEN sign(x.numerator * (y.denominator // gcd(x.denominator, y.denominator))
                      - y.numerator * (x.denominator // gcd(x.denominator, y.denominator)))
            WHEN overlap AND 'bound' IN (x.method, y.method) THEN 0
            ELSE sign(x.rate - y.rate) END AS side,
       x.method <> 'exact' OR y.method <> 'exact' AS sampled,
       overlap AND side <> 0 AND greatest(x.error, y.error) <= x.aim AND sampled AS is_open,
       x.units <> y.units AS unlike, stage, x.text_id AS a_text_id, y.text_id AS b_text_id
FROM staged_rates x JOIN staged_rates y USING (text, stage)
WHERE x.corpus = $corpus AND text IN (SELECT text FROM text_rates)
  AND (len($subjects::VARCHAR[]) = 0 OR list_contains($subjects::VARCHAR[], x.metric))
  AND if($against = '',
         list_position($metrics::VARCHAR[], x.metric) < list_position($metrics::VARCHAR[], y.metric),
         y.corpus = $against AND x.metric = y.metric)
QUALIFY row_number() OVER (PARTITION BY text, a, b ORDER BY if(is_open, 9 - stage, stage)) = 1
