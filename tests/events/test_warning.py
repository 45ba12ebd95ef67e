"""The warning of a stranding, as a receiver on loopback gets it."""

import os
from dataclasses import replace
from http import HTTPStatus

import pytest

from physalia_etl.errors import OutageError, UserError
from physalia_etl.pipeline.worker import no_progress
from physalia_etl.service.night.run import Run
from physalia_etl.service.night.steps import Kind, warn_and_check
from physalia_etl.service.night.warning import warn_and_publish
from physalia_etl.settings import load_settings
from tests.driving import command, rows
from tests.events.stored import ARACAJU, GUARATUBA, ago, events, put, remove, report
from tests.service.receiver import alerts, receiving  # noqa: F401


@pytest.fixture
def warn(store, alerts):  # noqa: F811
    """Do the step, and return the messages that it sent."""

    def step(config=""):
        (store.settings.home / "config.toml").write_text(config)
        current = replace(store, settings=load_settings())
        events(current)
        alerts.clear()
        warn_and_publish(Run(Kind.NIGHT, current, no_progress, step.told.append, print))
        return list(alerts)

    step.told = []
    return step


def observers(store, *numbers, day=0, **columns):
    for number in numbers:
        put(store, f"o{number}", ago(day), author=f"author {number}", **columns)


def test_the_message_says_where_since_when_how_many_and_what_is_confirmed(store, warn):
    confirmed = {"verification": "ValidatedByHuman", "locality": "Caiobá"}
    observers(store, 1, 2, day=1, count_min=80, **confirmed)
    put(store, "third", ago(0), GUARATUBA, author="author 3", count_min=1200)
    report(store, "guards", ago(0), stings=14, locality="Praia d'Água")
    report(store, "named", ago(0), stings=1, is_physalia=True)
    assert warn() == [
        (
            "Caravelas-portuguesas: Matinhos e Guaratuba (PR)",
            "• Matinhos (PR): Caiobá e Praia d'Água\n"
            "• Guaratuba (PR)\n"
            f"Desde {ago(1):%d/%m/%Y}. Último relato: {ago(0):%d/%m}.\n"
            "3 registros, de 3 observadores.\n"
            "Maior contagem: pelo menos 1.200 caravelas (não confirmada).\n"
            "Confirmados por uma pessoa: 2 de 3 registros. "
            "Os outros vêm da identificação automática.\n"
            "14 queimaduras relatadas, pelo menos 1 por caravela.",
        )
    ]


def test_it_is_sent_once_and_again_when_the_event_doubles(store, warn):
    observers(store, 1, 2)
    put(store, "again", ago(0), author="author 1")
    assert warn() == []
    observers(store, 3)
    assert len(warn()) == 1
    observers(store, 4, 5)
    assert warn() == []
    observers(store, 6)
    ((title, _),) = warn()
    assert title.startswith("Atualização")
    assert warn() == []


def test_each_limit_warns_by_itself(store, warn):
    put(store, "animals", ago(2), count_min=99)
    for number in range(9):
        put(store, number, ago(0), ARACAJU)
    assert warn() == []
    put(store, "animals", ago(2), count_min=100)
    put(store, 9, ago(0), ARACAJU)
    assert len(warn()) == 2


def test_ten_stings_warn_with_no_record_and_a_later_record_repeats_nothing(store, warn):
    report(store, "a", ago(1), stings=6)
    report(store, "far", ago(1), ARACAJU, stings=6)
    assert warn() == []
    report(store, "b", ago(0), GUARATUBA, stings=4)
    ((title, body),) = warn()
    assert title == "Queimaduras na praia: Matinhos e Guaratuba (PR)"
    assert "Nenhum registro de caravela" in body
    observers(store, 1)
    assert warn() == []


def test_old_records_and_wide_dates_never_warn(store, warn):
    observers(store, 1, 2, 3, day=3, count_min=500)
    report(store, "old", ago(3), ARACAJU, stings=50)
    put(store, "month", ago(20), ARACAJU, days=21, count_min=500)
    report(store, "week", ago(6), ARACAJU, days=7, stings=50)
    assert warn() == []


def test_a_total_of_several_days_neither_warns_nor_holds_back_a_warning(store, warn):
    observers(store, 1, day=2)
    report(store, "week", ago(2), days=7, stings=50)
    assert warn() == []
    report(store, "today", ago(0), stings=10)
    assert [title for title, _ in warn()] == ["Caravelas-portuguesas: Matinhos (PR)"]


def test_a_warning_stands_when_events_join_or_a_record_leaves_and_returns(store, warn):
    put(store, "earlier", ago(4))
    events(store)
    put(store, "many", ago(0), count_min=300)
    assert len(warn()) == 1
    put(store, "link", ago(2))
    assert warn() == []
    for name in ("many", "link", "earlier"):
        remove(store, name)
    assert warn() == []
    put(store, "imported again", ago(0), count_min=300)
    assert warn() == []


def test_a_failed_send_is_retried_only_where_it_failed_and_the_page_is_written(store, warn):
    observers(store, 1, 2, 3)
    with receiving() as other:
        both = f"{other.address}, {os.environ['PHYSALIA_ALERT_URL']}"
        config = f'site_folder = "site"\n[[watch]]\nalert_url = "{both}"'
        other.status = HTTPStatus.SERVICE_UNAVAILABLE
        with pytest.raises(OutageError, match="did not reach watch list 1"):
            warn(config)
        assert (store.settings.home / "site" / "index.html").exists()
        other.status = HTTPStatus.OK
        assert (warn(config), len(other.messages)) == ([], 1)
    assert "127.0.0.1" not in str(rows(store, "TABLE sent_warning"))


def test_a_nights_failed_warning_and_failed_check_are_both_reported(store, home):
    observers(store, 1, 2, 3)
    with receiving() as server:
        server.status = HTTPStatus.SERVICE_UNAVAILABLE
        (home / "config.toml").write_text(f'[[watch]]\nalert_url = "{server.address}"')
        current = replace(store, settings=load_settings())
        events(current)
        with pytest.raises(OutageError, match=r"watch list.*physalia-etl reprocess"):
            warn_and_check(Run(Kind.NIGHT, current, no_progress, print, print))


def test_watch_lists_have_their_own_states_limits_and_addresses(store, warn):
    observers(store, 1)
    put(store, "north", ago(0), ARACAJU, count_min=500)
    with receiving() as other:
        config = f"""
            [[watch]]
            states = ["sergipe"]
            [[watch]]
            states = "sc, PR"
            observers = 1
            alert_url = "{other.address}"
        """
        assert [title for title, _ in warn(config)] == ["Caravelas-portuguesas: Aracaju (SE)"]
        assert [title for title, _ in other.messages] == ["Caravelas-portuguesas: Matinhos (PR)"]


@pytest.mark.parametrize(
    ("mistake", "named"), [('states = ["MG"]', "'MG'"), ('alert_url = "nonsense"', "mistyped")]
)
def test_a_bad_watch_list_is_named_and_stops_no_other(store, warn, alerts, mistake, named):  # noqa: F811
    observers(store, 1, 2, 3)
    with pytest.raises(UserError, match=named):
        warn(f"[[watch]]\n{mistake}\n[[watch]]")
    assert len(alerts) == 1


def test_without_an_address_the_run_says_what_it_would_have_sent(store, warn, monkeypatch):
    monkeypatch.delenv("PHYSALIA_ALERT_URL")
    observers(store, 1, 2, 3)
    assert warn() == []
    assert "`alert_url` is not set: Caravelas-portuguesas: Matinhos" in warn.told[0]


def test_one_run_of_a_lifeguards_table_gives_the_event_one_warning_and_the_page(
    store,
    alerts,  # noqa: F811
    tmp_path,
    monkeypatch,
):
    monkeypatch.setenv("PHYSALIA_SITE_FOLDER", str(tmp_path / "site"))
    lines = [f"{ago(day)};Guaratuba;PR;{stings};{n}" for day, stings, n in ((1, 9, 120), (0, 4, 0))]
    table = tmp_path / "posto.csv"
    table.write_text("\n".join(["data;município;UF;acidentes;caravelas avistadas", *lines]))
    for _ in range(2):
        command("run", table)
    assert rows(store, "SELECT records, largest_count, stings FROM event") == [(1, 120, 13)]
    assert [title for title, _ in alerts] == ["Caravelas-portuguesas: Guaratuba (PR)"]
    assert "13 queimaduras" in (tmp_path / "site" / "index.html").read_text("utf-8")
