-- The views of the first format. Names that begin with base_ are internal, like the tables.

-- The digest that a result of each metric on each text must carry to be up to date.
CREATE VIEW base_bases AS
SELECT text_id, metric_id,
       xor(xor(cf_digest, if(uses_focus, focus_digest, 0)),
           xor(if(uses_roles, role_digest, 0), if(uses_facts, fact_digest, 0))) AS basis
FROM base_texts, base_metrics;

-- An ordering as +1 or -1 for every pair of units, in the layout of base_best_orders.leans. `places` is
-- list_grade_up of its units: where each stands, in the order of their ids.
CREATE MACRO base_leans(places) AS
flatten(list_transform(range(1, len(places)), lambda a:
    list_transform(places[a + 1:], lambda later: sign(later - places[a])::DOUBLE)));

CREATE VIEW texts AS
SELECT c.name AS corpus, t.name AS text, t.units, t.first, t.page_focus, t.meta::JSON AS meta, t.source,
       t.ordered, t.annotated, t.document
FROM base_texts t JOIN base_corpora c USING (corpus_id);

CREATE VIEW facts AS
SELECT c.name AS corpus, t.name AS text, f.unit, f.predicate, coalesce(a.args, []) AS args
FROM base_facts f
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
LEFT JOIN (SELECT text_id, unit,
                  list_transform(list_sort(list({'position': position, 'entity': entity})), lambda a: a.entity) AS args
           FROM base_arguments GROUP BY text_id, unit) a USING (text_id, unit);

CREATE VIEW mentions AS
SELECT c.name AS corpus, t.name AS text, m.unit, m.entity, m.role, m.form, m.position
FROM base_mentions m JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

CREATE VIEW cf_lists AS
SELECT c.name AS corpus, t.name AS text, u.unit, u.position, l.cf, u.sentence
FROM base_units u
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
LEFT JOIN base_cf_lists l USING (text_id, unit);

CREATE VIEW orderings AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.kind, o.units, o.valid, p.anonymous
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id);

CREATE VIEW transitions AS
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
            WHERE o.valid AND t.annotated
        ) steps
        JOIN base_cf_lists here USING (text_id, unit)
        LEFT JOIN base_cf_lists before ON before.text_id = steps.text_id AND before.unit = steps.previous
    )
);

-- Ordering number k takes, at each position, the unit that the next digit of k in the factorial number
-- system picks from those that remain.
CREATE VIEW permutation_scores AS
SELECT corpus, text, if(first IS NULL, 'free', 'fixed') AS start, first,
       if(first IS NULL, [], [first]) || list_reduce(
           list_transform(range(len(movable)), lambda copy: movable),
           lambda done, copy, i:
               done[:i - 2]
               || [done[i - 1 + picks[i - 1]]]
               || done[i - 1:i - 2 + picks[i - 1]]
               || done[i + picks[i - 1]:]) AS units,
       metric,
       list_transform(scales, lambda scale, part:
           if(part = 1, packed, packed % scales[part - 1]) // scale + floors[part]) AS score,
       packed = lowest AS is_best
FROM (
    SELECT *, list_transform(range(len(movable), 1, -1), lambda options:
                  number // factorial((options - 1)::INTEGER)::BIGINT % options) AS picks
    FROM (
        SELECT c.name AS corpus, t.name AS text, s.first, m.name AS metric, s.scales, s.floors,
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

CREATE VIEW best_orders AS
SELECT c.name AS corpus, t.name AS text, if(b.first IS NULL, 'free', 'fixed') AS start, b.first,
       m.name AS metric, b.score, b.orders
FROM base_best_orders b
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_metrics m USING (metric_id)
WHERE m.is_current;

CREATE VIEW classification AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, m.name AS metric, m.formula,
       if(k.first IS NULL, 'free', 'fixed') AS start, k.first,
       if(k.samples = 0, 'exact', 'sampled') AS method, nullif(k.samples, 0) AS samples,
       if(k.samples = 0, NULL, k.seed) AS seed, k.better, k.equal, k.worse,
       100 * (k.better + k.equal / 2) / (k.better + k.equal + k.worse) AS rate,
       coalesce(k.rate_low, rate) AS rate_low, coalesce(k.rate_high, rate) AS rate_high
FROM (SELECT * FROM base_counts
      QUALIFY row_number() OVER (PARTITION BY text_id, metric_id, orderer_id, first
                                 ORDER BY samples = 0 DESC, samples DESC, seed) = 1) k
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id)
JOIN base_metrics m USING (metric_id)
WHERE m.is_current;

-- A long text with a single ordering has nothing to pair it with, and its leans would be costly.
CREATE VIEW tau AS
WITH named AS NOT MATERIALIZED (
    SELECT text_id, c.name AS corpus, t.name AS text FROM base_texts t JOIN base_corpora c USING (corpus_id)
),
sources AS NOT MATERIALIZED (
    SELECT corpus, text, first, name, kind, NULL AS random_orders, base_leans(places) AS leans
    FROM (SELECT corpus, text, if(is_fixed, o.units[1], NULL) AS first, p.name, p.kind,
                 list_grade_up(o.units) AS places
          FROM base_orderings o JOIN named USING (text_id) JOIN base_orderers p USING (orderer_id),
               (VALUES (true), (false)) starts(is_fixed)
          WHERE o.valid AND len(o.units) > 1
            AND (len(o.units) <= 21
                 OR text_id IN (SELECT text_id FROM base_orderings GROUP BY text_id HAVING count(*) > 1)))
    UNION ALL
    SELECT corpus, text, b.first, m.name, 'metric', NULL, b.leans
    FROM base_best_orders b JOIN named USING (text_id) JOIN base_metrics m USING (metric_id)
    WHERE m.is_current
    UNION ALL
    SELECT corpus, text, first, 'RB', 'random', if(b.random_orders = 0, 'all', b.random_orders::VARCHAR), leans
    FROM base_baselines b JOIN named USING (text_id)
    QUALIFY row_number() OVER (PARTITION BY corpus, text, first, b.random_orders ORDER BY seed) = 1
)
SELECT a.corpus, a.text, if(a.first IS NULL, 'free', 'fixed') AS start, a.first,
       a.name AS a, a.kind AS a_kind, b.name AS b, b.kind AS b_kind,
       coalesce(a.random_orders, b.random_orders) AS random_orders,
       list_dot_product(a.leans, b.leans) / len(a.leans) AS tau
FROM sources a
JOIN sources b ON a.corpus = b.corpus AND a.text = b.text AND a.first IS NOT DISTINCT FROM b.first
WHERE a.name <> b.name;
