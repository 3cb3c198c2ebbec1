//! `parsheet._native`: the library behind the Python package, whose interface is in `python/parsheet`.

mod request;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use request::Request;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const LOOK_FOR_SIGNALS: Duration = Duration::from_millis(50);
/// As a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

pyo3::import_exception!(parsheet._errors, ParsheetError);

fn raised(error: parsheet::Error) -> PyErr {
    ParsheetError::new_err((error.to_string(), error.to_json()))
}

#[pyclass(frozen, module = "parsheet._native")]
struct Game {
    game: parsheet::Game,
    /// All that was read, by its path, so that another machine can load the same game.
    #[pyo3(get)]
    files: BTreeMap<OsString, Vec<u8>>,
}

#[pymethods]
impl Game {
    /// A path that is among `files` isn't read from the disk.
    #[new]
    fn new(py: Python, path: PathBuf, mut files: BTreeMap<OsString, Vec<u8>>) -> PyResult<Game> {
        let is_folder = files.is_empty() && path.is_dir();
        let mut read = |path: &Path| {
            let bytes = files.remove(path.as_os_str()).map_or_else(|| parsheet_model::read_file(path), Ok)?;
            files.insert(path.into(), bytes.clone());
            Ok(bytes)
        };
        let game = py.detach(|| {
            if is_folder { parsheet::Game::load(&path) } else { parsheet::Game::load_with(&path, &mut read) }
        });
        Ok(Game { game: game.map_err(raised)?, files })
    }

    /// The work goes on another thread, so that this one can see Ctrl-C and cancel it.
    fn run(&self, py: Python, request: &str) -> PyResult<Answer> {
        let request: Request =
            serde_json::from_str(request).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let (cancel, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let options = parsheet::Options::new().cancel_on(cancel.clone());
        let work = move || sender.send(request.run(&self.game, options)).is_ok();
        py.detach(move || {
            std::thread::scope(|scope| {
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
                loop {
                    match receiver.recv_timeout(LOOK_FOR_SIGNALS) {
                        Ok(answer) => return answer.map(Answer).map_err(raised),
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
        py.detach(|| self.0.to_html()).map_err(raised)
    }

    #[getter]
    fn passed(&self) -> bool {
        self.0.passed()
    }
}

#[pyfunction]
#[pyo3(name = "main")]
fn program(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| parsheet::cli::main(arguments))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Game>()?;
    module.add_class::<Answer>()?;
    module.add_function(wrap_pyfunction!(program, module)?)
}
