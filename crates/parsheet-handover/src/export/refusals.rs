//! What the platform can't hold, each with its smallest mend.

use parsheet_analysis::usage;
use parsheet_load::Model;
use parsheet_model::{Diagnostic, Fault, Mode, Ratio, Slot, Span};

fn refusal(model: &Model, mode: usize, span: Span, cause: &str, mend: &str) -> Fault {
    Diagnostic::error(span, format!("mode `{}` can't be exported: {cause}", model.mode(mode).0)).help(mend).into()
}

/// Refuses a mode whose rules the platform has no place for.
pub(super) fn of_rules(model: &Model, index: usize) -> Result<(), Fault> {
    let (name, span, _) = model.mode(index);
    let refuse = |span: Span, cause: &str, mend: &str| Err(refusal(model, index, span, cause, mend));
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter)) {
        return refuse(span, "its name goes into the names of files", "use only letters, digits, `_`, `-` and `.`");
    }
    let Some((slot, mode)) = model.slot_of(index).map(|slot| (slot, &slot.modes[index])) else { return Ok(()) };
    let mut stages = slot.stages_of(mode).into_iter().map(|id| &slot.stages[id]);
    if slot.carries_state(mode) {
        let mend = "make the meter or the jackpot a fixed chance of a fixed prize in each round";
        refuse(span, "its rounds depend on those before them, and the platform keeps no state", mend)
    } else if let Some(adds) =
        stages.find_map(|stage| stage.retrigger().filter(|_| stage.max_spins.is_none() && slot.max_win.is_none()))
    {
        refuse(
            adds.span,
            "its win is unbounded, since spins can be added without limit",
            "set `max_win` on the game, or `max_spins` on the stage",
        )
    } else {
        Ok(())
    }
}

/// Makes the error for a round that has staked more than its cost.
pub(super) fn staked_more(slot: &Slot, mode: &Mode) -> Fault {
    let span = slot
        .stages_of(mode)
        .into_iter()
        .flat_map(|id| slot.stages[id].rules())
        .find_map(|rule| rule.stake())
        .map(|stake| stake.span);
    let others: Vec<&str> = slot
        .strategies
        .iter()
        .enumerate()
        .filter(|(at, _)| *at != slot.strategy)
        .map(|(_, name)| name.as_str())
        .collect();
    let mend = match others.is_empty() {
        true => "sell the extra play as a mode of its own".into(),
        false => format!("give `--strategy` with one that never stakes more; the others are `{}`", others.join("`, `")),
    };
    let message = format!(
        "mode `{}` can't be exported: it stakes more in mid-round, and the platform takes one bet for a round",
        mode.name
    );
    Diagnostic::error(span, message).help(mend).into()
}

/// Makes the error for a win that is no multiple of 0.1 bets. If only a few pays of a slot are such, it names them.
pub(super) fn off_grid(bets: f64, slot: Option<&Slot>) -> Fault {
    let is_off = |bets: Option<Ratio>| bets.and_then(|bets| bets.mul(Ratio::whole(10))?.as_whole()).is_none();
    let rows = slot.into_iter().flat_map(|slot| {
        (0..slot.win_rules.len()).flat_map(move |rule| slot.combinations(rule).map(move |row| (slot, row)))
    });
    let off = rows.filter(|(slot, (row, pay))| is_off(pay.mul(slot.win_rules[row.rule].unit)));
    let off: indexmap::IndexSet<String> =
        off.map(|(slot, (row, _))| format!("{} {}", row.count, slot.combination_name(row))).collect();
    let rounding =
        "add `round_win: {down: 1}` or `round_win: {nearest: 1}` to the model, and `tune` it back to its RTP";
    let mend = match slot.and_then(|slot| slot.bet.div(Ratio::whole(10))).filter(|_| (1..=3).contains(&off.len())) {
        Some(credits) => format!(
            "make the pay of {} a multiple of {credits} credits; or {rounding}",
            Vec::from_iter(off).join(" and of ")
        ),
        None => rounding.into(),
    };
    usage(format!("a round can win {bets} bets, and the platform holds only multiples of 0.1"), mend)
}
