"""The compiled runtime, and the types of the functions that are called in it. binding.c is the other end."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_float, c_int, c_size_t, c_uint8, c_uint16, c_uint32, c_void_p
from importlib.util import find_spec
from typing import Any

# whittle_outcome_t
SWAPPED, REFUSED = 3, 4

Report = ctypes.CFUNCTYPE(None, c_int, c_void_p, c_size_t, c_uint8, c_uint32)
Publish = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p, c_size_t)
Verify = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, c_void_p)


class Bytes(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]

    def text(self) -> str:
        return ctypes.string_at(self.data, self.size).decode(errors="replace")


class Identity(Structure):
    _fields_ = [(name, c_char_p) for name in ("prefix", "task", "profile", "device")]


class Trust(Structure):
    _fields_ = [("verify", Verify), ("public_key", c_char_p), ("model", c_char_p), ("model_size", c_size_t)]


class Summary(Structure):
    _fields_ = [
        ("bytes", c_void_p),
        *[(name, c_uint32) for name in ("size", "release", "width", "window", "hop", "class_count", "column_count")],
        ("rate", c_float),
    ]


_SIGNATURES: dict[str, list[Any]] = {
    "binding_new": [c_void_p, Report],
    "binding_free": [None, c_void_p],
    "binding_open_model": [c_int, c_void_p, c_char_p, c_size_t],
    "binding_open_device": [
        *[c_int, c_void_p, POINTER(Identity), POINTER(c_char_p), c_uint16],
        *[c_float, POINTER(Trust), Publish, c_uint32],
    ],
    "binding_push": [None, c_void_p, POINTER(c_float), c_uint32],
    "binding_interrupt": [None, c_void_p],
    "binding_summary": [Summary, c_void_p],
    "binding_class_name": [Bytes, c_void_p, c_size_t],
    "binding_column_name": [Bytes, c_void_p, c_size_t],
    "binding_column_index": [c_uint16, c_void_p, c_size_t],
    "binding_refusal": [c_int, c_void_p],
    "binding_take_failure": [c_int, c_void_p],
    "binding_error_text": [Bytes, c_char_p, c_size_t],
    "whittle_device_greet": [None, c_void_p, c_uint32],
    "whittle_device_tick": [None, c_void_p, c_uint32],
    "whittle_device_receive": [c_int, c_void_p, c_char_p, c_size_t, c_uint32],
    "whittle_device_receive_mode": [None, c_void_p, c_char_p, c_size_t],
    "whittle_device_label": [None, c_void_p, c_char_p],
    "whittle_device_flush": [None, c_void_p],
    "whittle_status_name": [c_char_p, c_int],
}


def _load() -> ctypes.CDLL:
    spec = find_spec(f"{__package__}._runtime")
    if spec is None:
        raise ImportError("the C runtime is not compiled. Install this package with pip, and leave its folder")
    library = ctypes.CDLL(spec.origin)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


runtime = _load()


def status_name(status: int) -> str:
    return str(runtime.whittle_status_name(status).decode())
