"""What holds from one model of a folder to the next."""

from pathlib import Path

from msgspec import Struct, field

from viewer.geometry.arrays import Triple
from viewer.scene.curves.plans import CurvePlan


class Specimen(Struct, frozen=True):
    """A model of the folder, and what the file beside it holds."""

    path: Path
    names: tuple[str, ...] = ()
    placed: tuple[str, ...] = ()
    curves: tuple[CurvePlan, ...] = ()
    """Those that are drawn."""
    problem: str | None = None
    """Why that file cannot be read."""


class DataSet(Struct):
    template: list[str] = field(default_factory=list)
    curves: list[CurvePlan] = field(default_factory=list)
    """The template's, which are drawn after its names are placed."""
    is_template_chosen: bool = False
    """Or else it is the names given so far, and grows with them."""
    annotating: bool = False
    """Whether landmarks and measurements are saved beside each model on leaving it."""
    leaves_other_edits: bool = False
    """Whether the user has agreed that stepping drops moves, sections and the like."""
    chosen_up: Triple | None = None
    """The up axis that the user set."""
    specimens: list[Specimen] = field(default_factory=list)
    listed_for: Path | None = None
    """The model that was open when `specimens` was last asked for."""

    def leave(self) -> None:
        """For a model of another folder."""
        self.template, self.specimens, self.chosen_up, self.listed_for = [], [], None, None
        self.curves = []
        self.is_template_chosen = self.annotating = self.leaves_other_edits = False

    def progress(self, scan: Path | None) -> str:
        """Such as "3 of 40". Empty for a model that is alone in its folder."""
        paths = [specimen.path for specimen in self.specimens]
        return f"{paths.index(scan) + 1} of {len(paths)}" if paths[1:] and scan in paths else ""
