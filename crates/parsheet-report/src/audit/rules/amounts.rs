//! The expressions of rules in one case: decided exactly, or written as formulas over the inputs.

use super::{Case, Known, Site, fixed};
use crate::audit::{Audit, Term};
use parsheet_model::{Arithmetic, Expr, Ratio, Reading, Scope, Slot, Symbol};

const MOST_TERMS: usize = 16;

/// A quantity of one symbol on the board, of which only the mean is known.
pub(in crate::audit) type Atom = (Symbol, Amount);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::audit) enum Amount {
    Count,
    /// The sum of its values. On a spin's board it is the value of one cell, since the count is known.
    Total,
    /// 1 if no cell shows it, and otherwise 0.
    Absent,
}

/// A sum of terms, each of which is a coefficient times no atom, one atom, or two atoms of different symbols.
pub(in crate::audit) type Polynomial = Vec<(Term, Vec<Atom>)>;

/// All that a case knows, for evaluating an expression.
#[derive(Default)]
pub(in crate::audit) struct KnownBoard<'a> {
    pub vars: &'a [Option<Known>],
    pub count: Option<(Symbol, u32)>,
    pub spin: Option<u32>,
    pub empty: Option<u32>,
}

#[rustfmt::skip]
impl Scope for KnownBoard<'_> {
    fn var(&self, index: usize) -> Ratio { self.vars[index].as_ref().map_or(Ratio::ZERO, |known| known.0) }
    fn count(&self, _: Symbol) -> u32 { self.count.map_or(0, |(_, count)| count) }
    fn empty(&self) -> u32 { self.empty.unwrap_or(0) }
    fn spin(&self) -> u32 { self.spin.unwrap_or(0) }
    fn count_on_reel(&self, _: Symbol, _: usize) -> u32 { 0 }
    fn shows(&self, _: Symbol, _: usize, _: usize) -> bool { false }
    fn total(&self, _: Symbol) -> Option<Ratio> { None }
    fn win(&self) -> Option<Ratio> { None }
    fn drops(&self) -> u32 { 0 }
    fn reading(&self, _: Reading) -> Option<Ratio> { None }
    fn sure_rows(&self) -> &[u8] { &[] }
}

impl KnownBoard<'_> {
    fn of<'c>(site: Site, case: &'c Case) -> KnownBoard<'c> {
        KnownBoard { vars: &case.vars, count: case.count, spin: site.spin, empty: site.empty }
    }

    /// Returns the value of an expression, or `None` if it reads something that isn't known.
    pub fn value(&self, slot: &Slot, expr: &Expr) -> Option<Ratio> {
        let is_known = |part: &Expr| match *part {
            Expr::Var(var) => var >= slot.state.len() && self.vars.get(var).is_some_and(Option::is_some),
            Expr::Count(symbol) => {
                self.count.is_some_and(|known| known.0 == symbol) && usize::from(symbol) < slot.symbols.len()
            }
            Expr::Spin => self.spin.is_some(),
            Expr::Empty => self.empty.is_some(),
            Expr::Reading(_)
            | Expr::Sum(..)
            | Expr::Win
            | Expr::Drops
            | Expr::Total(_)
            | Expr::CountOnReel(..)
            | Expr::Shows(..) => false,
            _ => true,
        };
        expr.parts().all(is_known).then(|| expr.value(self).ok())?
    }
}

fn single(term: Term) -> Polynomial {
    vec![(term, Vec::new())]
}

/// Returns a polynomial as one term, if it has no atoms.
fn without_atoms(polynomial: Polynomial) -> Option<Term> {
    polynomial.into_iter().map(|(term, atoms)| atoms.is_empty().then_some(term)).sum()
}

impl Audit<'_> {
    /// Evaluates an expression that decides which cases there are, and pins the inputs that it reads.
    pub fn decide(&mut self, site: Site, expr: &Expr, case: &Case) -> Option<Ratio> {
        for part in expr.parts() {
            if let Expr::Var(var) = *part {
                self.pin(&case.vars[var].as_ref()?.1);
            }
        }
        KnownBoard::of(site, case).value(self.slot, expr)
    }

    /// Returns the value that `set` gives a variable. Only a copy goes on following the inputs, so that sums which are
    /// equal can be joined.
    pub fn assigned(&mut self, site: Site, expr: &Expr, case: &Case) -> Option<Known> {
        if let Expr::Var(var) = *expr { case.vars[var].clone() } else { self.decide(site, expr, case).map(fixed) }
    }

    /// Returns a number of the rules that the case knows exactly, such as a count of spins. `name` is that of its input.
    pub fn number_in(&mut self, site: Site, (expr, name): (&Expr, &str), case: &Case) -> Option<Known> {
        KnownBoard::of(site, case).value(self.slot, expr).zip(without_atoms(self.amount(site, (expr, name), case)?))
    }

    /// Multiplies an amount out. A number that is the whole amount, or a whole branch of `if` or `nth`, becomes an input
    /// of this name.
    pub fn amount(&mut self, site: Site, (expr, name): (&Expr, &str), case: &Case) -> Option<Polynomial> {
        let stage = &self.slot.stages[site.stage].name;
        let (branches, at) = match expr {
            Expr::Number(number) => return Some(single(self.number(format!("{stage}, {name}"), *number))),
            Expr::If(parts) => (&parts[1..], usize::from(self.decide(site, &parts[0], case)?.is_zero())),
            Expr::Nth(parts) => {
                let index = usize::try_from(self.decide(site, &parts[0], case)?.as_whole()?).ok()?;
                (&parts[1..], index.min(parts.len() - 1).checked_sub(1)?)
            }
            _ => return self.expanded(site, expr, case),
        };
        self.amount(site, (&branches[at], &format!("{name}, branch {}", at + 1)), case)
    }

    fn expanded(&mut self, site: Site, expr: &Expr, case: &Case) -> Option<Polynomial> {
        let is_symbol = |symbol: Symbol| usize::from(symbol) < self.slot.symbols.len();
        Some(match *expr {
            Expr::Var(var) => single(case.vars[var].clone()?.1),
            Expr::Count(symbol) if site.empty.is_some() && is_symbol(symbol) => {
                vec![(Term::number(1), vec![(symbol, Amount::Count)])]
            }
            Expr::Total(symbol) if site.empty.is_some() && is_symbol(symbol) => {
                vec![(Term::number(1), vec![(symbol, Amount::Total)])]
            }
            Expr::Total(symbol) if site.spun.is_some() => {
                vec![(Term::of_ratio(self.decide(site, &Expr::Count(symbol), case)?), vec![(symbol, Amount::Total)])]
            }
            Expr::Reading(Reading::Pot(pot)) => {
                let jackpot = Some(&self.slot.jackpots[pot]).filter(|jackpot| !jackpot.grows())?;
                single(self.number(format!("{}, in bets", self.slot.stages[jackpot.stage].name), jackpot.seed))
            }
            Expr::Arithmetic(operation, ref sides) => {
                let (left, right) = (self.expanded(site, &sides[0], case)?, self.expanded(site, &sides[1], case)?);
                let each = |all: Polynomial, change: &dyn Fn(Term) -> Term| {
                    Vec::from_iter(all.into_iter().map(|(term, atoms)| (change(term), atoms)))
                };
                let terms = match operation {
                    Arithmetic::Add => [left, right].concat(),
                    Arithmetic::Subtract => [left, each(right, &|term| Term::number(0) - term)].concat(),
                    Arithmetic::Divide => {
                        without_atoms(right).map(|divisor| each(left, &|term| term / divisor.clone()))?
                    }
                    Arithmetic::Multiply => product(&left, &right)?,
                };
                without_atoms(terms.clone()).map_or(terms, single)
            }
            // Where no cell adds less than 1, `max(1, x)` is x, and 1 more if there is no such cell.
            Expr::Max(ref parts) if let Some((symbol, amount)) = self.at_least_one(site, parts) => {
                vec![(Term::number(1), vec![(symbol, amount)]), (Term::number(1), vec![(symbol, Amount::Absent)])]
            }
            Expr::Min(ref parts) | Expr::Max(ref parts) => {
                let terms: Vec<Term> =
                    parts.iter().map(|part| without_atoms(self.expanded(site, part, case)?)).collect::<Option<_>>()?;
                single(if let Expr::Max(_) = expr {
                    Term::max(&terms)
                } else {
                    terms.into_iter().reduce(|one, other| one.min(&other))?
                })
            }
            _ => single(Term::of_ratio(self.decide(site, expr, case)?)),
        })
    }

    /// Returns the atom of `max(1, total(X))` or `max(1, count(X))` in hold and win, if no cell adds less than 1 to it.
    fn at_least_one(&self, site: Site, parts: &[Expr]) -> Option<Atom> {
        let (hold, one) =
            (self.slot.stages[site.stage].as_hold().filter(|_| site.empty.is_some())?, Expr::Number(Ratio::ONE));
        let (symbol, amount) =
            match parts.iter().find(|part| **part != one).filter(|_| parts.len() == 2 && parts.contains(&one))? {
                Expr::Count(symbol) => (*symbol, Amount::Count),
                Expr::Total(symbol) => (*symbol, Amount::Total),
                _ => return None,
            };
        let tables = [hold.values.get(usize::from(symbol))?, &self.slot.values[usize::from(symbol)]];
        let mut values = tables.into_iter().flatten().flat_map(|&table| &self.slot.tables[table].entries);
        (amount == Amount::Count || values.all(|value| value.amount >= Ratio::ONE)).then_some((symbol, amount))
    }

    /// Names an atom, which is of a spin's board if it `is_spun`.
    pub fn atom_name(&self, (symbol, amount): Atom, is_spun: bool) -> String {
        let what = match amount {
            _ if is_spun => "the mean value of",
            Amount::Count => "the count of",
            Amount::Total => "the total of",
            Amount::Absent => "1 if there is no",
        };
        format!("{what} {}", self.slot.name(symbol))
    }
}

fn product(left: &Polynomial, right: &Polynomial) -> Option<Polynomial> {
    let pairs = left.iter().flat_map(|one| right.iter().map(move |other| (one, other)));
    let terms = pairs.map(|((a, one), (b, other))| {
        let mut atoms = [&one[..], other].concat();
        atoms.sort_unstable();
        (atoms.len() < 2 || atoms.len() == 2 && atoms[0].0 != atoms[1].0).then(|| (a.clone() * b.clone(), atoms))
    });
    terms.collect::<Option<Polynomial>>().filter(|terms| terms.len() <= MOST_TERMS)
}
