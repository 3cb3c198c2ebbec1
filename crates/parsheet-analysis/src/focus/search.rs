//! What the searches in one mode share.

use super::effort::{Effort, pooled_stages};
use parsheet_model::{Fault, Mode, Slot, StageId};
use parsheet_play::simulate::{Control, Run};
use parsheet_play::{Kernels, Rng};

/// The mode and the settings that every search in it shares.
pub(super) struct Search<'a> {
    pub slot: &'a Slot,
    pub mode: &'a Mode,
    pub kernels: &'a Kernels,
    /// Kernels that skip no rule, so that every rule is tested after every spin.
    pub plain: Kernels,
    pub precision: f64,
    pub effort: Effort,
    /// The stages whose spins are picked from pools, in a search for a win.
    pub pooled: Vec<StageId>,
    /// For each entry of the mode, about how many tries its `given` takes.
    pub tries: Vec<f64>,
    pub run: Run,
    pub control: Control,
}

impl<'a> Search<'a> {
    pub fn new(
        slot: &'a Slot,
        mode: &'a Mode,
        kernels: &'a Kernels,
        precision: f64,
        run: Run,
        control: Control,
    ) -> Result<Search<'a>, Fault> {
        let (effort, pooled) = (Effort::new(slot, mode, precision), pooled_stages(slot, mode, kernels));
        let plain = Kernels::win_filters_only(slot);
        let search = Search { slot, mode, kernels, plain, precision, effort, pooled, tries: Vec::new(), run, control };
        Ok(Search { tries: search.rough_tries()?, ..search })
    }

    /// Returns a generator. Generators that differ in any of the three arguments are independent. `purpose` is a fixed
    /// key, which no user is shown.
    pub fn rng(&self, purpose: &str, stream: u64, batch: u64) -> Rng {
        let purpose = purpose.bytes().fold(self.run.stream, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte));
        Rng::new(self.run.seed, purpose.wrapping_add(stream), batch)
    }
}
