//! A whole visit of plain hold and win, as one run of draws in which only the landings take any work.
//!
//! It draws just what the plain rules would, in their order.

use crate::plain::draw_value;
use crate::{Board, Rng, Visit};
use parsheet_model::{HoldStage, Slot, Stage, Steps};
use std::ops::Range;

/// The fast path of a hold-and-win stage.
pub(crate) struct Respins {
    /// The tickets on which nothing lands, by the number of cells held.
    blanks: Steps<Range<u64>>,
}

impl Respins {
    /// Returns `None` unless every cell has the same fixed table, and no rule runs between the respins.
    pub fn new(stage: &Stage) -> Option<Respins> {
        let is_plain = stage.each_spin.is_empty() && stage.max_spins.is_none() && !stage.recounts();
        let hold = if is_plain { stage.as_hold()? } else { return None };
        let steps = hold.lands.0.iter().map(|(from, landing)| {
            let [table] = &landing.tables[..] else { return None };
            let (blank, weights) = (table.entries.iter().position(Option::is_none)?, table.weights.as_slice());
            let first = weights[..blank].iter().sum();
            (weights.len() > 1 && !table.weights.vary()).then_some((*from, first..first + weights[blank]))
        });
        Some(Respins { blanks: Steps(steps.collect::<Option<_>>()?) })
    }

    /// Plays the rest of the visit, and returns the number of respins played. Returns `None` if the visit could come to
    /// a fault or pass `most` respins.
    #[inline]
    pub fn play(
        &self,
        slot: &Slot,
        rules: &HoldStage,
        visit: &mut Visit,
        board: &mut Board,
        most: u32,
        rng: &mut Rng,
    ) -> Option<u32> {
        let longest = u64::from(visit.spins_left) + u64::from(visit.empty) * u64::from(rules.respins);
        if self.blanks.at(visit.held).is_none() || longest > u64::from(most) {
            return None;
        }
        let (mut local, mut free, before) = (rng.clone(), visit.free.iter(), visit.spin);
        while visit.spins_left > 0 && visit.empty > 0 {
            let (blank, table) = (self.blanks.at(visit.held)?, &rules.lands.at(visit.held)?.tables[0]);
            let (cells, tickets) = (visit.empty, table.weights.total());
            let next_landing = |draws: u32, rng: &mut Rng| {
                let lands = |ticket: u64| ticket.wrapping_sub(blank.start) >= blank.end - blank.start;
                (0..draws).map(|missed| (missed, rng.below(tickets))).find(|&(_, ticket)| lands(ticket))
            };
            let Some((missed, mut ticket)) = next_landing(visit.spins_left * cells, &mut local) else {
                visit.spin += std::mem::take(&mut visit.spins_left);
                break;
            };
            let (mut place, open) = (missed % cells, free.clone());
            (visit.spin, visit.spins_left) = (visit.spin + missed / cells + 1, rules.respins);
            loop {
                let ((reel, row), symbol) =
                    (open.clone().nth(place as usize)?, table.entries[table.weights.owner(ticket)]?);
                board.set(
                    reel,
                    row,
                    symbol,
                    draw_value(slot, visit.stage, rules.values[usize::from(symbol)], &mut local),
                );
                free.remove(reel, row);
                (visit.held, visit.empty) = (visit.held + 1, visit.empty - 1);
                let Some((missed, next)) = next_landing(cells - place - 1, &mut local) else { break };
                (place, ticket) = (place + missed + 1, next);
            }
        }
        (*rng, visit.free) = (local, free.into());
        Some(visit.spin - before)
    }
}
