"""Gets a widget's messages from the kernel's shell channel, even while a cell is running.

ipykernel reads that channel on the event loop that a running cell blocks, and takes its messages in turn.
So a filter is put before the kernel's own handler. It keeps the events of our widgets, and passes on all else
in order, to be handled when the cell has ended.
"""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

_MOST_UNANSWERED = 100


class ShellFilter:
    def __init__(self, kernel: Any) -> None:
        import zmq

        self.receivers: dict[str, Callable[[dict[str, Any]], None]] = {}
        """By the id of a widget's comm."""
        self._kernel, self._incoming = kernel, zmq.POLLIN
        self._unanswered: list[dict[str, Any]] = []
        self._stream = kernel.shell_stream
        if thread := getattr(kernel, "shell_channel_thread", None):  # Since ipykernel 7, it relays them.
            self._stream = thread.manager.get_shell_channel_to_subshell_pair(None).to_stream
        self._kernels_handler = self._stream._recv_callback
        self._stream.on_recv(self._receive, copy=False)

    def poll(self) -> None:
        """Take in what has arrived. In other threads it is left to the event loop, whose socket this is."""
        if threading.current_thread() is threading.main_thread() and self._is_cell_running:
            self._stream.flush(self._incoming)

    @property
    def _is_cell_running(self) -> bool:
        return self._kernel.shell.displayhook.exec_result is not None

    def _receive(self, frames: list[Any]) -> Any:
        message = self._own_message(frames)
        if message is None:
            return self._kernels_handler(frames)
        content = message["content"]
        self.receivers[content["comm_id"]](content["data"]["content"])
        self._answer(message["header"])
        return None

    def _own_message(self, frames: list[Any]) -> dict[str, Any] | None:
        session = self._kernel.session
        try:
            _, parts = session.feed_identities(frames, copy=False)
            header, content = session.unpack(parts[1].bytes), session.unpack(parts[4].bytes)
            if header["msg_type"] != "comm_msg" or content["comm_id"] not in self.receivers:
                return None
            if content["data"]["method"] != "custom":
                return None
            # Only now is the signature checked, since a session accepts each one just once.
            return session.deserialize(parts, copy=False)
        except (ValueError, LookupError, TypeError):
            return None  # The kernel knows what to do with it.

    def _answer(self, header: dict[str, Any]) -> None:
        """The browser keeps each message until the kernel reports "idle" for it.

        During a cell that is done in batches and followed by "busy", so that the status shown stays true.
        """
        self._unanswered.append(header)
        if self._is_cell_running and len(self._unanswered) < _MOST_UNANSWERED:
            return
        while self._unanswered:
            self._publish_status("idle", self._unanswered.pop())
        if self._is_cell_running:
            self._publish_status("busy", self._kernel.get_parent("shell"))

    def _publish_status(self, state: str, parent: dict[str, Any]) -> None:
        kernel = self._kernel
        kernel.session.send(kernel.iopub_socket, "status", {"execution_state": state}, parent=parent)


@cache
def shell_filter() -> ShellFilter | None:
    """None outside ipykernel, where a widget's messages come in the usual way alone."""
    shell = sys.modules["IPython"].get_ipython()
    kernel = getattr(shell, "kernel", None)
    return ShellFilter(kernel) if getattr(kernel, "shell_stream", None) else None
