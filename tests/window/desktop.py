"""A virtual screen, and a real window on it that is driven with a real mouse and keyboard."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

PATIENCE = 120
"""Seconds. The first window of a new installation waits for the compiler."""


def until(condition, what, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return result


class Desktop:
    def __init__(self, scale=1):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2600x1500x24", "-noreset", "-nolisten", "tcp"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = f":{self._server.stdout.readline().strip()}"
        self._windows = []
        if scale != 1:
            self.run(
                "xprop",
                "-root",
                "-f",
                "RESOURCE_MANAGER",
                "8s",
                "-set",
                "RESOURCE_MANAGER",
                f"Xft.dpi: {96 * scale}",
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for window in self._windows:
            window.kill()
        self._server.terminate()
        try:
            self._server.communicate(timeout=5)
        except subprocess.TimeoutExpired:  # Xvfb now and then misses the signal.
            self._server.kill()
            self._server.communicate()

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        return inherited | {"DISPLAY": self.display}

    def run(self, *command):
        words = [str(word) for word in command]
        return subprocess.run(
            words, env=self.environment, capture_output=True, text=True, timeout=30
        ).stdout.strip()

    def open(self, *arguments, program=(sys.executable, "-m", "viewer"), cwd=None, at_once=False):
        """Waits for the first frame, or `at_once` only for the window to be on the screen."""
        self._windows.append(Window(self, [*program, *map(str, arguments)], cwd, at_once))
        return self._windows[-1]


class Window:
    def __init__(self, desktop, command, cwd, at_once):
        self._desktop, self._folder = desktop, tempfile.TemporaryDirectory()
        self._output, self._errors = Path(self._folder.name, "out"), Path(self._folder.name, "err")
        with self._output.open("w") as output, self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                command, env=desktop.environment, stdout=output, stderr=errors, cwd=cwd
            )
        self._lines_read = 0
        self.find(at_once)

    def find(self, at_once=False):
        search = ("xdotool", "search", "--onlyvisible", "--name", "pickview$" if at_once else " - pickview$")
        self.id = self.wait(lambda: self._desktop.run(*search), "the window")
        self.xdotool("windowfocus", self.id)

    def wait(self, condition, what, patience=PATIENCE):
        def check():
            running = self.process.poll() is None
            result = condition()
            assert result or running, f"the program ended while waiting for {what}: {self.errors}"
            return result

        return until(check, what, patience)

    def xdotool(self, *words):
        return self._desktop.run("xdotool", *words)

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    @property
    def errors(self):
        return re.sub(r"pickview: compiling for this machine.*\n", "", self._errors.read_text())

    @property
    def printed_at(self):
        return self._output.stat().st_mtime

    @property
    def geometry(self):
        lines = self.xdotool("getwindowgeometry", "--shell", self.id).split()
        fields = dict(line.split("=") for line in lines)
        return tuple(int(fields[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))

    @property
    def clipboard(self):
        return self._desktop.run("xclip", "-out", "-selection", "clipboard")

    def wait_for_title(self, text):
        self.wait(lambda: text in self.title, f"{text!r} in the title")

    def next_line(self):
        def lines():
            return self._output.read_text().split("\n")[self._lines_read : -1]

        line = self.wait(lines, "a line of output")[0]
        self._lines_read += 1
        return line

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.id, x, y)

    def click(self, x, y):
        self.xdotool("mousemove", "--window", self.id, x, y, "click", 1)

    def pick(self, x, y):
        """Click, and give what --print-picks prints for it."""
        self.click(x, y)
        return json.loads(self.next_line())

    def drag(self, *path, button=1, pause=0.0):
        moves = [
            word for x, y in path[1:] for word in ("mousemove", "--window", self.id, x, y, "sleep", pause)
        ]
        self.move(*path[0])
        self.xdotool("sleep", pause, "mousedown", button, "sleep", pause, *moves, "mouseup", button)

    def keys(self, *chords):
        self.xdotool("key", "--delay", 40, *chords)

    def type(self, text):
        self.xdotool("type", "--delay", 20, text)

    def picture(self):
        x, y, width, height = self.geometry
        return np.array(ImageGrab.grab((x, y, x + width, y + height), xdisplay=self._desktop.display))[
            ..., :3
        ]

    def settled_picture(self):
        """The picture once it has stopped changing."""
        last = self.picture()
        while True:
            time.sleep(0.4)
            if np.array_equal(last, last := self.picture()):
                return last

    def keep_picture(self, name):
        """For the manual, when scripts/pictures runs the test."""
        if folder := os.environ.get("PICKVIEW_PICTURES"):
            Image.fromarray(self.settled_picture()).save(Path(folder, f"{name}.png"), optimize=True)

    def quit(self):
        self.keys("ctrl+q")
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()
