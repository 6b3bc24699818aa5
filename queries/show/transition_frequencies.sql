-- How often each transition occurs in each orderer's orderings.
-- summary: How often each orderer uses each transition
-- $corpus (text): the corpus
-- $text_ids (text =): only these texts, as a list of `text_id` such as [1, 2]; by default all
SELECT orderer, transition, count(*) AS count,
       100 * count(*) / sum(count(*)) OVER (PARTITION BY orderer) AS percent
FROM base_transitions
WHERE corpus = $corpus AND transition IS NOT NULL
  AND ($text_ids = '' OR text IN (
      SELECT name FROM base_texts WHERE text_id IN (SELECT unnest(nullif($text_ids, '')::INTEGER[]))))
GROUP BY orderer, transition
ORDER BY orderer, list_position(['continue', 'retain', 'smooth_shift', 'rough_shift', 'nocb'], transition)
