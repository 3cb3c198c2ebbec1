//! Parses the names of symbols in expressions, and the comparisons between them.

use super::parse::{Parsed, Parser, Term, TermKind, combine, is_word, mistake};
use parsheet_model::{Arithmetic, BLANK, Comparison, Expr, FIRST_SYMBOL_VAR, Ratio, Symbol, did_you_mean};

/// Adds the terms up as a balanced tree, so that a long sum isn't a deep one.
pub(super) fn sum(mut terms: Vec<Expr>) -> Expr {
    match terms.len() {
        0 | 1 => terms.pop().unwrap_or(Expr::Number(Ratio::ZERO)),
        count => {
            let rest = terms.split_off(count / 2);
            combine(Arithmetic::Add, sum(terms), sum(rest))
        }
    }
}

fn any_of(mut tests: Vec<Expr>) -> Expr {
    if tests.len() == 1 { tests.remove(0) } else { Expr::Or(tests) }
}

impl Parser<'_> {
    fn all_symbols(&self) -> Vec<Symbol> {
        (0..self.names.symbols.len() as Symbol).collect()
    }

    /// Reads the longest name of a symbol, a group or a variable that holds a symbol, whatever characters it has.
    fn declared_symbols(&mut self) -> Option<Vec<Symbol>> {
        let (rest, names) = (self.rest(), self.names);
        let symbols = names.symbols.iter().zip(0..).map(|(name, symbol)| (&**name, vec![symbol]));
        let groups = names.groups.iter().map(|(name, symbols)| (&**name, symbols.clone()));
        let vars =
            self.var_names().iter().enumerate().filter_map(|(var, name)| Some((&**name, vec![names.vars?.held(var)?])));
        let comes_next = |name: &str| rest.strip_prefix(name).is_some_and(|after| !after.starts_with(is_word));
        let found = symbols.chain(groups).chain(vars).filter(|(name, _)| comes_next(name));
        let (name, symbols) = found.max_by_key(|(name, _)| name.len())?;
        self.at += name.len();
        Some(symbols)
    }

    /// Reads the first argument of `count` and its like, which is a declared name or `any`.
    pub(super) fn symbols(&mut self) -> Parsed<Vec<Symbol>> {
        if let Some(symbols) = self.declared_symbols().or_else(|| self.eat("any").then(|| self.all_symbols())) {
            return Ok(symbols);
        }
        let name = self.rest().split([',', ')', ' ']).next().unwrap_or("");
        let message = if name.is_empty() { "expected a symbol".into() } else { format!("unknown symbol `{name}`") };
        let known = self.names.symbols.iter().chain(self.names.groups.iter().map(|(name, _)| name));
        Err(mistake(self.at..self.at + name.len(), message).help(did_you_mean(name, known.map(String::as_str))))
    }

    /// Parses a term where a symbol is expected, so that `10` can be a symbol's name. A call, a bracket or a known name
    /// of another kind is left to `otherwise`.
    pub(super) fn symbolic(&mut self, otherwise: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        let start = self.start();
        if let Some(symbols) = self.declared_symbols() {
            return Ok(self.term(start, TermKind::Symbols(symbols)));
        }
        let word = self.word();
        let is_known = self.named(word).is_some() || self.rest().starts_with('(');
        self.at = start;
        if is_known {
            return self.nested(otherwise);
        }
        let symbols = self.symbols()?;
        Ok(self.term(start, TermKind::Symbols(symbols)))
    }

    /// Returns the expression for a symbol's index. That is a constant, unless the symbol stands for a variable.
    pub(super) fn index_of(&self, symbol: Symbol) -> Expr {
        let held = if symbol == BLANK { None } else { symbol.checked_sub(FIRST_SYMBOL_VAR) };
        let var = held.and_then(|held| self.names.vars?.symbols.get(usize::from(held)));
        var.map_or(Expr::Number(Ratio::whole(symbol.into())), |&var| Expr::Var(var))
    }

    /// Returns the index of each symbol that a term stands for, or `None` if the term is a number or a test.
    fn indices(&self, kind: &TermKind) -> Option<Vec<Expr>> {
        Some(match kind {
            TermKind::Symbols(symbols) => symbols.iter().map(|&symbol| self.index_of(symbol)).collect(),
            TermKind::Symbol(index) => vec![index.clone()],
            TermKind::Cell(cell) => {
                // A cell's index is BLANK + Σ (s − BLANK) · shows(s), since it shows at most one symbol s.
                let below_blank = |symbol| {
                    let step = Expr::Number(Ratio::whole(i64::from(symbol) - i64::from(BLANK)));
                    combine(Arithmetic::Multiply, step, Expr::Shows(symbol, cell.clone()))
                };
                vec![sum(self.all_symbols().into_iter().map(below_blank).chain([self.index_of(BLANK)]).collect())]
            }
            TermKind::Number(_) | TermKind::Test(_) => return None,
        })
    }

    pub(super) fn one_symbol(&self, term: Term) -> Parsed<Expr> {
        match self.indices(&term.kind) {
            Some(mut indices) if indices.len() == 1 => Ok(indices.remove(0)),
            Some(_) => {
                Err(mistake(term.bytes, "expected one symbol, and this is a group").help("`draw` picks one of them"))
            }
            None => Err(mistake(term.bytes, "expected a symbol")),
        }
    }

    /// Builds the test that two symbols are the same, or that one is in a group. It returns `None` if either side is a
    /// number or a test.
    pub(super) fn same_symbol(&self, left: &TermKind, right: &TermKind) -> Option<Expr> {
        Some(match (left, right) {
            (TermKind::Cell(cell), TermKind::Symbols(symbols)) | (TermKind::Symbols(symbols), TermKind::Cell(cell)) => {
                let shows =
                    |symbols: &[Symbol]| any_of(symbols.iter().map(|&s| Expr::Shows(s, cell.clone())).collect());
                if symbols[..] == [BLANK] { Expr::Not(shows(&self.all_symbols()).into()) } else { shows(symbols) }
            }
            (TermKind::Cell(one), TermKind::Cell(other)) => {
                let both = |symbol| Expr::And([one, other].map(|cell| Expr::Shows(symbol, cell.clone())).into());
                Expr::Or(self.all_symbols().into_iter().map(both).collect())
            }
            _ => {
                let (left, right) = self.indices(left).zip(self.indices(right))?;
                let equal =
                    |one: &Expr, other: &Expr| Expr::Compare(Comparison::Equal, [one.clone(), other.clone()].into());
                any_of(left.iter().flat_map(|one| right.iter().map(move |other| equal(one, other))).collect())
            }
        })
    }
}
