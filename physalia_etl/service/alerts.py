"""Telling the operator, at an Apprise address, that a run needs them."""

import logging
from datetime import datetime

from apprise import Apprise, NotifyFormat
from pydantic import SecretStr

from physalia_etl.service.night.journal import Journal
from physalia_etl.settings import Settings
from physalia_etl.words.phrases import say
from physalia_etl.zone import BRASILIA

log = logging.getLogger(__name__)


def is_understood(addresses: SecretStr) -> bool:
    """Whether each of the addresses is. Apprise would pass over a mistyped one in silence."""
    return bool(Apprise().add(addresses.get_secret_value()))


def send(settings: Settings, title: str, body: str) -> bool:
    """Send a message if an address is set, and say whether it went. A failure is only logged."""
    if not settings.alert_url:
        return False
    return notify(Apprise(settings.alert_url.get_secret_value()), title, body)


def notify(addresses: Apprise, title: str, body: str) -> bool:
    with addresses.notify(body, title, body_format=NotifyFormat.TEXT) as result:
        if not result:
            causes = dict.fromkeys(entry.message for entry in result.logs())
            log.error("The alert could not be sent. %s", " ".join(causes))
        return bool(result)


def report_failure(journal: Journal) -> None:
    """Send one alert for a failed run. If it is cleared and fails again, only new causes go.

    Hourly runs would repeat a lost login all day, so a day's runs then count as one.
    """
    today = f"all of {datetime.now(BRASILIA).date()}"
    kept_in = Journal(journal.dag_id, today) if journal.home.settings.hourly else journal
    sent = kept_in.read("alerted", list[str]) or []
    failures = journal.failures()
    if not (failures or sent):
        failures = {say("night.no_cause"): [journal.dag_id]}
    new = [f"{', '.join(tasks)}: {cause}" for cause, tasks in failures.items() if cause not in sent]
    body = "\n\n".join([*new, say("night.logs", url=journal.home.url)])
    if new and send(journal.home.settings, say("night.failed", run=journal.run_name), body):
        kept_in.write("alerted", [*sent, *failures])
