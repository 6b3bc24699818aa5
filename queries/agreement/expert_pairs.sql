-- Kendall's tau and Spearman's rho between every two references of every text, and whether the text takes part
-- in `agreement`. With a partial reference it is tau-b over the units that both have, if they put two of those in
-- order, and there is no rho.
-- summary: The tau of every two experts on each text
-- uses: reference_leans
SELECT x.text, x.orderer AS a, y.orderer AS b,
       list_dot_product(x.leans, y.leans) / base_tau_scale(x.leans, x.held, y.leans, y.held) AS tau,
       x.anonymous OR y.anonymous AS anonymous, x.experts_cause IS NULL AS takes_part, text_id,
       list_dot_product(x.ranks, y.ranks) / list_dot_product(x.ranks, x.ranks) AS rho
FROM reference_leans x JOIN reference_leans y USING (text_id)
WHERE x.orderer < y.orderer AND base_tau_scale(x.leans, x.held, y.leans, y.held) > 0
