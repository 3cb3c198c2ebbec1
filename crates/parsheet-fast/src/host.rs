//! Whoever has rounds played: it makes their draws, and is told what they pay.

use crate::{Draws, LANDING_TABLES, Landing, TableId};
use parsheet_model::{LabelId, Ratio, StageId};
use parsheet_play::Rng;
use parsheet_play::simulate::Quantity;

/// Something that has happened in a round. Amounts are in ticks.
#[derive(Clone, Copy)]
pub enum Event {
    RoundStarts,
    /// A visit starts. It may be the round's first of that stage.
    Visit {
        stage: StageId,
        is_first: bool,
    },
    Paid {
        stage: StageId,
        ticks: Ratio,
    },
    /// A part of the next pay that has a mean of 0. It is reported only to a host that [wants it](Host::WANTS_LUCK).
    Luck {
        stage: StageId,
        bets: f64,
    },
    /// A label's share of a pay.
    Label {
        label: LabelId,
        ticks: Ratio,
    },
    Staked(Ratio),
    /// A pay that the cap has cut off, or that comes after the cap.
    PaidPastCap {
        stage: StageId,
        ticks: Ratio,
    },
    VisitPastCap(StageId),
    /// A try at a `min_win` starts.
    TryStarts,
    /// That try is over. Unless it is kept, all that has been reported since its start is undone.
    TryEnds {
        is_kept: bool,
    },
    /// A stage's tables get this amount. It is reported only to a host that [watches](Host::watches).
    Table(StageId, Quantity, f64),
}

/// The source of a round's draws, and the receiver of its events.
pub trait Host {
    /// Whether it wants to be told of [`Event::Luck`].
    const WANTS_LUCK: bool = false;

    /// Returns the generator, for the choices whose odds vary in play.
    fn rng(&mut self) -> &mut Rng;

    /// Draws an entry of a table.
    fn pick(&mut self, table: TableId) -> usize;

    /// Draws an entry of each of a landing's tables.
    fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]);

    /// Draws up to eight entries of a table of symbols, as the low bytes of a word.
    fn pick_bytes(&mut self, table: TableId, count: usize) -> u64;

    #[inline(always)]
    fn tell(&mut self, _: Event) {}

    /// Whether it wants the events that the tables of the stages are made from.
    #[inline(always)]
    fn watches(&self) -> bool {
        false
    }

    /// Whether a spin that fails the mode's `given` is tried again. If not, the round is void.
    #[inline(always)]
    fn retries(&self) -> bool {
        true
    }
}

impl Host for Draws<'_> {
    #[inline(always)]
    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    #[inline(always)]
    fn pick(&mut self, table: TableId) -> usize {
        Draws::pick(self, table)
    }

    #[inline(always)]
    fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]) {
        Draws::land(self, landing, entries);
    }

    #[inline(always)]
    fn pick_bytes(&mut self, table: TableId, count: usize) -> u64 {
        Draws::pick_bytes(self, table, count)
    }
}
