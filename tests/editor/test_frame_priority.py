import sys
import threading
import time

import pytest

import viewer
from viewer.editor.state import frame_priority
from viewer.editor.state.jobs import Jobs
from viewer.formats.scene_file import saving
from viewer.scene.shapes.primitives import box


def locating_job(steps, stop):
    """It loops over an anchor, as saving and reloading do."""
    picker, jobs = viewer.Picker(box()), Jobs(print)
    anchor = viewer.anchor_of(picker.cast((0, 0, 5), (0, 0, -1)))

    def work():
        while not stop.is_set():
            steps.append(viewer.position_of(picker.scene, anchor))

    return jobs, jobs.start("", work)


def wait_for_steps(steps, count):
    wanted, deadline = len(steps) + count, time.monotonic() + 60
    while len(steps) < wanted:
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_job_stands_still_during_a_frame_and_goes_on_after_it(monkeypatch):
    monkeypatch.setattr(frame_priority, "_TURN_SECONDS", 0)
    monkeypatch.setattr(frame_priority, "_LONGEST_PAUSE", 60)
    steps, stop, usual = [], threading.Event(), sys.getswitchinterval()
    jobs, job = locating_job(steps, stop)
    try:
        with jobs.priority.frame():
            before = len(steps)
            time.sleep(0.05)
            assert len(steps) <= before + 1
        wait_for_steps(steps, 100)
    finally:
        stop.set()
    assert job.ended.wait(60) and sys.getswitchinterval() == usual


def test_a_frame_that_waits_for_a_job_does_not_hold_it_up():
    steps, stop = [], threading.Event()
    jobs, _ = locating_job(steps, stop)
    try:
        with jobs.priority.frame():
            wait_for_steps(steps, 50_000)
    finally:
        stop.set()


def test_in_a_long_frame_all_jobs_take_their_turns_together_and_leave_it_as_long():
    turn, longest = frame_priority._TURN_SECONDS, frame_priority._LONGEST_PAUSE
    for age in (0, 0.3 * longest, 0.99 * longest):
        assert age + frame_priority._until_next_turn(age) == pytest.approx(longest)
    for round_ in range(5):
        for lateness in (0.01, 0.4, 0.9):
            age = longest + (2 * round_ + 1 + lateness) * turn
            assert age + frame_priority._until_next_turn(age) == pytest.approx(
                longest + (2 * round_ + 2) * turn
            )


def test_between_frames_a_job_lets_go_of_the_interpreter_now_and_then(monkeypatch):
    clock, sleeps = [0.0], []
    monkeypatch.setattr(frame_priority, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(frame_priority, "sleep", sleeps.append)
    pause = frame_priority.FramePriority().new_pause()
    for step in range(100_000):
        clock[0] = step * 1e-5
        pause()
    assert len(sleeps) > 200 and 0 < sum(sleeps) < 0.05


def test_saving_leaves_the_scene_to_the_frames_while_it_encodes(tmp_path, monkeypatch):
    scene, was_free = viewer.Scene(), []
    scene.add(box())

    def try_the_lock():
        if scene.lock.acquire(blocking=False):
            scene.lock.release()
            was_free.append(True)

    def to_bytes(document, original=saving.to_bytes):
        (frame := threading.Thread(target=try_the_lock)).start()
        frame.join()
        return original(document)

    monkeypatch.setattr(saving, "to_bytes", to_bytes)
    viewer.save(scene, tmp_path / "scene.json")
    assert was_free and len(viewer.load(tmp_path / "scene.json")) == 1
