//! All the I/O of loading: the model's text and the strip files that it names.

mod sheet;
mod yaml;

pub(crate) use sheet::{Sheet, SheetCell};
pub(crate) use yaml::{Node, NodeKind};

use crate::{Diagnostic, Mistakes, Sources, limits};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

/// A model's files, read but not yet checked.
#[derive(Clone, Debug)]
pub struct Spec {
    pub sources: Sources,
    pub(crate) root: Node,
    /// By the path that the model gives. One that couldn't be read keeps its reason, to be listed with the rest.
    pub(crate) sheets: BTreeMap<String, Result<Sheet, Diagnostic>>,
    digest: Sha256,
}

impl Spec {
    pub fn read(path: &Path) -> Result<Spec, Mistakes> {
        let name = path.display().to_string();
        let text = read_file(path).and_then(as_text).map_err(|cause| Mistakes {
            diagnostics: vec![Diagnostic::error(None, format!("cannot read {name}: {cause}"))],
            sources: Sources::default(),
        })?;
        Spec::from_text(&name, &text, Some(path.parent().unwrap_or(Path::new(""))))
    }

    /// `name` stands in messages. Strip files are looked for in `folder`.
    pub fn from_text(name: &str, text: &str, folder: Option<&Path>) -> Result<Spec, Mistakes> {
        let mut sources = Sources::default();
        let root = parse(&mut sources, name, text)?;
        let mut spec = Spec { sources, root, sheets: BTreeMap::new(), digest: Sha256::new() };
        spec.absorb(text.as_bytes());
        let sets = spec.root.get("reels").and_then(Node::entries).unwrap_or_default().to_vec();
        for (_, set) in sets {
            if let Some(path) = set.text().filter(|path| !spec.sheets.contains_key(*path)) {
                let sheet = spec.read_sheet(folder, path);
                let sheet =
                    sheet.map_err(|cause| Diagnostic::error(set.span, format!("cannot read `{path}`: {cause}")));
                spec.sheets.insert(path.into(), sheet);
            }
        }
        Ok(spec)
    }

    /// This model with the modes of `yaml`, a document with just the key `modes`, in place of those of the same names.
    pub fn with_modes(&self, yaml: &str) -> Result<Spec, Mistakes> {
        let mut spec = self.clone();
        let patch = parse(&mut spec.sources, "new modes", yaml)?;
        spec.absorb(yaml.as_bytes());
        if let Some(patch) = patch.get("modes") {
            let mut modes = spec.root.get("modes").unwrap_or(patch).clone();
            for (name, mode) in patch.entries().unwrap_or_default() {
                modes.set(name.clone(), mode.clone());
            }
            spec.root.set(Node::from_text("modes", patch.span), modes);
        }
        Ok(spec)
    }

    /// SHA-256 over the model and its strip files, each preceded by its length.
    pub fn hash(&self) -> String {
        self.digest.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn mistake(&self, diagnostic: Diagnostic) -> Mistakes {
        Mistakes { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }

    fn absorb(&mut self, bytes: &[u8]) {
        self.digest.update((bytes.len() as u64).to_le_bytes());
        self.digest.update(bytes);
    }

    fn read_sheet(&mut self, folder: Option<&Path>, name: &str) -> Result<Sheet, String> {
        let path = folder.ok_or("a model given as text has no folder; write its strips inline")?.join(name);
        let bytes = read_file(&path)?;
        self.absorb(&bytes);
        let is_workbook = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
        let text = if is_workbook { sheet::workbook_as_csv(&bytes)? } else { as_text(bytes)? };
        let text = text.trim_start_matches('\u{feff}');
        Sheet::parse(self.sources.add(&path.display().to_string(), text), text)
    }
}

fn parse(sources: &mut Sources, name: &str, text: &str) -> Result<Node, Mistakes> {
    let text = text.trim_start_matches('\u{feff}');
    let file = sources.add(name, text);
    yaml::parse(file, text).map_err(|mistake| Mistakes { diagnostics: vec![mistake], sources: sources.clone() })
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|error| error.to_string())? as u64 {
        ..=limits::FILE_BYTES => Ok(bytes),
        _ => Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)),
    }
}

fn as_text(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = good.iter().filter(|&&byte| byte == b'\n').count() + 1;
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}
