CREATE TABLE night (
    day date PRIMARY KEY,
    waiting integer NOT NULL,
    to_review integer NOT NULL,
    accepted integer NOT NULL
);
COMMENT ON TABLE night IS 'How things stood at each day''s last check, so that the next check can see a trend.';
COMMENT ON COLUMN night.day IS 'The day, in São Paulo.';
COMMENT ON COLUMN night.waiting IS 'Posts that some stage had yet to run on.';
COMMENT ON COLUMN night.to_review IS 'Posts that waited for a person.';
COMMENT ON COLUMN night.accepted IS 'Posts that were accepted.';

-- The analyst role reads the views below. They hold counts only, never a row for a post.

CREATE VIEW public.month_by_state AS
SELECT date_trunc('month', event_date::timestamp)::date AS month, state,
    count(*)::integer AS occurrences,
    (count(*) FILTER (WHERE verification = 'ValidatedByHuman'))::integer AS validated,
    count(DISTINCT ibge_code)::integer AS municipalities
FROM occurrence
WHERE date_trunc('month', event_date::timestamp) = date_trunc('month', event_date_end::timestamp)
GROUP BY 1, 2;
COMMENT ON VIEW month_by_state IS 'Occurrences by month and state. A record counts only if all its possible days lie in one month. A missing row means no post, not no animals.';
COMMENT ON COLUMN month_by_state.month IS 'First day of the month.';
COMMENT ON COLUMN month_by_state.state IS 'The state''s two letters.';
COMMENT ON COLUMN month_by_state.occurrences IS 'Number of occurrences: posts, not animals.';
COMMENT ON COLUMN month_by_state.validated IS 'Those in which a person confirmed the animal.';
COMMENT ON COLUMN month_by_state.municipalities IS 'Number of municipalities with an occurrence.';

CREATE VIEW public.by_municipality AS
SELECT ibge_code, min(municipality) AS municipality, min(state) AS state,
    count(*)::integer AS occurrences,
    (count(*) FILTER (WHERE verification = 'ValidatedByHuman'))::integer AS validated,
    min(event_date) AS first_date, max(event_date_end) AS last_date,
    avg(latitude) AS latitude, avg(longitude) AS longitude
FROM occurrence
GROUP BY ibge_code;
COMMENT ON VIEW by_municipality IS 'One row for each municipality that has an occurrence.';
COMMENT ON COLUMN by_municipality.ibge_code IS 'IBGE code of the municipality.';
COMMENT ON COLUMN by_municipality.municipality IS 'Name of the municipality.';
COMMENT ON COLUMN by_municipality.state IS 'The state''s two letters.';
COMMENT ON COLUMN by_municipality.occurrences IS 'Number of occurrences: posts, not animals.';
COMMENT ON COLUMN by_municipality.validated IS 'Those in which a person confirmed the animal.';
COMMENT ON COLUMN by_municipality.first_date IS 'Earliest possible day of any of them.';
COMMENT ON COLUMN by_municipality.last_date IS 'Latest possible day of any of them.';
COMMENT ON COLUMN by_municipality.latitude IS 'Mean of their latitudes, for placing a symbol on a map.';
COMMENT ON COLUMN by_municipality.longitude IS 'Mean of their longitudes.';

CREATE VIEW public.funnel AS
SELECT date_trunc('month', posted_at AT TIME ZONE 'America/Sao_Paulo')::date AS posted_month,
    source, outcome, reason, count(*)::integer AS posts
FROM post JOIN current_outcome ON post_id = id
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW funnel IS 'What became of the posts. Every stored post is counted once.';
COMMENT ON COLUMN funnel.posted_month IS 'First day of the month of posting, in São Paulo; empty if unknown.';
COMMENT ON COLUMN funnel.source IS 'instagram, inaturalist or sheet.';
COMMENT ON COLUMN funnel.outcome IS 'accepted, review, rejected, duplicate, pending or set_aside.';
COMMENT ON COLUMN funnel.reason IS 'Which row of the outcome rule decided.';
COMMENT ON COLUMN funnel.posts IS 'Number of posts.';

CREATE VIEW public.effort_by_month AS
SELECT date_trunc('month', night::timestamp)::date AS month, source, tag,
    count(*)::integer AS nights_tried,
    (count(*) FILTER (WHERE is_complete))::integer AS nights_complete,
    sum(requests)::integer AS requests, sum(posts_new)::integer AS posts_new
FROM collection_effort
WHERE tag <> '(details)'
GROUP BY 1, 2, 3;
COMMENT ON VIEW effort_by_month IS 'How hard each source and tag was searched in each month. Imported files are not counted.';
COMMENT ON COLUMN effort_by_month.month IS 'First day of the month.';
COMMENT ON COLUMN effort_by_month.source IS 'instagram or inaturalist.';
COMMENT ON COLUMN effort_by_month.tag IS 'The hashtag or taxon.';
COMMENT ON COLUMN effort_by_month.nights_tried IS 'Nights on which a run tried it.';
COMMENT ON COLUMN effort_by_month.nights_complete IS 'Nights on which all that the source listed was read.';
COMMENT ON COLUMN effort_by_month.requests IS 'Requests made for its listings.';
COMMENT ON COLUMN effort_by_month.posts_new IS 'Posts that it gave and that were not stored before.';
