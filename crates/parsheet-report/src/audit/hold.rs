//! Hold and win as a Markov chain over the number of cells held, with a row for each number.
//!
//! A row stands for the point at which `h` cells are held and the respin counter is full. With `e` empty cells, a
//! chance `p` that a cell lands, and `R` respins:
//!
//! ```text
//! miss       = (1 − p)^e
//! ends(h)    = miss^R
//! move(h, k) = (1 + miss + … + miss^(R−1)) × C(e, k) × p^k × (1 − p)^(e−k)
//! reached(h) = starts(h) + Σ over g < h of reached(g) × move(g, h − g)
//! ```
//!
//! The chain also carries moments: `reached(h)` times the mean of each count or total that the `finish` rules pay by,
//! and of each product of two that they use. A rule's mean pay is the sum over the rows in which it fires of `ends(h)`
//! times its polynomial in those moments.

use super::rules::{CountScope, is_fixed, is_plain};
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Arithmetic, Expr, HoldStage, StageId, Symbol};

const MOST_CELLS: u32 = 42;
const MOST_RESPINS: u32 = 20;

/// One quantity that a pay reads: a symbol's total if the flag is true, and its count if not.
type Atom = (Symbol, bool);
/// A coefficient times no atom, one atom, or two atoms of different symbols.
type Monomial = (f64, Vec<Atom>);
/// A sum of monomials.
type Polynomial = Vec<Monomial>;

/// Multiplies an expression out. Returns `None` if it isn't such a polynomial, or if a product has over 16 terms.
fn expanded(expr: &Expr) -> Option<Polynomial> {
    Some(match expr {
        Expr::Number(number) => vec![(number.to_f64(), Vec::new())],
        Expr::Count(symbol) => vec![(1.0, vec![(*symbol, false)])],
        Expr::Total(symbol) => vec![(1.0, vec![(*symbol, true)])],
        Expr::Arithmetic(Arithmetic::Add, sides) => [expanded(&sides[0])?, expanded(&sides[1])?].concat(),
        Expr::Arithmetic(Arithmetic::Multiply, sides) => {
            let (left, right) = (expanded(&sides[0])?, expanded(&sides[1])?);
            (left.len() * right.len() <= 16).then_some(())?;
            let product = |((a, one), (b, other)): (&Monomial, &Monomial)| match [&one[..], other].concat() {
                atoms if atoms.len() < 2 || atoms.len() == 2 && atoms[0].0 != atoms[1].0 => Some((a * b, atoms)),
                _ => None,
            };
            let pairs = left.iter().flat_map(|one| right.iter().map(move |other| (one, other)));
            pairs.map(product).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

/// The transitions from one number of held cells.
struct ChainRow {
    /// The chance that nothing more lands before the respins run out.
    ends: Term,
    /// The chance that the next respin to land anything lands each number of cells, indexed by that number.
    moves: Vec<Term>,
    /// The mean amount that one landing cell adds to each atom.
    gains: Vec<Term>,
}

impl Audit<'_> {
    /// Writes the chain, and returns what the stage pays in a round, in bets. Returns `None` if the stage is too large,
    /// or has rules that the chain can't follow.
    ///
    /// Each of `starts` is a held symbol, its count at the start, and the visits per round that start so.
    pub fn hold(&mut self, id: StageId, mode: &str, starts: &[(Symbol, u32, Term)]) -> Option<Term> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let (rules, cells) = (stage.as_hold()?, stage.grid.most_cells());
        let is_even = rules.lands.0.iter().all(|(_, landing)| landing.tables.len() == 1)
            && rules.open.is_none()
            && rules.passing.is_empty();
        let is_small =
            stage.grid.is_fixed() && cells <= MOST_CELLS && rules.respins <= MOST_RESPINS && stage.max_spins.is_none();
        (is_even && is_small && stage.rules().count() == stage.finish.len()).then_some(())?;
        let pays = stage.finish.iter().map(|rule| {
            let mut parts = rule.when.iter().flat_map(|when| when.expr.parts());
            let by_empty = parts.all(|part| *part == Expr::Empty || is_fixed(slot, id, part));
            if is_plain(rule) && rule.play().is_none() && by_empty { expanded(&rule.pay()?.amount.expr) } else { None }
        });
        let pays: Vec<Polynomial> = pays.collect::<Option<_>>()?;
        let of_term =
            |(_, atoms): &Monomial| atoms.iter().map(|&atom| vec![atom]).chain([atoms.clone()]).collect::<Vec<_>>();
        let mut moments: Vec<Vec<Atom>> = pays.iter().flatten().flat_map(of_term).chain([Vec::new()]).collect();
        moments.sort_by_key(|atoms| (atoms.len(), atoms.clone()));
        moments.dedup();
        let atoms: Vec<Atom> =
            moments.iter().filter_map(|atoms| if let [atom] = atoms[..] { Some(atom) } else { None }).collect();
        atoms.iter().all(|atom| usize::from(atom.0) < slot.symbols.len()).then_some(())?;
        let least = starts.iter().map(|start| start.1).min().filter(|&least| rules.lands.at(least).is_some())?;
        let rows = self.moves(id, rules, least, &atoms, mode);

        let atom_name =
            |&(symbol, is_total): &Atom| format!("{}({})", if is_total { "total" } else { "count" }, slot.name(symbol));
        let names = moments
            .iter()
            .skip(1)
            .map(|atoms| format!("… times {}", atoms.iter().map(atom_name).collect::<Vec<_>>().join(" × ")));
        let of_rules = stage.finish.iter().filter_map(|rule| Some(format!("Paid: {}", rule.pay()?.amount.text)));
        let first = ["Cells held", "Starts so", "Comes to so many"].map(String::from);
        let columns = first.into_iter().chain(names).chain(["Ends so".into()]).chain(of_rules);
        self.features.table(format!("The chain of {}, per round of mode {mode}", stage.name), columns);
        let (mut reached, mut paid): (Vec<Vec<Term>>, Vec<Term>) = Default::default();
        for (held, row) in (least..).zip(&rows) {
            self.features.next_row().count(held);
            let starting = || starts.iter().filter(|start| start.1 == held);
            self.features.formula(starting().map(|start| start.2.clone()).sum(), Style::Plain);
            let mut own = Vec::new();
            for moment in &moments {
                let at_start = |(symbol, _, visits): &(Symbol, u32, Term)| match moment[..] {
                    [] => visits.clone(),
                    [(of, is_total)] if of == *symbol => {
                        visits.clone() * Term::number(held) * self.worth((of, is_total), slot.values[usize::from(of)])
                    }
                    _ => Term::number(0),
                };
                let at_start: Term = starting().map(at_start).sum();
                let onwards = reached.iter().zip(&rows).zip(least..).map(|((before, row), from)| {
                    row.moves[(held - from) as usize].clone()
                        * moment_after(
                            moment,
                            held - from,
                            |atoms| before[moments.iter().position(|known| known == atoms).unwrap_or(0)].clone(),
                            |atom| row.gains[atoms.iter().position(|known| *known == atom).unwrap_or(0)].clone(),
                        )
                });
                own.push(self.features.formula(at_start + onwards.sum(), Style::Plain));
            }
            self.features.formula(own[0].clone() * row.ends.clone(), Style::Plain);
            for (index, (rule, pay)) in stage.finish.iter().zip(&pays).enumerate() {
                let fires = rule.when.as_ref().is_none_or(|when| {
                    when.holds(&CountScope { vars: &stage.vars, number: cells - held }).unwrap_or(false)
                });
                let mut term = |(coefficient, atoms): &(f64, Vec<Atom>)| {
                    let factor = if pay.len() == 1 && atoms.is_empty() {
                        self.number(format!("Pay of finish rule {} of {}", index + 1, stage.name), *coefficient)
                    } else {
                        Term::number(*coefficient)
                    };
                    factor * own[moments.iter().position(|known| known == atoms).unwrap_or(0)].clone()
                };
                let mean =
                    if fires { pay.iter().map(&mut term).sum::<Term>() * row.ends.clone() } else { Term::number(0) };
                paid.push(self.features.formula(mean, Style::Plain));
            }
            reached.push(own);
        }
        self.features.line("Full board").chance(reached[reached.len() - 1][0].clone());
        Some(self.features.line("Paid, in bets").formula(Term::sum_of(&paid), Style::Plain))
    }

    /// Returns the mean amount that one cell of the atom's symbol adds to the atom.
    fn worth(&mut self, (symbol, is_total): Atom, values: Option<usize>) -> Term {
        if is_total {
            values.map_or(Term::number(0), |table| self.mean_value(table, self.slot.name(symbol)))
        } else {
            Term::number(1)
        }
    }

    /// Writes the table of transitions, with a row for each number of held cells from `least` to a full board.
    fn moves(&mut self, id: StageId, rules: &HoldStage, least: u32, atoms: &[Atom], mode: &str) -> Vec<ChainRow> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let cells = stage.grid.most_cells();
        let of_atoms = atoms.iter().map(|&(symbol, is_total)| {
            format!("{} of {} in a cell that lands", if is_total { "Value" } else { "Share" }, slot.name(symbol))
        });
        let columns = ["Cells held", "A cell lands", "No cell does", "Nothing more lands"]
            .map(String::from)
            .into_iter()
            .chain(of_atoms);
        self.features.table(
            format!("Respins of {}, for mode {mode}", stage.name),
            columns.chain((least + 1..=cells).map(|to| format!("Next to {to}"))),
        );
        let of_count = |held: u32| {
            let (from, landing) = rules.lands.step(held).expect("the least count has a step");
            let table = &landing.tables[0];
            let names =
                table.entries.iter().map(|entry| entry.map_or("blank", |symbol| slot.name(symbol)).into()).collect();
            let chances =
                self.chances(format!("What lands in {}, from {from} cells held", stage.name), names, &table.weights);
            let chance_of = |such: &dyn Fn(Option<Symbol>) -> bool| {
                let entries = table.entries.iter().zip(&chances).filter(|(entry, _)| such(**entry));
                entries.map(|(_, chance)| chance.clone()).sum::<Term>()
            };
            let worth = |&atom: &Atom| {
                chance_of(&|entry| entry == Some(atom.0)) * self.worth(atom, rules.values[usize::from(atom.0)])
            };
            let worths: Vec<Term> = atoms.iter().map(worth).collect();
            let sheet = self.features.next_row();
            sheet.count(held);
            let lands = sheet.formula(chance_of(&|entry| entry.is_some()), Style::Plain);
            let (stays, empty) = (Term::number(1) - lands.clone(), cells - held);
            let misses = sheet.formula(stays.power(empty), Style::Plain);
            let ends = sheet.formula(misses.power(rules.respins), Style::Plain);
            let gains = worths.iter().map(|worth| sheet.formula(worth.per(&lands), Style::Plain)).collect();
            let tries: Term = (0..rules.respins).map(|before| misses.power(before)).sum();
            sheet.column += (held - least) as u16;
            let moves = (1..=empty)
                .map(|count| sheet.formula(tries.clone() * Term::binomial(count, empty, &lands, &stays), Style::Plain));
            ChainRow { moves: [Term::number(0)].into_iter().chain(moves).collect(), ends, gains }
        };
        (least..=cells).map(of_count).collect()
    }
}

/// Returns a moment after `landed` more cells, from the moments before and each atom's gain per cell.
///
/// With `k` cells, gains `a` and `b` for the atoms `A` and `B`, and `M` for the moments before:
///
/// ```text
/// M'[A]  = M[A] + k a M[1]
/// M'[AB] = M[AB] + k (b M[A] + a M[B]) + k (k − 1) a b M[1]
/// ```
fn moment_after(moment: &[Atom], landed: u32, before: impl Fn(&[Atom]) -> Term, gain: impl Fn(Atom) -> Term) -> Term {
    let count = Term::number(landed);
    match *moment {
        [atom] => before(moment) + count * gain(atom) * before(&[]),
        // One cell can't be of both symbols, so the pairs of landed cells number k (k − 1).
        [one, other] => {
            let crossed = before(&[one]) * gain(other) + before(&[other]) * gain(one);
            before(moment)
                + count * crossed
                + Term::number(landed * (landed - 1)) * gain(one) * gain(other) * before(&[])
        }
        _ => before(moment),
    }
}
