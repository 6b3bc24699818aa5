-- The views that the third format adds or changes.

-- How many pairs an ordering puts in order, of those that another has `held`. NULL stands for all pairs.
CREATE MACRO base_decided(leans, held) AS
list_dot_product(list_transform(leans, lambda lean: abs(lean)),
                 coalesce(held, list_transform(leans, lambda lean: 1::DOUBLE)));

-- The denominator of tau-b.
CREATE MACRO base_tau_scale(x, x_held, y, y_held) AS
if(x_held IS NULL AND y_held IS NULL, len(x), sqrt(base_decided(x, y_held) * base_decided(y, x_held)));

-- To a user, `valid` means that an ordering is no failure.
CREATE OR REPLACE VIEW orderings AS
SELECT c.name AS corpus, t.name AS text, p.name AS orderer, p.kind, o.units,
       o.valid OR o.positions IS NOT NULL AS valid, p.anonymous, o.note, o.seconds,
       o.provenance ->> 'start' AS start, o.provenance ->> 'metric' AS metric,
       o.run, o.positions IS NOT NULL AS partial, o.positions, o.raw_answer, o.failure_cause
FROM base_orderings o
JOIN base_texts t USING (text_id)
JOIN base_corpora c USING (corpus_id)
JOIN base_orderers p USING (orderer_id);

CREATE OR REPLACE VIEW pair_scores AS
SELECT corpus, text, feature, a, b, if(scope = 'next', score, NULL) AS next,
       if(scope = 'before', score, NULL) AS before, scope, score, producer, producer_version
FROM (SELECT c.name AS corpus, t.name AS text, s.feature, s.scope, s.producer, s.producer_version,
             unnest(s.scores) AS score,
             unnest(flatten(list_transform(u.ids, lambda id: list_resize([id], len(u.ids), id)))) AS a,
             unnest(flatten(list_transform(u.ids, lambda id: u.ids))) AS b
      FROM base_pair_scores s
      JOIN base_texts t USING (text_id)
      JOIN base_corpora c USING (corpus_id)
      JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units GROUP BY text_id) u USING (text_id))
WHERE a <> b;

CREATE OR REPLACE VIEW ratings AS
SELECT c.name AS corpus, t.name AS text, nullif(r.rater, '') AS rater, nullif(r.scale, '') AS scale, r.rating,
       coalesce(r.orderer, 'original') AS "of", r.run, r.units AS ordering, r.note, r.seconds
FROM base_ratings r JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

CREATE VIEW preferences AS
SELECT c.name AS corpus, t.name AS text, rater, nullif(scale, '') AS scale, left_orderer AS "left",
       right_orderer AS "right",
       CASE choice WHEN 'left' THEN left_orderer WHEN 'right' THEN right_orderer ELSE 'tie' END AS preferred,
       left_units AS left_ordering, right_units AS right_ordering, note, seconds
FROM base_preferences JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

CREATE VIEW attention_checks AS
SELECT c.name AS corpus, t.name AS text, rater, passed, nullif(study, '') AS study
FROM base_attention_checks JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id);

-- Whether a mention's words are an English personal, possessive, reflexive or demonstrative pronoun. US is none.
CREATE MACRO base_is_pronoun(form) AS
(form = 'I' OR form <> upper(form)) AND lower(form) IN (
    'i', 'me', 'my', 'mine', 'myself', 'we', 'us', 'our', 'ours', 'ourselves', 'you', 'your', 'yours', 'yourself',
    'yourselves', 'he', 'him', 'his', 'himself', 'she', 'her', 'hers', 'herself', 'it', 'its', 'itself', 'they',
    'them', 'their', 'theirs', 'themselves', 'this', 'that', 'these', 'those');

-- Whether they look like a name: capitalised words, with at most a few particles between them.
CREATE MACRO base_is_name(form) AS
NOT base_is_pronoun(form)
AND regexp_full_match(form, '(the )?\p{Lu}\S+( (\p{Lu}\S*|(of|of the|de|de la|del|di|da|van|von|der|-) \p{Lu}\S*))*');

-- Words in lower case, with one space around each, so that `contains` finds only whole words. Scripts that are written
-- without spaces have one around each character. A curly apostrophe is a straight one.
CREATE MACRO base_spaced(words) AS
(' ' || lower(nfc_normalize(words)) || ' ').replace('’', '''')
    .regexp_replace('[^\pL\pN\pM]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]', ' \0 ', 'g')
    .regexp_replace('[\s\p{Z}_]+', ' ', 'g');

-- A mention up to its first comma or bracket. It loses the signs that a CF list would have to quote, the spaces that a
-- tokeniser has added, and a final 's.
CREATE MACRO base_short_form(form) AS
form.regexp_replace('(\S)\s*(,\s|\s[(\[|;]).*', '\1', 's').regexp_replace('[|,;()\[\]"“”]', '', 'g')
    .regexp_replace('[\s\p{Z}]+', ' ', 'g').replace(' - ', '-').regexp_replace(' ([''’]s)\b', '\1', 'g').trim()
    .regexp_replace(' ?[''’]s?$', '').nfc_normalize();

-- A label for each entity whose id is only a number, such as 108 or e12: its most frequent name, else its most frequent
-- short phrase, else a pronoun. `name` may stand for several entities of a text. `label` never does, nor is it the id of
-- another entity, so it can be typed in place of the id.
--
-- Labels cost some microseconds a mention. So the views join them by `corpus` and `text`, which lets DuckDB push a filter
-- on those down to the mentions, and our own queries read base_text_columns and base_transitions, which have none.
CREATE VIEW base_labels AS
WITH forms AS (
    SELECT c.name AS corpus, t.name AS text, text_id, entity, base_short_form(form) AS words, count(*) AS times
    FROM base_mentions JOIN base_texts t USING (text_id) JOIN base_corpora c USING (corpus_id)
    WHERE regexp_full_match(entity, '\D{0,12}\d[\d._]*')
    GROUP BY ALL
),
named AS (
    SELECT corpus, text, text_id, entity,
           arg_min(words, (base_is_pronoun(words), len(words) <= 2, len(string_split(words, ' ')) > 5,
                           NOT base_is_name(words), -times, -len(words), words))
               .regexp_replace('^((\S+ ){5}|.{50}).+', '\1...') AS name
    FROM forms
    WHERE words <> ''
    GROUP BY corpus, text, text_id, entity
    HAVING NOT (regexp_matches(entity, '\pL') AND bool_or(contains(lower(words), lower(entity))))  -- as the M62 is
)
SELECT corpus, text, text_id, entity, name, if(is_shared, name || ' #' || entity, name) AS label
FROM (SELECT *, count(*) OVER (PARTITION BY corpus, text, text_id, lower(name)) > 1
                OR (name <> entity AND is_an_id) AS is_shared
      FROM named
      LEFT JOIN (SELECT text_id, entity AS name, true AS is_an_id FROM base_entities) USING (text_id, name));

CREATE VIEW base_text_columns AS
SELECT c.name AS corpus, t.name AS text, t.units, t.first, t.page_focus, t.meta::JSON AS meta, t.source,
       t.ordered, text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf') AS annotated, t.document, text_id
FROM base_texts t JOIN base_corpora c USING (corpus_id);

-- A join with the labels would shuffle the rows, so each of these views sorts them.
CREATE OR REPLACE VIEW texts AS
SELECT t.* EXCLUDE (text_id), coalesce(label, page_focus) AS page_focus_label
FROM base_text_columns t
LEFT JOIN (SELECT corpus, text, entity AS page_focus, label FROM base_labels) USING (corpus, text, page_focus)
ORDER BY t.text_id;

CREATE VIEW entities AS
SELECT corpus, text, entity, coalesce(label, entity) AS label, coalesce(l.units, 0) AS units,
       coalesce(m.mentions, 0) AS mentions, entity IS NOT DISTINCT FROM page_focus AS is_page_focus
FROM base_entities
JOIN base_text_columns USING (text_id)
LEFT JOIN base_labels USING (corpus, text, text_id, entity)
LEFT JOIN (SELECT text_id, entity, count(*) AS units
           FROM (SELECT text_id, unnest(cf) AS entity FROM base_cf_lists) GROUP BY ALL) l USING (text_id, entity)
LEFT JOIN (SELECT text_id, entity, count(*) AS mentions FROM base_mentions GROUP BY ALL) m USING (text_id, entity)
ORDER BY text_id, l.units DESC, entity;

CREATE OR REPLACE VIEW mentions AS
SELECT corpus, text, unit, entity, role, form, m.position, coalesce(label, entity) AS label
FROM base_mentions m
JOIN base_text_columns USING (text_id)
LEFT JOIN base_labels USING (corpus, text, text_id, entity)
ORDER BY m.rowid;

CREATE OR REPLACE VIEW cf_lists AS
SELECT corpus, text, unit, position, cf, sentence,
       list_transform(cf, lambda entity: coalesce(labels[list_position(numbered, entity)], entity)) AS cf_labels
FROM base_units
JOIN base_text_columns USING (text_id)
LEFT JOIN base_cf_lists USING (text_id, unit)
LEFT JOIN (SELECT corpus, text, unit, list(entity) AS numbered, list(label) AS labels
           FROM (SELECT text_id, unit, unnest(cf) AS entity FROM base_cf_lists) JOIN base_labels USING (text_id, entity)
           GROUP BY ALL) USING (corpus, text, unit)
ORDER BY text_id, position;

CREATE VIEW base_transitions AS
SELECT corpus, text, orderer, position, unit, cb,
       CASE WHEN position = 1 THEN NULL
            WHEN cb IS NULL THEN 'nocb'
            WHEN previous_cb <> cb THEN if(cb = cp, 'smooth_shift', 'rough_shift')
            ELSE if(cb = cp, 'continue', 'retain') END AS transition,
       cb = previous_cp AS cheap, run
FROM (
    SELECT *, lag(cb) OVER (PARTITION BY corpus, text, orderer, run ORDER BY position) AS previous_cb
    FROM (
        SELECT corpus, text, orderer, run, position, unit, here.cf[1] AS cp, before.cf[1] AS previous_cp,
               list_filter(before.cf, lambda entity: list_contains(here.cf, entity))[1] AS cb
        FROM (
            SELECT c.name AS corpus, t.name AS text, p.name AS orderer, o.run, text_id,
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

CREATE OR REPLACE VIEW transitions AS
SELECT t.*, coalesce(label, cb) AS cb_label
FROM base_transitions t
LEFT JOIN (SELECT corpus, text, entity AS cb, label FROM base_labels) USING (corpus, text, cb)
ORDER BY corpus, text, orderer, run, position;

-- A long text with a single ordering has nothing to pair it with, and its signs would be costly. A system with runs is
-- one source, which has the mean of their signs.
CREATE OR REPLACE VIEW tau AS
WITH named AS NOT MATERIALIZED (
    SELECT text_id, c.name AS corpus, t.name AS text FROM base_texts t JOIN base_corpora c USING (corpus_id)
),
sources AS NOT MATERIALIZED (
    SELECT corpus, text, first, name, kind, NULL AS random_orders,
           if(len(runs) = 1, base_leans(runs[1]),
              list_transform(list_reduce(list_transform(runs, lambda places: base_leans(places)),
                                         lambda sums, signs: list_transform(sums, lambda total, i: total + signs[i])),
                             lambda total: total / len(runs))) AS mean_signs
    FROM (SELECT corpus, text, if(is_fixed, o.units[1], NULL) AS first, p.name, p.kind,
                 list(list_grade_up(o.units)) AS runs
          FROM base_orderings o JOIN named USING (text_id) JOIN base_orderers p USING (orderer_id),
               (VALUES (true), (false)) starts(is_fixed)
          WHERE o.valid AND len(o.units) > 1
            AND (len(o.units) <= 21
                 OR text_id IN (SELECT text_id FROM base_orderings GROUP BY text_id HAVING count(*) > 1))
          GROUP BY ALL)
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
