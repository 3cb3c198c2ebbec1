//! A spreadsheet formula, built together with its result.

use std::ops::{Add, Div, Mul, Sub};

/// A sheet's name, and a row and a column that are counted from 0.
pub(crate) type Address = (&'static str, u32, u16);

/// The text of a formula, and its value. Arithmetic on terms builds both at once.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub text: String,
    pub value: f64,
    /// How tightly the formula binds: 0 for a sum, 1 for a product, and 2 for what needs no brackets.
    binding: u8,
    /// The cell's address, if the formula is nothing but a reference to a cell.
    pub at: Option<Address>,
}

fn name((_, row, column): Address) -> String {
    rust_xlsxwriter::row_col_to_cell(row, column)
}

impl Term {
    pub fn of_text(text: impl Into<String>, value: f64) -> Term {
        Term { text: text.into(), value, binding: 2, at: None }
    }

    pub fn number(value: impl Into<f64>) -> Term {
        let value = value.into();
        Term { binding: if value < 0.0 { 0 } else { 2 }, ..Term::of_text(value.to_string(), value) }
    }

    pub fn cell(at: Address, value: f64) -> Term {
        Term { at: Some(at), ..Term::of_text(format!("{}!{}", at.0, name(at)), value) }
    }

    /// Returns the text of the range from the first of these cells to the last.
    pub fn range(cells: &[Term]) -> String {
        let [first, last] = [&cells[0], &cells[cells.len() - 1]].map(|cell| cell.at.expect("a range is of cells"));
        format!("{}!{}:{}", first.0, name(first), name(last))
    }

    /// Returns the sum of these cells, which must be next to each other.
    pub fn sum_of(cells: &[Term]) -> Term {
        match cells {
            [] | [_] => cells.iter().cloned().sum(),
            _ => Term::of_text(format!("SUM({})", Term::range(cells)), cells.iter().map(|cell| cell.value).sum()),
        }
    }

    pub fn sum_product(one: &[Term], other: &[Term]) -> Term {
        let value = one.iter().zip(other).map(|(one, other)| one.value * other.value).sum();
        Term::of_text(format!("SUMPRODUCT({},{})", Term::range(one), Term::range(other)), value)
    }

    /// Returns a call of a spreadsheet function. The caller works out its `value`.
    pub fn call(function: &str, arguments: &[&Term], value: f64) -> Term {
        Term::of_text(
            format!("{function}({})", arguments.iter().map(|term| &*term.text).collect::<Vec<_>>().join(",")),
            value,
        )
    }

    pub fn max(terms: &[Term]) -> Term {
        let most = terms.iter().map(|term| term.value).fold(f64::MIN, f64::max);
        if let [only] = terms { only.clone() } else { Term::call("MAX", &Vec::from_iter(terms), most) }
    }

    pub fn min(&self, other: &Term) -> Term {
        Term::call("MIN", &[self, other], self.value.min(other.value))
    }

    pub fn sqrt(&self) -> Term {
        Term::call("SQRT", &[self], self.value.sqrt())
    }

    /// Raises the term to a power. An exponent of 0 is written as the number 1, since a spreadsheet may refuse `0^0`.
    pub fn power(&self, exponent: u32) -> Term {
        match exponent {
            0 => Term::number(1),
            1 => self.clone(),
            _ => Term::of_text(format!("{}^{exponent}", self.within(2)), self.value.powi(exponent as i32)),
        }
    }

    /// Returns `C(trials, count) × hit^count × miss^(trials − count)`. The two chances need not add up to 1.
    pub fn binomial(count: u32, trials: u32, hit: &Term, miss: &Term) -> Term {
        let ways = (0..count).fold(1.0, |ways, taken| ways * f64::from(trials - taken) / f64::from(taken + 1));
        let ways = if count == 0 || count == trials {
            Term::number(1)
        } else {
            Term::of_text(format!("COMBIN({trials},{count})"), ways)
        };
        ways * hit.power(count) * miss.power(trials - count)
    }

    /// Returns an `IF` formula. `test` is the text of its condition, and `holds` is that condition's value.
    pub fn choose(test: String, holds: bool, yes: &Term, no: &Term) -> Term {
        Term::of_text(format!("IF({test},{},{})", yes.text, no.text), if holds { yes.value } else { no.value })
    }

    /// Divides by `whole`, and gives 0 unless `whole` is above 0.
    pub fn per(&self, whole: &Term) -> Term {
        Term::choose(format!("{}>0", whole.text), whole.value > 0.0, &(self.clone() / whole.clone()), &Term::number(0))
    }

    /// Returns the text, in brackets if the formula binds less tightly than `binding`.
    fn within(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }

    fn join(self, sign: char, other: Term, binding: u8, value: f64) -> Term {
        let right = other.within(binding + u8::from(matches!(sign, '-' | '/')));
        Term { text: format!("{}{sign}{right}", self.within(binding)), value, binding, at: None }
    }
}

impl Add for Term {
    type Output = Term;

    fn add(self, other: Term) -> Term {
        match (&*self.text, &*other.text, self.value + other.value) {
            ("0", ..) => other,
            (_, "0", _) => self,
            (.., value) => self.join('+', other, 0, value),
        }
    }
}

impl Sub for Term {
    type Output = Term;

    fn sub(self, other: Term) -> Term {
        let value = self.value - other.value;
        if other.text == "0" { self } else { self.join('-', other, 0, value) }
    }
}

impl Mul for Term {
    type Output = Term;

    fn mul(self, other: Term) -> Term {
        match (&*self.text, &*other.text, self.value * other.value) {
            ("1", ..) | (_, "0", _) => other,
            (_, "1", _) | ("0", ..) => self,
            (.., value) => self.join('*', other, 1, value),
        }
    }
}

impl Div for Term {
    type Output = Term;

    fn div(self, other: Term) -> Term {
        let value = self.value / other.value;
        if other.text == "1" { self } else { self.join('/', other, 1, value) }
    }
}

impl std::iter::Sum for Term {
    fn sum<I: Iterator<Item = Term>>(terms: I) -> Term {
        terms.fold(Term::number(0), Term::add)
    }
}

impl std::iter::Product for Term {
    fn product<I: Iterator<Item = Term>>(terms: I) -> Term {
        terms.fold(Term::number(1), Term::mul)
    }
}
