//! Testing a game's figures against its targets, and against the limits of profiles.

use crate::Engines;
use parsheet_model::{Measure, Modes, Part, Profile, Range, Ratio, Target};
use parsheet_stats::{Figure, ModeFigures};
use serde::Serialize;

/// A simulated figure counts as known to within this many standard errors.
const STANDARD_ERRORS: f64 = 3.0;

/// The tests of one set of limits, which is either the model's targets or a profile.
#[derive(Clone, Debug, Serialize)]
pub struct Limits {
    /// The profile's name, or `targets` for the model's own targets.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certainty: Option<String>,
    pub tests: Vec<LimitTest>,
}

/// One figure tested against its allowed range.
#[derive(Clone, Debug, Serialize)]
pub struct LimitTest {
    /// The mode that was tested. It is absent for a figure of the game as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// The name of the figure, in words.
    pub figure: String,
    #[serde(skip)]
    pub measure: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    pub outcome: LimitOutcome,
}

/// Whether a figure lies in its allowed range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitOutcome {
    Met,
    Missed,
    /// The figure is missing, or its error reaches across the limit.
    Undecided,
}

impl Limits {
    pub fn all_met(all: &[Limits]) -> bool {
        all.iter().flat_map(|limits| &limits.tests).all(|test| test.outcome == LimitOutcome::Met)
    }
}

/// A named figure, with the least and the most that its true value may be.
struct Measured {
    name: String,
    figure: Option<Figure>,
    span: (f64, f64),
}

fn span_of(figure: &Figure) -> (f64, f64) {
    let error = figure.error() * if figure.is_simulated() { STANDARD_ERRORS } else { 1.0 };
    ((figure.value - error).max(0.0), figure.value + error)
}

impl Measured {
    fn of(name: impl Into<String>, figure: Option<Figure>) -> Measured {
        Measured { name: name.into(), span: figure.as_ref().map_or((0.0, f64::INFINITY), span_of), figure }
    }

    /// Compares the span of the figure with the range. A figure within a relative 1e-12 of a limit counts as on it.
    fn outcome(&self, range: Range) -> LimitOutcome {
        let under = |limit: Ratio| limit.to_f64() - 1e-12 * limit.to_f64().abs();
        let over = |limit: Ratio| limit.to_f64() + 1e-12 * limit.to_f64().abs();
        let is_high_enough = |value: f64| range.at_least.is_none_or(|least| value >= under(least));
        let is_low_enough = |value: f64| {
            range.at_most.is_none_or(|most| value <= over(most)) && range.below.is_none_or(|below| value < under(below))
        };
        match self.span {
            (least, most) if is_high_enough(least) && is_low_enough(most) => LimitOutcome::Met,
            (least, most) if is_high_enough(most) && is_low_enough(least) => LimitOutcome::Undecided,
            _ => LimitOutcome::Missed,
        }
    }
}

/// A pay that the game shows.
struct Award {
    name: String,
    bets: f64,
    /// The mean number of times that it is paid in a round.
    hits: Option<Figure>,
}

pub(crate) fn has_limits(engines: &Engines) -> bool {
    !engines.model.targets.is_empty() || !engines.settings.profiles.is_empty()
}

/// Tests the model's targets and each profile's limits. Limits on modes that aren't in `modes` are left out.
pub(crate) fn test_limits(engines: &Engines, modes: &[usize], all: &[ModeFigures]) -> Vec<Limits> {
    let tests = |targets: &[Target]| test_targets(engines, targets, modes, all);
    let own = Limits { name: "targets".into(), source: None, certainty: None, tests: tests(&engines.model.targets) };
    let of_profile = |Profile { name, source, certainty, limits }: &Profile| Limits {
        name: name.clone(),
        source: Some(source.clone()),
        certainty: Some(certainty.clone()),
        tests: tests(limits),
    };
    [own]
        .into_iter()
        .chain(engines.settings.profiles.iter().map(of_profile))
        .filter(|limits| !limits.tests.is_empty())
        .collect()
}

pub fn test_targets(engines: &Engines, targets: &[Target], modes: &[usize], all: &[ModeFigures]) -> Vec<LimitTest> {
    targets.iter().flat_map(|target| test_target(engines, target, modes, all)).collect()
}

/// Returns the modes whose figures these targets need.
pub fn modes_of_targets(engines: &Engines, targets: &[Target]) -> Vec<usize> {
    let is_needed = |&mode: &usize| {
        targets.iter().any(|target| target.modes == Modes::Together || applies_to(engines, target, mode))
    };
    (0..engines.model.modes().len()).filter(is_needed).collect()
}

/// Whether the target applies to this mode by itself.
fn applies_to(engines: &Engines, target: &Target, mode: usize) -> bool {
    match &target.modes {
        Modes::Every => true,
        Modes::Base => mode == engines.base_mode(),
        Modes::Named(name) => engines.name(mode) == name,
        Modes::Together => false,
    }
}

fn test_target(engines: &Engines, target: &Target, modes: &[usize], all: &[ModeFigures]) -> Vec<LimitTest> {
    let test = |mode: Option<usize>, measured: Measured| {
        let [at_least, at_most, below] =
            [target.range.at_least, target.range.at_most, target.range.below].map(|limit| limit.map(Ratio::to_f64));
        let (mode, outcome) = (mode.map(|mode| engines.name(mode).into()), measured.outcome(target.range));
        LimitTest {
            mode,
            figure: measured.name,
            measure: target.measure.clone(),
            value: measured.figure,
            at_least,
            at_most,
            below,
            outcome,
        }
    };
    let together = match target.measure {
        Measure::ModeSpread => mode_spread(engines, modes, all),
        Measure::BoughtModes => {
            let bought: Vec<&str> = (0..engines.model.modes().len())
                .filter(|&mode| mode != engines.base_mode() && engines.is_bought(mode))
                .map(|mode| engines.name(mode))
                .collect();
            let names = if bought.is_empty() { String::new() } else { format!(" ({})", bought.join(", ")) };
            Some(Measured::of(format!("Bought modes{names}"), Some(Figure::exact(bought.len() as f64))))
        }
        _ => None,
    };
    let by_mode = modes.iter().zip(all).filter(|(mode, _)| applies_to(engines, target, **mode));
    let by_mode =
        by_mode.map(|(&mode, figures)| test(Some(mode), measure_mode(engines, &target.measure, mode, figures)));
    by_mode.chain(together.map(|measured| test(None, measured))).collect()
}

/// Returns the widest gap between a mode's RTP and the base game's. Returns `None` unless every mode is given.
fn mode_spread(engines: &Engines, modes: &[usize], all: &[ModeFigures]) -> Option<Measured> {
    let base = modes.iter().position(|&mode| mode == engines.base_mode())?;
    if modes.len() != engines.model.modes().len() {
        return None;
    }
    let gap = |mode: usize| {
        let gap = all[mode].rtp.as_ref()?.minus(all[base].rtp.as_ref()?);
        Some(Figure { value: gap.value.abs(), ..gap })
    };
    let gaps: Option<Vec<Figure>> =
        (0..all.len()).map(|mode| if mode == base { Some(Figure::exact(0.0)) } else { gap(mode) }).collect();
    let widest = gaps.iter().flatten().max_by(|one, other| one.value.total_cmp(&other.value)).cloned();
    let mut measured = Measured::of("Widest gap to the base game's RTP", widest);
    measured.span = gaps
        .iter()
        .flatten()
        .map(span_of)
        .fold(measured.span, |(least, most), gap| (least.max(gap.0), most.max(gap.1)));
    Some(measured)
}

/// Looks up the figure of one mode that a target is about.
fn measure_mode(engines: &Engines, measure: &Measure, mode: usize, figures: &ModeFigures) -> Measured {
    let part = |of: String, part: Part, rtp: Option<&Figure>, odds: Option<&Figure>| match part {
        Part::Rtp => Measured::of(format!("RTP of {of}"), rtp.cloned()),
        Part::Odds => Measured::of(format!("Odds of {of}"), odds.cloned()),
        Part::Share => Measured::of(
            format!("Share of the RTP from {of}"),
            rtp.zip(figures.rtp.as_ref()).map(|(part, whole)| part.over(whole)),
        ),
    };
    // A stage or a label that the mode can't reach has an RTP and odds of 0.
    let never = Figure::exact(0.0);
    let cap = engines.model.slot_of(mode).map_or(engines.model.max_win(), |slot| {
        if slot.jackpots.iter().any(|pot| pot.outside_cap) { None } else { slot.max_win }
    });
    let is_only_seen = figures
        .max_win
        .as_ref()
        .is_some_and(|most| most.is_simulated() && cap.is_none_or(|cap| most.value < cap.to_f64()));
    match measure {
        Measure::Rtp => Measured::of("RTP", figures.rtp.clone()),
        Measure::ResetRtp => Measured::of(
            "RTP from a reset",
            if engines.carries_state(mode) { &figures.state.reset_rtp } else { &figures.rtp }.clone(),
        ),
        Measure::HitRate => Measured::of("Hit rate", figures.hit_rate.clone()),
        Measure::StdDev => Measured::of("Standard deviation", figures.std_dev.clone()),
        Measure::MaxWin => {
            let measured = Measured::of("Largest win", figures.max_win.clone());
            Measured {
                span: (
                    measured.span.0,
                    if is_only_seen { cap.map_or(f64::INFINITY, Ratio::to_f64) } else { measured.span.1 },
                ),
                ..measured
            }
        }
        // No round pays a win that has no limit.
        Measure::MaxWinProbability if figures.max_win.as_ref().is_some_and(|most| most.value.is_infinite()) => {
            Measured::of("Odds of the largest win, which is unbounded", Some(never))
        }
        Measure::MaxWinProbability => {
            let odds = if is_only_seen { None } else { figures.max_win_probability.clone() };
            Measured::of("Odds of the largest win", odds)
        }
        Measure::TopAward | Measure::RarestAward => award_odds(engines, *measure == Measure::TopAward, mode, figures),
        Measure::Stage(name, which) => match figures.stages.get(name) {
            Some(stage) => {
                part(format!("stage {name}"), *which, stage.rtp.as_ref(), stage.trigger_probability.as_ref())
            }
            None => part(format!("stage {name}"), *which, Some(&never), Some(&never)),
        },
        Measure::Label(name, which) => match figures.labels.get(name) {
            Some(label) => part(name.clone(), *which, label.rtp.as_ref(), label.hits.as_ref()),
            None => part(name.clone(), *which, Some(&never), Some(&never)),
        },
        Measure::ModeSpread | Measure::BoughtModes => unreachable!("these are of the game as a whole"),
    }
}

/// Returns the odds of the largest award if `is_top`, and else of the rarest one. The span reaches down to the odds
/// of any other award that might truly be the one.
fn award_odds(engines: &Engines, is_top: bool, mode: usize, figures: &ModeFigures) -> Measured {
    let (awards, which) = (awards_of(engines, mode, figures), if is_top { "top" } else { "rarest" });
    let odds = |award: &Award| award.hits.as_ref().map_or(-1.0, |hits| hits.value);
    let rarer = |one: &&Award, other: &&Award| odds(one).total_cmp(&odds(other));
    let found = match is_top {
        true => awards.iter().min_by(|one, other| other.bets.total_cmp(&one.bets).then(rarer(one, other))),
        false => awards.iter().min_by(rarer),
    };
    let Some(award) = found else { return Measured::of(format!("Odds of the {which} award"), None) };
    let mut measured = Measured::of(format!("Odds of the {which} award, {}", award.name), award.hits.clone());
    let rivals =
        awards.iter().filter(|rival| !is_top || rival.bets.is_infinite()).filter_map(|rival| rival.hits.as_ref());
    measured.span.0 = rivals.fold(measured.span.0, |least, hits| least.min(span_of(hits).0));
    measured
}

/// Lists a slot's paytable entries and labels, or an instant game's distinct wins.
fn awards_of(engines: &Engines, mode: usize, figures: &ModeFigures) -> Vec<Award> {
    let Some(slot) = engines.model.slot_of(mode) else {
        let Some(wins) = &figures.distribution else { return Vec::new() };
        let award = |bets: f64, chance| Award { name: format!("{bets}×"), bets, hits: Some(Figure::exact(chance)) };
        let awards = wins.atoms.iter().map(|&(steps, chance)| award(wins.bets(steps), chance));
        return awards.filter(|award| award.bets > 0.0).collect();
    };
    let mut awards: Vec<Award> = Vec::new();
    for (stage, of_stage) in slot
        .stages_of(&slot.modes[mode])
        .into_iter()
        .map(|id| (&slot.stages[id], &figures.stages[&slot.stages[id].name]))
    {
        let spins =
            of_stage.visits.as_ref().zip(of_stage.mean_spins.as_ref()).map(|(visits, spins)| visits.times(spins));
        for rule in stage
            .as_spin()
            .iter()
            .flat_map(|spin| &spin.wins)
            .copied()
            .filter(|&rule| !slot.win_rules[rule].unit.is_zero())
        {
            let rows = of_stage.wins.get(&slot.win_rules[rule].name).map_or(&[][..], |wins| &wins.combinations);
            for (at, (combination, pay)) in slot.combinations(rule).enumerate() {
                let hits = rows.get(at).zip(spins.as_ref()).map(|(row, spins)| row.hits.times(spins));
                let hits = hits.or_else(|| of_stage.visits.clone().filter(|visits| *visits == Figure::exact(0.0)));
                let name = format!("{} × {}", combination.count, slot.combination_name(combination));
                let bets = pay.to_f64() * slot.win_rules[rule].unit.to_f64();
                match awards.iter_mut().find(|award| award.name == name && award.bets == bets) {
                    Some(award) => {
                        award.hits = award.hits.as_ref().zip(hits.as_ref()).map(|(one, other)| one.plus(other))
                    }
                    None => awards.push(Award { name, bets, hits }),
                }
            }
        }
    }
    let stake = figures.mean_stake.as_ref().map(|stake| stake.value).or(figures.cost).unwrap_or(1.0);
    awards.extend(figures.labels.iter().map(|(name, label)| {
        // A label that was never paid may be the largest award.
        let mean = label.rtp.as_ref().zip(label.hits.as_ref().filter(|hits| hits.value > 0.0));
        let bets = mean.map_or(f64::INFINITY, |(rtp, hits)| rtp.value * stake / hits.value);
        Award { name: name.clone(), bets, hits: label.hits.clone() }
    }));
    awards
}
