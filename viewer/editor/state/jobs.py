"""Long work in threads, with progress, and results handed back to the window's thread."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from msgspec import Struct, field

from viewer import progress
from viewer.editor.state.frame_priority import FramePriority

Result = TypeVar("Result")


class Job(Struct, eq=False):
    label: str
    """Empty for work that the user need not know of."""
    blocking: bool
    """Whether the scene must stay as it is meanwhile."""
    stage: str = ""
    fraction: float | None = None
    cancelled: bool = False
    started: float = field(default_factory=time.monotonic)
    finish: Callable[[], object] | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    def hear(self, stage: str, fraction: float | None) -> None:
        if self.cancelled:
            raise progress.Cancelled
        self.stage, self.fraction = stage, fraction


class Jobs:
    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self.running: list[Job] = []
        self.queued: deque[Callable[[], object]] = deque()
        """Called in order once no job blocks. Cancelling such a job drops them."""
        self.wake: Callable[[], None] = lambda: None
        """Called from a job's thread when it ends."""
        self.priority = FramePriority()
        self._on_error = on_error

    @property
    def busy(self) -> bool:
        return any(job.blocking for job in self.running)

    @property
    def any_ended(self) -> bool:
        return any(job.ended.is_set() for job in self.running)

    def start(
        self,
        label: str,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        *,
        failed: Callable[[Exception], object] | None = None,
        blocking: bool = True,
    ) -> Job:
        job = Job(label, blocking)
        self.running.append(job)
        # Not a daemon: leaving the interpreter in the middle of a write or a compilation is unsafe.
        threading.Thread(target=self._run, args=(job, work, done, failed or self._on_error)).start()
        return job

    def cancel(self, job: Job) -> None:
        """Forget a job at once. Its thread stops at its next report."""
        job.cancelled = True
        if job in self.running:
            self.running.remove(job)
            if job.blocking:
                self.queued.clear()

    def cancel_blocking(self) -> None:
        for job in [job for job in self.running if job.blocking]:
            self.cancel(job)

    def collect(self) -> bool:
        """Hand over the results of the jobs that have ended, and say whether there were any."""
        ended = [job for job in self.running if job.ended.is_set()]
        for job in ended:
            if job in self.running:
                self.running.remove(job)
                if job.finish:
                    job.finish()
        while self.queued and not self.busy:
            self.queued.popleft()()
        return bool(ended)

    def _run(self, job: Job, work: Callable[[], Any], done: Callable, failed: Callable) -> None:
        progress.listener.set(job.hear)
        progress.pause.set(self.priority.new_pause())
        try:
            job.finish = partial(done, work())
        except progress.Cancelled:
            pass
        except Exception as error:
            # The frames would keep a half-read model alive for as long as the message shows.
            traceback.clear_frames(error.__traceback__)
            job.finish = partial(failed, error)
        job.ended.set()
        if not job.cancelled:
            self.wake()
