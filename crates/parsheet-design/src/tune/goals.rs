//! What the search aims at: one goal for each target in each of its modes.
//!
//! A goal's *value* is its figure on a scale where 0.01 is 1%: the logarithm of odds, and else the figure over its size.
//! The *miss* of a design is the weighted sum of each value's distance from its aim.

use parsheet_analysis::{Engines, LimitTest, modes_of_target};
use parsheet_model::{Measure, Modes, Range, Ratio, Relation, Relative, Target};
use parsheet_stats::Figure;

/// A simulated figure meets its target if so many standard errors on either side of it do, which is its 95% interval.
pub(super) const ERRORS: f64 = 1.96;
/// Odds that are 0 or unknown count as this much below their limit, as a logarithm.
const FAR_BELOW: f64 = 60.0;
/// Odds below this are too seldom met in paired rounds.
const RARE: f64 = 2e-4;

/// The cheapest way to find what a small change does to a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The exact means before the cap.
    Means,
    Paired,
    /// The exact engine, with wide bounds on what the cap does.
    RoughlyExact,
}

pub(super) struct Goal {
    pub target: Target,
    /// Its mode, and that of the figure which it is taken in relation to.
    pub modes: (usize, usize),
    /// Its test on the design that the search starts from.
    pub test: LimitTest,
    /// Whether it gives way to every real target.
    pub is_wish: bool,
    pub source: Source,
    pub is_simulated: bool,
    is_odds: bool,
    size: f64,
    pub weight: f64,
    /// The values that meet the target.
    pub limits: (f64, f64),
    /// The narrower range that plans aim at, since their effects are only nearly known.
    pub aim: (f64, f64),
    /// The values at which the search stops.
    pub enough: (f64, f64),
}

/// Returns the targets as such that each is of one figure. A limit on the spread becomes one on each mode's gap.
pub(super) fn by_figure(engines: &Engines, targets: &[Target]) -> Vec<(Target, (usize, usize))> {
    let of_target = |target: &Target| {
        let mut target = target.clone();
        if target.measure == Measure::ModeSpread {
            let mode = Some(engines.name(engines.base_mode()).into());
            target.range = Range {
                at_least: target.range.at_most.or(target.range.below).and_then(|most| Ratio::ZERO.sub(most)),
                ..target.range
            };
            (target.modes, target.measure, target.relation) =
                (Modes::Every, Measure::Rtp, Some(Relation { kind: Relative::Above, mode, measure: Measure::Rtp }));
        }
        modes_of_target(engines, &target).into_iter().map(|modes| (target.clone(), modes)).collect::<Vec<_>>()
    };
    targets.iter().flat_map(of_target).collect()
}

pub(super) fn distance((least, most): (f64, f64), value: f64) -> f64 {
    (least - value).max(value - most).max(0.0)
}

impl Goal {
    pub fn new(target: Target, modes: (usize, usize), test: LimitTest, is_wish: bool) -> Goal {
        let ends = [test.at_least, test.at_most.or(test.below)];
        let (largest, value) =
            (ends.iter().flatten().fold(0.0, |most: f64, end| most.max(end.abs())), test.value.as_ref());
        let is_odds = largest > 0.0
            && (test.measure.is_odds() && test.relation.is_none() || test.relation == Some(Relative::Times));
        // A point of RTP counts alike wherever it is paid.
        let is_rtp = test.measure.is_percent() && test.measure != Measure::HitRate;
        let size =
            match largest.max(if test.relation.is_some() { value.map_or(0.0, |value| value.value.abs()) } else { 0.0 })
            {
                _ if is_rtp && test.relation.is_some() && !is_odds => 1.0,
                size if is_rtp && !is_odds => size.max(0.25),
                size if size > 0.0 => size,
                _ => 1.0,
            };
        let weight = match test.measure {
            Measure::Rtp => 5.0,
            _ if is_odds && largest < 1e-6 => 0.1,
            _ if is_odds => 0.5,
            _ => 1.0,
        };
        let (is_simulated, all) = (value.is_some_and(Figure::is_simulated), (f64::NEG_INFINITY, f64::INFINITY));
        let weight = if is_wish { weight / 20.0 } else { weight };
        let mut goal = Goal {
            target,
            modes,
            test,
            is_wish,
            source: Source::Paired,
            is_simulated,
            is_odds,
            size,
            weight,
            limits: all,
            aim: all,
            enough: all,
        };
        let least = ends[0].filter(|&least| least > 0.0 || !is_odds);
        goal.limits =
            (least.map_or(all.0, |least| goal.scaled(least)), ends[1].map_or(all.1, |most| goal.scaled(most)));
        goal
    }

    fn scaled(&self, figure: f64) -> f64 {
        if self.is_odds {
            (figure / self.size).ln().clamp(-FAR_BELOW, FAR_BELOW)
        } else {
            (figure / self.size).min(1e6)
        }
    }

    /// Returns the figure that has this value.
    pub fn figure_at(&self, value: f64) -> f64 {
        self.size * if self.is_odds { value.exp() } else { value }
    }

    /// Returns the value of a figure. One that is unknown counts as 0.
    pub fn value(&self, figure: Option<&Figure>) -> f64 {
        self.scaled(figure.map_or(0.0, |figure| figure.value))
    }

    /// Returns the standard error of a figure's value, or its bound.
    pub fn error(&self, figure: Option<&Figure>) -> f64 {
        let Some(figure) = figure.filter(|figure| !figure.is_cut_off) else { return 0.0 };
        (figure.error() / if self.is_odds { figure.value.max(1e-300) } else { self.size }).min(1.0)
    }

    pub fn half_width(&self) -> f64 {
        (self.limits.1 - self.limits.0) / 2.0
    }

    /// Whether paired rounds see its figure too seldom to measure it.
    pub fn is_rare(&self) -> bool {
        let is_of_tail = matches!(self.test.measure, Measure::MaxWin | Measure::MaxWinProbability);
        is_of_tail || self.test.measure.is_odds() && self.test.relation.is_none() && self.size < RARE
    }

    /// Whether its figure is one of a single stage or label, which most tunables leave as it is.
    pub fn is_of_feature(&self) -> bool {
        matches!(self.test.measure, Measure::Stage(..) | Measure::Label(..) | Measure::Visit(..))
    }

    /// Whether measuring its effects is slow, and so waits until it is missed.
    pub fn is_slow(&self) -> bool {
        self.source == Source::RoughlyExact || matches!(self.test.measure, Measure::Session(..))
    }

    /// Sets the aim from the figure as it now is. The search stops within so many of its errors of that.
    pub fn aim_from(&mut self, figure: Option<&Figure>, errors_of_slack: f64) {
        let (value, error, (least, most)) = (self.value(figure), self.error(figure), self.limits);
        let usual = (0.3 * self.half_width()).min(if self.is_odds { 0.15 } else { 0.015 });
        let margin = usual.max(error * if self.is_simulated { 3.0 } else { 1.2 }).min(0.93 * self.half_width());
        let needed = (error * if self.is_simulated { 2.1 } else { 1.0 }).min(margin);
        self.enough = (least + needed - 1e-12, most - needed + 1e-12);
        self.aim = (least + margin, most - margin);
        // What is met already needn't move.
        if distance(self.enough, value) == 0.0 {
            self.aim = (self.aim.0.min(value), self.aim.1.max(value));
        }
        if self.is_simulated {
            let slack = errors_of_slack * error;
            self.enough = (self.enough.0.min(self.aim.0 - slack), self.enough.1.max(self.aim.1 + slack));
        }
    }

    /// Says in words how far a value is from the limits.
    pub fn distance_in_words(&self, value: f64) -> String {
        let (figure, limit) = (self.figure_at(value), self.figure_at(value.clamp(self.limits.0, self.limits.1)));
        let gap = match figure / limit {
            _ if self.test.measure.is_percent() && !self.is_odds => format!("{:+.3} points", 100.0 * (figure - limit)),
            factor if (0.5..2.0).contains(&factor) => format!("{:+.1}%", 100.0 * (factor - 1.0)),
            factor if (0.01..100.0).contains(&factor) => format!("{factor:.2} times its limit"),
            factor => format!("{factor:.0e} times its limit"),
        };
        format!(
            "{} in {} {gap}",
            self.test.figure.replace("Hit rate", "Hit frequency"),
            self.test.mode.as_deref().unwrap_or_default()
        )
    }
}

pub(super) fn miss(goals: &[Goal], values: &[f64]) -> f64 {
    goals.iter().zip(values).map(|(goal, &value)| goal.weight * distance(goal.aim, value)).sum()
}

/// Returns the indices of the goals whose values aren't good enough yet.
pub(super) fn missed(goals: &[Goal], values: &[f64]) -> Vec<usize> {
    (0..goals.len()).filter(|&at| distance(goals[at].enough, values[at]) > 0.0).collect()
}
