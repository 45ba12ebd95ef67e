CREATE TABLE decision (
    post_id bigint PRIMARY KEY REFERENCES post ON DELETE CASCADE,
    outcome text NOT NULL,
    reason text NOT NULL,
    CHECK (CASE outcome
        WHEN 'accepted' THEN reason = 'criteria_met'
        WHEN 'duplicate' THEN reason IN ('repost', 'same_report')
        WHEN 'review' THEN reason IN ('no_picture', 'uncertain', 'vague_place', 'place_conflict', 'no_date')
        WHEN 'rejected' THEN reason IN
            ('reviewed', 'foreign', 'no_picture', 'media', 'media_and_location', 'location', 'no_place')
        ELSE outcome IN ('pending', 'set_aside') AND reason IN ('collect', 'enrich', 'filter', 'score')
    END)
);
CREATE INDEX ON decision (outcome, reason);
COMMENT ON TABLE decision IS 'What the outcome rule last said of each post.';
COMMENT ON COLUMN decision.post_id IS 'The post.';
COMMENT ON COLUMN decision.outcome IS 'accepted, review, rejected, duplicate, pending or set_aside.';
COMMENT ON COLUMN decision.reason IS 'Which row of the rule decided.';

CREATE TABLE public.occurrence (
    occurrence_id uuid PRIMARY KEY REFERENCES post (occurrence_id) ON DELETE CASCADE,
    event_date date NOT NULL,
    event_date_end date NOT NULL CHECK (event_date_end >= event_date),
    latitude double precision NOT NULL CHECK (latitude BETWEEN -90 AND 90),
    longitude double precision NOT NULL CHECK (longitude BETWEEN -180 AND 180),
    uncertainty_m integer NOT NULL CHECK (uncertainty_m > 0),
    ibge_code integer NOT NULL CHECK (ibge_code BETWEEN 1100000 AND 5399999),
    municipality text NOT NULL,
    state text NOT NULL CHECK (length(state) = 2),
    locality text,
    spatial_class text NOT NULL CHECK (spatial_class IN ('COAST-TEXT', 'COAST-GEO')),
    scientific_name text NOT NULL,
    score double precision CHECK (score BETWEEN 0 AND 1),
    verification text NOT NULL CHECK (verification IN ('PredictedByMachine', 'ValidatedByHuman')),
    model_version text,
    source text NOT NULL,
    licence text
);
CREATE INDEX ON occurrence (event_date);
COMMENT ON TABLE occurrence IS 'One row for each accepted post. It names no author, caption or link.';
COMMENT ON COLUMN occurrence.occurrence_id IS 'Random and permanent id, given to the post at its first import.';
COMMENT ON COLUMN occurrence.event_date IS 'First possible day of the sighting, in local time.';
COMMENT ON COLUMN occurrence.event_date_end IS 'Last possible day; usually the same day. Count by week or month only the records that lie wholly inside one.';
COMMENT ON COLUMN occurrence.latitude IS 'Decimal degrees, WGS 84.';
COMMENT ON COLUMN occurrence.longitude IS 'Decimal degrees, WGS 84.';
COMMENT ON COLUMN occurrence.uncertainty_m IS 'Radius in metres around the point that holds the whole place.';
COMMENT ON COLUMN occurrence.ibge_code IS 'IBGE code of the municipality.';
COMMENT ON COLUMN occurrence.municipality IS 'Name of the municipality.';
COMMENT ON COLUMN occurrence.state IS 'The state''s two letters.';
COMMENT ON COLUMN occurrence.locality IS 'The beach or village, where one is known.';
COMMENT ON COLUMN occurrence.spatial_class IS 'COAST-GEO if a location tag or point placed it, COAST-TEXT if words did.';
COMMENT ON COLUMN occurrence.scientific_name IS 'The taxon that the source states, or else Physalia physalis.';
COMMENT ON COLUMN occurrence.score IS 'The classifier''s fused score, 0 to 1. Empty when a person accepted a post that has no picture.';
COMMENT ON COLUMN occurrence.verification IS 'ValidatedByHuman if a person confirmed the animal, otherwise PredictedByMachine.';
COMMENT ON COLUMN occurrence.model_version IS 'The bundle that gave the score.';
COMMENT ON COLUMN occurrence.source IS 'instagram, inaturalist or sheet.';
COMMENT ON COLUMN occurrence.licence IS 'The record''s licence at its source, where it has one.';

-- A post keeps its last decision while it is being processed again.
CREATE VIEW current_outcome AS
SELECT post.id AS post_id,
    coalesce(decision.outcome,
        (SELECT 'set_aside' FROM work WHERE post_id = post.id AND is_set_aside LIMIT 1),
        'pending') AS outcome,
    coalesce(decision.reason, (SELECT min(stage)::text FROM work WHERE post_id = post.id)) AS reason
FROM post LEFT JOIN decision ON decision.post_id = post.id;
COMMENT ON VIEW current_outcome IS 'Each post''s outcome and reason, those not yet decided included.';

CREATE VIEW public.post_outcome AS
SELECT post.source, post.source_id, outcome, reason, spatial_class, ibge_code, language,
    caption_score, picture_score, score.score, post.posted_at, event_date, event_date_end,
    media_class, model_version, CASE WHEN outcome = 'accepted' THEN occurrence_id END AS occurrence_id
FROM post
JOIN current_outcome ON current_outcome.post_id = post.id
LEFT JOIN enrichment ON enrichment.post_id = post.id
LEFT JOIN score ON score.post_id = post.id;
COMMENT ON VIEW post_outcome IS 'One row for each post, with what became of it. A shortcode leads to its author, so this is personal data.';
COMMENT ON COLUMN post_outcome.source IS 'instagram, inaturalist or sheet.';
COMMENT ON COLUMN post_outcome.source_id IS 'The id at the source: the shortcode for Instagram.';
COMMENT ON COLUMN post_outcome.outcome IS 'accepted, review, rejected, duplicate, pending or set_aside.';
COMMENT ON COLUMN post_outcome.reason IS 'Which row of the outcome rule decided.';
COMMENT ON COLUMN post_outcome.spatial_class IS 'The kind of place, and whether the text or the geotag gave it.';
COMMENT ON COLUMN post_outcome.ibge_code IS 'IBGE code of the municipality.';
COMMENT ON COLUMN post_outcome.language IS 'The caption''s language, or und for undetermined.';
COMMENT ON COLUMN post_outcome.caption_score IS 'The caption''s score; empty where it could not change the outcome.';
COMMENT ON COLUMN post_outcome.picture_score IS 'The best picture''s score; empty where it could not change the outcome.';
COMMENT ON COLUMN post_outcome.score IS 'The fused score.';
COMMENT ON COLUMN post_outcome.posted_at IS 'When it was posted.';
COMMENT ON COLUMN post_outcome.event_date IS 'First possible day of the sighting.';
COMMENT ON COLUMN post_outcome.event_date_end IS 'Last possible day of the sighting.';
COMMENT ON COLUMN post_outcome.media_class IS 'What the best picture shows.';
COMMENT ON COLUMN post_outcome.model_version IS 'The bundle that scored it.';
COMMENT ON COLUMN post_outcome.occurrence_id IS 'Its occurrence, if it is accepted.';

-- Postgres opens a cursor on one statement only, so a query cannot end its read-only transaction.
CREATE FUNCTION open_query(query text) RETURNS refcursor LANGUAGE plpgsql AS $$
DECLARE
    result refcursor := 'result';
BEGIN
    OPEN result NO SCROLL FOR EXECUTE query;
    RETURN result;
END
$$;
