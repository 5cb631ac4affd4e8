import errno
import os
import pickle
import stat
import subprocess
import sys

import pytest

from viewer.formats.common.atomic import SaveError, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "work.json"
    path.write_bytes(b"old")
    return path


def write(path, data=b"new", **options):
    with write_atomically(path, **options) as file:
        file.write(data)


def assert_untouched(old):
    assert old.read_bytes() == b"old" and os.listdir(old.parent) == [old.name]


def test_the_old_file_stays_until_the_block_ends(old):
    with write_atomically(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert old.read_bytes() == b"new" and os.listdir(old.parent) == [old.name]


def test_an_interruption_leaves_nothing_behind(old):
    with pytest.raises(KeyboardInterrupt), write_atomically(old) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert_untouched(old)


@posix
def test_permissions_and_links_stay(old):
    old.chmod(0o640)
    link = old.with_name("link.json")
    link.symlink_to(old.name)
    write(link)
    assert link.is_symlink() and old.read_bytes() == b"new" and stat.S_IMODE(old.stat().st_mode) == 0o640


def test_a_full_disk_is_named(old, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(SaveError, match=r"work\.json was not written: no space left"):
        write(old)
    assert_untouched(old)


@posix
def test_a_write_that_the_system_cuts_short_keeps_the_old_file(old):
    script = (
        "import resource, sys; from viewer.formats.common.atomic import write_atomically\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "with write_atomically(sys.argv[1]) as file: file.write(bytes(5000))"
    )
    done = subprocess.run([sys.executable, "-B", "-c", script, old], capture_output=True, text=True)
    assert "SaveError" in done.stderr.splitlines()[-1]
    assert_untouched(old)


@posix
def test_a_read_only_folder_is_refused(old):
    if os.geteuid() == 0:
        pytest.skip("root may write anywhere")
    old.parent.chmod(0o555)
    try:
        with pytest.raises(SaveError, match="permission denied"):
            write(old)
    finally:
        old.parent.chmod(0o755)
    assert_untouched(old)


def test_a_read_only_file_a_source_and_a_missing_folder_are_refused(old):
    with pytest.raises(SaveError, match="being read"):
        write(old, sources=[old.parent / ".." / old.parent.name / old.name])
    with pytest.raises(SaveError, match="folder does not exist") as caught:
        write(old.parent / "nowhere" / "a.json")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    old.chmod(0o444)
    with pytest.raises(SaveError, match="read-only"):
        write(old)
    assert_untouched(old)
