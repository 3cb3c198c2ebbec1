//! The modes of an instant game: those that it lists, and one for each combination of its `settings`.

use super::Syntax;
use crate::compile::reader::{Fields, Named, NodeReader, all};
use crate::read::Node;
use parsheet_model::{Diagnostic, InstantName, Ratio, Setting, Span, did_you_mean, limits, part_name};

pub(super) const CASH_OUT: &str = "cash_out_after";

/// One mode, before its keys have been read.
#[derive(Clone)]
pub(super) struct Bet {
    pub name: String,
    pub span: Span,
    /// Whether it comes from `settings`, and not from `modes`.
    pub is_setting: bool,
    pub setting: Setting,
    /// A map of all its keys, with those that it takes from the game.
    pub keys: Node,
    /// The keys of the model that lead to its `pays`, or to where they belong.
    pub pays_at: Vec<String>,
}

impl Bet {
    /// Returns this setting with one more part in its name.
    pub fn with_part(&self, key: &'static str, value: String) -> Bet {
        let setting = [&self.setting[..], &[(key, value)]].concat();
        Bet { name: setting.iter().map(part_name).collect::<Vec<_>>().join("_"), setting, ..self.clone() }
    }

    fn with_keys(mut self, keys: &[Named]) -> Bet {
        keys.iter().for_each(|entry| self.keys.set(entry.key.clone(), entry.value.clone()));
        self
    }
}

impl NodeReader {
    /// Lists the game's modes, and then its settings.
    pub(super) fn bets(&self, syntax: &Syntax, game: &Fields) -> Option<Vec<Bet>> {
        let of_game: Vec<Named> = syntax.of_setting.iter().filter_map(|key| game.entry(key)).collect();
        let first = Bet {
            name: "base".into(),
            span: game.get("game").map_or(game.span, |word| word.span),
            is_setting: true,
            setting: Vec::new(),
            keys: Node::of_entries([], game.span),
            pays_at: vec!["pays".into()],
        };
        let first = first.with_keys(&of_game);
        let of_mode = |mode: &Named| {
            let own = self.fields(mode.value, "a mode", syntax.of_setting)?;
            let mut bet = Bet { name: mode.name.into(), span: mode.key.span, is_setting: false, ..first.clone() };
            if game.get("settings").is_some() {
                bet.keys.remove("pays");
            }
            if own.get("pays").is_some() || bet.keys.get("pays").is_none() {
                bet.pays_at = vec!["modes".into(), mode.name.into(), "pays".into()];
            }
            // A misspelt key has been reported, and would only be reported again as a missing one.
            (own.entries.len() == mode.value.entries()?.len()).then(|| bet.with_keys(&own.entries))
        };
        let modes = game.or("modes", Vec::new(), |modes| all(self.filled_map(modes, "modes")?.iter().map(of_mode)));
        let settings = match game.get("settings") {
            None if game.get("modes").is_some() => Some(Vec::new()),
            None if game.misspelt("modes") || game.misspelt("settings") => None,
            node => self.settings(syntax, node, first.clone()),
        };
        Some([modes?, settings?].concat())
    }

    /// Reads each mode's keys with `read`. A mode's mistakes name it if it is a setting, which has no place of its own.
    pub(super) fn each_bet<T>(
        &self,
        syntax: &Syntax,
        bets: &[Bet],
        read: impl Fn(&Bet, &Fields) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut names = std::collections::HashSet::new();
        all(bets.iter().map(|bet| {
            self.require(names.insert(&bet.name), bet.span, format!("a mode is named `{}` already", bet.name))?;
            let what = if bet.is_setting { syntax.what } else { "a mode" };
            read(bet, &self.fields(&bet.keys, what, syntax.of_setting)?.named_at(bet.span))
        }))
    }

    /// Returns every combination of the values under `settings`. Risks vary slowest.
    fn settings(&self, syntax: &Syntax, node: Option<&Node>, mut first: Bet) -> Option<Vec<Bet>> {
        let keys: Vec<&'static str> = syntax.of_setting.iter().copied().filter(|key| *key != "pays").collect();
        let (allowed, nothing) = ([&["risk"], &keys[..]].concat(), Node::of_entries([], first.span));
        first.span = node.map_or(first.span, |node| node.span);
        let fields = self.fields(node.unwrap_or(&nothing), "`settings`", &allowed)?;
        let (pays, mut bets) = (first.keys.remove("pays"), vec![first]);
        if let Some(risks) = fields.get("risk") {
            bets = self.risks(syntax, risks, &bets[0])?;
        }
        let mut entries: Vec<Named> = fields.entries.iter().filter(|entry| entry.name != "risk").copied().collect();
        // Without a number of mines, every number is offered.
        let tiles = bets[0].keys.get("tiles").filter(|_| syntax.name == InstantName::Mines);
        let most_mines = tiles.and_then(|tiles| self.whole(tiles, "`tiles`", 2..=limits::BALLS)).map(|tiles| tiles - 1);
        let [key, every] = ["mines".into(), format!("1..{}", most_mines.unwrap_or(1))]
            .map(|text: String| Node::from_text(&text, bets[0].span));
        if most_mines.is_some() && fields.get("mines").or(bets[0].keys.get("mines")).is_none() {
            entries.insert(0, Named { name: "mines", key: &key, value: &every });
        }
        entries.sort_by_key(|entry| entry.name == CASH_OUT);
        for entry in entries {
            let (key, values) = (*keys.iter().find(|key| **key == entry.name)?, self.values_of_setting(entry.value)?);
            let message = format!("a game may have {} settings", limits::SETTINGS);
            self.require(bets.len() * values.len() <= limits::SETTINGS, entry.value.span, message)?;
            let is_varied = entry.value.text().is_none_or(|text| text.contains(".."));
            let with_value = |bet: &Bet, (name, value): &(String, Node)| {
                let bet = if is_varied { bet.with_part(key, name.clone()) } else { bet.clone() };
                bet.with_keys(&[Named { value, ..entry }])
            };
            bets = bets.iter().flat_map(|bet| values.iter().map(move |value| with_value(bet, value))).collect();
        }
        self.share_out_pays(pays.as_ref(), &mut bets, 0).and(Some(bets))
    }

    /// Reads a list of names, or a map that gives each risk keys of its own.
    fn risks(&self, syntax: &Syntax, node: &Node, first: &Bet) -> Option<Vec<Bet>> {
        if node.entries().is_none() {
            return self
                .list_of(node, "risks", |name| Some(first.with_part("risk", self.text(name, "a name")?.into())));
        }
        let keys: Vec<&str> = syntax.of_setting.iter().copied().filter(|key| *key != "pays").collect();
        all(self.filled_map(node, "risks")?.iter().map(|risk| {
            let own = self.fields(risk.value, "a risk", &keys)?;
            Some(Bet { span: risk.key.span, ..first.with_part("risk", risk.name.into()) }.with_keys(&own.entries))
        }))
    }

    /// Reads one value, a list of them, or a range such as `1..10` or `8..16:2`. Each comes with its name.
    fn values_of_setting(&self, node: &Node) -> Option<Vec<(String, Node)>> {
        let named = |node: &Node| {
            let text = self.text(node, "a value")?;
            let name = if self.is_number(node) { self.number(node)?.to_string() } else { text.into() };
            Some((name.replace('/', "_in_"), node.clone()))
        };
        let Some((from, rest)) = node.text().and_then(|text| text.split_once("..")) else {
            return if node.text().is_some() { Some(vec![named(node)?]) } else { self.list_of(node, "values", named) };
        };
        let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let [from, to, step] = [from, to, step].map(|text| self.number(&Node::from_text(text.trim(), node.span)));
        let (from, to, step) = (from?, to?, step?);
        self.require(from <= to && step > Ratio::ZERO, node.span, "a range rises, as in `1..10` or `8..16:2`")?;
        let values = std::iter::successors(Some(from), |value| value.add(step)).take_while(|value| *value <= to);
        all(values.take(limits::SETTINGS + 1).map(|value| named(&Node::from_text(&value.to_string(), node.span))))
    }

    /// Gives each setting its part of `pays`, which has a level for each key that varies, but for the cash-out. These
    /// `bets` agree in their first `depth` parts.
    fn share_out_pays(&self, pays: Option<&Node>, bets: &mut [Bet], depth: usize) -> Option<()> {
        let Some(&(key, _)) = bets[0].setting.get(depth).filter(|(key, _)| *key != CASH_OUT) else {
            for (bet, pays) in bets.iter_mut().filter_map(|bet| Some((bet, pays?))) {
                bet.span = pays.span;
                bet.keys.set(Node::from_text("pays", pays.span), pays.clone());
            }
            return Some(());
        };
        let entries = pays.map_or(Some(Vec::new()), |node| self.map(node, &format!("pays by `{key}`")))?;
        let names: Vec<String> = bets.iter().map(|bet| bet.setting[depth].1.clone()).collect();
        let name_of = |entry: &Named| {
            Ratio::parse(entry.name).filter(|_| key != "risk").map_or(entry.name.into(), |number| number.to_string())
        };
        all(entries.iter().filter(|entry| !names.contains(&name_of(entry))).map(|stray| {
            let mistake = Diagnostic::error(stray.key.span, format!("no setting has `{key}: {}`", stray.name));
            let mut known: Vec<&str> = names.iter().map(String::as_str).collect();
            known.dedup();
            self.report::<()>(mistake.help(did_you_mean(stray.name, known)))
        }))?;
        all(bets.chunk_by_mut(|one, other| one.setting[depth] == other.setting[depth]).map(|alike| {
            let name = alike[0].setting[depth].1.clone();
            let entry = entries.iter().find(|entry| name_of(entry) == name);
            alike.iter_mut().for_each(|bet| bet.pays_at.push(entry.map_or(name.clone(), |entry| entry.name.into())));
            self.share_out_pays(entry.map(|entry| entry.value), alike, depth + 1)
        }))
        .map(drop)
    }
}
