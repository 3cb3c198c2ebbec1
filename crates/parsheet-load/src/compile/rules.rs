//! Rules: when each one runs, and what it does.

use super::cells::picks_cell;
use super::formulas::{Moment, RuleSite};
use super::reader::{Fields, Named, all};
use super::slot::Compiler;
use crate::formula::Type;
use crate::read::Node;
use parsheet_model::{Action, Among, Diagnostic, Ratio, Rule, RuleChance, Weights};

/// The keys that say whether a rule runs, and how many times.
const GATES: &[&str] = &["when", "chance", "repeat", "while", "for"];
/// The actions of a rule, in the order in which they run.
const ACTIONS: &[&str] = &[
    "draw",
    "take",
    "set",
    "become",
    "value",
    "size",
    "cover",
    "mark",
    "move",
    "keep",
    "nudge",
    "hold",
    "stake",
    "pay",
    "add_spins",
    "respins",
    "play",
    "choose",
    "do",
    "end",
];
/// The part of `ACTIONS` that acts on a cell.
const ON_CELL: std::ops::Range<usize> = 3..10;
/// The keys that qualify another key, each paired with that key.
const DETAILS: [(&str, &str); 9] = [
    ("label", "pay"),
    ("spins", "play"),
    ("with", "play"),
    ("returns", "play"),
    ("options", "choose"),
    ("where", "for"),
    ("pick", "for"),
    ("order", "for"),
    ("limit", "for"),
];

impl Compiler<'_> {
    pub fn rules(&self, node: &Node, site: RuleSite) -> Option<Vec<Rule>> {
        if node.entries().is_some() {
            let help = "start each rule with `- `";
            return self.report(Diagnostic::error(node.span, "expected a list of rules, found a map").help(help));
        }
        all(self.list(node, "rules")?.iter().map(|rule| self.rule(rule, site)))
    }

    fn rule(&self, node: &Node, outside: RuleSite) -> Option<Rule> {
        let fields = self.fields(node, "a rule", &[GATES, ACTIONS, &DETAILS.map(|(key, _)| key)].concat())?;
        let among = fields.get("for").map(|cells| self.among(cells, outside));
        let site = match among {
            Some(among) => outside.under(among?),
            None if fields.misspelt("for") => outside.under(Among::Cells),
            None => outside,
        };
        self.check_actions(node, &fields, site);
        let when = fields.optional("when", |when| self.condition(when, outside));
        let chance = fields.optional("chance", |chance| self.rule_chance(chance, outside));
        let repeat = fields.optional("repeat", |times| self.count_of("repeats", times, outside));
        let repeat_while = fields.optional("while", |test| self.condition(test, outside));
        let cells = fields.optional("for", |cells| self.selection(cells, among??, &fields, outside));
        let (names, change) = (&site.vars.names, ACTIONS[ON_CELL].iter().find(|key| fields.get(key).is_some()));
        let one = |key: &str, read: &dyn Fn(&Node) -> Option<Action>| fields.optional(key, read).map(Vec::from_iter);
        let actions = [
            fields.or("draw", Vec::new(), |draws| {
                let draws = self.assignments(draws, names, |var, table| self.draw(var, table, site))?;
                Some(draws.into_iter().map(|(_, draw)| draw).collect())
            }),
            fields.or("take", Vec::new(), |takes| {
                let takes = self.assignments(takes, names, |var, deck| self.take(var, deck, site))?;
                Some(takes.into_iter().map(|(_, take)| Action::Take(take)).collect())
            }),
            one("set", &|sets| {
                self.assignments(sets, names, |var, value| self.value_for(site.vars, var, value, site)).map(Action::Set)
            }),
            change.map_or(Some(Vec::new()), |_| Some(vec![Action::Change(self.change(&fields, site)?.into())])),
            one("nudge", &|stops| self.formula(stops, site, Type::Number).map(Action::Nudge)),
            fields.or("hold", Vec::new(), |hold| self.hold_reel(hold, site)),
            one("stake", &|bets| self.amount(bets, site).map(Action::Stake)),
            one("pay", &|pay| self.pay(pay, &fields, site).map(Action::Pay)),
            one("add_spins", &|spins| self.count_of("spins", spins, site).map(Action::AddSpins)),
            one("respins", &|spins| self.count_of("spins", spins, site).map(Action::Respins)),
            one("play", &|stage| self.call(stage, &fields, site).map(Action::Play)),
            match picks_cell(&fields) {
                true => Some(Vec::new()),
                false => one("choose", &|name| self.player_choice(name, &fields, site).map(Action::Choose)),
            },
            fields.or("do", Vec::new(), |rules| {
                self.rules(rules, site).map(|rules| Vec::from_iter((!rules.is_empty()).then_some(Action::Do(rules))))
            }),
            fields.or("end", Vec::new(), |end| Some(Vec::from_iter(self.flag(end)?.then_some(Action::End)))),
        ];
        let actions = all(actions)?.concat();
        Some(Rule {
            span: node.span,
            when: when?,
            chance: chance?,
            repeat: repeat?,
            repeat_while: repeat_while?,
            cells: cells?,
            actions,
        })
    }

    /// Reports a rule that has no action, whose actions are out of order, or that has a key which its site doesn't
    /// allow.
    fn check_actions(&self, node: &Node, fields: &Fields, site: RuleSite) {
        // What is done to a cell happens at once, so those keys may come in any order.
        let rank = |entry: &Named| {
            let at = ACTIONS
                .iter()
                .position(|action| *action == entry.name && !(*action == "choose" && picks_cell(fields)))?;
            Some(if ON_CELL.contains(&at) { ON_CELL.start } else { at })
        };
        let actions: Vec<&Named> = fields.entries.iter().filter(|entry| rank(entry).is_some()).collect();
        if actions.is_empty() && node.entries().map(<[_]>::len) == Some(fields.entries.len()) {
            let help = format!("give it one of `{}`", ACTIONS.join("`, `"));
            self.report::<()>(Diagnostic::error(node.span, "this rule has no action").help(help));
        }
        for pair in actions.windows(2).filter(|pair| rank(pair[0]) > rank(pair[1])) {
            let message = format!("`{}` runs before `{}`, so it must be written first", pair[1].name, pair[0].name);
            let help = "to run them in the order written, make them two rules";
            self.report::<()>(Diagnostic::error(pair[1].key.span, message).help(help));
        }
        for (key, action) in DETAILS {
            if fields.get(action).is_none() && !fields.misspelt(action) {
                fields.refuse(key, &format!("needs a `{action}` in the same rule"));
            }
        }
        let refuse = |applies: bool, keys: &[&str], reason: &str| {
            if applies {
                keys.iter().for_each(|key| fields.refuse(key, reason));
            }
        };
        let is_early = matches!(site.moment, Moment::BeforeSpin | Moment::InSpin);
        refuse(fields.get("for").is_some(), &["repeat", "while"], "doesn't go with `for`: put one of them under `do`");
        refuse(fields.get("repeat").is_some(), &["while"], "doesn't go with `repeat`: put one of them under `do`");
        let without_cell = match site.on_reel || site.on_win {
            true => "acts on a cell, so it needs a `for` over cells: put one under `do`",
            false => "acts on a cell, so it needs a `for`",
        };
        refuse(!site.on_cell, &ACTIONS[ON_CELL], without_cell);
        refuse(!site.on_reel, &["nudge", "hold"], "acts on a reel, so it needs `for: reels`");
        let has_no_strips = site.hold || matches!(site.moment, Moment::Start | Moment::Finish);
        refuse(
            has_no_strips,
            &["nudge", "hold"],
            "needs the reels of a spin: put it in `on_land` or `each_spin`, or use `keep`",
        );
        refuse(
            site.moment == Moment::BeforeSpin,
            &["choose"],
            "must wait for a board: put it in `start` or `each_spin`",
        );
        refuse(site.moment == Moment::BeforeSpin, &["for"], "needs a board, and `before_spin` has none");
        refuse(
            is_early,
            &["keep", "stake", "pay", "add_spins", "play", "end"],
            "must wait for the spin's end: put it in `each_spin`",
        );
        refuse(site.hold, &["add_spins", "keep"], "doesn't apply to a hold-and-win stage");
        refuse(!site.hold, &["respins"], "applies only to a hold-and-win stage");
        let late: &[&str] = if site.hold { &["respins"] } else { &["add_spins", "keep"] };
        refuse(site.moment == Moment::Finish, late, "can't be in `finish`, which runs after the last spin");
    }

    fn rule_chance(&self, node: &Node, site: RuleSite) -> Option<RuleChance> {
        let formula = self.formula(node, site, Type::Number)?;
        let Some(chance) = formula.expr.as_number() else { return Some(RuleChance { formula, weights: None }) };
        if !(Ratio::ZERO..=Ratio::ONE).contains(&chance) {
            return self
                .report(Diagnostic::error(node.span, "a chance must be from 0 to 1").help("write it like 1/50 or 2%"));
        }
        let (above, below) = (chance.numerator() as u64, chance.denominator() as u64);
        Some(RuleChance { formula, weights: Weights::new(vec![above, below - above]) })
    }
}
