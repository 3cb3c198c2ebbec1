import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import parsheet


@pytest.fixture(scope="module")
def client():
    terms = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **terms) as cluster, Client(cluster) as client:
        yield client


def test_workers_need_no_shared_disk(client, model):
    game = parsheet.load(model)
    shutil.rmtree(model.parent)
    far, near = (game.simulate(3e5, mode="base", seed=3, client=where) for where in (client, None))
    assert far.to_dict() == near.to_dict()
    with pytest.raises(parsheet.ParsheetError, match="no mode"):
        game.simulate(3e5, mode="none", client=client)


def test_a_game_with_state_and_a_variant_is_the_same_too(client, command, tmp_path):
    for name, change in [("meter", lambda game: game), ("expanding-symbol", lambda game: game.with_variant("rtp94"))]:
        command("init", tmp_path / name, "--from", name, check=True)
        game = change(parsheet.load(tmp_path / name / "game.yaml"))
        assert game.simulate(3e5, client=client).to_dict() == game.simulate(3e5).to_dict()


def test_an_estimate_is_the_same_too(client, command, tmp_path):
    command("init", tmp_path, "--from", "adding-multipliers", check=True)
    game = parsheet.load(tmp_path / "game.yaml")
    far, near = (
        game.analyze(rounds=2e5, mode="base", effort=0.001, client=where).to_dict() for where in (client, None)
    )
    assert far == near
    assert any("weighted rounds" in note for note in far["modes"]["base"]["notes"])


def test_games_and_results_travel(client, model):
    game = parsheet.load(model)
    [far] = client.gather(client.map(lambda game: game.analyze(threads=1), [game]))
    assert far.to_dict() == game.analyze().to_dict()


def test_a_worker_may_be_killed_midway(client, model):
    def playing():
        return [worker for worker, keys in client.processing().items() if any("play" in str(key) for key in keys)]

    def seconds(rounds):
        started = time.perf_counter()
        game.simulate(rounds, mode="base", threads=1)
        return time.perf_counter() - started

    game, processes = parsheet.load(model), client.run(os.getpid)
    # Long enough to be caught at it, however well this build is optimised.
    rounds = next(rounds for rounds in (5e5, 3e6, 2e7, 1e8, 1e9) if seconds(rounds / 5) > 0.2)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(game.simulate, rounds, mode="base", seed=5, client=client)
        while not (busy := playing()):
            assert not run.done()
            time.sleep(0.01)
        os.kill(processes[busy[0]], signal.SIGKILL)
        assert not run.done()
        assert run.result().to_dict() == game.simulate(rounds, mode="base", seed=5).to_dict()
