-- Why a text is left out of `compare`, of the experts' part of `agreement`, and of its metrics' part.
-- A cause of NULL means that the text takes part.
-- summary: Which texts a study leaves out, and why
-- $metrics (list = M.NOCB,M.CHEAP,M.KP,M.BFP): the metrics
-- $layers (list =): layers that a text must have, besides those that the metrics need
-- $exact_up_to (int = 16): the most units that are searched exactly
-- uses: reference_orderings
WITH asked AS (
    SELECT list_distinct($layers::VARCHAR[] || coalesce(flatten(list(needs)), [])) AS needs,
           least($exact_up_to, min(searched_up_to)) AS longest
    FROM base_metrics
    WHERE is_current AND list_contains($metrics::VARCHAR[], name)
),
evidence AS (
    SELECT text_id, bool_or(layer = 'cf') AS annotated, bool_or(layer = 'roles') AS has_roles,
           bool_or(layer = 'facts') AS has_facts
    FROM base_layers
    GROUP BY text_id
),
-- The most basic layer that a text lacks names its cause.
lacking AS (
    SELECT text_id, arg_min(cause, rank) AS unscorable
    FROM (SELECT layer, coalesce(list_position(['cf', 'focus', 'roles', 'facts', 'arguments'], layer), 9) || layer AS rank,
                 CASE WHEN layer IN ('cf', 'focus') THEN 'not_annotated'
                      WHEN layer = 'arguments' THEN 'no_facts'
                      ELSE 'no_' || split_part(layer, ':', 1) END AS cause
          FROM (SELECT unnest(needs) AS layer FROM asked))
    CROSS JOIN (SELECT text_id FROM base_texts JOIN base_corpora c USING (corpus_id) WHERE c.name IN ($corpus, $against))
    ANTI JOIN base_all_layers USING (text_id, layer)
    GROUP BY text_id
),
profile AS (
    SELECT c.name AS corpus, t.name AS text, t.units, coalesce(r.refs, 0) AS refs, r.firsts,
           t.units < if($start = 'fixed', 3, 2) AS too_short, t.units > asked.longest AS too_long,
           unscorable, t.first AS named_first, text_id,
           text_id IN (SELECT text_id FROM base_orderings JOIN base_orderers USING (orderer_id)
                       WHERE positions IS NOT NULL AND kind = 'human') AS has_partial
    FROM asked, base_texts t
    JOIN base_corpora c USING (corpus_id)
    LEFT JOIN lacking USING (text_id)
    LEFT JOIN (SELECT text_id, count(*) AS refs,
                      $start = 'fixed' AND (min(first) <> max(first) OR count(first) < count(*)) AS firsts
               FROM reference_orderings GROUP BY text_id) r USING (text_id)
    WHERE c.name IN ($corpus, $against)
      AND ($text_ids = '' OR text_id IN (SELECT unnest(nullif($text_ids, '')::INTEGER[])))
),
causes AS (
    SELECT *,
           CASE WHEN too_short THEN 'too_short'
                WHEN refs = 0 THEN if(has_partial AND $partial = 0, 'no_complete_reference', 'no_reference')
                ELSE unscorable END AS own_cause,
           CASE WHEN too_short THEN 'too_short'
                WHEN refs < 2 THEN 'fewer_than_two_references'
                WHEN firsts THEN 'different_first_units' END AS experts_cause
    FROM profile
)
SELECT corpus, text, units, refs,
       if($against = '', own_cause,
          if(count(*) OVER pair < 2, 'not_in_both', min(own_cause) OVER pair)) AS compare_cause,
       experts_cause,
       coalesce(experts_cause, unscorable, if(too_long, 'too_long', NULL)) AS agreement_cause,
       too_short, named_first, annotated, has_roles, has_facts, text_id, unscorable, too_long
FROM causes LEFT JOIN evidence USING (text_id)
WINDOW pair AS (PARTITION BY text)
