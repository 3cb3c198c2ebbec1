//! The game itself: its outline, its pays and its reels.

use crate::document::{Block, Cell, Table, led_by};
use crate::number::{Style, plain};
use parsheet_load::Model;
use parsheet_model::{Game, Ratio, Reel, ReelSet, Shape, Slot, Stage, StageKind, Symbol, Winner};

fn number(number: Ratio) -> Cell {
    Cell::Number(number.to_f64(), Style::Plain)
}

/// Describes the game in a few sentences.
pub(super) fn outline(model: &Model) -> String {
    let has_pot_outside = model.slot().is_some_and(|slot| slot.jackpots.iter().any(|jackpot| jackpot.outside_cap));
    let but = if has_pot_outside { ", not counting jackpots outside the cap" } else { "" };
    let cap = model
        .max_win()
        .map_or(String::new(), |cap| format!(" A round pays at most {} bets{but}.", plain(cap.to_f64())));
    let game = match &model.game {
        Game::Slot(slot) if slot.is_custom() => {
            "A game that is played by its own code, which the hash above doesn't cover.".into()
        }
        Game::Slot(slot) => slot_outline(slot),
        Game::Instant(game) => super::instant::outline(game),
    };
    let rounding =
        model.round_win().map_or(String::new(), |rounding| format!(" A round's win is rounded {rounding} bets."));
    let own_cap = |(slot, (name, ..)): (&Option<Slot>, (&str, _, _))| {
        let cap = slot.as_ref()?.max_win.filter(|&cap| Some(cap) != model.max_win())?;
        Some(format!(" In mode {name}, a round pays at most {} bets.", plain(cap.to_f64())))
    };
    game + &cap + &rounding + &model.mode_slots.iter().zip(model.modes()).filter_map(own_cap).collect::<String>()
}

/// Returns the model's own name for each thing that is shown under another, since its files and the JSON use those.
pub(super) fn display_names(model: &Model) -> Table {
    let kinds = [("symbol", &model.names.symbols), ("stage", &model.names.stages), ("mode", &model.names.modes)];
    let rows = kinds
        .into_iter()
        .flat_map(|(kind, names)| names.iter().map(move |(own, shown)| vec![shown.into(), kind.into(), own.into()]));
    Table::new("Names in the model", &["Shown as", "Kind", "In the model"], rows).folded()
}

fn slot_outline(slot: &Slot) -> String {
    let (least, most) =
        (slot.grid.sure_rows.iter().min(), (0..slot.grid.reels()).map(|reel| slot.grid.most_rows(reel)).max());
    let (least, most) = (least.copied().unwrap_or(0), most.unwrap_or(0));
    let rows = if least != most {
        format!("{least} to {most} rows")
    } else if most == 1 {
        "1 row".into()
    } else {
        format!("{most} rows")
    };
    let mut pays: Vec<String> = Vec::new();
    for rule in &slot.win_rules {
        let shape = match &rule.shape {
            Shape::Lines { lines, .. } if lines.len() == 1 => "on one line".into(),
            Shape::Lines { lines, .. } => format!("on {} lines", lines.len()),
            Shape::Ways { .. } => "by ways".into(),
            Shape::Anywhere => "for symbols anywhere".into(),
            Shape::Cluster => "for clusters".into(),
        };
        pays.extend((!pays.contains(&shape)).then_some(shape));
    }
    let says_so = |stage: &Stage| stage.name.to_lowercase().contains("hold and win");
    let stages = slot.stages.iter().map(|stage| match &stage.kind {
        _ if says_so(stage) => stage.name.clone(),
        _ if stage.jackpot.is_some() => format!("{} (progressive jackpot)", stage.name),
        StageKind::Hold(_) => format!("{} (hold and win)", stage.name),
        StageKind::Spin(spin) if spin.cascade.is_some() => format!("{} (cascades)", stage.name),
        StageKind::Spin(_) => stage.name.clone(),
    });
    let pays = if pays.is_empty() { String::new() } else { format!(", paying {}", pays.join(" and ")) };
    let stages = stages.collect::<Vec<_>>().join(", ");
    format!(
        "A slot of {} reels and {rows}{pays}. A bet is {} credit{}. Stages: {stages}.",
        slot.grid.reels(),
        plain(slot.bet.to_f64()),
        if slot.bet == Ratio::ONE { "" } else { "s" }
    )
}

/// Returns the paytables with the combos, the tables of values, and the paylines.
pub(super) fn pays(slot: &Slot) -> [Vec<Block>; 3] {
    let (mut blocks, mut values, mut paylines) = (Vec::new(), Vec::new(), Vec::new());
    for (index, rule) in slot.win_rules.iter().enumerate() {
        let unit = if rule.unit.is_zero() {
            "which pays no money"
        } else if rule.in_bets {
            "in bets"
        } else {
            "in credits"
        };
        let title = format!("{}, {unit}", rule.name);
        let mut counts: Vec<u32> =
            rule.pays.iter().flat_map(|(_, steps)| steps.0.iter().map(|&(count, _)| count)).collect();
        counts.sort_unstable();
        counts.dedup();
        let columns: Vec<String> = led_by("Symbol", counts.iter().map(|count| format!("From {count}")));
        let rows = rule.pays.iter().map(|(symbol, steps)| {
            led_by(slot.name(*symbol), counts.iter().map(|&count| steps.at(count).copied().map_or(Cell::Empty, number)))
        });
        let wilds = super::words::wilds(slot, rule);
        let earlier = || slot.win_rules[..index].iter();
        blocks.push(
            match earlier().find(|other| (&other.pays, other.unit) == (&rule.pays, rule.unit) && !rule.pays.is_empty())
            {
                Some(other) => Block::Text(format!("{} has the paytable of {}.{wilds}", rule.name, other.name)),
                None => Table::new(format!("Paytable of {title}"), &columns, rows).note(wilds.trim()).block(),
            },
        );
        let combos = slot.combinations(index).filter(|(combination, _)| matches!(combination.winner, Winner::Combo(_)));
        let combos = combos.map(|(combination, pay)| vec![slot.combination_name(combination).into(), number(pay)]);
        blocks.push(
            Table::new(format!("Combos of {title}"), &["Line", "Pay"], combos)
                .note(super::words::wilds(slot, rule).trim())
                .block(),
        );
        if let Shape::Lines { lines, .. } = &rule.shape
            && earlier().all(|other| other.lines() != rule.lines())
        {
            let sharing = slot.win_rules.iter().filter(|other| other.lines() == rule.lines()).map(|other| &*other.name);
            let grid = slot.stages.iter().find(|stage| stage.as_spin().is_some_and(|spin| spin.wins.contains(&index)));
            paylines.extend([
                Block::Heading(format!("Paylines of {}", Vec::from_iter(sharing).join(" and "))),
                Block::Paylines(grid.map_or(&slot.grid, |stage| &stage.grid).sure_rows.clone(), lines.clone()),
            ]);
        }
    }
    for (id, table) in slot.tables.iter().enumerate() {
        let symbols = (0..slot.symbols.len() as Symbol)
            .filter(|&symbol| slot.tables_of(symbol).any(|of_symbol| of_symbol == id))
            .map(|symbol| slot.name(symbol));
        let vars = slot
            .stages
            .iter()
            .flat_map(|stage| stage.drawn().filter(|draw| draw.1 == id).map(|draw| &*stage.var_names[draw.0]));
        let mut users: Vec<&str> = symbols.chain(vars).collect();
        users.dedup();
        let rows = table.possible().enumerate().map(|(at, (value, weight))| {
            let label = value.label.map_or(Cell::Empty, |label| (&slot.labels[usize::from(label)]).into());
            let [weight, chance] = match table.weights.formulas().get(at) {
                Some(formula) => [(&formula.text).into(), "varies".into()],
                None => {
                    [Cell::count(weight), Cell::Number(weight as f64 / table.weights.total() as f64, Style::Percent(4))]
                }
            };
            let symbol = || slot.name(value.amount.floor() as Symbol).into();
            vec![if slot.symbol_tables.contains(&id) { symbol() } else { number(value.amount) }, label, weight, chance]
        });
        let title = format!("Values of {}", users.join(", "));
        values.push(Table::new(title, &["Value", "Label", "Weight", "Chance"], rows).block());
    }
    [blocks, values, paylines]
}

/// Returns the cycle of a stage that spins one set of independent strips on a fixed grid, or `None` for any other.
pub(super) fn cycle(slot: &Slot, stage: &str) -> Option<f64> {
    let stage = slot.stages.iter().find(|known| known.name == stage).filter(|stage| stage.grid.is_fixed())?;
    let set = Some(&slot.reel_sets[*stage.as_spin()?.reels.only()?]).filter(|set| set.is_simple())?;
    set.reels
        .iter()
        .map(|reel| if let Reel::Strip(strip) = reel { Some(strip.weights.total() as f64) } else { None })
        .product()
}

/// Describes a set's linked reels and its top reel. Each sentence starts with a space.
fn overlays(slot: &Slot, set: &ReelSet) -> String {
    let numbers = |reels: &[usize]| reels.iter().map(|reel| (reel + 1).to_string()).collect::<Vec<_>>().join(", ");
    let linked = set.linked.iter().map(|reels| format!(" Reels {} share one stop.", numbers(reels)));
    let top = set.top.iter().map(|top| {
        let strip: Vec<&str> = top.strip.symbols.iter().map(|&symbol| slot.name(symbol)).collect();
        format!(" The top reel lies over reels {}, and refills from the first of those. In that direction its strip is: {}.", numbers(&top.over), strip.join(" "))
    });
    linked.chain(top).collect()
}

/// Returns the symbol counts and the strips of each reel set.
pub(super) fn reels(slot: &Slot) -> Vec<Block> {
    let of_set = |set: &ReelSet| {
        let reels: Vec<Vec<_>> = set.reels.iter().map(|reel| reel.weighted().collect()).collect();
        let columns = |first: &str| led_by(first, (1..=reels.len()).map(|reel| format!("Reel {reel}")));
        let are_strips = set.reels.iter().all(|reel| matches!(reel, Reel::Strip(_)));
        let sums = |counts: &dyn Fn(Symbol) -> bool| -> Vec<u64> {
            reels.iter().map(|reel| reel.iter().filter(|stop| counts(stop.0)).map(|stop| stop.1).sum()).collect()
        };
        let lengths = Vec::from_iter(reels.iter().map(|reel| reel.len() as u64));
        let stops = (are_strips && lengths != sums(&|_| true)).then_some(("Stops", lengths));
        let rows = slot.symbols.iter().zip(0..).map(|(name, symbol)| (name.as_str(), sums(&|shown| shown == symbol)));
        let rows = rows.chain([("All", sums(&|_| true))]).chain(stops);
        let rows = rows.filter(|(_, counts)| counts.iter().any(|&count| count > 0));
        let rows = rows.map(|(name, counts)| led_by(name, counts.into_iter().map(Cell::count)));
        let leaders = sums(&|_| true).into_iter().enumerate().filter(|&(reel, _)| set.leader(reel) == reel);
        let cycle = leaders
            .map(|(_, total)| total as f64)
            .chain(set.top.iter().map(|top| top.strip.symbols.len() as f64))
            .product();
        let note = if are_strips {
            format!("Stops count by their weight. The cycle is {}.", plain(cycle))
        } else {
            "A reel without a strip draws each cell by these weights.".into()
        } + &overlays(slot, set);

        let sources = set.reels.iter().zip(&reels);
        let strips =
            Vec::from_iter(sources.map(|(reel, stops)| if let Reel::Strip(_) = reel { &stops[..] } else { &[] }));
        let stop = |&(symbol, weight): &(Symbol, u64)| {
            if weight == 1 { slot.name(symbol).into() } else { format!("{} ({weight})", slot.name(symbol)).into() }
        };
        let stops = (0..strips.iter().map(|strip| strip.len()).max().unwrap_or(0))
            .map(|at| led_by(Cell::count(at + 1), strips.iter().map(|strip| strip.get(at).map_or(Cell::Empty, stop))));
        let counts = Table::new(format!("Symbols on {}", set.name), &columns("Symbol"), rows).note(note);
        let strips = Table::new(format!("Strips of {}", set.name), &columns("Stop"), stops);
        [counts.block(), strips.note("A weight other than 1 is in brackets.").folded().block()]
    };
    slot.reel_sets.iter().filter(|set| !set.reels.is_empty()).flat_map(of_set).collect()
}

/// Shows the counts on every reel, and whatever else was imported from a file, so that a misreading would be seen.
pub(super) fn as_read(model: &Model) -> Vec<Block> {
    let Some(slot) = model.slot().filter(|slot| !slot.is_custom()) else { return Vec::new() };
    let is_imported = |kind: &str| model.imported.iter().any(|imported| imported.0 == kind);
    let [paytables, values, _] = pays(slot);
    let tables = [("pays", paytables), ("table", values)].into_iter().filter(|(kind, _)| is_imported(kind));
    let lines =
        slot.win_rules.iter().filter(|rule| model.imported.contains(&("lines", rule.name.clone()))).map(|rule| {
            let rows = |line: &Vec<u8>| line.iter().map(|row| (row + 1).to_string()).collect::<Vec<_>>().join("-");
            let lines: Vec<String> = rule.lines().unwrap_or_default().iter().map(rows).collect();
            Block::Text(format!("The {} paylines of {}: {}", lines.len(), rule.name, lines.join(" ")))
        });
    reels(slot).into_iter().chain(tables.flat_map(|(_, blocks)| blocks)).chain(lines).collect()
}
