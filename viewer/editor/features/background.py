"""A cached value that may take long to work out, and so is computed in a job."""

from collections.abc import Callable
from typing import Generic, TypeVar

from viewer.editor.state.jobs import Job, Jobs

Value = TypeVar("Value")


def finish_if_quick(jobs: Jobs, job: Job, seconds: float) -> None:
    """Hand over a job's result within this frame, if it ends soon enough."""
    if job.ended.wait(seconds) and job.finish:
        jobs.cancel(job)  # It is over, and needs no further frame.
        job.finish()


class Background(Generic[Value]):
    """One job runs at a time. Its end brings on a frame, which asks for what is wanted by then."""

    def __init__(self, patience: float) -> None:
        """A frame waits `patience` seconds for a job that it has just started."""
        self._patience = patience
        self._job: Job | None = None
        self._depends_on: tuple[object, ...] | None = None
        self.last: Value | None = None
        """The latest value, which may be out of date. None if that job failed."""

    def is_ready(self, jobs: Jobs, depends_on: tuple[object, ...], compute: Callable[[], Value]) -> bool:
        """Whether `last` is the value for `depends_on`. If it is not, it is on its way."""
        if self._depends_on == depends_on or self._job in jobs.running:
            return self._depends_on == depends_on

        def keep(value: Value | None) -> None:
            self._depends_on, self.last = depends_on, value

        def failed(error: Exception) -> None:
            keep(None)
            # These two come of a scene that changed meanwhile, and the next frame asks again.
            if not isinstance(error, ValueError | LookupError):
                raise error

        self._job = jobs.start("", compute, keep, failed=failed, blocking=False)
        finish_if_quick(jobs, self._job, self._patience)
        return self._depends_on == depends_on
