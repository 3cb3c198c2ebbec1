//! The prizes that a model names, each with a rough size and chance. They tell what a run may have missed.
//!
//! Where the model doesn't show a chance, it is taken to be high. That the run didn't see the prize then limits it.

use super::Prize;
use super::landing_odds::{KnownValues, Landings, is_arithmetic, reads_only_counts};
use super::rare::MISSED_HITS;
use parsheet_model::{
    Arithmetic, Expr, Formula, LabelId, Mode, Pay, Reading, Rule, Slot, Stage, StageId, Symbol, TableId, Value,
};

/// The value of a variable is followed back through at most this many calls or assignments.
const MOST_CALLERS: u32 = 2;

/// The prizes of a mode.
#[derive(Default)]
pub(super) struct Prizes {
    pub all: Vec<Prize>,
    /// Each stage's visits per round, as the run saw them or else as the model suggests.
    pub visits: Vec<f64>,
}

/// A rule, with how often it fires in a visit, and how many times it then runs.
struct Firing<'a> {
    rule: &'a Rule,
    chance: f64,
    times: f64,
}

/// What a pay can read a table's entry from.
#[derive(Clone, Copy, PartialEq)]
enum ValueSource {
    Var(usize),
    Cell(Symbol),
}

impl Prizes {
    /// Lists the prizes of a mode. `visits_seen` has each stage's visits in a run of so many `rounds`.
    pub fn of(slot: &Slot, mode: &Mode, visits_seen: &[f64], rounds: u64) -> Prizes {
        let readers: Vec<StageReader> =
            slot.stages_of(mode).into_iter().map(|id| StageReader::new(slot, mode, id)).collect();
        let firings: Vec<Vec<Firing>> = readers.iter().map(StageReader::firings).collect();
        let seen: Vec<f64> = visits_seen.iter().map(|visits| visits / rounds as f64).collect();
        let mut visits = seen.clone();
        // Each pass reaches one call further into the stages that were never visited.
        for _ in readers.iter().filter(|reader| seen[reader.id] == 0.0) {
            let mut expected = vec![0.0; visits.len()];
            for (entry, weight) in mode.entries.possible() {
                expected[entry.stage] += weight as f64 / mode.entries.weights.total() as f64;
            }
            for (reader, firing) in
                readers.iter().zip(&firings).flat_map(|(reader, all)| all.iter().map(move |one| (reader, one)))
            {
                if let Some(call) = firing.rule.play() {
                    expected[call.stage] += visits[reader.id] * firing.chance * firing.times;
                }
            }
            for id in (0..visits.len()).filter(|&id| seen[id] == 0.0) {
                visits[id] = expected[id].min(MISSED_HITS / rounds as f64);
            }
        }
        let mut all = Vec::new();
        for (reader, firings) in readers.iter().zip(&firings) {
            let is_outside_cap = reader.stage.jackpot.is_some_and(|pot| slot.jackpots[pot].outside_cap);
            let most = if is_outside_cap { None } else { slot.max_win };
            let of_rules = firings.iter().flat_map(|firing| reader.of_rule(firing));
            all.extend(reader.of_paytables().into_iter().chain(of_rules).map(|prize| Prize {
                bets: most.map_or(prize.bets, |most| prize.bets.min(most.to_f64())),
                chance: prize.chance * visits[reader.id],
                stage: reader.id,
                ..prize
            }));
        }
        all.retain(|prize| prize.bets > 0.0 && prize.chance > 0.0 && (prize.bets * prize.chance).is_finite());
        Prizes { all, visits }
    }

    pub fn of_stage(&self, stage: StageId) -> impl Iterator<Item = &Prize> + Clone {
        self.all.iter().filter(move |prize| prize.stage == stage)
    }

    pub fn of_label(&self, label: LabelId) -> impl Iterator<Item = &Prize> + Clone {
        self.all.iter().filter(move |prize| prize.labels.contains(&label))
    }
}

/// What a stage's multiplier may come to.
pub(super) fn usual_multiplier(slot: &Slot, mode: &Mode, stage: StageId) -> f64 {
    StageReader::new(slot, mode, stage).multiplier()
}

/// Estimates the prizes of one stage from its paytables and rules.
struct StageReader<'a> {
    slot: &'a Slot,
    mode: &'a Mode,
    id: StageId,
    stage: &'a Stage,
    landings: Option<Landings<'a>>,
}

/// Splits a condition into the tests that its outermost `and` joins.
fn conjuncts(test: Option<&Formula>) -> Vec<&Expr> {
    match test.map(|test| &test.expr) {
        Some(Expr::And(all)) => all.iter().collect(),
        test => test.into_iter().collect(),
    }
}

impl<'a> StageReader<'a> {
    fn new(slot: &'a Slot, mode: &'a Mode, id: StageId) -> StageReader<'a> {
        StageReader { slot, mode, id, stage: &slot.stages[id], landings: Landings::of(slot, id) }
    }

    /// The calls of this stage, each with the stage that makes it.
    fn calls(&self) -> impl Iterator<Item = (StageId, &'a parsheet_model::Call)> {
        let (slot, id) = (self.slot, self.id);
        let all = slot
            .stages_of(self.mode)
            .into_iter()
            .flat_map(|caller| slot.stages[caller].calls().map(move |call| (caller, call)));
        all.filter(move |(_, call)| call.stage == id)
    }

    fn entries(&self) -> impl Iterator<Item = &'a parsheet_model::Entry> {
        let id = self.id;
        self.mode.entries.possible().map(|(entry, _)| entry).filter(move |entry| entry.stage == id)
    }

    /// Estimates the spins of a visit, as the most that any call or entry starts it with.
    fn spins(&self) -> f64 {
        let own = self.stage.as_hold().map_or(self.stage.spins, |hold| hold.respins);
        let called = self.calls().map(|(caller, call)| match &call.spins {
            Some(spins) => StageReader::new(self.slot, self.mode, caller).amount(&spins.expr, None, 0),
            None => own.into(),
        });
        called.chain(self.entries().map(|entry| entry.spins.unwrap_or(own).into())).fold(0.0, f64::max)
    }

    fn multiplier(&self) -> f64 {
        let formula = self.stage.as_spin().and_then(|spin| spin.multiplier.as_ref());
        formula.map_or(1.0, |formula| self.amount(&formula.expr, None, MOST_CALLERS))
    }

    /// The tests on counts that each of the mode's `given`s makes on this stage. A natural spin has none.
    fn conditions(&self) -> Vec<Vec<&'a Expr>> {
        let on_counts = |entry: &'a parsheet_model::Entry| {
            conjuncts(entry.given.as_ref()).into_iter().filter(|test| reads_only_counts(self.slot, test)).collect()
        };
        let has_natural_spins = self.calls().next().is_some() || self.spins() > 1.0 || self.stage.retrigger().is_some();
        self.entries().map(on_counts).chain(has_natural_spins.then(Vec::new)).collect()
    }

    fn of_paytables(&self) -> Vec<Prize> {
        let (Some(landings), Some(spin)) = (&self.landings, self.stage.as_spin()) else { return Vec::new() };
        // A condition makes no win likelier by more than its own odds.
        let rarest = self.conditions().iter().filter_map(|given| landings.chance_of(given)).fold(1.0, f64::min);
        let (spins, multiplier) = (self.spins(), self.multiplier());
        let combinations = spin.wins.iter().flat_map(|&rule| self.slot.combinations(rule));
        let prizes = combinations.map(|(combination, pay)| {
            let rule = &self.slot.win_rules[combination.rule];
            let bets = pay.to_f64() * rule.unit.to_f64() * if rule.multiplied { multiplier } else { 1.0 };
            let chance = landings.hits_of(combination).map_or(1.0, |hits| (hits / rarest).min(hits.max(1.0)));
            Prize { win_rule: Some(combination.rule), ..Prize::new(bets, spins * chance) }
        });
        prizes.collect()
    }

    fn firings(&self) -> Vec<Firing<'a>> {
        let mut firings = Vec::new();
        // The board that `start` reads is the caller's, and that of `finish` is no natural one if a rule ends the
        // visit.
        self.add_firings(&self.stage.start, false, (1.0, 1.0), &mut firings);
        self.add_firings(&self.stage.each_spin, true, (self.spins(), 1.0), &mut firings);
        self.add_firings(&self.stage.finish, false, (1.0, 1.0), &mut firings);
        firings
    }

    fn add_firings(
        &self,
        rules: &'a [Rule],
        on_landing: bool,
        (chance, times): (f64, f64),
        firings: &mut Vec<Firing<'a>>,
    ) {
        for rule in rules {
            let own_chance = rule.chance.as_ref().and_then(|own_chance| own_chance.formula.expr.as_number());
            let cells = if rule.cells.is_some() { self.usual_count() } else { 1.0 };
            let chance = chance
                * self.chance_of(rule.when.as_ref(), on_landing)
                * own_chance.map_or(1.0, |own_chance| own_chance.to_f64())
                * cells;
            let times =
                times * rule.repeat.as_ref().map_or(1.0, |repeat| self.amount(&repeat.expr, None, MOST_CALLERS));
            firings.push(Firing { rule, chance, times });
            // An inner condition isn't independent of an outer one, so only one of them is read off the reels.
            rule.lists()
                .for_each(|inner| self.add_firings(inner, on_landing && rule.when.is_none(), (chance, times), firings));
        }
    }

    /// The chance of those parts of a condition that read only counts, or else of one that reads only a drawn variable.
    fn chance_of(&self, when: Option<&Formula>, on_landing: bool) -> f64 {
        let (on_counts, others): (Vec<&Expr>, Vec<&Expr>) =
            conjuncts(when).into_iter().partition(|test| reads_only_counts(self.slot, test));
        let by_draw = others.into_iter().filter_map(|test| self.chance_by_draw(test)).fold(1.0, f64::min);
        let reads_landing = on_landing && !on_counts.is_empty();
        let (true, Some(landings)) = (reads_landing, &self.landings) else {
            return by_draw;
        };
        let under = |given: Vec<&Expr>| {
            Some(landings.chance_of(&[&on_counts[..], &given].concat())? / landings.chance_of(&given)?)
        };
        by_draw * self.conditions().into_iter().map(|given| under(given).unwrap_or(1.0)).fold(0.0, f64::max)
    }

    fn chance_by_draw(&self, test: &Expr) -> Option<f64> {
        let var = test.parts().find_map(|part| if let Expr::Var(var) = part { Some(*var) } else { None })?;
        let assignments = self.stage.rules().flat_map(Rule::assigned).filter(|&assigned| assigned == var).count();
        let [table] = self.tables_of(ValueSource::Var(var))[..] else { return None };
        let passes = |var| KnownValues { symbols: &[], counts: &[], var }.passes(test);
        let is_only_drawn = assignments == 1 && var >= self.slot.state.len() && !passes(self.stage.vars[var]);
        if !is_only_drawn || !test.parts().all(|part| is_arithmetic(part) || *part == Expr::Var(var)) {
            return None;
        }
        Some(self.entries_of(table).filter(|(value, _)| passes(value.amount)).map(|(_, chance)| chance).sum())
    }

    fn entries_of(&self, table: TableId) -> impl Iterator<Item = (Value, f64)> {
        let table = &self.slot.tables[table];
        table.possible().map(|(&value, weight)| (value, weight as f64 / table.weights.total() as f64))
    }

    fn tables_of(&self, source: ValueSource) -> Vec<TableId> {
        let mut tables: Vec<TableId> = match source {
            ValueSource::Var(var) => {
                self.stage.drawn().filter(|&(drawn, _)| drawn == var).map(|(_, table)| table).collect()
            }
            ValueSource::Cell(symbol) if usize::from(symbol) < self.slot.symbols.len() => {
                self.slot.tables_of(symbol).collect()
            }
            ValueSource::Cell(_) => Vec::new(),
        };
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    fn mean_of(&self, source: ValueSource) -> Option<f64> {
        let mean = |table| self.entries_of(table).map(|(value, chance)| chance * value.amount.to_f64()).sum::<f64>();
        self.tables_of(source).into_iter().map(mean).reduce(f64::max)
    }

    /// Guesses how many cells a `for` or a total takes in, as half of the board.
    fn usual_count(&self) -> f64 {
        (f64::from(self.stage.grid.most_cells()) / 2.0).max(1.0)
    }

    /// A rule's pay as it usually is, or as it is with each entry of a table that it reads.
    fn of_rule(&self, firing: &Firing) -> Vec<Prize> {
        let Some(pay) = firing.rule.pay() else { return Vec::new() };
        let mut prizes = Vec::new();
        for source in self.sources(pay) {
            // A sum over cells has many draws in one pay, and a rule that repeats may draw anew each time.
            let draws = firing.times * if pay.totals.is_empty() { 1.0 } else { self.usual_count() };
            for (value, chance) in self.tables_of(source).into_iter().flat_map(|table| self.entries_of(table)) {
                let bets = self.amount(&pay.amount.expr, Some((source, value.amount.to_f64())), MOST_CALLERS);
                let labels = pay.label.into_iter().chain(value.label).collect();
                prizes.push(Prize { labels, ..Prize::new(bets, firing.chance * draws * chance) });
            }
        }
        if prizes.is_empty() || firing.times > 1.0 {
            let bets = firing.times * self.amount(&pay.amount.expr, None, MOST_CALLERS);
            prizes.push(Prize {
                labels: pay.label.into_iter().collect(),
                hits: firing.times,
                ..Prize::new(bets, firing.chance)
            });
        }
        prizes
    }

    fn sources(&self, pay: &Pay) -> Vec<ValueSource> {
        let symbols =
            (0..self.slot.symbols.len() as Symbol).filter(|symbol| pay.reads_cell || pay.totals.contains(symbol));
        pay.vars.iter().map(|&var| ValueSource::Var(var)).chain(symbols.map(ValueSource::Cell)).collect()
    }

    /// What a formula may come to, where one `drawn` value is known. Variables are followed through `depth` formulas.
    fn amount(&self, expr: &Expr, drawn: Option<(ValueSource, f64)>, depth: u32) -> f64 {
        let of = |part: &Expr| self.amount(part, drawn, depth);
        let largest = |parts: &[Expr]| parts.iter().map(of).fold(0.0, f64::max);
        match (expr, drawn) {
            (Expr::Number(number), _) => number.to_f64(),
            (Expr::Var(var), Some((ValueSource::Var(known), value))) if *var == known => value,
            (Expr::Var(var), _) => self.amount_of_var(*var, depth),
            (Expr::Total(symbol), Some((ValueSource::Cell(known), value))) if *symbol == known => value,
            (Expr::Total(symbol), _) => self.usual_count() * self.mean_of(ValueSource::Cell(*symbol)).unwrap_or(1.0),
            (Expr::Reading(Reading::Value), Some((ValueSource::Cell(_), value))) => value,
            (Expr::Reading(Reading::Pot(pot)), _) => self.slot.jackpots[*pot].seed.to_f64(),
            (Expr::Count(_), _) => self.usual_count().min(self.stage.grid.reels() as f64),
            (Expr::Pays(paytable, _), _) => {
                paytable.iter().flat_map(|(_, steps)| &steps.0).map(|(_, pay)| pay.to_f64()).fold(0.0, f64::max)
            }
            (Expr::Arithmetic(Arithmetic::Add, two), _) => of(&two[0]) + of(&two[1]),
            (Expr::Arithmetic(Arithmetic::Subtract, two), _) => (of(&two[0]) - of(&two[1])).abs(),
            (Expr::Arithmetic(Arithmetic::Multiply, two), _) => of(&two[0]) * of(&two[1]),
            (Expr::Arithmetic(Arithmetic::Divide, two), _) => of(&two[0]) / of(&two[1]),
            (Expr::Min(all), _) => all.iter().map(of).fold(f64::INFINITY, f64::min),
            (Expr::Max(all), _) => largest(all),
            (Expr::Floor(one), _) => of(one).floor(),
            (Expr::If(three), _) => largest(&three[1..]),
            (Expr::Nth(all), _) => largest(&all[1..]),
            _ => 1.0,
        }
    }

    fn amount_of_var(&self, var: usize, depth: u32) -> f64 {
        let mut amounts = vec![self.stage.vars[var].to_f64()];
        amounts.extend(self.mean_of(ValueSource::Var(var)));
        amounts.extend(
            self.entries().flat_map(|entry| &entry.with).filter(|with| with.0 == var).map(|with| with.1.to_f64()),
        );
        if depth > 0 {
            let sets = self.stage.rules().flat_map(|rule| rule.sets()).filter(|set| set.0 == var);
            amounts.extend(sets.map(|(_, to)| self.amount(&to.expr, None, depth - 1)));
            for (caller, call) in self.calls() {
                let passed = call.with.iter().filter(|with| with.0 == var);
                amounts.extend(
                    passed.map(|(_, to)| {
                        StageReader::new(self.slot, self.mode, caller).amount(&to.expr, None, depth - 1)
                    }),
                );
            }
        }
        amounts.into_iter().fold(0.0, f64::max)
    }
}
