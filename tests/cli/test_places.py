import json

from physalia_etl.evidence import Answer, Geotag, Question
from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.pipeline.process import process
from physalia_etl.store.evidence import answers
from physalia_etl.store.posts import posts
from scripts.sample import UBATUBA, write_post
from tests.driving import answer, command, outcomes, rows


def test_an_own_beach_places_its_posts_until_it_is_removed(store, tmp_path):
    caption = "Caravela hoje no Recanto do Tatuí Azul"
    write_post(tmp_path / "posts", "Secret", caption, pictures=[])
    write_post(tmp_path / "posts", "Elsewhere", tag=UBATUBA, pictures=[])
    import_paths(store, [tmp_path / "posts"])
    answer(store, "Secret"), answer(store, "Elsewhere")
    process(store)
    before = outcomes(store)
    assert before["Secret"] != "accepted criteria_met"

    file = tmp_path / "praias.csv"
    file.write_text(
        "kind;name;municipality;state\nbeach;Recanto do Tatuí Azul;Ilhéus;BA\n", "cp1252"
    )
    assert "Posts placed again: 1." in command("places", "add", file).stdout
    assert rows(store, "SELECT municipality FROM occurrence ORDER BY 1") == [
        ("Ilhéus",),
        ("Ubatuba",),
    ]
    located = command("locate", "-", input=json.dumps({"caption": caption})).stdout
    assert json.loads(located)["municipality"] == "Ilhéus"

    ((key,),) = rows(store, "SELECT key FROM own_place")
    assert "places list" in command("places", "remove", "nothing", status=1).stderr
    command("places", "remove", key)
    assert outcomes(store) == before


def test_an_own_beach_reaches_the_place_that_a_person_named(store, tmp_path):
    write_post(tmp_path / "posts", "Named", "Caravela", pictures=[])
    import_paths(store, [tmp_path / "posts"])
    answer(store, "Named")
    with store.engine.begin() as connection:
        named = Answer(Question.PLACE, named_place=Geotag("Recanto do Tatuí Azul"))
        answers.give(connection, posts.find(connection, "Named")[0], named, "Ana")
    process(store)

    file = tmp_path / "praias.csv"
    file.write_text("name,municipality\nRecanto do Tatuí Azul,Ilhéus\n")
    command("places", "add", file)

    assert rows(store, "SELECT municipality FROM occurrence") == [("Ilhéus",)]
