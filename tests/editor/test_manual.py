from pathlib import Path

from viewer.editor.commands.actions import ACTIONS

MANUAL = Path(__file__).parents[2] / "docs" / "viewer.md"


def test_the_manual_names_the_key_of_every_action():
    text = MANUAL.read_text(encoding="utf-8")
    assert [
        action.label for action in ACTIONS.values() if action.keys and f"`{action.chords[0]}`" not in text
    ] == []
