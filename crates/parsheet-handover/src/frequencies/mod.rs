//! Counts how often each logged choice came up, beside how often it was due in the states in which it was drawn.
//!
//! `names.rs` says which of a slot's tables a choice is from, and `evidence.rs` tests the counts.

mod evidence;
mod names;

pub use evidence::{FrequencyTests, TableTest};

use crate::mode_setup::ModeSetup;
use indexmap::IndexMap;
use parsheet_play::Site;

/// The numbers of a wide range are counted in so many parts of it.
const PARTS: u64 = 128;

/// What tells one table from another.
#[derive(PartialEq, Eq, Hash)]
enum TableKey {
    /// A site of a slot. The number stands for the mode, where its tables are its own.
    Site(Option<Site>, usize),
    Named(String),
}

/// The counts of one table.
struct Counted {
    name: String,
    entries: Vec<String>,
    draws: u64,
    seen: Vec<u64>,
    /// For each entry, the sum of its chances in the draws before the latest run of draws with equal weights.
    due: Vec<f64>,
    /// The weights of that run, and its number of draws.
    run: (Vec<u64>, u64),
}

impl Counted {
    fn new((name, entries): (String, Vec<String>)) -> Counted {
        let count = entries.len();
        Counted { name, entries, draws: 0, seen: vec![0; count], due: vec![0.0; count], run: (Vec::new(), 0) }
    }

    fn add(&mut self, weights: &[u64], entry: usize) {
        if self.run.0 != weights {
            self.end_run();
            self.run.0 = weights.into();
        }
        (self.draws, self.run.1) = (self.draws + 1, self.run.1 + 1);
        self.seen[entry] += 1;
    }

    fn end_run(&mut self) {
        let (weights, draws) = (&self.run.0, std::mem::take(&mut self.run.1) as f64);
        let total = weights.iter().sum::<u64>() as f64;
        self.due.iter_mut().zip(weights).for_each(|(due, &weight)| *due += draws * weight as f64 / total);
    }
}

/// The counts of every table, in the order in which the log first used them.
#[derive(Default)]
pub(crate) struct Frequencies {
    tables: IndexMap<TableKey, Counted>,
    /// The index of the mode that is being counted, plus 1, and whether it has a slot of its own.
    pub mode: (usize, bool),
}

impl Frequencies {
    pub fn count_in_slot(&mut self, setup: &ModeSetup, site: Option<Site>, weights: &[u64], entry: usize) {
        let site = site.map(|site| match site {
            Site::Value { stage, table, .. } => Site::Value { stage, table, multiplying: None },
            site => site.family().unwrap_or(site),
        });
        let is_own = self.mode.1 || site == Some(Site::Entry);
        let describe = || Counted::new(names::of_site(setup, site, weights.len(), is_own));
        self.tables
            .entry(TableKey::Site(site, if is_own { self.mode.0 } else { 0 }))
            .or_insert_with(describe)
            .add(weights, entry);
    }

    /// Counts a choice from the table of this name.
    pub fn count(&mut self, name: String, entries: impl Fn() -> Vec<String>, weights: &[u64], entry: usize) {
        self.tables
            .entry(TableKey::Named(name.clone()))
            .or_insert_with(|| Counted::new((name, entries())))
            .add(weights, entry);
    }

    /// Counts a number below `bound` of which each is as likely as any other. `first` is what the log calls the first one.
    /// It is `None` if the bound varies, and the numbers are then counted by the quarter of their range.
    pub fn count_uniform(&mut self, name: &str, bound: u64, number: u64, first: Option<u64>) {
        let parts = if first.is_some() { bound.min(PARTS) } else { 4 };
        let start = |part: u64| (u128::from(part) * u128::from(bound)).div_ceil(parts.into()) as u64;
        let weights: Vec<u64> = (0..parts).map(|part| start(part + 1) - start(part)).collect();
        let entry = |part: u64| match first {
            None => format!("quarter {} of the range", part + 1),
            Some(first) if parts == bound => (part + first).to_string(),
            Some(first) => format!("{}–{}", start(part) + first, start(part + 1) - 1 + first),
        };
        let name = first.map_or(name.into(), |_| format!("{name}, of {bound}"));
        let part = (u128::from(number) * u128::from(parts) / u128::from(bound)) as usize;
        self.count(name, || (0..parts).map(entry).collect(), &weights, part);
    }
}
