//! The result of a round, and the ways in which it can end early.

use parsheet_model::{Fault, Ratio, Slot};

/// What a round paid, in ticks, after the cap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    pub win: Ratio,
    /// What rules have staked on top of the mode's cost.
    pub staked: Ratio,
    /// What each stage paid itself, and the number of its visits.
    pub stages: Vec<(Ratio, u32)>,
    /// What was paid under each label, and how often.
    pub labels: Vec<(Ratio, u32)>,
    pub capped: bool,
    /// Whether the first spin failed the mode's `given`, and the source of chance made no other try.
    pub void: bool,
    /// The size of each jackpot's pot, in bets.
    pub pots: Vec<Ratio>,
    /// Whether the round is played under a cap, so that amounts that don't fit may saturate on their way to it.
    pub saturates: bool,
}

impl Round {
    /// Returns a round of this slot in which nothing has been played. It has no pots yet.
    pub fn new(slot: &Slot) -> Round {
        let [stages, labels] = [slot.stages.len(), slot.labels.len()].map(|count| vec![Default::default(); count]);
        Round { stages, labels, saturates: slot.max_win.is_some(), ..Round::default() }
    }

    /// Returns the win in whole ticks, as it is tallied.
    pub fn whole_win(&self) -> u64 {
        whole(self.win)
    }
}

/// What one round leaves for the next: the model's `state`, and the size of each pot in bets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Carried {
    pub state: Vec<Ratio>,
    pub pots: Vec<Ratio>,
}

impl Carried {
    pub fn at_reset(slot: &Slot) -> Carried {
        Carried {
            state: slot.state.iter().map(|&(_, value)| value).collect(),
            pots: slot.jackpots.iter().map(|jackpot| jackpot.seed).collect(),
        }
    }
}

/// Returns an amount in whole ticks. One that isn't whole goes to the nearest tick, though never to 0.
#[inline]
pub(crate) fn whole(ticks: Ratio) -> u64 {
    ticks.as_whole().unwrap_or_else(|| (ticks.to_f64().round() as i64).max(1)) as u64
}

/// Why a round stops before its rules are through.
pub(crate) enum EarlyEnd {
    /// The round has reached the cap, or is void.
    Over,
    Fault(Fault),
}

impl From<Fault> for EarlyEnd {
    fn from(fault: Fault) -> EarlyEnd {
        EarlyEnd::Fault(fault)
    }
}

/// The result of a part of a round. An `Err` ends the whole round.
pub(crate) type Flow<T = ()> = Result<T, EarlyEnd>;
