//! Random grids, reel sets and win rules.

use super::{Size, Topic, Writer};

impl Writer {
    pub fn grid_and_reels(&mut self) -> String {
        let (reels, rows, varies) = (self.reels, self.rows, self.has(Topic::VaryingHeights));
        let heights = self.dice.list(reels, |_, reel| {
            if varies && reel == 0 { format!("{{{rows}: 2, {}: 1}}", rows + 1) } else { rows.to_string() }
        });
        let stop_row = self.dice.from(1, rows);
        let mut text = format!("grid: {{reels: {reels}, rows: [{heights}], stop_row: {stop_row}}}\nreels:\n");
        for name in ["one", "two"] {
            let all: Vec<String> =
                (0..reels).map(|reel| self.reel(reel, name == "two" && !self.has(Topic::MovingStrips))).collect();
            text += &format!("  {name}: [{}]\n", all.join(", "));
        }
        if self.has(Topic::Overlays) {
            let (side, whole) = (self.dice.pick(&["left", "right"]), self.dice.one_in(2));
            text += &format!("  twins: {{strips: one, linked: [[1, {reels}]]}}\n");
            text += &format!("  topped: {{strips: one, top: {{reels: [1, 2], strip: A W B, refill: {side}}}}}\n");
            text +=
                &format!("  giants: {{strips: one, giant: {{reels: [1, 2], rows: 2, strip: A C, whole: {whole}}}}}\n");
        }
        text
    }

    /// The first reel always has an `A`, which most conditions of modes ask for.
    fn reel(&mut self, reel: usize, may_draw_cells: bool) -> String {
        let most = if self.size == Size::ForKernels { 9 } else { 5 - self.reels as u64 };
        let (stops, symbols) = (self.dice.from(2, most) as usize, ["A", "A", "B", "B", "W", "S", "C", "C", "M"]);
        let strip = self.dice.list(stops, |dice, stop| if reel + stop == 0 { "A" } else { dice.pick(&symbols) }.into());
        match self.dice.from(0, 5) {
            0 if may_draw_cells => format!("{{cells: {{A: 2, {}: 1}}}}", self.dice.pick(&symbols[2..])),
            1 => {
                let weights = self.dice.list(stops, |dice, stop| dice.from((stop == 0).into(), 3).to_string());
                format!("{{strip: [{strip}], weights: [{weights}]}}")
            }
            _ => format!("[{strip}]"),
        }
    }

    pub fn win_rules(&mut self) -> String {
        let first = self.win_rule(false);
        let second = if self.dice.one_in(8) { "extends: p, wilds: [S]".into() } else { self.win_rule(true) };
        format!("wins:\n  p: {{{first}}}\n  q: {{{second}}}\n")
    }

    fn win_rule(&mut self, pays_once: bool) -> String {
        let (reels, rows) = (self.reels, self.rows);
        let kind = self.dice.pick(&["lines", "lines", "lines", "ways", "ways", "anywhere", "anywhere", "cluster"]);
        let wilds = self.dice.pick(&[
            "",
            "[W]",
            "[W]",
            "[W, S]",
            "{W: {multiplier: 2}, S: {}}",
            "{W: {multiplier: value}}",
            "{W: {multiplier: value}, C: {multiplier: value}}",
            "{W: {except: [A]}}",
        ]);
        let wilds_alone = pays_once && wilds == "[W]" && self.uses(Topic::UnusualWins, 2);
        let mut pays = Vec::new();
        for symbol in ["A", "B", "W", "C"] {
            if symbol == "A" || self.dice.one_in(3) && !(symbol == "W" && wilds_alone) {
                let (count, pay) = (self.dice.from(1, 2), self.dice.pick(&["1", "2", "0.5", "boost"]));
                let longer = self.dice.pick(&["0", "3", "3", "5", "40"]);
                let longer = if count < reels as u64 { format!(", {}: {longer}", count + 1) } else { String::new() };
                pays.push(format!("{symbol}: {{{count}: {pay}{longer}}}"));
            }
        }
        let mut rule = format!("type: {kind}, pays: {{{}}}", pays.join(", "));
        if !wilds.is_empty() {
            rule += &format!(", wilds: {wilds}");
            rule += &self.dice.maybe(2, &[", wild_multipliers: sum", ", wild_multipliers: max"]);
        }
        if wilds_alone {
            rule += ", wilds_alone: best";
        } else if !wilds.is_empty() && self.uses(Topic::WinOptions, 3) {
            rule += ", wilds_alone: multiplied";
        }
        if self.uses(Topic::WinOptions, 4) {
            rule += self.dice.pick(&[", multipliers: {M: 3}", ", multipliers: {C: value, M: 2}"]);
        }
        if kind == "ways" && self.uses(Topic::WinOptions, 2) {
            rule += ", multiply: whole_win";
        }
        rule += &if self.uses(Topic::UnusualWins, 4) {
            ", unit: none".into()
        } else {
            self.dice.maybe(5, &[", unit: bet"])
        };
        if pays_once && self.uses(Topic::UnusualWins, 3) {
            rule += ", multiplied: false";
        }
        if self.uses(Topic::BoardRules, 2) || self.uses(Topic::CellRules, 2) {
            rule += self.dice.pick(&[", marks: sum", ", marks: product", ", marks: max"]);
        }
        if matches!(kind, "lines" | "ways") && self.uses(Topic::WinOptions, 3) {
            rule += ", direction: better";
        } else if matches!(kind, "lines" | "ways") {
            rule += &self.dice.maybe(2, &[", direction: both", ", direction: right", ", direction: any"]);
        }
        if kind == "lines" {
            rule.extend(self.uses(Topic::WinOptions, 2).then_some(", ties: shorter"));
            let has_first = !rule.contains("direction: any");
            rule.extend((has_first && self.uses(Topic::WinOptions, 2)).then_some(", paid_by: first_symbol"));
            let [first, second] = [(); 2].map(|()| self.dice.list(reels, |dice, _| dice.from(1, rows).to_string()));
            rule += &format!(", lines: [[{first}], [{second}]]");
            if self.dice.one_in(4) {
                let places = self.dice.list(reels, |dice, _| dice.pick(&["any", "A", "[A, W]", "[B, C]"]).into());
                rule += &format!(
                    ", combos: [{{match: [{places}], any_order: {}, pays: 4, multiplied: {}}}]",
                    self.dice.one_in(2),
                    !self.uses(Topic::WinOptions, 2)
                );
            }
        }
        rule
    }
}
