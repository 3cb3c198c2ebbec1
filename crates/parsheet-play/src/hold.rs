//! A visit of a hold-and-win stage.

use crate::board::bits;
use crate::plain::draw_value;
use crate::player::{Flow, Frame};
use crate::{BLANK, Board, Cells, Chance, Observer, Player, RespinState, Site};
use parsheet_model::{HoldStage, Ratio, limits};

impl Player<'_> {
    pub(crate) fn hold_visit(
        &mut self,
        rules: &HoldStage,
        frame: &mut Frame,
        caller: &Board,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let Frame { visit, board, .. } = frame;
        let (slot, id) = (self.slot, visit.stage);
        let stage = &slot.stages[id];
        (board.heights, board.win, board.drops) = (caller.heights, Ratio::ZERO, 0);
        board.symbols[..caller.reels].fill([BLANK; limits::ROWS]);
        let (mut free, mut held) = (Cells::default(), 0);
        for (reel, row) in caller.cells() {
            if rules.hold.contains(&caller.symbols[reel][row]) {
                board.set(reel, row, caller.symbols[reel][row], caller.values[reel][row]);
                held += 1;
            } else {
                free.insert(reel, row);
            }
        }
        (visit.empty, visit.spins_left) = (free.count(), rules.respins);
        observer.hold_starts(id, held);
        self.run(&stage.start, visit, caller, chance, observer)?;
        while visit.empty > 0 && self.next_spin(visit)? {
            let landing = rules.landing(held)?;
            let step = rules.lands.step(held).map_or(0, |(from, _)| *from as u16);
            let (empty, mut landed) = (visit.empty as u16, 0);
            let mut at = RespinState { empty, undrawn: empty, respins_left: visit.spins_left as u16 };
            for reel in 0..board.reels {
                for row in bits(free.0[reel].into()) {
                    let table = landing.of_cell[reel][row];
                    let lands = &landing.tables[usize::from(table)];
                    let site = Site::Land { stage: id, step, table, at: Some(at) };
                    at.undrawn -= 1;
                    if let Some(symbol) = lands.entries[chance.pick(site, &lands.weights)] {
                        board.set(reel, row, symbol, draw_value(slot, id, rules.values[usize::from(symbol)], chance));
                        free.0[reel] &= !(1 << row);
                        (landed, at.empty, at.respins_left) = (landed + 1u16, at.empty - 1, rules.respins as u16);
                    }
                }
            }
            if landed > 0 {
                (held, visit.empty) = (held + u32::from(landed), visit.empty - u32::from(landed));
                visit.spins_left = rules.respins;
            }
            self.run(&stage.each_spin, visit, board, chance, observer)?;
        }
        observer.hold_ends(id, held, visit.empty);
        self.run(&stage.finish, visit, board, chance, observer)
    }
}
