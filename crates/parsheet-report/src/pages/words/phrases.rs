//! Expressions in words. One that has no plain wording is shown as the model wrote it.

use crate::number::plain;
use parsheet_model::{
    Arithmetic, BLANK, Comparison, Expr, FIRST_SYMBOL_VAR, Formula, Over, Ratio, Reading, Slot, Stage, Symbol,
};

/// Puts the symbols, formulas and rules of one stage into words.
#[derive(Clone, Copy)]
pub(super) struct Phrases<'a> {
    pub slot: &'a Slot,
    pub stage: &'a Stage,
}

/// Formats a number of the rules without rounding it.
pub(super) fn number(number: Ratio) -> String {
    number.as_whole().map_or_else(|| number.to_string(), |whole| plain(whole as f64))
}

/// Puts a count before a noun, as in "1 spin" and "3 spins".
pub(super) fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Joins items as in "A, B and C", where `joint` is the word before the last.
pub(super) fn listed(items: impl IntoIterator<Item = impl ToString>, joint: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {joint} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

impl Phrases<'_> {
    pub fn symbol(&self, symbol: Symbol) -> String {
        match symbol {
            BLANK => "a blank".into(),
            FIRST_SYMBOL_VAR.. => {
                format!(
                    "the {} symbol",
                    self.stage.var_names[self.stage.symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)]]
                )
            }
            _ => self.slot.name(symbol).into(),
        }
    }

    pub fn symbols(&self, symbols: &[Symbol], joint: &str) -> String {
        listed(symbols.iter().map(|&symbol| self.symbol(symbol)), joint)
    }

    pub fn amount(&self, formula: &Formula) -> String {
        self.of_number(&formula.expr).unwrap_or_else(|| formula.text.clone())
    }

    /// Puts an amount in words with its unit, as in "10 spins".
    pub fn so_many(&self, formula: &Formula, noun: &str) -> String {
        formula.expr.as_number().map_or_else(
            || format!("as many {noun}s as {}", self.amount(formula)),
            |count| counted(number(count), noun),
        )
    }

    pub fn test(&self, formula: &Formula) -> String {
        self.of_test(&formula.expr).unwrap_or_else(|| formula.text.clone())
    }

    /// Returns the symbols of a count or of a sum of counts, and `None` for any other expression.
    fn counts(expr: &Expr) -> Option<Vec<Symbol>> {
        match expr {
            Expr::Count(symbol) => Some(vec![*symbol]),
            Expr::Arithmetic(Arithmetic::Add, terms) => {
                Some([Self::counts(&terms[0])?, Self::counts(&terms[1])?].concat())
            }
            _ => None,
        }
    }

    fn of_number(&self, expr: &Expr) -> Option<String> {
        if let Some(symbols) = Self::counts(expr).filter(|symbols| symbols.len() < 5) {
            return Some(format!("the number of {}", self.symbols(&symbols, "and")));
        }
        let rule = |rule: usize| &self.slot.win_rules[rule].name;
        Some(match expr {
            Expr::Number(value) => number(*value),
            Expr::Var(var) if !self.stage.symbol_vars.contains(var) => self.stage.var_names.get(*var)?.clone(),
            Expr::Total(symbol) => format!("the sum of the values on {}", self.symbol(*symbol)),
            Expr::CountOnReel(symbol, reel) => {
                format!("the number of {} on reel {}", self.symbol(*symbol), number(reel.as_number()?))
            }
            Expr::Win => "the spin's win".into(),
            Expr::Drops => "the number of refills".into(),
            Expr::Spin => "the spin's number".into(),
            Expr::Empty => "the number of empty cells".into(),
            Expr::Reading(Reading::RoundWin) => "the round's win so far".into(),
            Expr::Reading(Reading::Paid(index)) => format!("what {} paid", rule(*index)),
            Expr::Reading(Reading::Hits(index)) => format!("the number of boards on which {} won", rule(*index)),
            Expr::Reading(Reading::Landed(symbol)) => format!("the number of {} that landed", self.symbol(*symbol)),
            Expr::Reading(Reading::Value) => "its value".into(),
            Expr::Reading(Reading::Mark) => "its mark".into(),
            Expr::Reading(Reading::Reel) => "its reel".into(),
            Expr::Reading(Reading::Row) => "its row".into(),
            Expr::Reading(Reading::Size) => "the number of symbols that it counts as".into(),
            Expr::Reading(Reading::WinCount) => "the win's count".into(),
            Expr::Reading(Reading::WinWays) => "the win's ways".into(),
            Expr::Reading(Reading::WinLine) => "the win's line".into(),
            Expr::Reading(Reading::WinPay) => "the win's pay".into(),
            Expr::Sum(Over::Wins(index), term) if term.as_number() == Some(Ratio::ONE) => {
                format!("the number of wins by {}", rule(*index))
            }
            Expr::Arithmetic(operation, sides) => {
                let side = |side: &Expr| {
                    let words = self.of_number(side)?;
                    Some(if matches!(side, Expr::Arithmetic(..)) { format!("({words})") } else { words })
                };
                let sign = match operation {
                    Arithmetic::Add => "plus",
                    Arithmetic::Subtract => "less",
                    Arithmetic::Multiply => "times",
                    Arithmetic::Divide => "over",
                };
                Some(format!("{} {sign} {}", side(&sides[0])?, side(&sides[1])?)).filter(|words| words.len() < 140)?
            }
            Expr::Min(parts) | Expr::Max(parts) if parts.len() == 2 => {
                let which = if matches!(expr, Expr::Min(_)) { "smaller" } else { "larger" };
                format!("the {which} of {} and {}", self.of_number(&parts[0])?, self.of_number(&parts[1])?)
            }
            _ => return None,
        })
    }

    fn of_test(&self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::And(parts) | Expr::Or(parts) => {
                let part =
                    |part: &Expr| if matches!(part, Expr::And(_) | Expr::Or(_)) { None } else { self.of_test(part) };
                listed(
                    parts.iter().map(part).collect::<Option<Vec<_>>>().filter(|parts| parts.len() < 5)?,
                    if matches!(expr, Expr::And(_)) { "and" } else { "or" },
                )
            }
            Expr::Reading(Reading::New) => "it has just landed".into(),
            Expr::Reading(Reading::Winning) => "it is part of a win".into(),
            Expr::Reading(Reading::InWin) => "it is part of that win".into(),
            Expr::Reading(Reading::InGiant) => "it is part of a giant".into(),
            Expr::Reading(Reading::FirstCell) => "it is no later cell of a giant".into(),
            Expr::Shows(symbol, cell) => format!(
                "reel {} shows {} in row {}",
                number(cell[0].as_number()?),
                self.symbol(*symbol),
                number(cell[1].as_number()?)
            ),
            Expr::Compare(Comparison::Equal, sides) if **sides == [Expr::Empty, Expr::Number(Ratio::ZERO)] => {
                "the board is full".into()
            }
            Expr::Compare(comparison, sides) => {
                match (comparison, Self::counts(&sides[0]).filter(|symbols| symbols.len() < 5), sides[1].as_number()) {
                    (Comparison::AtLeast, Some(symbols), Some(least)) => {
                        format!("{} or more of {} show", number(least), self.symbols(&symbols, "and"))
                    }
                    _ => {
                        let verb = match comparison {
                            Comparison::Equal => "is",
                            Comparison::NotEqual => "is not",
                            Comparison::Less => "is under",
                            Comparison::AtMost => "is at most",
                            Comparison::Greater => "is over",
                            Comparison::AtLeast => "is at least",
                        };
                        format!("{} {verb} {}", self.of_number(&sides[0])?, self.of_number(&sides[1])?)
                    }
                }
            }
            _ => return None,
        })
    }
}
