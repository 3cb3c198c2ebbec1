//! The `watch` command, which serves the PAR page on loopback and makes it again at every save.

use crate::{Answer, Error, Game, Options};
use parsheet_analysis::{Analysis, analyze, report};
use parsheet_design::Diff;
use parsheet_load::{Model, read_file};
use parsheet_report::{Document, pages};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tiny_http::{Header, Method, Request, Response, Server};

/// The longest wait for a request, before the model's files are read again.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// The effort and the rounds of the first, quick figures after a save.
const QUICK_EFFORT: f64 = 0.05;
const QUICK_ROUNDS: u64 = 20_000;

/// What the server shows.
#[derive(Default)]
struct PageState {
    /// A count of the updates, which the browser polls so that it knows when to show the page again.
    version: u64,
    /// The HTML page of the last model that had no mistake.
    page: String,
    /// The model and the figures of that page, which the next save is compared with.
    figures: Option<(Model, Analysis)>,
    mistake: Option<String>,
}

#[derive(Clone, Default)]
struct SharedPage(Arc<Mutex<PageState>>);

impl SharedPage {
    fn lock(&self) -> MutexGuard<'_, PageState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies `change` and advances the version, unless a later save has cancelled the work.
    fn update(&self, options: &Options, change: impl FnOnce(&mut PageState)) {
        let mut state = self.lock();
        if !options.settings.control.is_cancelled() {
            change(&mut state);
            state.version += 1;
        }
    }
}

/// The files that a model was loaded from, each with its bytes or the reason why it couldn't be read.
type Files = Vec<(PathBuf, Result<Vec<u8>, String>)>;

fn load(path: &Path) -> (Files, Result<Game, Error>) {
    let mut files = Files::new();
    let game = Game::load_with(path, &mut |path| {
        files.push((path.into(), read_file(path)));
        files[files.len() - 1].1.clone()
    });
    (files, game)
}

/// Serves the page until the options' cancel flag is set. Each save cancels the work on the save before it.
pub fn watch(path: &Path, port: u16, options: &Options) -> Result<Answer, Error> {
    read_file(path).map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| Error::new(format!("cannot listen on port {port}: {error}; choose another with --port")))?;
    let address = format!("http://{}/", server.server_addr());
    _ = writeln!(std::io::stderr(), "Watching {} at {address} until Ctrl-C", path.display());
    let (shared, mut files, mut cancel) = (SharedPage::default(), Files::new(), Arc::<AtomicBool>::default());
    shared.lock().page = pages::waiting(&path.to_string_lossy()).to_html().unwrap_or_default();
    while !options.settings.control.is_cancelled() {
        if files.is_empty() || files.iter().any(|(path, bytes)| read_file(path) != *bytes) {
            std::mem::take(&mut cancel).store(true, Relaxed);
            let (game, mut options, shared) = (load(path), options.clone().cancel_on(cancel.clone()), shared.clone());
            (files, options.settings.control.listener) = (game.0, None);
            std::thread::spawn(move || {
                if let Err(error) = game.1.and_then(|game| refresh_page(&game, &options, &shared)) {
                    shared.update(&options, |state| state.mistake = Some(error.to_string()));
                }
            });
        }
        if let Ok(Some(request)) = server.recv_timeout(POLL_INTERVAL) {
            let response = respond(&request, &shared.lock());
            // A browser that is slow to read must not hold up the next save.
            std::thread::spawn(move || request.respond(response));
        }
    }
    cancel.store(true, Relaxed);
    Ok(Answer::of_text(&serde_json::json!({"format": 1, "address": address}), "Stopped.", true))
}

/// Updates the page up to three times: with quick figures, with those of `analyze` if the quick ones were simulated,
/// and then with the whole PAR sheet.
fn refresh_page(game: &Game, options: &Options, shared: &SharedPage) -> Result<(), Error> {
    let earlier = shared.lock().figures.clone();
    let show = |document: Document, model: Model, analysis: Analysis, rounds: Option<u64>| {
        let changes = |(old, before): &(Model, Analysis)| {
            game.run(options, |engines, _| {
                Diff::new([old, &model], [before.clone(), analysis.clone()], engines.settings, rounds)
            })
            .ok()
        };
        let diff = earlier.as_ref().and_then(changes);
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
            game.run(&options, |engines, modes| Ok((engines.model.clone(), analyze(engines, modes, options.rounds)?)))?;
        let is_final = analysis.modes.values().all(|figures| figures.rounds.is_none());
        show(pages::preview(&analysis, &model), model, analysis, options.rounds)?;
        if is_final || options.settings.control.is_cancelled() {
            break;
        }
    }
    let (model, sheet) =
        game.run(options, |engines, modes| Ok((engines.model.clone(), report(engines, modes, options.rounds)?)))?;
    if options.settings.control.is_cancelled() {
        Ok(())
    } else {
        show(pages::par_page(&sheet, &model), model, sheet.analysis, options.rounds)
    }
}

fn respond(request: &Request, state: &PageState) -> Response<std::io::Cursor<Vec<u8>>> {
    // A site that points its own name at loopback would otherwise be able to read the game.
    let host = request.headers().iter().find(|header| header.field.equiv("Host")).map(|header| header.value.as_str());
    let is_local =
        host.is_some_and(|host| ["127.0.0.1", "localhost"].contains(&host.split(':').next().unwrap_or(host)));
    // The process id is included, so that a browser can tell a restarted server from this one.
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
