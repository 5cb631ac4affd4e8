"""Where pickview keeps what belongs to the user but to no scene."""

import os
from pathlib import Path


def state_folder() -> Path:
    """Holds the recent files, unsaved work, and the scenes that copied commands refer to."""
    import platformdirs

    return Path(os.environ.get("PICKVIEW_STATE") or platformdirs.user_state_dir("pickview", appauthor=False))
