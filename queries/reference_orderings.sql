-- The orderings that count as references: the chosen orderers', else the humans', else the original order.
-- $corpus (text): the corpus
-- $against (text =): a second corpus, whose texts are paired with the first's by id
-- $orderers (list =): the orderers to take as references
-- $start (text = fixed): fixed or free
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.anonymous, o.units,
       if($start = 'fixed', o.units[1], NULL) AS first, text_id, orderer_id, o.digest
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id)
WHERE c.name IN ($corpus, $against)
  AND p.kind <> 'system'
  AND if(len($orderers::VARCHAR[]) > 0,
         list_contains($orderers::VARCHAR[], p.name),
         (p.kind = 'human') = (c.corpus_id IN (SELECT corpus_id FROM base_orderers WHERE kind = 'human')))
