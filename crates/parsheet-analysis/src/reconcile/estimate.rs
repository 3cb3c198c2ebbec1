//! Holds the estimator's figures against the plain rounds of the main run.

use super::claims::{Pointer, RunTests, Test};
use super::rounds::RunTally;
use super::runs::Runs;
use crate::main_run::FEWEST_POOLED;
use parsheet_estimate::GROUPS;
use parsheet_play::simulate::Tally;
use parsheet_stats::significance::student;
use parsheet_stats::{Figure, ModeFigures};

/// An estimate is taken to be within so many errors of the truth. Student's distribution over its groups leaves that
/// range less than once in a hundred million times.
const ERRORS_ALLOWED: f64 = 7.0;
/// The mean of a run is taken to be normal if its skewness is below this.
const MOST_SKEWNESS: f64 = 0.02;
/// The name of the sharper test that the RTP then gets, in which the errors of both runs count as they are.
pub(super) const OF_RTP: &str = "RTP, by both errors";

/// Returns the estimated figures that a tally can test, each as a bound, so that they are tested as derived ones are.
fn as_bounds(figures: &ModeFigures) -> ModeFigures {
    let bound = |figure: &Figure| {
        Figure::within(figure.value, figure.error() * if figure.is_simulated() { ERRORS_ALLOWED } else { 1.0 })
    };
    let of = |figure: &Option<Figure>| figure.as_ref().filter(|figure| figure.is_simulated()).map(bound);
    let mut bounds = ModeFigures {
        cost: figures.cost,
        mean_stake: of(&figures.mean_stake),
        rtp: of(&figures.rtp),
        hit_rate: of(&figures.hit_rate),
        std_dev: of(&figures.std_dev),
        cap_probability: of(&figures.cap_probability),
        bands: figures.bands.clone(),
        ..ModeFigures::default()
    };
    bounds.bands.iter_mut().for_each(|band| (band.probability, band.rtp) = (bound(&band.probability), of(&band.rtp)));
    for (name, stage) in &figures.stages {
        let own = bounds.stages.entry(name.clone()).or_default();
        (own.rtp, own.visits, own.trigger_probability) =
            (of(&stage.rtp), of(&stage.visits), of(&stage.trigger_probability));
    }
    for (name, label) in &figures.labels {
        let own = bounds.labels.entry(name.clone()).or_default();
        (own.rtp, own.hits) = (of(&label.rtp), of(&label.hits));
    }
    bounds
}

impl Runs<'_, '_> {
    /// Tests the figures of an estimated mode against its main run.
    pub fn estimate(&mut self, index: usize, estimate: &ModeFigures, tally: &Tally) {
        let (name, first) = (self.engines.name(index), self.tests.len());
        let (slot, cost) = (self.engines.model.slot_of(index), self.engines.cost(index).to_f64());
        let mut tests = RunTests::new(&format!("{name}, against the estimate"), tally.rounds, &mut self.tests);
        let (bounds, plain) = (as_bounds(estimate), self.engines.tally_figures(index, tally));
        let is_normal =
            plain.skewness.is_some_and(|skewness| skewness.value.abs() < MOST_SKEWNESS * (tally.rounds as f64).sqrt());
        if let Some((weighted, plain)) =
            estimate.rtp.as_ref().zip(plain.rtp).filter(|_| is_normal && tally.rounds >= FEWEST_POOLED)
        {
            let p_value = student(weighted.value - plain.value, weighted.error().hypot(plain.error()), GROUPS - 1);
            tests.add_between_runs(OF_RTP.into(), weighted.clone(), plain.value, p_value);
        }
        RunTally { slot, tally, cost }.test_all(&mut tests, &Pointer::UNPRINTED, &Pointer::UNPRINTED, &bounds);
        for Test { expected, .. } in self.tests[first..].iter_mut().filter(|test| !test.expected.is_simulated()) {
            *expected = Figure::simulated(expected.value, expected.bound() / ERRORS_ALLOWED);
        }
    }
}
