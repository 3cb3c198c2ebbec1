//! Random rules.

use super::formulas::{Moment, Place};
use super::{Kind, Topic, Writer};

impl Writer {
    /// Gives a list of from `least` to `most` rules, with those in `extra` among them.
    pub fn rules(&mut self, place: Place, (least, most): (u64, u64), extra: Vec<String>) -> String {
        let mut rules: Vec<String> = (0..self.dice.from(least, most)).map(|_| self.rule(place, 1)).collect();
        let on_boards = if place.moment == Moment::BeforeSpin || place.moment == Moment::Finish {
            Vec::new()
        } else {
            self.rules_on_boards(place)
        };
        for rule in extra.into_iter().chain(on_boards) {
            rules.insert(self.dice.from(0, rules.len() as u64) as usize, rule);
        }
        format!("[{}]", rules.join(", "))
    }

    /// Gives a rule that does this on some spins.
    pub fn sometimes(&mut self, place: Place, action: &str) -> String {
        let chance = self.dice.maybe(3, &["chance: 1/3, "]);
        format!("{{when: '{}', {chance}{action}}}", self.test(place, 1))
    }

    pub fn call(&mut self, place: Place, callee: usize) -> String {
        let (name, kind) = self.stages[callee];
        let mut keys = format!("play: {name}");
        if kind != Kind::Hold && self.dice.one_in(3) {
            keys += &format!(", spins: '{}'", self.count(place));
        }
        if self.dice.one_in(3) {
            keys += &format!(", with: {{m: '{}'}}", self.number(place, 0));
        } else if self.uses(Topic::SymbolVariables, 3) {
            keys += ", with: {s: B}";
        }
        if self.uses(Topic::Returns, 1) {
            keys += self.dice.pick(&[", returns: {m: m}", ", returns: {n: m, s: s}"]);
        }
        keys
    }

    fn rule(&mut self, outside: Place, depth: u32) -> String {
        let (mut keys, mut place) = (Vec::new(), outside);
        if self.dice.one_in(2) {
            keys.push(format!("when: '{}'", self.test(outside, 1)));
        }
        if self.dice.one_in(6) {
            let varying = format!("chance: '1 / (2 + {})'", self.count(outside));
            keys.push(self.dice.pick_owned(&["chance: 1/2".into(), "chance: 2/7".into(), varying]));
        }
        let goes_over_cells = match outside.moment {
            Moment::BeforeSpin => false,
            Moment::InSpin => {
                if outside.on_cell {
                    self.dice.one_in(5)
                } else {
                    !self.dice.one_in(5)
                }
            }
            _ => self.uses(Topic::CellRules, 3),
        };
        if goes_over_cells {
            place.on_cell = true;
            keys.extend(self.selection(outside));
        } else if self.uses(Topic::Loops, 5) {
            keys.push(format!("repeat: '{}'", self.count(outside)));
        }
        let mut actions = Vec::new();
        while actions.is_empty() {
            actions.extend(self.assignments(place));
            actions.extend(self.cell_changes(place));
            if !matches!(place.moment, Moment::BeforeSpin | Moment::InSpin) {
                actions.extend(self.effects(place, depth));
            } else if depth > 0 && self.uses(Topic::Loops, 6) {
                actions.push(format!("do: [{}]", self.rule(place, depth - 1)));
            }
        }
        format!("{{{}}}", [keys, actions].concat().join(", "))
    }

    fn selection(&mut self, outside: Place) -> Vec<String> {
        let on_cell = Place { on_cell: true, ..outside };
        let symbols = if self.dice.one_in(3) { self.dice.pick(&["any", "[S, C]", "blank"]) } else { self.symbol() };
        let mut keys = vec![format!("for: {symbols}")];
        if self.dice.one_in(3) {
            keys.push(format!("where: '{}'", self.test(on_cell, 0)));
        }
        keys.extend(self.dice.one_in(6).then(|| "pick: 1".into()));
        keys.extend(self.dice.one_in(6).then(|| format!("order: {}", self.dice.pick(&["-value", "row", "-reel"]))));
        keys.extend(self.dice.one_in(6).then(|| "limit: 1".into()));
        keys
    }

    fn assignments(&mut self, place: Place) -> Vec<String> {
        let mut keys = Vec::new();
        let one_in = if place.moment == Moment::InSpin { 12 } else { 6 };
        if self.dice.one_in(one_in) {
            keys.push(format!("draw: {{{}}}", self.dice.pick(&["m: wheel", "m: wheel", "n: {1: 1, 2: 3}"])));
        } else if self.uses(Topic::SymbolVariables, one_in) {
            keys.push("draw: {s: LOW}".into());
        } else if self.uses(Topic::State, 3 * one_in) {
            keys.push("draw: {g: {0: 2, 1: 1}}".into());
        }
        let takes = self.uses(Topic::Decks, one_in);
        if takes {
            let is_small = self.uses(Topic::Mistakes, 2);
            keys.push(format!("take: {{m: {}}}", if is_small { "{1: 1, 2: 1}" } else { "deck" }));
        }
        if takes && self.dice.one_in(2) {
            keys.push("set: {n: 'min(taken(m), 3)'}".into());
        } else if self.dice.one_in(one_in) {
            let (var, value) = (self.dice.pick(&["m", "n"]), self.number(place, 1));
            let forms = [format!("min({value}, 4)"), format!("min({var} + 1, 3)"), format!("{var} + 1")];
            keys.push(format!("set: {{{var}: '{}'}}", self.dice.pick_owned(&forms)));
        } else if self.uses(Topic::State, one_in) {
            keys.push(self.change_of_state(place));
        } else if self.uses(Topic::SymbolVariables, 2 * one_in) {
            keys.push("set: {s: 'next(LOW, s)'}".into());
        }
        keys
    }

    /// The state stays from 0 to 2.
    pub fn change_of_state(&mut self, place: Place) -> String {
        let forms = ["min(g + 1, 2)", "if(g == 2, 0, g + 1)", "2 - g", "0"].map(String::from);
        let value = if self.dice.one_in(3) { self.count(place) } else { self.dice.pick_owned(&forms) };
        format!("set: {{g: '{value}'}}")
    }

    fn cell_changes(&mut self, place: Place) -> Vec<String> {
        let mut keys = Vec::new();
        if !place.on_cell {
            return keys;
        }
        if self.dice.one_in(3) {
            let symbols = ["W", "A", "C", "C", "{A: 1, C: 1}", "'next(LOW, symbol)'", "s", "blank"];
            keys.push(format!("become: {}", self.dice.pick(&symbols)));
        }
        if self.dice.one_in(5) {
            let other = format!("min({}, 3)", self.number(place, 0));
            keys.push(format!("value: '{}'", self.dice.pick_owned(&["min(2 * value, 8)".into(), other])));
        }
        if self.dice.one_in(8) {
            keys.push("mark: 'min(mark + 2, 4)'".into());
        }
        if self.dice.one_in(10) {
            keys.push(format!("move: {}", self.dice.pick(&["left", "right", "down", "{reel: 1, row: 1}"])));
        }
        let may_keep = matches!(place.moment, Moment::Start | Moment::AfterSpin);
        if may_keep && self.stages[place.stage].1 == Kind::Spin && self.dice.one_in(4) {
            keys.push("keep: true".into());
        }
        keys
    }

    fn effects(&mut self, place: Place, depth: u32) -> Vec<String> {
        let (mut keys, kind) = (Vec::new(), self.stages[place.stage].1);
        if self.dice.one_in(2) {
            let label = self.dice.maybe(3, &[", label: Cash", ", label: Grand", ", label: Mini"]);
            keys.push(format!("pay: '{}'{label}", self.number(place, 2)));
        }
        if place.moment == Moment::Start && kind != Kind::Hold && self.dice.one_in(8) {
            keys.push("add_spins: 1".into());
        } else if place.moment != Moment::Finish && kind == Kind::Hold && self.uses(Topic::HoldExtras, 6) {
            keys.push(format!("respins: '{}'", self.count(place)));
        }
        if place.stage + 1 < self.stages.len() && self.dice.one_in(10) {
            let callee = self.dice.from(place.stage as u64 + 1, self.stages.len() as u64 - 1);
            keys.push(self.call(place, callee as usize));
        } else if self.uses(Topic::Pots, 8) {
            keys.push(format!("play: {}", self.dice.pick(&["Mega", "Minor"])));
        }
        if depth > 0 && self.uses(Topic::Choices, 4) {
            self.has_choice = true;
            let [safe, bold] = [(); 2].map(|()| self.rule(place, depth - 1));
            keys.push(format!("choose: x, options: {{safe: [{safe}], bold: [{bold}]}}"));
        }
        if depth > 0 && self.uses(Topic::Loops, 6) {
            keys.push(format!("do: [{}, {}]", self.rule(place, depth - 1), self.rule(place, depth - 1)));
        }
        if self.dice.one_in(14) {
            keys.push("end: true".into());
        }
        keys
    }
}
