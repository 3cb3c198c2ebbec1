//! A visit of a hold-and-win stage.

use crate::plain::draw_value;
use crate::player::{Flow, Frame};
use crate::visit::entry;
use crate::{BLANK, Board, Cells, Chance, Env, Observer, Player, RespinState, Rng, Site, Visit};
use parsheet_model::{HoldStage, Ratio, Symbol, Table, limits};

impl Player<'_> {
    /// Runs `start`, on the caller's board, and takes the held cells from that.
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
        if frame.recounts && !stage.start.is_empty() { self.take_held(rules, frame, caller) } else { Ok(()) }
    }

    fn take_held(&self, rules: &HoldStage, Frame { visit, board, recounts, .. }: &mut Frame, caller: &Board) -> Flow {
        let (mut held, all) = (Cells::default(), board.all());
        rules.hold.iter().for_each(|&symbol| held.extend(&caller.cells_of(symbol)));
        held.0.iter_mut().zip(all.0).for_each(|(held, all)| *held &= all);
        board.symbols[..board.reels].fill([BLANK; limits::ROWS]);
        held.iter().for_each(|(reel, row)| board.set(reel, row, caller.symbols[reel][row], caller.values[reel][row]));
        (board.win, board.drops, visit.held) = (Ratio::ZERO, 0, held.count());
        visit.free = Cells(std::array::from_fn(|reel| all.0[reel] & !held.0[reel]));
        visit.empty = visit.free.count();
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

    #[inline]
    pub(crate) fn respin(
        &mut self,
        rules: &HoldStage,
        frame: &mut Frame,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        self.count_spin(&mut frame.visit)?;
        let Frame { visit, board, recounts, .. } = frame;
        let (slot, id) = (self.slot, visit.stage);
        let landing = rules.landing(visit.held)?;
        let step = rules.lands.step(visit.held).map_or(0, |(from, _)| *from as u16);
        let (empty, before, mut landed) = (visit.empty as u16, visit.free, 0);
        let mut at = RespinState { empty, undrawn: empty, respins_left: visit.spins_left as u16 };
        let mut land = |(reel, row), symbol: Symbol, value| {
            board.set(reel, row, symbol, value);
            let stays = !rules.passing.contains(&symbol);
            landed += u32::from(stays && visit.free.remove(reel, row));
            stays
        };
        if let ([lands], Some(rng)) = (&landing.tables[..], chance.bulk()) {
            // Few cells land, so only those are looked for.
            let mut place = 0;
            while let Some((missed, symbol)) = next_landing(lands, empty - place, rng) {
                let cell = before.iter().nth((place + missed).into()).expect("there are so many empty cells");
                land(cell, symbol, draw_value(slot, id, rules.values[usize::from(symbol)], rng));
                place += missed + 1;
            }
        } else {
            for (reel, row) in before.iter() {
                let table = landing.of_cell[reel][row];
                let lands = &landing.tables[usize::from(table)];
                let site = Site::Land { stage: id, step, table, at: Some(at) };
                at.undrawn -= 1;
                if let Some(symbol) = lands.entries[chance.pick(site, &lands.weights)]
                    && land((reel, row), symbol, draw_value(slot, id, rules.values[usize::from(symbol)], chance))
                {
                    (at.empty, at.respins_left) = (at.empty - 1, rules.respins as u16);
                }
            }
        }
        if landed > 0 {
            (visit.held, visit.empty, visit.spins_left) = (visit.held + landed, visit.empty - landed, rules.respins);
        }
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
            board.cells_of(symbol).iter().for_each(|(reel, row)| board.symbols[reel][row] = BLANK);
        }
        self.recount(rules, visit, board)
    }
}

/// Draws for up to so many cells, as `pick` would, until something lands. Gives that, and the cells before it.
#[inline]
fn next_landing(lands: &Table<Option<Symbol>>, cells: u16, rng: &mut Rng) -> Option<(u16, Symbol)> {
    let (mut local, tickets) = (rng.clone(), lands.weights.total());
    let mut draw = || if lands.entries.len() == 1 { 0 } else { lands.weights.owner(local.below(tickets)) };
    let landing = (0..cells).find_map(|missed| Some((missed, lands.entries[draw()]?)));
    *rng = local;
    landing
}
