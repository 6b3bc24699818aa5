-- Each expert's mean tau with each metric and with RB, over the texts for which these are stored.
-- summary: Each expert's mean tau with each metric
-- uses: source_taus
SELECT orderer AS expert, source AS metric, avg(tau::DECIMAL(28, 18)) AS tau, count(*) AS texts
FROM source_taus
GROUP BY orderer, source
ORDER BY orderer, list_position($metrics::VARCHAR[], source)
