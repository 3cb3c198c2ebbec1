//! The mistakes that a server is likely to make, each as a change to the compiled slot.
//!
//! Wrong weights are not among them, since no single round shows those. `verify` finds them by their frequencies.

use super::expressions::{Misread, misreadings};
use crate::mode_setup::ModeSetup;
use crate::nearness::{Fact, Want};
use parsheet_model::{
    Action, Arithmetic, Cascade, Combine, Direction, Expr, Formula, Ladder, Ratio, Rule, Shape, Slot, SpinStage, Stage,
    StageId, StageKind,
};

/// One mistake.
pub(super) struct Mistake {
    pub name: String,
    /// The stage that a round must visit to show it, if there is just one.
    pub stage: Option<StageId>,
    /// The kinds of round that are likely to show it.
    pub aims: Vec<Vec<Want>>,
    pub make: Box<dyn Fn(&mut Slot) + Sync + Send>,
}

/// The way to a list of rules: the index of one of the stage's own lists, and then of a rule and of a list inside it.
type ListPath = (usize, Vec<(usize, usize)>);

fn own_lists(stage: &mut Stage) -> Vec<&mut Vec<Rule>> {
    let mut lists = vec![&mut stage.start, &mut stage.before_spin, &mut stage.each_spin, &mut stage.finish];
    if let StageKind::Spin(spin) = &mut stage.kind {
        lists.extend([&mut spin.on_land, &mut spin.on_win, &mut spin.on_drop, &mut spin.on_settle]);
    }
    lists
}

fn list_at<'s>(stage: &'s mut Stage, (first, inner): &ListPath) -> &'s mut Vec<Rule> {
    let down = |list: &'s mut Vec<Rule>, &(rule, at): &(usize, usize)| {
        list[rule].lists_mut().nth(at).expect("the path is of this stage")
    };
    inner.iter().fold(own_lists(stage).swap_remove(*first), down)
}

fn spin_of(slot: &mut Slot, id: StageId) -> &mut SpinStage {
    let StageKind::Spin(spin) = &mut slot.stages[id].kind else { unreachable!("the mistake is of a spin stage") };
    spin
}

fn cascade_of(slot: &mut Slot, id: StageId) -> &mut Cascade {
    spin_of(slot, id).cascade.as_mut().expect("the mistake is of a cascade")
}

/// The stage's multipliers, each with its key.
fn multipliers(spin: &mut SpinStage) -> Vec<(&'static str, &mut Option<Formula>)> {
    let mut all = vec![("multiplier", &mut spin.multiplier), ("final_multiplier", &mut spin.final_multiplier)];
    if let Some(cascade) = &mut spin.cascade {
        all.extend([
            ("cascade's final_multiplier", &mut cascade.final_multiplier),
            ("cascade's multiplier", &mut cascade.board_multiplier),
        ]);
    }
    all
}

/// Wants as much of a fact as a search can reach.
fn as_much_as_possible(fact: Fact) -> Vec<Want> {
    vec![Want { fact, range: 1e9..=f64::INFINITY }]
}

struct Lister<'l> {
    setup: &'l ModeSetup<'l>,
    found: Vec<Mistake>,
}

/// Lists the mistakes that can be made in the stages of this mode, and in the mode itself, whose index is `mode`.
pub(super) fn of_mode(setup: &ModeSetup, mode: usize) -> Vec<Mistake> {
    let mut lister = Lister { setup, found: Vec::new() };
    if let Some(cap) = setup.slot.max_win {
        lister.add(format!("the cap of {cap} is missing"), None, vec![as_much_as_possible(Fact::Win)], |slot| {
            slot.max_win = None
        });
    }
    if setup.slot.round_win.is_some() {
        lister.add("a round's win isn't rounded".into(), None, Vec::new(), |slot| slot.round_win = None);
    }
    for (at, entry) in setup.mode.entries.entries.iter().enumerate() {
        let name = |what: &str| format!("mode {}, entry {}: {what} is ignored", setup.name, at + 1);
        if entry.spins.is_some_and(|spins| spins != setup.slot.stages[entry.stage].spins) {
            lister
                .add(name("`spins`"), None, Vec::new(), move |slot| slot.modes[mode].entries.entries[at].spins = None);
        }
        for (place, &(var, _)) in entry
            .with
            .iter()
            .enumerate()
            .filter(|(_, (var, value))| setup.slot.stages[entry.stage].vars[*var] != *value)
        {
            let what = format!("`{}` under `with`", setup.slot.stages[entry.stage].var_names[var]);
            lister.add(name(&what), None, Vec::new(), move |slot| {
                _ = slot.modes[mode].entries.entries[at].with.remove(place)
            });
        }
    }
    for id in setup.slot.stages_of(&setup.mode).into_iter().filter(|&id| setup.slot.stages[id].jackpot.is_none()) {
        lister.of_stage(id);
        let mut stage = setup.slot.stages[id].clone();
        let mut waiting: Vec<ListPath> =
            (0..own_lists(&mut stage).len()).rev().map(|first| (first, Vec::new())).collect();
        while let Some(path) = waiting.pop() {
            let list = list_at(&mut stage, &path);
            for (at, rule) in list.iter_mut().enumerate() {
                waiting.extend(
                    (0..rule.lists_mut().count()).map(|inner| (path.0, [&path.1[..], &[(at, inner)]].concat())),
                );
            }
            lister.of_list(id, &path, list);
        }
    }
    lister.found
}

impl Lister<'_> {
    fn add(
        &mut self,
        name: String,
        stage: Option<StageId>,
        aims: Vec<Vec<Want>>,
        make: impl Fn(&mut Slot) + Sync + Send + 'static,
    ) {
        // A formula may have the same misreading in two places.
        let copies = self
            .found
            .iter()
            .filter(|known| {
                known.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(", place"))
            })
            .count();
        let name = if copies == 0 { name } else { format!("{name}, place {}", copies + 1) };
        self.found.push(Mistake { name, stage, aims, make: Box::new(make) });
    }

    /// Adds a mistake in one of a stage's own keys.
    fn in_stage(&mut self, id: StageId, what: String, aim: Fact, make: impl Fn(&mut Slot) + Sync + Send + 'static) {
        let aims = vec![[vec![Want::some(Fact::Visits(id))], as_much_as_possible(aim)].concat()];
        self.add(format!("stage {}: {what}", self.setup.slot.stages[id].name), Some(id), aims, make);
    }

    fn of_stage(&mut self, id: StageId) {
        let stage = &self.setup.slot.stages[id];
        if let Some(most) = stage.max_spins {
            let aim = if stage.retrigger().is_some() { Fact::Retriggers } else { Fact::Spins(Some(id)) };
            for (what, limit) in
                [("is missing", None), ("is one too high", Some(most + 1)), ("is one too low", Some((most - 1).max(1)))]
            {
                self.in_stage(id, format!("the limit of {most} spins {what}"), aim, move |slot| {
                    slot.stages[id].max_spins = limit
                });
            }
        }
        if stage.min_win.is_some() {
            self.in_stage(id, "`min_win` is missing".into(), Fact::Spins(Some(id)), move |slot| {
                slot.stages[id].min_win = None
            });
        }
        if stage.as_hold().is_some() {
            self.in_stage(id, "there is one respin too many".into(), Fact::Win, move |slot| {
                if let StageKind::Hold(hold) = &mut slot.stages[id].kind {
                    hold.respins += 1;
                }
            });
        }
        let Some(mut spin) = stage.as_spin().cloned() else { return };
        for (at, (key, formula)) in multipliers(&mut spin)
            .into_iter()
            .enumerate()
            .filter_map(|(at, (key, formula))| Some((at, (key, formula.clone()?))))
        {
            self.in_stage(id, format!("the {key} is missing"), Fact::Win, move |slot| {
                *multipliers(spin_of(slot, id))[at].1 = None
            });
            for (_, words, expr) in misreadings(&formula.expr, true, &stage.symbol_vars) {
                let wrong = Formula { expr, ..formula.clone() };
                let make = move |slot: &mut Slot| *multipliers(spin_of(slot, id))[at].1 = Some(wrong.clone());
                self.in_stage(id, format!("in the {key} `{}`, {words}", formula.text), Fact::Win, make);
            }
        }
        for at in 0..spin.modifiers.len() {
            self.in_stage(id, format!("modifier {} is missing", at + 1), Fact::Win, move |slot| {
                _ = spin_of(slot, id).modifiers.remove(at)
            });
            if at > 0 {
                self.in_stage(id, format!("modifiers {at} and {} change places", at + 1), Fact::Win, move |slot| {
                    spin_of(slot, id).modifiers.swap(at - 1, at)
                });
            }
        }
        spin.cascade.iter().for_each(|cascade| self.of_cascade(id, cascade));
        spin.wins.iter().for_each(|&rule| self.of_win_rule(id, rule, spin.multiplier.is_some()));
    }

    fn of_cascade(&mut self, id: StageId, cascade: &Cascade) {
        self.in_stage(
            id,
            format!("the limit of {} drops is one too high", cascade.max_drops),
            Fact::Drops,
            move |slot| cascade_of(slot, id).max_drops += 1,
        );
        let mut ladders = Vec::new();
        match cascade.ladder {
            Ladder::Listed(ref rungs) => {
                let repeated =
                    |rung: usize| Ladder::Listed([&rungs[..rung], &rungs[rung - 1..rung], &rungs[rung + 1..]].concat());
                let steps = (1..rungs.len()).filter(|&rung| rungs[rung] != rungs[rung - 1]);
                ladders.extend(
                    steps.map(|rung| (format!("the multiplier doesn't rise to {}", rungs[rung]), repeated(rung))),
                );
            }
            Ladder::Rising { start, step, max } => {
                ladders.push(("the multiplier doesn't rise".into(), Ladder::Rising { start, step: Ratio::ZERO, max }));
                ladders.extend(max.map(|max| {
                    (format!("the multiplier's limit of {max} is missing"), Ladder::Rising { start, step, max: None })
                }));
            }
        }
        // A multiplier that is kept through the spins is driven up by wins, and any other by one long chain.
        let aim = if cascade.keep_multiplier { Fact::Win } else { Fact::Drops };
        for (what, ladder) in ladders {
            self.in_stage(id, what, aim, move |slot| cascade_of(slot, id).ladder = ladder.clone());
        }
        if cascade.keep_multiplier {
            self.in_stage(id, "the multiplier isn't kept between spins".into(), aim, move |slot| {
                cascade_of(slot, id).keep_multiplier = false
            });
        }
    }

    fn of_win_rule(&mut self, id: StageId, at: usize, has_multiplier: bool) {
        let (slot, rule) = (self.setup.slot, &self.setup.slot.win_rules[at]);
        let mut add = |what: String, make: Box<dyn Fn(&mut parsheet_model::WinRule) + Sync + Send>| {
            self.in_stage(id, format!("in `{}`, {what}", rule.name), Fact::Win, move |slot| {
                make(&mut slot.win_rules[at])
            });
        };
        if has_multiplier {
            let what =
                if rule.multiplied { "the stage's multiplier is left out" } else { "the stage's multiplier applies" };
            add(what.into(), Box::new(|rule| rule.multiplied ^= true));
        }
        for (place, wild) in rule.wilds.iter().enumerate() {
            let name = slot.name(wild.symbol);
            add(format!("{name} isn't wild"), Box::new(move |rule| _ = rule.wilds.remove(place)));
            if wild.multiplier.is_some() {
                add(format!("{name} doesn't multiply"), Box::new(move |rule| rule.wilds[place].multiplier = None));
            }
            if wild.except.iter().any(|&symbol| rule.pays_of(symbol).is_some()) {
                add(format!("{name} stands for every symbol"), Box::new(move |rule| rule.wilds[place].except.clear()));
            }
        }
        let ways = [(Combine::Product, "multiplied"), (Combine::Sum, "added"), (Combine::Max, "counted once")];
        for (combine, word) in ways
            .into_iter()
            .filter(|way| way.0 != rule.wild_multipliers && rule.wilds.iter().any(|wild| wild.multiplier.is_some()))
        {
            add(format!("the wilds' multipliers are {word}"), Box::new(move |rule| rule.wild_multipliers = combine));
        }
        if rule.direction().is_some_and(|direction| direction != Direction::Left) {
            let from_left = |rule: &mut parsheet_model::WinRule| {
                if let Shape::Lines { direction, .. } | Shape::Ways { direction } = &mut rule.shape {
                    *direction = Direction::Left;
                }
            };
            add("wins count only from the left".into(), Box::new(from_left));
        }
        for line in 0..rule.lines().map_or(0, <[_]>::len).min(200) {
            let without = move |rule: &mut parsheet_model::WinRule| {
                if let Shape::Lines { lines, .. } = &mut rule.shape {
                    lines.remove(line);
                }
            };
            add(format!("line {} is missing", line + 1), Box::new(without));
        }
    }

    /// Adds a mistake in a list of rules. It is likeliest to show where the rules at these `places` of the list all fire.
    fn in_list(
        &mut self,
        (id, path): (StageId, &ListPath),
        rules: &[&Rule],
        (what, kind): (String, Misread),
        make: impl Fn(&mut Vec<Rule>) + Sync + Send + 'static,
    ) {
        let known =
            |rule: &&Rule| self.setup.rules[id].iter().position(|(known, _)| known.span == rule.span).unwrap_or(0);
        let places: Vec<usize> = rules.iter().map(known).collect();
        let firing: Vec<Want> = places.iter().map(|&place| Want::some(Fact::Firings(id, place))).collect();
        let mut aims = vec![firing.clone(), [&firing[..], &as_much_as_possible(Fact::Win)].concat()];
        aims.extend((kind != Misread::Amount).then(|| as_much_as_possible(Fact::Firings(id, places[0]))));
        let (line, path) = (self.setup.rules[id][places[0]].1, path.clone());
        let name = format!("stage {}, line {line}: {what}", self.setup.slot.stages[id].name);
        self.add(name, Some(id), aims, move |slot| make(list_at(&mut slot.stages[id], &path)));
    }

    fn of_list(&mut self, id: StageId, path: &ListPath, list: &[Rule]) {
        let (stage, place) = (&self.setup.slot.stages[id], (id, path));
        for (at, rule) in list.iter().enumerate() {
            self.in_list(place, &[rule], ("the rule is missing".into(), Misread::Amount), move |list| {
                _ = list.remove(at)
            });
            let sets = rule.sets().iter().filter(|(var, _)| !stage.symbol_vars.contains(var)).map(|(_, value)| value);
            let amounts: Vec<&Formula> = rule
                .pay()
                .map(|pay| &pay.amount)
                .into_iter()
                .chain(rule.add_spins())
                .chain(rule.play().and_then(|call| call.spins.as_ref()))
                .chain(sets)
                .collect();
            for (index, formula) in rule.clone().formulas_mut().into_iter().enumerate() {
                let is_amount = amounts.iter().any(|amount| amount.span == formula.span)
                    || rule.change().and_then(|change| change.value.as_ref()) == Some(formula);
                for (kind, words, expr) in misreadings(&formula.expr, is_amount, &stage.symbol_vars) {
                    self.in_list(place, &[rule], (format!("in `{}`, {words}", formula.text), kind), move |list| {
                        list[at].formulas_mut()[index].expr = expr.clone()
                    });
                }
            }
            if let Some(pay) = rule.pay() {
                for var in multiplying_vars(stage).into_iter().filter(|var| !pay.vars.contains(var)) {
                    let times =
                        Expr::Arithmetic(Arithmetic::Multiply, [pay.amount.expr.clone(), Expr::Var(var)].into());
                    let what = format!("the pay `{}` is multiplied by `{}`", pay.amount.text, stage.var_names[var]);
                    self.in_list(place, &[rule], (what, Misread::Amount), move |list| {
                        let pays = list[at]
                            .actions
                            .iter_mut()
                            .filter_map(|action| if let Action::Pay(pay) = action { Some(pay) } else { None });
                        pays.for_each(|pay| pay.amount.expr = times.clone());
                    });
                }
            }
            if at > 0 && order_matters(&list[at - 1], rule) {
                self.in_list(
                    place,
                    &[rule, &list[at - 1]],
                    ("the rule runs before the one above it".into(), Misread::Amount),
                    move |list| list.swap(at - 1, at),
                );
            }
            for earlier in list[..at].iter().filter(|earlier| earlier.play().is_some() && rule.play().is_some()) {
                let Some((taken, own)) = earlier.when.clone().zip(rule.when.clone()) else { continue };
                let what = format!("the rule is skipped where `{}` holds too", taken.text);
                let when = Formula { expr: Expr::And(vec![own.expr.clone(), Expr::Not(taken.expr.into())]), ..own };
                self.in_list(place, &[rule, earlier], (what, Misread::Amount), move |list| {
                    list[at].when = Some(when.clone())
                });
            }
        }
    }
}

/// Returns the variables by which the stage multiplies a win or a pay.
fn multiplying_vars(stage: &Stage) -> Vec<usize> {
    let products = stage.rules().filter_map(Rule::pay).flat_map(|pay| pay.amount.expr.parts());
    let factors = products
        .filter_map(
            |part| if let Expr::Arithmetic(Arithmetic::Multiply, pair) = part { Some(pair.iter()) } else { None },
        )
        .flatten();
    let of_wins = stage.as_spin().into_iter().flat_map(SpinStage::multipliers).map(|formula| &formula.expr);
    let vars = factors.chain(of_wins).filter_map(|factor| if let Expr::Var(var) = factor { Some(*var) } else { None });
    vars.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Whether one of two rules changes something that the other reads or changes, or may end the visit before it.
fn order_matters(one: &Rule, other: &Rule) -> bool {
    let affects = |first: &Rule, second: &Rule| {
        let [first, second] = [first, second].map(|rule| parsheet_model::nested([rule]).collect::<Vec<_>>());
        let parts = || second.iter().flat_map(|rule| rule.formulas()).flat_map(|formula| formula.expr.parts());
        let is_used = |var: usize| {
            parts().any(|part| *part == Expr::Var(var))
                || second.iter().flat_map(|rule| rule.assigned()).any(|own| own == var)
        };
        let uses_board =
            parts().any(Expr::reads_board) || second.iter().any(|rule| rule.cells.is_some() || rule.play().is_some());
        first.iter().any(|rule| rule.ends() || rule.assigned().any(is_used) || rule.change().is_some() && uses_board)
    };
    affects(one, other) || affects(other, one)
}
