//! Testing a game's figures against its targets, and against the limits of profiles.
//!
//! `measures` looks up the figure that a target names, with `wins`, `awards` and `risk` for some kinds. `fill` works out
//! what an analysis doesn't have by itself.

mod awards;
mod fill;
mod measured;
mod measures;
mod risk;
mod wins;

pub use fill::{fill_for_targets, fill_sessions_roughly};

use crate::Engines;
use measured::Measured;
use measures::ModeMeasurer;
use parsheet_model::{Measure, Modes, Profile, Ratio, Relative, Target};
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
    /// The profile's checks that a game may fail, at the price of a smaller largest bet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub risk_checks: Vec<RiskCheck>,
    /// The largest base bet that follows, in the currency. An undecided check counts as failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_bet: Option<f64>,
}

/// A group of limits that is passed only if all of them are met.
#[derive(Clone, Debug, Serialize)]
pub struct RiskCheck {
    pub name: String,
    pub outcome: LimitOutcome,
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
    #[serde(skip)]
    pub relation: Option<Relative>,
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

impl LimitTest {
    /// Returns this test of another value of its figure, which counts as known to within so many standard errors.
    pub fn of_value(&self, figure: Figure, errors: f64) -> LimitTest {
        let outcome = self.outcome_of(Measured::of("", Some(figure.clone()), errors).span);
        LimitTest { value: Some(figure), outcome, ..self.clone() }
    }

    /// Compares the least and the most that the figure may be with the range. A figure within a relative 1e-12 of a
    /// limit counts as on it.
    fn outcome_of(&self, (least, most): (f64, f64)) -> LimitOutcome {
        let (under, over) = (|limit: f64| limit - 1e-12 * limit.abs(), |limit: f64| limit + 1e-12 * limit.abs());
        let is_high_enough = |value: f64| self.at_least.is_none_or(|least| value >= under(least));
        let is_low_enough = |value: f64| {
            self.at_most.is_none_or(|most| value <= over(most)) && self.below.is_none_or(|below| value < under(below))
        };
        // Only a difference can be below 0.
        match if self.relation == Some(Relative::Above) { least } else { least.max(0.0) } {
            least if is_high_enough(least) && is_low_enough(most) => LimitOutcome::Met,
            least if is_high_enough(most) && is_low_enough(least) => LimitOutcome::Undecided,
            _ => LimitOutcome::Missed,
        }
    }
}

pub(crate) fn has_limits(engines: &Engines) -> bool {
    !engines.model.targets.is_empty() || !engines.settings.profiles.is_empty()
}

/// Tests the model's targets and each profile's limits. Limits on modes that aren't in `modes` are left out. `rounds`
/// are played for a figure that neither the exact engine nor the figures so far give.
pub(crate) fn test_limits(
    engines: &Engines,
    modes: &[usize],
    all: &[ModeFigures],
    rounds: Option<u64>,
) -> Result<Vec<Limits>, parsheet_model::Fault> {
    let (mut all, of_profiles) = (
        all.to_vec(),
        engines
            .settings
            .profiles
            .iter()
            .flat_map(|profile| profile.risk_checks.iter().map(|check| &check.1).chain([&profile.limits])),
    );
    for targets in of_profiles.chain([&engines.model.targets]) {
        modes
            .iter()
            .zip(&mut all)
            .try_for_each(|(&mode, figures)| fill_for_targets(engines, targets, mode, figures, rounds))?;
    }
    let tests = |targets: &[Target]| Tester::new(engines, modes, &all).tests(targets);
    let (risk_checks, largest_bet) = (Vec::new(), None);
    let own = Limits {
        name: "targets".into(),
        source: None,
        certainty: None,
        tests: tests(&engines.model.targets),
        risk_checks,
        largest_bet,
    };
    let of_check = |(name, limits): &(String, Vec<Target>)| {
        let tests = tests(limits);
        let worst = [LimitOutcome::Missed, LimitOutcome::Undecided]
            .into_iter()
            .find(|worst| tests.iter().any(|test| test.outcome == *worst));
        RiskCheck { name: name.clone(), outcome: worst.unwrap_or(LimitOutcome::Met), tests }
    };
    let tester = Tester::new(engines, modes, &all);
    let top = |measure: Measure| {
        modes
            .iter()
            .filter_map(|&mode| tester.of_mode(mode))
            .map(|mode| mode.measure(&measure).span.1)
            .fold(0.0, f64::max)
    };
    let of_profile = |Profile { name, source, certainty, limits, risk_checks, largest_bet }: &Profile| {
        let risk_checks: Vec<RiskCheck> = risk_checks.iter().map(of_check).collect();
        let failed = risk_checks.iter().filter(|check| check.outcome != LimitOutcome::Met).count();
        let terms = largest_bet.as_ref().filter(|_| modes.len() == engines.model.modes().len());
        let largest_bet = terms.map(|terms| risk::largest_bet(terms, failed, top(Measure::MaxWin), top(Measure::Cost)));
        let (source, certainty) = (Some(source.clone()), Some(certainty.clone()));
        Limits { name: name.clone(), source, certainty, tests: tests(limits), risk_checks, largest_bet }
    };
    Ok([own]
        .into_iter()
        .chain(engines.settings.profiles.iter().map(of_profile))
        .filter(|limits| !limits.tests.is_empty())
        .collect())
}

/// Returns each mode that a target applies to by itself, with the mode of the figure that it is taken in relation to.
pub fn modes_of_target(engines: &Engines, target: &Target) -> Vec<(usize, usize)> {
    let names: Vec<&str> = engines.model.modes().into_iter().map(|(name, ..)| name).collect();
    let applies = |&mode: &usize| match &target.modes {
        Modes::Every => true,
        Modes::Base => mode == engines.base_mode(),
        Modes::Named(name) => names[mode] == name,
        Modes::Together => false,
    };
    let named = target
        .relation
        .as_ref()
        .and_then(|relation| names.iter().position(|name| Some(*name) == relation.mode.as_deref()));
    // A figure isn't compared with itself.
    let is_itself = |(mode, other): &(usize, usize)| {
        mode == other && target.relation.as_ref().is_some_and(|relation| relation.measure == target.measure)
    };
    (0..names.len()).filter(applies).map(|mode| (mode, named.unwrap_or(mode))).filter(|pair| !is_itself(pair)).collect()
}

/// Holds the figures of some modes against targets.
pub struct Tester<'t> {
    engines: &'t Engines<'t>,
    modes: &'t [usize],
    all: &'t [ModeFigures],
    /// A simulated figure counts as known to within so many standard errors.
    pub errors: f64,
    /// Whether a sample's median is smoothed, so that a small change of the game shows in it.
    pub is_smoothed: bool,
}

impl<'t> Tester<'t> {
    /// `all` holds the figures of `modes`, in the same order.
    pub fn new(engines: &'t Engines<'t>, modes: &'t [usize], all: &'t [ModeFigures]) -> Tester<'t> {
        Tester { engines, modes, all, errors: STANDARD_ERRORS, is_smoothed: false }
    }

    pub fn tests(&self, targets: &[Target]) -> Vec<LimitTest> {
        let of_target = |target: &Target| {
            let by_mode =
                modes_of_target(self.engines, target).into_iter().filter_map(|modes| self.test(target, modes));
            by_mode
                .chain(self.of_game(&target.measure).map(|measured| self.held(target, None, measured)))
                .collect::<Vec<_>>()
        };
        targets.iter().flat_map(of_target).collect()
    }

    /// Tests a target on one of its [pairs of modes](modes_of_target), if the figures of both are here.
    pub fn test(&self, target: &Target, (mode, other): (usize, usize)) -> Option<LimitTest> {
        let own = self.of_mode(mode)?.measure(&target.measure);
        let Some(relation) = &target.relation else { return Some(self.held(target, Some(mode), own)) };
        let theirs = self.of_mode(other)?.measure(&relation.measure);
        let both = own
            .figure
            .zip(theirs.figure)
            .filter(|(own, theirs)| (own.bound() + theirs.bound() + own.value + theirs.value).is_finite());
        let (word, figure) = match relation.kind {
            Relative::Times => (
                "over",
                both.filter(|(_, theirs)| theirs.value > theirs.error()).map(|(own, theirs)| own.over(&theirs)),
            ),
            Relative::Above => ("above", both.map(|(own, theirs)| own.minus(&theirs))),
        };
        let of_other = if other == mode { String::new() } else { format!(" in {}", self.engines.name(other)) };
        let name =
            format!("{}, {word} {}{of_other}", own.name, if theirs.name == own.name { "that" } else { &theirs.name });
        Some(self.held(target, Some(mode), Measured::of(name, figure, self.errors)))
    }

    fn of_mode(&self, mode: usize) -> Option<ModeMeasurer<'t>> {
        let figures = &self.all[self.modes.iter().position(|&known| known == mode)?];
        Some(ModeMeasurer { engines: self.engines, mode, figures, errors: self.errors, is_smoothed: self.is_smoothed })
    }

    fn held(&self, target: &Target, mode: Option<usize>, measured: Measured) -> LimitTest {
        let [at_least, at_most, below] =
            [target.range.at_least, target.range.at_most, target.range.below].map(|limit| limit.map(Ratio::to_f64));
        let test = LimitTest {
            mode: mode.map(|mode| self.engines.name(mode).into()),
            figure: measured.name,
            measure: target.measure.clone(),
            relation: target.relation.as_ref().map(|relation| relation.kind),
            value: measured.figure,
            at_least,
            at_most,
            below,
            outcome: LimitOutcome::Undecided,
        };
        LimitTest { outcome: test.outcome_of(measured.span), ..test }
    }

    /// Adds up the falls in RTP from each price to the next higher one. Of the modes at one price, the fall is from the
    /// highest RTP and to the lowest.
    fn rtp_falls(&self) -> Measured {
        const NAME: &str = "Falls in RTP as the wager rises, if any is over 0.01 points";
        let rtps = self
            .modes
            .iter()
            .zip(self.all)
            .map(|(&mode, figures)| Some((self.engines.cost(mode), figures.rtp.as_ref()?)));
        let Some(mut rtps) = rtps.collect::<Option<Vec<_>>>() else { return Measured::of(NAME, None, self.errors) };
        rtps.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.value.total_cmp(&other.1.value)));
        let falls: Vec<Figure> =
            rtps.windows(2).filter(|pair| pair[0].0 < pair[1].0).map(|pair| pair[0].1.minus(pair[1].1)).collect();
        let counted = |falls: Vec<f64>| {
            if falls.iter().all(|fall| *fall <= 1e-4) { 0.0 } else { falls.iter().map(|fall| fall.max(0.0)).sum() }
        };
        let spans: Vec<(f64, f64)> =
            falls.iter().map(|fall| Measured::of("", Some(fall.clone()), self.errors).span).collect();
        let all = Figure::sum(&falls);
        let figure = all.derive(counted(falls.iter().map(|fall| fall.value).collect()), all.error());
        let span =
            (counted(spans.iter().map(|span| span.0).collect()), counted(spans.iter().map(|span| span.1).collect()));
        Measured { span, ..Measured::of(NAME, Some(figure), self.errors) }
    }

    /// Returns a figure of the game as a whole.
    fn of_game(&self, measure: &Measure) -> Option<Measured> {
        let (engines, every_mode) = (self.engines, 0..self.engines.model.modes().len());
        if *measure == Measure::BoughtModes {
            let bought = every_mode.filter(|&mode| mode != engines.base_mode() && engines.is_bought(mode));
            let bought: Vec<&str> = bought.map(|mode| engines.name(mode)).collect();
            let names = if bought.is_empty() { String::new() } else { format!(" ({})", bought.join(", ")) };
            return Some(Measured::of(
                format!("Bought modes{names}"),
                Some(Figure::exact(bought.len() as f64)),
                self.errors,
            ));
        }
        if *measure == Measure::LeastCost {
            let least = every_mode.map(|mode| engines.cost(mode)).min()?;
            return Some(Measured::of("Cost of the cheapest mode", Some(Figure::exact(least.to_f64())), self.errors));
        } else if *measure == Measure::RtpFalls {
            return (self.modes.len() == every_mode.len()).then(|| self.rtp_falls());
        }
        let base = self
            .of_mode(engines.base_mode())
            .filter(|_| *measure == Measure::ModeSpread && self.modes.len() == every_mode.len())?;
        let gap = |(&mode, figures): (&usize, &ModeFigures)| match mode == base.mode {
            true => Some(Figure::exact(0.0)),
            false => Some(figures.rtp.as_ref()?.minus(base.figures.rtp.as_ref()?))
                .map(|gap| Figure { value: gap.value.abs(), ..gap }),
        };
        let gaps: Option<Vec<Figure>> = self.modes.iter().zip(self.all).map(gap).collect();
        let widest = gaps.iter().flatten().max_by(|one, other| one.value.total_cmp(&other.value)).cloned();
        let mut measured = Measured::of("Widest gap to the base game's RTP", widest, self.errors);
        let spans = gaps.into_iter().flatten().map(|gap| Measured::of("", Some(gap), self.errors).span);
        measured.span = spans.fold(measured.span, |(least, most), gap| (least.max(gap.0), most.max(gap.1)));
        Some(measured)
    }
}
