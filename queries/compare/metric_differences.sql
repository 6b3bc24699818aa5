-- The texts on which two metrics' classification rates differ most.
-- summary: The texts on which two metrics differ most
-- $metrics (list = M.NOCB,M.BFP): the two metrics
-- $limit (int = 10): how many texts to list
-- uses: text_rates
SELECT text, x.units, x.metric AS a, x.rate AS rate_a, y.metric AS b, y.rate AS rate_b,
       x.rate - y.rate AS difference
FROM text_rates x JOIN text_rates y USING (corpus, text)
WHERE corpus = $corpus
  AND list_position($metrics::VARCHAR[], x.metric) < list_position($metrics::VARCHAR[], y.metric)
ORDER BY abs(difference) DESC, text, a, b
LIMIT $limit
