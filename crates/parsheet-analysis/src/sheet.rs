//! The contents of a PAR sheet.

use crate::{Analysis, Finding, Limits, Pricing, Reconciliation, Session, SpinFigures, Verdict, Volatility};
use indexmap::IndexMap;
use parsheet_stats::ModeFigures;
use serde::Serialize;

/// All that a PAR sheet shows.
#[derive(Clone, Debug, Serialize)]
pub struct ParSheet {
    /// The best figures available, which are derived where possible and simulated elsewhere.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The figures of the simulation alone, by mode.
    pub simulation: IndexMap<String, ModeFigures>,
    pub reconciliation: Reconciliation,
    pub findings: Vec<Finding>,
    /// The price at which each other mode of a slot would return the base game's RTP.
    pub prices: IndexMap<String, Pricing>,
    pub sessions: IndexMap<String, Session>,
    pub volatility: IndexMap<String, Volatility>,
    /// The figures of single spins, by the name of their stage.
    pub spins: IndexMap<String, SpinFigures>,
    pub limits: Vec<Limits>,
    /// The model's variants, and then any models that it is compared with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<ComparedGame>,
    /// The figures without the cap, by mode of a slot. The workbook uses them.
    #[serde(skip)]
    pub uncapped: IndexMap<String, ModeFigures>,
}

impl ParSheet {
    /// Whether the reconciliation didn't fail, every limit is met, and no variant's sheet failed.
    pub fn passed(&self) -> bool {
        let others_pass = self.others.iter().all(|other| other.passed != Some(false));
        self.reconciliation.verdict != Verdict::Failed && Limits::all_met(&self.limits) && others_pass
    }
}

/// A variant or another model that the sheet's game is compared with.
#[derive(Clone, Debug, Serialize)]
pub struct ComparedGame {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The folder that holds a variant's own sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Whether a variant's own sheet passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
}
