//! A visit of a hold-and-win stage.

use crate::plain::draw_value;
use crate::player::{Frame, SpinSource};
use crate::round::Flow;
use crate::visit::entry;
use crate::{BLANK, Board, BoardChange, BoardSnapshot, Cells, Chance, Env, Observer, Player, RespinState, Site, Visit};
use parsheet_model::{HoldStage, Ratio, limits};
use smallvec::SmallVec;

impl Player<'_> {
    /// Runs `start` on the caller's board, and takes the held cells from that board.
    pub(crate) fn open_hold(
        &mut self,
        rules: &HoldStage,
        frame: &mut Frame,
        caller: &mut Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let stage = &self.slot.stages[frame.visit.stage];
        if !frame.has_fixed_grid {
            frame.board.heights = caller.heights;
        }
        frame.visit.spins_left = rules.respins;
        self.take_held(rules, frame, caller)?;
        observer.hold_starts(frame.visit.stage, frame.visit.held);
        self.run(&stage.start, &mut frame.visit, caller, chance, observer)?;
        if frame.recounts && !stage.start.is_empty() {
            self.take_held(rules, frame, caller)?;
        }
        observer
            .board(BoardChange::Held, BoardSnapshot { visit: &frame.visit, board: &frame.board, from_reels: false });
        Ok(())
    }

    /// Clears the stage's board, and copies onto it the caller's cells whose symbols are held.
    fn take_held(&self, rules: &HoldStage, Frame { visit, board, recounts, .. }: &mut Frame, caller: &Board) -> Flow {
        (board.win, board.drops, visit.free, visit.held, visit.empty) = (Ratio::ZERO, 0, board.all(), 0, 0);
        for reel in 0..board.reels {
            (board.symbols[reel], visit.empty) = ([BLANK; limits::ROWS], visit.empty + u32::from(board.heights[reel]));
        }
        for (reel, row) in rules.hold.iter().flat_map(|&symbol| caller.cells_of(symbol)) {
            board.set(reel, row, caller.symbols[reel][row], caller.values[reel][row]);
            visit.free.remove(reel, row);
            (visit.held, visit.empty) = (visit.held + 1, visit.empty - 1);
        }
        if *recounts { self.recount(rules, visit, board) } else { Ok(()) }
    }

    /// Finds the held cells and the open ones afresh, where more than a landing can change them.
    fn recount(&self, rules: &HoldStage, visit: &mut Visit, board: &Board) -> Flow {
        let (env, mut free, mut held) = (Env::new(self.slot, &self.round, visit, board), Cells::default(), 0);
        for cell @ (reel, row) in board.cells() {
            let symbol = board.symbols[reel][row];
            if symbol != BLANK && !rules.passing.contains(&symbol) {
                held += 1;
            } else if rules.open.as_ref().map_or(Ok(true), |open| open.holds(&env.on(cell)))? {
                free.insert(reel, row);
            }
        }
        (visit.free, visit.empty, visit.held) = (free, free.count(), held);
        Ok(())
    }

    /// Plays one respin with its rules, or all the rest of the visit if the stage has a fast path.
    #[inline]
    pub(crate) fn respin(
        &mut self,
        rules: &HoldStage,
        frame: &mut Frame,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        if let (SpinSource::Respins(Some(respins)), Some(rng)) = (&frame.source, chance.bulk())
            && let Some(played) =
                respins.play(self.slot, rules, &mut frame.visit, &mut frame.board, limits::SPINS - self.spins, rng)
        {
            self.spins += played;
            return Ok(());
        }
        self.count_spin(&mut frame.visit)?;
        let Frame { visit, board, recounts, .. } = frame;
        let (slot, id) = (self.slot, visit.stage);
        let landing = rules.landing(visit.held)?;
        let step = rules.lands.step(visit.held).map_or(0, |(from, _)| *from as u16);
        let (empty, before, mut landed) = (visit.empty as u16, visit.free, 0);
        let mut at = RespinState { empty, undrawn: empty, respins_left: visit.spins_left as u16 };
        // Weights that vary are worked out before any cell lands.
        let mut varying: Vec<Option<SmallVec<[u64; 8]>>> = Vec::new();
        for (index, lands) in landing.tables.iter().enumerate().filter(|(_, lands)| lands.weights.vary()) {
            *entry(&mut varying, index) = Some(lands.weights.in_play(&Env::new(slot, &self.round, visit, board))?);
        }
        for (reel, row) in before.iter() {
            let table = landing.of_cell[reel][row];
            let lands = &landing.tables[usize::from(table)];
            let site = Site::Land { stage: id, step, table, at: Some(at) };
            at.undrawn -= 1;
            let drawn = match varying.get(usize::from(table)) {
                Some(Some(weights)) => chance.pick_varying(site, weights),
                _ => chance.pick(site, &lands.weights),
            };
            if let Some(symbol) = lands.entries[drawn] {
                board.set(reel, row, symbol, draw_value(slot, id, rules.values[usize::from(symbol)], chance));
                if !rules.passing.contains(&symbol) {
                    visit.free.remove(reel, row);
                    (landed, at.empty, at.respins_left) = (landed + 1, at.empty - 1, rules.respins as u16);
                }
            }
        }
        if landed > 0 {
            (visit.held, visit.empty, visit.spins_left) = (visit.held + landed, visit.empty - landed, rules.respins);
        }
        observer.board(BoardChange::Respun, BoardSnapshot { visit, board, from_reels: false });
        if !*recounts {
            return self.run(&slot.stages[id].each_spin, visit, board, chance, observer);
        }
        visit.latest.clear();
        for (reel, row) in before.iter().filter(|&(reel, row)| board.symbols[reel][row] != BLANK) {
            visit.latest.new.insert(reel, row);
            *entry(&mut visit.latest.landed, board.symbols[reel][row].into()) += 1;
        }
        self.recount(rules, visit, board)?;
        self.run(&slot.stages[id].each_spin, visit, board, chance, observer)?;
        for &symbol in &rules.passing {
            board.cells_of(symbol).for_each(|(reel, row)| board.symbols[reel][row] = BLANK);
        }
        self.recount(rules, visit, board)
    }
}
