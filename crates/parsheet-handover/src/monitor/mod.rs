//! Whether live play has paid as the model says.

mod live_record;

pub use live_record::LiveRecord;

use crate::monitor::live_record::read_record;
use live_record::LiveTotals;
use parsheet_analysis::{Engines, FALLBACK_SPINS, Identity, fill_from, usage};
use parsheet_exact::Wanted;
use parsheet_model::Fault;
use parsheet_stats::session::{StakedRounds, tails};
use parsheet_stats::significance::{binomial, two_counts};
use parsheet_stats::{Band, Distribution, Figure, ModeFigures};
use serde::Serialize;
use std::collections::BTreeMap;

/// The regulators' own figure for 95%.
const Z: f64 = 1.96;
/// An exact distribution serves if wins past its horizon are no likelier than this, in all the rounds together.
const MOST_UNKNOWN: f64 = 1e-4;

/// The tests of live play against the model.
#[derive(Clone, Debug, Serialize)]
pub struct Monitoring {
    #[serde(flatten)]
    pub identity: Identity,
    pub rounds: u64,
    pub staked: f64,
    pub won: f64,
    pub observed_rtp: f64,
    /// The model's RTP for this mix of modes and stakes.
    pub rtp: Figure,
    /// The margin on either side of the RTP, at 95% by the normal formula.
    pub regulator_margin: Figure,
    pub within_regulator_band: bool,
    /// The chance that a correct game pays this little or less.
    pub probability_this_low: Figure,
    /// The chance that a correct game pays this much or more.
    pub probability_this_high: Figure,
    /// Twice the lesser of those two chances, and at most 1.
    pub p_value: Figure,
    /// The largest share of correct games that raise an alarm.
    pub false_alarm_rate: f64,
    /// The p-value below which the RTP raises an alarm.
    pub level: f64,
    pub rtp_is_off: bool,
    pub bands: Vec<BandTest>,
    pub alarm: bool,
    pub notes: Vec<String>,
}

/// The test of how many of a mode's rounds fell in one win band.
#[derive(Clone, Debug, Serialize)]
pub struct BandTest {
    pub mode: String,
    /// The lower edge of the band. Both edges are in bets.
    pub from: f64,
    pub to: Option<f64>,
    pub observed: u64,
    pub expected: Figure,
    /// An upper bound on the p-value.
    pub p_value: f64,
    pub is_off: bool,
}

/// What is known of one mode's rounds.
struct ModeLaw {
    figures: ModeFigures,
    wins: Distribution,
    /// The number of rounds that were simulated.
    played: u64,
    /// Whether `wins` comes from those rounds, and so is not exact.
    is_sampled: bool,
    /// Where rounds depend on those before them: the factor by which that widens the variance of a band's count, and the
    /// one by which it widens the deviation of the total. Neither is taken to be below 1.
    dependence: Option<(f64, f64)>,
}

/// Tests the count of each band. The top band fails outright if a win exceeds the largest that the model allows.
fn band_tests(name: &str, law: &ModeLaw, (counts, most): &([u64; parsheet_stats::bands::COUNT], f64)) -> Vec<BandTest> {
    let rounds: u64 = counts.iter().sum();
    let test = |(place, band): (usize, &Band)| {
        let (observed, chance) =
            (if band.to.is_some() { counts[place] } else { counts[place..].iter().sum() }, &band.probability);
        let fewer = |count: u64| (count as f64 / law.dependence.map_or(1.0, |widening| widening.0)).round() as u64;
        let (counted, trials) = (fewer(observed), fewer(rounds).max(1));
        let p_value = match chance.is_simulated() {
            true => two_counts(
                (counted, trials),
                (fewer((chance.value * law.played as f64).round() as u64), fewer(law.played)),
            ),
            false => binomial(
                counted,
                trials,
                (counted as f64 / trials as f64).clamp(chance.value - chance.error(), chance.value + chance.error()),
            ),
        };
        BandTest {
            mode: name.into(),
            from: band.from,
            to: band.to,
            observed,
            expected: chance.scaled(rounds as f64),
            p_value,
            is_off: false,
        }
    };
    let mut tests: Vec<BandTest> = law.figures.bands.iter().enumerate().map(test).collect();
    let largest = law.figures.max_win.as_ref().filter(|largest| !largest.is_simulated());
    // The allowance is for a wallet that rounds a win up.
    if let Some(last) = tests.last_mut()
        && largest.is_some_and(|largest| *most > 1.001 * largest.value + 0.1)
    {
        last.p_value = 0.0;
    }
    tests
}

/// Tests live play against the model. `usual` is the mode of any round that names none. `rounds` is how many to
/// simulate of a mode whose distribution is out of exact reach.
pub fn monitor(
    engines: &mut Engines,
    live: &LiveRecord,
    usual: usize,
    false_alarms: f64,
    rounds: Option<u64>,
) -> Result<Monitoring, Fault> {
    let (record, mut laws) = (read_record(engines, live, usual)?, BTreeMap::new());
    let all_rounds = record.groups.values().map(|group| group.rounds).sum();
    for &(mode, _) in record.groups.keys() {
        if let std::collections::btree_map::Entry::Vacant(law) = laws.entry(mode) {
            law.insert(mode_law(engines, mode, all_rounds, rounds)?);
        }
    }
    run_tests(engines, &record, &laws, false_alarms)
        .ok_or_else(|| usage("the run was interrupted", "there are no figures"))
}

fn mode_law(engines: &mut Engines, mode: usize, live_rounds: u64, rounds: Option<u64>) -> Result<ModeLaw, Fault> {
    engines.require_one_price(mode, "monitoring")?;
    let mut figures = engines.exact_figures(&[mode], Wanted::Wins)?.remove(0);
    let is_whole =
        |wins: &Distribution| wins.tail.is_none_or(|(_, chance)| chance * live_rounds as f64 <= MOST_UNKNOWN);
    let has_state = engines.carries_state(mode);
    let exact = figures.distribution.take().filter(|wins| is_whole(wins) && !has_state);
    let played = if exact.is_some() && figures.std_dev.is_some() {
        0
    } else {
        rounds.unwrap_or_else(|| engines.rounds_for(mode, 4.0 * FALLBACK_SPINS))
    };
    let tally = engines.tally(mode, played)?;
    fill_from(engines, mode, &mut figures, &tally);
    // Rounds that depend on each other tell as much as fewer independent ones. The players of the simulation show how many.
    let dependence =
        if has_state { (tally.rounds as f64 / tally.independent_rounds().max(1) as f64).max(1.0) } else { 1.0 };
    let of_mean = engines.tally_figures(mode, &tally).rtp.map_or(0.0, |rtp| rtp.error()) * engines.cost(mode).to_f64()
        / tally.mean_win().error().max(f64::MIN_POSITIVE);
    Ok(ModeLaw {
        dependence: has_state.then(|| (dependence, of_mean.max(1.0))),
        figures,
        is_sampled: exact.is_none(),
        wins: exact.unwrap_or_else(|| tally.distribution()),
        played: tally.rounds,
    })
}

/// Runs the tests, or returns `None` if an interrupted run has left some figure missing.
///
/// The total that was paid is held against the distribution of the sum of every round's win at its stake. The RTP
/// gets half of the false-alarm rate and the bands share the other half equally, unless there are no bands to test.
fn run_tests(
    engines: &Engines,
    record: &LiveTotals,
    laws: &BTreeMap<usize, ModeLaw>,
    false_alarms: f64,
) -> Option<Monitoring> {
    let (mut groups, mut returns, mut variances) = (Vec::new(), Vec::new(), Vec::new());
    let (mut paid, mut doubt) = (0.0, 0.0);
    for (&(mode, _), group) in &record.groups {
        let (law, stake) = (&laws[&mode], group.staked / group.rounds as f64);
        let (rtp, deviation, cost) = (law.figures.rtp.as_ref()?, law.figures.std_dev.as_ref()?, law.figures.cost?);
        groups.push(StakedRounds { wins: &law.wins, bet: stake / cost, rounds: group.rounds });
        returns.push(rtp.scaled(group.staked));
        variances.push(deviation.times(deviation).scaled(group.squares));
        // A total that spreads more widely is drawn towards its mean by as much, and then held against independent rounds.
        let (widening, expected) = (law.dependence.map_or(1.0, |widening| widening.1), group.staked * rtp.value);
        paid += if widening > 1.0 {
            expected + (stake * group.returned - expected) / widening
        } else {
            stake * group.returned
        };
        if law.is_sampled {
            // The sample gives the shape, and the best RTP that there is gives the centre.
            let mean: f64 = law.wins.atoms.iter().map(|&(steps, share)| share * law.wins.bets(steps)).sum();
            (paid, doubt) = (paid + group.staked * (mean / cost - rtp.value), doubt + group.staked * rtp.error());
        }
    }
    let [below, at, above] = tails(&groups, [paid - doubt, paid, paid + doubt]);
    let [low, high] = [0, 1].map(|side| match laws.values().any(|law| law.is_sampled) {
        true => {
            Figure::simulated(at[side].value, at[side].error() + (above[side].value - below[side].value).abs() / 2.0)
        }
        false => at[side].clone(),
    });
    let lesser = if low.value < high.value { &low } else { &high };
    let p_value = lesser.derive((2.0 * lesser.value).min(1.0), 2.0 * lesser.error());
    let mut bands: Vec<BandTest> =
        record.bands.iter().flat_map(|(&mode, counts)| band_tests(engines.name(mode), &laws[&mode], counts)).collect();
    // The bands share one half of the false alarms.
    let (level, tests) = (if bands.is_empty() { false_alarms } else { false_alarms / 2.0 }, bands.len() as f64);
    bands.iter_mut().for_each(|band| band.is_off = band.p_value < level / tests);
    let staked: f64 = record.groups.values().map(|group| group.staked).sum();
    let (rtp, variance) = (Figure::sum(&returns).scaled(1.0 / staked), Figure::sum(&variances));
    let deviation = variance.value.sqrt();
    let margin =
        variance.derive(deviation, variance.error() / (2.0 * deviation).max(f64::MIN_POSITIVE)).scaled(Z / staked);
    let rtp_is_off = p_value.value + p_value.error() < level;
    let notes = [
        (
            record.has_totals,
            "Rounds that are given as a total are taken to have had equal stakes. Unequal ones spread the result more.",
        ),
        (
            record.is_pooled,
            "There are many stakes, so for the chances each win is weighted by the mean of the stakes near its own.",
        ),
        (
            laws.values().any(|law| law.dependence.is_some()),
            "Rounds depend on those before them, and the tests are widened for that as far as a simulation shows it. They are of the long run: players who leave soon after a reset, and pots that are new, get less.",
        ),
        (
            p_value.is_simulated(),
            "The distribution is simulated, so wins that are rarer than its rounds are not in it.",
        ),
    ];
    Some(Monitoring {
        identity: engines.identity(),
        rounds: groups.iter().map(|group| group.rounds).sum(),
        staked,
        won: record.won,
        observed_rtp: record.won / staked,
        within_regulator_band: (record.won / staked - rtp.value).abs() <= margin.value,
        rtp,
        regulator_margin: margin,
        probability_this_low: low,
        probability_this_high: high,
        p_value,
        false_alarm_rate: false_alarms,
        level,
        rtp_is_off,
        alarm: rtp_is_off || bands.iter().any(|band| band.is_off),
        bands,
        notes: notes.iter().filter(|note| note.0).map(|note| note.1.into()).collect(),
    })
}
