//! Splits a spin into scenarios in which the reels are independent, and lists what each reel can show in them.

use super::LawKey;
use super::board_rules::{on_reel, with_values_of};
use super::column::{Cell, Column};
use crate::effort::{Attempt, Budget, Reach};
use crate::odds::{Mixture, Odds, WHOLE_LIMIT, add_to};
use num_integer::Integer;
use parsheet_model::{Modifier, Ratio, Reel, ReelSet, Slot, SpinStage, Symbol, Table};
use parsheet_play::plain::{Kept, KeptCell};

/// One draw of the reel set, the mysteries and the stops that reels share. Given those, the reels are independent.
pub(super) struct Scenario {
    pub odds: Odds,
    /// The distinct columns of each reel.
    pub columns: Vec<Vec<Column>>,
    /// The weight of each column of each reel. They are whole numbers if `total` says so, and else probabilities.
    pub weights: Vec<Vec<f64>>,
    pub total: TotalWeight,
}

pub(super) fn odds_of<T>(table: &Table<T>) -> impl Iterator<Item = (&T, Odds)> + Clone {
    table.possible().map(|(entry, weight)| (entry, Odds::new(weight, table.weights.total())))
}

/// Lists each reel set with each choice of what the modifiers reveal, and the odds of that draw.
pub(super) fn draws_of_spin(stage: &SpinStage, budget: &mut Budget) -> Reach<Vec<(Odds, usize, Vec<Symbol>)>> {
    let mut draws: Vec<_> = odds_of(&stage.reels).map(|(&set, odds)| (odds, set, Vec::new())).collect();
    for modifier in &stage.modifiers {
        let options: Vec<(&Symbol, Odds)> = match modifier {
            Modifier::Reveal { becomes, .. } => odds_of(becomes).collect(),
            Modifier::Expand(symbol) | Modifier::Stick(symbol) => vec![(symbol, Odds::ONE)],
        };
        budget.require(draws.len() * options.len() <= 10_000)?;
        let extend = |(odds, set, revealed): (Odds, usize, Vec<Symbol>)| {
            options
                .iter()
                .map(move |&(&symbol, of_symbol)| (odds * of_symbol, set, [&revealed[..], &[symbol]].concat()))
        };
        draws = draws.into_iter().flat_map(extend).collect();
    }
    Ok(draws)
}

/// Lists every draw of the stops that several reels depend on: one for each linked group, and then the top reel's.
fn shared_stops(set: &ReelSet, budget: &mut Budget) -> Reach<Vec<(Odds, Vec<usize>)>> {
    let leaders = set
        .linked
        .iter()
        .filter_map(|group| if let Reel::Strip(strip) = &set.reels[group[0]] { Some(strip) } else { None });
    let mut all = vec![(Odds::ONE, Vec::new())];
    for weights in leaders.chain(set.top.iter().map(|top| &top.strip)).map(|strip| &strip.weights) {
        budget.require(all.len() * weights.as_slice().len() <= 10_000)?;
        let stops = weights.as_slice().iter().enumerate().filter(|(_, weight)| **weight > 0);
        let extend = |(odds, before): (Odds, Vec<usize>)| {
            stops.clone().map(move |(stop, &weight)| {
                (odds * Odds::new(weight, weights.total()), [&before[..], &[stop]].concat())
            })
        };
        all = all.into_iter().flat_map(extend).collect();
    }
    Ok(all)
}

impl Scenario {
    pub fn all(slot: &Slot, terms: &LawKey, kept: &Kept, budget: &mut Budget) -> Attempt<Vec<Scenario>> {
        let (stage, tied) = (slot.stages[terms.id].as_spin().expect("only spin stages spin"), &terms.spec.tied);
        let keeps_landed = !stage.pay_first.is_empty() || terms.spec.probes.iter().any(|probe| probe.landed);
        let for_rules = (!stage.on_land.is_empty()).then(|| with_values_of(slot, tied));
        let mut scenarios = Vec::new();
        for (of_draws, set, revealed) in draws_of_spin(stage, budget)? {
            let set = &slot.reel_sets[set];
            for (of_stops, stops) in shared_stops(set, budget)? {
                let mut reels = Vec::new();
                for (reel, source) in set.reels.iter().enumerate() {
                    let stop = set.linked.iter().position(|group| group.contains(&reel)).map(|group| stops[group]);
                    let on_top = set.top.as_ref().and_then(|top| {
                        top.strip.downwards(stops[stops.len() - 1]).nth(top.over.iter().position(|&over| over == reel)?)
                    });
                    let mut lister = ColumnLister { slot, tied, budget };
                    let mut columns = lister.land(reel, source, stop, on_top)?;
                    if keeps_landed {
                        columns = columns
                            .into_iter()
                            .map(|(column, odds)| (Column { landed: column.cells.clone(), ..column }, odds))
                            .collect();
                    }
                    columns = lister.modify_all(columns, reel, stage, &revealed, kept)?;
                    reels.push(match &for_rules {
                        Some(slot) => on_reel(slot, terms.id, &terms.setting, reel, columns, budget)?,
                        None => columns,
                    });
                }
                scenarios.push(Scenario::new(of_draws * of_stops, reels));
            }
        }
        Ok(scenarios)
    }

    /// Returns a scenario for each spin in turn, averaged over whatever may have stuck before it.
    ///
    /// The result is `None` unless the reels are independent from spin to spin too, which takes one reel set and no
    /// mystery.
    pub fn in_turn(
        slot: &Slot,
        stage: &SpinStage,
        tied: &[Symbol],
        spins: u32,
        budget: &mut Budget,
    ) -> Reach<Option<Vec<Scenario>>> {
        let [(_, set, revealed)] = &draws_of_spin(stage, budget)?[..] else { return Ok(None) };
        if !slot.reel_sets[*set].is_simple() {
            return Ok(None);
        }
        let mut lister = ColumnLister { slot, tied, budget };
        let mut by_spin = vec![Vec::new(); spins as usize];
        for (reel, source) in slot.reel_sets[*set].reels.iter().enumerate() {
            let (landed, mut stuck) =
                (lister.land(reel, source, None, None)?, Mixture::from_iter([(Kept::default(), Odds::ONE)]));
            for reels in &mut by_spin {
                let mut columns = Mixture::default();
                for (kept, of_kept) in std::mem::take(&mut stuck) {
                    lister.budget.spend(20 * landed.len())?;
                    for (column, odds) in lister.modify_all(landed.clone(), reel, stage, revealed, &kept)? {
                        add_to(&mut stuck, Kept(column.kept.clone()), of_kept * odds);
                        add_to(&mut columns, column, of_kept * odds);
                    }
                }
                reels.push(columns);
            }
        }
        Ok(Some(by_spin.into_iter().map(|reels| Scenario::new(Odds::ONE, reels)).collect()))
    }

    fn new(odds: Odds, reels: Vec<Mixture<Column>>) -> Scenario {
        let whole: Option<Vec<Vec<f64>>> = reels.iter().map(whole_weights).collect();
        let total = |weights: &Vec<Vec<f64>>| {
            TotalWeight::of_whole(weights.iter().map(|reel| reel.iter().sum::<f64>()).product())
        };
        let (total, weights) = match whole.filter(|weights| total(weights).whole) {
            Some(weights) => (total(&weights), weights),
            None => (
                TotalWeight::PROBABILITY,
                reels.iter().map(|reel| reel.values().map(|odds| odds.value).collect()).collect(),
            ),
        };
        Scenario { odds, columns: reels.into_iter().map(|reel| reel.into_keys().collect()).collect(), weights, total }
    }

    /// Returns the scenario with each column showing what it did as it landed.
    pub fn as_landed(&self) -> Scenario {
        let landed = |columns: &Vec<Column>| {
            columns.iter().map(|column| Column { cells: column.landed.clone(), ..Column::default() }).collect()
        };
        Scenario { columns: self.columns.iter().map(landed).collect(), weights: self.weights.clone(), ..*self }
    }

    /// Returns the probability of each column of a reel.
    pub fn chances(&self, reel: usize) -> Vec<f64> {
        let total: f64 = self.weights[reel].iter().sum();
        self.weights[reel].iter().map(|weight| weight / total).collect()
    }
}

/// Returns the columns' odds as numerators over their least common denominator, if doubles hold those exactly.
fn whole_weights(columns: &Mixture<Column>) -> Option<Vec<f64>> {
    let lowest =
        |odds: &Odds| odds.fraction().map(|(above, below)| (above / above.gcd(&below), below / above.gcd(&below)));
    let fractions: Vec<(u64, u64)> = columns.values().map(lowest).collect::<Option<_>>()?;
    let common =
        fractions.iter().try_fold(1u64, |common, (_, below)| (common / common.gcd(below)).checked_mul(*below))?;
    ((common as f64) < WHOLE_LIMIT)
        .then(|| fractions.iter().map(|(above, below)| (above * (common / below)) as f64).collect())
}

/// Lists the columns of a reel, as they land and after each modifier.
struct ColumnLister<'a> {
    slot: &'a Slot,
    tied: &'a [Symbol],
    budget: &'a mut Budget,
}

impl ColumnLister<'_> {
    const MOST_COLUMNS: usize = 300_000;

    /// Lists the cells that a symbol can be as it enters the board, which is one for each value if those are tied.
    fn entering(&self, symbol: Symbol, odds: Odds) -> Vec<(Cell, Odds)> {
        match self.slot.values[usize::from(symbol)] {
            Some(table) if self.tied.contains(&symbol) => odds_of(&self.slot.tables[table])
                .map(|(value, of_value)| ((symbol, value.amount), odds * of_value))
                .collect(),
            _ => vec![((symbol, Ratio::ZERO), odds)],
        }
    }

    /// Adds every column that takes one option for each row.
    fn add_each(
        &mut self,
        columns: &mut Mixture<Column>,
        rows: &[Vec<(Cell, Odds)>],
        like: &Column,
        odds: Odds,
    ) -> Reach<()> {
        let count = rows.iter().fold(1usize, |count, options| count.saturating_mul(options.len()));
        self.budget.require(count.saturating_add(columns.len()) < Self::MOST_COLUMNS)?;
        self.budget.spend(count * 20)?;
        for mut digits in 0..count {
            let (mut column, mut odds) = (Column { cells: Vec::new(), ..like.clone() }, odds);
            for options in rows {
                let (cell, of_cell) = options[digits % options.len()];
                (digits, odds) = (digits / options.len(), odds * of_cell);
                column.cells.push(cell);
            }
            add_to(columns, column, odds);
        }
        Ok(())
    }

    /// Lists the columns that can land. `known` is the stop if that is shared, and `on_top` is the top reel's symbol if
    /// one lies over this reel.
    fn land(
        &mut self,
        reel: usize,
        source: &Reel,
        known: Option<usize>,
        on_top: Option<Symbol>,
    ) -> Reach<Mixture<Column>> {
        let (mut columns, grid, blank) = (Mixture::default(), &self.slot.grid, Column::default());
        for (&height, of_height) in odds_of(&grid.heights[reel]) {
            match source {
                Reel::Strip(strip) => {
                    let (weights, total) = (strip.weights.as_slice(), strip.weights.total());
                    let stops = weights.iter().map(|&weight| Odds::new(weight, total)).enumerate();
                    for (stop, odds) in
                        stops.filter(|&(stop, odds)| odds.value > 0.0 && known.is_none_or(|known| known == stop))
                    {
                        let shown =
                            on_top.into_iter().chain(strip.downwards(strip.top(stop, grid))).take(height.into());
                        let rows: Vec<_> = shown.map(|symbol| self.entering(symbol, Odds::ONE)).collect();
                        let odds = if known.is_some() { of_height } else { of_height * odds };
                        self.add_each(&mut columns, &rows, &blank, odds)?;
                    }
                }
                Reel::Cells(table) => {
                    let options =
                        Vec::from_iter(odds_of(table).flat_map(|(&symbol, odds)| self.entering(symbol, odds)));
                    let top = on_top.map(|symbol| self.entering(symbol, Odds::ONE));
                    let rows = top.into_iter().chain(std::iter::repeat(options));
                    self.add_each(&mut columns, &Vec::from_iter(rows.take(height.into())), &blank, of_height)?;
                }
            }
        }
        Ok(columns)
    }

    fn modify_all(
        &mut self,
        landed: Mixture<Column>,
        reel: usize,
        stage: &SpinStage,
        revealed: &[Symbol],
        kept: &Kept,
    ) -> Reach<Mixture<Column>> {
        let mut modifiers = stage.modifiers.iter().enumerate();
        modifiers.try_fold(landed, |columns, (index, modifier)| {
            self.modify(columns, reel, index, modifier, revealed[index], kept)
        })
    }

    fn modify(
        &mut self,
        columns: Mixture<Column>,
        reel: usize,
        index: usize,
        modifier: &Modifier,
        revealed: Symbol,
        kept: &Kept,
    ) -> Reach<Mixture<Column>> {
        let mut modified = Mixture::default();
        for (mut column, odds) in columns {
            match *modifier {
                Modifier::Expand(symbol) => {
                    if let Some(&topmost) = column.cells.iter().find(|cell| cell.0 == symbol) {
                        column.cells.fill(topmost);
                    }
                }
                Modifier::Stick(symbol) => {
                    for cell in kept.0.iter().filter(|cell| cell.modifier == index && usize::from(cell.reel) == reel) {
                        column.cells[usize::from(cell.row)] = (symbol, cell.value.amount);
                    }
                    for (row, &(_, value)) in column.cells.iter().enumerate().filter(|(_, cell)| cell.0 == symbol) {
                        column.kept.push(KeptCell {
                            reel: reel as u8,
                            row: row as u8,
                            modifier: index,
                            value: value.into(),
                        });
                    }
                }
                Modifier::Reveal { symbol, .. } => {
                    let options = |&cell: &Cell| {
                        if cell.0 == symbol { self.entering(revealed, Odds::ONE) } else { vec![(cell, Odds::ONE)] }
                    };
                    let rows: Vec<_> = column.cells.iter().map(options).collect();
                    self.add_each(&mut modified, &rows, &column, odds)?;
                    continue;
                }
            }
            add_to(&mut modified, column, odds);
        }
        Ok(modified)
    }
}

/// What the weights of a scenario's outcomes add up to.
#[derive(Clone, Copy)]
pub(super) struct TotalWeight {
    pub weight: f64,
    /// Whether the weights are whole numbers that doubles hold exactly.
    pub whole: bool,
}

impl TotalWeight {
    pub const PROBABILITY: TotalWeight = TotalWeight { weight: 1.0, whole: false };

    pub fn of_whole(weight: f64) -> TotalWeight {
        TotalWeight { weight, whole: weight < WHOLE_LIMIT }
    }

    pub fn odds(self, weight: f64) -> Odds {
        if self.whole { Odds::new(weight as u64, self.weight as u64) } else { Odds::float(weight / self.weight) }
    }
}
