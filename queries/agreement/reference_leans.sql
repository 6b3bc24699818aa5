-- Each reference as a sign, +1 or -1, for every pair of units, by which of the two comes first (`leans`). The mean
-- product of two such lists is their tau. `ranks` has each unit's place, counted from the middle.
-- A partial reference has no `ranks`, and the sign 0 for a pair that it omits or ties. It alone has `held`, which is
-- 1 for each pair of which it has both units.
-- $metrics (list = PF.BFP,PF.NOCB,PF.KP,M.NOCB): the metrics
-- $partial (int = 1): 0 leaves out the orderings that omit or tie units
-- uses: text_status
WITH placed AS (
    SELECT s.text, r.orderer, r.anonymous, r.first, s.experts_cause, s.agreement_cause, text_id,
           r.positions IS NOT NULL AS is_partial,
           if(is_partial, list_transform(ids, lambda id: r.positions[list_position(r.units, id)]),
              list_grade_up(r.units)) AS places
    FROM text_status s JOIN reference_orderings r USING (text_id)
    LEFT JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units
               SEMI JOIN (FROM reference_orderings WHERE positions IS NOT NULL) USING (text_id)
               GROUP BY text_id) USING (text_id)
    WHERE s.corpus = $corpus AND NOT s.too_short AND (s.refs > 1 OR s.units <= $exact_up_to)
),
-- Signs are slow to work out, and short texts have few different orderings.
signed AS (SELECT places, base_leans(places) AS signs FROM (SELECT DISTINCT places FROM placed))
SELECT p.* EXCLUDE (places, is_partial),
       if(is_partial, list_transform(signs, lambda lean: coalesce(lean, 0)), signs) AS leans,
       if(is_partial, NULL, list_transform(p.places, lambda place: place - (len(p.places) + 1) / 2)) AS ranks,
       if(is_partial, list_transform(signs, lambda lean: (lean IS NOT NULL)::DOUBLE), NULL) AS held
FROM placed p JOIN signed s ON p.places IS NOT DISTINCT FROM s.places
