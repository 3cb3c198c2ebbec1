//! Random rules and keys by which cells grow, strips move, boards open, and wins are taken one by one.

use super::formulas::{Moment, Place};
use super::{Kind, Topic, Writer};

impl Writer {
    /// Gives the rules of these topics for one list. Most models get none.
    pub fn rules_on_boards(&mut self, place: Place) -> Vec<String> {
        let (on_cell, kind) = (Place { on_cell: true, ..place }, self.stages[place.stage].1);
        let (has_strips, mut actions) = (kind == Kind::Spin && place.moment != Moment::Start, Vec::new());
        let counted = if place.moment == Moment::InSpin { "set: {m: 'min(m + #, 4)'}" } else { "pay: '#'" };
        if self.uses(Topic::SizesAndGiants, 2) {
            let changes = ["size: 2", "size: 'min(2 * size, 4)'", "cover: 2", "become: W, cover: {reels: 2, rows: 1}"];
            actions.push(format!("for: {}, {}", self.symbol(), self.dice.pick(&changes)));
            let sum = self.dice.pick(&["sum(size)", "cells(in_giant)", "sum(if(first_cell, value, 0))", "total(C)"]);
            actions.push(counted.replace('#', sum));
        }
        if self.uses(Topic::SingleWins, 2) {
            let part =
                self.dice.pick(&["win_pay", "win_count + win_line", "win_ways", "cells(in_win)", "count(win_symbol)"]);
            let which = self.dice.maybe(3, &[", order: -win_pay, limit: 1", ", where: win_symbol == A", ", pick: 1"]);
            actions.push(format!("for: {{win: p}}{which}, {}", counted.replace('#', part)));
            actions.push(counted.replace('#', self.dice.pick(&["wins(q)", "wins(p, win_count > 1)"])));
        }
        if self.uses(Topic::Neighbours, 2) {
            let test = self.test(on_cell, 0);
            let inner = [
                format!("do: [{{for: neighbours, where: '{test}', become: A}}]"),
                format!("do: [{{for: connected, where: '{test}', {}}}]", counted.replace('#', "1")),
                format!("move: {{neighbour: '{test}'}}"),
            ];
            actions.push(format!("for: {}, {}", self.symbol(), self.dice.pick_owned(&inner)));
        }
        if self.has(Topic::Neighbours) && self.uses(Topic::Choices, 2) {
            self.has_choice_of_cell = true;
            actions.push("for: [A, B, C], choose: y, become: W".into());
        }
        if has_strips && self.uses(Topic::MovingStrips, 2) {
            let mut moves = vec!["nudge: 1", "nudge: -1", "nudge: reel"];
            if !self.has(Topic::VaryingHeights) && !self.has(Topic::Overlays) {
                moves.extend(["hold: true", "nudge: 1, hold: true", "hold: across_rounds"]);
            }
            actions.push(format!(
                "for: reels, where: 'count({}, reel) > 0', {}",
                self.symbol(),
                self.dice.pick(&moves)
            ));
        }
        if self.uses(Topic::VaryingWeights, 3) {
            actions
                .push(self.dice.pick(&["draw: {n: {1: 1 + m, 2: spin / 2}}", "for: B, become: {A: 1, C: m}"]).into());
        }
        if self.has(Topic::Loops) && self.uses(Topic::Settling, 2) {
            actions.push("while: m < 2, draw: {n: {1: 1, 2: 1}}, set: {m: m + n}".into());
        }
        if place.moment != Moment::InSpin && self.uses(Topic::Stakes, 2) {
            actions.push(format!("stake: '{}'{}", self.number(place, 1), self.dice.maybe(2, &[", pay: 1"])));
        }
        actions
            .iter()
            .map(|action| if self.dice.one_in(2) { self.sometimes(place, action) } else { format!("{{{action}}}") })
            .collect()
    }

    /// Gives the keys of these topics for a spin stage.
    pub fn keys_of_boards(&mut self, stage: usize) -> Vec<String> {
        let (in_spin, mut keys) = (Place { stage, moment: Moment::InSpin, on_cell: false }, Vec::new());
        if self.uses(Topic::OpenCells, 1) {
            let tests =
                ["reel <= 1 + m", "reel > 1 or row <= n", "row > 1 or reel == 1 or m > 0", "reel != n or mark > 0"];
            keys.push(format!("open: '{}'", self.dice.pick(&tests)));
        }
        if self.uses(Topic::Settling, 1) {
            // Each of these uses up what sets it off, so the board settles.
            let change =
                self.dice.pick(&["for: B, become: A", "for: S, become: blank", "for: any, pick: 1, become: W"]);
            keys.push(format!(
                "on_settle: [{{when: 'm < 2 and {}', set: {{m: m + 1}}, do: [{{{change}}}]}}]",
                self.test(in_spin, 0)
            ));
        }
        if self.uses(Topic::LateMultipliers, 2) {
            keys.push(format!("final_multiplier: '1 + {}'", self.number(in_spin, 0)));
        }
        keys
    }
}
