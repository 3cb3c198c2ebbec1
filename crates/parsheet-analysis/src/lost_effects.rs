//! Findings on effects that are lost through the order of play. The model then does what the manual says, but probably
//! not what its author meant.

use crate::finding::RawFindings;
use parsheet_model::{
    Becomes, Change, Expr, Formula, Modifier, Ratio, Reading, Rule, Selection, Shape, Slot, SpinStage, Stage, Symbol,
    Wild, WildMultiplier, WinRule, nested,
};

pub(crate) fn of_slot(slot: &Slot, found: &mut RawFindings) {
    for (stage, spin) in slot.stages.iter().filter_map(|stage| Some((stage, stage.as_spin()?))) {
        of_multiplier(stage, spin, found);
        for modifier in &spin.modifiers {
            if let Modifier::Stick(symbol) = *modifier {
                of_sticky_symbol(slot, stage, spin, symbol, found);
            }
        }
        for rule in spin.wins.iter().map(|&rule| &slot.win_rules[rule]) {
            for wild in &rule.wilds {
                of_wilds_alone(slot, stage, spin, rule, wild, found);
            }
        }
    }
}

/// Whether `wanted` occurs anywhere in the formula.
fn mentions(formula: &Formula, wanted: &Expr) -> bool {
    formula.expr.parts().any(|part| part == wanted)
}

/// Flags rules that set a variable of the stage's `multiplier` during a spin. The multiplier is read before the reels
/// land, so the change counts only from the next spin.
fn of_multiplier(stage: &Stage, spin: &SpinStage, found: &mut RawFindings) {
    const AT_LANDING: &str = "to multiply this spin's win, move it to the stage's `final_multiplier`; if it is meant for \
        the next spin, set it in `each_spin`";
    const IN_CASCADE: &str = "to read it as each board pays, move it to the cascade's `multiplier`; to multiply the whole \
        chain by its last value, move it to `final_multiplier`; if it is meant for the next spin, set it in `each_spin`";
    let Some(multiplier) = &spin.multiplier else { return };
    // A stage that reads the variable again when the chain ends, or in a pay, has allowed for the order.
    let pays = nested(&stage.each_spin).filter_map(|rule| Some(&rule.pay()?.amount));
    let later: Vec<&Formula> = pays.filter(|pay| mentions(pay, &Expr::Win)).chain(spin.multipliers().skip(1)).collect();
    let is_too_late = |&var: &usize| {
        mentions(multiplier, &Expr::Var(var)) && !later.iter().any(|formula| mentions(formula, &Expr::Var(var)))
    };
    let lists = [
        ("on_land", &spin.on_land, AT_LANDING),
        ("on_win", &spin.on_win, IN_CASCADE),
        ("on_drop", &spin.on_drop, IN_CASCADE),
        ("on_settle", &spin.on_settle, IN_CASCADE),
    ];
    for (list, rules, help) in lists {
        for rule in nested(rules) {
            if let Some(var) = rule.assigned().find(is_too_late) {
                let message = format!(
                    "the `multiplier` of `{}` is read before the reels land, so what `{list}` does to `{}` doesn't count in this spin",
                    stage.name, stage.var_names[var]
                );
                found.push(("multiplier-set-too-late", rule.span, message, help));
            }
        }
    }
}

/// A rule that changes cells, with the `for` that chooses them.
struct CellRule<'a> {
    rule: &'a Rule,
    change: &'a Change,
    cells: &'a Selection,
    /// Whether it runs at every spin, on every cell of its symbols.
    is_unconditional: bool,
}

/// Lists the rules that change cells, including nested ones. `outer` is the `for` of the enclosing rule, and
/// `is_unconditional` says whether that rule always runs.
fn cell_rules<'a>(rules: &'a [Rule], outer: Option<&'a Selection>, is_unconditional: bool) -> Vec<CellRule<'a>> {
    let mut all = Vec::new();
    for rule in rules {
        let cells = rule.cells.as_ref().or(outer);
        let takes_all = cells.is_none_or(|cells| cells.test.is_none() && cells.pick.is_none() && cells.limit.is_none());
        let is_unconditional = is_unconditional && takes_all && rule.when.is_none() && rule.chance.is_none();
        if let Some((change, cells)) = rule.change().zip(cells) {
            all.push(CellRule { rule, change, cells, is_unconditional });
        }
        all.extend(rule.lists().flat_map(|list| cell_rules(list, cells, is_unconditional)));
    }
    all
}

/// Whether an expression that gives a symbol has this one among its results.
fn may_give(expr: &Expr, symbol: Symbol) -> bool {
    match expr {
        Expr::If(_) | Expr::Nth(_) => expr.operands()[1..].iter().any(|branch| may_give(branch, symbol)),
        _ => expr.as_number() == Some(Ratio::whole(symbol.into())),
    }
}

impl CellRule<'_> {
    /// Whether the rule's `for` may select cells of this symbol. If it lists no symbols, a `where` that looks at the
    /// cell's symbol is assumed to exclude this one.
    fn goes_over(&self, symbol: Symbol) -> bool {
        match &self.cells.symbols {
            Some(symbols) => symbols.contains(&symbol),
            None => !self.cells.test.as_ref().is_some_and(|test| mentions(test, &Expr::Reading(Reading::Symbol))),
        }
    }

    /// Whether the rule may turn a cell into this symbol.
    fn makes(&self, symbol: Symbol) -> bool {
        match &self.change.becomes {
            Some(Becomes::Symbol(formula)) => may_give(&formula.expr, symbol),
            Some(Becomes::Drawn(table)) => table.possible().any(|(drawn, _)| *drawn == symbol),
            None => false,
        }
    }
}

/// Flags rules whose changes to a sticky symbol are lost. `stick` records its cells among the modifiers, before any
/// rule of the spin has run, and puts those cells back at the next spin.
fn of_sticky_symbol(slot: &Slot, stage: &Stage, spin: &SpinStage, symbol: Symbol, found: &mut RawFindings) {
    const HELP: &str = "to keep the cells as the rules leave them, take `stick` away, and end `each_spin` with a rule such as \
        `{for: W, keep: true}`";
    let after_spin = cell_rules(&stage.each_spin, None, true);
    // `stick` does see a cell that `keep` lays down, but it lays the cells that it recorded earlier over it.
    let is_kept =
        after_spin.iter().any(|rule| rule.change.keep && rule.change.becomes.is_none() && rule.goes_over(symbol));
    let at_landing = cell_rules(&spin.on_land, None, true);
    let in_cascade =
        [&spin.on_win, &spin.on_drop, &spin.on_settle].into_iter().flat_map(|rules| cell_rules(rules, None, false));
    let late = in_cascade.chain(after_spin).map(|rule| (rule, false));
    for (rule, is_at_landing) in at_landing.into_iter().map(|rule| (rule, true)).chain(late) {
        let (change, name) = (rule.change, slot.name(symbol));
        let is_set_afresh = is_at_landing && rule.is_unconditional && !change.builds_on_value;
        let lost = if rule.makes(symbol) && !is_kept && !change.keep {
            format!("a `{name}` that this rule makes is gone at the next spin")
        } else if !rule.goes_over(symbol) || change.becomes.is_some() {
            continue;
        } else if change.value.is_some() && !is_set_afresh {
            format!("a `{name}` has its old value again at the next spin")
        } else if change.moves() && !change.keep && !is_kept {
            format!("a `{name}` that this rule moves is back in its old place at the next spin")
        } else {
            continue;
        };
        let message = format!("`stick` doesn't see what rules do, so in `{}` {lost}", stage.name);
        found.push(("stick-misses-change", rule.rule.span, message, HELP));
    }
}

/// Returns how many reels in a row, from one side, can show one of `wilds`.
pub(crate) fn wild_run(slot: &Slot, stage: &SpinStage, wilds: &[Symbol], from_right: bool) -> u32 {
    let is_wild = |symbol: &Symbol| {
        let reveals = |modifier: &Modifier| matches!(modifier, Modifier::Reveal { symbol: hidden, becomes } if hidden == symbol && becomes.possible().any(|(shown, _)| wilds.contains(shown)));
        wilds.contains(symbol) || stage.modifiers.iter().any(reveals)
    };
    let of_set = |(&set, _): (&usize, u64)| {
        let mut shows: Vec<bool> =
            slot.reel_sets[set].reels.iter().map(|reel| reel.symbols().iter().any(is_wild)).collect();
        if from_right {
            shows.reverse();
        }
        shows.iter().take_while(|&&shows| shows).count() as u32
    };
    stage.reels.possible().map(of_set).max().unwrap_or(0)
}

/// Flags a win of wilds alone that pays less than it would with a symbol in place of one wild. That can happen because
/// wilds alone pay without their multipliers.
fn of_wilds_alone(slot: &Slot, stage: &Stage, spin: &SpinStage, rule: &WinRule, wild: &Wild, found: &mut RawFindings) {
    const HELP: &str = "a wild's own row of `pays`, like a combo of nothing but wilds, is never multiplied: write the multiplied pay there, or set `wilds_alone: multiplied`";
    let factor = match wild.multiplier {
        None => None,
        Some(WildMultiplier::Fixed(factor)) => Some(factor),
        // The least value above 1 is used, so that the finding holds whichever multipliers land.
        Some(WildMultiplier::Value) => {
            let values = slot.tables_of(wild.symbol).flat_map(|table| slot.tables[table].possible());
            values.map(|(value, _)| value.amount).filter(|&amount| amount > Ratio::ONE).min()
        }
    };
    let Some(factor) = factor.filter(|&factor| factor > Ratio::ONE && !rule.options.wilds_need_no_symbol) else {
        return;
    };
    let reels = stage.grid.reels() as u32;
    let longest = match rule.shape {
        Shape::Anywhere | Shape::Cluster => stage.grid.most_cells(),
        Shape::Lines { .. } | Shape::Ways { .. } => {
            let makes_wilds = cell_rules(&spin.on_land, None, true).iter().any(|rule| rule.makes(wild.symbol));
            let sides = rule.direction().map_or([false; 2], |direction| {
                [!direction.reads_right() || direction.reads_left(), direction.reads_right()]
            });
            let runs = [false, true].into_iter().zip(sides).filter(|(_, is_read)| *is_read);
            let run = runs.map(|(from_right, _)| wild_run(slot, spin, &[wild.symbol], from_right)).max();
            if makes_wilds { reels } else { run.unwrap_or(0) }
        }
    };
    let own_row = rule.pays_of(wild.symbol);
    let mut counts: Vec<u32> = own_row.iter().flat_map(|steps| &steps.0).map(|&(count, _)| count).collect();
    counts.extend(rule.lines().map(|_| reels));
    counts.sort_unstable();
    let combined =
        |wilds: u32| (0..wilds).try_fold(None, |so_far, _| rule.wild_multipliers.join(so_far, Some(factor)))?;
    let pays_less = |&count: &u32| {
        let is_all_wilds =
            |order: &Vec<Option<Vec<Symbol>>>| order.iter().flatten().all(|symbols| symbols.contains(&wild.symbol));
        let combos = rule.combos().iter().filter(|combo| count == reels && is_all_wilds(&combo.orders[0]));
        let alone = combos.map(|combo| combo.pay).chain(own_row.and_then(|steps| steps.at(count)).copied()).max()?;
        let stood_for = rule.pays.iter().filter(|(symbol, _)| rule.stand_in(wild.symbol, *symbol).is_some());
        let (pay, symbol) = stood_for.filter_map(|(symbol, steps)| Some((*steps.at(count)?, *symbol))).max()?;
        let with_symbol = pay.mul(combined(count - 1)?)?;
        if alone.is_zero() || alone >= with_symbol {
            return None;
        }
        let multiplied = combined(count).and_then(|factor| alone.mul(factor));
        let multiplied =
            multiplied.map_or(String::new(), |pay| format!("; with their multipliers they would pay {pay}"));
        Some(format!(
            "in `{}`, {count} `{}` alone pay {alone}, which is less than the {with_symbol} for {} of them and one `{}`{multiplied}",
            rule.name,
            slot.name(wild.symbol),
            count - 1,
            slot.name(symbol)
        ))
    };
    if let Some(message) = counts.iter().rev().filter(|&&count| count <= longest).find_map(pays_less) {
        found.push(("wilds-alone-not-multiplied", rule.span, message, HELP));
    }
}
