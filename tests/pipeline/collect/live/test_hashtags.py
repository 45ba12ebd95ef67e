import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from physalia_etl.enrich.dates.sighting import date_sighting
from physalia_etl.pipeline.collect.instagram.hashtags import collect_hashtag
from physalia_etl.pipeline.collect.live import collect_live
from physalia_etl.sources.instagram.cookies import cookie_file
from physalia_etl.store.collection.effort import Status
from tests.driving import outcomes, rows, snapshot
from tests.pipeline.collect.live.setting import OLD, OTHER, TAG, configured, stored
from tests.servers import messages
from tests.servers.instagram import COOKIES
from tests.servers.loopback import next_night
from tests.servers.messages import Reply, failure, redirect_to

pytestmark = pytest.mark.usefixtures("graphql_only")


def listing(edges, has_next_page=False, end_cursor=None):
    paging = {"has_next_page": has_next_page, "end_cursor": end_cursor}
    media = {"edges": [{"node": node} for node in edges], "page_info": paging}
    return Reply(200, {"status": "ok", "data": {"hashtag": {"edge_hashtag_to_media": media}}})


def checkpoint(store):
    return rows(store, "SELECT complete_until, has_passed FROM checkpoint WHERE tag = :t", t=TAG)


def test_a_pass_stores_pending_posts_and_records_its_effort(store, sources):
    codes = sources.instagram.posts("A", 30, TAG, OTHER)
    results = [collect_hashtag(store, tag) for tag in (TAG, OTHER)]
    assert [result.imported.new for result in results] == [30, 0]
    assert outcomes(store) == dict.fromkeys(codes, "pending collect")
    query = """SELECT tag, night = tonight(), status, is_complete, requests, posts_seen, posts_new
        FROM collection_effort ORDER BY posts_new DESC"""
    assert rows(store, query) == [
        (TAG, True, "complete", True, 3, 30, 30),
        (OTHER, True, "complete", True, 3, 30, 0),
    ]
    assert len(sources.requests) == 6


def test_without_cookies_nothing_is_asked_or_recorded(store, sources, home):
    cookie_file(home).unlink()
    assert collect_hashtag(store, TAG).status == Status.NOT_SET_UP
    assert [result.status for result in collect_live(store)] == [Status.NOT_SET_UP] * 2
    assert sources.requests == rows(store, "SELECT * FROM collection_effort") == []


def test_old_posts_among_new_ones_do_not_end_a_pass_but_a_run_of_them_does(store, sources):
    sources.instagram.posts("Old", 80, TAG, hours_ago=OLD)
    sources.instagram.post("Known", TAG, hours_ago=24)
    assert collect_hashtag(store, TAG).requests == 3
    next_night(store)
    sources.instagram.post("Buried", TAG)
    sources.instagram.posts("Resurfaced", 23, TAG, hours_ago=14 * 24)
    sources.instagram.post("Top", TAG)
    result = collect_hashtag(store, TAG)
    assert (result.status, result.requests) == (Status.COMPLETE, 5)
    assert {"Buried", "Top"} <= set(stored(store))


def test_an_interrupted_pass_moves_no_checkpoint_and_its_remainder_is_fetched(store, sources):
    codes = sources.instagram.posts("A", 63, TAG, hours_ago=48)
    sources.script("listing", Reply(500), after=1)
    assert collect_hashtag(store, TAG).status == Status.FAILED
    assert len(stored(store)) == 12
    ((until, has_passed),) = checkpoint(store)
    assert ((datetime.now(UTC) - until).days, has_passed) == (30, False)
    codes += sources.instagram.posts("B", 14, TAG)
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert stored(store) == codes


def test_a_backlog_larger_than_a_nights_share_is_worked_off(store, sources):
    sources.instagram.posts("Old", 24, TAG, hours_ago=OLD)
    codes = sources.instagram.posts("A", 100, TAG)
    store = configured(store, requests_per_day=12)
    completed = []
    for _ in range(4):
        assert collect_hashtag(store, TAG).requests == 3
        assert collect_hashtag(store, TAG).requests == 0
        completed.append(checkpoint(store)[0][1])
        next_night(store)
    assert completed == [False, False, False, True]
    assert set(codes) <= set(stored(store))


@pytest.mark.parametrize("refusal", [failure(400, "invalid cursor"), listing([])])
def test_a_cursor_that_is_no_longer_accepted_starts_the_pass_again(store, sources, refusal):
    codes = sources.instagram.posts("A", 30, TAG)
    sources.script("listing", Reply(503), refusal, after=1)
    collect_hashtag(store, TAG)
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert stored(store) == codes


@pytest.mark.parametrize(
    "reply",
    [
        messages.CHANGED,
        Reply(404),
        Reply(200, b"<html>Instagram</html>"),
        Reply(200, [1]),
        Reply(200, {"status": "ok", "data": {"hashtag": None}}),
        failure(400, "invalid request"),
        failure(200, "execution failure"),
        listing([{"pk": 1}, {"pk": 2}]),
        listing([{"shortcode": "A001"}, {"shortcode": "A002"}]),
        listing([{"shortcode": "A001"}], has_next_page=True),
        redirect_to("https://elsewhere.invalid/"),
    ],
)
def test_a_changed_reply_fails_as_that_and_keeps_what_was_read(store, sources, reply):
    codes = sources.instagram.posts("A", 30, TAG)
    sources.script("listing", reply, after=1)
    result = collect_hashtag(store, TAG)
    assert (result.status, result.status.is_failure) == (Status.CHANGED_REPLY, True)
    assert set(codes[-12:]) <= set(stored(store))
    assert rows(store, "SELECT is_complete FROM collection_effort") == [(False,)]
    assert len(sources.requests) == 2


def test_endless_redirects_end_and_count_against_the_budget(store, sources):
    sources.script("listing", *[redirect_to("https://www.instagram.com/graphql/query/")] * 50)
    result = collect_hashtag(store, TAG)
    assert (result.status, result.requests, len(sources.requests)) == (Status.CHANGED_REPLY, 3, 3)


def test_an_empty_listing_is_silent_and_not_complete(store):
    assert collect_hashtag(store, TAG).status == Status.SILENT
    assert rows(store, "SELECT is_complete, posts_seen FROM collection_effort") == [(False, 0)]


@pytest.mark.parametrize("second_page", ["empty", "repeated", "last"])
def test_a_listing_that_breaks_off_moves_no_checkpoint(store, sources, second_page):
    instagram = sources.instagram
    codes = instagram.posts("A", 2, TAG, hours_ago=72)
    collect_hashtag(store, TAG)
    next_night(store)
    before = checkpoint(store)
    codes += instagram.posts("B", 40, TAG)
    nodes = [instagram.nodes[code] for code in instagram.listings[TAG]]
    replies = {
        "empty": listing([]),
        "repeated": listing(nodes[:12], True, "again"),
        "last": listing(nodes[12:14]),
    }
    sources.script("listing", replies[second_page], after=1)
    assert collect_hashtag(store, TAG).status == Status.CUT_SHORT
    assert checkpoint(store) == before
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert stored(store) == codes


@pytest.mark.parametrize(
    "reply", [messages.TOO_MANY, messages.WAIT, messages.RATE_LIMITED, messages.RATE_BLOCK]
)
def test_a_throttle_ends_the_night_cleanly_and_is_not_a_lost_login(store, sources, reply):
    codes = sources.instagram.posts("A", 20, TAG)
    sources.script("listing", reply, after=1)
    *instagram, _ = collect_live(store)
    assert [result.status for result in instagram] == [Status.THROTTLED] * 3
    assert not instagram[0].status.is_failure
    assert len(sources.requests) == 2
    next_night(store)
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert stored(store) == codes


def test_a_longer_pause_is_kept_when_instagram_asks_for_one(store, sources):
    sources.script("listing", Reply(429, headers={"Retry-After": 2 * 24 * 3600}))
    collect_hashtag(store, TAG)
    next_night(store)
    assert collect_hashtag(store, TAG).status == Status.THROTTLED
    assert len(sources.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        messages.LOGGED_OUT,
        messages.CHALLENGE,
        failure(400, "", checkpoint_url="/challenge/?context=" + "x" * 3000),
        failure(401, "login_required"),
        redirect_to("https://www.instagram.com/accounts/login/?next=/graphql/query"),
        redirect_to("https://www.instagram.com/challenge/?next=/"),
    ],
)
def test_a_lost_login_stops_every_tag_and_later_nights_too(store, sources, reply):
    sources.script("listing", reply)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda tag: collect_hashtag(store, tag), (TAG, OTHER)))
    next_night(store, 5)
    results += list(collect_live(store))[:-1]
    assert {result.status for result in results} == {Status.NEEDS_LOGIN}
    assert all("physalia-etl cookies import" in result.message for result in results)
    assert len(sources.requests) == 1


def test_parallel_tasks_share_one_budget_and_a_busy_tag_starves_no_other(store, sources):
    sources.instagram.posts("A", 90, TAG)
    quiet = sources.instagram.posts("B", 3, OTHER)
    store = configured(store, requests_per_day=12)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda tag: collect_hashtag(store, tag), (TAG, TAG, TAG, OTHER)))
    spent = dict(rows(store, "SELECT tag, requests FROM collection_effort"))
    assert spent == {TAG: 3, OTHER: 1}
    assert len(sources.requests) == 4
    assert set(quiet) <= set(stored(store))


def test_odd_posts_are_kept_or_set_aside_without_losing_the_page(store, sources):
    instagram = sources.instagram
    instagram.post("Nul", TAG, caption="a\0b \\u0000")
    instagram.nodes[instagram.post("Bare", TAG)] |= {"owner": None, "edge_media_to_caption": None}
    instagram.nodes[instagram.post("Bad", TAG)]["taken_at_timestamp"] = "soon"
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert dict(rows(store, "SELECT source_id, caption FROM post")) == {
        "Bare": None,
        "Nul": "ab \\u0000",
    }
    query = "SELECT file, position FROM unreadable_record"
    assert rows(store, query) == [(f"Instagram #{TAG}", "post Bad")]


def test_posting_times_are_aware_so_the_local_day_is_right(store, sources):
    moment = datetime(2026, 1, 1, 1, tzinfo=UTC)
    node = sources.instagram.nodes[sources.instagram.post("NewYear", TAG)]
    node["taken_at_timestamp"] = int(moment.timestamp())
    collect_hashtag(store, TAG)
    ((posted_at,),) = rows(store, "SELECT posted_at FROM post")
    assert posted_at == moment
    assert date_sighting(None, posted_at, "America/Sao_Paulo").dates.start == date(2025, 12, 31)


def test_cookies_reach_no_log_message_or_table_even_when_echoed(store, sources, caplog, capfd):
    caplog.set_level("DEBUG")
    echo = json.dumps(COOKIES)
    sources.script("listing", failure(400, echo), Reply(200, {"data": echo}))
    results = list(collect_live(store))
    written = f"{results} {snapshot(store)} {caplog.text} {capfd.readouterr()}"
    assert [result.status for result in results[:2]] == [Status.CHANGED_REPLY] * 2
    assert "invented" not in written


def test_a_damaged_cookie_file_asks_for_cookies(store, sources, home):
    cookie_file(home).write_text("{")
    assert collect_hashtag(store, TAG).status == Status.NEEDS_LOGIN
    assert sources.requests == []


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_raising_history_days_reads_further_back_once(store, sources, is_upgraded, pytestconfig):
    sources.instagram.posts("Ancient", 60, TAG, hours_ago=200 * 24)
    codes = sources.instagram.posts("Old", 90, TAG, hours_ago=OLD)
    codes += sources.instagram.posts("New", 3, TAG)
    collect_hashtag(store, TAG)
    assert not set(codes) <= set(stored(store))
    if is_upgraded:
        rows(store, "ALTER TABLE checkpoint DROP read_since")
        rows(store, (pytestconfig.rootpath / "sql/migrations/0004/40_history.sql").read_text())
        assert rows(store, "SELECT read_since < now() FROM checkpoint") == [(True,)]
    store = configured(store, history_days=60)
    assert collect_hashtag(store, TAG).status == Status.COMPLETE
    assert set(codes) <= set(stored(store))
    next_night(store)
    assert collect_hashtag(store, TAG).requests == 3


def test_new_posts_do_not_wait_while_older_ones_take_several_nights(store, sources):
    codes = sources.instagram.posts("Old", 100, TAG, hours_ago=OLD)
    sources.instagram.post("First", TAG)
    collect_hashtag(store, TAG)
    store = configured(store, history_days=60, requests_per_day=28)
    unfinished = []
    for night in range(3):
        next_night(store)
        new = sources.instagram.post(f"Night{night}", TAG)
        result = collect_hashtag(store, TAG)
        assert (result.status, new in stored(store)) == (Status.COMPLETE, True)
        unfinished.append("history_days" in result.message)
    assert unfinished == [True, True, False]
    assert set(codes) <= set(stored(store))


def test_older_posts_leave_requests_for_the_hourly_runs(store, sources):
    codes = sources.instagram.posts("Old", 200, TAG, hours_ago=OLD)
    sources.instagram.post("First", TAG)
    collect_hashtag(store, TAG)
    store = configured(store, history_days=60, requests_per_day=28 * 2)
    store = replace(store, settings=store.settings.model_copy(update={"hourly": True}))
    next_night(store)
    assert "history_days" in collect_hashtag(store, TAG).message
    new = sources.instagram.post("Later", TAG, hours_ago=0)
    assert (collect_hashtag(store, TAG).status, new in stored(store)) == (Status.COMPLETE, True)
    for _ in range(5):
        next_night(store)
        collect_hashtag(store, TAG)
    assert set(codes) <= set(stored(store))
