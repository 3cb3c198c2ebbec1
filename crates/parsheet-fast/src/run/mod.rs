//! Carries out the instructions of one visit, until that pauses, plays another stage or ends.

mod changes;
mod given;
mod hold;
mod landing;
mod loops;
mod luck;
mod modifiers;
mod money;
mod refill;
mod selection;
mod spin;

use crate::board::{SymbolSet, place};
use crate::frame::{Frame, Visit};
use crate::layout::CellSet;
use crate::program::{Instruction as I, Program, ValuesRead};
use crate::progress::Progress;
use crate::view::View;
use crate::{Game, Host, PauseId, TableId};
use parsheet_model::{Call, Choice, Fault, Formula, Ratio, SpinStage, StageId, Symbol, Take, Value, Weights};
use parsheet_play::{bits, only_possible, owner};
use smallvec::SmallVec;

/// The work of landing or refilling a board and scoring it, counted in simple instructions.
const WORK_OF_BOARD: u64 = 16;

/// Why the instructions of a visit have stopped.
pub(crate) enum Exit {
    Paused(PauseId),
    Plays {
        stage: StageId,
        spins: Option<u32>,
    },
    Returned,
    Capped,
    /// The first spin has failed the mode's `given`, and the host wants no other try.
    Void,
    TryStarts,
    TryEnds,
}

/// What a player needs for a moment, or remembers only to save work. No pause comes while any of it matters, except
/// for `before_given`, which is the same throughout a round.
pub(crate) struct Memory {
    /// The work done so far, in about the time of a simple instruction.
    pub work: u64,
    /// The starting values for the stage that is about to be played.
    pub with: SmallVec<[(usize, Ratio); 4]>,
    /// The variables of the visit that has just ended.
    returned: Vec<Value>,
    before_given: Visit,
    /// The board before `on_settle`.
    before_settle: ([Symbol; 64], CellSet, Vec<(usize, Value)>),
    /// What is remembered for each stage and each formula of a mark.
    marks: Vec<Vec<RememberedMarks>>,
}

/// Some marks, each with the result that a formula has for it.
type RememberedMarks = [(Option<Ratio>, Ratio); 64];

impl Memory {
    pub fn new(game: &Game) -> Memory {
        let of_stage = |program: &Option<Program>| {
            vec![[(None, Ratio::ZERO); 64]; program.as_ref().map_or(0, |program| program.remembered)]
        };
        Memory {
            work: 0,
            with: SmallVec::new(),
            returned: Vec::new(),
            before_given: Visit::default(),
            before_settle: ([0; 64], 0, Vec::new()),
            marks: game.programs.iter().map(of_stage).collect(),
        }
    }

    /// Keeps the variables of a visit that has ended, if it has a caller.
    #[inline(always)]
    pub fn hand_back(&mut self, visit: &Visit, has_caller: bool) {
        if has_caller {
            crate::frame::copy_list(&mut self.returned, &visit.vars);
        }
    }
}

/// The visit in progress, with all that its instructions read and change.
pub(crate) struct Run<'r, 'a, H> {
    pub game: &'a Game<'a>,
    pub program: &'a Program<'a>,
    pub progress: &'r mut Progress<'a>,
    pub frame: &'r mut Frame,
    pub memory: &'r mut Memory,
    pub host: &'r mut H,
}

impl<'a, H: Host> Run<'_, 'a, H> {
    #[inline(never)]
    pub fn carry_out(&mut self) -> Result<Exit, Fault> {
        let (instructions, mut next, mut work) = (&self.program.instructions[..], self.frame.next, 0);
        let exit = loop {
            let instruction = &instructions[next];
            (next, work) = (next + 1, work + 1);
            match *instruction {
                I::Jump(to) => next = to,
                I::Pause(pause) => break Exit::Paused(pause),
                I::StartTry => break Exit::TryStarts,
                I::EndTry => break Exit::TryEnds,
                I::IfSpinsLeft(to) if self.has_spins_left() => next = to,
                I::UnlessSpinsLeft(to) if !self.has_spins_left() => next = to,
                I::IfSpinsLeft(_) | I::UnlessSpinsLeft(_) => {}
                I::Return => break Exit::Returned,

                I::CountSpin => self.count_spin()?,
                I::StartGiven => self.start_given(),
                I::Land { counts_spin } => {
                    self.start_spin(counts_spin)?;
                    self.land()?;
                    work += WORK_OF_BOARD;
                }
                I::ClearBoard { counts_spin } => {
                    self.start_spin(counts_spin)?;
                    self.clear_board();
                }
                I::PayFirst => self.pay_once(&self.spin_stage().pay_first)?,
                I::Modify => self.modify(),
                I::Fill => _ = self.fill_gaps()?,
                I::ForgetWinners => self.frame.spin.cells.winning = 0,
                I::PayBoard { won, cut_short } => {
                    if self.pay_board()? {
                        next = if self.is_at_last_drop() { cut_short } else { won };
                    }
                }
                I::FindGaps => self.find_gaps()?,
                I::Drop => {
                    self.drop();
                    work += WORK_OF_BOARD;
                }
                I::Cascade => {
                    while self.pay_board()? && !self.is_at_last_drop() {
                        self.drop();
                        work += WORK_OF_BOARD;
                    }
                }
                I::StartSettle => self.start_settle(),
                I::EndSettle { refilled, changed } => next = self.end_settle([next, refilled, changed])?,
                I::EndSpin { credits } => {
                    self.end_spin()?;
                    if credits && self.credit_spin()? {
                        break Exit::Capped;
                    }
                }
                I::TestGiven(again) => match self.test_given()? {
                    true => {}
                    false if self.host.retries() => next = again,
                    false => break Exit::Void,
                },
                I::CreditSpin => {
                    if self.credit_spin()? {
                        break Exit::Capped;
                    }
                }
                I::CarryOver => self.carry_over(),

                I::CountHeld => self.count_held()?,
                I::TakeHeld { is_first } => self.take_held(is_first)?,
                I::Respin => {
                    self.respin()?;
                    work += WORK_OF_BOARD / 2;
                }
                I::EndRespin => self.end_respin()?,
                I::EndHold => self.end_hold(),

                I::SkipByCounts(ref guard, to) if !guard.is_reached(self.frame) => next = to,
                I::SkipByCounts(..) => {}
                I::SkipUnless(test, to) => {
                    if !test.holds(&self.view())? {
                        next = to;
                    }
                }
                I::SkipByChance(chance, table, to) => {
                    if !self.comes_up(chance, table)? {
                        next = to;
                    }
                }
                I::DrawValues(read) => self.draw_values_read(read, self.frame.loops.cell),
                I::Repeat(times) => self.start_repeat(times)?,
                I::NextTurn(turn, done) => {
                    if !self.next_turn(turn)? {
                        next = done;
                    }
                }
                I::For(ref selector, first) => next = if self.start_for(selector)? { first } else { first + 1 },
                I::NextItem(turn, body) => {
                    if self.next_item(turn)? {
                        next = body;
                    }
                }
                I::ChangeEach(ref both) => self.change_each(&both.0, &both.1)?,
                I::Change(ref change) => self.change(change, self.frame.loops.cell)?,
                I::Draw { var, values, table } => {
                    let values = &self.game.slot.tables[values];
                    self.frame.visit.vars[var] =
                        values.entries[self.pick(table, &values.weights, self.frame.loops.cell)?];
                }
                I::Take(take) => self.take(take)?,
                I::Set(sets) => self.set(sets)?,
                I::Nudge(stops) => self.nudge(stops)?,
                I::Hold(vars) => self.hold_reel(vars.start),
                I::Stake(bets) => self.stake(bets)?,
                I::Pay(pay) => {
                    if self.pay(pay)? {
                        break Exit::Capped;
                    }
                }
                I::AddSpins(spins) => {
                    let (added, counts) = (spins.spins(&self.view())?, &mut self.frame.visit.counts);
                    counts.spins_left = counts.spins_left.saturating_add(added);
                }
                I::Respins(respins) => self.frame.visit.counts.spins_left = respins.spins(&self.view())?,
                I::Play(call) => break self.call(call)?,
                I::TakeReturns(call) => self.take_returns(call),
                I::Choose(choice, ref options) => next = options[self.choose(choice)?],
                I::End(to) => {
                    self.end_visit();
                    next = to;
                }
            }
        };
        (self.frame.next, self.memory.work) = (next, self.memory.work + work);
        Ok(exit)
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        let (frame, round) = (&*self.frame, &self.progress.round);
        View {
            game: self.game,
            stage: self.program.stage,
            round,
            frame,
            cell: frame.loops.cell,
            win: None,
            without: None,
        }
    }

    #[inline(always)]
    fn spin_stage(&self) -> &'a SpinStage {
        self.program.spin.expect("only a spin stage has this instruction")
    }

    #[inline(always)]
    fn has_spins_left(&self) -> bool {
        let (stage, counts) = (self.program.stage, &self.frame.visit.counts);
        counts.spins_left > 0
            && !counts.ended
            && Some(counts.spin) != stage.max_spins
            && (counts.free != 0 || self.program.spin.is_some())
    }

    /// Draws the values that those of these cells are yet to draw.
    #[inline(always)]
    fn draw_values(&mut self, cells: CellSet) {
        for cell in bits(cells & !self.frame.board.valued) {
            if let Some(value) = self.draw_value(self.frame.board.symbols[cell]) {
                self.frame.board.set_value(cell, value);
            }
        }
    }

    #[inline(always)]
    fn draw_value(&mut self, symbol: Symbol) -> Option<Value> {
        let (table, values) = self.program.values[place(symbol)]?;
        Some(self.game.slot.tables[values].entries[self.host.pick(table)])
    }

    #[inline(always)]
    fn draw_values_of(&mut self, symbols: SymbolSet) {
        if symbols != 0 {
            self.draw_values(self.frame.board.cells_of(symbols));
        }
    }

    #[inline]
    fn draw_values_read(&mut self, read: ValuesRead, cell: usize) {
        self.draw_values(self.frame.board.cells_of(read.symbols) | u64::from(read.of_cell_in_hand) << cell);
    }

    /// Picks an entry from a table, or by weights that vary if there is none. Those are read at this cell.
    #[inline]
    fn pick(&mut self, table: Option<TableId>, weights: &Weights, cell: usize) -> Result<usize, Fault> {
        match table {
            Some(table) => Ok(self.host.pick(table)),
            None => Ok(self.among(&weights.in_play(&self.view().on(cell))?)),
        }
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        only_possible(weights).unwrap_or_else(|| owner(weights, self.host.rng().below(weights.iter().sum())))
    }

    #[inline]
    fn comes_up(&mut self, chance: &Formula, table: Option<TableId>) -> Result<bool, Fault> {
        let Some(table) = table else {
            let odds = chance.probability(&self.view())?;
            return Ok(self.host.rng().below(odds.denominator() as u64) < odds.numerator() as u64);
        };
        Ok(self.host.pick(table) == 0)
    }

    #[inline(never)]
    fn take(&mut self, take: &Take) -> Result<(), Fault> {
        let left: SmallVec<[u64; 16]> = take.left(self.game.slot, &self.frame.visit.vars)?.collect();
        take.remove(self.game.slot, self.among(&left), &mut self.frame.visit.vars);
        Ok(())
    }

    #[inline(never)]
    fn set(&mut self, sets: &[(usize, Formula)]) -> Result<(), Fault> {
        if let [(var, formula)] = sets {
            self.frame.visit.vars[*var] = formula.value(&self.view())?.into();
        } else {
            self.view().values(sets)?.into_iter().for_each(|(var, value)| self.frame.visit.vars[var] = value.into());
        }
        Ok(())
    }

    #[inline(never)]
    fn choose(&mut self, choice: &Choice) -> Result<usize, Fault> {
        let by_strategy = choice.by_strategy(&self.view())?;
        Ok(by_strategy.unwrap_or_else(|| self.host.rng().below(choice.options.len() as u64) as usize))
    }

    #[inline(never)]
    fn call(&mut self, call: &Call) -> Result<Exit, Fault> {
        let spins = call.spins.as_ref().map(|spins| spins.spins(&self.view())).transpose()?;
        self.memory.with = self.view().values(&call.with)?;
        if self.game.program(call.stage).takes_board {
            // Both stages must see the same values.
            self.draw_values_of(self.program.valued);
        }
        Ok(Exit::Plays { stage: call.stage, spins })
    }

    #[inline(never)]
    fn take_returns(&mut self, call: &Call) {
        let vars = &mut self.frame.visit.vars;
        for (var, &kept) in vars.iter_mut().zip(&self.progress.state).filter(|(var, kept)| var.amount != **kept) {
            *var = kept.into();
        }
        call.returns.iter().for_each(|&(var, source)| vars[var] = self.memory.returned[source].amount.into());
    }
}
