//! Pre-computed outcomes in Stake Engine's format: real rounds, weighted so that the table is the designed game.
//!
//! `sample.rs` chooses the rounds, `events.rs` turns each into a book, and `weights.rs` calibrates their weights.

mod book;
mod events;
mod sample;
mod weights;

use crate::mode_setup::set_up_mode;
use crate::tape::Recorder;
use indexmap::IndexMap;
use parsheet_analysis::{Engines, Identity, fill_from};
use parsheet_load::{Draft, IndexedMode, read_index, unwritable};
use parsheet_model::{Fault, Slot};
use parsheet_stats::{Figure, ModeFigures};
use sample::BookSampler;
use serde::Serialize;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// The table's RTP may differ from the model's by this much.
const RTP_WITHIN: f64 = 1e-7;
/// Each of the table's chances may differ from the model's by this share of it.
const CHANCES_WITHIN: f64 = 0.01;

/// A summary of the folder that was exported.
#[derive(Clone, Debug, Serialize)]
pub struct Export {
    #[serde(flatten)]
    pub identity: Identity,
    pub folder: PathBuf,
    pub modes: IndexMap<String, ExportedMode>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExportedMode {
    pub rounds: usize,
    /// Whether every figure is as near as is promised.
    pub matches: bool,
    pub figures: Vec<Matched>,
    pub notes: Vec<String>,
}

/// One figure, as the model has it and as the exported table has it.
#[derive(Clone, Debug, Serialize)]
pub struct Matched {
    pub figure: String,
    pub model: Figure,
    pub table: f64,
}

fn refuse_what_it_cannot_hold(slot: &Slot, mode: &parsheet_model::Mode) -> Result<(), Fault> {
    let stages = || slot.stages_of(mode).into_iter().map(|id| &slot.stages[id]);
    let refusal = |span, cause: &str, mend: &str| {
        Err(parsheet_model::Diagnostic::error(span, format!("mode `{}` can't be exported: {cause}", mode.name))
            .help(mend)
            .into())
    };
    if slot.carries_state(mode) {
        refusal(
            mode.span,
            "its rounds depend on those before them, and the platform keeps no state",
            "make the meter or the jackpot a fixed chance of a fixed prize in each round",
        )
    } else if let Some(stake) = stages().flat_map(|stage| stage.rules()).find_map(|rule| rule.stake()) {
        refusal(
            stake.span,
            "it stakes more in mid-round, and the platform takes one bet for a round",
            "sell the extra play as a mode of its own",
        )
    } else if let Some((_, span)) = stages().flat_map(|stage| stage.rules()).find_map(|rule| rule.choices().next()) {
        refusal(
            span,
            "the player chooses in mid-round, and the platform's rounds are fixed when they start",
            "make each option a mode of its own, or draw it at random",
        )
    } else if let Some(adds) =
        stages().filter(|stage| stage.max_spins.is_none() && slot.max_win.is_none()).find_map(|stage| stage.retrigger())
    {
        refusal(
            adds.span,
            "its win is unbounded, since spins can be added without limit",
            "set `max_win` on the game, or `max_spins` on the stage",
        )
    } else if !mode.name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)) {
        refusal(mode.span, "its name goes into the names of files", "use only letters, digits, `_` and `-`")
    } else {
        Ok(())
    }
}

/// Returns the model's figures beside the table's, and whether all are near enough. Each row is a win in hundredths of
/// the bet, with its weight.
fn compare(figures: &ModeFigures, cap: Option<f64>, rows: &[(u64, u64)]) -> (Vec<Matched>, bool) {
    let total = rows.iter().map(|row| u128::from(row.1)).sum::<u128>() as f64;
    let share = |such: &dyn Fn(f64) -> bool| {
        rows.iter().filter(|row| such(row.0 as f64 / 100.0)).map(|row| u128::from(row.1)).sum::<u128>() as f64 / total
    };
    let rtp = rows.iter().map(|row| u128::from(row.0) * u128::from(row.1)).sum::<u128>() as f64
        / total
        / 100.0
        / figures.cost.unwrap_or(1.0);
    let mut all = vec![
        ("RTP".into(), figures.rtp.clone(), rtp),
        ("Hit rate".into(), figures.hit_rate.clone(), share(&|win| win > 0.0)),
    ];
    all.extend(cap.map(|cap| ("The cap".into(), figures.cap_probability.clone(), share(&|win| win >= cap))));
    for band in figures.bands.iter().skip(1) {
        let name = band.to.map_or(format!("{} or more", band.from), |to| format!("{} to {to}", band.from));
        all.push((
            format!("Wins of {name}"),
            Some(band.probability.clone()),
            share(&|win| win > 0.0 && win >= band.from && band.to.is_none_or(|to| win < to)),
        ));
    }
    let matched: Vec<Matched> =
        all.into_iter().filter_map(|(figure, model, table)| Some(Matched { figure, model: model?, table })).collect();
    let is_near = |(place, row): (usize, &Matched)| {
        let gap = (row.table - row.model.value).abs();
        // A chance that is too small for the weights gets the least that they can give, and one that no simulation saw
        // can't be judged.
        let is_open = row.model.value < 1e3 / weights::TOTAL as f64
            && (row.model.is_simulated() || gap < 1e3 / weights::TOTAL as f64);
        if place == 0 {
            gap <= RTP_WITHIN
        } else {
            gap <= CHANCES_WITHIN * row.model.value + row.model.error() || is_open
        }
    };
    let matches = matched.iter().enumerate().all(is_near);
    (matched, matches)
}

/// Exports `rows` rounds of each mode. No file takes its place until all are complete, and `index.json` is the
/// last.
pub fn export(engines: &mut Engines, modes: &[usize], rows: usize, folder: &Path) -> Result<Export, Fault> {
    let is_left_out =
        |name: &str| engines.select(Some(name)).is_ok_and(|named| named.iter().any(|mode| !modes.contains(mode)));
    if let Some(kept) = read_index(folder).unwrap_or_default().into_iter().find(|mode| is_left_out(&mode.name)) {
        return Err(parsheet_analysis::usage(
            format!("{} holds the mode `{}`, which its new index would drop", folder.display(), kept.name),
            "export every mode, or choose another folder",
        ));
    }
    for &mode in modes {
        let setup = set_up_mode(engines, mode, "exported")?;
        refuse_what_it_cannot_hold(setup.slot, &setup.slot.modes[mode])?;
        // A win that is no multiple of 0.1 bets mostly shows at once, which spares the wait for the figures.
        let mut recorder = Recorder::new(&setup, setup.rng(6, 0));
        (0..1_000).try_for_each(|_| {
            recorder.record(|| ()).and_then(|()| sample::payout(&setup, recorder.round()).map(drop))
        })?;
    }
    let mut all = engines.exact_figures(modes, parsheet_exact::Wanted::Everything)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        let wins = figures.distribution.iter().flat_map(|wins| wins.atoms.iter().map(|atom| wins.bets(atom.0)));
        if let Some((win, slot)) = wins
            .into_iter()
            .find(|win| (10.0 * win - (10.0 * win).round()).abs() > 1e-6)
            .zip(engines.model.slot_of(mode))
        {
            return Err(sample::off_grid(win, slot));
        }
    }
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    let (mut drafts, mut index, mut exported) = (Vec::new(), Vec::new(), IndexMap::new());
    for (&mode, mut figures) in modes.iter().zip(all).take_while(|_| !engines.settings.control.is_cancelled()) {
        let (setup, name) = (set_up_mode(engines, mode, "exported")?, engines.name(mode));
        let is_loose = |band: &parsheet_stats::Band| band.probability.error() > 0.2 * band.probability.value + 1e-14;
        figures.bands.retain({
            let is_sharp = !figures.bands.iter().any(is_loose);
            move |_| is_sharp
        });
        if parsheet_analysis::has_gaps(&figures) {
            fill_from(
                engines,
                mode,
                &mut figures,
                &engines.tally(mode, engines.rounds_for(mode, parsheet_analysis::MAIN_SPINS))?,
            );
        }
        let entry = IndexedMode {
            name: name.into(),
            cost: setup.mode.cost.to_f64(),
            events: format!("books_{name}.jsonl.zst"),
            weights: format!("lookUpTable_{name}_0.csv"),
        };
        let (mut sampler, is_whole) =
            BookSampler::new(&setup, &figures, Draft::new(&folder.join(&entry.events))?).sample(&figures, rows)?;
        let Some(rtp) = figures.rtp.as_ref() else { break };
        if setup.control.is_cancelled() {
            break;
        }
        let weights = weights::calibrated(&sampler.rows, &sampler.strata, 100.0 * rtp.value * entry.cost);
        let weighted: Vec<(u64, u64)> = sampler.rows.iter().map(|row| row.0).zip(weights).collect();
        let mut lookup = String::new();
        weighted.iter().zip(1..).for_each(|((payout, weight), id)| _ = writeln!(lookup, "{id},{weight},{payout}"));
        let (matched, matches) = compare(&figures, setup.slot.max_win.map(|cap| cap.to_f64()), &weighted);
        let mut notes = std::mem::take(&mut sampler.notes);
        notes.extend(rtp.is_simulated().then(|| {
            "The model has no exact RTP, so the table has the simulated one, which may be off by its error.".into()
        }));
        exported.insert(
            name.to_owned(),
            ExportedMode { rounds: weighted.len(), matches: matches && is_whole, figures: matched, notes },
        );
        drafts.extend([sampler.into_books(), Draft::of(&folder.join(&entry.weights), lookup.as_bytes())?]);
        index.push(entry);
    }
    if !engines.settings.control.is_cancelled() {
        let (path, text) = (folder.join("index.json"), format!("{:#}\n", serde_json::json!({"modes": index})));
        let last = Draft::of(&path, text.as_bytes())?;
        // An earlier index must not vouch for a mix of old files and new ones.
        path.exists().then(|| Draft::of(&path, b"")?.publish()).transpose()?;
        Draft::publish_all(drafts).and_then(|()| last.publish())?;
    }
    Ok(Export { identity: engines.identity(), folder: folder.into(), modes: exported })
}
