"""What a user is told when saved work meets a model that has changed."""

from enum import Enum


class Outcome(Enum):
    FOLLOWED = "Moved with the surface, which lies elsewhere than when it was saved"
    DETACHED = "Detached at the last position, as its place on the model is gone or cannot be told"
    OFF_MODEL = "Not on the model, and kept at the position given"
    PART_GONE = "Edits have no effect where their part is gone"
    PARENT_GONE = "Placed at the top of the hierarchy, as there is no such parent"
    OVERRULED = "Changed in the scene file, but changed here too and kept as it is here"
    SUBSTITUTED = "Another file stands in for one that is missing"
    MISSING = "Missing, with the work on it kept until it is located"
    UNIT = "Check the unit"
    SHOWN_AGAIN = "Hidden faces or points are shown again, as their mesh has changed"
    POSE_GONE = "The pose is shown without what the models no longer have"


class WorkNotice(str):
    """A notice about the user's own work. It is text like any other, and code asks for its `outcome`."""

    outcome: Outcome


_MOST_NAMED = 5


def notice(subject: Outcome | str, labels: list[str]) -> list[str]:
    """One notice that names what met this outcome, or none if nothing did."""
    labels = list(dict.fromkeys(labels))
    if not labels:
        return []
    more = f" and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else ""
    named = f"{', '.join(labels[:_MOST_NAMED])}{more}."
    return [
        _about(subject, f"{subject.value}: {named}")
        if isinstance(subject, Outcome)
        else f"{subject}: {named}"
    ]


def outcome_of(text: str) -> Outcome | None:
    return text.outcome if isinstance(text, WorkNotice) else None


def prefixed(prefix: str, text: str) -> str:
    outcome = outcome_of(text)
    return f"{prefix}: {text}" if outcome is None else _about(outcome, f"{prefix}: {text}")


def _about(outcome: Outcome, text: str) -> WorkNotice:
    made = WorkNotice(text)
    made.outcome = outcome
    return made
