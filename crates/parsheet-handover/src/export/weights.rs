//! Moves the weights that sampling gives as little as it takes for the table to have the model's figures.

use super::features::Feature;
use super::rows::RowKind;
use parsheet_stats::{Figure, ModeFigures};
use std::ops::Range;

/// The strata, the features and the deviation are each put right in turn, so many times over.
const TURNS: usize = 24;
/// After so many turns a stratum's own mean is let go, since few rows may not allow it beside the features' odds.
const TURNS_WITH_MEANS: usize = 10;

/// The wins from `from` up to but not including `to`, in hundredths of the bet.
#[derive(Clone, Debug)]
pub(super) struct WinStratum {
    pub name: String,
    pub from: u64,
    pub to: u64,
    /// The model's chance of such a win.
    pub odds: Figure,
    /// The chance that the table gives it, which is a search's estimate where the model has none.
    pub chance: f64,
    /// What such wins add to the mean win, if that is known.
    pub mean: Option<f64>,
}

/// Returns a stratum for each band, and one for the largest win, which its band then leaves out.
pub(super) fn strata(figures: &ModeFigures, cap: Option<f64>) -> Vec<WinStratum> {
    let (cost, edge) = (100.0 * figures.cost.unwrap_or(1.0), |bets: f64| (100.0 * bets).round() as u64);
    let of_band = |(place, band): (usize, &parsheet_stats::Band)| WinStratum {
        name: band.to.map_or(format!("Wins of {} or more", band.from), |to| format!("Wins of {} to {to}", band.from)),
        from: edge(band.from).max(place.min(1) as u64),
        to: band.to.map_or(u64::MAX, |to| edge(to).max(1)),
        odds: band.probability.clone(),
        chance: band.probability.value,
        mean: band.rtp.as_ref().map(|rtp| rtp.value * cost),
    };
    let mut strata: Vec<WinStratum> = figures.bands.iter().enumerate().map(of_band).collect();
    let largest = figures
        .max_win
        .as_ref()
        .zip(figures.max_win_probability.as_ref())
        .filter(|(most, _)| !most.is_simulated() || Some(most.value) == cap);
    let at_cap =
        cap.zip(figures.cap_probability.as_ref()).filter(|(_, chance)| chance.value > 0.0 || chance.is_simulated());
    let Some((win, odds)) = largest.map(|(most, odds)| (most.value, odds)).or(at_cap).filter(|top| top.0 > 0.0) else {
        return strata;
    };
    strata.retain(|stratum| stratum.from <= edge(win));
    if let Some(last) = strata.last_mut() {
        let rest = last.odds.minus(odds);
        // What is left of a band that has only the largest win is no more than rounding in doubles.
        let odds_of_rest = if rest.value <= 1e-9 * odds.value { rest.derive(0.0, rest.error()) } else { rest };
        *last = WinStratum {
            name: format!("Wins of {} to {win}", last.from as f64 / 100.0),
            to: edge(win),
            chance: odds_of_rest.value,
            odds: odds_of_rest,
            mean: last.mean.map(|mean| mean - odds.value * 100.0 * win),
            ..*last
        };
    }
    strata.retain(|stratum| stratum.from < stratum.to);
    let name = if Some(win) == cap { "The cap" } else { "The largest win" }.into();
    strata.push(WinStratum { name, from: edge(win), to: u64::MAX, odds: odds.clone(), chance: odds.value, mean: None });
    strata
}

/// Multiplies each weight by `exp(t × win)` and scales the weights to add up to `chance`. Bisection finds the `t` at
/// which `sum of weight × win = mean`, and `t` is 0 if there is no `mean`. The rows are in the order of their wins.
///
/// Of all the weights that meet both sums, these are the nearest by relative entropy. The largest win gains or loses at
/// most a factor `exp(most)` against the least.
fn tilt(rows: &mut [(u64, f64)], chance: f64, mean: Option<f64>, most: f64) {
    let by_win: Vec<(u64, f64)> = rows
        .chunk_by(|one, other| one.0 == other.0)
        .map(|alike| (alike[0].0, alike.iter().map(|row| row.1).sum()))
        .collect();
    let (Some(&(least, _)), Some(&(largest, _))) = (by_win.first(), by_win.last()) else { return };
    let factor = |win: u64, t: f64| (t * (win - least) as f64 / (largest - least).max(1) as f64).exp();
    let sums = |t: f64| {
        by_win.iter().fold((0.0, 0.0), |(all, paid), &(win, weight)| {
            (all + weight * factor(win, t), paid + weight * factor(win, t) * win as f64)
        })
    };
    let t = mean.map_or(0.0, |mean| {
        let halve = |(low, high): (f64, f64), _| {
            let (middle, (all, paid)) = (low.midpoint(high), sums(low.midpoint(high)));
            if paid / all * chance < mean { (middle, high) } else { (low, middle) }
        };
        (0..60).fold((-most, most), halve).0
    });
    let scale = chance / sums(t).0.max(f64::MIN_POSITIVE);
    rows.iter_mut().for_each(|(win, weight)| *weight *= scale * factor(*win, t));
}

/// Multiplies each weight by `exp(t × amount)` and scales each stratum back to the chance that it had, with the `t` at which
/// `sum of weight × amount = mean`. No row gains or loses more than a factor `exp(most)` against another.
fn tilt_by(rows: &mut [(u64, f64)], strata: &[Range<usize>], amounts: &[f64], mean: f64, most: f64) {
    let largest = amounts.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let factor = |amount: f64, t: f64| if amount == 0.0 { 1.0 } else { (t * amount / largest).exp() };
    // This gives the scale that keeps a stratum's chance, and what the stratum then adds to the sum.
    let tilted = |rows: &[(u64, f64)], amounts: &[f64], t: f64| {
        let (before, after, sum) = rows.iter().zip(amounts).fold((0.0, 0.0, 0.0), |sums, (row, &amount)| {
            let weight = row.1 * factor(amount, t);
            (sums.0 + row.1, sums.1 + weight, sums.2 + weight * amount)
        });
        let scale = before / f64::max(after, f64::MIN_POSITIVE);
        (scale, scale * sum)
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        let sum: f64 = strata.iter().map(|at| tilted(&rows[at.clone()], &amounts[at.clone()], middle).1).sum();
        if sum < mean { (middle, high) } else { (low, middle) }
    };
    let t = (0..20).fold((-most, most), halve).0;
    for at in strata {
        let (rows, amounts) = (&mut rows[at.clone()], &amounts[at.clone()]);
        let scale = tilted(rows, amounts, t).0;
        rows.iter_mut().zip(amounts).for_each(|(row, &amount)| row.1 *= scale * factor(amount, t));
    }
}

/// Returns the chance of each kind of row, from its weight as sampled.
///
/// In turns, each feature is tilted to its rate, the rows' distances from the means of their strata to the deviation, and
/// each stratum to its own chance and mean. What is still off in the total mean is then taken up within the strata. The
/// last of it is taken up by the share of rows without a win, or else by a tilt of all rows.
pub(super) fn calibrated(
    kinds: &[(&RowKind, f64)],
    strata: &[WinStratum],
    features: &[Feature],
    figures: &ModeFigures,
) -> Vec<f64> {
    let mut order: Vec<usize> = (0..kinds.len()).collect();
    order.sort_by_key(|&kind| kinds[kind].0.payout);
    let mut sorted: Vec<(u64, f64)> = order.iter().map(|&kind| (kinds[kind].0.payout, kinds[kind].1)).collect();
    let ranges: Vec<_> = strata
        .iter()
        .map(|stratum| [stratum.from, stratum.to].map(|edge| sorted.partition_point(|row| row.0 < edge)))
        .map(|[from, to]| from..to)
        .collect();
    let cost = 100.0 * figures.cost.unwrap_or(1.0);
    let mean = cost * figures.rtp.as_ref().map_or(0.0, |rtp| rtp.value);
    let paid = |rows: &[(u64, f64)]| rows.iter().map(|&(win, weight)| win as f64 * weight).sum::<f64>();
    let chance_of = |rows: &[(u64, f64)]| rows.iter().map(|row| row.1).sum::<f64>();
    let counts = |at: usize| order.iter().map(|&kind| kinds[kind].0.features[at].into()).collect::<Vec<f64>>();
    let counts: Vec<_> = (0..features.len())
        .filter(|&at| features[at].rate.value > 0.0)
        .map(|at| (counts(at), features[at].rate.value))
        .collect();
    for turn in 0..TURNS {
        counts.iter().filter(|_| turn > 0).for_each(|(counts, rate)| tilt_by(&mut sorted, &ranges, counts, *rate, 0.3));
        if let Some(deviation) = figures.std_dev.as_ref().filter(|deviation| turn > 0 && !deviation.is_simulated()) {
            let (mut squares, mut wanted) = (vec![0.0; sorted.len()], (cost * deviation.value).powi(2) + mean * mean);
            for range in ranges.iter().filter(|range| !range.is_empty()) {
                let rows = &sorted[range.clone()];
                // While a stratum's mean is held, only the distances from it can change the deviation.
                let centre =
                    if turn < TURNS_WITH_MEANS { paid(rows) / chance_of(rows).max(f64::MIN_POSITIVE) } else { 0.0 };
                wanted -= chance_of(rows) * centre * centre;
                squares[range.clone()]
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(square, row)| *square = (row.0 as f64 - centre).powi(2));
            }
            tilt_by(&mut sorted, &ranges, &squares, wanted, if turn < TURNS_WITH_MEANS { 0.2 } else { 2.0 });
        }
        strata.iter().zip(&ranges).for_each(|(stratum, range)| {
            tilt(
                &mut sorted[range.clone()],
                stratum.chance,
                stratum.mean.filter(|_| turn < TURNS_WITH_MEANS),
                if turn == 0 { 3.0 } else { 0.3 },
            )
        });
        tilt(&mut sorted, 1.0, None, 0.0);
        for _ in 0..4 {
            let factor = mean / paid(&sorted).max(f64::MIN_POSITIVE);
            for range in &ranges {
                let (chance, part) = (chance_of(&sorted[range.clone()]), paid(&sorted[range.clone()]));
                tilt(&mut sorted[range.clone()], chance, Some(part * factor), 1.0);
            }
        }
    }
    let (zeros, factor) = (sorted.partition_point(|row| row.0 == 0), mean / paid(&sorted).max(f64::MIN_POSITIVE));
    let hit_rate = factor * chance_of(&sorted[zeros..]);
    if zeros > 0 && hit_rate < 1.0 {
        tilt(&mut sorted[zeros..], hit_rate, None, 0.0);
        tilt(&mut sorted[..zeros], 1.0 - hit_rate, None, 0.0);
    } else {
        tilt(&mut sorted, 1.0, Some(mean), 50.0);
    }
    let mut chances = vec![0.0; kinds.len()];
    order.iter().zip(&sorted).for_each(|(&kind, (_, chance))| chances[kind] = *chance);
    chances
}
