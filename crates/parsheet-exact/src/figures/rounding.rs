//! Turns the figures of a mode into those after its wins are rounded.
//!
//! Each win of the distribution is rounded by itself. Of the wins past its horizon it is known only that none moves by
//! more than a unit, so they leave a bound.

use parsheet_model::{Ratio, Rounding, Slot, TickRounding};
use parsheet_stats::{Distribution, Extent, Figure, ModeFigures, bands};
use std::collections::BTreeMap;

const UNKNOWN: &str = "What the rounding of wins does can't be derived without their distribution.";

/// One win of the distribution before and after its rounding, in bets.
struct Moved {
    won: f64,
    paid: f64,
    chance: f64,
}

pub(super) fn after_rounding(slot: &Slot, mut figures: ModeFigures) -> ModeFigures {
    let Some(rounding) = slot.round_win else { return figures };
    let (unit, to_nearest) = (rounding.unit(), matches!(rounding, Rounding::Nearest(_)));
    let in_units = |bets: Ratio| Some(TickRounding { unit: 1, to_nearest }.of(bets.div(unit)?));
    // The least and the most that rounding can add to a win.
    let shifts = if to_nearest { [-0.5, 0.5] } else { [-1.0, 0.0] }.map(|units| units * unit.to_f64());
    if let Some(extents) = figures.extents.as_mut() {
        extents.win = extents.win.plus(Extent::up_to(shifts[1]));
    }
    let unrounded = figures.distribution.take();
    let to_units = |wins: &Distribution, steps: u64| {
        in_units(Ratio::new(i128::from(steps) * i128::from(wins.step.0), wins.step.1.into())?)
    };
    let rounded = unrounded.as_ref().and_then(|wins| {
        Some((wins, wins.atoms.iter().map(|atom| to_units(wins, atom.0)).collect::<Option<Vec<u64>>>()?))
    });
    let before = std::mem::take(&mut figures.bands);
    let (rtp, uncapped, deviation) = (figures.rtp.take(), figures.rtp_uncapped.take(), figures.std_dev.take());
    let (hit_rate, largest, odds_of_largest) =
        (figures.hit_rate.take(), figures.max_win.take(), figures.max_win_probability.take());
    figures.skewness = None;
    let is_cap = |most: &Figure| slot.max_win.is_some_and(|cap| cap.to_f64() == most.value);
    if let Some(most) = largest.as_ref().filter(|most| is_cap(most) || most.value.is_infinite()) {
        (figures.max_win, figures.max_win_probability) = (Some(most.clone()), odds_of_largest.filter(|_| !to_nearest));
    }
    // The horizon must lie past one bet, for the hit rate and the first bands to be known.
    let Some((wins, units)) = rounded.filter(|(wins, _)| wins.tail.is_none_or(|(from, _)| wins.bets(from) >= 2.0))
    else {
        figures.notes.push(UNKNOWN.into());
        return figures;
    };
    let per_bet = unit.denominator() as u64;
    let moves = wins.atoms.iter().zip(&units).map(|(&(steps, chance), &units)| Moved {
        won: wins.bets(steps),
        paid: units as f64 / per_bet as f64,
        chance,
    });
    let (moves, cost) = (moves.collect::<Vec<Moved>>(), figures.cost.unwrap_or(1.0));
    let sum = |of: &dyn Fn(&Moved) -> f64| moves.iter().map(|win| of(win) * win.chance).sum::<f64>();
    let (horizon, beyond) = wins.tail.map_or((f64::INFINITY, 0.0), |(from, chance)| (wins.bets(from), chance));
    let unknown = |share: f64| Figure::between(shifts[0] * share, shifts[1] * share);
    let added = Figure::exact(sum(&|win| win.paid - win.won)).plus(&unknown(beyond)).scaled(1.0 / cost);
    figures.rtp = rtp.as_ref().map(|rtp| rtp.plus(&added));
    figures.hit_rate =
        hit_rate.map(|rate| rate.minus(&Figure::exact(sum(&|win| f64::from(win.won > 0.0 && win.paid == 0.0)))));
    // What the cap removes is not rounded, so that the RTP before the cap is still the sum of the two.
    figures.rtp_uncapped = uncapped.map(|rtp| rtp.plus(&added));
    if let Some(((before, deviation), after)) = rtp.as_ref().zip(deviation).zip(figures.rtp.as_ref()) {
        // Past the horizon, the square of a win `w` that moves by `s` changes by `2 w s + s²`.
        let paid_beyond =
            if beyond > 0.0 { (cost * (before.value + before.error()) - sum(&|win| win.won)).max(0.0) } else { 0.0 };
        let of_tail = unknown(2.0 * paid_beyond).plus(&Figure::between(0.0, shifts[0].powi(2) * beyond));
        let squares =
            Figure::exact(sum(&|win| win.paid.powi(2) - win.won.powi(2))).plus(&of_tail).scaled(cost.powi(-2));
        let variance = deviation.times(&deviation).plus(&squares).minus(&added.times(&before.plus(after)));
        figures.std_dev = Some(variance.map_monotonic(|variance| variance.max(0.0).sqrt()));
    }
    figures.bands = rounded_bands(&before, &moves, (horizon, to_nearest), cost, &unknown);
    figures.rtp_added_by_rounding = Some(added);
    let (mut atoms, mut tail) =
        (BTreeMap::<u64, f64>::new(), wins.tail.and_then(|(from, chance)| Some((to_units(wins, from)?, chance))));
    for (&units, &(_, chance)) in units.iter().zip(&wins.atoms) {
        match tail.as_mut().filter(|(from, _)| units >= *from) {
            Some((_, beyond)) => *beyond += chance,
            None => *atoms.entry(units).or_default() += chance,
        }
    }
    let paid = Distribution { step: (1, per_bet), atoms: atoms.into_iter().collect(), tail };
    if let Some((&(top, chance), most)) = paid.atoms.last().filter(|_| tail.is_none()).zip(largest) {
        // The largest win may be too unlikely for the distribution to hold.
        if moves.last().is_some_and(|last| last.won == most.value) {
            (figures.max_win, figures.max_win_probability) =
                (Some(Figure::exact(paid.bets(top))), Some(Figure::exact(chance)));
        }
        figures.skewness = paid.skewness().map(Figure::exact);
    }
    figures.distribution = Some(paid);
    figures
}

/// Moves the wins among the bands. Wins past the horizon may change their band only if they are rounded to the nearest,
/// and the bands there are then joined. `unknown` gives the range of what rounding adds to so large a share of rounds.
fn rounded_bands(
    before: &[parsheet_stats::Band],
    moves: &[Moved],
    (horizon, to_nearest): (f64, bool),
    cost: f64,
    unknown: &dyn Fn(f64) -> Figure,
) -> Vec<parsheet_stats::Band> {
    let band_of = |bets: f64| usize::from(bets > 0.0) + bands::EDGES.partition_point(|&edge| f64::from(edge) <= bets);
    let mut rows: Vec<(Figure, Option<Figure>)> =
        before.iter().map(|band| (band.probability.clone(), band.rtp.clone())).collect();
    if rows.is_empty() {
        return Vec::new();
    } else if horizon.is_infinite() {
        let needed = moves.last().map_or(0, |top| band_of(top.paid) + 1);
        rows.resize(rows.len().max(needed), (Figure::exact(0.0), Some(Figure::exact(0.0))));
    }
    while to_nearest && rows.len() > band_of(horizon) + 1 {
        let (Some((chance, rtp)), Some(below)) = (rows.pop(), rows.last_mut()) else { break };
        *below = (below.0.plus(&chance), below.1.as_ref().zip(rtp).map(|(own, more)| own.plus(&more)));
    }
    let (last, mut changes) = (rows.len() - 1, vec![[0.0; 2]; rows.len()]);
    for win in moves.iter().filter(|win| win.paid != win.won) {
        for (bets, sign) in [(win.won, -1.0), (win.paid, 1.0)] {
            let [chance, rtp] = &mut changes[band_of(bets).min(last)];
            (*chance, *rtp) = (*chance + sign * win.chance, *rtp + sign * win.chance * bets / cost);
        }
    }
    // A band that is emptied must come to 0, and not to what rounding in doubles leaves.
    let changed = |figure: &Figure, change: f64| {
        figure.derive(
            if figure.value + change < 1e-13 * figure.value { 0.0 } else { figure.value + change },
            figure.error(),
        )
    };
    for (band, ((chance, rtp), change)) in rows.iter_mut().zip(changes).enumerate() {
        let beyond =
            if horizon.is_finite() && band >= band_of(horizon).min(last) { chance.value + chance.error() } else { 0.0 };
        *rtp = rtp.as_ref().map(|rtp| changed(rtp, change[1]).plus(&unknown(beyond / cost)));
        *chance = changed(chance, change[0]);
    }
    bands::named(rows)
}
