"""What holds from one model of a folder to the next."""

from dataclasses import dataclass, field

from viewer.geometry.arrays import Triple


@dataclass(slots=True)
class DataSet:
    template: list[str] = field(default_factory=list)
    annotating: bool = False
    """Whether landmarks are saved beside each model on leaving it."""
    chosen_up: Triple | None = None
    """The up axis that the user set."""
