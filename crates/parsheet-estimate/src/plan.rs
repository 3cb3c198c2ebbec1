//! What a pilot has learnt about a mode. Any plan gives the right means, and a good one gives small errors.

use crate::odds::Odds;
use crate::worth::Worth;
use parsheet_fast::Game;

/// For the odds of the cap, a win below the aim scores its share of the aim to this power.
const STEEPNESS: i32 = 10;

/// What the plan is to make precise.
#[derive(Clone, Debug)]
pub enum Goal {
    /// The RTP of the stages that are `true` here. The others' is known already.
    Rtp(Vec<bool>),
    /// The odds of the cap.
    Cap,
}

/// How the rounds of one mode are played.
#[derive(Clone)]
pub struct Plan {
    pub(crate) goal: Goal,
    /// For the odds of the cap, the win in ticks that is aimed at. The pilot raises it pass by pass, up to the cap.
    pub(crate) aim: f64,
    pub(crate) pauses: Vec<PausePlan>,
    /// Whether rounds are played on past the cap. They aren't if that has failed in the pilot, or the cap is the goal.
    pub(crate) plays_past_cap: bool,
    /// The mean work for each round that is started, in usual steps.
    pub steps_per_round: f64,
}

/// How the step after one pause is played.
#[derive(Clone, Default)]
pub(crate) struct PausePlan {
    /// It is `None` if the pilot never came here.
    pub worth: Option<Worth>,
    /// A round of weight 1 is played so many times for each unit of its spread.
    pub copies: f32,
    /// A step's usual outcome lies so many spreads below its mean.
    pub usual_shortfall: f32,
    /// It is `None` for the natural odds.
    pub odds: Option<Odds>,
}

impl Plan {
    /// Returns the plan that plays every round as it comes.
    pub(crate) fn natural(game: &Game, goal: Goal) -> Plan {
        let pauses = vec![PausePlan::default(); game.pauses.len()];
        let plays_past_cap = matches!(goal, Goal::Rtp(_));
        Plan { goal, aim: game.slot.ticks as f64, pauses, plays_past_cap, steps_per_round: 1.0 }
    }

    /// Returns the score of a step that has taken a round's win from one amount to another, in ticks.
    ///
    /// For the RTP, that is the gain in bets. For the cap, a win scores steeply as it nears the aim. Past the aim it rises
    /// gently, so that no one path outweighs the rest.
    #[inline(always)]
    pub(crate) fn score(&self, game: &Game, [before, after]: [f64; 2]) -> f64 {
        let steep = |won: f64| if won < self.aim { (won / self.aim).powi(STEEPNESS) } else { (won / self.aim).powi(2) };
        match self.goal {
            Goal::Rtp(_) => (after - before) / game.slot.ticks as f64,
            Goal::Cap => steep(after) - steep(before),
        }
    }
}

impl PausePlan {
    /// Returns what the rest of a round usually comes to, from its mean and its spread.
    #[inline]
    pub fn usual(&self, [mean, spread]: [f32; 2]) -> f32 {
        (mean - self.usual_shortfall * spread).max(0.0)
    }
}
