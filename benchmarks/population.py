"""Invented, decided posts by the hundred thousand, written straight into a database.

    PHYSALIA_HOME=/some/empty/folder python -m benchmarks.population 100000 [--all-accepted]

The rows agree with the outcome rule, so loading a post again changes nothing. Pictures are rows
without files, unless `draw_pictures` is asked for some. The same count gives the same posts.
A tenth are a lifeguards' surveys, in the dataset `rondas`. Some captions state counts or stings.
"""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import typer
from sqlalchemy import Connection, text

from physalia_etl.evidence import Place, PlaceKind
from physalia_etl.pipeline.events import update_events
from physalia_etl.places.gazetteer.tables import municipalities
from physalia_etl.places.locator import Locator
from physalia_etl.settings import Settings
from physalia_etl.store.db.cluster import Cluster
from physalia_etl.store.db.database import Store, open_store
from physalia_etl.store.db.statements import as_json
from physalia_etl.store.models import bundles
from scripts.sample import draw_picture


class Kind(NamedTuple):
    """`share` of each hundred posts are so. `kind` is that of the place."""

    share: int
    outcome: str
    reason: str
    kind: str
    verdict: str | None
    states: Literal["count", "stings", "survey"] | None = None


MIX = (
    Kind(20, "accepted", "criteria_met", "coast", "yes"),
    Kind(6, "review", "uncertain", "coast", "unsure"),
    Kind(3, "review", "vague_place", "hint", "yes"),
    Kind(1, "review", "no_date", "coast", "yes"),
    Kind(20, "rejected", "foreign", "foreign", None),
    Kind(20, "rejected", "media", "coast", "no"),
    Kind(15, "rejected", "media_and_location", "none", "no"),
    Kind(10, "rejected", "no_place", "none", "yes"),
    Kind(5, "duplicate", "repost", "none", None),
)
ALL_ACCEPTED = (MIX[0]._replace(share=100),)
WITH_COUNTS = (
    Kind(12, "accepted", "criteria_met", "coast", "yes"),
    Kind(4, "accepted", "criteria_met", "coast", "yes", "count"),
    Kind(1, "accepted", "criteria_met", "coast", "yes", "stings"),
    Kind(3, "accepted", "criteria_met", "coast", None, "survey"),
    *MIX[1:4],
    Kind(15, "rejected", "foreign", "foreign", None),
    Kind(7, "rejected", "absent", "coast", None, "survey"),
    Kind(17, "rejected", "media", "coast", "no"),
    Kind(1, "rejected", "media", "coast", "no", "stings"),
    *MIX[6:],
)

# Posts fall in 2018 to 2025, more of them in summer. Nothing was posted in mid-2020.
_INVENT = """
    CREATE TEMPORARY TABLE invented ON COMMIT DROP AS
    SELECT n, kind.*, posted_at, place, score,
        CASE WHEN reason <> 'no_date' THEN posted_at::date END AS day, is_survey,
        CASE WHEN is_survey THEN 'rondas' END AS dataset, animals, stings,
        jsonb_strip_nulls(jsonb_build_object(
            'animals', CASE WHEN animals IS NOT NULL THEN
                jsonb_build_object('least', animals, 'most', animals) END,
            'stings', CASE WHEN stings IS NOT NULL THEN jsonb_build_object(
                'number', stings, 'is_physalia', true, 'is_confirmed', is_survey) END)) AS counts,
        CASE WHEN NOT is_survey THEN encode(sha256(int4send(
            CASE WHEN reason = 'repost' THEN n - 95 ELSE n END)), 'hex') END AS sha,
        concat(CASE states WHEN 'count' THEN concat('Vi ', animals, ' caravelas. ')
            WHEN 'stings' THEN concat(stings, ' banhistas queimados por caravela. ') END,
            CASE WHEN reason = 'no_date' THEN '#tbt ' END, CASE kind
            WHEN 'coast' THEN concat(
                'Caravela na praia em ', place ->> 'municipality', ' - ', place ->> 'state')
            WHEN 'hint' THEN 'Caravela no litoral da Bahia'
            WHEN 'foreign' THEN 'Caravela em Cascais, Portugal'
            ELSE 'Que bicho bonito' END, ' #caravelaportuguesa') AS caption
    FROM (SELECT n, random() AS a, random() AS b, random() AS c
        FROM generate_series(0, :count - 1) AS n) AS dice
    JOIN ROWS FROM (
            jsonb_to_recordset(:kinds)
                AS (outcome text, reason text, kind text, verdict text, states text))
        WITH ORDINALITY AS kind ON ordinality = n % 100 + 1
    JOIN jsonb_array_elements(:coast) WITH ORDINALITY AS coast (seaside, number)
        ON number = 1 + (floor(b * b * :towns)::int * 97) % :towns
    CROSS JOIN LATERAL (SELECT
        timestamptz '2018-01-20 15:00Z' + make_interval(
            years => (n * 7.0 / :count)::int, days => (400 * abs(a - 0.5) * (a - 0.5) * 1.8)::int)
            AS posted) AS first_try
    CROSS JOIN LATERAL (SELECT
        CASE WHEN reason = 'repost' THEN timestamptz '2018-12-01 15:00Z' + make_interval(
                years => (n * 7.0 / :count)::int, days => (a * 30)::int)
            ELSE posted END AS moved) AS after_its_original
    CROSS JOIN LATERAL (SELECT
        moved + CASE WHEN moved BETWEEN '2020-04-01' AND '2020-08-01' THEN interval '4 months'
            ELSE interval '0' END AS posted_at,
        CASE kind WHEN 'coast' THEN seaside ELSE jsonb_build_object('kind', kind) END AS place,
        CASE verdict WHEN 'yes' THEN 0.9 + c / 10 WHEN 'unsure' THEN 0.3 + c * 0.6
            WHEN 'no' THEN c * 0.3 END AS score,
        states IS NOT DISTINCT FROM 'survey' AS is_survey,
        CASE WHEN reason = 'absent' THEN 0
            WHEN states IN ('count', 'survey') THEN 2 + (c * c * 200)::int END AS animals,
        CASE WHEN states = 'stings' OR states = 'survey' AND n % 3 = 0
            THEN 2 + (c * 20)::int END AS stings) AS rest"""

_STATEMENTS = (
    """INSERT INTO dataset (name, kind) SELECT DISTINCT coalesce(dataset, 'instagram'),
        CASE WHEN is_survey THEN 'named' ELSE 'live' END FROM invented ON CONFLICT DO NOTHING;
    INSERT INTO origin (key, dataset) SELECT name, name FROM dataset ON CONFLICT DO NOTHING""",
    """INSERT INTO post (id, source, source_id, posted_at, caption, author_id, has_details, dataset,
        facts, animals, stings)
    OVERRIDING SYSTEM VALUE
    SELECT n + 1, CASE WHEN is_survey THEN 'sheet' ELSE 'instagram' END, 'Invented' || n, posted_at,
        caption, md5(n::text), true, dataset,
        CAST(CASE WHEN NOT is_survey THEN '{}' WHEN animals = 0 THEN '{absent,survey}'
            ELSE '{present,survey}' END AS text[]),
        CASE WHEN is_survey THEN counts -> 'animals' END,
        CASE WHEN is_survey THEN counts -> 'stings' END
    FROM invented ORDER BY n""",
    "SELECT setval(pg_get_serial_sequence('post', 'id'), :count)",
    """INSERT INTO picture (sha256, size_bytes)
    SELECT DISTINCT sha, 200000 FROM invented WHERE NOT is_survey""",
    """INSERT INTO post_picture (post_id, position, sha256)
    SELECT n + 1, 0, sha FROM invented WHERE NOT is_survey""",
    "ANALYZE post, picture, post_picture",
    "INSERT INTO picture_origin SELECT sha256, sha256, post_id, posted_at FROM first_post",
    """INSERT INTO post_copy (post_id, origin, slot, dataset, format, imported_at, content)
    SELECT id, coalesce(dataset, source), 'invented', coalesce(dataset, source), 'invented',
        imported_at,
        jsonb_build_object('posted_at', posted_at, 'caption', caption, 'author_id', author_id)
    FROM post ON CONFLICT DO NOTHING""",
    """INSERT INTO enrichment (post_id, language, place, spatial_class, ibge_code, event_date,
        event_date_end, date_evidence, counts)
    SELECT n + 1, 'pt', place,
        CASE kind WHEN 'coast' THEN 'COAST-TEXT' WHEN 'foreign' THEN 'FOREIGNER' ELSE 'NOTHING' END,
        (place ->> 'ibge_code')::int, day, day, '[{"code": "posting_day"}]', counts
    FROM invented""",
    """INSERT INTO score (post_id, model_version, input_hash, verdict, score, caption_score,
        picture_score, best_picture, caption_suggests_sighting, lacks_network)
    SELECT n + 1, :bundle,
        encode(sha256(sha::bytea || '\\x00'::bytea || convert_to(caption, 'utf8')), 'hex'),
        verdict, score, sqrt(score), score, sha, verdict <> 'no', false
    FROM invented WHERE verdict IS NOT NULL""",
    "INSERT INTO decision (post_id, outcome, reason) SELECT n + 1, outcome, reason FROM invented",
    """INSERT INTO answer (post_id, value, reviewer, is_imported)
    SELECT n + 1, '{"question": "animal", "is_yes": true}', 'invented reviewer', false
    FROM invented WHERE outcome = 'accepted' AND n % 4 = 0 AND NOT is_survey""",
    """INSERT INTO occurrence (occurrence_id, event_date, event_date_end, latitude, longitude,
        uncertainty_m, ibge_code, municipality, state, spatial_class, scientific_name, score,
        verification, model_version, source, dataset, count_min, count_max)
    SELECT occurrence_id, day, day, (place ->> 'lat')::float, (place ->> 'lon')::float,
        (place ->> 'uncertainty_m')::int, (place ->> 'ibge_code')::int, place ->> 'municipality',
        place ->> 'state', 'COAST-TEXT', 'Physalia physalis', score,
        CASE WHEN n % 4 = 0 OR is_survey THEN 'ValidatedByHuman' ELSE 'PredictedByMachine' END,
        CASE WHEN NOT is_survey THEN :bundle END, source, post.dataset, invented.animals,
        invented.animals
    FROM invented JOIN post ON post.id = n + 1 WHERE outcome = 'accepted'""",
    """INSERT INTO field_report (report_id, event_date, event_date_end, latitude, longitude,
        uncertainty_m, ibge_code, municipality, state, source, dataset, is_survey, count_min,
        count_max, stings, is_physalia)
    SELECT occurrence_id, day, day, (place ->> 'lat')::float, (place ->> 'lon')::float,
        (place ->> 'uncertainty_m')::int, (place ->> 'ibge_code')::int, place ->> 'municipality',
        place ->> 'state', source, post.dataset, true, invented.animals, invented.animals,
        invented.stings, nullif(invented.stings IS NOT NULL, false)
    FROM invented JOIN post ON post.id = n + 1 WHERE is_survey""",
)
_NIGHTS = """
    INSERT INTO collection_effort (source, tag, night, status, is_complete, requests)
    SELECT 'instagram', tag, night, 'complete', true, 3
    FROM generate_series(date '2022-01-01', date '2025-12-31', '1 day') AS night,
        unnest(ARRAY['caravelaportuguesa', 'caravela', 'physalia']) AS tag"""


def populate(store: Store, count: int, mix: Iterable[Kind] = MIX) -> None:
    """Fill an empty database. Post `n + 1` has the shortcode `Invented{n}`."""
    kinds = [kind._asdict() for kind in mix for _ in range(kind.share)]
    coast = _seaside_places()
    with store.engine.begin() as connection:
        if connection.scalar(text("SELECT EXISTS (SELECT FROM post)")):
            raise SystemExit("This database holds posts. Set PHYSALIA_HOME to an empty folder.")
        values = {
            "count": count,
            "kinds": as_json(kinds),
            "coast": as_json(coast),
            "towns": len(coast),
            "bundle": bundles.active(connection, store.settings).id,
        }
        for statement in ("SELECT setseed(0.5)", _INVENT, *_STATEMENTS):
            connection.execute(text(statement), values)
        update_events(connection, store.settings.events)
        connection.execute(text("ANALYZE"))


def populate_as_if_used(store: Store, count: int, all_accepted: bool) -> None:
    """With four years of collection, and tidied as Postgres would have done by then."""
    populate(store, count, ALL_ACCEPTED if all_accepted else WITH_COUNTS)
    with store.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text(_NIGHTS))
        connection.execute(text("ANALYZE collection_effort"))
        connection.execute(text("VACUUM"))


def place_as_a_run_would(connection: Connection) -> None:
    """Give the places their evidence, without which `places add` takes every post for moved."""
    locator, captions = Locator(), connection.scalars(text("SELECT DISTINCT caption FROM post"))
    places = {caption: locator.locate(caption, None) for caption in captions}
    statement = """
        UPDATE enrichment SET place = found.value
        FROM post JOIN jsonb_each(:places) AS found ON found.key = caption WHERE post_id = id"""
    connection.execute(text(statement), {"places": as_json(places)})


def _seaside_places() -> list[Place]:
    return [
        Place(
            PlaceKind.COAST,
            (),
            "text",
            town.code,
            town.name,
            town.state,
            lat=town.shore_middle.lat,
            lon=town.shore_middle.lon,
            uncertainty_m=round(town.reach_m(town.shore_middle)),
            timezone=town.timezone,
        )
        for town in municipalities().values()
        if town.is_seaside and town.shore_middle
    ]


def draw_pictures(store: Store, connection: Connection, post_ids: Iterable[int], side: int) -> None:
    """Give these posts' pictures files. A post needs them before it can be filtered again."""
    query = text("SELECT DISTINCT sha256 FROM post_picture WHERE post_id = ANY(:ids)")
    for sha256 in connection.scalars(query, {"ids": list(post_ids)}):
        content = io.BytesIO()
        draw_picture(int(sha256[:8], 16), side).save(content, "JPEG", quality=90)
        store.photos.path(sha256).parent.mkdir(parents=True, exist_ok=True)
        store.photos.path(sha256).write_bytes(content.getvalue())


@contextmanager
def populated_store(count: int, all_accepted: bool = False) -> Iterator[Store]:
    """A data home and a cluster that last for one benchmark."""
    with tempfile.TemporaryDirectory() as home:
        # The user's variables outrank arguments, and must not lead to their real database.
        own = {"home": Path(home), "database_url": None}
        store = open_store(Settings(home=Path(home)).model_copy(update=own))
        try:
            if count:
                populate_as_if_used(store, count, all_accepted)
            yield store
        finally:
            store.engine.dispose()
            Cluster(Path(home)).stop()


def main(count: int, all_accepted: bool = False) -> None:
    populate_as_if_used(open_store(), count, all_accepted)


if __name__ == "__main__":
    typer.run(main)
