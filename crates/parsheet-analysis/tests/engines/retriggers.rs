//! Retriggers without limit are too many to write out, so they are held against the same game cut off far out.

use parsheet_exact::{Exact, Wanted};
use parsheet_load::Model;
use parsheet_model::Fault;
use parsheet_play::simulate::Control;
use parsheet_stats::{Figure, ModeFigures};

fn figures(cap: &str, keys: &str, rules: &str) -> Result<ModeFigures, Fault> {
    let text = format!(
        "{{format: 1, name: T, bet: 1, {cap} grid: {{reels: 2, rows: 1}}, symbols: [A, S, N], reels: {{r: [A A S N N, A S N]}},
        wins: {{p: {{type: ways, pays: {{A: {{1: 0.5, 2: 3}}}}}}}},
        stages: {{free: {{reels: r, spins: 3, vars: {{m: 1}}, multiplier: m, {keys} each_spin: [{rules}], finish: [{{pay: m}}]}}}}}}"
    );
    let model = Model::from_text(&text).unwrap();
    let slot = model.slot().unwrap();
    Ok(Exact::new(slot, 1.0).figures(&slot.modes, Wanted::Everything, &Control::default())?.remove(0))
}

#[test]
fn endless_retriggers_match_a_long_cut_off_visit() {
    let adds = "{when: count(S) == 2, add_spins: 2}";
    for rules in [
        adds.into(),
        format!("{adds}, {{when: count(S) == 1, set: {{m: 'min(m + 1, 3)'}}}}"),
        format!("{adds}, {{when: count(N) == 2, end: true}}"),
    ] {
        for cap in ["", "max_win: 25,"] {
            let [endless, cut] = ["", "max_spins: 90,"].map(|keys| figures(cap, keys, &rules).unwrap());
            let pick = |all: &ModeFigures| {
                let bands = all.bands[1..5].iter().map(|band| band.probability.clone());
                [&all.rtp, &all.std_dev, &all.hit_rate, &all.stages["free"].mean_spins]
                    .map(|figure| figure.clone().unwrap())
                    .into_iter()
                    .chain(bands)
                    .collect::<Vec<Figure>>()
            };
            for (found, expected) in pick(&endless).iter().zip(pick(&cut)) {
                assert!(
                    found.error() == 0.0 && (found.value - expected.value).abs() <= 1e-10 * expected.value,
                    "{found:?} for {expected:?}: {cap} {rules}"
                );
            }
            assert_eq!(endless.max_win.unwrap().value, if cap.is_empty() { f64::INFINITY } else { 25.0 });
        }
    }
}

#[test]
fn a_multiplier_that_grows_for_ever_is_solved_under_a_cap() {
    let rules = "{when: count(S) == 2, set: {m: m + 1}, add_spins: 2}";
    let [endless, cut] = ["", "max_spins: 90,"].map(|keys| figures("max_win: 40,", keys, rules).unwrap().rtp.unwrap());
    assert!((endless.value - cut.value).abs() < 1e-10 && endless.error() == 0.0, "{endless:?} for {cut:?}");
}

#[test]
fn a_runaway_is_an_error_unless_a_cap_ends_it() {
    let rules = "{when: count(S) >= 1, add_spins: 4}";
    assert!(figures("", "", rules).unwrap_err().message.contains("may never end"));
    let [endless, cut] = ["", "max_spins: 200,"].map(|keys| figures("max_win: 10,", keys, rules).unwrap().rtp.unwrap());
    assert!((endless.value - cut.value).abs() < 1e-9, "{endless:?} for {cut:?}");
}
