CREATE TABLE review_step (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reviewer text NOT NULL,
    post_id bigint NOT NULL REFERENCES post ON DELETE CASCADE,
    answer_ids bigint[] NOT NULL,
    own_place jsonb,
    replaced_own_place jsonb
);
CREATE INDEX ON review_step (reviewer, id);
CREATE INDEX ON review_step (post_id);
COMMENT ON TABLE review_step IS 'What each key press on the review page stored, so that it can be undone whole. A row goes when it is undone.';
COMMENT ON COLUMN review_step.id IS 'Internal id; a later step has a higher one.';
COMMENT ON COLUMN review_step.reviewer IS 'Who took the step, and alone can undo it.';
COMMENT ON COLUMN review_step.post_id IS 'The post on the screen, or the first one of a grid.';
COMMENT ON COLUMN review_step.answer_ids IS 'The answers that it gave.';
COMMENT ON COLUMN review_step.own_place IS 'The entry that it wrote for a location tag, if any.';
COMMENT ON COLUMN review_step.replaced_own_place IS 'The entry that the tag had before, if any.';

CREATE TABLE sample_draw (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    post_id bigint NOT NULL REFERENCES post ON DELETE CASCADE,
    model_version text NOT NULL,
    outcome text NOT NULL CHECK (outcome IN ('accepted', 'rejected')),
    ibge_code integer,
    UNIQUE (post_id, model_version)
);
COMMENT ON TABLE sample_draw IS 'Posts drawn at random from those that the machine decided alone, to measure how often it errs.';
COMMENT ON COLUMN sample_draw.id IS 'The order of drawing.';
COMMENT ON COLUMN sample_draw.post_id IS 'The post.';
COMMENT ON COLUMN sample_draw.model_version IS 'The bundle that was active. Each bundle has samples of its own.';
COMMENT ON COLUMN sample_draw.outcome IS 'What the machine had decided.';
COMMENT ON COLUMN sample_draw.ibge_code IS 'Where the machine had placed it.';

-- For the posts shown beside the one under review.
CREATE INDEX ON enrichment (ibge_code, event_date) WHERE ibge_code IS NOT NULL;
CREATE INDEX ON answer (((value ->> 'original_id')::bigint)) WHERE question = 'duplicate';
-- For the list of posts that the machine accepted alone.
CREATE INDEX ON score (score, post_id) WHERE verdict = 'yes';
