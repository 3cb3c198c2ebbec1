//! `watch`: the PAR page on loopback, made again at every save.

use crate::{Answer, Error, Game, Options};
use parsheet_design::{Analysis, Diff};
use parsheet_model::{Model, read_file};
use parsheet_report::{Document, pages};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tiny_http::{Header, Method, Request, Response, Server};

const LOOK_EVERY: Duration = Duration::from_millis(40);
/// For the first figures after a save.
const QUICK_EFFORT: f64 = 0.05;
const QUICK_ROUNDS: u64 = 20_000;

#[derive(Default)]
struct State {
    version: u64,
    /// Of the last model that had no mistake.
    page: String,
    figures: Option<(Model, Analysis)>,
    mistake: Option<String>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Unless a later save has cancelled the work.
    fn update(&self, options: &Options, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        if !options.settings.control.is_cancelled() {
            change(&mut state);
            state.version += 1;
        }
    }
}

/// Each file as it was read, or the reason why it couldn't be.
type Files = Vec<(PathBuf, Result<Vec<u8>, String>)>;

fn load(path: &Path) -> (Files, Result<Game, Error>) {
    let mut files = Files::new();
    let game = Game::load_with(path, &mut |path| {
        files.push((path.into(), read_file(path)));
        files[files.len() - 1].1.clone()
    });
    (files, game)
}

/// Runs until the options are cancelled.
pub fn watch(path: &Path, port: u16, options: &Options) -> Result<Answer, Error> {
    read_file(path).map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| Error::new(format!("cannot listen on port {port}: {error}; choose another with --port")))?;
    let address = format!("http://{}/", server.server_addr());
    _ = writeln!(std::io::stderr(), "Watching {} at {address} until Ctrl-C", path.display());
    let (shared, mut files, mut cancel) = (Shared::default(), Files::new(), Arc::<AtomicBool>::default());
    shared.lock().page = pages::waiting(&path.to_string_lossy()).to_html().unwrap_or_default();
    while !options.settings.control.is_cancelled() {
        if files.is_empty() || files.iter().any(|(path, bytes)| read_file(path) != *bytes) {
            std::mem::take(&mut cancel).store(true, Relaxed);
            let (game, mut options, shared) = (load(path), options.clone().cancel_on(cancel.clone()), shared.clone());
            (files, options.settings.control.listener) = (game.0, None);
            std::thread::spawn(move || {
                if let Err(error) = game.1.and_then(|game| sharpen(&game, &options, &shared)) {
                    shared.update(&options, |state| state.mistake = Some(error.to_string()));
                }
            });
        }
        if let Ok(Some(request)) = server.recv_timeout(LOOK_EVERY) {
            let response = respond(&request, &shared.lock());
            // A browser that is slow to read must not hold up the next save.
            std::thread::spawn(move || request.respond(response));
        }
    }
    cancel.store(true, Relaxed);
    Ok(Answer::of_text(&serde_json::json!({"format": 1, "address": address}), "Stopped.", true))
}

/// Quick figures, then those of `analyze` if they can be sharper, and then the whole sheet.
fn sharpen(game: &Game, options: &Options, shared: &Shared) -> Result<(), Error> {
    let earlier = shared.lock().figures.clone();
    let show = |document: Document, model: Model, analysis: Analysis| {
        let diff = earlier.as_ref().map(|(old, before)| Diff::new([old, &model], before.clone(), analysis.clone()));
        let page = pages::since_last_save(document, diff.as_ref()).to_html().map_err(Error::new)?;
        shared.update(options, |state| {
            (state.page, state.figures, state.mistake) = (page, Some((model, analysis)), None)
        });
        Ok(())
    };
    for options in
        [options.clone().effort(options.settings.effort.min(QUICK_EFFORT)).rounds(QUICK_ROUNDS), options.clone()]
    {
        let (model, analysis) =
            game.run(&options, |engine, modes| Ok((engine.model.clone(), engine.analyze(modes, options.rounds)?)))?;
        let is_final = analysis.modes.values().all(|figures| figures.rounds.is_none());
        show(pages::preview(&analysis, &model), model, analysis)?;
        if is_final || options.settings.control.is_cancelled() {
            break;
        }
    }
    let (model, sheet) =
        game.run(options, |engine, modes| Ok((engine.model.clone(), engine.report(modes, options.rounds)?)))?;
    if options.settings.control.is_cancelled() {
        Ok(())
    } else {
        show(pages::par_page(&sheet, &model), model, sheet.analysis)
    }
}

fn respond(request: &Request, state: &State) -> Response<std::io::Cursor<Vec<u8>>> {
    // A site that points its own name at loopback would otherwise be able to read the game.
    let host = request.headers().iter().find(|header| header.field.equiv("Host")).map(|header| header.value.as_str());
    let is_local =
        host.is_some_and(|host| ["127.0.0.1", "localhost"].contains(&host.split(':').next().unwrap_or(host)));
    // Another run of the program must not pass for this one.
    let version = format!("{}-{}", std::process::id(), state.version);
    let (status, kind, body) = match (request.method(), request.url()) {
        _ if !is_local => (403, "text/plain", "This is served to this machine alone.".into()),
        (Method::Get, "/version") => (200, "text/plain", version),
        (Method::Get, "/") => {
            let mistake = state.mistake.as_deref().map(parsheet_report::mistake_as_html).unwrap_or_default();
            let page = state.page.replacen("<body>", &format!("<body data-version=\"{version}\">{mistake}"), 1);
            (
                200,
                "text/html",
                page.replacen("</body>", concat!("<script>", include_str!("watch.js"), "</script></body>"), 1),
            )
        }
        _ => (404, "text/plain", "There is only the sheet, at /.".into()),
    };
    let headers = [
        ("Content-Type", format!("{kind}; charset=utf-8")),
        ("Cache-Control", "no-store".into()),
        ("X-Content-Type-Options", "nosniff".into()),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}
