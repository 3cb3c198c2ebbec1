//! Rough odds of what lands, read off the reels. They size the errors of what a run didn't see, and are never a figure.
//!
//! The reels are taken to land independently, and whatever changes the board afterwards is left out.

use parsheet_model::{
    Combination, Direction, Expr, Grid, Ratio, Reading, Reel, ReelSet, Scope, Shape, Slot, SpinStage, StageId, Symbol,
    Winner,
};
use std::collections::BTreeMap;

/// Counts are followed no further if they can come out in more ways than this.
const MOST_OUTCOMES: usize = 5_000;
/// There are fewer than this to the power k shapes of k joined cells.
const CLUSTER_SHAPES: f64 = 4.07;

/// Each way in which the counts of some sets of symbols can come out, with its chance.
type CountOdds = BTreeMap<Vec<u8>, f64>;

/// Returns the odds of the sum of two independent counts, or `None` if it has too many outcomes.
fn joined(one: &CountOdds, other: &CountOdds) -> Option<CountOdds> {
    let mut sums = CountOdds::new();
    for (counts, chance) in one {
        for (more, other_chance) in other {
            let sum = counts.iter().zip(more).map(|(count, more)| count.saturating_add(*more)).collect();
            *sums.entry(sum).or_default() += chance * other_chance;
        }
        if sums.len() > MOST_OUTCOMES {
            return None;
        }
    }
    Some(sums)
}

fn counts_on_reel(reel: &Reel, grid: &Grid, height: u8, sets: &[Vec<Symbol>]) -> Option<CountOdds> {
    let count = |shown: &[Symbol]| -> Vec<u8> {
        sets.iter().map(|set| shown.iter().filter(|symbol| set.contains(symbol)).count() as u8).collect()
    };
    let mut counts = CountOdds::new();
    match reel {
        Reel::Strip(strip) => {
            for stop in (0..strip.symbols.len()).filter(|&stop| strip.weights.chance(stop) > 0.0) {
                let shown: Vec<Symbol> = strip.downwards(strip.top(stop, grid)).take(height.into()).collect();
                *counts.entry(count(&shown)).or_default() += strip.weights.chance(stop);
            }
            Some(counts)
        }
        Reel::Cells(table) => {
            for (&symbol, weight) in table.possible() {
                *counts.entry(count(&[symbol])).or_default() += weight as f64 / table.weights.total() as f64;
            }
            (0..height).try_fold(CountOdds::from([(count(&[]), 1.0)]), |sum, _| joined(&sum, &counts))
        }
    }
}

/// Returns the chance that one cell of the reel shows any of these symbols.
fn share(reel: &Reel, symbols: &[Symbol]) -> f64 {
    let total: u64 = reel.weighted().map(|(_, weight)| weight).sum();
    let matching: u64 = reel.weighted().filter(|(symbol, _)| symbols.contains(symbol)).map(|(_, weight)| weight).sum();
    matching as f64 / total as f64
}

/// The landings of one spin stage.
pub(super) struct Landings<'a> {
    slot: &'a Slot,
    grid: &'a Grid,
    spin: &'a SpinStage,
    /// Whether the board that is paid and read can be another than the one that independent reels landed.
    is_changed: bool,
}

impl<'a> Landings<'a> {
    /// Returns `None` for a stage without reels.
    pub fn of(slot: &'a Slot, id: StageId) -> Option<Landings<'a>> {
        let stage = &slot.stages[id];
        let spin = stage.as_spin().filter(|spin| !slot.is_bonus(spin))?;
        let is_changed = spin.cascade.is_some()
            || !spin.modifiers.is_empty()
            || slot.uses_of_stage(id, &[]).changes_cells()
            || spin.open.is_some()
            || stage.needs.holds != [None; 2]
            || spin.reels.possible().any(|(&set, _)| !slot.reel_sets[set].is_simple());
        Some(Landings { slot, grid: &stage.grid, spin, is_changed })
    }

    fn over_reel_sets(&self, of_set: impl Fn(&ReelSet) -> Option<f64>) -> Option<f64> {
        let total = self.spin.reels.weights.total() as f64;
        let weighted = self
            .spin
            .reels
            .possible()
            .map(|(&set, weight)| Some(of_set(&self.slot.reel_sets[set])? * weight as f64 / total));
        let chance: f64 = weighted.sum::<Option<f64>>()?;
        // What can't land may still come about on a board that changes.
        (chance > 0.0 || !self.is_changed).then_some(chance)
    }

    fn chance_of_counts(&self, set: &ReelSet, symbols: &[Vec<Symbol>], holds: impl Fn(&[u8]) -> bool) -> Option<f64> {
        let mut board = CountOdds::from([(vec![0; symbols.len()], 1.0)]);
        for (reel, heights) in set.reels.iter().zip(&self.grid.heights) {
            let mut column = CountOdds::new();
            for (&height, weight) in heights.possible() {
                for (counts, chance) in counts_on_reel(reel, self.grid, height, symbols)? {
                    *column.entry(counts).or_default() += chance * weight as f64 / heights.weights.total() as f64;
                }
            }
            board = joined(&board, &column)?;
        }
        Some(board.iter().filter(|(counts, _)| holds(counts)).map(|(_, chance)| chance).sum())
    }

    /// The chance that all these tests hold. Each must pass [`reads_only_counts`].
    pub fn chance_of(&self, tests: &[&Expr]) -> Option<f64> {
        let counted = tests.iter().flat_map(|test| test.parts());
        let mut symbols: Vec<Symbol> =
            counted.filter_map(|part| if let Expr::Count(symbol) = part { Some(*symbol) } else { None }).collect();
        symbols.sort_unstable();
        symbols.dedup();
        let sets: Vec<Vec<Symbol>> = symbols.iter().map(|&symbol| vec![symbol]).collect();
        let holds = |counts: &[u8]| {
            tests.iter().all(|test| KnownValues { symbols: &symbols, counts, var: Ratio::ZERO }.passes(test))
        };
        self.over_reel_sets(|set| self.chance_of_counts(set, &sets, holds))
    }

    /// About how many hits of this paytable entry, or of a longer win, a spin has.
    pub fn hits_of(&self, combination: Combination) -> Option<f64> {
        let (rule, count) = (&self.slot.win_rules[combination.rule], combination.count as usize);
        let symbol = match combination.winner {
            Winner::Symbol(symbol) => symbol,
            Winner::Combo(index) => {
                let of_order = |set: &ReelSet, order: &[Option<Vec<Symbol>>]| -> f64 {
                    let shares = set.reels.iter().zip(order);
                    shares.map(|(reel, symbols)| symbols.as_ref().map_or(1.0, |symbols| share(reel, symbols))).product()
                };
                let (orders, lines) = (&rule.combos()[index].orders, rule.lines()?.len() as f64);
                return self
                    .over_reel_sets(|set| Some(lines * orders.iter().map(|order| of_order(set, order)).sum::<f64>()));
            }
        };
        let wilds = rule.wilds.iter().map(|wild| wild.symbol).filter(|&wild| rule.stand_in(wild, symbol).is_some());
        let symbols: Vec<Symbol> = wilds.chain([symbol]).collect();
        let runs = |per_reel: Vec<f64>, direction: Direction| -> f64 {
            let last = per_reel.len().saturating_sub(count);
            let starts_a_run = |&start: &usize| {
                direction == Direction::Any
                    || start == 0 && direction.reads_left()
                    || start == last && direction.reads_right()
            };
            (0..=last).filter(starts_a_run).map(|start| per_reel.iter().skip(start).take(count).product::<f64>()).sum()
        };
        self.over_reel_sets(|set| {
            let shares = || set.reels.iter().map(|reel| share(reel, &symbols));
            let cells = || shares().enumerate().map(|(reel, share)| share * f64::from(self.grid.most_rows(reel)));
            let enough =
                || self.chance_of_counts(set, std::slice::from_ref(&symbols), |counts| usize::from(counts[0]) >= count);
            match &rule.shape {
                Shape::Lines { lines, direction, .. } => {
                    Some(lines.len() as f64 * runs(shares().collect(), *direction))
                }
                Shape::Ways { direction } => Some(runs(cells().collect(), *direction)),
                Shape::Anywhere => enough(),
                // Stacks on a strip join cells far more often than independent cells are joined.
                Shape::Cluster if set.reels.iter().any(|reel| matches!(reel, Reel::Strip(_))) => enough(),
                Shape::Cluster => {
                    let growth = CLUSTER_SHAPES * shares().fold(0.0, f64::max);
                    Some(enough()?.min(cells().sum::<f64>() * growth.powi(count as i32 - 1)))
                }
            }
        })
    }
}

/// Whether this part of a formula reads nothing itself.
pub(super) fn is_arithmetic(part: &Expr) -> bool {
    use Expr::*;
    matches!(
        part,
        Number(_)
            | Arithmetic(..)
            | Compare(..)
            | Not(_)
            | And(_)
            | Or(_)
            | Min(_)
            | Max(_)
            | Floor(_)
            | If(_)
            | Nth(_)
    )
}

pub(super) fn reads_only_counts(slot: &Slot, test: &Expr) -> bool {
    test.parts().all(|part| {
        is_arithmetic(part) || matches!(*part, Expr::Count(symbol) if usize::from(symbol) < slot.symbols.len())
    })
}

/// What a test may read: the counts of some symbols, or one variable.
pub(super) struct KnownValues<'a> {
    pub symbols: &'a [Symbol],
    pub counts: &'a [u8],
    pub var: Ratio,
}

impl KnownValues<'_> {
    pub fn passes(&self, test: &Expr) -> bool {
        test.try_value(self).is_none_or(|truth| !truth.is_zero())
    }
}

impl Scope for KnownValues<'_> {
    fn var(&self, _: usize) -> Ratio {
        self.var
    }

    fn count(&self, symbol: Symbol) -> u32 {
        self.symbols.iter().position(|&known| known == symbol).map_or(0, |at| self.counts[at].into())
    }

    fn count_on_reel(&self, _: Symbol, _: usize) -> u32 {
        0
    }

    fn shows(&self, _: Symbol, _: usize, _: usize) -> bool {
        false
    }

    fn total(&self, _: Symbol) -> Option<Ratio> {
        None
    }

    fn win(&self) -> Option<Ratio> {
        None
    }

    fn drops(&self) -> u32 {
        0
    }

    fn spin(&self) -> u32 {
        0
    }

    fn empty(&self) -> u32 {
        0
    }

    fn reading(&self, _: Reading) -> Option<Ratio> {
        None
    }

    fn sure_rows(&self) -> &[u8] {
        &[]
    }
}
