"""Where the shaders and the example scenes are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds both folders inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent

SHADERS = _ROOT / "shaders"
SCENES = _ROOT / "scenes"
DEMO = SCENES / "demo.json"
WELCOME = SCENES / "welcome.json"
"""What opens when no file is given: the demo, with a hole, a field and an animation to click."""
