-- Each reference as +1 or -1 for every pair of units, by which of the two comes first. The mean product of
-- two such lists is their tau.
-- $metrics (list = PF.BFP,PF.NOCB,PF.KP,M.NOCB): the metrics
-- uses: text_status
SELECT * EXCLUDE (places), base_leans(places) AS leans
FROM (SELECT s.text, r.orderer, r.anonymous, r.first, s.experts_cause, s.agreement_cause, text_id,
             list_grade_up(r.units) AS places
      FROM text_status s JOIN reference_orderings r USING (text_id)
      WHERE s.corpus = $corpus AND NOT s.too_short AND (s.refs > 1 OR s.units <= $exact_up_to))
