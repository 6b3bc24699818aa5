-- How often each transition occurs in each text, summed over its references.
-- uses: reference_orderings
SELECT text, transition, count(*) AS count, text_id
FROM base_transitions JOIN reference_orderings USING (corpus, text, orderer)
WHERE corpus = $corpus AND transition IS NOT NULL
GROUP BY ALL
ORDER BY text, transition
