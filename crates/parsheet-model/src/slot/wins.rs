//! Win rules, which say what a board pays.

use crate::{Ratio, Span, Steps, Symbol};

/// A paytable, with its wilds and the shape in which symbols must lie to win.
#[derive(Clone, Debug)]
pub struct WinRule {
    pub name: String,
    pub span: Span,
    pub shape: Shape,
    /// Whether the pays are in bets rather than credits.
    pub in_bets: bool,
    /// What a pay of 1 is worth, in bets. With `unit: none` it is 0, and a win only counts and removes its cells.
    pub unit: Ratio,
    /// The paytable, which has each symbol's pays by count.
    pub pays: Vec<(Symbol, Steps<Ratio>)>,
    pub wilds: Vec<Wild>,
    pub wild_multipliers: Combine,
    /// How the marks above 1 under a win combine to multiply it, if they do.
    pub marks: Option<Combine>,
    /// Whether the stage's multiplier applies.
    pub multiplied: bool,
    pub options: WinOptions,
}

/// The ways in which a win rule departs from the usual reading. By default it has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WinOptions {
    /// Whether wilds win for a symbol, with their multipliers, even where no cell shows that symbol.
    pub wilds_need_no_symbol: bool,
    /// Whether the wilds and marks of a symbol's ways multiply all of those ways once, and not each way on its own.
    pub multiplies_whole_win: bool,
    /// Whether only the higher pay of the two directions is paid. The left one wins a tie.
    pub pays_better_side: bool,
    /// Whether a line is paid for its first symbol that isn't wild, even if the wilds before it would pay more.
    pub pays_first_symbol: bool,
    /// Whether the shorter of two runs with equal pays is the line's win.
    pub ties_to_shorter: bool,
    /// The symbols that multiply a win without being part of it: from its payline, or else from anywhere on the board.
    pub multipliers: Vec<(Symbol, WildMultiplier)>,
}

/// How symbols must lie on the board to win.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Symbols win in a run along a payline. A line holds a row for each reel.
    Lines { lines: Vec<Vec<u8>>, combos: Vec<Combo>, direction: Direction },
    /// Symbols win in a run of adjacent reels, in any rows.
    Ways { direction: Direction },
    /// Symbols win by their count on the whole board, as scatters do.
    Anywhere,
    /// Symbols win in a connected group of cells.
    Cluster,
}

/// The side of the board from which a run must start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Both,
    /// A run may start on any reel.
    Any,
}

impl Direction {
    pub fn reads_left(self) -> bool {
        matches!(self, Direction::Left | Direction::Both)
    }

    pub fn reads_right(self) -> bool {
        matches!(self, Direction::Right | Direction::Both)
    }
}

/// A line win that names the symbols of each reel, such as mixed bars.
#[derive(Clone, Debug)]
pub struct Combo {
    /// The orders in which the combo may lie, starting with the one that was written. An order has, for each reel, the
    /// symbols that match, or `None` if any does.
    pub orders: Vec<Vec<Option<Vec<Symbol>>>>,
    pub pay: Ratio,
    /// Whether the wilds in the combo multiply its pay.
    pub multiplied: bool,
}

#[derive(Clone, Debug)]
pub struct Wild {
    pub symbol: Symbol,
    pub multiplier: Option<WildMultiplier>,
    /// The symbols for which this wild doesn't stand.
    pub except: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WildMultiplier {
    Fixed(Ratio),
    /// The multiplier is the value of the wild's cell.
    Value,
}

impl Wild {
    /// Returns this wild's multiplier on a cell that holds `value`, or `None` if it has no multiplier.
    #[inline]
    pub fn factor(&self, value: Ratio) -> Option<Ratio> {
        self.multiplier.map(|multiplier| multiplier.factor(value))
    }
}

impl WildMultiplier {
    /// Returns the multiplier on a cell that holds `value`.
    #[inline]
    pub fn factor(self, value: Ratio) -> Ratio {
        if let WildMultiplier::Fixed(factor) = self { factor } else { value }
    }
}

/// How the multipliers of the wilds in one win combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Product,
    Sum,
    Max,
}

impl Combine {
    /// Joins another wild's multiplier to those so far. The outer `None` means an overflow, and the inner one means
    /// that no multiplier took part.
    #[inline]
    pub fn join(self, so_far: Option<Ratio>, factor: Option<Ratio>) -> Option<Option<Ratio>> {
        let (Some(one), Some(other)) = (so_far, factor) else { return Some(so_far.or(factor)) };
        match self {
            Combine::Product => one.mul(other),
            Combine::Sum => one.add(other),
            Combine::Max => Some(one.max(other)),
        }
        .map(Some)
    }
}

/// The symbol or the combo that a win pays for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Winner {
    Symbol(Symbol),
    /// A combo, as an index into the rule's `combos`.
    Combo(usize),
}

/// A row of the combination table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Combination {
    pub rule: usize,
    pub winner: Winner,
    /// The count of the paytable's step, which may be below the count on the board.
    pub count: u32,
}

impl WinRule {
    #[inline]
    pub fn wild(&self, symbol: Symbol) -> Option<&Wild> {
        self.wilds.iter().find(|wild| wild.symbol == symbol)
    }

    /// Returns the wild `shown`, if it is a wild that stands for `symbol`. No wild stands for another wild.
    #[inline]
    pub fn stand_in(&self, shown: Symbol, symbol: Symbol) -> Option<&Wild> {
        self.wild(shown).filter(|wild| !wild.except.contains(&symbol) && self.wild(symbol).is_none())
    }

    pub fn pays_of(&self, symbol: Symbol) -> Option<&Steps<Ratio>> {
        self.pays.iter().find(|(paid, _)| *paid == symbol).map(|(_, steps)| steps)
    }

    pub fn direction(&self) -> Option<Direction> {
        match self.shape {
            Shape::Lines { direction, .. } | Shape::Ways { direction } => Some(direction),
            Shape::Anywhere | Shape::Cluster => None,
        }
    }

    pub fn lines(&self) -> Option<&[Vec<u8>]> {
        if let Shape::Lines { lines, .. } = &self.shape { Some(lines) } else { None }
    }

    pub fn combos(&self) -> &[Combo] {
        if let Shape::Lines { combos, .. } = &self.shape { combos } else { &[] }
    }

    /// Whether one of the rule's combos names the symbol.
    pub fn in_combo(&self, symbol: Symbol) -> bool {
        self.combos().iter().flat_map(|combo| &combo.orders[0]).flatten().any(|symbols| symbols.contains(&symbol))
    }

    pub fn set_pay(&mut self, combination: Combination, pay: Ratio) {
        match (combination.winner, &mut self.shape) {
            (Winner::Combo(index), Shape::Lines { combos, .. }) => combos[index].pay = pay,
            (winner, _) => {
                let own = self.pays.iter_mut().filter(|(symbol, _)| Winner::Symbol(*symbol) == winner);
                let steps = own.flat_map(|(_, steps)| &mut steps.0);
                steps.filter(|step| step.0 == combination.count).for_each(|step| step.1 = pay);
            }
        }
    }

    /// Every pay that the rule lists.
    pub fn amounts(&self) -> impl Iterator<Item = Ratio> {
        let of_symbols = self.pays.iter().flat_map(|(_, steps)| steps.0.iter().map(|&(_, pay)| pay));
        of_symbols.chain(self.combos().iter().map(|combo| combo.pay))
    }

    /// The wilds and the other multiplying symbols whose multiplier is their cell's value.
    pub fn value_wilds(&self) -> impl Iterator<Item = Symbol> {
        let wilds = self.wilds.iter().filter_map(|wild| Some((wild.symbol, wild.multiplier?)));
        let all = wilds.chain(self.options.multipliers.iter().copied());
        all.filter(|&(_, multiplier)| multiplier == WildMultiplier::Value).map(|(symbol, _)| symbol)
    }

    /// Returns the multiplier of a cell, if its symbol is one of the rule's `multipliers`.
    pub fn multiplier_of(&self, shown: Symbol, value: Ratio) -> Option<Ratio> {
        self.options.multipliers.iter().find(|(symbol, _)| *symbol == shown).map(|(_, of)| of.factor(value))
    }

    /// Compares the lengths of two runs whose pays are equal. The greater is the line's win.
    #[inline]
    pub fn order_of_ties(&self, one: u32, other: u32) -> std::cmp::Ordering {
        if self.options.ties_to_shorter { other.cmp(&one) } else { one.cmp(&other) }
    }

    /// Whether the rule is read in the usual way, with none of the [`WinOptions`] and no combo that skips its wilds.
    pub fn is_usual(&self) -> bool {
        self.options == WinOptions::default() && self.combos().iter().all(|combo| combo.multiplied)
    }
}
