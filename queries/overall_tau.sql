-- The references' mean tau with each other over all texts that have two, however they begin.
-- uses: expert_pairs
SELECT avg(tau::DECIMAL(28, 18)) AS tau, count(*) AS texts
FROM (SELECT avg(tau::DECIMAL(28, 18)) AS tau FROM expert_pairs GROUP BY text_id)
