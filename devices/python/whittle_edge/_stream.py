"""What a model and a device have in common: a stream in the C runtime, and what it finds."""

from __future__ import annotations

import ctypes
import math
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional, Union

from ._native import Report, Summary, runtime

Values = Union[Sequence[Optional[float]], Mapping[str, Optional[float]]]


class ModelError(ValueError):
    """`reason` is one of those under "Refused releases" in docs/devices.md."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the model cannot run: {reason}")
        self.reason = reason


@dataclass(frozen=True)
class Prediction:
    label: str
    confidence: float


@dataclass(frozen=True)
class Event:
    label: str
    confidence: float
    count: int


@dataclass(frozen=True)
class Change:
    label: str


Finding = Union[Prediction, Event, Change]


class Stream:
    def __init__(self) -> None:
        self.on_event: Callable[[Event], None] | None = None
        self.on_change: Callable[[Change], None] | None = None
        # ctypes would swallow an exception in a callback, so the user's are called after the runtime has returned.
        findings: list[Finding] = []

        def note(kind: int, text: int, size: int, level: int, count: int) -> None:
            label = ctypes.string_at(text, size).decode(errors="replace")
            kinds: list[Finding] = [Prediction(label, level / 255), Event(label, level / 255, count), Change(label)]
            findings.append(kinds[kind])

        self._findings = findings
        self._report = Report(note)
        self._handle = runtime.binding_new(self._report)
        if not self._handle:
            raise MemoryError
        # At exit, a network thread may still be using it.
        weakref.finalize(self, runtime.binding_free, self._handle).atexit = False

    def _summary(self) -> Summary:
        summary: Summary = runtime.binding_summary(self._handle)
        return summary

    def _take_findings(self) -> list[Finding]:
        taken = self._findings[:]
        self._findings.clear()
        return taken

    def _announce(self, findings: list[Finding]) -> Prediction | None:
        for finding in findings:
            if isinstance(finding, Event) and self.on_event:
                self.on_event(finding)
            if isinstance(finding, Change) and self.on_change:
                self.on_change(finding)
        return next((finding for finding in findings if isinstance(finding, Prediction)), None)


def read_row(values: Values, width: int, places: Mapping[str, int]) -> ctypes.Array[ctypes.c_float]:
    """None, NaN and infinities are missing values."""
    listed: list[float | None] = [None] * width
    if isinstance(values, Mapping):
        for name, place in places.items():
            if name not in values:
                raise ValueError(f'the sample lacks "{name}" (None marks a missing value)')
            listed[place] = values[name]
    elif len(values) == width:
        listed = list(values)
    else:
        raise ValueError(f"expected {width} values but got {len(values)}")
    return (ctypes.c_float * width)(*(math.nan if value is None or math.isinf(value) else value for value in listed))
