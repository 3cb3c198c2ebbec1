//! What a sheet's reconciliation says of games that are sound.

use super::*;
use parsheet_analysis::{Checked, Reconciliation, Verdict, report};

const HEAD: &str = "format: 1, name: T, bet: 1, grid: {reels: 3, rows: 1}, symbols: [A, B, S],
    reels: {base: [A B S B, A B S B, A B S B]}, wins: {line: {type: lines, lines: [[1, 1, 1]], pays: {A: {3: 20}}}}";

fn reconciled(game: &Model, rounds: u64, seed: u64) -> Reconciliation {
    let settings = Settings { seed, ..Settings::default() };
    let mut engines = Engines::new(game, &settings);
    let modes = engines.select(None).unwrap();
    report(&mut engines, &modes, Some(rounds)).unwrap().reconciliation
}

fn with_rules(rules: &str) -> Model {
    model(&format!("{{{HEAD}, stages: {{base: {{reels: base, each_spin: [{rules}]}}}}}}"))
}

#[test]
fn a_rare_burst_of_hits_fails_no_seed() {
    let game =
        with_rules("{when: count(S) == 2, pay: 1, label: Coin}, {chance: 1/15000, repeat: 2000, pay: 1, label: Coin}");
    for seed in 1..=8 {
        let found = reconciled(&game, 20_000, seed);
        assert_eq!(found.verdict, Verdict::Confirmed, "{:?}", found.tests.iter().find(|test| !test.passed));
    }
}

#[test]
fn a_run_that_could_miss_two_points_is_weak() {
    let game = with_rules("");
    let [short, long] = [10_000, 2_000_000].map(|rounds| reconciled(&game, rounds, 1));
    assert!(short.weak && !long.weak);
    // The deviation is 2.48, and the test of the RTP fails a little past the 4.56 standard errors of a normal test.
    let errors = long.detectable_rtp_difference["base"] / (2.48 / 2e6f64.sqrt());
    assert!((4.56..5.6).contains(&errors), "{errors}");
}

#[test]
fn the_plain_player_confirms_nothing_against_itself() {
    let found = reconciled(&with_rules("{for: S, pick: 1, become: A}, {pay: count(A)}"), 10_000, 1);
    assert_eq!(found.verdict, Verdict::Consistent);
    assert!(found.reasons[0].contains("`base` is derived and simulated by the same code"), "{:?}", found.reasons);

    // No kernel plays a cascade whose rules change the board, so there is no second simulation either.
    let cascade = "cascade: {remove: [line], max_drops: 3}, on_win: [{for: A, pick: 1, become: B}]";
    let (game, idle) = (
        model(&format!("{{{HEAD}, stages: {{base: {{reels: base, {cascade}}}}}}}")),
        Settings { effort: 0.0, ..Settings::default() },
    );
    let found = report(&mut Engines::new(&game, &idle), &[0], Some(10_000)).unwrap().reconciliation;
    assert_eq!((found.verdict, &*found.reasons[0]), (Verdict::Consistent, "The RTP of `base` rests on simulation."));
    assert!(found.tests.iter().all(|test| !test.run.contains("plain player")), "{:?}", found.tests);
}

#[test]
fn an_rtp_that_no_test_could_find_too_high_is_not_confirmed() {
    let game = model(
        "{format: 1, name: T, bet: 2, grid: {reels: 3, rows: 3}, symbols: [W, A, K], values: {W: {1: 2, 3: 1}},
          reels: {r: [A K A A K, W A K K A K, K A W K A A K]}, stages: {free: {reels: r, spins: 5, modifiers: [{stick: W}]}},
          wins: {p: {type: lines, lines: [[1, 1, 1], [1, 2, 3]], wilds: {W: {multiplier: value}}, pays: {A: {2: 1, 3: 4}, K: {3: 3}}}}}",
    );
    // With so little effort, only the mean is derived.
    let settings = Settings { effort: 0.002, ..Settings::default() };
    let found = report(&mut Engines::new(&game, &settings), &[0], Some(10_000)).unwrap().reconciliation;
    assert!(found.verdict == Verdict::Consistent && found.reasons[0].contains("too high"), "{:?}", found.reasons);
    assert!(found.tests.iter().any(|test| test.quantity == "RTP" && test.one_sided));
}

#[test]
fn every_figure_of_a_sheet_is_tested_or_has_a_reason() {
    let bundled = ["classic-stepper", "meter", "progressive", "plinko", "crash"].map(bundled);
    for game in bundled.iter().chain([&model(SMALL)]) {
        let found = reconciled(game, 20_000, 1);
        assert_ne!(found.verdict, Verdict::Failed, "{}: {:?}", game.name, found.tests.iter().find(|test| !test.passed));
        let unreached = found.coverage.iter().find(|group| group.reason.contains("No test reaches"));
        assert!(unreached.is_none(), "{}: {unreached:?}", game.name);
        assert!(found.coverage.iter().any(|group| group.checked == Checked::Tested && group.figures > 20));
    }
}
