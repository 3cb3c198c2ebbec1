//! Pricing a bought mode, and comparing it with the base game and with the naturally triggered feature.

mod curve;
mod parameter;
mod reweight;

pub use reweight::Reweighting;

use crate::analyze::{FALLBACK_SPINS, analyze};
use crate::engines::usage;
use crate::price::reweight::reweight;
use crate::{Engines, Identity};
use curve::PriceCurve;
use parsheet_model::{Fault, Ratio};
use parsheet_stats::{Band, Figure, ModeFigures};
use serde::Serialize;

/// A bought mode usually returns from a little under the base game to two points over it.
const USUAL_GAP: (f64, f64) = (-0.005, 0.02);

/// The price at which a mode returns a target RTP, with the round prices near it.
#[derive(Clone, Debug, Serialize)]
pub struct Pricing {
    /// The identity is absent inside a PAR sheet, which has its own.
    #[serde(flatten)]
    pub identity: Option<Identity>,
    pub mode: String,
    pub target_rtp: f64,
    /// The mean win in bets, at the model's own cost. The part that growing pots pay moves with the price.
    pub expected_win: Figure,
    /// The price that meets the target, in bets, before rounding.
    pub price: Figure,
    /// The figures at the model's own cost.
    pub current: PriceOption,
    /// The nearest whole and round prices.
    pub options: Vec<PriceOption>,
    pub base_mode: String,
    pub base_rtp: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<BoughtAndNatural>,
    /// Every feature that this mode or the base game triggers.
    pub features: Vec<ComparedFeature>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reweighting: Option<Reweighting>,
    /// Notes on how growing pots come into the price.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A price, in bets, with the RTP that it gives.
#[derive(Clone, Debug, Serialize)]
pub struct PriceOption {
    pub price: f64,
    pub rtp: Figure,
    /// The RTP at this price minus the base game's.
    pub gap: Figure,
    /// Whether that gap is an unusual one.
    pub diverges: bool,
}

/// A visit of the feature that is sold, as it is bought and as it comes in the base game. Both are before the cap.
#[derive(Clone, Debug, Serialize)]
pub struct BoughtAndNatural {
    pub stage: String,
    pub bought_mean_win: Figure,
    pub natural_mean_win: Figure,
    pub bought_bands: Vec<Band>,
    pub natural_bands: Vec<Band>,
}

/// A feature in the priced mode, beside the same one in the base game. A mean win is that of one trigger before the cap,
/// with the features that it leads to.
#[derive(Clone, Debug, Serialize)]
pub struct ComparedFeature {
    pub stage: String,
    pub trigger_probability: Option<Figure>,
    pub base_trigger_probability: Option<Figure>,
    pub mean_win: Option<Figure>,
    pub base_mean_win: Option<Figure>,
}

/// Describes the gap between an RTP and the base game's, if it lies outside `USUAL_GAP` by more than three times its
/// error.
pub(crate) fn divergence(rtp: &Figure, base: &Figure) -> Option<String> {
    let gap = rtp.minus(base);
    let is_usual = (USUAL_GAP.0 - 3.0 * gap.error()..=USUAL_GAP.1 + 3.0 * gap.error()).contains(&gap.value);
    (!is_usual).then(|| {
        format!(
            "{:.2} points {} the base game",
            100.0 * gap.value.abs(),
            if gap.value > 0.0 { "above" } else { "below" }
        )
    })
}

/// Returns the round prices just below and just above `price`, for three sizes of step. A small price gets finer steps.
fn round_prices(price: f64) -> Vec<f64> {
    let hundredths: &[f64] = match price {
        ..3.0 => &[1.0, 5.0, 25.0],
        ..20.0 => &[10.0, 50.0, 100.0],
        ..200.0 => &[100.0, 500.0, 1000.0],
        _ => &[100.0, 1000.0, 5000.0],
    };
    let neighbours = hundredths
        .iter()
        .flat_map(|step| [f64::floor, f64::ceil].map(|round| round(100.0 * price / step) * step / 100.0));
    let mut prices: Vec<f64> = neighbours.filter(|&price| price > 0.0).collect();
    prices.sort_by(f64::total_cmp);
    prices.dedup();
    prices
}

/// Finds the price at which the mode returns `target`. With `fixed_price`, it also solves for the entry weights
/// that meet the target at that price, or for the value of the `parameter` that is given with it.
pub fn price(
    engines: &mut Engines,
    mode: usize,
    target: Ratio,
    fixed_price: Option<(Ratio, Option<&str>)>,
    rounds: Option<u64>,
) -> Result<Pricing, Fault> {
    if engines.model.slot().is_none() {
        return Err(usage(
            "only a slot has modes to price",
            "an instant game, or a folder of outcomes, has no rules for a feature",
        ));
    }
    engines.require_one_price(mode, "pricing")?;
    let base = engines.base_mode();
    let modes = if mode == base { vec![mode] } else { vec![mode, base] };
    let all = analyze(engines, &modes, rounds)?.modes;
    let rounds_at_each_price = rounds.unwrap_or_else(|| engines.rounds_for(mode, FALLBACK_SPINS));
    let (bought, base) = (&all[engines.name(mode)], &all[engines.name(base)]);
    let mut pricing = price_from_figures(engines, mode, target.to_f64(), bought, base, rounds_at_each_price)??;
    pricing.reweighting = match fixed_price {
        None => None,
        Some((price, None)) => Some(reweight(engines, mode, target.to_f64(), price, rounds)?),
        Some((price, Some(name))) => Some(parameter::solve(engines, mode, name, target.to_f64(), price, rounds)?),
    };
    Ok(Pricing { identity: Some(engines.identity()), ..pricing })
}

/// Prices a mode from its figures and the base game's. The inner error says why no price meets the target. `rounds`
/// rounds are played at each price, if that is needed.
pub(crate) fn price_from_figures(
    engines: &Engines,
    mode: usize,
    target_rtp: f64,
    bought: &ModeFigures,
    base: &ModeFigures,
    rounds: u64,
) -> Result<Result<Pricing, Fault>, Fault> {
    let (Some(curve), Some(rtp), Some(base_rtp)) =
        (PriceCurve::new(engines, mode, bought, rounds), &bought.rtp, &base.rtp)
    else {
        return Ok(Err(interrupted()));
    };
    let price = match curve.price_for(target_rtp) {
        Ok(Ok(price)) => price,
        Ok(Err(reason)) => {
            let message = format!("no price gives mode `{}` an RTP of {:.2}%", engines.name(mode), 100.0 * target_rtp);
            return Ok(Err(usage(message, reason)));
        }
        Err(_) if engines.settings.control.is_cancelled() => return Ok(Err(interrupted())),
        Err(fault) => return Err(fault),
    };
    let option = |price: f64, rtp: Figure| PriceOption {
        price,
        gap: rtp.minus(base_rtp),
        diverges: divergence(&rtp, base_rtp).is_some(),
        rtp,
    };
    let mut options = Vec::new();
    for price in round_prices(price.value) {
        match curve.rtp_at(price) {
            Ok(rtp) => options.push(option(price, rtp)),
            Err(_) if engines.settings.control.is_cancelled() => break,
            Err(fault) => return Err(fault),
        }
    }
    let cost = engines.cost(mode).to_f64();
    Ok(Ok(Pricing {
        identity: None,
        mode: engines.name(mode).into(),
        target_rtp,
        expected_win: rtp.scaled(cost),
        price,
        current: option(cost, Figure { fraction: None, ..rtp.clone() }),
        options,
        base_mode: engines.name(engines.base_mode()).into(),
        base_rtp: base_rtp.clone(),
        comparison: comparison(bought, base),
        features: features(bought, base),
        reweighting: None,
        notes: note_on_pots(&curve).into_iter().collect(),
    }))
}

fn interrupted() -> Fault {
    usage("the run was interrupted before there was a price", "run it again")
}

fn note_on_pots(curve: &PriceCurve) -> Option<String> {
    match curve.rounds_at_each_price {
        Some(rounds) => Some(format!(
            "The price feeds a pot whose size changes other wins, so the mode was played at each price, for {rounds} rounds."
        )),
        None if curve.contribution > 0.0 => Some(format!(
            "The jackpots return {:.2}% of any price, so the price is the rest of the win over the rest of the target.",
            100.0 * curve.contribution
        )),
        None => None,
    }
}

fn features(priced: &ModeFigures, base: &ModeFigures) -> Vec<ComparedFeature> {
    let names = base.stages.keys().chain(priced.stages.keys().filter(|name| !base.stages.contains_key(*name)));
    let compared = |name: &String| {
        let [own, natural] = [priced, base].map(|mode| mode.stages.get(name).cloned().unwrap_or_default());
        (own.is_triggered() || natural.is_triggered()).then(|| ComparedFeature {
            stage: name.clone(),
            trigger_probability: own.trigger_probability,
            base_trigger_probability: natural.trigger_probability,
            mean_win: own.mean_win,
            base_mean_win: natural.mean_win,
        })
    };
    names.filter_map(compared).collect()
}

/// Compares the feature that is sold with its natural form. That feature is the stage with the largest
/// `(bought visits - natural visits) × mean win`.
fn comparison(bought: &ModeFigures, base: &ModeFigures) -> Option<BoughtAndNatural> {
    let candidates = bought.stages.iter().filter_map(|(name, ours)| {
        let natural = base.stages.get(name)?;
        let gain = (ours.visits.as_ref()?.value - natural.visits.as_ref()?.value) * ours.mean_win.as_ref()?.value;
        let comparison = BoughtAndNatural {
            stage: name.clone(),
            bought_mean_win: ours.mean_win.clone()?,
            natural_mean_win: natural.mean_win.clone()?,
            bought_bands: ours.bands.clone(),
            natural_bands: natural.bands.clone(),
        };
        (gain > 1e-9).then_some((gain, comparison))
    });
    candidates.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, comparison)| comparison)
}
