//! Keeping a price, and moving a parameter in that mode alone until it meets its target.

use super::reweight::{Reweighting, rtp_with};
use crate::Engines;
use crate::engines::usage;
use parsheet_model::{Fault, Ratio, did_you_mean};
use parsheet_stats::Figure;

/// An exact RTP meets its target within this.
const TOLERANCE: f64 = 5e-5;
const MOST_TRIALS: usize = 40;

/// One value of the parameter, with the mode as YAML and its RTP.
struct Trial {
    value: f64,
    yaml: String,
    rtp: Figure,
}

/// Finds the value by the secant method, which keeps to the nearest values on either side once it has both. A value that
/// the model refuses is tried as a whole number, and then nearer to the best so far.
pub(super) fn solve(
    engines: &Engines,
    mode: usize,
    name: &str,
    target: f64,
    price: Ratio,
    rounds: Option<u64>,
) -> Result<Reweighting, Fault> {
    let known = &engines.model.parameters;
    let unknown = || {
        usage(
            format!("the model has no parameter `{name}`"),
            did_you_mean(name, known.iter().map(|(name, _)| name.as_str())),
        )
    };
    let first = engines.model.parameter_in_mode(mode, name).ok_or_else(unknown)?;
    let trial = |value: Ratio| {
        let yaml = engines.model.mode_as_yaml(mode, price, &[], Some((name, value)));
        rtp_with(engines, mode, &yaml, rounds).map(|rtp| Trial { value: value.to_f64(), yaml, rtp })
    };
    let (miss, is_met) = (
        |trial: &Trial| trial.rtp.value - target,
        |trial: &Trial| (trial.rtp.value - target).abs() <= TOLERANCE + trial.rtp.error(),
    );
    let mut trials = vec![trial(first)?];
    while trials.len() < MOST_TRIALS && !is_met(&trials[0]) && !engines.settings.control.is_cancelled() {
        let best = &trials[0];
        let across = trials
            .iter()
            .filter(|other| miss(other) * miss(best) < 0.0)
            .min_by(|one, other| (one.value - best.value).abs().total_cmp(&(other.value - best.value).abs()));
        let step = match across.or(trials.get(1)) {
            Some(other) => -miss(best) * (other.value - best.value) / (miss(other) - miss(best)),
            None => (0.2 * best.value.abs()).max(if first.as_whole().is_some() { 1.0 } else { 0.0 }),
        };
        let reach = 4.0 * best.value.abs().max(1.0);
        let shares = [1.0, 0.5, 0.2, 0.05].into_iter().chain([-1.0].into_iter().filter(|_| trials.len() == 1));
        let values =
            shares.map(|share| best.value + share * step.clamp(-reach, reach)).filter(|value| value.is_finite());
        let written = values.flat_map(|value| {
            [format!("{value:.5e}").parse().unwrap_or(value), value.round(), value.floor(), value.ceil()]
        });
        let mut untried = written.filter(|&value| trials.iter().all(|known| known.value != value));
        let Some(next) = untried.find_map(|value: f64| trial(Ratio::parse(&value.to_string())?).ok()) else { break };
        trials.push(next);
        trials.sort_by(|one, other| miss(one).abs().total_cmp(&miss(other).abs()));
    }
    let (best, has_crossed) = (&trials[0], trials.iter().any(|other| miss(other) * miss(&trials[0]) < 0.0));
    let note = match is_met(best) {
        true => format!("`{name}` is moved from {first} to {} in this mode alone.", best.value),
        false if has_crossed => format!(
            "No value that `{name}` can have meets the target, and {} is the nearest. Put that in the model, and leave out `--parameter` to mix two entries.",
            best.value
        ),
        false => format!("`{name}` doesn't bring the mode to the target, and {} comes nearest.", best.value),
    };
    Ok(Reweighting {
        price: price.to_f64(),
        meets_target: is_met(best),
        yaml: Some(best.yaml.clone()),
        verified_rtp: Some(best.rtp.clone()),
        note,
    })
}
