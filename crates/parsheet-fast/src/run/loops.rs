//! The turns of `for`, `repeat` and `while`.

use super::Run;
use crate::Host;
use crate::board::EMPTY;
use crate::program::{Selector, Turn};
use parsheet_model::{Among, Fault, Formula, limits};
use parsheet_play::bits;
use smallvec::SmallVec;

impl<H: Host> Run<'_, '_, H> {
    #[inline(always)]
    fn count_turn(&mut self, Turn { rule, is_in_spin }: Turn) -> Result<(), Fault> {
        let turns = &mut self.progress.counts.turns[usize::from(is_in_spin)];
        *turns += 1;
        if *turns > limits::TURNS { Err(rule.runs_too_often()) } else { Ok(()) }
    }

    #[inline(never)]
    pub(super) fn start_repeat(&mut self, times: Option<&Formula>) -> Result<(), Fault> {
        let turns = times.map_or(Ok(u32::MAX), |times| times.count_of("repeats", &self.view()))?;
        self.frame.loops.open.push(self.frame.loops.start(Some(turns)));
        Ok(())
    }

    /// Says whether a `repeat` or a `while` has another turn. If not, it ends the loop.
    #[inline(never)]
    pub(super) fn next_turn(&mut self, turn: Turn) -> Result<bool, Fault> {
        let left = self.frame.loops.open.last().and_then(|open| open.turns_left).expect("the loop has started");
        let holds = |test: &Formula| test.holds(&self.view());
        if left == 0 || !turn.rule.repeat_while.as_ref().map_or(Ok(true), holds)? {
            self.frame.loops.open.pop();
            return Ok(false);
        }
        self.frame.loops.open.last_mut().into_iter().for_each(|open| open.turns_left = Some(left - 1));
        self.count_turn(turn).map(|()| true)
    }

    /// Starts a `for`, and says whether it has anything to go over.
    #[inline(never)]
    pub(super) fn start_for(&mut self, selector: &Selector) -> Result<bool, Fault> {
        let start = self.frame.loops.start(None);
        if let Among::Wins(rule) = selector.of.among {
            self.list_wins(selector, rule)?;
        } else {
            let cells = self.select(selector)?;
            if cells == 0 && selector.of.pick.is_none() && selector.of.limit.is_none() {
                return Ok(false);
            }
            self.frame.loops.waiting.extend(bits(cells).map(|cell| cell as u32));
        }
        if selector.narrows {
            self.narrow(selector, start.waiting)?;
        }
        self.frame.loops.waiting[start.waiting..].reverse();
        self.frame.loops.open.push(start);
        Ok(true)
    }

    /// Takes the next cell or win of a `for` in hand, and says whether there was one. If not, it ends the loop.
    #[inline(always)]
    pub(super) fn next_item(&mut self, turn: Turn) -> Result<bool, Fault> {
        let loops = &mut self.frame.loops;
        let open = loops.open.last().expect("the loop has started");
        let (has_more, is_of_wins) = (loops.waiting.len() > open.waiting, loops.wins.len() > open.wins);
        let Some(item) = loops.waiting.pop_if(|_| has_more) else {
            self.end_loop();
            return Ok(false);
        };
        *(if is_of_wins { &mut loops.win } else { &mut loops.cell }) = item as usize;
        self.count_turn(turn).map(|()| true)
    }

    /// Ends the innermost loop. The moves of a `for` are made together, so that no cell is covered before it has left.
    #[inline]
    fn end_loop(&mut self) {
        let loops = &mut self.frame.loops;
        let Some(ended) = loops.open.pop().filter(|ended| ended.turns_left.is_none()) else { return };
        (loops.cell, loops.win) = (ended.cell, ended.win);
        loops.waiting.truncate(ended.waiting);
        loops.wins.truncate(ended.wins);
        if loops.moves.len() > ended.moves {
            self.make_moves(ended.moves);
        }
    }

    #[inline(never)]
    fn make_moves(&mut self, first: usize) {
        let (board, cells, mut lifted) = (&mut self.frame.board, &mut self.frame.spin.cells, SmallVec::<[_; 8]>::new());
        let mut flags = [&mut cells.keeping, &mut cells.new, &mut cells.changed];
        // Of two moves of one cell, the later counts.
        for (from, to) in self.frame.loops.moves.drain(first..).rev() {
            let (content, carried) = (board.content(from), flags.each_ref().map(|cells| **cells >> from & 1));
            flags.iter_mut().for_each(|cells| **cells &= !(1 << from));
            board.put(from, EMPTY);
            lifted.extend(to.filter(|_| content.0 != EMPTY).map(|to| (to, content, carried)));
        }
        for (to, content, carried) in lifted.into_iter().rev() {
            board.set_content(to, content);
            flags.iter_mut().zip(carried).for_each(|(cells, flag)| **cells = **cells & !(1 << to) | flag << to);
        }
    }

    /// Carries out an `end`.
    #[inline(never)]
    pub(super) fn end_visit(&mut self) {
        self.frame.visit.counts.ended = true;
        while !self.frame.loops.open.is_empty() {
            self.end_loop();
        }
    }
}
