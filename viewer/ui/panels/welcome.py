"""What to try in the demo."""

from viewer.editor.editor import Editor
from viewer.resources import WELCOME
from viewer.ui import theme, widgets
from viewer.ui.layout import Strips

_INVITATION = "Click inside a hole of the flange, on the hot plate, or on the robot. Space makes it walk."


def welcome(editor: Editor, strips: Strips) -> None:
    """Until something is clicked."""
    if editor.document.opened == [WELCOME] and not (editor.hit or editor.history.done):
        with strips.bar("welcome"):
            widgets.text(_INVITATION, theme.ACCENT, wrap=True)
