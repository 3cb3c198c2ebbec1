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

use super::rules::{Amount, Arrival, Atom, Case, Effect, Site, Variables};
use super::visits::{Visits, variables_read};
use super::{Audit, Term};
use crate::number::Style;
use indexmap::IndexMap;
use parsheet_model::{Expr, HoldStage, Rule, StageId, Symbol, nested};
use std::rc::Rc;

const MOST_CELLS: u32 = 42;
const MOST_RESPINS: u32 = 20;

/// Visits that start with so many cells of one symbol held, and their mean number in a round.
type Start = (Symbol, u32, Term);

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
    /// Adds these visits of a hold and win stage. Returns `None` if it is too large, or has rules that the chain can't
    /// follow.
    pub fn hold_visits(&mut self, id: StageId, arrivals: &[Arrival], visits: &mut Visits) -> Option<()> {
        let (stage, rules) = (&self.slot.stages[id], self.slot.stages[id].as_hold()?);
        let is_even =
            rules.lands.0.iter().all(|(_, landing)| matches!(&landing.tables[..], [only] if !only.weights.vary()));
        let is_small = stage.grid.is_fixed() && stage.grid.most_cells() <= MOST_CELLS && rules.respins <= MOST_RESPINS;
        let is_plain = stage.max_spins.is_none()
            && stage.each_spin.is_empty()
            && stage.before_spin.is_empty()
            && !stage.recounts();
        (is_even && is_small && is_plain && !nested(&stage.start).any(Rule::ends)).then_some(())?;
        // Visits with the same variables share a chain.
        let mut chains: IndexMap<String, (Case, Vec<Start>)> = IndexMap::new();
        for arrival in arrivals {
            let ((symbol, held), opening) = (arrival.count?, self.opening(arrival));
            let start = self.list_from(id, "start", &opening, Some(0))?;
            visits.add(&start, &arrival.times);
            for case in &start.cases {
                let (_, starts) = chains.entry(case.vars_key()).or_insert((Case::with(case.vars.clone()), Vec::new()));
                starts.push((symbol, held, arrival.times.clone() * case.chance.clone()));
            }
        }
        chains.values().try_for_each(|(case, starts)| self.hold_chain(id, case, starts, visits))
    }

    /// Works out what the `finish` rules pay and play with so many cells empty.
    fn hold_finish(&mut self, id: StageId, case: &Case, empty: u32) -> Option<Effect> {
        let stage = &self.slot.stages[id];
        let (mut effect, mut rules) = (Effect::default(), &stage.finish[..]);
        let [at_end, _] = variables_read(stage);
        let reads_empty = |rules: &[Rule]| {
            nested(rules).flat_map(Rule::formulas).any(|formula| formula.expr.parts().any(|part| *part == Expr::Empty))
        };
        // The first rules, if they don't read `empty`, are the same for every row. They are written once.
        let shared = (0..=rules.len()).rfind(|&count| !reads_empty(&rules[..count])).unwrap_or(0);
        let later = super::rules::read_before(&rules[shared..], &Variables::new(), &at_end);
        let (title, key) = (
            self.step_title(id, "The finish of", case, None),
            format!("hold {} {}", self.stage_key(id), case.vars_key()),
        );
        let site = Site {
            stage: id,
            title: &title,
            key: "finish",
            spun: None,
            spin: None,
            empty: Some(empty),
            at_end: &at_end,
            skipped: 0,
        };
        let (first, cases) = self.once(key.clone(), |audit| {
            let mut effect = Effect::default();
            let cases = audit.run(site, &rules[..shared], vec![case.clone()], &later, &mut effect)?;
            Some((effect, cases))
        })?;
        rules = &rules[shared..];
        self.once(format!("{key} {empty}"), |audit| {
            let title = format!("{title}, with {empty} cells empty");
            effect.clone_from(&first);
            audit
                .run(Site { title: &title, skipped: shared, ..site }, rules, cases, &Variables::new(), &mut effect)
                .and(Some(effect))
        })
    }

    /// Writes the chain of the visits that have the variables of one case.
    fn hold_chain(&mut self, id: StageId, case: &Case, starts: &[Start], visits: &mut Visits) -> Option<()> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let (rules, cells) = (stage.as_hold()?, stage.grid.most_cells());
        let least = starts.iter().map(|start| start.1).min().filter(|&least| rules.lands.at(least).is_some())?;
        let effects: Vec<Effect> =
            (least..=cells).map(|held| self.hold_finish(id, case, cells - held)).collect::<Option<_>>()?;
        let products = effects.iter().flat_map(|effect| &effect.paid).map(|(_, atoms)| atoms);
        let of_product =
            |atoms: &Vec<Atom>| Vec::from_iter(atoms.iter().map(|&atom| vec![atom]).chain([atoms.clone()]));
        let mut moments: Vec<Vec<Atom>> = products.flat_map(of_product).chain([Vec::new()]).collect();
        moments.sort_by_key(|atoms| (atoms.len(), atoms.clone()));
        moments.dedup();
        let atoms: Vec<Atom> =
            moments.iter().filter_map(|atoms| if let [atom] = atoms[..] { Some(atom) } else { None }).collect();
        let values =
            Vec::from_iter(atoms.iter().map(|atom| rules.values[usize::from(atom.0)].map(|table| &slot.tables[table])));
        let key = format!("respins {} {:?} {} {values:?} {least} {atoms:?}", stage.name, rules.lands, rules.respins);
        let rows: Rc<[ChainRow]> = self.once(key, |audit| audit.moves(id, rules, least, &atoms).into());

        let atom_name = |&atom: &Atom| self.atom_name(atom, false);
        let names = Vec::from_iter(
            moments
                .iter()
                .skip(1)
                .map(|atoms| format!("… times {}", Vec::from_iter(atoms.iter().map(atom_name)).join(" × "))),
        );
        let first = ["Cells held", "Triggers with so many", "Reaches so many"].map(String::from);
        let columns = first.into_iter().chain(names).chain(["Ends with so many", "Paid, in bets"].map(String::from));
        let title = format!("{}, per round of mode {}", self.step_title(id, "The chain of", case, None), self.mode);
        self.features.table(title, columns);
        let (mut reached, mut paid): (Vec<Vec<Term>>, Vec<Term>) = Default::default();
        for ((held, row), effect) in (least..).zip(&*rows).zip(effects) {
            self.features.next_row().count(held);
            let starting = || starts.iter().filter(|start| start.1 == held);
            self.features.formula(starting().map(|start| start.2.clone()).sum(), Style::Plain);
            let mut own = Vec::new();
            for moment in &moments {
                let at_start = |(symbol, _, visits): &Start| {
                    let factor = |&atom: &Atom| match atom {
                        (of, Amount::Absent) => Term::number(u8::from(of != *symbol || held == 0)),
                        (of, _) if of == *symbol => Term::number(held) * self.worth(atom, slot.values[usize::from(of)]),
                        _ => Term::number(0),
                    };
                    visits.clone() * moment.iter().map(factor).product()
                };
                let at_start: Term = starting().map(at_start).sum();
                let onwards = reached.iter().zip(&*rows).zip(least..).map(|((before, row), from)| {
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
            let ends = self.features.formula(own[0].clone() * row.ends.clone(), Style::Plain);
            let of_term = |(term, atoms): (Term, Vec<Atom>)| {
                term * own[moments.iter().position(|known| *known == atoms).unwrap_or(0)].clone()
            };
            paid.push(
                self.features
                    .formula(effect.paid.into_iter().map(of_term).sum::<Term>() * row.ends.clone(), Style::Plain),
            );
            visits.calls.extend(
                effect.calls.into_iter().map(|call| Arrival { times: ends.clone() * call.times.clone(), ..call }),
            );
            reached.push(own);
        }
        self.features.line("Full board").chance(reached[reached.len() - 1][0].clone());
        visits.paid.push(self.features.line("Paid, in bets").formula(Term::sum_of(&paid), Style::Plain));
        Some(())
    }

    /// Writes the table of transitions, with a row for each number of held cells from `least` to a full board.
    fn moves(&mut self, id: StageId, rules: &HoldStage, least: u32, atoms: &[Atom]) -> Vec<ChainRow> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let cells = stage.grid.most_cells();
        let of_atoms = atoms.iter().map(|&(symbol, amount)| {
            format!(
                "{} of {} in a cell that lands",
                if amount == Amount::Total { "Value" } else { "Share" },
                slot.name(symbol)
            )
        });
        let columns = ["Cells held", "A cell lands", "No cell does", "Nothing more lands"]
            .map(String::from)
            .into_iter()
            .chain(of_atoms);
        let title = self.title(format!("Respins of {}", stage.name));
        self.features.table(title, columns.chain((least + 1..=cells).map(|to| format!("Next to {to}"))));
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
///
/// For the absence `N` of a symbol that has the share `s` of what lands:
///
/// ```text
/// M'[N]  = (1 − s)^k M[N]
/// M'[NA] = (1 − s)^k M[NA] + k a (1 − s)^(k−1) M[N]
/// ```
fn moment_after(moment: &[Atom], landed: u32, before: impl Fn(&[Atom]) -> Term, gain: impl Fn(Atom) -> Term) -> Term {
    let count = Term::number(landed);
    let spares = |atom: Atom, cells: u32| (Term::number(1) - gain(atom)).power(cells);
    match *moment {
        [absent @ (_, Amount::Absent)] => spares(absent, landed) * before(moment),
        [one @ (_, Amount::Absent), other @ (_, Amount::Absent)] => {
            (Term::number(1) - gain(one) - gain(other)).power(landed) * before(moment)
        }
        [absent @ (_, Amount::Absent), atom] | [atom, absent @ (_, Amount::Absent)] => {
            spares(absent, landed) * before(moment)
                + count * gain(atom) * spares(absent, landed - 1) * before(&[absent])
        }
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
