//! What the win rules pay in a spin: the combination tables, as formulas.

use super::reels::reel_names;
use super::{Audit, RTP, Term};
use crate::number::Style;
use parsheet_model::{Combine, Direction, Grid, Shape, SpinStage, StageId, Symbol, WinRule, Winner};

/// The most comparisons in the formula of one window. They grow with its symbols and rows, and a spreadsheet limits the
/// length of a formula.
const MOST_WINDOW_TESTS: usize = 150;

/// Returns the rule's wilds that stand in for this symbol.
fn stand_ins(rule: &WinRule, symbol: Symbol) -> Vec<Symbol> {
    rule.wilds.iter().map(|wild| wild.symbol).filter(|&wild| rule.stand_in(wild, symbol).is_some()).collect()
}

impl<'a> Audit<'a> {
    /// Returns the stage if its final board is just what the strips show, and its reels are small enough for formulas.
    pub fn unmodified_spin(&self, id: StageId) -> Option<&'a SpinStage> {
        let grid = &self.slot.stages[id].grid;
        let tests = grid
            .heights
            .iter()
            .map(|heights| heights.entries.iter().map(|&rows| usize::from(rows)).sum::<usize>())
            .max()?;
        self.slot.stages[id].as_spin().filter(|stage| {
            let wilds = stage.wins.iter().map(|&rule| self.slot.win_rules[rule].wilds.len()).max().unwrap_or(0);
            let has_cells = |&set: &usize| self.sets.get(set).is_some_and(|set| !set.reels.is_empty());
            let is_plain =
                stage.modifiers.is_empty() && stage.cascade.is_none() && stage.board_rules().next().is_none();
            is_plain
                && !self.slot.stages[id].needs.keeps
                && self.slot.stages[id].needs.holds == [None; 2]
                && self.slot.uses_of_keys(id).is_within(|_| true, |_| false)
                && stage.reels.entries.iter().all(has_cells)
                && tests * (wilds + 1) <= MOST_WINDOW_TESTS
        })
    }

    /// Returns the stage's reel sets, each with its chance.
    pub fn sets_of(&mut self, id: StageId, stage: &SpinStage) -> Vec<(usize, Term)> {
        let names = stage.reels.entries.iter().map(|&set| self.slot.reel_sets[set].name.clone()).collect();
        let chances = self.chances(format!("Reel sets of {}", self.slot.stages[id].name), names, &stage.reels.weights);
        stage.reels.entries.iter().copied().zip(chances).collect()
    }

    /// Returns the mean win of a spin in bets, in two parts: what the stage's multiplier applies to, and what it skips.
    /// Returns `None` unless every win rule has formulas.
    pub fn spin_win(&mut self, id: StageId) -> Option<[Term; 2]> {
        let (stage, grid) = (self.unmodified_spin(id)?, &self.slot.stages[id].grid);
        let (mut sums, mut is_whole) = ([Term::number(0), Term::number(0)], true);
        for (set, chance) in self.sets_of(id, stage) {
            for &rule in stage.wins.iter().filter(|&&rule| !self.slot.win_rules[rule].unit.is_zero()) {
                let win = self
                    .once(format!("win {set} {grid:?} {rule}"), |audit| {
                        audit.combinations(set, grid, rule).into_iter().collect()
                    })
                    .pop();
                is_whole &= win.is_some();
                let sum = &mut sums[usize::from(!self.slot.win_rules[rule].multiplied)];
                *sum = sum.clone() + chance.clone() * win.unwrap_or(Term::number(0));
            }
        }
        is_whole.then_some(sums)
    }

    /// Writes a win rule's combination table on one reel set, and returns its bets per spin. Returns `None` if the
    /// formulas can't follow the rule.
    fn combinations(&mut self, set: usize, grid: &Grid, rule: usize) -> Option<Term> {
        let (slot, of_rule) = (self.slot, &self.slot.win_rules[rule]);
        let multiplies = of_rule.wilds.iter().any(|wild| wild.multiplier.is_some());
        (of_rule.value_wilds().next().is_none()
            && of_rule.marks.is_none()
            && of_rule.is_usual()
            && of_rule.direction() != Some(Direction::Any))
        .then_some(())?;
        let rows = match of_rule.shape {
            Shape::Lines { .. } => self.lines(set, grid, rule)?,
            Shape::Ways { direction } if !multiplies || of_rule.wild_multipliers == Combine::Product => {
                self.ways(set, grid, rule, direction)
            }
            Shape::Anywhere if !multiplies => self.anywhere(set, grid, rule),
            _ => return None,
        };
        let (paytable, mut wins) = (self.paytable(rule), Vec::new());
        let title = format!("{} on {}", of_rule.name, slot.reel_sets[set].name);
        self.wins.table(title, ["Symbol", "Entry", "Count", "Pay", "Hits per spin", "Odds", "Bets per spin"]);
        for ((((entry, _), pay), (hits, paid)), number) in
            self.entries(rule).into_iter().zip(paytable).zip(rows).zip(1..)
        {
            let sheet = self.wins.line(slot.combination_name(entry));
            sheet.count(number);
            sheet.count(entry.count);
            sheet.formula(pay, Style::Plain);
            sheet.chance(hits);
            wins.push(sheet.formula(if of_rule.in_bets { paid } else { paid / self.bet.clone() }, RTP));
        }
        self.wins.line("All").column = 6;
        Some(self.wins.formula(Term::sum_of(&wins), RTP))
    }

    /// Returns each paytable entry's symbol, and the range of counts up to `most` that the entry pays for.
    fn spans(&self, rule: usize, most: u32) -> Vec<(Symbol, std::ops::Range<usize>)> {
        let entries = self.entries(rule);
        let span = |at: usize| {
            let Winner::Symbol(symbol) = entries[at].0.winner else { unreachable!("only lines have combos") };
            let next = entries.get(at + 1).filter(|next| next.0.winner == entries[at].0.winner);
            (symbol, entries[at].0.count as usize..next.map_or(u32::MAX, |next| next.0.count).min(most + 1) as usize)
        };
        (0..entries.len()).map(span).collect()
    }

    /// Returns the hits and the pay per spin of each entry of a rule that pays anywhere. An entry hits if the symbol
    /// and its wilds together have a count in its range, unless all of those are wilds.
    fn anywhere(&mut self, set: usize, grid: &Grid, rule: usize) -> Vec<(Term, Term)> {
        let (paytable, spans) = (self.paytable(rule), self.spans(rule, grid.most_cells()));
        let row = |((symbol, counts), pay): ((Symbol, std::ops::Range<usize>), Term)| {
            let wilds = stand_ins(&self.slot.win_rules[rule], symbol);
            let within = |chances: Vec<Term>| Term::sum_of(chances.get(counts.clone()).unwrap_or_default());
            let mut hits = within(self.count_chances(set, grid, &[&[symbol], &wilds[..]].concat(), None));
            if !wilds.is_empty() {
                hits = hits - within(self.count_chances(set, grid, &wilds, Some(symbol)));
            }
            (hits.clone(), hits * pay)
        };
        spans.into_iter().zip(paytable).map(row).collect()
    }

    /// Returns the mean number of cells of a reel that show this symbol.
    fn mean_cells(&mut self, set: usize, grid: &Grid, reel: usize, symbol: Symbol) -> Term {
        let (total, heights) = (self.sets[set].reels[reel].total.clone(), self.heights(grid, reel));
        let at_height = |(rows, chance): (u32, Term)| match self.rows_differ(set, grid) {
            true => chance * (0..rows as usize).map(|row| self.in_cell(set, grid, (reel, row), &[symbol])).sum(),
            false => chance * Term::number(rows) * self.in_cell(set, grid, (reel, 0), &[symbol]),
        };
        heights.into_iter().map(at_height).sum::<Term>() / total
    }

    /// Returns the hits and the pay per spin of each entry of a ways rule.
    ///
    /// Reels are independent. With `s` and `w` for a reel's mean cells of the symbol and of its wilds, the mean number
    /// of ways of a run of exactly `n` reels is:
    ///
    /// ```text
    /// (Π (s + w) − Π w) × the chance that reel n + 1, if there is one, shows neither
    /// ```
    ///
    /// The products are over the `n` reels, and `Π w` takes out the ways of wilds alone. For the pay, `w` counts each
    /// wild by its multiplier.
    fn ways(&mut self, set: usize, grid: &Grid, rule: usize, direction: Direction) -> Vec<(Term, Term)> {
        let (slot, paytable, reels) = (self.slot, self.paytable(rule), grid.reels());
        let mut rows = Vec::new();
        for ((symbol, lengths), pay) in self.spans(rule, reels as u32).into_iter().zip(paytable) {
            let cells = self.once(format!("ways {set} {grid:?} {rule} {symbol}"), |audit| {
                let (of_rule, factors) = (&slot.win_rules[rule], audit.factors(rule));
                let wilds = of_rule.wilds.iter().map(|wild| wild.symbol).zip(factors);
                let wilds = wilds.filter(|&(wild, _)| of_rule.stand_in(wild, symbol).is_some());
                let (wilds, counting) = (Vec::from_iter(wilds), [&[symbol], &stand_ins(of_rule, symbol)[..]].concat());
                let of_reel = |reel: usize| {
                    let means: Vec<Term> =
                        wilds.iter().map(|(wild, _)| audit.mean_cells(set, grid, reel, *wild)).collect();
                    let multiplied =
                        means.iter().zip(&wilds).map(|(mean, (_, factor))| mean.clone() * factor.clone()).sum();
                    [
                        audit.mean_cells(set, grid, reel, symbol),
                        means.into_iter().sum(),
                        multiplied,
                        audit.showing(set, grid, reel, (&counting, None), 0),
                    ]
                };
                let by_reel: Vec<[Term; 4]> = (0..reels).map(of_reel).collect();
                let title =
                    format!("Ways of {} in {} on {}", slot.name(symbol), of_rule.name, slot.reel_sets[set].name);
                audit.counts.table(title, ["In a window".into()].into_iter().chain(reel_names(reels)));
                let names = ["Its mean cells", "Those of wilds", "The same, multiplied", "Chance of neither"];
                let write = |(row, name)| {
                    audit.counts.line(name);
                    Vec::from_iter(
                        by_reel
                            .iter()
                            .map(|reel: &[Term; 4]| audit.counts.formula(Term::clone(&reel[row]), Style::Plain)),
                    )
                };
                names.into_iter().enumerate().flat_map(write).collect()
            });
            // The rows of `cells` are 0 for the symbol, 1 for wilds, 2 for multiplied wilds, and 3 for neither.
            let cell = |row: usize, reel: usize| cells[row * reels + reel].clone();
            let ways = |wilds: usize| -> Term {
                let of_run = |(length, from_left): (usize, bool)| {
                    let reel = |at: usize| if from_left { at } else { reels - 1 - at };
                    let with_wilds: Term = (0..length).map(|at| cell(0, reel(at)) + cell(wilds, reel(at))).product();
                    let ended = if length < reels { cell(3, reel(length)) } else { Term::number(1) };
                    (with_wilds - (0..length).map(|at| cell(wilds, reel(at))).product()) * ended
                };
                let is_paid = |&(length, from_left): &(usize, bool)| match from_left {
                    true => direction.reads_left(),
                    false => direction.reads_right() && !(direction == Direction::Both && length == reels),
                };
                lengths.clone().flat_map(|length| [(length, true), (length, false)]).filter(is_paid).map(of_run).sum()
            };
            rows.push((ways(1), ways(2) * pay));
        }
        rows
    }
}
