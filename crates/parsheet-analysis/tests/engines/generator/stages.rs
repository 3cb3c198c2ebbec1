//! Random stages of each kind.

use super::formulas::{Moment, Place};
use super::{Kind, Topic, Writer};

impl Writer {
    pub fn stage(&mut self, stage: usize) -> String {
        let (name, kind) = self.stages[stage];
        let at = |moment| Place { stage, moment, on_cell: false };
        let mut keys = vec!["vars: {m: 0, n: 1, s: A}".to_owned()];
        if stage > 0 && kind != Kind::Bonus && self.has(Topic::OwnGrids) {
            keys.push(format!("grid: {{reels: {}, rows: {}, stop_row: 1}}", self.reels, self.rows + 1));
        }
        let mut each_spin = Vec::new();
        match kind {
            Kind::Spin => keys.extend(self.spin_keys(stage)),
            Kind::Bonus => keys.push("type: bonus".into()),
            Kind::Hold => keys.extend(self.hold_keys(stage)),
        }
        if kind != Kind::Hold && (stage > 0 || self.dice.one_in(8)) {
            keys.push(format!("spins: {}", self.dice.from(1, 2)));
            if self.uses(Topic::EndlessRetriggers, 2) {
                let test = self.test(at(Moment::AfterSpin), 0);
                each_spin.push(format!("{{when: '{test}', chance: 1/5, add_spins: {}}}", self.dice.from(1, 2)));
            } else if self.dice.one_in(3) {
                keys.push(format!("max_spins: {}", self.dice.from(2, 3)));
                each_spin.push(self.sometimes(at(Moment::AfterSpin), "add_spins: 1"));
            }
        }
        // Each feature has a caller in the stage before it or in the first, and often in both.
        for callee in stage + 1..self.stages.len() {
            if if stage == 0 { callee == 1 || !self.dice.one_in(4) } else { self.dice.one_in(2) } {
                let call = self.call(at(Moment::AfterSpin), callee);
                each_spin.push(self.sometimes(at(Moment::AfterSpin), &call));
            }
        }
        if self.uses(Topic::State, 1 + 3 * stage as u64) {
            let change = self.change_of_state(at(Moment::AfterSpin));
            each_spin.push(self.sometimes(at(Moment::AfterSpin), &change));
        }
        if self.uses(Topic::Pots, 1 + stage as u64) {
            let award = format!("play: {}", self.dice.pick(&["Mega", "Minor"]));
            each_spin.push(self.sometimes(at(Moment::AfterSpin), &award));
        }
        if self.dice.one_in(5) {
            keys.push(format!("start: {}", self.rules(at(Moment::Start), (1, 1), Vec::new())));
        }
        let count = if kind == Kind::Hold { (0, 1) } else { (u64::from(kind == Kind::Bonus), 2) };
        keys.push(format!("each_spin: {}", self.rules(at(Moment::AfterSpin), count, each_spin)));
        if kind == Kind::Hold {
            let pay = self.dice.pick(&["{pay: total(C)}", "{pay: total(C) * (1 + count(A))}"]).into();
            let grand = "{when: empty == 0, pay: 6, label: Grand}".into();
            keys.push(format!("finish: {}", self.rules(at(Moment::Finish), (0, 1), vec![pay, grand])));
        } else if stage > 0 && self.has(Topic::MinWin) {
            keys.extend(["min_win: 1".into(), "finish: [{chance: 1/2, pay: 1}]".into()]);
        } else if self.dice.one_in(4) {
            keys.push(format!("finish: {}", self.rules(at(Moment::Finish), (1, 2), Vec::new())));
        }
        format!("  {name}:\n    {}\n", keys.join("\n    "))
    }

    fn spin_keys(&mut self, stage: usize) -> Vec<String> {
        let at = |moment| Place { stage, moment, on_cell: false };
        let reels = if self.uses(Topic::Overlays, 1) {
            self.dice.pick(&["twins", "topped", "giants"])
        } else if self.uses(Topic::VaryingWeights, 2) {
            self.dice.pick(&["'if(m > 0, two, one)'", "{one: 1, two: m + spin}"])
        } else {
            self.dice.pick(&["one", "one", "two", "{one: 2, two: 1}"])
        };
        let mut keys = vec![format!("reels: {reels}"), "wins: [p, q]".into()];
        if self.dice.one_in(3) {
            keys.push(format!("multiplier: '{}'", self.number(at(Moment::BeforeSpin), 1)));
        }
        if self.uses(Topic::Modifiers, 1) {
            let mut modifiers = vec!["{expand: W}", "{expand: C}", "{reveal: {symbol: M, as: {A: 2, C: 1}}}"];
            if !self.has(Topic::VaryingHeights) {
                modifiers.extend(["{stick: W}", "{stick: C}"]);
            }
            let mut chosen = vec![self.dice.pick(&modifiers), self.dice.pick(&modifiers)];
            chosen.dedup();
            keys.push(format!("modifiers: [{}]", chosen.join(", ")));
        }
        let cascades = self.has(Topic::Cascades) && !self.dice.one_in(3);
        if cascades {
            keys.push(self.cascade(stage));
        }
        keys.extend(self.uses(Topic::UnusualWins, 4).then(|| "pay_first: [q]".into()));
        keys.extend(self.uses(Topic::UnusualWins, 6).then(|| "credit_wins: false".into()));
        if self.uses(Topic::BeforeSpin, 1) {
            keys.push(format!("before_spin: {}", self.rules(at(Moment::BeforeSpin), (1, 2), Vec::new())));
        }
        for (key, applies) in [("on_land", true), ("on_win", cascades), ("on_drop", cascades)] {
            let count = u64::from(self.uses(Topic::BoardRules, 2));
            if applies {
                keys.push(format!("{key}: {}", self.rules(at(Moment::InSpin), (count, count), Vec::new())));
            }
        }
        keys.extend(self.keys_of_boards(stage));
        keys
    }

    fn cascade(&mut self, stage: usize) -> String {
        let ladders = [
            "",
            ", multiplier: [1, 2, 5]",
            ", multiplier: [1, 2], keep_multiplier: true",
            ", multiplier: {start: 1, step: 0.5, max: 2}, keep_multiplier: true",
            ", multiplier: {start: 1, step: 1}",
        ];
        let ladder = match self.uses(Topic::LateMultipliers, 1) {
            true => self.dice.pick(&[", multiplier: n + drops", ", multiplier: 1 + count(W)"]),
            false => self.dice.pick(&ladders),
        };
        let mut keys = format!("remove: [p], max_drops: {}{ladder}", self.dice.from(0, 2));
        if self.dice.one_in(3) {
            let factor = self.number(Place { stage, moment: Moment::InSpin, on_cell: false }, 0);
            keys += &format!(", final_multiplier: '1 + {factor}'");
        }
        format!("cascade: {{{keys}}}")
    }

    fn hold_keys(&mut self, stage: usize) -> Vec<String> {
        let rows = self.rows + u64::from(self.has(Topic::OwnGrids));
        let tables = ["{C: 1, blank: 3}", "{C: 1, blank: 3}", "{C: 1, S: 1, blank: 4}", "{blank: 1}", "{C: 1}"];
        let lands = match self.dice.from(0, 5) {
            0 => format!("{{by_reel: [{}]}}", self.dice.list(self.reels, |dice, _| dice.pick(&tables).into())),
            1 if !self.has(Topic::VaryingHeights) => {
                let column = |dice: &mut crate::dice::Dice, _| {
                    format!("[{}]", dice.list(rows as usize, |dice, _| dice.pick(&tables).into()))
                };
                format!("{{by_cell: [{}]}}", self.dice.list(self.reels, column))
            }
            2 => {
                let first = u64::from(self.uses(Topic::Mistakes, 2));
                format!("{{by_held: {{{first}: {}, 2: {{C: 1, blank: 9}}}}}}", self.dice.pick(&tables))
            }
            _ if self.has(Topic::VaryingWeights) => "{C: m + count(C), blank: 3}".into(),
            _ => self.dice.pick(&tables).into(),
        };
        let mut keys = vec![
            "type: hold_and_win".into(),
            format!("hold: [{}]", self.dice.pick(&["C", "C, A", "C, A, B", "C, LOW, W"])),
            format!("respins: {}", self.dice.from(1, 2)),
            format!("lands: {lands}"),
        ];
        // A rule that sets the counter or empties a cell could keep the visit going for ever.
        if self.has(Topic::HoldExtras)
            || self.has(Topic::CellRules)
            || self.has(Topic::Neighbours)
            || self.dice.one_in(2)
        {
            keys.push(format!("max_spins: {}", self.dice.from(1, 2)));
        }
        keys.extend(self.dice.one_in(3).then(|| format!("values: {{C: {}}}", self.dice.pick(&["3", "wheel"]))));
        keys.extend(self.uses(Topic::HoldExtras, 3).then(|| "passing: [S]".into()));
        if self.uses(Topic::HoldExtras, 3) {
            let test = self.test(Place { stage, moment: Moment::Start, on_cell: false }, 0);
            keys.push(format!("open: 'reel == 1 or {test}'"));
        }
        keys
    }
}
