"""What goes wrong with a file."""

from pathlib import Path


class LoadError(Exception):
    """A file cannot be read. The message is one line: the file, the line where there is one, the cause."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = Path(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return " ".join(f"{place}: {self.cause}".splitlines())


class LineError(ValueError):
    """A fault at a line, counted from 1, for code that does not know the file. `load` adds its name."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line
