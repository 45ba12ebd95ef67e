"""Telling the operator, at an Apprise address, that a run needs them."""

import hashlib
import logging
from collections import defaultdict
from pathlib import Path

from apprise import Apprise, NotifyFormat

from physalia_etl.errors import UserError
from physalia_etl.service.environment import AirflowHome
from physalia_etl.settings import Settings

log = logging.getLogger(__name__)

MAX_CAUSE_CHARACTERS = 600


def is_understood(settings: Settings) -> bool:
    """Whether each of the addresses is. Apprise would pass over a mistyped one in silence."""
    return bool(settings.alert_url and Apprise().add(settings.alert_url.get_secret_value()))


def send(settings: Settings, title: str, body: str) -> bool:
    """Send a message if an address is set, and say whether it went. A failure is only logged."""
    if not settings.alert_url:
        return False
    addresses = Apprise(settings.alert_url.get_secret_value())
    with addresses.notify(body, title, body_format=NotifyFormat.TEXT) as result:
        if not result:
            causes = dict.fromkeys(entry.message for entry in result.logs())
            log.error("The alert could not be sent. %s", " ".join(causes))
        return bool(result)


def note_failure(settings: Settings, run: str, task: str, error: object) -> None:
    """Keep a task's cause for its run's alert: in a file, since the database may be the cause."""
    if isinstance(error, UserError):
        cause = " ".join(str(error).split())[:MAX_CAUSE_CHARACTERS]
    else:
        # An unexpected error's text can quote a caption, and alerts pass through other services.
        kind = type(error).__name__ if isinstance(error, BaseException) else "It was cut short"
        cause = f"{kind}; see the task's log."
    with _notes(settings, run).open("a", encoding="utf-8", errors="replace") as notes:
        notes.write(f"{task}\t{cause}\n")


def report_failure(settings: Settings, run: str) -> None:
    """Send one alert for a failed run, with each cause once."""
    notes = _notes(settings, run)
    tasks: dict[str, dict[str, None]] = defaultdict(dict)
    for line in notes.read_text("utf-8").splitlines() if notes.exists() else ():
        task, _, cause = line.partition("\t")
        tasks[cause][task] = None
    causes = [f"{', '.join(names)}: {cause}" for cause, names in tasks.items()]
    lines = causes or ["It ran out of time or was stopped."]
    link = f"Logs and reruns: {AirflowHome(settings).url}"
    send(settings, f"Failed: {run}", "\n\n".join([*lines, link]))
    notes.unlink(missing_ok=True)


def _notes(settings: Settings, run: str) -> Path:
    folder = AirflowHome(settings).logs / "failures"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{hashlib.sha256(run.encode()).hexdigest()[:32]}.log"
