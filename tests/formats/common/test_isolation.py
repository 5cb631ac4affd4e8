import os
import time

import pytest

from viewer import progress
from viewer.formats.common.isolation import run_isolated


def test_the_result_comes_from_another_process():
    assert run_isolated(os.getppid, library="X", seconds=60) != os.getppid()


@pytest.mark.parametrize(
    ("call", "seconds", "cause"),
    [
        ((os.abort,), 60, "X data is damaged"),
        ((time.sleep, 60), 0.3, "took more"),
        ((int, "a"), 60, "literal"),
    ],
)
def test_a_crash_a_hang_and_an_error_are_value_errors(call, seconds, cause):
    with pytest.raises(ValueError, match=cause):
        run_isolated(*call, library="X", seconds=seconds)


def test_the_wait_can_be_cancelled():
    def cancel(stage, fraction):
        raise progress.Cancelled

    token = progress.listener.set(cancel)
    try:
        with pytest.raises(progress.Cancelled):
            run_isolated(time.sleep, 3600, library="X", seconds=3600)
    finally:
        progress.listener.reset(token)
