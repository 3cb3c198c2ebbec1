//! The designer's questions, on the bundled models and on small ones.

mod analyze;
mod combinations;
mod coverage;
mod findings;
mod focus;
mod focus_routes;
mod instant;
mod planted;
mod price;
mod session;
mod verdicts;
mod wallet;

use parsheet_analysis::{Analysis, Engines, RunPlan, Settings, simulate_as};
use parsheet_load::{Model, Spec, compile};
use parsheet_model::Fault;
use parsheet_stats::Figure;

/// Free spins, hold and win with a labelled coin, and three buys.
const SMALL: &str = "
format: 1
name: Small
bet: 4
max_win: 400
grid: {reels: 3, rows: 2}
symbols: [S, C, A, K]
values: {C: {1: 900, 4: 99, Major: {value: 50, weight: 0.001}}}
reels:
  base: [A K S C A K K C A K, K A C C S A K K A K, K K A C K A S A C K]
wins:
  ways: {type: ways, pays: {A: {3: 3}, K: {3: 1}}}
stages:
  base:
    reels: base
    each_spin:
      - {when: count(S) >= 3, play: free, spins: 5}
      - {when: count(C) >= 3, play: hold}
  free: {reels: base, multiplier: 2, max_spins: 20, each_spin: [{when: count(S) >= 3, add_spins: 5}]}
  hold:
    type: hold_and_win
    hold: [C]
    respins: 2
    lands: {C: 1, blank: 499}
    finish: [{pay: total(C)}, {when: empty == 0, pay: 300, label: Grand}]
modes:
  base: {}
  spins: {cost: 5, play: free, spins: 5}
  coins: {cost: 5, given: count(C) >= 3}
  menu: {cost: 8, entries: [{weight: 3, play: free, spins: 5}, {weight: 2, play: free, spins: 10}, {weight: 1, play: free, spins: 20}]}
";

fn model(text: &str) -> Model {
    Model::from_text(text).unwrap()
}

fn bundled(name: &str) -> Model {
    compile(&Spec::read(format!("{}/../../models/{name}.yaml", env!("CARGO_MANIFEST_DIR")).as_ref()).unwrap()).unwrap()
}

fn ask<T>(model: &Model, question: impl FnOnce(&mut Engines) -> T) -> T {
    question(&mut Engines::new(model, &Settings::default()))
}

fn value(figure: &Option<Figure>) -> f64 {
    figure.as_ref().unwrap().value
}

/// Within five standard errors.
#[track_caller]
fn agrees(simulated: &Option<Figure>, exact: &Option<Figure>) {
    let (simulated, exact) = (simulated.as_ref().unwrap(), exact.as_ref().unwrap());
    assert!(simulated.is_simulated() && !exact.is_simulated(), "{simulated:?} for {exact:?}");
    assert!(
        (simulated.value - exact.value).abs() <= 5.0 * simulated.error() + exact.error(),
        "{simulated:?} for {exact:?}"
    );
}

fn simulate(engines: &Engines, modes: &[usize], rounds: u64) -> Result<Analysis, Fault> {
    Ok(simulate_as(engines, modes, &RunPlan { rounds, ..RunPlan::default() })?.analysis)
}
