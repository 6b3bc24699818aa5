-- The cells of the last step of `agreement`: for each text, the experts' mean tau with each other (EXP),
-- with each metric, and with RB. Only texts for which all of these are stored are listed.
-- $without (list =): experts to leave out, such as those who stand alone
-- uses: expert_pairs, source_taus
WITH cells AS (
    SELECT text_id, 'EXP' AS condition, avg(tau::DECIMAL(28, 18)) AS tau
    FROM expert_pairs
    WHERE NOT list_contains($without::VARCHAR[], a) AND NOT list_contains($without::VARCHAR[], b)
    GROUP BY text_id
    UNION ALL
    SELECT text_id, source, avg(tau::DECIMAL(28, 18))
    FROM source_taus
    WHERE takes_part AND NOT list_contains($without::VARCHAR[], orderer)
    GROUP BY text_id, source
)
SELECT name AS text, condition, tau, text_id
FROM cells JOIN base_texts USING (text_id)
QUALIFY count(*) OVER (PARTITION BY text_id) = len($metrics::VARCHAR[]) + 2
ORDER BY text, list_position(['EXP'] || $metrics::VARCHAR[], condition)
