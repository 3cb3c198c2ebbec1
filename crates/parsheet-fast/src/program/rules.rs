//! Compiles rules. A rule that doesn't fire costs one test, and a list that can't fire costs one count.

use super::guard::cannot_fail;
use super::{
    Address, CellChange, Compiler, Guard, Instruction as I, Selector, Shortcut, Turn, ValuesRead, reads_value,
};
use crate::board::place;
use parsheet_model::{
    Action, Among, BLANK, Becomes, Change, Expr, FIRST_SYMBOL_VAR, Formula, Ratio, Reading, Rule, Selection,
};

/// The list of rules that is being compiled.
struct List {
    is_in_spin: bool,
    /// The addresses of its `End` instructions, which are placed once its length is known.
    ends: Vec<Address>,
}

impl<'a> Compiler<'_, 'a> {
    /// Compiles one of the stage's own lists of rules.
    pub(super) fn list(&mut self, rules: &'a [Rule], is_in_spin: bool) {
        let mut list = List { is_in_spin, ends: Vec::new() };
        let has_test = rules.iter().any(|rule| rule.when.is_some());
        let guard = Guard::of_rules(rules).filter(|_| has_test).map(|guard| (guard, self.reserve()));
        self.rules(rules, guard.is_some(), &mut list);
        if let Some((guard, at)) = guard {
            self.place(at, I::SkipByCounts(guard, self.here()));
        }
        list.ends.into_iter().for_each(|at| self.place(at, I::End(self.here())));
    }

    /// Compiles some rules. Each gets a guard of its own, unless one for them all says that it `is_guarded`.
    fn rules(&mut self, rules: &'a [Rule], is_guarded: bool, list: &mut List) {
        for rule in rules {
            let guard = rule.when.as_ref().filter(|_| !is_guarded).and_then(|when| Guard::of_test(&when.expr));
            let guard = guard.map(|guard| (guard, self.reserve()));
            let when = rule.when.as_ref().map(|when| {
                self.draw_values([when]);
                (when, self.reserve())
            });
            let chance = rule.chance.as_ref().map(|chance| {
                self.draw_values([&chance.formula]);
                (&chance.formula, chance.weights.as_ref().map(|weights| self.tables.add(weights)), self.reserve())
            });
            self.turns(rule, list);
            if let Some((guard, at)) = guard {
                self.place(at, I::SkipByCounts(guard, self.here()));
            }
            if let Some((when, at)) = when {
                self.place(at, I::SkipUnless(when, self.here()));
            }
            if let Some((formula, table, at)) = chance {
                self.place(at, I::SkipByChance(formula, table, self.here()));
            }
        }
    }

    fn draw_values(&mut self, formulas: impl IntoIterator<Item = &'a Formula>) {
        self.emit_values(self.values_read(formulas));
    }

    fn emit_values(&mut self, read: ValuesRead) {
        if read != ValuesRead::default() {
            self.emit(I::DrawValues(read));
        }
    }

    /// Compiles a rule's actions, inside its loop if it has one.
    fn turns(&mut self, rule: &'a Rule, list: &mut List) {
        let turn = Turn { rule, is_in_spin: list.is_in_spin };
        match (&rule.cells, &rule.actions[..]) {
            (Some(cells), [Action::Change(change)]) if !change.moves() && !matches!(cells.among, Among::Wins(_)) => {
                let both = (self.selector(cells), self.change(change));
                self.emit(I::ChangeEach(both.into()));
            }
            (Some(cells), _) => {
                let selector = self.selector(cells);
                let (start, body) = (self.reserve(), self.here());
                self.actions(rule, list);
                self.place(start, I::For(selector.into(), self.here()));
                self.emit(I::NextItem(turn, body));
            }
            (None, _) if rule.loops() => {
                self.draw_values(&rule.repeat);
                self.emit(I::Repeat(rule.repeat.as_ref()));
                let again = self.here();
                self.draw_values(&rule.repeat_while);
                let test = self.reserve();
                self.actions(rule, list);
                self.emit(I::Jump(again));
                self.place(test, I::NextTurn(turn, self.here()));
            }
            (None, _) => self.actions(rule, list),
        }
    }

    /// Prepares a `for`, and emits what draws the values that it reads of cells other than its own.
    fn selector(&mut self, of: &'a Selection) -> Selector<'a> {
        let (all, of_counts) = (self.values_read(of.formulas()), self.values_read(of.pick.iter().chain(&of.limit)));
        self.emit_values(match of.among {
            Among::Wins(rule) => {
                ValuesRead { symbols: all.symbols | self.scorers[rule].valued & self.program.valued, ..all }
            }
            Among::Connected if all.of_cell_in_hand => ValuesRead { symbols: self.program.valued, ..all },
            _ => ValuesRead { of_cell_in_hand: of_counts.of_cell_in_hand, ..all },
        });
        let tests: Vec<&Expr> = match of.test.as_ref().map(|test| &test.expr) {
            Some(Expr::And(tests)) => tests.iter().collect(),
            test => test.into_iter().collect(),
        };
        // A test may go ahead of others only if none of them can fail.
        let movable = tests.iter().take_while(|test| cannot_fail(test)).count();
        let (first_tests, mut later_tests): (Vec<&Expr>, Vec<&Expr>) =
            tests[..movable].iter().partition(|test| !reads_value(test));
        later_tests.extend(&tests[movable..]);
        let symbols = of.symbols.as_ref().map(|symbols| {
            let (named, held): (Vec<u8>, Vec<u8>) =
                symbols.iter().partition(|&&symbol| symbol < FIRST_SYMBOL_VAR || symbol == BLANK);
            (named.into_iter().fold(0, |set, symbol| set | 1 << place(symbol)), held)
        });
        let narrows = of.pick.is_some() || of.order.is_some() || of.limit.is_some() || of.choice.is_some();
        Selector { of, symbols, first_tests, later_tests, reads_values: all.of_cell_in_hand, narrows }
    }

    fn change(&mut self, of: &'a Change) -> CellChange<'a> {
        let mut values = self.values_read(of.formulas());
        if of.to_neighbour.as_ref().is_some_and(|test| reads_value(&test.expr)) {
            values.symbols = self.program.valued;
        }
        // A cell keeps its value when only its shape changes, and its label when the new value builds on the old.
        let keeps_value = of.becomes.is_none() && of.value.is_none() && (of.size.is_some() || of.cover.is_some());
        values.of_cell_in_hand |= keeps_value || of.builds_on_value;
        let reads_only_mark = |part: &Expr| match part {
            Expr::Reading(reading) => *reading == Reading::Mark,
            Expr::Var(_) | Expr::Spin | Expr::Empty => false,
            _ => !part.reads_board(),
        };
        let shortcut = match (&of.value, &of.mark, of.keep) {
            _ if of.becomes.is_some() || of.size.is_some() || of.cover.is_some() || of.moves() => Shortcut::None,
            (None, Some(mark), false) if mark.expr == Expr::Number(Ratio::ZERO) => Shortcut::ClearMark,
            (None, Some(mark), false) if mark.expr.parts().all(reads_only_mark) => {
                self.program.remembered += 1;
                Shortcut::MarkFromMark(self.program.remembered - 1)
            }
            (Some(_), None, false) => Shortcut::Value,
            (None, None, true) => Shortcut::Keep,
            _ => Shortcut::None,
        };
        let table = match &of.becomes {
            Some(Becomes::Drawn(table)) => self.tables.if_fixed(&table.weights),
            _ => None,
        };
        CellChange { of, table, values, shortcut }
    }

    fn actions(&mut self, rule: &'a Rule, list: &mut List) {
        for action in &rule.actions {
            if !matches!(action, Action::Change(_)) {
                self.draw_values(action.formulas());
            }
            let instruction = match action {
                &Action::Draw(var, values, _) => {
                    I::Draw { var, values, table: self.tables.if_fixed(&self.slot.tables[values].weights) }
                }
                Action::Take(take) => I::Take(take),
                Action::Set(sets) => I::Set(sets),
                Action::Change(change) => I::Change(self.change(change).into()),
                Action::Nudge(stops) => I::Nudge(stops),
                Action::Hold(vars) => I::Hold(vars),
                Action::Stake(bets) => I::Stake(bets),
                Action::Pay(pay) => I::Pay(pay),
                Action::AddSpins(spins) => I::AddSpins(spins),
                Action::Respins(respins) => I::Respins(respins),
                Action::Play(call) => {
                    self.emit(I::Play(call));
                    I::TakeReturns(call)
                }
                Action::Choose(choice) => {
                    let (at, mut starts, mut exits) = (self.reserve(), Vec::new(), Vec::new());
                    for option in &choice.options {
                        starts.push(self.here());
                        self.rules(&option.rules, false, list);
                        exits.push(self.reserve());
                    }
                    exits.into_iter().for_each(|exit| self.place(exit, I::Jump(self.here())));
                    self.place(at, I::Choose(choice, starts));
                    continue;
                }
                Action::Do(rules) => {
                    self.rules(rules, false, list);
                    continue;
                }
                Action::End => {
                    list.ends.push(self.reserve());
                    continue;
                }
            };
            self.emit(instruction);
        }
    }
}
