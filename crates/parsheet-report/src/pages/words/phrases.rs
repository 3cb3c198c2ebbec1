//! Expressions in words. One that has no plain wording is shown as the model wrote it.

use crate::number::plain;
use parsheet_model::{
    Arithmetic, BLANK, Comparison, Expr, FIRST_SET, FIRST_SYMBOL_VAR, Formula, Over, Ratio, Reading, Rule, Slot, Stage,
    Symbol,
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

/// Returns the terms of a sum, or else the expression alone.
fn summands(expr: &Expr) -> Vec<&Expr> {
    if let Expr::Arithmetic(Arithmetic::Add, terms) = expr {
        terms.iter().flat_map(summands).collect()
    } else {
        vec![expr]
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
            || match formula.expr {
                Expr::Nth(_) | Expr::If(_) => format!("this many {noun}s: {}", self.amount(formula)),
                _ => format!("as many {noun}s as {}", self.amount(formula)),
            },
            |count| counted(number(count), noun),
        )
    }

    pub fn test(&self, formula: &Formula) -> String {
        self.of_test(&formula.expr).unwrap_or_else(|| formula.text.clone())
    }

    /// Puts a formula whose value is a symbol in words.
    pub fn symbol_in(&self, formula: &Formula) -> String {
        self.of_symbol(&formula.expr).unwrap_or_else(|| formula.text.clone())
    }

    /// Puts the `if` or the `nth` that chooses a reel set in words. `weight` is the test that it gives some set.
    pub fn chosen_set(&self, weight: &Formula) -> String {
        let Expr::Compare(_, sides) = &weight.expr else { return weight.text.clone() };
        self.of_set(&sides[0]).unwrap_or_else(|| weight.text.clone())
    }

    fn of_set(&self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Number(set) => {
                Some(self.slot.reel_sets.get(usize::try_from(set.floor() - FIRST_SET).ok()?)?.name.clone())
            }
            _ => self.of_branches(expr, &|branch| self.of_set(branch)),
        }
    }

    /// Names some symbols, of which any counts.
    fn any_of(&self, symbols: &[Symbol]) -> String {
        if symbols.len() >= self.slot.symbols.len().max(2) {
            "symbols of any kind".into()
        } else {
            self.symbols(symbols, "or")
        }
    }

    /// Puts a sum in words whose terms all read the same thing of different symbols, or of different reels.
    fn of_sum(&self, expr: &Expr) -> Option<String> {
        let terms = summands(expr);
        let symbols = |of: fn(&Expr) -> Option<Symbol>| {
            Some(self.any_of(&terms.iter().map(|term| of(term)).collect::<Option<Vec<_>>>()?))
        };
        let on_reel = |term: &&Expr| match term {
            Expr::Min(parts) if let [Expr::Number(Ratio::ONE), count] = &parts[..] => summands(count)
                .into_iter()
                .map(|count| if let Expr::CountOnReel(symbol, _) = *count { Some(symbol) } else { None })
                .collect::<Option<Vec<_>>>(),
            _ => None,
        };
        let reels = terms.iter().map(on_reel).collect::<Option<Vec<_>>>();
        let reels = reels.filter(|all| all.len() == self.stage.grid.reels() && all.iter().all(|one| *one == all[0]));
        symbols(|term| if let Expr::Total(symbol) = *term { Some(symbol) } else { None })
            .map(|symbols| format!("the sum of the values on {symbols}"))
            .or_else(|| {
                symbols(|term| if let Expr::Reading(Reading::Landed(symbol)) = *term { Some(symbol) } else { None })
                    .map(|symbols| format!("the number of {symbols} that landed"))
            })
            .or_else(|| Some(format!("the number of reels with {}", self.any_of(&reels?[0]))))
    }

    fn is_symbol(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Reading(Reading::Symbol | Reading::WinSymbol))
            || matches!(expr, Expr::Var(var) if self.stage.symbol_vars.contains(var))
    }

    fn of_symbol(&self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::Number(symbol) => self.symbol(symbol.floor() as Symbol),
            Expr::Var(var) => self.stage.var_names.get(*var)?.clone(),
            Expr::Reading(Reading::Symbol) => "its symbol".into(),
            Expr::Reading(Reading::WinSymbol) => "the win's symbol".into(),
            _ => self.of_branches(expr, &|branch| self.of_symbol(branch))?,
        })
    }

    /// Returns what the index of an `nth` is made from, and the value of that for each of so many entries.
    fn index_values(&self, index: &Expr, entries: usize) -> Option<(String, Vec<String>)> {
        let (subject, shift) = match index {
            Expr::Arithmetic(Arithmetic::Subtract, sides) if let Some(less) = sides[1].as_number() => {
                (&sides[0], less.as_whole()?)
            }
            Expr::Arithmetic(Arithmetic::Add, sides) if let Some(more) = sides[1].as_number() => {
                (&sides[0], -more.as_whole()?)
            }
            _ => (index, 0),
        };
        let value = |at: usize| format!("{}{}", at as i64 + shift, if at == entries { " or more" } else { "" });
        Some((self.of_number(subject)?, (1..=entries).map(value).collect()))
    }

    /// Puts an `if` or an `nth` in words, with each branch as `words` gives it.
    fn of_branches(&self, expr: &Expr, words: &dyn Fn(&Expr) -> Option<String>) -> Option<String> {
        Some(match expr {
            Expr::If(parts) => {
                format!("{} if {}, and otherwise {}", words(&parts[1])?, self.of_test(&parts[0])?, words(&parts[2])?)
            }
            Expr::Nth(parts) => {
                let (subject, values) = self.index_values(&parts[0], parts.len() - 1)?;
                let branch = |(at, (part, value)): (usize, (&Expr, String))| {
                    Some(format!("{} if {} is {value}", words(part)?, if at == 0 { &subject } else { "it" }))
                };
                listed(parts[1..].iter().zip(values).enumerate().map(branch).collect::<Option<Vec<_>>>()?, "and")
            }
            _ => return None,
        })
    }

    /// Returns the symbols of a count or of a sum of counts, and `None` for any other expression.
    fn counts(expr: &Expr) -> Option<Vec<Symbol>> {
        summands(expr)
            .into_iter()
            .map(|term| if let Expr::Count(symbol) = *term { Some(symbol) } else { None })
            .collect()
    }

    fn of_number(&self, expr: &Expr) -> Option<String> {
        if let Some(words) = Self::counts(expr)
            .map(|symbols| format!("the number of {}", self.any_of(&symbols)))
            .or_else(|| self.of_sum(expr))
        {
            return Some(words);
        }
        let rule = |rule: usize| &self.slot.win_rules[rule].name;
        Some(match expr {
            Expr::Number(value) => number(*value),
            Expr::Var(var)
                if let Some(take) = self.stage.rules().flat_map(Rule::takes).find(|take| take.taken == *var) =>
            {
                format!("the number of that {} taken so far", self.stage.var_names[take.var])
            }
            Expr::Var(var) => self.stage.var_names.get(*var)?.clone(),
            Expr::If(_) | Expr::Nth(_) => self.of_branches(expr, &|branch| self.of_number(branch))?,
            Expr::Floor(inner) => format!("{}, rounded down", self.of_number(inner)?),
            Expr::Pays(_, sides) => {
                format!("the pay for {} at {}", self.of_symbol(&sides[0])?, self.of_number(&sides[1])?)
            }
            Expr::Reading(Reading::Respins) => "the respins left".into(),
            Expr::Reading(Reading::Pot(pot)) => {
                format!("the {} jackpot", self.slot.stages[self.slot.jackpots[*pot].stage].name)
            }
            Expr::Sum(Over::Cells, test) if let Some(test) = self.of_test(test) => {
                format!("the number of cells where {test}")
            }
            Expr::Sum(Over::Cells, term) => format!("the sum over all cells of {}", self.of_number(term)?),
            Expr::CountOnReel(symbol, reel) => {
                format!("the number of {} on reel {}", self.symbol(*symbol), self.of_number(reel)?)
            }
            Expr::Win => "the spin's win".into(),
            Expr::Drops => "the number of refills".into(),
            Expr::Spin => "the spin's number".into(),
            Expr::Empty => "the number of empty cells".into(),
            Expr::Reading(Reading::RoundWin) => "the round's win so far".into(),
            Expr::Reading(Reading::Paid(index)) => format!("what {} paid", rule(*index)),
            Expr::Reading(Reading::Hits(index)) => format!("the number of boards on which {} won", rule(*index)),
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
            Expr::Sum(Over::Wins(index), test) if let Some(test) = self.of_test(test) => {
                format!("the number of wins by {} where {test}", rule(*index))
            }
            Expr::Arithmetic(operation, sides) => {
                let side = |side: &Expr| {
                    let words = self.of_number(side)?;
                    Some(if matches!(side, Expr::Arithmetic(..) | Expr::If(_) | Expr::Nth(_) | Expr::Floor(_)) {
                        format!("({words})")
                    } else {
                        words
                    })
                };
                let sign = match operation {
                    Arithmetic::Add => "plus",
                    Arithmetic::Subtract => "less",
                    Arithmetic::Multiply => "times",
                    Arithmetic::Divide => "over",
                };
                Some(format!("{} {sign} {}", side(&sides[0])?, side(&sides[1])?)).filter(|words| words.len() < 240)?
            }
            Expr::Min(parts) | Expr::Max(parts) => {
                let which = [["larger", "largest"], ["smaller", "smallest"]][usize::from(matches!(expr, Expr::Min(_)))]
                    [usize::from(parts.len() > 2)];
                format!(
                    "the {which} of {}",
                    listed(parts.iter().map(|part| self.of_number(part)).collect::<Option<Vec<_>>>()?, "and")
                )
            }
            Expr::Sum(Over::Wins(index), term) => {
                format!("the sum over the wins by {} of {}", rule(*index), self.of_number(term)?)
            }
            _ => return None,
        })
    }

    /// Puts in words the test that a symbol is one of several, or that two cells show the same one.
    fn of_one_among(&self, tests: &[Expr]) -> Option<String> {
        let cell =
            |cell: &[Expr; 2]| Some(format!("reel {}, row {}", self.of_number(&cell[0])?, self.of_number(&cell[1])?));
        if let Expr::And(both) = &tests[0]
            && let [Expr::Shows(_, one), Expr::Shows(_, other)] = &both[..]
            && tests.len() == self.slot.symbols.len()
        {
            let is_alike = |(test, symbol): (&Expr, Symbol)| {
                *test == Expr::And(vec![Expr::Shows(symbol, one.clone()), Expr::Shows(symbol, other.clone())])
            };
            return tests
                .iter()
                .zip(0..)
                .all(is_alike)
                .then(|| Some(format!("{} shows the symbol of {}", cell(one)?, cell(other)?)))?;
        }
        let sides = tests
            .iter()
            .map(|test| if let Expr::Compare(Comparison::Equal, sides) = test { Some(sides) } else { None });
        let sides = sides
            .collect::<Option<Vec<_>>>()
            .filter(|all| self.is_symbol(&all[0][0]) && all.iter().all(|sides| sides[0] == all[0][0]))?;
        let symbols: Vec<String> = sides.iter().map(|sides| self.of_symbol(&sides[1])).collect::<Option<_>>()?;
        Some(format!("{} is {}", self.of_symbol(&sides[0][0])?, listed(symbols, "or")))
    }

    fn of_test(&self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::Or(parts) if let Some(words) = self.of_one_among(parts) => words,
            Expr::And(parts) | Expr::Or(parts) => {
                let part = |part: &Expr| {
                    if matches!(part, Expr::And(_) | Expr::Or(_)) {
                        Some(format!("({})", self.of_test(part)?))
                    } else {
                        self.of_test(part)
                    }
                };
                listed(
                    parts.iter().map(part).collect::<Option<Vec<_>>>().filter(|parts| parts.len() < 5)?,
                    if matches!(expr, Expr::And(_)) { "and" } else { "or" },
                )
            }
            Expr::Not(inner) => format!("it isn't so that {}", self.of_test(inner)?),
            Expr::Compare(comparison, sides) if sides.iter().any(|side| self.is_symbol(side)) => {
                let verb = if *comparison == Comparison::Equal { "is" } else { "is not" };
                format!("{} {verb} {}", self.of_symbol(&sides[0])?, self.of_symbol(&sides[1])?)
            }
            Expr::Reading(Reading::New) => "it has just landed".into(),
            Expr::Reading(Reading::Winning) => "it is part of a win".into(),
            Expr::Reading(Reading::InWin) => "it is part of that win".into(),
            Expr::Reading(Reading::InGiant) => "it is part of a giant".into(),
            Expr::Reading(Reading::FirstCell) => "it is no later cell of a giant".into(),
            Expr::Shows(symbol, cell) => format!(
                "reel {} shows {} in row {}",
                self.of_number(&cell[0])?,
                self.symbol(*symbol),
                self.of_number(&cell[1])?
            ),
            Expr::Compare(Comparison::Equal, sides) if **sides == [Expr::Empty, Expr::Number(Ratio::ZERO)] => {
                "the board is full".into()
            }
            Expr::Compare(comparison, sides) => match (comparison, Self::counts(&sides[0]), sides[1].as_number()) {
                (Comparison::AtLeast, Some(symbols), Some(least)) => {
                    format!("{} or more {} show", number(least), self.any_of(&symbols))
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
            },
            _ => return None,
        })
    }
}
