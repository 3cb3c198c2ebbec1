//! For how many rounds the state remembers its past, and whether a run is long enough to forget the reset.
//!
//! Each variable is compared with the value that it had when tracking began. A stretch is a row of rounds in which it
//! stays above that value, or stays below it. The memory is the length of the stretch that a typical such round lies
//! in, `sum(length^2) / sum(length)`. That is about a cycle for a meter, the time between switches for a switch, and
//! the whole run for a counter that only grows.

use super::sitting::Sitting;
use parsheet_model::{Expr, Formula, Mode, Ratio, Rule, Slot, Stage};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// A sitting is all the rounds of one player. It stands for the long run if it is this many times as long as the
/// memory.
const MEMORIES_IN_SITTING: f64 = 5.0;
/// Fewer stretches than this, among all the players, don't tell how long a stretch can be.
const FEWEST_STRETCHES: u64 = 10;

/// Something that is kept between rounds, and that the rules read.
#[derive(Clone, Copy)]
enum Variable {
    State(usize),
    Pot(usize),
}

impl Variable {
    /// Returns the variables that this mode changes, and that can change what it pays.
    fn all(slot: &Slot, mode: &Mode) -> Vec<Variable> {
        let stages = slot.stages_of(mode);
        let rules = || stages.iter().flat_map(|&id| slot.stages[id].rules());
        let givens = || mode.entries.possible().filter_map(|(entry, _)| entry.given.as_ref());
        let matters = |&var: &usize| {
            let reads = |formula: &&Formula| formula.expr.parts().any(|part| *part == Expr::Var(var));
            let readers = stages.iter().flat_map(|&id| slot.stages[id].formulas()).chain(givens()).filter(reads);
            let own_updates = rules().flat_map(|rule| rule.sets()).filter(|(set, to)| *set == var && reads(&to));
            let is_symbol = |stage: &Stage| stage.symbol_vars.contains(&var);
            rules().flat_map(Rule::assigned).any(|assigned| assigned == var)
                && (readers.count() > own_updates.count() || slot.stages.iter().any(is_symbol))
        };
        let is_read = |&pot: &usize| {
            let reads = |formula: &Formula| {
                formula.expr.parts().any(|part| *part == Expr::Reading(parsheet_model::Reading::Pot(pot)))
            };
            let others = stages.iter().filter(|&&id| slot.stages[id].jackpot.is_none());
            !slot.jackpots[pot].contribution.is_zero()
                && others.flat_map(|&id| slot.stages[id].formulas()).chain(givens()).any(reads)
        };
        let pots = (0..slot.jackpots.len()).filter(is_read).map(Variable::Pot);
        (0..slot.state.len()).filter(matters).map(Variable::State).chain(pots).collect()
    }

    #[inline]
    fn value(self, player: &impl Sitting) -> Ratio {
        match self {
            Variable::State(var) => player.state()[var],
            Variable::Pot(pot) => player.pots()[pot],
        }
    }

    fn at_reset(self, slot: &Slot) -> Ratio {
        match self {
            Variable::State(var) => slot.state[var].1,
            Variable::Pot(pot) => slot.jackpots[pot].seed,
        }
    }

    fn name(self, slot: &Slot) -> &str {
        match self {
            Variable::State(var) => &slot.state[var].0,
            Variable::Pot(pot) => &slot.stages[slot.jackpots[pot].stage].name,
        }
    }
}

/// The stretches of one variable, for one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stretches {
    /// The sum of the stretches' lengths.
    rounds: u64,
    /// The sum of the squares of those lengths.
    squares: u128,
    /// How many of the stretches came to an end.
    ended: u64,
    /// Whether the variable had left its reset value when tracking began.
    had_moved: bool,
}

impl Stretches {
    #[inline]
    fn add(&mut self, length: u64) {
        self.rounds += length;
        self.squares += u128::from(length) * u128::from(length);
    }

    fn memory(&self) -> f64 {
        self.squares as f64 / self.rounds.max(1) as f64
    }

    /// Whether the variable has left its reset value for one that it keeps, as a level does at its top.
    fn is_at_rest(&self) -> bool {
        self.had_moved && self.rounds == 0
    }
}

/// Measures the stretches of one variable.
struct StretchTracker {
    variable: Variable,
    /// The variable's value when tracking began.
    first: Ratio,
    /// How the variable's latest value compares with `first`.
    side: Ordering,
    /// The length of the stretch in progress.
    length: u64,
    finished: Stretches,
}

/// Follows one player's state from round to round.
pub(super) struct StateMemory(Vec<StretchTracker>);

impl StateMemory {
    pub fn starting_at(slot: &Slot, mode: &Mode, player: &impl Sitting) -> StateMemory {
        let tracker = |variable: Variable| {
            let first = variable.value(player);
            let finished = Stretches { had_moved: first != variable.at_reset(slot), ..Stretches::default() };
            StretchTracker { variable, first, side: Ordering::Equal, length: 0, finished }
        };
        StateMemory(Variable::all(slot, mode).into_iter().map(tracker).collect())
    }

    /// Takes note of the state that the latest round has left.
    #[inline]
    pub fn follow(&mut self, player: &impl Sitting) {
        for tracker in &mut self.0 {
            let side = tracker.variable.value(player).cmp(&tracker.first);
            if side != tracker.side && tracker.length > 0 {
                tracker.finished.add(std::mem::take(&mut tracker.length));
                tracker.finished.ended += 1;
            }
            tracker.side = side;
            tracker.length += u64::from(side != Ordering::Equal);
        }
    }

    /// Returns the stretches of each variable, including the one in progress.
    pub fn stretches(&self) -> Vec<Stretches> {
        let so_far = |tracker: &StretchTracker| {
            let mut stretches = tracker.finished;
            stretches.add(tracker.length);
            stretches
        };
        self.0.iter().map(so_far).collect()
    }

    /// The memory of the slowest variable, in rounds.
    pub fn rounds(&self) -> u64 {
        self.stretches().iter().map(|stretches| stretches.memory().ceil() as u64).max().unwrap_or(0)
    }

    /// Whether this player alone has seen every variable come back several times in so many rounds, or come to rest.
    pub fn is_short_beside(&self, rounds: u64) -> bool {
        let is_quick = |stretches: &Stretches| {
            stretches.ended >= 2 && 2.0 * MEMORIES_IN_SITTING * stretches.memory() <= rounds as f64
        };
        self.stretches().iter().all(|stretches| stretches.is_at_rest() || is_quick(stretches))
    }
}

/// A variable that is too slow for the run.
pub(super) struct SlowVariable {
    name: String,
    /// Whether the players have seen it come back a few times each, so that the figures are at least of the right size.
    pub has_cycled: bool,
}

impl SlowVariable {
    /// Returns the slowest of the variables that are too slow, if any is. `players` has each player's stretches, from a
    /// sitting of so many `rounds`.
    pub fn find(slot: &Slot, mode: &Mode, players: &[&[Stretches]], rounds: u64) -> Option<SlowVariable> {
        let slow = Variable::all(slot, mode).into_iter().enumerate().filter_map(|(at, variable)| {
            let of_players = || players.iter().filter_map(|stretches| stretches.get(at));
            let pooled = Stretches {
                rounds: of_players().map(|own| own.rounds).sum(),
                squares: of_players().map(|own| own.squares).sum(),
                ended: of_players().map(|own| own.ended).sum(),
                had_moved: of_players().all(|own| own.had_moved),
            };
            let is_quick = pooled.ended >= FEWEST_STRETCHES && MEMORIES_IN_SITTING * pooled.memory() <= rounds as f64;
            if is_quick || pooled.is_at_rest() {
                return None;
            }
            let cycled = of_players().filter(|own| own.ended >= 2).count();
            // A stretch that fills most of a sitting means that the state has gone one way, whatever came before it.
            let has_cycled = 2 * cycled > players.len() && 2.0 * pooled.memory() < rounds as f64;
            Some(SlowVariable { name: variable.name(slot).into(), has_cycled })
        });
        slow.min_by_key(|variable| variable.has_cycled)
    }

    /// The least error of a figure. `unit` is the size that such a figure may have in any game: 1 for an RTP or a
    /// chance.
    pub fn least_error(&self, value: f64, unit: f64) -> f64 {
        if self.has_cycled { value.abs() / 2.0 } else { value.abs().max(unit) }
    }

    pub fn note(&self) -> String {
        let how = if self.has_cycled {
            "came back only a few times for each player"
        } else {
            "has seldom or never come back"
        };
        format!(
            "The state is too slow for so few rounds: `{}` {how}, so the run doesn't show the long run. The simulated errors are wide guesses. Play more rounds.",
            self.name
        )
    }
}
