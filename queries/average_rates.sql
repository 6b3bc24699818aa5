-- Each metric's average classification rate, and the average shares of orderings that score worse than
-- and equal to the reference. Sums are in decimals, so that no digit depends on the order of the rows.
-- uses: text_rates
SELECT corpus, metric, count(*) AS texts, count(*) FILTER (method = 'sampled') AS sampled,
       avg(rate::DECIMAL(28, 18)) AS average_rate,
       avg(worse::DECIMAL(28, 18)) AS worse,
       avg(tied::DECIMAL(28, 18)) AS tied
FROM text_rates
GROUP BY corpus, metric
ORDER BY list_position($metrics::VARCHAR[], metric), corpus <> $corpus
