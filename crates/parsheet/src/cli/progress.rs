//! The progress bar. It is drawn on standard error, and only if that is a terminal. A milestone gets a line there.

use crate::Progress;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::time::Instant;

pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    logs_milestones: bool,
}

impl Bar {
    /// If it `logs_milestones`, those are written even where standard error is not a terminal.
    pub fn new(logs_milestones: bool) -> Bar {
        let rate = |state: &ProgressState, out: &mut dyn Write| _ = write!(out, "{:.1} M/s", state.per_sec() / 1e6);
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {rate}  {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style.with_key("rate", rate));
        Bar { bar, started: Instant::now(), logs_milestones }
    }

    pub fn show(&self, progress: Progress) {
        let task = || progress.task.replace(char::is_control, " ");
        if progress.is_milestone && (self.logs_milestones || !self.bar.is_hidden()) {
            let line = format!("[{:.0} s] {}\n", self.started.elapsed().as_secs_f64(), task());
            return self.bar.suspend(|| _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()));
        } else if self.bar.is_hidden() {
            return;
        }
        let task = task();
        if self.bar.message() != task {
            self.bar.reset();
            self.bar.set_message(task);
        }
        if self.bar.length() != Some(progress.total) {
            self.bar.set_length(progress.total);
        }
        self.bar.set_position(progress.done.max(self.bar.position()));
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
