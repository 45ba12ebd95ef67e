"""The kinds of fault. Each spoils a run, and the next run must then end as a clean one does."""

import errno
import hashlib
import os
import re
import resource
import shutil
import signal
import threading
from contextlib import suppress
from stat import S_ISDIR
from unittest.mock import patch

import psutil

from physalia_etl.classify.bundle import Bundle
from tests.faults.night import LINKED_PICTURES
from tests.faults.runs import kill
from tests.servers.messages import Reply

_WAL_BYTES = 16 << 20
_OUTAGE = "not available.*its disk.*run the command again"
_STATEMENT = r"\s*(SELECT|INSERT|DELETE|commit)"


def kill_the_run(night, dice):
    """Up to twice in a row."""
    night.empty()
    step = dice.randint(1, night.steps - 20)
    assert night.start(at_step=_at(step, _die)).wait().status == -signal.SIGKILL
    if dice.random() < 0.3:
        night.start(at_step=_at(dice.randint(1, 60), _die)).wait()
    _recover(night, dice)


def kill_while_a_photo_is_saved(night, dice):
    night.empty()
    at_step = _at_match("os.rename .*partial-", dice.randint(1, 5), _die)
    assert night.start(at_step=at_step).wait().status == -signal.SIGKILL
    _recover(night, dice)


def kill_while_the_networks_run(night, dice):
    """No features are given, to this run or the next, which must run the caption network."""
    night.empty()
    at_step = _at_match(r"\s*INSERT INTO feature", dice.randint(1, 3), _die)
    assert night.start(at_step=at_step, features={}).wait().status == -signal.SIGKILL
    of_captions = f"FROM feature WHERE encoder LIKE '%{_manifest().caption.encoder.base.name}%'"
    night.query(f"DELETE {of_captions}")
    _recover(night, dice, features={})
    assert night.query(f"SELECT 1 {of_captions}")


def kill_the_first_start(night, dice):
    """During `initdb` or `pg_ctl`, which may die with the run or outlive it."""
    program, longest_s = dice.choice([("initdb", 1.0), ("pg_ctl", 0.1)])
    delay_s, has_children_die = dice.uniform(0, longest_s), dice.random() < 0.5

    def die():
        kill(psutil.Process().children(recursive=True) if has_children_die else [])
        _die()

    # The first start of `initdb` only asks for its version.
    at_step = _at_match(
        f"subprocess.Popen .*{program}",
        2 if program == "initdb" else 1,
        lambda: threading.Timer(delay_s, die).start(),
    )
    with night.without_cluster():
        assert night.start(at_step=at_step).wait().status != 0
        _recover(night, dice)


def kill_the_migration(night, dice):
    night.empty(template="template0")
    at_step = _at_match(r"(?s).*(CREATE |alembic_version)", dice.randint(2, 12), _die)
    assert night.start(at_step=at_step).wait().status == -signal.SIGKILL
    _recover(night, dice)


def restart_postgres(night, dice):
    def restart():
        night.cluster.stop()
        night.cluster.database()

    _break_postgres(night, dice, restart)


def kill_postgres(night, dice):
    """The whole server, or only its first process, whose children then outlive it a little."""
    has_children_die = dice.random() < 0.5
    _break_postgres(night, dice, lambda: kill(_server(night)[: None if has_children_die else 1]))


def fill_the_database_disk(night, dice):
    """The server is started with a limit on file size, which its write-ahead log soon meets."""
    night.empty()
    offset = f"(pg_current_wal_insert_lsn() - '0/0') % {_WAL_BYTES}"
    # A quarter into its file, the limit is above the size of every other file.
    padding = f"repeat('x', (({_WAL_BYTES * 5 // 4} - {offset}) % {_WAL_BYTES})::int)"
    night.query(f"SELECT pg_logical_emit_message(true, '', {padding})")
    ((written,),) = night.query(f"SELECT ({offset})::int")
    night.cluster.stop()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (written + dice.randint(20_000, 250_000), usual[1]))
    try:
        night.cluster.database()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    ended = night.start().wait()
    assert re.search(_OUTAGE, ended.error), ended
    kill(_server(night))
    _recover(night, dice)


def cut_the_power(night, dice):
    """The run and Postgres die at once, and photos that were not synced to the disk are lost."""
    night.empty()
    photos, synced, fsync = night.home / "photos", {}, os.fsync
    lock_file = night.cluster.data / "postmaster.pid"
    stale = dice.choice([None, "", "\0" * 90, f"{os.getpid()}\n"])

    def note(descriptor):
        status = os.fstat(descriptor)
        entries = os.scandir(descriptor) if S_ISDIR(status.st_mode) else []
        synced[status.st_ino] = [entry.name for entry in entries]
        fsync(descriptor)

    def cut():
        kill(_server(night))
        for path in sorted(photos.rglob("*"), reverse=True) + [photos] * photos.exists():
            with suppress(FileNotFoundError):
                if path.name not in synced.get(path.parent.stat().st_ino, []):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
                elif path.is_file() and path.stat().st_ino not in synced:
                    path.write_bytes(bytes(path.stat().st_size))
        if stale is not None:
            lock_file.write_text(stale)
        _die()

    with patch("os.fsync", note):
        at_step = _at_any_statement(night, dice, cut)
        assert night.start(at_step=at_step).wait().status == -signal.SIGKILL
    for (name,) in night.query("SELECT sha256 FROM picture"):
        photo = photos / name[:2] / name
        assert photo.exists() and hashlib.sha256(photo.read_bytes()).hexdigest() == name
    _recover(night, dice)


def _server(night):
    """The cluster's processes, the first one first."""
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        first = psutil.Process(int((night.cluster.data / "postmaster.pid").read_text().split()[0]))
        return [first, *first.children()]
    return []


def _break_postgres(night, dice, action):
    night.empty()
    ended = night.start(at_step=_at_any_statement(night, dice, action)).wait()
    assert ended.status == 0 or re.search(_OUTAGE, ended.error), ended
    _recover(night, dice)


def fill_the_photo_disk(night, dice):
    """Either a write stops half way, or a folder or a name cannot be made."""
    night.empty()

    def stop_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    def refuse():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    steps, action = dice.choice([("mkdir", stop_writes), ("(mkdir|rename)", refuse)])
    at_step = _at_match(f"os.{steps} .*partial-", dice.randint(1, 3), action)
    ended = night.start(at_step=at_step).wait()
    assert re.search("Cannot save pictures.*Free some space", ended.error), ended
    _recover(night, dice)


def cut_a_download(night, dice):
    """With the whole length announced, or with nothing to show the cut but the bytes."""
    night.empty()
    files = night.server.media.files
    path = dice.choice(sorted(files)[:LINKED_PICTURES])
    whole = files[path]
    headers = dice.choice([{"Content-Length": len(whole)}, {}])
    files[path] = Reply(200, whole[: dice.randrange(len(whole) - 10)], headers)
    ended = night.start().wait()
    files[path] = whole
    assert ended.status == 0 and "1 failed and left for the next run" in ended.output, ended
    _recover(night, dice)


def remove_a_photo(night, dice):
    """No repost of it is accepted. It is downloaded again, or comes back with its post's files."""
    night.empty()
    name, _ = dice.choice(night.clean["files"])
    photo = night.home / "photos" / name[:2] / name
    after_collecting = _at_match(r"\s*UPDATE work SET is_set_aside", 1, _die)
    assert night.start(at_step=after_collecting).wait().status == -signal.SIGKILL
    is_linked = photo.read_bytes() in night.server.media.files.values()
    photo.unlink()
    assert night.start().wait().status == 0
    causes = [cause for (cause,) in night.query("SELECT last_error FROM work")]
    assert all(re.search(f"{name}.* is gone; import", cause) for cause in causes), causes
    accepted = night.query("SELECT source_id FROM post_outcome WHERE outcome = 'accepted'")
    assert set(accepted) <= {post[:1] for post in night.clean["posts"] if post[1] == "accepted"}
    _compare(night) if is_linked else _recover(night, dice, arguments=["run", night.posts])


def remove_a_model_file(night, dice):
    """Of each network in turn. Only mBERT and ResNet50 stop the run."""
    manifest = _manifest()
    required = (manifest.caption.encoder.base, manifest.picture.encoder.base)
    for model in manifest.base_models:
        night.empty()
        others = {key: value for key, value in night.features.items() if model.name not in key[0]}
        assert others != night.features, f"No post of the night needs {model.name}."
        file = night.models / model.name / dice.choice(model.files)
        kept = file.rename(night.models / "removed")
        ended = night.start(features=others).wait()
        kept.rename(file)
        assert re.search(f"{model.name} is not in .* Put its ", ended.output, re.DOTALL), ended
        assert bool(ended.status) == (model in required), ended
        _recover(night, dice)


def start_two_runs(night, dice):
    """No third run is needed."""
    night.empty(template=dice.choice(["migrated"] * 5 + ["template0"]))
    _race(night, dice)


def start_two_first_runs(night, dice):
    with night.without_cluster():
        _race(night, dice)


def _race(night, dice):
    commands = [dice.choice([["run"], ["run", night.posts]]) for _ in range(2)]
    runs = [night.start(command, batch_size=dice.randint(1, 8)) for command in commands]
    for ended in [run.wait() for run in runs]:
        assert ended.status == 0, ended
    assert len(night.warnings()) == 1, night.warnings()
    _compare(night)


def _recover(night, dice, **options):
    ended = night.start(batch_size=dice.choice([2, 3, 256]), **options).wait()
    assert ended.status == 0, ended
    _compare(night)


def _compare(night):
    for name, found in night.results().items():
        differences = set(found) ^ set(night.clean[name])
        assert found == night.clean[name], f"{name} differ from a clean run's: {differences}"


def _manifest():
    return Bundle.starter().manifest


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _at(step, action):
    return lambda number, name: number == step and action()


def _at_any_statement(night, dice, action):
    """Anywhere from the first import to the warning and the check."""
    first, at_step = dice.randint(1, night.steps - 20), _at_match(_STATEMENT, 3, action)
    return lambda number, name: number >= first and at_step(number, name)


def _at_match(pattern, occasion, action):
    """Act once, before the step that is the `occasion`th to match."""
    seen = []

    def at_step(number, name):
        if re.match(pattern, name):
            seen.append(number)
            if seen.index(number) + 1 == occasion:
                action()

    return at_step


# How many of each hundred seeds a kind gets. The costly kinds get few.
SHARES = {
    kill_the_run: 26,
    kill_while_a_photo_is_saved: 5,
    kill_while_the_networks_run: 1,
    kill_the_first_start: 4,
    kill_the_migration: 5,
    restart_postgres: 9,
    kill_postgres: 9,
    fill_the_database_disk: 4,
    cut_the_power: 6,
    fill_the_photo_disk: 7,
    cut_a_download: 7,
    remove_a_photo: 5,
    remove_a_model_file: 1,
    start_two_runs: 10,
    start_two_first_runs: 1,
}
# The first seeds are one of each kind.
BY_SEED = [*SHARES, *(kind for kind, share in SHARES.items() for _ in range(share - 1))]
