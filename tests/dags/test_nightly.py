# ruff: noqa: F811
from physalia_etl.pipeline.collect.imports import import_inbox
from physalia_etl.pipeline.process import catch_up
from physalia_etl.store.reports import nights
from scripts.sample import CASCAIS, UBATUBA, write_post
from tests.dags.running import airflow  # noqa: F401
from tests.driving import answer, outcomes, rows
from tests.servers.loopback import log_in, sources  # noqa: F401
from tests.servers.messages import LOGGED_OUT, Reply
from tests.service.receiver import alerts  # noqa: F401

OCCURRENCES = "SELECT occurrence_id, municipality FROM occurrence"


def last_good_night(store):
    with store.engine.connect() as connection:
        return nights.last_good(connection)


def test_a_night_loads_the_inbox_and_one_without_a_date_changes_nothing(
    home, store, airflow, alerts
):
    write_post(home / "inbox", "Confirmed", "Olha a caravela na areia hoje", tag=UBATUBA)
    import_inbox(store)
    answer(store, "Confirmed")
    write_post(home / "inbox", "Abroad", "Caravelas de volta", tag=CASCAIS)

    run = airflow.run("physalia_nightly", logical_date="2025-01-10")

    assert run.state == "success", run.output
    assert outcomes(store) == {"Confirmed": "accepted criteria_met", "Abroad": "rejected foreign"}
    assert run.states["score[0]"] == "success"
    assert run.states["collect.instagram"] == run.states["collect.inaturalist"] == "skipped"
    assert run.note.startswith("**This run: 1 new post, 1 new record, 0 posts sent to review.**")
    assert "- Instagram is skipped, since it is not set up. It has no" in run.note
    assert last_good_night(store)
    loaded = rows(store, OCCURRENCES)
    assert [municipality for _, municipality in loaded] == ["Ubatuba"]

    run = airflow.run("physalia_nightly")

    assert (run.state, run.logical_date) == ("success", None), run.output
    assert "0 new posts, 0 new records" in run.note
    assert (run.states["score"], run.states["check"]) == ("skipped", "success")
    assert rows(store, OCCURRENCES) == loaded
    assert rows(airflow, "SELECT count(*) FROM asset_event") == [(2,)]
    assert alerts == []


def test_a_lost_login_is_not_retried_and_the_red_run_still_loads_the_rest(
    home, store, airflow, sources, alerts, monkeypatch
):
    monkeypatch.setenv("PHYSALIA_INSTAGRAM__HASHTAGS", '["caravelaportuguesa", "cnidário"]')
    log_in(home)
    sources.script("listing", LOGGED_OUT)
    write_post(home / "inbox", "Abroad", "Caravelas de volta", tag=CASCAIS)
    (home / "inbox" / "caçamba.json").write_text("{")

    run = airflow.run("physalia_nightly")

    assert run.state == "failed", run.output
    assert (run.states["collect.instagram"], run.tries["collect.instagram"]) == ("failed", 1)
    assert "UserError" not in run.output
    assert run.note.count("physalia-etl cookies import") == 1
    assert "caçamba.json" in run.output
    assert len(sources.requests) == 1
    assert outcomes(store) == {"Abroad": "rejected foreign"}
    assert run.states["load"] == run.states["check"] == "success"
    assert not last_good_night(store)
    (warning, _), (title, body) = alerts
    assert warning.startswith("Warning")
    assert "physalia_nightly" in title
    assert body.count("physalia-etl cookies import") == 1


def test_an_outage_is_retried_and_a_broken_invariant_fails_the_run(
    home, store, airflow, sources, monkeypatch
):
    monkeypatch.setenv("PHYSALIA_INATURALIST__ENABLED", "true")
    sources.script("inaturalist", Reply(500))
    write_post(home / "inbox", "Lost", "Caravelas de volta", tag=CASCAIS)
    import_inbox(store)
    catch_up(store)
    rows(store, "DELETE FROM work")
    (home / "config.toml").write_text('language = "pt"')
    (home / "inbox" / "praias.csv").write_text("data;local;legenda\n31/02/2024;Matinhos;Oi\n")

    run = airflow.run("physalia_nightly")

    assert (run.states["collect.inaturalist"], run.tries["collect.inaturalist"]) == ("success", 2)
    assert (run.state, run.states["check"], run.tries["check"]) == ("failed", "failed", 1)
    assert "have no outcome, yet wait for no stage: 1" in run.note
    # The night speaks the language of the settings, also in what it stores.
    assert "**Nesta execução: " in run.note
    ((cause,),) = rows(store, "SELECT cause FROM unreadable_record")
    assert "não é uma data" in cause
