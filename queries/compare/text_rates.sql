-- Each text's classification rate under each metric: the mean over its references. A rate that was counted or
-- sampled is also given as an exact fraction of 1. With the method `bound`, the rate is only known to be at most this.
-- `error` is its relative standard error, and NULL where there were too few hits to tell. Only texts for which all
-- the metrics are stored are listed.
-- summary: Each text's classification rate under each metric
-- uses: staged_rates
SELECT corpus, text, units, metric, method, numerator, denominator, rate, rate_low, rate_high, worse, tied,
       if(isinf(error), NULL, error) AS error, text_id
FROM staged_rates
WHERE stage = 0
QUALIFY count(*) OVER (PARTITION BY text) = len($metrics::VARCHAR[]) * if($against = '', 1, 2)
ORDER BY corpus, text, list_position($metrics::VARCHAR[], metric)
