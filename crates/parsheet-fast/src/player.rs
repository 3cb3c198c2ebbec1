//! A round in progress: the visits that are under way, and how they start and end.

use crate::frame::{Frame, Visit, copy_list};
use crate::progress::{Progress, RoundCounts};
use crate::run::{Exit, Memory, Run};
use crate::{Event, Game, Host, PauseId};
use parsheet_model::{Diagnostic, Fault, Ratio, StageId, limits};
use parsheet_play::Round;
use parsheet_play::simulate::Quantity;
use std::rc::Rc;

/// Why [`Player::play_on`] has returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Paused(PauseId),
    /// The round has just reached the cap, which ends it. [`Player::lift_cap`] lets it go on.
    Capped,
    Over,
}

/// All that the rest of a round depends on.
#[derive(Clone)]
pub struct Position<'a> {
    pub(crate) progress: Progress<'a>,
    /// The stages that are being visited, from the first.
    pub(crate) visiting: Vec<StageId>,
    pub(crate) frames: Vec<Frame>,
    /// How things stood at the start of each try at a `min_win` that is under way.
    tries: Vec<Rc<(Progress<'a>, Frame)>>,
}

impl<'a> Position<'a> {
    /// Makes this the same as another position of the same game.
    #[inline]
    pub fn copy_from(&mut self, other: &Position<'a>) {
        self.progress.copy_from(&other.progress);
        copy_list(&mut self.visiting, &other.visiting);
        other.visiting.iter().for_each(|&stage| self.frames[stage].copy_from(&other.frames[stage]));
        if self.tries.len() + other.tries.len() > 0 {
            self.tries.clone_from(&other.tries);
        }
    }

    pub fn round(&self) -> &Round {
        &self.progress.round
    }

    /// Returns the state that the next round starts with, unless the mode is a fresh one.
    pub fn state(&self) -> &[Ratio] {
        &self.progress.state
    }

    /// Whether no spin has met the mode's `given` yet.
    #[inline]
    pub fn awaits_given(&self) -> bool {
        self.progress.counts.given.is_some()
    }

    /// Returns the number of spins and respins that the round has started.
    pub fn spins(&self) -> u32 {
        self.progress.counts.spins
    }

    /// Returns all that the round has won so far in ticks, with any jackpots outside the cap.
    #[inline]
    pub fn ticks_won(&self) -> f64 {
        self.progress.round.win.to_f64() + self.progress.counts.outside_cap.to_f64()
    }
}

/// Plays the rounds of one mode, and keeps the state and the pots from one round to the next.
pub struct Player<'a> {
    pub game: &'a Game<'a>,
    pub position: Position<'a>,
    memory: Memory,
}

impl<'a> Player<'a> {
    pub fn new(game: &'a Game<'a>) -> Player<'a> {
        let progress = Progress { round: game.fresh_round.clone(), state: Vec::new(), counts: RoundCounts::default() };
        let frames = vec![Frame::default(); game.slot.stages.len()];
        let position = Position { progress, visiting: Vec::new(), frames, tries: Vec::new() };
        let mut player = Player { game, position, memory: Memory::new(game) };
        player.reset();
        player
    }

    /// Sets the state and the pots back to where the model starts them.
    pub fn reset(&mut self) {
        let progress = &mut self.position.progress;
        progress.state.clear();
        progress.state.extend(self.game.slot.state.iter().map(|&(_, value)| value));
        copy_list(&mut progress.round.pots, &self.game.fresh_round.pots);
    }

    /// Returns the work that the player has done, in about the time of a simple instruction.
    #[inline]
    pub fn work(&self) -> u64 {
        self.memory.work
    }

    /// Plays one whole round, in a game without pauses.
    #[inline]
    pub fn play(&mut self, host: &mut impl Host) -> Result<&Round, Fault> {
        self.start_round(host);
        self.play_on(host)?;
        if !self.game.slot.jackpots.is_empty() {
            self.update_jackpots().ok_or_else(|| Diagnostic::overflow(self.game.mode.span))?;
        }
        Ok(&self.position.progress.round)
    }

    /// Adds the jackpots outside the cap to the round's win, and the round's contribution to every pot.
    fn update_jackpots(&mut self) -> Option<()> {
        let Progress { round, counts, .. } = &mut self.position.progress;
        round.win = round.win.add(std::mem::take(&mut counts.outside_cap))?;
        for (pot, jackpot) in round.pots.iter_mut().zip(&self.game.slot.jackpots) {
            *pot = pot.add(jackpot.contribution.mul(self.game.mode.cost)?)?;
        }
        Some(())
    }

    /// Starts a round, for [`Player::play_on`] to play.
    #[inline]
    pub fn start_round(&mut self, host: &mut impl Host) {
        let game = self.game;
        if game.mode.fresh {
            self.reset();
        }
        let Position { progress, visiting, frames, tries } = &mut self.position;
        let entry = &game.mode.entries.entries[game.entries.map_or(0, |table| host.pick(table))];
        let round = &mut progress.round;
        (round.win, round.staked, round.capped, round.void) = (Ratio::ZERO, Ratio::ZERO, false, false);
        if progress.counts.is_simple {
            round.stages[entry.stage] = Default::default();
        } else {
            round.stages.fill(Default::default());
            round.labels.fill(Default::default());
        }
        progress.counts = RoundCounts {
            cap: game.cap,
            given: entry.given.as_ref(),
            is_simple: game.entries.is_none(),
            ..RoundCounts::default()
        };
        visiting.clear();
        if !tries.is_empty() {
            tries.clear();
        }
        host.tell(Event::RoundStarts);
        let (program, frame) = (game.program(entry.stage), &mut frames[entry.stage]);
        if program.takes_board {
            Run { game, program, progress, frame, memory: &mut self.memory, host }.start_without_board();
        }
        self.start_visit(entry.stage, entry.spins, &entry.with, host);
    }

    #[inline(always)]
    fn start_visit(&mut self, id: StageId, spins: Option<u32>, with: &[(usize, Ratio)], host: &mut impl Host) {
        let Position { progress, visiting, frames, .. } = &mut self.position;
        let (stage, frame) = (&self.game.slot.stages[id], &mut frames[id]);
        host.tell(match progress.round.capped {
            false => Event::Visit { stage: id, is_first: progress.round.stages[id].1 == 0 },
            true => Event::VisitPastCap(id),
        });
        progress.round.stages[id].1 += 1;
        visiting.push(id);
        frame.next = 0;
        frame.loops.clear();
        frame.visit.restart(stage, spins.unwrap_or(stage.spins));
        if self.game.program(id).takes_board {
            (frame.spin.cells, frame.spin.landed) = (Default::default(), [0; 64]);
            frame.spin.by_rule.clear();
        }
        frame.visit.vars.iter_mut().zip(&progress.state).for_each(|(var, &value)| *var = value.into());
        with.iter().for_each(|&(var, value)| frame.visit.vars[var] = value.into());
        if host.watches() {
            frame.visit.counts.won_before = progress.won().unwrap_or_default();
        }
    }

    /// Plays until the round pauses or ends.
    #[inline]
    pub fn play_on(&mut self, host: &mut impl Host) -> Result<Stop, Fault> {
        let game = self.game;
        while let Some(&id) = self.position.visiting.last() {
            let Position { progress, visiting, frames, tries } = &mut self.position;
            let (program, frame) = (game.program(id), &mut frames[id]);
            match (Run { game, program, progress, frame, memory: &mut self.memory, host }).carry_out()? {
                Exit::Paused(pause) => return Ok(Stop::Paused(pause)),
                Exit::Returned => {
                    save_state(&mut progress.state, &frame.visit);
                    if host.watches() {
                        report_visit(game, id, progress, &frame.visit, host);
                    }
                    self.memory.hand_back(&frame.visit, visiting.len() > 1);
                    visiting.pop();
                }
                Exit::Plays { stage, spins } => {
                    progress.counts.is_simple = false;
                    save_state(&mut progress.state, &frame.visit);
                    if game.program(stage).takes_board {
                        let [caller, called] = frames.get_disjoint_mut([id, stage]).expect("no stage plays itself");
                        called.board.copy_from(&caller.board);
                    }
                    let with = std::mem::take(&mut self.memory.with);
                    self.start_visit(stage, spins, &with, host);
                }
                Exit::Capped => {
                    save_state(&mut progress.state, &frame.visit);
                    tries.drain(..).for_each(|_| host.tell(Event::TryEnds { is_kept: true }));
                    return Ok(Stop::Capped);
                }
                Exit::Void => {
                    progress.round.void = true;
                    return Ok(Stop::Over);
                }
                Exit::TryStarts if progress.round.capped => {}
                Exit::TryStarts => {
                    tries.push(Rc::new((progress.clone(), frame.clone())));
                    host.tell(Event::TryStarts);
                }
                Exit::TryEnds => self.end_try(id, host)?,
            }
        }
        Ok(Stop::Over)
    }

    /// Keeps a try that has paid its stage's `min_win`, and otherwise starts it again. Past the cap every try is kept.
    #[inline(never)]
    fn end_try(&mut self, id: StageId, host: &mut impl Host) -> Result<(), Fault> {
        let (slot, Position { progress, frames, tries, .. }) = (self.game.slot, &mut self.position);
        let (stage, Some(start)) = (&slot.stages[id], tries.pop()) else { return Ok(()) };
        let is_kept = || Some(progress.won()? >= start.0.won()?.add(slot.to_ticks(stage.min_win?)?)?);
        let is_kept = is_kept().ok_or_else(|| Diagnostic::overflow(stage.span))?;
        host.tell(Event::TryEnds { is_kept });
        if is_kept {
            return Ok(());
        }
        let discarded = progress.counts.discarded_spins + (progress.counts.spins - start.0.counts.spins).max(1);
        if discarded >= limits::DISCARDED_SPINS {
            return Err(stage.never_pays_enough());
        }
        progress.copy_from(&start.0);
        progress.counts.discarded_spins = discarded;
        frames[id].copy_from(&start.1);
        tries.push(start);
        host.tell(Event::TryStarts);
        Ok(())
    }

    /// Lets a round that has reached the cap go on as if there were none.
    pub fn lift_cap(&mut self, host: &mut impl Host) -> Result<(), Fault> {
        let Position { progress: Progress { round, counts, .. }, visiting, .. } = &mut self.position;
        let stage = *visiting.last().expect("the cap is reached in a visit");
        let overflow = || Diagnostic::overflow(self.game.slot.stages[stage].span);
        (counts.cap, round.win) = (None, round.win.add(counts.cut_off).ok_or_else(overflow)?);
        host.tell(Event::PaidPastCap { stage, ticks: counts.cut_off });
        Ok(())
    }
}

#[inline(always)]
fn save_state(state: &mut [Ratio], visit: &Visit) {
    state.iter_mut().zip(&visit.vars).for_each(|(kept, var)| *kept = var.amount);
}

/// Tells the host what a visit that has ended adds to the tables of its stage.
#[inline(never)]
fn report_visit(game: &Game, id: StageId, progress: &Progress, visit: &Visit, host: &mut impl Host) {
    let paid = progress.won().and_then(|won| won.sub(visit.counts.won_before)).unwrap_or_default();
    for (quantity, amount) in Quantity::of_visit(game.slot, id, visit.counts.spin, paid) {
        host.tell(Event::Table(id, quantity, amount));
    }
}
