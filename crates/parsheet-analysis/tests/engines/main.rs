//! The three readings of the rules, held against each other on random models. A failure prints its model.

use parsheet_analysis::{Analysis, Engines, RunPlan, simulate_as};
use parsheet_model::Fault;

mod census;
mod combined;
mod dice;
mod fast_player;
mod generator;
mod kernels;
mod oracle;
mod reductions;
mod retriggers;
mod schema_and_loader;
mod schema_keys;
mod scorecard;
mod wide_slots;

/// `MODELS=20000 cargo test --release --test engines` searches further, and `FIRST_MODEL` says from which seed.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let first = setting("FIRST_MODEL", 0);
    first..first + setting("MODELS", usual)
}

fn simulate(engines: &Engines, modes: &[usize], rounds: u64) -> Result<Analysis, Fault> {
    Ok(simulate_as(engines, modes, &RunPlan { rounds, ..RunPlan::default() })?.analysis)
}
