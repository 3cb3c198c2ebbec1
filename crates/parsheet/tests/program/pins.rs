//! The results of every bundled model in every mode, pinned so that a change to the code can't move them unnoticed.
//!
//! `UPDATE_PINS=1 cargo test --test program pins` writes the pinned files again.

use super::*;
use parsheet_analysis::figures_in;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;

/// Condenses a mode's figures to one entry for each kind and method: how many there are, and a sum of their values.
///
/// Each figure is weighted by its place in the list, so that two figures which change places also change the sum.
fn condensed(mode: &Value) -> BTreeMap<String, (u64, f64)> {
    let mut kinds = BTreeMap::<String, (u64, f64)>::new();
    for found in figures_in(mode).iter().filter(|found| found.value().is_finite()) {
        let (count, sum) =
            kinds.entry(format!("{}, {}", found.kind(), found.figure["method"].as_str().unwrap())).or_default();
        *count += 1;
        *sum += found.value() * *count as f64;
    }
    kinds
}

/// Returns the FNV-1a hash of a text.
fn hash(text: &str) -> String {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

/// Returns one line for each pinned result, so that a diff of the file shows what moved.
fn results(model: &Path) -> Vec<Value> {
    let (derived, simulated) =
        (json("analyze {} --exact-only", &[model]), json("simulate {} --rounds 3000 --seed 7", &[model]));
    let (second, mut lines) = (json("simulate {} --rounds 3000 --seed 7 --stream 2", &[model]), Vec::new());
    let modes = derived["modes"].as_object().unwrap();
    // Of a large family of settings, about ten that are evenly spread are pinned.
    for mode in modes.keys().step_by(modes.len().div_ceil(10)) {
        for (command, result) in [("analyze", &derived), ("simulate", &simulated)] {
            let kinds = condensed(&result["modes"][mode]).into_iter();
            lines.extend(kinds.map(|(kind, (count, sum))| json!([format!("{mode}, {command}: {kind}, {count}"), sum])));
        }
        lines.push(json!([format!("{mode}, simulate on stream 2: rtp"), second["modes"][mode]["rtp"]["value"]]));
        let rounds = &json("play {} --rounds 20 --seed 7 --mode {}", &[model, Path::new(mode)])["rounds"];
        let won: f64 = rounds.as_array().unwrap().iter().map(|round| round["win"].as_f64().unwrap()).sum();
        lines.push(json!([format!("{mode}, play: {}", hash(&rounds.to_string())), won]));
    }
    lines
}

#[test]
fn every_bundled_model_gives_its_pinned_results() {
    for model in bundled_models() {
        let file = root().join("crates/parsheet/tests/pins").join(model.with_extension("jsonl").file_name().unwrap());
        let now = results(&model);
        if std::env::var_os("UPDATE_PINS").is_some() {
            fs::write(&file, now.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        }
        let pinned = fs::read_to_string(&file).unwrap_or_else(|_| panic!("{file:?} is missing; see CONTRIBUTING.md"));
        let pinned: Vec<Value> = pinned.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for (pinned, now) in pinned.iter().zip(&now) {
            let [one, other] = [pinned, now].map(|line| line[1].as_f64().unwrap());
            let is_same = pinned[0] == now[0] && (one - other).abs() <= 1e-9 * one.abs() + 1e-12;
            assert!(is_same, "{model:?}: {pinned} has become {now}");
        }
        assert_eq!(pinned.len(), now.len(), "{model:?}");
    }
}
