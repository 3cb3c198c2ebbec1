//! What can happen at all, in a game so small that every round of it can be played.
//!
//! This spares the search for routes that no round takes, and tells the largest win. It gives no odds.

use super::Search;
use super::goal::Goal;
use super::progress::RouteTracker;
use super::routes::Routes;
use parsheet_model::{Fault, Ratio};
use parsheet_play::{Kernels, Player, Walk};

/// The walk is given up after this many choices in all, or at a round that has this many.
const MOST_CHOICES: usize = 200_000;
const MOST_CHOICES_IN_ROUND: usize = 40;

/// What the walk through every round showed.
pub(super) struct Possible {
    pub has_event: bool,
    /// For each route, whether some round comes to the event by it.
    pub routes: Vec<bool>,
    pub largest_win: Ratio,
}

impl Search<'_> {
    /// Plays every possible round. Returns `None` if the game has too many rounds, or too long a round.
    pub(super) fn possible(&self, goal: Goal, routes: &Routes) -> Result<Option<Possible>, Fault> {
        let (plain, mut walk, mut choices) = (Kernels::none(), Walk::default(), 0);
        let mut player = Player::new(self.slot, self.mode, &plain);
        let mut tracker = RouteTracker::new(self.slot, goal, routes, 0..routes.all.len());
        let mut found = Possible { has_event: false, routes: vec![false; routes.all.len()], largest_win: Ratio::ZERO };
        loop {
            tracker.start_round();
            let round = player.play(&mut walk, &mut tracker)?;
            choices += walk.forks().len();
            if walk.forks().len() > MOST_CHOICES_IN_ROUND || choices > MOST_CHOICES {
                return Ok(None);
            }
            if !round.void {
                let entry = if self.mode.entries.entries.len() > 1 { walk.forks()[0].taken as usize } else { 0 };
                tracker.routes_to_event(round, entry).for_each(|route| found.routes[route] = true);
                found.has_event |= goal.is_met(round);
                found.largest_win = found.largest_win.max(round.win);
            }
            if !walk.advance() {
                return Ok(Some(found));
            }
        }
    }
}
