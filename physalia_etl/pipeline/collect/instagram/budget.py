"""How a day's requests to Instagram are shared out.

Half of the budget is divided evenly among the tags. Details get the other half, and whatever the
tags that were already read left over. With hourly runs, the tags keep what they have left until the
day's last hour. What the user asks for by hand may take any request left.
"""

from collections.abc import Mapping
from datetime import datetime

from physalia_etl.settings import InstagramSettings
from physalia_etl.store.collection.effort import DETAILS, MANUAL
from physalia_etl.zone import BRASILIA


def allows_request(
    settings: InstagramSettings, tag: str, spent: Mapping[str, int], *, is_last_run: bool
) -> bool:
    left = settings.requests_per_day - sum(spent.values())
    if tag == MANUAL:
        return left > 0
    if tag == DETAILS:
        to_come = (one for one in settings.hashtags if one not in spent or not is_last_run)
        return left > sum(max(0, _share(settings) - spent.get(one, 0)) for one in to_come)
    return left > 0 and spent.get(tag, 0) < _share(settings)


def allows_repeat(settings: InstagramSettings, spent: int, now: datetime) -> bool:
    """Whether a tag that was read in full today, and has `spent` so much, may be read again now.

    The second half of its share is released hour by hour, so frequent runs last until midnight.
    """
    local = now.astimezone(BRASILIA)
    part_of_day = (local.hour + local.minute / 60) / 24
    return spent < _share(settings) * (1 + part_of_day) / 2


def allows_history(settings: InstagramSettings, spent: int, *, is_hourly: bool) -> bool:
    """Whether a tag that has `spent` so much may read older posts. Hourly runs keep their half."""
    return not is_hourly or spent < _share(settings) // 2


def _share(settings: InstagramSettings) -> int:
    return settings.requests_per_day // (2 * max(1, len(settings.hashtags)))
