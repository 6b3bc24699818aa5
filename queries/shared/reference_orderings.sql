-- The orderings that count as references: the chosen orderers', else the humans', else the original order.
-- $corpus (text): the corpus
-- $against (text =): a second corpus, whose texts are paired with the first's by id
-- $text_ids (text =): only these texts, as a list of `text_id` such as [1, 2]; by default all
-- $orderers (list =): the orderers to take as references
-- $excluded (list =): orderers not to take
-- $start (text = fixed): fixed or free
-- $partial (int = 0): 1 also takes orderings that omit or tie units. One that begins with a tie has no `first`
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.anonymous, o.units,
       if($start = 'fixed' AND o.positions[2] IS DISTINCT FROM 1, o.units[1], NULL) AS first, text_id, orderer_id,
       o.digest, o.positions
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id)
WHERE c.name IN ($corpus, $against)
  AND ($text_ids = '' OR text_id IN (SELECT unnest(nullif($text_ids, '')::INTEGER[])))
  AND p.kind <> 'system'
  AND (o.valid OR $partial = 1)
  AND NOT list_contains($excluded::VARCHAR[], p.name)
  AND if(len($orderers::VARCHAR[]) > 0,
         list_contains($orderers::VARCHAR[], p.name),
         (p.kind = 'human') = (c.corpus_id IN (
             SELECT corpus_id FROM base_orderers
             WHERE kind = 'human' AND ($text_ids = '' OR orderer_id IN (
                 SELECT orderer_id FROM base_orderings
                 WHERE text_id IN (SELECT unnest(nullif($text_ids, '')::INTEGER[])))))))
