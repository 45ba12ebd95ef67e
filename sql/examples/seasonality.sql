-- Occurrences in each calendar month, over all years.
SELECT calendar_month, coalesce(sum(occurrences), 0) AS occurrences
FROM generate_series(1, 12) AS calendar_month
LEFT JOIN month_by_state ON extract(month FROM month) = calendar_month
GROUP BY calendar_month
ORDER BY calendar_month;
