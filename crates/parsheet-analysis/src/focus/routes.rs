//! The routes to an event, read from the model's rules.
//!
//! A route is an entry of the mode and a chain of rules, each inside the one before or in the stage that it plays. A
//! paying route ends where the event is paid. A side route ends at something that may lead to the event in a way of
//! its own: a rule that changes a variable, a cell or the number of spins, or one branch of an `or` or an `if`.

use super::goal::Goal;
use parsheet_model::{Action, Expr, Input, Mode, Operation, Ratio, Rule, Slot, Stage, StageId, nested};

/// This many routes of each kind are followed.
pub(super) const MOST_ROUTES: usize = 64;
/// If a mode has more possible entries than this, those that start in one stage share their routes.
const MOST_ENTRIES: usize = 8;
/// Chains of calls can be very many, so only this many rules are looked at.
const MOST_STEPS: usize = 200_000;

/// A test, and how it must come out.
pub(super) type WantedTest<'a> = (&'a Expr, bool);

/// One rule on a route.
#[derive(Clone)]
pub(super) struct RouteStep<'a> {
    pub rule: &'a Rule,
    /// The number of visits in progress as the rule runs, its own included.
    pub depth: usize,
    /// If the route goes on in an option of the rule's choice, that option's name and the strategy's tests that lead to
    /// it.
    pub option: Option<(&'a str, Vec<WantedTest<'a>>)>,
}

/// What must happen at the end of a route.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RouteEnd<'a> {
    /// The last rule pays.
    Pay,
    /// The win rules pay, in the stage that the route has come to.
    Wins,
    /// The last rule runs.
    Runs,
    /// The last rule runs, and this part of its formulas comes out this way.
    Branch(WantedTest<'a>),
}

#[derive(Clone)]
pub(super) struct Route<'a> {
    /// The entry of the mode that the route starts with. `None` stands for any entry that starts in `start`.
    pub entry: Option<usize>,
    pub start: StageId,
    pub steps: Vec<RouteStep<'a>>,
    pub end: RouteEnd<'a>,
    /// The stage in which the route ends.
    pub stage: StageId,
    /// The number of visits in progress at the end of the route.
    pub depth: usize,
}

impl Route<'_> {
    pub fn pays(&self) -> bool {
        matches!(self.end, RouteEnd::Pay | RouteEnd::Wins)
    }

    /// Describes the route, as in "base, when `count(S) == 3` > free, its win rules".
    pub fn name(&self, slot: &Slot, mode: &Mode) -> String {
        let mut name = match self.entry {
            Some(entry) if mode.entries.entries.len() > 1 => format!("entry {} > ", entry + 1),
            _ => String::new(),
        };
        name += &slot.stages[self.start].name;
        for (index, RouteStep { rule, depth, option, .. }) in self.steps.iter().enumerate() {
            name.extend(rule.when.iter().map(|when| format!(", when `{}`", when.text)));
            name.extend(rule.chance.iter().map(|chance| format!(", chance `{}`", chance.formula.text)));
            name.extend(option.iter().map(|(option, _)| format!(", option {option}")));
            if self.steps.get(index + 1).map_or(self.depth, |next| next.depth) > *depth {
                name.extend(rule.play().into_iter().map(|call| format!(" > {}", slot.stages[call.stage].name)));
            }
        }
        let last = self.steps.last().map(|step| step.rule);
        match (self.end, last.and_then(|rule| rule.pay())) {
            (RouteEnd::Wins, _) => name + ", its win rules",
            (RouteEnd::Branch(_), _) => name + ", by one branch of an `or` or `if`",
            (RouteEnd::Pay | RouteEnd::Runs, Some(pay)) => format!("{name}, pay `{}`", pay.amount.text),
            (RouteEnd::Pay | RouteEnd::Runs, None) => name,
        }
    }
}

pub(super) struct Routes<'a> {
    /// Every route, with the paying routes first.
    pub all: Vec<Route<'a>>,
    /// The number of paying routes.
    pub paying: usize,
    /// The first route that there was no room for. A paying route is preferred to a side route.
    pub left_out: Option<Route<'a>>,
}

impl<'a> Routes<'a> {
    /// Counts the paying routes that can be in one round with this one, itself included.
    pub fn sharing(&self, route: &Route) -> usize {
        self.all[..self.paying].iter().filter(|other| (other.entry, other.start) == (route.entry, route.start)).count()
    }

    pub fn find(slot: &'a Slot, mode: &Mode, goal: Goal) -> Routes<'a> {
        let mut finder = RouteFinder::new(slot, mode, goal);
        let entries = mode.entries.entries.iter().zip(mode.entries.weights.as_slice()).enumerate();
        let possible = entries.filter(|(_, (_, weight))| **weight > 0);
        let mut starts: Vec<_> = possible.map(|(index, (entry, _))| (entry.stage, Some(index))).collect();
        if starts.len() > MOST_ENTRIES {
            starts.iter_mut().for_each(|start| start.1 = None);
            starts.sort_unstable();
            starts.dedup();
        }
        for (start, entry) in starts {
            finder.visit(&Route { entry, start, steps: Vec::new(), end: RouteEnd::Wins, stage: start, depth: 1 });
        }
        let RouteFinder { paying: mut all, sides, left_out, .. } = finder;
        let paying = all.len();
        all.extend(sides);
        Routes { all, paying, left_out }
    }
}

/// A depth-first walk through the rules, which collects the routes.
struct RouteFinder<'a> {
    slot: &'a Slot,
    goal: Goal,
    /// Whether any pay may bring the event nearer.
    wins_matter: bool,
    /// For each stage, whether the event can be paid during a visit of it.
    leads: Vec<bool>,
    /// For each stage, whether a visit of it can change the state.
    changes_state: Vec<bool>,
    paying: Vec<Route<'a>>,
    sides: Vec<Route<'a>>,
    left_out: Option<Route<'a>>,
    /// The number of rules that have been looked at.
    steps: usize,
}

impl<'a> RouteFinder<'a> {
    fn new(slot: &'a Slot, mode: &Mode, goal: Goal) -> RouteFinder<'a> {
        let mut finder = RouteFinder {
            slot,
            goal,
            wins_matter: goal.ticks().is_some() || slot.uses_of_mode(mode).reads(Input::RoundWin),
            leads: Vec::new(),
            changes_state: Vec::new(),
            paying: Vec::new(),
            sides: Vec::new(),
            left_out: None,
            steps: 0,
        };
        let stages = 0..slot.stages.len();
        let pays = |id| finder.wins_pay(id) || slot.stages[id].rules().any(|rule| finder.rule_pays(id, rule));
        let pays: Vec<bool> = stages.clone().map(pays).collect();
        for id in stages {
            finder.leads.push(slot.stages_from([id]).iter().any(|&id| pays[id]));
            finder.changes_state.push(slot.uses_of_visit(id).does(Operation::ChangeState));
        }
        finder
    }

    /// Returns whether the stage's win rules can pay towards the goal.
    fn wins_pay(&self, stage: StageId) -> bool {
        let Some(spin) = self.slot.stages[stage].as_spin() else { return false };
        let has_pays = spin.wins.iter().any(|&rule| !self.slot.win_rules[rule].unit.is_zero());
        self.goal.ticks().is_some() && has_pays && spin.credit_wins && !self.slot.is_bonus(spin)
    }

    fn rule_pays(&self, stage: StageId, rule: &Rule) -> bool {
        let stage = &self.slot.stages[stage];
        match self.goal {
            Goal::Label(label) => self.slot.labels_of_rule(stage, rule).contains(&label),
            Goal::Cap(_) => {
                rule.pay().is_some() && stage.jackpot.is_none_or(|pot| !self.slot.jackpots[pot].outside_cap)
            }
            Goal::Win(_) => rule.pay().is_some(),
        }
    }

    /// Returns whether the rule does something on which the event may depend, other than to pay the label or play a
    /// stage.
    fn has_effect(&self, stage: StageId, rule: &Rule) -> bool {
        let leaves_visit_alone =
            |action| matches!(action, &Action::Pay(_) | Action::Play(_) | Action::Choose(_) | Action::Do(_));
        let changes_visit = !rule.actions.iter().all(leaves_visit_alone) || rule.assigned().next().is_some();
        let adds_to_win = if self.goal.ticks().is_some() { self.rule_pays(stage, rule) } else { rule.pay().is_some() };
        rule.assigned().any(|var| var < self.slot.state.len())
            || changes_visit && (self.leads[stage] || self.changes_state[stage])
            || adds_to_win && self.wins_matter
    }

    fn is_worth_a_visit(&self, stage: StageId) -> bool {
        self.leads[stage] || self.changes_state[stage] || self.wins_matter && self.goal.ticks().is_none()
    }

    fn add(&mut self, route: Route<'a>) {
        let routes = if route.pays() { &mut self.paying } else { &mut self.sides };
        if routes.len() < MOST_ROUTES {
            routes.push(route);
        } else if self.left_out.as_ref().is_none_or(|other| route.pays() && !other.pays()) {
            self.left_out = Some(route);
        }
    }

    /// Goes on from a route that has just come to a stage.
    fn visit(&mut self, so_far: &Route<'a>) {
        if self.wins_pay(so_far.stage) {
            self.add(Route { end: RouteEnd::Wins, ..so_far.clone() });
        }
        let stage: &'a Stage = &self.slot.stages[so_far.stage];
        let on_board = stage.as_spin().into_iter().flat_map(|spin| spin.board_rules());
        let lists = stage.start.iter().chain(&stage.before_spin).chain(on_board);
        lists.chain(&stage.each_spin).chain(&stage.finish).for_each(|rule| self.rule(so_far, rule));
    }

    /// Adds every route that goes on from `so_far` through this rule.
    fn rule(&mut self, so_far: &Route<'a>, rule: &'a Rule) {
        let stage = so_far.stage;
        let matters = |rule: &Rule| {
            self.rule_pays(stage, rule)
                || self.has_effect(stage, rule)
                || rule.play().is_some_and(|call| self.is_worth_a_visit(call.stage))
        };
        let mut conditions = rule.when.iter().chain(rule.chance.iter().map(|chance| &chance.formula));
        if conditions.any(|formula| formula.expr.as_number() == Some(Ratio::ZERO)) || !nested([rule]).any(matters) {
            return;
        }
        let mut route = Route { end: RouteEnd::Runs, ..so_far.clone() };
        route.steps.push(RouteStep { rule, depth: so_far.depth, option: None });
        self.steps += 1;
        if self.steps > MOST_STEPS {
            self.left_out.get_or_insert(route);
            return;
        }
        if self.rule_pays(stage, rule) {
            self.add(Route { end: RouteEnd::Pay, ..route.clone() });
        }
        let is_conditional = |RouteStep { rule, option, .. }: &RouteStep| {
            rule.when.is_some()
                || rule.chance.is_some()
                || rule.cells.is_some()
                || rule.repeat_while.is_some()
                || option.is_some()
        };
        if self.has_effect(stage, rule) && route.steps.iter().any(is_conditional) {
            self.add(route.clone());
        }
        branches(rule).into_iter().for_each(|test| self.add(Route { end: RouteEnd::Branch(test), ..route.clone() }));
        if let Some(call) = rule.play()
            && self.is_worth_a_visit(call.stage)
        {
            self.visit(&Route { stage: call.stage, depth: route.depth + 1, ..route.clone() });
        }
        rule.inner().iter().for_each(|inner| self.rule(&route, inner));
        let Some(choice) = rule.choice() else { return };
        for (index, option) in choice.options.iter().enumerate() {
            // An empty policy takes any option at random.
            let place = choice.policy.iter().position(|&(taken, _)| taken == index);
            if place.is_none() && !choice.policy.is_empty() {
                continue;
            }
            let policy = choice.policy.iter().take(place.map_or(0, |place| place + 1));
            let tests = policy.filter_map(|(taken, test)| Some((&test.as_ref()?.expr, *taken == index)));
            route.steps[so_far.steps.len()].option = Some((&option.name, tests.collect()));
            option.rules.iter().for_each(|inner| self.rule(&route, inner));
        }
    }
}

/// Returns the ways in which the rule's condition can hold, and in which the tests inside its other formulas can come
/// out.
fn branches(rule: &Rule) -> Vec<WantedTest<'_>> {
    let mut branches = Vec::new();
    rule.when.iter().for_each(|when| alternatives(&when.expr, true, &mut branches));
    // Tests are read before the rule acts, so those that may read its own draws or cells are left alone.
    if !rule.loops() && rule.drawn().next().is_none() {
        for part in rule.formulas().flat_map(|formula| formula.expr.parts()) {
            if let Expr::If(parts) = part {
                branches.extend([(&parts[0], true), (&parts[0], false)]);
                alternatives(&parts[0], true, &mut branches);
            }
        }
    }
    branches
}

/// Collects the parts of a test that are alternative ways for it to come out as `wanted`, such as the sides of an `or`.
fn alternatives<'a>(test: &'a Expr, wanted: bool, found: &mut Vec<WantedTest<'a>>) {
    match test {
        Expr::Not(inner) => alternatives(inner, !wanted, found),
        Expr::And(parts) | Expr::Or(parts) => {
            if matches!(test, Expr::Or(_)) == wanted {
                found.extend(parts.iter().map(|part| (part, wanted)));
            }
            parts.iter().for_each(|part| alternatives(part, wanted, found));
        }
        _ => {}
    }
}
