//! The tries at a mode's `given`.

use super::Run;
use crate::Host;
use parsheet_model::Fault;

/// After so many tries, the condition is taken to be impossible.
const MOST_TRIES: u32 = 50_000_000;

impl<H: Host> Run<'_, '_, H> {
    #[inline]
    pub(super) fn start_given(&mut self) {
        if self.progress.counts.given.is_some() && self.host.retries() {
            self.memory.before_given.copy_from(&self.frame.visit);
        }
    }

    /// Says whether the spin may stand. If not, and if there is to be another try, the visit is set back for that.
    #[inline]
    pub(super) fn test_given(&mut self) -> Result<bool, Fault> {
        let Some(condition) = self.progress.counts.given else { return Ok(true) };
        self.draw_values_of(self.program.read_by_given);
        if condition.holds(&self.view())? {
            self.progress.counts.given = None;
            return Ok(true);
        }
        self.progress.counts.failed_tries += 1;
        if self.progress.counts.failed_tries == MOST_TRIES {
            return Err(condition.never_holds());
        } else if self.host.retries() {
            self.frame.visit.copy_from(&self.memory.before_given);
        }
        Ok(false)
    }
}
