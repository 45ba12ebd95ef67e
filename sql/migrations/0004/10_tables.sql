ALTER TABLE post_copy ADD written_digest text COLLATE "C", ADD alias text COLLATE "C";
CREATE INDEX ON post_copy (written_digest) WHERE written_digest IS NOT NULL;
CREATE INDEX ON post_copy (alias) WHERE alias IS NOT NULL;
COMMENT ON COLUMN post_copy.written_digest IS 'One keyed hash of a row''s cells as they are written. It is the same under every column map.';
COMMENT ON COLUMN post_copy.alias IS 'Keyed hash of what it shares with a copy of the same post that has another id.';

CREATE TABLE column_map (
    origin text COLLATE "C" REFERENCES origin ON DELETE CASCADE,
    headings text[],
    toml text NOT NULL,
    given_for text COLLATE "C" NOT NULL,
    given_at timestamptz NOT NULL,
    PRIMARY KEY (origin, headings)
);
-- A heading can be a person's name.
ALTER TABLE column_map ALTER headings SET STATISTICS 0, ALTER toml SET STATISTICS 0;
COMMENT ON TABLE column_map IS 'The user''s column maps. Each also reads later tables that have the same headings.';
COMMENT ON COLUMN column_map.origin IS 'A file that it has read.';
COMMENT ON COLUMN column_map.headings IS 'The headings of the table that it was given for, without case or accents.';
COMMENT ON COLUMN column_map.toml IS 'The map''s text.';
COMMENT ON COLUMN column_map.given_for IS 'The origin''s key of the file that it was given for. That file keeps it.';
COMMENT ON COLUMN column_map.given_at IS 'When it was given with --columns. Any other file takes the latest one.';
