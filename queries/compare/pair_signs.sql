-- The counts of the sign tests, each with the signs behind them in the order of the texts' ids.
-- uses: sign_test_counts, rate_signs
SELECT *
FROM sign_test_counts
JOIN (SELECT a, b, list(side ORDER BY text) AS signs FROM rate_signs GROUP BY a, b) USING (a, b)
