//! Pre-computed outcomes in Stake Engine's format: real rounds, weighted so that the table is the designed game.
//!
//! For a slot, `sample.rs` chooses the rounds, `events.rs` turns each into a book, and `weights.rs` calibrates their
//! weights. `instant.rs` does all of that for an instant game. `rows.rs` writes the files, and `compare.rs` holds the table
//! against the model.

mod book;
mod compare;
mod events;
mod features;
mod instant;
mod refusals;
mod rows;
mod sample;
mod signed_off;
mod weights;

use crate::instant::InstantSetup;
use crate::mode_setup::set_up_mode;
use crate::tape::Recorder;
use compare::{Matched, compare};
use features::Feature;
use indexmap::IndexMap;
use parsheet_analysis::{Engines, Identity, fill_main_figures, usage};
use parsheet_load::{Draft, IndexedMode, read_index, unwritable};
use parsheet_model::{Fault, Ratio};
use parsheet_stats::{Figure, ModeFigures};
use rows::Rows;
use sample::BookSampler;
use serde::Serialize;
use signed_off::{StoredAnalysis, rtp_to_pay};
use std::path::{Path, PathBuf};

/// The rows of a slot's mode, and of an instant game's, by default. The second has few different rounds, and exact odds.
const USUAL_ROWS: [usize; 2] = [100_000, 2_000];
/// An estimated RTP that nobody has signed off is warned of if its standard error is above this.
const PRECISE: f64 = 2.5e-5;

/// What is asked of an export.
#[derive(Clone, Debug, Default)]
pub struct ExportTerms {
    pub rows: Option<usize>,
    /// The RTPs that were signed off, each with its mode. One without a mode is for all the others.
    pub rtps: Vec<(Option<String>, f64)>,
    /// The file of an analysis that was signed off.
    pub analysis: Option<PathBuf>,
}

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
    /// Where the table's RTP comes from: `exact`, `signed_off`, or the export's own `estimate`.
    pub rtp_source: &'static str,
    pub figures: Vec<Matched>,
    /// The bands and features that the game has, and the table lacks.
    pub not_found: Vec<String>,
    pub notes: Vec<String>,
}

/// Refuses a mode that the platform can't hold, as far as that shows at once.
fn try_out(engines: &Engines, mode: usize) -> Result<(), Fault> {
    refusals::of_rules(engines.model, mode)?;
    if let Some(setup) = InstantSetup::of(engines, mode) {
        let off_grid = setup.cases()?.into_iter().find(|case| instant::payout(case).is_none());
        return off_grid.map_or(Ok(()), |case| Err(refusals::off_grid(case.win.to_f64().value(), None)));
    }
    let setup = set_up_mode(engines, mode, "exported")?;
    let mut recorder = Recorder::new(&setup, setup.rng(6, 0));
    (0..1_000)
        .try_for_each(|_| recorder.record(|| ()).and_then(|()| sample::payout(&setup, recorder.round()).map(drop)))
}

/// Completes the figures that a mode's table is to have, and says where its RTP comes from.
fn complete(
    engines: &Engines,
    mode: usize,
    figures: &mut ModeFigures,
    terms: &ExportTerms,
    stored: Option<&StoredAnalysis>,
) -> Result<&'static str, Fault> {
    let name = engines.name(mode);
    let mut wins = figures.distribution.iter().flat_map(|wins| wins.atoms.iter().map(|atom| wins.bets(atom.0)));
    if let Some(win) = wins.find(|win| (10.0 * win - (10.0 * win).round()).abs() > 1e-6) {
        return Err(refusals::off_grid(win, engines.model.slot_of(mode)));
    }
    if figures.bands.iter().any(|band| band.probability.error() > 0.2 * band.probability.value + 1e-14) {
        figures.bands.clear();
    }
    fill_main_figures(engines, mode, figures)?;
    let given = terms
        .rtps
        .iter()
        .filter(|(of, _)| of.as_deref().is_none_or(|of| of == name))
        .max_by_key(|(of, _)| of.is_some());
    let signed = given.map(|&(_, rtp)| Ok(Figure::exact(rtp))).or(stored.map(|stored| stored.rtp(name))).transpose()?;
    let Some(own) = figures.rtp.clone() else { return Ok("estimate") };
    let source = if own.error() == 0.0 { "exact" } else { signed.as_ref().map_or("estimate", |_| "signed_off") };
    let rtp = signed.map_or(Ok(own.clone()), |signed| rtp_to_pay(name, &own, signed))?;
    stored.into_iter().for_each(|stored| stored.sharpen(name, figures));
    // A figure that was only given is no better known than the rounds that didn't contradict it.
    figures.rtp = Some(if rtp.error() == 0.0 { own.derive(rtp.value, own.error()) } else { rtp });
    Ok(source)
}

/// Writes the books and the table of one mode.
fn of_mode(
    engines: &Engines,
    mode: usize,
    figures: &ModeFigures,
    mut rows: Rows,
    (count, lookup): (usize, &str),
) -> Result<(ExportedMode, [Draft; 2]), Fault> {
    let slot = engines.model.slot_of(mode);
    let mut strata =
        weights::strata(figures, slot.map_or(engines.model.max_win(), |slot| slot.max_win).map(Ratio::to_f64));
    let features = slot.map(|slot| Feature::all(slot, figures)).unwrap_or_default();
    let (chances, notes, not_found) = if let Some(setup) = InstantSetup::of(engines, mode) {
        (instant::sample(&setup, &setup.cases()?, count, &mut rows)?, Vec::new(), Vec::new())
    } else {
        let setup = set_up_mode(engines, mode, "exported")?;
        let mut sampler = BookSampler::new(&setup, &mut strata, &features, &mut rows);
        sampler.sample(count)?;
        let BookSampler { weights, notes, not_found, .. } = sampler;
        let sampled: Vec<_> =
            rows.kinds.iter().map(|(kind, &rows)| (kind, rows as f64 * weights[kind.sample])).collect();
        (weights::calibrated(&sampled, &strata, &features, figures), notes, not_found)
    };
    let weights = rows.whole_weights(&chances);
    let matched =
        compare(figures, &strata, &features, &rows.kinds.keys().zip(weights.iter().copied()).collect::<Vec<_>>());
    let matches = matched.iter().all(|row| row.matches) && not_found.is_empty();
    Ok((
        ExportedMode { rounds: rows.count, matches, rtp_source: "", figures: matched, not_found, notes },
        rows.finish(weights, lookup)?,
    ))
}

/// Exports these modes. No file takes its place until all are complete, and `index.json` is the last.
pub fn export(engines: &mut Engines, modes: &[usize], terms: &ExportTerms, folder: &Path) -> Result<Export, Fault> {
    let is_left_out =
        |name: &str| engines.select(Some(name)).is_ok_and(|named| named.iter().any(|mode| !modes.contains(mode)));
    if let Some(kept) = read_index(folder).unwrap_or_default().into_iter().find(|mode| is_left_out(&mode.name)) {
        let cause = format!("{} holds the mode `{}`, which its new index would drop", folder.display(), kept.name);
        return Err(usage(cause, "export every mode, or choose another folder"));
    }
    terms.rtps.iter().try_for_each(|(mode, _)| engines.select(mode.as_deref()).map(drop))?;
    let stored = terms.analysis.as_ref().map(|path| StoredAnalysis::read(path, engines)).transpose()?;
    modes.iter().try_for_each(|&mode| try_out(engines, mode))?;
    let mut all = engines.exact_figures(modes, parsheet_exact::Wanted::Wins)?;
    let sources =
        modes.iter().zip(&mut all).map(|(&mode, figures)| complete(engines, mode, figures, terms, stored.as_ref()));
    let sources: Vec<&str> = sources.collect::<Result<_, _>>()?;
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    let (mut drafts, mut index, mut exported) = (Vec::new(), Vec::new(), IndexMap::new());
    let count = terms.rows.unwrap_or(USUAL_ROWS[usize::from(engines.model.slot().is_none())]);
    for ((&mode, figures), rtp_source) in
        modes.iter().zip(all).zip(sources).take_while(|_| !engines.settings.control.is_cancelled())
    {
        let name = engines.name(mode);
        let entry = IndexedMode {
            name: name.into(),
            cost: engines.cost(mode).to_f64(),
            events: format!("books_{name}.jsonl.zst"),
            weights: format!("lookUpTable_{name}_0.csv"),
        };
        let (mut table, files) =
            of_mode(engines, mode, &figures, Rows::new(folder, &entry.events)?, (count, &entry.weights))?;
        table.notes.extend(figures.rtp.filter(|rtp| rtp_source == "estimate" && rtp.error() > PRECISE).map(|rtp| {
            let [value, margin] = [rtp.value, 1.96 * rtp.error()].map(|share| 100.0 * share);
            format!("The table pays {value:.3}%, which is only this run's estimate, and may be {margin:.3} points from the game's RTP. Give the figure that was signed off, with `--rtp` or `--analysis`.")
        }));
        let slot = engines.model.slot_of(mode).filter(|slot| {
            slot.stages.iter().flat_map(|stage| stage.rules()).any(|rule| rule.choices().next().is_some())
        });
        table.notes.extend(slot.map(|slot| {
            format!(
                "The platform fixes a round when it starts, so every choice in it is made by the strategy `{}`.",
                slot.strategies[slot.strategy]
            )
        }));
        exported.insert(name.to_owned(), ExportedMode { rtp_source, ..table });
        drafts.extend(files.into_iter().map(Draft::closed).collect::<Result<Vec<_>, _>>()?);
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
