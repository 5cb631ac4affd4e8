"""What a user is told when saved work meets a model that has changed."""

FOLLOWED = "Moved with the surface, which lies elsewhere than when it was saved"
DETACHED = "Detached at the last position, as the object is gone or has another topology"
OFF_MODEL = "Not on the model, and kept at the position given"
PART_GONE = "Edits have no effect where their part is gone"
PARENT_GONE = "Placed at the top of the hierarchy, as there is no such parent"
OVERRULED = "Changed in the scene file, but changed here too and kept as it is here"
STANDS_IN = "Another file stands in for one that is missing"
ABOUT_WORK = FOLLOWED, DETACHED, OFF_MODEL, PART_GONE, PARENT_GONE, OVERRULED, STANDS_IN

_MOST_NAMED = 5


def notice(outcome: str, labels: list[str]) -> list[str]:
    """One notice that names what met this outcome, or none if nothing did."""
    labels = list(dict.fromkeys(labels))
    more = f" and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else ""
    return [f"{outcome}: {', '.join(labels[:_MOST_NAMED])}{more}."] if labels else []
