//! Random expressions, each of which reads only what it may where it stands.

use super::{Kind, Topic, Writer};

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    BeforeSpin,
    InSpin,
    AfterSpin,
    Finish,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub stage: usize,
    pub moment: Moment,
    pub on_cell: bool,
}

impl Writer {
    pub fn symbol(&mut self) -> &'static str {
        if self.uses(Topic::SymbolVariables, 3) { "s" } else { self.dice.pick(&["A", "A", "B", "S", "C", "W", "LOW"]) }
    }

    /// Gives something to read, which is never negative.
    fn reading(&mut self, Place { stage, moment, on_cell }: Place) -> String {
        let (kind, symbol) = (self.stages[stage].1, self.symbol());
        let mut all: Vec<String> = ["m", "m", "n", "spin"].map(String::from).into();
        let mut offer = |applies: bool, readings: &[&str]| {
            if applies {
                all.extend(readings.iter().map(|reading| reading.replace('#', symbol)));
            }
        };
        let has_board = moment != Moment::BeforeSpin;
        let has_own_spin = has_board && moment != Moment::Start;
        let is_paid = has_board && moment != Moment::InSpin;
        let reads_spin = has_own_spin && self.has(Topic::SpinReadings);
        offer(has_board, &["count(#)", "count(#)", "count(#)", "count(#, 1)", "reels(#)", "total(C)", "total(C)"]);
        offer(has_board && self.has(Topic::Cascades), &["drops", "total(W)"]);
        offer(is_paid, &["win"]);
        offer(reads_spin, &["landed(#)", "landed(#)"]);
        offer(reads_spin && kind == Kind::Spin, &["hits(p)", "hits(q)"]);
        offer(reads_spin && kind == Kind::Spin && is_paid, &["paid(q)"]);
        offer(self.has(Topic::State), &["g", "g"]);
        offer(self.has(Topic::RoundWin), &["round_win", "round_win", "round_win"]);
        offer(self.has(Topic::Pots) && self.has(Topic::ReadingPots), &["min(pot(Minor), 3)", "min(pot(Mega), 12)"]);
        offer(self.has(Topic::SymbolVariables), &["pays(p, s, 2)"]);
        offer(kind == Kind::Hold, &["empty"]);
        offer(kind == Kind::Hold && self.has(Topic::HoldExtras), &["respins"]);
        offer(on_cell, &["reel", "row", "value", "value", "value", "mark", "count(#, reel)"]);
        self.dice.pick_owned(&all)
    }

    /// Gives an amount, which is negative or has no value only in a model with mistakes.
    pub fn number(&mut self, place: Place, depth: u32) -> String {
        if depth == 0 || self.dice.one_in(2) {
            let constants = ["1", "2", "0.5", "boost"];
            return if self.dice.one_in(3) { self.dice.pick(&constants).into() } else { self.reading(place) };
        }
        let [one, other] = [(); 2].map(|()| self.number(place, depth - 1));
        if self.uses(Topic::Mistakes, 4) {
            return self.dice.pick_owned(&[format!("(top - {one})"), format!("(1 / (2 - {one}))")]);
        }
        match self.dice.from(0, 10) {
            0..=2 => format!("({one} + {other})"),
            3 | 4 => format!("({one} * {other})"),
            5 => format!("{}({one}, {other})", self.dice.pick(&["min", "max"])),
            6 => format!("abs({one} - {other})"),
            7 => format!("floor({one} / 2)"),
            8 => format!("if({}, {one}, {other})", self.test(place, depth - 1)),
            9 => format!("nth(1 + {}, {one}, {other})", self.dice.pick(&["spin", "floor(m)"])),
            _ => format!("({one} / (1 + min(floor({other}), 2)))"),
        }
    }

    /// Gives a whole number from 0 to 2.
    pub fn count(&mut self, place: Place) -> String {
        if self.dice.one_in(2) {
            return self.dice.pick(&["1", "2", "2"]).into();
        }
        format!("min(floor({}), 2)", self.reading(place))
    }

    pub fn test(&mut self, place: Place, depth: u32) -> String {
        if depth > 0 && self.dice.one_in(4) {
            let [one, other] = [(); 2].map(|()| self.test(place, depth - 1));
            let forms = [format!("({one} and {other})"), format!("({one} or {other})"), format!("(not {one})")];
            return self.dice.pick_owned(&forms);
        }
        let is_own_spin = place.moment != Moment::Start;
        if place.on_cell && self.dice.one_in(3) {
            return match self.stages[place.stage].1 {
                Kind::Spin if is_own_spin => self.dice.pick(&["new", "winning", "symbol == LOW"]),
                Kind::Hold if is_own_spin => self.dice.pick(&["new", "symbol == C"]),
                _ => "symbol != A",
            }
            .into();
        } else if place.moment != Moment::BeforeSpin && self.dice.one_in(8) {
            return format!(
                "at({}, 1) == {}",
                self.dice.pick(&["1", "1", "2", "2", "1 + floor(3 * m)"]),
                self.symbol()
            );
        } else if self.uses(Topic::SymbolVariables, 8) {
            return "s == A".into();
        }
        let comparison = self.dice.pick(&[">= 1", ">= 1", ">= 2", "> 0", "> 1.5", "== 1", "!= 1", "< 2", "<= 1"]);
        format!("{} {comparison}", self.reading(place))
    }
}
