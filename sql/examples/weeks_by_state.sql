-- Occurrences by week, from Monday, and state. A record counts if it lies wholly inside one week.
SELECT date_trunc('week', event_date)::date AS week, state, count(*) AS occurrences
FROM occurrence
WHERE date_trunc('week', event_date) = date_trunc('week', event_date_end)
GROUP BY week, state
ORDER BY week, state;
