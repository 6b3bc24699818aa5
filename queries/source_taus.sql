-- The tau of each reference of each text with each metric's BestOrders and with the random baseline, RB.
-- $metrics (list = PF.BFP,PF.NOCB,PF.KP,M.NOCB): the metrics
-- $random_orders (text = 10): RB's orderings per text, or all
-- $seed (int = 0): their seed
-- uses: text_status
WITH sources AS (
    SELECT text_id, first, m.name AS source, leans
    FROM base_best_orders JOIN base_metrics m USING (metric_id)
    WHERE m.is_current AND list_contains($metrics::VARCHAR[], m.name)
    UNION ALL
    SELECT text_id, first, 'RB', leans
    FROM base_baselines
    WHERE if(random_orders = 0, 'all', random_orders::VARCHAR) = $random_orders
      AND seed = if(random_orders = 0, 0, $seed)
)
SELECT s.text, r.orderer, x.source, list_dot_product(l.leans, x.leans) / len(l.leans) AS tau,
       r.anonymous, s.agreement_cause IS NULL AS takes_part, s.text_id
FROM text_status s
JOIN reference_orderings r USING (text_id)
JOIN base_ordering_leans l USING (text_id, orderer_id)
JOIN sources x ON x.text_id = s.text_id AND x.first IS NOT DISTINCT FROM r.first
WHERE s.corpus = $corpus
