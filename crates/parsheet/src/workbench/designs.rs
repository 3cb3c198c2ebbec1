//! The designs that have been tried, and how they stand to the files on the disk.

use crate::error::{IntoError, require};
use crate::{Error, Game};
use parsheet_load::{Draft, read_file};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The history keeps so many designs.
const MOST_DESIGNS: usize = 200;

/// The contents of files, by their paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;
/// Files as they were last read from the disk, each with its bytes or the reason why it couldn't be read.
type OnDisk = BTreeMap<PathBuf, Result<Vec<u8>, String>>;

/// The contents of all of a model's files, which compile.
pub struct Design {
    pub id: u64,
    /// How it came about.
    pub origin: String,
    pub files: Files,
    pub game: Game,
}

#[derive(Default)]
pub struct Designs {
    pub path: PathBuf,
    pub history: Vec<Arc<Design>>,
    pub current: Option<Arc<Design>>,
    previous: Option<Arc<Design>>,
    /// The baseline that the user has chosen. Without one, it is the previous design.
    pub pinned: Option<Arc<Design>>,
    pub undo: Vec<Arc<Design>>,
    pub redo: Vec<Arc<Design>>,
    /// The mistake in the files on the disk, if they have one.
    pub mistake: Option<Error>,
    /// The files on the disk that the current design was made from.
    saved: Files,
    on_disk: OnDisk,
    /// A change on the disk that was seen once. It counts when it is seen again, so that no half-written file does.
    unsettled: Option<OnDisk>,
}

fn file_names<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| path.file_name().unwrap_or_default().display().to_string()).collect()
}

impl Designs {
    pub fn open(path: &Path) -> Designs {
        let mut designs = Designs { path: path.into(), ..Designs::default() };
        designs.take_from_disk(Files::new(), "Opened");
        designs
    }

    pub fn baseline(&self) -> Option<&Arc<Design>> {
        self.pinned.as_ref().or(self.previous.as_ref())
    }

    /// Returns the current design's files that differ from those which it was made from.
    fn unsaved(&self) -> Files {
        let files = self.current.iter().flat_map(|design| &design.files);
        files
            .filter(|&(path, bytes)| self.saved.get(path) != Some(bytes))
            .map(|(path, bytes)| (path.clone(), bytes.clone()))
            .collect()
    }

    pub fn unsaved_names(&self) -> Vec<String> {
        file_names(self.unsaved().keys())
    }

    /// Names the unsaved files that have changed on the disk too.
    pub fn conflicts(&self) -> Vec<String> {
        let has_changed = |(path, own): &(&PathBuf, &Vec<u8>)| {
            self.on_disk
                .get(*path)
                .map(|bytes| bytes.as_ref().ok())
                .is_some_and(|now| now != self.saved.get(*path) && now != Some(own))
        };
        file_names(self.unsaved().iter().filter(has_changed).map(|(path, _)| path))
    }

    /// Reads the files again, and takes up any change that doesn't clash with an unsaved one. Returns whether any changed.
    pub fn follow_the_disk(&mut self) -> bool {
        let now: OnDisk = self.on_disk.keys().map(|path| (path.clone(), read_file(path))).collect();
        let is_behind = self.mistake.is_none()
            && self.on_disk.iter().any(|(path, bytes)| bytes.as_ref().ok() != self.saved.get(path));
        if is_behind && self.conflicts().is_empty() {
            // The change that clashed with the disk's has been undone.
            self.take_from_disk(self.unsaved(), "Read from the disk");
            return true;
        } else if now == self.on_disk || self.unsettled.replace(now.clone()).as_ref() != Some(&now) {
            return false;
        }
        let changed = file_names(now.keys().filter(|path| now[*path] != self.on_disk[*path]));
        self.on_disk = now;
        if self.conflicts().is_empty() {
            self.take_from_disk(self.unsaved(), &format!("{} was saved", changed.join(", ")));
        }
        true
    }

    /// Loads the model from the disk, with these files laid over it.
    pub fn take_from_disk(&mut self, own: Files, origin: &str) {
        let (mut on_disk, mut files) =
            (OnDisk::from_iter(own.keys().map(|path| (path.clone(), read_file(path)))), Files::new());
        let game = Game::load_with(&self.path, &mut |path| {
            let read = on_disk.entry(path.into()).or_insert_with(|| read_file(path)).clone();
            let bytes = own.get(path).cloned().map_or(read, Ok)?;
            files.insert(path.into(), bytes.clone());
            Ok(bytes)
        });
        self.mistake = game.as_ref().err().cloned();
        match game {
            Ok(game) => {
                self.saved.extend(on_disk.iter().filter_map(|(path, bytes)| Some((path.clone(), bytes.clone().ok()?))));
                self.on_disk = on_disk;
                let design = self.add(files, game, origin);
                self.show(design);
                // Undo must never take back what was saved in another program.
                (self.undo, self.redo) = Default::default();
            }
            Err(_) => self.on_disk.extend(on_disk),
        }
    }

    /// Compiles a design whose files replace some of `from`'s. It may have no others.
    pub fn compile(
        &self,
        from: &Design,
        changed: impl IntoIterator<Item = (PathBuf, Vec<u8>)>,
    ) -> Result<(Files, Game), Error> {
        let mut files = from.files.clone();
        for (path, bytes) in changed {
            let message = "the model reads formulas from this workbook, and those might follow the change; make it in the spreadsheet";
            require(files.insert(path, bytes).is_some(), message)?;
        }
        let game = Game::load_with(&self.path, &mut |path| {
            files.get(path).cloned().ok_or_else(|| "the model had no such file".into())
        })?;
        Ok((files, game))
    }

    /// Puts a design in the history, unless it is there.
    pub fn add(&mut self, files: Files, game: Game, origin: &str) -> Arc<Design> {
        if let Some(known) = self.history.iter().find(|design| design.files == files) {
            return known.clone();
        }
        let id = self.history.last().map_or(1, |last| last.id + 1);
        let design = Arc::new(Design { id, origin: origin.into(), files, game });
        self.history.push(design.clone());
        if self.history.len() > MOST_DESIGNS {
            let is_pinned = self.pinned.as_ref().is_some_and(|pinned| pinned.id == self.history[1].id);
            self.history.remove(1 + usize::from(is_pinned));
        }
        design
    }

    fn show(&mut self, design: Arc<Design>) {
        if self.current.as_ref().is_none_or(|current| current.id != design.id) {
            self.previous = self.current.replace(design);
        }
    }

    /// Makes a design the current one, in a way that can be undone.
    pub fn go_to(&mut self, design: Arc<Design>) {
        self.undo.extend(self.current.clone().filter(|current| current.id != design.id));
        self.redo.clear();
        self.show(design);
    }

    /// Undoes a step, or redoes one.
    pub fn step(&mut self, is_back: bool) {
        let (from, to) = if is_back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        if let Some(design) = from.pop() {
            to.extend(self.current.clone());
            self.show(design);
        }
    }

    pub fn find(&self, id: u64) -> Result<Arc<Design>, Error> {
        self.history
            .iter()
            .find(|design| design.id == id)
            .cloned()
            .ok_or_else(|| Error::new("the history no longer has that design"))
    }

    /// Writes the unsaved files, all or none. A file that has changed on the disk is never replaced.
    pub fn save(&mut self) -> Result<(), Error> {
        let unsaved = self.unsaved();
        let drafts = unsaved.iter().map(|(path, bytes)| Draft::of(path, bytes)?.closed());
        let drafts = drafts.collect::<Result<Vec<_>, _>>().map_err(IntoError::into_error)?;
        for (path, bytes) in &unsaved {
            let now = read_file(path).ok();
            let message = format!("{} has changed on the disk, so nothing was saved", path.display());
            require(now.as_ref() == self.saved.get(path) || now.as_ref() == Some(bytes), &message)?;
        }
        Draft::publish_all(drafts).map_err(IntoError::into_error)?;
        self.on_disk.extend(unsaved.iter().map(|(path, bytes)| (path.clone(), Ok(bytes.clone()))));
        self.saved.extend(unsaved);
        Ok(())
    }

    /// Whether a design is the one on the disk.
    pub fn is_saved(&self, design: &Design) -> bool {
        design.files.iter().all(|(path, bytes)| self.on_disk.get(path).is_some_and(|now| now.as_ref() == Ok(bytes)))
    }
}
