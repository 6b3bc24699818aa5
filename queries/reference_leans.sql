-- Each reference as a sign, +1 or -1, for every pair of units, by which of the two comes first (`leans`). The mean
-- product of two such lists is their tau. `ranks` has each unit's place, counted from the middle.
-- $metrics (list = PF.BFP,PF.NOCB,PF.KP,M.NOCB): the metrics
-- uses: text_status
SELECT * EXCLUDE (places, units), base_leans(places) AS leans,
       list_transform(places, lambda place: place - (units + 1) / 2) AS ranks
FROM (SELECT s.text, r.orderer, r.anonymous, r.first, s.experts_cause, s.agreement_cause, text_id, s.units,
             list_grade_up(r.units) AS places
      FROM text_status s JOIN reference_orderings r USING (text_id)
      WHERE s.corpus = $corpus AND NOT s.too_short AND (s.refs > 1 OR s.units <= $exact_up_to))
