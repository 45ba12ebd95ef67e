ALTER TABLE post_picture ADD url text;
-- The planner's statistics would keep sampled links after their posts are erased.
ALTER TABLE post_picture ALTER url SET STATISTICS 0;
COMMENT ON COLUMN post_picture.url IS
    'The link that it was downloaded from, which is tried again if the file is lost.';

CREATE TABLE new_fingerprint (
    sha256 text COLLATE "C" PRIMARY KEY REFERENCES picture ON DELETE CASCADE,
    keys bytea NOT NULL,
    phash bytea NOT NULL,
    landmarks bytea NOT NULL,
    thumbnail bytea NOT NULL
) WITH (toast_tuple_target = 8160);

-- Rows live for one run, so compressing them would only cost time.
ALTER TABLE new_fingerprint
    ALTER keys SET STORAGE EXTERNAL,
    ALTER landmarks SET STORAGE EXTERNAL,
    ALTER thumbnail SET STORAGE EXTERNAL;

COMMENT ON TABLE new_fingerprint IS
    'Fingerprints taken as their pictures were saved, until the filter stage compares them.';
COMMENT ON COLUMN new_fingerprint.sha256 IS 'The picture.';
COMMENT ON COLUMN new_fingerprint.keys IS 'As in picture_fingerprint.';
COMMENT ON COLUMN new_fingerprint.phash IS 'As in picture_fingerprint.';
COMMENT ON COLUMN new_fingerprint.landmarks IS 'As in picture_fingerprint.';
COMMENT ON COLUMN new_fingerprint.thumbnail IS 'As in picture_fingerprint.';
