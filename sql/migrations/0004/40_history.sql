ALTER TABLE checkpoint ADD COLUMN read_since timestamptz;
COMMENT ON COLUMN checkpoint.read_since IS 'No post between this time and complete_until remains to be read. Empty if that is unknown.';
COMMENT ON COLUMN checkpoint.tag IS 'The hashtag or taxon. TAG (history) is the pass that reads further back after history_days is raised.';

-- Earlier releases did not keep how far back a first pass read, but it was at least one day.
UPDATE checkpoint SET read_since = least(complete_until, (
    SELECT (min(night) + interval '3 hours') AT TIME ZONE 'UTC' FROM collection_effort AS effort
    WHERE (effort.source, effort.tag) = (checkpoint.source, checkpoint.tag)))
WHERE source = 'instagram';
