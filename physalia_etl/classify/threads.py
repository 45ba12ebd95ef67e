"""Work on every core, which Ctrl-C can still stop."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from physalia_etl.pictures import UnreadablePictureError

# Each core has buffers of its own in every network.
MAX_CORES = 8
# One more, so that no core is idle while a thread waits for a network to load.
THREADS = min(os.cpu_count() or 1, MAX_CORES) + 1

T = TypeVar("T")
Result = TypeVar("Result")


class _Caller:
    """The thread that waits for the others, and runs errands for them meanwhile."""

    def __init__(self) -> None:
        self._errands: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.gone: Future[None] = Future()

    def wait_for(self, future: Future[Any]) -> BaseException | None:
        future.add_done_callback(lambda _: self._errands.put(None))
        while errand := self._errands.get():
            errand()
        return future.exception()

    def ask(self, job: Callable[[], Result]) -> Result:
        answer: Future[Any] = Future()
        self._errands.put(partial(_answer, job, answer))
        wait([answer, self.gone], return_when=FIRST_COMPLETED)
        if not answer.done():
            raise CancelledError
        result: Result = answer.result()
        return result


_caller: ContextVar[_Caller | None] = ContextVar("caller", default=None)


def side_by_side(work: Callable[[T], Result], items: Sequence[T]) -> list[Result]:
    """What `work` gives for each item.

    An error drops the items that have not begun. An unreadable picture does not, and is raised
    at the end: its batch will be tried again post by post, which keeps only one core busy.
    """
    caller = _Caller()
    pool = ThreadPoolExecutor(THREADS, initializer=_caller.set, initargs=(caller,))
    try:
        futures = [pool.submit(work, item) for item in items]
        for future in futures:
            error = caller.wait_for(future)
            if error and not isinstance(error, UnreadablePictureError):
                raise error
    finally:
        caller.gone.set_result(None)
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def in_calling_thread(job: Callable[[], Result]) -> Result:
    """Have the caller of `side_by_side` run a job, such as fetching and loading a network.

    Ctrl-C reaches no other thread. Jobs also take turns there, as they must: while transformers
    loads a network it patches PyTorch, and two loads at once leave the patches in place.
    """
    return caller.ask(job) if (caller := _caller.get()) else job()


def _answer(job: Callable[[], Result], answer: Future[Result]) -> None:
    try:
        answer.set_result(job())
    except Exception as error:
        answer.set_exception(error)
