//! Games of steps that are each survived or lost, with a cash-out: mines, towers and road crossings.

use crate::Ratio;
use dashu_ratio::RBig;

/// One setting of such a game. The player goes on to a number of steps that is fixed beforehand.
#[derive(Clone, Debug)]
pub struct StepLadder {
    pub hazard: Hazard,
    /// What a cash-out pays after each step, up to the one at which the player stops. It is in bets, before the cap.
    pub pays: Vec<RBig>,
    /// Whether the round ends at the first step whose pay reaches the cap.
    pub stops_at_cap: bool,
}

/// What can end a round.
#[derive(Clone, Debug, PartialEq)]
pub enum Hazard {
    /// The mines are laid once, and each step turns another tile.
    Mines { tiles: u32, mines: u32 },
    /// Each floor has its own traps, and each step picks one tile of a new floor.
    Tower { tiles: u32, traps: u32 },
    /// The chance of surviving each lane.
    Road(Vec<Ratio>),
}

impl Hazard {
    /// Returns the chance of surviving all the steps so far, for each of the first `steps`. The player of instant games
    /// doesn't use these, and so checks them.
    pub fn chances(&self, steps: usize) -> Vec<RBig> {
        let of_step = |step: usize| match *self {
            Hazard::Mines { tiles, mines } => RBig::from(tiles - mines - step as u32) / RBig::from(tiles - step as u32),
            Hazard::Tower { tiles, traps } => RBig::from(tiles - traps) / RBig::from(tiles),
            Hazard::Road(ref lanes) => lanes[step].to_big(),
        };
        let mut chance = RBig::ONE;
        let so_far = |step: usize| {
            chance *= of_step(step);
            chance.clone()
        };
        (0..steps).map(so_far).collect()
    }
}

impl StepLadder {
    /// Returns the number of steps after which a round that isn't lost ends.
    pub fn steps(&self, cap: Option<Ratio>) -> usize {
        let cap = cap.filter(|_| self.stops_at_cap).map(Ratio::to_big);
        let at_cap = cap.and_then(|cap| self.pays.iter().position(|pay| *pay >= cap));
        at_cap.map_or(self.pays.len(), |step| step + 1)
    }
}
