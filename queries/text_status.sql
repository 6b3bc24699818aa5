-- Why a text is left out of `compare`, of the experts' part of `agreement`, and of its metrics' part.
-- A cause of NULL means that the text takes part.
-- $metrics (list = M.NOCB,M.CHEAP,M.KP,M.BFP): the metrics
-- $exact_up_to (int = 16): the most units that are searched exactly
-- uses: reference_orderings
WITH needs AS (
    SELECT bool_or(uses_roles) AS roles, bool_or(uses_facts) AS facts
    FROM base_metrics
    WHERE is_current AND list_contains($metrics::VARCHAR[], name)
),
profile AS (
    SELECT c.name AS corpus, t.name AS text, t.units, coalesce(r.refs, 0) AS refs, r.firsts,
           t.units < if($start = 'fixed', 3, 2) AS too_short,
           CASE WHEN NOT t.annotated THEN 'not_annotated'
                WHEN needs.roles AND NOT t.has_roles THEN 'no_roles'
                WHEN needs.facts AND NOT t.has_facts THEN 'no_facts' END AS unscorable,
           t.first AS named_first, t.annotated, t.has_roles, t.has_facts, text_id
    FROM needs, base_texts t
    JOIN base_corpora c USING (corpus_id)
    LEFT JOIN (SELECT text_id, count(*) AS refs, min(first) <> max(first) AS firsts
               FROM reference_orderings GROUP BY text_id) r USING (text_id)
    WHERE c.name IN ($corpus, $against)
),
causes AS (
    SELECT *,
           CASE WHEN too_short THEN 'too_short' WHEN refs = 0 THEN 'no_reference' ELSE unscorable END AS own_cause,
           CASE WHEN too_short THEN 'too_short'
                WHEN refs < 2 THEN 'fewer_than_two_references'
                WHEN firsts THEN 'different_first_units' END AS experts_cause
    FROM profile
)
SELECT corpus, text, units, refs,
       if($against = '', own_cause,
          if(count(*) OVER pair < 2, 'not_in_both', min(own_cause) OVER pair)) AS compare_cause,
       experts_cause,
       coalesce(experts_cause, unscorable, if(units > $exact_up_to, 'too_long', NULL)) AS agreement_cause,
       too_short, named_first, annotated, has_roles, has_facts, text_id
FROM causes
WINDOW pair AS (PARTITION BY text)
