"""The interface's fonts, and the system's for other scripts."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

from viewer.ui.theme import FONT_SIZE

_BUNDLED = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_TEXT_FONT = _BUNDLED / "Roboto" / "Roboto-Regular.ttf"
_WINDOWS_FONTS = (
    "segoeui.ttf",
    "YuGothR.ttc",
    "msgothic.ttc",
    "malgun.ttf",
    "msyh.ttc",
    "Nirmala.ttc",
    "LeelawUI.ttf",
)
_MACOS_FONTS = ("Supplemental/Arial Unicode.ttf", "AppleSDGothicNeo.ttc", "Hiragino Sans GB.ttc")


class Fonts:
    def __init__(self) -> None:
        atlas = imgui.get_io().fonts
        self._merged: set[Path] = set()
        self.numbers = atlas.add_font_from_file_ttf(str(_BUNDLED / "Inconsolata-Medium.ttf"), FONT_SIZE)
        self._merge(_TEXT_FONT, FONT_SIZE)  # for signs such as √
        # Added last, because further fonts merge into the last one.
        self.text = atlas.add_font_from_file_ttf(str(_TEXT_FONT), FONT_SIZE)
        imgui.get_io().font_default = self.text
        self._merge(_BUNDLED / "Font_Awesome_6_Free-Solid-900.otf", FONT_SIZE * 0.87)
        self._seen: set[str] = set()
        self._wanted: set[str] = set()

    def note(self, text: str) -> None:
        """Make sure that a user's text can be shown from the next frame on."""
        if not text.isascii():
            self._wanted |= set(text) - self._seen

    def has_numbers_for(self, text: str) -> bool:
        """Whether the font for numbers can show it."""
        return text.isascii() or all(self.numbers.is_glyph_in_font(ord(each)) for each in text)

    def load_wanted(self) -> None:
        """Call between frames. System fonts are large, so each loads only when a character needs it."""
        for character in self._wanted:
            for path in () if self._has(character) else _system_fonts(character):
                if path not in self._merged and path.is_file() and not self._has(character):
                    self._merge(path, FONT_SIZE * 1.15)
        self._seen |= self._wanted
        self._wanted.clear()

    def _has(self, character: str) -> bool:
        return not character.isprintable() or self.text.is_glyph_in_font(ord(character))

    def _merge(self, path: Path, size: float) -> None:
        config = imgui.ImFontConfig()
        config.merge_mode = True
        self._merged.add(path)
        imgui.get_io().fonts.add_font_from_file_ttf(str(path), size, config)


def _system_fonts(character: str) -> list[Path]:
    if sys.platform == "win32":
        return [Path(os.environ["WINDIR"], "Fonts", name) for name in _WINDOWS_FONTS]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts", name) for name in _MACOS_FONTS]
    if not shutil.which("fc-match"):
        return []
    pattern = f"sans-serif:color=false:scalable=true:charset={ord(character):x}"
    found = subprocess.run(["fc-match", "--format=%{file}", pattern], capture_output=True, check=False).stdout
    return [path for path in [Path(os.fsdecode(found))] if path.suffix.lower() in (".ttf", ".ttc", ".otf")]
