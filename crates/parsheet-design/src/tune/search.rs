//! From the model as it stands to a design that meets the targets.
//!
//! Each turn measures the moves with a cheap gauge, plans with their effects added up, and tries the best plans with the
//! true one. So what addition leaves out is made up in the next turn.

use super::moves::Estimate;
use super::space::{Design, Move, Space};
use crate::gauge::Gauge;
use crate::{Engine, LimitTest, Settings};
use parsheet_model::{Fault, Measure, Model, Symbol, Target, compile_one};
use parsheet_play::Rng;
use rayon::prelude::*;

const MOST_TURNS: u64 = 60;
/// Turns in a row that gain next to nothing.
const PATIENCE: u32 = 3;
/// A search that is stuck this near, relatively, takes a few steps at random and goes on.
const NEAR: f64 = 0.01;
/// A miss must shrink by this much to be more than rounding.
const GAIN: f64 = 1.0 - 1e-7;
/// Plans aim at this much of each tolerance, since their effects are only nearly known.
const AIM: f64 = 0.7;

/// By goal.
pub(super) type Values = smallvec::SmallVec<[f64; 6]>;

struct Goal {
    range: (f64, f64),
    aim: (f64, f64),
    /// Misses are taken relative to this.
    size: f64,
}

pub(super) struct Search<'a> {
    pub space: Space<'a>,
    pub ordinary: Vec<Symbol>,
    settings: &'a Settings,
    targets: &'a [Target],
    modes: Vec<usize>,
    goals: Vec<Goal>,
    pub for_changes: Gauge,
    pub for_designs: Gauge,
}

fn goal(test: &LimitTest) -> Goal {
    let (least, most) =
        (test.at_least.unwrap_or(f64::NEG_INFINITY), test.at_most.or(test.below).unwrap_or(f64::INFINITY));
    let (value, error) = test
        .value
        .as_ref()
        .map_or((0.0, 0.0), |figure| (figure.value, if figure.is_simulated() { figure.error() } else { 0.0 }));
    let size = [most, least, value, 1.0].into_iter().find(|size| size.is_finite() && *size > 0.0).unwrap_or(1.0);
    // A gap between RTPs is on their scale.
    let size = if test.measure == Measure::ModeSpread { 1.0 } else { size };
    let margin = (1.0 - AIM) * ((most - least) / 2.0).min(0.003 * size);
    // A simulation can't tell designs apart more finely than its error.
    let slack = ((error - (most - least)) / 2.0).max(0.0);
    Goal { range: (least - slack, most + slack), aim: (least + margin, most - margin), size }
}

impl<'a> Search<'a> {
    pub fn new(
        space: Space<'a>,
        settings: &'a Settings,
        targets: &'a [Target],
        rounds: Option<u64>,
    ) -> Result<Search<'a>, Fault> {
        let model = space.model;
        let modes = Engine::without_kernels(model, settings, false).modes_of(targets);
        let ordinary = model.slot().map(parsheet_model::ordinary_symbols).unwrap_or_default();
        let mut search = Search {
            space,
            ordinary,
            settings,
            targets,
            modes,
            goals: Vec::new(),
            for_changes: Gauge::Exact,
            for_designs: Gauge::Exact,
        };
        let is_known = |tests: &[LimitTest]| {
            tests.iter().all(|test| test.value.as_ref().is_some_and(|figure| figure.error() <= 1e-5 * figure.value))
        };
        let mut tests = search.tests(model, Gauge::Exact)?;
        if !is_known(&tests) {
            search.for_designs = Gauge::Simulated(rounds);
            tests = search.tests(model, search.for_designs)?;
        }
        let needs_cap =
            targets.iter().any(|target| matches!(target.measure, Measure::MaxWin | Measure::MaxWinProbability));
        let serves = |gauge: &Gauge| match gauge {
            Gauge::Paired(_) => true,
            Gauge::Exact => search.for_designs == Gauge::Exact,
            _ => !needs_cap && search.tests(model, *gauge).is_ok_and(|tests| is_known(&tests)),
        };
        let for_changes = Gauge::for_changes(model, rounds.map(|rounds| rounds.div_ceil(100)))
            .into_iter()
            .find(serves)
            .unwrap_or(Gauge::Exact);
        Ok(Search { goals: tests.iter().map(goal).collect(), for_changes, ..search })
    }

    fn tests(&self, model: &Model, gauge: Gauge) -> Result<Vec<LimitTest>, Fault> {
        let quiet = Settings {
            control: crate::Control { listener: None, ..self.settings.control.clone() },
            ..self.settings.clone()
        };
        let figures = gauge.figures(model, &quiet, &self.modes)?;
        Ok(Engine::without_kernels(model, &quiet, false).tests_of(self.targets, &self.modes, &figures))
    }

    /// `None` for a design that isn't a game, or whose figures this gauge can't give.
    fn values(&self, design: &Design, gauge: Gauge) -> Option<Values> {
        (!self.settings.control.is_cancelled()).then_some(())?;
        let model = compile_one(&self.space.model.spec.edited(&self.space.edits(design)).ok()?).ok()?;
        let values: Values = self
            .tests(&model, gauge)
            .ok()?
            .iter()
            .map(|test| Some(test.value.as_ref()?.value.min(1e18)))
            .collect::<Option<_>>()?;
        (values.len() == self.goals.len()).then_some(values)
    }

    pub fn effects(&self, design: &Design, steps: &[Move], gauge: Gauge) -> Vec<Option<Values>> {
        let before = self.values(design, gauge);
        let effect = |step: &Move| {
            let after = self.values(&self.space.forced(design, step)?, gauge)?;
            Some(after.iter().zip(before.as_ref()?).map(|(after, before)| after - before).collect())
        };
        steps.par_iter().map(effect).collect()
    }

    #[inline]
    pub fn miss_with(&self, values: &Values, effect: &[f64]) -> f64 {
        let of_goal = |((goal, value), more): ((&Goal, &f64), &f64)| {
            ((goal.aim.0 - value - more).max(value + more - goal.aim.1).max(0.0) / goal.size).powi(2)
        };
        self.goals.iter().zip(values).zip(effect).map(of_goal).sum()
    }

    pub fn miss(&self, values: &Values) -> f64 {
        self.miss_with(values, &vec![0.0; values.len()])
    }

    /// Of an effect, relative to the figures.
    pub fn size(&self, effect: &Values) -> f64 {
        self.goals.iter().zip(effect).map(|(goal, part)| part.abs() / goal.size).sum()
    }

    fn is_met(&self, values: &Values) -> bool {
        self.goals.iter().zip(values).all(|(goal, value)| (goal.range.0..=goal.range.1).contains(value))
    }

    /// The closest design that was found, and the rules that keep it from coming closer.
    pub fn solve(&self) -> (Design, Vec<String>) {
        let (mut design, mut rng) = (self.space.original.clone(), Rng::new(self.settings.seed, 0, 0));
        let Some(mut now) = self.values(&design, self.for_designs) else { return (design, Vec::new()) };
        let (mut moves, mut idle, control) = (Vec::new(), 0, self.settings.control.doing("tuning"));
        let mut closest = (design.clone(), now.clone());
        for turn in 0..MOST_TURNS {
            if idle > 0 && self.is_cheap() && !self.is_met(&now) && self.miss(&closest.1) < NEAR * NEAR {
                (design, now, idle) = self
                    .shaken(&design, &moves, &mut rng)
                    .map_or((design, now, idle), |(design, now)| (design, now, 0));
            }
            if self.is_met(&now) || idle == PATIENCE || control.is_cancelled() {
                break;
            }
            control.report(turn, MOST_TURNS);
            moves = self.estimates(&design, &mut rng);
            let trials = self.trials(&design, &now, &moves, idle > 0, &mut rng);
            let miss = self.miss(&now);
            if let Some(best) =
                self.best_of(trials).filter(|(_, values)| self.is_met(values) || self.miss(values) < GAIN * miss)
            {
                (design, now) = best;
            }
            idle = if self.miss(&now) < 0.9 * miss { 0 } else { idle + 1 };
            if self.miss(&now) < GAIN * self.miss(&closest.1) {
                closest = (design.clone(), now.clone());
            }
        }
        if self.is_met(&now) {
            return (self.pared(design, |values| self.is_met(values)), Vec::new());
        }
        let moves = if design == closest.0 { moves } else { self.estimates(&closest.0, &mut rng) };
        let is_as_close = |values: &Values| self.miss(values) * GAIN <= self.miss(&closest.1);
        (self.pared(closest.0.clone(), is_as_close), self.binding(&closest.1, &moves))
    }

    /// Takes back every change that it can do without.
    fn pared(&self, mut design: Design, serves: impl Fn(&Values) -> bool) -> Design {
        while let Some((smaller, _)) = self
            .best_of(self.space.undoings(&design).into_iter().filter(|_| self.is_cheap()).collect())
            .filter(|(_, values)| serves(values))
        {
            design = smaller;
        }
        design
    }

    fn shaken(&self, design: &Design, moves: &[Estimate], rng: &mut Rng) -> Option<(Design, Values)> {
        let mut open: Vec<&Estimate> = moves.iter().filter(|estimate| estimate.blocked.is_none()).collect();
        super::shuffle(&mut open, rng);
        let step = |design: Design, estimate: &&Estimate| self.space.moved(&design, &estimate.step).unwrap_or(design);
        let shaken = open.iter().take(3).fold(design.clone(), step);
        self.values(&shaken, self.for_designs).filter(|_| shaken != *design).map(|values| (shaken, values))
    }

    /// Whether a design can be tried as often as wanted.
    fn is_cheap(&self) -> bool {
        self.for_designs == Gauge::Exact && !matches!(self.for_changes, Gauge::Paired(_))
    }

    fn trials(
        &self,
        design: &Design,
        now: &Values,
        moves: &[Estimate],
        has_stalled: bool,
        rng: &mut Rng,
    ) -> Vec<Design> {
        let path = self.run(design, now, moves, rng);
        let shares: &[usize] = if self.is_cheap() { &[1, 2, 3, 4] } else { &[3, 4] };
        let mut trials: Vec<Design> = shares
            .iter()
            .map(|share| path[(path.len() - 1) * share / 4].clone())
            .filter(|trial| trial != design)
            .collect();
        // An exchange's effect is only estimated, so those that the best plans use are measured before one is chosen.
        let mut used: Vec<usize> = self
            .plans(design, now, moves, if self.is_cheap() { 24 } else { 6 })
            .into_iter()
            .flat_map(|(plan, _)| plan)
            .collect();
        used.sort_unstable();
        used.dedup();
        // The last of the way may be shorter than the cheap gauge can tell.
        let gauge = if has_stalled && self.for_designs == Gauge::Exact { Gauge::Exact } else { self.for_changes };
        let is_measured = |estimate: &Estimate| estimate.is_measured && gauge == self.for_changes;
        used.retain(|&at| !is_measured(&moves[at]));
        let effects = self.effects(design, &used.iter().map(|&at| moves[at].step.clone()).collect::<Vec<_>>(), gauge);
        let measured = used
            .iter()
            .zip(effects)
            .filter_map(|(&at, effect)| Some(Estimate { effect: effect?, ..moves[at].clone() }));
        let measured: Vec<Estimate> =
            measured.chain(moves.iter().filter(|estimate| is_measured(estimate)).cloned()).collect();
        trials.extend(
            self.plans(design, now, &measured, if self.is_cheap() { 12 } else { 2 })
                .into_iter()
                .map(|(_, design)| design),
        );
        trials.dedup();
        trials
    }

    /// Of those that meet the targets, the least changed; else the closest.
    fn best_of(&self, designs: Vec<Design>) -> Option<(Design, Values)> {
        let tried: Vec<_> = designs
            .into_par_iter()
            .filter_map(|design| Some((self.values(&design, self.for_designs)?, design)))
            .collect();
        let rank = |(values, design): &(Values, Design)| {
            if self.is_met(values) { -1.0 / (1.0 + self.space.distance(design)) } else { self.miss(values) }
        };
        tried
            .into_iter()
            .min_by(|one, other| rank(one).total_cmp(&rank(other)))
            .map(|(values, design)| (design, values))
    }

    fn binding(&self, now: &Values, moves: &[Estimate]) -> Vec<String> {
        let helps = |estimate: &&Estimate| self.miss_with(now, &estimate.effect) < self.miss(now);
        let mut blocked: Vec<&Estimate> =
            moves.iter().filter(helps).filter(|estimate| estimate.blocked.is_some()).collect();
        blocked.sort_by(|one, other| self.miss_with(now, &one.effect).total_cmp(&self.miss_with(now, &other.effect)));
        let mut rules: indexmap::IndexSet<String> =
            blocked.iter().filter_map(|estimate| estimate.blocked.clone()).filter(|rule| !rule.is_empty()).collect();
        let is_stuck = |goal: usize| {
            let (least, most) = self.goals[goal].range;
            !(least..=most).contains(&now[goal])
                && moves.iter().all(|estimate| estimate.effect[goal].abs() <= 1e-9 * self.goals[goal].size)
        };
        if (0..now.len()).any(is_stuck) {
            rules.shift_insert(
                0,
                "nothing that may be changed moves one of the missed figures; mark more under `tune`".into(),
            );
        } else if rules.is_empty() {
            rules.insert(
                "every allowed step goes too far, or spoils another target; mark finer steps, or widen a tolerance"
                    .into(),
            );
        }
        rules.into_iter().take(5).collect()
    }
}
