//! The figures by which a platform judges a game's risk, and the largest bet that follows from its checks.

use super::wins::band;
use parsheet_model::{LargestBet, Risk};
use parsheet_stats::{Distribution, Figure, ModeFigures};

/// The cumulative chance at which the tail starts.
const TAIL_FROM: f64 = 0.999;
/// A win of so many times the cost is a large one, and so is one of so many bets.
const LARGE_IN_COSTS: f64 = 40.0;
const LARGE_IN_BETS: f64 = 10_000.0;

/// Returns the name and the value of one of these figures. `is_in_tenths` says whether the rules make every win a multiple
/// of 0.1 bets.
pub(super) fn measure(risk: Risk, figures: &ModeFigures, is_in_tenths: bool) -> (&'static str, Option<Figure>) {
    let cost = figures.cost.unwrap_or(1.0);
    let rtp_from = |bets: f64| band(figures, bets, f64::INFINITY)[0].clone();

    let sum = || rtp_from(LARGE_IN_COSTS * cost).zip(rtp_from(LARGE_IN_BETS)).map(|(one, other)| one.plus(&other));
    match risk {
        Risk::TailMean => {
            ("Mean of the top 0.1% of wins, over the cost", tail_mean(figures).map(|mean| mean.scaled(1.0 / cost)))
        }
        Risk::TailMeanInBets => ("Mean of the top 0.1% of wins, in bets", tail_mean(figures)),
        Risk::LargeWinRtp => ("RTP of wins of 40 times the cost or more", rtp_from(LARGE_IN_COSTS * cost)),
        Risk::LargeWinRtpSum => ("RTP of wins from 40 times the cost, plus that from 10,000 bets", sum()),
        Risk::LargeWinSumInBets => ("That sum of large wins' RTPs, times the cost", sum().map(|sum| sum.scaled(cost))),
        Risk::OffTenths => (
            "Chance of a win that is no multiple of 0.1",
            if is_in_tenths { Some(Figure::exact(0.0)) } else { off_tenths(figures) },
        ),
    }
}

/// Returns the mean of all wins from the first whose cumulative chance reaches [`TAIL_FROM`], in bets.
fn tail_mean(figures: &ModeFigures) -> Option<Figure> {
    let start = |wins: &Distribution| wins.quantile(TAIL_FROM);
    let exact = figures.distribution.as_ref().and_then(start);
    let from = exact.or_else(|| start(&figures.sample.as_ref()?.wins))?;
    let stake = figures.mean_stake.as_ref().map(|stake| stake.value).or(figures.cost)?;
    if from == 0.0 {
        return figures.rtp.as_ref().map(|rtp| rtp.scaled(stake));
    }
    let [rtp, chance] = band(figures, from, f64::INFINITY);
    let mean = rtp?.scaled(stake).over(&chance?);
    // Where the start of the tail is sampled, so is its mean, however well the wins from there on are known.
    let Some(sample) = figures.sample.as_ref().filter(|_| exact.is_none()) else { return Some(mean) };
    let of_start = sample.wins.sample_quantile(TAIL_FROM, sample.rounds)?.error() / from;
    Some(Figure::simulated(mean.value, mean.error().hypot(mean.value * of_start)))
}

fn off_tenths(figures: &ModeFigures) -> Option<Figure> {
    let share = |wins: &Distribution, below: u64| {
        let is_off = |steps: u64| {
            steps < below && (10 * u128::from(steps) * u128::from(wins.step.0)) % u128::from(wins.step.1) != 0
        };
        wins.atoms.iter().filter(|atom| is_off(atom.0)).map(|atom| atom.1).sum::<f64>()
    };
    match (&figures.distribution, &figures.sample) {
        (Some(wins), _) => {
            Some(Figure::between(share(wins, u64::MAX), share(wins, u64::MAX) + wins.tail.map_or(0.0, |tail| tail.1)))
        }
        // A sample keeps only the first four digits of a larger win.
        (None, Some(sample)) => Some(Figure::sample_share(
            (share(&sample.wins, 10_000) * sample.rounds as f64).round() as u64,
            sample.rounds,
        )),
        (None, None) => None,
    }
}

/// Returns the largest base bet after so many failed checks: the least of the platform's own limit, the exposure over the
/// top win, and the round cost over the top cost.
pub(super) fn largest_bet(terms: &LargestBet, failed: usize, top_win: f64, top_cost: f64) -> f64 {
    terms
        .at_most
        .to_f64()
        .min(terms.exposure[failed].to_f64() / top_win)
        .min(terms.round_cost[failed].to_f64() / top_cost)
}
