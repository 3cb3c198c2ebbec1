"""A simulation or an analysis in shards, on a Dask cluster."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from collections.abc import Callable

    from distributed import Client

    from ._result import Result

# Enough shards to keep every thread busy and to lose little with a worker, but none so small that loading dominates.
SHARDS_PER_THREAD = 8
FEWEST_ROUNDS = 100_000
MOST_ROUNDS = 200_000_000
MOST_SHARDS = 20_000
# An estimate is played in so many groups, and a shard needs at least one.
GROUPS = 64


class Game(Protocol):
    """The commands of a game that a cluster needs."""

    @property
    def simulate(self) -> Callable[..., Result]: ...

    @property
    def analyze(self) -> Callable[..., Result]: ...

    def merge(self, shards: list[Path], /) -> Result: ...


def _hold(game: Game) -> Game:
    return game


def _play(shard: int, game: Game, command: str, shards: int, terms: dict[str, Any]) -> bytes:
    with TemporaryDirectory() as folder:
        file = Path(folder, "shard.json")
        getattr(game, command)(**terms, threads=1, shard=(shard, shards), checkpoint=file)
        return file.read_bytes()


def _threads(client: Client) -> int:
    return max(sum(client.nthreads().values()), 4)


def simulate(game: Game, client: Client, rounds: int, terms: dict[str, Any]) -> Result:
    # A mistake in the request shows here, and not on every worker.
    game.simulate(min(rounds, 1), **terms, threads=1)
    busy = min(SHARDS_PER_THREAD * _threads(client), rounds // FEWEST_ROUNDS)
    shards = min(max(busy, rounds // MOST_ROUNDS, 1), MOST_SHARDS)
    return _in_shards(game, client, "simulate", shards, {"rounds": rounds, **terms})


def analyze(game: Game, client: Client, rounds: int, terms: dict[str, Any]) -> Result:
    game.analyze(rounds=min(rounds, 1), **terms, threads=1)
    # Every shard solves the game and runs the pilot for itself, so each thread gets only one.
    shards = max(min(_threads(client), GROUPS, rounds // FEWEST_ROUNDS), 1)
    return _in_shards(game, client, "analyze", shards, {"rounds": rounds, **terms})


def _in_shards(game: Game, client: Client, command: str, shards: int, terms: dict[str, Any]) -> Result:
    from distributed import as_completed

    # Unlike scattered data, a task's result is made again if its worker dies.
    held = client.submit(_hold, game, pure=False)
    numbers = range(1, shards + 1)
    futures = client.map(_play, numbers, game=held, command=command, shards=shards, terms=terms, pure=False)
    try:
        with TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.json") for number in range(shards)]
            for file, future in zip(files, as_completed(futures), strict=True):
                file.write_bytes(future.result())
                future.release()
            return game.merge(files)
    finally:
        client.cancel([*futures, held])
