"""A simulation in shards, on a Dask cluster."""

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


class Game(Protocol):
    """The commands of a game that a cluster needs."""

    @property
    def simulate(self) -> Callable[..., Result]: ...

    def merge(self, shards: list[Path], /) -> Result: ...


def _hold(game: Game) -> Game:
    return game


def _play(shard: int, game: Game, shards: int, terms: dict[str, Any]) -> bytes:
    with TemporaryDirectory() as folder:
        file = Path(folder, "shard.json")
        game.simulate(**terms, threads=1, shard=(shard, shards), checkpoint=file)
        return file.read_bytes()


def simulate(game: Game, client: Client, rounds: int, mode: str | None, seed: int) -> Result:
    from distributed import as_completed

    # A mistake in the request shows here, and not on every worker.
    game.simulate(min(rounds, 1), mode=mode, seed=seed, threads=1)
    busy = min(SHARDS_PER_THREAD * max(sum(client.nthreads().values()), 4), rounds // FEWEST_ROUNDS)
    shards = min(max(busy, rounds // MOST_ROUNDS, 1), MOST_SHARDS)
    # Unlike scattered data, a task's result is made again if its worker dies.
    held = client.submit(_hold, game, pure=False)
    terms = {"rounds": rounds, "mode": mode, "seed": seed}
    futures = client.map(_play, range(1, shards + 1), game=held, shards=shards, terms=terms, pure=False)
    try:
        with TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.json") for number in range(shards)]
            for file, future in zip(files, as_completed(futures), strict=True):
                file.write_bytes(future.result())
                future.release()
            return game.merge(files)
    finally:
        client.cancel([*futures, held])
