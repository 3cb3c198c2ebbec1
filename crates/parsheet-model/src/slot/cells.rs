//! The cells, reels or wins that a rule goes over, and what it does to a cell.

use crate::{Formula, Span, Symbol, Table};

/// The cells, reels or wins of a `for`. They are chosen before any action runs.
#[derive(Clone, Debug)]
pub struct Selection {
    pub among: Among,
    /// The symbols that a cell may show to be chosen. `None` allows every cell.
    pub symbols: Option<Vec<Symbol>>,
    /// The test under `where`, which each must pass.
    pub test: Option<Formula>,
    /// The number of them to pick at random.
    pub pick: Option<Formula>,
    /// The key by which they are sorted, lowest first.
    pub order: Option<Formula>,
    /// The number of them to keep after sorting.
    pub limit: Option<Formula>,
    /// The player's choice of one of those that are left.
    pub choice: Option<CellChoice>,
}

/// What a `for` goes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    Cells,
    /// The reels, each of which is stood for by its top cell.
    Reels,
    /// The cells that share a side with the cell in hand.
    Neighbours,
    /// The cell in hand and all that are joined to it by their sides, through cells that pass the test.
    Connected,
    /// The wins that the win rule with this index finds on the board as it stands.
    Wins(usize),
}

/// A decision in which the player picks a cell, a reel or a win.
#[derive(Clone, Debug)]
pub struct CellChoice {
    pub name: String,
    pub span: Span,
    /// The strategy in force takes the first with the lowest of this. Without it, the player picks at random.
    pub lowest: Option<Formula>,
}

impl Selection {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let Selection { among: _, symbols: _, test, pick, order, limit, choice } = self;
        [test, pick, order, limit].into_iter().flatten().chain(choice.iter().flat_map(|choice| &choice.lowest))
    }

    pub(super) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let Selection { among: _, symbols: _, test, pick, order, limit, choice } = self;
        [test, pick, order, limit].into_iter().flatten().chain(choice.iter_mut().flat_map(|choice| &mut choice.lowest))
    }
}

/// What a rule does to its cell. All the formulas are evaluated before the cell is changed.
#[derive(Clone, Debug)]
pub struct Change {
    pub span: Span,
    pub becomes: Option<Becomes>,
    pub value: Option<Formula>,
    /// Whether the new value is worked out from the old, and so keeps its label.
    pub builds_on_value: bool,
    /// The number of symbols that the cell is to count as.
    pub size: Option<Formula>,
    /// The reels and the rows of the giant that the cell is to be the top left of.
    pub cover: Option<[Formula; 2]>,
    /// The number to set on the cell's position, which stays there when cells fall.
    pub mark: Option<Formula>,
    pub to_reel: Option<Formula>,
    pub to_row: Option<Formula>,
    /// The cell moves to a random neighbour that passes this test.
    pub to_neighbour: Option<Formula>,
    /// Whether the cell is laid over the visit's next spin.
    pub keep: bool,
}

impl Change {
    pub fn moves(&self) -> bool {
        self.to_reel.is_some() || self.to_row.is_some() || self.to_neighbour.is_some()
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        let Change {
            span: _,
            becomes,
            value,
            builds_on_value: _,
            size,
            cover,
            mark,
            to_reel,
            to_row,
            to_neighbour,
            keep: _,
        } = self;
        let of_symbol = match becomes {
            Some(Becomes::Symbol(symbol)) => std::slice::from_ref(symbol),
            Some(Becomes::Drawn(table)) => table.weights.formulas(),
            None => &[],
        };
        let single = [value, size, mark, to_reel, to_row, to_neighbour].into_iter().flatten();
        single.chain(of_symbol).chain(cover.iter().flatten()).collect()
    }

    pub(super) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let Change { becomes, value, size, cover, mark, to_reel, to_row, to_neighbour, .. } = self;
        let of_symbol = if let Some(Becomes::Symbol(symbol)) = becomes { Some(symbol) } else { None };
        let single = [value, size, mark, to_reel, to_row, to_neighbour].into_iter().flatten();
        single.chain(of_symbol).chain(cover.iter_mut().flatten())
    }
}

/// The symbol that a rule's `become` puts in a cell.
#[derive(Clone, Debug)]
pub enum Becomes {
    Symbol(Formula),
    Drawn(Table<Symbol>),
}
