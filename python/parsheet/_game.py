"""A loaded model, and the commands."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _cluster, _native
from ._errors import ParsheetError
from ._result import Result
from ._round_player import RoundPlayer
from ._values import Number, Path, exact, plain, whole

if TYPE_CHECKING:
    from distributed import Client


def load(path: Path) -> Game:
    """Reads a model, with the tables that it names; or a folder of outcomes in Stake Engine's format."""
    return Game(os.path.abspath(path), [])


def from_yaml(text: str, folder: Path = ".") -> Game:
    """Reads a model from its text. The files that it names are looked for in `folder`."""
    return Game(os.path.join(os.path.abspath(folder), "<model>"), [text.encode()])


def from_dict(model: Mapping[str, Any], folder: Path = ".") -> Game:
    """Reads a model from the data that its YAML would hold."""
    return from_yaml(json.dumps(plain(model), indent=2, ensure_ascii=False), folder)


def _rounds_of_cluster(rounds: float | None, *only_local: object) -> int:
    count = whole(rounds, "rounds")
    if count is None or any(option is not None for option in only_local):
        raise ParsheetError("a cluster needs `rounds`, and takes no `threads`, `precision`, `checkpoint` or `shard`")
    return count


class Game:
    """A model that has been read and checked. It never changes, and it can be pickled with its files.

    Each method is the command of that name, and its keywords are that command's flags.
    """

    def __init__(self, path: str, files: list[bytes]) -> None:
        self._path, self._game = path, _native.Game(path, files)
        self._terms: dict[str, Any] = {"parameters": []}

    def with_parameters(self, values: Mapping[str, Number] | None = None, /, **more: Number) -> Game:
        """This game, with these values for some of its `parameters`."""
        new = {name: exact(value) for name, value in {**(values or {}), **more}.items()}
        return self._with(parameters=list((dict(self._terms["parameters"]) | new).items()))

    def with_variant(self, name: str) -> Game:
        """One of its `variants`."""
        return self._with(variant=str(name))

    def with_strategy(self, name: str) -> Game:
        """This game, played by one of its `strategies`."""
        return self._with(strategy=str(name))

    def check(self, *, profiles: Iterable[Path] = (), rounds: float | None = None, seed: int = 1) -> Result:
        """Lists design findings, and holds the game against its targets and these profiles."""
        return self._run("check", profiles=_several(profiles), rounds=rounds, seed=seed)

    def analyze(
        self,
        *,
        mode: str | None = None,
        exact_only: bool = False,
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
        effort: float = 1.0,
        precision: Number | None = None,
        checkpoint: Path | None = None,
        shard: tuple[int, int] | None = None,
        client: Client | None = None,
    ) -> Result:
        """Exact figures. What is out of exact reach is sampled, with the effort of `rounds` or to a `precision`.

        On a Dask `client`'s cluster, the result is the same as here.
        """
        terms = {"mode": mode, "seed": seed, "effort": effort}
        if client is None or exact_only:
            split = {"precision": exact(precision), "checkpoint": checkpoint, "shard": shard, "threads": threads}
            return self._run("analyze", exact_only=exact_only, rounds=rounds, **split, **terms)
        count = _rounds_of_cluster(rounds, threads, precision, checkpoint, shard)
        return _cluster.analyze(self, client, count, terms)

    def simulate(
        self,
        rounds: float | None = None,
        *,
        mode: str | None = None,
        seed: int = 1,
        stream: int | None = None,
        threads: int | None = None,
        precision: Number | None = None,
        checkpoint: Path | None = None,
        shard: tuple[int, int] | None = None,
        client: Client | None = None,
    ) -> Result:
        """Plays every round in full. On a Dask `client`'s cluster, the result is the same as here."""
        terms = {"mode": mode, "seed": seed, "stream": stream}
        if client is None:
            split = {"precision": exact(precision), "checkpoint": checkpoint, "shard": shard, "threads": threads}
            return self._run("simulate", rounds=rounds, **split, **terms)
        count = _rounds_of_cluster(rounds, threads, precision, checkpoint, shard)
        return _cluster.simulate(self, client, count, terms)

    def merge(self, shards: Iterable[Path]) -> Result:
        """What `simulate` or `analyze` would have given in one piece, from the files of all its shards."""
        return self._run("merge", shards=_several(shards))

    def focus(
        self,
        label: str,
        *,
        precision: Number = "1%",
        mode: str | None = None,
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
    ) -> Result:
        """Estimates a rare labelled pay, or `max_win`, until its relative standard error is `precision`."""
        terms = {"mode": mode, "rounds": rounds, "seed": seed, "threads": threads}
        return self._run("focus", label=label, precision=exact(precision), **terms)

    def report(
        self,
        out: Path,
        *,
        mode: str | None = None,
        profiles: Iterable[Path] = (),
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
        effort: float = 1.0,
        compare: Game | Iterable[Game] = (),
    ) -> Result:
        """Analyzes, simulates and reconciles, and writes the PAR sheet to the folder `out`."""
        terms = {"mode": mode, "rounds": rounds, "seed": seed, "threads": threads, "effort": effort}
        others = [_as_written(other, "a game in `compare`") for other in _several(compare)]
        return self._run("report", *others, out=out, profiles=_several(profiles), **terms)

    def price(
        self,
        mode: str,
        target_rtp: Number,
        *,
        price: Number | None = None,
        parameter: str | None = None,
        rounds: float | None = None,
        seed: int = 1,
    ) -> Result:
        """Prices a bought mode. With `price`, it keeps that and solves the mode's entry weights, or a `parameter`."""
        kept = {"price": exact(price), "parameter": parameter}
        return self._run("price", mode=mode, target_rtp=exact(target_rtp), rounds=rounds, seed=seed, **kept)

    def session(
        self,
        rounds: float,
        *,
        mode: str | None = None,
        bankroll: Number | None = None,
        stop_loss: Number | None = None,
        take_profit: Number | None = None,
        streak: int | None = None,
        risk: Number | None = None,
        confidence: Number | None = None,
        stake: Number | None = None,
        sessions: float | None = None,
        out: Path | None = None,
        seed: int = 1,
    ) -> Result:
        """What so many rounds feel like, to the player and to the house."""
        return self._run(
            "session",
            length=whole(rounds, "rounds"),
            mode=mode,
            bankroll=exact(bankroll),
            stop_loss=exact(stop_loss),
            take_profit=exact(take_profit),
            streak=whole(streak, "streak"),
            risk=exact(risk),
            confidence=exact(confidence),
            stake=exact(stake),
            sessions=whole(sessions, "sessions"),
            out=out,
            seed=seed,
        )

    def tune(
        self,
        out: Path,
        *,
        rtp: Number | Iterable[Number] = (),
        targets: Mapping[str, Number] | None = None,
        mode: str | None = None,
        overwrite: bool = False,
        versions: Number | Iterable[Number] = (),
        time: float | None = None,
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
    ) -> Result:
        """Writes the model to `out`, with what it marks moved until these targets hold, or else its own.

        Each of `versions` is an RTP to add a variant for. After `time` seconds, the best design so far is written.
        """
        rtps = [exact(each) for each in _several(rtp)]
        aims = [f"{figure}={exact(value)}" for figure, value in (targets or {}).items()]
        terms = {"mode": mode, "rounds": rounds, "seed": seed, "threads": threads}
        more = {"versions": [exact(each) for each in _several(versions)], "seconds": time}
        return self._run("tune", out=out, rtps=rtps, targets=aims, overwrite=overwrite, **more, **terms)

    def sweep(
        self,
        parameter: str,
        values: Iterable[Number],
        *,
        mode: str | None = None,
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
    ) -> Result:
        """The figures with one of the model's parameters at each of these values."""
        terms = {"mode": mode, "rounds": rounds, "seed": seed, "threads": threads}
        return self._run("sweep", parameter=parameter, values=[exact(value) for value in _several(values)], **terms)

    def worth(self, *, mode: str | None = None, rounds: float | None = None, seed: int = 1) -> Result:
        """What one more credit on each pay, and one more of each symbol on each reel, adds to the RTP."""
        return self._run("worth", mode=mode, rounds=rounds, seed=seed)

    def diff(self, other: Game, *, mode: str | None = None, rounds: float | None = None, seed: int = 1) -> Result:
        """What has changed from this game to `other`, which may have a variant, parameters or a strategy."""
        before = _as_written(self, "the earlier game of a diff")._with(**other._terms)
        return before._run("diff", other, mode=mode, rounds=rounds, seed=seed)

    def share(self, out: Path, *, mode: str | None = None, rounds: float | None = None, seed: int = 1) -> Result:
        """Writes one HTML file in which the game can be played offline."""
        return self._run("share", out=out, mode=mode, rounds=rounds, seed=seed)

    def play(
        self,
        *,
        find: str | None = None,
        stops: Iterable[Iterable[int]] = (),
        mode: str | None = None,
        rounds: float | None = None,
        seed: int = 1,
    ) -> Result:
        """Rounds step by step: from the seed, with a list of `stops` for each first spin, or found by a condition."""
        forced = [[whole(stop, "a stop") for stop in _several(spin)] for spin in stops]
        return self._run("play", find=find, stops=forced, mode=mode, rounds=rounds, seed=seed)

    def vectors(self, out: Path, *, mode: str | None = None, rounds: float | None = None, seed: int = 1) -> Result:
        """Writes test vectors for a game server, as JSON Lines."""
        return self._run("vectors", out=out, mode=mode, rounds=rounds, seed=seed)

    def verify(
        self,
        log: Path,
        *,
        mode: str | None = None,
        first_stop: int = 1,
        stake: Number | None = None,
        frequencies: bool = False,
    ) -> Result:
        """Replays a server's log, or an exported folder, by the model's rules."""
        terms = {"first_stop": whole(first_stop, "first_stop"), "stake": exact(stake), "frequencies": frequencies}
        return self._run("verify", log=log, mode=mode, **terms)

    def export(
        self,
        out: Path,
        *,
        to: Literal["stake", "json"],
        rtp: Number | Mapping[str, Number] | None = None,
        analysis: Path | None = None,
        mode: str | None = None,
        rounds: float | None = None,
        seed: int = 1,
        threads: int | None = None,
    ) -> Result:
        """Writes outcomes for Stake Engine, or the game as JSON. `rtp` is that signed off, or that of each mode."""
        terms = {"out": out, "mode": mode, "rounds": rounds, "seed": seed, "threads": threads}
        if to == "json" and rtp is None and analysis is None:
            return self._run("export_to_json", **terms)
        if to != "stake":
            raise ParsheetError('`to` is "stake" or "json", and only "stake" takes `rtp` or `analysis`')
        given = rtp.items() if isinstance(rtp, Mapping) else [(None, rtp)]
        rtps = [(name, exact(own)) for name, own in given if own is not None]
        return self._run("export_to_stake", rtps=rtps, analysis=analysis, **terms)

    def monitor(
        self,
        log: Path | None = None,
        *,
        rounds: float | None = None,
        rtp: Number | None = None,
        mode: str | None = None,
        false_alarms: Number = "1%",
    ) -> Result:
        """Whether live play has paid as the model says: that in a `log`, or so many `rounds` that returned `rtp`."""
        if (rounds is None) != (rtp is None) or (log is None) == (rtp is None):
            raise ParsheetError("give either a log, or both `rounds` and `rtp`")
        totals = None if rtp is None else (whole(rounds, "rounds"), exact(rtp))
        return self._run("monitor", log=log, totals=totals, mode=mode, false_alarms=exact(false_alarms))

    def round_player(self) -> RoundPlayer:
        """A player of single rounds, for a game server."""
        return RoundPlayer(self._game.round_player(json.dumps(self._terms)))

    def _with(self, **terms: Any) -> Game:
        game = copy.copy(self)
        game._terms = self._terms | terms
        return game

    def _run(self, command: str, /, *others: Game, **arguments: Any) -> Result:
        counts = {name: whole(arguments.get(name), name) for name in ("rounds", "seed", "threads")}
        request = {"command": command} | self._terms | arguments | counts
        return Result(self._game.run(json.dumps(request, default=os.fspath), [other._game for other in others]))

    def __copy__(self) -> Game:
        game = object.__new__(Game)
        vars(game).update(vars(self))
        return game

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self._path, self._game.files), {"_terms": self._terms}

    def __repr__(self) -> str:
        return f"<parsheet.Game {self._path}>"


def _as_written(game: Game, what: str) -> Game:
    if any(game._terms.values()):
        raise ParsheetError(f"{what} is taken as it is written, so it can't have a variant, parameters or a strategy")
    return game


def _several(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
