//! Win bands: exact below the horizon of the exact pass, and bounded above it.

use super::plan::Passes;
use crate::grammar::NodeId;
use parsheet_stats::{Band, Distribution, Figure, bands};

/// What rounding in doubles may leave in a difference of two sums, relatively to those.
pub(super) const ROUNDING: f64 = 1e-13;

/// Returns the bands of a mixture of nodes. With `mean`, which holds the whole mean in bets and the cost, they get
/// their RTPs too. `slack` is the chance of whatever was cut from the grammar.
pub(super) fn of(
    passes: &Passes,
    mixture: &[(NodeId, f64)],
    hit_rate: f64,
    mean: Option<(&Figure, f64)>,
    slack: f64,
) -> Vec<Band> {
    let exact = passes.exact.as_ref().and_then(|pass| pass.of(mixture));
    let rounded = passes.rounded.as_ref().and_then(|[down, up]| down.of(mixture).zip(up.of(mixture)));
    let Some(exact) = exact else { return Vec::new() };
    let start = |distribution: &Distribution, band: usize| match band {
        0 | 1 => band as u64,
        _ => distribution.steps_for(bands::start(band) as u64),
    };
    let is_open =
        |band: usize| exact.tail.is_some_and(|(from, _)| band + 1 == bands::COUNT || start(&exact, band + 1) > from);
    let (mut rows, mut paid_below) = (Vec::new(), 0.0);
    for band in 0..bands::COUNT {
        let (from, to) =
            (start(&exact, band), if band + 1 == bands::COUNT { u64::MAX } else { start(&exact, band + 1) });
        if exact.clipped().next_back().is_none_or(|(last, _)| last < from) {
            break;
        }
        let atoms = exact.clipped().filter(|&(steps, _)| {
            from <= steps
                && (steps < to || is_open(band))
                && (is_open(band) || exact.tail.is_none_or(|tail| steps < tail.0))
        });
        let (chance, paid) =
            atoms.fold((0.0, 0.0), |(chance, paid), (steps, mass)| (chance + mass, paid + mass * exact.bets(steps)));
        let rtp = mean.map(|(mean, cost)| match is_open(band) && !passes.exact_reaches_cap {
            true => mean
                .minus(&Figure::within(paid_below, 0.0))
                .plus(&Figure::between(-ROUNDING * mean.value, ROUNDING * mean.value))
                .scaled(1.0 / cost),
            false => Figure::within(paid, slack * exact.bets(to.min(exact.tail.map_or(to, |tail| tail.0))))
                .scaled(1.0 / cost),
        });
        paid_below += paid;
        let chance = if band == 0 && hit_rate == 1.0 { 0.0 } else { chance };
        rows.push((Figure::within(chance, slack), rtp));
        if is_open(band) {
            if let Some((down, up)) = &rounded {
                split_last(&mut rows, |edge| down.at_least(start(down, edge)).zip(up.at_least(start(up, edge))), slack);
            }
            break;
        }
    }
    bands::named(rows)
}

/// Splits the open band at the further edges for which `at_least` has bounds.
fn split_last(rows: &mut Vec<(Figure, Option<Figure>)>, at_least: impl Fn(usize) -> Option<(f64, f64)>, slack: f64) {
    while let Some((low, high)) =
        (rows.len() < bands::COUNT).then(|| at_least(rows.len())).flatten().filter(|&(_, high)| high > 0.0)
    {
        let Some((open, _)) = rows.pop() else { return };
        let (least, most) = (open.value - open.error(), open.value + open.error());
        let (low, high) = ((low - slack).max(0.0), (high + slack).min(most));
        rows.push((Figure::between((least - high).max(0.0), most - low), None));
        rows.push((Figure::between(low, high), None));
    }
}
