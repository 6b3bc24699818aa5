-- The references' mean tau with each other over all texts that have two, however they begin.
-- uses: text_taus
SELECT avg(tau::DECIMAL(28, 18)) AS tau, count(*) AS texts
FROM text_taus
