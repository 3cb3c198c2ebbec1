//! The commands that need no model: `init`, `schema` and `strips`.

use crate::bundled::{self, MODELS};
use crate::error::{IntoError, require};
use crate::{Answer, Error};
use parsheet_design::build_strips;
use parsheet_load::{Draft, Spec, compile_strip_request, is_same_file, unwritable};
use serde_json::json;
use std::path::Path;

const SCHEMA_FILE: &str = "parsheet.schema.json";
const MODEL_FILE: &str = "game.yaml";
const WORKBOOK_FILE: &str = "game.xlsx";

/// A file's path within a project, and its contents.
type NamedFile = (String, Vec<u8>);

pub fn schema() -> Answer {
    let schema = parsheet_load::schema();
    Answer::of_text(&schema, format!("{schema:#}"), true)
}

/// Lists the bundled models, each with the first clause of its opening comment.
pub fn list() -> Answer {
    let about = |name: &str| {
        let comments =
            bundled::find(MODELS, "", name).unwrap_or_default().lines().map_while(|line| line.strip_prefix("# "));
        comments.collect::<Vec<_>>().join(" ").split(['.', ':']).next().unwrap_or_default().to_owned()
    };
    let lines: Vec<String> = bundled::names(MODELS).map(|name| format!("{name:24} {}", about(name))).collect();
    Answer::of_text(&json!({"format": 1, "models": bundled::names(MODELS).collect::<Vec<_>>()}), lines.join("\n"), true)
}

/// Returns the text of a bundled model as a new project has it, and the strip files that it names.
fn bundled_project(name: &str) -> Result<(String, Vec<NamedFile>), Error> {
    let text = bundled::find(MODELS, "bundled model", name)?;
    let on_second_stream =
        text.replacen("\nformat: 1\n", "\nformat: 1\nstream: 2\n", usize::from(!text.contains("\nstream:")));
    let named = MODELS.iter().filter(|(path, _)| path.contains('/') && text.contains(path));
    let yaml = format!("# yaml-language-server: $schema={SCHEMA_FILE}\n{on_second_stream}");
    Ok((yaml, named.map(|&(path, text)| (path.into(), text.into())).collect()))
}

/// Reads the model at this path, or else the bundled model of this name.
fn own_or_bundled(from: &str) -> Result<Spec, Error> {
    if from.contains(['.', '/', '\\']) {
        return Spec::read(Path::new(from)).map_err(IntoError::into_error);
    }
    let (yaml, mut files) = bundled_project(from)?;
    files.push((MODEL_FILE.into(), yaml.into()));
    let mut read = |path: &Path| {
        files.iter().find(|file| Path::new(&file.0) == path).map(|file| file.1.clone()).ok_or_else(String::new)
    };
    Spec::read_with(Path::new(MODEL_FILE), &mut read).map_err(IntoError::into_error)
}

/// Writes a model into `folder`, with its tables and the schema. It fails if any of those files exists.
pub fn init(folder: &Path, from: &str, in_workbook: bool) -> Result<Answer, Error> {
    let (yaml, tables, left) = if in_workbook {
        let model = own_or_bundled(from)?.in_workbook(WORKBOOK_FILE).map_err(IntoError::into_error)?;
        (model.yaml, model.files, model.left)
    } else {
        bundled_project(from).map(|(yaml, files)| (yaml, files, Vec::new()))?
    };
    let mut files =
        vec![(MODEL_FILE.to_owned(), yaml.into_bytes()), (SCHEMA_FILE.into(), (schema().to_json() + "\n").into())];
    files.extend(tables);
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::new(format!("{} exists already; name another folder", taken.display())));
    }
    let draft = |(path, (_, bytes)): (&std::path::PathBuf, &(_, Vec<u8>))| {
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| unwritable(path, error))?;
        Draft::of(path, bytes)
    };
    let drafts = paths.iter().zip(&files).map(draft).collect::<Result<_, _>>();
    drafts.and_then(Draft::publish_all).map_err(IntoError::into_error)?;
    let shown: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    let stays = if left.is_empty() {
        String::new()
    } else {
        format!("\n\nThese stay in the model, since they use parameters or aren't plain tables: {}", left.join(", "))
    };
    let text =
        format!("Wrote {}{stays}\n\nNext: parsheet watch {1}, or parsheet report {1}", shown.join(", "), shown[0]);
    Ok(Answer::of_text(&json!({"format": 1, "files": shown, "left_in_model": left}), text, true))
}

/// Builds the strips that the YAML file `order` describes. They go to `out` as CSV, or else into the answer's text.
pub fn strips(order: &Path, out: Option<&Path>, seed: u64) -> Result<Answer, Error> {
    require(out.is_none_or(|out| !is_same_file(order, out)), "the output is the order itself; name another file")?;
    let built = build_strips(
        &Spec::read(order).and_then(|spec| compile_strip_request(&spec)).map_err(IntoError::into_error)?,
        seed,
    );
    if !built.obstacles.is_empty() {
        return Ok(Answer::of_text(&built, built.obstacles.join("\n"), false));
    }
    let table = parsheet_report::strips_as_csv(&built.strips);
    let Some(out) = out else { return Ok(Answer::of_text(&built, table.trim_end(), true)) };
    Draft::of(out, table.as_bytes()).and_then(Draft::publish).map_err(IntoError::into_error)?;
    let stops: Vec<String> = built.strips.iter().map(|strip| strip.len().to_string()).collect();
    Ok(Answer::of_text(&built, format!("Wrote strips of {} stops to {}", stops.join(", "), out.display()), true))
}
