//! Instant games and their families, from the model to the server.

use super::*;
use std::fs;

const KENO: &str = "game: keno, balls: 40, drawn: 10, picks: 10, pays: [0, 0, 0, 1.4, 2.25, 4.5, 8, 17, 50, 80, 100]";
const MINES: &str = "game: mines, tiles: 25, mines: 3, cash_out_after: 5, return: 99%, round_payout: {down: 2}";
const PLINKO: &str = "game: plinko, symmetric: true, rows: 16, pays: [1000, 130, 26, 9, 4, 2, 0.2, 0.2, 0.2]";

/// Small games of every kind, each with the RTP of its last setting as it is worked out by hand.
const SMALL: [(&str, f64); 10] = [
    ("game: keno, balls: 5, drawn: 2, settings: {picks: 1..2}, pays: {1: [0, 2.4], 2: [0, 0.5, 6]}", 0.9),
    ("game: dice, sides: 6, return: 90%, round_payout: {down: 1}, settings: {under: [1, 4]}", 1.3 * 4.0 / 6.0),
    ("game: wheel, segments: 10, pays: {1.5: 1, 1.2: 7}", 0.99),
    ("game: scratch, tickets: 100, max_win: 20, pays: {1: 30, 50: 1}", 0.5),
    ("game: mines, tiles: 4, mines: 1, return: 90%, max_win: 2, at_cap: play_on", 0.5),
    ("game: tower, floors: 2, tiles: 3, traps: 1, return: 98%, round_payout: {down: 1}", 2.2 * 4.0 / 9.0),
    ("game: road, lanes: 3, survive: [90%, 80%, 50%], pays: [1.1, 1.3, 2.7]", 0.972),
    ("game: limbo, return: 98%, round_point: {down: 2}, settings: {target: [2, 10]}", 0.98),
    ("game: plinko, rows: 2, pays: [1.55, 0.26, 1.55], round_win: {nearest: 1}", 0.95),
    ("game: hilo, ranks: 4, return: 90%, modes: {base: {button: 2, calls: 2}}", 0.9),
];

fn project(keys: &str) -> (tempfile::TempDir, PathBuf, PathBuf) {
    handover::project(&format!("{{format: 1, name: Instant, {keys}}}\n"))
}

fn rtps(result: &Value) -> Vec<f64> {
    result["modes"].as_object().unwrap().values().map(|mode| mode["rtp"]["value"].as_f64().unwrap()).collect()
}

#[test]
fn keno_mines_and_plinko_give_their_known_answers() {
    for (keys, rtp, top) in [(KENO, 0.990_373_52, 100.0), (MINES, 0.986_347_83, 1.99), (PLINKO, 0.989_764_40, 1000.0)] {
        let (_folder, game, _) = project(keys);
        let analysis = json("analyze {}", &[&game]);
        assert!((rtps(&analysis)[0] - rtp).abs() < 5e-9, "{keys}");
        assert_eq!(analysis["modes"]["base"]["max_win"]["value"], top);
    }
}

#[test]
fn every_kind_of_game_is_solved_played_and_handed_over() {
    for (keys, by_hand) in SMALL {
        let (folder, game, out) = project(keys);
        let exact = rtps(&json("analyze {}", &[&game]));
        assert!((exact[exact.len() - 1] - by_hand).abs() < 1e-12, "{keys}: {exact:?}");
        let simulation = json("simulate {} --rounds 3e4", &[&game]);
        for (mode, exact) in simulation["modes"].as_object().unwrap().values().zip(&exact) {
            let [value, error] = ["value", "std_error"].map(|key| mode["rtp"][key].as_f64().unwrap());
            assert!((value - exact).abs() < 4.0 * error, "{keys}: {value} ± {error} for {exact}");
        }
        let vectors = folder.path().join("vectors.jsonl");
        let made = json("vectors {} --out {}", &[&game, &vectors]);
        assert_eq!(made["uncovered"], serde_json::json!([]), "{keys}");
        assert_eq!(json("verify {} {}", &[&game, &vectors])["agreed"], made["vectors"], "{keys}");
        json("export {} --to stake --out {} --rounds 1000", &[&game, &out]);
        assert_eq!(json("verify {} {}", &[&game, &out])["agreed"], 1000 * exact.len(), "{keys}");
        let exported = rtps(&json("analyze {}", &[&out]));
        assert!(exported.iter().zip(&exact).all(|(table, model)| (table - model).abs() < 1e-7), "{keys}");
    }
}

#[test]
fn a_family_names_its_best_and_worst_setting_after_rounding_and_the_cap() {
    let (_folder, game, _) = project("game: mines, tiles: 5, return: 99%, round_payout: {down: 2}, max_win: 6");
    let analysis = json("analyze {}", &[&game]);
    assert_eq!(rtps(&analysis).len(), 4 + 3 + 2 + 1);
    let shown = run("analyze {}", &[&game]).out;
    let line = |start: &str| shown.lines().find(|line| line.trim_start().starts_with(start)).unwrap();
    // Three safe tiles beside two mines come one time in ten, and pay the cap.
    assert!(line("Lowest RTP").contains("mines_2_cash_out_after_3") && line("Lowest RTP").ends_with("60.0000%"));
    assert!(line("Highest RTP").ends_with("99.0000%"), "{shown}");
}

#[test]
fn tune_makes_ordered_and_symmetric_pays_for_every_setting() {
    let (folder, game, _) = handover::project(
        "format: 1\nname: Pegs\ngame: plinko\nsymmetric: true\nsettings: {risk: [low, high], rows: [8, 11]}\ntargets:
  every_mode: {rtp: {near: 99%, within: 0.1%}}
  modes: {low: {max_win: {near: [6, 8], within: 0}}, high: {max_win: {near: [30, 120], within: 0}}}\n",
    );
    let tuned = folder.path().join("tuned.yaml");
    assert!(run("analyze {}", &[&game]).err.contains("tune"));
    json("tune {} --out {}", &[&game, &tuned]);
    assert!(rtps(&json("analyze {}", &[&tuned])).iter().all(|rtp| (rtp - 0.99).abs() <= 0.001));
    json("export {} --to json --out {}", &[&tuned, folder.path()]);
    let resolved: Value = serde_json::from_slice(&fs::read(folder.path().join("game.json")).unwrap()).unwrap();
    for (place, top) in [6.0, 8.0, 30.0, 120.0].into_iter().enumerate() {
        let pays: Vec<f64> = serde_json::from_value(resolved["modes"][place]["instant"]["pays"].clone()).unwrap();
        assert!(pays[0] == top && pays.iter().eq(pays.iter().rev()), "{pays:?}");
        assert!(pays[..pays.len().div_ceil(2)].is_sorted_by(|outer, inner| outer >= inner), "{pays:?}");
    }
}

#[test]
fn a_slots_bonus_may_be_a_plinko_drop() {
    let (_folder, game, _) = project(
        "bet: 1, grid: {reels: 1, rows: 1}, symbols: [S, A], reels: {r: [S A A A]}, wins: {w: {type: anywhere, pays: {A: {1: 0}}}},
        tables: {pegs: {game: plinko, rows: 2, pays: [8, 1, 4]}},
        stages: {base: {reels: r, vars: {prize: 0}, each_spin: [{when: count(S) == 1, draw: {prize: pegs}, pay: prize}]}}",
    );
    assert_eq!(rtps(&json("analyze {}", &[&game])), [3.5 / 4.0]);
}

#[test]
fn an_impossible_game_is_refused_with_its_place() {
    for (keys, place) in [
        (KENO.replace("drawn: 10", "drawn: 41"), "41"),
        (KENO.replace(", 100]", "]"), "0, 0, 0"),
        (MINES.replace("mines: 3", "mines: 25"), "25, cash"),
        (MINES.replace("after: 5", "after: 23"), "23"),
        (MINES.replace("99%", "99"), "99"),
        ("game: wheel, segments: 3, pays: {2: 4}".into(), "2: 4"),
        ("game: dice, sides: 6, return: 90%, settings: {under: 5..2}".into(), "5..2"),
    ] {
        let (_folder, game, _) = project(&keys);
        let ran = run("check {} --json", &[&game]);
        let column = serde_json::from_str::<Value>(&ran.out).unwrap()["errors"][0]["column"].as_u64();
        let text = fs::read_to_string(&game).unwrap();
        assert!(ran.status == 2 && text[column.unwrap() as usize - 1..].starts_with(place), "{keys}: {}", ran.out);
    }
}
