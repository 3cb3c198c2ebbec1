//! Prepares the files of a changed copy of a model. All that isn't changed stays as it was written.

use super::as_yaml;
use crate::Spec;
use crate::read::{named_in, sheets_without_file};
use parsheet_model::{Diagnostic, Fault, Span};
use std::path::{Path, PathBuf};

impl Spec {
    /// Returns the edit that replaces a value, and any quotes round it, with `text`. The text must already be quoted as
    /// its file needs.
    pub fn replacing(&self, span: Span, text: String) -> (Span, String) {
        let source = self.sources.text(span.file).as_bytes();
        let before = span.start.checked_sub(1).map(|at| source[at as usize]).filter(|mark| b"'\"".contains(mark));
        let is_quoted = before.is_some() && before == source.get(span.end as usize).copied();
        (if is_quoted { Span { start: span.start - 1, end: span.end + 1, ..span } } else { span }, text)
    }

    /// Returns the paths and contents of the files that save this edited model as `out`. That file comes
    /// last. The model was read from `input`.
    ///
    /// Unless `input` and `out` are one file, a table that has changed or that `out` couldn't find gets a copy beside
    /// `out`. A changed sheet of a workbook always gets one, as CSV.
    pub fn files_of_copy(&self, input: &Path, out: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Fault> {
        let (mut edits, mut files) = (Vec::new(), Vec::<(PathBuf, Vec<u8>)>::new());
        let in_place = is_same_file(input, out);
        let stays = is_same_file(&input.with_file_name("."), &out.with_file_name("."));
        let changes_workbook = self.sheet_facts.keys().any(|&file| self.sources.is_changed(file));
        if let Some(sheet) = sheets_without_file(&self.root).first()
            && changes_workbook
        {
            let message = "a changed sheet is saved as CSV, so this `sheet` can't get its workbook from another table";
            return Err(Diagnostic::error(sheet.span, message).help("write the workbook's `file` beside it").into());
        }
        let mut copies = Vec::new();
        for (source, node) in named_in(&self.root) {
            let Some(Ok(file)) = self.sheets.get(&source) else { continue };
            let (is_changed, old) = (self.sources.is_changed(*file), Path::new(&source.path));
            if !is_changed && (stays || old.is_absolute()) {
                continue;
            }
            let bytes = if is_changed { self.sources.bytes(*file) } else { self.files[&source.path].to_vec() };
            let is_converted = is_changed && source.is_workbook();
            if in_place && !is_converted {
                files.push((input.with_file_name("").join(old), bytes));
                continue;
            }
            let key = (source.path.clone(), if is_converted { source.sheet.clone() } else { None }, is_converted);
            let place = copies.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                let ending =
                    if is_converted { "csv".into() } else { old.extension().unwrap_or_default().to_string_lossy() };
                let mut names = (1..).map(|copy| {
                    format!(
                        "{}-{}{}.{ending}",
                        stem(out),
                        stem(old),
                        if copy > 1 { format!("-{copy}") } else { String::new() }
                    )
                });
                let name = names.find(|name| copies.iter().all(|(_, taken)| taken != name)).unwrap_or_default();
                files.push((out.with_file_name(&name), bytes));
                copies.push((key, name));
                copies.len() - 1
            });
            edits.push(self.replacing(node.get("file").unwrap_or(&node).span, as_yaml(&copies[place].1)));
        }
        files.push((out.into(), self.sources.edited(&edits).bytes(0)));
        if !in_place {
            files.iter().try_for_each(|(path, _)| self.refuse_own_files(input, path))?;
        }
        Ok(files)
    }

    /// Refuses an output that is the model, as it was read from `input`, or a file that it names.
    pub fn refuse_own_files(&self, input: &Path, out: &Path) -> Result<(), Fault> {
        let named = self.files.keys().map(|path| input.with_file_name("").join(path));
        if named.chain([input.into()]).any(|read| is_same_file(&read, out)) {
            let mistake = Diagnostic::error(None, format!("{} is one of the model's own files", out.display()));
            return Err(mistake.help("choose another name for the output").into());
        }
        Ok(())
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
