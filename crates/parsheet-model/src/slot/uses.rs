//! What a formula, a rule, a stage or a mode reads and changes, directly or through something else.
//!
//! Every engine asks here, and accepts or declines each [`Input`] and each [`Operation`] in a `match`. The patterns below
//! name every field and action, so a part that is added to the language doesn't compile until it is entered here, and
//! then not until each engine has decided about it.

use super::{
    Action, Among, Becomes, Cascade, Change, Entry, HoldStage, Input, Mode, Operation, Rule, Selection, Slot,
    SpinStage, Stage, StageKind, nested,
};
use crate::{BLANK, Expr, FIRST_SYMBOL_VAR, Formula, Over, Reading, StageId, Symbol};
use std::collections::BTreeSet;

/// All that some part of a slot reads and does.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    inputs: BTreeSet<Input>,
    operations: BTreeSet<Operation>,
    /// The variables that are read, as indices into those of the stage that was asked about.
    pub vars_read: BTreeSet<usize>,
    /// The variables that are assigned, as indices of the same kind.
    pub vars_changed: BTreeSet<usize>,
    /// The indices of the jackpots whose pots are read. Paying a pot out doesn't count as reading it.
    pub pots_read: BTreeSet<usize>,
    /// The indices of the jackpots that may be paid out.
    pub pots_awarded: BTreeSet<usize>,
}

impl Uses {
    pub fn reads(&self, input: Input) -> bool {
        self.inputs.contains(&input)
    }

    pub fn does(&self, operation: Operation) -> bool {
        self.operations.contains(&operation)
    }

    /// Says whether the two tests accept everything that is read and done.
    pub fn is_within(&self, input: impl Fn(Input) -> bool, operation: impl Fn(Operation) -> bool) -> bool {
        self.inputs.iter().copied().all(input) && self.operations.iter().copied().all(operation)
    }

    pub fn changes_cells(&self) -> bool {
        use Operation::*;
        [Become, Value, Size, Cover, Mark, Move, Keep, Nudge].iter().any(|&key| self.does(key))
    }

    /// Takes in what another stage uses. Of its variables, only the first `shared` are this stage's too.
    fn add_other_stage(&mut self, other: Uses, shared: usize) {
        self.inputs.extend(other.inputs);
        self.operations.extend(other.operations);
        self.vars_read.extend(other.vars_read.range(..shared));
        self.vars_changed.extend(other.vars_changed.range(..shared));
        self.pots_read.extend(other.pots_read);
        self.pots_awarded.extend(other.pots_awarded);
    }
}

impl Slot {
    /// Gives what some formulas of a stage read.
    pub fn uses_of_formulas<'f>(&self, stage: StageId, formulas: impl IntoIterator<Item = &'f Formula>) -> Uses {
        let mut reader = UsesReader::new(self, stage);
        reader.formulas(formulas);
        reader.uses
    }

    /// Gives what some rules of a stage use, with the rules inside them but not the stages that they play.
    pub fn uses_of_rules<'r>(&self, stage: StageId, rules: impl IntoIterator<Item = &'r Rule>) -> Uses {
        let mut reader = UsesReader::new(self, stage);
        reader.rules(rules);
        reader.uses
    }

    /// Gives what a stage's own keys use, without its rules.
    pub fn uses_of_keys(&self, stage: StageId) -> Uses {
        let mut reader = UsesReader::new(self, stage);
        reader.keys();
        reader.uses
    }

    /// Gives what a stage uses itself, with the `given` of each of these modes that starts in it.
    pub fn uses_of_stage(&self, stage: StageId, modes: &[Mode]) -> Uses {
        let mut reader = UsesReader::new(self, stage);
        reader.stage();
        for Entry { stage: first, spins: _, with: _, given } in modes.iter().flat_map(|mode| &mode.entries.entries) {
            if *first == stage {
                reader.formulas(given);
            }
        }
        reader.uses
    }

    /// Gives what a whole visit of a stage uses, with all the stages that it may play.
    pub fn uses_of_visit(&self, stage: StageId) -> Uses {
        let mut uses = self.uses_of_stage(stage, &[]);
        for other in self.stages_from([stage]).into_iter().filter(|&other| other != stage) {
            uses.add_other_stage(self.uses_of_stage(other, &[]), self.state.len());
        }
        uses
    }

    /// Gives what a whole round of a mode uses. Of the variables, it lists only those that are kept between rounds.
    pub fn uses_of_mode(&self, mode: &Mode) -> Uses {
        let mut uses = Uses::default();
        for stage in self.stages_of(mode) {
            uses.add_other_stage(self.uses_of_stage(stage, std::slice::from_ref(mode)), self.state.len());
        }
        // A pot inside the cap is part of `round_win` once it has been won.
        if uses.reads(Input::RoundWin) {
            uses.pots_read.extend(uses.pots_awarded.iter().filter(|&&pot| !self.jackpots[pot].outside_cap));
        }
        uses
    }

    /// Says whether a round of this mode is played as one of a sequence, since it may depend on those before it.
    pub fn carries_state(&self, mode: &Mode) -> bool {
        if mode.fresh {
            return false;
        }
        let uses = self.uses_of_mode(mode);
        // A rule that reads a pot counts even if the pot never grows, because a seed's rounds depend on this answer.
        uses.does(Operation::ChangeState)
            || uses.pots_awarded.union(&uses.pots_read).any(|&pot| self.jackpots[pot].grows())
            || self.stages_of(mode).into_iter().any(|stage| self.uses_of_stage(stage, &[]).reads(Input::Pot))
    }

    /// Says whether the size of a growing pot changes anything in this mode but what that pot itself pays.
    ///
    /// If it doesn't, each pot that can be won just adds its contribution to the RTP.
    pub fn pot_size_matters(&self, mode: &Mode) -> bool {
        let uses = self.uses_of_mode(mode);
        let may_reach_cap = |&&pot: &&usize| self.max_win.is_some() && !self.jackpots[pot].outside_cap;
        uses.pots_read
            .iter()
            .chain(uses.pots_awarded.iter().filter(may_reach_cap))
            .any(|&pot| self.jackpots[pot].grows())
    }

    /// Says whether what `before_spin` draws can change the chance that the spin meets this condition.
    pub fn before_spin_affects(&self, id: StageId, given: &Formula) -> bool {
        let stage = &self.stages[id];
        let before = self.uses_of_rules(id, &stage.before_spin);
        let is_certain = before.is_within(
            |input| matches!(input, Input::Variable | Input::State | Input::Spin | Input::RoundWin | Input::Pot),
            |done| matches!(done, Operation::Repeat | Operation::Set | Operation::ChangeState | Operation::Do),
        );
        let Some(spin) = stage.as_spin() else { return false };
        let mut reader = UsesReader::new(self, id);
        reader.formulas([given]);
        if reader.uses.reads(Input::Win) || reader.uses.reads(Input::Paid) {
            reader.formulas(spin.multipliers());
        }
        reader.formulas(spin.landing_formulas());
        reader.rules(spin.board_rules());
        !is_certain && !before.vars_changed.is_disjoint(&reader.uses.vars_read)
    }
}

/// Collects the uses of parts of one stage.
struct UsesReader<'a> {
    slot: &'a Slot,
    stage: &'a Stage,
    uses: Uses,
}

impl<'a> UsesReader<'a> {
    fn new(slot: &'a Slot, stage: StageId) -> UsesReader<'a> {
        UsesReader { slot, stage: &slot.stages[stage], uses: Uses::default() }
    }

    fn stage(&mut self) {
        if let Some(pot) = self.stage.jackpot {
            self.uses.pots_awarded.insert(pot);
            return self.note(Operation::Pay, true);
        }
        self.keys();
        self.formulas(self.stage.formulas());
        self.stage.rules().for_each(|rule| self.rule(rule));
    }

    #[rustfmt::skip]
    fn keys(&mut self) {
        let Stage {
            name: _, span: _, kind, grid: _, var_names: _, vars: _, symbol_vars: _, spins: _, max_spins: _, min_win,
            start: _, before_spin: _, each_spin: _, finish: _, needs: _, jackpot: _, custom,
        } = self.stage;
        self.note(Operation::CustomCode, custom.is_some());
        self.note(Operation::MinWin, min_win.is_some());
        match kind {
            StageKind::Spin(SpinStage {
                reels, wins: _, multiplier: _, final_multiplier, open, modifiers: _, cascade, pay_first: _,
                credit_wins: _, on_land: _, on_win: _, on_drop: _, on_settle,
            }) => {
                self.note(Operation::VaryLanding, reels.weights.vary());
                self.note(Operation::FinalMultiplier, final_multiplier.is_some());
                self.note(Operation::Open, open.is_some());
                self.note(Operation::Settle, !on_settle.is_empty());
                let Some(Cascade {
                    span: _, remove: _, max_drops: _, ladder: _, board_multiplier, keep_multiplier: _, final_multiplier: _,
                }) = cascade else { return };
                self.note(Operation::BoardMultiplier, board_multiplier.is_some());
            }
            StageKind::Hold(stage @ HoldStage {
                hold: _, respins: _, values: _, lands: _, lands_span: _, passing: _, open,
            }) => {
                self.note(Operation::VaryLanding, stage.tables().any(|table| table.weights.vary()));
                self.note(Operation::Open, open.is_some());
            }
        }
    }

    fn rules<'r>(&mut self, rules: impl IntoIterator<Item = &'r Rule>) {
        nested(rules).for_each(|rule| self.rule(rule));
    }

    fn rule(&mut self, rule: &Rule) {
        let Rule { span: _, when: _, chance, repeat, repeat_while, cells, actions } = rule;
        self.formulas(rule.formulas());
        self.note(Operation::Chance, chance.is_some());
        self.note(Operation::Repeat, repeat.is_some());
        self.note(Operation::While, repeat_while.is_some());
        if let Some(Selection { among, symbols, test: _, pick, order, limit, choice }) = cells {
            self.note(Operation::ForOthers, *among != Among::Cells);
            self.note(Operation::Choose, choice.is_some());
            self.uses.inputs.extend(matches!(among, Among::Wins(_)).then_some(Input::SingleWins));
            symbols.iter().flatten().for_each(|&symbol| self.symbol(symbol));
            self.note(Operation::For, true);
            self.note(Operation::Pick, pick.is_some());
            self.note(Operation::Order, order.is_some());
            self.note(Operation::Limit, limit.is_some());
        }
        actions.iter().for_each(|action| self.action(action));
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Draw(var, _, weights) => {
                self.change_var(Operation::Draw, *var);
                self.note(Operation::VaryWeights, !weights.is_empty());
            }
            Action::Take(deck) => {
                deck.gone.clone().for_each(|var| self.read_var(var));
                deck.gone.clone().chain([deck.var, deck.taken]).for_each(|var| self.change_var(Operation::Take, var));
            }
            Action::Set(sets) => sets.iter().for_each(|(var, _)| self.change_var(Operation::Set, *var)),
            Action::Change(change) => self.change(change),
            Action::Nudge(_) => self.note(Operation::Nudge, true),
            Action::Hold(vars) => {
                vars.clone().for_each(|var| self.read_var(var));
                vars.clone().for_each(|var| self.change_var(Operation::Hold, var));
            }
            Action::Stake(_) => self.note(Operation::Stake, true),
            Action::Pay(_) => self.note(Operation::Pay, true),
            Action::AddSpins(_) => self.note(Operation::AddSpins, true),
            Action::Respins(_) => self.note(Operation::Respins, true),
            Action::Play(call) => {
                self.note(Operation::Play, true);
                call.returns.iter().for_each(|&(var, _)| self.change_var(Operation::Returns, var));
            }
            Action::Choose(_) => self.note(Operation::Choose, true),
            Action::Do(_) => self.note(Operation::Do, true),
            Action::End => self.note(Operation::End, true),
        }
    }

    #[rustfmt::skip]
    fn change(&mut self, change: &Change) {
        let Change {
            span: _, becomes, value, builds_on_value: _, size, cover, mark, to_reel: _, to_row: _, to_neighbour: _, keep,
        } = change;
        self.note(Operation::Become, becomes.is_some());
        self.note(Operation::VaryWeights, matches!(becomes, Some(Becomes::Drawn(table)) if table.weights.vary()));
        self.note(Operation::Value, value.is_some());
        self.note(Operation::Size, size.is_some());
        self.note(Operation::Cover, cover.is_some());
        self.note(Operation::Mark, mark.is_some());
        self.note(Operation::Move, change.moves());
        self.note(Operation::Keep, *keep);
    }

    fn note(&mut self, operation: Operation, is_present: bool) {
        self.uses.operations.extend(is_present.then_some(operation));
    }

    fn change_var(&mut self, operation: Operation, var: usize) {
        self.note(operation, true);
        self.note(Operation::ChangeState, var < self.slot.state.len());
        self.uses.vars_changed.insert(var);
    }

    fn read_var(&mut self, var: usize) {
        self.uses.inputs.insert(if var < self.slot.state.len() { Input::State } else { Input::Variable });
        self.uses.vars_read.insert(var);
    }

    /// Naming a symbol by a variable reads that variable.
    fn symbol(&mut self, symbol: Symbol) {
        if symbol >= FIRST_SYMBOL_VAR && symbol != BLANK {
            self.uses.inputs.insert(Input::SymbolInVariable);
            self.read_var(self.stage.symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)]);
        }
    }

    fn formulas<'f>(&mut self, formulas: impl IntoIterator<Item = &'f Formula>) {
        formulas.into_iter().flat_map(|formula| formula.expr.parts()).for_each(|part| self.part(part));
    }

    fn part(&mut self, part: &Expr) {
        let input = match *part {
            Expr::Var(var) => return self.read_var(var),
            Expr::Count(symbol) | Expr::CountOnReel(symbol, _) | Expr::Shows(symbol, _) => {
                self.symbol(symbol);
                Input::Count
            }
            Expr::Total(_) => Input::Total,
            Expr::Sum(Over::Cells, _) => Input::EveryCell,
            Expr::Sum(Over::Wins(_), _) => Input::SingleWins,
            Expr::Win => Input::Win,
            Expr::Drops => Input::Drops,
            Expr::Spin => Input::Spin,
            Expr::Empty => Input::Empty,
            Expr::Reading(reading) => self.reading(reading),
            Expr::Number(_)
            | Expr::Pays(..)
            | Expr::Arithmetic(..)
            | Expr::Compare(..)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Min(_)
            | Expr::Max(_)
            | Expr::Floor(_)
            | Expr::If(_)
            | Expr::Nth(_) => return,
        };
        self.uses.inputs.insert(input);
    }

    fn reading(&mut self, reading: Reading) -> Input {
        match reading {
            Reading::RoundWin => Input::RoundWin,
            Reading::Respins => Input::Respins,
            Reading::Pot(pot) => {
                self.uses.pots_read.insert(pot);
                Input::Pot
            }
            Reading::Paid(_) => Input::Paid,
            Reading::Hits(_) => Input::Hits,
            Reading::Landed(symbol) => {
                self.symbol(symbol);
                Input::Landed
            }
            Reading::Reel | Reading::Row => Input::CellPosition,
            Reading::Symbol => Input::CellSymbol,
            Reading::Value => Input::CellValue,
            Reading::Mark => Input::CellMark,
            Reading::New => Input::CellIsNew,
            Reading::Winning => Input::CellIsWinning,
            Reading::Size | Reading::InGiant | Reading::FirstCell => Input::CellSize,
            Reading::InWin
            | Reading::WinSymbol
            | Reading::WinCount
            | Reading::WinWays
            | Reading::WinLine
            | Reading::WinPay => Input::SingleWins,
        }
    }
}
