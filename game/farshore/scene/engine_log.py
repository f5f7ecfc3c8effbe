"""The engine reports a failure to draw only in its log, and then carries on."""

from __future__ import annotations

from panda3d.core import Notify, StringStream


class EngineLog:
    """While it is entered, the engine's messages go into `text`, and not to the terminal."""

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
