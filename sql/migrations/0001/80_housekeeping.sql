CREATE TABLE pruned_caption (
    post_id bigint PRIMARY KEY REFERENCES post ON DELETE CASCADE,
    language text NOT NULL,
    place jsonb NOT NULL,
    event_date date,
    event_date_end date,
    date_evidence text NOT NULL
);
COMMENT ON TABLE pruned_caption IS 'Posts whose caption retention removed, with what had been read from it. A row goes if the caption comes back.';
COMMENT ON COLUMN pruned_caption.post_id IS 'The post.';
COMMENT ON COLUMN pruned_caption.language IS 'The caption''s language.';
COMMENT ON COLUMN pruned_caption.place IS 'The post''s place before any answer.';
COMMENT ON COLUMN pruned_caption.event_date IS 'First possible day of the sighting, before any answer.';
COMMENT ON COLUMN pruned_caption.event_date_end IS 'Last possible day of the sighting, before any answer.';
COMMENT ON COLUMN pruned_caption.date_evidence IS 'What the dates rested on.';

CREATE TABLE pruned_picture (
    sha256 text COLLATE "C" PRIMARY KEY REFERENCES picture ON DELETE CASCADE
);
COMMENT ON TABLE pruned_picture IS 'Pictures whose file retention removed. A row goes if the file comes back.';
COMMENT ON COLUMN pruned_picture.sha256 IS 'The picture.';

CREATE VIEW kept_picture AS
SELECT sha256, size_bytes FROM picture
WHERE NOT EXISTS (SELECT FROM pruned_picture WHERE pruned_picture.sha256 = picture.sha256);
COMMENT ON VIEW kept_picture IS 'The pictures that have a file in the photo folder.';

CREATE VIEW pruned_post AS
SELECT post_id FROM pruned_caption
UNION SELECT post_id FROM post_picture JOIN pruned_picture USING (sha256);
COMMENT ON VIEW pruned_post IS 'Posts that lost their caption or a picture to retention, and so are never scored again.';

CREATE TABLE photo_removal (
    sha256 text COLLATE "C" PRIMARY KEY
);
COMMENT ON TABLE photo_removal IS 'Files that are yet to be removed from the photo folder, so that a crash cannot leave them there.';
COMMENT ON COLUMN photo_removal.sha256 IS 'The file''s name.';

CREATE TABLE backup (
    path text PRIMARY KEY,
    made_at timestamptz NOT NULL
);
COMMENT ON TABLE backup IS 'The backups that were made, so that an erasure can name those that hold traces.';
COMMENT ON COLUMN backup.path IS 'Where it was written.';
COMMENT ON COLUMN backup.made_at IS 'The moment that it shows.';

CREATE TABLE archived_record (
    occurrence_id uuid PRIMARY KEY REFERENCES post (occurrence_id) ON DELETE CASCADE,
    digest bigint NOT NULL
);
COMMENT ON TABLE archived_record IS 'The records of the last Darwin Core Archive, so that the next one can say what changed.';
COMMENT ON COLUMN archived_record.occurrence_id IS 'The record.';
COMMENT ON COLUMN archived_record.digest IS 'Hash of its row in the archive.';
