"""`physalia-etl airflow` as its users meet it: a real scheduler, Postgres and browser."""

# ruff: noqa: F811
import io
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from physalia_etl.review.guard import link, token
from physalia_etl.service.environment import AirflowHome
from physalia_etl.settings import load_settings
from physalia_etl.store.db.cluster import Cluster
from physalia_etl.store.db.database import open_store
from scripts.sample import ARACAJU, CASCAIS, UBATUBA, draw_picture
from tests.driving import answer, command, outcomes, rows
from tests.servers.instagram import COOKIES
from tests.servers.loopback import log_in, sources  # noqa: F401
from tests.servers.messages import LOGGED_OUT
from tests.service.inbox import POSTS, POSTS_BY_SOURCE, write_field_reports
from tests.service.receiver import alerts  # noqa: F401
from tests.service.serving import Api, free_ports, service, wait_for

pytestmark = pytest.mark.slow

OCCURRENCES = "SELECT occurrence_id, municipality FROM occurrence ORDER BY municipality"
PATIENCE_MS = 120_000
COOKIE_HEADER = "; ".join(f"{name}={value}" for name, value in COOKIES.items())


def alerts_on(alerts, run):
    return [body for title, body in alerts if title.endswith(run["dag_run_id"])]


def ended(api, run):
    runs = api.finished_runs(run["dag_id"], 1)
    return next(one for one in runs if one["dag_run_id"] == run["dag_run_id"])


def publish(instagram, code, tag, place, seed, hours_ago):
    picture = io.BytesIO()
    draw_picture(seed, 320).save(picture, "JPEG")
    location = {"pk": seed, "name": place[0], "lat": place[1], "lng": place[2]}
    caption = f"Olha quem apareceu na areia #{tag}"
    instagram.post(
        code,
        tag,
        caption=caption,
        hours_ago=hours_ago,
        location=location,
        pictures=[picture.getvalue()],
    )


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        opened = playwright.chromium.launch(executable_path=chromium).new_page()
        opened.set_default_timeout(PATIENCE_MS)
        outside = []
        opened.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield opened
        assert outside == []


def sign_in(page, airflow):
    page.goto(airflow.url)
    page.fill("#username", "admin")
    page.fill("#password", airflow.password_file.read_text().strip())
    page.keyboard.press("Enter")
    review = page.get_by_role("link", name="Review", exact=True)
    expect(review).to_have_attribute("href", link(airflow.settings), timeout=PATIENCE_MS)


def trigger(page, airflow, dag_id, **form):
    page.goto(f"{airflow.url}/dags/{dag_id}")
    page.get_by_role("button", name="Trigger Dag").click()
    for name, value in form.items():
        page.fill(f"#element_{name}", value)
        page.locator(f"#element_{name}").blur()
    with page.expect_response(lambda reply: reply.request.method == "POST") as posted:
        page.get_by_role("dialog").get_by_role("button", name="Trigger", exact=True).click()
    assert posted.value.ok, posted.value.text()
    page.goto("about:blank")


def shows(page, airflow, run, words):
    """The run's own page has these words, with no log opened."""
    page.goto(f"{airflow.url}/dags/{run['dag_id']}/runs/{run['dag_run_id']}")
    expect(page.get_by_text(words).first).to_be_visible(timeout=PATIENCE_MS)
    page.goto("about:blank")


def clear(api, run, task_id):
    """As the UI's button does, with Downstream ticked. Returns the run once it has ended again."""
    options = {"only_failed": False, "dry_run": False, "include_downstream": True}
    path = f"/dags/{run['dag_id']}/clearTaskInstances"
    api.call("POST", path, dag_run_id=run["dag_run_id"], task_ids=[task_id], **options)
    return ended(api, run)


def check_closed_to_strangers(launcher, airflow):
    secret = token(airflow.settings)
    assert secret not in launcher.said
    assert airflow.password_file.read_text().strip() not in launcher.said
    with httpx.Client(base_url=airflow.url, trust_env=False, timeout=120) as stranger:
        for path in ("/", "/auth/login/", "/ui/config", "/api/v2/plugins"):
            assert secret not in stranger.get(path).text
        assert stranger.get("/api/v2/plugins").status_code == 401
        guess = {"username": "admin", "password": "admin"}
        assert stranger.post("/auth/token", json=guess).status_code == 401
    listening = set()
    for process in psutil.Process(launcher.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found = process.net_connections()
            listening |= {tuple(one.laddr) for one in found if one.status == psutil.CONN_LISTEN}
    ports = (airflow.settings.airflow_port, airflow.settings.review_port)
    assert listening == {("127.0.0.1", port) for port in ports}


def test_nights_reruns_and_mistakes_keep_the_same_ids_and_say_how_they_went(
    home, sources, alerts, page, monkeypatch
):
    for name, port in zip(("AIRFLOW", "REVIEW"), free_ports(2), strict=True):
        monkeypatch.setenv(f"PHYSALIA_{name}_PORT", str(port))
    monkeypatch.setenv("PHYSALIA_INSTAGRAM__HASHTAGS", '["caravelaportuguesa", "aguaviva"]')
    log_in(home)
    publish(sources.instagram, "Ubatuba", "caravelaportuguesa", UBATUBA, 1, hours_ago=50)
    publish(sources.instagram, "Aracaju", "aguaviva", ARACAJU, 2, hours_ago=30)
    publish(sources.instagram, "Cascais", "caravelaportuguesa", CASCAIS, 3, hours_ago=20)
    publish(sources.instagram, "Repost", "aguaviva", ARACAJU, 1, hours_ago=10)
    airflow, today = AirflowHome(load_settings()), datetime.now(UTC).date()

    with service() as launcher, Api() as api:
        store = open_store()
        check_closed_to_strangers(launcher, airflow)
        sign_in(page, airflow)
        assert page.request.get(link(airflow.settings)).ok

        trigger(page, airflow, "physalia_nightly")
        first = api.finished_runs("physalia_nightly", 1)[0]
        assert first["state"] == "success"
        shows(page, airflow, first, "This run: 4 new posts, 0 new records")
        assert "Instagram: 4 new posts. Complete." in first["note"]
        decided = outcomes(store)
        assert (decided["Cascais"], decided["Repost"]) == ("rejected foreign", "duplicate repost")
        assert rows(store, "SELECT count(picture_score) FROM post_outcome") == [(2,)]

        # The pictures are drawings. An invented reviewer overrules the models, and a task that is
        # cleared picks that up.
        for shortcode in ("Ubatuba", "Aracaju"):
            answer(store, shortcode)
        again = clear(api, first, "enrich")
        assert again["state"] == "success"
        assert "4 new posts, 2 new records" in again["note"]
        loaded = rows(store, OCCURRENCES)
        assert [municipality for _, municipality in loaded] == ["Aracaju", "Ubatuba"]

        rows(store, "DELETE FROM occurrence")
        trigger(page, airflow, "physalia_reprocess", since="2024-11-01", until="31/11/2024")
        (refused,) = api.finished_runs("physalia_reprocess", 1)
        assert (refused["state"], rows(store, OCCURRENCES)) == ("failed", [])
        shows(page, airflow, refused, "Last day 31/11/2024")

        days = {"since": str(today - timedelta(days=5)), "until": str(today)}
        trigger(
            page, airflow, "physalia_reprocess", **days, hashtags="aguaviva\nCaravelaPortuguesa"
        )
        _, rerun = api.finished_runs("physalia_reprocess", 2)
        assert "2 new records" in rerun["note"]
        assert "Selected 4 posts" in rerun["note"]
        assert rerun["state"] == "success"
        assert days.items() <= rerun["conf"].items()
        assert rows(store, OCCURRENCES) == loaded
        assert command("doctor").stdout.count("FAILED") == 0

        # The login is lost during the backfill, which still ends with the same records.
        sources.script("listing", LOGGED_OUT)
        night = f"{today - timedelta(days=3)}T06:00:00Z"
        api.call("POST", "/backfills", dag_id="physalia_nightly", from_date=night, to_date=night)
        runs = api.finished_runs("physalia_nightly", 2)
        assert ("backfill", "failed") in [(run["run_type"], run["state"]) for run in runs]
        assert rows(store, OCCURRENCES) == loaded
        wait_for(lambda: any("cookies import" in body for _, body in alerts), "the alert", 120)

        # A future Logical Date holds nothing up. New cookies and one Clear then turn the run green.
        future = {
            "logical_date": f"{today + timedelta(days=30)}T06:00:00Z",
            "note": "My own words.",
        }
        red = ended(api, api.call("POST", "/dags/physalia_nightly/dagRuns", **future))
        assert (red["state"], red["logical_date"]) == ("failed", None)
        shows(page, airflow, red, "Instagram no longer accepts the cookies")
        wait_for(lambda: alerts_on(alerts, red), "the alert", 120)
        command("cookies", "import", "-", input=COOKIE_HEADER)
        publish(sources.instagram, "Later", "aguaviva", CASCAIS, 5, hours_ago=1)
        green = clear(api, red, "collect.instagram")
        assert green["state"] == "success"
        assert green["note"].startswith("**This run: 1 new post,")
        assert green["note"].endswith("My own words.")

        # Field reports give events and one warning, which a cleared task does not repeat.
        write_field_reports(home / "inbox")
        counted = ended(api, api.call("POST", "/dags/physalia_nightly/dagRuns", logical_date=None))
        assert counted["state"] == "success"
        assert f"{sum(POSTS.values())} new posts, 4 new records" in counted["note"]
        assert dict(rows(store, POSTS_BY_SOURCE)) == POSTS
        stranding = "SELECT records, largest_count, stings FROM event WHERE states = 'PR'"
        assert rows(store, stranding) == [(1, 150, 4)]
        assert rows(store, "SELECT count(*), sum(is_empty::int) FROM survey") == [(4, 1)]
        assert clear(api, counted, "check")["state"] == "success"
        (warning,) = [body for title, body in alerts if "Matinhos" in title]
        assert "150 caravelas" in warning

        (home / "config.toml").write_text("fecth = false")
        mistaken = api.call("POST", "/dags/physalia_reprocess/dagRuns", logical_date=None)
        (cause,) = wait_for(lambda: alerts_on(alerts, mistaken), "the alert on the typo", 300)
        assert "fecth does not exist" in cause
        assert "fecth does not exist" in ended(api, mistaken)["note"]
        assert ["cookies import" in body for body in alerts_on(alerts, red)] == [True]
        (home / "config.toml").unlink()
        store.engine.dispose()
        started = psutil.Process(launcher.pid).children(recursive=True)

    assert launcher.returncode == 0
    assert [one for one in started if one.is_running() and one.status() != "zombie"] == []
    assert not Cluster(home).stop()
