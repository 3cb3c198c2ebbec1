//! The host of weighted rounds. It makes a step's draws at the planned odds, and holds back the step's events until its
//! weight is known.

use crate::odds::{ByComponent, COMPONENTS, Odds, multiply};
use parsheet_fast::{Draws, Event, Game, Host, LANDING_TABLES, Landing, Table, TableId};
use parsheet_play::Rng;

/// After so many draws, the rest of a step has its natural odds. That keeps the product of the ratios in range.
pub(crate) const MOST_FAVOURED_DRAWS: usize = 160;

/// The events of one path that are yet to be counted.
#[derive(Clone, Default)]
pub(crate) struct Pending {
    pub events: Vec<Event>,
    /// For each try at a `min_win` that is under way, the number of events before it.
    pub tries: Vec<usize>,
}

pub(crate) struct WeightedDraws<'p> {
    natural: Draws<'p>,
    tables: &'p [Table],
    /// The odds of the step in progress, and the component that it has drawn.
    odds: Option<&'p Odds>,
    component: usize,
    ratios: ByComponent,
    favoured_draws: usize,
    pub pending: Pending,
    /// The table and the entry of each of the step's draws, if `records` is set.
    pub drawn: Vec<(u16, u16)>,
    pub records: bool,
    watches: bool,
    retries: bool,
}

impl<'p> WeightedDraws<'p> {
    pub fn new(game: &'p Game, rng: Rng, watches: bool) -> WeightedDraws<'p> {
        WeightedDraws {
            natural: Draws::new(&game.tables, rng),
            tables: &game.tables,
            odds: None,
            component: 0,
            ratios: [1.0; COMPONENTS],
            favoured_draws: 0,
            pending: Pending::default(),
            drawn: Vec::new(),
            records: false,
            watches,
            // Leaving out the rounds that fail a `given` would change the shares of several entries, and of whatever
            // is drawn before the spin.
            retries: game.mode.entries.only().is_none_or(|entry| !game.slot.stages[entry.stage].start.is_empty()),
        }
    }

    #[inline(always)]
    pub fn start_step(&mut self, odds: Option<&'p Odds>) {
        self.odds = odds;
        if let Some(odds) = odds {
            (self.component, self.ratios, self.favoured_draws) =
                (odds.draw_component(&mut self.natural.rng), [1.0; COMPONENTS], 0);
        }
    }

    /// Returns the step's weight. What is drawn until the next one starts has its natural odds.
    #[inline(always)]
    pub fn end_step(&mut self) -> f64 {
        self.odds.take().map_or(1.0, |odds| odds.weight(&self.ratios))
    }

    /// Returns the odds and the table's first row in them, if so many more draws from it are to be favoured.
    #[inline(always)]
    fn favour(&mut self, table: TableId, draws: usize) -> Option<(&'p Odds, usize)> {
        let odds = self.odds?;
        let first_row = odds.first_rows[table].filter(|_| self.favoured_draws < MOST_FAVOURED_DRAWS)?;
        self.favoured_draws += draws;
        Some((odds, first_row as usize))
    }

    #[inline(never)]
    fn record(&mut self, table: TableId, entries: impl Iterator<Item = usize>) {
        self.drawn.extend(entries.filter_map(|entry| table.try_into().ok().zip(entry.try_into().ok())));
    }
}

impl Host for WeightedDraws<'_> {
    const WANTS_LUCK: bool = true;

    #[inline(always)]
    fn rng(&mut self) -> &mut Rng {
        &mut self.natural.rng
    }

    #[inline(always)]
    fn pick(&mut self, table: TableId) -> usize {
        let favoured = self.favour(table, 1);
        let entry = match favoured.filter(|_| self.component > 0) {
            Some((odds, first)) => odds.draw_entry(
                self.component,
                first,
                self.tables[table].weights.as_slice().len(),
                &mut self.natural.rng,
            ),
            None => self.natural.pick(table),
        };
        if let Some((odds, first)) = favoured {
            multiply(&mut self.ratios, &odds.ratios[first + entry]);
        }
        if self.records {
            self.record(table, [entry].into_iter());
        }
        entry
    }

    #[inline(always)]
    fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]) {
        let odds = self.odds.filter(|_| self.favoured_draws < MOST_FAVOURED_DRAWS);
        if odds.is_none() || self.component == 0 {
            self.natural.land(landing, entries);
        }
        if let Some(odds) = odds {
            let (mut rng, mut ratios, component) = (self.natural.rng.clone(), self.ratios, self.component);
            for (entry, &table) in entries.iter_mut().zip(&landing.tables) {
                let weights = &self.tables[table].weights;
                match odds.first_rows[table] {
                    Some(first) => {
                        if component > 0 {
                            *entry =
                                odds.draw_entry(component, first as usize, weights.as_slice().len(), &mut rng) as u64;
                        }
                        multiply(&mut ratios, &odds.ratios[first as usize + *entry as usize]);
                    }
                    None if component > 0 => *entry = weights.owner(rng.below(weights.total())) as u64,
                    None => {}
                }
            }
            (self.natural.rng, self.ratios) = (rng, ratios);
            self.favoured_draws += landing.tables.len();
        }
        if self.records {
            landing
                .tables
                .iter()
                .zip(entries)
                .for_each(|(&table, entry)| self.record(table, [*entry as usize].into_iter()));
        }
    }

    #[inline(always)]
    fn pick_bytes(&mut self, table: TableId, count: usize) -> u64 {
        let favoured = self.favour(table, count);
        let word = match favoured.filter(|_| self.component > 0) {
            Some((odds, first)) => {
                let mut rng = self.natural.rng.clone();
                let word = (0..count)
                    .fold(0, |word, _| word << 8 | odds.draw_entry(self.component, first, 64, &mut rng) as u64);
                self.natural.rng = rng;
                word
            }
            None => self.natural.pick_bytes(table, count),
        };
        let entries = (0..count).map(|byte| (word >> (8 * byte)) as usize % 64);
        if let Some((odds, first)) = favoured {
            let (rows, mut ratios) = (&odds.ratios[first..first + 64], self.ratios);
            entries.clone().for_each(|entry| multiply(&mut ratios, &rows[entry]));
            self.ratios = ratios;
        }
        if self.records {
            self.record(table, entries);
        }
        word
    }

    #[inline(always)]
    fn tell(&mut self, event: Event) {
        self.pending.add(event);
    }

    #[inline(always)]
    fn watches(&self) -> bool {
        self.watches
    }

    #[inline(always)]
    fn retries(&self) -> bool {
        self.retries
    }
}

impl Pending {
    #[inline(always)]
    pub fn add(&mut self, event: Event) {
        let Pending { events, tries } = self;
        match event {
            Event::TryStarts => tries.push(events.len()),
            Event::TryEnds { is_kept } => {
                tries.pop().filter(|_| !is_kept).into_iter().for_each(|start| events.truncate(start))
            }
            _ => events.push(event),
        }
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Pending) {
        if self.events.len() + self.tries.len() + other.events.len() + other.tries.len() > 0 {
            self.events.clone_from(&other.events);
            self.tries.clone_from(&other.tries);
        }
    }
}
