//! Whole rounds a second on one thread: on each random stream, and by the plain player.
//!
//! `cargo bench -p parsheet-analysis` measures the first mode of every bundled slot; paths after `--` choose other models.

use parsheet_analysis::{Engines, Settings};
use parsheet_load::{Spec, compile};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The best of three runs of about a third of a second, since other work on the machine can only slow one down.
fn rate(engines: &Engines) -> f64 {
    let rate_of = |rounds: u64| {
        let started = Instant::now();
        engines.tally(0, rounds).expect("the model plays");
        rounds as f64 / started.elapsed().as_secs_f64()
    };
    let rounds = (rate_of(100_000) / 3.0).max(if engines.carries_state(0) { 6e5 } else { 1e5 }) as u64;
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
    let [first, second] = [1, 2].map(|stream| Settings { stream: Some(stream), ..Settings::default() });
    println!("| Model | Stream 2 | Stream 1 | Plain player |\n|---|---|---|---|");
    for path in paths {
        let model = Spec::read(&path).and_then(|spec| compile(&spec)).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        if model.slot().is_some() {
            let engines = [
                Engines::new(&model, &second),
                Engines::new(&model, &first),
                Engines::without_kernels(&model, &first, true),
            ];
            let millions = engines.map(|engines| rate(&engines) / 1e6);
            let cells = millions.map(|millions| format!("{millions:.*}", if millions < 1.0 { 2 } else { 1 }));
            println!("| `{}` | {} |", path.file_stem().unwrap_or_default().display(), cells.join(" | "));
        }
    }
}
