CREATE TABLE state (
    key text PRIMARY KEY,
    value text NOT NULL
);
COMMENT ON TABLE state IS 'Single values: the key that hashes authors, the active bundle, and what the stored results were made with.';
COMMENT ON COLUMN state.key IS 'Name of the value.';
COMMENT ON COLUMN state.value IS 'The value, as text.';

INSERT INTO state VALUES ('hash_key', gen_random_uuid()::text || gen_random_uuid()::text);

CREATE TABLE post (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source text COLLATE "C" NOT NULL CHECK (source <> ''),
    source_id text COLLATE "C" NOT NULL CHECK (length(source_id) BETWEEN 1 AND 500),
    occurrence_id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    posted_at timestamptz,
    rival_posted_at timestamptz,
    caption text,
    author_id text,
    author_handle text,
    geotag jsonb,
    rival_geotag jsonb,
    observed_on date,
    rival_observed_on date,
    scientific_name text,
    licence text,
    attribution text,
    revised_at timestamptz,
    has_details boolean NOT NULL,
    imported_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (source_id, source)
);
CREATE INDEX ON post (author_id, posted_at) WHERE author_id IS NOT NULL;
CREATE INDEX ON post (author_handle, posted_at) WHERE author_handle IS NOT NULL;
COMMENT ON TABLE post IS 'One row for each post, merged from every copy that was imported. Holds personal data.';
COMMENT ON COLUMN post.id IS 'Internal id.';
COMMENT ON COLUMN post.source IS 'instagram, inaturalist, or sheet for a row that names neither.';
COMMENT ON COLUMN post.source_id IS 'The id at the source: the shortcode for Instagram.';
COMMENT ON COLUMN post.occurrence_id IS 'Random id, given at the first import, which the post''s occurrence bears.';
COMMENT ON COLUMN post.posted_at IS 'When it was posted.';
COMMENT ON COLUMN post.rival_posted_at IS 'An earlier time, where copies of the post disagree.';
COMMENT ON COLUMN post.caption IS 'The caption as written.';
COMMENT ON COLUMN post.author_id IS 'Keyed hash of the author''s id.';
COMMENT ON COLUMN post.author_handle IS 'Keyed hash of the author''s handle.';
COMMENT ON COLUMN post.geotag IS 'The source''s location: name, lat, lon, tag_id and accuracy_m.';
COMMENT ON COLUMN post.rival_geotag IS 'Another point, where copies of the post disagree.';
COMMENT ON COLUMN post.observed_on IS 'The day of the sighting, where the source states one.';
COMMENT ON COLUMN post.rival_observed_on IS 'An earlier day, where copies of the post disagree.';
COMMENT ON COLUMN post.scientific_name IS 'The taxon, where the source states one.';
COMMENT ON COLUMN post.licence IS 'The record''s licence, where the source states one.';
COMMENT ON COLUMN post.attribution IS 'The credit that the licence asks for.';
COMMENT ON COLUMN post.revised_at IS 'When the source last changed the record.';
COMMENT ON COLUMN post.has_details IS 'Whether a copy gave its pictures and location, so that no detail request is needed.';
COMMENT ON COLUMN post.imported_at IS 'When it was first stored.';

CREATE TABLE raw_record (
    post_id bigint REFERENCES post ON DELETE CASCADE,
    format text,
    record jsonb NOT NULL,
    PRIMARY KEY (post_id, format)
);
COMMENT ON TABLE raw_record IS 'Each post as its source gave it, with the author fields hashed.';
COMMENT ON COLUMN raw_record.post_id IS 'The post.';
COMMENT ON COLUMN raw_record.format IS 'The reader that yielded it.';
COMMENT ON COLUMN raw_record.record IS 'The last copy in this format that added something.';

CREATE TABLE unreadable_record (
    file text,
    position text,
    cause text NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (file, position)
);
COMMENT ON TABLE unreadable_record IS 'Records and pictures that were set aside because they could not be read.';
COMMENT ON COLUMN unreadable_record.file IS 'The file that held it.';
COMMENT ON COLUMN unreadable_record.position IS 'Its line, row or item; empty for the whole file.';
COMMENT ON COLUMN unreadable_record.cause IS 'What was wrong.';
COMMENT ON COLUMN unreadable_record.seen_at IS 'When it was first met.';

CREATE TABLE erased (
    hash text PRIMARY KEY
);
COMMENT ON TABLE erased IS 'Posts and authors that were erased on request, which no import may bring back.';
COMMENT ON COLUMN erased.hash IS 'Keyed hash of a post''s id, an author''s id or a handle.';

CREATE TABLE picture (
    sha256 text COLLATE "C" PRIMARY KEY CHECK (length(sha256) = 64),
    size_bytes integer NOT NULL
);
COMMENT ON TABLE picture IS 'One row for each file in the photo folder.';
COMMENT ON COLUMN picture.sha256 IS 'Hash of its bytes, and its file name.';
COMMENT ON COLUMN picture.size_bytes IS 'Size of the file.';

CREATE TABLE post_picture (
    post_id bigint REFERENCES post ON DELETE CASCADE,
    position integer,
    sha256 text COLLATE "C" REFERENCES picture,
    licence text,
    attribution text,
    is_original_erased boolean NOT NULL DEFAULT false,
    PRIMARY KEY (post_id, position, sha256)
);
CREATE INDEX ON post_picture (sha256);
COMMENT ON TABLE post_picture IS 'The pictures of each post.';
COMMENT ON COLUMN post_picture.post_id IS 'The post.';
COMMENT ON COLUMN post_picture.position IS 'Its place in the album.';
COMMENT ON COLUMN post_picture.sha256 IS 'The picture.';
COMMENT ON COLUMN post_picture.licence IS 'Its licence, where the source states one.';
COMMENT ON COLUMN post_picture.attribution IS 'The credit that the licence asks for.';
COMMENT ON COLUMN post_picture.is_original_erased IS 'Whether it first appeared in a post that has been erased.';

CREATE TABLE picture_link (
    post_id bigint REFERENCES post ON DELETE CASCADE,
    position integer,
    url text,
    licence text,
    attribution text,
    attempts integer NOT NULL DEFAULT 0,
    is_final boolean NOT NULL DEFAULT false,
    cause text
);
CREATE UNIQUE INDEX ON picture_link (post_id, position, md5(url));
CREATE INDEX ON picture_link (post_id) WHERE NOT is_final;
COMMENT ON TABLE picture_link IS 'Links to pictures that are not saved yet. A row goes when its picture arrives.';
COMMENT ON COLUMN picture_link.post_id IS 'The post.';
COMMENT ON COLUMN picture_link.position IS 'The picture''s place in the album.';
COMMENT ON COLUMN picture_link.url IS 'The link.';
COMMENT ON COLUMN picture_link.licence IS 'The picture''s licence, where the source states one.';
COMMENT ON COLUMN picture_link.attribution IS 'The credit that the licence asks for.';
COMMENT ON COLUMN picture_link.attempts IS 'Failed downloads so far.';
COMMENT ON COLUMN picture_link.is_final IS 'Whether it expired or was refused, and will not be tried again.';
COMMENT ON COLUMN picture_link.cause IS 'Why the last download failed.';

CREATE TYPE stage AS ENUM ('collect', 'enrich', 'filter', 'score', 'load');

CREATE TABLE work (
    stage stage,
    post_id bigint REFERENCES post ON DELETE CASCADE,
    attempts integer NOT NULL DEFAULT 0,
    is_set_aside boolean NOT NULL DEFAULT false,
    last_error text,
    PRIMARY KEY (stage, post_id)
);
CREATE INDEX ON work (post_id);
COMMENT ON TABLE work IS 'The queue: each stage that has yet to run on a post.';
COMMENT ON COLUMN work.stage IS 'The stage.';
COMMENT ON COLUMN work.post_id IS 'The post.';
COMMENT ON COLUMN work.attempts IS 'How often the stage failed on this post alone.';
COMMENT ON COLUMN work.is_set_aside IS 'Whether it keeps failing. Each run then gives it one more try.';
COMMENT ON COLUMN work.last_error IS 'The last failure.';

-- No foreign key: a second connection writes here while the worker's own holds its locks.
CREATE TABLE work_start (
    stage stage,
    post_id bigint,
    times integer NOT NULL,
    PRIMARY KEY (stage, post_id)
);
COMMENT ON TABLE work_start IS 'Work that was started and has not ended: it is under way, or its run died.';
COMMENT ON COLUMN work_start.stage IS 'The stage.';
COMMENT ON COLUMN work_start.post_id IS 'The post.';
COMMENT ON COLUMN work_start.times IS 'How often in a row it was started.';
