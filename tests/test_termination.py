import signal
import subprocess
import sys

import pytest

IN_THE_MAIN_THREAD = "write()"
IN_A_JOB = """
with unwinding_on_termination():
    threading.Thread(target=write).start()
    time.sleep(60)
"""
WRITER = """
import sys, threading, time
from viewer.formats.common.atomic import write_atomically
from viewer.termination import unwinding_on_termination
def write():
    with write_atomically(sys.argv[1]):
        print(flush=True)
        time.sleep(60)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("start", [IN_THE_MAIN_THREAD, IN_A_JOB])
def test_sigterm_leaves_the_old_file_and_no_other(tmp_path, start):
    (path := tmp_path / "out.csv").write_text("old")
    with subprocess.Popen([sys.executable, "-c", WRITER + start, path], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.terminate()
        assert writer.wait(30) == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
