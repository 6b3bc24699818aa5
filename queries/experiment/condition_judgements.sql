-- What people said of each condition: a row for each rating, and one for each side of each preference. `won` is 1, 0,
-- or .5 for a tie. `is_outdated` says that the condition's orderer no longer has the ordering that was seen.
-- $corpus (text): the corpus
-- $text_ids (text =): only these texts, as a list of `text_id` such as [1, 2]; by default all
-- $conditions (list =): only these conditions; by default all
-- $excluded (list =): raters not to take
WITH judged AS (
    SELECT text_id, rater, scale, orderer AS condition, units, rating,
           NULL AS other, NULL AS side, NULL::DOUBLE AS won
    FROM base_ratings
    UNION ALL
    SELECT text_id, rater, scale, if(side = 'left', left_orderer, right_orderer),
           if(side = 'left', left_units, right_units), NULL, if(side = 'left', right_orderer, left_orderer), side,
           CASE choice WHEN side THEN 1 WHEN 'tie' THEN 0.5 ELSE 0 END
    FROM base_preferences, (VALUES ('left'), ('right')) sides(side)
)
SELECT text_id, t.name AS text, rater, scale, condition, rating, other, side, won,
       j.units IS NOT NULL AND condition <> 'RB' AND NOT EXISTS (
           FROM base_orderings o JOIN base_orderers p USING (orderer_id)
           WHERE o.text_id = j.text_id AND p.name = j.condition AND o.units = j.units) AS is_outdated
FROM judged j
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
WHERE c.name = $corpus
  AND ($text_ids = '' OR text_id IN (SELECT unnest(nullif($text_ids, '')::INTEGER[])))
  AND NOT list_contains($excluded::VARCHAR[], rater)
  AND (len($conditions::VARCHAR[]) = 0
       OR list_has_all($conditions::VARCHAR[], [condition, coalesce(other, condition)]))
