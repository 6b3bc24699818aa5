-- Which predicates the references put first, and their mean place from 0 (first) to 1 (last).
-- summary: Which predicates people put first
-- uses: reference_orderings
SELECT f.predicate, count(*) AS occurrences, count(*) FILTER (r.units[1] = f.unit) AS times_first,
       100 * times_first / occurrences AS percent_first,
       avg(((list_position(r.units, f.unit) - 1) / (len(r.units) - 1))::DECIMAL(28, 18)) AS mean_place
FROM reference_orderings r JOIN base_facts f USING (text_id)
WHERE r.corpus = $corpus AND len(r.units) > 1
GROUP BY f.predicate
ORDER BY times_first DESC, mean_place, f.predicate
