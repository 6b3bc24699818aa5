-- On how many texts metric a has a lower, a greater and the same rate as metric b, compared as exact
-- fractions; and on how many sampled texts their intervals overlap. With a second corpus, each metric is
-- set against itself there.
-- uses: text_rates
WITH pairs AS (
    SELECT x.metric AS a, y.metric AS b,
           sign(x.numerator * (y.denominator // gcd(x.denominator, y.denominator))
                - y.numerator * (x.denominator // gcd(x.denominator, y.denominator))) AS side,
           'sampled' IN (x.method, y.method) AS sampled,
           x.rate_low <= y.rate_high AND y.rate_low <= x.rate_high AS overlap,
           x.units <> y.units AS unlike
    FROM text_rates x JOIN text_rates y USING (text)
    WHERE x.corpus = $corpus
      AND if($against = '',
             list_position($metrics::VARCHAR[], x.metric) < list_position($metrics::VARCHAR[], y.metric),
             y.corpus = $against AND x.metric = y.metric)
)
SELECT a, b, count(*) FILTER (side < 0) AS lower, count(*) FILTER (side > 0) AS greater,
       count(*) FILTER (side = 0) AS ties, count(*) FILTER (sampled AND overlap) AS overlapping,
       count(*) FILTER (unlike) AS other_length
FROM pairs
GROUP BY a, b
ORDER BY list_position($metrics::VARCHAR[], a), list_position($metrics::VARCHAR[], b)
