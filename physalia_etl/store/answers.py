"""People's answers, kept apart from the machine's evidence."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter
from sqlalchemy import Connection, text

from physalia_etl.evidence import Answer, Question, Verdict
from physalia_etl.outcome import Stage
from physalia_etl.store import queue
from physalia_etl.store.statements import insert

_ANSWER = TypeAdapter(Answer)


@dataclass(frozen=True, slots=True)
class Answers:
    """The standing answers on one post. Only imported labels can give a question several."""

    by_question: Mapping[Question, Sequence[Answer]] = field(default_factory=dict)

    def to(self, question: Question) -> Sequence[Answer]:
        return self.by_question.get(question, ())

    def verdict(self, question: Question) -> Verdict | None:
        """Yes or no; `UNSURE` if the labels disagree; None if nobody answered."""
        said = {Verdict.YES if answer.is_yes else Verdict.NO for answer in self.to(question)}
        return Verdict.UNSURE if len(said) > 1 else next(iter(said), None)


def read(connection: Connection, post_ids: Collection[int]) -> dict[int, Answers]:
    query = "SELECT post_id, value FROM standing_answer WHERE post_id = ANY(:ids) ORDER BY value"
    found: dict[int, dict[Question, list[Answer]]] = defaultdict(dict)
    for post_id, value in connection.execute(text(query), {"ids": list(post_ids)}):
        answer = _ANSWER.validate_python(value)
        found[post_id].setdefault(answer.question, []).append(answer)
    return {post_id: Answers(found[post_id]) for post_id in post_ids}


def give(connection: Connection, post_id: int, answer: Answer, reviewer: str) -> int:
    """Store a reviewer's answer, and return its id."""
    row = {"post_id": post_id, "value": answer, "reviewer": reviewer, "is_imported": False}
    (stored,) = insert(connection, "answer", [row], returning="id")
    queue.enqueue(connection, Stage.ENRICH, [post_id])
    return int(stored.id)


def withdraw(connection: Connection, answer_ids: Collection[int]) -> set[int]:
    """Undo answers, so that what stood before them stands again. Returns their posts."""
    statement = """
        UPDATE answer SET withdrawn_at = now()
        WHERE id = ANY(:ids) AND withdrawn_at IS NULL RETURNING post_id"""
    post_ids = set(connection.scalars(text(statement), {"ids": list(answer_ids)}))
    queue.enqueue(connection, Stage.ENRICH, post_ids)
    return post_ids


def import_labels(
    connection: Connection, labels: Sequence[tuple[int, str, Answer]], replacing: Collection[int]
) -> None:
    """Store labels as (post, format, answer). Posts in `replacing` lose their old ones."""
    if replacing:
        statement = text("DELETE FROM answer WHERE is_imported AND post_id = ANY(:ids)")
        connection.execute(statement, {"ids": list(replacing)})
    rows = [
        {"post_id": post_id, "value": answer, "reviewer": format, "is_imported": True}
        for post_id, format, answer in labels
    ]
    added = insert(connection, "answer", rows, returning="post_id")
    queue.enqueue(connection, Stage.ENRICH, {row.post_id for row in added})
