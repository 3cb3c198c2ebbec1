//! Decides where the order of entries is part of a model's meaning, and where it isn't.
//!
//! Maps are compared key by key, so those whose order matters are looked at here. Lists are compared item by item, so
//! those that are only sets are put in one order here.

use super::Difference;
use crate::Model;
use crate::read::{Node, NodeKind};
use parsheet_model::{Direction, Slot, Symbol, WinRule};

fn keys(node: Option<&Node>) -> Vec<&str> {
    node.and_then(Node::entries).unwrap_or_default().iter().filter_map(|(key, _)| key.text()).collect()
}

/// Whether two names that both lists have come in another order in the second.
fn is_reordered(before: &[&str], after: &[&str]) -> bool {
    !before.iter().filter(|name| after.contains(name)).eq(after.iter().filter(|name| before.contains(name)))
}

/// Whether an expression anywhere in the model calls this function.
fn calls(node: &Node, function: &str) -> bool {
    match &node.kind {
        NodeKind::Text(text) => text.split(function).skip(1).any(|rest| rest.trim_start().starts_with('(')),
        NodeKind::List(items) => items.iter().any(|item| calls(item, function)),
        NodeKind::Map(entries) => entries.iter().any(|(_, value)| calls(value, function)),
    }
}

/// Returns the name of the first stage, if some round starts there because its mode names no other.
fn default_stage(root: &Node) -> Option<&str> {
    let names_none = |mode: &Node| {
        let entries = mode.get("entries").and_then(Node::items).unwrap_or(std::slice::from_ref(mode));
        entries.iter().any(|entry| entry.get("play").is_none())
    };
    let modes = root.get("modes").and_then(Node::entries);
    if modes.is_none_or(|modes| modes.iter().any(|(_, mode)| names_none(mode))) {
        keys(root.get("stages")).first().copied()
    } else {
        None
    }
}

/// Adds to `found` the changes of order that can change the game.
pub(super) fn of_models(models @ [old, new]: [&Model; 2], found: &mut Vec<Difference>) {
    let roots = models.map(|model| &*model.written_out);
    let firsts = [
        ("a round starts in stage", roots.map(default_stage)),
        ("the figures are those of strategy", roots.map(|root| keys(root.get("strategies")).first().copied())),
        ("the base game is mode", models.map(|model| model.modes().get(model.base_mode()).map(|mode| mode.0))),
    ];
    for (key, names) in firsts {
        if let [Some(before), Some(after)] = names
            && before != after
        {
            found.push(Difference { key: key.into(), before: Some(before.into()), after: Some(after.into()) });
        }
    }
    of_maps(roots, &mut Vec::new(), calls(roots[1], "taken"), found);
    let Some((old, new)) = old.slot().zip(new.slot()) else { return };
    for rule in &new.win_rules {
        let Some(old_rule) = old.win_rules.iter().find(|other| other.name == rule.name) else { continue };
        let (before, after) = (paid_symbols(old, old_rule), paid_symbols(new, rule));
        let swaps_tie = |(at, &(first, _)): (usize, &(Symbol, _))| {
            rule.pays[at + 1..].iter().any(|&(second, _)| {
                is_reordered(&before, &[new.name(first), new.name(second)]) && may_tie(rule, first, second)
            })
        };
        if rule.pays.iter().enumerate().any(swaps_tie) {
            found.push(reordering(&["wins", &rule.name, "pays"], &before, &after));
        }
    }
}

fn reordering(path: &[&str], before: &[&str], after: &[&str]) -> Difference {
    Difference {
        key: format!("order of {}", path.join(".")),
        before: Some(before.join(", ")),
        after: Some(after.join(", ")),
    }
}

fn paid_symbols<'a>(slot: &'a Slot, rule: &WinRule) -> Vec<&'a str> {
    rule.pays.iter().map(|(symbol, _)| slot.name(*symbol)).collect()
}

/// Whether runs of these two symbols can tie on one line. Of two runs that are as long and pay as much, the symbol that
/// is listed first wins.
///
/// Only runs that may start on any reel can tie in that way.
fn may_tie(rule: &WinRule, one: Symbol, other: Symbol) -> bool {
    let Some(reels) = rule.lines().and_then(<[_]>::first).map(Vec::len) else { return false };
    let is_multiplied = rule.marks.is_some() || rule.wilds.iter().any(|wild| wild.multiplier.is_some());
    // Two runs can overlap only in their wilds.
    let longest = if rule.wilds.is_empty() { reels / 2 } else { reels - 1 };
    let ties_at = |count: u32| match [one, other].map(|symbol| rule.pays_of(symbol)?.at(count)) {
        [Some(one), Some(other)] => !one.is_zero() && (one == other || is_multiplied),
        _ => false,
    };
    rule.direction() == Some(Direction::Any) && (1..=longest as u32).any(ties_at)
}

/// Adds to `found` the reordered maps under `path` whose order matters.
///
/// The order matters in a strategy, which takes the first option whose test holds. It also matters where a rule takes
/// twice from one deck, if the model reads `taken`, which counts what has been taken so far.
fn of_maps<'a>([old, new]: [&'a Node; 2], path: &mut Vec<&'a str>, reads_taken: bool, found: &mut Vec<Difference>) {
    let (before, after) = (keys(Some(old)), keys(Some(new)));
    let shares_deck = || {
        let decks: Vec<&str> = new.entries().unwrap_or_default().iter().filter_map(|(_, deck)| deck.text()).collect();
        decks.iter().enumerate().any(|(at, deck)| decks[..at].contains(deck))
    };
    let order_matters = match path[..] {
        ["strategies", _, _] => true,
        ["stages", _, _, .., "take"] => reads_taken && shares_deck(),
        _ => false,
    };
    if order_matters && is_reordered(&before, &after) {
        found.push(reordering(path, &before, &after));
    }
    for name in if path.is_empty() { vec!["strategies", "stages"] } else { after } {
        if let Some((old, new)) = old.get(name).zip(new.get(name)) {
            path.push(name);
            of_maps([old, new], path, reads_taken, found);
            path.pop();
        }
    }
    for (old, new) in old.items().into_iter().flatten().zip(new.items().into_iter().flatten()) {
        of_maps([old, new], path, reads_taken, found);
    }
}

/// Gives each set in `new` the order that it has in `old`, if it has the same members in both.
pub(super) fn align_sets(old: &Node, new: &mut Node) {
    let groups_are_ordered = calls(new, "next");
    align(old, new, &[], groups_are_ordered);
}

fn align(old: &Node, new: &mut Node, path: &[&str], groups_are_ordered: bool) {
    let is_set = match path {
        ["groups", _] => !groups_are_ordered,
        ["symbols"]
        | ["wins", _, "wilds"]
        | ["wins", _, "wilds", _, "except"]
        | ["stages", _, "wins" | "pay_first" | "hold" | "passing"]
        | ["stages", _, "cascade", "remove"]
        | ["stages", _, _, .., "for" | "become" | "as"]
        | ["stages", _, _, .., "draw" | "take", _] => true,
        _ => false,
    };
    match (&old.kind, &mut new.kind) {
        (NodeKind::List(before), NodeKind::List(after)) => {
            let members = |items: &[Node]| {
                let mut names: Vec<String> =
                    items.iter().map(|item| item.text().map(String::from)).collect::<Option<_>>()?;
                names.sort();
                Some(names)
            };
            if is_set && members(before).is_some_and(|names| Some(names) == members(after)) {
                after.clone_from(before);
            }
            before.iter().zip(after).for_each(|(old, new)| align(old, new, path, groups_are_ordered));
        }
        (NodeKind::Map(_), NodeKind::Map(after)) => {
            for (key, value) in after {
                if let Some((name, before)) = key.text().and_then(|name| Some((name, old.get(name)?))) {
                    align(before, value, &[path, &[name]].concat(), groups_are_ordered);
                }
            }
        }
        _ => {}
    }
}
