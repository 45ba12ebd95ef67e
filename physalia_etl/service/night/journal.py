"""What the tasks of one Dag run leave for its summary and its alert.

It is a folder among Airflow's logs, since the database may be the very cause of a failure.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from physalia_etl.errors import UserError
from physalia_etl.service.environment import AirflowHome
from physalia_etl.service.night.steps import SkippedError
from physalia_etl.store.disk import drafting
from physalia_etl.words.phrases import say

T = TypeVar("T")

MAX_CAUSE_CHARACTERS = 600


class Journal:
    """It opens even while the settings hold a mistake."""

    def __init__(self, dag_id: str, run_id: str) -> None:
        self.home, self.run_name = AirflowHome.last_valid(), f"{dag_id} {run_id}"
        self.dag_id = dag_id
        digest = hashlib.sha256(self.run_name.encode()).hexdigest()
        self._folder = self.home.logs / "runs" / digest[:32]
        self._folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def recording(self, task: str) -> Iterator[None]:
        """Replace what an earlier try left. A task that is killed leaves a cause too."""
        (self._folder / f"{task}.lines").unlink(missing_ok=True)
        cause = self._folder / f"{task}.cause"
        _write(cause, "w", say("night.cut_short"))
        try:
            yield
        except SkippedError as skipped:
            self.tell(task, str(skipped))
            cause.unlink(missing_ok=True)
            raise
        except BaseException as error:
            _write(cause, "w", _cause_of(error))
            raise
        cause.unlink(missing_ok=True)

    def tell(self, task: str, line: str) -> None:
        _write(self._folder / f"{task}.lines", "a", line)

    def lines(self, task: str) -> list[str]:
        file = self._folder / f"{task}.lines"
        return file.read_text("utf-8").splitlines() if file.exists() else []

    def drop_shares(self, task: str) -> None:
        """A mapped task's shares are named `score 0`, `score 1`. A new try may have fewer."""
        for file in self._folder.glob(f"{task} *"):
            file.unlink()

    def failures(self) -> dict[str, list[str]]:
        """Each cause once, the earliest first, with the tasks that last ended on it."""
        tasks: dict[str, list[str]] = {}
        for file in sorted(self._folder.glob("*.cause"), key=lambda file: file.stat().st_mtime_ns):
            tasks.setdefault(file.read_text("utf-8").strip(), []).append(file.stem)
        return tasks

    def has(self, name: str) -> bool:
        return (self._folder / f"{name}.json").exists()

    def read(self, name: str, kind: type[T]) -> T | None:
        file = self._folder / f"{name}.json"
        return TypeAdapter(kind).validate_json(file.read_bytes()) if file.exists() else None

    def write(self, name: str, value: object) -> None:
        with drafting(self._folder / f"{name}.json") as draft:
            draft.write_bytes(TypeAdapter(type(value)).dump_json(value))

    def remove(self, name: str) -> None:
        (self._folder / f"{name}.json").unlink(missing_ok=True)


def _cause_of(error: BaseException) -> str:
    # An unexpected error's text can quote a caption, and alerts pass through other services.
    if isinstance(error, UserError):
        return str(error)[:MAX_CAUSE_CHARACTERS]
    return say("night.unexpected", error=type(error).__name__)


def _write(file: Path, mode: str, line: str) -> None:
    with file.open(mode, encoding="utf-8", errors="backslashreplace") as opened:
        print(*line.split(), file=opened)
