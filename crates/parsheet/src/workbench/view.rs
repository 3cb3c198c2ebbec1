//! The mode, the variant and the strategy that the page shows.

use super::designs::Design;
use crate::Options;
use serde::{Deserialize, Serialize};

/// Which of a design's games is shown. What is `None`, or what the design lacks, is the default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct View {
    pub mode: Option<String>,
    pub variant: Option<String>,
    pub strategy: Option<String>,
}

impl View {
    /// Returns this view without what the design lacks.
    pub fn within(&self, design: &Design) -> View {
        let model = &design.game.model;
        let strategies = model.slot().map_or(&[][..], |slot| &slot.strategies);
        View {
            mode: self.mode.clone(),
            variant: self.variant.clone().filter(|name| model.spec.variant_names().contains(&&**name)),
            strategy: self.strategy.clone().filter(|name| strategies.contains(name)),
        }
    }

    /// Returns the options for all modes of this view of a design.
    pub fn options(&self, design: &Design, options: &Options) -> Options {
        let (View { variant, strategy, .. }, mut options) = (self.within(design), options.clone());
        (options.mode, options.overrides.variant, options.overrides.strategy) = (None, variant, strategy);
        options
    }
}
