-- The mean tau of every two named experts, over the texts of `agreement` that both ordered.
-- summary: The mean tau of every two experts
-- uses: expert_pairs
SELECT a, b, avg(tau::DECIMAL(28, 18)) AS tau, count(*) AS texts
FROM expert_pairs
WHERE takes_part AND NOT anonymous
GROUP BY a, b
ORDER BY a, b
