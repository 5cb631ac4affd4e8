"""What the editor has to say or ask, as plain data for the panels to show."""

import math
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from viewer.formats.common.atomic import SaveError
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import outcome_of

_GLANCE_SECONDS, _LETTERS_A_SECOND = 2.0, 15


class Message(Struct, eq=False):
    text: str
    is_problem: bool = False
    """A problem stays until it is dismissed."""
    made: float = field(default_factory=time.monotonic)

    @property
    def expires(self) -> float:
        return (
            math.inf if self.is_problem else self.made + _GLANCE_SECONDS + len(self.text) / _LETTERS_A_SECOND
        )


class Question(Struct, frozen=True):
    title: str
    text: str
    answers: Mapping[str, Callable[[], object]]
    """The first is the default, and the last is what Esc chooses."""


class FileRequest(Struct, frozen=True):
    title: str
    start: Path
    """A folder to open from, or the file proposed for saving."""
    suffixes: Sequence[str]
    then: Callable[[list[Path]], object]
    saving: bool = False
    several: bool = False


class Prompts:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.questions: list[Question] = []
        self.file_request: FileRequest | None = None
        self._printed: list[object] = []

    @property
    def waiting(self) -> bool:
        return bool(self.questions or self.file_request)

    def note(self, text: str) -> None:
        self.messages = [*(message for message in self.messages if message.is_problem), Message(text)]

    def problem(self, text: str) -> None:
        others = [message for message in self.messages if message.text != text]
        self.messages = [*others[-3:], Message(text, is_problem=True)]

    def notices(self, notices: Sequence[str]) -> None:
        """What a reader skipped is ordinary. What happened to the user's own work must not be missed."""
        about_work = [text for text in notices if outcome_of(text)]
        for text in about_work:
            self.problem(text)
        if others := [text for text in notices if text not in about_work]:
            more = f" ({len(others) - 1} more under File > About this scene)" if others[1:] else ""
            self.note(others[0] + more)

    def report(self, error: Exception, prefix: str = "") -> None:
        """Show an error and go on, so that no work is lost to it."""
        if isinstance(error, LoadError | SaveError) and not prefix:
            self.problem(str(error))
            return
        # A fault in a panel comes again at every frame, and is printed once.
        place = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][-1:]
        if (type(error), place) not in self._printed:
            self._printed.append((type(error), place))
            traceback.print_exception(error)
        self.problem(f"{prefix}{type(error).__name__}: {error}")

    def attempt(self, command: Callable[[], object]) -> None:
        try:
            command()
        except Exception as error:
            self.report(error)

    def expire(self, now: float) -> bool:
        count = len(self.messages)
        self.messages = [message for message in self.messages if message.expires > now]
        return len(self.messages) != count

    def ask(self, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self.questions.append(Question(title, text, answers))

    def answer(self, choice: str) -> None:
        self.questions.pop(0).answers[choice]()

    def ask_where_to_save(
        self, title: str, proposed: Path, suffixes: Sequence[str], then: Callable[[Path], object]
    ) -> None:
        self.file_request = FileRequest(title, proposed, suffixes, lambda paths: then(paths[0]), saving=True)

    def choose_files(self, paths: list[Path], may_replace: bool = False) -> None:
        """Answer the file request. No paths cancels it."""
        request, self.file_request = self.file_request, None
        if not (request and paths):
            return
        if request.saving and not paths[0].name.lower().endswith(tuple(request.suffixes)):
            paths, may_replace = [Path(f"{paths[0]}{request.suffixes[0]}")], False
        if request.saving and paths[0].exists() and not may_replace:
            answers = {"Replace": lambda: request.then(paths), "Cancel": lambda: None}
            self.ask("Replace the file?", f"{paths[0]} exists already.", answers)
        else:
            request.then(paths)
