//! Reads YAML nodes as the values that their keys expect, and collects the mistakes.

use crate::read::{Node, NodeKind};
use crate::schema::schema_has;
use parsheet_model::{Diagnostic, Ratio, Span, did_you_mean, nearest_name};
use std::{cell::RefCell, collections::HashSet, ops::RangeInclusive};

/// Under this key, an imported table keeps the changes that wait for it to be read. No file can hold the key.
pub(super) const PATCH: &str = "\0";

/// Turns nodes into checked values. A method that fails records a mistake here and returns `None`.
///
/// The argument `what`, which many methods take, is the name that messages give to the value.
#[derive(Default)]
pub(super) struct NodeReader {
    mistakes: RefCell<Vec<Diagnostic>>,
    /// The model's parameters that have been read so far, with their values.
    pub parameters: Vec<(String, Ratio)>,
    /// The names of the variables of every stage, which no fixed number may read.
    pub variables: RefCell<Vec<String>>,
    /// Whether the file is a profile or an order for strips, which the schema of models doesn't describe.
    is_outside_model: bool,
}

/// One entry of a map. `name` is the text of its `key`.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub name: &'a str,
    pub key: &'a Node,
    pub value: &'a Node,
}

/// Splits the text of an expression into its names and numbers.
pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
}

/// Collects every item, even past one that failed, so that each can report its mistake.
pub(super) fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

impl NodeReader {
    pub fn outside_model() -> NodeReader {
        NodeReader { is_outside_model: true, ..NodeReader::default() }
    }

    /// Returns the mistakes in the order of their spans, without duplicates.
    pub fn into_mistakes(self) -> Vec<Diagnostic> {
        let mut mistakes = self.mistakes.into_inner();
        mistakes.sort_by(|one, other| (one.span, &one.message).cmp(&(other.span, &other.message)));
        mistakes.dedup();
        mistakes
    }

    /// Records the mistake. It always returns `None`, which the caller can return in turn.
    pub fn report<T>(&self, mistake: Diagnostic) -> Option<T> {
        self.mistakes.borrow_mut().push(mistake);
        None
    }

    pub fn has_reported(&self, mistake: &Diagnostic) -> bool {
        self.mistakes.borrow().contains(mistake)
    }

    pub fn error<T>(&self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(Diagnostic::error(span, message))
    }

    /// Reports a mistake unless `holds` is true.
    pub fn require(&self, holds: bool, span: Span, message: impl Into<String>) -> Option<()> {
        if holds { Some(()) } else { self.error(span, message) }
    }

    pub fn expected<T>(&self, node: &Node, what: &str) -> Option<T> {
        let found = match &node.kind {
            NodeKind::Text(text) if text.is_empty() => "nothing".into(),
            NodeKind::Text(text) => format!("`{}`", &text[..text.floor_char_boundary(60)]),
            NodeKind::List(_) => "a list".into(),
            NodeKind::Map(_) => "a map".into(),
        };
        self.error(node.span, format!("expected {what}, found {found}"))
    }

    pub fn text<'a>(&self, node: &'a Node, what: &str) -> Option<&'a str> {
        node.text().filter(|text| !text.is_empty()).or_else(|| self.expected(node, what))
    }

    pub fn list<'a>(&self, node: &'a Node, what: &str) -> Option<&'a [Node]> {
        node.items().or_else(|| self.expected(node, &format!("a list of {what}")))
    }

    /// Reads each item of a list with `read`. An empty list is a mistake.
    pub fn list_of<'a, T>(
        &self,
        node: &'a Node,
        what: &str,
        read: impl FnMut(&'a Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items = self.list(node, what)?;
        self.require(!items.is_empty(), node.span, format!("this list of {what} is empty"))?;
        all(items.iter().map(read))
    }

    /// Returns the entries of a map. An entry with a bad or repeated key is reported and left out.
    pub fn map<'a>(&self, node: &'a Node, what: &str) -> Option<Vec<Named<'a>>> {
        let entries = node.entries().or_else(|| self.expected(node, &format!("a map of {what}")))?;
        let mut seen = HashSet::new();
        let named = entries.iter().filter_map(|(key, value)| {
            let name = self.text(key, "a name")?;
            if value.text() == Some("") && name.contains(':') {
                let help = format!("write `{}`", name.replacen(':', ": ", 1));
                return self.report(Diagnostic::error(key.span, "a colon needs a space after it").help(help));
            }
            if !seen.insert(name) {
                let mistake = Diagnostic::error(key.span, format!("`{name}` is given twice"));
                return self.report(
                    mistake.help("join the two entries, or remove one; a number takes no comma for thousands"),
                );
            }
            Some(Named { name, key, value })
        });
        Some(named.collect())
    }

    /// Returns the entries of a map, as `map` does. An empty map is a mistake.
    pub fn filled_map<'a>(&self, node: &'a Node, what: &str) -> Option<Vec<Named<'a>>> {
        let entries = self.map(node, what)?;
        self.require(node.entries().is_some_and(|all| !all.is_empty()), node.span, format!("this has no {what}"))?;
        (!entries.is_empty()).then_some(entries)
    }

    /// Reads a map that may have only these `keys`, and reports any other. `what` is the thing that the map describes.
    pub fn fields<'a>(&'a self, node: &'a Node, what: &'a str, keys: &[&str]) -> Option<Fields<'a>> {
        let written = keys.iter().copied().filter(|&key| key != PATCH);
        debug_assert!(self.is_outside_model || schema_has(written), "no map of `schema.yaml` has all of {keys:?}");
        let (entries, unknown): (Vec<_>, _) =
            self.map(node, &format!("keys for {what}"))?.into_iter().partition(|entry| keys.contains(&entry.name));
        let mut misspelt = Vec::new();
        for Named { name, key, .. } in unknown {
            let help = did_you_mean(name, keys.iter().copied());
            misspelt.extend(nearest_name(name, keys.iter().copied()).map(String::from));
            self.report::<()>(Diagnostic::error(key.span, format!("unknown key `{name}` in {what}")).help(help));
        }
        Some(Fields { reader: self, span: node.span, what, entries, misspelt })
    }

    /// Reads a literal number, or evaluates an expression that names a parameter.
    pub fn number(&self, node: &Node) -> Option<Ratio> {
        let text = self.text(node, "a number")?;
        Ratio::parse(text).or_else(|| {
            if let Some(var) = words_of(text).find(|word| self.variables.borrow().iter().any(|var| var == word)) {
                let message = format!("`{var}` changes in play, and this number is fixed before play");
                let help = "a weight may read variables in a stage's `reels` or `lands`, and in a rule's `draw` or `become`; anywhere else, name a parameter, or let a rule do it";
                return self.report(Diagnostic::error(node.span, message).help(help));
            } else if self.has_parameter(text) {
                return self.evaluate_constant(node);
            }
            let help = match text.starts_with(char::is_alphabetic) {
                true => {
                    let names = self.parameters.iter().map(|(name, _)| &**name);
                    let near = (!self.parameters.is_empty()).then(|| format!("; {}", did_you_mean(text, names)));
                    format!(
                        "a name must be declared, in `symbols` or earlier in `parameters`{}",
                        near.unwrap_or_default()
                    )
                }
                false => "write it like 12, 0.36, 1/3 or 96.5%, with no comma and at most 18 digits".into(),
            };
            self.report(Diagnostic::error(node.span, format!("`{text}` is not a number")).help(help))
        })
    }

    pub fn at_least_zero(&self, node: &Node, what: &str) -> Option<Ratio> {
        let number = self.number(node)?;
        self.require(!number.is_negative(), node.span, format!("{what} can't be negative")).and(Some(number))
    }

    pub fn above_zero(&self, node: &Node, what: &str) -> Option<Ratio> {
        let number = self.number(node)?;
        self.require(number > Ratio::ZERO, node.span, format!("{what} must be above 0")).and(Some(number))
    }

    pub fn whole(&self, node: &Node, what: &str, range: RangeInclusive<u32>) -> Option<u32> {
        let whole = self.number(node)?.as_whole().and_then(|whole| u32::try_from(whole).ok());
        whole.filter(|whole| range.contains(whole)).or_else(|| {
            self.error(node.span, format!("{what} must be a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn flag(&self, node: &Node) -> Option<bool> {
        match node.text().map(str::to_lowercase).as_deref() {
            Some("true") => Some(true),
            Some("false") => Some(false),
            _ => self.expected(node, "`true` or `false`"),
        }
    }

    /// Returns the value that `choices` pairs with the node's text.
    pub fn choice<T: Copy>(&self, node: &Node, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        Some(choices[self.find(node, what, &names)?].1)
    }

    /// Returns the index of the node's text in `names`.
    pub fn find(&self, node: &Node, what: &str, names: &[impl AsRef<str>]) -> Option<usize> {
        let name = self.text(node, &format!("the name of a {what}"))?;
        names.iter().position(|known| known.as_ref() == name).or_else(|| {
            // After this many mistakes, suggestions would cost more time than they are worth.
            let worth_help = self.mistakes.borrow().len() < 1000;
            let help = worth_help.then(|| did_you_mean(name, names.iter().map(AsRef::as_ref)));
            self.report(Diagnostic { help, ..Diagnostic::error(node.span, format!("unknown {what} `{name}`")) })
        })
    }

    /// Reads a list of distinct names, which may be empty, and returns their indices in `names`.
    pub fn find_each(&self, node: &Node, what: &str, names: &[impl AsRef<str>]) -> Option<Vec<usize>> {
        let mut seen = HashSet::new();
        all(self.list(node, &format!("{what}s"))?.iter().map(|item| {
            let index = self.find(item, what, names)?;
            let message = format!("`{}` is listed twice", names[index].as_ref());
            self.require(seen.insert(index), item.span, message).and(Some(index))
        }))
    }
}

/// The entries of a map whose keys have been checked against the allowed ones.
pub(super) struct Fields<'a> {
    reader: &'a NodeReader,
    pub span: Span,
    what: &'a str,
    pub entries: Vec<Named<'a>>,
    /// The keys of which an unknown key was reported as a misspelling.
    misspelt: Vec<String>,
}

impl<'a> Fields<'a> {
    /// Points later messages at the name of the thing, rather than at its first key.
    pub fn named_at(self, span: Span) -> Self {
        Fields { span, ..self }
    }

    pub fn entry(&self, key: &str) -> Option<Named<'a>> {
        self.entries.iter().find(|entry| entry.name == key).copied()
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry(key).map(|entry| entry.value)
    }

    /// Whether an unknown key was reported as a misspelling of `key`, whose absence then needs no message.
    pub fn misspelt(&self, key: &str) -> bool {
        self.misspelt.iter().any(|meant| meant == key)
    }

    /// Returns the value of a required key, and reports the key if it is missing.
    pub fn need(&self, key: &str) -> Option<&'a Node> {
        self.get(key).or_else(|| {
            let message = format!("{} needs `{key}`", self.what);
            if self.misspelt(key) { None } else { self.reader.error(self.span, message) }
        })
    }

    /// Reads an optional key. Returns `Some(None)` if the key is absent, and `None` after a mistake.
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Option<T>) -> Option<Option<T>> {
        self.get(key).map_or(Some(None), |node| read(node).map(Some))
    }

    /// Reads an optional key, or returns `default` if the key is absent.
    pub fn or<T>(&self, key: &str, default: T, read: impl FnOnce(&'a Node) -> Option<T>) -> Option<T> {
        self.get(key).map_or(Some(default), read)
    }

    /// Reports `key` as a mistake if the map has it. `reason` follows the key's name in the message.
    pub fn refuse(&self, key: &str, reason: &str) {
        if let Some(entry) = self.entry(key) {
            self.reader.error::<()>(entry.key.span, format!("`{key}` {reason}"));
        }
    }
}
