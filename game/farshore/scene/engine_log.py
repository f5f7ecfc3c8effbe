"""Captures the engine's log. The engine reports a failure to draw only there, and then carries on."""

from __future__ import annotations

from panda3d.core import Notify, StringStream


class EngineLog:
    """A context that keeps the engine's messages from the terminal. After it has been left, `text` holds them."""

    def __init__(self) -> None:
        self._stream = StringStream()
        self.text = ""

    def __enter__(self) -> EngineLog:
        self._terminal = Notify.ptr().get_ostream_ptr()
        Notify.ptr().set_ostream_ptr(self._stream, False)
        return self

    def __exit__(self, *_: object) -> None:
        Notify.ptr().set_ostream_ptr(self._terminal, False)
        self.text = self._stream.data.decode("utf-8", "replace")
        self._stream.clear_data()
