CREATE TABLE answer (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    post_id bigint NOT NULL REFERENCES post ON DELETE CASCADE,
    value jsonb NOT NULL,
    question text NOT NULL GENERATED ALWAYS AS (value ->> 'question') STORED
        CHECK (question IN ('animal', 'place', 'date', 'duplicate', 'reject')),
    reviewer text NOT NULL CHECK (reviewer <> ''),
    is_imported boolean NOT NULL,
    file_hash text NOT NULL DEFAULT '',
    answered_at timestamptz NOT NULL DEFAULT now(),
    withdrawn_at timestamptz
);
CREATE INDEX ON answer (post_id);
CREATE UNIQUE INDEX ON answer (post_id, file_hash, md5(value::text)) WHERE is_imported;
COMMENT ON TABLE answer IS 'What people said of a post, one question a row. No rerun changes it.';
COMMENT ON COLUMN answer.id IS 'Internal id; a later answer has a higher one.';
COMMENT ON COLUMN answer.post_id IS 'The post.';
COMMENT ON COLUMN answer.value IS 'The answer.';
COMMENT ON COLUMN answer.question IS 'animal, place, date, duplicate, or reject for an outright rejection.';
COMMENT ON COLUMN answer.reviewer IS 'Who answered, or the kind of file that a label came from.';
COMMENT ON COLUMN answer.is_imported IS 'Whether it is an imported label, which a reviewer''s answer outranks.';
COMMENT ON COLUMN answer.file_hash IS 'Keyed hash of the path of the file that gave a label, so that correcting the file corrects the label.';
COMMENT ON COLUMN answer.answered_at IS 'When it was given or imported.';
COMMENT ON COLUMN answer.withdrawn_at IS 'When it was undone.';

CREATE VIEW standing_answer AS
SELECT id, post_id, question, value, reviewer, is_imported, answered_at
FROM answer
WHERE withdrawn_at IS NULL AND NOT EXISTS (
    SELECT FROM answer AS stronger
    WHERE stronger.post_id = answer.post_id AND stronger.question = answer.question
        AND stronger.withdrawn_at IS NULL AND NOT stronger.is_imported
        AND (answer.is_imported OR stronger.id > answer.id)
);
COMMENT ON VIEW standing_answer IS 'The answers that count: a reviewer''s last one, or else the imported labels, which may disagree.';

CREATE TABLE own_place (
    key text PRIMARY KEY,
    entry jsonb NOT NULL
);
COMMENT ON TABLE own_place IS 'The beaches, aliases and location tags that the user added or corrected.';
COMMENT ON COLUMN own_place.key IS 'What the entry adds or corrects.';
COMMENT ON COLUMN own_place.entry IS 'The entry.';

CREATE TABLE enrichment (
    post_id bigint PRIMARY KEY REFERENCES post ON DELETE CASCADE,
    language text NOT NULL,
    place jsonb NOT NULL,
    spatial_class text NOT NULL CHECK (spatial_class IN
        ('COAST-TEXT', 'COAST-GEO', 'COUNTRYSIDE-TEXT', 'COUNTRYSIDE-GEO', 'FOREIGNER', 'NOTHING')),
    ibge_code integer CHECK (ibge_code IS NOT NULL OR spatial_class NOT LIKE 'COAST-%'),
    event_date date,
    event_date_end date,
    date_evidence text NOT NULL,
    CHECK (event_date <= event_date_end AND (event_date IS NULL) = (event_date_end IS NULL))
);
COMMENT ON TABLE enrichment IS 'Each post''s language, place and dates, with people''s answers applied.';
COMMENT ON COLUMN enrichment.post_id IS 'The post.';
COMMENT ON COLUMN enrichment.language IS 'The caption''s language, or und for undetermined.';
COMMENT ON COLUMN enrichment.place IS 'The place, with its evidence.';
COMMENT ON COLUMN enrichment.spatial_class IS 'The kind of place, and whether the text or the geotag gave it.';
COMMENT ON COLUMN enrichment.ibge_code IS 'IBGE code of the municipality.';
COMMENT ON COLUMN enrichment.event_date IS 'First possible day of the sighting.';
COMMENT ON COLUMN enrichment.event_date_end IS 'Last possible day of the sighting.';
COMMENT ON COLUMN enrichment.date_evidence IS 'What the dates rest on.';

CREATE TABLE picture_match (
    sha256 text COLLATE "C" REFERENCES picture ON DELETE CASCADE,
    other text COLLATE "C" REFERENCES picture ON DELETE CASCADE,
    PRIMARY KEY (sha256, other),
    CHECK (sha256 <> other)
);
CREATE INDEX ON picture_match (other);
COMMENT ON TABLE picture_match IS 'Pairs of files that hold the same picture, in both directions.';
COMMENT ON COLUMN picture_match.sha256 IS 'One file.';
COMMENT ON COLUMN picture_match.other IS 'The other.';

CREATE VIEW shared_picture AS
SELECT mine.post_id, mine.sha256, other.id AS other_id,
    (coalesce(other.posted_at, 'infinity'), other.source, other.source_id)
        < (coalesce(post.posted_at, 'infinity'), post.source, post.source_id) AS is_other_earlier
FROM post_picture AS mine
JOIN post ON post.id = mine.post_id
CROSS JOIN LATERAL (
    SELECT post.* FROM post_picture JOIN post ON post.id = post_id
    WHERE post_id <> mine.post_id AND sha256 = ANY (
        ARRAY(SELECT other FROM picture_match WHERE sha256 = mine.sha256) || mine.sha256)
    OFFSET 0 -- keeps this a look-up by index, however stale the statistics are
) AS other;
COMMENT ON VIEW shared_picture IS 'For each picture of a post, the other posts that show it.';

CREATE TABLE report_match (
    post_id bigint REFERENCES post ON DELETE CASCADE,
    earlier_id bigint REFERENCES post ON DELETE CASCADE,
    PRIMARY KEY (post_id, earlier_id)
);
CREATE INDEX ON report_match (earlier_id);
COMMENT ON TABLE report_match IS 'Pairs of posts by one author, days apart, with nearly the same caption.';
COMMENT ON COLUMN report_match.post_id IS 'The later post.';
COMMENT ON COLUMN report_match.earlier_id IS 'The earlier post.';

CREATE TABLE score (
    post_id bigint PRIMARY KEY REFERENCES post ON DELETE CASCADE,
    model_version text NOT NULL,
    input_hash text NOT NULL,
    verdict text NOT NULL CHECK (verdict IN ('no', 'unsure', 'yes')),
    score double precision CHECK (score BETWEEN 0 AND 1),
    caption_score double precision CHECK (caption_score BETWEEN 0 AND 1),
    picture_score double precision CHECK (picture_score BETWEEN 0 AND 1),
    best_picture text,
    media_class text,
    caption_suggests_sighting boolean NOT NULL,
    lacks_second_look boolean NOT NULL
);
CREATE INDEX ON score (post_id) WHERE lacks_second_look;
COMMENT ON TABLE score IS 'The classifier''s view of each post that needed one.';
COMMENT ON COLUMN score.post_id IS 'The post.';
COMMENT ON COLUMN score.model_version IS 'The bundle that scored it.';
COMMENT ON COLUMN score.input_hash IS 'Hash of the caption and pictures that were scored.';
COMMENT ON COLUMN score.verdict IS 'Whether it shows the animal: no, unsure or yes.';
COMMENT ON COLUMN score.score IS 'The fused score.';
COMMENT ON COLUMN score.caption_score IS 'The caption''s score.';
COMMENT ON COLUMN score.picture_score IS 'The best picture''s score.';
COMMENT ON COLUMN score.best_picture IS 'The best picture that is not a repost.';
COMMENT ON COLUMN score.media_class IS 'What the best picture shows.';
COMMENT ON COLUMN score.caption_suggests_sighting IS 'Whether the caption reads like a sighting.';
COMMENT ON COLUMN score.lacks_second_look IS 'Whether it waits for the second-look model.';

CREATE TABLE feature (
    content_hash text COLLATE "C",
    encoder text,
    value bytea NOT NULL,
    PRIMARY KEY (content_hash, encoder)
);
COMMENT ON TABLE feature IS 'Networks'' outputs, kept so that a new head runs no network.';
COMMENT ON COLUMN feature.content_hash IS 'SHA-256 of the picture or caption.';
COMMENT ON COLUMN feature.encoder IS 'The network, its revision and its preprocessing.';
COMMENT ON COLUMN feature.value IS 'The output.';
