-- The texts on which two experts differ most.
-- summary: The texts on which two experts differ most
-- $experts (list =): the experts whose pairs to look at; by default all
-- $limit (int = 10): how many rows to list
-- uses: expert_pairs
SELECT text, a, b, tau
FROM expert_pairs
WHERE len($experts::VARCHAR[]) = 0 OR list_has_all($experts::VARCHAR[], [a, b])
ORDER BY tau, text, a, b
LIMIT $limit
