//! The progress bar. It is drawn on standard error, and only if that is a terminal. A milestone always gets a line there.

use crate::Progress;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::fmt::Write;

/// The bar, and when the work started.
pub struct Bar(ProgressBar, std::time::Instant);

impl Bar {
    pub fn new() -> Bar {
        let rate = |state: &ProgressState, out: &mut dyn Write| _ = write!(out, "{:.1} M/s", state.per_sec() / 1e6);
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {rate}  {eta} left")
            .expect("the template is valid");
        Bar(ProgressBar::no_length().with_style(style.with_key("rate", rate)), std::time::Instant::now())
    }

    pub fn show(&self, progress: Progress) {
        let task = || progress.task.replace(char::is_control, " ");
        if progress.is_milestone {
            let line = format!("[{:.0} s] {}\n", self.1.elapsed().as_secs_f64(), task());
            return self.0.suspend(|| _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()));
        } else if self.0.is_hidden() {
            return;
        }
        let task = task();
        if self.0.message() != task {
            self.0.reset();
            self.0.set_message(task);
        }
        if self.0.length() != Some(progress.total) {
            self.0.set_length(progress.total);
        }
        self.0.set_position(progress.done.max(self.0.position()));
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
