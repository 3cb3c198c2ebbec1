//! A win rule as sentences.

use super::phrases::{counted, listed};
use parsheet_model::{Combine, Direction, Shape, Slot, WildMultiplier, WinRule};

fn combined(how: Combine) -> &'static str {
    match how {
        Combine::Product => "multiply each other",
        Combine::Sum => "add up",
        Combine::Max => "count as the largest",
    }
}

pub(super) fn win_rule(slot: &Slot, rule: &WinRule) -> String {
    let from = match rule.direction() {
        Some(Direction::Right) => "from the right",
        Some(Direction::Both) => "from the left and from the right",
        Some(Direction::Any) => "from any reel",
        _ => "from the left",
    };
    let mut words = format!(
        "{} pays {}.",
        rule.name,
        match &rule.shape {
            Shape::Lines { lines, .. } if rule.pays.is_empty() =>
                format!("the best combo on each of {}", counted(lines.len(), "line")),
            Shape::Lines { lines, combos, .. } => format!(
                "the best run {from}{} on each of {}",
                if combos.is_empty() { "" } else { ", or combo," },
                counted(lines.len(), "line")
            ),
            Shape::Ways { .. } => format!("every way to take one cell of a symbol from each reel of a run {from}"),
            Shape::Anywhere => "by how many of a symbol show anywhere".into(),
            Shape::Cluster => "each group of a symbol whose cells touch by their sides".into(),
        }
    );
    words.extend(rule.unit.is_zero().then_some(" Its wins count, but are worth no money."));
    words += &wilds(slot, rule);
    words += &departures(slot, rule);
    if rule.wilds.iter().any(|wild| wild.multiplier.is_some()) || !rule.options.multipliers.is_empty() {
        words += &format!(" The multipliers in one win {}.", combined(rule.wild_multipliers));
    }
    words.extend(rule.marks.map(|how| format!(" Marks above 1 under a win multiply it, and {}.", combined(how))));
    words.extend((!rule.multiplied).then_some(" A stage's multiplier skips it."));
    words
}

/// Returns a sentence on each of the rule's wilds. Each sentence starts with a space.
pub(in crate::pages) fn wilds(slot: &Slot, rule: &WinRule) -> String {
    let sentences = rule.wilds.iter().map(|wild| {
        let except = if wild.except.is_empty() {
            String::new()
        } else {
            format!(", but not for {}", listed(wild.except.iter().map(|&symbol| slot.name(symbol)), "or"))
        };
        let multiplier = match wild.multiplier {
            Some(WildMultiplier::Fixed(factor)) => format!(", and multiplies the win by {factor}"),
            Some(WildMultiplier::Value) => ", and multiplies the win by its value".into(),
            None => String::new(),
        };
        format!(" {} is wild{except}{multiplier}.", slot.name(wild.symbol))
    });
    sentences.collect()
}

/// Returns a sentence on each way in which the rule departs from the usual reading. Each starts with a space.
fn departures(slot: &Slot, rule: &WinRule) -> String {
    let options = &rule.options;
    let flags = [
        (options.pays_better_side, " Only the side that pays more is paid, and the left one if they tie."),
        (
            options.pays_first_symbol,
            " A line is paid for its first symbol that isn't wild, even if the wilds before it would pay more.",
        ),
        (options.ties_to_shorter, " Of two runs that pay the same, the shorter is paid."),
        (options.wilds_need_no_symbol, " Wilds alone win as any symbol that they stand for, with their multipliers."),
        (options.multiplies_whole_win, " The multipliers in a symbol's ways apply once, to all of those ways."),
    ];
    let mut words: String = flags.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect();
    let place = if rule.lines().is_some() {
        "on a line multiplies that line's win"
    } else {
        "on the board multiplies every win"
    };
    for &(symbol, multiplier) in &options.multipliers {
        let factor =
            if let WildMultiplier::Fixed(factor) = multiplier { factor.to_string() } else { "its value".into() };
        words += &format!(" {} anywhere {place} by {factor}.", slot.name(symbol));
    }
    for (_, number) in rule.combos().iter().zip(1..).filter(|(combo, _)| !combo.multiplied) {
        words += &format!(" Wilds don't multiply combo {number}.");
    }
    words
}
