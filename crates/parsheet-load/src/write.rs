//! Writing files whole or not at all.

use parsheet_model::{Diagnostic, Fault};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A temporary file beside its destination, which it replaces when it is published. Dropping a draft deletes it.
pub struct Draft {
    /// The open file, until the draft is closed.
    file: Option<File>,
    temporary: TempPath,
    path: PathBuf,
}

/// Turns the error of a failed write into a message for the user.
pub fn unwritable(path: &Path, error: io::Error) -> Fault {
    let mistake = Diagnostic::error(None, format!("cannot write to {}: {error}", path.display()));
    if is_held(&error) {
        mistake.help("it may be read-only, or open in another program").into()
    } else {
        mistake.into()
    }
}

/// Whether a file is protected, or is open in a program that doesn't share it.
fn is_held(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    error.kind() == io::ErrorKind::PermissionDenied || cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION)
}

/// On Windows a virus scanner or an indexer holds a new file for a moment, so a refusal there is tried again.
fn when_free<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let retries = if cfg!(windows) { 20 } else { 0 };
    for _ in 0..retries {
        match attempt() {
            Err(error) if is_held(&error) => std::thread::sleep(std::time::Duration::from_millis(100)),
            result => return result,
        }
    }
    attempt()
}

impl Draft {
    pub fn new(path: &Path) -> Result<Draft, Fault> {
        // Links are followed, so that a link stays a link and leads to the contents that are written.
        let path = if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.into()) } else { path.into() };
        let earlier = path.metadata().ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Err(unwritable(&path, io::Error::other("something other than a file is there")));
        } else if earlier.is_some() {
            // Renaming would get past a file's own protection, and on Windows would fail too late if it is open.
            when_free(|| File::options().append(true).open(&path)).map_err(|error| unwritable(&path, error))?;
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            earlier.map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |file| file.permissions()),
        );
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        // Only the error's kind is kept, since the message of `tempfile` would name the temporary file.
        let file =
            builder.prefix(".parsheet-").tempfile_in(folder).map_err(|error| unwritable(&path, error.kind().into()))?;
        let (file, temporary) = file.into_parts();
        Ok(Draft { file: Some(file), temporary, path })
    }

    /// Starts a draft that holds these bytes.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Draft, Fault> {
        let mut draft = Draft::new(path)?;
        draft.append(bytes).map(|()| draft)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let file = self.file.as_mut().expect("nothing is added to a closed draft");
        file.write_all(bytes).map_err(|error| unwritable(&self.path, error))
    }

    /// Puts the draft on the disk and closes it, so that any number of drafts can wait to be published.
    pub fn closed(mut self) -> Result<Draft, Fault> {
        self.file.take().map_or(Ok(()), |file| file.sync_all()).map_err(|error| unwritable(&self.path, error))?;
        Ok(self)
    }

    pub fn publish(self) -> Result<(), Fault> {
        Draft::publish_all(vec![self])
    }

    /// Moves the drafts to their destinations. No draft is moved until all of them are on the disk.
    pub fn publish_all(drafts: Vec<Draft>) -> Result<(), Fault> {
        let drafts: Vec<Draft> = drafts.into_iter().map(Draft::closed).collect::<Result<_, _>>()?;
        if cfg!(any(windows, target_os = "macos")) {
            refuse_twins(drafts.iter().map(|draft| &*draft.path))?;
        }
        drafts.into_iter().try_for_each(Draft::take_place)
    }

    fn take_place(self) -> Result<(), Fault> {
        let mut temporary = Some(self.temporary);
        let persist = || {
            temporary.take().expect("a refusal gives the file back").persist(&self.path).map_err(|refusal| {
                temporary = Some(refusal.path);
                refusal.error
            })
        };
        when_free(persist).map_err(|error| unwritable(&self.path, error))
    }
}

/// Refuses two paths that differ only in case, since the second file would replace the first.
fn refuse_twins<'p>(paths: impl Iterator<Item = &'p Path>) -> Result<(), Fault> {
    let mut seen = std::collections::HashMap::new();
    for path in paths {
        if let Some(twin) = seen.insert(path.to_string_lossy().to_lowercase(), path).filter(|twin| *twin != path) {
            let message =
                format!("{} and {} differ only in case, so here they are one file", twin.display(), path.display());
            return Err(Diagnostic::error(None, message)
                .help("rename one of the things that they are named after")
                .into());
        }
    }
    Ok(())
}

#[test]
fn names_that_differ_only_in_case_are_twins() {
    let of = |names: [&str; 2]| refuse_twins(names.into_iter().map(Path::new));
    assert!(of(["books_Buy", "books_buy"]).is_err() && of(["books_buy", "books_base"]).is_ok());
}
