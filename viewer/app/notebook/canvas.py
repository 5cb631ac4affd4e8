"""The picture in the browser, on jupyter_rfb: it sends frames, and queues the events that come back."""

import json
import math
import time
from collections import deque
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
from IPython.utils.capture import capture_output
from jupyter_rfb import RemoteFrameBuffer
from numpy.typing import NDArray

BrowserEvent = dict[str, Any]

_FRAMES_IN_FLIGHT = 2
_JPEG_QUALITY, _LOSSLESS = 90, 100
_REST_SECONDS = 0.3
"""A picture that has stood for this long is sent again without loss."""


class BrowserCanvas(RemoteFrameBuffer):
    _esm = f"const RFB_SOURCE = {json.dumps(str(RemoteFrameBuffer._esm))}\n" + (
        files("viewer.app.notebook") / "canvas.js"
    ).read_text("utf-8")
    # With no border, each pixel of a frame is one pixel of the screen.
    _css = f"""{RemoteFrameBuffer._css}
        div.renderview-wrapper:has(.pickview) {{ display: block; }}
        div.renderview-wrapper img.renderview-view.pickview {{ border: none; max-width: none; }}
    """

    def __init__(self, css_width: str, css_height: str) -> None:
        self.events: deque[BrowserEvent] = deque()
        self.wake: Callable[[], None] = lambda: None
        self.frames_sent, self.has_views = 0, False
        self._frames_shown, self._is_visible = 0, False
        self._picture: NDArray[np.uint8] | None = None
        self.rests_at = math.inf
        """When the last frame is due to be sent without loss."""
        with capture_output():  # It would display an output area, which is not used here.
            super().__init__(css_width=css_width, css_height=css_height, layout={"width": "100%"})

    @property
    def is_ready(self) -> bool:
        """Whether it can be seen, and has kept up with the frames so far."""
        return self._is_visible and self.frames_sent - self._frames_shown < _FRAMES_IN_FLIGHT

    def handle_event(self, event: BrowserEvent) -> None:
        """From any thread: JupyterLab may send a widget's messages to a subshell."""
        self.events.append(event)
        self.wake()

    def follow(self, event: BrowserEvent) -> None:
        """Keep track of what the browser shows."""
        if event["type"] == "shown":
            self._frames_shown = max(self._frames_shown, event["index"])
        elif event["type"] == "visible":
            self._is_visible = event["value"]
        elif event["type"] == "views":
            self.has_views = event["count"] > 0
            # A page that was loaded again has lost its frames.
            self._frames_shown, self._picture, self.rests_at = self.frames_sent, None, math.inf

    def show(self, picture: NDArray[np.uint8]) -> None:
        if self._picture is None or not np.array_equal(picture, self._picture):
            self._send_picture(picture, _JPEG_QUALITY)
            self._picture, self.rests_at = picture, time.monotonic() + _REST_SECONDS

    def sharpen_at_rest(self) -> None:
        if self._picture is not None and self.is_ready and time.monotonic() >= self.rests_at:
            self._send_picture(self._picture, _LOSSLESS)
            self.rests_at = math.inf

    def copy(self, text: str) -> None:
        """To the clipboard of the user's machine, which need not be the kernel's."""
        self.send({"type": "copy", "text": text})

    def _send_picture(self, picture: NDArray[np.uint8], quality: int) -> None:
        self.quality = quality
        self.frames_sent += 1
        self.send_frame(picture)

    def _rfb_schedule_lossless_draw(self, *_: object) -> None:
        """jupyter_rfb's timer is on the event loop, which stands still while a cell runs."""
