-- The tau of each reference of each text with each metric's BestOrders and with the random baseline, RB.
-- $random_orders (text = 10): RB's orderings per text, or all
-- $seed (int = 0): their seed
-- uses: reference_leans
WITH sources AS (
    SELECT text_id, first, m.name AS source, mean_signs
    FROM base_best_orders JOIN base_metrics m USING (metric_id)
    WHERE m.is_current AND list_contains($metrics::VARCHAR[], m.name)
    UNION ALL
    SELECT text_id, first, 'RB', mean_signs
    FROM base_baselines
    WHERE if(random_orders = 0, 'all', random_orders::VARCHAR) = $random_orders
      AND seed = if(random_orders = 0, 0, $seed)
)
SELECT r.text, r.orderer, x.source,
       list_dot_product(r.leans, x.mean_signs)
           / if(r.held IS NULL, len(r.leans), sqrt(base_decided(r.leans, NULL) * list_sum(r.held))) AS tau,
       r.anonymous, r.agreement_cause IS NULL AS takes_part, r.text_id
FROM reference_leans r
JOIN sources x ON x.text_id = r.text_id AND x.first IS NOT DISTINCT FROM r.first
WHERE r.held IS NULL OR base_decided(r.leans, NULL) > 0
