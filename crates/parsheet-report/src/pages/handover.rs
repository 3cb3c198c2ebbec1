//! What the server's team gets: rounds, test vectors, a log's verdict, an export, and a check of live play.

use super::mode::RTP;
use super::{round, titled};
use crate::document::{Block, Cell, Document, Table, Tone, led_by};
use crate::number::{Style, plain};
use parsheet_handover::{Export, FrequencyTests, HowFound, Monitoring, PlayedRounds, TableTest, Vectors, Verification};

/// Of an export with more modes than this, only those that miss a figure are shown.
const MOST_MODES: usize = 12;

fn count(number: impl TryInto<u64>) -> String {
    plain(number.try_into().unwrap_or(0) as f64)
}

/// Shows rounds step by step.
pub fn played(played: &PlayedRounds) -> Document {
    let (mut document, names) = (Document { kind: "Rounds", ..titled(&played.identity) }, &played.identity.names);
    for (number, (trace, found)) in (1..).zip(played.rounds.iter().zip(&played.found)) {
        let searched = "This round is too rare to wait for, and was found by search. It is a possible round, but perhaps an odd one of its kind.";
        let note = (*found == HowFound::BySearch).then(|| Block::Text(searched.into()));
        document.add(
            format!("Round {number}, mode {}", names.mode(trace.mode)),
            [round::block(trace, names)].into_iter().chain(note),
        );
    }
    let lacking = format!(
        "{} of {} such rounds were found. Those may be impossible, or too hard for the search; another `--seed` tries again.",
        played.rounds.len(),
        played.wanted
    );
    document.add("", ((played.rounds.len() as u64) < played.wanted).then_some(Block::Notice(Tone::Bad, lacking)));
    document
}

pub fn vectors(vectors: &Vectors) -> Document {
    let mut document = Document { kind: "Test vectors", ..titled(&vectors.identity) };
    let wrote = format!(
        "Wrote {} vectors to {}. They cover {} of {} pays, rules, stages and labels.",
        count(vectors.vectors),
        vectors.file.display(),
        vectors.covered,
        vectors.covered + vectors.uncovered.len()
    );
    let uncovered = Block::List(
        "Not covered, being impossible or too hard to find".into(),
        vectors.uncovered.iter().map(|name| (0, name.clone())).collect(),
    );
    let (caught, missed) = (vectors.mistakes_caught, &vectors.mistakes_not_caught);
    let mistakes = (caught + missed.len() > 0).then(|| {
        Block::Text(format!(
            "Of {} mistakes that a server might make, they catch {caught}. No vector can show a wrong weight, so give a long log to `verify --frequencies` too.",
            caught + missed.len()
        ))
    });
    let title = "No round was found that shows these mistakes. Each changes nothing, or needs a very rare round";
    let missed =
        (!missed.is_empty()).then(|| Block::List(title.into(), missed.iter().map(|name| (0, name.clone())).collect()));
    let blocks = [Block::Text(wrote)]
        .into_iter()
        .chain((!vectors.uncovered.is_empty()).then_some(uncovered))
        .chain(mistakes)
        .chain(missed);
    document.add("", blocks.filter(|_| !vectors.identity.interrupted));
    document
}

/// Shows the first rounds of a log that disagree with the model, the tests of its frequencies, and the verdict.
/// If it `needs_frequencies`, those tests can fail it.
pub fn verification(found: &Verification, needs_frequencies: bool) -> Document {
    let mut document = Document { kind: "Verification", ..titled(&found.identity) };
    for wrong in &found.first_disagreements {
        let title = wrong.id.iter().fold(format!("Line {}", wrong.line), |title, id| format!("{title}, round {id}"));
        document.add(
            title,
            [Block::Text(format!("It disagrees: {}.", wrong.cause)), round::block(&wrong.round, &found.identity.names)],
        );
    }
    document.add("Frequencies", found.frequencies.iter().map(frequencies));
    let unchecked = format!(
        "{} rounds could not be checked, since the log lacks their `{}`. JSON Lines can give those under `choices`, as `parsheet vectors` does.",
        count(found.unchecked),
        found.missing_choices.join("`, `")
    );
    let verdict = match (found.disagreed, found.agreed) {
        (0, 0) => Block::Notice(Tone::Bad, "No round was checked.".into()),
        (0, agreed) => Block::Notice(
            Tone::Good,
            format!("Every round that was checked agrees with the model: {} in all.", count(agreed)),
        ),
        (disagreed, agreed) => Block::Notice(
            Tone::Bad,
            format!("{} of {} rounds disagree with the model.", count(disagreed), count(disagreed + agreed)),
        ),
    };
    let shifted = (found.disagreed > found.agreed / 10 + 5).then(|| Block::Text("With so many, look at `--first-stop` and `--stake`: stops count from 1, and wins are in bets unless there is a stake.".into()));
    let unread = (!found.unread.is_empty()).then(|| {
        Block::Notice(Tone::Warning, format!("These parts of the log were not read: `{}`.", found.unread.join("`, `")))
    });
    let unchecked = (found.unchecked > 0).then_some(Block::Notice(Tone::Warning, unchecked));
    document.add(
        "Verdict",
        unchecked
            .into_iter()
            .chain(unread)
            .chain([verdict])
            .chain(shifted)
            .chain(frequency_verdict(found.frequencies.as_ref(), needs_frequencies)),
    );
    document
}

fn frequencies(tests: &FrequencyTests) -> Block {
    let bias = |share: Option<f64>| {
        share.map_or("none".into(), |share| Cell::Number(share, Style::Percent(usize::from(share < 0.1))))
    };
    let row = |test: &TableTest| {
        let counts = [
            Cell::count(test.draws),
            (&test.entry).into(),
            Cell::count(test.seen),
            Cell::Number(test.due, Style::Fixed(2)),
        ];
        let outcome = if test.is_off { "OFF".into() } else { Cell::Empty };
        led_by(
            &test.table,
            counts.into_iter().chain([bias(test.visible_bias), bias(test.visible_bias_of_rarest), outcome]),
        )
    };
    let columns = ["Table", "Draws", "Furthest off", "Seen", "Due", "Visible bias", "Of the rarest", "Outcome"];
    let note = "The visible bias is how much too likely the table's commonest entry, or its rarest, would have to be for this log to show it.";
    Table::new("How often each choice came up", &columns, tests.tables.iter().map(row)).note(note).block()
}

fn frequency_verdict(tests: Option<&FrequencyTests>, is_needed: bool) -> Vec<Block> {
    let tone = if is_needed { Tone::Bad } else { Tone::Warning };
    let Some(tests) = tests else {
        let untested = "No frequency was tested, since the log has only chosen rounds, such as vectors or books.";
        return Vec::from_iter(is_needed.then(|| Block::Notice(tone, untested.into())));
    };
    let rate = format!(
        "A correct server has a table that is off in at most {}% of logs.",
        plain(100.0 * tests.false_alarm_rate)
    );
    let off = |test: &TableTest| {
        let (seen, due, flag) = (
            count(test.seen),
            plain(test.due),
            if is_needed { "" } else { " With `--frequencies`, this fails the run." },
        );
        Block::Notice(
            tone,
            format!(
                "The odds are off in {}: {} came up {seen} times where {due} were due. {rate}{flag}",
                test.table, test.entry
            ),
        )
    };
    match tests.alarm {
        true => tests.tables.iter().filter(|test| test.is_off).map(off).collect(),
        false => vec![Block::Notice(Tone::Good, format!("The choices fit their odds in every table. {rate}"))],
    }
}

/// Shows the figures of each exported table beside the model's.
pub fn export(export: &Export) -> Document {
    let mut document = Document { kind: "Export", ..titled(&export.identity) };
    if export.identity.interrupted {
        document.add("", [Block::Text("Nothing has been written.".into())]);
        return document;
    }
    let is_long = export.modes.len() > MOST_MODES;
    for (name, mode) in export.modes.iter().filter(|(_, mode)| !is_long || !mode.matches) {
        let rows = mode.figures.iter().enumerate().filter(|(_, row)| row.table > 0.0 || row.model.value > 0.0).map(
            |(place, row)| {
                let style =
                    [Style::Percent(6), Style::Percent(6), Style::Fixed(4)].get(place).copied().unwrap_or(Style::OneIn);
                let outcome = match row.matches {
                    true => Cell::Empty,
                    false => if row.table == 0.0 { "NOT FOUND" } else { "OFF" }.into(),
                };
                vec![
                    super::names::in_trade_words(&row.figure).into(),
                    Cell::of(&row.model, style),
                    Cell::Number(row.table, style),
                    outcome,
                ]
            },
        );
        let note = if mode.rtp_source == "signed_off" { "The RTP is the one that was signed off." } else { "" };
        let table =
            Table::new(format!("{} rounds", count(mode.rounds)), &["Figure", "Model", "Table", "Outcome"], rows)
                .note(note)
                .block();
        let off: Vec<&str> = mode.figures.iter().filter(|row| !row.matches).map(|row| row.figure.as_str()).collect();
        let missed = (!mode.matches).then(|| {
            let which = if mode.not_found.is_empty() { off.join("; ") } else { format!("no round was found for: {}", mode.not_found.join("; ")) };
            Block::Notice(Tone::Bad, format!("The table is not within 1e-7 of the RTP and 1% of every other figure ({which}). More `--rounds`, or another `--seed`, may mend that."))
        });
        let notes = mode.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone()));
        document.add(format!("Mode {name}"), led_by(table, notes.chain(missed)));
    }
    let matching = export.modes.values().filter(|mode| mode.matches).count();
    document.add(
        "",
        is_long.then(|| {
            Block::Text(format!(
                "The tables of {matching} of the {} modes have the model's figures. `--json` lists them.",
                export.modes.len()
            ))
        }),
    );
    document.add(
        "",
        [Block::Text(format!("Wrote index.json, the lookup tables and the books to {}", export.folder.display()))],
    );
    document
}

/// Shows the results of live play beside what the model expects.
pub fn monitoring(live: &Monitoring) -> Document {
    let mut document = Document { kind: "Live play", ..titled(&live.identity) };
    let chance = |figure| Cell::of(figure, Style::Percent(4));
    let rows = [
        ("RTP paid", Cell::Number(live.observed_rtp, RTP)),
        ("RTP of the model", Cell::of(&live.rtp, RTP)),
        ("Regulator's band, on either side", Cell::of(&live.regulator_margin, RTP)),
        ("Chance of paying so little", chance(&live.probability_this_low)),
        ("Chance of paying so much", chance(&live.probability_this_high)),
        ("Chance of so extreme a result", chance(&live.p_value)),
    ];
    let place = if live.within_regulator_band { "inside" } else { "outside" };
    let note = format!(
        "The result is {place} the regulator's band of 1.96 × standard deviation / √rounds, which takes it to be normal. The chances are from the true distribution."
    );
    let title = format!("{} rounds, {} staked, {} won", count(live.rounds), plain(live.staked), plain(live.won));
    let seen = live.bands.iter().filter(|band| band.observed > 0 || band.expected.value >= 0.01 || band.is_off);
    let bands = seen.map(|band| {
        let (expected, outcome) =
            (Cell::of(&band.expected, Style::Fixed(2)), if band.is_off { "OFF".into() } else { Cell::Empty });
        vec![
            (&band.mode).into(),
            super::mode::range_name(band.from, band.to).into(),
            Cell::count(band.observed),
            expected,
            Cell::Number(band.p_value, Style::Plain),
            outcome,
        ]
    });
    let bands =
        Table::new("Rounds by their win", &["Mode", "Win, in bets", "Seen", "Expected", "p at most", "Outcome"], bands);
    let faults = [
        live.rtp_is_off.then_some("the RTP"),
        live.bands.iter().any(|band| band.is_off).then_some("the win bands that are marked"),
    ];
    let rate =
        format!("A correct game raises an alarm in at most {}% of such checks.", plain(100.0 * live.false_alarm_rate));
    let verdict = match live.alarm {
        true => Block::Notice(
            Tone::Bad,
            format!(
                "Chance is no good explanation for {}. {rate}",
                faults.into_iter().flatten().collect::<Vec<_>>().join(" or for ")
            ),
        ),
        false => Block::Notice(Tone::Good, format!("No alarm: chance explains this result. {rate}")),
    };
    let notes = live.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone()));
    document.add(
        "",
        [Table::of_figures(title, rows).note(note).block(), bands.block()].into_iter().chain(notes).chain([verdict]),
    );
    document
}
