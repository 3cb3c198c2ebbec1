//! Rules that depend on nothing but how many of one symbol show, as tables by that count.

use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Action, Expr, Formula, Ratio, Reading, Rule, Scope, Slot, StageId, Symbol};

/// Evaluates formulas on a board of which only one number is known: the count of the one symbol that they read, or else
/// the number of empty cells.
pub(super) struct CountScope<'a> {
    pub vars: &'a [Ratio],
    pub number: u32,
}

#[rustfmt::skip]
impl Scope for CountScope<'_> {
    fn var(&self, index: usize) -> Ratio { self.vars[index] }
    fn count(&self, _: Symbol) -> u32 { self.number }
    fn empty(&self) -> u32 { self.number }
    fn count_on_reel(&self, _: Symbol, _: usize) -> u32 { 0 }
    fn shows(&self, _: Symbol, _: usize, _: usize) -> bool { false }
    fn total(&self, _: Symbol) -> Option<Ratio> { None }
    fn win(&self) -> Option<Ratio> { None }
    fn drops(&self) -> u32 { 0 }
    fn spin(&self) -> u32 { 0 }
    fn reading(&self, _: Reading) -> Option<Ratio> { None }
    fn sure_rows(&self) -> &[u8] { &[] }
}

/// Whether this part of an expression has the same value in every spin of the stage, given that its operands do.
pub(super) fn is_fixed(slot: &Slot, id: StageId, part: &Expr) -> bool {
    let Expr::Var(var) = *part else {
        return !part.reads_board() && !matches!(part, Expr::Spin | Expr::Empty | Expr::Reading(_));
    };
    let calls = slot.stages.iter().flat_map(|stage| stage.calls()).filter(|call| call.stage == id);
    let entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let given = calls
        .flat_map(|call| call.with.iter().map(|with| with.0))
        .chain(entries.flat_map(|entry| entry.with.iter().map(|with| with.0)));
    (slot.state.len()..slot.stages[id].var_names.len()).contains(&var)
        && slot.stages[id].rules().flat_map(Rule::assigned).chain(given).all(|changed| changed != var)
}

/// Returns the one symbol that these formulas count, or `Some(None)` if they count none. Returns `None` if they read
/// anything else that varies.
pub(super) fn counted<'f>(
    slot: &Slot,
    id: StageId,
    formulas: impl Iterator<Item = &'f Formula>,
) -> Option<Option<Symbol>> {
    formulas.flat_map(|formula| formula.expr.parts()).try_fold(None, |known, part| match *part {
        Expr::Count(symbol)
            if usize::from(symbol) < slot.symbols.len() && known.is_none_or(|known| known == symbol) =>
        {
            Some(Some(symbol))
        }
        _ => is_fixed(slot, id, part).then_some(known),
    })
}

/// Whether a rule has no action but `pay`, `add_spins` and `play`, and runs once with no chance of its own.
pub(super) fn is_plain(rule: &Rule) -> bool {
    let is_plain = |action| matches!(action, &Action::Pay(_) | Action::AddSpins(_) | Action::Play(_));
    rule.chance.is_none() && !rule.loops() && rule.assigned().next().is_none() && rule.actions.iter().all(is_plain)
}

/// What one rule does in a spin, on average.
pub(super) struct RuleEffect {
    /// The bets that the rule pays.
    pub paid: Term,
    /// The spins that the rule adds to the visit.
    pub added: Term,
    /// The stage that the rule plays, the chance that it does so, and the spins that it awards.
    pub call: Option<(StageId, Term, Term)>,
    /// The symbol that the rule counts.
    pub symbol: Option<Symbol>,
    /// Each count of that symbol at which the rule runs, with its chance.
    pub by_count: Vec<(u32, Term)>,
}

impl Audit<'_> {
    /// Returns the effect of each of the stage's rules. Returns `None` unless all are plain `each_spin` rules that
    /// count at most one symbol, and any `given` counts the same symbol as they do.
    ///
    /// `given` holds the condition on which a mode enters the stage, and the mode's name.
    pub fn effects(&mut self, id: StageId, given: Option<(&Formula, &str)>) -> Option<Vec<RuleEffect>> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        self.unmodified_spin(id)?;
        (stage.rules().count() == stage.each_spin.len() && stage.each_spin.iter().all(is_plain)).then_some(())?;
        let symbols =
            stage.each_spin.iter().map(|rule| counted(slot, id, rule.formulas().chain(given.map(|given| given.0))));
        let symbols: Vec<Option<Symbol>> = symbols.collect::<Option<_>>()?;
        symbols.into_iter().enumerate().map(|(index, symbol)| self.effect(id, index, symbol, given)).collect()
    }

    /// Writes the inputs of one rule, and the chance of each count at which it runs.
    fn effect(
        &mut self,
        id: StageId,
        index: usize,
        symbol: Option<Symbol>,
        given: Option<(&Formula, &str)>,
    ) -> Option<RuleEffect> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let (rule, known) = (&stage.each_spin[index], |number: u32| CountScope { vars: &stage.vars, number });
        let holds = |test: Option<&Formula>, count: u32| test.map_or(Some(true), |test| test.holds(&known(count)).ok());
        let counts = 0..=symbol.map_or(0, |_| stage.grid.most_cells());
        let meeting = |test| {
            let kept = counts.clone().map(|count| Some(holds(test, count)?.then_some(count)));
            Some(Vec::from_iter(kept.collect::<Option<Vec<_>>>()?.into_iter().flatten()))
        };
        let (firing, allowed) = (meeting(rule.when.as_ref())?, meeting(given.map(|given| given.0))?);
        let awarded = rule.play().filter(|call| slot.stages[call.stage].as_spin().is_some());
        let amounts = |count: u32| {
            let value = |formula: &Formula| formula.value(&known(count)).ok().map(Ratio::to_f64);
            let spins =
                awarded.map(|call| call.spins.as_ref().map_or(Some(slot.stages[call.stage].spins.into()), value));
            let amounts = [rule.pay().map(|pay| value(&pay.amount)), rule.add_spins().map(value), spins];
            amounts.into_iter().flatten().collect::<Option<Vec<f64>>>()
        };
        let amounts: Vec<Vec<f64>> = firing.iter().map(|&count| amounts(count)).collect::<Option<_>>()?;
        let kinds = [
            (rule.pay().is_some(), "Pay, in bets"),
            (rule.add_spins().is_some(), "Spins added"),
            (awarded.is_some(), "Spins awarded"),
        ];
        let columns: Vec<&str> = kinds.iter().filter(|kind| kind.0).map(|kind| kind.1).collect();
        let (title, subject) = (
            format!("Rule {} of {}", index + 1, stage.name),
            symbol.map_or("Count".into(), |symbol| format!("Count of {}", slot.name(symbol))),
        );
        let inputs = self.once(title.clone(), |audit| {
            let mut cells = Vec::new();
            for (at, (&count, amounts)) in firing.iter().zip(&amounts).enumerate().filter(|_| !columns.is_empty()) {
                if at == 0 {
                    audit.inputs.table(&title, [&*subject].into_iter().chain(columns.iter().copied()));
                }
                audit.inputs.next_row().count(count);
                cells.extend(amounts.iter().map(|&amount| audit.inputs.input(amount)));
            }
            cells
        });
        let title =
            given.map_or(title.clone(), |(given, mode)| format!("{title} in mode {mode}, given {}", given.text));
        let chances = self.once(format!("chances of {title}"), |audit| {
            let sets = audit.sets_of(id, stage.as_spin().expect("it was found natural"));
            let mut counts_of = |set| match symbol {
                Some(symbol) => audit.count_chances(set, &stage.grid, &[symbol], None),
                None => vec![Term::number(1)],
            };
            let by_set = Vec::from_iter(sets.into_iter().map(|(set, chance)| (chance, counts_of(set))));
            let natural = |count: u32| {
                by_set.iter().map(|(chance, counts)| chance.clone() * counts[count as usize].clone()).sum::<Term>()
            };
            audit.features.table(&title, [&*subject, "Chance in a spin", "Odds"]);
            let whole = given.map_or(Term::number(1), |_| {
                audit.features.line("The condition").chance(allowed.iter().map(|&count| natural(count)).sum())
            });
            let mut write = |&count: &u32| {
                audit.features.next_row().count(count);
                audit.features.chance(if allowed.contains(&count) {
                    natural(count) / whole.clone()
                } else {
                    Term::number(0)
                })
            };
            let mut chances: Vec<Term> = firing.iter().map(&mut write).collect();
            chances.push(audit.features.line("The rule runs").chance(Term::sum_of(&chances)));
            for (column, name) in columns.iter().enumerate().filter(|_| !firing.is_empty()) {
                let amounts: Vec<Term> = inputs.iter().skip(column).step_by(columns.len()).cloned().collect();
                let mean = audit
                    .features
                    .line(format!("{name}, per spin"))
                    .formula(Term::sum_product(&chances[..firing.len()], &amounts), Style::Plain);
                chances.push(mean);
            }
            chances
        });
        // `chances` holds a cell for each count that fires, then their sum, and then the mean of each column.
        let mut means = chances[firing.len() + 1..].iter().cloned();
        let [paid, added, spins] = kinds.map(|(has, _)| has.then(|| means.next()).flatten().unwrap_or(Term::number(0)));
        let call = rule.play().map(|call| (call.stage, chances[firing.len()].clone(), spins));
        Some(RuleEffect { paid, added, call, symbol, by_count: firing.into_iter().zip(chances).collect() })
    }
}
