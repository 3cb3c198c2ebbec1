//! Running a pilot for each route, and mixing what they have learnt.

use super::Search;
use super::estimate::{Sampler, Stratum};
use super::goal::Goal;
use super::mixture::Component;
use super::pilot::Pilot;
use super::routes::{MOST_ROUTES, Route, RouteEnd, Routes};
use super::tilt::Tilts;
use super::top_pays::starting_tilts;
use parsheet_model::{Fault, Ratio, StageId};

/// A route is negligible if its chance is below this share of the error that is allowed.
const NEGLIGIBLE: f64 = 0.1;
/// A route needs no pilot of its own if the others have come to the event by it this often.
const ENOUGH_EVENTS: u64 = 20;
/// This share of the tilted rounds is spread evenly over the routes, however little some seem to add.
const EVEN_SHARE: f64 = 0.1;
/// This share of a route's rounds make some choices evenly, in case its pilot has missed a rare entry of a table.
const EXPLORING_SHARE: f64 = 0.06;
/// Those rounds make this share of their choices evenly.
const EXPLORING: f64 = 0.1;
/// The least and the largest share of the rounds that are played with true odds. No weight can exceed 1 over that
/// share.
const NATURAL_SHARE: (f64, f64) = (0.01, 0.5);
/// A note names no more routes than this.
const MOST_NAMED: usize = 3;

/// The pilots of one search, from which the mixture for the estimate is made.
pub(super) struct PilotPlan<'a> {
    search: &'a Search<'a>,
    pub goal: Goal,
    routes: &'a Routes<'a>,
    /// For each route, `false` if it is known that no round can come to the event by it.
    possible: Vec<bool>,
    pooled: &'a [StageId],
    pilots: Vec<Pilot<'a>>,
    /// An empty set of tilts, which stands for the true odds.
    natural: Tilts,
}

impl<'a> PilotPlan<'a> {
    pub fn new(search: &'a Search, goal: Goal, routes: &'a Routes, possible: Option<Vec<bool>>) -> PilotPlan<'a> {
        PilotPlan {
            search,
            goal,
            routes,
            possible: possible.unwrap_or_else(|| vec![true; routes.all.len()]),
            pooled: if goal.ticks().is_some() { &search.pooled } else { &[] },
            pilots: Vec::new(),
            natural: Tilts::default(),
        }
    }

    /// Runs pilots for the paying routes, and then for each side route that those have not covered.
    pub fn learn(&mut self) -> Result<(), Fault> {
        for route in 0..self.routes.paying {
            self.add_pilot(route);
            self.add_pilots_of_top_pays(route);
        }
        self.run_pilots()?;
        for route in self.routes.paying..self.routes.all.len() {
            if self.events_by(route) < ENOUGH_EVENTS && !self.is_taken_on_the_way_up(route) {
                self.add_pilot(route);
                self.run_pilots()?;
            }
        }
        // A pool lacks the spins that are rarer than one in its size, so a route that needs one is tried reel by reel.
        for index in 0..self.pilots.len() {
            let pilot = &self.pilots[index];
            if self.is_lost(pilot) && passes_through(&self.routes.all[pilot.route], pilot.pooled) {
                self.pilots.push(Pilot::new(self.search, self.routes, pilot.route, &[]));
                self.run_pilots()?;
            }
        }
        Ok(())
    }

    /// Returns whether a side route ends in a pay while the largest win is sought. No round meets that goal, so no
    /// events can show that the route is covered, and its pilot would only repeat the pilot of that pay.
    fn is_taken_on_the_way_up(&self, route: usize) -> bool {
        let last = self.routes.all[route].steps.last();
        self.goal == Goal::LARGEST_WIN && last.is_some_and(|step| step.rule.pay().is_some())
    }

    /// Lowers the goal to the largest win that the pilots found. Returns whether any pilot has then seen the event.
    pub fn lower_goal(&mut self) -> Result<bool, Fault> {
        // A record may be too rare to come to again, and the largest win that a pilot makes common then stands in.
        for of_pilot in [Pilot::top_win, Pilot::common_win] {
            let win = self.pilots.iter().map(of_pilot).max().unwrap_or_default();
            if win != Ratio::ZERO && !self.has_seen_event() {
                self.goal = Goal::Win(win);
                self.pilots.iter_mut().for_each(|pilot| pilot.lower_goal(self.search, win));
                self.run_pilots()?;
            }
        }
        Ok(self.has_seen_event())
    }

    fn add_pilot(&mut self, route: usize) {
        if self.possible[route] {
            self.pilots.push(Pilot::new(self.search, self.routes, route, self.pooled));
        }
    }

    /// Adds pilots that start from reels full of a top symbol. A pooled stage gets none, since its pool has every kind
    /// of spin that is common enough to be in it.
    fn add_pilots_of_top_pays(&mut self, index: usize) {
        let route = &self.routes.all[index];
        if self.possible[index] && route.end == RouteEnd::Wins && !self.pooled.contains(&route.stage) {
            for tilts in starting_tilts(self.search.slot, route.stage, self.goal) {
                let mut pilot = Pilot::new(self.search, self.routes, index, self.pooled);
                pilot.tilts = tilts;
                self.pilots.push(pilot);
            }
        }
    }

    /// Gives turns to the pilots until all are done. The pilot whose route may add the most goes first, so that those
    /// that turn out to be negligible can stop early.
    fn run_pilots(&mut self) -> Result<(), Fault> {
        while !self.search.control.is_cancelled() {
            // A rare route to a label may pay so much that it matters however rare it is.
            let least = if self.goal.ticks().is_some() { self.negligible() } else { 0.0 };
            let total = self.pilots.len() as u64;
            self.search.control.report(self.pilots.iter().filter(|pilot| pilot.is_done()).count() as u64, total);
            let waiting = self.pilots.iter_mut().filter(|pilot| !pilot.is_done() && pilot.chance >= least);
            let Some(next) = waiting.max_by(|one, other| one.chance.total_cmp(&other.chance)) else { break };
            next.take_turn(self.search, self.goal, self.routes)?;
        }
        Ok(())
    }

    /// Returns a rough chance of the event. Routes may overlap, so it is the chance of the likeliest route.
    fn chance(&self) -> f64 {
        let learnt = self.pilots.iter().filter(|pilot| pilot.has_learnt_event());
        learnt.map(|pilot| pilot.chance).fold(0.0, f64::max)
    }

    fn negligible(&self) -> f64 {
        NEGLIGIBLE * self.search.precision * self.chance()
    }

    fn events_by(&self, route: usize) -> u64 {
        self.pilots.iter().map(|pilot| pilot.events_by_route[route]).sum()
    }

    /// Returns whether the pilot's route may matter, though no tilted odds are known that lead to the event by it.
    fn is_lost(&self, pilot: &Pilot) -> bool {
        let has_learnt_route = |other: &Pilot| other.route == pilot.route && other.has_learnt_event();
        !self.pilots.iter().any(has_learnt_route)
            && self.events_by(pilot.route) < ENOUGH_EVENTS
            && pilot.chance >= self.negligible()
    }

    pub fn has_seen_event(&self) -> bool {
        self.pilots.iter().any(Pilot::has_seen_event)
    }

    pub fn rounds_played(&self) -> u64 {
        self.pilots.iter().map(|pilot| pilot.rounds_played).sum()
    }

    /// Returns warnings that name the routes which the result may lack.
    pub fn notes(&self) -> Vec<String> {
        let name = |route: &Route| route.name(self.search.slot, self.search.mode);
        let mut lost: Vec<usize> = self.pilots.iter().map(|pilot| pilot.route).collect();
        lost.sort_unstable();
        lost.dedup();
        lost.retain(|&route| self.pilots.iter().filter(|pilot| pilot.route == route).all(|pilot| self.is_lost(pilot)));
        let mut notes = Vec::new();
        if !lost.is_empty() {
            let names: Vec<_> = lost.iter().take(MOST_NAMED).map(|&route| name(&self.routes.all[route])).collect();
            let mut names = names.join("; ");
            if lost.len() > MOST_NAMED {
                names += &format!("; and {} more", lost.len() - MOST_NAMED);
            }
            let which = if lost.len() == 1 { "this route" } else { "these routes" };
            notes.push(format!(
                "The result may be low. The search found no way to the event by {which}, and can't rule one out: {names}."
            ));
        }
        notes.extend(self.routes.left_out.iter().map(|route| {
            format!(
                "The result may be low. The search follows up to {MOST_ROUTES} routes of a kind, and left out this one \
                 and any after it: {}.",
                name(route)
            )
        }));
        notes
    }

    /// Returns the parts of the event that are estimated separately. Spins from a pool and spins that are tilted reel
    /// by reel can't be weighed against each other, so the routes that had to do without pools form a stratum of their
    /// own.
    pub fn strata(&self) -> Vec<Stratum<'_>> {
        let seen = self.pilots.iter().filter(|pilot| pilot.has_seen_event());
        let (by_reel, mut by_pool): (Vec<_>, Vec<_>) = seen.partition(|pilot| pilot.pooled.is_empty());
        let apart: Vec<usize> = by_reel.iter().map(|pilot| pilot.route).collect();
        by_pool.retain(|pilot| !apart.contains(&pilot.route));
        let is_split = !by_reel.is_empty() && !by_pool.is_empty();
        let mut strata = Vec::new();
        for pilots in [by_reel, by_pool] {
            if let Some(first) = pilots.first() {
                strata.push(Stratum::new(Sampler::Tilted {
                    components: self.mix(&pilots),
                    pooled: first.pooled,
                    routes: self.routes,
                    apart: if is_split { apart.clone() } else { Vec::new() },
                    counts_apart: is_split && first.pooled.is_empty(),
                }));
            }
        }
        strata
    }

    /// Shares the rounds among the true odds and the pilots' tilts.
    ///
    /// The true odds get `sqrt(chance)`, within [`NATURAL_SHARE`]. Of the rest, [`EVEN_SHARE`] is spread evenly. The
    /// remainder goes to each pilot in proportion to the error that its route would bring, which is
    /// `its share of the mean / sqrt(its efficiency)`.
    fn mix<'p>(&'p self, pilots: &[&'p Pilot]) -> Vec<Component<'p>> {
        let totals = [0, 1].map(|part| pilots.iter().map(|pilot| pilot.means[part]).sum::<f64>().max(1e-300));
        let need = |pilot: &Pilot| {
            (pilot.means[0] / totals[0]).max(pilot.means[1] / totals[1]) / pilot.efficiency.max(1e-3).sqrt()
        };
        let needs: f64 = pilots.iter().map(|pilot| need(pilot)).sum();
        let natural = self.chance().sqrt().clamp(NATURAL_SHARE.0, NATURAL_SHARE.1);
        let mut components = vec![Component { tilts: &self.natural, exploring: 0.0, share: natural }];
        for pilot in pilots {
            let share = (1.0 - natural) * ((1.0 - EVEN_SHARE) * need(pilot) / needs + EVEN_SHARE / pilots.len() as f64);
            let exploring_share = if pilot.pooled.is_empty() { EXPLORING_SHARE } else { 0.0 };
            components.push(Component { tilts: &pilot.tilts, exploring: 0.0, share: share * (1.0 - exploring_share) });
            if exploring_share > 0.0 {
                components.push(Component {
                    tilts: &pilot.tilts,
                    exploring: EXPLORING,
                    share: share * exploring_share,
                });
            }
        }
        components
    }
}

fn passes_through(route: &Route, stages: &[StageId]) -> bool {
    let calls = route.steps.iter().filter_map(|step| step.rule.play());
    calls.map(|call| call.stage).chain([route.start]).any(|stage| stages.contains(&stage))
}
