"""What a command gives back."""

from __future__ import annotations

import html
import json
import math
from collections.abc import Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native

if TYPE_CHECKING:
    import pandas as pd

Key = str | int


class Figure(NamedTuple):
    """A number that says how it was got. `error` is a proven bound or a standard error, and 0 if it is exact.

    It is infinite where a horizon cut the figure off, so that the figure is known only to be over `value`.
    """

    value: float
    method: Literal["exact", "bounded", "simulated"]
    error: float


def _figure(node: Any) -> Figure | None:
    if not (isinstance(node, dict) and isinstance(node.get("method"), str) and "value" in node):
        return None
    value = math.inf if node["value"] is None else node["value"]
    error = math.inf if node.get("over") else node.get("error_bound") or node.get("std_error") or 0.0
    return Figure(value, node["method"], error)


def _children(node: Any) -> list[tuple[Any, Any]]:
    if isinstance(node, list):
        return list(enumerate(node))
    return list(node.items()) if isinstance(node, dict) and _figure(node) is None else []


def _cells(row: Any) -> dict[str, Any]:
    """A figure keeps its method and its error beside it. What is nested deeper is a table of its own."""
    if figure := _figure(row):
        return figure._asdict()
    cells: dict[str, Any] = {}
    for name, node in _children(row):
        if figure := _figure(node):
            cells |= {str(name): figure.value, f"{name}_method": figure.method, f"{name}_error": figure.error}
        elif not isinstance(node, dict | list):
            cells[str(name)] = node
    return cells


def _tables(node: Any, keys: tuple[Key, ...]) -> Iterator[tuple[Key, ...]]:
    children = _children(node)
    if children and all(_cells(row) for _, row in children):
        yield keys
    for key, child in children:
        yield from _tables(child, (*keys, key))


class Result:
    """The result of a command. It prints as the terminal shows it, and is a page in a notebook."""

    def __init__(self, answer: _native.Answer | SimpleNamespace) -> None:
        self._answer = answer

    @property
    def passed(self) -> bool:
        """False if the reconciliation failed, or a target or a precision was not met."""
        return self._answer.passed

    def to_dict(self) -> dict[str, Any]:
        """The document that the command prints with `--json`."""
        return dict(json.loads(self._answer.json))

    def to_html(self) -> str:
        """A page that needs no other file."""
        return self._answer.html

    def figure(self, *keys: Key) -> Figure:
        """The figure at these keys of the document, as in `figure("modes", "base", "rtp")`."""
        if figure := _figure(self._at(keys)):
            return figure
        raise KeyError(f"what is at {keys} is not a figure")

    def tables(self) -> list[tuple[Key, ...]]:
        """The keys of each table, for `to_pandas`."""
        return [keys for keys in _tables(self._document, ()) if keys[:1] != ("names",)]

    def to_pandas(self, *keys: Key) -> pd.DataFrame:
        """The table at these keys, as in `to_pandas("modes", "base", "bands")`; by default, the first there is.

        A sweep's default has a row for each value and mode.
        """
        import pandas as pd

        if not keys and "points" in self._document:
            name = self._document["parameter"]
            points = [(point["parameters"][name], point["modes"]) for point in self._document["points"]]
            index = pd.MultiIndex.from_tuples([(value, mode) for value, modes in points for mode in modes])
            table = [_cells(figures) for _, modes in points for figures in modes.values()]
            return pd.DataFrame(table, index=index.set_names([name, "mode"]))
        keys = keys or next(iter(self.tables()), ())
        rows = [(key, cells) for key, row in _children(self._at(keys)) if (cells := _cells(row))]
        if not rows:
            raise KeyError(f"what is at {keys} is not a table; `tables()` lists them")
        return pd.DataFrame([cells for _, cells in rows], index=[key for key, _ in rows])

    @cached_property
    def _document(self) -> dict[str, Any]:
        return self.to_dict()

    def _at(self, keys: tuple[Key, ...]) -> Any:
        node: Any = self._document
        for key in keys:
            children = dict(_children(node))
            if key not in children:
                raise KeyError(f"there is no {key!r} here; choose from {list(children)}")
            node = children[key]
        return node

    def __repr__(self) -> str:
        return self._answer.text

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's leave each other alone.
        page = html.escape(self.to_html())
        style = "width: 100%; height: 36em; border: 0; resize: vertical"
        return f'<div><iframe title="parsheet" style="{style}" srcdoc="{page}"></iframe></div>'

    def __reduce__(self) -> tuple[Any, ...]:
        parts = {name: getattr(self._answer, name) for name in ("json", "text", "html", "passed")}
        return Result, (SimpleNamespace(**parts),)
