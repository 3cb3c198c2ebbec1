//! A slot's reels, win rules and stages. Reels, rows and lines count from 1.

use super::formulas::StageWriter;
use super::{present, rounding};
use crate::state::exact_json;
use parsheet_model::{
    Cascade, Grid, HoldStage, Ladder, Mode, Modifier, Reel, ReelSet, Shape, Slot, SpinStage, Stage, StageKind, Strip,
    Symbol, WildMultiplier, WinOptions, WinRule,
};
use serde_json::{Map, Value, json};

/// Writes the name of a variant that has no fields, such as `left` for `Direction::Left`.
fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn from_one<'n>(numbers: impl IntoIterator<Item = &'n usize>) -> Value {
    numbers.into_iter().map(|number| number + 1).collect()
}

pub(super) fn entries(slot: &Slot, mode: &Mode) -> Value {
    let entry = |(at, entry): (usize, &parsheet_model::Entry)| {
        let writer = StageWriter { slot, stage: &slot.stages[entry.stage] };
        let with: Map<String, Value> =
            entry.with.iter().map(|&(var, value)| (writer.var(var), exact_json(value))).collect();
        let (weight, spins) = (mode.entries.weights.as_slice()[at], entry.spins.unwrap_or(writer.stage.spins));
        present(
            json!({"weight": weight, "stage": writer.stage.name, "spins": spins, "with": with, "given": writer.formula(&entry.given)}),
        )
    };
    mode.entries.entries.iter().enumerate().map(entry).collect()
}

pub(super) fn whole(slot: &Slot) -> Value {
    let Slot { bet, max_win, round_win, symbols, values, reel_sets, win_rules, stages, state, jackpots, .. } = slot;
    let writer = StageWriter { slot, stage: &stages[0] };
    let jackpot = |pot: &parsheet_model::Jackpot| {
        let (seed, contribution) = (exact_json(pot.seed), exact_json(pot.contribution));
        let keys = json!({"stage": stages[pot.stage].name, "seed": seed, "contribution": contribution, "outside_cap": pot.outside_cap});
        (slot.labels[usize::from(pot.label)].clone(), keys)
    };
    present(json!({
        "bet": exact_json(*bet),
        "max_win": max_win.map(exact_json),
        "round_win": rounding(*round_win),
        "symbols": symbols,
        "values": writer.values_of_symbols(values),
        "state": state.iter().map(|(name, value)| (name.clone(), exact_json(*value))).collect::<Map<_, _>>(),
        "jackpots": jackpots.iter().map(jackpot).collect::<Map<_, _>>(),
        "reel_sets": reel_sets.iter().filter(|set| !set.reels.is_empty()).map(|set| (set.name.clone(), writer.reel_set(set))).collect::<Map<_, _>>(),
        "win_rules": win_rules.iter().map(|rule| (rule.name.clone(), writer.win_rule(rule))).collect::<Map<_, _>>(),
        "stages": stages.iter().map(|stage| (stage.name.clone(), StageWriter { slot, stage }.stage())).collect::<Map<_, _>>(),
    }))
}

impl StageWriter<'_> {
    fn values_of_symbols(self, tables: &[Option<usize>]) -> Map<String, Value> {
        self.slot
            .symbols
            .iter()
            .zip(tables)
            .filter_map(|(name, table)| Some((name.clone(), self.values((*table)?))))
            .collect()
    }

    fn strip(self, Strip { symbols, weights }: &Strip) -> Value {
        present(json!({"strip": self.symbols(symbols), "weights": (!weights.is_even()).then(|| weights.as_slice())}))
    }

    fn reel_set(self, ReelSet { name: _, span: _, reels, linked, top }: &ReelSet) -> Value {
        let reel = |reel: &Reel| match reel {
            Reel::Strip(strip) => self.strip(strip),
            Reel::Cells(table) => json!({"cells": self.table(table, |&symbol| self.symbol(symbol))}),
        };
        present(json!({
            "reels": reels.iter().map(reel).collect::<Value>(),
            "linked": linked.iter().map(from_one).collect::<Value>(),
            "top": top.as_ref().map(|top| json!({"over": from_one(&top.over), "reel": self.strip(&top.strip)})),
        }))
    }

    fn win_rule(self, rule: &WinRule) -> Value {
        let WinRule {
            name: _,
            span: _,
            shape,
            in_bets: _,
            unit,
            pays: table,
            wilds,
            wild_multipliers,
            marks,
            multiplied,
            options,
        } = rule;
        let WinOptions {
            wilds_need_no_symbol,
            multiplies_whole_win,
            pays_better_side,
            pays_first_symbol,
            ties_to_shorter,
            multipliers,
        } = options;
        let multiplier = |of: WildMultiplier| {
            if let WildMultiplier::Fixed(factor) = of { exact_json(factor) } else { "value".into() }
        };
        let wild = |wild: &parsheet_model::Wild| {
            present(
                json!({"symbol": self.symbol(wild.symbol), "multiplier": wild.multiplier.map(multiplier), "except": self.symbols(&wild.except)}),
            )
        };
        let combo = |combo: &parsheet_model::Combo| {
            let order = |order: &Vec<Option<Vec<Symbol>>>| {
                order.iter().map(|reel| json!(reel.as_ref().map(|symbols| self.symbols(symbols)))).collect::<Value>()
            };
            json!({"orders": combo.orders.iter().map(order).collect::<Value>(), "pay": exact_json(combo.pay), "multiplied": combo.multiplied})
        };
        present(json!({
            "type": match shape {
                Shape::Lines { .. } => "lines",
                Shape::Ways { .. } => "ways",
                Shape::Anywhere => "anywhere",
                Shape::Cluster => "cluster",
            },
            "direction": rule.direction().map(word),
            "lines": rule.lines().map(|lines| lines.iter().map(|line| line.iter().map(|row| row + 1).collect::<Value>()).collect::<Value>()),
            "unit": exact_json(*unit),
            "pays": self.pays(table),
            "combos": rule.combos().iter().map(combo).collect::<Value>(),
            "wilds": wilds.iter().map(wild).collect::<Value>(),
            "wild_multipliers": word(wild_multipliers),
            "marks": marks.map(word),
            "multiplied": multiplied,
            "multipliers": multipliers.iter().map(|&(symbol, of)| (self.slot.name(symbol).into(), multiplier(of))).collect::<Map<_, _>>(),
            "wilds_need_no_symbol": wilds_need_no_symbol,
            "multiplies_whole_win": multiplies_whole_win,
            "pays_better_side": pays_better_side,
            "pays_first_symbol": pays_first_symbol,
            "ties_to_shorter": ties_to_shorter,
        }))
    }

    fn stage(self) -> Value {
        let Stage {
            name: _,
            span: _,
            kind,
            grid,
            var_names,
            vars,
            symbol_vars,
            spins,
            max_spins,
            min_win,
            start,
            before_spin,
            each_spin,
            finish,
            needs: _,
            jackpot: _,
            custom: _,
        } = self.stage;
        let Grid { heights, sure_rows: _, stop_row } = grid;
        let own_vars = var_names.iter().zip(vars).skip(self.slot.state.len());
        present(json!({
            "heights": heights.iter().map(|table| self.table(table, |&height| height.into())).collect::<Value>(),
            "stop_row": stop_row + 1,
            "vars": own_vars.map(|(name, value)| (name.clone(), exact_json(*value))).collect::<Map<_, _>>(),
            "symbol_vars": symbol_vars.iter().map(|&var| self.var(var)).collect::<Value>(),
            "spins": spins,
            "max_spins": max_spins,
            "min_win": min_win.map(exact_json),
            "start": self.rules(start),
            "before_spin": self.rules(before_spin),
            "each_spin": self.rules(each_spin),
            "finish": self.rules(finish),
            "spin": if let StageKind::Spin(spin) = kind { (!self.slot.is_bonus(spin)).then(|| self.spin(spin)) } else { None },
            "hold_and_win": if let StageKind::Hold(hold) = kind { Some(self.hold(hold)) } else { None },
        }))
    }

    fn win_rule_names(self, rules: &[usize]) -> Value {
        rules.iter().map(|&rule| self.slot.win_rules[rule].name.as_str()).collect()
    }

    fn spin(self, spin: &SpinStage) -> Value {
        let SpinStage {
            reels,
            wins,
            multiplier,
            final_multiplier,
            open,
            modifiers,
            cascade,
            pay_first,
            credit_wins,
            on_land,
            on_win,
            on_drop,
            on_settle,
        } = spin;
        let modifier = |modifier: &Modifier| match modifier {
            Modifier::Expand(symbol) => json!({"do": "expand", "symbol": self.symbol(*symbol)}),
            Modifier::Stick(symbol) => json!({"do": "stick", "symbol": self.symbol(*symbol)}),
            Modifier::Reveal { symbol, becomes } => {
                json!({"do": "reveal", "symbol": self.symbol(*symbol), "table": self.table(becomes, |&symbol| self.symbol(symbol))})
            }
        };
        present(json!({
            "reel_sets": self.table(reels, |&set| self.slot.reel_sets[set].name.as_str().into()),
            "win_rules": self.win_rule_names(wins),
            "pay_first": self.win_rule_names(pay_first),
            "credit_wins": credit_wins,
            "multiplier": self.formula(multiplier),
            "final_multiplier": self.formula(final_multiplier),
            "open": self.formula(open),
            "modifiers": modifiers.iter().map(modifier).collect::<Value>(),
            "cascade": cascade.as_ref().map(|cascade| self.cascade(cascade)),
            "on_land": self.rules(on_land),
            "on_win": self.rules(on_win),
            "on_drop": self.rules(on_drop),
            "on_settle": self.rules(on_settle),
        }))
    }

    fn cascade(
        self,
        Cascade { span: _, remove, max_drops, ladder, board_multiplier, keep_multiplier, final_multiplier }: &Cascade,
    ) -> Value {
        present(json!({
            "remove": self.win_rule_names(remove),
            "max_drops": max_drops,
            "ladder": match *ladder {
                Ladder::Listed(ref rungs) => rungs.iter().copied().map(exact_json).collect(),
                Ladder::Rising { start, step, max } => present(json!({"start": exact_json(start), "step": exact_json(step), "max": max.map(exact_json)})),
            },
            "board_multiplier": self.formula(board_multiplier),
            "keep_multiplier": keep_multiplier,
            "final_multiplier": self.formula(final_multiplier),
        }))
    }

    fn hold(self, HoldStage { hold, respins, values, lands, lands_span: _, passing, open }: &HoldStage) -> Value {
        let grid = &self.stage.grid;
        let step = |(held, landing): &(u32, parsheet_model::Landing)| {
            let tables: Value = landing
                .tables
                .iter()
                .map(|table| self.table(table, |symbol| json!(symbol.map(|symbol| self.symbol(symbol)))))
                .collect();
            let of_cell: Value =
                (0..grid.reels()).map(|reel| json!(landing.of_cell[reel][..grid.most_rows(reel).into()])).collect();
            json!({"from_held": held, "tables": tables, "table_of_cell": of_cell})
        };
        present(json!({
            "hold": self.symbols(hold),
            "respins": respins,
            "values": self.values_of_symbols(values),
            "lands": lands.0.iter().map(step).collect::<Value>(),
            "passing": self.symbols(passing),
            "open": self.formula(open),
        }))
    }
}
