"""The steps of `service/night/steps.py` as Airflow's tasks, with the two that end every run."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow import sdk
from airflow.sdk import TriggerRule, chain, get_current_context
from physalia_etl.dags.wiring import OCCURRENCE, journal, log, store, task, task_name

from physalia_etl.errors import UserError
from physalia_etl.service import INFERENCE_POOL
from physalia_etl.service.night.steps import Kind, Step
from physalia_etl.words.phrases import say

if TYPE_CHECKING:
    from physalia_etl.service.night.run import Run


def add_tasks(kind: Kind, steps: Sequence[Step]) -> None:
    """Add a task for each step, one after the other, and then `summary` and `all_well`."""
    tasks: list[Any] = []
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        made = _step_task(kind, step, following)
        tasks.append(made.expand(item=tasks[-1]) if step.for_each else made())
    chain(*tasks)
    chain(tasks[-1], summary(kind.value, [step.name for step in steps]))
    # Airflow colours a run by its last tasks, so `all_well` must see each failure that is passed.
    passed = [made for made, step in zip(tasks, steps[1:], strict=False) if step.after_failure]
    chain([*passed, tasks[-1]], all_well(kind.value))


def _step_task(kind: Kind, step: Step, following: Step | None) -> Any:
    def work(item: Any = None) -> Any:
        from physalia_etl.service.night.summary import begin_counting

        run, run_journal = _run(kind), journal(get_current_context())
        begin_counting(run.store, run_journal)
        if following and following.for_each:
            run_journal.drop_shares(following.name)
        return step.work(run, item) if step.for_each else step.work(run)

    return task(
        work,
        task_id=step.name,
        doc_md=step.work.__doc__,
        trigger_rule=TriggerRule.ALL_DONE if step.after_failure else TriggerRule.NONE_FAILED,
        pool=INFERENCE_POOL if step.loads_networks else None,
        outlets=[OCCURRENCE] if step.writes_records else [],
    )


def _run(kind: Kind) -> "Run":
    from physalia_etl.service.night.run import Run

    context = get_current_context()
    run_journal = journal(context)
    done: Counter[str] = Counter()

    def progress(step: str, count: int) -> None:
        if count:
            done[step] += count
            log.info("Progress of %s: %d handled so far.", step, done[step])

    def tell(line: str) -> None:
        log.info("%s", line)
        run_journal.tell(task_name(context), line)

    return Run(kind, store(), progress, tell, lambda line: log.info("%s", line), has_workers=True)


@sdk.task(trigger_rule=TriggerRule.ALL_DONE)
def summary(kind: int, task_names: Sequence[str]) -> None:
    """Write what the run did into its note."""
    from physalia_etl.service.night.summary import as_note, end_counting, paragraphs

    context = get_current_context()
    run_journal = journal(context)
    try:
        headline = end_counting(Kind(kind), store(), run_journal)
    except UserError:
        headline = [say("headline.uncounted")]
    written = paragraphs(headline, run_journal, task_names)
    log.info("%s", "\n".join(written))
    context["ti"].update_dagrun_note(as_note(written, run_journal.read("note", str) or ""))


@task(trigger_rule=TriggerRule.NONE_FAILED)
def all_well(kind: int) -> None:
    """Runs only if nothing failed, and so gives the run its colour."""
    from physalia_etl.service.night.run import note_success

    note_success(_run(Kind(kind)))
