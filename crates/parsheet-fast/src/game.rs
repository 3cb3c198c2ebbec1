//! One mode of a slot, compiled for the fast player.

use crate::board::EMPTY;
use crate::layout::Layout;
use crate::program::{Program, Tables};
use crate::score::Scorer;
use crate::{Measure, Table, TableId};
use fearless_simd::Level;
use parsheet_model::{Expr, Input, Mode, Operation, Ratio, Slot, StageId};
use parsheet_play::Round;

/// An index into the pauses of a [`Game`].
pub type PauseId = usize;

/// A place in a stage at which a round stops, until its host lets it go on.
pub struct Pause {
    pub stage: StageId,
    /// What is played next.
    pub before: Step,
    /// What can be measured there that may bear on the rest of the round.
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Spin,
    /// A refill of a cascade. There is a pause only if its symbols are drawn, and don't follow from the stops.
    Drop,
    Respin,
}

/// All that the players of one mode share.
pub struct Game<'a> {
    pub slot: &'a Slot,
    pub mode: &'a Mode,
    /// Every table with fixed weights that a round may draw from.
    pub tables: Vec<Table>,
    pub pauses: Vec<Pause>,
    pub(crate) layout: Layout,
    pub(crate) level: Level,
    pub(crate) scorers: Vec<Scorer<'a>>,
    /// The program of each stage that the mode may reach.
    pub(crate) programs: Vec<Option<Program<'a>>>,
    /// The table of the mode's entries, if it has several.
    pub(crate) entries: Option<TableId>,
    pub(crate) cap: Option<Ratio>,
    /// A round in which nothing has been played, with every pot at its seed.
    pub(crate) fresh_round: Round,
    /// Whether any table has a labelled entry, so that a pay may be shared among labels.
    pub(crate) has_labelled_values: bool,
    /// Whether no `given` or `min_win` undoes a spin for what it has come to.
    pub(crate) keeps_every_spin: bool,
}

impl<'a> Game<'a> {
    /// Compiles a mode whose rounds are played without a stop. Returns `None` if the fast player can't play it.
    pub fn new(slot: &'a Slot, mode: &'a Mode) -> Option<Game<'a>> {
        Game::compile(slot, mode, false)
    }

    /// Does what [`Game::new`] does, for rounds that stop at every [`Pause`].
    pub fn with_pauses(slot: &'a Slot, mode: &'a Mode) -> Option<Game<'a>> {
        Game::compile(slot, mode, true)
    }

    /// Returns the same game for another instruction set. All give the same rounds.
    pub fn for_level(self, level: Level) -> Game<'a> {
        Game { level, ..self }
    }

    /// Whether a win rule of this stage has no method on bit masks, so that each board is copied for the plain rules.
    pub fn scores_plainly(&self, stage: StageId) -> bool {
        self.slot.stages[stage]
            .as_spin()
            .is_some_and(|spin| spin.wins.iter().any(|&rule| self.scorers[rule].is_plain()))
    }

    fn compile(slot: &'a Slot, mode: &'a Mode, has_pauses: bool) -> Option<Game<'a>> {
        let layout = Layout::new(slot).filter(|_| slot.symbols.len() <= EMPTY.into() && is_known(slot, mode))?;
        let scorers: Vec<Scorer> = (0..slot.win_rules.len()).map(|rule| Scorer::new(slot, rule, &layout)).collect();
        let (mut tables, mut pauses, reached) = (Tables::default(), Vec::new(), slot.stages_of(mode));
        let mut program = |stage: StageId| {
            Program::new(slot, mode, stage, &layout, &scorers, &mut tables, has_pauses.then_some(&mut pauses))
        };
        let programs = (0..slot.stages.len()).map(|stage| reached.contains(&stage).then(|| program(stage))).collect();
        let mut fresh_round = Round::new(slot);
        fresh_round.pots.extend(slot.jackpots.iter().map(|jackpot| jackpot.seed));
        Some(Game {
            slot,
            mode,
            entries: (mode.entries.entries.len() > 1).then(|| tables.add(&mode.entries.weights)),
            tables: tables.all,
            pauses,
            layout,
            level: Level::new(),
            scorers,
            programs,
            cap: slot.cap(),
            fresh_round,
            keeps_every_spin: slot.stages.iter().all(|stage| stage.min_win.is_none())
                && mode.entries.entries.iter().all(|entry| {
                    entry.given.as_ref().is_none_or(|given| {
                        given
                            .expr
                            .parts()
                            .all(|part| !matches!(part, Expr::Total(_) | Expr::Win | Expr::Reading(_) | Expr::Sum(..)))
                    })
                }),
            has_labelled_values: slot.tables.iter().flat_map(|table| &table.entries).any(|value| value.label.is_some()),
        })
    }

    #[inline(always)]
    pub(crate) fn program(&self, stage: StageId) -> &Program<'a> {
        self.programs[stage].as_ref().expect("only the stages of the mode are played")
    }
}

/// Whether the fast player knows all that a round of this mode reads and does.
fn is_known(slot: &Slot, mode: &Mode) -> bool {
    use {Input::*, Operation::*};
    let can_read = |input| match input {
        Variable | State | SymbolInVariable | Count | Total | Landed | Win | Paid | Hits | Drops | Spin => true,
        Empty | Input::Respins | RoundWin | Pot | EveryCell | SingleWins => true,
        CellPosition | CellSymbol | CellValue | CellMark | CellIsNew | CellIsWinning | CellSize => true,
    };
    slot.uses_of_mode(mode).is_within(can_read, |operation| match operation {
        Chance | Repeat | While | For | ForOthers | Pick | Order | Limit | Draw | Take | VaryWeights | Set => true,
        ChangeState | Become | Value | Size | Cover | Mark | Move | Keep | Nudge | Hold | Stake | Pay => true,
        AddSpins | Operation::Respins | Play | Returns | Choose | Do | End => true,
        VaryLanding | Open | Settle | BoardMultiplier | FinalMultiplier | MinWin => true,
        CustomCode => false,
    })
}
