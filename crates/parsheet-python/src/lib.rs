//! `parsheet._native`: the library behind the Python package, whose interface is in `python/parsheet`.
//!
//! Python loads a `Game`, and passes each command to `Game::run` as JSON. `request.rs` turns that into a call of the
//! `parsheet` crate, and the `Answer` goes back as JSON, text or HTML. Start reading at `Game::run`.

mod request;
mod round_player;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use request::{Request, SharedOptions};
use round_player::RoundPlayer;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The stack of the thread that runs a command, which is as large as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

pyo3::import_exception!(parsheet._errors, ParsheetError);

fn python_error(error: parsheet::Error) -> PyErr {
    ParsheetError::new_err((error.to_string(), error.to_json()))
}

fn read_request<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyclass(frozen, module = "parsheet._native")]
struct Game {
    game: parsheet::Game,
    /// The bytes of every file in the order of reading, so that another machine can load the same game whatever its paths
    /// look like.
    #[pyo3(get)]
    files: Vec<Vec<u8>>,
}

#[pymethods]
impl Game {
    /// Loads the model at `path`. The first files that it reads are taken from `files`, and not from the disk.
    #[new]
    fn new(py: Python, path: PathBuf, files: Vec<Vec<u8>>) -> PyResult<Game> {
        let (is_folder, mut given, mut files) = (files.is_empty() && path.is_dir(), files.into_iter(), Vec::new());
        let mut read = |path: &Path| {
            let bytes = given.next().map_or_else(|| parsheet_load::read_file(path), Ok)?;
            files.push(bytes.clone());
            Ok(bytes)
        };
        let game = py.detach(|| {
            if is_folder { parsheet::Game::load(&path) } else { parsheet::Game::load_with(&path, &mut read) }
        });
        Ok(Game { game: game.map_err(python_error)?, files })
    }

    /// Returns a player of the game's rounds, with the variant and the parameters of a request.
    fn round_player(&self, request: &str) -> PyResult<RoundPlayer> {
        let player = read_request::<SharedOptions>(request)?
            .apply(parsheet::Options::new())
            .and_then(|options| self.game.round_player(&options));
        player.map(RoundPlayer).map_err(python_error)
    }

    /// Runs a command that is given as JSON, with any other games that it compares. The work goes on another thread, so
    /// that this one can see Ctrl-C and cancel it.
    fn run(&self, py: Python, request: &str, others: Vec<PyRef<Game>>) -> PyResult<Answer> {
        let others: Vec<parsheet::Game> = others.iter().map(|other| other.game.clone()).collect();
        let request: Request = read_request(request)?;
        let (cancel, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let options = parsheet::Options::new().cancel_on(cancel.clone());
        let work = move || sender.send(request.run(&self.game, &others, options)).is_ok();
        py.detach(move || {
            std::thread::scope(|scope| {
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
                loop {
                    match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                        Ok(answer) => return answer.map(Answer).map_err(python_error),
                        // The work has panicked, and the scope will pass that on.
                        Err(mpsc::RecvTimeoutError::Disconnected) => return Err(PyValueError::new_err("")),
                        Err(mpsc::RecvTimeoutError::Timeout) => {
                            let signal = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                            signal.inspect_err(|_| cancel.store(true, Ordering::Relaxed))?
                        }
                    }
                }
            })
        })
    }
}

#[pyclass(frozen, module = "parsheet._native")]
struct Answer(parsheet::Answer);

#[pymethods]
impl Answer {
    #[getter]
    fn json(&self) -> String {
        self.0.to_json()
    }

    #[getter]
    fn text(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn html(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.to_html()).map_err(python_error)
    }

    #[getter]
    fn passed(&self) -> bool {
        self.0.passed()
    }
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
#[pyo3(name = "main")]
fn program(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| parsheet::cli::main(arguments))
}

/// Runs a command that needs no model, and returns its answer.
#[pyfunction]
fn answer(py: Python, arguments: Vec<OsString>) -> PyResult<Answer> {
    py.detach(|| parsheet::cli::answer(arguments)).map(Answer).map_err(python_error)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Game>()?;
    module.add_class::<Answer>()?;
    module.add_class::<RoundPlayer>()?;
    module.add_function(wrap_pyfunction!(answer, module)?)?;
    module.add_function(wrap_pyfunction!(program, module)?)
}
