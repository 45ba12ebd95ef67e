"""The form that selects stored posts for a rerun."""

from collections.abc import Mapping
from typing import Any

from physalia_etl.errors import UserError
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.process import requeue
from physalia_etl.publish.choices import first_and_last_day
from physalia_etl.service.night.run import Run
from physalia_etl.store.posts.selection import PostSelection
from physalia_etl.words.phrases import say

FIELDS = ("since", "until", "shortcodes", "hashtags", "stage")


def queue_form(run: Run, form: Mapping[str, Any]) -> None:
    """Queue the selected posts, and say how the form was understood."""
    if unknown := sorted(form.keys() - FIELDS):
        raise UserError(f"The form has no field {', '.join(unknown)}. Use {', '.join(FIELDS)}.")
    since, until = ((form[day] or "").strip() for day in ("since", "until"))
    days = first_and_last_day(since, until, ("First day", "Last day"))
    wanted = PostSelection(*days, form["shortcodes"] or (), form["hashtags"] or ())
    posts = say("list.size", n=len(requeue(run.store, wanted, Stage(form["stage"]))))
    conditions = {
        say("rerun.since", day=wanted.since): wanted.since,
        say("rerun.until", day=wanted.until): wanted.until,
        say("rerun.shortcodes"): "".join(wanted.shortcodes).strip(),
        f"hashtags {' '.join(wanted.hashtags)}": "".join(wanted.hashtags).strip(),
    }
    chosen = ", ".join(words for words, is_given in conditions.items() if is_given)
    chosen = chosen or say("rerun.all")
    run.tell(say("rerun.selected", posts=posts, chosen=chosen, stage=form["stage"]))
