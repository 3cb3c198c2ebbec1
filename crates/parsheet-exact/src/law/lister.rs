//! Lists the columns of a reel, as they land and after each modifier.

use super::column::{Cell, Column};
use crate::effort::{Budget, Reach};
use crate::odds::{Mixture, Odds, add_to};
use parsheet_model::{Modifier, Ratio, Reel, Slot, SpinStage, Symbol, Table};
use parsheet_play::plain::{Kept, KeptCell};

pub(super) fn odds_of<T>(table: &Table<T>) -> impl Iterator<Item = (&T, Odds)> + Clone {
    table.possible().map(|(entry, weight)| (entry, Odds::new(weight, table.weights.total())))
}

pub(super) struct ColumnLister<'a> {
    pub slot: &'a Slot,
    pub tied: &'a [Symbol],
    pub budget: &'a mut Budget,
}

impl ColumnLister<'_> {
    const MOST_COLUMNS: usize = 300_000;

    /// Lists the cells that a symbol can be as it enters the board, which is one for each value if those are tied.
    pub fn entering(&self, symbol: Symbol, odds: Odds) -> Vec<(Cell, Odds)> {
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
    pub fn land(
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

    pub fn modify_all(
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
