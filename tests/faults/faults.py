"""The kinds of fault. Each spoils a run, and the next run must then end as a clean one does."""

import errno
import os
import re
import resource
import shutil
import signal
import threading
from unittest.mock import patch

import psutil

from physalia_etl.classify.bundle import Bundle
from tests.faults.night import LINKED_PICTURES
from tests.faults.runs import kill
from tests.servers.messages import Reply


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
    """No features are given, to this run or the next."""
    night.empty()
    at_step = _at_match(r"\s*INSERT INTO feature", dice.randint(1, 3), _die)
    assert night.start(at_step=at_step, features={}).wait().status == -signal.SIGKILL
    _recover(night, dice, features={})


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

    def kill_server():
        pid_file = night.cluster.data / "postmaster.pid"
        server = psutil.Process(int(pid_file.read_text().split()[0]))
        kill([server, *(server.children() if has_children_die else [])])

    _break_postgres(night, dice, kill_server)


def _break_postgres(night, dice, action):
    night.empty()
    at_step = _at_match(r"\s*(SELECT|INSERT|DELETE|commit)", dice.randint(3, 150), action)
    ended = night.start(at_step=at_step).wait()
    assert ended.status == 0 or re.search("not available.*run the command again", ended.error), (
        ended
    )
    _recover(night, dice)


def fill_the_photo_disk(night, dice):
    """Either a write stops half way, or a folder or a name cannot be made."""
    night.empty()

    def stop_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    def refuse():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    steps, action = dice.choice([("mkdir", stop_writes), ("(mkdir|rename)", refuse)])
    at_step = _at_match(f"os.{steps} .*partial-", dice.randint(1, 7), action)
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
    """Its posts wait with the cause, until their files are imported again or the photo is back."""
    night.empty()
    name, _ = dice.choice(night.clean["files"])
    photo, kept = night.home / "photos" / name[:2] / name, night.home.parent / "photo"
    after_collecting = _at_match(r"\s*UPDATE work SET is_set_aside", 1, _die)
    assert night.start(at_step=after_collecting).wait().status == -signal.SIGKILL
    photo.rename(kept)
    assert night.start().wait().status == 0
    causes = [cause for (cause,) in night.query("SELECT last_error FROM work")]
    assert causes and all(re.search(f"{name}.* is gone; import", cause) for cause in causes), causes
    if kept.read_bytes() in night.server.media.files.values():
        shutil.copy(kept, photo)
    _recover(night, dice, arguments=["run", night.posts])


def remove_a_model_file(night, dice):
    night.empty()
    manifest = Bundle.starter().manifest
    model = dice.choice(manifest.base_models)
    file = night.models / model.name / dice.choice(model.files)
    others = {key: value for key, value in night.features.items() if model.name not in key[0]}
    kept = file.rename(night.models / "removed")
    # The drawings decide their posts, so only without the cascade is a caption read.
    cascade = {"PHYSALIA_MODELS__CASCADE": str(model != manifest.caption.encoder.base)}
    with patch.dict(os.environ, cascade):
        ended = night.start(features=others).wait()
    kept.rename(file)
    assert re.search(f"{model.name} is not in .* Put its ", ended.output, re.DOTALL), ended
    assert bool(ended.status) == (model != manifest.second_look.encoder.base), ended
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
    _compare(night)


def _recover(night, dice, **options):
    ended = night.start(batch_size=dice.choice([2, 3, 256]), **options).wait()
    assert ended.status == 0, ended
    _compare(night)


def _compare(night):
    for name, found in night.results().items():
        differences = set(found) ^ set(night.clean[name])
        assert found == night.clean[name], f"{name} differ from a clean run's: {differences}"


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _at(step, action):
    return lambda number, name: number == step and action()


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
    kill_the_run: 36,
    kill_while_a_photo_is_saved: 5,
    kill_while_the_networks_run: 1,
    kill_the_first_start: 4,
    kill_the_migration: 5,
    restart_postgres: 7,
    kill_postgres: 7,
    fill_the_photo_disk: 7,
    cut_a_download: 7,
    remove_a_photo: 5,
    remove_a_model_file: 5,
    start_two_runs: 10,
    start_two_first_runs: 1,
}
# The first seeds are one of each kind.
BY_SEED = [*SHARES, *(kind for kind, share in SHARES.items() for _ in range(share - 1))]
