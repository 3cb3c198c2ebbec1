//! How the wins are spread, and how far the RTP of many rounds can stray.

use crate::{Engines, Stream};
use parsheet_model::Fault;
use parsheet_play::simulate::Tally;
use parsheet_stats::session::mean_win_quantiles;
use parsheet_stats::significance::{normal_margin, z_of};
use parsheet_stats::{Distribution, Figure, ModeFigures};
use rayon::prelude::*;
use serde::Serialize;

/// The confidence levels of the volatility indices and of the normal margins.
pub const CONFIDENCES: [f64; 3] = [0.9, 0.95, 0.99];
/// The numbers of rounds for which RTP limits are given.
const ROUNDS: [u64; 6] = [1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// The quantiles that give the lower and the upper RTP limit of the true distribution.
const LEVELS: [f64; 2] = [0.025, 0.975];
/// The wins, in bets, whose odds of being reached are given. Each is an edge of the win bands.
const BIG_WINS: [f64; 3] = [10.0, 100.0, 1000.0];
/// The path of the convergence chart gets at most one round for this many rounds of the main run.
const PATH_SHARE: u64 = 8;

/// The volatility figures of one mode.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Volatility {
    /// The share of the paying rounds that pay less than the round cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub small_win_share: Option<Figure>,
    /// The chance that a round pays something, but less than it cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub small_win_probability: Option<Figure>,
    /// The kurtosis of a round's win, which is 3 for a normal distribution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kurtosis: Option<Figure>,
    /// The median win of the paying rounds, in bets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub median_win: Option<Figure>,
    pub at_least: Vec<AtLeast>,
    pub indices: Vec<VolatilityIndex>,
    pub rtp_limits: Vec<RtpLimits>,
    /// The points of one simulated run. Each is the number of rounds so far, with their RTP.
    pub path: Vec<(u64, f64)>,
    /// Whether the rounds depend on each other, although the limits treat them as independent.
    #[serde(skip)]
    pub has_state: bool,
}

/// The probability that a round pays at least `win` bets.
#[derive(Clone, Debug, Serialize)]
pub struct AtLeast {
    pub win: f64,
    pub probability: Figure,
}

/// The standard deviation times `z`, the two-sided normal quantile of the confidence.
#[derive(Clone, Debug, Serialize)]
pub struct VolatilityIndex {
    pub confidence: f64,
    pub z: f64,
    pub index: Figure,
}

/// The range in which the RTP of this many rounds is likely to fall.
#[derive(Clone, Debug, Serialize)]
pub struct RtpLimits {
    pub rounds: u64,
    /// The margins on either side of the RTP by the normal formula, one for each of `CONFIDENCES`.
    pub normal_margins: Vec<Figure>,
    /// The lower end of the 95% range of the true distribution. `upper` is the other end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<Figure>,
}

impl Volatility {
    /// Works out the figures, without the path. The limits from the true distribution are slow to find, so they are
    /// included only if `in_full` is set.
    pub(crate) fn new(figures: &ModeFigures, tally: &Tally, in_full: bool) -> Volatility {
        let (Some(cost), Some(std_dev)) = (figures.cost, &figures.std_dev) else { return Volatility::default() };
        let (seen, has_state) = (tally.distribution(), !tally.trajectories.is_empty());
        let wins_seen = tally.rounds - tally.bands[0].rounds;
        let small_win_share =
            figures.distribution.as_ref().and_then(|wins| wins.wins_only()?.below(cost)).map(Figure::exact);
        // Rounds in sequence tell less than as many independent ones.
        let samples = (wins_seen as f64 * tally.independent_rounds() as f64 / tally.rounds as f64).ceil() as u64;
        let small_win_share = small_win_share.or_else(|| {
            let share = seen.wins_only()?.below(cost)?;
            let error = Figure::sample_share((share * samples as f64).round() as u64, samples).error();
            Some(Figure::simulated(share, error))
        });
        let median_win =
            figures.distribution.as_ref().and_then(|wins| wins.wins_only()?.quantile(0.5)).map(Figure::exact);
        let at_least = |win: f64| {
            let is_within = figures.bands.last().is_some_and(|last| last.from >= win)
                || figures.max_win.as_ref().is_some_and(|most| !most.is_simulated() && most.value < win);
            let derived = figures.bands.iter().filter(|band| band.from >= win).map(|band| &band.probability);
            let first = parsheet_stats::bands::index(win as u64, 1);
            let rounds = |part: &Tally| part.bands[first..].iter().map(|band| band.rounds).sum();
            let seen = (tally.rounds > 0).then(|| tally.rare_share(rounds));
            let is_sharper =
                |sum: &Figure| !sum.is_simulated() || seen.as_ref().is_none_or(|seen| sum.error() < seen.error());
            Some(AtLeast {
                win,
                probability: Some(Figure::sum(derived)).filter(|sum| is_within && is_sharper(sum)).or(seen)?,
            })
        };
        let mut true_limits =
            if in_full && !has_state { true_limits(figures, tally, &seen) } else { Vec::new() }.into_iter();
        let limits = |rounds: u64| {
            let [lower, upper] = true_limits.next().unwrap_or_default();
            RtpLimits {
                rounds,
                normal_margins: CONFIDENCES.map(|level| normal_margin(std_dev, level, rounds)).into(),
                lower,
                upper,
            }
        };
        Volatility {
            small_win_probability: small_win_share
                .as_ref()
                .zip(figures.hit_rate.as_ref())
                .map(|(share, hits)| share.times(hits)),
            kurtosis: figures
                .distribution
                .as_ref()
                .and_then(Distribution::kurtosis)
                .map(Figure::exact)
                .or_else(|| tally.kurtosis()),
            small_win_share,
            median_win: median_win.or_else(|| seen.wins_only()?.sample_quantile(0.5, samples)),
            at_least: BIG_WINS.into_iter().filter_map(at_least).collect(),
            indices: CONFIDENCES
                .map(|confidence| VolatilityIndex {
                    confidence,
                    z: z_of(confidence),
                    index: normal_margin(std_dev, confidence, 1),
                })
                .into(),
            rtp_limits: ROUNDS.map(limits).into(),
            path: Vec::new(),
            has_state,
        }
    }
}

/// Returns the lower and the upper RTP limit for each of `ROUNDS`, as quantiles of the mean of that many wins.
///
/// A limit is derived from the exact distribution if its error bound is within 5% of the normal margin, or if there is
/// no sampled one. Otherwise it comes from `seen`, the simulated distribution.
fn true_limits(figures: &ModeFigures, tally: &Tally, seen: &Distribution) -> Vec<[Option<Figure>; 2]> {
    let (Some(cost), Some(rtp), Some(std_dev)) = (figures.cost, &figures.rtp, &figures.std_dev) else {
        return Vec::new();
    };
    let needs_sample =
        tally.rounds >= 100 * ROUNDS[0] && figures.distribution.as_ref().is_none_or(|wins| wins.tail.is_some());
    let sources = [figures.distribution.as_ref(), needs_sample.then_some(seen)];
    let found: Vec<_> =
        sources.par_iter().map(|wins| wins.map(|wins| mean_win_quantiles(wins, &ROUNDS, &LEVELS))).collect();
    let seen_mean: f64 = seen.atoms.iter().map(|&(steps, share)| share * seen.bets(steps)).sum();
    let deviation_error =
        tally.figures(cost, None, &[]).std_dev.map_or(0.0, |seen| seen.error() + (seen.value - std_dev.value).abs());
    let limit = |row: usize, side: usize| {
        let [exact, sampled] =
            [0, 1].map(|source| Some(found[source].as_ref()?[row][side].as_ref()?.scaled(1.0 / cost)));
        let margin = normal_margin(std_dev, 0.95, ROUNDS[row]).value;
        // The sample gives the shape, and the best RTP that there is gives the centre.
        let sampled = sampled.map(|limit| {
            let error = rtp.error() + limit.error() + z_of(0.95) * deviation_error / (ROUNDS[row] as f64).sqrt();
            Figure::simulated(limit.value - seen_mean / cost + rtp.value, error)
        });
        exact.filter(|limit| limit.error() <= 0.05 * margin || sampled.is_none()).or(sampled)
    };
    (0..ROUNDS.len()).map(|row| [0, 1].map(|side| limit(row, side))).collect()
}

/// Plays runs of growing length one after another, and returns the rounds so far and their RTP after each.
pub(crate) fn convergence_path(engines: &Engines, mode: usize, main_rounds: u64) -> Result<Vec<(u64, f64)>, Fault> {
    let (mut path, mut won) = (Vec::<(u64, f64)>::new(), 0.0);
    let points = (0..).map(|point| (ROUNDS[0] as f64 * 10f64.powf(f64::from(point) / 8.0)).round() as u64);
    for rounds in points.take_while(|&rounds| rounds <= (main_rounds / PATH_SHARE).min(ROUNDS[ROUNDS.len() - 1])) {
        let more = rounds - path.last().map_or(0, |point| point.0);
        let task = format!("the path of {} to {rounds}", engines.name(mode));
        let tally = engines.tally_run(mode, engines.run(mode, Stream::Path(rounds), &task, more))?;
        if tally.rounds < more {
            break;
        }
        won += tally.mean_win().value * more as f64;
        path.push((rounds, won / rounds as f64 / engines.cost(mode).to_f64()));
    }
    Ok(path)
}
