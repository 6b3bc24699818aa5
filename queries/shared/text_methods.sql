-- For each text and metric, whether its orderings are counted and not sampled, and whether its BestOrders are exact.
-- uses: text_status
SELECT s.*, m.name AS metric, s.units <= least($exact_up_to, m.counted_up_to) AS is_counted,
       s.units <= least($exact_up_to, m.searched_up_to) AS is_searched, metric_id
FROM text_status s, base_metrics m
WHERE m.is_current AND list_contains($metrics::VARCHAR[], m.name)
