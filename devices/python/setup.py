"""Compiles the C runtime into a library that the package loads with ctypes."""

from pathlib import Path

from setuptools import Extension, setup

# `whittle export --python` copies the runtime here. In a clone it is the neighbouring folder.
RUNTIME = Path("runtime") if Path("runtime").is_dir() else Path("../c/src")

# Room for any model that the format allows.
LIMITS = {
    "FEATURES_MAX": 8192,
    "CHANNELS_MAX": 64,
    "RANK_MAX": 255,
    "REJECT": 1,
    "MIXTURES": 1,
    "COMPONENTS_MAX": 64,
    "PART_MAX": 8192,
    "STATES": 1,
    "EVENTS": 1,
    "EVENT_CLASSES_MAX": 254,
}

setup(
    ext_modules=[
        Extension(
            "whittle_edge._runtime",
            sources=["binding.c", *sorted(str(path) for path in RUNTIME.glob("*.c"))],
            include_dirs=[str(RUNTIME)],
            define_macros=[(f"WHITTLE_{name}", str(value)) for name, value in LIMITS.items()],
            libraries=["m"],
            extra_compile_args=["-std=c99", "-ffp-contract=off", "-g0"],
        )
    ]
)
