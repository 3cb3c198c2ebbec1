//! Ways as a list of patterns, each of which stands for the ways of one length with the same multiplying wilds.
//!
//! A pattern names, for each reel of its run, the cells that a way may take there. Reels are independent, which gives:
//!
//! ```text
//! ways(pattern) = the product over the run of the mean number of such cells
//!                 × the chance that the next reel, if there is one, shows neither the symbol nor its wilds
//! ```

use super::given::{Factor, Spins};
use super::reels::reel_names;
use super::wins::{WinRow, stand_ins};
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Direction, Symbol, WinRule};
use std::collections::BTreeMap;

const MOST_PATTERNS: usize = 6_000;

/// What one reel must show for a pattern.
#[derive(Clone, Debug)]
enum Part {
    /// A way takes a cell of one of these symbols.
    Cells(Vec<Symbol>),
    /// The run has ended, so the reel shows none of these.
    NoneOf(Vec<Symbol>),
    Anything,
}

/// Lists the patterns of a run of so many reels, each with its multiplying wilds. A way needs the symbol itself, so the
/// patterns tell apart where that first comes.
fn patterns(rule: &WinRule, symbol: Symbol, length: usize) -> Option<Vec<(Vec<Part>, Vec<usize>)>> {
    let wilds = rule.wilds.iter().enumerate().filter(|(_, wild)| rule.stand_in(wild.symbol, symbol).is_some());
    let (multiplying, plain): (Vec<_>, Vec<_>) = wilds.partition(|(_, wild)| wild.multiplier.is_some());
    let plain: Vec<Symbol> = plain.into_iter().map(|(_, wild)| wild.symbol).collect();
    let mut open = vec![(Vec::new(), Vec::new(), false)];
    for _ in 0..length {
        let longer = |(parts, wilds, has_symbol): (Vec<Part>, Vec<usize>, bool)| {
            let mut next = match has_symbol {
                true => vec![([&[symbol], &plain[..]].concat(), None, true)],
                false => vec![(vec![symbol], None, true), (plain.clone(), None, false)],
            };
            next.extend(multiplying.iter().map(|&(at, wild)| (vec![wild.symbol], Some(at), has_symbol)));
            next.into_iter().filter(|(cells, ..)| !cells.is_empty()).map(move |(cells, wild, has_symbol)| {
                ([&parts[..], &[Part::Cells(cells)]].concat(), [&wilds[..], wild.as_slice()].concat(), has_symbol)
            })
        };
        open = open.into_iter().flat_map(longer).collect();
        (open.len() <= MOST_PATTERNS).then_some(())?;
    }
    Some(open.into_iter().filter(|pattern| pattern.2).map(|(parts, wilds, _)| (parts, wilds)).collect())
}

impl Audit<'_> {
    /// Writes the patterns of a ways rule, and returns the rows of its combination table.
    pub fn ways(&mut self, spins: Spins, rule: usize, direction: Direction) -> Option<Vec<WinRow>> {
        let (of_rule, reels) = (&self.slot.win_rules[rule], spins.grid.reels());
        let mut rows: BTreeMap<(usize, usize, Vec<usize>), Vec<Vec<Part>>> = BTreeMap::new();
        for (entry, (symbol, lengths)) in self.spans(rule, reels as u32).into_iter().enumerate() {
            let counting = [&[symbol], &stand_ins(of_rule, symbol)[..]].concat();
            for length in lengths {
                let from_right = direction.reads_right() && !(direction == Direction::Both && length == reels);
                for (mut parts, mut wilds) in patterns(of_rule, symbol, length)? {
                    parts.push(Part::NoneOf(counting.clone()));
                    parts.resize(reels, Part::Anything);
                    wilds.sort_unstable();
                    let row = rows.entry((entry, wilds.len(), wilds)).or_default();
                    row.extend(direction.reads_left().then(|| parts.clone()));
                    row.extend(from_right.then(|| parts.into_iter().rev().collect()));
                }
            }
        }
        (rows.values().map(Vec::len).sum::<usize>() <= MOST_PATTERNS).then_some(())?;
        let factors = reel_names(reels).filter(|_| spins.given.is_none()).map(|name| name + ": mean cells, or chance");
        let title = format!("{} on {}", self.rule_name(rule), self.spins_name(spins));
        self.patterns.table(title, reel_names(reels).chain(factors).chain(["Ways per spin".into()]));
        let row = |((entry, _, wilds), patterns): ((usize, usize, Vec<usize>), Vec<Vec<Part>>)| {
            let ways = Vec::from_iter(patterns.iter().map(|parts| self.pattern_of_ways(spins, parts)));
            WinRow { entry, wilds, hits: Term::sum_of(&ways) }
        };
        Some(rows.into_iter().map(row).collect())
    }

    /// Writes a pattern's row, and returns the cell of its mean number of ways.
    fn pattern_of_ways(&mut self, spins: Spins, parts: &[Part]) -> Term {
        let factors =
            Vec::from_iter(parts.iter().enumerate().map(|(reel, part)| self.factor_of_ways(spins, reel, part)));
        let kept = spins.given.map(|given| self.kept(spins, given, &factors).per(&self.chance_of_condition(spins)));
        let names = Vec::from_iter(parts.iter().map(|part| match part {
            Part::Cells(symbols) => self.names_of(symbols, " or "),
            Part::NoneOf(symbols) => format!("no {}", self.names_of(symbols, ", ")),
            Part::Anything => "any".into(),
        }));
        let sheet = self.patterns.next_row();
        names.into_iter().for_each(|name| _ = sheet.text(name));
        let ways = kept.unwrap_or_else(|| {
            Term::product_of(&Vec::from_iter(
                factors.into_iter().map(|(_, mut own)| sheet.formula(own.remove(0), Style::Plain)),
            ))
        });
        sheet.formula(ways, Style::Plain)
    }

    /// Returns one reel's factor. Without a condition, that is a single term.
    fn factor_of_ways(&mut self, spins: Spins, reel: usize, part: &Part) -> Factor {
        let (total, rows) = (self.sets[spins.set].reels[reel].total.clone(), usize::from(spins.grid.most_rows(reel)));
        let name = match part {
            Part::Cells(symbols) => format!("reel {}, mean cells of {}", reel + 1, self.names_of(symbols, " or ")),
            Part::NoneOf(symbols) => format!("reel {} shows no {}", reel + 1, self.names_of(symbols, " or ")),
            Part::Anything => format!("reel {} shows anything", reel + 1),
        };
        let terms = match (part, spins.given) {
            (Part::Anything, None) => vec![Term::number(1)],
            (Part::Anything, Some(_)) => return self.showing_factor(spins, reel, (&[], None), 0),
            (Part::NoneOf(symbols), Some(_)) => return self.showing_factor(spins, reel, (symbols, None), 0),
            (Part::Cells(symbols), Some(_)) => self.row_by_count(spins, &name, |audit| {
                let by_row = Vec::from_iter((0..rows).map(|row| audit.cell_factor(spins, (reel, row), symbols).1));
                (0..=rows)
                    .map(|count| by_row.iter().map(|row| row[count].clone()).sum::<Term>() / total.clone())
                    .collect()
            }),
            (Part::Cells(symbols) | Part::NoneOf(symbols), None) => {
                self.once(format!("ways {} {name}", self.spins_key(spins)), |audit| {
                    let term = match part {
                        Part::Cells(_) => audit.cells_in_window(spins, reel, symbols) / total,
                        _ => audit.showing(spins, reel, (symbols, None), 0, None),
                    };
                    let title = format!("Windows of {}", audit.spins_name(spins));
                    vec![
                        audit
                            .counts
                            .continue_table(&title, ["In a window", "Mean, or chance"])
                            .line(&name)
                            .formula(term, Style::Plain),
                    ]
                })
            }
        };
        (name, terms)
    }

    /// Returns the weight of the cells of a reel's window that show one of these symbols.
    fn cells_in_window(&mut self, spins: Spins, reel: usize, symbols: &[Symbol]) -> Term {
        let heights = self.heights(spins.grid, reel);
        let at_height = |(rows, chance): (u32, Term)| match self.rows_differ(spins) {
            true => chance * (0..rows as usize).map(|row| self.in_cell(spins, (reel, row), symbols)).sum(),
            false => chance * Term::number(rows) * self.in_cell(spins, (reel, 0), symbols),
        };
        heights.into_iter().map(at_height).sum()
    }
}
