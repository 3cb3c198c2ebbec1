//! The main job: analyze, simulate and reconcile, and gather all that a PAR sheet shows.

use crate::{Analysis, Engine, Finding, Limits, Pricing, Reconciliation, Session, SessionPlan, Verdict, Volatility};
use indexmap::IndexMap;
use parsheet_model::{Fault, Slot};
use parsheet_play::Kernels;
use parsheet_stats::ModeFigures;
use serde::Serialize;

/// The work of each mode's main run, in base spins of a kernel.
pub(crate) const MAIN_SPINS: f64 = 4e8;
/// Sessions and true limits are shown for so many modes, since Hi-Lo may have dozens.
const MOST_SESSIONS: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct ParSheet {
    /// The best figures that there are.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// By mode: the figures of the simulation alone.
    pub simulation: IndexMap<String, ModeFigures>,
    pub reconciliation: Reconciliation,
    pub findings: Vec<Finding>,
    /// By bought mode, at the base game's RTP.
    pub prices: IndexMap<String, Pricing>,
    pub sessions: IndexMap<String, Session>,
    pub volatility: IndexMap<String, Volatility>,
    pub limits: Vec<Limits>,
    /// The model's variants, and then any models that it is compared with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Other>,
    /// By mode of a slot: the figures without the cap, for the workbook.
    #[serde(skip)]
    pub uncapped: IndexMap<String, ModeFigures>,
}

/// A game that is set beside the one of the sheet.
#[derive(Clone, Debug, Serialize)]
pub struct Other {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// For a variant: where its own sheet is, and how that came out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
}

impl ParSheet {
    pub fn passed(&self) -> bool {
        let others_pass = self.others.iter().all(|other| other.passed != Some(false));
        self.reconciliation.verdict != Verdict::Failed && Limits::all_met(&self.limits) && others_pass
    }
}

impl Engine<'_> {
    pub fn report(&mut self, modes: &[usize], rounds: Option<u64>) -> Result<ParSheet, Fault> {
        self.report_playing(None, modes, rounds)
    }

    /// Only the tests that plant faults play another slot than the one that is solved.
    pub(crate) fn report_playing(
        &mut self,
        planted: Option<&Slot>,
        modes: &[usize],
        rounds: Option<u64>,
    ) -> Result<ParSheet, Fault> {
        self.find_extents();
        let exact = self.exact_with_ladders(modes)?;
        let main_run = |&mode: &usize| {
            let rounds = rounds.unwrap_or_else(|| self.rounds_for(mode, MAIN_SPINS));
            match planted {
                Some(slot) => self.play(slot, &slot.modes[mode], &Kernels::best(slot), "main", rounds),
                None => self.tally(mode, rounds),
            }
        };
        let tallies: Vec<_> = modes.iter().map(main_run).collect::<Result<_, _>>()?;

        let (mut all, mut simulation, mut sessions) = (exact, IndexMap::new(), IndexMap::new());
        let (mut volatility, mut uncapped) = (IndexMap::new(), IndexMap::new());
        for ((&mode, figures), tally) in modes.iter().zip(&mut all).zip(&tallies) {
            self.fill_from(mode, figures, tally);
            self.fill_tables(mode, figures, tally.rounds)?;
            self.fill_player(mode, figures, Some((tally.rounds / 5).max(1)))?;
            simulation.insert(self.name(mode).to_owned(), self.tally_figures(mode, tally));
            let in_full = volatility.len() < MOST_SESSIONS;
            let path = if in_full && !self.carries(mode) { self.path(mode, tally.rounds)? } else { Vec::new() };
            volatility
                .insert(self.name(mode).to_owned(), Volatility { path, ..Volatility::new(figures, tally, in_full) });
            uncapped.extend(self.uncapped(mode, figures).map(|figures| (self.name(mode).to_owned(), figures)));
            if sessions.len() < MOST_SESSIONS && tally.rounds > 0 {
                let plan = SessionPlan::usual(self.cost(mode));
                sessions
                    .insert(self.name(mode).to_owned(), self.session_from(mode, &plan, figures, tally.rounds / 10)?);
            }
        }
        let base = modes.iter().position(|&mode| mode == self.base_mode()).filter(|_| self.model.slot().is_some());
        let mut prices = IndexMap::new();
        for ((&mode, figures), tally) in modes.iter().zip(&all).zip(&tallies) {
            let Some(base) = base.map(|base| &all[base]) else { break };
            let target = base.rtp.as_ref().map_or(0.0, |rtp| rtp.value);
            if mode != self.base_mode()
                && target > 0.0
                && let Ok(pricing) = self.pricing(mode, target, figures, base, tally.rounds.div_ceil(10))?
            {
                prices.insert(self.name(mode).to_owned(), pricing);
            }
        }
        let (findings, limits) = (self.findings(modes, &all), self.limits(modes, &all));
        let (analysis, others, reconciliation) = (self.analysis(modes, all), Vec::new(), Reconciliation::default());
        let sheet = ParSheet {
            analysis,
            simulation,
            reconciliation,
            findings,
            prices,
            sessions,
            volatility,
            limits,
            others,
            uncapped,
        };
        Ok(ParSheet { reconciliation: self.reconcile(planted, modes, &sheet, &tallies)?, ..sheet })
    }

    /// `None` where they would have to be simulated again, or rounds aren't independent.
    fn uncapped(&mut self, mode: usize, figures: &ModeFigures) -> Option<ModeFigures> {
        let slot = self.model.slot_of(mode).filter(|_| !self.carries(mode))?;
        if slot.max_win.is_none() {
            return Some(figures.clone());
        }
        let control = &self.settings.control;
        figures.rtp_uncapped.as_ref().filter(|rtp| !rtp.is_simulated())?;
        self.exact(mode).without_cap(&slot.modes[mode], control).ok()
    }
}
