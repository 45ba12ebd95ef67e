"""A data home with its own cluster, a night's posts, and what a clean run makes of them."""

import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2
from PIL import Image

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.runtime import pretrained
from physalia_etl.settings import ModelSettings
from physalia_etl.store.db.cluster import Cluster
from scripts.sample import ARACAJU, CASCAIS, UBATUBA, draw_picture, write_post
from tests.faults.runs import Run
from tests.service.inbox import POSTS, POSTS_BY_SOURCE, write_field_reports
from tests.sources.exports import captured, item, save_lines

REPORT = "Hoje a maré trouxe dezenas de caravelas para a areia"
LINKED_PICTURES = 2
# Drawn to look like a poor photo. The cascade stays in doubt, so every network must see it.
DOUBTFUL = Path(__file__).with_name("doubtful.jpg")

# Whatever a user can see or a later run builds on, without the ids and times that chance gives.
_RESULTS = {
    "posts": """
        SELECT source_id, outcome, reason, language, spatial_class, ibge_code, event_date
        FROM post_outcome""",
    "scores": """
        SELECT source_id, caption_score, picture_score, score, media_class, model_version
        FROM post_outcome""",
    "occurrences": """
        SELECT source_id || (to_jsonb(occurrence) - 'occurrence_id' - 'event_id')::text
        FROM occurrence LEFT JOIN post USING (occurrence_id)""",
    "events": """
        SELECT source_id, (to_jsonb(event) - 'event_id')::text
        FROM event JOIN occurrence USING (event_id) JOIN post USING (occurrence_id)""",
    "surveys": "SELECT (to_jsonb(survey) - 'report_id')::text FROM survey",
    "stings": "SELECT (to_jsonb(sting_report) - 'report_id')::text FROM sting_report",
    "warnings": "SELECT first_day, last_day, ibge_codes::text, size::text FROM sent_warning",
    "pictures": "SELECT source_id, position, sha256 FROM post_picture JOIN post ON id = post_id",
    "answers": "SELECT source_id, value::text FROM answer JOIN post ON post.id = post_id",
    "records": "SELECT source_id, format FROM raw_record JOIN post ON id = post_id",
    "matches": "SELECT sha256, original FROM picture_origin",
    "refused": "SELECT position, cause FROM unreadable_record",
    "work": "SELECT stage, last_error FROM work UNION ALL SELECT stage, NULL FROM work_start",
    "fingerprints": """
        SELECT sha256, md5(keys || thumbnail) FROM picture_fingerprint
        UNION ALL SELECT sha256, NULL FROM new_fingerprint""",
    "links": "SELECT url, cause FROM picture_link",
}


class Night:
    def __init__(self, folder, server, receiver):
        self.server, self.receiver = server, receiver
        self.home, self.models = folder / "home", folder / "models"
        self.posts = self.home / "inbox"
        self.cluster = Cluster(self.home)
        self.features = {}
        self.links = [server.media.link(f"{number}.jpg") for number in range(LINKED_PICTURES)]
        _write_posts(self.posts, self.links)
        write_field_reports(self.posts)
        _link_models(self.models)

    def run_clean(self):
        """Run with the real networks and no fault, and keep what faulted runs must end with."""
        self.start(["sql", "SELECT 1"]).wait()
        self.keep_template()
        ended = self.start().wait()
        assert ended.status == 0, ended.output
        self.clean = self.results()
        sizes = {"occurrences": 6, "events": 6, "surveys": 4, "stings": 1, "messages": 1, "work": 0}
        assert {name: len(self.clean[name]) for name in sizes} == sizes, self.clean
        assert dict(self.query(POSTS_BY_SOURCE)) == POSTS, self.query(POSTS_BY_SOURCE)
        found = self.query("SELECT encoder, content_hash, value FROM feature")
        self.features = {(encoder, key): bytes(value) for encoder, key, value in found}
        # A run that is given the features takes fewer steps.
        self.empty()
        self.steps = self.start().wait().steps

    def keep_template(self):
        """Keep an empty, migrated database. The cluster is thrown away, so it need not sync."""
        with self._cursor("postgres") as cursor:
            cursor.execute("CREATE DATABASE migrated TEMPLATE physalia")
        with (self.cluster.data / "postgresql.conf").open("a") as file:
            file.write("fsync = off\nautovacuum = off\n")
        self.cluster.stop()

    def empty(self, template="migrated"):
        shutil.rmtree(self.home / "photos", ignore_errors=True)
        self.server.script("media")
        self.receiver.messages.clear()
        with self._cursor("postgres") as cursor:
            cursor.execute("DROP DATABASE physalia WITH (FORCE)")
            cursor.execute(f"CREATE DATABASE physalia TEMPLATE {template} STRATEGY FILE_COPY")

    @contextmanager
    def without_cluster(self):
        """A home in which no command has run. The usual cluster comes back afterwards."""
        self.empty()
        self.cluster.stop()
        kept = self.cluster.folder.rename(self.home.parent / "kept")
        try:
            yield
        finally:
            self.cluster.stop()
            shutil.rmtree(self.cluster.folder)
            kept.rename(self.cluster.folder)

    def start(self, arguments=("run",), at_step=None, features=None, batch_size=3):
        environment = {
            "PHYSALIA_HOME": str(self.home),
            "PHYSALIA_MODELS__FOLDER": str(self.models),
            "PHYSALIA_BATCH_SIZE": str(batch_size),
            "PHYSALIA_ALERT_URL": self.receiver.address,
        }
        return Run(arguments, environment, self.features if features is None else features, at_step)

    def results(self):
        with self._cursor("physalia") as cursor:
            found = {}
            for name, query in _RESULTS.items():
                cursor.execute(query)
                found[name] = sorted(cursor, key=str)
        # A run that dies between sending a warning and noting it leaves it to be sent again.
        found["messages"] = sorted(set(self.warnings()))
        found["unpacked"] = list((self.home / "unpacked").glob("*/*"))
        photos = self.home / "photos"
        kept = [path for path in photos.rglob("*") if path.is_file() or len(path.name) > 2]
        return found | {"files": sorted((path.name, path.stat().st_size) for path in kept)}

    def warnings(self):
        """The messages on the stranding, without the alerts on the run itself."""
        return [(title, body) for title, body in self.receiver.messages if "Matinhos" in title]

    def query(self, query):
        with self._cursor("physalia") as cursor:
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def _cursor(self, database):
        url = self.cluster.database()
        address = url.translate_connect_args(username="user") | {"database": database}
        with closing(psycopg2.connect(**address, options="-c search_path=etl,public")) as opened:
            opened.autocommit = True
            yield opened.cursor()


def _write_posts(folder, links):
    def post(name, caption, day, tag, *seeds, author=None):
        pictures = [draw_picture(seed, 160) for seed in seeds]
        write_post(folder, name, caption, f"2024-01-{day} 15:00", tag, pictures, author)

    post("Original", REPORT, 10, UBATUBA, 1, author="ana")
    post("Repeated", REPORT, 11, UBATUBA, 2, author="ana")
    post("Abroad", None, 12, CASCAIS, 3)
    post("Album", None, 13, ARACAJU, 3, 4)
    # With no picture to decide it, the caption network must read it.
    post("Words", REPORT, 15, ARACAJU)
    write_post(folder, "Doubtful", None, "2024-01-16", ARACAJU, [Image.open(DOUBTFUL)])
    smaller = draw_picture(1, 160).resize((140, 140))
    write_post(folder, "Repost", None, "2024-01-14", ARACAJU, [smaller])
    album = [{"image_versions2": {"candidates": [{"url": link}]}} for link in links]
    linked = item(code="Linked", carousel_media=album, caption=None)
    save_lines(folder / "capture.ndjson", captured(linked), captured(item(code=None)))
    labels = "".join(f"{name};ACEITA\n" for name in ("Original", "Repeated", "Linked"))
    (folder / "labels.csv").write_text(f"SHORTCODE;rotulo\n{labels}")


def _link_models(folder: Path):
    """Links to the pretrained files, so that a fault can remove one and harm no other run."""
    for model in Bundle.starter().manifest.base_models:
        source = pretrained.resolve(model, ModelSettings())
        (folder / model.name).mkdir(parents=True)
        for name in model.files:
            (folder / model.name / name).symlink_to(source / name)
