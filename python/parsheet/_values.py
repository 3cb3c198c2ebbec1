"""Python's values as the library takes them."""

import operator
from decimal import Decimal
from fractions import Fraction
from os import PathLike, fspath
from typing import Any

from ._errors import ParsheetError

Number = int | float | str | Fraction | Decimal
Path = str | PathLike[str]


def exact(number: Number | None) -> str | None:
    """A float counts as it is printed, so 0.96 is 96/100. So does 0.1 + 0.2, to 15 digits."""
    if isinstance(number, float):
        return format(Decimal(f"{number:.15g}"), "f")
    return None if number is None else str(number)


def whole(number: float | None, name: str) -> int | None:
    """A count, which may be written as 1e9."""
    if number is None:
        return None
    count = int(number) if isinstance(number, float) and number.is_integer() else number
    try:
        if 0 <= operator.index(count) < 2**64:  # type: ignore[arg-type]
            return int(count)
    except TypeError:
        pass
    raise ParsheetError(f"`{name}` must be a whole number of 0 or more, and not {number!r}")


def plain(value: Any) -> Any:
    """A model's data with nothing in it that JSON lacks. Arrays and series count as lists."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if hasattr(value, "items"):
        entries = {str(plain(key)): plain(entry) for key, entry in value.items()}
        if len(entries) < len(value.keys()):
            raise ParsheetError(f"two of these keys are the same as text: {list(value.keys())}")
        return entries
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, float | Fraction | Decimal):
        return exact(value)
    return fspath(value) if isinstance(value, PathLike) else value
