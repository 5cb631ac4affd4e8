"""Finding a command by typing a part of its name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from viewer.editor.commands.action import Action, Menu
from viewer.editor.editor import Editor
from viewer.editor.state.panels import CommandSearch

_SPELLINGS = {"colour": "color", "centre": "center"}


class Match(NamedTuple):
    action: Action
    place: str
    """The menus that lead to it."""


def open_search(editor: Editor) -> None:
    editor.panels.sheet, editor.panels.commands = None, CommandSearch()


def find_commands(editor: Editor, menus: Iterable[Menu], query: str) -> list[Match]:
    """Those that hold every word: first what applies, and then by how closely the label matches."""
    words = _plain(query).split()

    def rank(match: Match) -> tuple[bool, ...]:
        label = _plain(match.action.label)
        starts = (f" {word}" in f" {label}" for word in words)
        whole = " ".join(words)
        return (
            not match.action.enabled(editor),
            label != whole,
            not all(starts),
            not label.startswith(whole),
        )

    found = [
        match
        for menu in menus
        for match in _listed(editor, menu, menu.label)
        if all(word in _plain(f"{match.action.label} {match.place} {match.action.words}") for word in words)
    ]
    return sorted(found, key=rank)


def take_key(editor: Editor, menus: Iterable[Menu], chord: str) -> None:
    """Edit the query, move in the list, or choose.

    The keys come here, and not to a text field, so that none is lost or run as a command while the box opens.
    """
    search, key = editor.panels.commands, chord.removeprefix("Shift+")
    assert search
    if len(key) == 1 or key == "Space":
        search.query, search.chosen = search.query + (key.lower() if len(key) == 1 else " "), 0
    elif key in ("Backspace", "Ctrl+Backspace"):
        search.query, search.chosen = search.query[:-1] if key == "Backspace" else "", 0
    elif key in ("Esc", "Ctrl+P"):
        editor.panels.commands = None
    elif key in ("Up", "Down", "Enter") and (matches := find_commands(editor, menus, search.query)):
        search.chosen = (search.chosen + (key == "Down") - (key == "Up")) % len(matches)
        if key == "Enter":
            editor.panels.took_keys = True
            choose(editor, matches[search.chosen].action)


def choose(editor: Editor, action: Action) -> None:
    """Run it, now or after the job that is in its way. The box stays open if it does not apply."""
    if action.available(editor) or editor.jobs.busy:
        editor.panels.commands = None
    _run_in_turn(editor, action)


def _run_in_turn(editor: Editor, action: Action) -> None:
    name = f"“{action.label.rstrip('…')}”"
    if action.available(editor):
        editor.prompts.attempt(lambda: action.run(editor))
    elif editor.jobs.busy:
        editor.prompts.note(f"{name} will follow")
        editor.jobs.queued.append(lambda: _run_in_turn(editor, action))
    else:
        editor.prompts.note(f"{name} does not apply just now")


def _listed(editor: Editor, menu: Menu, place: str) -> Iterator[Match]:
    for entry in menu.entries_now(editor):
        if isinstance(entry, Menu):
            yield from _listed(editor, entry, f"{place} > {entry.label}")
        elif entry:
            yield Match(entry, place)


def _plain(text: str) -> str:
    text = text.casefold().rstrip("…").replace("-", " ")
    for british, american in _SPELLINGS.items():
        text = text.replace(british, american)
    return text
