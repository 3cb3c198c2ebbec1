//! Plays a visit one spin at a time, from states that can be stored and compared. The exact engine follows small games
//! in this way.

use crate::given::Given;
use crate::plain::Kept;
use crate::player::{Frame, draw_heights};
use crate::round::{EarlyEnd, Flow};
use crate::{Board, Chance, Layout, Observer, Player, Visit};
use parsheet_model::{Fault, Formula, Ratio, StageId};

/// All that the rest of a visit depends on, between two spins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pause {
    pub visit: Visit,
    /// What the round has won so far, in ticks.
    pub round_win: Ratio,
    pub rung: u32,
    kept: Kept,
    /// The board of a hold-and-win stage.
    held: Option<Layout>,
}

/// Where a step has left a visit.
pub enum Next {
    Pause(Box<Pause>),
    /// The visit is finished, with this state.
    Finished(Vec<Ratio>),
    /// The spin failed its `given`.
    Void,
}

impl<'a> Player<'a> {
    /// Plays a visit up to its first spin, without the cap. A visit with no `caller` is the round's first.
    pub fn first_step(
        &mut self,
        id: StageId,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: Option<&Layout>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<Next, Fault> {
        let mut board = self.start_board(id, caller, chance);
        self.step(id, |player, frame| player.open(frame, Some(spins), with, &mut board, chance, observer))
    }

    /// Plays one try at a whole visit, without the cap and whatever its stage's `min_win` is.
    pub fn whole_try(
        &mut self,
        id: StageId,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: Option<&Layout>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<Next, Fault> {
        let mut board = self.start_board(id, caller, chance);
        self.step(id, |player, frame| {
            player.play_out(frame, Some(spins), with, None, &mut board, chance, observer).map(|()| false)
        })
    }

    fn start_board(&self, id: StageId, caller: Option<&Layout>, chance: &mut impl Chance) -> Board {
        let stage = &self.slot.stages[id];
        let mut board = Board::blank(&stage.grid.sure_rows);
        match caller {
            Some(layout) => layout.lay(&mut board),
            None => draw_heights(stage, id, &mut board, chance),
        }
        board
    }

    /// Plays the next spin with its rules, and `finish` if that spin is the last.
    pub fn next_step(
        &mut self,
        from: &Pause,
        given: Option<&Formula>,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Result<Next, Fault> {
        self.step(from.visit.stage, |player, frame| {
            frame.visit.clone_from(&from.visit);
            frame.kept.0.clone_from(&from.kept.0);
            (frame.rung, player.round.win) = (from.rung, from.round_win);
            from.held.iter().for_each(|held| held.lay(&mut frame.board));
            player.turn(frame, given.map(Given::tried_once), chance, observer)
        })
    }

    fn step(&mut self, id: StageId, play: impl FnOnce(&mut Self, &mut Frame<'a>) -> Flow<bool>) -> Result<Next, Fault> {
        self.start_round();
        (self.cap, self.round.saturates, self.outside_cap) = (None, false, Ratio::ZERO);
        let mut frame = self.frames[id].take().expect("a step doesn't start inside another");
        let next = match play(self, &mut frame) {
            Ok(true) => {
                frame.visit.latest.clear();
                frame.kept.0.sort_unstable();
                let held = self.slot.stages[id].as_hold().map(|_| Layout::of(&frame.board));
                let (visit, kept) = (frame.visit.clone(), frame.kept.clone());
                Ok(Next::Pause(Pause { visit, round_win: self.round.win, rung: frame.rung, kept, held }.into()))
            }
            Ok(false) => {
                Ok(Next::Finished(frame.visit.vars[..self.state.len()].iter().map(|var| var.amount).collect()))
            }
            Err(EarlyEnd::Over) => Ok(Next::Void),
            Err(EarlyEnd::Fault(fault)) => Err(fault),
        };
        self.frames[id] = Some(frame);
        next
    }
}
