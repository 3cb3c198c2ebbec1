//! A payline as a list of patterns that exclude each other, each with the wins that compete on it.
//!
//! The patterns don't depend on the size of the pays or on the strips, so the formulas find the best win again when
//! those change. Reels are independent, which gives:
//!
//! ```text
//! hits(pattern) = the product over the reels of the weight of the pattern's symbols on that reel
//! win per spin  = Σ over the lines and patterns of hits(pattern) × best pay(pattern) / cycle
//! ```

use super::reels::reel_names;
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Combination, Combine, Direction, Grid, Symbol, WinRule, Winner};

const MOST_PATTERNS: usize = 6_000;

/// For each reel in the order that the line is read, a class of symbols that all have the same effect there. A pattern
/// ends at the reel after which no win can grow.
type Pattern = Vec<Vec<Symbol>>;

/// A win on a pattern: its entry of the paytable, its length, and the wilds that multiply it.
struct Candidate {
    entry: usize,
    length: usize,
    wilds: Vec<usize>,
}

/// Reads a payline by one win rule, from one end.
struct LineReader<'a> {
    rule: &'a WinRule,
    entries: Vec<Combination>,
    /// The number of symbols in the game.
    symbols: Symbol,
    reels: usize,
    /// Whether the line is read from the left. Combos are found only in that direction, and runs are found in it unless
    /// the rule reads only from the right.
    from_left: bool,
}

impl LineReader<'_> {
    /// Returns the symbol's index among the rule's wilds, if it is a wild with a multiplier.
    fn multiplying(&self, symbol: Symbol) -> Option<usize> {
        self.rule.wilds.iter().position(|wild| wild.symbol == symbol && wild.multiplier.is_some())
    }

    /// Returns the length of the run of `symbol`, and of wilds that stand in for it, at the start of the line.
    fn run(&self, line: &[Symbol], symbol: Symbol) -> usize {
        line.iter().take_while(|&&shown| shown == symbol || self.rule.stand_in(shown, symbol).is_some()).count()
    }

    /// Returns the symbols whose runs pay from this end.
    fn runs(&self) -> impl Iterator<Item = Symbol> {
        self.rule
            .pays
            .iter()
            .map(|&(symbol, _)| symbol)
            .filter(|_| !self.from_left || self.rule.direction().is_some_and(Direction::reads_left))
    }

    /// Returns each order of a combo that fits the line so far, with the combo's index.
    fn combos(&self, line: &[Symbol]) -> impl Iterator<Item = (usize, &Vec<Option<Vec<Symbol>>>)> {
        let combos = self.rule.combos().iter().enumerate();
        let orders = combos.flat_map(|(index, combo)| combo.orders.iter().map(move |order| (index, order)));
        let fits = |(shown, listed): (&Symbol, &Option<Vec<_>>)| listed.as_ref().is_none_or(|all| all.contains(shown));
        orders.filter(move |(_, order)| self.from_left && line.iter().zip(*order).all(fits))
    }

    /// Describes all that the line's last symbol does to the wins that are still open, so that symbols with the same
    /// effect can share a pattern. The list is empty if no win is open.
    fn effect(&self, line: &[Symbol]) -> Vec<(usize, bool, Option<usize>)> {
        let (shown, before) = (line[line.len() - 1], &line[..line.len() - 1]);
        // A whole line from the right is compared with the best win from the left, so every symbol must be told apart.
        let is_exact = !self.from_left && self.rule.direction() == Some(Direction::Both);
        let runs = self.runs().filter(|&symbol| self.run(line, symbol) == line.len()).flat_map(|symbol| {
            let is_first_real = shown == symbol && !before.contains(&symbol);
            [(usize::from(symbol), is_first_real, if shown == symbol { None } else { self.multiplying(shown) })]
                .into_iter()
                .chain(is_exact.then_some((usize::from(shown), false, None)))
        });
        let combos = self
            .combos(line)
            .map(|(_, order)| (order.as_ptr() as usize, self.rule.wild(shown).is_some(), self.multiplying(shown)));
        runs.chain(combos).collect()
    }

    /// Lists the patterns that can win, by extending each one a reel at a time with every class of symbols. Returns
    /// `None` if there are more than `MOST_PATTERNS`.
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

    /// Returns the wins on a line, in the order in which they take a tie: the longer first, then the one listed first.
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

/// Returns one line that fits the pattern, and so stands for all that do.
fn first_symbols(pattern: &Pattern) -> Vec<Symbol> {
    pattern.iter().map(|class| class[0]).collect()
}

/// Returns the best of these pays, and the number from 1 of the paytable entry that gets it, or 0 if nothing is paid.
/// `best` may write the formula of the best pay, and returns the term to refer to it by.
fn best_win(pays: &[(usize, Term)], best: impl FnOnce(Term) -> Term) -> (Term, Term) {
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
    /// Writes the patterns of a line rule. For each entry of the paytable, returns its hits per spin and what it pays
    /// per spin, in the rule's unit. Returns `None` if there are no patterns, or too many.
    pub fn lines(&mut self, set: usize, grid: &Grid, rule: usize) -> Option<Vec<(Term, Term)>> {
        let (of_rule, entries) =
            (&self.slot.win_rules[rule], Vec::from_iter(self.entries(rule).into_iter().map(|(entry, _)| entry)));
        let (lines, direction) = of_rule.lines().zip(of_rule.direction())?;
        let reading = |from_left| LineReader {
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
                let own = winners.iter().zip(column).filter(|(winner, _)| winner.value == f64::from(entry));
                let text = format!("SUMIF({},{entry},{})", Term::range(&winners), Term::range(column));
                let sum = Term::of_text(text, own.map(|(_, cell)| cell.value).sum());
                Term::number((lines.len() / distinct.len()) as u32) * sum / cycle.clone()
            });
            (hits, paid)
        };
        Some((1..=entries.len() as u32).map(of_entry).collect())
    }

    /// Writes a pattern's row. Returns the cells of its hits in the cycle, its winning entry, and what it pays in the
    /// cycle.
    fn pattern(
        &mut self,
        set: usize,
        grid: &Grid,
        rule: usize,
        line: &[u8],
        (reading, left): (&LineReader, &LineReader),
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
        let (pay, mut winner) = best_win(&pays(&candidates), |best| sheet.formula(best, Style::Plain));
        if !reading.from_left && reading.rule.direction() == Some(Direction::Both) && candidates[0].length == reels {
            // The same win across all reels has been paid from the left.
            symbols.reverse();
            let from_left = left.candidates(&symbols);
            let (_, of_left) = best_win(&pays(&from_left), |best| best);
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
