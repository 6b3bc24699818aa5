-- Each metric's average classification rate for each length of text.
-- summary: Average rates for each length of text
-- uses: text_rates
SELECT units, metric, count(*) AS texts, avg(rate::DECIMAL(28, 18)) AS average_rate
FROM text_rates
WHERE corpus = $corpus
GROUP BY units, metric
ORDER BY units, list_position($metrics::VARCHAR[], metric)
