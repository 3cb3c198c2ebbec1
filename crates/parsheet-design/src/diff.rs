//! What has changed between two models, and between their figures.

use crate::changes::{PairedModes, by_keys, change_between};
use parsheet_analysis::{Analysis, Identity, Settings};
use parsheet_load::{Difference, Model};
use parsheet_model::Fault;
use parsheet_stats::Figure;
use serde::Serialize;

/// The differences between two models, and between their figures.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// The identity of the later model.
    #[serde(flatten)]
    pub identity: Identity,
    /// The files of the earlier and the later model.
    pub files: [String; 2],
    pub changes: Vec<Difference>,
    pub figures: Vec<FigureChange>,
    /// The RTP, the hit rate and the deviation of each mode, whether or not they have changed.
    pub headlines: Vec<FigureChange>,
    pub before: Analysis,
    pub after: Analysis,
}

/// A figure that differs between two analyses, or that only one of them has.
#[derive(Clone, Debug, Serialize)]
pub struct FigureChange {
    /// The figure's keys under `modes`. A row of a table is given by its name.
    pub keys: Vec<String>,
    pub before: Option<Figure>,
    pub after: Option<Figure>,
    /// The change, with its own error. Where that is simulated on paired rounds, it is sharper than `after` less `before`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Figure>,
}

impl FigureChange {
    /// A simulated figure counts as changed only beyond three errors of its change, and a derived one beyond its bounds.
    fn is_real(&self) -> bool {
        let Some((before, after)) = self.before.as_ref().zip(self.after.as_ref()) else { return true };
        let Some(change) = &self.change else { return before.value != after.value };
        let noise = change.error() * if change.is_simulated() { 3.0 } else { 1.0 };
        change.value.abs() > noise + 1e-9 * before.value.abs().min(after.value.abs())
    }
}

impl Diff {
    /// Compares two models and their analyses. Modes that are simulated in both are played for so many paired `rounds`.
    pub fn new(
        [old, new]: [&Model; 2],
        [before, after]: [Analysis; 2],
        settings: &Settings,
        rounds: Option<u64>,
    ) -> Result<Diff, Fault> {
        let earlier = PairedModes::play(old, settings, &before, rounds)?;
        let paired = earlier.changes_to(&PairedModes::play(new, settings, &after, rounds)?);
        let [was, is] = [&before, &after].map(|analysis| by_keys(&analysis.modes));
        let of_keys = |keys: &Vec<String>| {
            let both = was.get(keys).zip(is.get(keys));
            let change = both
                .map(|(before, after)| change_between(before, after, paired.get(keys)))
                .filter(|change| change.value.is_finite());
            FigureChange { keys: keys.clone(), before: was.get(keys).cloned(), after: is.get(keys).cloned(), change }
        };
        let all: Vec<FigureChange> =
            was.keys().chain(is.keys().filter(|keys| !was.contains_key(*keys))).map(of_keys).collect();
        let is_headline = |change: &&FigureChange| matches!(&change.keys[..], [_, key] if ["rtp", "hit_rate", "std_dev"].contains(&&**key));
        Ok(Diff {
            identity: after.identity.clone(),
            files: [old, new].map(|model| model.spec.sources.model_name().into()),
            changes: old.changes_to(new),
            headlines: all.iter().filter(is_headline).cloned().collect(),
            figures: all.into_iter().filter(FigureChange::is_real).collect(),
            before,
            after,
        })
    }
}
