//! The search that leads from the model as it stands to a design that meets the targets.
//!
//! 1. While the design is far off, it measures the effects, plans for all goals at once, and takes that step.
//! 2. When such steps stop gaining, `finish` goes on with one reel at a time, and then with a few single moves.
//!
//! Trials are *screened* by the exact means before the cap, with the other figures predicted from the effects. Only a
//! design that is kept is measured in full, which adds the cap and corrects those predictions.

use super::coarse_goals;
use super::effects::Effects;
use super::goals::{Source, distance, miss, missed};
use super::linear_plan::LinearPlan;
use super::measure::{Figures, Measurer};
use super::small_moves::SmallMoves;
use super::space::Design;
use parsheet_analysis::Engines;

const MOST_STEPS: usize = 24;
/// A tunable first moves by up to this share at once, and never by more than the second.
const FIRST_REACH: f64 = 0.6;
const MOST_REACH: f64 = 2.4;
/// Below this miss, the effects that have been measured serve to the end.
const NEAR: f64 = 0.05;
/// The work of one trial on paired rounds, in spins, where the figures are exact and where they are simulated.
const PAIRED_SPINS: [u64; 2] = [60_000, 240_000];
/// The work of measuring a simulated design on the way, in spins.
const MEASURED_SPINS: u64 = 1_200_000;
/// A bought round is taken to have so many spins.
const SPINS_OF_BUY: u64 = 20;

/// A design with what is known of it.
#[derive(Clone)]
pub(super) struct Point {
    pub design: Design,
    pub values: Vec<f64>,
    /// The values by the exact means alone, of the goals that have those as their source.
    means: Vec<f64>,
    /// The figures of the last design on the way here that was measured in full.
    pub figures: Figures,
    /// Whether that is this one.
    pub is_measured: bool,
}

pub(super) struct Search<'a> {
    pub measurer: Measurer<'a>,
    pub effects: Effects,
    pub now: Point,
    /// The tunables that are left alone, since they hold a goal that is hard to meet again.
    pub locked: Vec<bool>,
    /// For each mode, the rounds of a trial, and those of a design that is measured in full.
    pub paired_rounds: Vec<u64>,
    pub rounds: Vec<u64>,
    /// The goals that [`coarse_goals`] has had its try at.
    coarse_tried: Vec<usize>,
    /// The number of designs that have been measured in full. Each gets a seed of its own.
    measured: u64,
    /// What progress reports call this design.
    name: String,
}

impl<'a> Search<'a> {
    /// No design is played for more than `most_rounds`.
    pub fn new(measurer: Measurer<'a>, name: String, most_rounds: Option<u64>) -> Search<'a> {
        let engines = Engines::without_kernels(measurer.space.model, measurer.settings, true);
        let rounds_of = |spins: u64| {
            let of_mode = |mode: usize| {
                (spins / if engines.is_bought(mode) { SPINS_OF_BUY } else { 1 }).min(most_rounds.unwrap_or(u64::MAX))
            };
            (0..engines.model.modes().len()).map(of_mode).collect()
        };
        let paired_rounds = rounds_of(PAIRED_SPINS[usize::from(measurer.has_simulated_goal())]);
        let figures: Figures = measurer.goals.iter().map(|goal| goal.test.value.clone()).collect();
        let values = measurer.goals.iter().zip(&figures).map(|(goal, figure)| goal.value(figure.as_ref())).collect();
        let now =
            Point { design: measurer.space.original.clone(), values, means: Vec::new(), figures, is_measured: true };
        let (effects, locked, rounds) =
            (Effects::new(&measurer), vec![false; measurer.space.tunables.len()], rounds_of(MEASURED_SPINS));
        let mut search = Search {
            measurer,
            effects,
            now,
            locked,
            paired_rounds,
            rounds,
            coarse_tried: Vec::new(),
            measured: 0,
            name,
        };
        search.now.means = search.means_of(&search.now.design).unwrap_or(vec![0.0; search.now.values.len()]);
        search.aim(1.5);
        search
    }

    /// Sets the aims from the present figures, and reports how far they are.
    pub fn aim(&mut self, errors_of_slack: f64) {
        self.measurer
            .goals
            .iter_mut()
            .zip(&self.now.figures)
            .for_each(|(goal, figure)| goal.aim_from(figure.as_ref(), errors_of_slack));
    }

    pub fn report(&self) {
        let goals = || self.measurer.goals.iter().zip(&self.now.values).filter(|(goal, _)| !goal.is_wish);
        let off: Vec<String> = goals()
            .filter(|(goal, value)| distance(goal.limits, **value) > 1e-12)
            .map(|(goal, &value)| goal.distance_in_words(value))
            .collect();
        let (all, within) = (goals().count(), goals().count() - off.len());
        let text = format!(
            "{}: {within} of {all} within their limits{}{}",
            self.name,
            if off.is_empty() { "" } else { ". Off: " },
            off.join("; ")
        );
        self.measurer.settings.control.report_milestone(&text, within as u64, all as u64);
    }

    pub fn missed(&self, point: &Point) -> Vec<usize> {
        missed(&self.measurer.goals, &point.values)
    }

    /// Ranks a point: lower is better, and one that is good enough comes before any other.
    pub fn rank(&self, point: &Point) -> f64 {
        if self.missed(point).is_empty() { 0.0 } else { miss(&self.measurer.goals, &point.values) }
    }

    fn means_of(&self, design: &Design) -> Option<Vec<f64>> {
        let goals = self.measurer.goals_of(Source::Means);
        let figures = if goals.is_empty() {
            vec![None; self.measurer.goals.len()]
        } else {
            self.measurer.means(design, &goals)?
        };
        goals.iter().all(|&goal| figures[goal].is_some()).then_some(())?;
        Some(self.measurer.goals.iter().zip(&figures).map(|(goal, figure)| goal.value(figure.as_ref())).collect())
    }

    pub fn steps_between(&self, from: &Design, to: &Design) -> Vec<f64> {
        let [from, to] = [from, to].map(|design| self.measurer.space.positions(design));
        to.iter().zip(from).map(|(to, from)| to - from).collect()
    }

    pub fn predicted(&self, from: &Point, design: Design) -> Point {
        let values = self.effects.predicted(&from.values, &self.steps_between(&from.design, &design));
        Point { is_measured: from.is_measured && design == from.design, design, values, ..from.clone() }
    }

    /// Returns `None` if the design doesn't compile or can't be solved.
    pub fn screened(&self, from: &Point, design: Design) -> Option<Point> {
        let mut point = Point { means: self.means_of(&design)?, ..self.predicted(from, design) };
        for goal in self.measurer.goals_of(Source::Means) {
            point.values[goal] = from.values[goal] + point.means[goal] - from.means[goal];
        }
        Some(point)
    }

    /// Measures in full the goals that screening only predicts.
    pub fn measured(&mut self, mut point: Point) -> Option<Point> {
        let goals = &self.measurer.goals;
        let wanted: Vec<usize> =
            (0..goals.len()).filter(|&goal| goals[goal].source != Source::Means || goals[goal].is_simulated).collect();
        self.measured += 1;
        let seed = self.measurer.settings.seed.wrapping_add(self.measured);
        let figures = if wanted.is_empty() {
            Vec::new()
        } else {
            self.measurer.in_full(&point.design, &wanted, &self.rounds, seed)?
        };
        for (goal, figure) in
            figures.into_iter().enumerate().filter(|(goal, figure)| figure.is_some() || wanted.contains(goal))
        {
            (point.values[goal], point.figures[goal]) = (goals[goal].value(figure.as_ref()), figure);
        }
        Some(Point { is_measured: true, ..point })
    }

    /// Corrects the effects by what a step has really done to the goals that are `chosen`.
    pub fn learn(&mut self, from: &Point, to: &Point, chosen: impl Fn(Source) -> bool) {
        let steps = self.steps_between(&from.design, &to.design);
        for (at, expected) in self.effects.predicted(&from.values, &steps).into_iter().enumerate() {
            let goal = &self.measurer.goals[at];
            if chosen(goal.source) {
                self.effects.learn(
                    at,
                    &steps,
                    to.values[at] - expected,
                    goal.error(from.figures[at].as_ref()).hypot(goal.error(to.figures[at].as_ref())),
                );
            }
        }
    }

    /// Measures the effects on these goals, but for slow ones that aren't missed.
    pub fn measure_effects(&mut self, goals: &[usize]) {
        let missed = self.missed(&self.now);
        let goals: Vec<usize> = goals
            .iter()
            .copied()
            .filter(|goal| !self.measurer.goals[*goal].is_slow() || missed.contains(goal))
            .collect();
        self.effects.measure(&self.measurer, &self.now.design, &goals, &self.locked, &self.paired_rounds);
    }

    pub fn measure_new_effects(&mut self) {
        let new: Vec<usize> = (0..self.now.values.len()).filter(|goal| !self.effects.measured.contains(goal)).collect();
        self.measure_effects(&new);
    }

    pub fn small_moves<'s>(&'s self, point: &'s Point) -> SmallMoves<'s> {
        SmallMoves {
            measurer: &self.measurer,
            effects: &self.effects,
            design: &point.design,
            values: &point.values,
            locked: &self.locked,
        }
    }

    /// Returns the design that the effects say is best within this reach.
    pub fn planned(&self, from: &Point, reach: f64) -> Point {
        let with_rounding = |goes_further: bool| {
            let plan =
                LinearPlan::new(&self.measurer, &self.effects, (&from.design, &from.values), &self.locked, reach);
            self.predicted(from, plan.whole_steps(goes_further).unwrap_or(from.design.clone()))
        };
        let nearest = with_rounding(false);
        let further = (self.rank(&nearest) > 0.0).then(|| with_rounding(true));
        let rounded = further.filter(|further| self.rank(further) < 0.8 * self.rank(&nearest)).unwrap_or(nearest);

        let mut point = if self.rank(&rounded) < self.rank(from) { rounded } else { from.clone() };
        for _ in 0..3 {
            let is_near = self.rank(&point) > 0.0 && self.rank(&point) < NEAR;
            let next = is_near.then(|| self.small_moves(&point).best(None, 1, true, |_| true).pop()).flatten();
            let Some(next) =
                next.map(|design| self.predicted(&point, design)).filter(|next| self.rank(next) < self.rank(&point))
            else {
                break;
            };
            point = next;
        }
        point
    }

    /// Searches until the goals are met, or it gets no nearer. The best design is then in `now`.
    pub fn run(&mut self) {
        self.report();
        if self.lock_what_is_right() {
            self.approach_and_finish();
            self.locked.fill(false);
            self.effects.measured.clear();
        }
        self.approach_and_finish();
    }

    fn approach_and_finish(&mut self) {
        self.approach();
        self.go_reel_by_reel();
        if self.missed(&self.now).iter().any(|&goal| !self.measurer.goals[goal].is_simulated) {
            self.try_small_moves();
        }
    }

    /// Locks the tunables that move a feature whose figures are right already, if others can move each missed goal.
    /// Says whether it has.
    fn lock_what_is_right(&mut self) -> bool {
        let missed = self.missed(&self.now);
        let is_right = |at: &usize| self.measurer.goals[*at].is_of_feature() && !missed.contains(at);
        let right: Vec<usize> = self.measurer.goals_of(Source::Means).into_iter().filter(is_right).collect();
        if right.is_empty() || missed.is_empty() {
            return false;
        }
        self.measure_effects(&self.measurer.goals_of(Source::Means));
        let locked: Vec<bool> =
            self.effects.per_step.iter().map(|effects| right.iter().any(|&goal| effects[goal].abs() > 1e-7)).collect();
        let can_move = |goal: &usize| {
            !self.effects.measured.contains(goal)
                || self.effects.per_step.iter().zip(&locked).any(|(effects, locked)| effects[*goal] != 0.0 && !locked)
        };
        if missed.iter().all(can_move) {
            self.locked = locked;
        }
        self.locked.contains(&true)
    }

    fn approach(&mut self) {
        let (mut best, mut reach, mut stale, mut idle) = (self.now.clone(), FIRST_REACH, Vec::new(), 0);
        for _ in 0..MOST_STEPS {
            if self.rank(&self.now) == 0.0 || idle == 4 || self.measurer.is_cancelled() {
                break;
            }
            self.measure_effects(&std::mem::take(&mut stale));
            self.measure_new_effects();
            let (from, missed_before) = (self.now.clone(), self.rank(&self.now));
            let Some((expected, point)) = self.step(reach) else {
                (reach, idle) = (reach / 2.0, idle + 1);
                continue;
            };
            if point.design == from.design {
                break;
            }
            let Some(point) = self.measured(point) else {
                (reach, idle) = (reach / 2.0, idle + 1);
                continue;
            };
            self.learn(&from, &point, |source| source != Source::Means);
            // A goal whose step went far otherwise than planned has its effects measured again.
            for (at, goal) in self.measurer.goals.iter().enumerate() {
                let noise = 3.0 * goal.error(point.figures[at].as_ref()) + 3.0 * goal.error(from.figures[at].as_ref());
                let surprise = (point.values[at] - expected.values[at]).abs() - noise;
                let least = if goal.is_simulated { 4.0 * NEAR } else { NEAR };
                if goal.weight * surprise.min(distance(goal.aim, point.values[at])) > least.max(0.1 * missed_before) {
                    stale.extend(if goal.is_slow() { vec![at] } else { self.measurer.goals_of(goal.source) });
                }
            }
            stale.sort_unstable();
            stale.dedup();
            self.now = point;
            self.aim(1.5);
            self.report();
            let (gain, planned_gain) = (self.rank(&best) - self.rank(&self.now), missed_before - self.rank(&expected));
            let is_slow = gain < 0.1 * self.rank(&best);
            // Far from the targets, a small gain that went as planned was held back by the reach alone.
            let is_held_back =
                is_slow && self.rank(&best) > 1.0 && gain > (0.02 * self.rank(&best)).max(0.7 * planned_gain);
            let is_worse = is_slow && !is_held_back;
            reach = if is_held_back { (2.0 * reach).min(MOST_REACH) } else { reach };
            (reach, idle) = if is_worse { (reach / 2.0, idle + 1) } else { (reach, 0) };
            if is_worse && self.measurer.has_simulated_goal() && self.rank(&best).min(self.rank(&self.now)) < 2.0 * NEAR
            {
                idle = 4;
            }
            if is_worse && idle == 2 && self.rank(&best) > NEAR {
                stale = (0..best.values.len()).collect();
            }
            if self.rank(&self.now) < self.rank(&best) {
                best = self.now.clone();
            } else if self.rank(&self.now) > 2.0 * self.rank(&best) + NEAR {
                self.now = best.clone();
            }
            let can_go_by_reel = (idle == 2 || self.rank(&best) < 4.0 * NEAR) && !self.turns().is_empty();
            if is_worse && (can_go_by_reel || self.rank(&best) < NEAR / 5.0) {
                break;
            }
        }
        self.now = best;
        self.aim(1.5);
    }

    /// Plans a step, and corrects it for as long as screening shows a gain. Returns the first plan as it was predicted,
    /// and the design that it has come to.
    pub fn step(&mut self, reach: f64) -> Option<(Point, Point)> {
        let from = self.now.clone();
        let expected = self.planned(&from, reach);
        let mut point = self.screened(&from, expected.design.clone())?;
        self.learn(&from, &point, |source| source == Source::Means);
        for _ in 0..if self.measurer.goals_of(Source::Means).is_empty() { 0 } else { 3 } {
            point = self.with_coarse_goals(point);
            // While the plan itself was far off, a correction would only be the next step, taken blind.
            if self.rank(&point) == 0.0 || self.rank(&expected) > 4.0 * NEAR {
                break;
            }
            let next = self.screened(&point, self.planned(&point, reach / 3.0).design);
            next.iter().for_each(|next| self.learn(&point, next, |source| source == Source::Means));
            let Some(next) = next.filter(|next| self.rank(next) < self.rank(&point)) else { break };
            point = next;
        }
        Some((expected, point))
    }

    /// Meets each coarse goal that is within about a step, and locks the tunables of those that are met.
    fn with_coarse_goals(&mut self, mut point: Point) -> Point {
        for goal in 0..point.values.len() {
            let Some(moving) = coarse_goals::tunables_of(&self.measurer, &self.effects, goal, &self.locked) else {
                continue;
            };
            let (gap, largest) = (
                distance(self.measurer.goals[goal].enough, point.values[goal]),
                moving.iter().map(|&index| self.effects.per_step[index][goal].abs()).fold(0.0, f64::max),
            );
            if gap > 0.0 && gap < 1.5 * largest && !self.coarse_tried.contains(&goal) {
                self.coarse_tried.push(goal);
                let met = coarse_goals::meet(
                    &self.measurer,
                    &self.effects,
                    (&point.design, point.values[goal]),
                    goal,
                    &moving,
                );
                point = met.and_then(|design| self.screened(&point, design)).unwrap_or(point);
            }
            if !self.missed(&point).contains(&goal) && !self.measurer.goals[goal].is_wish {
                moving.into_iter().for_each(|index| self.locked[index] = true);
            }
        }
        point
    }
}
