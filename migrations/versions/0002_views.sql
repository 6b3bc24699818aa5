-- The views that the second format adds or changes. Names that begin with base_ are internal, like the tables.

DROP VIEW base_bases;

CREATE VIEW base_all_layers AS
SELECT text_id, layer, digest FROM base_layers
UNION ALL
SELECT text_id, 'scores:' || feature, digest FROM base_pair_scores;

-- The digest that a result of a metric on a text must carry to be up to date. A text that lacks a layer
-- which the metric needs has no row.
CREATE VIEW base_inputs AS
SELECT text_id, metric_id, bit_xor(digest) AS inputs
FROM base_all_layers
JOIN (SELECT metric_id, unnest(needs) AS layer, len(needs) AS needed FROM base_metrics) USING (layer)
GROUP BY text_id, metric_id, needed
HAVING count(*) = needed;

-- The same for the random baseline, which shuffles the sentences of plain text, and else the unit ids.
CREATE VIEW base_baseline_inputs AS
SELECT text_id, xor(id_digest, coalesce(plain.digest, 0)) AS inputs
FROM base_texts
LEFT JOIN (SELECT text_id, digest FROM base_layers
           WHERE layer = 'sentences' AND NOT text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf')) plain USING (text_id);

CREATE OR REPLACE VIEW texts AS
SELECT c.name AS corpus, t.name AS text, t.units, t.first, t.page_focus, t.meta::JSON AS meta, t.source,
       t.ordered, text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf') AS annotated, t.document
FROM base_texts t JOIN base_corpora c USING (corpus_id);

CREATE VIEW layers AS
SELECT c.name AS corpus, t.name AS text, l.layer,
       if(l.layer IN ('cf', 'focus', 'roles'), t.annotator, l.producer) AS producer,
       printf('%016x', l.digest) AS digest
FROM (SELECT text_id, layer, NULL AS producer, digest FROM base_layers
      UNION ALL
      SELECT text_id, 'scores:' || feature, producer, digest FROM base_pair_scores) l
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id);

CREATE VIEW relations AS
SELECT c.name AS corpus, t.name AS text, r.a, r.b, r.relation
FROM base_relations r JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

CREATE VIEW pair_scores AS
SELECT corpus, text, feature, a, b, if(scope = 'next', score, NULL) AS next,
       if(scope = 'before', score, NULL) AS before, scope, score, producer
FROM (SELECT c.name AS corpus, t.name AS text, s.feature, s.scope, s.producer, unnest(s.scores) AS score,
             unnest(flatten(list_transform(u.ids, lambda id: list_resize([id], len(u.ids), id)))) AS a,
             unnest(flatten(list_transform(u.ids, lambda id: u.ids))) AS b
      FROM base_pair_scores s
      JOIN base_texts t USING (text_id)
      JOIN base_corpora c USING (corpus_id)
      JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units GROUP BY text_id) u USING (text_id))
WHERE a <> b;

CREATE VIEW ratings AS
SELECT c.name AS corpus, t.name AS text, nullif(r.rater, '') AS rater, nullif(r.scale, '') AS scale, r.rating
FROM base_ratings r JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

CREATE OR REPLACE VIEW orderings AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.kind, o.units, o.valid, p.anonymous, o.note, o.seconds,
       o.provenance ->> 'start' AS start, o.provenance ->> 'metric' AS metric
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id);

CREATE OR REPLACE VIEW transitions AS
SELECT corpus, text, orderer, position, unit, cb,
       CASE WHEN position = 1 THEN NULL
            WHEN cb IS NULL THEN 'nocb'
            WHEN previous_cb <> cb THEN if(cb = cp, 'smooth_shift', 'rough_shift')
            ELSE if(cb = cp, 'continue', 'retain') END AS transition,
       cb = previous_cp AS cheap
FROM (
    SELECT *, lag(cb) OVER (PARTITION BY corpus, text, orderer ORDER BY position) AS previous_cb
    FROM (
        SELECT corpus, text, orderer, position, unit, here.cf[1] AS cp, before.cf[1] AS previous_cp,
               list_filter(before.cf, lambda entity: list_contains(here.cf, entity))[1] AS cb
        FROM (
            SELECT c.name AS corpus, t.name AS text, p.name AS orderer, text_id,
                   unnest(range(1, len(o.units) + 1)) AS position, unnest(o.units) AS unit,
                   unnest(list_prepend(NULL, o.units[:-2])) AS previous
            FROM base_orderings o
            JOIN base_texts t USING (text_id)
            JOIN base_corpora c USING (corpus_id)
            JOIN base_orderers p USING (orderer_id)
            WHERE o.valid AND text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf')
        ) steps
        JOIN base_cf_lists here USING (text_id, unit)
        LEFT JOIN base_cf_lists before ON before.text_id = steps.text_id AND before.unit = steps.previous
    )
);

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
       if(list_max(divisors) = 1, whole_score, NULL) AS score,
       packed = lowest AS is_best,
       list_transform(whole_score, lambda part, i: part / divisors[i]) AS real_score
FROM (
    SELECT *, list_transform(range(len(movable), 1, -1), lambda options:
                  number // factorial((options - 1)::INTEGER)::BIGINT % options) AS picks,
           list_transform(scales, lambda scale, part:
               if(part = 1, packed, packed % scales[part - 1]) // scale + floors[part]) AS whole_score
    FROM (
        SELECT c.name AS corpus, t.name AS text, s.first, m.name AS metric, s.scales, s.floors, m.divisors,
               list_filter(u.ids, lambda id: id IS DISTINCT FROM s.first) AS movable,
               list_min(s.scores) AS lowest, unnest(s.scores) AS packed, unnest(range(len(s.scores))) AS number
        FROM base_permutation_scores s
        JOIN base_texts t USING (text_id)
        JOIN base_corpora c USING (corpus_id)
        JOIN base_metrics m USING (metric_id)
        JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units GROUP BY text_id) u USING (text_id)
        WHERE m.is_current
    )
);

CREATE OR REPLACE VIEW best_orders AS
SELECT c.name AS corpus, t.name AS text, if(b.first IS NULL, 'free', 'fixed') AS start, b.first,
       m.name AS metric, if(list_max(m.divisors) = 1, b.score, NULL) AS score, b.orders,
       list_transform(b.score, lambda part, i: part / m.divisors[i]) AS real_score
FROM base_best_orders b
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_metrics m USING (metric_id)
WHERE m.is_current;

CREATE OR REPLACE VIEW classification AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, m.name AS metric, m.formula,
       if(k.first IS NULL, 'free', 'fixed') AS start, k.first, k.method, k.samples, k.seed,
       k.better, k.equal, k.worse, k.rate,
       coalesce(k.rate_low, k.rate) AS rate_low, coalesce(k.rate_high, k.rate) AS rate_high, k.score
FROM (SELECT * REPLACE (coalesce(rate, 100 * (better + equal / 2) / (better + equal + worse)) AS rate)
      FROM base_counts
      QUALIFY row_number() OVER (PARTITION BY text_id, metric_id, orderer_id, first
                                 ORDER BY method = 'exact' DESC, relative_error NULLS LAST, samples DESC, seed) = 1) k
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id)
JOIN base_metrics m USING (metric_id)
WHERE m.is_current;

-- A long text with a single ordering has nothing to pair it with, and its signs would be costly.
CREATE OR REPLACE VIEW tau AS
WITH named AS NOT MATERIALIZED (
    SELECT text_id, c.name AS corpus, t.name AS text FROM base_texts t JOIN base_corpora c USING (corpus_id)
),
sources AS NOT MATERIALIZED (
    SELECT corpus, text, first, name, kind, NULL AS random_orders, base_leans(places) AS mean_signs
    FROM (SELECT corpus, text, if(is_fixed, o.units[1], NULL) AS first, p.name, p.kind,
                 list_grade_up(o.units) AS places
          FROM base_orderings o JOIN named USING (text_id) JOIN base_orderers p USING (orderer_id),
               (VALUES (true), (false)) starts(is_fixed)
          WHERE o.valid AND len(o.units) > 1
            AND (len(o.units) <= 21
                 OR text_id IN (SELECT text_id FROM base_orderings GROUP BY text_id HAVING count(*) > 1)))
    UNION ALL
    SELECT corpus, text, b.first, m.name, 'metric', NULL, b.mean_signs
    FROM base_best_orders b JOIN named USING (text_id) JOIN base_metrics m USING (metric_id)
    WHERE m.is_current
    UNION ALL
    SELECT corpus, text, first, 'RB', 'random', if(b.random_orders = 0, 'all', b.random_orders::VARCHAR), mean_signs
    FROM base_baselines b JOIN named USING (text_id)
    QUALIFY row_number() OVER (PARTITION BY corpus, text, first, b.random_orders ORDER BY seed) = 1
)
SELECT a.corpus, a.text, if(a.first IS NULL, 'free', 'fixed') AS start, a.first,
       a.name AS a, a.kind AS a_kind, b.name AS b, b.kind AS b_kind,
       coalesce(a.random_orders, b.random_orders) AS random_orders,
       list_dot_product(a.mean_signs, b.mean_signs) / len(a.mean_signs) AS tau
FROM sources a
JOIN sources b ON a.corpus = b.corpus AND a.text = b.text AND a.first IS NOT DISTINCT FROM b.first
WHERE a.name <> b.name;

CREATE VIEW history AS
SELECT h.change_id AS change, h.time::TIMESTAMP AS time, coalesce(c.name, h.corpus) AS corpus, h.command, h.files,
       h.orderers, h.added::JSON AS added, h.changed::JSON AS changed, h.removed::JSON AS removed, h.undone
FROM base_changes h LEFT JOIN base_corpora c USING (corpus_id);
