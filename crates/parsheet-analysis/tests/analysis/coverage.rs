//! Every simulated figure's 95% interval covers the truth about 95 times in 100. The figures are found by walking the JSON.

use super::*;
use crate::simulate;
use parsheet_analysis::{analyze, analyze_exactly, figures_in};
use std::collections::BTreeMap;

const COIN: &str = "{format: 1, name: T, bet: 1, grid: {reels: 2, rows: 1}, symbols: [A, B], reels: {base: [A B, A B]}";

fn coin_game(rest: &str) -> String {
    format!("{COIN}, {rest}}}")
}

/// Gives each figure's value by its name, with its standard error if it has one.
fn figures(analysis: &parsheet_analysis::Analysis) -> BTreeMap<String, (f64, Option<f64>)> {
    let json = serde_json::to_value(&analysis.modes[0]).unwrap();
    let finite = figures_in(&json).into_iter().filter(|found| found.value().is_finite());
    finite.map(|found| (found.name(), (found.value(), found.is_simulated().then(|| found.error())))).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Simulate,
    Analyze,
}

fn played(game: &Model, command: Command, rounds: u64, seed: u64) -> parsheet_analysis::Analysis {
    let settings = Settings { seed, effort: 1e-9, ..Settings::default() };
    let mut engines = Engines::new(game, &settings);
    if command == Command::Simulate {
        simulate(&engines, &[0], rounds)
    } else {
        analyze(&mut engines, &[0], Some(rounds))
    }
    .unwrap()
}

/// Holds every simulated figure against the exact engine's, and against those that are worked out in `known`.
///
/// `COVERAGE_SEEDS` sets the number of seeds, and prints the results.
fn assert_covers(game: &Model, command: Command, rounds: u64, known: &[(&str, f64)]) {
    let asked = std::env::var("COVERAGE_SEEDS").ok().map(|seeds| seeds.parse().unwrap());
    let mut truth = figures(&ask(game, |engines| analyze_exactly(engines, &[0]).unwrap()));
    truth.extend(known.iter().map(|&(path, value)| (path.to_owned(), (value, None))));
    // These are about the largest win and the best state that the run happened to meet.
    truth.retain(|path, _| !path.starts_with("max_win") && path != "state.best_rtp");
    let mut counts: BTreeMap<String, (u64, u64)> = BTreeMap::new();
    for seed in 1..=asked.unwrap_or(16) {
        for (path, (value, error)) in figures(&played(game, command, rounds, seed)) {
            if let (Some(&(exact, _)), Some(error)) = (truth.get(&path), error) {
                let (covered, runs) = counts.entry(path).or_default();
                *covered += u64::from((value - exact).abs() <= 1.96 * error + 1e-9 * exact.abs());
                *runs += 1;
            }
        }
    }
    let (covered, runs) = counts.values().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
    let low = |&(_, &(covered, runs)): &(&String, &(u64, u64))| (covered as f64) < 0.9 * runs as f64;
    if asked.is_some() {
        let low: Vec<_> = counts.iter().filter(low).collect();
        let rtp = counts.get("rtp");
        println!(
            "{}: {} figures, {:.1}% covered, RTP {rtp:?}, under 90%: {low:?}",
            game.name,
            counts.len(),
            100.0 * covered as f64 / runs as f64
        );
    }
    assert!(known.iter().all(|(path, _)| counts.contains_key(*path)) && counts.len() >= 2, "{counts:?}");
    for (path, &(covered, runs)) in counts.iter().filter(low) {
        assert!(parsheet_stats::significance::binomial(covered, runs, 0.9) > 1e-3, "{path}: {covered} of {runs}");
    }
    assert!(covered as f64 >= 0.9 * runs as f64, "{covered} of {runs}");
}

fn named(name: &str, rest: &str) -> Model {
    model(&coin_game(rest).replace("name: T", &format!("name: {name}")))
}

/// A round adds 1 to the jar on average, and each unit is paid 0.6. The pair adds 0.25 to the RTP.
fn jar(size: u32) -> Model {
    let rules = format!(
        "[{{set: {{jar: jar + count(A)}}}}, {{when: count(B) == 2, pay: 1}},
          {{when: jar >= {size}, set: {{jar: jar - {size}}}, pay: 0.6 * {size}, label: Jar}}]"
    );
    named(
        &format!("jar of {size}"),
        &format!("state: {{jar: 0}}, stages: {{base: {{reels: base, each_spin: {rules}}}}}"),
    )
}

fn switch(chance: &str) -> Model {
    named(
        &format!("switch at {chance}"),
        &format!(
            "state: {{hot: 0}}, stages: {{free: {{type: bonus, each_spin: [{{pay: 1}}]}}, base: {{reels: base, each_spin: [
                {{chance: {chance}, set: {{hot: 1 - hot}}}}, {{when: count(A) == 2, pay: 1 + 5 * hot, label: Pair}},
                {{when: hot == 1 and count(A) == 1, play: free}}]}}}}, modes: {{base: {{play: base}}}}"
        ),
    )
}

fn has_note(game: &Model, rounds: u64, words: &str) -> bool {
    played(game, Command::Simulate, rounds, 1).modes[0].notes.iter().any(|note| note.contains(words))
}

#[test]
fn a_meter_that_all_players_fill_in_step() {
    for size in [230, 470, 1_300, 9_000] {
        let known = [("rtp", 0.85), ("labels.Jar.rtp", 0.6), ("labels.Jar.hits", 1.0 / f64::from(size))];
        assert_covers(&jar(size), Command::Simulate, 64_000, &known);
    }
    assert!(has_note(&jar(9_000), 64_000, "too slow") && !has_note(&jar(230), 64_000, "too slow"));
}

#[test]
fn a_counter_of_rounds() {
    let game = named(
        "counter",
        "state: {n: 0}, stages: {base: {reels: base, each_spin: [{set: {n: n + 1}},
            {when: n == 10, set: {n: 0}, play: bonus}, {when: count(A) == 2, pay: 2}]}, bonus: {type: bonus, each_spin: [{pay: 4}]}}",
    );
    assert_covers(&game, Command::Simulate, 10_000, &[("stages.bonus.visits", 0.1), ("stages.bonus.rtp", 0.4)]);
}

#[test]
fn a_switch_that_sticks() {
    assert_covers(&switch("1/100"), Command::Analyze, 30_000, &[]);
    for chance in ["1/700", "1/5000", "1/1000000"] {
        assert_covers(&switch(chance), Command::Simulate, 30_000, &[]);
    }
}

#[test]
fn a_state_that_never_comes_back() {
    let game = |rule: &str| {
        named("one way", &format!("state: {{n: 0}}, stages: {{base: {{reels: base, each_spin: [{rule}]}}}}"))
    };
    let late = game("{set: {n: n + 1}}, {when: count(A) == 2, pay: 'if(n > 100000, 3, 1)'}");
    assert_covers(&late, Command::Simulate, 10_000, &[("rtp", 0.75), ("hit_rate", 0.25)]);
    assert!(has_note(&late, 10_000, "`n` has seldom or never come back"));
    // A level that soon reaches its top, and a count that nothing reads, leave the errors as they are.
    for rule in [
        "{set: {n: 'min(n + 1, 20)'}}, {when: count(A) == 2, pay: n / 10}",
        "{set: {n: n + 1}}, {when: count(A) == 2, pay: 2}",
    ] {
        let rtp = played(&game(rule), Command::Simulate, 10_000, 1).modes[0].rtp.clone().unwrap();
        assert!(rtp.error() < 0.012, "{rtp:?}");
    }
}

#[test]
fn a_pot_that_is_seldom_won() {
    for odds in [200.0, 3_000.0, 100_000.0] {
        let game = named(
            &format!("pot at 1 in {odds}"),
            &format!(
                "jackpots: {{Pot: {{seed: 10, contribution: 20%}}}}, stages: {{base: {{reels: base, each_spin: [{{chance: 1/{odds}, play: Pot}}]}}}}"
            ),
        );
        // The rounds between two wins are geometric, with a variance of odds × (odds − 1).
        let mean_pot: f64 = 10.0 + 0.2 * odds;
        let variance = (mean_pot.powi(2) + 0.04 * odds * (odds - 1.0)) / odds - (mean_pot / odds).powi(2);
        assert_covers(&game, Command::Analyze, 40_000, &[("std_dev", variance.sqrt())]);
    }
}

const UNSEEN: &str = "{format: 1, name: unseen, bet: 1, grid: {reels: 2, rows: 1}, symbols: [A, B],
    reels: {base: {cells: {A: 1, B: 2999}}}, wins: {c: {type: cluster, pays: {A: {2: 100000}}}}, stages: {base: {reels: base}}}";

#[test]
fn prizes_that_are_seldom_or_never_seen() {
    assert_covers(&model(UNSEEN), Command::Analyze, 10_000, &[("rtp", 1e5 / 9e6)]);
    let pair = "{when: count(A) == 2, pay: 2}";
    for (name, rules, more) in [
        ("label", "{chance: 1/8000, pay: 3000, label: Grand}", ""),
        (
            "burst",
            "{chance: 1/15000, repeat: 2000, pay: 1, label: Coin}, {when: count(A) == 1, pay: 1, label: Coin}",
            "",
        ),
        (
            "wheel",
            "{chance: 1/20, play: wheel}",
            ", wheel: {type: bonus, vars: {x: 0}, each_spin: [{draw: {x: {2: 999, 5000: 1}}, pay: x}]}",
        ),
        (
            "stage",
            "{chance: 1/9000, play: free, spins: 50}",
            ", free: {reels: base, each_spin: [{when: count(A) > 0, pay: 40}]}",
        ),
    ] {
        let game = named(name, &format!("stages: {{base: {{reels: base, each_spin: [{pair}, {rules}]}}{more}}}"));
        assert_covers(&game, Command::Simulate, 20_000, &[]);
    }
}

#[test]
fn a_prize_of_negligible_chance_leaves_the_error_of_the_rtp_alone() {
    let error = |rule: &str, command: Command| {
        let game = named(
            "T",
            &format!("stages: {{base: {{reels: base, each_spin: [{{when: count(A) == 2, pay: 2}}{rule}]}}}}"),
        );
        played(&game, command, 10_000, 1).modes[0].rtp.as_ref().unwrap().error()
    };
    for command in [Command::Simulate, Command::Analyze] {
        assert!(error(", {chance: 1e-12, pay: 1e6, label: Top}", command) < 1.05 * error("", Command::Simulate));
    }
}

#[test]
fn the_visits_and_spins_of_one_round_go_together() {
    let game = named(
        "clustered",
        "max_win: 60, wins: {w: {type: ways, pays: {A: {2: 1}}}}, stages: {
            base: {reels: base, vars: {m: 0}, each_spin: [{chance: 1/30, draw: {m: {1: 3, 4: 1}}, do: [{repeat: 12, play: free, spins: m, with: {m: m}}]}]},
            free: {reels: base, vars: {m: 1}, multiplier: m}}",
    );
    assert_covers(&game, Command::Analyze, 10_000, &[]);
}

#[test]
fn instant_games_with_a_rare_top() {
    let plinko = "{format: 1, name: plinko, game: plinko, modes: {base: {rows: 16, pays: [9000, 130, 26, 9, 4, 2, 0.2, 0.2, 0.2, 0.2, 0.2, 2, 4, 9, 26, 130, 9000]}}}";
    let crash = "{format: 1, name: crash, game: crash, return: 97%, modes: {base: {cash_out_at: 20000}}}";
    for text in [plinko, crash] {
        assert_covers(&model(text), Command::Simulate, 20_000, &[]);
    }
}

#[test]
fn a_bundled_slot() {
    assert_covers(&bundled("lines-free-spins"), Command::Analyze, 20_000, &[]);
}

/// The estimator is used from this many rounds.
const ESTIMATED_ROUNDS: u64 = 200_000;

/// Free spins whose multiplier doubles at every scatter, so that rare rounds hold much of the variance.
fn doubling(name: &str, cap: u32) -> Model {
    model(&format!(
        "{{format: 1, name: {name}, bet: 1, max_win: {cap}, grid: {{reels: 3, rows: 1}}, symbols: [A, B, S],
          reels: {{base: {{cells: {{A: 4, B: 7, S: 1}}}}}}, wins: {{w: {{type: ways, pays: {{A: {{3: 5}}, B: {{3: 1}}}}}}}},
          stages: {{base: {{reels: base, each_spin: [{{when: count(S) >= 2, chance: 1/8, play: free, spins: 12}}]}},
            free: {{reels: base, vars: {{m: 1}}, multiplier: m, each_spin: [{{when: count(S) > 0, set: {{m: 2 * m}}}}]}}}}}}"
    ))
}

#[test]
fn the_estimator_on_a_heavy_tail_and_under_a_cap_that_bites() {
    for game in [doubling("heavy tail", 5_000), doubling("low cap", 100)] {
        let notes = &played(&game, Command::Analyze, ESTIMATED_ROUNDS, 1).modes[0].notes;
        assert!(notes.iter().any(|note| note.contains("weighted rounds")), "{notes:?}");
        assert_covers(&game, Command::Analyze, ESTIMATED_ROUNDS, &[]);
    }
}

#[test]
fn the_estimator_on_hold_and_win() {
    assert_covers(&bundled("hold-and-win"), Command::Analyze, ESTIMATED_ROUNDS, &[]);
}

#[test]
fn the_estimator_beats_whole_rounds_on_a_heavy_tail() {
    let game = doubling("heavy tail", 5_000);
    let error = |command| played(&game, command, ESTIMATED_ROUNDS, 1).modes[0].rtp.as_ref().unwrap().error();
    assert!(4.0 * error(Command::Analyze) < error(Command::Simulate));
}
