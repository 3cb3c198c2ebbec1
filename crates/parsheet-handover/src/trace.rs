//! A round step by step. Reels, rows and lines count from 1, and amounts are in bets.

use crate::choices::{Pick, ReplayChance};
use crate::given::{ChoiceName, Choices};
use crate::mode_setup::ModeSetup;
use crate::state::{NamedState, named};
use parsheet_model::{BLANK, Combination, Fault, LabelId, Ratio, Rule, StageId, Symbol, Winner};
use parsheet_play::plain::{Award, Spin};
use parsheet_play::{BoardSnapshot, Cells, Multipliers, Observer, Offer, Player};
use serde::Serialize;

pub use parsheet_play::BoardChange;
pub use parsheet_play::instant::InstantStep;

/// One round, with its choices and its steps.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trace<'a> {
    pub mode: &'a str,
    pub win: f64,
    pub capped: bool,
    /// What rules staked on top of the mode's cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub staked: Option<f64>,
    /// Whether some amount in the steps was too large to hold, and is shown as less than it is. The round's win is
    /// exact.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub saturated: bool,
    /// What the round started from, and what it leaves, in a game that keeps anything between rounds.
    #[serde(skip_serializing_if = "NamedState::is_empty")]
    pub state: NamedState,
    #[serde(skip_serializing_if = "NamedState::is_empty")]
    pub state_after: NamedState,
    pub choices: Choices<'a>,
    pub steps: Vec<Step<'a>>,
}

impl Trace<'_> {
    /// Returns the stops of the first spin, in the form that `--stops` takes.
    pub fn first_stops(&self) -> Option<String> {
        let ChoiceName::List(stops) = self.choices.get("stops")?.first()? else { return None };
        Some(stops.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
    }
}

/// One cell of a board.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceCell<'a> {
    /// The symbol's name, or `None` for a blank.
    pub symbol: Option<&'a str>,
    #[serde(skip)]
    pub id: Symbol,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<&'a str>,
    /// The number of symbols that the cell counts as, if that is more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// A number that the cells of one giant share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub giant: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<f64>,
    /// Whether the stage's `open` leaves the cell off the board.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

/// One thing that happens in a round.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step<'a> {
    /// A visit of a stage starts.
    Visit {
        stage: &'a str,
        #[serde(skip)]
        id: StageId,
    },
    /// A board lands or changes.
    Board {
        how: BoardChange,
        spin: u32,
        spins_left: u32,
        /// The cells of each reel, from the top.
        reels: Vec<Vec<TraceCell<'a>>>,
        /// The stage's variables. Like the marks of cells, they are given only to a prototype.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        variables: Vec<(&'a str, serde_json::Value)>,
        /// The board's reel set, and the strips' topmost positions, counted from 0.
        #[serde(skip)]
        strips: Option<(usize, Vec<usize>)>,
    },
    /// A win rule finds a win on the board.
    Win {
        rule: &'a str,
        symbol: std::borrow::Cow<'a, str>,
        count: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ways: Option<u64>,
        /// The pay with the wilds' multipliers, but before `multiplier`.
        pay: f64,
        /// The multiplier of the stage and of its cascade.
        multiplier: f64,
        /// The part of `multiplier` that was read on the cascade's final board.
        #[serde(skip)]
        final_multiplier: f64,
        cells: Vec<(usize, usize)>,
        /// The combination that won, and its drop if the win is part of a cascade.
        #[serde(skip)]
        source: (Combination, Option<u32>),
    },
    /// A cascade removes these cells.
    Remove { cells: Vec<(usize, usize)> },
    /// A rule fires. It is shown by its line in the model and its condition.
    Rule {
        line: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        when: Option<&'a str>,
        #[serde(skip)]
        rule: &'a Rule,
    },
    /// A spin's win or a rule's pay is credited. The amount is before the cap.
    Pay {
        win: f64,
        by_rule: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        labels: Vec<&'a str>,
    },
    /// The player takes an option.
    Decision { choice: String, option: String },
    /// A rule stakes so many more bets.
    Stake { bets: f64 },
    /// A try at a visit has paid less than its stage's `min_win`. Its steps are left out, but its choices are listed.
    Discarded { win: f64 },
    /// A visit of a stage ends.
    End { stage: &'a str, win: f64 },
    /// Something happens in an instant game.
    #[serde(untagged)]
    Instant(InstantStep),
}

/// An observer that writes down the steps of a round.
struct Tracer<'t, 'a> {
    setup: &'t ModeSetup<'a>,
    steps: Vec<Step<'a>>,
    /// The index of the first step of the current spin.
    first_step: usize,
    /// The index of the step that has the latest board.
    board: Option<usize>,
    /// Whether the next pay is the win of a spin, and not the pay of a rule.
    spin_has_ended: bool,
    /// The index of the first step of each try at a `min_win` that is in progress.
    tries: Vec<usize>,
    saturated: bool,
    /// The options that were taken, or `None` once one has been left to chance. Such a one is listed under `others`.
    decisions: Option<Vec<String>>,
    /// The number of decisions after which nothing more is written down.
    decisions_left: usize,
    /// The steps as they stood at that point.
    stopped_at: Option<Vec<Step<'a>>>,
}

fn from_one(cells: &Cells) -> Vec<(usize, usize)> {
    cells.iter().map(|(reel, row)| (reel + 1, row + 1)).collect()
}

impl<'a> ModeSetup<'a> {
    /// Plays the round of these picks again, and writes down its steps.
    pub(super) fn trace(&self, player: &mut Player, picks: &[Pick]) -> Result<Trace<'a>, Fault> {
        self.trace_up_to(player, picks, usize::MAX)
    }

    /// Does what [`ModeSetup::trace`] does, but writes down only the steps before the decision that follows so many.
    pub(super) fn trace_up_to(
        &self,
        player: &mut Player,
        picks: &[Pick],
        decisions: usize,
    ) -> Result<Trace<'a>, Fault> {
        let mut tracer = Tracer {
            setup: self,
            steps: Vec::new(),
            first_step: 0,
            board: None,
            spin_has_ended: false,
            tries: Vec::new(),
            saturated: false,
            decisions: Some(Vec::new()),
            decisions_left: decisions,
            stopped_at: None,
        };
        let round = player.play(&mut ReplayChance(picks.iter()), &mut tracer)?;
        let (win, capped, staked) =
            (self.win(round), round.capped, (!round.staked.is_zero()).then(|| self.bets(round.staked)));
        let mut choices = self.choices(picks);
        if let Some(decisions) = tracer.decisions.filter(|decisions| !decisions.is_empty()) {
            choices.insert("decisions", decisions.into_iter().map(ChoiceName::Option).collect());
        }
        Ok(Trace {
            mode: self.name,
            win,
            capped,
            staked,
            saturated: tracer.saturated,
            state: named(self.slot, player.start()),
            state_after: named(self.slot, &player.carried()),
            choices,
            steps: tracer.stopped_at.unwrap_or(tracer.steps),
        })
    }
}

impl<'a> Observer for Tracer<'_, 'a> {
    fn visit_starts(&mut self, id: StageId) {
        self.steps.push(Step::Visit { stage: &self.setup.slot.stages[id].name, id });
    }

    fn visit_ends(&mut self, id: StageId, _: u32, paid: Ratio) {
        self.steps.push(Step::End { stage: &self.setup.slot.stages[id].name, win: self.setup.bets(paid) });
    }

    fn try_starts(&mut self, _: StageId) {
        self.tries.push(self.steps.len());
    }

    fn try_ends(&mut self, _: StageId, is_kept: bool) {
        if let Some(first) = self.tries.pop().filter(|_| !is_kept) {
            let pays = self
                .steps
                .drain(first..)
                .filter_map(|step| if let Step::Pay { win, .. } = step { Some(win) } else { None });
            let win = pays.fold(0.0, |sum, win| sum + win);
            self.steps.push(Step::Discarded { win });
            self.board = None;
        }
    }

    fn decides(&mut self, offer: &Offer, option: usize, is_random: bool) {
        if self.decisions_left == 0 {
            self.stopped_at.get_or_insert_with(|| self.steps.clone());
            return;
        }
        self.decisions_left -= 1;
        self.decisions.take_if(|_| is_random);
        self.decisions.iter_mut().for_each(|decisions| decisions.push((offer.name)(option)));
        self.steps.push(Step::Decision { choice: offer.choice.into(), option: (offer.name)(option) });
    }

    fn stakes(&mut self, _: StageId, ticks: Ratio) {
        self.steps.push(Step::Stake { bets: self.setup.bets(ticks) });
    }

    fn spin_starts(&mut self) {
        self.first_step = self.steps.len();
    }

    fn board(&mut self, how: BoardChange, BoardSnapshot { visit, board, from_reels }: BoardSnapshot) {
        let slot = self.setup.slot;
        self.saturated |= board.cells().any(|(reel, row)| board.values[reel][row].amount.is_saturated());
        let (marks, stage) =
            (if self.setup.shows_variables { &visit.marks[..] } else { &[] }, &slot.stages[visit.stage]);
        let shown = |reel: usize, row: usize| {
            let (id, value) = (board.symbols[reel][row], board.value((reel, row)));
            let has_value = id != BLANK && (!value.amount.is_zero() || slot.values[usize::from(id)].is_some());
            let label = if has_value { value.label.map(|label| &*slot.labels[usize::from(label)]) } else { None };
            TraceCell {
                symbol: (id != BLANK).then(|| slot.name(id)),
                id,
                value: has_value.then(|| value.amount.to_f64()),
                label,
                size: (value.size() > 1).then(|| value.size()),
                giant: (value.giant > 0).then_some(value.giant),
                mark: marks.get(reel).map(|marks| marks[row].to_f64()).filter(|&mark| mark != 0.0),
                closed: board.closed.contains(reel, row),
            }
        };
        let reels: Vec<Vec<TraceCell>> =
            (0..board.reels).map(|reel| board.rows(reel).map(|row| shown(reel, row)).collect()).collect();
        if how != BoardChange::Changed
            || !matches!(self.board.map(|step| &self.steps[step]), Some(Step::Board { reels: before, .. }) if *before == reels)
        {
            self.board = Some(self.steps.len());
            let strips = from_reels.then(|| (board.strips.set, board.strips.tops[..board.reels].into()));
            let variable = |(at, (name, value)): (usize, (&'a String, &parsheet_model::Value))| {
                let (number, is_symbol) = (value.amount.to_f64(), stage.symbol_vars.contains(&at));
                (&**name, if is_symbol { slot.symbols.get(number as usize).cloned().into() } else { number.into() })
            };
            let variables = stage
                .var_names
                .iter()
                .zip(&visit.vars)
                .enumerate()
                .filter(|_| self.setup.shows_variables)
                .map(variable)
                .collect();
            self.steps.push(Step::Board {
                how,
                spin: visit.spin,
                spins_left: visit.spins_left,
                reels,
                variables,
                strips,
            });
        }
    }

    fn award(&mut self, index: usize, drop: Option<u32>, award: &Award) {
        let (slot, combination) =
            (self.setup.slot, Combination { rule: index, winner: award.winner, count: award.step });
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
            final_multiplier: 1.0,
            cells: from_one(&award.cells),
            source: (combination, drop),
        });
    }

    fn removes(&mut self, cells: &Cells) {
        self.steps.push(Step::Remove { cells: from_one(cells) });
    }

    fn spin_ends(&mut self, id: StageId, played: &Spin, multipliers: &Multipliers) {
        let (slot, spin) = (self.setup.slot, self.setup.slot.stages[id].as_spin().expect("only spin stages spin"));
        for step in &mut self.steps[self.first_step..] {
            if let Step::Win { multiplier, final_multiplier, source: (combination, drop), .. } = step {
                *final_multiplier = drop.map_or(1.0, |_| multipliers.last.to_f64());
                let factor = multipliers.on(slot, spin, played, combination.rule, *drop);
                self.saturated |= factor.is_some_and(Ratio::is_saturated);
                *multiplier = factor.map_or(f64::NAN, Ratio::to_f64);
            }
        }
        self.spin_has_ended = spin.credit_wins;
    }

    fn fires(&mut self, id: StageId, rule: &Rule) {
        if let Some(&(rule, line)) = self.setup.rules[id].iter().find(|known| std::ptr::eq(known.0, rule)) {
            self.steps.push(Step::Rule { line, when: rule.when.as_ref().map(|when| &*when.text), rule });
        }
    }

    fn pays(&mut self, id: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {
        let (slot, by_rule) = (self.setup.slot, !std::mem::take(&mut self.spin_has_ended));
        self.saturated |= ticks.is_saturated();
        if by_rule || slot.stages[id].as_spin().is_some_and(|spin| !slot.is_bonus(spin)) {
            let labels = shares.iter().map(|share| &*slot.labels[usize::from(share.0)]).collect();
            self.steps.push(Step::Pay { win: self.setup.bets(ticks), by_rule, labels });
        }
    }
}
