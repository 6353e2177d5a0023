"""A model on its own, with no gateway."""

from __future__ import annotations

import os
from pathlib import Path

from ._native import runtime, status_name
from ._stream import ModelError, Prediction, Stream, Values, read_row


class Model(Stream):
    """It keeps a partial window, so use one for each stream of samples, and from one thread at a time."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self._data = bytes(data)
        status = runtime.binding_open_model(self._handle, self._data, len(self._data))
        if status:
            raise ModelError(status_name(status))
        summary = self._summary()
        self.release: int = summary.release
        #: Samples a second. This, `window` and `hop` are 0 in a model of vectors.
        self.rate: float = summary.rate
        self.window: int = summary.window
        self.hop: int = summary.hop
        self.classes: list[str] = [
            runtime.binding_class_name(self._handle, at).text() for at in range(summary.class_count)
        ]
        self._places: dict[str, int] = {
            runtime.binding_column_name(self._handle, at).text(): runtime.binding_column_index(self._handle, at)
            for at in range(summary.column_count)
        }
        #: The channels, or the entries of a vector, that it reads.
        self.columns: list[str] = list(self._places)
        self._width: int = summary.width
        self._pushed = 0

    @property
    def data(self) -> bytes:
        return self._data

    def push(self, values: Values) -> Prediction | None:
        """Takes a whole sample or vector in the task's order, or its `columns` by name.

        Gives a prediction for a vector, and for a sample that completes a window. For states, vectors are a second
        apart.
        """
        row = read_row(values, self._width, self._places)
        runtime.binding_push(self._handle, row, round(1000 * self._pushed / (self.rate or 1)))
        self._pushed += 1
        return self._announce(self._take_findings())

    def reset(self) -> None:
        """Drops the partial window, after a gap in the samples."""
        runtime.binding_interrupt(self._handle)
        self._announce(self._take_findings())


def load_model(path: str | os.PathLike[str]) -> Model:
    return Model(Path(path).read_bytes())
