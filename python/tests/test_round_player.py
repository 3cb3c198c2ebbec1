import json
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import parsheet

ROOT = Path(__file__).parents[2]
DICE = "{format: 1, name: Dice, game: dice, sides: 100, return: 99%, under: 50}"


@pytest.mark.parametrize("name", ["gamble", "meter"])
def test_the_example_server_writes_a_log_that_agrees(name, command, tmp_path):
    model, log = ROOT / "models" / f"{name}.yaml", tmp_path / "log.jsonl"
    with log.open("w") as file:
        subprocess.run([sys.executable, ROOT / "examples" / "server.py", model, "100"], stdout=file, check=True)
    result = json.loads(command("verify", model, log, "--json", check=True).stdout)
    assert (result["rounds"], result["agreed"]) == (100, 100)


def test_a_round_waits_for_its_decision_and_can_be_replayed():
    player, source = parsheet.load(ROOT / "models" / "gamble.yaml").round_player(), random.Random(1).randrange
    waiting = next(played for played in (player.play("base", source) for _ in range(200)) if played.decision)
    assert waiting.decision == parsheet.Decision("offer", ["collect", "double"])
    assert (waiting.win, waiting.state_after) == (0, None)
    over = player.resume(waiting.to_json(), "collect", source)
    assert over.win > 0
    assert over.decision is None
    assert player.replay(over).events == over.events


def test_a_win_is_exact_and_a_failing_source_is_not_hidden():
    player = parsheet.from_yaml(DICE).round_player()
    assert [player.play("base", lambda _, roll=roll: roll).win for roll in (49, 50)] == [Fraction("1.98"), 0]
    with pytest.raises(ZeroDivisionError):
        player.play("base", lambda bound: bound // 0)
    with pytest.raises(parsheet.ParsheetError, match="below 100"):
        player.play("base", lambda bound: bound)
