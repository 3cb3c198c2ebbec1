//! A spreadsheet formula, built together with its result.

use super::slopes::Slopes;
use parsheet_model::Ratio;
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
    pub slopes: Slopes,
}

fn name((_, row, column): Address) -> String {
    rust_xlsxwriter::row_col_to_cell(row, column)
}

impl Term {
    pub fn of_text(text: impl Into<String>, value: f64) -> Term {
        Term { text: text.into(), value, binding: 2, at: None, slopes: Slopes::default() }
    }

    /// Says at what rate the term moves with each of its parts.
    pub fn moving_with<'t>(self, parts: impl IntoIterator<Item = (&'t Term, f64)>) -> Term {
        Term { slopes: Slopes::chained(parts.into_iter().map(|(part, rate)| (&part.slopes, rate))), ..self }
    }

    /// Writes an exact number, as a fraction if its digits don't end.
    pub fn of_ratio(number: Ratio) -> Term {
        match number.to_decimal() {
            Some(_) => Term::number(number.to_f64()),
            None => Term::number(number.numerator() as f64) / Term::number(number.denominator() as f64),
        }
    }

    /// Whether the term is just a number or a cell.
    pub fn is_simple(&self) -> bool {
        self.at.is_some() || self.text.parse::<f64>().is_ok()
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
            _ => Term::of_text(format!("SUM({})", Term::range(cells)), cells.iter().map(|cell| cell.value).sum())
                .moving_with(cells.iter().map(|cell| (cell, 1.0))),
        }
    }

    /// Returns the product of these cells, which must be next to each other.
    pub fn product_of(cells: &[Term]) -> Term {
        Term {
            text: format!("PRODUCT({})", Term::range(cells)),
            binding: 2,
            at: None,
            ..cells.iter().cloned().product()
        }
    }

    /// Returns the sum of the `cells` whose `keys` pass a test, which is given as a criterion and as a function.
    pub fn sum_if(keys: &[Term], (criterion, passes): (&str, impl Fn(f64) -> bool), cells: &[Term]) -> Term {
        let kept = || keys.iter().zip(cells).filter(|(key, _)| passes(key.value)).map(|(_, cell)| cell);
        let text = format!("SUMIF({},{criterion},{})", Term::range(keys), Term::range(cells));
        Term::of_text(text, kept().map(|cell| cell.value).sum()).moving_with(kept().map(|cell| (cell, 1.0)))
    }

    /// Returns the cell at a place, counted from 1, in a row of cells.
    pub fn look_up(cells: &[Term], place: Term) -> Term {
        let at = (place.value as usize).clamp(1, cells.len()) - 1;
        let step = cells[(at + 1).min(cells.len() - 1)].value - cells[at.saturating_sub(1)].value;
        Term::of_text(format!("INDEX({},1,{})", Term::range(cells), place.text), cells[at].value)
            .moving_with([(&cells[at], 1.0), (&place, step)])
    }

    pub fn sum_product(one: &[Term], other: &[Term]) -> Term {
        let value = one.iter().zip(other).map(|(one, other)| one.value * other.value).sum();
        Term::of_text(format!("SUMPRODUCT({},{})", Term::range(one), Term::range(other)), value)
            .moving_with(one.iter().zip(other).flat_map(|(one, other)| [(one, other.value), (other, one.value)]))
    }

    /// Returns a call of a spreadsheet function. The caller works out its `value`, which moves as `leading` does.
    pub fn call(function: &str, arguments: &[&Term], (value, leading): (f64, &Term)) -> Term {
        let arguments: Vec<&str> = arguments.iter().map(|term| &*term.text).collect();
        Term::of_text(format!("{function}({})", arguments.join(",")), value).moving_with([(leading, 1.0)])
    }

    pub fn max(terms: &[Term]) -> Term {
        let most = terms.iter().max_by(|one, other| one.value.total_cmp(&other.value)).expect("there is a term");
        if terms.len() == 1 { most.clone() } else { Term::call("MAX", &Vec::from_iter(terms), (most.value, most)) }
    }

    pub fn min(&self, other: &Term) -> Term {
        let least = if other.value <= self.value { other } else { self };
        Term::call("MIN", &[self, other], (least.value, least))
    }

    pub fn sqrt(&self) -> Term {
        Term::call("SQRT", &[self], (self.value.sqrt(), self))
    }

    /// Raises the term to a power. An exponent of 0 is written as the number 1, since a spreadsheet may refuse `0^0`.
    pub fn power(&self, exponent: u32) -> Term {
        match exponent {
            0 => Term::number(1),
            1 => self.clone(),
            _ => Term::of_text(format!("{}^{exponent}", self.within(2)), self.value.powi(exponent as i32))
                .moving_with([(self, f64::from(exponent) * self.value.powi(exponent as i32 - 1))]),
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
        let chosen = if holds { yes } else { no };
        Term::of_text(format!("IF({test},{},{})", yes.text, no.text), chosen.value).moving_with([(chosen, 1.0)])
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
        let rates = match sign {
            '+' => [1.0, 1.0],
            '-' => [1.0, -1.0],
            '*' => [other.value, self.value],
            _ => [1.0 / other.value, -value / other.value],
        };
        let joined = Term::of_text(format!("{}{sign}{right}", self.within(binding)), value);
        Term { binding, ..joined.moving_with([&self, &other].into_iter().zip(rates)) }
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
