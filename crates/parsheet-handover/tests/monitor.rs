//! Live play against the model.

use parsheet_analysis::{Engines, Settings};
use parsheet_handover::{LiveRecord, monitor};
use parsheet_load::Model;
use parsheet_play::{Kernels, Player, Rng};
use std::fmt::Write;

const GAME: &str = "{format: 1, name: T, bet: 1, grid: {reels: 3, rows: 1}, symbols: [H, A, BLANK],
    reels: {r: {cells: {H: 2, A: 5, BLANK: 3}}}, wins: {l: {type: lines, lines: [[1, 1, 1]], pays: {H: {3: 53}, A: {2: 1, 3: 3}}}},
    stages: {base: {reels: r}}, modes: {base: {}, buy: {cost: 4, spins: 4}}}";

fn model(text: &str) -> Model {
    Model::from_text(text).unwrap()
}

fn ask<T>(model: &Model, question: impl FnOnce(&mut Engines) -> T) -> T {
    question(&mut Engines::new(model, &Settings::default()))
}

/// Each round's mode, stake and win.
fn live_play(text: &str, seed: u64, rounds: usize, is_mixed: bool) -> Vec<(&'static str, f64, f64)> {
    let (model, kernels, mut rng) = (model(text), Kernels::none(), Rng::new(seed, 0, 0));
    let slot = model.slot().unwrap();
    let mut players = [0, 1].map(|mode| Player::new(slot, &slot.modes[mode], &kernels));
    let play = |round: usize| {
        let (mode, bet) = if is_mixed { [(0, 1.0), (0, 0.2), (1, 0.5)][round % 3] } else { (0, 1.0) };
        let win = slot.to_bets(players[mode].play(&mut rng, &mut ()).unwrap().win).unwrap().to_f64();
        (["base", "buy"][mode], bet * slot.modes[mode].cost.to_f64(), bet * win)
    };
    (0..rounds).map(play).collect()
}

fn of_log(engines: &mut Engines, rounds: &[(&str, f64, f64)], false_alarms: f64) -> parsheet_handover::Monitoring {
    let (file, mut text) = (tempfile::NamedTempFile::new().unwrap(), "mode,stake,win\n".to_owned());
    rounds.iter().for_each(|(mode, stake, win)| writeln!(text, "{mode},{stake},{win:.2}").unwrap());
    std::fs::write(&file, text).unwrap();
    monitor(engines, &LiveRecord::Log(file.path().into()), 0, false_alarms, None).unwrap()
}

#[test]
fn correct_totals_raise_alarms_at_the_stated_rate() {
    let alarms = ask(&model(GAME), |engines| {
        let mut is_alarm = |seed: &u64| {
            let won = live_play(GAME, *seed, 300, false).iter().map(|round| round.2).sum();
            monitor(engines, &LiveRecord::Totals { rounds: 300, staked: 300.0, won }, 0, 0.2, None).unwrap().alarm
        };
        (0..400).filter(|seed| is_alarm(seed)).count()
    });
    // Three deviations either side of 80.
    assert!((56..=104).contains(&alarms), "{alarms}");
}

#[test]
fn correct_logs_of_mixed_stakes_and_modes_raise_no_more() {
    let found: Vec<_> = ask(&model(GAME), |engines| {
        (0..60).map(|seed| of_log(engines, &live_play(GAME, seed, 150, true), 0.5)).collect()
    });
    let (by_rtp, all) =
        (found.iter().filter(|live| live.rtp_is_off).count(), found.iter().filter(|live| live.alarm).count());
    // The RTP has half of the false alarms, and so 15 are expected of it.
    assert!((6..=25).contains(&by_rtp) && all <= 30, "{by_rtp}, {all}");
}

#[test]
fn a_planted_fault_is_found_in_its_band_before_it_shows_in_the_rtp() {
    let faulty = live_play(&GAME.replace("{3: 53}", "{3: 49}"), 1, 6_000, true);
    let found = ask(&model(GAME), |engines| of_log(engines, &faulty, 0.01));
    let off: Vec<f64> =
        found.bands.iter().filter(|band| band.is_off && band.mode == "base").map(|band| band.from).collect();
    assert_eq!((found.alarm, found.rtp_is_off, off), (true, false, vec![20.0, 50.0]));
}
