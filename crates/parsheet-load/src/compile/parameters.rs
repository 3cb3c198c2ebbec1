//! Named constants, and the numbers that are computed from them.

use super::reader::{Named, NodeReader, all, words_of};
use crate::formula::{Names, Type, parse};
use crate::read::Node;
use parsheet_model::{Diagnostic, Expr, Formula, Ratio, Reading, Scope, Symbol, did_you_mean};

/// The scope of a constant expression, which reads nothing from a round.
struct Constants;

#[rustfmt::skip]
impl Scope for Constants {
    fn var(&self, _: usize) -> Ratio { Ratio::ZERO }
    fn count(&self, _: Symbol) -> u32 { 0 }
    fn count_on_reel(&self, _: Symbol, _: usize) -> u32 { 0 }
    fn shows(&self, _: Symbol, _: usize, _: usize) -> bool { false }
    fn total(&self, _: Symbol) -> Option<Ratio> { None }
    fn win(&self) -> Option<Ratio> { None }
    fn drops(&self) -> u32 { 0 }
    fn spin(&self) -> u32 { 0 }
    fn empty(&self) -> u32 { 0 }
    fn reading(&self, _: Reading) -> Option<Ratio> { None }
    fn sure_rows(&self) -> &[u8] { &[] }
}

impl NodeReader {
    /// Reads the parameters in order. A parameter may use those before it.
    ///
    /// A value in `set` replaces the model's. If `set` has a name twice, its last value counts.
    pub fn read_parameters(&mut self, root: &Node, set: &[(String, Ratio)]) -> Option<()> {
        let entries = root.get("parameters").map_or(Some(Vec::new()), |node| self.map(node, "parameters"))?;
        let mut is_sound = true;
        for entry in &entries {
            let value = self.name(entry, "parameter").and(self.number(entry.value));
            let given = set.iter().rfind(|(name, _)| name == entry.name).map(|&(_, value)| value);
            self.parameters.push((entry.name.into(), given.or(value).unwrap_or(Ratio::ONE)));
            is_sound &= value.is_some();
        }
        all(set.iter().filter(|(name, _)| entries.iter().all(|entry| entry.name != name)).map(|(name, _)| {
            let help = did_you_mean(name, entries.iter().map(|entry| entry.name));
            self.report::<()>(Diagnostic::error(None, format!("the model has no parameter `{name}`")).help(help))
        }))?;
        is_sound.then_some(())
    }

    /// Checks that the entry's name is one that an expression can read.
    pub fn name(&self, &Named { name, key, .. }: &Named, what: &str) -> Option<()> {
        let is_name = !name.starts_with(|first: char| first.is_numeric())
            && name.chars().all(|character| character.is_alphanumeric() || character == '_')
            && !["and", "or", "not"].contains(&name);
        let message = format!("a {what}'s name is a word of letters, digits and `_`, starting with a letter");
        self.require(is_name, key.span, message)
    }

    /// Whether the text names a parameter. Only such a text is evaluated where a number is expected, so that a typo
    /// such as `8-9` is never read as arithmetic.
    pub fn has_parameter(&self, text: &str) -> bool {
        words_of(text).any(|word| self.parameters.iter().any(|(name, _)| name == word))
    }

    pub fn is_number(&self, node: &Node) -> bool {
        node.text().is_some_and(|text| Ratio::parse(text).is_some() || self.has_parameter(text))
    }

    /// Evaluates an expression that may read only parameters.
    pub fn evaluate_constant(&self, node: &Node) -> Option<Ratio> {
        let formula = self.parsed(node, Names { parameters: &self.parameters, ..Names::default() }, Type::Number)?;
        let reads = |part: &Expr| part.reads_board() || matches!(part, Expr::Spin | Expr::Empty | Expr::Reading(_));
        self.require(
            !formula.expr.parts().any(reads),
            node.span,
            "this is fixed before play, so it can read only parameters",
        )?;
        formula
            .value(&Constants)
            .map_or_else(|fault| self.error(node.span, fault.message.replace(" in some round", "")), Some)
    }

    pub fn parsed(&self, node: &Node, names: Names, wanted: Type) -> Option<Formula> {
        let text = self.text(node, "an expression")?;
        match parse(text, names, wanted) {
            Ok(expr) => Some(Formula { expr, text: text.into(), span: node.span }),
            Err(mistake) => {
                let error = Diagnostic::error(node.span_of(mistake.bytes), mistake.message);
                self.report(Diagnostic { help: mistake.help, ..error })
            }
        }
    }
}
