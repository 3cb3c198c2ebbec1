//! The rules of a slot in plain words, made from the model.

mod phrases;
mod rules;
mod wins;

use crate::document::Block;
use parsheet_model::{
    Cascade, Entry, Grid, HoldStage, Ladder, Landing, Mode, Modifier, Ratio, Slot, SpinStage, Stage, StageKind,
};
use phrases::{Phrases, counted, listed, number};
use rules::{Sentences, weighted};
pub(super) use wins::wilds;
use wins::win_rule;

/// Returns lists of sentences on the round, the wins and each stage. `own_slots` holds, for each mode, the slot as it
/// was compiled for that mode, if the mode has reels or parameters of its own.
pub(super) fn blocks(slot: &Slot, own_slots: &[Option<Slot>]) -> Vec<Block> {
    let list = |title: String, sentences: Sentences| (!sentences.is_empty()).then_some(Block::List(title, sentences));
    let modes = slot
        .modes
        .iter()
        .enumerate()
        .map(|(at, of_mode)| (0, mode(slot, of_mode, own_slots.get(at).and_then(Option::as_ref))));
    let mut blocks = vec![list("A round".into(), round(slot).into_iter().map(|text| (0, text)).chain(modes).collect())];
    blocks.push(list("Wins".into(), slot.win_rules.iter().map(|rule| (0, win_rule(slot, rule))).collect()));
    let stages = slot.stages.iter().filter(|stage| stage.jackpot.is_none());
    blocks.extend(stages.map(|of_stage| list(of_stage.name.clone(), stage(slot, of_stage))));
    blocks.into_iter().flatten().collect()
}

fn grid(grid: &Grid) -> String {
    let heights: Vec<String> = grid.heights.iter().map(|heights| weighted(heights, u8::to_string)).collect();
    let rows = match &heights[..] {
        [first, rest @ ..] if rest.iter().all(|other| other == first) && grid.is_fixed() => {
            format!("of {}", counted(first, "row"))
        }
        _ if grid.is_fixed() => format!("of {} rows", listed(heights, "and")),
        _ => format!(
            "whose heights are drawn for each spin: {}",
            heights.iter().zip(1..).map(|(rows, reel)| format!("reel {reel}, {rows}")).collect::<Vec<_>>().join("; ")
        ),
    };
    format!("{} {rows}", counted(grid.reels(), "reel"))
}

fn round(slot: &Slot) -> Vec<String> {
    let mut sentences =
        vec![format!("A bet is {}. The board has {}.", counted(number(slot.bet), "credit"), grid(&slot.grid))];
    sentences.extend(slot.max_win.map(|cap| {
        format!("A round ends when it has won {}, and what it would win past that is cut.", counted(number(cap), "bet"))
    }));
    sentences.extend(slot.state.iter().map(|(name, value)| {
        format!("The value of {name} is kept from round to round, and is {} at a reset.", number(*value))
    }));
    sentences.extend(slot.jackpots.iter().map(|jackpot| {
        let (share, cap) = (
            jackpot.contribution.mul(Ratio::whole(100)).unwrap_or_default(),
            if jackpot.outside_cap { " It is outside the cap." } else { "" },
        );
        format!(
            "The {} jackpot starts at {}, and grows by {share}% of each round's cost.{cap}",
            slot.stages[jackpot.stage].name,
            counted(number(jackpot.seed), "bet")
        )
    }));
    sentences
}

fn mode(slot: &Slot, mode: &Mode, own: Option<&Slot>) -> String {
    let entry = |entry: &Entry| {
        let (stage, mut words) = (&slot.stages[entry.stage], slot.stages[entry.stage].name.clone());
        let phrases = Phrases { slot, stage };
        words.extend(entry.spins.map(|spins| format!(" for {}", counted(spins, "spin"))));
        let value = |var: &usize, value: Ratio| {
            if stage.symbol_vars.contains(var) { phrases.symbol(value.floor() as u8) } else { number(value) }
        };
        words.extend(
            entry.with.iter().map(|(var, with)| format!(", with {} = {}", stage.var_names[*var], value(var, *with))),
        );
        let given = entry.given.as_ref().map(|given| phrases.test(given));
        words.extend(given.map(|test| format!(", on a spin drawn from the natural ones on which {test}")));
        words
    };
    // For a mode with a slot of its own, only the sentences that differ from the usual ones are given.
    let differing = own.into_iter().flat_map(|own| {
        let of_stages = own.stages.iter().zip(&slot.stages).flat_map(|(ours, usual)| {
            let usual = stage(slot, usual);
            let new = stage(own, ours).into_iter().filter(move |sentence| !usual.contains(sentence));
            new.map(|(_, text)| format!(" In {}: {text}", ours.name))
        });
        let cap = own
            .max_win
            .filter(|_| own.max_win != slot.max_win)
            .map(|cap| format!(" Its cap is {}.", counted(number(cap), "bet")));
        let has_others = cap.is_none() || of_stages.clone().next().is_some();
        let others = has_others.then(|| " It has reels or parameters of its own.".to_owned());
        cap.into_iter().chain(others).chain(of_stages)
    });
    format!(
        "{} costs {}, and starts with {}.{}",
        mode.name,
        counted(number(mode.cost), "bet"),
        weighted(&mode.entries, entry),
        differing.collect::<String>()
    )
}

fn stage(slot: &Slot, stage: &Stage) -> Sentences {
    let phrases = Phrases { slot, stage };
    let mut facts = match &stage.kind {
        StageKind::Spin(spin) => spins(phrases, spin),
        StageKind::Hold(hold) => respins(phrases, hold),
    };
    facts.extend((stage.grid != slot.grid).then(|| format!("Its board has {}.", grid(&stage.grid))));
    facts.extend(stage.max_spins.map(|most| format!("It has at most {}.", counted(most, "spin"))));
    facts.extend(stage.min_win.map(|least| {
        format!("If it pays less than {}, it is discarded and played again.", counted(number(least), "bet"))
    }));
    let value = |var: usize| {
        if stage.symbol_vars.contains(&var) {
            phrases.symbol(stage.vars[var].floor() as u8)
        } else {
            number(stage.vars[var])
        }
    };
    let vars: Vec<String> = (slot.state.len()..stage.var_names.len())
        .map(|var| format!("{} = {}", stage.var_names[var], value(var)))
        .collect();
    facts.extend((!vars.is_empty()).then(|| format!("It starts with {}.", listed(vars, "and"))));
    let mut sentences: Sentences = facts.into_iter().map(|fact| (0, fact)).collect();
    let in_spin = stage.as_spin().into_iter().flat_map(|spin| {
        [
            ("As the reels land", &spin.on_land),
            ("When a board has paid, before its cells go", &spin.on_win),
            ("After each refill", &spin.on_drop),
            ("When the board has settled, and again after each change that this makes", &spin.on_settle),
        ]
    });
    let after = [
        (if stage.as_hold().is_some() { "After each respin" } else { "After each spin" }, &stage.each_spin),
        ("At the end", &stage.finish),
    ];
    for (when, rules) in [("At the start", &stage.start), ("Before each spin", &stage.before_spin)]
        .into_iter()
        .chain(in_spin)
        .chain(after)
    {
        sentences.extend((!rules.is_empty()).then(|| (0, format!("{when}:"))));
        phrases.rules(rules, 1, &mut sentences);
    }
    sentences
}

fn spins(phrases: Phrases, spin: &SpinStage) -> Vec<String> {
    let (slot, length) = (phrases.slot, counted(phrases.stage.spins, "spin"));
    let length = if phrases.stage.spins == 1 {
        String::new()
    } else {
        format!(" It has {length}, unless its trigger awards another number.")
    };
    if slot.is_bonus(spin) {
        return vec![format!("It has no reels, so a spin is only its rules.{length}")];
    }
    let names = |rules: &[usize]| listed(rules.iter().map(|&rule| &slot.win_rules[rule].name), "and");
    let pays = if spin.wins.is_empty() {
        String::new()
    } else {
        format!(" Wins are paid by the rule{} {}.", if spin.wins.len() > 1 { "s" } else { "" }, names(&spin.wins))
    };
    // An `if` or an `nth` that gives the reel set is the text of every weight.
    let reels = match spin.reels.weights.formulas() {
        [first, second, ..] if first.span == second.span => phrases.chosen_set(first),
        _ => weighted(&spin.reels, |&set| slot.reel_sets[set].name.clone()),
    };
    let mut facts = vec![format!("Reel set: {reels}.{pays}{length}")];
    facts.extend(spin.open.iter().map(|open| {
        format!(
            "A cell is on the board only if {}. One that opens during a spin is filled at once.",
            phrases.test(open)
        )
    }));
    facts.extend(
        (!spin.pay_first.is_empty())
            .then(|| format!("The board pays by {} as it lands, before anything changes it.", names(&spin.pay_first))),
    );
    facts.extend(spin.modifiers.iter().map(|modifier| match modifier {
        Modifier::Expand(symbol) => format!("{} fills each reel that shows it.", slot.name(*symbol)),
        Modifier::Stick(symbol) => format!("{} stays in its place for the rest of the feature.", slot.name(*symbol)),
        Modifier::Reveal { symbol, becomes } => format!(
            "Every {} of a spin turns into one symbol: {}.",
            slot.name(*symbol),
            weighted(becomes, |&symbol| slot.name(symbol).into())
        ),
    }));
    facts.extend(spin.cascade.iter().flat_map(|rules| cascade(phrases, rules, names(&rules.remove))));
    facts.extend(
        spin.multiplier.iter().map(|multiplier| format!("Wins are multiplied by {}.", phrases.amount(multiplier))),
    );
    facts.extend(
        spin.final_multiplier
            .iter()
            .map(|last| format!("On the final board, wins are multiplied by {}.", phrases.amount(last))),
    );
    facts.extend((!spin.credit_wins).then(|| "The spin's win isn't credited, but left to the rules.".into()));
    facts
}

fn cascade(phrases: Phrases, cascade: &Cascade, removing: String) -> Vec<String> {
    let mut facts = vec![format!(
        "The cells that win by {removing} go, others fall in, and the board pays again, for up to {}.",
        counted(cascade.max_drops, "refill")
    )];
    let kept = if cascade.keep_multiplier { " The next spin goes on from there." } else { "" };
    facts.extend((cascade.ladder != Ladder::flat()).then(|| match &cascade.ladder {
        Ladder::Listed(rungs) => format!(
            "Those wins are multiplied by {} in turn, and the last holds.{kept}",
            listed(rungs.iter().map(|&rung| number(rung)), "and")
        ),
        Ladder::Rising { start, step, max } => {
            format!(
                "Those wins are multiplied by {start}, and by {step} more after each refill{}.{kept}",
                max.map_or(String::new(), |max| format!(", up to {max}"))
            )
        }
    }));
    facts.extend(
        cascade
            .board_multiplier
            .iter()
            .map(|each| format!("As each board pays, its wins are multiplied by {}.", phrases.amount(each))),
    );
    if let Some(last) = &cascade.final_multiplier {
        facts.push(format!("On the final board, all of them are multiplied by {}.", phrases.amount(last)));
    }
    facts
}

fn respins(phrases: Phrases, hold: &HoldStage) -> Vec<String> {
    let held = phrases.symbols(&hold.hold, "and");
    let mut facts = vec![format!(
        "The cells of {held} on the board that led here are held. There are {}, and whatever lands is held and sets the counter back. The feature ends when that runs out or the board is full.",
        counted(hold.respins, "respin")
    )];
    let lands = |landing: &Landing| {
        let table = |index: u8| {
            weighted(&landing.tables[usize::from(index)], |entry| {
                entry.map_or("nothing".into(), |symbol| phrases.symbol(symbol))
            })
        };
        let grid = &phrases.stage.grid;
        let of_reel = |reel: usize| {
            let mut rows: Vec<u8> = landing.of_cell[reel][..grid.most_rows(reel).into()].into();
            rows.truncate(if rows.iter().all(|&row| row == rows[0]) { 1 } else { rows.len() });
            format!(
                "on reel {}, {}",
                reel + 1,
                rows.into_iter().map(table).collect::<Vec<_>>().join(", and in the next row ")
            )
        };
        if landing.tables.len() == 1 { table(0) } else { (0..grid.reels()).map(of_reel).collect::<Vec<_>>().join("; ") }
    };
    facts.extend(hold.lands.0.iter().map(|(from, landing)| match hold.lands.0.len() {
        1 => format!("Each empty cell draws {}.", lands(landing)),
        _ => format!("From {} held, each empty cell draws {}.", counted(from, "cell"), lands(landing)),
    }));
    facts.extend((!hold.passing.is_empty()).then(|| {
        format!("But {} stays for one respin only, and leaves the counter alone.", phrases.symbols(&hold.passing, "or"))
    }));
    facts.extend(hold.open.iter().map(|open| format!("A cell is in play only if {}.", phrases.test(open))));
    facts
}
