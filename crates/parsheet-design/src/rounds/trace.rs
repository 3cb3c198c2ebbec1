//! A round step by step. Reels, rows and lines count from 1, and amounts are in bets.

use super::Table;
use super::choices::{Again, Choices, Name};
use super::tape::Pick;
use parsheet_model::{BLANK, Combination, Fault, LabelId, Ratio, Rule, StageId, Symbol, Winner};
use parsheet_play::plain::{Award, Spin};
use parsheet_play::{Cells, Multipliers, Observer, Player, Sight};
use serde::Serialize;

pub use parsheet_play::How;

#[derive(Clone, Debug, Serialize)]
pub struct Trace<'a> {
    pub mode: &'a str,
    pub win: f64,
    pub capped: bool,
    /// Some amount of its steps was too large to hold, and is shown as less than it is. The round's win is exact.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub saturated: bool,
    pub choices: Choices<'a>,
    pub steps: Vec<Step<'a>>,
}

impl Trace<'_> {
    /// As `--stops` takes them.
    pub fn first_stops(&self) -> Option<String> {
        let Name::List(stops) = self.choices.get("stops")?.first()? else { return None };
        Some(stops.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shown<'a> {
    /// `None` is a blank.
    pub symbol: Option<&'a str>,
    #[serde(skip)]
    pub id: Symbol,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<&'a str>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step<'a> {
    Visit {
        stage: &'a str,
        #[serde(skip)]
        id: StageId,
    },
    Board {
        how: How,
        spin: u32,
        spins_left: u32,
        /// Each from the top.
        reels: Vec<Vec<Shown<'a>>>,
        /// Its reel set, and the strips' topmost positions from 0.
        #[serde(skip)]
        strips: Option<(usize, Vec<usize>)>,
    },
    Win {
        rule: &'a str,
        symbol: std::borrow::Cow<'a, str>,
        count: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ways: Option<u64>,
        /// With the wilds' multipliers, and before `multiplier`: that of the stage and of its cascade.
        pay: f64,
        multiplier: f64,
        cells: Vec<(usize, usize)>,
        #[serde(skip)]
        source: (Combination, Option<u32>),
    },
    Remove {
        cells: Vec<(usize, usize)>,
    },
    /// One that fires: its line in the model, and its condition.
    Rule {
        line: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        when: Option<&'a str>,
        #[serde(skip)]
        rule: &'a Rule,
    },
    /// Before the cap: a spin's win, or a rule's pay.
    Pay {
        win: f64,
        by_rule: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        labels: Vec<&'a str>,
    },
    End {
        stage: &'a str,
        win: f64,
    },
}

struct Tracer<'t, 'a> {
    table: &'t Table<'a>,
    steps: Vec<Step<'a>>,
    /// Of the spin in hand, and of the latest board.
    first_step: usize,
    board: Option<usize>,
    spin_has_ended: bool,
    saturated: bool,
}

fn from_one(cells: &Cells) -> Vec<(usize, usize)> {
    cells.iter().map(|(reel, row)| (reel + 1, row + 1)).collect()
}

impl<'a> Table<'a> {
    pub(super) fn player(&self) -> Player<'_> {
        Player::new(self.slot, &self.mode, &self.sieves)
    }

    pub(super) fn trace(&self, player: &mut Player, picks: &[Pick]) -> Result<Trace<'a>, Fault> {
        let mut tracer = Tracer {
            table: self,
            steps: Vec::new(),
            first_step: 0,
            board: None,
            spin_has_ended: false,
            saturated: false,
        };
        let round = player.play(&mut Again(picks.iter()), &mut tracer)?;
        Ok(Trace {
            mode: self.name,
            win: self.bets(round.win),
            capped: round.capped,
            saturated: tracer.saturated,
            choices: self.choices(picks),
            steps: tracer.steps,
        })
    }
}

impl Observer for Tracer<'_, '_> {
    fn visit_starts(&mut self, id: StageId) {
        self.steps.push(Step::Visit { stage: &self.table.slot.stages[id].name, id });
    }

    fn visit_ends(&mut self, id: StageId, _: u32, paid: Ratio) {
        self.steps.push(Step::End { stage: &self.table.slot.stages[id].name, win: self.table.bets(paid) });
    }

    fn spin_starts(&mut self) {
        self.first_step = self.steps.len();
    }

    fn board(&mut self, how: How, Sight { visit, board, strips }: Sight) {
        let slot = self.table.slot;
        self.saturated |= board.cells().any(|(reel, row)| board.values[reel][row].amount.is_saturated());
        let shown = |reel: usize, row: usize| {
            let (id, value) = (board.symbols[reel][row], board.values[reel][row]);
            let has_value = id != BLANK && (!value.amount.is_zero() || slot.values[usize::from(id)].is_some());
            let label = value.label.filter(|_| has_value).map(|label| &*slot.labels[usize::from(label)]);
            Shown {
                symbol: (id != BLANK).then(|| slot.name(id)),
                id,
                value: has_value.then(|| value.amount.to_f64()),
                label,
            }
        };
        let reels: Vec<Vec<Shown>> =
            (0..board.reels).map(|reel| board.rows(reel).map(|row| shown(reel, row)).collect()).collect();
        if how != How::Changed
            || !matches!(self.board.map(|step| &self.steps[step]), Some(Step::Board { reels: before, .. }) if *before == reels)
        {
            self.board = Some(self.steps.len());
            let strips = strips.map(|(set, tops)| (set, tops[..board.reels].into()));
            self.steps.push(Step::Board { how, spin: visit.spin, spins_left: visit.spins_left, reels, strips });
        }
    }

    fn award(&mut self, index: usize, drop: Option<u32>, award: &Award) {
        let (slot, combination) =
            (self.table.slot, Combination { rule: index, winner: award.winner, count: award.step });
        let rule = &slot.win_rules[index];
        let pay = award.amount.saturating_mul(rule.unit);
        self.saturated |= pay.is_some_and(Ratio::is_saturated);
        self.steps.push(Step::Win {
            rule: &rule.name,
            symbol: if let Winner::Symbol(symbol) = award.winner {
                slot.name(symbol).into()
            } else {
                slot.combination_name(combination).into()
            },
            count: award.count,
            line: rule.lines().map(|_| award.line + 1),
            ways: matches!(rule.shape, parsheet_model::Shape::Ways { .. }).then_some(award.hits),
            pay: pay.map_or(f64::NAN, Ratio::to_f64),
            multiplier: 1.0,
            cells: from_one(&award.cells),
            source: (combination, drop),
        });
    }

    fn removes(&mut self, cells: &Cells) {
        self.steps.push(Step::Remove { cells: from_one(cells) });
    }

    fn spin_ends(&mut self, id: StageId, _: &Spin, multipliers: &Multipliers) {
        let (slot, spin) = (self.table.slot, self.table.slot.stages[id].as_spin().expect("only spin stages spin"));
        for step in &mut self.steps[self.first_step..] {
            if let Step::Win { multiplier, source: (combination, drop), .. } = step {
                let factor = multipliers.on(slot, spin, combination.rule, *drop);
                self.saturated |= factor.is_some_and(Ratio::is_saturated);
                *multiplier = factor.map_or(f64::NAN, Ratio::to_f64);
            }
        }
        self.spin_has_ended = spin.credit_wins;
    }

    fn fires(&mut self, id: StageId, rule: &Rule) {
        if let Some(&(rule, line)) = self.table.rules[id].iter().find(|known| std::ptr::eq(known.0, rule)) {
            self.steps.push(Step::Rule { line, when: rule.when.as_ref().map(|when| &*when.text), rule });
        }
    }

    fn pays(&mut self, id: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {
        let (slot, by_rule) = (self.table.slot, !std::mem::take(&mut self.spin_has_ended));
        self.saturated |= ticks.is_saturated();
        if by_rule || slot.stages[id].as_spin().is_some_and(|spin| !slot.is_bonus(spin)) {
            let labels = shares.iter().map(|share| &*slot.labels[usize::from(share.0)]).collect();
            self.steps.push(Step::Pay { win: self.table.bets(ticks), by_rule, labels });
        }
    }
}
