CREATE FUNCTION tonight() RETURNS date LANGUAGE sql STABLE
AS $$ SELECT ((now() AT TIME ZONE 'UTC') - interval '3 hours')::date $$;
COMMENT ON FUNCTION tonight IS 'The calendar day in Brasília, by which effort and budgets are counted.';

CREATE TABLE public.collection_effort (
    source text,
    tag text,
    night date,
    status text NOT NULL CHECK (status IN ('complete', 'silent', 'cut_short', 'budget_spent',
        'throttled', 'needs_login', 'changed_reply', 'failed', 'unfinished')),
    is_complete boolean NOT NULL DEFAULT false,
    requests integer NOT NULL DEFAULT 0,
    posts_seen integer NOT NULL DEFAULT 0,
    posts_new integer NOT NULL DEFAULT 0,
    message text NOT NULL DEFAULT '',
    PRIMARY KEY (source, night, tag)
);
COMMENT ON TABLE collection_effort IS 'How hard each source and tag was searched each night. A night without a complete pass says nothing about sightings.';
COMMENT ON COLUMN collection_effort.source IS 'instagram or inaturalist.';
COMMENT ON COLUMN collection_effort.tag IS 'The hashtag or taxon; (details) for Instagram''s requests for locations and albums.';
COMMENT ON COLUMN collection_effort.night IS 'The calendar day in Brasília on which the run began.';
COMMENT ON COLUMN collection_effort.status IS 'How the night''s last run ended; unfinished while it runs, or if it was killed.';
COMMENT ON COLUMN collection_effort.is_complete IS 'Whether a run that night read all that the source listed since the last complete pass.';
COMMENT ON COLUMN collection_effort.requests IS 'Requests made, which count against the night''s budget. Picture downloads are not among them.';
COMMENT ON COLUMN collection_effort.posts_seen IS 'Posts in the replies, known ones and repeats included.';
COMMENT ON COLUMN collection_effort.posts_new IS 'Posts that were not stored before.';
COMMENT ON COLUMN collection_effort.message IS 'Why the last run ended as it did, and what to do.';

CREATE TABLE source_block (
    source text PRIMARY KEY,
    cooldown_until timestamptz,
    login_problem text
);
COMMENT ON TABLE source_block IS 'What keeps every run from asking a source.';
COMMENT ON COLUMN source_block.source IS 'instagram or inaturalist.';
COMMENT ON COLUMN source_block.cooldown_until IS 'When requests may resume after a throttle.';
COMMENT ON COLUMN source_block.login_problem IS 'The lost login or challenge that stands until cookies are imported again.';

CREATE TABLE checkpoint (
    source text,
    tag text,
    complete_until timestamptz NOT NULL,
    has_passed boolean NOT NULL DEFAULT false,
    resume_after text,
    newest_seen timestamptz,
    old_in_a_row integer NOT NULL DEFAULT 0,
    PRIMARY KEY (source, tag)
);
COMMENT ON TABLE checkpoint IS 'How far each tag has been read. Deleting a row makes its next pass a first one.';
COMMENT ON COLUMN checkpoint.source IS 'instagram or inaturalist.';
COMMENT ON COLUMN checkpoint.tag IS 'The hashtag or taxon.';
COMMENT ON COLUMN checkpoint.complete_until IS 'The time back to which the next pass must read. Only a complete pass moves it.';
COMMENT ON COLUMN checkpoint.has_passed IS 'Whether any pass has been complete.';
COMMENT ON COLUMN checkpoint.resume_after IS 'The cursor of the next page of an unfinished pass.';
COMMENT ON COLUMN checkpoint.newest_seen IS 'The latest posting time in the unfinished pass.';
COMMENT ON COLUMN checkpoint.old_in_a_row IS 'How many old posts in a row the unfinished pass last met.';

CREATE TABLE detail_request (
    post_id bigint PRIMARY KEY REFERENCES post ON DELETE CASCADE,
    likelihood integer NOT NULL DEFAULT 0,
    listed_on date NOT NULL DEFAULT tonight(),
    tried_on date,
    failures integer NOT NULL DEFAULT 0
);
COMMENT ON TABLE detail_request IS 'Posts from a hashtag listing that lack their location and album.';
COMMENT ON COLUMN detail_request.post_id IS 'The post.';
COMMENT ON COLUMN detail_request.likelihood IS 'How much its words suggest a sighting in Brazil. It orders the requests and decides nothing else.';
COMMENT ON COLUMN detail_request.listed_on IS 'The night on which it was first listed.';
COMMENT ON COLUMN detail_request.tried_on IS 'The night of the last failed request.';
COMMENT ON COLUMN detail_request.failures IS 'Nights on which Instagram gave no details. After three, it is not asked again.';
