//! The search that leads from the model as it stands to a design that meets the targets.
//!
//! It minimizes the miss, which is 0 when every figure lies in the range that it aims at:
//!
//! ```text
//! miss = Σ over the targets of (distance of the figure from that range / size of the figure)²
//! ```
//!
//! Each turn measures the moves with a cheap evaluator, makes plans by adding up their effects, and tries the best
//! plans with the accurate evaluator. The next turn makes up for what the addition left out.

use super::estimate::{GoalValues, MoveEstimate};
use super::space::{Design, DesignSpace, Move};
use crate::evaluator::Evaluator;
use parsheet_analysis::{Engines, LimitTest, Settings, modes_of_targets, test_targets};
use parsheet_load::{Model, compile_one};
use parsheet_model::{Fault, Measure, Symbol, Target};
use parsheet_play::Rng;
use rayon::prelude::*;

const MOST_TURNS: u64 = 60;
/// The search ends after this many turns in a row that gain next to nothing.
const PATIENCE: u32 = 3;
/// A search that is stuck within this relative distance of the targets takes a few random steps and goes on.
const NEAR: f64 = 0.01;
/// A miss must shrink by this much to be more than rounding.
const GAIN: f64 = 1.0 - 1e-7;
/// Plans aim at this much of each tolerance, since their effects are only nearly known.
const AIM: f64 = 0.7;

/// What the search wants of one figure.
struct TuningGoal {
    /// The values that count as meeting the target.
    range: (f64, f64),
    /// The slightly narrower range that plans aim at.
    aim: (f64, f64),
    /// Misses are taken relative to this.
    size: f64,
}

/// The search for one design.
pub(super) struct DesignSearch<'a> {
    pub space: DesignSpace<'a>,
    pub ordinary: Vec<Symbol>,
    settings: &'a Settings,
    targets: &'a [Target],
    modes: Vec<usize>,
    goals: Vec<TuningGoal>,
    /// The cheap evaluator, which measures the effects of moves.
    pub for_changes: Evaluator,
    /// The accurate evaluator, which judges whole designs.
    pub for_designs: Evaluator,
}

fn goal(test: &LimitTest) -> TuningGoal {
    let (least, most) =
        (test.at_least.unwrap_or(f64::NEG_INFINITY), test.at_most.or(test.below).unwrap_or(f64::INFINITY));
    let (value, error) = test
        .value
        .as_ref()
        .map_or((0.0, 0.0), |figure| (figure.value, if figure.is_simulated() { figure.error() } else { 0.0 }));
    let size = [most, least, value, 1.0].into_iter().find(|size| size.is_finite() && *size > 0.0).unwrap_or(1.0);
    // A gap between RTPs is measured on the scale of an RTP, which is about 1.
    let size = if test.measure == Measure::ModeSpread { 1.0 } else { size };
    let margin = (1.0 - AIM) * ((most - least) / 2.0).min(0.003 * size);
    // A simulation can't tell designs apart more finely than its error.
    let slack = ((error - (most - least)) / 2.0).max(0.0);
    TuningGoal { range: (least - slack, most + slack), aim: (least + margin, most - margin), size }
}

impl<'a> DesignSearch<'a> {
    /// Sets up the goals, and chooses the cheapest evaluators that give the targets' figures for this model.
    pub fn new(
        space: DesignSpace<'a>,
        settings: &'a Settings,
        targets: &'a [Target],
        rounds: Option<u64>,
    ) -> Result<DesignSearch<'a>, Fault> {
        let model = space.model;
        let modes = modes_of_targets(&Engines::without_kernels(model, settings, false), targets);
        let ordinary = model.slot().map(parsheet_load::ordinary_symbols).unwrap_or_default();
        let mut search = DesignSearch {
            space,
            ordinary,
            settings,
            targets,
            modes,
            goals: Vec::new(),
            for_changes: Evaluator::Exact,
            for_designs: Evaluator::Exact,
        };
        let is_known = |tests: &[LimitTest]| {
            tests.iter().all(|test| test.value.as_ref().is_some_and(|figure| figure.error() <= 1e-5 * figure.value))
        };
        let mut tests = search.tests(model, Evaluator::Exact)?;
        if !is_known(&tests) {
            search.for_designs = Evaluator::Simulated(rounds);
            tests = search.tests(model, search.for_designs)?;
        }
        let needs_cap =
            targets.iter().any(|target| matches!(target.measure, Measure::MaxWin | Measure::MaxWinProbability));
        let serves = |evaluator: &Evaluator| match evaluator {
            Evaluator::Paired(_) => true,
            Evaluator::Exact => search.for_designs == Evaluator::Exact,
            _ => !needs_cap && search.tests(model, *evaluator).is_ok_and(|tests| is_known(&tests)),
        };
        let for_changes = Evaluator::for_changes(model, rounds.map(|rounds| rounds.div_ceil(100)))
            .into_iter()
            .find(serves)
            .unwrap_or(Evaluator::Exact);
        Ok(DesignSearch { goals: tests.iter().map(goal).collect(), for_changes, ..search })
    }

    fn tests(&self, model: &Model, evaluator: Evaluator) -> Result<Vec<LimitTest>, Fault> {
        let unreported = Settings {
            control: parsheet_analysis::Control { listener: None, ..self.settings.control.clone() },
            ..self.settings.clone()
        };
        let figures = evaluator.figures(model, &unreported, &self.modes)?;
        Ok(test_targets(&Engines::without_kernels(model, &unreported, false), self.targets, &self.modes, &figures))
    }

    /// Compiles a design and returns its figures. Returns `None` if it doesn't compile, if this evaluator can't give
    /// its figures, or if the work is cancelled.
    fn values(&self, design: &Design, evaluator: Evaluator) -> Option<GoalValues> {
        (!self.settings.control.is_cancelled()).then_some(())?;
        let model = compile_one(&self.space.model.spec.edited(&self.space.edits(design)).ok()?).ok()?;
        let value = |test: &LimitTest| Some(test.value.as_ref()?.value.min(1e18));
        let values: GoalValues = self.tests(&model, evaluator).ok()?.iter().map(value).collect::<Option<_>>()?;
        (values.len() == self.goals.len()).then_some(values)
    }

    /// Measures what each move alone does to the figures, whether or not the rules allow it.
    pub fn effects(&self, design: &Design, steps: &[Move], evaluator: Evaluator) -> Vec<Option<GoalValues>> {
        let before = self.values(design, evaluator);
        let effect = |step: &Move| {
            let after = self.values(&self.space.forced(design, step)?, evaluator)?;
            Some(after.iter().zip(before.as_ref()?).map(|(after, before)| after - before).collect())
        };
        steps.par_iter().map(effect).collect()
    }

    /// Returns the miss of `values + effect`.
    #[inline]
    pub fn miss_with(&self, values: &GoalValues, effect: &[f64]) -> f64 {
        let of_goal = |((goal, value), more): ((&TuningGoal, &f64), &f64)| {
            ((goal.aim.0 - value - more).max(value + more - goal.aim.1).max(0.0) / goal.size).powi(2)
        };
        self.goals.iter().zip(values).zip(effect).map(of_goal).sum()
    }

    pub fn miss(&self, values: &GoalValues) -> f64 {
        self.miss_with(values, &vec![0.0; values.len()])
    }

    /// Returns the size of an effect: the sum of its changes, each relative to its figure.
    pub fn size(&self, effect: &GoalValues) -> f64 {
        self.goals.iter().zip(effect).map(|(goal, part)| part.abs() / goal.size).sum()
    }

    fn is_met(&self, values: &GoalValues) -> bool {
        self.goals.iter().zip(values).all(|(goal, value)| (goal.range.0..=goal.range.1).contains(value))
    }

    /// Returns the closest design that was found, and the rules that keep it from coming closer.
    pub fn solve(&self) -> (Design, Vec<String>) {
        let (mut design, mut rng) = (self.space.original.clone(), Rng::new(self.settings.seed, 0, 0));
        let Some(mut now) = self.values(&design, self.for_designs) else { return (design, Vec::new()) };
        let (mut moves, mut idle, control) = (Vec::new(), 0, self.settings.control.doing("tuning"));
        let mut closest = (design.clone(), now.clone());
        for turn in 0..MOST_TURNS {
            if idle > 0 && self.is_cheap() && !self.is_met(&now) && self.miss(&closest.1) < NEAR * NEAR {
                (design, now, idle) = self
                    .perturbed(&design, &moves, &mut rng)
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
            return (self.simplified(design, |values| self.is_met(values)), Vec::new());
        }
        let moves = if design == closest.0 { moves } else { self.estimates(&closest.0, &mut rng) };
        let is_as_close = |values: &GoalValues| self.miss(values) * GAIN <= self.miss(&closest.1);
        (self.simplified(closest.0.clone(), is_as_close), self.binding(&closest.1, &moves))
    }

    /// Takes back changes for as long as `serves` accepts the figures. It does so only if designs are cheap to try.
    fn simplified(&self, mut design: Design, serves: impl Fn(&GoalValues) -> bool) -> Design {
        while self.is_cheap()
            && let Some((smaller, _)) = self.best_of(self.space.undoings(&design)).filter(|(_, values)| serves(values))
        {
            design = smaller;
        }
        design
    }

    /// Applies up to three random allowed moves. Returns `None` if that changes nothing, or gives no figures.
    fn perturbed(&self, design: &Design, moves: &[MoveEstimate], rng: &mut Rng) -> Option<(Design, GoalValues)> {
        let mut open: Vec<&MoveEstimate> = moves.iter().filter(|estimate| estimate.blocked.is_none()).collect();
        super::shuffle(&mut open, rng);
        let step =
            |design: Design, estimate: &&MoveEstimate| self.space.moved(&design, &estimate.step).unwrap_or(design);
        let perturbed = open.iter().take(3).fold(design.clone(), step);
        let values = self.values(&perturbed, self.for_designs)?;
        if perturbed == *design { None } else { Some((perturbed, values)) }
    }

    /// Whether a design can be tried as often as wanted.
    fn is_cheap(&self) -> bool {
        self.for_designs == Evaluator::Exact && !matches!(self.for_changes, Evaluator::Paired(_))
    }

    /// Returns the designs worth judging in this turn: points along the greedy path, and the best short plans.
    fn trials(
        &self,
        design: &Design,
        now: &GoalValues,
        moves: &[MoveEstimate],
        has_stalled: bool,
        rng: &mut Rng,
    ) -> Vec<Design> {
        let path = self.greedy_path(design, now, moves, rng);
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
        // The remaining distance may be smaller than the cheap evaluator can resolve.
        let evaluator =
            if has_stalled && self.for_designs == Evaluator::Exact { Evaluator::Exact } else { self.for_changes };
        let is_measured = |estimate: &MoveEstimate| estimate.is_measured && evaluator == self.for_changes;
        used.retain(|&at| !is_measured(&moves[at]));
        let effects =
            self.effects(design, &used.iter().map(|&at| moves[at].step.clone()).collect::<Vec<_>>(), evaluator);
        let measured = used
            .iter()
            .zip(effects)
            .filter_map(|(&at, effect)| Some(MoveEstimate { effect: effect?, ..moves[at].clone() }));
        let measured: Vec<MoveEstimate> =
            measured.chain(moves.iter().filter(|estimate| is_measured(estimate)).cloned()).collect();
        trials.extend(
            self.plans(design, now, &measured, if self.is_cheap() { 12 } else { 2 })
                .into_iter()
                .map(|(_, design)| design),
        );
        trials.dedup();
        trials
    }

    /// Judges the designs, and returns the least changed of those that meet the targets, or else the closest.
    fn best_of(&self, designs: Vec<Design>) -> Option<(Design, GoalValues)> {
        let tried: Vec<_> = designs
            .into_par_iter()
            .filter_map(|design| Some((self.values(&design, self.for_designs)?, design)))
            .collect();
        let rank = |(values, design): &(GoalValues, Design)| {
            if self.is_met(values) { -1.0 / (1.0 + self.space.distance(design)) } else { self.miss(values) }
        };
        tried
            .into_iter()
            .min_by(|one, other| rank(one).total_cmp(&rank(other)))
            .map(|(values, design)| (design, values))
    }

    /// Returns up to five reasons why the targets are missed, which are mostly the rules that forbid the best moves.
    fn binding(&self, now: &GoalValues, moves: &[MoveEstimate]) -> Vec<String> {
        let helps = |estimate: &&MoveEstimate| self.miss_with(now, &estimate.effect) < self.miss(now);
        let mut blocked: Vec<&MoveEstimate> =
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
