//! The grammar of expressions, by recursive descent. There is no separate lexer, since `10` or `2B` is a symbol in one
//! place and a number or a mistake in another.

use super::{Arithmetic, Comparison, Expr};
use crate::{Ratio, Symbol, did_you_mean, limits};
use std::ops::Range;

/// What an expression may name.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub symbols: &'a [String],
    pub vars: &'a [String],
    /// Empty if the grid has a mistake of its own.
    pub sure_rows: &'a [u8],
}

pub(crate) struct Mistake {
    pub bytes: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

type Parsed<T> = Result<T, Mistake>;

const READINGS: [(&str, Expr); 4] =
    [("win", Expr::Win), ("drops", Expr::Drops), ("spin", Expr::Spin), ("empty", Expr::Empty)];
const FUNCTIONS: [&str; 8] = ["count", "total", "at", "min", "max", "floor", "if", "nth"];
const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

/// Parses a test, or else a number.
pub(crate) fn parse(text: &str, names: Names, test: bool) -> Parsed<Expr> {
    if text.len() > limits::EXPRESSION_BYTES {
        return Err(mistake(0..text.len(), format!("an expression may have {} characters", limits::EXPRESSION_BYTES)));
    }
    let mut parser = Parser { text, at: 0, depth: 0, names };
    let term = parser.or()?;
    if let Some(next) = parser.rest().chars().next() {
        let unexpected = mistake(parser.at..parser.at + next.len_utf8(), format!("unexpected `{next}`"));
        return Err(match next {
            '=' => unexpected.help("to compare, write `==`"),
            '&' | '|' => unexpected.help("join tests with `and` or `or`"),
            _ => unexpected.help("expressions have + - * /, comparisons, `not`, `and`, `or` and functions"),
        });
    }
    if test { term.test() } else { term.number() }
}

fn mistake(bytes: Range<usize>, message: impl Into<String>) -> Mistake {
    Mistake { bytes, message: message.into(), help: None }
}

impl Mistake {
    fn help(self, help: impl Into<String>) -> Mistake {
        Mistake { help: Some(help.into()), ..self }
    }
}

/// A parsed part, with its type.
#[derive(Clone)]
struct Term {
    kind: Kind,
    bytes: Range<usize>,
}

#[derive(Clone)]
enum Kind {
    Number(Expr),
    Test(Expr),
    /// `at(reel, row)`, which can only be compared.
    Cell(Box<[Expr; 2]>),
    Symbol(Symbol),
}

impl Term {
    fn number(self) -> Parsed<Expr> {
        let help = match self.kind {
            Kind::Number(expr) => return Ok(expr),
            Kind::Test(_) => "this is a test; `if(test, 1, 0)` makes a number of it",
            Kind::Cell(_) => "compare a cell with a symbol, as in `at(1, 2) == S`",
            Kind::Symbol(_) => "this is a symbol; `count(…)` gives the cells that show it",
        };
        Err(mistake(self.bytes, "expected a number").help(help))
    }

    fn test(self) -> Parsed<Expr> {
        match self.kind {
            Kind::Test(expr) => Ok(expr),
            _ => Err(mistake(self.bytes, "expected a test").help("compare it with something, as in `count(S) >= 3`")),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    names: Names<'a>,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn start(&mut self) -> usize {
        self.rest();
        self.at
    }

    fn eat(&mut self, token: &str) -> bool {
        let runs_on = |after: &str| token.ends_with(is_word) && after.starts_with(is_word);
        let found = self.rest().strip_prefix(token).is_some_and(|after| !runs_on(after));
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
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

    fn term(&self, start: usize, kind: Kind) -> Term {
        Term { kind, bytes: start..self.text[..self.at].trim_end().len().max(start) }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(mistake(0..self.text.len(), format!("this is nested more than {} deep", limits::NESTING)));
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn or(&mut self) -> Parsed<Term> {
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
        Ok(self.term(start, Kind::Test(join(terms.into_iter().map(Term::test).collect::<Parsed<_>>()?))))
    }

    fn not(&mut self) -> Parsed<Term> {
        let start = self.start();
        if !self.eat("not") {
            return self.comparison();
        }
        let test = self.nested(Self::not)?.test()?;
        Ok(self.term(start, Kind::Test(Expr::Not(test.into()))))
    }

    /// As in Python, `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self) -> Parsed<Term> {
        let start = self.start();
        let mut left = self.sum()?;
        let mut tests = Vec::new();
        while let Some(&(_, comparison)) = COMPARISONS.iter().find(|(token, _)| self.eat(token)) {
            let symbol_follows = matches!(left.kind, Kind::Cell(_)) && !self.rest().starts_with("at(");
            let right = if symbol_follows {
                let start = self.start();
                let symbol = self.symbol()?;
                self.term(start, Kind::Symbol(symbol))
            } else {
                self.sum()?
            };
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
        Ok(self.term(start, Kind::Test(test)))
    }

    fn compare(&self, comparison: Comparison, left: Term, right: Term) -> Parsed<Expr> {
        let same = match (&left.kind, &right.kind) {
            (Kind::Cell(cell), Kind::Symbol(symbol)) | (Kind::Symbol(symbol), Kind::Cell(cell)) => {
                Expr::Shows(*symbol, cell.clone())
            }
            (Kind::Cell(one), Kind::Cell(other)) => {
                let both = |symbol| Expr::And([one, other].map(|cell| Expr::Shows(symbol, cell.clone())).into());
                Expr::Or((0..self.names.symbols.len() as Symbol).map(both).collect())
            }
            _ => return Ok(Expr::Compare(comparison, [left.number()?, right.number()?].into())),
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
            left = self.term(start, Kind::Number(expr));
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Term> {
        let start = self.start();
        let sign = [("-", Arithmetic::Subtract), ("+", Arithmetic::Add)].into_iter().find(|(sign, _)| self.eat(sign));
        let Some((_, operation)) = sign else { return self.atom() };
        let expr = combine(operation, Expr::Number(Ratio::ZERO), self.nested(Self::signed)?.number()?);
        Ok(self.term(start, Kind::Number(expr)))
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
        } else if let Some(number) = Ratio::parse(word).filter(|_| !word.starts_with('_')) {
            Kind::Number(Expr::Number(number))
        } else if let Some(index) = self.names.vars.iter().position(|name| name == word) {
            Kind::Number(Expr::Var(index))
        } else if let Some((_, reading)) = READINGS.iter().find(|(name, _)| *name == word) {
            Kind::Number(reading.clone())
        } else if let Some(symbol) = self.names.symbols.iter().position(|name| name == word) {
            Kind::Symbol(symbol as Symbol)
        } else if let "true" | "false" = word {
            Kind::Test(Expr::Number(Ratio::whole((word == "true").into())))
        } else if word.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(mistake(bytes, format!("`{word}` is not a number that can be held exactly")));
        } else {
            let known = self.names.vars.iter().map(String::as_str).chain(READINGS.iter().map(|(name, _)| *name));
            let help = format!("{}; a variable is declared under the stage's `vars`", did_you_mean(word, known));
            return Err(mistake(bytes, format!("unknown name `{word}`")).help(help.replace("?; a", "? A")));
        };
        Ok(self.term(start, kind))
    }

    /// A name, or a number with its point, exponent and percent sign.
    fn word(&mut self) -> &'a str {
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

    /// The longest declared name that comes next, whatever characters it has.
    fn symbol(&mut self) -> Parsed<Symbol> {
        let (rest, symbols) = (self.rest(), self.names.symbols);
        let comes_next = |name: &String| rest.strip_prefix(name).is_some_and(|after| !after.starts_with(is_word));
        if let Some((symbol, name)) = symbols.iter().enumerate().filter(|s| comes_next(s.1)).max_by_key(|s| s.1.len()) {
            self.at += name.len();
            return Ok(symbol as Symbol);
        }
        let name = rest.split([',', ')', ' ']).next().unwrap_or("");
        let message = if name.is_empty() { "expected a symbol".into() } else { format!("unknown symbol `{name}`") };
        Err(mistake(self.at..self.at + name.len(), message)
            .help(did_you_mean(name, symbols.iter().map(String::as_str))))
    }

    fn call(&mut self, function: &str, name: Range<usize>) -> Parsed<Kind> {
        if !FUNCTIONS.contains(&function) {
            return Err(mistake(name, format!("unknown function `{function}`")).help(did_you_mean(function, FUNCTIONS)));
        }
        let symbol = if let "count" | "total" = function { Some(self.symbol()?) } else { None };
        let mut arguments = if symbol.is_some() { Vec::new() } else { vec![self.nested(Self::or)?] };
        while self.eat(",") {
            arguments.push(self.nested(Self::or)?);
        }
        self.expect(")")?;
        let numbers = |terms: &[Term]| terms.iter().cloned().map(Term::number).collect::<Parsed<Vec<_>>>();
        let expr = match (function, symbol, &arguments[..]) {
            ("count", Some(symbol), []) => Expr::Count(symbol),
            ("count", Some(symbol), [reel]) => Expr::CountOnReel(symbol, self.place(reel, None)?.into()),
            ("total", Some(symbol), []) => Expr::Total(symbol),
            ("at", _, [reel, row]) => {
                let reel = self.place(reel, None)?;
                let row = self.place(row, Some(&reel))?;
                return Ok(Kind::Cell([reel, row].into()));
            }
            ("min", _, all) => Expr::Min(numbers(all)?),
            ("max", _, all) => Expr::Max(numbers(all)?),
            ("floor", _, [number]) => Expr::Floor(number.clone().number()?.into()),
            ("nth", _, all @ [_, _, ..]) => Expr::Nth(numbers(all)?),
            ("if", _, [test, yes, no]) => {
                let is_test = matches!(yes.kind, Kind::Test(_));
                let branch = if is_test { Term::test } else { Term::number };
                let expr = Expr::If([test.clone().test()?, branch(yes.clone())?, branch(no.clone())?].into());
                return Ok(if is_test { Kind::Test(expr) } else { Kind::Number(expr) });
            }
            _ => {
                let usage = match function {
                    "count" => "count(symbol) or count(symbol, reel)",
                    "total" => "total(symbol)",
                    "at" => "at(reel, row)",
                    "floor" => "floor(number)",
                    "nth" => "nth(index, first, second, …)",
                    _ => "if(test, a, b)",
                };
                let message = format!("wrong number of arguments for `{function}`");
                return Err(mistake(name.start..self.at, message).help(format!("write {usage}")));
            }
        };
        Ok(Kind::Number(expr))
    }

    /// A reel, or a row of the given reel. Where it is a constant, it is checked now.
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

/// Constants are folded, so that `1/3` is a number to whoever inspects the expression.
fn combine(operation: Arithmetic, left: Expr, right: Expr) -> Expr {
    let folded = left.as_number().zip(right.as_number()).and_then(|(left, right)| operation.apply(left, right).ok());
    folded.map_or_else(|| Expr::Arithmetic(operation, [left, right].into()), Expr::Number)
}
