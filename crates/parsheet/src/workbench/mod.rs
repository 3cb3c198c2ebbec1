//! The command `watch`, which serves the workbench on loopback.
//!
//! A design is the contents of a model's files (`designs`). Each edit, save or accepted tuning gives another, and `state`
//! holds them all with what the page shows. `server` checks each request, and `actions` carries it out: `figures` works in
//! the background, `tables` and `tuning` make new designs, and `play` serves rounds.

mod actions;
mod designs;
mod figures;
mod play;
mod results;
mod server;
mod state;
mod tables;
mod tuning;
mod view;

use crate::{Answer, Error, Options};
use parsheet_load::read_file;
use play::random;
use state::Workbench;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

/// How often the model's files are read again.
const POLL_INTERVAL: Duration = Duration::from_millis(40);

/// Serves the workbench until the options' cancel flag is set.
pub fn watch(path: &Path, port: u16, options: &Options) -> Result<Answer, Error> {
    read_file(path).map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
    let refusal = |error| Error::new(format!("cannot listen on port {port}: {error}; choose another with --port"));
    let listener = std::net::TcpListener::bind(("127.0.0.1", port)).map_err(refusal)?;
    let address = format!("http://{}/", listener.local_addr().map_err(refusal)?);
    let (workbench, token) = (Workbench::open(path, options), format!("{:016x}{:016x}", random()?, random()?));
    server::start(listener, workbench.clone(), token.clone()).map_err(refusal)?;
    _ = writeln!(std::io::stderr(), "Watching {} at {address}#{token} until Ctrl-C", path.display());
    while !options.settings.control.is_cancelled() {
        std::thread::sleep(POLL_INTERVAL);
        workbench.follow_the_disk();
    }
    let text = match &workbench.close()[..] {
        [] => "Stopped.".into(),
        unsaved => format!("Stopped. The changes to {} were not saved.", unsaved.join(", ")),
    };
    Ok(Answer::of_text(&serde_json::json!({"format": 1, "address": address}), text, true))
}
