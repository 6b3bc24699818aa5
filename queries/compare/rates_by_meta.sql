-- Each metric's average classification rate for each value of a field of the texts' `meta`.
-- summary: Average rates for each value of a field
-- $field (text = genre): the field
-- uses: text_rates
SELECT json_extract_string(meta, '/' || replace(replace($field, '~', '~0'), '/', '~1')) AS value, metric,
       count(*) AS texts, avg(rate::DECIMAL(28, 18)) AS average_rate
FROM text_rates JOIN texts USING (corpus, text)
WHERE corpus = $corpus
GROUP BY value, metric
ORDER BY value, list_position($metrics::VARCHAR[], metric)
