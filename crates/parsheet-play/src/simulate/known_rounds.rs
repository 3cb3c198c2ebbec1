//! Rounds that follow from the state, from the win of their one spin, and from the counts of a few symbols.
//!
//! Most rounds of a game with a meter, a pot or a gamble are such. Each kind is played once. If it has drawn nothing
//! after its spin, later rounds of that kind are only counted. So a seed gives the same tally as without this.

use super::Tally;
use crate::{Player, Rng, Round};
use parsheet_model::{Expr, Fault, Input, Operation, Ratio, Slot, StageId, Symbol};
use rustc_hash::FxHashMap;

/// No more states than this are remembered.
const MOST_STATES: usize = 1 << 12;
/// No more kinds of round than this are remembered.
const MOST_KINDS: usize = 1 << 16;

/// The index of the state, the spin's win in grains, and a byte for the count of each symbol that matters.
type Kind = (u32, u32, u64);

struct Known {
    round: Box<Round>,
    state_after: u32,
    /// The number of such rounds that are yet to be tallied.
    untallied: u64,
}

pub(super) struct KnownRounds {
    first_stage: StageId,
    /// For each reel and stop, the counts that it adds to a [`Kind`].
    counts: Vec<Vec<u64>>,
    /// Whether each stage reads nothing of a board but what a [`Kind`] holds.
    follows_kind: Vec<bool>,
    carries_state: bool,
    states: Vec<Vec<Ratio>>,
    state_indices: FxHashMap<Vec<Ratio>, u32>,
    /// The index of the player's state, if it is remembered.
    state: Option<u32>,
    /// It holds `None` for a kind of round that chance has a further say in.
    known: FxHashMap<Kind, Option<Known>>,
    /// The number of rounds whose contributions haven't been put in the pots yet.
    owed_to_pots: i64,
}

/// Whether a stage does nothing to a board, and reads of it only the win and the counts and totals of symbols.
fn reads_only_counts(slot: &Slot, id: StageId) -> bool {
    use {Input::*, Operation::*};
    let stage = &slot.stages[id];
    let reads_a_place = |part: &Expr| matches!(part, Expr::CountOnReel(..) | Expr::Shows(..));
    stage.jackpot.is_none()
        && !stage.formulas().flat_map(|formula| formula.expr.parts()).any(reads_a_place)
        && slot.uses_of_stage(id, &[]).is_within(
            |input| matches!(input, Variable | State | Count | Total | Win | Drops | Spin | RoundWin),
            |operation| match operation {
                Chance | Repeat | While | Draw | Take | VaryWeights | Set | ChangeState | Stake => true,
                Pay | Play | Returns | Choose | Do | End => true,
                AddSpins => stage.as_spin().is_some_and(|spin| slot.is_bonus(spin)),
                _ => false,
            },
        )
}

impl KnownRounds {
    /// Returns `None` unless every round of the player's mode starts as one natural spin that a kernel scores in batches.
    pub fn new(player: &mut Player) -> Option<KnownRounds> {
        let (slot, mode) = (player.slot, player.mode);
        let first_stage = player.stage_of_one_spin()?;
        let is_bonus = |id: StageId| slot.stages[id].as_spin().is_some_and(|spin| slot.is_bonus(spin));
        let follows_kind: Vec<bool> = (0..slot.stages.len())
            .map(|id| (id == first_stage || is_bonus(id)) && reads_only_counts(slot, id))
            .collect();
        if !follows_kind[first_stage] || slot.uses_of_mode(mode).reads(Input::Pot) {
            return None;
        }
        let stages = slot.stages.iter().zip(&follows_kind).filter(|(_, follows)| **follows);
        let parts: Vec<&Expr> =
            stages.flat_map(|(stage, _)| stage.formulas()).flat_map(|formula| formula.expr.parts()).collect();
        // A symbol with values matters even if nothing reads them, since they are drawn.
        let matters =
            |&symbol: &Symbol| slot.tables_of(symbol).next().is_some() || parts.contains(&&Expr::Count(symbol));
        let symbols: Vec<Symbol> = (0..slot.symbols.len() as Symbol).filter(matters).collect();
        let mut rounds = KnownRounds {
            first_stage,
            counts: player.kernel_spinner(first_stage)?.counts_by_stop(&symbols)?,
            follows_kind,
            carries_state: slot.carries_state(mode),
            states: Vec::new(),
            state_indices: FxHashMap::default(),
            state: None,
            known: FxHashMap::default(),
            owed_to_pots: 0,
        };
        rounds.state = rounds.index_of_state(player);
        Some(rounds)
    }

    /// Plays a round, and counts it if there is a tally. [`KnownRounds::flush`] must come before another tally is used.
    #[inline]
    pub fn play(&mut self, player: &mut Player, rng: &mut Rng, tally: Option<&mut Tally>) -> Result<(), Fault> {
        let spinner = player.kernel_spinner(self.first_stage).expect("the first stage has a kernel");
        let kind = self.state.zip(spinner.peek(&self.counts, rng)).map(|(state, (win, counts))| (state, win, counts));
        let Some(Some(known)) = kind.and_then(|kind| self.known.get_mut(&kind)) else {
            return self.play_in_full(kind, player, rng, tally);
        };
        spinner.pass_over();
        known.untallied += u64::from(tally.is_some());
        self.owed_to_pots += 1;
        if self.carries_state {
            self.state = Some(known.state_after);
            player.state.iter_mut().zip(&self.states[known.state_after as usize]).for_each(|(var, to)| *var = *to);
        }
        Ok(())
    }

    #[inline(never)]
    fn play_in_full(
        &mut self,
        kind: Option<Kind>,
        player: &mut Player,
        rng: &mut Rng,
        tally: Option<&mut Tally>,
    ) -> Result<(), Fault> {
        let (owed, before) = (std::mem::take(&mut self.owed_to_pots), rng.clone());
        if self.carries_state {
            player.contribute(owed)?;
        }
        player.play(rng, &mut ())?;
        self.state = self.index_of_state(player);
        if let (Some(kind), Some(state_after), true) = (kind, self.state, self.known.len() < MOST_KINDS) {
            let mut stages = player.round.stages.iter().zip(&self.follows_kind);
            let is_known = *rng == before && stages.all(|(&(_, visits), &follows)| follows || visits == 0);
            let known = || Known { round: player.round.clone().into(), state_after, untallied: 0 };
            self.known.insert(kind, is_known.then(known));
        }
        tally.map_or(Ok(()), |tally| tally.add_round(&player.round))
    }

    fn index_of_state(&mut self, player: &Player) -> Option<u32> {
        if !self.carries_state {
            return Some(0);
        }
        self.state_indices.get(&player.state).copied().or_else(|| {
            let index = (self.states.len() < MOST_STATES).then_some(self.states.len() as u32)?;
            self.states.push(player.state.clone());
            self.state_indices.insert(player.state.clone(), index);
            Some(index)
        })
    }

    /// Adds the rounds that have only been counted to their tally.
    pub fn flush(&mut self, tally: &mut Tally) -> Result<(), Fault> {
        let mut waiting = self.known.values_mut().flatten().filter(|known| known.untallied > 0);
        waiting.try_for_each(|known| tally.add_rounds(&known.round, std::mem::take(&mut known.untallied)))
    }
}
