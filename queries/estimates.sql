-- How each text's classification rate is found under each metric, and the settings that this method uses.
-- $samples (int = 1000000): the samples taken of longer texts
-- $seed (int = 0): their seed
-- uses: text_status
SELECT s.corpus, s.text, s.units, s.refs, m.name AS metric,
       if(s.units <= least($exact_up_to, m.counted_up_to), 'exact', 'sampled') AS method,
       if(method = 'exact', NULL, $samples::BIGINT) AS samples,
       if(method = 'exact', NULL, $seed::BIGINT) AS seed,
       text_id, metric_id
FROM text_status s, base_metrics m
WHERE s.compare_cause IS NULL AND m.is_current AND list_contains($metrics::VARCHAR[], m.name)
