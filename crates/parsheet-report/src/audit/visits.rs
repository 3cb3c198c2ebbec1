//! The visits of a stage that spins reels, or that is only its rules.
//!
//! One spin is worked out from given variables. If it leaves those as they were, a visit is that spin times the visit's
//! mean length. Otherwise a visit is a chain of states, each reached as often as the states before it say:
//!
//! ```text
//! spins(state) = (visits that start there + Σ over earlier states of spins(earlier) × chance of that step)
//!                / (1 − the chance that a spin leads back to the same state)
//! ```

use super::condition::Condition;
use super::rules::{Arrival, Atom, Case, Effect, Known, Site, Variables, fixed, read_before, reads_board};
use super::{Audit, Term};
use crate::number::Style;
use indexmap::IndexMap;
use parsheet_model::{Expr, Ratio, Rule, Stage, StageId, Symbol, nested};
use std::rc::Rc;

const MOST_STATES: usize = 4_000;

/// What the visits of a stage come to in a round, term by term.
#[derive(Default)]
pub(super) struct Visits {
    pub spins: Vec<Term>,
    pub paid: Vec<Term>,
    /// Whether the formulas can't follow the stage's win rules, so that `paid` lacks those.
    pub lacks_wins: bool,
    pub calls: Vec<Arrival>,
}

/// What one spin, or one list of rules, comes to from one start.
pub(super) struct Step {
    paid: Term,
    lacks_wins: bool,
    calls: Vec<Arrival>,
    pub cases: Vec<Case>,
}

/// A point between two spins.
struct State {
    case: Case,
    /// The spins so far, where those matter.
    played: Option<u32>,
    left: u32,
}

impl Visits {
    /// Adds a step that is taken so many times in a round.
    pub fn add(&mut self, step: &Step, times: &Term) {
        self.paid.push(times.clone() * step.paid.clone());
        self.lacks_wins |= step.lacks_wins;
        self.calls.extend(
            step.calls.iter().map(|call| Arrival { times: times.clone() * call.times.clone(), ..call.clone() }),
        );
    }
}

fn reads_spin(stage: &Stage) -> bool {
    stage.formulas().any(|formula| formula.expr.parts().any(|part| *part == Expr::Spin))
}

/// Returns the variables that `finish` reads, and those that may be read from between two spins on.
pub(super) fn variables_read(stage: &Stage) -> [Variables; 2] {
    let at_end = read_before(&stage.finish, &Variables::new(), &Variables::new());
    let in_spin = read_before(&stage.each_spin, &at_end, &at_end).into_iter().chain(of_keys(stage)).collect();
    let between =
        read_before(&stage.before_spin, &in_spin, &at_end).into_iter().chain(at_end.iter().copied()).collect();
    [at_end, between]
}

/// The variables that the stage's own keys read.
fn of_keys(stage: &Stage) -> impl Iterator<Item = usize> {
    let parts = stage.formulas_of_keys().into_iter().flat_map(|formula| formula.expr.parts());
    parts.filter_map(|part| if let Expr::Var(var) = *part { Some(var) } else { None })
}

impl Audit<'_> {
    /// Whether the count of this symbol on the caller's board is all that the called stage takes from that board.
    pub fn is_told_by_count(&self, caller: StageId, called: StageId, symbol: Symbol) -> bool {
        let (slot, called) = (self.slot, &self.slot.stages[called]);
        let Some(hold) = called.as_hold() else { return reads_board(&called.start) };
        let sets = slot.stages[caller].as_spin().into_iter().flat_map(|spin| &spin.reels.entries);
        let mut shown = sets.flat_map(|&set| &slot.reel_sets[set].reels).flat_map(|reel| reel.symbols());
        hold.hold.contains(&symbol) && shown.all(|other| other == symbol || !hold.hold.contains(&other))
    }

    /// Returns the chance of each count of a symbol in a spin of the stage.
    pub fn counts_in_stage(&mut self, id: StageId, given: Option<&Condition>, symbol: Symbol) -> Option<Vec<Term>> {
        (usize::from(symbol) < self.slot.symbols.len()).then_some(())?;
        let key_of_cells = format!("counts {} {given:?} {symbol}", self.stage_key(id));
        self.once(key_of_cells, |audit| {
            let sets = audit.sets_of(id, given)?.into_iter();
            let by_set =
                Vec::from_iter(sets.map(|(spins, chance)| (chance, audit.count_chances(spins, &[symbol], None))));
            let (stage, name) = (&audit.slot.stages[id].name, audit.slot.name(symbol));
            let condition = given.map_or(String::new(), |given| format!(", given {}", given.text));
            let title = audit.title(format!("Counts of {name} in a spin of {stage}{condition}"));
            audit.features.table(title, [&format!("Count of {name}"), "Chance", "Odds"]);
            let row = |count: usize| {
                if given.is_some_and(|given| given.symbol == symbol && !given.allows(count)) {
                    return Term::number(0);
                }
                audit.features.next_row().count(count as u32);
                audit
                    .features
                    .chance(by_set.iter().map(|(chance, counts)| chance.clone() * counts[count].clone()).sum())
            };
            Some((0..by_set[0].1.len()).map(row).collect())
        })
    }

    /// Returns the case in which a visit starts, before its `start` rules.
    pub fn opening(&mut self, arrival: &Arrival) -> Case {
        let stage = &self.slot.stages[arrival.stage];
        let [at_end, between] = variables_read(stage);
        let assigned: Variables = stage.rules().flat_map(Rule::assigned).collect();
        let read = read_before(&stage.start, &between, &at_end);
        let value = |(var, &value): (usize, &Ratio)| match arrival.with.iter().rfind(|with| with.0 == var) {
            _ if !read.contains(&var) => None,
            Some((_, given)) => Some(given.clone()),
            None if var >= stage.var_names.len() || assigned.contains(&var) || stage.symbol_vars.contains(&var) => {
                Some(fixed(value))
            }
            None => Some((value, self.number(format!("{}, {}", stage.name, stage.var_names[var]), value))),
        };
        Case { count: arrival.count, ..Case::with(stage.vars.iter().enumerate().map(value).collect()) }
    }

    /// Sums up what some rules have come to.
    fn step(&mut self, site: Site, effect: Effect, cases: Vec<Case>, lacks_wins: bool) -> Option<Rc<Step>> {
        let mean = |(term, atoms): (Term, Vec<Atom>)| match atoms[..] {
            [] => Some(term),
            [atom @ (symbol, _)] => Some(term * self.worth(atom, self.slot.values[usize::from(symbol)])),
            _ => None,
        };
        let paid: Vec<Term> = effect.paid.into_iter().map(mean).collect::<Option<_>>()?;
        let paid = self.total(site.title, "Paid in all, in bets", paid);
        let written = |case: Case| match case.chance.is_simple() {
            true => case,
            false => Case { chance: self.row(site, "comes to this case", &case), ..case },
        };
        Some(Step { paid, lacks_wins, calls: effect.calls, cases: cases.into_iter().map(written).collect() }.into())
    }

    /// Runs the `start` or the `finish` rules from one case.
    pub fn list_from(&mut self, id: StageId, key: &str, case: &Case, spin: Option<u32>) -> Option<Rc<Step>> {
        let (stage, [at_end, between]) = (&self.slot.stages[id], variables_read(&self.slot.stages[id]));
        let (rules, later) = if key == "start" { (&stage.start, between) } else { (&stage.finish, Variables::new()) };
        let case = Case { count: case.count, ..Case::with(case.vars.clone()) };
        let key_of_cells = format!("{key} {} {} {:?} {spin:?}", self.stage_key(id), case.vars_key(), case.count);
        self.once(key_of_cells, |audit| {
            let title = audit.step_title(id, &format!("The {key} of"), &case, None);
            let site =
                Site { stage: id, title: &title, key, spun: None, spin, empty: None, at_end: &at_end, skipped: 0 };
            let mut effect = Effect::default();
            let cases = audit.run(site, rules, vec![case], &later, &mut effect)?;
            audit.step(site, effect, cases, false)
        })
    }

    pub fn step_title(&mut self, id: StageId, what: &str, case: &Case, given: Option<&Condition>) -> String {
        let from = Some(self.case_name(id, case))
            .filter(|name| !name.is_empty())
            .map_or(String::new(), |name| format!(", from {name}"));
        let given = given.map_or(String::new(), |given| format!(", given {}", given.text));
        format!("{what} {}{from}{given}{}", self.slot.stages[id].name, self.own_version(id))
    }

    /// Works out one spin with its rules. `spin` is its number, where the stage reads that.
    fn one_spin(&mut self, id: StageId, case: &Case, spin: Option<u32>, given: Option<&Condition>) -> Option<Rc<Step>> {
        let (stage, case) = (&self.slot.stages[id], Case::with(case.vars.clone()));
        let key_of_cells = format!("spin {} {} {spin:?} {given:?}", self.stage_key(id), case.vars_key());
        self.once(key_of_cells, |audit| {
            let (rules, [at_end, between]) = (stage.as_spin()?, variables_read(stage));
            let has_reels = !audit.slot.is_bonus(rules);
            (!has_reels || audit.unmodified_spin(id).is_some()).then_some(())?;
            (!nested(&stage.before_spin).any(Rule::ends)).then_some(())?;
            let title =
                audit.step_title(id, &spin.map_or("A spin of".into(), |spin| format!("Spin {spin} of")), &case, given);
            let site = Site {
                stage: id,
                title: &title,
                key: "before_spin",
                spun: None,
                spin,
                empty: None,
                at_end: &at_end,
                skipped: 0,
            };
            let later = read_before(&stage.each_spin, &between, &at_end).into_iter().chain(of_keys(stage)).collect();
            let mut effect = Effect::default();
            let cases = audit.run(site, &stage.before_spin, vec![case], &later, &mut effect)?;
            let is_paid = has_reels && rules.credit_wins && !rules.wins.is_empty();
            let lacks_wins = is_paid && audit.pay_wins(site, given, &cases, &mut effect).is_none();
            let site = Site { key: "each_spin", spun: has_reels.then_some(given), ..site };
            let cases = audit.run(site, &stage.each_spin, cases, &between, &mut effect)?;
            audit.step(site, effect, cases, lacks_wins)
        })
    }

    /// Adds what the win rules pay in each case, with the stage's multiplier.
    fn pay_wins(&mut self, site: Site, given: Option<&Condition>, cases: &[Case], effect: &mut Effect) -> Option<()> {
        let rules = self.slot.stages[site.stage].as_spin().filter(|rules| rules.final_multiplier.is_none())?;
        let [multiplied, flat] = self.spin_win(site.stage, given)?;
        for case in cases {
            let times = match &rules.multiplier {
                Some(formula) => self.number_in(site, (&formula.expr, "multiplier"), case)?.1,
                None => Term::number(1),
            };
            let chance = self.row(site, "the win rules pay", case);
            let amount = self.steps.formula(multiplied.clone() * times + flat.clone(), Style::Plain);
            effect.paid.push((self.steps.formula(chance * amount, Style::Plain), Vec::new()));
        }
        Some(())
    }

    /// Adds these visits of a spin stage.
    pub fn spin_visits(&mut self, arrival: &Arrival, visits: &mut Visits) -> Option<()> {
        let (id, stage) = (arrival.stage, &self.slot.stages[arrival.stage]);
        let awarded = arrival.spins.clone().unwrap_or_else(|| match Ratio::from(stage.spins) {
            Ratio::ONE => fixed(Ratio::ONE),
            spins => (spins, self.number(format!("{}, spins", stage.name), spins)),
        });
        let (opening, given) = (self.opening(arrival), arrival.given.as_ref());
        let start = self.list_from(id, "start", &opening, Some(0))?;
        visits.add(&start, &arrival.times);
        for case in &start.cases {
            let times = arrival.times.clone() * case.chance.clone();
            let spins: Known = match case.has_ended {
                true => fixed(Ratio::ZERO),
                false => (awarded.0.add(case.added_spins.0)?, awarded.1.clone() + case.added_spins.1.clone()),
            };
            let first = if reads_spin(stage) { None } else { Some(self.one_spin(id, case, None, given)?) };
            let is_steady = |spin: &Rc<Step>| {
                spin.cases.iter().all(|after| !after.has_ended && after.vars_key() == case.vars_key())
            };
            // A condition is on the first spin alone.
            (given.is_none() || spins.1.text == "1" && stage.rules().all(|rule| rule.add_spins().is_none()))
                .then_some(())?;
            let Some(spin) = first.filter(is_steady) else {
                self.chain((id, given), case, spins, &times, visits)?;
                continue;
            };
            let played = times.clone() * self.mean_length(id, &spin.cases, &spins.1)?;
            let finish = self.list_from(id, "finish", case, None)?;
            visits.add(&spin, &played);
            visits.add(&finish, &times);
            visits.spins.push(played);
        }
        Some(())
    }

    /// Adds visits whose spins change the variables, read their own number, or may end the visit.
    fn chain(
        &mut self,
        (id, given): (StageId, Option<&Condition>),
        from: &Case,
        spins: Known,
        times: &Term,
        visits: &mut Visits,
    ) -> Option<()> {
        let stage = &self.slot.stages[id];
        let (is_read, most) = (reads_spin(stage), stage.max_spins.unwrap_or(u32::MAX));
        let state = |case: &Case, played: Option<u32>, left: Ratio| {
            let left =
                if case.has_ended { 0 } else { u32::try_from(left.as_whole()?).ok()?.min(most - played.unwrap_or(0)) };
            let played = played.filter(|_| left > 0 || is_read);
            Some((
                format!("{} {played:?} {left}", case.vars_key()),
                State { case: Case::with(case.vars.clone()), played, left },
            ))
        };
        self.pin(&spins.1);
        let mut states = IndexMap::from([state(from, (is_read || stage.max_spins.is_some()).then_some(0), spins.0)?]);
        let (mut steps, mut inflows) = (Vec::<Rc<Step>>::new(), vec![Vec::<(usize, Term)>::new()]);
        while let Some((_, State { case, played, left })) = states.get_index(steps.len()) {
            let (case, played, left, at) = (case.clone(), *played, *left, steps.len());
            if left == 0 {
                steps.push(self.list_from(id, "finish", &case, played)?);
                continue;
            }
            let spin = self.one_spin(id, &case, played.filter(|_| is_read).map(|played| played + 1), given)?;
            for after in &spin.cases {
                self.pin(&after.added_spins.1);
                let (key, next) =
                    state(after, played.map(|played| played + 1), after.added_spins.0.add((left - 1).into())?)?;
                let to = states.insert_full(key, next).0;
                inflows.resize(states.len(), Vec::new());
                inflows[to].push((at, after.chance.clone()));
            }
            steps.push(spin);
            (states.len() <= MOST_STATES).then_some(())?;
        }
        let title = format!("{}, in mode {}", self.step_title(id, "The states of", from, given), self.mode);
        self.features
            .table(title, ["State", "Spins so far", "Spins left", "Times a round", "Pays there", "Paid, in bets"]);
        let (mut reached, mut paid, mut spins) = (vec![Term::number(0); states.len()], Vec::new(), Vec::new());
        let order = earlier_first(&inflows)?;
        for &at in &order {
            let (back, from_others): (Vec<_>, Vec<_>) = inflows[at].iter().cloned().partition(|&(from, _)| from == at);
            let inflow = from_others
                .into_iter()
                .map(|(from, chance)| reached[from].clone() * chance)
                .chain((at == 0).then(|| times.clone()));
            let stays: Term = back.into_iter().map(|(_, chance)| chance).sum();
            let (State { played, left, .. }, name) = (&states[at], self.case_name(id, &states[at].case));
            let sheet = self.features.line(name);
            played.iter().for_each(|&played| _ = sheet.count(played));
            sheet.column = 2;
            spins.push(sheet.count(*left));
            reached[at] = sheet.formula(inflow.sum::<Term>() / (Term::number(1) - stays), Style::Plain);
            let pays = sheet.formula(steps[at].paid.clone(), Style::Plain);
            paid.push(sheet.formula(reached[at].clone() * pays, Style::Plain));
            visits.add(&steps[at], &reached[at]);
            visits.paid.pop();
        }
        visits.spins.push(Term::sum_if(
            &spins,
            ("\">0\"", |left| left > 0.0),
            &Vec::from_iter(order.into_iter().map(|at| reached[at].clone())),
        ));
        visits.paid.push(Term::sum_of(&paid));
        Some(())
    }
}

/// Orders the states so that each comes after all others that lead to it. Returns `None` if some go round in a circle.
fn earlier_first(inflows: &[Vec<(usize, Term)>]) -> Option<Vec<usize>> {
    let (mut waiting, mut onward) = (vec![0; inflows.len()], vec![Vec::new(); inflows.len()]);
    for (to, from) in inflows
        .iter()
        .enumerate()
        .flat_map(|(to, all)| all.iter().map(move |inflow| (to, inflow.0)))
        .filter(|(to, from)| to != from)
    {
        waiting[to] += 1;
        onward[from].push(to);
    }
    let mut order = Vec::from_iter((waiting[0] == 0).then_some(0));
    for place in 0..inflows.len() {
        for &to in &onward[*order.get(place)?] {
            waiting[to] -= 1;
            order.extend((waiting[to] == 0).then_some(to));
        }
    }
    Some(order)
}
