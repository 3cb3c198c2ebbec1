//! The stages and the labelled pays whose odds an exported table matches.

use crate::nearness::Fact;
use parsheet_model::Slot;
use parsheet_play::Round;
use parsheet_stats::{Figure, ModeFigures};

pub(super) struct Feature {
    pub name: String,
    pub fact: Fact,
    /// The chance that a round visits the stage, or the mean number of the label's pays.
    pub rate: Figure,
}

impl Feature {
    /// Lists the labels that may be paid, and then the stages that some rounds visit and others don't.
    pub fn all(slot: &Slot, figures: &ModeFigures) -> Vec<Feature> {
        let labels = slot.labels.iter().zip(0..).filter_map(|(name, label)| {
            Some(Feature { name: name.clone(), fact: Fact::Hits(label), rate: figures.labels.get(name)?.hits.clone()? })
        });
        let stages = slot.stages.iter().enumerate().filter_map(|(id, stage)| {
            let rate = figures
                .stages
                .get(&stage.name)?
                .trigger_probability
                .clone()
                .filter(|chance| chance.value < 1.0 - 1e-9)?;
            Some(Feature { name: format!("Stage {}", stage.name), fact: Fact::Visits(id), rate })
        });
        labels.chain(stages).filter(|feature| feature.rate.value > 0.0 || feature.rate.is_simulated()).collect()
    }

    /// Returns what a round adds to the rate.
    pub fn count_in(&self, round: &Round) -> u16 {
        match self.fact {
            Fact::Hits(label) => round.labels[usize::from(label)].1.try_into().unwrap_or(u16::MAX),
            Fact::Visits(stage) => (round.stages[stage].1 > 0).into(),
            _ => 0,
        }
    }
}
