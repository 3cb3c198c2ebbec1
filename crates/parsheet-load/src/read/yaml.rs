//! Parses YAML into a tree of texts with their places. No other module knows serde_yaml.
//!
//! serde_yaml gives a scalar's own text only to a caller who already knows that a scalar comes next. So the document
//! is walked twice: first for its shape, then for its texts. Those are slices of the input, which gives their places.

use parsheet_model::{Diagnostic, Span, limits};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};
use std::{cell::Cell, fmt};

/// A YAML value, with its place in its file.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum NodeKind {
    /// A scalar's text, which is empty where the value was left out.
    Text(String),
    List(Vec<Node>),
    /// A map's keys and values in the order of the file, repeated keys included.
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn from_text(text: &str, span: Span) -> Node {
        Node { kind: NodeKind::Text(text.into()), span }
    }

    pub fn text(&self) -> Option<&str> {
        if let NodeKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn items(&self) -> Option<&[Node]> {
        if let NodeKind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&[(Node, Node)]> {
        if let NodeKind::Map(entries) = &self.kind { Some(entries) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()?.iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    /// Returns the node that these keys lead to, through one map after another.
    pub fn at(&self, keys: &[impl AsRef<str>]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key.as_ref()))
    }

    /// Replaces or adds an entry of a map.
    pub fn set(&mut self, key: Node, value: Node) {
        if let NodeKind::Map(entries) = &mut self.kind {
            match entries.iter_mut().find(|(name, _)| name.text() == key.text()) {
                Some(entry) => entry.1 = value,
                None => entries.push((key, value)),
            }
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let NodeKind::Map(entries) = &mut self.kind else { return None };
        entries.iter_mut().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let NodeKind::Map(entries) = &mut self.kind else { return None };
        entries.iter().position(|(name, _)| name.text() == Some(key)).map(|at| entries.remove(at).1)
    }

    /// Makes a map that no file has. The map and its keys all point at `span`.
    pub fn of_entries<'a>(entries: impl IntoIterator<Item = (&'a str, Node)>, span: Span) -> Node {
        let entries = entries.into_iter().map(|(key, value)| (Node::from_text(key, span), value));
        Node { kind: NodeKind::Map(entries.collect()), span }
    }

    /// Returns the place of some bytes of this node's text. If quoting or folding moved them, it returns the place of
    /// the whole node.
    pub fn span_of(&self, bytes: std::ops::Range<usize>) -> Span {
        let start = self.span.start as usize;
        match self.text() {
            Some(text) if text.len() == self.span.end as usize - start => {
                Span::new(self.span.file, start + bytes.start..start + bytes.end)
            }
            _ => self.span,
        }
    }
}

pub(crate) fn parse(file: u32, source: &str) -> Result<Node, Diagnostic> {
    let prepared = &super::scan::prepared(file, source)?;
    let explain = |error| explain(file, source, &error);
    let (values, bytes) = (Cell::new(0), Cell::new(0));
    let shape = ShapeWalk { values: &values, bytes: &bytes };
    let shape = shape.deserialize(serde_yaml::Deserializer::from_str(prepared)).map_err(explain)?;
    if matches!(shape, NodeShape::Text) {
        return Ok(Node::from_text("", Span::new(file, 0..0)));
    }
    let texts = TextWalk { file, source, prepared, cursor: &Cell::new(0), shape: &shape };
    texts.deserialize(serde_yaml::Deserializer::from_str(prepared)).map_err(explain)
}

/// Turns an error of serde_yaml into a diagnostic, with help for the usual causes.
fn explain(file: u32, source: &str, error: &serde_yaml::Error) -> Diagnostic {
    let at = error.location().map_or(0, |place| source.floor_char_boundary(place.index()));
    let end = source.ceil_char_boundary(at + 1);
    let mistake = Diagnostic::error(Span::new(file, at..end), format!("this is not valid YAML: {error}"));
    let line = source[source[..at].rfind('\n').map_or(0, |newline| newline + 1)..].lines().next().unwrap_or("");
    if error.to_string().contains("repetition limit") {
        Diagnostic::error(mistake.span, "its aliases expand to too much").help("nest fewer aliases, or use `extends`")
    } else if line.contains('\t') {
        mistake.help("this line has a tab; YAML indents with spaces only")
    } else if error.to_string().contains("flow") {
        mistake.help("check that every `[` and `{` is closed, and that commas part the entries")
    } else {
        mistake
    }
}

/// The structure of a YAML value, without its texts.
enum NodeShape {
    Text,
    List(Vec<NodeShape>),
    Map(Vec<(NodeShape, NodeShape)>),
}

/// The first walk, which finds the document's shape. It counts the values and bytes that it sees, since aliases can
/// expand a small file without limit.
#[derive(Clone, Copy)]
struct ShapeWalk<'a> {
    values: &'a Cell<usize>,
    bytes: &'a Cell<u64>,
}

impl<'de> DeserializeSeed<'de> for ShapeWalk<'_> {
    type Value = NodeShape;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<NodeShape, D::Error> {
        self.values.set(self.values.get() + 1);
        if self.values.get() > limits::YAML_VALUES || self.bytes.get() > 4 * limits::FILE_BYTES {
            return Err(de::Error::custom("with its aliases expanded, the model is too large"));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<NodeShape, E> { Ok(NodeShape::Text) })*
    };
}

impl<'de> Visitor<'de> for ShapeWalk<'_> {
    type Value = NodeShape;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a text, a list or a map")
    }

    scalars!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    scalars!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E>(self, text: &str) -> Result<NodeShape, E> {
        self.bytes.set(self.bytes.get() + text.len() as u64);
        Ok(NodeShape::Text)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<NodeShape, A::Error> {
        Err(de::Error::custom("`!` starts a YAML tag; put the text in quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<NodeShape, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(NodeShape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NodeShape, A::Error> {
        std::iter::from_fn(|| map.next_entry_seed(self, self).transpose()).collect::<Result<_, _>>().map(NodeShape::Map)
    }
}

/// The second walk, which follows the shape and builds the nodes with their texts and places.
#[derive(Clone, Copy)]
struct TextWalk<'a> {
    file: u32,
    source: &'a str,
    /// The text that serde_yaml reads. A slice of it has the same place in `source`.
    prepared: &'a str,
    /// Where the latest text ended.
    cursor: &'a Cell<usize>,
    shape: &'a NodeShape,
}

impl TextWalk<'_> {
    fn text(self, text: &str, start: usize, length: usize) -> Node {
        self.cursor.set(start + length);
        Node::from_text(text, Span::new(self.file, start..start + length))
    }

    /// Makes the node of a list or a map. Its span is its first line, or the end of the text before it if it is empty.
    fn group(self, kind: NodeKind, first: Option<Span>) -> Node {
        let end = self.cursor.get();
        let start = first.map_or(end, |span| span.start as usize);
        let rest = &self.source[start..self.source.floor_char_boundary(end.clamp(start, start + 200))];
        let length = rest.lines().next().map_or(0, |line| line.trim_end().len());
        Node { kind, span: Span::new(self.file, start..start + length) }
    }
}

impl<'de> DeserializeSeed<'de> for TextWalk<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.shape {
            NodeShape::Text => deserializer.deserialize_str(self),
            NodeShape::List(_) => deserializer.deserialize_seq(self),
            NodeShape::Map(_) => deserializer.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for TextWalk<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("what the first walk found")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        let offset = (text.as_ptr() as usize).wrapping_sub(self.prepared.as_ptr() as usize);
        if offset < self.source.len() && !text.is_empty() {
            return Ok(self.text(text, offset, text.len()));
        }
        // A folded or escaped text is a copy, so look for its first word nearby.
        let cursor = self.cursor.get();
        let nearby = &self.source[cursor..self.source.floor_char_boundary(cursor + 2000)];
        let found = text.split_whitespace().next().and_then(|word| Some((nearby.find(word)?, word.len())));
        let (skipped, length) = found.unwrap_or((0, 0));
        Ok(self.text(text, cursor + skipped, length))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        if let NodeShape::List(shapes) = self.shape {
            for shape in shapes {
                items.extend(list.next_element_seed(TextWalk { shape, ..self })?);
            }
        }
        let first = items.first().map(|item| item.span);
        Ok(self.group(NodeKind::List(items), first))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        if let NodeShape::Map(shapes) = self.shape {
            for (key, value) in shapes {
                entries
                    .extend(map.next_entry_seed(TextWalk { shape: key, ..self }, TextWalk { shape: value, ..self })?);
            }
        }
        let first = entries.first().map(|(key, _)| key.span);
        Ok(self.group(NodeKind::Map(merge(entries)), first))
    }
}

/// Expands `<<` keys. A map's own keys win, then those of earlier merged maps.
fn merge(entries: Vec<(Node, Node)>) -> Vec<(Node, Node)> {
    if entries.iter().all(|(key, _)| key.text() != Some("<<")) {
        return entries;
    }
    let mut taken: std::collections::HashSet<_> = entries.iter().map(|(key, _)| key.text()).collect();
    let mut merged = Vec::new();
    for entry @ (key, value) in &entries {
        let maps = value.items().unwrap_or(std::slice::from_ref(value));
        if key.text() == Some("<<") && maps.iter().all(|map| map.entries().is_some()) {
            let offered = maps.iter().filter_map(Node::entries).flatten();
            merged.extend(offered.filter(|(key, _)| taken.insert(key.text())).cloned());
        } else {
            merged.push(entry.clone());
        }
    }
    merged
}
