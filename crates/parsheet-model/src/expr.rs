//! The expressions of rules, and their exact evaluation.

use crate::{Ratio, Steps, Symbol, limits};
use std::sync::Arc;

/// A parsed expression. Every value is a number: a test is 1 where it holds and otherwise 0, and a symbol is its index.
/// The parser has made sure that these types don't mix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Number(Ratio),
    /// A variable, as an index into the stage's `vars`.
    Var(usize),
    Count(Symbol),
    CountOnReel(Symbol, Box<Expr>),
    /// The test `at(reel, row) == symbol`.
    Shows(Symbol, Box<[Expr; 2]>),
    /// The sum of the values on the cells that show the symbol.
    Total(Symbol),
    /// What the win rules paid in this spin, with all multipliers and before the cap.
    Win,
    /// The refills of this spin so far.
    Drops,
    /// The number of this spin in the visit, which is 0 in `start`.
    Spin,
    /// The number of open cells that aren't held, in hold and win.
    Empty,
    Reading(Reading),
    /// A paytable in bets, looked up by a symbol and a count.
    Pays(Arc<[(Symbol, Steps<Ratio>)]>, Box<[Expr; 2]>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Min(Vec<Expr>),
    Max(Vec<Expr>),
    Floor(Box<Expr>),
    If(Box<[Expr; 3]>),
    /// A call of `nth`. The first operand is the index, and the others are the entries.
    Nth(Vec<Expr>),
    /// The sum of an expression over the board. `cells(test)` and `wins(rule)` are such sums too.
    Sum(Over, Box<Expr>),
}

/// What a sum goes over. Each in turn is the cell or the win in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Over {
    Cells,
    /// The wins that the win rule with this index finds on the board as it stands.
    Wins(usize),
}

/// The inputs that formulas read less often than the board. All of them go through [`Scope::reading`].
///
/// Those from `Reel` on describe the cell or the win in hand, which is the one that a `for` is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// All that the round has been credited so far, except for jackpots outside the cap.
    RoundWin,
    /// The respin counter of hold and win.
    Respins,
    /// The size of the jackpot with this index.
    Pot(usize),
    /// What the win rule with this index paid in the latest spin.
    Paid(usize),
    /// The number of boards of the latest spin on which the win rule with this index won.
    Hits(usize),
    /// The number of cells that showed the symbol as the reels landed, before any modifier or rule.
    Landed(Symbol),
    Reel,
    Row,
    Symbol,
    Value,
    Mark,
    /// Whether the cell came with the latest landing, refill or respin.
    New,
    /// Whether the cell is part of a win that this board has paid.
    Winning,
    /// The number of symbols that the cell counts as.
    Size,
    InGiant,
    /// Whether the cell is the first of its giant, or is in none.
    FirstCell,
    /// Whether the cell in hand is part of the win in hand.
    InWin,
    /// The symbol of the win in hand, which is a blank for a combo.
    WinSymbol,
    WinCount,
    WinWays,
    /// The number of the win's payline, from 1. It is 0 in a rule without lines.
    WinLine,
    /// What the win pays in bets, before the multipliers of the stage and of its cascade.
    WinPay,
}

impl Reading {
    pub fn is_of_cell(self) -> bool {
        use Reading::*;
        matches!(self, Reel | Row | Symbol | Value | Mark | New | Winning | Size | InGiant | FirstCell | InWin)
    }

    pub fn is_of_win(self) -> bool {
        use Reading::*;
        matches!(self, InWin | WinSymbol | WinCount | WinWays | WinLine | WinPay)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Greater => ">",
            Comparison::AtLeast => ">=",
        }
    }

    #[inline]
    pub fn holds(self, left: Ratio, right: Ratio) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::AtMost => left <= right,
            Comparison::Greater => left > right,
            Comparison::AtLeast => left >= right,
        }
    }
}

/// What an expression can read. Reels and rows count from 0 here.
pub trait Scope {
    fn var(&self, index: usize) -> Ratio;
    fn count(&self, symbol: Symbol) -> u32;
    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32;
    /// Whether the cell shows the symbol. A cell that isn't on the board shows none.
    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool;
    /// Returns the sum of the values on the cells that show the symbol, or `None` if it doesn't fit.
    fn total(&self, symbol: Symbol) -> Option<Ratio>;
    /// Returns the spin's win in bets, or `None` if it doesn't fit.
    fn win(&self) -> Option<Ratio>;
    fn drops(&self) -> u32;
    fn spin(&self) -> u32;
    fn empty(&self) -> u32;
    /// Returns the value of the reading, or `None` if it doesn't fit.
    fn reading(&self, reading: Reading) -> Option<Ratio>;
    /// For each reel, the rows that it is sure to have.
    fn sure_rows(&self) -> &[u8];
    /// Sums a term over the cells or the wins, with each in hand in turn. A scope that has no cells can't.
    fn sum(&self, _: Over, _term: &Expr) -> Result<Ratio, EvalFailure> {
        Err(EvalFailure::OffGrid)
    }
    /// Is told of each pair of amounts whose order decides something.
    #[inline(always)]
    fn compares(&self, _: Ratio, _: Ratio) {}
    /// Whether an amount that doesn't fit becomes [saturated](Ratio::is_saturated), rather than an error.
    fn saturates(&self) -> bool {
        false
    }
}

/// The reason why an expression has no value. [`Formula`](crate::Formula) turns it into a message.
#[derive(Clone, Copy)]
pub enum EvalFailure {
    Overflow,
    DivisionByZero,
    /// The index of `nth` isn't a whole number from 1.
    Index,
    /// The expression reads a reel or a row that the grid may not have.
    OffGrid,
    /// The count of `pays` isn't a whole number from 0.
    Count,
}

impl Expr {
    pub fn operands(&self) -> &[Expr] {
        use Expr::*;
        match self {
            Number(_) | Var(_) | Count(_) | Total(_) | Win | Drops | Spin | Empty | Reading(_) => &[],
            CountOnReel(_, one) | Not(one) | Floor(one) | Sum(_, one) => std::slice::from_ref(one),
            Shows(_, two) | Pays(_, two) | Arithmetic(_, two) | Compare(_, two) => &two[..],
            If(three) => &three[..],
            And(all) | Or(all) | Min(all) | Max(all) | Nth(all) => all,
        }
    }

    /// Replaces each part for which `by` has something, starting from the outside.
    pub fn replace(&mut self, by: &impl Fn(&Expr) -> Option<Expr>) {
        use Expr::*;
        if let Some(other) = by(self) {
            return *self = other;
        }
        let operands: &mut [Expr] = match self {
            Number(_) | Var(_) | Count(_) | Total(_) | Win | Drops | Spin | Empty | Reading(_) => &mut [],
            CountOnReel(_, one) | Not(one) | Floor(one) | Sum(_, one) => std::slice::from_mut(one),
            Shows(_, two) | Pays(_, two) | Arithmetic(_, two) | Compare(_, two) => &mut two[..],
            If(three) => &mut three[..],
            And(all) | Or(all) | Min(all) | Max(all) | Nth(all) => all,
        };
        operands.iter_mut().for_each(|operand| operand.replace(by));
    }

    /// This expression and all those inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|part| waiting.extend(part.operands().iter().rev())))
    }

    /// Whether this part itself reads the board, or what the spin paid.
    pub fn reads_board(&self) -> bool {
        use self::Reading::{Hits, Landed, Paid};
        use Expr::*;
        matches!(
            self,
            Count(_)
                | CountOnReel(..)
                | Shows(..)
                | Total(_)
                | Sum(..)
                | Win
                | Drops
                | Reading(Paid(_) | Hits(_) | Landed(_))
        )
    }

    pub fn as_number(&self) -> Option<Ratio> {
        if let Expr::Number(number) = self { Some(*number) } else { None }
    }

    /// Returns the value, or `None` where [`Formula::value`](crate::Formula::value) would return a fault.
    pub fn try_value(&self, scope: &impl Scope) -> Option<Ratio> {
        self.value(scope).ok()
    }

    /// Evaluates the expression. The commonest leaves are read inline, which saves most calls.
    #[inline(always)]
    pub fn value(&self, scope: &impl Scope) -> Result<Ratio, EvalFailure> {
        match self {
            Expr::Number(number) => Ok(*number),
            Expr::Var(index) => Ok(scope.var(*index)),
            Expr::Count(symbol) => Ok(scope.count(*symbol).into()),
            _ => self.common_value(scope),
        }
    }

    /// Evaluates arithmetic, comparisons and readings. They are kept apart from the rarer parts, which are slower to call.
    #[inline(never)]
    fn common_value(&self, scope: &impl Scope) -> Result<Ratio, EvalFailure> {
        match self {
            Expr::Reading(reading) => scope.reading(*reading).ok_or(EvalFailure::Overflow),
            Expr::Arithmetic(operation, sides) => {
                let (left, right) = (sides[0].value(scope)?, sides[1].value(scope)?);
                match operation.apply(left, right) {
                    Err(EvalFailure::Overflow) if scope.saturates() => operation.saturate(left, right),
                    result => result,
                }
            }
            Expr::Compare(comparison, sides) => {
                let (left, right) = (sides[0].value(scope)?, sides[1].value(scope)?);
                if (left.is_saturated() || right.is_saturated()) && left.known_order(right).is_none() {
                    return Err(EvalFailure::Overflow);
                }
                scope.compares(left, right);
                Ok(Ratio::whole(comparison.holds(left, right).into()))
            }
            _ => self.compound_value(scope),
        }
    }

    #[inline(never)]
    fn compound_value(&self, scope: &impl Scope) -> Result<Ratio, EvalFailure> {
        let truth = |holds: bool| Ratio::whole(holds.into());
        let place = |expr: &Expr, count: usize| match expr.value(scope)?.as_whole() {
            Some(place) if (1..=count as i64).contains(&place) => Ok(place as usize - 1),
            _ => Err(EvalFailure::OffGrid),
        };
        Ok(match self {
            Expr::Number(_) | Expr::Var(_) | Expr::Count(_) => self.value(scope)?,
            Expr::Reading(_) | Expr::Arithmetic(..) | Expr::Compare(..) => self.common_value(scope)?,
            Expr::CountOnReel(symbol, reel) => {
                scope.count_on_reel(*symbol, place(reel, scope.sure_rows().len())?).into()
            }
            Expr::Shows(symbol, cell) => {
                let index = |expr: &Expr| {
                    Ok(expr.value(scope)?.as_whole().ok_or(EvalFailure::OffGrid)?.wrapping_sub(1) as usize)
                };
                let (reel, row) = (index(&cell[0])?, index(&cell[1])?);
                truth(reel < limits::REELS && row < limits::ROWS && scope.shows(*symbol, reel, row))
            }
            Expr::Sum(over, term) => scope.sum(*over, term)?,
            Expr::Total(symbol) => scope.total(*symbol).ok_or(EvalFailure::Overflow)?,
            Expr::Win => scope.win().ok_or(EvalFailure::Overflow)?,
            Expr::Drops => scope.drops().into(),
            Expr::Spin => scope.spin().into(),
            Expr::Empty => scope.empty().into(),
            Expr::Pays(paytable, keys) => {
                let (symbol, count) = (keys[0].value(scope)?, keys[1].value(scope)?.as_whole());
                let count = count.and_then(|count| u32::try_from(count).ok()).ok_or(EvalFailure::Count)?;
                let steps = paytable.iter().find(|&&(paid, _)| Ratio::whole(paid.into()) == symbol);
                steps.and_then(|(_, steps)| steps.at(count)).copied().unwrap_or_default()
            }
            Expr::Not(test) => truth(test.value(scope)?.is_zero()),
            Expr::And(tests) | Expr::Or(tests) => {
                let decisive = matches!(self, Expr::Or(_));
                for test in tests {
                    if test.value(scope)?.is_zero() != decisive {
                        return Ok(truth(decisive));
                    }
                }
                truth(!decisive)
            }
            Expr::Min(all) | Expr::Max(all) => {
                let choose = if matches!(self, Expr::Min(_)) { Ratio::saturating_min } else { Ratio::max };
                all[1..].iter().try_fold(all[0].value(scope)?, |best, next| {
                    let next = next.value(scope)?;
                    scope.compares(best, next);
                    Ok(choose(best, next))
                })?
            }
            Expr::Floor(number) => match number.value(scope)? {
                // The limit of a saturated amount is whole, and so holds for its floor too.
                number if number.is_saturated() => number,
                number => Ratio::whole(number.floor()),
            },
            Expr::If(parts) => parts[if parts[0].value(scope)?.is_zero() { 2 } else { 1 }].value(scope)?,
            Expr::Nth(parts) => {
                let index = parts[0].value(scope)?;
                match index.as_whole() {
                    Some(index @ 1..) => parts[(index as usize).min(parts.len() - 1)].value(scope)?,
                    _ if index.is_saturated() => return Err(EvalFailure::Overflow),
                    _ => return Err(EvalFailure::Index),
                }
            }
        })
    }
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, left: Ratio, right: Ratio) -> Result<Ratio, EvalFailure> {
        match self {
            Arithmetic::Add => left.add(right),
            Arithmetic::Subtract => left.sub(right),
            Arithmetic::Multiply => left.mul(right),
            Arithmetic::Divide if right.is_zero() => return Err(EvalFailure::DivisionByZero),
            Arithmetic::Divide => left.div(right),
        }
        .ok_or(EvalFailure::Overflow)
    }

    #[cold]
    fn saturate(self, left: Ratio, right: Ratio) -> Result<Ratio, EvalFailure> {
        match self {
            Arithmetic::Add => left.saturating_add(right),
            Arithmetic::Subtract => left.saturating_sub(right),
            Arithmetic::Multiply => left.saturating_mul(right),
            Arithmetic::Divide => left.saturating_div(right),
        }
        .ok_or(EvalFailure::Overflow)
    }
}
