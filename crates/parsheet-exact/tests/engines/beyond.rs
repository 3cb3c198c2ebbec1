//! Random slots with the constructs that reach beyond counting symbols: cell rules, overlaid strips, state and choices.

use crate::random::Dice;

const TESTS: &[&str] = &[
    "true",
    "true",
    "count(S) >= 1",
    "count(LOW) > 1",
    "reels(A) == 2",
    "m < 2",
    "total(C) >= 2",
    "win > 1",
    "spin == 1",
    "at(1, 1) == LOW",
];
/// Those of the stage's own spin.
const SPIN_TESTS: &[&str] =
    &["count(s) > 0", "at(2, 1) == s", "hits(p) > 0", "hits(q) == 1", "paid(q) > 0", "landed(W) > 0", "round_win > 1"];
const ACTIONS: &[&str] = &[
    "chance: 1/3, pay: 2",
    "chance: 1 / (m + 2), set: {m: m + 1}",
    "repeat: 2, draw: {m: wheel}, pay: m",
    "repeat: count(S), set: {m: m + 1}",
    "take: {m: deck}, pay: m * taken(m)",
    "pay: total(C) + m, label: Cash",
    "pay: 'pays(p, s, 2) + m'",
    "draw: {s: LOW}",
    "do: [{chance: 1/2, pay: 1, end: true}, {pay: total(C)}]",
    "choose: x, options: {safe: [{pay: 1}], bold: [{chance: 1/2, pay: total(C) + m}]}",
    "choose: x, options: {safe: [{pay: m}], bold: [{draw: {m: wheel}}]}",
    "set: {g: 'min(g + 1, 2)'}",
    "chance: 1/2, set: {g: 0}, pay: 1",
    "pay: g",
    "chance: 1/4, play: Pot",
    "for: C, order: -value, limit: 1, pay: value",
];
const ON_LAND: &[&str] = &[
    "{for: s, become: W}",
    "{for: LOW, where: reel == 1, become: 'next(LOW, symbol)'}",
    "{when: m > 0, for: [S, C], become: {A: 1, C: 1}}",
    "{for: any, where: 'count(W, reel) > 0', become: W}",
    "{for: C, value: value + spin}",
    "{for: B, do: [{chance: 1/2, become: C}]}",
    "{chance: 1/2, for: any, pick: 1, become: W}",
    "{for: W, move: left}",
    "{for: S, set: {m: m + 1}, mark: 2}",
];

impl Dice {
    fn some_rules(&mut self, key: &str, on_own_spin: bool, extra: &str) -> String {
        let mut rules: Vec<String> = (0..self.from(0, 2)).map(|_| self.pick(ACTIONS).into()).collect();
        rules.extend((!extra.is_empty()).then(|| extra.into()));
        let turn = self.from(0, rules.len() as u64) as usize;
        rules.rotate_left(turn);
        let rule = |actions: &String| {
            let tests = if on_own_spin && self.one_in(4) { SPIN_TESTS } else { TESTS };
            format!("{{when: '{}', {actions}}}", self.pick(tests))
        };
        format!("    {key}: [{}]\n", rules.iter().map(rule).collect::<Vec<_>>().join(", "))
    }

    fn some_spin(&mut self, plain: bool) -> String {
        let mut keys = format!("    reels: {}\n", self.pick(&["one", "one", "twins", "topped", "giants"]));
        keys += "    vars: {m: 0, s: A}\n";
        keys += &self.maybe(3, &["    multiplier: 2\n", "    multiplier: 1 + m\n", "    credit_wins: false\n"]);
        keys += &self
            .maybe(4, &["    before_spin: [{draw: {m: wheel}}]\n", "    before_spin: [{chance: 1/3, set: {s: B}}]\n"]);
        keys += &self.maybe(5, &["    modifiers: [{expand: W}]\n"]);
        if self.one_in(4) {
            keys += "    cascade: {remove: [p], max_drops: 2, multiplier: [1, 2]}\n";
            let rules = [
                "    on_win: [{for: any, where: winning, mark: mark + 2}]\n",
                "    on_drop: [{for: B, where: new, become: A}]\n",
            ];
            keys += &self.maybe(if plain { 1000 } else { 3 }, &rules);
        }
        if !plain {
            keys += &self.maybe(4, &["    pay_first: [q]\n"]);
            if self.one_in(2) {
                keys += &format!("    on_land: [{}]\n", self.pick(ON_LAND));
            }
        }
        keys
    }

    /// A `plain` one has nothing that keeps a kernel from playing its spins, and one value to each symbol.
    pub fn model_beyond(&mut self, reels: usize, most_stops: u64, plain: bool) -> String {
        let mut text = format!("format: 1\nname: Beyond\nbet: 2\ngrid: {{reels: {reels}, rows: 2}}\n");
        text += &self.maybe(3, &["max_win: 6\n", "max_win: 40\n"]);
        text += "symbols: [W, S, C, A, B]\ngroups: {LOW: [A, B]}\nstate: {g: 0}\n";
        text += "tables: {wheel: {0: 1, Big: {value: 3, weight: 2}}, deck: {1: 9, 2: 1}}\n";
        text += if plain {
            "values: {C: 2}\n"
        } else {
            self.pick(&["values: {C: {1: 2, 2: 1}}\n", "values: {C: {1: 2, Mini: {value: 2, weight: 1}}}\n"])
        };
        text += self.pick(&[
            "jackpots: {Pot: {seed: 5, contribution: 0}}\n",
            "jackpots: {Pot: {seed: 5, contribution: 0, outside_cap: true}}\n",
        ]);
        let strip = |dice: &mut Dice, _| {
            let stops = dice.from(1, most_stops) as usize;
            format!("[{}]", dice.list(stops, |dice, _| dice.pick(&["A", "A", "B", "B", "W", "S", "C"]).into()))
        };
        text += &format!(
            "reels:\n  one: [{}]\n  twins: {{strips: one, linked: [[1, {reels}]]}}\n",
            self.list(reels, strip)
        );
        text += &format!(
            "  topped: {{strips: one, top: {{reels: [1, 2], strip: A W B, refill: {}}}}}\n",
            self.pick(&["left", "right"])
        );
        text += &format!(
            "  giants: {{strips: one, giant: {{reels: [1, 2], rows: 2, strip: A S, whole: {}}}}}\n",
            self.one_in(2)
        );
        let lines = format!(
            "type: lines, lines: [[{}], [{}]]",
            self.list(reels, |_, _| "1".into()),
            self.list(reels, |dice, _| dice.from(1, 2).to_string())
        );
        let combo =
            format!("{lines}, combos: [{{match: [A, {}S], any_order: true, pays: 7}}]", "any, ".repeat(reels - 2));
        for name in ["p", "q"] {
            let shape = self.pick(&[&lines, &lines, &combo, "type: ways", "type: anywhere"]);
            let mut rule = format!("{shape}, wilds: [W], pays: {{A: {{2: 3, 3: 4}}, B: {{1: 1, 2: 5}}}}");
            rule += &self.maybe(3, &[", unit: none", ", wilds_alone: best"]);
            if !plain {
                rule += &self.maybe(3, &[if shape == "type: anywhere" { ", marks: sum" } else { ", direction: any" }]);
                rule += &self.maybe(3, &[if name == "q" { ", multiplied: false" } else { "" }]);
            }
            text += &format!("{}  {name}: {{{rule}}}\n", if name == "p" { "wins:\n" } else { "" });
        }
        let call = self.pick(&["", "play: free, spins: 2, with: {s: B}", "play: picks, with: {m: win}", "play: hold"]);
        text += &format!("stages:\n  base:\n{}{}", self.some_spin(plain), self.some_rules("each_spin", true, call));
        let keep = self.pick(&["", "", "add_spins: 1", if plain { "" } else { "for: W, move: right, keep: true" }]);
        text += &format!(
            "  free:\n    max_spins: 2\n{}{}",
            self.some_spin(plain),
            self.some_rules("each_spin", true, keep)
        );
        text += &if self.one_in(3) {
            self.some_rules("start", false, "") + &self.some_rules("finish", true, "")
        } else {
            String::new()
        };
        text += "  picks:\n    type: bonus\n    spins: 2\n    vars: {m: 0, s: A}\n";
        text += &self.some_rules(
            "each_spin",
            false,
            "choose: x, options: {safe: [{pay: m, end: true}], bold: [{chance: 2/5, set: {m: 2 * m + 1}}]}",
        );
        text += "  hold:\n    type: hold_and_win\n    hold: [C, A, B]\n    respins: 1\n    max_spins: 2\n    lands: {C: 1, S: 1, blank: 4}\n    vars: {m: 0, s: A}\n";
        text += &self.maybe(2, &["    passing: [S]\n", "    open: row == 1 or count(C) > 0\n"]);
        text += &self.maybe(
            2,
            &[
                "    each_spin: [{when: landed(S) > 0, respins: 2}]\n",
                "    each_spin: [{for: S, where: new, do: [{for: C, value: 2 * value}]}]\n",
            ],
        );
        text += &self.some_rules("finish", false, "pay: total(C)");
        text += &format!(
            "strategies: {{usual: {{x: {}}}}}\n",
            self.pick(&["safe", "random", "{bold: m < 2, safe: otherwise}"])
        );
        text + "modes:\n  base: {}\n  bought: {cost: 2, play: free, spins: 2}\n"
    }
}
