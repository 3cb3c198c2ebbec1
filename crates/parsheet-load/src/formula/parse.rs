//! Parses expressions by recursive descent. There is no separate lexer, since `10` or `2B` is a symbol in one place and
//! a number or a mistake in another.
//!
//! From the loosest binding to the tightest, the levels are `or`, `and`, `not`, `comparison`, `sum`, `product`,
//! `signed` and `atom`.

use parsheet_model::{
    Arithmetic, BLANK, Comparison, Expr, FIRST_SYMBOL_VAR, Ratio, Reading, Symbol, WinRule, did_you_mean, limits,
};
use std::{cell::RefCell, ops::Range};

/// What an expression may name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Names<'a> {
    pub symbols: &'a [String],
    pub groups: &'a [(String, Vec<Symbol>)],
    pub parameters: &'a [(String, Ratio)],
    pub vars: Option<&'a Vars>,
    /// The win rules with their names. A rule that has a mistake is `None`.
    pub win_rules: &'a [(String, Option<WinRule>)],
    pub jackpots: &'a [String],
    /// The least height of each reel. The list is empty if the grid has a mistake of its own.
    pub sure_rows: &'a [u8],
}

/// A stage's variables.
#[derive(Default)]
pub(crate) struct Vars {
    pub names: Vec<String>,
    /// The indices of the variables that hold a symbol.
    pub symbols: Vec<usize>,
    /// The purpose of each unnamed variable. These variables follow the named ones.
    pub unnamed: RefCell<Vec<String>>,
}

impl Vars {
    /// Reserves `count` unnamed variables for this purpose, unless it has them, and returns the index of the first.
    pub fn unnamed(&self, purpose: &str, count: usize) -> usize {
        let mut unnamed = self.unnamed.borrow_mut();
        let first = unnamed.iter().position(|known| known == purpose).unwrap_or(unnamed.len());
        let length = unnamed.len().max(first + count);
        unnamed.resize(length, purpose.into());
        self.names.len() + first
    }

    /// Returns the index of the unnamed variable that `taken(var)` reads.
    pub fn taken(&self, var: usize) -> usize {
        self.unnamed(&format!("taken {var}"), 1)
    }

    /// Returns the symbol that stands for a variable, or `None` if the variable doesn't hold a symbol.
    pub fn held(&self, var: usize) -> Option<Symbol> {
        let place = self.symbols.iter().take(limits::SYMBOL_VARS).position(|&known| known == var)?;
        Some(FIRST_SYMBOL_VAR + place as Symbol)
    }
}

/// The type of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type {
    Number,
    Test,
    Symbol,
}

/// A mistake in an expression. Its bytes count from the start of the expression's text.
pub(crate) struct Mistake {
    pub bytes: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

pub(super) type Parsed<T> = Result<T, Mistake>;

const READINGS: [(&str, Expr); 4] =
    [("win", Expr::Win), ("drops", Expr::Drops), ("spin", Expr::Spin), ("empty", Expr::Empty)];
/// The other built-in names. A name that the model declares hides any of these.
const MORE_READINGS: [(&str, Reading, Type); 18] = [
    ("round_win", Reading::RoundWin, Type::Number),
    ("respins", Reading::Respins, Type::Number),
    ("reel", Reading::Reel, Type::Number),
    ("row", Reading::Row, Type::Number),
    ("symbol", Reading::Symbol, Type::Symbol),
    ("value", Reading::Value, Type::Number),
    ("mark", Reading::Mark, Type::Number),
    ("new", Reading::New, Type::Test),
    ("winning", Reading::Winning, Type::Test),
    ("size", Reading::Size, Type::Number),
    ("in_giant", Reading::InGiant, Type::Test),
    ("first_cell", Reading::FirstCell, Type::Test),
    ("in_win", Reading::InWin, Type::Test),
    ("win_symbol", Reading::WinSymbol, Type::Symbol),
    ("win_count", Reading::WinCount, Type::Number),
    ("win_ways", Reading::WinWays, Type::Number),
    ("win_line", Reading::WinLine, Type::Number),
    ("win_pay", Reading::WinPay, Type::Number),
];
const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

pub(crate) fn parse(text: &str, names: Names, wanted: Type) -> Parsed<Expr> {
    if text.len() > limits::EXPRESSION_BYTES {
        return Err(mistake(0..text.len(), format!("an expression may have {} characters", limits::EXPRESSION_BYTES)));
    }
    let mut parser = Parser { text, at: 0, depth: 0, names };
    let term = if wanted == Type::Symbol { parser.symbolic(Parser::or) } else { parser.or() }?;
    if let Some(next) = parser.rest().chars().next() {
        let unexpected = mistake(parser.at..parser.at + next.len_utf8(), format!("unexpected `{next}`"));
        return Err(match next {
            '=' => unexpected.help("to compare, write `==`"),
            '&' | '|' => unexpected.help("join tests with `and` or `or`"),
            _ => unexpected.help("expressions have + - * /, comparisons, `not`, `and`, `or` and functions"),
        });
    }
    match wanted {
        Type::Number => term.number(),
        Type::Test => term.test(),
        Type::Symbol => parser.one_symbol(term),
    }
}

pub(super) fn mistake(bytes: Range<usize>, message: impl Into<String>) -> Mistake {
    Mistake { bytes, message: message.into(), help: None }
}

impl Mistake {
    pub(super) fn help(self, help: impl Into<String>) -> Mistake {
        Mistake { help: Some(help.into()), ..self }
    }
}

/// A parsed part of an expression, with its type and its place in the text.
#[derive(Clone)]
pub(super) struct Term {
    pub kind: TermKind,
    pub bytes: Range<usize>,
}

#[derive(Clone)]
pub(super) enum TermKind {
    Number(Expr),
    Test(Expr),
    /// The cell `at(reel, row)`.
    Cell(Box<[Expr; 2]>),
    /// A symbol, a variable that holds one, or a group.
    Symbols(Vec<Symbol>),
    /// A symbol that an expression works out.
    Symbol(Expr),
}

impl Term {
    pub fn number(self) -> Parsed<Expr> {
        let help = match self.kind {
            TermKind::Number(expr) => return Ok(expr),
            TermKind::Test(_) => "this is a test; `if(test, 1, 0)` makes a number of it",
            TermKind::Cell(_) => "compare a cell with a symbol, as in `at(1, 2) == S`",
            TermKind::Symbols(_) | TermKind::Symbol(_) => "this is a symbol; `count(…)` gives the cells that show it",
        };
        Err(mistake(self.bytes, "expected a number").help(help))
    }

    pub fn test(self) -> Parsed<Expr> {
        match self.kind {
            TermKind::Test(expr) => Ok(expr),
            _ => Err(mistake(self.bytes, "expected a test").help("compare it with something, as in `count(S) >= 3`")),
        }
    }
}

pub(super) struct Parser<'a> {
    text: &'a str,
    pub at: usize,
    depth: usize,
    pub names: Names<'a>,
}

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    /// Skips white space, and returns the text that is still to be read.
    pub fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Skips white space, and returns the offset at which the next token starts.
    pub fn start(&mut self) -> usize {
        self.rest();
        self.at
    }

    /// Reads `token` if it comes next, and says whether it did. The start of a longer word doesn't match.
    pub fn eat(&mut self, token: &str) -> bool {
        let runs_on = |after: &str| token.ends_with(is_word) && after.starts_with(is_word);
        let found = self.rest().strip_prefix(token).is_some_and(|after| !runs_on(after));
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            return Ok(());
        }
        let missing = mistake(self.at..self.at, format!("expected `{token}`"));
        Err(if self.at == self.text.len() {
            missing.help("inside YAML's `{ }`, a comma ends the value: put the expression in quotes")
        } else {
            missing
        })
    }

    pub fn term(&self, start: usize, kind: TermKind) -> Term {
        Term { kind, bytes: start..self.text[..self.at].trim_end().len().max(start) }
    }

    /// Runs `parse` one level deeper, and refuses an expression that is nested too deep.
    pub fn nested(&mut self, parse: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(mistake(0..self.text.len(), format!("this is nested more than {} deep", limits::NESTING)));
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    pub fn or(&mut self) -> Parsed<Term> {
        self.joined("or", Self::and, Expr::Or)
    }

    fn and(&mut self) -> Parsed<Term> {
        self.joined("and", Self::not, Expr::And)
    }

    fn joined(&mut self, word: &str, part: fn(&mut Self) -> Parsed<Term>, join: fn(Vec<Expr>) -> Expr) -> Parsed<Term> {
        let mut terms = vec![part(self)?];
        while self.eat(word) {
            terms.push(part(self)?);
        }
        if terms.len() == 1 {
            return Ok(terms.remove(0));
        }
        let start = terms[0].bytes.start;
        Ok(self.term(start, TermKind::Test(join(terms.into_iter().map(Term::test).collect::<Parsed<_>>()?))))
    }

    fn not(&mut self) -> Parsed<Term> {
        let start = self.start();
        if !self.eat("not") {
            return self.comparison();
        }
        let test = self.nested(Self::not)?.test()?;
        Ok(self.term(start, TermKind::Test(Expr::Not(test.into()))))
    }

    /// As in Python, `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self) -> Parsed<Term> {
        let start = self.start();
        let mut left = self.sum()?;
        let mut tests = Vec::new();
        while let Some(&(_, comparison)) = COMPARISONS.iter().find(|(token, _)| self.eat(token)) {
            let is_number = matches!(left.kind, TermKind::Number(_) | TermKind::Test(_));
            let right = if is_number { self.sum() } else { self.symbolic(Self::sum) }?;
            tests.push(self.compare(comparison, left, right.clone())?);
            left = right;
        }
        let test = match tests.len() {
            0 => return Ok(left),
            1 => tests.remove(0),
            _ => Expr::And(tests),
        };
        // Chains repeat their middle terms, so nested ones could double again and again.
        if test.parts().count() > 100 * limits::EXPRESSION_BYTES {
            return Err(mistake(0..self.text.len(), "this expression is too complex"));
        }
        Ok(self.term(start, TermKind::Test(test)))
    }

    fn compare(&self, comparison: Comparison, left: Term, right: Term) -> Parsed<Expr> {
        let Some(same) = self.same_symbol(&left.kind, &right.kind) else {
            return Ok(Expr::Compare(comparison, [left.number()?, right.number()?].into()));
        };
        match comparison {
            Comparison::Equal => Ok(same),
            Comparison::NotEqual => Ok(Expr::Not(same.into())),
            _ => Err(mistake(left.bytes.start..right.bytes.end, "symbols can only be compared with `==` or `!=`")),
        }
    }

    fn sum(&mut self) -> Parsed<Term> {
        self.arithmetic([("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Term> {
        self.arithmetic([("*", Arithmetic::Multiply), ("/", Arithmetic::Divide)], Self::signed)
    }

    fn arithmetic(&mut self, signs: [(&str, Arithmetic); 2], part: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        let mut left = part(self)?;
        while let Some(&(_, operation)) = signs.iter().find(|(sign, _)| self.eat(sign)) {
            let start = left.bytes.start;
            let expr = combine(operation, left.number()?, part(self)?.number()?);
            left = self.term(start, TermKind::Number(expr));
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Term> {
        let start = self.start();
        let sign = [("-", Arithmetic::Subtract), ("+", Arithmetic::Add)].into_iter().find(|(sign, _)| self.eat(sign));
        let Some((_, operation)) = sign else { return self.atom() };
        let expr = combine(operation, Expr::Number(Ratio::ZERO), self.nested(Self::signed)?.number()?);
        Ok(self.term(start, TermKind::Number(expr)))
    }

    fn atom(&mut self) -> Parsed<Term> {
        let start = self.start();
        if self.eat("(") {
            let inner = self.nested(Self::or)?;
            self.expect(")")?;
            return Ok(self.term(start, inner.kind));
        }
        let word = self.word();
        let bytes = start..self.at;
        let kind = if word.is_empty() {
            return Err(mistake(bytes, "expected a number, a name or `(`"));
        } else if self.eat("(") {
            self.call(word, bytes)?
        } else if !word.starts_with('_')
            && let Some(number) = Ratio::parse(word)
        {
            TermKind::Number(Expr::Number(number))
        } else if let Some(kind) = self.named(word) {
            kind
        } else if let "true" | "false" = word {
            TermKind::Test(Expr::Number(Ratio::whole((word == "true").into())))
        } else if word.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(mistake(bytes, format!("`{word}` is not a number that can be held exactly")));
        } else {
            let declared = self.var_names().iter().chain(self.names.parameters.iter().map(|(name, _)| name));
            let known = declared.map(String::as_str).chain(READINGS.iter().map(|(name, _)| *name));
            let help = format!("{}; a variable is declared under the stage's `vars`", did_you_mean(word, known));
            return Err(mistake(bytes, format!("unknown name `{word}`")).help(help.replace("?; a", "? A")));
        };
        Ok(self.term(start, kind))
    }

    pub fn var_names(&self) -> &'a [String] {
        self.names.vars.map_or(&[], |vars| &vars.names)
    }

    /// Returns what a name stands for, or `None` if it is unknown.
    pub fn named(&self, word: &str) -> Option<TermKind> {
        let names = self.names;
        Some(if let Some(var) = self.var_names().iter().position(|name| name == word) {
            names.vars?.held(var).map_or(TermKind::Number(Expr::Var(var)), |held| TermKind::Symbols(vec![held]))
        } else if let Some((_, number)) = names.parameters.iter().find(|(name, _)| name == word) {
            TermKind::Number(Expr::Number(*number))
        } else if let Some((_, symbols)) = names.groups.iter().find(|(name, _)| name == word) {
            TermKind::Symbols(symbols.clone())
        } else if let Some((_, reading)) = READINGS.iter().find(|(name, _)| *name == word) {
            TermKind::Number(reading.clone())
        } else if let Some(symbol) = names.symbols.iter().position(|name| name == word) {
            TermKind::Symbols(vec![symbol as Symbol])
        } else if word == "blank" {
            TermKind::Symbols(vec![BLANK])
        } else {
            match *MORE_READINGS.iter().find(|(name, ..)| *name == word)? {
                (_, reading, Type::Number) => TermKind::Number(Expr::Reading(reading)),
                (_, reading, Type::Test) => TermKind::Test(Expr::Reading(reading)),
                (_, reading, Type::Symbol) => TermKind::Symbol(Expr::Reading(reading)),
            }
        })
    }

    /// Reads a name, or a number with its point, exponent and percent sign.
    pub fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let numeric = rest.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let belongs = |at: usize, character: char| {
            let exponent_sign = "+-".contains(character) && rest[..at].ends_with(['e', 'E']);
            is_word(character) || numeric && (".%".contains(character) || exponent_sign)
        };
        let length =
            rest.char_indices().find(|&(at, character)| !belongs(at, character)).map_or(rest.len(), |end| end.0);
        self.at += length;
        &rest[..length]
    }
}

/// Builds an arithmetic expression. Constants are folded, so that `1/3` is a number to whoever inspects the result.
pub(super) fn combine(operation: Arithmetic, left: Expr, right: Expr) -> Expr {
    let folded = left.as_number().zip(right.as_number()).and_then(|(left, right)| operation.apply(left, right).ok());
    folded.map_or_else(|| Expr::Arithmetic(operation, [left, right].into()), Expr::Number)
}
