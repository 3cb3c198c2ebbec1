//! Reads a folder of pre-computed outcomes in Stake Engine's format, as a game that draws a row of a table.

use super::{decode, read_file};
use crate::{Mistakes, Model, Spec};
use parsheet_model::{Diagnostic, Fault, Game, Instant, InstantKind, InstantName, Lookup, Ratio, Span, limits};
use serde::{Deserialize, Serialize};
use sha2::Digest;
use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const INDEX: &str = "index.json";

/// A mode as `index.json` lists it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct IndexedMode {
    pub name: String,
    /// The price of a round, in bets.
    pub cost: f64,
    /// The name of the file of books, which describe the mode's rounds.
    pub events: String,
    /// The name of the file of the mode's lookup table.
    pub weights: String,
}

#[derive(Deserialize)]
struct Index {
    modes: Vec<IndexedMode>,
}

fn index_with_text(folder: &Path) -> Result<(Vec<IndexedMode>, String), Fault> {
    let path = folder.join(INDEX);
    let unreadable = |cause: String| {
        Diagnostic::error(None, format!("cannot read {}: {cause}", path.display()))
            .help("give a model's YAML file, or a folder of outcomes whose `index.json` lists its modes")
    };
    let text = read_file(&path).and_then(|bytes| decode(&bytes, None)).map_err(unreadable)?;
    let index = serde_json::from_str::<Index>(text.trim_start_matches('\u{feff}'));
    let (modes, mut names) = (index.map_err(|error| unreadable(error.to_string()))?.modes, HashSet::new());
    match modes.iter().find(|mode| !names.insert(&mode.name)) {
        Some(mode) => Err(unreadable(format!("it lists `{}` twice", mode.name)).into()),
        None if modes.is_empty() || modes.len() > limits::FILES => {
            Err(unreadable(format!("it must list from 1 to {} modes", limits::FILES)).into())
        }
        None => Ok((modes, text)),
    }
}

pub fn read_index(folder: &Path) -> Result<Vec<IndexedMode>, Fault> {
    index_with_text(folder).map(|(modes, _)| modes)
}

/// Returns each payout of a lookup table with its total weight. The table is read line by line, and is added to the
/// model's hash.
fn read_lookup(path: &Path, spec: &mut Spec) -> Result<Vec<(u64, u64)>, Fault> {
    let unreadable = |error| Diagnostic::error(None, format!("cannot read {}: {error}", path.display()));
    let mut reader = BufReader::new(std::fs::File::open(path).map_err(unreadable)?);
    let (mut wins, mut total, mut line) = (BTreeMap::<u64, u64>::new(), 0u64, Vec::new());
    for number in 1u64.. {
        line.clear();
        if (&mut reader).take(256).read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        spec.digests.iter_mut().for_each(|digest| digest.update(&line));
        let mistake = |cause: &str| Diagnostic::error(None, format!("{}, line {number}: {cause}", path.display()));
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        let mut cells = text.split(',').map(|cell| cell.trim().parse::<u64>().ok());
        match [(); 4].map(|()| cells.next()) {
            _ if text.is_empty() => {}
            [Some(Some(_)), Some(Some(weight)), Some(Some(payout)), None] => {
                total =
                    total.checked_add(weight).ok_or_else(|| mistake("the weights add up to more than 64 bits hold"))?;
                *wins.entry(payout).or_default() += weight;
            }
            _ => Err(mistake("this is not `id,weight,payout`")
                .help("the table has three whole numbers a line, and no header"))?,
        }
        if wins.len() > limits::PAYOUTS {
            return Err(mistake(&format!("a table may have {} different payouts", limits::PAYOUTS)).into());
        }
    }
    wins.retain(|_, weight| *weight > 0);
    match total {
        0 => Err(Diagnostic::error(None, format!("{} has no row with a weight", path.display())).into()),
        _ => Ok(wins.into_iter().collect()),
    }
}

impl Model {
    /// Makes a model of a folder of outcomes. The lookup tables define the game, so the books aren't read.
    pub fn of_outcomes(folder: &Path) -> Result<Model, Mistakes> {
        let unplaced = |fault: Fault| Mistakes { diagnostics: vec![*fault], sources: Default::default() };
        let (index, text) = index_with_text(folder).map_err(unplaced)?;
        let mut spec = Spec::from_text(&folder.join(INDEX).display().to_string(), &text.replace('\t', " "), None)?;
        let (mut modes, mut lookups) = (Vec::new(), Vec::new());
        for mode in index {
            let at = spec.sources.text(0).find(&format!("\"{}\"", mode.name)).map(|at| at..at + mode.name.len() + 2);
            let span = Span::new(0, at.unwrap_or_default());
            let cost = Ratio::parse(&mode.cost.to_string()).filter(|cost| *cost > Ratio::ZERO);
            let cost = cost.ok_or_else(|| spec.mistake(Diagnostic::error(span, "this mode's cost must be above 0")))?;
            lookups.push(Lookup { cost, wins: read_lookup(&folder.join(&mode.weights), &mut spec).map_err(unplaced)? });
            modes.push((mode.name, span));
        }
        let game = Instant {
            name: InstantName::Outcomes,
            max_win: None,
            round_win: None,
            settings: vec![Vec::new(); modes.len()],
            modes,
            derived: None,
            kind: InstantKind::Outcomes(lookups),
        };
        let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Ok(Model {
            names: Default::default(),
            pictures: Vec::new(),
            name: whole.file_name().unwrap_or_default().display().to_string(),
            game: Game::Instant(game.into()),
            pay_tables: Vec::new(),
            wallet: None,
            stream: 1,
            orders: Default::default(),
            mode_slots: Vec::new(),
            targets: Vec::new(),
            parameters: Vec::new(),
            imported: Vec::new(),
            written_out: spec.root.clone().into(),
            spec,
        })
    }
}
