"""The commands that need no model."""

from __future__ import annotations

import os
from typing import Any

from . import _native
from ._result import Result
from ._values import Path


def _run(*arguments: str) -> Result:
    return Result(_native.answer(["parsheet", *arguments]))


def init(folder: Path = ".", *, model: Path | None = None, excel: bool = False) -> Result:
    """Starts a project from a bundled `model`. With `excel` its tables go in a workbook, and it may be any model."""
    flags = [*([] if model is None else [f"--from={os.fspath(model)}"]), *(["--excel"] if excel else [])]
    return _run("init", *flags, "--", os.fspath(folder))


def bundled_models() -> list[str]:
    """The names of the models that `init` can start from."""
    return list(_run("init", "--list").to_dict()["models"])


def strips(order: Path, out: Path | None = None, *, seed: int = 1) -> Result:
    """Builds the strips that the YAML file `order` describes."""
    return _run(
        "strips", f"--seed={seed}", *([] if out is None else [f"--out={os.fspath(out)}"]), "--", os.fspath(order)
    )


def schema() -> dict[str, Any]:
    """The JSON Schema of a model."""
    return _run("schema").to_dict()
