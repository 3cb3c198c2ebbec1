//! Prepares the files of a changed copy of a model. All that isn't changed stays as it was written.

use super::as_yaml;
use super::cells::with_sheet;
use crate::read::{Source, named_in, sheets_without_file};
use crate::{Overrides, Spec};
use parsheet_model::{Diagnostic, Fault, Span};
use std::collections::BTreeMap;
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
    /// `out`. A workbook keeps its layout. But a changed sheet becomes CSV if the model reads formulas of its workbook, since
    /// those might follow the changes.
    pub fn files_of_copy(&self, input: &Path, out: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Fault> {
        let (mut edits, mut files) = (Vec::new(), Vec::<(PathBuf, Vec<u8>)>::new());
        let in_place = is_same_file(input, out);
        let stays = is_same_file(&input.with_file_name("."), &out.with_file_name("."));
        let workbooks = self.changed_workbooks();
        let is_converted = |source: &Source, file: u32| {
            self.sources.is_changed(file) && source.is_workbook() && !workbooks.contains_key(&source.path)
        };
        let converts =
            self.sheets.iter().any(|(source, file)| file.as_ref().is_ok_and(|&file| is_converted(source, file)));
        if let Some(sheet) = sheets_without_file(&self.root).first()
            && converts
        {
            let message = "a changed sheet is saved as CSV, so this `sheet` can't get its workbook from another table";
            return Err(Diagnostic::error(sheet.span, message).help("write the workbook's `file` beside it").into());
        }
        let mut copies = Vec::new();
        for (source, node) in named_in(&self.root) {
            let Some(Ok(file)) = self.sheets.get(&source) else { continue };
            let (workbook, is_converted, old) =
                (workbooks.get(&source.path), is_converted(&source, *file), Path::new(&source.path));
            let bytes = match workbook {
                Some(bytes) => bytes.clone(),
                None if self.sources.is_changed(*file) => self.sources.bytes(*file),
                None if stays || old.is_absolute() => continue,
                None => self.files[&source.path].to_vec(),
            };
            if in_place && !is_converted {
                let file = (input.with_file_name("").join(old), bytes);
                files.extend((!files.contains(&file)).then_some(file));
                continue;
            }
            let key = (source.path.clone(), if is_converted { source.sheet.clone() } else { None }, is_converted);
            let place = copies.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                let ending =
                    if is_converted { "csv".into() } else { old.extension().unwrap_or_default().to_string_lossy() };
                // A workbook that is named after its model is so in the copy too.
                let own = if workbook.is_some() && stem(old) == stem(input) {
                    String::new()
                } else {
                    format!("-{}", stem(old))
                };
                let mut names = (1..).map(|copy| {
                    format!("{}{own}{}.{ending}", stem(out), if copy > 1 { format!("-{copy}") } else { String::new() })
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

    /// Returns each workbook that has changed sheets and can hold them, by its path.
    fn changed_workbooks(&self) -> BTreeMap<String, Vec<u8>> {
        let mut changed: BTreeMap<&String, Vec<u32>> = BTreeMap::new();
        for (source, file) in self.sheets.iter().filter(|(source, _)| source.is_workbook()) {
            if let Some(&file) = file.as_ref().ok().filter(|&&file| self.sources.is_changed(file)) {
                changed.entry(&source.path).or_default().push(file);
            }
        }
        let variants = [None].into_iter().chain(self.variant_names().into_iter().map(|name| Some(name.to_owned())));
        let notes = variants
            .filter(|_| !changed.is_empty())
            .map(|variant| self.with(Overrides { variant, ..Overrides::default() }).table_notes());
        let with_formulas: Vec<String> = notes.flat_map(|notes| notes.with_formulas).collect();
        let written = |(path, sheets): (&String, Vec<u32>)| {
            let with_one =
                |bytes: Vec<u8>, file: u32| with_sheet(&bytes, &self.sheet_facts[&file].name, self.sources.text(file));
            Some((path.clone(), sheets.into_iter().try_fold(self.files[path].to_vec(), with_one)?))
        };
        changed.into_iter().filter(|(path, _)| !with_formulas.contains(path)).filter_map(written).collect()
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
