//! A payline as a list of patterns that exclude each other, each with the wins that compete on it.
//!
//! Which patterns there are doesn't depend on the pays or the strips, so the best win is found again when those change.

use super::reels::reel_names;
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Combination, Combine, Direction, Grid, Symbol, WinRule, Winner};

const MOST_PATTERNS: usize = 6_000;

/// By reel as the line is read, until nothing can win more: symbols that all have the same effect there.
type Pattern = Vec<Vec<Symbol>>;

/// A win on a pattern: its entry of the paytable, its length, and the wilds that multiply it.
struct Candidate {
    entry: usize,
    length: usize,
    wilds: Vec<usize>,
}

struct Reading<'a> {
    rule: &'a WinRule,
    entries: Vec<Combination>,
    symbols: Symbol,
    reels: usize,
    /// From the left, runs pay unless the rule reads only from the right, and so do combos.
    from_left: bool,
}

impl Reading<'_> {
    fn multiplying(&self, symbol: Symbol) -> Option<usize> {
        self.rule.wilds.iter().position(|wild| wild.symbol == symbol && wild.multiplier.is_some())
    }

    fn run(&self, line: &[Symbol], symbol: Symbol) -> usize {
        line.iter().take_while(|&&shown| shown == symbol || self.rule.stand_in(shown, symbol).is_some()).count()
    }

    fn runs(&self) -> impl Iterator<Item = Symbol> {
        self.rule
            .pays
            .iter()
            .map(|&(symbol, _)| symbol)
            .filter(|_| !self.from_left || self.rule.direction().is_some_and(Direction::reads_left))
    }

    /// Each order of a combo that fits the line so far.
    fn combos(&self, line: &[Symbol]) -> impl Iterator<Item = (usize, &Vec<Option<Vec<Symbol>>>)> {
        let orders = self
            .rule
            .combos()
            .iter()
            .enumerate()
            .flat_map(|(index, combo)| combo.orders.iter().map(move |order| (index, order)));
        orders.filter(move |(_, order)| {
            self.from_left
                && line
                    .iter()
                    .zip(*order)
                    .all(|(shown, listed)| listed.as_ref().is_none_or(|listed| listed.contains(shown)))
        })
    }

    /// All that the last symbol of this line does to the wins that it leaves open. Empty if there are none.
    fn effect(&self, line: &[Symbol]) -> Vec<(usize, bool, Option<usize>)> {
        let (shown, before) = (line[line.len() - 1], &line[..line.len() - 1]);
        // From the right, a whole line is held against the best from the left, which needs every symbol told apart.
        let is_exact = !self.from_left && self.rule.direction() == Some(Direction::Both);
        let runs = self.runs().filter(|&symbol| self.run(line, symbol) == line.len()).flat_map(|symbol| {
            let is_first_real = shown == symbol && !before.contains(&symbol);
            [(usize::from(symbol), is_first_real, self.multiplying(shown).filter(|_| shown != symbol))]
                .into_iter()
                .chain(is_exact.then_some((usize::from(shown), false, None)))
        });
        let combos = self
            .combos(line)
            .map(|(_, order)| (order.as_ptr() as usize, self.rule.wild(shown).is_some(), self.multiplying(shown)));
        runs.chain(combos).collect()
    }

    /// `None` if there are too many.
    fn patterns(&self) -> Option<Vec<Pattern>> {
        let (mut done, mut open) = (Vec::new(), vec![Pattern::new()]);
        while let Some(pattern) = open.pop() {
            let line = first_symbols(&pattern);
            if line.len() == self.reels || !line.is_empty() && self.effect(&line).is_empty() {
                done.extend((!self.candidates(&line).is_empty()).then_some(pattern));
                (done.len() <= MOST_PATTERNS).then_some(())?;
                continue;
            }
            let mut classes: Vec<(_, Vec<Symbol>)> = Vec::new();
            for symbol in 0..self.symbols {
                let effect = self.effect(&[&line[..], &[symbol]].concat());
                match classes.iter_mut().find(|(known, _)| *known == effect) {
                    Some((_, class)) => class.push(symbol),
                    None => classes.push((effect, vec![symbol])),
                }
            }
            open.extend(classes.into_iter().rev().map(|(_, class)| [&pattern[..], &[class]].concat()));
        }
        Some(done)
    }

    /// In the order in which they win a tie: the longer, then the one listed first.
    fn candidates(&self, line: &[Symbol]) -> Vec<Candidate> {
        let entry = |winner: Winner, length: usize| {
            self.entries.iter().rposition(|entry| entry.winner == winner && entry.count as usize <= length)
        };
        let runs = self.runs().filter_map(|symbol| {
            let run = Some(&line[..self.run(line, symbol)]).filter(|run| run.contains(&symbol))?;
            let wilds =
                run.iter().filter(|&&shown| shown != symbol).filter_map(|&shown| self.multiplying(shown)).collect();
            Some(Candidate { entry: entry(Winner::Symbol(symbol), run.len())?, length: run.len(), wilds })
        });
        let only_wilds = line.iter().all(|&shown| self.rule.wild(shown).is_some());
        let combos = self.combos(line).filter(|_| line.len() == self.reels).filter_map(|(index, order)| {
            let listed = line.iter().zip(order).filter(|(_, listed)| listed.is_some() && !only_wilds);
            Some(Candidate {
                entry: entry(Winner::Combo(index), line.len())?,
                length: line.len(),
                wilds: listed.filter_map(|(&shown, _)| self.multiplying(shown)).collect(),
            })
        });
        let mut all: Vec<Candidate> = runs.chain(combos).collect();
        all.sort_by_key(|candidate| std::cmp::Reverse(candidate.length));
        all
    }
}

fn first_symbols(pattern: &Pattern) -> Vec<Symbol> {
    pattern.iter().map(|class| class[0]).collect()
}

/// The best pay, and the number from 1 of the entry that gets it. `best` writes the first, and gives its cell.
fn contest(pays: &[(usize, Term)], best: impl FnOnce(Term) -> Term) -> (Term, Term) {
    let best = best(Term::max(&Vec::from_iter(pays.iter().map(|(_, pay)| pay.clone()))));
    let number = |entry: usize| Term::number(entry as u32 + 1);
    let earlier = |later: Term, (entry, pay): &(usize, Term)| {
        Term::choose(format!("{}={}", pay.text, best.text), pay.value == best.value, &number(*entry), &later)
    };
    let winner = pays.iter().rev().skip(1).fold(number(pays[pays.len() - 1].0), earlier);
    let winner = Term::choose(format!("{}>0", best.text), best.value > 0.0, &winner, &Term::number(0));
    (best, winner)
}

impl Audit<'_> {
    /// By entry of the paytable: its hits in a spin, and what it pays in a spin, in the rule's unit.
    pub fn lines(&mut self, set: usize, grid: &Grid, rule: usize) -> Option<Vec<(Term, Term)>> {
        let (of_rule, entries) =
            (&self.slot.win_rules[rule], Vec::from_iter(self.entries(rule).into_iter().map(|(entry, _)| entry)));
        let (lines, direction) = of_rule.lines().zip(of_rule.direction())?;
        let reading = |from_left| Reading {
            rule: of_rule,
            entries: entries.clone(),
            symbols: self.slot.symbols.len() as Symbol,
            reels: grid.reels(),
            from_left,
        };
        let readings = [reading(true), reading(false)];
        let patterns =
            [readings[0].patterns()?, if direction.reads_right() { readings[1].patterns()? } else { Vec::new() }];
        // With equally likely stops, every line is like the first.
        let distinct = if self.rows_differ(set, grid) { lines } else { &lines[..1] };
        (distinct.len() * (patterns[0].len() + patterns[1].len()) <= 2 * MOST_PATTERNS).then_some(())?;

        let columns = reel_names(grid.reels()).chain(reel_names(grid.reels()).map(|name| name + " stops"));
        let columns =
            columns.chain(["Hits in the cycle", "Pay", "Won by entry", "Paid in the cycle"].map(String::from));
        self.patterns.table(format!("{} on {}", of_rule.name, self.slot.reel_sets[set].name), columns);
        self.patterns.frozen = if self.patterns.row == 3 { 4 } else { 1 };
        let mut rows: [Vec<Term>; 3] = Default::default();
        for line in distinct {
            for (reading, pattern) in
                readings.iter().zip(&patterns).flat_map(|(reading, all)| all.iter().map(move |one| (reading, one)))
            {
                let cells = self.pattern(set, grid, rule, line, (reading, &readings[0]), pattern);
                rows.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
            }
        }
        let cycle: Term = self.sets[set].reels.iter().map(|reel| reel.total.clone()).product();
        let [hits, winners, paid] = Some(rows).filter(|rows| !rows[0].is_empty())?;
        let of_entry = |entry: u32| {
            let [hits, paid] = [&hits, &paid].map(|column| {
                let value = winners
                    .iter()
                    .zip(column)
                    .filter(|(winner, _)| winner.value == f64::from(entry))
                    .map(|(_, cell)| cell.value)
                    .sum();
                let sum =
                    Term::of_text(format!("SUMIF({},{entry},{})", Term::range(&winners), Term::range(column)), value);
                Term::number((lines.len() / distinct.len()) as u32) * sum / cycle.clone()
            });
            (hits, paid)
        };
        Some((1..=entries.len() as u32).map(of_entry).collect())
    }

    /// Writes its row, and gives its hits, its winner and what it pays.
    fn pattern(
        &mut self,
        set: usize,
        grid: &Grid,
        rule: usize,
        line: &[u8],
        (reading, left): (&Reading, &Reading),
        pattern: &Pattern,
    ) -> [Term; 3] {
        let (paytable, factors, reels) = (self.paytable(rule), self.factors(rule), grid.reels());
        let (mut names, mut weights) = (Vec::new(), Vec::new());
        for (reel, &row) in line.iter().enumerate() {
            let class = pattern.get(if reading.from_left { reel } else { reels - 1 - reel });
            let others: Vec<Symbol> =
                (0..reading.symbols).filter(|symbol| class.is_some_and(|class| !class.contains(symbol))).collect();
            let (cell, total) = ((reel, usize::from(row)), self.sets[set].reels[reel].total.clone());
            let (name, weight) = match class.filter(|class| class.len() <= others.len()) {
                Some(class) => (self.names_of(class, " or "), self.in_cell(set, grid, cell, class)),
                None if others.is_empty() => ("any".into(), total),
                None => {
                    (format!("not {}", self.names_of(&others, ", ")), total - self.in_cell(set, grid, cell, &others))
                }
            };
            names.push(name);
            weights.push(weight);
        }
        let pays = |candidates: &[Candidate]| -> Vec<(usize, Term)> {
            let pay = |candidate: &Candidate| {
                let wilds: Vec<Term> = candidate.wilds.iter().map(|&wild| factors[wild].clone()).collect();
                let factor = match reading.rule.wild_multipliers {
                    Combine::Sum if !wilds.is_empty() => wilds.into_iter().sum(),
                    Combine::Max if !wilds.is_empty() => Term::max(&wilds),
                    _ => wilds.into_iter().product(),
                };
                (candidate.entry, paytable[candidate.entry].clone() * factor)
            };
            candidates.iter().map(pay).collect()
        };
        let sheet = self.patterns.next_row();
        names.into_iter().for_each(|name| _ = sheet.text(name));
        let weights: Vec<Term> = weights.into_iter().map(|weight| sheet.formula(weight, Style::Plain)).collect();
        let product = Term::of_text(
            format!("PRODUCT({})", Term::range(&weights)),
            weights.iter().map(|weight| weight.value).product(),
        );
        let (hits, mut symbols) = (sheet.formula(product, Style::Plain), first_symbols(pattern));
        let candidates = reading.candidates(&symbols);
        let (pay, mut winner) = contest(&pays(&candidates), |best| sheet.formula(best, Style::Plain));
        if !reading.from_left && reading.rule.direction() == Some(Direction::Both) && candidates[0].length == reels {
            // The same win across all reels has been paid from the left.
            symbols.reverse();
            let from_left = left.candidates(&symbols);
            let (_, of_left) = contest(&pays(&from_left), |best| best);
            for whole in candidates.iter().filter(|candidate| candidate.length == reels) {
                let number = whole.entry as f64 + 1.0;
                let test = format!("AND({}={number},{}={number})", winner.text, of_left.text);
                winner =
                    Term::choose(test, winner.value == number && of_left.value == number, &Term::number(0), &winner);
            }
        }
        let winner = sheet.formula(winner, Style::Plain);
        let paid =
            Term::choose(format!("{}>0", winner.text), winner.value > 0.0, &(hits.clone() * pay), &Term::number(0));
        [hits, winner, sheet.formula(paid, Style::Plain)]
    }
}
