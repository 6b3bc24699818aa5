-- The units that pass every filter that is given, each with the unit before it. One and the same mention must pass
-- `entity`, `of`, `role`, `words` and `kind`. An entity without a mention in the unit has its label for its words.
-- summary: Units by transition, entity, role or words
-- $corpus (text): the corpus
-- $text (text =): only the text with this id
-- $orderer (text =): whose orderings to read; by default the people's, or the original of a text that has none
-- $transition (list =): any of continue, retain, smooth_shift, rough_shift and nocb
-- $entity (text =): an entity's id or label
-- $of (text = any): cb or cp takes only mentions of the unit's CB or CP
-- $role (list =): any of S, O and X
-- $words (list =): any of these words or phrases stands in the mention, in whatever case
-- $kind (list =): any of pronoun, name and other, as the words look in English
WITH steps AS (
    SELECT corpus, text, orderer, run, position, unit, transition, cb,
           lag(unit) OVER (PARTITION BY text, orderer, run ORDER BY position) AS previous_unit
    FROM base_transitions
    JOIN (SELECT DISTINCT text, orderer FROM (
              SELECT text, orderer FROM orderings
              WHERE corpus = $corpus AND valid AND NOT partial AND if($orderer = '', kind <> 'system', orderer = $orderer)
              QUALIFY (kind = 'human') = bool_or(kind = 'human') OVER (PARTITION BY text))) USING (text, orderer)
    WHERE corpus = $corpus AND ($text = '' OR text = $text)
),
units AS (
    SELECT text, unit, cf, cf_labels,
           coalesce(sentence, predicate || '(' || array_to_string(args, ', ') || ')') AS sentence
    FROM cf_lists LEFT JOIN facts USING (corpus, text, unit)
    WHERE corpus = $corpus AND ($text = '' OR text = $text)
),
realised AS (
    SELECT text, unit, entity, role, form, m.position, coalesce(m.label, l.label) AS label
    FROM (SELECT * FROM mentions WHERE corpus = $corpus AND ($text = '' OR text = $text)) m
    FULL JOIN (SELECT text, unit, unnest(cf) AS entity, unnest(cf_labels) AS label FROM units) l
    USING (text, unit, entity)
),
passing AS (
    SELECT text, unit, list({'position': position, 'entity': entity, 'words': coalesce(form, label)}) AS passed
    FROM realised
    WHERE ($entity <> '' OR $of <> 'any' OR len($role::VARCHAR[] || $words::VARCHAR[] || $kind::VARCHAR[]) > 0)
      AND ($entity = '' OR entity = $entity OR lower(label) IN (lower($entity), lower($entity || ' #' || entity)))
      AND (len($role::VARCHAR[]) = 0 OR list_contains($role::VARCHAR[], role))
      AND (len($kind::VARCHAR[]) = 0 OR list_contains($kind::VARCHAR[],
               CASE WHEN base_is_pronoun(form) THEN 'pronoun'
                    WHEN base_is_name(base_short_form(form)) THEN 'name'
                    WHEN form IS NOT NULL THEN 'other' END))
      AND (len($words::VARCHAR[]) = 0 OR list_bool_or(list_transform($words::VARCHAR[], lambda phrase:
               contains(base_spaced(coalesce(form, label)), base_spaced(phrase)))))
    GROUP BY text, unit
)
SELECT steps.text, orderer, run, position, steps.unit, transition, cb,
       here.cf_labels[list_position(here.cf, cb)] AS cb_label,
       [mention.words FOR mention IN list_sort(coalesce(passed, []))
        IF CASE $of WHEN 'cb' THEN mention.entity = cb WHEN 'cp' THEN mention.entity = here.cf[1] ELSE true END] AS matches,
       previous_unit, before.sentence AS previous_sentence, here.sentence,
       before.cf_labels AS previous_cf_labels, here.cf_labels
FROM steps
JOIN units here USING (text, unit)
LEFT JOIN passing USING (text, unit)
LEFT JOIN units before ON before.text = steps.text AND before.unit = previous_unit
WHERE (len($transition::VARCHAR[]) = 0 OR list_contains($transition::VARCHAR[], transition))
  AND (len(matches) > 0 OR ($entity = '' AND $of = 'any' AND len($role::VARCHAR[] || $words::VARCHAR[] || $kind::VARCHAR[]) = 0))
ORDER BY steps.text, orderer, run, position
