"""Rows that 0.1.0 stored or erased under another id. The ids here are those that it gave."""

from pathlib import Path

import pytest

from physalia_etl.pipeline.collect import import_inbox, preview, save_posts
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.post import Content, Post
from physalia_etl.publish.restore import restore
from physalia_etl.store import schema
from scripts.sample import draw_picture
from tests.driving import rows

GROUP = "TEXTO;TIMESTAMP;CITY1;rotulo_original"
LINK = "https://www.instagram.com/p/Linked01/"
TABLES = {
    "more of the place": (
        f"{GROUP};UF;praia\nUma caravela;2024-01-10 12:00;Ubatuba;ACEITA;SP;Praia do Félix",
        ("sheet", "1b6d420f9e842052ad48"),
    ),
    "a link": (
        f"{GROUP};link\nCom link;2024-01-13 12:00;Ubatuba;ACEITA;{LINK}",
        ("sheet", "f04e203f4c5290d11548"),
    ),
    "a picture": (
        f"{GROUP};foto\nCom foto;2024-01-16 12:00;Ubatuba;ACEITA;p1.jpg",
        ("sheet", "f0c219835c31c736ae3c"),
    ),
    "a day": (
        "TEXTO;data;CITY1;rotulo_original\nCom data;18/01/2024;Ubatuba;ACEITA",
        ("sheet", "f38333161398b93e5058"),
    ),
    "a row number": (f"id;url;observed_on\n1;{LINK};2024-01-23", ("inaturalist", "1")),
    "a map of the user's": (
        "Dia;Relato;Lat;Lon;Rótulo\n25/01/2024;Minha;-23,4446;-45,068;sim",
        ("sheet", "b331f73880a8f8147052"),
    ),
    "Mac Roman": (
        f"{GROUP}\nOlá, água-viva não é caravela, já está lá na praia 1?;"
        "2024-02-11 12:00;Ubatuba;ACEITA",
        ("sheet", "20ed23ab6f0291acaea7"),
    ),
}


@pytest.fixture(params=TABLES)
def identity(request, store):
    """The table lies in the inbox, and its row is stored under the id that is returned."""
    text, identity = TABLES[request.param]
    encoding = "mac-roman" if request.param == "Mac Roman" else "utf-8"
    (store.settings.inbox / "table.csv").write_text(text, encoding)
    draw_picture(1).save(store.settings.inbox / "p1.jpg")
    save_posts(store, [Post(*identity, Content(), "sheet")], keep_links=False)
    return identity


def upgrade(store):
    rows(store, (schema.MIGRATIONS / "0002" / "20_former_ids.sql").read_text())


def test_a_stored_row_stays_one_post(store, identity):
    upgrade(store)
    assert preview(store.settings, [store.settings.inbox]).known == 1
    assert import_inbox(store).known == 1
    assert rows(store, "SELECT source, source_id FROM post") == [identity]


def test_an_erased_row_stays_out_and_its_file_is_named(store, identity):
    upgrade(store)
    traces = forget(store, Request([identity[1]])).traces
    assert store.settings.inbox / "table.csv" in traces.inbox
    assert import_inbox(store).erased == 1
    assert rows(store, "SELECT id FROM post") == []


def test_a_post_stored_since_the_upgrade_takes_in_no_other_row(store, identity):
    assert import_inbox(store).new == 1


def test_a_restored_backup_of_the_first_release_knows_its_posts(store):
    restore(store.settings, Path(__file__).parents[1] / "formats/0.1.0/backup.zip")
    noted = rows(store, "SELECT value::bigint FROM state WHERE key = 'last_post_of_0001'")
    assert noted == rows(store, "SELECT max(id) FROM post")
