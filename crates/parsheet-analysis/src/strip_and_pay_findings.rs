//! Findings on strips and paytables: things that are legal, but are often a typing slip or a misread file.

use crate::finding::RawFindings;
use parsheet_load::ordinary_symbols;
use parsheet_model::{Becomes, Direction, Modifier, Reel, Shape, Slot, Symbol, WinRule};
use parsheet_stats::{Figure, ModeFigures};

/// Adds the findings on symbols, pays and scatters. `all` holds the figures of the modes that were analyzed, and
/// `is_every_mode` says whether those are all of the game's modes.
pub(crate) fn of_slot(slot: &Slot, all: &[ModeFigures], is_every_mode: bool, found: &mut RawFindings) {
    if !slot.is_custom() {
        of_symbols(slot, found);
        of_pays(slot, all, is_every_mode, found);
        of_scatters(slot, found);
        of_dead_sets(slot, found);
    }
}

/// Lists the symbols that anything can put on a board or in a variable. A symbol may be listed more than once.
fn landing(slot: &Slot) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = Vec::new();
    for set in &slot.reel_sets {
        symbols.extend(set.reels.iter().flat_map(Reel::symbols));
        symbols.extend(set.top.iter().flat_map(|top| &top.strip.symbols));
    }
    let drawn = slot.symbol_tables.iter().flat_map(|&table| &slot.tables[table].entries);
    symbols.extend(drawn.map(|value| value.amount.floor() as Symbol));
    for stage in &slot.stages {
        symbols.extend(stage.symbol_vars.iter().map(|&var| stage.vars[var].floor() as Symbol));
        let landings =
            stage.as_hold().into_iter().flat_map(|hold| &hold.lands.0).flat_map(|(_, landing)| &landing.tables);
        symbols.extend(landings.flat_map(|table| table.possible()).filter_map(|(symbol, _)| *symbol));
        for modifier in stage.as_spin().into_iter().flat_map(|spin| &spin.modifiers) {
            if let Modifier::Reveal { becomes, .. } = modifier {
                symbols.extend(&becomes.entries);
            }
        }
        for becomes in stage.rules().filter_map(|rule| rule.change()?.becomes.as_ref()) {
            match becomes {
                Becomes::Drawn(table) => symbols.extend(&table.entries),
                Becomes::Symbol(formula) => {
                    symbols.extend(formula.expr.parts().filter_map(|part| Some(part.as_number()?.floor() as Symbol)))
                }
            }
        }
    }
    symbols
}

/// Flags symbols that never land, and symbols that land but have no use.
fn of_symbols(slot: &Slot, found: &mut RawFindings) {
    let landing = landing(slot);
    // Rules on cells and on symbol variables can give any symbol a use.
    let has_hidden_uses = slot.stages.iter().any(|stage| {
        !stage.symbol_vars.is_empty()
            || stage.rules().any(|rule| rule.cells.is_some())
            || stage
                .formulas()
                .flat_map(|formula| formula.expr.parts())
                .any(|part| matches!(part, parsheet_model::Expr::Sum(..)))
    });
    let is_used = |symbol: Symbol| {
        let mut rules = slot.win_rules.iter();
        let wins = rules.any(|rule| {
            rule.pays_of(symbol).is_some()
                || rule.wild(symbol).is_some()
                || rule.in_combo(symbol)
                || rule.multiplier_of(symbol, Default::default()).is_some()
        });
        let is_held = slot.stages.iter().filter_map(|stage| stage.as_hold()).any(|hold| hold.hold.contains(&symbol));
        wins || is_held || slot.is_read(symbol) || slot.is_modified(symbol) || has_hidden_uses
    };
    for (symbol, (name, &span)) in (0..).zip(slot.symbols.iter().zip(&slot.symbol_spans)) {
        let is_blank = ["blank", "empty", "none", "ghost", "-", "_"].contains(&&*name.to_lowercase()) || name == "x";
        if !landing.contains(&symbol) {
            found.push((
                "symbol-never-lands",
                span,
                format!("`{name}` is on no reel, and nothing else brings it"),
                "look for a missing or misspelt stop",
            ));
        } else if !is_used(symbol) && !is_blank {
            found.push((
                "symbol-never-pays",
                span,
                format!("`{name}` lands, but it has no pay and no rule reads it"),
                "give it its pays; one that is meant as a blank may be named `BLANK`",
            ));
        }
    }
}

/// Flags a reel set on which the stage's lines or ways can never pay, since no symbol lies on enough reels in a row.
fn of_dead_sets(slot: &Slot, found: &mut RawFindings) {
    for (stage, spin) in slot.stages.iter().filter_map(|stage| Some((stage, stage.as_spin()?))) {
        let rules = || spin.wins.iter().map(|&rule| &slot.win_rules[rule]).filter(|rule| rule.direction().is_some());
        let reveals = spin.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Reveal { .. }));
        let can_tell =
            !reveals && stage.rules().all(|rule| rule.cells.is_none()) && rules().all(|rule| rule.combos().is_empty());
        for set in
            spin.reels.entries.iter().map(|&set| &slot.reel_sets[set]).filter(|set| can_tell && set.top.is_none())
        {
            let can_win = |rule: &WinRule| {
                rule.pays.iter().any(|(symbol, steps)| {
                    let counts = |shown: &Symbol| shown == symbol || rule.stand_in(*shown, *symbol).is_some();
                    let shows: Vec<bool> = set.reels.iter().map(|reel| reel.symbols().iter().any(counts)).collect();
                    let runs: Vec<usize> = shows.split(|shows| !shows).map(<[_]>::len).collect();
                    let longest = match rule.direction() {
                        Some(Direction::Left) => runs[0],
                        Some(Direction::Right) => runs[runs.len() - 1],
                        Some(Direction::Both) => runs[0].max(runs[runs.len() - 1]),
                        _ => runs.into_iter().max().unwrap_or(0),
                    };
                    steps.0.first().is_some_and(|&(count, _)| longest >= count as usize)
                })
            };
            if let Some(rule) = rules().next().filter(|_| !set.reels.is_empty() && !rules().any(can_win)) {
                let message =
                    format!("in stage `{}`, reel set `{}` can never win by `{}`", stage.name, set.name, rule.name);
                let help = "no symbol lies on enough reels in a row; players and labs may take such spins for rigged, so consider weaker strips that can win";
                found.push(("reel-set-cannot-win", set.span, message, help));
            }
        }
    }
}

/// Flags longer wins that pay less, repeated paylines, and pays that no spin reaches.
fn of_pays(slot: &Slot, all: &[ModeFigures], is_every_mode: bool, found: &mut RawFindings) {
    let landing = landing(slot);
    for (index, rule) in slot.win_rules.iter().enumerate() {
        for (symbol, steps) in &rule.pays {
            for pair in steps.0.windows(2).filter(|pair| pair[1].1 < pair[0].1) {
                let [(fewer, more), (longer, less)] = [pair[0], pair[1]];
                let message = format!(
                    "in `{}`, {longer} of `{}` pay {less}, which is less than the {more} for {fewer}",
                    rule.name,
                    slot.name(*symbol)
                );
                found.push((
                    "longer-pays-less",
                    rule.span,
                    message,
                    "look for a dropped digit, or columns in another order",
                ));
            }
        }
        let mut seen = std::collections::HashMap::new();
        for (line, number) in rule.lines().unwrap_or_default().iter().zip(1..) {
            if let Some(first) = seen.insert(line, number) {
                found.push((
                    "repeated-payline",
                    rule.span,
                    format!("in `{}`, line {number} is the same as line {first}", rule.name),
                    "it pays twice; remove it, or mend its rows",
                ));
            }
        }
        // Only exact tables can prove that a pay is never hit, and every stage that uses the rule must have one.
        let stages = slot.stages.iter().filter(|stage| stage.as_spin().is_some_and(|spin| spin.wins.contains(&index)));
        let tables = stages
            .flat_map(|stage| all.iter().filter_map(|figures| figures.stages.get(&stage.name)))
            .map(|stage| stage.wins.get(&rule.name));
        let tables: Vec<_> =
            if is_every_mode { tables.collect::<Option<Vec<_>>>().unwrap_or_default() } else { Vec::new() };
        for (row, (combination, _)) in slot.combinations(index).enumerate() {
            let longest = if rule.direction().is_some() {
                slot.stages.iter().map(|stage| stage.grid.reels() as u32).max()
            } else {
                slot.stages.iter().map(|stage| stage.grid.most_cells()).max()
            };
            let is_never_hit = !tables.is_empty()
                && tables
                    .iter()
                    .all(|table| table.combinations.get(row).is_some_and(|row| row.hits == Figure::exact(0.0)));
            let lands =
                !matches!(combination.winner, parsheet_model::Winner::Symbol(symbol) if !landing.contains(&symbol));
            if lands && (is_never_hit || Some(combination.count) > longest && !slot.has_sizes()) {
                let message = format!(
                    "in `{}`, no spin is paid for {} of `{}`",
                    rule.name,
                    combination.count,
                    slot.combination_name(combination)
                );
                found.push((
                    "pay-never-reached",
                    rule.span,
                    message,
                    "a reel may lack the symbol, or another win may always pay more",
                ));
            }
        }
    }
}

/// Lists the symbols that pay anywhere, or are counted to start a feature. Coins and ordinary symbols are left out, and
/// so are wilds that have no scatter pay.
pub fn scatters(slot: &Slot) -> Vec<Symbol> {
    let ordinary = ordinary_symbols(slot);
    let is_scatter = |symbol: &Symbol| {
        let pays_anywhere =
            slot.win_rules.iter().any(|rule| matches!(rule.shape, Shape::Anywhere) && rule.pays_of(*symbol).is_some());
        let is_other = ordinary.contains(symbol)
            || slot.tables_of(*symbol).next().is_some()
            || slot.win_rules.iter().any(|rule| rule.wild(*symbol).is_some() && !pays_anywhere);
        let triggers = slot.stages.iter().flat_map(|stage| stage.rules()).filter(|rule| rule.play().is_some());
        let mut parts = triggers.flat_map(|rule| &rule.when).flat_map(|when| when.expr.parts());
        (pays_anywhere || parts.any(|part| *part == parsheet_model::Expr::Count(*symbol))) && !is_other
    };
    (0..slot.symbols.len() as Symbol).filter(is_scatter).collect()
}

/// Flags strips that can show the same scatter twice in one window.
fn of_scatters(slot: &Slot, found: &mut RawFindings) {
    let scatters = scatters(slot);
    for (stage, spin) in slot.stages.iter().filter_map(|stage| Some((stage, stage.as_spin()?))) {
        for set in spin.reels.entries.iter().map(|&set| &slot.reel_sets[set]) {
            for (reel, source) in set
                .reels
                .iter()
                .enumerate()
                .filter(|(reel, _)| set.linked.iter().flatten().all(|linked| linked != reel))
            {
                let (Reel::Strip(strip), rows) = (source, usize::from(stage.grid.most_rows(reel))) else { continue };
                let has_twin = |&stop: &usize| {
                    scatters.contains(&strip.symbols[stop])
                        && strip.downwards(stop).take(rows).skip(1).any(|shown| shown == strip.symbols[stop])
                };
                if let Some(stop) = (0..strip.symbols.len()).find(has_twin) {
                    let message = format!(
                        "reel {} of `{}` can show two `{}` at once, from stop {}",
                        reel + 1,
                        set.name,
                        slot.name(strip.symbols[stop]),
                        stop + 1
                    );
                    found.push((
                        "scatters-in-one-window",
                        set.span,
                        message,
                        "most games keep them a window apart; the strip wraps round",
                    ));
                }
            }
        }
    }
}
