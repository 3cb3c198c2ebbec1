//! Each command's result as a document. `sheet.rs` lays out the PAR sheet from the blocks that the other files make.

mod combinations;
mod design;
mod diff;
mod family;
mod first_page;
mod game;
mod handover;
pub mod headlines;
mod instant;
mod left_out;
mod limits;
mod mode;
mod modes;
mod names;
mod others;
mod player;
mod price;
mod reconciliation;
mod reference;
mod round;
mod session;
mod sheet;
mod spins;
mod stage;
mod volatility;
mod words;

pub use design::{sweep, tuning, worth};
pub use diff::{diff, since_baseline};
pub use handover::{export, monitoring, played, vectors, verification};
pub use sheet::{par_page, par_sheet, preview};

use crate::document::{Block, Cell, Document, Table, Tone};
use crate::number::{Style, plain};
use names::Renamed;
use parsheet_analysis::{Analysis, Check, Finding, Focus, Identity, ParSheet, Pricing, Session, Simulation};
use parsheet_load::Model;

/// Starts a document with the model's name, its parameters and strategy, and a notice if the run was interrupted.
fn titled(identity: &Identity) -> Document {
    let subtitle = format!(
        "parsheet {} · seed {} · stream {} · model SHA-256 {}",
        identity.version, identity.seed, identity.stream, identity.model_hash
    );
    let title =
        identity.variant.iter().fold(identity.name.clone(), |name, variant| format!("{name}, variant {variant}"));
    let mut document = Document { kind: "PAR sheet", title, subtitle, ..Document::default() };
    let parameters: Vec<String> =
        identity.parameters.iter().map(|(name, value)| format!("{name} = {}", plain(*value))).collect();
    let parameters = (!parameters.is_empty()).then(|| format!("Parameters: {}.", parameters.join(", ")));
    let terms: Vec<String> =
        parameters.into_iter().chain(identity.strategy.iter().map(|name| format!("Strategy: {name}."))).collect();
    let interrupted = Block::Notice(Tone::Warning, "The run was interrupted. These are the figures so far.".into());
    let terms = (!terms.is_empty()).then(|| Block::Text(terms.join(" ")));
    document.add("", terms.into_iter().chain(identity.interrupted.then_some(interrupted)));
    document
}

/// Returns a row for each mode, after the best and the worst setting of a family. Unless it is wanted `in_full`, a long
/// family is summed up.
fn modes_in_brief(analysis: &Analysis, in_full: bool) -> Vec<Block> {
    match &analysis.family {
        Some(settings) => {
            [family::extremes(settings)].into_iter().chain(family::tables(settings, analysis, in_full)).collect()
        }
        None => vec![mode::side_by_side(analysis).block()],
    }
}

fn finding(finding: &Finding) -> Block {
    Block::Notice(Tone::Warning, format!("{}:{}: {}; {}.", finding.file, finding.line, finding.message, finding.help))
}

/// Shows the result of `check`, except for the findings, which the caller shows as diagnostics with their source.
///
/// If `model` is given, its reels and imported tables are shown. For a variant, `of_model` is the model's own check,
/// whose left-out rows aren't shown again.
pub fn check(check: &Check, model: Option<&Model>, of_model: Option<&Check>) -> Document {
    let findings = match check.findings.len() {
        0 => "no findings".into(),
        1 => "1 finding".into(),
        count => format!("{count} findings"),
    };
    let mut document = Document {
        title: format!("{} is valid, with {findings}.", titled(&check.identity).title),
        ..Document::default()
    };
    document.add("", model.into_iter().flat_map(game::as_read));
    document.add("", left_out::blocks(&check.left_out, of_model.map_or(&[], |check| &check.left_out)));
    document.add("", limits::blocks(&check.limits.shown(&check.identity.names)).chain(limits::verdict(&check.limits)));
    document
}

/// Shows the figures of each mode. With `full`, it adds the win bands, the states and the tables of each stage.
pub fn analysis(analysis: &Analysis, full: bool) -> Document {
    let analysis = &analysis.shown(&analysis.identity.names);
    let mut document = titled(&analysis.identity);
    let is_slot = analysis.modes.values().any(|figures| !figures.stages.is_empty());
    if analysis.modes.len() > 1 {
        document.add("", modes_in_brief(analysis, full));
    }
    for (name, figures) in &analysis.modes {
        let mut blocks = Vec::new();
        if is_slot || analysis.modes.len() == 1 {
            blocks.extend(
                [mode::headlines(figures), mode::features(name, figures), mode::labels(figures)].map(Table::block),
            );
        }
        blocks.extend(player::blocks(figures));
        if full {
            blocks.extend(player::states(name, &figures.state));
            blocks.extend(analysis.family.is_none().then(|| mode::bands(figures).block()));
            for (stage, of_stage) in &figures.stages {
                let own = stage::blocks(name, stage, of_stage, &|_| None);
                blocks.extend((!own.is_empty()).then(|| Block::Heading(stage.clone())).into_iter().chain(own));
            }
        }
        document.add(format!("Mode {name}"), blocks.into_iter().chain(mode::notes(figures)));
    }
    document.add("Tables", full.then(|| reference::blocks(analysis, false)).into_iter().flatten());
    document
}

/// Shows a simulation's figures, and says whether it was a shard and whether it reached its precision.
pub fn simulation(simulation: &Simulation, full: bool) -> Document {
    let mut document = analysis(&simulation.analysis, full);
    let shard = simulation.shard.map(|(shard, shards)| {
        Block::Text(format!(
            "These figures are of shard {shard} of {shards} alone. `parsheet merge` gives those of the run."
        ))
    });
    let precision = simulation.precision.zip(simulation.converged).map(|(precision, converged)| {
        let interval = format!("RTP's 95% interval is within ± {} points", plain(100.0 * precision));
        match converged {
            true => Block::Notice(Tone::Good, format!("Every {interval}.")),
            false => Block::Notice(Tone::Bad, format!("The rounds ran out before every {interval}.")),
        }
    });
    document.add("", shard.into_iter().chain(precision));
    document
}

/// Shows the estimate of a rare event in each mode.
pub fn focus(focus: &Focus) -> Document {
    let mut document = titled(&focus.identity);
    for (name, run) in &focus.modes {
        let (figures, label) = (&run.figures, run.figures.labels.values().next());
        let chance = label.and_then(|label| label.hits.as_ref()).or(figures.max_win_probability.as_ref());
        // A jackpot outside the cap makes the largest win another event than the cap.
        let of_cap = figures.cap_probability.as_ref().filter(|&of_cap| Some(of_cap) != chance);
        let rarest = of_cap.filter(|of_cap| of_cap.value > 0.0).or(chance).filter(|chance| chance.value > 0.0);
        let error = rarest.map_or(Cell::Empty, |chance| Cell::Number(chance.error() / chance.value, Style::Percent(2)));
        let rows = [
            ("Odds of the cap", Cell::of(of_cap, Style::OneIn)),
            ("Win, in bets", Cell::of(&figures.max_win, Style::Plain)),
            ("Odds per round", Cell::of(chance, Style::OneIn)),
            ("RTP", Cell::of(label.and_then(|label| label.rtp.as_ref()), Style::Percent(6))),
            ("Relative standard error", error),
        ];
        let (rounds, worth) = (plain(figures.rounds.unwrap_or(0) as f64), plain(run.effective_events.round()));
        let note = format!(
            "By importance sampling: {rounds} rounds had it {} times, as precise as {worth} plain sightings.",
            plain(run.events as f64)
        );
        let table = Table::of_figures(&focus.focus, rows).note(note).block();
        document
            .add(format!("Mode {}", focus.identity.names.mode(name)), [table].into_iter().chain(mode::notes(figures)));
    }
    document
}

pub fn price(pricing: &Pricing) -> Document {
    let pricing = &pricing.shown(&pricing.identity.clone().map(|identity| identity.names).unwrap_or_default());
    let mut document = pricing.identity.as_ref().map(titled).unwrap_or_default();
    document.add(format!("Mode {}", pricing.mode), price::blocks(pricing));
    document
}

pub fn session(session: &Session) -> Document {
    let session = &session.shown(&session.identity.clone().map(|identity| identity.names).unwrap_or_default());
    let mut document = session.identity.as_ref().map(titled).unwrap_or_default();
    document.add(format!("Mode {}", session.mode), session::blocks(session));
    Document { kind: "Session", ..document }
}

/// Returns the short form of a PAR sheet that the terminal shows.
pub fn summary(sheet: &ParSheet) -> Document {
    let (sheet, mut document) = (&sheet.shown(&sheet.analysis.identity.names), titled(&sheet.analysis.identity));
    // The parameters are on the sheet.
    document.sections.iter_mut().for_each(|section| section.blocks.retain(|block| !matches!(block, Block::Text(_))));
    let features = mode::base_of(&sheet.analysis).map(|(name, figures)| mode::features(name, figures).block());
    let tables = modes_in_brief(&sheet.analysis, false)
        .into_iter()
        .chain(features)
        .chain([reconciliation::beside(sheet).block()]);
    let failed = reconciliation::tests(&sheet.reconciliation, true).block();
    let tables = tables.chain([others::versions(sheet).block()]).chain(limits::blocks(&sheet.limits));
    let verdicts = [failed, reconciliation::verdict(sheet)].into_iter().chain(limits::verdict(&sheet.limits));
    document.add("", tables.chain(sheet.findings.iter().map(finding)).chain(verdicts));
    document
}
