-- Occurrences by month, beside the nights on which Instagram's best-read tag was read in full.
-- A month with no such night and no occurrence is a gap, so it shows as empty and not as 0.
WITH found AS (
    SELECT month, sum(occurrences) AS occurrences FROM month_by_state GROUP BY month
), effort AS (
    SELECT month, max(nights_complete) AS nights
    FROM effort_by_month WHERE source = 'instagram' GROUP BY month
), months AS (
    SELECT generate_series(min(month), max(month), interval '1 month')::date AS month
    FROM found FULL JOIN effort USING (month)
)
SELECT month, coalesce(nights, 0) AS nights_complete,
    coalesce(occurrences, CASE WHEN nights > 0 THEN 0 END) AS occurrences
FROM months LEFT JOIN found USING (month) LEFT JOIN effort USING (month)
ORDER BY month;
