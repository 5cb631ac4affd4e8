"""A real JupyterLab on the loopback address, with no display, and headless Chromium looking at it."""

import ast
import io
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
import numpy as np
from jupyter_client import BlockingKernelClient
from PIL import Image
from playwright.sync_api import sync_playwright

import viewer
from tests.window.desktop import PATIENCE, until

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Lab:
    """It has one notebook open, whose kernel runs in `folder`."""

    def __init__(self, folder, scale=1, subshells="disabled"):
        self.folder, self._home = folder, folder / ".jupyter"
        self._token, self._scale = secrets.token_hex(), scale
        self._settings = _SETTINGS | {
            "apputils-extension/kernels-settings": {"commsOverSubshells": subshells}
        }

    def __enter__(self):
        self._client = BlockingKernelClient()
        self._server = self._start_server()
        self._playwright = sync_playwright().start()
        try:
            self._open_notebook()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._client.context.destroy(linger=0)  # Left to the garbage collector, it waits for ever.
        self._playwright.stop()
        self._server.terminate()
        self._server.wait(PATIENCE)

    def start(self, source):
        """Run a new cell, and give its element."""
        number = self.page.evaluate(
            """async (source) => {
                const notebook = jupyterapp.shell.currentWidget.content
                const number = notebook.widgets.length
                notebook.model.sharedModel.insertCell(number, { cell_type: 'code', source })
                notebook.activeCellIndex = number
                jupyterapp.commands.execute('notebook:run-cell')
                return number
            }""",
            textwrap.dedent(source).strip(),
        )
        return self.page.locator(".jp-Notebook .jp-Cell").nth(number)

    def finish(self, cell):
        """Wait for a cell to end, and give the text of its output."""
        self.wait(lambda: any(map(str.isdigit, cell.locator(".jp-InputPrompt").inner_text())), "the cell")
        return self.output(cell)

    def run(self, source):
        cell = self.start(source)
        text = self.finish(cell)
        assert "Traceback" not in text, text
        return cell

    def output(self, cell):
        return "\n".join(cell.locator(".jp-OutputArea-output").all_inner_texts())

    def value(self, expression):
        """As JSON gives it. It comes through a client of its own, so the page keeps its focus."""
        expressions = {"value": f"__import__('json').dumps({expression})"}
        reply = self._client.execute(
            "", silent=True, user_expressions=expressions, reply=True, timeout=PATIENCE
        )
        answer = reply["content"]["user_expressions"]["value"]
        assert answer["status"] == "ok", answer
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def wait(self, condition, what):
        # Playwright hears from the page only while one of its own calls runs.
        return until(lambda: self.page.wait_for_timeout(1) or condition(), what)

    def view(self, cell, index=0):
        return View(self, cell.locator("img.pickview").nth(index))

    def clear(self):
        self.page.evaluate(
            """() => {
                const notebook = jupyterapp.shell.currentWidget.content.model.sharedModel
                notebook.deleteCellRange(1, notebook.cells.length)
            }"""
        )

    def keep_picture(self, name, cell, once):
        """For the manual, when scripts/pictures runs the test."""
        if folder := os.environ.get("PICKVIEW_PICTURES"):
            cell.scroll_into_view_if_needed()
            for _ in range(2):  # The second wait is for the frame without loss.
                self.wait(lambda: self.value(once), once)
                self.page.wait_for_timeout(2000)
            cell.screenshot(path=Path(folder, f"{name}.png"), scale="css")

    def interrupt(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.session.kernel.interrupt()")

    def _start_server(self):
        for name, settings in self._settings.items():
            path = self._home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": {"name": "python3", "display_name": ""}})
        nbformat.write(notebook, self.folder / "test.ipynb")
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        for name in ("JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME", "JUPYTERLAB_WORKSPACES"):
            environment[f"{name}_DIR"] = str(self._home / name)
        search_path = [str(Path(viewer.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment |= {
            "JUPYTERLAB_SETTINGS_DIR": str(self._home / "settings"),
            "PICKVIEW_STATE": str(self._home / "state"),
            "IPYTHONDIR": str(self._home / "ipython"),
            "JUPYTER_TOKEN": self._token,
            "PYTHONPATH": os.pathsep.join(search_path),
        }
        options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root", "--expose-app-in-browser"]
        options += [
            "--LabApp.extension_manager=readonly",
            "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        ]
        with (self._home / "log").open("w") as log:
            command = [sys.executable, "-m", "jupyterlab", *options]
            return subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)

    def _runtime_file(self, pattern):
        def written():
            assert self._server.poll() is None, (self._home / "log").read_text()
            return [path for path in (self._home / "JUPYTER_RUNTIME").glob(pattern) if path.stat().st_size]

        return until(written, pattern)[0]

    def _open_notebook(self):
        browser = self._playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*_OFFLINE, f"--force-device-scale-factor={self._scale}", "--window-size=1300,1150"],
        )
        context = browser.new_context(no_viewport=True, permissions=["clipboard-read", "clipboard-write"])
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        port = json.loads(self._runtime_file("jpserver-*.json").read_text())["port"]
        until(lambda: _is_listening(port), "the server")  # It writes that file before it listens.
        self.page.goto(f"http://127.0.0.1:{port}/doc/tree/test.ipynb?token={self._token}")
        self.wait_for_kernel()
        self._client.load_connection_file(self._runtime_file("kernel-*.json"))
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")


class View:
    """A widget in the page. Positions are in CSS pixels from its top left."""

    def __init__(self, lab, element):
        self._lab, self._page, self.element = lab, lab.page, element
        element.scroll_into_view_if_needed()
        lab.wait(lambda: element.evaluate("image => image.naturalWidth > 1"), "the first frame")

    @property
    def frame_size(self):
        return tuple(self.element.evaluate("image => [image.naturalWidth, image.naturalHeight]"))

    def picture(self):
        return np.array(Image.open(io.BytesIO(self.element.screenshot())))[..., :3]

    def move(self, x, y):
        self.element.scroll_into_view_if_needed()
        box = self.element.bounding_box()
        self._page.mouse.move(box["x"] + x, box["y"] + y)

    def click(self, x, y, button="left"):
        self.move(x, y)
        self._page.mouse.down(button=button)
        self._page.mouse.up(button=button)

    def drag(self, start, end, button="left"):
        self.move(*start)
        self._page.mouse.down(button=button)
        self.move(*end)
        self._page.mouse.up(button=button)

    def keys(self, *chords):
        for chord in chords:
            self._page.keyboard.press(chord)
