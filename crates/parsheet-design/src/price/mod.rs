//! Pricing a bought mode, and holding it against the base game and the natural feature.

mod reweight;

pub use reweight::Reweighting;

use crate::engine::usage;
use crate::{Engine, Identity};
use parsheet_model::{Fault, Ratio};
use parsheet_stats::{Band, Figure, ModeFigures};
use serde::Serialize;

/// A bought mode usually returns from a little under the base game to two points over it.
const USUAL_GAP: (f64, f64) = (-0.005, 0.02);

#[derive(Clone, Debug, Serialize)]
pub struct Pricing {
    /// Absent inside a PAR sheet, which has its own.
    #[serde(flatten)]
    pub identity: Option<Identity>,
    pub mode: String,
    pub target_rtp: f64,
    /// In bets.
    pub expected_win: Figure,
    /// In bets, before rounding.
    pub price: Figure,
    /// At the model's own cost.
    pub current: PriceOption,
    /// The nearest whole and round prices.
    pub options: Vec<PriceOption>,
    pub base_mode: String,
    pub base_rtp: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reweighting: Option<Reweighting>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PriceOption {
    pub price: f64,
    pub rtp: Figure,
    /// Its RTP less the base game's.
    pub gap: Figure,
    /// Whether that gap is an unusual one.
    pub diverges: bool,
}

/// A visit of the feature that is sold, as it is bought and as it comes in the base game. Both are before the cap.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub stage: String,
    pub bought_mean_win: Figure,
    pub natural_mean_win: Figure,
    pub bought_bands: Vec<Band>,
    pub natural_bands: Vec<Band>,
}

/// In words, if the gap is unusual by more than its error.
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

/// The neighbours among whole numbers, and among two kinds of rounder ones. A small price gets finer ones.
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

impl Engine<'_> {
    /// With `fixed_price`, also solves the entry weights that meet the target at that price.
    pub fn price(
        &mut self,
        mode: usize,
        target: Ratio,
        fixed_price: Option<Ratio>,
        rounds: Option<u64>,
    ) -> Result<Pricing, Fault> {
        if self.model.slot().is_none() {
            return Err(usage(
                "only a slot has modes to price",
                "an instant game, or a folder of outcomes, has no rules for a feature",
            ));
        }
        let base = self.base_mode();
        let modes = if mode == base { vec![mode] } else { vec![mode, base] };
        let all = self.analyze(&modes, rounds)?.modes;
        let pricing = self.pricing(mode, target.to_f64(), &all[self.name(mode)], &all[self.name(base)]);
        let mut pricing =
            pricing.ok_or_else(|| usage("the run was interrupted before there was a price", "run it again"))?;
        pricing.reweighting =
            fixed_price.map(|price| self.reweight(mode, target.to_f64(), price, rounds)).transpose()?;
        Ok(Pricing { identity: Some(self.identity()), ..pricing })
    }

    pub(crate) fn pricing(
        &self,
        mode: usize,
        target_rtp: f64,
        bought: &ModeFigures,
        base: &ModeFigures,
    ) -> Option<Pricing> {
        let (cost, base_rtp) = (bought.cost?, base.rtp.clone()?);
        let expected_win = bought.rtp.as_ref()?.scaled(cost);
        let option = |price: f64| {
            let rtp = expected_win.scaled(1.0 / price);
            PriceOption { price, gap: rtp.minus(&base_rtp), diverges: divergence(&rtp, &base_rtp).is_some(), rtp }
        };
        let price = expected_win.scaled(1.0 / target_rtp);
        Some(Pricing {
            identity: None,
            mode: self.name(mode).into(),
            target_rtp,
            current: option(cost),
            options: round_prices(price.value).into_iter().map(option).collect(),
            base_mode: self.name(self.base_mode()).into(),
            comparison: comparison(bought, base),
            reweighting: None,
            price,
            expected_win,
            base_rtp,
        })
    }
}

/// What is sold is the stage that gains the most worth by being visited more often than in the base game.
fn comparison(bought: &ModeFigures, base: &ModeFigures) -> Option<Comparison> {
    let candidates = bought.stages.iter().filter_map(|(name, ours)| {
        let natural = base.stages.get(name)?;
        let gain = (ours.visits.as_ref()?.value - natural.visits.as_ref()?.value) * ours.mean_win.as_ref()?.value;
        let comparison = Comparison {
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
