-- On how many texts metric a has a lower, a greater and the same rate as metric b; and on how many sampled texts
-- their intervals overlap. With a second corpus, each metric is set against itself there.
-- summary: On how many texts one metric is lower than another
-- uses: rate_signs
SELECT a, b, count(*) FILTER (side < 0) AS lower, count(*) FILTER (side > 0) AS greater,
       count(*) FILTER (side = 0) AS ties, count(*) FILTER (sampled AND overlap) AS overlapping,
       count(*) FILTER (unlike) AS other_length
FROM rate_signs
GROUP BY a, b
ORDER BY list_position($metrics::VARCHAR[], a), list_position($metrics::VARCHAR[], b)
