//! Faults are planted in the game that is played, and the sound one is solved.

use parsheet_analysis::{Engines, ModeWork, Settings, Verdict, report_playing};
use parsheet_load::Model;
use parsheet_model::Slot;

const GAME: &str = "
format: 1
name: Planted
bet: 10
max_win: 500
grid: {reels: 4, rows: 2}
symbols: [C, A, K, Q]
values: {C: {1: 8, 3: 3, 10: 1}}
reels:
  base: [A K Q C A Q K C Q A Q K, K A C C Q A K Q A Q K Q, Q K A C Q K A Q C K Q A, A C Q K Q A C C K Q A K]
wins:
  line: {type: lines, lines: [[1, 1, 1, 1], [2, 2, 2, 2]], pays: {A: {3: 20, 4: 100}, K: {3: 10, 4: 50}, Q: {3: 5, 4: 20}}}
stages:
  base:
    reels: base
    cascade: {remove: [line], max_drops: 6, multiplier: [1, 2, 3, 5]}
    each_spin: [{when: count(C) >= 5, play: hold}]
  hold:
    type: hold_and_win
    hold: [C]
    respins: 3
    lands: {C: 1, blank: 11}
    finish: [{pay: total(C)}, {when: empty == 0, pay: 100, label: Grand}]
";

fn failures(played: &Slot, seed: u64) -> Vec<String> {
    let (model, settings) = (Model::from_text(GAME).unwrap(), Settings { seed, ..Settings::default() });
    let found = report_playing(&mut Engines::new(&model, &settings), Some(played), &[0], Some(1_000_000))
        .unwrap()
        .reconciliation;
    assert!(
        found.tests.iter().any(|test| test.run == "hold entered directly")
            && found.tests.iter().any(|test| test.run.ends_with("plain player"))
    );
    let failed = found.tests.into_iter().filter(|test| !test.passed);
    let failures: Vec<String> = failed.map(|test| format!("{}: {}", test.run, test.quantity)).collect();
    assert_eq!(found.verdict, if failures.is_empty() { Verdict::Confirmed } else { Verdict::Failed });
    failures
}

fn changed(right: &str, wrong: &str) -> Slot {
    assert!(GAME.contains(right));
    Model::from_text(&GAME.replace(right, wrong)).unwrap().slot().unwrap().clone()
}

fn is_caught(played: &Slot, by: &str) {
    for seed in 1..=3 {
        let failures = failures(played, seed);
        assert!(failures.iter().any(|failure| failure.contains(by)), "seed {seed}: {failures:?}");
    }
}

#[test]
fn the_sound_game_passes() {
    for seed in 1..=6 {
        assert_eq!(failures(&changed("Planted", "Sound"), seed), [""; 0]);
    }
}

#[test]
fn a_counter_that_resets_to_two_is_caught() {
    // The counter has three respins at the start and two after a landing. A rule counts them down and ends the visit.
    let counter = "respins: 3
    vars: {left: 3, seen: 0}
    start: [{set: {seen: empty}}]
    each_spin: [{set: {left: 'if(empty < seen, 2, left - 1)', seen: empty}}, {when: left == 0, end: true}]";
    is_caught(&changed("respins: 3", counter), "hold entered directly: hits of Grand");
    let sound = changed("respins: 3", &counter.replace("seen, 2", "seen, 3"));
    assert_eq!(failures(&sound, 1), [""; 0]);
}

#[test]
fn a_ladder_one_rung_off_is_caught() {
    is_caught(&changed("[1, 2, 3, 5]", "[1, 1, 2, 3, 5]"), "base: mean win");
}

#[test]
fn one_pay_that_is_one_percent_too_high_is_caught() {
    is_caught(&changed("4: 100", "4: 101"), "wins of an impossible amount");
}

#[test]
fn the_tables_of_the_stages_are_tested_too() {
    for (right, wrong, by) in [
        ("blank: 11", "blank: 1", "tables of the stages: hold: a full board"),
        ("max_drops: 6", "max_drops: 1", "tables of the stages: base: 2 refills"),
    ] {
        let failures = failures(&changed(right, wrong), 1);
        assert!(failures.iter().any(|failure| failure.contains(by)), "{failures:?}");
    }
}

#[test]
fn an_estimate_is_held_against_whole_rounds() {
    let (model, idle) = (Model::from_text(GAME).unwrap(), Settings { effort: 0.0, ..Settings::default() });
    let failed = |played: Slot| {
        let sheet = report_playing(&mut Engines::new(&model, &idle), Some(&played), &[0], Some(500_000)).unwrap();
        let mut tests = sheet.reconciliation.tests;
        tests.retain(|test| test.run == "base, against the estimate");
        assert!(tests.len() > 10, "{tests:?}");
        tests.iter().filter(|test| !test.passed).count()
    };
    assert_eq!(failed(changed("Planted", "Sound")), 0);
    assert!(failed(changed("[1, 2, 3, 5]", "[1, 1, 2, 3, 5]")) > 0);
}

#[test]
fn a_mix_of_reel_sets_that_is_played_set_by_set_keeps_its_weights() {
    let mixed = GAME
        .replace("reels:\n  base:", "reels:\n  rich: [A, A, A, K]\n  base:")
        .replace("reels: base", "reels: {base: 7, rich: 2}");
    let (model, settings) =
        (Model::from_text(&mixed.replace("max_drops: 6", "max_drops: 1")).unwrap(), Settings::default());
    let mut engines = Engines::new(&model, &settings);
    let exact = engines.exact_figures(&[0], parsheet_exact::Wanted::Wins).unwrap().remove(0);
    let mut work = ModeWork::new(&engines, 0, &exact, None);
    work.effort.rounds = 400_001;
    let (tally, rtp) = (work.play(&engines, 0).unwrap(), exact.rtp.unwrap().value);
    let seen = tally.mean_win();
    assert!(tally.rounds == 400_001 && (seen.value - rtp).abs() < 4.0 * seen.error(), "{seen:?} for {rtp}");
    assert_ne!(seen, engines.tally(0, 400_001).unwrap().mean_win());
}
