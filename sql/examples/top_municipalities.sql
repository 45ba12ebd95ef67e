-- The twenty municipalities with the most occurrences.
SELECT municipality, state, occurrences, first_date, last_date
FROM by_municipality
ORDER BY occurrences DESC, municipality
LIMIT 20;
