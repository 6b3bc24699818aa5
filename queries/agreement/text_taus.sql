-- The references' mean tau with each other on each text that has two, however they begin.
-- uses: expert_pairs
SELECT text, avg(tau::DECIMAL(28, 18)) AS tau, text_id
FROM expert_pairs
GROUP BY text_id, text
