//! Parses the functions of expressions. A function of a group becomes a sum over the group's symbols.

use super::parse::{Parsed, Parser, Term, TermKind, combine, is_word, mistake};
use super::symbols::sum;
use parsheet_model::{
    Arithmetic, BLANK, Expr, FIRST_SYMBOL_VAR, Over, Ratio, Reading, Steps, Symbol, did_you_mean, limits,
};
use std::ops::Range;

/// The name of each function, with the usage that a message shows.
const FUNCTIONS: [(&str, &str); 20] = [
    ("count", "count(symbol) or count(symbol, reel)"),
    ("total", "total(symbol)"),
    ("reels", "reels(symbol)"),
    ("landed", "landed(symbol)"),
    ("at", "at(reel, row)"),
    ("cells", "cells(test)"),
    ("sum", "sum(number)"),
    ("wins", "wins(win rule) or wins(win rule, test)"),
    ("paid", "paid(win rule)"),
    ("hits", "hits(win rule)"),
    ("pays", "pays(win rule, symbol, count)"),
    ("pot", "pot(jackpot)"),
    ("taken", "taken(variable)"),
    ("next", "next(group, symbol)"),
    ("min", "min(a, b, …)"),
    ("max", "max(a, b, …)"),
    ("abs", "abs(number)"),
    ("floor", "floor(number)"),
    ("if", "if(test, a, b)"),
    ("nth", "nth(index, first, second, …)"),
];

/// A first argument that is a name rather than an expression.
enum NameArgument {
    None,
    Symbols(Vec<Symbol>),
    /// A symbol that is worked out in play, such as that of the cell in hand.
    Computed(Expr),
    Index(usize),
}

impl Parser<'_> {
    /// Parses a call whose name and opening bracket have been read. `name` is the place of the function's name.
    pub(super) fn call(&mut self, function: &str, name: Range<usize>) -> Parsed<TermKind> {
        let Some((_, usage)) = FUNCTIONS.iter().find(|(known, _)| *known == function) else {
            let help = did_you_mean(function, FUNCTIONS.map(|(known, _)| known));
            return Err(mistake(name, format!("unknown function `{function}`")).help(help));
        };
        let (names, strings) = (self.names, |all: &'_ [String]| all.to_vec());
        let subject = match function {
            "total" | "next" => NameArgument::Symbols(self.symbols()?),
            "count" | "reels" | "landed" => match self.symbolic(Self::or)? {
                Term { kind: TermKind::Symbols(symbols), bytes } if symbols[..] == [BLANK] => {
                    return Err(
                        mistake(bytes, "a blank is no symbol").help("count blanks with `cells(symbol == blank)`")
                    );
                }
                Term { kind: TermKind::Symbols(symbols), .. } => NameArgument::Symbols(symbols),
                computed => NameArgument::Computed(self.one_symbol(computed)?),
            },
            "paid" | "hits" | "pays" | "wins" => {
                self.one_of("win rule", names.win_rules.iter().map(|rule| rule.0.clone()).collect())?
            }
            "pot" => self.one_of("jackpot", strings(names.jackpots))?,
            "taken" => self.one_of("variable", strings(self.var_names()))?,
            _ => NameArgument::None,
        };
        let mut arguments = if let NameArgument::None = subject { vec![self.nested(Self::or)?] } else { Vec::new() };
        while self.eat(",") {
            let is_symbol = matches!(function, "pays" | "next") && arguments.is_empty();
            arguments.push(if is_symbol { self.symbolic(Self::or) } else { self.nested(Self::or) }?);
        }
        self.expect(")")?;
        let whole = name.start..self.at;
        let kind = match subject {
            NameArgument::Symbols(symbols) => self.of_symbols(function, &symbols, &arguments, whole.clone())?,
            NameArgument::Computed(symbol) => self.of_computed(function, symbol, &arguments, whole.clone())?,
            NameArgument::Index(index) => self.of_name(function, index, &arguments)?.map(TermKind::Number),
            NameArgument::None => self.of_values(function, &arguments)?,
        };
        // Some functions repeat an argument, so nested ones could double again and again.
        if let Some(TermKind::Number(expr) | TermKind::Test(expr) | TermKind::Symbol(expr)) = &kind
            && expr.parts().count() > 100 * limits::EXPRESSION_BYTES
        {
            return Err(mistake(whole, "this expression is too complex"));
        }
        kind.ok_or_else(|| {
            mistake(whole, format!("wrong number of arguments for `{function}`")).help(format!("write {usage}"))
        })
    }

    /// Reads the longest of these names that comes next, and returns its index.
    fn one_of(&mut self, what: &str, names: Vec<String>) -> Parsed<NameArgument> {
        let rest = self.rest();
        let comes_next = |name: &String| rest.strip_prefix(name).is_some_and(|after| !after.starts_with(is_word));
        if let Some((index, name)) =
            names.iter().enumerate().filter(|name| comes_next(name.1)).max_by_key(|name| name.1.len())
        {
            self.at += name.len();
            return Ok(NameArgument::Index(index));
        }
        let name = rest.split([',', ')']).next().unwrap_or("");
        Err(mistake(self.at..self.at + name.len(), format!("unknown {what} `{name}`"))
            .help(did_you_mean(name, names.iter().map(String::as_str))))
    }

    /// Builds a call whose first argument names symbols. It gives `None` if the number of arguments is wrong.
    fn of_symbols(
        &self,
        function: &str,
        symbols: &[Symbol],
        arguments: &[Term],
        whole: Range<usize>,
    ) -> Parsed<Option<TermKind>> {
        let each = |of: &dyn Fn(Symbol) -> Expr| sum(symbols.iter().copied().map(of).collect());
        let on_reel = |reel: &Expr| each(&|symbol| Expr::CountOnReel(symbol, reel.clone().into()));
        Ok(Some(TermKind::Number(match (function, arguments) {
            ("count", []) => each(&Expr::Count),
            ("count", [reel]) => on_reel(&self.place(reel, None)?),
            ("landed", []) => each(&|symbol| Expr::Reading(Reading::Landed(symbol))),
            ("total", []) if symbols.iter().any(|&symbol| symbol >= FIRST_SYMBOL_VAR) => {
                return Err(mistake(whole, "`total` needs a symbol or a group, not a variable")
                    .help("add the values up with `for`"));
            }
            ("total", []) => each(&Expr::Total),
            ("reels", []) => {
                let shows = |reel: u32| Expr::Min(vec![Expr::Number(Ratio::ONE), on_reel(&Expr::Number(reel.into()))]);
                sum((1..=self.names.sure_rows.len() as u32).map(shows).collect())
            }
            ("next", [symbol]) => {
                let successor =
                    |symbol: Symbol| symbols.windows(2).find(|pair| pair[0] == symbol).map_or(symbol, |pair| pair[1]);
                let index = combine(Arithmetic::Add, self.one_symbol(symbol.clone())?, Expr::Number(Ratio::ONE));
                let all = (0..self.names.symbols.len() as Symbol).map(successor).chain([BLANK]);
                return Ok(Some(TermKind::Symbol(Expr::Nth(
                    [index].into_iter().chain(all.map(|s| self.index_of(s))).collect(),
                ))));
            }
            _ => return Ok(None),
        })))
    }

    /// Builds a call on a symbol that is worked out in play, as a choice among the calls on every symbol. A blank comes
    /// after them all, and gives 0.
    fn of_computed(
        &self,
        function: &str,
        symbol: Expr,
        arguments: &[Term],
        whole: Range<usize>,
    ) -> Parsed<Option<TermKind>> {
        let mut parts = vec![combine(Arithmetic::Add, symbol, Expr::Number(Ratio::ONE))];
        for symbol in 0..self.names.symbols.len() as Symbol {
            let Some(TermKind::Number(count)) = self.of_symbols(function, &[symbol], arguments, whole.clone())? else {
                return Ok(None);
            };
            parts.push(count);
        }
        parts.push(Expr::Number(Ratio::ZERO));
        Ok(Some(TermKind::Number(Expr::Nth(parts))))
    }

    /// Builds a call whose first argument names a win rule, a jackpot or a variable. It gives `None` if the number of
    /// arguments is wrong.
    fn of_name(&self, function: &str, index: usize, arguments: &[Term]) -> Parsed<Option<Expr>> {
        Ok(match (function, arguments) {
            ("paid", []) => Some(Expr::Reading(Reading::Paid(index))),
            ("hits", []) => Some(Expr::Reading(Reading::Hits(index))),
            ("wins", []) => Some(Expr::Sum(Over::Wins(index), Expr::Number(Ratio::ONE).into())),
            ("wins", [test]) => Some(Expr::Sum(Over::Wins(index), test.clone().test()?.into())),
            ("pot", []) => Some(Expr::Reading(Reading::Pot(index))),
            ("taken", []) => self.names.vars.map(|vars| Expr::Var(vars.taken(index))),
            ("pays", [symbol, count]) => {
                let rows = self.names.win_rules[index].1.iter().flat_map(|rule| {
                    rule.pays.iter().map(|(symbol, steps)| {
                        let in_bets = steps.0.iter().map(|&(count, pay)| Some((count, pay.mul(rule.unit)?)));
                        Some((*symbol, Steps(in_bets.collect::<Option<_>>()?)))
                    })
                });
                let paytable = rows
                    .collect::<Option<_>>()
                    .ok_or_else(|| mistake(count.bytes.clone(), "these pays are too large"))?;
                Some(Expr::Pays(paytable, [self.one_symbol(symbol.clone())?, count.clone().number()?].into()))
            }
            _ => None,
        })
    }

    /// Builds a call whose arguments are all expressions. It gives `None` if the number of arguments is wrong.
    fn of_values(&self, function: &str, arguments: &[Term]) -> Parsed<Option<TermKind>> {
        let numbers = |terms: &[Term]| terms.iter().cloned().map(Term::number).collect::<Parsed<Vec<_>>>();
        Ok(Some(TermKind::Number(match (function, arguments) {
            ("at", [reel, row]) => {
                let reel = self.place(reel, None)?;
                let row = self.place(row, Some(&reel))?;
                return Ok(Some(TermKind::Cell([reel, row].into())));
            }
            ("cells", [test]) => Expr::Sum(Over::Cells, test.clone().test()?.into()),
            ("sum", [number]) => Expr::Sum(Over::Cells, number.clone().number()?.into()),
            ("min", all) => Expr::Min(numbers(all)?),
            ("max", all) => Expr::Max(numbers(all)?),
            ("abs", [number]) => {
                let number = number.clone().number()?;
                Expr::Max(vec![number.clone(), combine(Arithmetic::Subtract, Expr::Number(Ratio::ZERO), number)])
            }
            ("floor", [number]) => Expr::Floor(number.clone().number()?.into()),
            ("nth", [index, entries @ ..]) if !entries.is_empty() => {
                let index = index.clone().number()?;
                return self.join_branches(entries, |entries| Expr::Nth([vec![index], entries].concat()));
            }
            ("if", [test, branches @ ..]) if branches.len() == 2 => {
                let test = test.clone().test()?;
                return self.join_branches(branches, |both| Expr::If([test, both[0].clone(), both[1].clone()].into()));
            }
            _ => return Ok(None),
        })))
    }

    /// Joins the branches of `if` or `nth`. They must all have the type of the first, which is the result's type too.
    fn join_branches(&self, branches: &[Term], join: impl FnOnce(Vec<Expr>) -> Expr) -> Parsed<Option<TermKind>> {
        let each = |read: &dyn Fn(Term) -> Parsed<Expr>| branches.iter().cloned().map(read).collect::<Parsed<_>>();
        Ok(Some(match branches[0].kind {
            TermKind::Number(_) => TermKind::Number(join(each(&Term::number)?)),
            TermKind::Test(_) => TermKind::Test(join(each(&Term::test)?)),
            _ => TermKind::Symbol(join(each(&|term| self.one_symbol(term))?)),
        }))
    }

    /// Takes a term as a reel, or as a row of the given reel. A constant is checked against the grid at once.
    fn place(&self, term: &Term, of_reel: Option<&Expr>) -> Parsed<Expr> {
        let (expr, sure_rows) = (term.clone().number()?, self.names.sure_rows);
        let (noun, most) = match of_reel.map(Expr::as_number) {
            None => ("reel", Some(sure_rows.len() as u8)),
            Some(Some(reel)) => ("row", sure_rows.get((reel.floor() as usize).wrapping_sub(1)).copied()),
            Some(None) => ("row", sure_rows.iter().copied().max()),
        };
        match (expr.as_number(), most) {
            (Some(place), Some(most @ 1..)) if !place.as_whole().is_some_and(|n| (1..=most.into()).contains(&n)) => {
                let help = format!("{noun}s count from 1, and {most} are sure to exist here");
                Err(mistake(term.bytes.clone(), format!("there may be no {noun} {place}")).help(help))
            }
            _ => Ok(expr),
        }
    }
}
