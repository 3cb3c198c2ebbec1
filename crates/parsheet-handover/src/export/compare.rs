//! An exported table beside the figures that it is to have.

use super::features::Feature;
use super::rows::{RowKind, TOTAL};
use super::weights::WinStratum;
use parsheet_stats::{Figure, ModeFigures};
use serde::Serialize;

/// The table's RTP may differ from the model's by this much.
const RTP_WITHIN: f64 = 1e-7;
/// Each of the table's other figures may differ from the model's by this share of it.
const OTHERS_WITHIN: f64 = 0.01;

/// One figure, as the model has it and as the exported table has it.
#[derive(Clone, Debug, Serialize)]
pub struct Matched {
    pub figure: String,
    pub model: Figure,
    pub table: f64,
    /// Whether the two are as near as is promised.
    pub matches: bool,
}

/// Sets each of the model's figures beside the table's. `rows` holds each kind of row with its whole weight.
pub(super) fn compare(
    figures: &ModeFigures,
    strata: &[WinStratum],
    features: &[Feature],
    rows: &[(&RowKind, u64)],
) -> Vec<Matched> {
    let (total, cost) =
        (rows.iter().map(|row| u128::from(row.1)).sum::<u128>() as f64, 100.0 * figures.cost.unwrap_or(1.0));
    let mean =
        |of: &dyn Fn(&RowKind) -> f64| rows.iter().map(|&(kind, weight)| of(kind) * weight as f64).sum::<f64>() / total;
    let rtp = mean(&|kind| kind.payout as f64) / cost;
    let mut all = vec![
        ("RTP".into(), figures.rtp.clone(), rtp),
        ("Hit rate".into(), figures.hit_rate.clone(), mean(&|kind| f64::from(kind.payout > 0))),
        (
            "Standard deviation".into(),
            figures.std_dev.clone(),
            mean(&|kind| (kind.payout as f64 / cost - rtp).powi(2)).sqrt(),
        ),
    ];
    for stratum in strata.iter().rev().take(1).chain(&strata[1.min(strata.len())..strata.len().saturating_sub(1)]) {
        let share = mean(&|kind| f64::from((stratum.from..stratum.to).contains(&kind.payout)));
        all.push((stratum.name.clone(), Some(stratum.odds.clone()), share));
    }
    all.extend(features.iter().enumerate().map(|(at, feature)| {
        (feature.name.clone(), Some(feature.rate.clone()), mean(&|kind| kind.features[at].into()))
    }));
    let matched = |(place, (figure, model, table)): (usize, (String, Option<Figure>, f64))| {
        let model = model?;
        let (gap, least) = ((table - model.value).abs(), 1e3 / TOTAL as f64);
        // A chance that is too small for the weights gets the least that they can give, and one that no simulation saw
        // can't be judged.
        let is_open = model.value < least && (model.is_simulated() || gap < least);
        let error = model.error() * if model.is_simulated() { 3.0 } else { 1.0 };
        let matches = if place == 0 {
            gap <= RTP_WITHIN
        } else {
            gap <= OTHERS_WITHIN * model.value + error && (table > 0.0 || model.value == 0.0) || is_open
        };
        Some(Matched { figure, model, table, matches })
    };
    all.into_iter().enumerate().filter_map(matched).collect()
}
