-- How often each transition occurs in each orderer's orderings.
-- $corpus (text): the corpus
SELECT orderer, transition, count(*) AS count,
       100 * count(*) / sum(count(*)) OVER (PARTITION BY orderer) AS percent
FROM transitions
WHERE corpus = $corpus AND transition IS NOT NULL
GROUP BY orderer, transition
ORDER BY orderer, list_position(['continue', 'retain', 'smooth_shift', 'rough_shift', 'nocb'], transition)
