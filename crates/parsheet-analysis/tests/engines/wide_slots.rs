//! Random slots of the sizes that the kernels are made for.
//!
//! Kernels draw values later than the plain player does, so each symbol has a single value here.

use crate::dice::Dice;

pub struct Shape {
    pub reels: usize,
    pub most_rows: u64,
    pub most_stops: u64,
}

impl Dice {
    fn symbol(&mut self) -> String {
        self.pick(&["A", "A", "A", "B", "B", "W", "W", "X", "S", "C", "M"]).into()
    }

    fn reel(&mut self, shape: &Shape, plain: bool) -> String {
        let stops = self.from(1, shape.most_stops) as usize;
        let strip = self.list(stops, |dice, _| dice.symbol());
        match self.from(0, 7) {
            0 if !plain => format!("{{cells: {{A: 2, {}: 1}}}}", self.pick(&["B", "W", "S", "C", "M"])),
            1 => format!(
                "{{strip: [{strip}], weights: [{}]}}",
                self.list(stops, |dice, stop| dice.from((stop == 0).into(), 3).to_string())
            ),
            _ => format!("[{strip}]"),
        }
    }

    fn win_rule(&mut self, shape: &Shape, rows: &[u64]) -> String {
        let kind = self.pick(&["lines", "lines", "lines", "ways", "ways", "anywhere", "cluster"]);
        let most =
            if matches!(kind, "lines" | "ways") { shape.reels as u64 } else { rows.iter().sum::<u64>().clamp(2, 9) };
        let mut pays = Vec::new();
        for symbol in ["A", "B", "W", "X", "S"] {
            if symbol == "A" || self.one_in(if symbol == "X" { 8 } else { 2 }) {
                let (first, pay) = (self.from(1, most), self.pick(&["1", "2", "0.5", "5", "300"]));
                let more = if first < most {
                    format!(", {}: {}", self.from(first + 1, most), self.pick(&["0", "2", "3", "10"]))
                } else {
                    String::new()
                };
                pays.push(format!("{symbol}: {{{first}: {pay}{more}}}"));
            }
        }
        let mut rule = format!("type: {kind}, pays: {{{}}}", pays.join(", "));
        rule += self.pick(&[
            "",
            ", wilds: [W]",
            ", wilds: [W, X]",
            ", wilds: {W: {multiplier: 2}, X: {}}",
            ", wilds: {W: {multiplier: 2}, X: {multiplier: 3}}",
            ", wilds: {W: {except: [A]}}",
            ", wilds: {W: {}, X: {multiplier: value}}",
        ]);
        rule += &self.maybe(2, &[", wild_multipliers: sum", ", wild_multipliers: max"]);
        rule += &self.maybe(4, &[", unit: bet"]);
        if matches!(kind, "lines" | "ways") {
            rule += &self.maybe(2, &[", direction: both", ", direction: right"]);
        }
        if kind == "lines" {
            let count = if shape.reels > 4 && self.one_in(4) { 40 } else { self.from(1, 4) };
            let mut lines: Vec<String> = (0..count)
                .map(|_| format!("[{}]", self.list(shape.reels, |dice, reel| dice.from(1, rows[reel]).to_string())))
                .collect();
            lines.sort();
            lines.dedup();
            rule += &format!(", lines: [{}]", lines.join(", "));
            if self.one_in(5) {
                rule += &format!(
                    ", combos: [{{match: [{}], pays: 4}}]",
                    self.list(shape.reels, |dice, _| dice.pick(&["any", "A", "[A, W]", "[B, W, X]"]).into())
                );
            }
        }
        rule
    }

    fn spin(&mut self, is_fixed: bool, plain: bool) -> String {
        let mut keys =
            format!("    reels: {}\n", if plain { "one" } else { self.pick(&["one", "two", "{one: 2, two: 1}"]) });
        keys +=
            &self.maybe(3, &["    multiplier: 2\n", "    multiplier: 1 + m\n", "    multiplier: nth(spin, 1, 1.5)\n"]);
        let reveal = "{reveal: {symbol: M, as: {A: 2, W: 1}}}";
        let modifiers: &[&str] = if plain {
            &["{expand: W}"]
        } else if is_fixed {
            &["{expand: W}", "{expand: X}", "{stick: W}", "{stick: X}", reveal]
        } else {
            &["{expand: W}", reveal]
        };
        if self.one_in(3) {
            let mut chosen = vec![self.pick(modifiers), self.pick(modifiers)];
            chosen.dedup();
            keys += &format!("    modifiers: [{}]\n", chosen.join(", "));
        }
        if self.one_in(3) {
            let (remove, drops) = (self.pick(&["p", "p, q"]), self.from(1, 3));
            let ladder = self.maybe(
                1,
                &["", ", multiplier: [1, 2, 5]", ", multiplier: {start: 1, step: 0.5, max: 2}, keep_multiplier: true"],
            );
            let last = self.maybe(3, &[", final_multiplier: 'max(1, total(C))'", ", final_multiplier: 1 + drops"]);
            keys += &format!("    cascade: {{remove: [{remove}], max_drops: {drops}{ladder}{last}}}\n");
        }
        keys
    }

    fn when(&mut self) -> &'static str {
        self.pick(&[
            "count(S) >= 1",
            "count(C) >= 2",
            "count(S) + count(C) > 1",
            "count(A) == 1",
            "count(B, 1) > 0 and m < 2",
            "win > 1",
            "win == 0",
            "drops >= 1 or count(W) > 1",
            "total(C) >= 2",
            "spin == 1",
        ])
    }

    fn rules(&mut self, key: &str, extra: &[&str]) -> String {
        let usual = [
            "pay: 1.5",
            "pay: total(C), label: Cash",
            "pay: win + m",
            "set: {m: m + 1}",
            "draw: {m: wheel}, pay: 2 * m",
            "pay: 1, end: true",
        ];
        let count = if key == "each_spin" { self.from(0, 2) } else { self.one_in(4).into() };
        let mut actions: Vec<&str> = (0..count).map(|_| self.pick(&usual)).collect();
        extra.iter().for_each(|action| actions.insert(self.from(0, actions.len() as u64) as usize, action));
        let rules: String =
            actions.iter().map(|action| format!("      - {{when: '{}', {action}}}\n", self.when())).collect();
        if rules.is_empty() { rules } else { format!("    {key}:\n{rules}") }
    }

    pub fn model(&mut self, shape: &Shape) -> String {
        // Half of them have nothing that keeps a kernel from drawing its stops in bulk.
        let plain = self.one_in(2);
        let (is_fixed, rows) =
            (plain || !self.one_in(3), Vec::from_iter((0..shape.reels).map(|_| self.from(1, shape.most_rows))));
        let heights = self.list(shape.reels, |_, reel| {
            if is_fixed || reel > 0 {
                rows[reel].to_string()
            } else {
                format!("{{{}: 2, {}: 1}}", rows[0], rows[0] + 1)
            }
        });
        let mut text = format!("format: 1\nname: Random\nbet: {}\n", self.pick(&["1", "2", "3"]));
        text += &self.maybe(2, &["max_win: 4\n", "max_win: 7.25\n", "max_win: 30\n", "max_win: 1000\n"]);
        text += &format!(
            "grid: {{reels: {}, rows: [{heights}], stop_row: 1}}\nsymbols: [W, X, S, C, M, A, B]\n",
            shape.reels
        );
        text += "tables: {wheel: {0: 1, Big: {value: 3, weight: 2}}}\n";
        text += "values: {X: {2: 1}, C: {Mini: {value: 2, weight: 1}}}\n";
        let sets = [(); 2].map(|()| self.list(shape.reels, |dice, _| dice.reel(shape, plain)));
        text += &format!("reels:\n  one: [{}]\n  two: [{}]\n", sets[0], sets[1]);
        text += &format!("wins:\n  p: {{{}}}\n  q: {{{}}}\n", self.win_rule(shape, &rows), self.win_rule(shape, &rows));
        let calls: &[&str] = [
            &[][..],
            &["play: free, spins: 2"],
            &["play: free, spins: count(S), with: {m: 1}"],
            &["play: hold"],
            &["play: hold", "play: free"],
        ][self.from(0, 4) as usize];
        text += &format!(
            "stages:\n  base:\n    vars: {{m: 0}}\n{}{}",
            self.spin(is_fixed, plain),
            self.rules("each_spin", calls)
        );
        text += &format!("  free:\n    vars: {{m: 0}}\n    max_spins: 9\n{}", self.spin(is_fixed, plain));
        text += &(self.rules("start", &[]) + &self.rules("each_spin", &["add_spins: 3"]) + &self.rules("finish", &[]));
        let lands = self.pick(&["{C: 1, blank: 3}", "{by_held: {0: {S: 1, C: 1, blank: 2}, 2: {C: 1, blank: 9}}}"]);
        text += &format!(
            "  hold:\n    type: hold_and_win\n    hold: [C, S]\n    respins: {}\n    lands: {lands}\n    vars: {{m: 0}}\n",
            self.from(1, 2)
        );
        text += &self.maybe(
            3,
            &["    each_spin: [{when: count(S) > 0, pay: total(C)}]\n", "    each_spin: [{set: {m: m + spin}}]\n"],
        );
        text += "    finish:\n      - pay: total(C) * (1 + m + count(S))\n      - {when: 'count(C, 1) > 0', pay: 1}\n      - {when: empty == 0, pay: 6, label: Grand}\n";
        text + &format!(
            "modes:\n  base: {{}}\n  bought: {{cost: 2.5, {}}}\n",
            self.pick(&[
                "play: free, spins: 4",
                "given: count(A) >= 1",
                "entries: [{weight: 1, given: count(A) > 0}, {weight: 2, play: free}]"
            ])
        )
    }
}
