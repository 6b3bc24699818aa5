-- How each text's classification rate is found under each metric, and the settings that this method uses.
-- $samples (int = 1000000): the samples taken of longer texts
-- $seed (int = 0): their seed
-- uses: text_methods
SELECT corpus, text, units, refs, metric, if(is_counted, 'exact', 'sampled') AS method,
       if(method = 'exact', NULL, $samples::BIGINT) AS samples,
       if(method = 'exact', NULL, $seed::BIGINT) AS seed,
       text_id, metric_id
FROM text_methods
WHERE compare_cause IS NULL
