"""What every Dag shares: retries, time-outs, plain failures, the alert and the asset.

Airflow parses Dag files again and again, so they import their work inside their tasks.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

from airflow import sdk
from airflow.sdk import Asset, Context, RetryDecision, RetryPolicy, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from physalia_etl.errors import OutageError, UserError
from physalia_etl.service.night.steps import SkippedError
from physalia_etl.words.phrases import set_language

if TYPE_CHECKING:
    from physalia_etl.service.night.journal import Journal
    from physalia_etl.store.db.database import Store

log = logging.getLogger(__name__)

OCCURRENCE = Asset(name="occurrence", uri="physalia://occurrence", group="table")


class RetryOutages(RetryPolicy):
    """What only a person can mend is not retried. The UI shows the reason above the task's log."""

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Context | None = None,
    ) -> RetryDecision:
        cause = exception.__cause__ if isinstance(exception, SystemExit) else None
        if isinstance(cause, OutageError):
            return RetryDecision.retry(reason=_readable(cause))
        if isinstance(cause, UserError):
            return RetryDecision.fail(reason=_readable(cause))
        return RetryDecision.default()


def task(work: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Use it in place of Airflow's `@task`. It keeps the cause of a failure for the run's alert."""
    if work is None:
        return partial(task, **options)

    @wraps(work)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        context = get_current_context()
        try:
            with journal(context).recording(task_name(context)):
                return work(*args, **kwargs)
        except SkippedError as skipped:
            # The UI folds away the line in which Airflow itself gives the reason.
            log.warning("%s", skipped)
            raise AirflowSkipException(str(skipped)) from None
        except UserError as error:
            log.error("%s", _readable(error))
            # Airflow logs a traceback for every other kind of exception.
            raise SystemExit(1) from error

    return sdk.task(**options)(recorded)


def task_name(context: Context) -> str:
    task_id, share = context["ti"].task_id, context["ti"].map_index
    return task_id if share is None or share < 0 else f"{task_id} {share}"


def store() -> "Store":
    """The store, for use inside a task."""
    from physalia_etl.store.db.database import open_store

    return open_store()


def journal(context: Context) -> "Journal":
    """Every task and callback opens it first, and from then on speaks the user's language."""
    from physalia_etl.service.night.journal import Journal

    opened = Journal(context["dag"].dag_id, context["run_id"])
    set_language(opened.home.settings.language)
    return opened


def report_failure(context: Context) -> None:
    from physalia_etl.service import alerts

    alerts.report_failure(journal(context))


def _readable(error: UserError) -> str:
    """A file's name can hold bytes that are not UTF-8."""
    return str(error).encode(errors="backslashreplace").decode()


# The first retry waits for Airflow's `default_task_retry_delay`, which the service sets.
DEFAULT_ARGS = {
    "owner": "physalia",
    "retries": 3,
    "retry_exponential_backoff": 3.0,
    "max_retry_delay": timedelta(minutes=30),
    "retry_policy": RetryOutages(),
    # Only tasks have a time limit. A run's limit would also count the days that a laptop is off.
    "execution_timeout": timedelta(hours=2),
}

# Use it in place of `@dag`, with `doc_md=__doc__`. Any of these can be overridden.
physalia_dag: Callable[..., Callable[[Callable[..., None]], Callable[[], object]]] = partial(
    sdk.dag,
    default_args=DEFAULT_ARGS,
    on_failure_callback=report_failure,
    catchup=False,
    max_active_runs=1,
    is_paused_upon_creation=False,
    tags=["physalia"],
)
