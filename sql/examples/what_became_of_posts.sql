-- Each outcome and reason, with its share of all posts.
SELECT outcome, reason, sum(posts) AS posts,
    round(100 * sum(posts) / sum(sum(posts)) OVER (), 1) AS percent
FROM funnel
GROUP BY outcome, reason
ORDER BY posts DESC, outcome, reason;
