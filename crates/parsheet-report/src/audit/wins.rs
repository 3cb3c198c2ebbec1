//! What the win rules pay in a spin: the combination tables, as formulas.

use super::condition::Condition;
use super::given::Spins;
use super::{Audit, RTP, Term};
use crate::number::Style;
use parsheet_model::{Combine, Direction, Shape, SpinStage, StageId, Symbol, WinRule, Winner};

/// One row of a combination table.
pub(super) struct WinRow {
    /// The index of its entry of the paytable.
    pub entry: usize,
    /// The wilds that multiply it, as indices into the rule's wilds.
    pub wilds: Vec<usize>,
    /// Its mean number of hits in a spin.
    pub hits: Term,
}

/// Returns the rule's wilds that stand in for this symbol.
pub(super) fn stand_ins(rule: &WinRule, symbol: Symbol) -> Vec<Symbol> {
    rule.wilds.iter().map(|wild| wild.symbol).filter(|&wild| rule.stand_in(wild, symbol).is_some()).collect()
}

/// Returns what these wilds multiply a win by. `factors` has the multiplier of each of the rule's wilds.
pub(super) fn multiplier(rule: &WinRule, factors: &[Term], wilds: &[usize]) -> Term {
    let wilds: Vec<Term> = wilds.iter().map(|&wild| factors[wild].clone()).collect();
    match rule.wild_multipliers {
        Combine::Sum if !wilds.is_empty() => wilds.into_iter().sum(),
        Combine::Max if !wilds.is_empty() => Term::max(&wilds),
        _ => wilds.into_iter().product(),
    }
}

impl<'a> Audit<'a> {
    /// Returns the stage if its final board is just what the strips show, and its strips have formulas.
    pub fn unmodified_spin(&self, id: StageId) -> Option<&'a SpinStage> {
        let needs = self.slot.stages[id].needs;
        self.slot.stages[id].as_spin().filter(|stage| {
            stage.modifiers.is_empty()
                && stage.cascade.is_none()
                && stage.board_rules().next().is_none()
                && stage.landing_formulas().next().is_none()
                && !needs.keeps
                && needs.holds == [None; 2]
                && stage.reels.entries.iter().all(|&set| self.sets.get(set).is_some_and(|set| !set.reels.is_empty()))
        })
    }

    /// Returns the stage's reel sets, each with its chance. A condition favours the sets that meet it more often.
    pub fn sets_of<'s>(&mut self, id: StageId, given: Option<&'s Condition>) -> Option<Vec<(Spins<'s>, Term)>>
    where
        'a: 's,
    {
        let (stage, grid) = (self.unmodified_spin(id)?, &self.slot.stages[id].grid);
        let names = stage.reels.entries.iter().map(|&set| self.slot.reel_sets[set].name.clone()).collect();
        let mut chances =
            self.chances(format!("Reel sets of {}", self.slot.stages[id].name), names, &stage.reels.weights);
        let sets = Vec::from_iter(stage.reels.entries.iter().map(|&set| Spins { set, grid, given }));
        if given.is_some() && sets.len() > 1 {
            let joint = Vec::from_iter(
                sets.iter().zip(chances).map(|(&spins, chance)| chance * self.chance_of_condition(spins)),
            );
            chances = joint.iter().map(|own| own.clone() / joint.iter().cloned().sum()).collect();
        }
        Some(sets.into_iter().zip(chances).collect())
    }

    /// Returns the mean win of a spin in bets, in two parts: what the stage's multiplier applies to, and what it skips.
    /// Returns `None` unless every win rule has formulas.
    pub fn spin_win(&mut self, id: StageId, given: Option<&Condition>) -> Option<[Term; 2]> {
        let (slot, stage) = (self.slot, self.unmodified_spin(id)?);
        let (mut sums, mut is_whole) = ([Term::number(0), Term::number(0)], true);
        for (spins, chance) in self.sets_of(id, given)? {
            for &rule in stage.wins.iter().filter(|&&rule| !slot.win_rules[rule].unit.is_zero()) {
                let key = format!("win {} {} {}", self.spins_key(spins), self.rule_name(rule), slot.bet);
                let win = self.once(key, |audit| audit.attempt(|audit| audit.combinations(spins, rule)));
                is_whole &= win.is_some();
                let sum = &mut sums[usize::from(!slot.win_rules[rule].multiplied)];
                *sum = sum.clone() + chance.clone() * win.unwrap_or(Term::number(0));
            }
        }
        is_whole.then_some(sums)
    }

    /// Writes a win rule's combination table, and returns its bets per spin. Returns `None` if the formulas can't follow
    /// the rule.
    fn combinations(&mut self, spins: Spins, rule: usize) -> Option<Term> {
        let (slot, of_rule) = (self.slot, &self.slot.win_rules[rule]);
        let is_followed = of_rule.value_wilds().next().is_none() && of_rule.marks.is_none() && of_rule.is_usual();
        (is_followed && of_rule.direction() != Some(Direction::Any)).then_some(())?;
        let rows = match of_rule.shape {
            Shape::Lines { .. } => self.lines(spins, rule)?,
            Shape::Ways { direction } => self.ways(spins, rule, direction)?,
            Shape::Anywhere if of_rule.wilds.iter().all(|wild| wild.multiplier.is_none()) => self.anywhere(spins, rule),
            _ => return None,
        };
        let (paytable, factors, entries) = (self.paytable(rule), self.factors(rule), self.entries(rule));
        let (bet, mut wins) = (if of_rule.in_bets { Term::number(1) } else { self.bet() }, Vec::new());
        let title = format!("{} on {}", self.rule_name(rule), self.spins_name(spins));
        let columns = [
            "Symbol",
            "Row",
            "Count",
            "Pay",
            "Multiplying wilds",
            "Multiplier",
            "Hits per spin",
            "Odds",
            "Bets per spin",
        ];
        self.wins.table(title, columns);
        for (WinRow { entry, wilds, hits }, number) in rows.into_iter().zip(1..) {
            let names = self.names_of(&Vec::from_iter(wilds.iter().map(|&wild| of_rule.wilds[wild].symbol)), " ");
            let sheet = self.wins.line(slot.combination_name(entries[entry].0));
            sheet.count(number);
            sheet.count(entries[entry].0.count);
            let pay = sheet.formula(paytable[entry].clone(), Style::Plain);
            sheet.text(names);
            let times = sheet.formula(multiplier(of_rule, &factors, &wilds), Style::Plain);
            let hits = sheet.chance(hits);
            wins.push(sheet.formula(pay * times * hits / bet.clone(), RTP));
        }
        self.wins.line("All").column = columns.len() as u16 - 1;
        Some(self.wins.formula(Term::sum_of(&wins), RTP))
    }

    /// Returns each paytable entry's symbol, and the range of counts up to `most` that the entry pays for.
    pub fn spans(&self, rule: usize, most: u32) -> Vec<(Symbol, std::ops::Range<usize>)> {
        let entries = self.entries(rule);
        let span = |at: usize| {
            let Winner::Symbol(symbol) = entries[at].0.winner else { unreachable!("only lines have combos") };
            let next = entries.get(at + 1).filter(|next| next.0.winner == entries[at].0.winner);
            (symbol, entries[at].0.count as usize..next.map_or(u32::MAX, |next| next.0.count).min(most + 1) as usize)
        };
        (0..entries.len()).map(span).collect()
    }

    /// Returns the rows of a rule that pays anywhere. An entry hits if the symbol and its wilds together have a count in
    /// its range, unless all of those are wilds.
    fn anywhere(&mut self, spins: Spins, rule: usize) -> Vec<WinRow> {
        let spans = self.spans(rule, spins.grid.most_cells());
        let row = |(entry, (symbol, counts)): (usize, (Symbol, std::ops::Range<usize>))| {
            let wilds = stand_ins(&self.slot.win_rules[rule], symbol);
            let within = |chances: Vec<Term>| Term::sum_of(chances.get(counts.clone()).unwrap_or_default());
            let mut hits = within(self.count_chances(spins, &[&[symbol], &wilds[..]].concat(), None));
            if !wilds.is_empty() {
                hits = hits - within(self.count_chances(spins, &wilds, Some(symbol)));
            }
            WinRow { entry, wilds: Vec::new(), hits }
        };
        spans.into_iter().enumerate().map(row).collect()
    }
}
