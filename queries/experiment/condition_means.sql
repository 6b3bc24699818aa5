-- Each condition's mean rating, and its wins, ties and losses in people's preferences, on each scale.
-- summary: People's ratings and preferences, by orderer
-- uses: condition_judgements
SELECT scale, condition, count(rating) AS ratings, avg(rating) AS rating, count(*) FILTER (won = 1) AS wins,
       count(*) FILTER (won = 0.5) AS ties, count(*) FILTER (won = 0) AS losses
FROM condition_judgements
GROUP BY scale, condition
ORDER BY scale, condition
