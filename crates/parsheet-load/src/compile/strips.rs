//! The actions that move and hold the strip of a reel.

use super::formulas::RuleSite;
use super::reader::NodeReader;
use super::slot::{Compiler, names};
use crate::read::{Node, NodeKind};
use parsheet_model::{Action, limits};

/// The value of `hold` that lasts from one round to the next.
const ACROSS_ROUNDS: &str = "across_rounds";

/// The name of the variable of `state` that saves where a reel is held.
fn held_reel(reel: usize) -> String {
    format!("held_reel_{}", reel + 1)
}

/// Returns the first `hold: across_rounds` anywhere under this node.
fn hold_across_rounds(node: &Node) -> Option<&Node> {
    match &node.kind {
        NodeKind::Text(_) => None,
        NodeKind::List(items) => items.iter().find_map(hold_across_rounds),
        NodeKind::Map(entries) => {
            let own = node.get("hold").filter(|hold| hold.text() == Some(ACROSS_ROUNDS));
            own.or_else(|| entries.iter().find_map(|(_, value)| hold_across_rounds(value)))
        }
    }
}

impl NodeReader {
    /// Adds a variable for each reel to the model's `state`, if some rule holds reels across rounds.
    pub fn add_held_reels(&self, root: &mut Node) -> Option<()> {
        let (mut reels, mut span) = (0, root.span);
        for (_, stage) in root.get("stages").and_then(Node::entries).unwrap_or_default() {
            let count = stage.get("grid").or(root.get("grid")).and_then(|grid| grid.get("reels"));
            if let Some((hold, count)) = hold_across_rounds(stage).zip(count) {
                (reels, span) = (reels.max(self.whole(count, "`reels`", 1..=limits::REELS as u32)?), hold.span);
            }
        }
        let mut state = root.get("state").cloned().unwrap_or(Node::of_entries([], span));
        for name in (0..reels as usize).map(held_reel) {
            self.require(state.get(&name).is_none(), span, format!("this needs the name `{name}`, which `state` has"))?;
            state.set(Node::from_text(&name, span), Node::from_text("0", span));
            root.set(Node::from_text("state", span), state.clone());
        }
        Some(())
    }
}

impl Compiler<'_> {
    /// Compiles a rule's `hold`, which is no action if it is `false`.
    pub fn hold_reel(&self, node: &Node, site: RuleSite) -> Option<Vec<Action>> {
        let reels = self.grid()?.reels();
        let first = match node.text() {
            Some(ACROSS_ROUNDS) => names(&self.state).iter().position(|name| *name == held_reel(0))?,
            Some("true") => site.vars.unnamed("held reels", reels),
            Some("false") => return Some(Vec::new()),
            _ => return self.expected(node, "`true`, or `across_rounds`"),
        };
        Some(vec![Action::Hold(first..first + reels)])
    }
}
