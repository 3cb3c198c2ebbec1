"""Slot and feature math from a YAML model: exact figures, fast simulation, prices, sessions and PAR sheets."""

from ._errors import Mistake, ParsheetError
from ._game import Game, from_dict, from_yaml, load
from ._native import __version__
from ._project import bundled_models, init, schema, strips
from ._result import Figure, Result
from ._round_player import Decision, PlayedRound, RoundPlayer

__all__ = [
    "Decision",
    "Figure",
    "Game",
    "Mistake",
    "ParsheetError",
    "PlayedRound",
    "Result",
    "RoundPlayer",
    "__version__",
    "bundled_models",
    "from_dict",
    "from_yaml",
    "init",
    "load",
    "schema",
    "strips",
]
