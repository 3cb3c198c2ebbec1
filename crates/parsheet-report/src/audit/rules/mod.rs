//! A list of rules as a tree of cases, with a row of formulas for each pay and each trigger.
//!
//! A case has exact values for the variables, so that conditions can be decided, and a formula for its chance. A draw, a
//! `chance` or a count of symbols splits it, and cases that later rules can't tell apart are joined again.
//!
//! The cases are those of the game as it stands. So an input that a condition reads is pinned, and is no longer offered
//! to be changed.

mod amounts;
mod reading;

pub(super) use amounts::{Amount, Atom, KnownBoard, Polynomial};
pub(super) use reading::{Variables, read_before, reads_board};

use super::condition::Condition;
use super::{Audit, Term};
use crate::number::Style;
use indexmap::IndexMap;
use parsheet_model::{Action, Call, Ratio, Rule, StageId, Symbol, Take};
use reading::{counted_symbol, counts_are_apart, steers};

pub(super) const COLUMNS: [&str; 5] = ["Step", "Case", "Chance", "Amount", "Mean"];
const MOST_CASES: usize = 2_000;
const MOST_TURNS: u32 = 200;
/// A joined chance with a longer formula than this gets a row of its own.
const LONGEST_CHANCE: usize = 150;

/// A number as the game has it, with the formula that gives it.
pub(super) type Known = (Ratio, Term);

/// One way in which the rules so far can have gone.
#[derive(Clone)]
pub(super) struct Case {
    /// The value of each variable that may still be read.
    pub vars: Vec<Option<Known>>,
    pub added_spins: Known,
    pub has_ended: bool,
    /// The count of one symbol on the board, if the case depends on that.
    pub count: Option<(Symbol, u32)>,
    pub chance: Term,
}

/// Visits that a stage gets, all of which start alike.
#[derive(Clone)]
pub(super) struct Arrival {
    pub stage: StageId,
    pub spins: Option<Known>,
    pub with: Vec<(usize, Known)>,
    /// The count of one symbol on the board that led here, if the stage reads that board.
    pub count: Option<(Symbol, u32)>,
    pub given: Option<Condition>,
    /// The mean number of such visits.
    pub times: Term,
}

/// What some rules pay and play, on average.
#[derive(Clone, Default)]
pub(super) struct Effect {
    pub paid: Polynomial,
    pub calls: Vec<Arrival>,
}

/// Where a list of rules runs.
#[derive(Clone, Copy)]
pub(super) struct Site<'s> {
    pub stage: StageId,
    /// The title of the table that gets the rows.
    pub title: &'s str,
    /// The key of the list, such as `each_spin`.
    pub key: &'s str,
    /// Whether the board is that of a fresh spin, and under which condition.
    pub spun: Option<Option<&'s Condition>>,
    /// The number of the spin, where that is followed.
    pub spin: Option<u32>,
    /// The empty cells, in hold and win.
    pub empty: Option<u32>,
    /// The variables that `finish` reads.
    pub at_end: &'s Variables,
    /// The number of the list's first rules that have been run already.
    pub skipped: usize,
}

pub(super) fn fixed(number: Ratio) -> Known {
    (number, Term::of_ratio(number))
}

impl Case {
    /// Returns a case that is certain, and has these variables.
    pub fn with(vars: Vec<Option<Known>>) -> Case {
        Case { vars, added_spins: fixed(Ratio::ZERO), has_ended: false, count: None, chance: Term::number(1) }
    }

    /// Returns a text that is the same for cases with the same variables.
    pub fn vars_key(&self) -> String {
        self.vars.iter().map(|var| var.as_ref().map_or("", |known| &known.1.text)).collect::<Vec<_>>().join(";")
    }

    fn key(&self) -> String {
        format!("{} {} {} {:?}", self.vars_key(), self.added_spins.1.text, self.has_ended, self.count)
    }

    pub fn keeping(mut self, read: &Variables) -> Case {
        self.vars.iter_mut().enumerate().filter(|(var, _)| !read.contains(var)).for_each(|(_, value)| *value = None);
        self
    }

    fn times(&self, chance: Term) -> Case {
        Case { chance: self.chance.clone() * chance, ..self.clone() }
    }
}

impl Arrival {
    pub fn key(&self) -> String {
        let with = Vec::from_iter(self.with.iter().map(|(var, value)| (var, &value.1.text)));
        format!(
            "{} {:?} {with:?} {:?} {:?}",
            self.stage,
            self.spins.as_ref().map(|spins| &spins.1.text),
            self.count,
            self.given
        )
    }
}

impl Audit<'_> {
    /// Runs a stage's list of rules on these cases, adds to `effect`, and returns the cases that are left. Those keep the
    /// variables that are read `later`. Returns `None` if the formulas can't follow the rules.
    pub fn run(
        &mut self,
        site: Site,
        rules: &[Rule],
        cases: Vec<Case>,
        later: &Variables,
        effect: &mut Effect,
    ) -> Option<Vec<Case>> {
        (site.spun.is_none() || counts_are_apart(rules, later, site.at_end)).then_some(())?;
        let cases = self.list(site, (rules, &format!("{} rule ", site.key)), cases, (later, None), effect)?;
        self.joined(site, cases.into_iter().map(|case| Case { count: None, ..case.keeping(later) }).collect())
    }

    /// Runs rules whose names start with `name`. `later` has the variables, and perhaps the count, that are read after them.
    fn list(
        &mut self,
        site: Site,
        (rules, name): (&[Rule], &str),
        mut cases: Vec<Case>,
        later: (&Variables, Option<Symbol>),
        effect: &mut Effect,
    ) -> Option<Vec<Case>> {
        for (at, rule) in rules.iter().enumerate() {
            let (name, rest) = (format!("{name}{}", site.skipped + at + 1), &rules[at + 1..]);
            let (read, mut next) = (read_before(rest, later.0, site.at_end), Vec::new());
            let is_counted_later = |symbol: Symbol| {
                site.spun.is_none()
                    || later.1 == Some(symbol)
                    || rest.iter().any(|rule| counted_symbol(rule) == Some(Some(symbol)))
            };
            for case in cases {
                if case.has_ended {
                    next.push(case);
                    continue;
                }
                let mut own = Vec::new();
                for counted in self.by_count(site, rule, &case)? {
                    own.extend(self.rule(Site { skipped: 0, ..site }, (rule, &name), counted, &read, effect)?);
                }
                // A rule that only pays or plays leaves the case as it was.
                if !steers(rule, &read) {
                    next.push(case.keeping(&read));
                    continue;
                }
                let forgetful = |own: Case| Case {
                    count: own.count.filter(|&(symbol, _)| is_counted_later(symbol)),
                    ..own.keeping(&read)
                };
                let mut own = Vec::from_iter(own.into_iter().map(forgetful));
                if own.iter().all(|other| other.key() == own[0].key()) {
                    own = vec![Case { chance: case.chance, ..own.into_iter().next()? }];
                }
                next.extend(own);
            }
            cases = self.joined(site, next)?;
        }
        Some(cases)
    }

    /// Splits a case by the count of the symbol that the rule reads, unless it knows that count.
    fn by_count(&mut self, site: Site, rule: &Rule, case: &Case) -> Option<Vec<Case>> {
        let Some(given) = site.spun else { return Some(vec![case.clone()]) };
        let Some(symbol) = counted_symbol(rule)?.filter(|&symbol| case.count.is_none_or(|known| known.0 != symbol))
        else {
            return Some(vec![case.clone()]);
        };
        let chances = self.counts_in_stage(site.stage, given, symbol)?;
        let possible = chances.into_iter().zip(0..).filter(|(chance, _)| chance.text != "0");
        Some(possible.map(|(chance, count)| Case { count: Some((symbol, count)), ..case.times(chance) }).collect())
    }

    fn rule(
        &mut self,
        site: Site,
        (rule, name): (&Rule, &str),
        mut case: Case,
        later: &Variables,
        effect: &mut Effect,
    ) -> Option<Vec<Case>> {
        if rule.cells.is_some() {
            return None;
        } else if let Some(when) = &rule.when
            && self.decide(site, &when.expr, &case)?.is_zero()
        {
            return Some(vec![case]);
        }
        let mut done = Vec::new();
        if let Some(gate) = &rule.chance {
            let chance = self.number_in(site, (&gate.formula.expr, &format!("{name}, chance")), &case)?.1;
            done.push(case.times(Term::number(1) - chance.clone()));
            case = case.times(chance);
        }
        let turns = match &rule.repeat {
            Some(turns) => u32::try_from(self.decide(site, &turns.expr, &case)?.as_whole()?).ok()?,
            None => {
                if rule.repeat_while.is_some() {
                    u32::MAX
                } else {
                    1
                }
            }
        };
        (rule.repeat.is_none() || rule.repeat_while.is_none()).then_some(())?;
        let read =
            if rule.loops() { read_before(std::slice::from_ref(rule), later, site.at_end) } else { later.clone() };
        let mut going = vec![case];
        for turn in 0..turns {
            let mut next = Vec::new();
            for case in going {
                let test = rule.repeat_while.as_ref().filter(|_| !case.has_ended);
                match test.map_or(Some(Ratio::ONE), |test| self.decide(site, &test.expr, &case))? {
                    holds if holds.is_zero() || case.has_ended => done.push(case),
                    _ => next.push(case),
                }
            }
            if next.is_empty() {
                return Some(done);
            }
            for action in &rule.actions {
                let mut after = Vec::new();
                for case in next {
                    after.extend(if case.has_ended {
                        vec![case]
                    } else {
                        self.action(site, (action, name), case, &read, effect)?
                    });
                }
                (after.len() <= MOST_CASES && turn < MOST_TURNS).then_some(())?;
                next = after;
            }
            going = if rule.loops() {
                self.joined(site, next.into_iter().map(|case| case.keeping(&read)).collect())?
            } else {
                next
            };
        }
        Some([done, going].concat())
    }

    fn action(
        &mut self,
        site: Site,
        (action, name): (&Action, &str),
        mut case: Case,
        later: &Variables,
        effect: &mut Effect,
    ) -> Option<Vec<Case>> {
        let inner = (later, case.count.map(|(symbol, _)| symbol));
        match action {
            Action::Draw(var, table, varying) if varying.is_empty() => {
                let cells = self.table_cells(*table, &self.slot.stages[site.stage].var_names[*var]);
                let drawn = |(value, weight): (&Known, &Term)| {
                    let mut drawn = case.times(weight.clone() / cells.total.clone());
                    drawn.vars[*var] = Some(value.clone());
                    drawn
                };
                return Some(cells.values.iter().zip(&cells.weights).map(drawn).collect());
            }
            Action::Take(take) => return self.take(site, take, &case),
            Action::Set(sets) => {
                let values = sets.iter().map(|(var, value)| Some((*var, self.assigned(site, &value.expr, &case)?)));
                values.collect::<Option<Vec<_>>>()?.into_iter().for_each(|(var, value)| case.vars[var] = Some(value));
            }
            Action::Pay(pay) => {
                for (amount, atoms) in self.amount(site, (&pay.amount.expr, &format!("{name}, pay in bets")), &case)? {
                    let per = atoms
                        .iter()
                        .map(|&atom| format!(", times {}", self.atom_name(atom, site.spun.is_some())))
                        .collect::<String>();
                    let chance = self.row(site, &format!("{name} pays{per}"), &case);
                    let amount = self.steps.formula(amount, Style::Plain);
                    effect.paid.push((self.steps.formula(chance * amount, Style::Plain), atoms));
                }
            }
            Action::AddSpins(spins) => {
                let (spins, term) = self.number_in(site, (&spins.expr, &format!("{name}, spins added")), &case)?;
                case.added_spins = (case.added_spins.0.add(spins)?, case.added_spins.1 + term);
            }
            Action::Play(call) => effect.calls.push(self.call(site, (call, name), &case)?),
            Action::Choose(choice) => {
                let mut holds = |test: &Option<_>| {
                    test.as_ref().map_or(Some(true), |test: &parsheet_model::Formula| {
                        Some(!self.decide(site, &test.expr, &case)?.is_zero())
                    })
                };
                let mut options = Vec::from_iter(0..choice.options.len());
                for (option, test) in &choice.policy {
                    if holds(test)? {
                        options = vec![*option];
                        break;
                    }
                }
                let (share, mut cases) = (Term::number(1) / Term::number(options.len() as u32), Vec::new());
                for option in options.into_iter().map(|option| &choice.options[option]) {
                    let name = format!("{name}, {}, rule ", option.name);
                    cases.extend(self.list(
                        site,
                        (&option.rules, &name),
                        vec![case.times(share.clone())],
                        inner,
                        effect,
                    )?);
                }
                return Some(cases);
            }
            Action::Do(rules) => return self.list(site, (rules, &format!("{name}.")), vec![case], inner, effect),
            Action::End => case.has_ended = true,
            _ => return None,
        }
        Some(vec![case])
    }

    /// Splits a case by the piece that it takes from a deck.
    fn take(&mut self, site: Site, take: &Take, case: &Case) -> Option<Vec<Case>> {
        let cells = self.table_cells(take.table, &self.slot.stages[site.stage].var_names[take.var]);
        let gone: Vec<Ratio> = take.gone.clone().map(|var| Some(case.vars[var].as_ref()?.0)).collect::<Option<_>>()?;
        let left = cells.weights.iter().zip(&gone).map(|(pieces, &gone)| pieces.clone() - Term::of_ratio(gone));
        let (all, mut cases) = (cells.total.clone() - Term::of_ratio(Ratio::sum(gone.iter().copied())?), Vec::new());
        for (entry, left) in left.enumerate() {
            // With more pieces of an entry that has run out, there would be more cases.
            if left.value <= 0.0 {
                self.pin(&left);
                continue;
            }
            let (mut taken, now_gone) = (case.times(left / all.clone()), Some(fixed(gone[entry].add(Ratio::ONE)?)));
            (taken.vars[take.gone.start + entry], taken.vars[take.taken]) = (now_gone.clone(), now_gone);
            taken.vars[take.var] = Some(cells.values[entry].clone());
            cases.push(taken);
        }
        Some(cases).filter(|cases| !cases.is_empty())
    }

    fn call(&mut self, site: Site, (call, name): (&Call, &str), case: &Case) -> Option<Arrival> {
        let called = &self.slot.stages[call.stage];
        call.returns.is_empty().then_some(())?;
        let spins = match &call.spins {
            Some(spins) => Some(self.number_in(site, (&spins.expr, &format!("{name}, spins awarded")), case)?),
            None => None,
        };
        let value = |(var, value): &(usize, parsheet_model::Formula)| match called.symbol_vars.contains(var) {
            true => Some((*var, self.assigned(site, &value.expr, case)?)),
            false => {
                Some((*var, self.number_in(site, (&value.expr, &format!("{name}, {}", called.var_names[*var])), case)?))
            }
        };
        let with = call.with.iter().map(value).collect::<Option<_>>()?;
        let count = case
            .count
            .filter(|&(symbol, _)| site.spun.is_some() && self.is_told_by_count(site.stage, call.stage, symbol));
        let times = self.row(site, &format!("{name} plays {}", called.name), case);
        Some(Arrival { stage: call.stage, spins, with, count, given: None, times })
    }

    /// Joins the cases that are alike.
    pub fn joined(&mut self, site: Site, cases: Vec<Case>) -> Option<Vec<Case>> {
        let mut groups: IndexMap<String, Vec<Case>> = IndexMap::new();
        cases.into_iter().for_each(|case| groups.entry(case.key()).or_default().push(case));
        (groups.len() <= MOST_CASES).then_some(())?;
        let join = |alike: Vec<Case>| {
            let mut case = alike[0].clone();
            for (part, at) in alike[1..].iter().zip(2..) {
                case.chance = case.chance + part.chance.clone();
                if case.chance.text.len() > if at == alike.len() { LONGEST_CHANCE } else { 20 * LONGEST_CHANCE } {
                    case.chance = self.row(site, "comes to this case", &case);
                }
            }
            case
        };
        Some(groups.into_values().map(join).collect())
    }

    /// Starts a row with a step and its case, and returns the cell of the case's chance.
    pub fn row(&mut self, site: Site, step: &str, case: &Case) -> Term {
        let case_name = self.case_name(site.stage, case);
        self.steps.continue_table(site.title, COLUMNS).line(step).text(case_name);
        self.steps.formula(case.chance.clone(), Style::Plain)
    }

    /// Describes what a case knows, as in "3 of S, m = 2".
    pub fn case_name(&self, id: StageId, case: &Case) -> String {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let value = |var: usize, value: Ratio| match slot.symbols.get(value.floor() as usize) {
            Some(symbol) if stage.symbol_vars.contains(&var) => symbol.clone(),
            _ => value.to_string(),
        };
        let named = stage.var_names.iter().zip(&case.vars).enumerate();
        let vars = named.filter_map(|(var, (name, known))| Some(format!("{name} = {}", value(var, known.as_ref()?.0))));
        let takes = stage.rules().flat_map(Rule::takes).take(1).filter_map(|take| {
            let gone = case.vars[take.gone.clone()].iter().map(|gone| Some(gone.as_ref()?.0.to_string()));
            Some(format!("taken: {}", gone.collect::<Option<Vec<_>>>()?.join(" / ")))
        });
        let count = case.count.map(|(symbol, count)| format!("{count} of {}", slot.name(symbol)));
        let added = (!case.added_spins.0.is_zero()).then(|| format!("{} spins added", case.added_spins.0));
        Vec::from_iter(
            count.into_iter().chain(vars).chain(takes).chain(added).chain(case.has_ended.then(|| "ended".into())),
        )
        .join(", ")
    }
}
