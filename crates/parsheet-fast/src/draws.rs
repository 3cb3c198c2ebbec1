//! The tables that a game draws from, and draws from them at their natural odds.

use parsheet_model::{Symbol, Weights};
use parsheet_play::Rng;

/// An index into the tables of a [`Game`](crate::Game).
pub type TableId = usize;

/// The draws of a table are made so many at a time. Changing that changes what every seed gives.
const QUEUE: usize = 224;
/// The most draws that one random word gives.
const MOST_DIGITS: usize = 24;
/// A word gives several draws while their number of outcomes is at most this, so that few words are rejected.
const MOST_OUTCOMES: u64 = 1 << 58;
/// Up to so many tickets, the entry of each is looked up directly.
const MOST_LISTED_TICKETS: u64 = 1 << 15;

/// A table with fixed weights.
///
/// A random word gives several tickets, as the digits of a number. For `n` tickets, the product `word * n` has a ticket
/// in its high half and the next word in its low half. A word whose last low half is below `2^64 mod n^digits` is
/// rejected, which makes the tickets exactly uniform.
pub struct Table {
    pub weights: Weights,
    /// The symbols that each entry brings to the board. The list is empty if the table is of something else.
    pub shows: Vec<Vec<Symbol>>,
    /// The entry that owns each ticket. It is empty if the tickets or the entries are too many.
    owners: Vec<u8>,
    digits: usize,
    rejected_below: u64,
    /// The first table of the game with the same weights. They share one queue of draws.
    pub(crate) queue: TableId,
}

impl Table {
    pub(crate) fn new(weights: Weights, queue: TableId) -> Table {
        let (tickets, mut digits) = (weights.total(), 1);
        let mut outcomes = tickets;
        while let Some(more) =
            outcomes.checked_mul(tickets).filter(|&more| more <= MOST_OUTCOMES && digits < MOST_DIGITS)
        {
            (outcomes, digits) = (more, digits + 1);
        }
        let listed = if tickets <= MOST_LISTED_TICKETS && weights.as_slice().len() <= 256 { tickets } else { 0 };
        let owners = (0..listed).map(|ticket| weights.owner(ticket) as u8).collect();
        Table { weights, shows: Vec::new(), owners, digits, rejected_below: outcomes.wrapping_neg() % outcomes, queue }
    }
}

/// The most tables of a [`Landing`]: a height and a stop for each of eight reels, and a top reel.
pub const LANDING_TABLES: usize = 17;

/// Tables that are all drawn from once as the reels land. Their tickets are the digits of a few random words.
#[derive(Default)]
pub struct Landing {
    pub tables: Vec<TableId>,
    /// For each word, the tickets of its tables, and the low half below which it is rejected.
    words: Vec<(Vec<u64>, u64)>,
    /// The places of the tables whose tickets aren't their entries.
    weighted: Vec<usize>,
}

impl Landing {
    pub(crate) fn new(tables: Vec<TableId>, all: &[Table]) -> Landing {
        let mut words: Vec<(Vec<u64>, u64)> = Vec::new();
        for tickets in tables.iter().map(|&table| all[table].weights.total()) {
            match words.last_mut().filter(|(_, outcomes)| outcomes.saturating_mul(tickets) <= MOST_OUTCOMES) {
                Some((digits, outcomes)) => {
                    digits.push(tickets);
                    *outcomes *= tickets;
                }
                None => words.push((vec![tickets], tickets)),
            }
        }
        words.iter_mut().for_each(|(_, outcomes)| *outcomes = outcomes.wrapping_neg() % *outcomes);
        let is_weighted = |&place: &usize| all[tables[place]].weights.as_slice().iter().any(|&weight| weight != 1);
        Landing { weighted: (0..tables.len()).filter(is_weighted).collect(), tables, words }
    }
}

/// Draws that have been made ahead of their use.
#[derive(Clone)]
struct Queue {
    next: usize,
    end: usize,
    /// There is room to read a whole word from any entry.
    entries: [u8; 256 + 8],
}

impl Queue {
    #[inline(never)]
    fn refill(&mut self, table: &Table, rng: &mut Rng) {
        if table.owners.is_empty() {
            self.fill(table, rng, |ticket| table.weights.owner(ticket) as u8);
        } else {
            self.fill(table, rng, |ticket| table.owners[ticket as usize]);
        }
    }

    #[inline(always)]
    fn fill(&mut self, table: &Table, rng: &mut Rng, owner: impl Fn(u64) -> u8) {
        let (mut local, mut end, tickets) = (rng.clone(), 0, u128::from(table.weights.total()));
        while end < QUEUE {
            let mut word = local.word();
            for entry in &mut self.entries[end..end + table.digits] {
                let product = u128::from(word) * tickets;
                (*entry, word) = (owner((product >> 64) as u64), product as u64);
            }
            end += if word >= table.rejected_below { table.digits } else { 0 };
        }
        (*rng, self.next, self.end) = (local, 0, end);
    }
}

/// The generator of a run, with the draws that it has made ahead for each table.
pub struct Draws<'g> {
    pub rng: Rng,
    tables: &'g [Table],
    queues: Vec<Queue>,
}

impl<'g> Draws<'g> {
    pub fn new(tables: &'g [Table], rng: Rng) -> Draws<'g> {
        Draws { rng, tables, queues: vec![Queue { next: 0, end: 0, entries: [0; _] }; tables.len()] }
    }

    /// Draws an entry of a table.
    #[inline(always)]
    pub fn pick(&mut self, id: TableId) -> usize {
        let table = &self.tables[id];
        let queue = &mut self.queues[table.queue];
        if queue.next == queue.end {
            if table.weights.as_slice().len() > 256 {
                return table.weights.owner(self.rng.below(table.weights.total()));
            }
            queue.refill(table, &mut self.rng);
        }
        queue.next += 1;
        queue.entries[(queue.next - 1) % 256].into()
    }

    /// Draws an entry of each of a landing's tables.
    #[inline(always)]
    pub fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]) {
        let mut first = 0;
        for (digits, rejected_below) in &landing.words {
            loop {
                let mut word = self.rng.word();
                for (entry, &tickets) in entries[first..].iter_mut().zip(digits) {
                    let product = u128::from(word) * u128::from(tickets);
                    (*entry, word) = ((product >> 64) as u64, product as u64);
                }
                if word >= *rejected_below {
                    break;
                }
            }
            first += digits.len();
        }
        for &place in &landing.weighted {
            entries[place] = self.tables[landing.tables[place]].weights.owner(entries[place]) as u64;
        }
    }

    /// Draws up to eight entries of a table of symbols, as the low bytes of a word. The other bytes mean nothing.
    #[inline(always)]
    pub fn pick_bytes(&mut self, id: TableId, count: usize) -> u64 {
        let table = &self.tables[id];
        let queue = &mut self.queues[table.queue];
        if queue.next + count > queue.end {
            queue.refill(table, &mut self.rng);
        }
        let word = queue.entries[queue.next % 256..].first_chunk().expect("a queue has room after its end");
        queue.next += count;
        u64::from_le_bytes(*word)
    }
}
