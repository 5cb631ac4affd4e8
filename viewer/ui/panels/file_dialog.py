"""Choosing files: through the system's dialog or, where there is none, one in the window."""

import os
import shutil
import sys
from pathlib import Path

from imgui_bundle import imgui
from imgui_bundle import portable_file_dialogs as native

from viewer.editor.editor import Editor
from viewer.editor.state.prompts import FileRequest
from viewer.ui import theme, widgets
from viewer.ui.panels.dialogs import enter_pressed, modal
from viewer.ui.widgets import em

_LINUX_DIALOG_PROGRAMS = ("zenity", "kdialog", "matedialog", "qarma")


def file_dialog(request: FileRequest, has_desktop: bool) -> "NativeDialog | BuiltInDialog":
    has_native = sys.platform in ("win32", "darwin") or any(map(shutil.which, _LINUX_DIALOG_PROGRAMS))
    return NativeDialog(request) if has_desktop and has_native else BuiltInDialog(request)


class NativeDialog:
    def __init__(self, request: FileRequest) -> None:
        self.request = request
        patterns = [f"*{cased(suffix)}" for suffix in request.suffixes for cased in (str.lower, str.upper)]
        filters = ["Supported files", " ".join(patterns), "All files", "*"]
        self._dialog: native.save_file | native.open_file
        if request.saving:
            # On macOS the path becomes one argument of AppleScript, which takes a folder but no full path.
            start = request.start.parent if sys.platform == "darwin" else request.start
            self._dialog = native.save_file(request.title, str(start), filters)
        else:
            options = native.opt.multiselect if request.several else native.opt.none
            self._dialog = native.open_file(request.title, f"{request.start}{os.sep}", filters, options)

    def draw(self, editor: Editor) -> None:
        if self._dialog.ready(0):
            result = self._dialog.result()
            paths = [Path(name) for name in ([result] if isinstance(result, str) else result) if name]
            editor.prompts.attempt(lambda: editor.prompts.choose_files(paths, may_replace=True))


class BuiltInDialog:
    def __init__(self, request: FileRequest) -> None:
        self.request = request
        self._name = request.start.name if request.saving else ""
        self._wants_keyboard: bool = True
        self._enter(request.start.parent if request.saving else request.start)

    def draw(self, editor: Editor) -> None:
        with modal(self.request.title, em(36)):
            widgets.text(str(self._folder), theme.MUTED, wrap=True)
            accepted = self._listing()
            if self._wants_keyboard:
                imgui.set_keyboard_focus_here()
                self._wants_keyboard = False
            imgui.set_next_item_width(-1)
            flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
            entered, self._name = imgui.input_text_with_hint(
                "##name", "A name or a path", widgets.printable(self._name), flags
            )
            accepted |= widgets.button(" Save " if self.request.saving else " Open ", active=True)
            accepted |= entered or enter_pressed()
            imgui.same_line()
            cancelled = widgets.button(" Cancel ") or imgui.is_key_pressed(imgui.Key.escape)
            path = self._folder / os.path.expanduser(self._name.strip().strip("'\""))
            if accepted and os.path.isdir(path):
                accepted, self._name = False, self.request.start.name if self.request.saving else ""
                self._enter(path)
            if accepted or cancelled:
                imgui.close_current_popup()
        if accepted or cancelled:
            editor.prompts.attempt(lambda: editor.prompts.choose_files([path] if accepted else []))

    def _listing(self) -> bool:
        """Returns whether an entry was opened: a folder by a click, a file by two."""
        opened, entries = False, self._entries
        imgui.separator()
        for index in widgets.visible_rows("files", max(len(entries), 12), 12):
            if index >= len(entries):
                imgui.new_line()
                continue
            is_file, name = entries[index]
            if widgets.list_row(
                index, f"{widgets.icon('file' if is_file else 'folder')}  {name}", name == self._name
            ):
                self._name, opened = name, is_file == imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
        imgui.separator()
        return opened

    def _enter(self, folder: Path) -> None:
        self._folder, self._wants_keyboard = Path(os.path.abspath(folder)), True
        _, folders, files = next(os.walk(self._folder), ("", [], []))
        wanted = [name for name in files if name.lower().endswith(tuple(self.request.suffixes))]
        self._entries = [(False, "..")]
        for is_file, names in ((False, folders), (True, wanted)):
            self._entries += [(is_file, name) for name in sorted(names, key=str.casefold) if name[0] != "."]
