"""Bad input."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """One mistake, with its place if it has one."""

    message: str
    help: str | None
    file: str | None
    line: int | None
    column: int | None


class ParsheetError(ValueError):
    """Mistakes in a model, or in what was asked of it. Its text is what the command would print."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def mistakes(self) -> list[Mistake]:
        if len(self.args) < 2:
            return [Mistake(str(self), None, None, None, None)]
        return [Mistake(**mistake) for mistake in json.loads(self.args[1])["errors"]]
