//! What the `on_land` rules read of a board whose reels are each still a mixture of columns.

use crate::law::column::Column;
use parsheet_model::{BLANK, FIRST_SYMBOL_VAR, Ratio, Reading, Scope, Stage, Symbol, Value};
use std::cell::Cell;

/// A reading of the board. It is a sum over the reels, though often only one of them counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Query {
    Count(Symbol),
    Landed(Symbol),
    Total(Symbol),
    CountOnReel(Symbol, usize),
    Shows(Symbol, (usize, usize)),
    SymbolAt((usize, usize)),
    ValueAt((usize, usize)),
}

impl Query {
    /// Returns the one reel that is read, unless all are.
    pub fn reel(self) -> Option<usize> {
        match self {
            Query::Count(_) | Query::Landed(_) | Query::Total(_) => None,
            Query::CountOnReel(_, reel) | Query::Shows(_, (reel, _)) => Some(reel),
            Query::SymbolAt((reel, _)) | Query::ValueAt((reel, _)) => Some(reel),
        }
    }

    /// Returns what a reel that is read adds, or `None` on overflow.
    pub fn of(self, column: &Column) -> Option<Ratio> {
        let count = |cells: &[(Symbol, Ratio)], symbol| cells.iter().filter(|cell| cell.0 == symbol).count() as u32;
        Some(match self {
            Query::Count(symbol) | Query::CountOnReel(symbol, _) => count(&column.cells, symbol).into(),
            Query::Landed(symbol) => count(&column.landed, symbol).into(),
            Query::Total(symbol) => Ratio::sum(column.cells.iter().filter(|cell| cell.0 == symbol).map(|cell| cell.1))?,
            Query::Shows(symbol, (_, row)) => {
                u32::from(column.cells.get(row).is_some_and(|cell| cell.0 == symbol)).into()
            }
            Query::SymbolAt((_, row)) => u32::from(column.cells[row].0).into(),
            Query::ValueAt((_, row)) => column.cells[row].1,
        })
    }
}

/// Where the answers to queries come from.
pub(super) enum Answers<'a> {
    /// The formula reads only this reel.
    Column(&'a Column),
    /// Only these answers are known. The first query that has none is noted, and the formula's value is then void.
    Known(&'a [(Query, Ratio)], Cell<Option<Query>>),
}

pub(super) struct LandScope<'a> {
    pub stage: &'a Stage,
    pub vars: &'a [Value],
    pub spin: u32,
    pub cell: (usize, usize),
    pub answers: Answers<'a>,
}

impl LandScope<'_> {
    fn ask(&self, query: Query) -> Option<Ratio> {
        match &self.answers {
            Answers::Column(column) => query.of(column),
            Answers::Known(known, missing) => {
                let answer = known.iter().find(|known| known.0 == query).map(|known| known.1);
                missing.set(missing.get().or(answer.is_none().then_some(query)));
                answer.or(Some(Ratio::ZERO))
            }
        }
    }

    fn ask_count(&self, query: Query) -> u32 {
        self.ask(query).map_or(0, |count| count.floor() as u32)
    }

    /// Returns the symbol itself, or the one that its variable holds.
    pub fn resolve(&self, symbol: Symbol) -> Symbol {
        match symbol {
            _ if (FIRST_SYMBOL_VAR..BLANK).contains(&symbol) => {
                self.vars[self.stage.symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)]].amount.floor() as Symbol
            }
            _ => symbol,
        }
    }
}

impl Scope for LandScope<'_> {
    fn var(&self, index: usize) -> Ratio {
        self.vars[index].amount
    }

    fn count(&self, symbol: Symbol) -> u32 {
        self.ask_count(Query::Count(self.resolve(symbol)))
    }

    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        self.ask_count(Query::CountOnReel(self.resolve(symbol), reel))
    }

    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool {
        reel < self.stage.grid.reels() && self.ask_count(Query::Shows(self.resolve(symbol), (reel, row))) > 0
    }

    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        self.ask(Query::Total(symbol))
    }

    fn win(&self) -> Option<Ratio> {
        unreachable!("nothing has been won as the reels land")
    }

    fn drops(&self) -> u32 {
        0
    }

    fn spin(&self) -> u32 {
        self.spin
    }

    fn empty(&self) -> u32 {
        0
    }

    fn reading(&self, reading: Reading) -> Option<Ratio> {
        match reading {
            Reading::Reel => Some(Ratio::whole(self.cell.0 as i64 + 1)),
            Reading::Row => Some(Ratio::whole(self.cell.1 as i64 + 1)),
            Reading::Symbol => self.ask(Query::SymbolAt(self.cell)),
            Reading::Value => self.ask(Query::ValueAt(self.cell)),
            Reading::Landed(symbol) => self.ask(Query::Landed(self.resolve(symbol))),
            _ => unreachable!("a stage that reads this is followed cell by cell"),
        }
    }

    fn sure_rows(&self) -> &[u8] {
        &self.stage.grid.sure_rows
    }
}
