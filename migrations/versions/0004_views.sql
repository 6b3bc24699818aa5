-- The views that the fourth format adds or changes.

-- To a user, `valid` means that an ordering is no failure.
CREATE OR REPLACE VIEW orderings AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.kind, o.units,
       o.valid OR o.positions IS NOT NULL AS valid, p.anonymous, o.note, o.seconds,
       o.provenance ->> 'start' AS start, o.provenance ->> 'metric' AS metric,
       o.run, o.positions IS NOT NULL AS partial, o.positions, o.raw_answer, o.failure_cause, o.sentence_sizes
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id);

CREATE OR REPLACE VIEW ratings AS
SELECT c.name AS corpus, t.name AS text, nullif(r.rater, '') AS rater, nullif(r.scale, '') AS scale, r.rating,
       r.orderer AS "of", r.run, r.units AS ordering, r.note, r.seconds, r.points
FROM base_ratings r JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

-- Ordering number k takes, at each position, the unit that the next digit of k in the factorial number
-- system picks from those that remain.
CREATE OR REPLACE VIEW permutation_scores AS
SELECT corpus, text, if(first IS NULL, 'free', 'fixed') AS start, first,
       if(first IS NULL, [], [first]) || list_reduce(
           list_transform(range(len(movable)), lambda copy: movable),
           lambda done, copy, i:
               done[:i - 2]
               || [done[i - 1 + picks[i - 1]]]
               || done[i - 1:i - 2 + picks[i - 1]]
               || done[i + picks[i - 1]:]) AS units,
       metric,
       if(list_max(divisors) = 1 AND stored_score IS NULL, whole_score, NULL) AS score,
       packed = lowest AS is_best,
       coalesce(stored_score, list_transform(whole_score, lambda part, i: part / divisors[i])) AS real_score
FROM (
    SELECT *, list_transform(range(len(movable), 1, -1), lambda options:
                  number // factorial((options - 1)::INTEGER)::BIGINT % options) AS picks,
           list_transform(scales, lambda scale, part:
               if(part = 1, packed, packed % scales[part - 1]) // scale + floors[part]) AS whole_score
    FROM (
        SELECT c.name AS corpus, s.name AS text, s.first, m.name AS metric, s.scales, s.floors, m.divisors,
               list_filter(u.ids, lambda id: id IS DISTINCT FROM s.first) AS movable,
               list_min(s.scores) AS lowest, unnest(s.scores) AS packed, unnest(range(len(s.scores))) AS number,
               unnest(list_transform(range(0, len(s.real_scores), len(s.scales)), lambda skipped:
                   list_select(s.real_scores, range(skipped + 1, skipped + len(s.scales) + 1)))) AS stored_score
        FROM (
            SELECT p.* REPLACE (if(bits IS NULL, scores, flatten([
                [(word >> shift) & ((1::BIGINT << bits) - 1) FOR shift IN range(0, 64 - bits, bits)] FOR word IN scores
            ])[:factorial(units - (p.first IS NOT NULL)::INTEGER)::BIGINT]) AS scores), t.name, corpus_id
            FROM base_permutation_scores p JOIN base_texts t USING (text_id)
        ) s
        JOIN base_corpora c USING (corpus_id)
        JOIN base_metrics m USING (metric_id)
        JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units GROUP BY text_id) u USING (text_id)
        WHERE m.is_current
    )
);

CREATE OR REPLACE VIEW best_orders AS
SELECT c.name AS corpus, t.name AS text, if(b.first IS NULL, 'free', 'fixed') AS start, b.first,
       m.name AS metric, if(list_max(m.divisors) = 1 AND b.real_score IS NULL, b.score, NULL) AS score, b.orders,
       coalesce(b.real_score, list_transform(b.score, lambda part, i: part / m.divisors[i])) AS real_score
FROM base_best_orders b
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_metrics m USING (metric_id)
WHERE m.is_current;
