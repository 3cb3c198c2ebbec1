"""Playing a game's rounds one at a time, as a game server does."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from . import _native

Random = Callable[[int], int]
"""Given a bound, it returns each whole number from 0 up to but not including it with the same chance."""


@dataclass(frozen=True)
class Decision:
    """A choice that the player has yet to make. A cell is `reel,row`, and a reel or a win is its number."""

    choice: str
    options: list[str]


class PlayedRound:
    """A round that is over, or that waits for a decision."""

    def __init__(self, line: str, win: str) -> None:
        self._line, self._win, self._data = line, Fraction(win), json.loads(line)

    @property
    def win(self) -> Fraction:
        """What the round is paid, in bets, after the cap and any rounding. It is 0 until the round is over."""
        return self._win

    @property
    def decision(self) -> Decision | None:
        """The decision that the round waits for, or `None` if it is over."""
        pending = self._data.get("pending")
        return Decision(pending["choice"], pending["options"]) if pending else None

    @property
    def events(self) -> list[dict[str, Any]]:
        """What has happened so far, as the `steps` of a vector."""
        return list(self._data["steps"])

    @property
    def state_after(self) -> dict[str, Any] | None:
        """What the next round starts from, or `None` until this one is over."""
        return None if self.decision else dict(self._data.get("state_after", {}))

    def to_json(self) -> str:
        """The round as one line of JSON. Once the round is over, the line can go in a log for `parsheet verify`."""
        return self._line

    def __repr__(self) -> str:
        return f"<parsheet.PlayedRound {self.decision or f'win {self.win}'}>"


class RoundPlayer:
    """Plays rounds by the same plain rules that `verify` checks against, with the caller's random numbers.

    It keeps nothing between calls. `Game.round_player` makes one.
    """

    def __init__(self, player: _native.RoundPlayer) -> None:
        self._player = player

    def play(self, mode: str, random: Random, state: Mapping[str, Any] | None = None) -> PlayedRound:
        """Starts a round from a state, or from a reset, and plays it to its end or to its first decision."""
        return PlayedRound(*self._player.play(mode, json.dumps(dict(state or {})), random))

    def play_picks(self, mode: str, picks: Iterable[int], random: Random) -> PlayedRound:
        """Plays the player's own numbers in keno, or their tiles in mines or a tower, counted from 1."""
        return PlayedRound(*self._player.play_picks(mode, list(picks), random))

    def resume(self, played: PlayedRound | str, option: str, random: Random) -> PlayedRound:
        """Takes one option of the decision that a round waits for, and plays on. The round may be its stored JSON."""
        return PlayedRound(*self._player.resume(_line(played), option, random))

    def replay(self, played: PlayedRound | str) -> PlayedRound:
        """Plays a round, or a line of a log, again from its choices. Nothing is drawn."""
        return PlayedRound(*self._player.replay(_line(played)))


def _line(played: PlayedRound | str) -> str:
    return played if isinstance(played, str) else played.to_json()
