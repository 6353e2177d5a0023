"""A device of a gateway: it streams samples, takes signed releases, and classifies."""

from __future__ import annotations

import ctypes
import math
import random
import re
import ssl
import threading
import time
from collections.abc import Callable, Sequence

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ._link import Link, logger
from ._native import REFUSED, SWAPPED, Identity, Publish, Trust, Verify, runtime, status_name
from ._stream import ModelError, Prediction, Stream, Values, read_row
from .model import Model

CHANNELS_MAX = 64
VECTOR_MAX = 8192
LABEL_BYTES_MAX = 100
CLOSING_SECONDS = 2
#: These describe the present, so they do not wait for a broker that is away.
FLEETING = re.compile(r"/up/[^/]+/(hello|release|chunk)$")


def _verify(signature: int, message: int, size: int, key: int) -> bool:
    try:
        public_key = Ed25519PublicKey.from_public_bytes(ctypes.string_at(key, 32))
        public_key.verify(ctypes.string_at(signature, 64), ctypes.string_at(message, size))
    except InvalidSignature:
        return False
    return True


def _now_ms() -> int:
    return round(1000 * time.monotonic())


class Device(Stream):
    """Connects in the background. Without a `rate`, it pushes vectors whose entries are `channels`."""

    def __init__(
        self,
        url: str,
        *,
        task: str,
        device: str,
        channels: Sequence[str],
        public_key: str,
        rate: float | None = None,
        profile: str = "default",
        prefix: str = "whittle",
        secret: str | None = None,
        tls: ssl.SSLContext | None = None,
        model: bytes = b"",
        on_release: Callable[[Model], None] | None = None,
    ) -> None:
        super().__init__()
        _check_options({"task": task, "device": device, "profile": profile}, channels, rate, public_key)
        self._places = {name: place for place, name in enumerate(channels)}
        self._rate = rate
        self._on_release = on_release
        self._time_ms: float | None = None
        self._label: bytes | None = None
        self._lock = threading.Lock()
        root = f"{prefix}/{task}"
        self._link = Link(url, f"{prefix}:{task}:{device}", f"{root}/up/{device}/presence", tls)
        if secret:
            self._link.client.username_pw_set(device, secret.strip())

        # The runtime borrows all of these.
        self._identity = Identity(*(name.encode() for name in (prefix, task, profile, device)))
        self._names = (ctypes.c_char_p * len(channels))(*(name.encode() for name in channels))
        self._trust = Trust(Verify(_verify), bytes.fromhex(public_key), bytes(model), len(model))
        self._publish = Publish(self._send)
        boot = random.SystemRandom().randrange(1, 2**31)
        status = runtime.binding_open_device(
            self._handle, self._identity, self._names, len(channels), rate or 0, self._trust, self._publish, boot
        )
        if status:
            raise ModelError(status_name(status))
        #: The model that runs. Pushing to this copy does not disturb the device.
        self.model: Model | None = Model(model) if model else None
        listeners = {
            f"{root}/down/{device}/chunk": self._take_chunk,
            f"{root}/down/{device}/mode": self._take_mode,
            f"{root}/errors/{device}": self._take_error,
        }
        self._link.start(listeners, self._greet)

    @property
    def online(self) -> bool:
        return self._link.is_online

    @property
    def dropped(self) -> int:
        """Messages for which there was no room while the broker was away."""
        return self._link.dropped

    def push(self, values: Values, time_ms: float | None = None) -> Prediction | None:
        """Takes a sample or vector, in the order of `channels` or by name.

        Gives a prediction when it completes a window. Without a time, a sample follows the one before by one period,
        and a vector is timed as it comes.
        """
        row = read_row(values, len(self._places), self._places)
        with self._lock:
            self._check_rate()
            self._advance_to(time_ms)
            runtime.binding_push(self._handle, row, round(self._time_ms or 0))
            runtime.whittle_device_tick(self._handle, _now_ms())
            findings = self._take_findings()
            failure = status_name(runtime.binding_take_failure(self._handle))
        if failure == "buffer":
            raise ValueError("a vector with its names must fit in 64 kB")
        return self._announce(findings)

    def label(self, name: str | None) -> None:
        """Labels what is pushed from now on, or with None stops."""
        text = None if name is None else name.encode()
        if name is not None and (
            not name.strip() or len(name.encode()) > LABEL_BYTES_MAX or re.search("[\0-\x1f]", name)
        ):
            raise ValueError(f"a label must be None, or 1 to {LABEL_BYTES_MAX} bytes without control characters")
        with self._lock:
            if text != self._label:
                runtime.whittle_device_label(self._handle, text)
                self._label = text

    def flush(self, timeout: float | None = None) -> bool:
        """Sends the partial frame, and waits until everything is acknowledged. Gives False after `timeout`."""
        with self._lock:
            runtime.whittle_device_flush(self._handle)
        return self._link.wait(timeout)

    def close(self) -> None:
        """Gives what waits two seconds to leave, reports the device offline, and disconnects."""
        with self._lock:
            runtime.binding_interrupt(self._handle)
            findings = self._take_findings()
        self._link.close(CLOSING_SECONDS)
        self._announce(findings)

    def __enter__(self) -> Device:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_rate(self) -> None:
        if self.model and self._rate and not math.isclose(self.model.rate, self._rate, rel_tol=1e-6):
            raise ValueError(f"the task runs at {self.model.rate:g} Hz. Sample at that rate")

    def _advance_to(self, time_ms: float | None) -> None:
        before_ms, period_ms = self._time_ms, 1000 / (self._rate or math.inf)
        if time_ms is None:
            time_ms = before_ms + period_ms if self._rate and before_ms is not None else _now_ms()
        self._time_ms = time_ms
        # The runtime drops the partial window at the same gap, but knows nothing of states.
        if self._rate and before_ms is not None and not 0 <= time_ms - before_ms <= 2 * period_ms + 25:
            runtime.binding_interrupt(self._handle)

    def _send(self, _: int, topic: bytes, payload: int, size: int) -> bool:
        if not self.online and FLEETING.search(topic.decode()):
            return False
        return self._link.publish(topic.decode(), ctypes.string_at(payload, size))

    def _greet(self) -> None:
        with self._lock:
            runtime.whittle_device_greet(self._handle, _now_ms())

    def _take_chunk(self, payload: bytes) -> None:
        with self._lock:
            outcome = runtime.whittle_device_receive(self._handle, payload, len(payload), _now_ms())
            if outcome == REFUSED:
                logger.warning("a release was refused: %s", status_name(runtime.binding_refusal(self._handle)))
            if outcome != SWAPPED:
                return
            summary = self._summary()
            model = self.model = Model(ctypes.string_at(summary.bytes, summary.size))
        if self._on_release:
            self._on_release(model)

    def _take_mode(self, payload: bytes) -> None:
        with self._lock:
            runtime.whittle_device_receive_mode(self._handle, payload, len(payload))

    def _take_error(self, payload: bytes) -> None:
        logger.warning("the gateway says: %s", runtime.binding_error_text(payload, len(payload)).text())


def _check_options(names: dict[str, str], channels: Sequence[str], rate: float | None, public_key: str) -> None:
    for option, name in names.items():
        if not re.fullmatch(r"[\w.:-]{1,64}", name, re.ASCII):
            raise ValueError(f'{option} must be 1 to 64 letters, digits, "_", "-", "." or ":"')
    count_max = VECTOR_MAX if rate is None else CHANNELS_MAX
    if isinstance(channels, str) or not 0 < len(set(channels)) == len(channels) <= count_max:
        raise ValueError(f"channels must be a list of 1 to {count_max} different names")
    if rate is not None and not 0 < rate < math.inf:
        raise ValueError("rate must be samples a second, above 0")
    if not re.fullmatch(r"\s*[0-9a-fA-F]{64}\s*", public_key):
        raise ValueError("public_key must be the 64 hex digits that `whittle key` prints")
