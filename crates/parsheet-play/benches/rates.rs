//! Whole rounds a second on one thread, with the kernels and by the plain player.
//!
//! `cargo bench -p parsheet-play` measures the first mode of every bundled slot; paths after `--` choose other models.

use parsheet_load::{Spec, compile};
use parsheet_model::Slot;
use parsheet_play::Kernels;
use parsheet_play::simulate::{Control, Run, simulate};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The best of three runs of about a third of a second, since other work on the machine can only slow one down.
fn rate(slot: &Slot, kernels: &Kernels) -> f64 {
    let rate_of = |rounds: u64| {
        let started = Instant::now();
        simulate(slot, &slot.modes[0], kernels, Run::new(rounds, 1, 0), &Control::default()).expect("the model plays");
        rounds as f64 / started.elapsed().as_secs_f64()
    };
    let rounds = (rate_of(100_000) / 3.0).max(if slot.carries_state(&slot.modes[0]) { 6e5 } else { 1e5 }) as u64;
    (0..3).map(|_| rate_of(rounds)).fold(0.0, f64::max)
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(|path| root.join(path)).collect();
    if paths.is_empty() {
        paths.extend(root.join("models").read_dir().expect("the models are there").flatten().map(|entry| entry.path()));
        paths.retain(|path| path.is_file());
        paths.sort();
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("nothing has started the pool");
    println!("| Model | Million rounds a second | By the plain player | Times as fast |\n|---|---|---|---|");
    for path in paths {
        let model = Spec::read(&path).and_then(|spec| compile(&spec)).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        if let Some(slot) = model.slot_of(0) {
            let [fast, plain] = [Kernels::best(slot), Kernels::none()].map(|kernels| rate(slot, &kernels) / 1e6);
            println!(
                "| `{}` | {fast:.1} | {plain:.2} | {:.1} |",
                path.file_stem().unwrap_or_default().display(),
                fast / plain
            );
        }
    }
}
