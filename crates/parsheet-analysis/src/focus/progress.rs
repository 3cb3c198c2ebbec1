//! Tracking how far a round gets along some routes.

use super::goal::{Goal, shortfall};
use super::routes::{Route, RouteEnd, Routes};
use parsheet_model::{Formula, LabelId, Ratio, Rule, Slot, StageId};
use parsheet_play::plain::Spin;
use parsheet_play::{Env, Multipliers, Observer, Round};

/// A round that has taken its route scores from 0 up, and one that hasn't scores from this up to 0.
const NOT_TAKEN: f64 = -1.0;
/// A round whose spin failed the mode's `given` scores from this up to [`NOT_TAKEN`].
const VOID: f64 = -2.0;
/// A round that started with another entry than its route's scores this.
const WRONG_ENTRY: f64 = -3.0;

/// What one round has done on one route.
#[derive(Clone, Copy, Default)]
struct RouteProgress {
    /// Of the visits in progress, this many were reached by the route.
    depth: usize,
    /// The number of steps that the round has passed, plus a fraction for how near it came to the next.
    steps: f64,
    /// How far the route's option was from being taken, when the route's latest rule was tested.
    option_shortfall: f64,
    /// How far the route's branch was from being taken at that time.
    branch_shortfall: f64,
    /// Whether the round has come to the end of the route.
    is_taken: bool,
    /// The ticks that the route has paid, before the cap.
    paid: f64,
}

/// An observer that follows one round along some routes.
pub(super) struct RouteTracker<'a> {
    slot: &'a Slot,
    goal: Goal,
    routes: &'a Routes<'a>,
    /// The tracked routes, each as its index in `routes` and the round's progress on it.
    tracked: Vec<(usize, RouteProgress)>,
    /// The number of visits in progress.
    depth: usize,
    /// The rule that is paying or playing a stage. It is null where the win rules pay.
    acting: *const Rule,
    given_shortfall: f64,
}

/// Maps a shortfall of 0 to 1, and larger shortfalls towards 0.
fn nearness(shortfall: f64) -> f64 {
    1.0 / (1.0 + shortfall)
}

impl<'a> RouteTracker<'a> {
    pub fn new(slot: &'a Slot, goal: Goal, routes: &'a Routes, tracked: impl IntoIterator<Item = usize>) -> Self {
        let tracked = tracked.into_iter().map(|route| (route, RouteProgress::default())).collect();
        RouteTracker { slot, goal, routes, tracked, depth: 0, acting: std::ptr::null(), given_shortfall: 0.0 }
    }

    /// Makes a tracker of all the routes that [`RouteTracker::score`] needs for this route.
    pub fn for_pilot(slot: &'a Slot, goal: Goal, routes: &'a Routes, route: usize) -> Self {
        let needs_paying = route >= routes.paying && goal.ticks().is_none();
        Self::new(slot, goal, routes, [route].into_iter().chain(0..if needs_paying { routes.paying } else { 0 }))
    }

    pub fn start_round(&mut self) {
        self.tracked.iter_mut().for_each(|(_, progress)| *progress = RouteProgress::default());
        (self.depth, self.acting) = (0, std::ptr::null());
    }

    /// Returns the tracked routes by which the round came to the event.
    pub fn routes_to_event(&self, round: &Round, entry: usize) -> impl Iterator<Item = usize> {
        let tracked = if self.goal.is_met(round) { &self.tracked[..] } else { &[] };
        let is_by_route = move |(route, progress): &&(usize, RouteProgress)| {
            let route = &self.routes.all[*route];
            let pays_enough = self.goal.ticks().is_none_or(|ticks| self.most_win(route, progress) >= ticks);
            route.entry.is_none_or(|own| own == entry) && progress.is_taken && pays_enough
        };
        tracked.iter().filter(is_by_route).map(|&(route, _)| route)
    }

    /// Returns how near the round came to the event by the first tracked route. The event itself scores infinity.
    pub fn score(&self, round: &Round, entry: usize) -> f64 {
        let (index, progress) = &self.tracked[0];
        let route = &self.routes.all[*index];
        if self.routes_to_event(round, entry).next() == Some(*index) {
            f64::INFINITY
        } else if route.entry.is_some_and(|own| own != entry) {
            WRONG_ENTRY
        } else if round.void {
            VOID + nearness(self.given_shortfall)
        } else if !progress.is_taken {
            NOT_TAKEN + share_of_steps(route, progress)
        } else if self.goal.ticks().is_some() {
            self.goal.counted_win(self.slot, round).min(self.most_win(route, progress))
        } else {
            let paying = self.tracked[1..].iter().map(|(route, progress)| (&self.routes.all[*route], progress));
            let possible = paying.filter(|(route, _)| route.entry.is_none_or(|own| own == entry));
            possible.map(|(route, progress)| share_of_steps(route, progress)).fold(0.0, f64::max)
        }
    }

    /// Returns the largest win of a round that can be put down to this route. A win is put down to each paying route
    /// that paid at least an even share of it, so some route has every win.
    fn most_win(&self, route: &Route, progress: &RouteProgress) -> f64 {
        if !route.pays() {
            return f64::INFINITY;
        }
        // The allowance is for rounding, where every route paid just its share.
        progress.paid * self.routes.sharing(route) as f64 * (1.0 + 1e-12)
    }

    /// Returns the tracked routes that the visit in progress is on.
    fn on_route(&mut self) -> impl Iterator<Item = (&'a Route<'a>, &mut RouteProgress)> {
        let (routes, depth) = (self.routes, self.depth);
        let on_route = self.tracked.iter_mut().filter(move |(_, progress)| progress.depth == depth);
        on_route.map(move |(route, progress)| (&routes.all[*route], progress))
    }
}

fn share_of_steps(route: &Route, progress: &RouteProgress) -> f64 {
    progress.steps / (route.steps.len() + 1) as f64
}

fn step_of(route: &Route, depth: usize, rule: *const Rule) -> Option<usize> {
    route.steps.iter().position(|step| step.depth == depth && std::ptr::eq(step.rule, rule))
}

impl Observer for RouteTracker<'_> {
    fn visit_starts(&mut self, stage: StageId) {
        let (depth, acting) = (self.depth, self.acting);
        for (route, progress) in self.on_route() {
            let call = route.steps.iter().rfind(|step| step.depth == depth);
            let is_next = call.map_or(stage == route.start, |call| std::ptr::eq(call.rule, acting));
            if is_next && depth < route.depth {
                progress.depth += 1;
            }
        }
        self.depth += 1;
    }

    fn visit_ends(&mut self, _: StageId, _: u32, _: Ratio) {
        self.on_route().for_each(|(_, progress)| progress.depth -= 1);
        self.depth -= 1;
    }

    fn tests_given(&mut self, condition: &Formula, env: &Env, _: u64) {
        self.given_shortfall = shortfall(&condition.expr, true, env);
    }

    fn rule(&mut self, _: StageId, rule: &Rule, env: &Env) {
        let depth = self.depth;
        for (route, progress) in self.on_route().filter(|(_, progress)| !progress.is_taken) {
            let Some(step) = step_of(route, depth, rule) else { continue };
            let tests = route.steps[step].option.iter().flat_map(|(_, tests)| tests);
            progress.option_shortfall = tests.map(|&(test, wanted)| shortfall(test, wanted, env)).sum();
            progress.branch_shortfall = match route.end {
                RouteEnd::Branch((test, wanted)) if step + 1 == route.steps.len() => shortfall(test, wanted, env),
                _ => 0.0,
            };
            let of_condition = rule.when.as_ref().map_or(0.0, |when| shortfall(&when.expr, true, env));
            let short = of_condition + progress.option_shortfall + progress.branch_shortfall;
            progress.steps = progress.steps.max(step as f64 + 0.8 * nearness(short));
        }
    }

    fn acts(&mut self, rule: &Rule) {
        self.acting = rule;
        let depth = self.depth;
        for (route, progress) in self.on_route().filter(|(_, progress)| !progress.is_taken) {
            if let Some(step) = step_of(route, depth, rule)
                && progress.branch_shortfall == 0.0
            {
                if progress.option_shortfall == 0.0 {
                    progress.steps = progress.steps.max(step as f64 + 0.9);
                }
                progress.is_taken = !route.pays() && step + 1 == route.steps.len();
            }
        }
    }

    fn spin_ends(&mut self, _: StageId, _: &Spin, _: &Multipliers) {
        self.acting = std::ptr::null();
    }

    fn pays(&mut self, _: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {
        let is_other_label = matches!(self.goal, Goal::Label(label) if shares.iter().all(|share| share.0 != label));
        if ticks.is_zero() || is_other_label {
            return;
        }
        let (depth, acting) = (self.depth, self.acting);
        for (route, progress) in self.on_route().filter(|(route, _)| route.depth == depth) {
            let is_paying = match route.end {
                RouteEnd::Pay => route.steps.last().is_some_and(|step| std::ptr::eq(step.rule, acting)),
                RouteEnd::Wins => acting.is_null(),
                RouteEnd::Runs | RouteEnd::Branch(_) => false,
            };
            if is_paying {
                (progress.is_taken, progress.paid) = (true, progress.paid + ticks.to_f64());
            }
        }
    }
}
