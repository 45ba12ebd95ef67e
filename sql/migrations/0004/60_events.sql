ALTER TABLE field_report ADD tables text[] NOT NULL DEFAULT '{}', ADD event_id uuid,
    ADD is_counted boolean;
CREATE INDEX ON field_report (event_id) WHERE event_id IS NOT NULL;
CREATE INDEX ON field_report (report_id) WHERE stings IS NOT NULL AND is_counted IS NULL;
CREATE INDEX ON field_report USING gist (daterange(event_date, event_date_end, '[]'))
    WHERE stings IS NOT NULL;
COMMENT ON COLUMN field_report.tables IS 'The tables with whose other rows its stings add up, as keyed hashes of file and sheet.';
COMMENT ON COLUMN field_report.event_id IS 'The event that its stings count for. Empty if no record is near, or it has over two possible days.';
COMMENT ON COLUMN field_report.is_counted IS 'Whether its stings are in counted_sting. Empty until the load stage has decided that.';

-- A number in a row's words may be a headline that other rows repeat. A form's responses and a
-- list of linked posts have other sources, and each of those speaks for itself.
CREATE FUNCTION tables_of(report field_report) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT DISTINCT origin || ' ' || (table_row ->> 'sheet')
        FROM etl.post JOIN etl.post_copy ON post_id = id
        WHERE occurrence_id = report.report_id AND post.source = 'sheet'
            AND table_row IS NOT NULL AND NOT is_gone
            AND (content ->> 'stings' IS NOT NULL OR content -> 'facts' ? 'survey'
                OR report.stings = 1)
        ORDER BY 1)
$$;
COMMENT ON FUNCTION tables_of IS 'What field_report.tables should hold.';

CREATE TABLE changed_row (post_id bigint NOT NULL);
COMMENT ON TABLE changed_row IS 'Posts whose field_report.tables must be renewed, because a row of theirs has come, changed or gone.';
COMMENT ON COLUMN changed_row.post_id IS 'The post. It may be listed more than once, or be gone.';

-- A row that comes again in another file changes no post, so no stage would see it. Only the load
-- stage writes field_report: an import that did so could miss a new report, or deadlock with it.
CREATE FUNCTION queue_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO etl.changed_row VALUES (coalesce(NEW.post_id, OLD.post_id));
    RETURN NULL;
END
$$;
CREATE TRIGGER row_saved AFTER INSERT OR UPDATE OF post_id, origin, content, table_row, is_gone
ON post_copy FOR EACH ROW WHEN (NEW.table_row IS NOT NULL) EXECUTE FUNCTION queue_row();
CREATE TRIGGER row_removed AFTER DELETE ON post_copy
FOR EACH ROW WHEN (OLD.table_row IS NOT NULL) EXECUTE FUNCTION queue_row();

CREATE TABLE changed_sting (
    ibge_code integer NOT NULL,
    event_date date NOT NULL,
    event_date_end date NOT NULL
);
COMMENT ON TABLE changed_sting IS 'Where and when stings must be counted again, because a report has changed or gone.';
COMMENT ON COLUMN changed_sting.ibge_code IS 'The municipality that the report had.';
COMMENT ON COLUMN changed_sting.event_date IS 'The first day that it had.';
COMMENT ON COLUMN changed_sting.event_date_end IS 'The last day that it had.';

CREATE FUNCTION queue_sting() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO etl.changed_sting VALUES (OLD.ibge_code, OLD.event_date, OLD.event_date_end);
    INSERT INTO etl.changed_event SELECT OLD.event_id WHERE OLD.event_id IS NOT NULL;
    IF TG_OP = 'DELETE' THEN
        RETURN OLD;
    END IF;
    NEW.event_id = NULL;
    NEW.is_counted = NULL;
    RETURN NEW;
END
$$;
CREATE TRIGGER sting_changed BEFORE DELETE OR UPDATE OF event_date, event_date_end, latitude,
    longitude, ibge_code, locality, stings, is_physalia, tables ON field_report
FOR EACH ROW WHEN (OLD.is_counted IS NOT NULL) EXECUTE FUNCTION queue_sting();

CREATE VIEW public.counted_sting AS
SELECT report_id, event_date, event_date_end, latitude, longitude, uncertainty_m, ibge_code,
    municipality, state, locality, stings, is_physalia, source, dataset
FROM field_report WHERE is_counted;
COMMENT ON VIEW counted_sting IS 'The rows of sting_report that can be added up. Of reports that may tell of the same people, it holds those that give the most.';
COMMENT ON VIEW sting_report IS 'One row for each report of stings that a table, a label or a reviewer vouches for. Two rows can tell of the same people, so take totals from counted_sting.';

CREATE TABLE event_summary (
    event_id uuid PRIMARY KEY REFERENCES event_identity ON DELETE CASCADE,
    first_date date NOT NULL,
    last_date date NOT NULL,
    states text NOT NULL,
    municipalities text NOT NULL,
    localities text,
    length_km integer NOT NULL,
    latitude double precision NOT NULL,
    longitude double precision NOT NULL,
    records integer NOT NULL,
    validated integer NOT NULL,
    observers integer NOT NULL,
    largest_count integer,
    stings bigint NOT NULL
);
-- The first update of the events, which follows every upgrade, adds the stings.
INSERT INTO event_summary
SELECT event_id, first_date, last_date, states, municipalities, localities, length_km, latitude,
    longitude, records, validated, observers, largest_count, 0
FROM event_total;
CREATE INDEX ON event_summary (first_date);
COMMENT ON TABLE event_summary IS 'The rows of the view event. The load stage writes those of the events that have changed.';

CREATE OR REPLACE VIEW public.event AS
SELECT event_id, first_date, last_date, last_date - first_date + 1 AS days,
    states, municipalities, localities, length_km, latitude, longitude,
    records, validated, observers, largest_count, stings
FROM event_summary;
COMMENT ON COLUMN event.stings IS 'The least number of people stung near it, whatever the cause. Reports that may tell of the same people are not added.';
DROP VIEW event_sting;

-- These columns mean what the older views' do.
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT 'COMMENT ON COLUMN ' || target || '.' || attname || ' IS '
            || quote_literal(col_description(attrelid, attnum))
        FROM (VALUES ('counted_sting', 'sting_report'), ('event_summary', 'event'))
            AS pair (target, source)
        JOIN pg_attribute ON attrelid = source::regclass AND attname <> 'days'
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

COMMENT ON TABLE changed_event IS 'Events to form and add up again, because one of their records or stings has changed or gone.';
CREATE TRIGGER record_changed AFTER UPDATE ON occurrence
FOR EACH ROW WHEN (OLD.event_id IS NOT NULL
    AND (OLD.municipality, OLD.state, OLD.locality, OLD.verification, OLD.count_min, OLD.dataset)
        IS DISTINCT FROM
        (NEW.municipality, NEW.state, NEW.locality, NEW.verification, NEW.count_min, NEW.dataset))
EXECUTE FUNCTION queue_event();

CREATE FUNCTION queue_event_of_post() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO etl.changed_event SELECT event_id FROM public.occurrence
    WHERE occurrence_id = NEW.occurrence_id AND event_id IS NOT NULL;
    RETURN NULL;
END
$$;
CREATE TRIGGER observer_changed AFTER UPDATE ON post
FOR EACH ROW WHEN ((OLD.author_id, OLD.author_handle, OLD.people)
    IS DISTINCT FROM (NEW.author_id, NEW.author_handle, NEW.people))
EXECUTE FUNCTION queue_event_of_post();
