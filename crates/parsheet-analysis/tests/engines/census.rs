//! The generator writes every construct of the language.
//!
//! The patterns here name every field and variant of a compiled slot, so a new construct doesn't compile until it is
//! counted, and then the test fails until the generator writes it.

use crate::generator::{self, Size};
use parsheet_load::Model;
use parsheet_model::*;
use std::collections::BTreeMap;

pub const MODELS: u64 = 600;

/// This holds, for each construct, whether any model has had it.
#[derive(Default)]
struct Census(BTreeMap<&'static str, bool>);

/// Takes a struct apart. Each field comes with the test that a model uses it, or with `_` if every model has it.
macro_rules! fields {
    ($census:expr, $value:expr, $kind:ident { $($field:ident: $used:tt),* $(,)? }) => {
        #[allow(unused_variables)]
        let $kind { $($field),* } = $value;
        $(fields!(@note $census, concat!(stringify!($kind), ".", stringify!($field)), $used);)*
    };
    (@note $census:expr, $name:expr, _) => {};
    (@note $census:expr, $name:expr, ($used:expr)) => { $census.note($name, $used) };
}

/// Notes which of the patterns a value fits. Together they must cover its type.
macro_rules! variants {
    ($census:expr, $value:expr, $($pattern:pat),* $(,)?) => {{
        $($census.note(stringify!($pattern), false);)*
        match $value { $($pattern => $census.note(stringify!($pattern), true)),* }
    }};
}

impl Census {
    fn note(&mut self, construct: &'static str, is_used: bool) {
        *self.0.entry(construct).or_default() |= is_used;
    }

    fn slot(&mut self, slot: &Slot) {
        fields!(
            self,
            slot,
            Slot {
                bet: (*bet != Ratio::ONE),
                max_win: (max_win.is_some()),
                ticks: _,
                round_win: (round_win.is_some()),
                amounts_are_whole: (!amounts_are_whole),
                grid: _,
                symbols: _,
                symbol_spans: _,
                tables: (tables.iter().flat_map(|table| &table.entries).any(|value| value.label.is_some())),
                values: (values.iter().any(Option::is_some)),
                reel_sets: _,
                win_rules: _,
                stages: _,
                labels: _,
                modes: _,
                symbol_tables: (!symbol_tables.is_empty()),
                state: (!state.is_empty()),
                jackpots: (!jackpots.is_empty()),
                strategies: (strategies.len() > 1),
                strategy: _,
            }
        );
        fields!(self, grid, Grid { heights: (!grid.is_fixed()), sure_rows: _, stop_row: (*stop_row > 0) });
        for jackpot in jackpots {
            fields!(
                self,
                jackpot,
                Jackpot {
                    stage: _,
                    label: _,
                    seed: _,
                    contribution: (!contribution.is_zero()),
                    outside_cap: (*outside_cap),
                }
            );
        }
        for mode in modes {
            fields!(self, mode, Mode { name: _, span: _, cost: _, entries: (entries.entries.len() > 1), fresh: _ });
            for entry in &entries.entries {
                fields!(
                    self,
                    entry,
                    Entry {
                        stage: (*stage > 0),
                        spins: (spins.is_some()),
                        with: (!with.is_empty()),
                        given: (given.is_some()),
                    }
                );
            }
        }
        reel_sets.iter().for_each(|set| self.reel_set(set));
        win_rules.iter().for_each(|rule| self.win_rule(rule));
        stages.iter().for_each(|stage| self.stage(stage, grid));
        let callers = |id: usize| stages.iter().filter(|stage| stage.calls().any(|call| call.stage == id)).count();
        self.note(
            "a stage with several callers",
            (0..stages.len()).any(|id| stages[id].jackpot.is_none() && callers(id) > 1),
        );
    }

    fn reel_set(&mut self, set: &ReelSet) {
        fields!(self, set, ReelSet { name: _, span: _, reels: _, linked: (!linked.is_empty()), top: (top.is_some()) });
        if let Some(top) = top {
            fields!(self, top, TopReel { over: (!over.is_sorted()), strip: _ });
        }
        for reel in reels {
            variants!(self, reel, Reel::Strip(_), Reel::Cells(_));
            if let Reel::Strip(strip) = reel {
                fields!(self, strip, Strip { symbols: _, weights: (!weights.is_even()) });
            }
        }
    }

    fn win_rule(&mut self, rule: &WinRule) {
        fields!(
            self,
            rule,
            WinRule {
                name: _,
                span: _,
                shape: _,
                in_bets: (*in_bets),
                unit: (unit.is_zero()),
                pays: _,
                wilds: (wilds.len() > 1),
                wild_multipliers: _,
                marks: (marks.is_some()),
                multiplied: (!multiplied),
                options: _,
            }
        );
        fields!(
            self,
            options,
            WinOptions {
                wilds_need_no_symbol: (*wilds_need_no_symbol),
                multiplies_whole_win: (*multiplies_whole_win),
                pays_better_side: (*pays_better_side),
                pays_first_symbol: (*pays_first_symbol),
                ties_to_shorter: (*ties_to_shorter),
                multipliers: (!multipliers.is_empty()),
            }
        );
        variants!(
            self,
            shape,
            Shape::Lines { lines: _, combos: _, direction: _ },
            Shape::Ways { direction: _ },
            Shape::Anywhere,
            Shape::Cluster
        );
        variants!(self, wild_multipliers, Combine::Product, Combine::Sum, Combine::Max);
        if let Some(direction) = rule.direction() {
            variants!(self, direction, Direction::Left, Direction::Right, Direction::Both, Direction::Any);
        }
        for combo in rule.combos() {
            fields!(self, combo, Combo { orders: (orders.len() > 1), pay: _, multiplied: (!multiplied) });
        }
        for wild in wilds {
            fields!(self, wild, Wild { symbol: _, multiplier: _, except: (!except.is_empty()) });
            variants!(self, multiplier, None, Some(WildMultiplier::Fixed(_)), Some(WildMultiplier::Value));
        }
    }

    fn stage(&mut self, stage: &Stage, usual_grid: &Grid) {
        // No model's text can make a custom stage.
        fields!(
            self,
            stage,
            Stage {
                name: _,
                span: _,
                kind: _,
                grid: (grid != usual_grid),
                var_names: _,
                vars: _,
                symbol_vars: (!symbol_vars.is_empty()),
                spins: (*spins > 1),
                max_spins: (max_spins.is_some()),
                min_win: (min_win.is_some()),
                start: (jackpot.is_none() && !start.is_empty()),
                before_spin: (!before_spin.is_empty()),
                each_spin: (!each_spin.is_empty()),
                finish: (!finish.is_empty()),
                needs: _,
                jackpot: (jackpot.is_some()),
                custom: _,
            }
        );
        self.note("retriggers without limit", max_spins.is_none() && stage.retrigger().is_some());
        variants!(self, kind, StageKind::Spin(_), StageKind::Hold(_));
        if let Some(spin) = stage.as_spin() {
            self.spin(spin);
        }
        if let Some(hold) = stage.as_hold() {
            fields!(
                self,
                hold,
                HoldStage {
                    hold: (hold.len() > 1),
                    respins: (*respins > 1),
                    values: _,
                    lands: (lands.0.len() > 1),
                    lands_span: _,
                    passing: (!passing.is_empty()),
                    open: (open.is_some()),
                }
            );
            fields!(self, &lands.0[0].1, Landing { tables: (tables.len() > 1), of_cell: _ });
            self.note("landing odds that vary", tables[0].weights.vary());
        }
        stage.rules().for_each(|rule| self.rule(rule));
        stage.formulas().flat_map(|formula| formula.expr.parts()).for_each(|part| self.part(part));
    }

    fn spin(&mut self, spin: &SpinStage) {
        fields!(
            self,
            spin,
            SpinStage {
                reels: (reels.weights.vary()),
                final_multiplier: (final_multiplier.is_some()),
                open: (open.is_some()),
                on_settle: (!on_settle.is_empty()),
                wins: (wins.len() > 1),
                multiplier: (multiplier.is_some()),
                modifiers: (modifiers.len() > 1),
                cascade: (cascade.is_some()),
                pay_first: (!pay_first.is_empty()),
                credit_wins: (!credit_wins),
                on_land: (!on_land.is_empty()),
                on_win: (!on_win.is_empty()),
                on_drop: (!on_drop.is_empty()),
            }
        );
        self.note("drawn reel sets", reels.entries.len() > 1 && !reels.weights.vary());
        for modifier in modifiers {
            variants!(
                self,
                modifier,
                Modifier::Expand(_),
                Modifier::Stick(_),
                Modifier::Reveal { symbol: _, becomes: _ }
            );
        }
        if let Some(cascade) = cascade {
            fields!(
                self,
                cascade,
                Cascade {
                    span: _,
                    remove: _,
                    max_drops: (*max_drops > 1),
                    ladder: _,
                    board_multiplier: (board_multiplier.is_some()),
                    keep_multiplier: (*keep_multiplier),
                    final_multiplier: (final_multiplier.is_some()),
                }
            );
            variants!(
                self,
                ladder,
                Ladder::Listed(_),
                Ladder::Rising { start: _, step: _, max: None },
                Ladder::Rising { max: Some(_), .. }
            );
        }
    }

    fn rule(&mut self, rule: &Rule) {
        fields!(
            self,
            rule,
            Rule {
                span: _,
                when: (when.is_some()),
                chance: (chance.is_some()),
                repeat: (repeat.is_some()),
                repeat_while: (repeat_while.is_some()),
                cells: (cells.is_some()),
                actions: _,
            }
        );
        for action in actions {
            use Action::*;
            variants!(
                self,
                action,
                Draw(..),
                Take(_),
                Set(_),
                Change(_),
                Nudge(_),
                Hold(_),
                Stake(_),
                Pay(_),
                AddSpins(_),
                Respins(_),
                Play(_),
                Choose(_),
                Do(_),
                End
            );
        }
        if let Some(luck) = chance {
            fields!(self, luck, RuleChance { formula: _, weights: (weights.is_none()) });
        }
        if let Some(cells) = cells {
            fields!(
                self,
                cells,
                Selection {
                    symbols: (symbols.is_none()),
                    test: (test.is_some()),
                    pick: (pick.is_some()),
                    order: (order.is_some()),
                    limit: (limit.is_some()),
                    among: _,
                    choice: (choice.is_some()),
                }
            );
            variants!(self, among, Among::Cells, Among::Reels, Among::Neighbours, Among::Connected, Among::Wins(_));
            if let Some(choice) = choice {
                fields!(self, choice, CellChoice { name: _, span: _, lowest: (lowest.is_some()) });
            }
        }
        for deck in rule.takes() {
            fields!(self, deck, Take { span: _, var: _, table: _, gone: _, taken: _ });
        }
        if let Some(change) = rule.change() {
            fields!(
                self,
                change,
                Change {
                    span: _,
                    becomes: _,
                    value: (value.is_some()),
                    builds_on_value: (*builds_on_value),
                    mark: (mark.is_some()),
                    to_reel: (to_reel.is_some()),
                    to_row: (to_row.is_some()),
                    to_neighbour: (to_neighbour.is_some()),
                    size: (size.is_some()),
                    cover: (cover.is_some()),
                    keep: (*keep),
                }
            );
            variants!(self, becomes, None, Some(Becomes::Symbol(_)), Some(Becomes::Drawn(_)));
        }
        if let Some(pay) = rule.pay() {
            fields!(
                self,
                pay,
                Pay {
                    amount: _,
                    label: (label.is_some()),
                    totals: (!totals.is_empty()),
                    vars: (!vars.is_empty()),
                    reads_cell: (*reads_cell),
                }
            );
        }
        if let Some(call) = rule.play() {
            fields!(
                self,
                call,
                Call {
                    span: _,
                    stage: _,
                    spins: (spins.is_some()),
                    with: (!with.is_empty()),
                    returns: (!returns.is_empty())
                }
            );
        }
        if let Some(choice) = rule.choice() {
            fields!(self, choice, Choice { name: _, span: _, options: _, policy: (policy.len() > 1) });
            self.note("choosing at random", policy.is_empty());
        }
    }

    fn part(&mut self, part: &Expr) {
        use {Arithmetic::*, Comparison::*, Expr as E, Reading as R};
        variants!(
            self,
            part,
            E::Number(_),
            E::Var(_),
            E::Count(_),
            E::CountOnReel(..),
            E::Shows(..),
            E::Total(_),
            E::Win,
            E::Drops,
            E::Spin,
            E::Empty,
            E::Pays(..),
            E::Not(_),
            E::And(_),
            E::Or(_),
            E::Min(_),
            E::Max(_),
            E::Floor(_),
            E::If(_),
            E::Nth(_),
            E::Arithmetic(Add, _),
            E::Arithmetic(Subtract, _),
            E::Arithmetic(Multiply, _),
            E::Arithmetic(Divide, _),
            E::Compare(Equal, _),
            E::Compare(NotEqual, _),
            E::Compare(Less, _),
            E::Compare(AtMost, _),
            E::Compare(Greater, _),
            E::Compare(AtLeast, _),
            E::Reading(R::RoundWin),
            E::Reading(R::Respins),
            E::Reading(R::Pot(_)),
            E::Reading(R::Paid(_)),
            E::Reading(R::Hits(_)),
            E::Reading(R::Landed(_)),
            E::Reading(R::Reel),
            E::Reading(R::Row),
            E::Reading(R::Symbol),
            E::Reading(R::Value),
            E::Reading(R::Mark),
            E::Reading(R::New),
            E::Reading(R::Winning),
            E::Sum(Over::Cells, _),
            E::Sum(Over::Wins(_), _),
            E::Reading(R::Size),
            E::Reading(R::InGiant),
            E::Reading(R::FirstCell),
            E::Reading(R::InWin),
            E::Reading(R::WinSymbol),
            E::Reading(R::WinCount),
            E::Reading(R::WinWays),
            E::Reading(R::WinLine),
            E::Reading(R::WinPay),
        );
    }
}

#[test]
fn the_generator_writes_every_construct_of_a_compiled_slot() {
    let mut census = Census::default();
    for text in (0..MODELS).map(|seed| generator::model(seed, Size::Tiny)) {
        let model = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        census.note("a mode's own slot", model.mode_slots.iter().any(Option::is_some));
        census.slot(model.slot().unwrap());
    }
    let missing: Vec<&str> = census.0.iter().filter(|(_, is_used)| !**is_used).map(|(name, _)| *name).collect();
    assert!(census.0.len() > 140 && missing.is_empty(), "{missing:?} of {}", census.0.len());
}
