//! Test vectors: a few rounds that between them have every pay, rule and label.

use crate::mode_setup::{ModeSetup, set_up_mode};
use crate::nearness::{Aim, Fact, Want};
use crate::tape::Recorder;
use crate::trace::{Step, Trace};
use parsheet_analysis::{Engines, Identity};
use parsheet_load::Draft;
use parsheet_model::Fault;
use rayon::prelude::*;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// At least this many natural rounds are looked through before anything is searched for.
const NATURAL_ROUNDS: u64 = 5_000;
/// A search for one item starts afresh up to this many times.
const STARTS: u64 = 4;

/// A summary of the file of test vectors that was written.
#[derive(Clone, Debug, Serialize)]
pub struct Vectors {
    #[serde(flatten)]
    pub identity: Identity,
    pub file: PathBuf,
    pub vectors: usize,
    pub covered: usize,
    /// The items that no vector has, because they are impossible or too hard to find.
    pub uncovered: Vec<String>,
}

#[derive(Serialize)]
struct Vector<'a> {
    id: usize,
    /// The items that this vector has, and no vector before it.
    covers: Vec<String>,
    #[serde(flatten)]
    round: Trace<'a>,
}

/// Something to cover, with its name.
type CoverItem = (String, Vec<Want>);

impl ModeSetup<'_> {
    /// Lists everything that the mode's vectors should cover.
    fn items(&self) -> Vec<CoverItem> {
        let (slot, mut items) = (self.slot, Vec::new());
        let win = |range| vec![Want { fact: Fact::Win, range }];
        let is_natural = self.mode.entries.entries.iter().all(|entry| entry.given.is_none() && entry.stage == 0);
        items.extend(is_natural.then(|| ("no win".into(), win(0.0..=0.0))));
        for id in slot.stages_of(&self.mode) {
            let stage = &slot.stages[id];
            items.push((format!("stage {}", stage.name), vec![Want::some(Fact::Visits(id))]));
            for (paid, _) in
                stage.as_spin().into_iter().flat_map(|spin| &spin.wins).flat_map(|&rule| slot.combinations(rule))
            {
                items.push((
                    format!("{} {} by {}", paid.count, slot.combination_name(paid), slot.win_rules[paid.rule].name),
                    vec![Want::some(Fact::Wins(paid))],
                ));
            }
            for (place, (_, line)) in self.rules[id].iter().enumerate() {
                items.push((
                    format!("rule {} of {}, on line {line}", place + 1, stage.name),
                    vec![Want::some(Fact::Firings(id, place))],
                ));
            }
            if stage.as_spin().is_some_and(|spin| spin.cascade.is_some()) {
                items.push((
                    "a chain of three drops".into(),
                    vec![Want { fact: Fact::Drops, range: 3.0..=f64::INFINITY }],
                ));
            }
        }
        items.extend(
            slot.labels_of(&self.mode).into_iter().map(|label| {
                (format!("label {}", slot.labels[usize::from(label)]), vec![Want::some(Fact::Hits(label))])
            }),
        );
        items.extend(slot.max_win.map(|cap| ("the cap".into(), win(cap.to_f64()..=f64::INFINITY))));
        items
    }

    fn has(&self, round: &Trace, want: &Want) -> bool {
        let is_it = |step: &Step| match (want.fact, step) {
            (Fact::Visits(stage), Step::Visit { id, .. }) => stage == *id,
            (Fact::Wins(paid), Step::Win { source, .. }) => paid == source.0,
            (Fact::Firings(stage, place), Step::Rule { rule, .. }) => std::ptr::eq(self.rules[stage][place].0, *rule),
            (Fact::Hits(label), Step::Pay { labels, .. }) => labels.contains(&&*self.slot.labels[usize::from(label)]),
            (Fact::Drops, Step::Win { source: (_, Some(drop)), .. }) => want.range.contains(&(*drop).into()),
            _ => false,
        };
        if want.fact == Fact::Win { want.range.contains(&round.win) } else { round.steps.iter().any(is_it) }
    }
}

/// Writes the test vectors to `file`. Each mode also gets `extra` natural rounds.
pub fn vectors(engines: &Engines, modes: &[usize], extra: u64, file: &Path) -> Result<Vectors, Fault> {
    let (mut draft, mut count) = (Draft::new(file)?, 0);
    let (mut covered, mut uncovered) = (indexmap::IndexSet::<String>::new(), indexmap::IndexSet::new());
    for &mode in modes {
        let setup = set_up_mode(engines, mode, "listed")?;
        let (mut open, mut player, mut recorder) =
            (setup.items(), setup.player(), Recorder::new(&setup, setup.rng(3, 0)));
        let mut offer = |round: Trace, open: &mut Vec<CoverItem>, is_wanted: bool| {
            open.retain(|(name, _)| !covered.contains(name));
            let covers: indexmap::IndexSet<String> =
                open.extract_if(.., |(_, wants)| setup.has(&round, &wants[0])).map(|(name, _)| name).collect();
            if !is_wanted && covers.is_empty() {
                return Ok(());
            }
            count += 1;
            covered.extend(covers.iter().cloned());
            let vector = Vector { id: count, covers: covers.into_iter().collect(), round };
            draft.append((serde_json::to_string(&vector).unwrap_or_default() + "\n").as_bytes())
        };
        for round in (0..extra.max(NATURAL_ROUNDS)).take_while(|_| !setup.control.is_cancelled()) {
            recorder.record(|| ())?;
            offer(setup.trace(&mut player, recorder.picks())?, &mut open, round < extra.max(1))?;
        }
        let search = |(attempt, (_, wants)): (usize, &CoverItem)| {
            setup.climb(&Aim::new(&setup, wants.clone()), attempt as u64, STARTS)
        };
        for picks in open.par_iter().enumerate().map(search).collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            offer(setup.trace(&mut player, &picks)?, &mut open, false)?;
        }
        uncovered.extend(open.into_iter().map(|(name, _)| name));
    }
    if !engines.settings.control.is_cancelled() {
        draft.publish()?;
    }
    let uncovered = uncovered.into_iter().filter(|name| !covered.contains(name)).collect();
    Ok(Vectors { identity: engines.identity(), file: file.into(), vectors: count, covered: covered.len(), uncovered })
}
