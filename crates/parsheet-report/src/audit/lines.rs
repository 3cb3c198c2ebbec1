//! The wins of paylines, from their patterns.
//!
//! The patterns don't depend on the size of the pays or on the strips, so the formulas find the best win again when
//! those change. Reels are independent, which gives:
//!
//! ```text
//! hits(pattern) = the product over the reels of the weight of the pattern's symbols on that reel
//! win per spin  = Σ over the lines and patterns of hits(pattern) × best pay(pattern) / cycle
//! ```

use super::given::Spins;
use super::line_patterns::{Candidate, LineReader, MOST_PATTERNS, Pattern, first_symbols};
use super::reels::reel_names;
use super::wins::{WinRow, multiplier};
use super::{Audit, Sheet, Term};
use crate::number::Style;
use parsheet_model::{Direction, Symbol};

/// More candidates than these get cells of their own, so that no formula nests deeply.
const MOST_NESTED: usize = 6;

/// Returns the best of these pays, and the number of the row that gets it, or 0 if nothing is paid. Each pay comes with
/// its row's number. If they are many, they are written out from the column `spare` on, which then moves past them.
fn best_win(sheet: &mut Sheet, spare: &mut u16, pays: &[(Term, Term)]) -> (Term, Term) {
    let (rows, amounts): (Vec<Term>, Vec<Term>) = pays.iter().cloned().unzip();
    let (best, winner) = if pays.len() > MOST_NESTED {
        let column = std::mem::replace(&mut sheet.column, *spare);
        let [amounts, rows] = [amounts, rows]
            .map(|terms| Vec::from_iter(terms.into_iter().map(|term| sheet.formula(term, Style::Plain))));
        *spare = std::mem::replace(&mut sheet.column, column) + 1;
        let best = Term::of_text(format!("MAX({})", Term::range(&amounts)), Term::max(&amounts).value);
        let place = amounts.iter().position(|amount| amount.value == best.value).unwrap_or(0) + 1;
        let place = Term::of_text(format!("MATCH({},{},0)", best.text, Term::range(&amounts)), place as f64);
        (best, Term::look_up(&rows, place))
    } else {
        let best = Term::max(&amounts);
        let earlier = |later: Term, (row, pay): &(Term, Term)| {
            Term::choose(format!("{}={}", pay.text, best.text), pay.value == best.value, row, &later)
        };
        (best.clone(), pays.iter().rev().skip(1).fold(rows[rows.len() - 1].clone(), earlier))
    };
    let winner = Term::choose(format!("{}>0", best.text), best.value > 0.0, &winner, &Term::number(0));
    (best, winner)
}

/// The patterns of a line rule, and the rows of its combination table.
struct LineTable<'a> {
    /// The readers from the left and from the right.
    readers: [LineReader<'a>; 2],
    /// Each row's entry of the paytable and its multiplying wilds.
    rows: Vec<(usize, Vec<usize>)>,
    paytable: Vec<Term>,
    factors: Vec<Term>,
}

impl LineTable<'_> {
    fn number_of(&self, candidate: &Candidate) -> u32 {
        self.rows
            .iter()
            .position(|row| (row.0, &row.1) == (candidate.entry, &candidate.wilds))
            .map_or(0, |at| at as u32 + 1)
    }

    /// Writes the best pay of a pattern and the row that gets it, and returns the cell of that row's number.
    fn write_winner(&self, sheet: &mut Sheet, reader: &LineReader, pattern: &Pattern) -> Term {
        let (mut symbols, mut spare) = (first_symbols(pattern), sheet.column + 3);
        let mut best_of = |sheet: &mut Sheet, candidates: &[Candidate]| {
            let pay = |candidate: &Candidate| {
                self.paytable[candidate.entry].clone() * multiplier(reader.rule, &self.factors, &candidate.wilds)
            };
            best_win(
                sheet,
                &mut spare,
                &Vec::from_iter(candidates.iter().map(|one| (Term::number(self.number_of(one)), pay(one)))),
            )
        };
        let candidates = reader.candidates(&symbols);
        let (pay, mut winner) = best_of(sheet, &candidates);
        let whole = Vec::from_iter(candidates.iter().filter(|candidate| candidate.length == reader.reels));
        if !reader.from_left && reader.rule.direction() == Some(Direction::Both) && !whole.is_empty() {
            // The same win across all reels has been paid from the left.
            symbols.reverse();
            let (_, of_left) = best_of(sheet, &self.readers[0].candidates(&symbols));
            let is_whole = whole.iter().any(|&candidate| f64::from(self.number_of(candidate)) == winner.value);
            let tests = Vec::from_iter(
                whole.iter().map(|&candidate| format!("{}={}", of_left.text, self.number_of(candidate))),
            );
            let test = format!("AND({}={},OR({}))", winner.text, of_left.text, tests.join(","));
            winner = Term::choose(test, is_whole && winner.value == of_left.value, &Term::number(0), &winner);
        }
        sheet.formula(pay, Style::Plain);
        sheet.formula(winner, Style::Plain)
    }
}

impl Audit<'_> {
    /// Writes the patterns of a line rule, and returns the rows of its combination table. Returns `None` if there are no
    /// patterns, or too many.
    pub fn lines(&mut self, spins: Spins, rule: usize) -> Option<Vec<WinRow>> {
        let (of_rule, reels) = (&self.slot.win_rules[rule], spins.grid.reels());
        let (lines, direction) = of_rule.lines().zip(of_rule.direction())?;
        let (entries, symbols) =
            (Vec::from_iter(self.entries(rule).into_iter().map(|(entry, _)| entry)), self.slot.symbols.len() as Symbol);
        let readers = [true, false].map(|from_left| LineReader {
            rule: of_rule,
            entries: entries.clone(),
            symbols,
            reels,
            from_left,
        });
        let sides = [readers[0].patterns()?, if direction.reads_right() { readers[1].patterns()? } else { Vec::new() }];
        let patterns = Vec::from_iter(
            sides.iter().enumerate().flat_map(|(side, all)| all.iter().map(move |pattern| (side, pattern))),
        );
        // With equally likely stops, every line is like the first. Under a condition, each line has a column instead.
        let distinct = if self.rows_differ(spins) && spins.given.is_none() { lines } else { &lines[..1] };
        (1..=2 * MOST_PATTERNS).contains(&(distinct.len() * patterns.len())).then_some(())?;
        let candidates = patterns.iter().flat_map(|&(side, pattern)| readers[side].candidates(&first_symbols(pattern)));
        let mut rows = Vec::from_iter(candidates.map(|candidate| (candidate.entry, candidate.wilds)));
        rows.sort_by_key(|(entry, wilds)| (*entry, wilds.len(), wilds.clone()));
        rows.dedup();
        let table = LineTable { readers, rows, paytable: self.paytable(rule), factors: self.factors(rule) };

        let parts: Vec<String> = match spins.given {
            Some(_) => (1..=lines.len()).map(|line| format!("Hits on line {line}")).collect(),
            None => reel_names(reels).map(|name| name + " stops").collect(),
        };
        let title = format!("{} on {}", self.rule_name(rule), self.spins_name(spins));
        self.patterns.table(
            title,
            reel_names(reels).chain(parts).chain(["Hits in the cycle", "Pay", "Won by row"].map(String::from)),
        );
        let (mut hits, mut winners) = (Vec::new(), Vec::new());
        for (line, &(side, pattern)) in
            distinct.iter().flat_map(|line| patterns.iter().map(move |pattern| (line, pattern)))
        {
            let any = Vec::from_iter(0..symbols);
            let classes =
                Vec::from_iter((0..reels).map(|reel| pattern.get([reel, reels - 1 - reel][side]).unwrap_or(&any)));
            hits.push(self.hits_of_pattern(
                spins,
                if spins.given.is_some() { lines } else { std::slice::from_ref(line) },
                &classes,
            ));
            winners.push(table.write_winner(&mut self.patterns, &table.readers[side], pattern));
        }
        let cycle: Term = self.sets[spins.set].reels.iter().map(|reel| reel.total.clone()).product();
        let (alike, whole) =
            (if spins.given.is_some() { 1 } else { lines.len() / distinct.len() }, self.chance_of_condition(spins));
        let row = |((entry, wilds), number): ((usize, Vec<usize>), u32)| {
            let in_cycle = Term::sum_if(&winners, (&number.to_string(), |winner| winner == f64::from(number)), &hits);
            let natural = Term::number(alike as u32) * in_cycle / cycle.clone();
            WinRow { entry, wilds, hits: if spins.given.is_some() { natural.per(&whole) } else { natural } }
        };
        Some(table.rows.into_iter().zip(1..).map(row).collect())
    }

    /// Starts a pattern's row, and returns the cell of its hits in the cycle on these lines. `classes` has the symbols that
    /// fit on each reel.
    fn hits_of_pattern(&mut self, spins: Spins, lines: &[Vec<u8>], classes: &[&Vec<Symbol>]) -> Term {
        let cells = |line: &Vec<u8>| Vec::from_iter(line.iter().map(|&row| usize::from(row)).enumerate().zip(classes));
        let parts: Vec<Term> = match spins.given {
            Some(given) => {
                let on_line = |line: &Vec<u8>| {
                    let factors = Vec::from_iter(
                        cells(line).into_iter().map(|(cell, class)| self.cell_factor(spins, cell, class)),
                    );
                    self.kept(spins, given, &factors)
                };
                lines.iter().map(on_line).collect()
            }
            None => {
                let weight = |(cell @ (reel, _), class): ((usize, usize), &&Vec<Symbol>)| {
                    let others =
                        Vec::from_iter((0..self.slot.symbols.len() as Symbol).filter(|symbol| !class.contains(symbol)));
                    match class.len() <= others.len() {
                        true => self.in_cell(spins, cell, class),
                        false => self.sets[spins.set].reels[reel].total.clone() - self.in_cell(spins, cell, &others),
                    }
                };
                cells(&lines[0]).into_iter().map(weight).collect()
            }
        };
        let names = Vec::from_iter(classes.iter().map(|class| self.class_name(class)));
        let sheet = self.patterns.next_row();
        names.into_iter().for_each(|name| _ = sheet.text(name));
        let parts = Vec::from_iter(parts.into_iter().map(|part| sheet.formula(part, Style::Plain)));
        sheet.formula(if spins.given.is_some() { Term::sum_of(&parts) } else { Term::product_of(&parts) }, Style::Plain)
    }
}
