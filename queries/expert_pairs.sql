-- Kendall's tau between every two references of every text, and whether the text takes part in `agreement`.
-- $metrics (list = PF.BFP,PF.NOCB,PF.KP,M.NOCB): the metrics
-- uses: text_status
WITH experts AS (
    SELECT text_id, r.orderer, r.anonymous, l.leans
    FROM reference_orderings r
    JOIN base_ordering_leans l USING (text_id, orderer_id)
    WHERE text_id IN (SELECT text_id FROM text_status WHERE corpus = $corpus AND refs > 1 AND NOT too_short)
)
SELECT s.text, x.orderer AS a, y.orderer AS b,
       list_dot_product(x.leans, y.leans) / len(x.leans) AS tau,
       x.anonymous OR y.anonymous AS anonymous, s.experts_cause IS NULL AS takes_part, text_id
FROM experts x
JOIN experts y USING (text_id)
JOIN text_status s USING (text_id)
WHERE x.orderer < y.orderer
