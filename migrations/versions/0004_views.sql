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
