//! Reads the model's text and the tables that it names. All the I/O of loading a model happens here.

mod outcomes;
mod scan;
mod source;
mod workbook;
mod yaml;

pub use outcomes::{IndexedMode, read_index};
pub(crate) use source::{Source, TABLE_KEYS, named_in, sheets_without_file};
pub(crate) use workbook::{NO_VALUE, Position, REPEAT, STRIPS_NOTE, SheetFacts, as_csv as sheet_as_csv, cell_name};
pub(crate) use yaml::{Node, NodeKind, parse as parse_yaml};

use crate::{Mistakes, Sources};
use encoding_rs::Encoding;
use parsheet_model::{Custom, Diagnostic, Ratio, Span, limits};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File, io::Read, path::Path, sync::Arc};

/// A model's files, read but not yet checked.
#[derive(Clone, Debug)]
pub struct Spec {
    pub sources: Sources,
    pub(crate) root: Node,
    /// The tables that come from files, each as its index in `sources`. A table that couldn't be read keeps the reason,
    /// so that it is listed with the model's other mistakes.
    pub(crate) sheets: BTreeMap<Source, Result<u32, Diagnostic>>,
    /// The facts about each table that is a sheet of a workbook, by its index in `sources`.
    pub(crate) sheet_facts: BTreeMap<u32, Arc<SheetFacts>>,
    /// The bytes of every file that the model names, by the path that the model gives.
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub overrides: Overrides,
    /// Modes that replace those of the same names, in whichever variant is compiled.
    pub(crate) new_modes: Option<Node>,
    /// The code that plays a round of `game: custom`.
    pub custom: Option<Custom>,
    /// The hash of the files with LF as their line ending, and that of their bytes as they are.
    digests: [Sha256; 2],
}

/// Which of the games that a model describes is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub variant: Option<String>,
    pub parameters: Vec<(String, Ratio)>,
    pub strategy: Option<String>,
}

/// Gives the bytes of a file that a model names, or the reason why not.
type Opener<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

impl Spec {
    pub fn read(path: &Path) -> Result<Spec, Mistakes> {
        Spec::read_with(path, &mut read_file)
    }

    /// Reads a model through `read`, which gives the bytes of the model and of each file that it names, or the reason
    /// why it can't.
    pub fn read_with(path: &Path, read: &mut dyn FnMut(&Path) -> Result<Vec<u8>, String>) -> Result<Spec, Mistakes> {
        let name = path.display().to_string();
        let refusal = |mistake: Diagnostic| Mistakes { diagnostics: vec![mistake], sources: Sources::default() };
        if (Source { path: name.clone(), sheet: None, encoding: None }).is_workbook() {
            let help = "name the YAML model, which has the rules; `parsheet init FOLDER --excel --from MODEL` puts a model's tables in a workbook that it reads";
            return Err(refusal(Diagnostic::error(None, format!("{name} is a workbook, and not a model")).help(help)));
        }
        let text = read(path).and_then(|bytes| decode(&bytes, None));
        let text = text.map_err(|cause| refusal(Diagnostic::error(None, format!("cannot read {name}: {cause}"))))?;
        Spec::from_files(&name, &text, &mut |file| read(&path.with_file_name("").join(file)))
    }

    /// Reads a model from its text. Messages call it `name`, and the files that it names are looked for in `folder`.
    pub fn from_text(name: &str, text: &str, folder: Option<&Path>) -> Result<Spec, Mistakes> {
        let no_folder = "a model given as text has no folder; write its tables inline";
        Spec::from_files(name, text, &mut |path| read_file(&folder.ok_or(no_folder)?.join(path)))
    }

    pub(crate) fn from_files(name: &str, text: &str, open: Opener) -> Result<Spec, Mistakes> {
        let mut sources = Sources::default();
        let root = parse(&mut sources, name, text)?;
        let (sheets, sheet_facts, files, overrides, digests) = Default::default();
        let mut spec =
            Spec { sources, root, sheets, sheet_facts, files, overrides, new_modes: None, custom: None, digests };
        spec.add_to_hash(text.as_bytes(), true);
        let named = named_in(&spec.root);
        for (source, node) in &named {
            spec.add_sheet(name, source, node.get("file").unwrap_or(node).span, open);
        }
        // A variant, or a win rule that extends another, may name only a sheet. Its workbook is one of those above.
        for sheet in sheets_without_file(&spec.root) {
            for (workbook, _) in named.iter().filter(|(source, _)| source.is_workbook()) {
                let source = Source { sheet: sheet.text().map(String::from), ..workbook.clone() };
                spec.add_sheet(name, &source, sheet.span, open);
            }
        }
        Ok(spec)
    }

    /// Returns this model with the modes of `yaml` in place of those of the same names. That document has just the key
    /// `modes`.
    pub fn with_modes(&self, yaml: &str) -> Result<Spec, Mistakes> {
        let mut spec = self.clone();
        let patch = parse(&mut spec.sources, "new modes", yaml)?;
        spec.add_to_hash(yaml.as_bytes(), true);
        spec.new_modes = patch.get("modes").cloned();
        Ok(spec)
    }

    /// Whether the model has this variant, and that gives this key.
    pub fn variant_has(&self, variant: &str, key: &str) -> bool {
        self.root.at(&["variants", variant, key]).is_some()
    }

    /// Returns this model with some spans replaced. The spans must not overlap. The model's hash is left as it was.
    pub fn edited(&self, edits: &[(Span, String)]) -> Result<Spec, Mistakes> {
        let mut spec = Spec { sources: self.sources.edited(edits), ..self.clone() };
        if edits.iter().any(|(span, _)| span.file == 0) {
            spec.root = yaml::parse(0, spec.sources.text(0)).map_err(|mistake| spec.mistake(mistake))?;
        }
        Ok(spec)
    }

    /// Returns the SHA-256 of the model and its files, each preceded by its length. In text, CRLF counts as LF.
    pub fn hash(&self) -> String {
        in_hex(&self.digests[0])
    }

    /// Whether a stored hash is this model's. Files of release 0.1 have that of the bytes as they are.
    pub fn has_hash(&self, hash: &str) -> bool {
        self.digests.iter().any(|digest| in_hex(digest) == hash)
    }

    pub fn variant_names(&self) -> Vec<&str> {
        let variants = self.root.get("variants").and_then(Node::entries).unwrap_or_default();
        variants.iter().filter_map(|(name, _)| name.text()).collect()
    }

    pub fn with(&self, overrides: Overrides) -> Spec {
        Spec { overrides, ..self.clone() }
    }

    pub fn mistake(&self, diagnostic: Diagnostic) -> Mistakes {
        Mistakes { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }

    fn add_to_hash(&mut self, bytes: &[u8], is_text: bool) {
        let is_kept = |&(at, &byte): &(usize, &u8)| !is_text || byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
        let with_lf: Vec<u8> = bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect();
        for (digest, bytes) in self.digests.iter_mut().zip([&with_lf, bytes]) {
            digest.update((bytes.len() as u64).to_le_bytes());
            digest.update(bytes);
        }
    }

    /// Reads a table's file, unless that was done before. `span` is where the model names it, and `model_name` is the
    /// model's own file.
    fn add_sheet(&mut self, model_name: &str, source: &Source, span: Span, open: Opener) {
        if self.sheets.contains_key(source) {
            return;
        }
        let shown = Path::new(model_name).with_file_name("").join(&source.path).display().to_string();
        let shown = source.sheet.iter().fold(shown, |shown, sheet| format!("{shown}[{sheet}]"));
        let file = self.read_sheet(source, open).map(|(text, facts)| {
            let file = self.sources.add(&shown, &text);
            self.sheet_facts.extend(facts.map(|facts| (file, facts.into())));
            file
        });
        let unreadable = |cause| Diagnostic::error(span, format!("cannot read `{}`: {cause}", source.path));
        self.sheets.insert(source.clone(), file.map_err(unreadable));
    }

    fn read_sheet(&mut self, source: &Source, open: Opener) -> Result<(String, Option<SheetFacts>), String> {
        if !self.files.contains_key(&source.path) {
            if self.files.len() == limits::FILES {
                return Err(format!("a model may name {} files", limits::FILES));
            }
            let bytes = open(&source.path)?;
            self.add_to_hash(&bytes, !source.is_workbook());
            self.files.insert(source.path.clone(), bytes.into());
        }
        let bytes = &self.files[&source.path];
        if source.is_workbook() {
            workbook::as_csv(bytes, source.sheet.as_deref()).map(|(text, facts)| (text, Some(facts)))
        } else {
            // A changed table is written as UTF-8. One that came in another encoding gets a BOM, which tells its readers so.
            let with_bom = |text: String| {
                if text.as_bytes() == &**bytes || text.starts_with('\u{feff}') {
                    text
                } else {
                    format!("\u{feff}{text}")
                }
            };
            decode(bytes, source.encoding.as_deref()).map(|text| (with_bom(text), None))
        }
    }
}

fn in_hex(digest: &Sha256) -> String {
    digest.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn parse(sources: &mut Sources, name: &str, text: &str) -> Result<Node, Mistakes> {
    let file = sources.add(name, text);
    yaml::parse(file, sources.text(file))
        .map_err(|mistake| Mistakes { diagnostics: vec![mistake], sources: sources.clone() })
}

/// Reads a whole file, but refuses one that is larger than [`limits::FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|error| error.to_string())? as u64 {
        ..=limits::FILE_BYTES => Ok(bytes),
        _ => Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)),
    }
}

/// Decodes a file's bytes. A BOM decides the encoding, and is kept in the text. Without one, `label` names the
/// encoding. Without either, the text is UTF-8 if it is valid as that, and otherwise Windows-1252, in which Excel
/// writes CSV in the West.
pub fn decode(bytes: &[u8], label: Option<&str>) -> Result<String, String> {
    let named =
        label.map(|label| Encoding::for_label(label.as_bytes()).ok_or(format!("`{label}` is no encoding's name")));
    let usual = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let encoding = Encoding::for_bom(bytes).map_or(named.transpose()?.unwrap_or(usual), |(encoding, _)| encoding);
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if !text.contains('\0') => Ok(text.into()),
        Some(_) => {
            Err("it isn't text; save it as UTF-8 CSV or as XLSX, or give its `encoding`, such as `utf-16le`".into())
        }
        None => Err(format!("it isn't all {}", encoding.name())),
    }
}
