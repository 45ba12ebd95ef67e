CREATE TABLE picture_fingerprint (
    sha256 text COLLATE "C" PRIMARY KEY REFERENCES picture ON DELETE CASCADE,
    number integer GENERATED ALWAYS AS IDENTITY UNIQUE,
    keys bytea NOT NULL CHECK (length(keys) % 4 = 0),
    phash bytea NOT NULL CHECK (length(phash) = 32),
    landmarks bytea NOT NULL,
    thumbnail bytea NOT NULL
) WITH (toast_tuple_target = 512);

-- Each run reads every row's keys and few rows' other parts, so only the keys stay in the row.
ALTER TABLE picture_fingerprint
    ALTER keys SET STORAGE PLAIN,
    ALTER landmarks SET STORAGE EXTERNAL,
    ALTER thumbnail SET STORAGE EXTERNAL;

COMMENT ON TABLE picture_fingerprint IS
    'What is kept of each picture to recognise its reposts, even after its file is gone.';
COMMENT ON COLUMN picture_fingerprint.sha256 IS 'The picture.';
COMMENT ON COLUMN picture_fingerprint.number IS
    'Rises with each fingerprint and is never reused, so a run reads only those it has not seen.';
COMMENT ON COLUMN picture_fingerprint.keys IS
    'Look-up keys, 4 bytes each. Only pictures that share keys are compared.';
COMMENT ON COLUMN picture_fingerprint.phash IS
    'The 256-bit perceptual hash of the picture without its border or screenshot frame.';
COMMENT ON COLUMN picture_fingerprint.landmarks IS
    'Position and local hash of the thumbnail''s strongest spots, used to align a cropped copy.';
COMMENT ON COLUMN picture_fingerprint.thumbnail IS
    'A JPEG of about 128 by 128 pixels, on which a match is confirmed.';
