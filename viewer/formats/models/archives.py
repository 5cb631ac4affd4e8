"""A model inside a ZIP, ZAE, gzip or gzipped tar file. It is unpacked to a temporary folder."""

import gzip
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from viewer.formats.common.budget import Budget
from viewer.formats.common.checking import check_file
from viewer.formats.common.companions import Companions, standing_in_for
from viewer.formats.common.errors import LoadError
from viewer.formats.common.limits import check_unpacked
from viewer.formats.common.markup import parse_tree
from viewer.formats.common.notices import notice
from viewer.formats.common.reading import reading
from viewer.formats.common.text import decode_file_name, decode_names
from viewer.formats.models.registry import FORMATS, read_by_suffix
from viewer.progress import report
from viewer.scene.scene import Scene

MAX_FILES = 20_000
_MAX_FOLDER_DEPTH = 64
_BLOCK_BYTES = 2**22
_BEST_USUAL_RATIO, _READ_AHEAD = 50, 2**17
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_PREFERRED = ("glTF", "STEP", "3MF", "OBJ", "COLLADA", "FBX", "PLY", "STL")
"""Where one model is offered in several formats, those that keep the most of it come first."""
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)


def read(path: Path) -> Scene:
    with tempfile.TemporaryDirectory(prefix="pickview-", ignore_cleanup_errors=True) as name:
        folder, budget = Path(name), Budget()
        files = _unpack(path, folder, budget)
        if not _models(files):
            # Model shops put the author's own archive inside theirs, with the textures beside it.
            for inner in [file for file in files if _is_archive(file)][:1]:
                files += _unpack(inner, inner.parent, budget)
        models = _models(files)
        if not models:
            held = ", ".join(file.name for file in files[:5]) + ", ..." * (len(files) > 5)
            raise ValueError(f"it holds no model of a known kind{', only ' + held if files else ''}")
        chosen = _root_of_manifest(folder, models) or min(models, key=lambda file: _rank(file, path))
        is_alone = path.suffix.lower() == ".gz" and files == [folder / path.stem]
        scene = _read_member(chosen, folder, path if is_alone else chosen)
        unread = [file for file in models if file != chosen and file not in scene.files]
        scene.files = [file for file in scene.files if not file.is_relative_to(folder)]
        scene.notices += notice(
            f"{_label(chosen, folder)} was opened; unpack the archive for its other models",
            [_label(file, folder) for file in unread],
        )
    return scene


def _read_member(file: Path, folder: Path, home: Path) -> Scene:
    """The files that it names are looked for beside `home`."""
    try:
        with reading(file), standing_in_for(file, home):
            check_file(file)
            return read_by_suffix(file)
    except LoadError as error:
        inner = error.path.is_relative_to(folder)
        label = _label(error.path, folder) if inner else error.path
        raise ValueError(f"in {LoadError(label, error.cause, error.line)}") from None


def _label(file: Path, folder: Path) -> str:
    return decode_file_name(file.relative_to(folder).as_posix())


def _is_archive(file: Path) -> bool:
    return file.suffix.lower() in FORMATS and FORMATS[file.suffix.lower()].module == "archives"


def _models(files: list[Path]) -> list[Path]:
    return [file for file in dict.fromkeys(files) if file.suffix.lower() in FORMATS and not _is_archive(file)]


def _rank(file: Path, archive: Path) -> tuple[bool, int, int, int]:
    """The one named like the archive; then by format; then the outermost; then the largest."""
    name = FORMATS[file.suffix.lower()].name
    preference = _PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED)
    return file.stem.casefold() != archive.stem.casefold(), preference, len(file.parts), -file.stat().st_size


def _root_of_manifest(folder: Path, models: list[Path]) -> Path | None:
    """A ZAE file names its main document."""
    manifest = folder / "manifest.xml"
    if not manifest.is_file() or not any(file.suffix.lower() == ".dae" for file in models):
        return None
    named = next(parse_tree(manifest.read_bytes()).iter("dae_root"), None)
    found = (
        None if named is None else Companions(manifest).find(unquote((named.text or "").partition("#")[0]))
    )
    return found if found in models else None


def _unpack(archive: Path, folder: Path, budget: Budget) -> list[Path]:
    try:
        if archive.suffix.lower() in (".zip", ".zae"):
            return _unpack_zip(archive, folder, budget)
        _check_gzipped_size(archive)
        if archive.name.lower().endswith((".tar.gz", ".tgz")):
            return _unpack_tar(archive, folder, budget)
        with gzip.open(archive) as source:
            return [_write(source, folder / archive.stem, budget)]
    except _DAMAGE as error:
        raise ValueError(f"the archive is damaged or cut short: {error}") from None
    except NotImplementedError as error:
        raise ValueError(f"the archive is packed in a way that cannot be read: {error}") from None


def _check_gzipped_size(archive: Path) -> None:
    """gzip states no reliable size. What packs far better than a model is measured before it fills a disk."""
    with archive.open("rb") as packed, gzip.open(packed) as source:
        while source.read(_BLOCK_BYTES) and source.tell() > _BEST_USUAL_RATIO * (packed.tell() - _READ_AHEAD):
            report(f"Unpacking {archive.name}")
            check_unpacked(source.tell())


def _unpack_zip(archive: Path, folder: Path, budget: Budget) -> list[Path]:
    with zipfile.ZipFile(archive) as package:
        members = [member for member in package.infolist() if not member.filename.endswith(("/", "\\"))]
        _check_file_count(len(members))
        check_unpacked(sum(member.file_size for member in members))
        if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
            raise ValueError("the archive is protected by a password; unpack it first")
        # Without the flag, a name is in the encoding of whichever system packed it.
        stored = [
            each.filename.encode("utf-8" if each.flag_bits & _UTF8_FLAG else "cp437") for each in members
        ]
        names, files = decode_names([name.replace(b"\n", b" ") for name in stored]), []
        for member, name in zip(members, names, strict=False):
            if target := _place(member.filename if member.flag_bits & _UTF8_FLAG else name, folder):
                with package.open(member) as source:
                    files.append(_write(source, target, budget))
        return files


def _unpack_tar(archive: Path, folder: Path, budget: Budget) -> list[Path]:
    files = []
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as package:
        for count, member in enumerate(package, 1):
            _check_file_count(count)
            check_unpacked(member.offset_data + member.size)
            target = _place(member.name, folder)
            if target and member.isfile() and (source := package.extractfile(member)):
                files.append(_write(source, target, budget))
        stream.read(_BLOCK_BYTES)  # The checksum follows the padding.
    return files


def _check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise ValueError(f"it holds more than the limit of {MAX_FILES:,} files")


def _place(name: str, folder: Path) -> Path | None:
    """Always inside `folder`. None for the resource forks that macOS adds."""
    parts = [part.replace(":", "_") for part in re.split(r"[/\\]", name) if part.strip(". ")]
    if len(parts) > _MAX_FOLDER_DEPTH:
        raise ValueError(f"its folders nest deeper than the limit of {_MAX_FOLDER_DEPTH} levels")
    is_fork = not parts or "__MACOSX" in parts or parts[-1].startswith("._")
    return None if is_fork else folder.joinpath(*parts)


def _write(source: IO[bytes] | gzip.GzipFile, target: Path, budget: Budget) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        while block := source.read(_BLOCK_BYTES):
            report(f"Unpacking {target.name}")
            budget.spend(len(block))
            file.write(block)
    return target
