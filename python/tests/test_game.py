import json
import pickle
import re
import signal
import threading
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import parsheet

COIN = {
    "format": 1,
    "name": "<b>Coin</b>",
    "bet": 1,
    "parameters": {"prize": 1.9},
    "variants": {"mean": {"parameters": {"prize": Fraction(3, 2)}}},
    "grid": {"reels": 1, "rows": 1},
    "symbols": ["HEAD", "BLANK"],
    "reels": {"base": [np.array(["HEAD", "BLANK"])]},
    "wins": {"line": {"type": "lines", "lines": [[1]], "pays": {"HEAD": {np.int64(1): "prize"}}}},
    "stages": {"base": {"reels": "base"}},
}


def rtp(result):
    return result.figure("modes", "base", "rtp")


def test_each_result_is_the_json_of_its_command(model, command):
    game = parsheet.load(model)
    for result, words in [
        (game.analyze(), "analyze"),
        (game.check(), "check"),
        (game.simulate(1e5, seed=7, mode="base"), "simulate --rounds 1e5 --seed 7 --mode base"),
        (game.price("buy", 0.95), "price --mode buy --target-rtp 95%"),
        (game.session(50, bankroll=20, streak=5), "session --rounds 50 --bankroll 20 --streak 5"),
    ]:
        assert result.to_dict() == json.loads(command(*words.split(), model, "--json").stdout)


def test_a_model_is_a_path_a_text_or_a_dict(model):
    from_text = parsheet.from_yaml(model.read_text(), folder=model.parent)
    assert from_text.analyze().to_dict() == parsheet.load(model).analyze().to_dict()
    assert rtp(parsheet.from_dict(COIN).analyze()) == (0.95, "exact", 0)


def test_parameters_and_variants_make_new_games():
    game = parsheet.from_dict(COIN)
    games = [game.with_parameters(prize=0.1 + 0.2), game.with_variant("mean"), game]
    games.append(pickle.loads(pickle.dumps(games[1].with_parameters({"prize": "1/4"}))))
    assert [rtp(game.analyze()).value for game in games] == [0.15, 0.75, 0.95, 0.125]


def test_tables_keep_each_figures_method_and_error(model):
    result = parsheet.load(model).simulate(1e4)
    row = result.to_pandas().loc["base"]
    assert (row.rtp, row.rtp_method, row.rtp_error) == rtp(result)
    assert result.to_pandas("modes", "buy", "bands").probability.sum() == pytest.approx(1)
    assert ("modes", "base", "stages") in result.tables()
    assert all(len(result.to_pandas(*keys)) for keys in result.tables())
    swept = parsheet.from_dict(COIN).sweep("prize", np.linspace(1, 2, 3)).to_pandas()
    assert list(swept.xs("base", level="mode").rtp.items()) == [(1, 0.5), (1.5, 0.75), (2, 1)]


def test_a_notebook_shows_a_page_in_which_text_stays_text():
    result = pickle.loads(pickle.dumps(parsheet.from_dict(COIN).analyze()))
    assert "95.0000%" in result._repr_html_() and "95.0000%" in repr(result)
    assert "&lt;b&gt;Coin" in result.to_html() and "<b>" not in result.to_html() + result._repr_html_()


def test_a_tuned_model_gets_its_sheet(model, tmp_path):
    tuned = tmp_path / "tuned.yaml"
    game = parsheet.from_dict(COIN | {"tune": {"parameters": {"prize": {"step": 0.01}}}})
    assert game.tune(tuned, rtp=0.92).passed
    sheet = parsheet.load(tuned).report(tmp_path / "sheet", rounds=1e4)
    assert sheet.passed and rtp(sheet).value == 0.92
    written = json.loads((tmp_path / "sheet" / "par.json").read_text())
    assert all((tmp_path / "sheet" / chart).exists() for chart in written.pop("charts"))
    assert written == sheet.to_dict()


def test_mistakes_are_exceptions_with_their_places(model):
    model.write_text(model.read_text().replace("play: hold ", "play: hodl "))
    with pytest.raises(parsheet.ParsheetError, match="did you mean `hold`") as raised:
        parsheet.load(model)
    [mistake] = pickle.loads(pickle.dumps(raised.value)).mistakes
    assert model.read_text().splitlines()[mistake.line - 1][mistake.column - 1 :].startswith("hodl")
    game = parsheet.from_dict(COIN)
    for call, cause in [
        (lambda: game.analyze(mode="bse"), "did you mean `base`"),
        (lambda: game.simulate(2.5), "whole number"),
        (lambda: game.with_parameters(price=1).analyze(), "`prize`"),
        (lambda: game.with_parameters(prize=float("nan")).analyze(), "not a number"),
    ]:
        with pytest.raises(parsheet.ParsheetError, match=cause):
            call()


def test_a_long_call_lets_other_threads_run_and_obeys_ctrl_c(model):
    # A shell's background job starts with Ctrl-C ignored, and this call would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can raise the signal only if the call has released the GIL.
    game = parsheet.load(model)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        game.simulate(1e14)


def test_the_command_has_the_programs_exit_status(model, command):
    assert command("check", model, "--variant", "none").returncode == 2
    assert command("--version").stdout.split() == ["parsheet", parsheet.__version__]


def test_the_manuals_first_example_runs(model, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(model.parent)
    names = {}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)  # noqa: S102
    assert rtp(names["result"]).method == "exact"
