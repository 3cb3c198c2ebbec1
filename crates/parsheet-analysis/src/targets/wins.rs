//! The share of any band of wins, and the median win: from a mode's bands, its exact distribution, or a sample.

use parsheet_stats::{Distribution, Figure, ModeFigures, Sample};

/// A sample's wins of so many steps or more are cut by up to this share.
const CUT_FROM: u64 = 10_000;
const CUT_SHARE: f64 = 1e-3;

/// Returns the RTP and the chance of the rounds that pay, and whose win is at least `from` and below `to`.
pub(super) fn band(figures: &ModeFigures, from: f64, to: f64) -> [Option<Figure>; 2] {
    if figures.max_win.as_ref().is_some_and(|most| !most.is_simulated() && most.value < from) {
        return [0.0; 2].map(|zero| Some(Figure::exact(zero)));
    }
    let stake = figures.mean_stake.as_ref().map(|stake| stake.value).or(figures.cost).unwrap_or(1.0);
    let exact =
        figures.distribution.as_ref().and_then(|wins| of_distribution(wins, figures.rtp.as_ref(), stake, from, to));
    let sampled = figures.sample.as_ref().map(|sample| of_sample(sample, stake, from, to));
    let sources = [of_bands(figures, from, to), exact, sampled];
    // A derived figure comes before a simulated one, and then the one with the smaller error.
    [0, 1].map(|which| {
        let known = sources.iter().flatten().filter_map(|source| source[which].clone());
        known.min_by(|one, other| {
            one.is_simulated().cmp(&other.is_simulated()).then(one.error().total_cmp(&other.error()))
        })
    })
}

/// Adds up the usual bands, if the wanted one is made of them.
fn of_bands(figures: &ModeFigures, from: f64, to: f64) -> Option<[Option<Figure>; 2]> {
    let (paying, largest) =
        (figures.bands.get(1..)?, figures.max_win.as_ref().map_or(f64::INFINITY, |most| most.value));
    let first = paying.iter().position(|band| band.from == from)?;
    let end =
        paying.iter().position(|band| band.from == to).or((to > largest || to.is_infinite()).then_some(paying.len()))?;
    let rtps: Option<Vec<&Figure>> = paying.get(first..end)?.iter().map(|band| band.rtp.as_ref()).collect();
    Some([rtps.map(Figure::sum), Some(Figure::sum(paying[first..end].iter().map(|band| &band.probability)))])
}

/// Returns the wins in the band, each in bets with its chance.
fn inside(wins: &Distribution, from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> + Clone {
    let all = wins.atoms.iter().map(|&(steps, chance)| (wins.bets(steps), chance));
    all.filter(move |&(bets, _)| bets > 0.0 && (from * (1.0 - 1e-12)..to * (1.0 - 1e-12)).contains(&bets))
}

fn of_distribution(
    wins: &Distribution,
    rtp: Option<&Figure>,
    stake: f64,
    from: f64,
    to: f64,
) -> Option<[Option<Figure>; 2]> {
    let paid = |from: f64, to: f64| inside(wins, from, to).map(|(bets, chance)| bets * chance / stake).sum::<f64>();
    let chance: f64 = inside(wins, from, to).map(|(_, chance)| chance).sum();
    match wins.tail.map(|(steps, chance)| (wins.bets(steps), chance)).filter(|&(horizon, _)| horizon < to) {
        None => Some([paid(from, to), chance].map(|value| Some(Figure::exact(value)))),
        Some((horizon, tail)) => (from <= horizon && to.is_infinite()).then(|| {
            [rtp.map(|rtp| rtp.minus(&Figure::within(paid(0.0, from), 1e-13))), Some(Figure::exact(chance + tail))]
        }),
    }
}

fn of_sample(Sample { wins, rounds }: &Sample, stake: f64, from: f64, to: f64) -> [Option<Figure>; 2] {
    let (count, first_cut) = (*rounds as f64, wins.bets(CUT_FROM));
    let sum = |power: i32| inside(wins, from, to).map(|(bets, chance)| bets.powi(power) * chance * count).sum::<f64>();
    let chance = Figure::sample_share(sum(0).round() as u64, *rounds);
    // A win that was cut to just below an end may truly lie above it.
    let near_ends = [from, to].into_iter().flat_map(|end| inside(wins, first_cut.max(end * (1.0 - CUT_SHARE)), end));
    let (unsure, unsure_paid) =
        near_ends.fold((0.0, 0.0), |sums, (bets, chance)| (sums.0 + chance, sums.1 + bets * chance));
    let cut: f64 = inside(wins, from.max(first_cut), to).map(|(bets, chance)| CUT_SHARE * bets * chance).sum();
    let paid = Figure::sample_mean(sum(1), sum(2), *rounds).with_least_error(from * chance.error());
    [Some(paid.with_further_error(unsure_paid + cut).scaled(1.0 / stake)), Some(chance.with_further_error(unsure))]
}

/// Returns the median win of the rounds that pay. If it `is_smoothed`, a sample gives the mean of the quantiles near it.
pub(super) fn median_win(figures: &ModeFigures, is_smoothed: bool) -> Option<Figure> {
    if let Some(median) = figures.distribution.as_ref().and_then(|wins| wins.wins_only()?.quantile(0.5)) {
        return Some(Figure::exact(median));
    }
    let Sample { wins, rounds } = figures.sample.as_ref()?;
    let (paying, hits) = (wins.wins_only()?, wins.at_least(1)? * *rounds as f64);
    if is_smoothed {
        let near: Option<f64> = (400..600).map(|level| paying.quantile(f64::from(level) / 1000.0)).sum();
        return Some(Figure::simulated(near? / 200.0, 0.0));
    }
    let median = paying.sample_quantile(0.5, hits as u64)?;
    Some(median.with_further_error(if median.value < wins.bets(CUT_FROM) { 0.0 } else { CUT_SHARE * median.value }))
}
