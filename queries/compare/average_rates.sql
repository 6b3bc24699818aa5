-- Each metric's average classification rate, the average shares of orderings that score worse than and equal to
-- the reference, and the mean of the rates' logarithms to base 10. Of `bounded` texts only an upper bound is known.
-- That makes the mean logarithm one too; where it matters to the average rate, `at_most` bounds that.
-- `imprecise` texts miss the precision, or without one a relative standard error of 0.1.
-- summary: Each metric's average classification rate
-- uses: text_rates
WITH marked AS (
    SELECT *, rate = 0 OR method = 'bound' AS is_bound, if(is_bound, rate_high, rate) AS ceiling,
           max(if(is_bound, rate_high, rate)) OVER (PARTITION BY corpus, metric) AS highest,
           if(highest < 1e-6, highest, 1) AS scale  -- so that a decimal can hold the rates
    FROM text_rates
)
-- Sums are in decimals, so that no digit depends on the order of the rows.
SELECT corpus, metric, count(*) AS texts, count(*) FILTER (method <> 'exact') AS sampled,
       scale * avg((rate / scale)::DECIMAL(28, 18)) AS average_rate,
       avg(worse::DECIMAL(28, 18)) AS worse,
       avg(tied::DECIMAL(28, 18)) AS tied,
       avg(log10(ceiling)::DECIMAL(28, 18)) AS mean_log_rate,
       if(sum(ceiling) FILTER (is_bound) > 0.01 * sum(ceiling),
          scale * avg((ceiling / scale)::DECIMAL(28, 18)), NULL) AS at_most,
       count(*) FILTER (is_bound) AS bounded,
       count(*) FILTER (method = 'splitting') AS refined,
       count(*) FILTER (coalesce(error > if($precision > 0, $precision, 0.1), true)) AS imprecise
FROM marked
GROUP BY corpus, metric, scale
ORDER BY list_position($metrics::VARCHAR[], metric), corpus <> $corpus
