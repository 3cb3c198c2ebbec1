//! Each command's result as a document.

mod game;
mod limits;
mod mode;
mod others;
mod player;
mod price;
mod reconciliation;
mod reference;
mod session;
mod stage;
mod volatility;
mod words;

use crate::document::{Block, Cell, Document, Table, Tone};
use crate::number::{Style, plain};
use parsheet_design::{Analysis, Check, Finding, Focus, Identity, ParSheet, Pricing, Session, Simulation};
use parsheet_model::Model;

fn titled(identity: &Identity) -> Document {
    let subtitle =
        format!("parsheet {} · seed {} · model SHA-256 {}", identity.version, identity.seed, identity.model_hash);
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

fn finding(finding: &Finding) -> Block {
    Block::Notice(Tone::Warning, format!("{}:{}: {}; {}.", finding.file, finding.line, finding.message, finding.help))
}

/// The findings themselves are shown as diagnostics, with their source.
pub fn check(check: &Check) -> Document {
    let findings = match check.findings.len() {
        0 => "no findings".into(),
        1 => "1 finding".into(),
        count => format!("{count} findings"),
    };
    let mut document = Document {
        title: format!("{} is valid, with {findings}.", titled(&check.identity).title),
        ..Document::default()
    };
    document.add("", limits::blocks(&check.limits).chain(limits::verdict(&check.limits)));
    document
}

/// With `full`, also the tables of each stage.
pub fn analysis(analysis: &Analysis, full: bool) -> Document {
    let mut document = titled(&analysis.identity);
    let is_slot = analysis.modes.values().any(|figures| !figures.stages.is_empty());
    if analysis.modes.len() > 1 {
        document.add("", [mode::side_by_side(analysis).block()]);
    }
    for (name, figures) in &analysis.modes {
        let mut blocks = Vec::new();
        if is_slot || analysis.modes.len() == 1 {
            blocks.extend(
                [mode::headlines(figures, None), mode::stages(figures), mode::labels(figures)].map(Table::block),
            );
        }
        blocks.extend(player::blocks(figures));
        if full {
            blocks.extend(player::states(name, &figures.state));
            blocks.push(mode::bands(figures).block());
            blocks
                .extend(figures.stages.iter().flat_map(|(stage, of_stage)| stage::blocks(name, stage, of_stage, None)));
        }
        document.add(format!("Mode {name}"), blocks.into_iter().chain(mode::notes(figures)));
    }
    document.add("Tables", analysis.reference.iter().filter(|_| full).flat_map(reference::blocks));
    document
}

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

pub fn focus(focus: &Focus) -> Document {
    let mut document = titled(&focus.identity);
    for (name, run) in &focus.modes {
        let (figures, label) = (&run.figures, run.figures.labels.values().next());
        let chance = label.and_then(|label| label.hits.as_ref()).or(figures.max_win_probability.as_ref());
        let rows = [
            ("Win, in bets", Cell::of(&figures.max_win, Style::Plain)),
            ("Odds per round", Cell::of(chance, Style::OneIn)),
            ("RTP", Cell::of(label.and_then(|label| label.rtp.as_ref()), Style::Percent(6))),
            (
                "Relative standard error",
                chance
                    .filter(|chance| chance.value > 0.0)
                    .map_or(Cell::Empty, |chance| Cell::Number(chance.error() / chance.value, Style::Percent(2))),
            ),
        ];
        let (rounds, worth) = (plain(figures.rounds.unwrap_or(0) as f64), plain(run.effective_events.round()));
        let note = format!(
            "By importance sampling: {rounds} rounds had it {} times, as precise as {worth} plain sightings.",
            plain(run.events as f64)
        );
        let table = Table::of_figures(&focus.focus, rows).note(note).block();
        document.add(format!("Mode {name}"), [table].into_iter().chain(mode::notes(figures)));
    }
    document
}

pub fn price(pricing: &Pricing) -> Document {
    let mut document = pricing.identity.as_ref().map(titled).unwrap_or_default();
    document.add(format!("Mode {}", pricing.mode), price::blocks(pricing));
    document
}

pub fn session(session: &Session) -> Document {
    let mut document = session.identity.as_ref().map(titled).unwrap_or_default();
    document.add(format!("Mode {}", session.mode), session::blocks(session));
    Document { kind: "Session", ..document }
}

/// What the terminal shows of a PAR sheet.
pub fn summary(sheet: &ParSheet) -> Document {
    let mut document = titled(&sheet.analysis.identity);
    let tables = [mode::side_by_side(&sheet.analysis).block(), reconciliation::beside(sheet).block()];
    let failed = reconciliation::tests(&sheet.reconciliation, true).block();
    document.add(
        "",
        (tables.into_iter().chain(others::blocks(sheet)).chain(limits::blocks(&sheet.limits)))
            .chain(sheet.findings.iter().map(finding))
            .chain([failed, reconciliation::verdict(sheet)])
            .chain(limits::verdict(&sheet.limits)),
    );
    document
}

pub fn par_sheet(sheet: &ParSheet, model: &Model) -> Document {
    let (analysis, mut document) = (&sheet.analysis, titled(&sheet.analysis.identity));
    let rounds = plain(sheet.simulation.values().filter_map(|figures| figures.rounds).sum::<u64>() as f64);
    document.subtitle = document.subtitle.replacen(" · model", &format!(" · {rounds} rounds simulated · model"), 1);
    let first = analysis.modes.get_key_value("base").or(analysis.modes.first());
    // The parameters and the strategy belong to the summary.
    let mut opening = vec![Block::Text(game::outline(model))];
    opening.extend(document.sections.drain(..).flat_map(|section| section.blocks));
    opening.extend(first.map(|(name, figures)| mode::cards(name, figures, analysis.modes.len() > 1)));
    opening.push(reconciliation::verdict(sheet));
    opening.extend(limits::verdict(&sheet.limits));
    opening.extend(sheet.findings.iter().map(finding));
    opening.push(mode::side_by_side(analysis).block());
    opening.extend(model.slot().into_iter().flat_map(|_| {
        [mode::rtp_split(analysis), mode::at_least("Odds of winning at least so much", analysis.modes.iter())]
    }));
    document.add("Summary", opening);
    document.add("Side by side", others::blocks(sheet));
    let slot = model.slot().filter(|slot| !slot.is_custom());
    document.add("Rules", slot.into_iter().flat_map(|slot| words::blocks(slot, &model.mode_slots)));
    document.add("Tables", analysis.reference.iter().flat_map(reference::blocks));

    for (name, figures) in analysis.modes.iter().filter(|_| model.slot().is_some()) {
        let mut blocks =
            vec![mode::headlines(figures, sheet.simulation.get(name)).block(), mode::stages(figures).block()];
        blocks.extend(mode::notes(figures));
        blocks.extend(player::blocks(figures).into_iter().chain(player::states(name, &figures.state)));
        blocks.extend([mode::bands(figures), mode::labels(figures)].map(Table::block));
        let cycle =
            |stage: &str| game::cycle(model.slot_of(model.modes().iter().position(|mode| mode.0 == name)?)?, stage);
        blocks.extend(
            figures.stages.iter().flat_map(|(stage, of_stage)| stage::blocks(name, stage, of_stage, cycle(stage))),
        );
        document.add(format!("Mode {name}"), blocks);
    }
    document.add("Volatility", volatility::blocks(sheet));
    document.add("Limits", limits::blocks(&sheet.limits));
    let headed = |name: &String, blocks: Vec<Block>| [Block::Heading(format!("Mode {name}"))].into_iter().chain(blocks);
    document.add("Prices", sheet.prices.iter().flat_map(|(name, pricing)| headed(name, price::blocks(pricing))));
    document.add("Sessions", sheet.sessions.iter().flat_map(|(name, of_mode)| headed(name, session::blocks(of_mode))));
    document.add("Reconciliation", reconciliation::blocks(sheet));
    document.add("Pays", slot.into_iter().flat_map(game::pays));
    document.add("Reels", slot.into_iter().flat_map(game::reels));
    Document { formulas: crate::audit::sheets(sheet, model), ..document }
}
