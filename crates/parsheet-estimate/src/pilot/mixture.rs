//! Fits the odds of one pause to the steps that mattered, by expectation and maximisation.
//!
//! The best odds of a step are its natural chance times how far its outcome is from the usual one. Each component starts
//! by favouring one symbol, and then moves to whatever it explains best.

use super::chances::{Chances, Kinds, MOST_ENTRIES, explored, kinds_of_stop, refit};
use crate::odds::{ByComponent, COMPONENTS, Odds, multiply};
use parsheet_fast::{Table, TableId};
use parsheet_play::Rng;

/// The share of the natural odds in a mixture.
const NATURAL_SHARE: f64 = 0.06;
/// Every other component keeps this share, so that what it stands for is still looked for.
const LEAST_SHARE: f64 = 0.004;
/// So much of a step's draws from each table is given to flattened odds, which find rare entries that the pilot missed.
const EXPLORING: f64 = 0.04;
/// Odds are worth their cost if they divide a step's variance by this.
const LEAST_GAIN: f64 = 1.3;
const ITERATIONS: usize = 6;

/// One step of the pilot, in units of its judged spread.
pub(super) struct Outcome<'d> {
    /// The table and the entry of each draw.
    pub draws: &'d [(u16, u16)],
    pub weight: f64,
    /// Its outcome less the usual one.
    pub surprise: f64,
    /// The judged mean of that.
    pub expected: f64,
}

/// The odds of one pause as they are being fitted.
pub(super) struct Mixture {
    shares: Chances,
    /// The tables that its steps have drawn from, each with the chances of its entries.
    tables: Vec<(TableId, Vec<Chances>)>,
    /// The number of fits so far.
    age: usize,
}

/// The outcomes that a fit is made from, with each draw as a row of the mixture.
struct Rows {
    rows: Vec<u32>,
    /// For each outcome, where its rows end, its weight, and the size of its surprise.
    outcomes: Vec<(usize, f64, f64)>,
}

impl Mixture {
    /// Fits a mixture, and returns the odds to play with and the variance that a step has under them.
    pub fn improve(
        known: &mut Option<Mixture>,
        tables: &[Table],
        outcomes: &[Outcome],
        is_late: bool,
    ) -> (Option<Odds>, f64) {
        let weight: f64 = outcomes.iter().map(|outcome| outcome.weight).sum();
        let mean_of = |of: &dyn Fn(&Outcome) -> f64| {
            outcomes.iter().map(|outcome| outcome.weight * of(outcome)).sum::<f64>() / weight
        };
        let natural = mean_of(&|outcome| (outcome.surprise - outcome.expected).powi(2));
        let mut draws = vec![0.0; tables.len()];
        for outcome in outcomes {
            outcome.draws.iter().for_each(|&(table, _)| draws[usize::from(table)] += outcome.weight / weight);
        }
        let mixture = known.get_or_insert_with(|| Mixture::start(tables, &draws));
        mixture.add_tables(tables, &draws);
        mixture.age += 1;
        if mixture.tables.is_empty() || !natural.is_normal() {
            return (None, natural);
        }
        let rows = mixture.rows(tables.len(), outcomes);
        let kinds: Vec<Kinds> = tables
            .iter()
            .zip(&draws)
            .map(|(table, &draws)| if draws > 0.0 { kinds_of_stop(table) } else { Vec::new() })
            .collect();
        if mixture.age > 2 {
            mixture.split_largest(tables);
        }
        for _ in 0..if mixture.age > 1 { ITERATIONS } else { 0 } {
            mixture.iterate(tables, &kinds, &draws, &rows);
        }
        let odds = Odds::new(tables, &mixture.shares, &mixture.tables);
        let second: f64 = rows
            .products(&odds.ratios)
            .map(|(_, weight, size, ratios)| weight * size * size * odds.weight(&ratios))
            .sum();
        // The variance is the mean square of the weighted surprise, less what the mean surprise explains of that.
        let favoured = second / weight + natural - mean_of(&|outcome| outcome.surprise.powi(2));
        let favoured = favoured.max(0.1 * second / weight);
        if is_late && natural < LEAST_GAIN * favoured { (None, natural) } else { (Some(odds), favoured.min(natural)) }
    }

    /// Returns a mixture in which each component favours one symbol. `draws` is how often a step draws from each table.
    fn start(tables: &[Table], draws: &[f64]) -> Mixture {
        let mut mixture =
            Mixture { shares: [(1.0 - 0.4) / (COMPONENTS - 1) as f64; COMPONENTS], tables: Vec::new(), age: 0 };
        mixture.shares[0] = 0.4;
        mixture.add_tables(tables, draws);
        let mut counts = [0.0; 64];
        for (table, draws) in tables.iter().zip(draws) {
            for (entry, shown) in table.shows.iter().enumerate() {
                shown.iter().for_each(|&symbol| counts[usize::from(symbol)] += draws * table.weights.chance(entry));
            }
        }
        let mut symbols: Vec<usize> = (0..counts.len()).filter(|&symbol| counts[symbol] > 0.0).collect();
        symbols.sort_by(|&one, &other| counts[one].total_cmp(&counts[other]));
        for (component, &symbol) in (1..COMPONENTS).zip(symbols.iter().cycle()) {
            // A symbol that comes round again is favoured more.
            let (count, turn) = (counts[symbol], 1.0 + ((component - 1) / symbols.len()) as f64 / 2.0);
            let raise = 1.0 + turn * (1.2 * count.sqrt() + 1.5) / count;
            for (table, entries) in &mut mixture.tables {
                for (chances, shown) in entries.iter_mut().zip(&tables[*table].shows) {
                    chances[component] *=
                        raise.powi(shown.iter().filter(|&&shown| usize::from(shown) == symbol).count().min(3) as i32);
                }
                let total: f64 = entries.iter().map(|chances| chances[component]).sum();
                entries.iter_mut().for_each(|chances| chances[component] /= total);
            }
        }
        mixture
    }

    /// Takes in the tables that steps have drawn from for the first time, at about their natural odds.
    fn add_tables(&mut self, tables: &[Table], draws: &[f64]) {
        for (id, table) in tables.iter().enumerate().filter(|&(id, _)| draws[id] > 0.0) {
            let weights = table.weights.as_slice();
            if weights.len() <= MOST_ENTRIES
                && weights.iter().filter(|&&weight| weight > 0).count() > 1
                && self.tables.iter().all(|known| known.0 != id)
            {
                let natural = (0..weights.len()).map(|entry| [table.weights.chance(entry); COMPONENTS]).collect();
                self.tables.push((id, explored(table, 6.0 * EXPLORING / draws[id].max(1.0), natural)));
            }
        }
    }

    /// Lets the largest components each hand half of their share to one that has come to explain next to nothing. The
    /// new one starts from the same odds, and goes further in the direction in which they depart from the natural ones.
    fn split_largest(&mut self, tables: &[Table]) {
        let mut by_share: Vec<usize> = (1..COMPONENTS).collect();
        by_share.sort_by(|&one, &other| self.shares[one].total_cmp(&self.shares[other]));
        for (&idle, &large) in by_share.iter().zip(by_share.iter().rev()).take(COMPONENTS / 4) {
            if self.shares[idle] > 1.1 * LEAST_SHARE || self.shares[large] < 20.0 * LEAST_SHARE {
                break;
            }
            let share = (self.shares[idle] + self.shares[large]) / 2.0;
            (self.shares[idle], self.shares[large]) = (share, share);
            for (table, entries) in &mut self.tables {
                let mut rng = Rng::new(self.age as u64, idle as u64, *table as u64);
                for (entry, chances) in entries.iter_mut().enumerate().filter(|(_, chances)| chances[0] > 0.0) {
                    chances[idle] = chances[large]
                        * (chances[large] / tables[*table].weights.chance(entry)).powf(0.3)
                        * (0.6 + 0.8 * rng.unit());
                }
                let total: f64 = entries.iter().map(|chances| chances[idle]).sum();
                entries.iter_mut().for_each(|chances| chances[idle] /= total);
            }
        }
    }

    /// Picks the outcomes to fit to. Those that matter little are thinned out, and the ones that stay weigh more.
    fn rows(&self, tables: usize, outcomes: &[Outcome]) -> Rows {
        let (mut first_rows, mut first) = (vec![None; tables], 0);
        for (table, entries) in &self.tables {
            (first_rows[*table], first) = (Some(first), first + entries.len() as u32);
        }
        let matters = |outcome: &Outcome| outcome.weight * outcome.surprise.abs();
        let enough = 2.0 * outcomes.iter().map(matters).sum::<f64>() / outcomes.len() as f64;
        let (mut rows, mut passed) = (Rows { rows: Vec::new(), outcomes: Vec::new() }, 0.0);
        for outcome in outcomes {
            let chance = (matters(outcome) / enough).min(1.0);
            passed += chance;
            if passed >= 1.0 {
                passed -= 1.0;
                rows.rows.extend(
                    outcome
                        .draws
                        .iter()
                        .filter_map(|&(table, entry)| Some(first_rows[usize::from(table)]? + u32::from(entry))),
                );
                rows.outcomes.push((rows.rows.len(), outcome.weight / chance, outcome.surprise.abs()));
            }
        }
        rows
    }

    /// Shares each outcome among the components that explain it, and moves each component to its share.
    fn iterate(&mut self, tables: &[Table], kinds: &[Kinds], draws: &[f64], rows: &Rows) {
        let ratio = |table: TableId, (entry, chances): (usize, &Chances)| {
            chances.map(|chance| (chance / tables[table].weights.chance(entry)) as f32)
        };
        let ratios: Vec<ByComponent> = self
            .tables
            .iter()
            .flat_map(|(table, entries)| entries.iter().enumerate().map(|entry| ratio(*table, entry)))
            .collect();
        let (mut counts, mut totals, mut squares) =
            (vec![[0.0f32; COMPONENTS]; ratios.len()], [0.0; COMPONENTS], [0.0; COMPONENTS]);
        let unit =
            rows.outcomes.len() as f64 / rows.outcomes.iter().map(|&(_, weight, size)| weight * size).sum::<f64>();
        for (own, weight, size, mut parts) in rows.products(&ratios) {
            multiply(&mut parts, &self.shares.map(|share| share as f32));
            let all = f64::from(parts.iter().sum::<f32>());
            if all.is_finite() {
                let counted = unit * weight * size;
                parts = parts.map(|part| part * (counted / all) as f32);
                own.iter().for_each(|&row| {
                    counts[row as usize].iter_mut().zip(parts).for_each(|(count, part)| *count += part)
                });
                for component in 0..COMPONENTS {
                    totals[component] += f64::from(parts[component]);
                    squares[component] += f64::from(parts[component]) * counted;
                }
            }
        }
        let mut first = 0;
        for (id, entries) in &mut self.tables {
            let (table, counts) = (&tables[*id], &counts[first..first + entries.len()]);
            first += entries.len();
            let mut fitted = entries.clone();
            for component in (1..COMPONENTS).filter(|&component| squares[component] > 0.0) {
                let samples =
                    |entry: usize| f64::from(counts[entry][component]) * totals[component] / squares[component];
                refit(table, &kinds[*id], &(0..counts.len()).map(samples).collect::<Vec<_>>(), component, &mut fitted);
            }
            *entries = explored(table, EXPLORING / draws[*id].max(1.0), fitted);
        }
        let all: f64 = totals.iter().sum();
        if all > 0.0 {
            let natural = (totals[0] / all).clamp(NATURAL_SHARE, 0.9);
            let others = totals.map(|total| (total / all).max(LEAST_SHARE));
            self.shares = others.map(|share| (1.0 - natural) * share / others[1..].iter().sum::<f64>());
            self.shares[0] = natural;
        }
    }
}

impl Rows {
    /// Goes over the outcomes, each with its rows, its weight, its size and the product of its rows' ratios.
    fn products<'r>(&'r self, ratios: &'r [ByComponent]) -> impl Iterator<Item = (&'r [u32], f64, f64, ByComponent)> {
        self.outcomes.iter().scan(0, |start, &(end, weight, size)| {
            let (own, mut products) = (&self.rows[std::mem::replace(start, end)..end], [1.0; COMPONENTS]);
            own.iter().for_each(|&row| multiply(&mut products, &ratios[row as usize]));
            Some((own, weight, size, products))
        })
    }
}
