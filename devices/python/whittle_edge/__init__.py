"""Runs Whittle's models, and is a device of its gateway. The computing is done by the C runtime."""

from ._stream import Change, Event, ModelError, Prediction
from .device import Device
from .model import Model, load_model

__all__ = ["Change", "Device", "Event", "Model", "ModelError", "Prediction", "load_model"]
