-- Each text's classification rate under each metric and at each stage of refinement: the mean over its references.
-- A rate that was counted or sampled is also given as an exact fraction of 1. A `bound` has its upper end as its rate.
-- `error` is the greatest relative standard error among the references.
-- uses: reference_rates
WITH summed AS (
    SELECT corpus, text, units, metric, stage, aim, text_id, metric_id,
           arg_max(method, list_position(['exact', 'sampled', 'splitting', 'bound'], method)) AS chosen,
           2 * sum(better) + sum(equal) AS halves, 2 * (sum(better) + sum(equal) + sum(worse)) AS all_halves,
           sum(worse) AS worse_count, sum(equal) AS equal_count, max(error) AS error,
           avg(rate_low::DECIMAL(28, 18)) AS low, avg(rate_high::DECIMAL(28, 18)) AS high,
           -- No decimal holds a refined rate. Sorting makes a sum of doubles the same every time.
           list({'rate': rate, 'low': rate_low, 'high': rate_high, 'tied': tied})
               FILTER (aim > 0 AND method <> 'exact') AS refined
    FROM reference_rates
    GROUP BY corpus, text, units, refs, metric, stage, aim, text_id, metric_id
    HAVING count(method) = refs
)
SELECT corpus, text, units, metric, chosen AS method,
       if(chosen IN ('exact', 'sampled'), halves, NULL) AS numerator,
       if(numerator IS NULL, NULL, all_halves) AS denominator,
       coalesce(100 * numerator / denominator, list_avg(list_sort([r.rate FOR r IN refined]))) AS rate,
       if(numerator IS NULL, list_avg(list_sort([r.low FOR r IN refined])), coalesce(low, rate)) AS rate_low,
       if(numerator IS NULL, list_avg(list_sort([r.high FOR r IN refined])), coalesce(high, rate)) AS rate_high,
       coalesce(200 * equal_count / denominator, list_avg(list_sort([r.tied FOR r IN refined]))) AS tied,
       coalesce(200 * worse_count / denominator, 100 - rate - tied / 2) AS worse,
       error, stage, aim, text_id, metric_id
FROM summed
