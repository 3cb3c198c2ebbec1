//! Random tiny slots that combine the whole language. `census` fails if a construct is missing here.
//!
//! Each model uses a random few of the topics below. If all used everything, nearly every stage would be followed cell
//! by cell, and the exact engine's other methods would go untested.

mod formulas;
mod growing;
mod reels;
mod rules;
mod stages;

use crate::dice::Dice;
use formulas::{Moment, Place};

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Every round of most such models can be written out.
    Tiny,
    /// There are enough reels for a kernel. Each symbol has one value, since kernels draw values in another order.
    ForKernels,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Cap,
    State,
    Pots,
    GrowingPots,
    ReadingPots,
    RoundWin,
    Choices,
    Decks,
    SymbolVariables,
    Loops,
    CellRules,
    BoardRules,
    BeforeSpin,
    SpinReadings,
    Cascades,
    Modifiers,
    Overlays,
    VaryingHeights,
    OwnGrids,
    HoldExtras,
    UnusualWins,
    EndlessRetriggers,
    FineAmounts,
    Mistakes,
    Given,
    ModeOverrides,
    WinOptions,
    SizesAndGiants,
    SingleWins,
    Neighbours,
    MovingStrips,
    OpenCells,
    Settling,
    VaryingWeights,
    LateMultipliers,
    Returns,
    Stakes,
    MinWin,
}

/// Each topic comes with the percentage of models that have it.
const TOPICS: [(Topic, u64); 38] = {
    use Topic::*;
    [
        (Cap, 50),
        (State, 30),
        (Pots, 35),
        (GrowingPots, 50),
        (ReadingPots, 25),
        (RoundWin, 20),
        (Choices, 30),
        (Decks, 25),
        (SymbolVariables, 25),
        (Loops, 35),
        (CellRules, 25),
        (BoardRules, 30),
        (BeforeSpin, 35),
        (SpinReadings, 30),
        (Cascades, 30),
        (Modifiers, 35),
        (Overlays, 20),
        (VaryingHeights, 15),
        (OwnGrids, 10),
        (HoldExtras, 40),
        (UnusualWins, 40),
        (EndlessRetriggers, 15),
        (FineAmounts, 15),
        (Mistakes, 12),
        (Given, 50),
        (ModeOverrides, 25),
        (WinOptions, 40),
        (SizesAndGiants, 12),
        (SingleWins, 12),
        (Neighbours, 10),
        (MovingStrips, 15),
        (OpenCells, 10),
        (Settling, 12),
        (VaryingWeights, 15),
        (LateMultipliers, 15),
        (Returns, 15),
        (Stakes, 25),
        (MinWin, 10),
    ]
};

/// A stage with one of these has no kernel, so most models that are meant for kernels leave them out.
const WITHOUT_KERNEL: [Topic; 9] = {
    use Topic::*;
    [
        WinOptions,
        SizesAndGiants,
        SingleWins,
        Neighbours,
        MovingStrips,
        OpenCells,
        Settling,
        VaryingWeights,
        LateMultipliers,
    ]
};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Spin,
    Bonus,
    Hold,
}

struct Writer {
    dice: Dice,
    size: Size,
    topics: Vec<Topic>,
    reels: usize,
    /// Every reel has at least so many rows.
    rows: u64,
    /// A stage may play those that come after it here.
    stages: Vec<(&'static str, Kind)>,
    has_choice: bool,
    has_choice_of_cell: bool,
}

/// The mode `buy` costs the parameter `price`.
pub fn model(seed: u64, size: Size) -> String {
    let mut dice = Dice::new(seed);
    let topics = TOPICS.into_iter().filter(|&(_, percent)| dice.from(1, 100) <= percent).map(|(topic, _)| topic);
    let mut topics: Vec<Topic> = topics.collect();
    if size == Size::ForKernels && !seed.is_multiple_of(4) {
        topics.retain(|topic| !WITHOUT_KERNEL.contains(topic));
    }
    if topics.contains(&Topic::VaryingHeights) {
        topics.retain(|&topic| topic != Topic::OwnGrids);
    }
    if topics.contains(&Topic::MovingStrips) || topics.contains(&Topic::State) || topics.contains(&Topic::Pots) {
        topics.retain(|&topic| topic != Topic::Stakes);
    }
    if topics.contains(&Topic::MinWin) {
        topics.retain(|&topic| topic != Topic::Given);
    }
    let reels = if size == Size::Tiny { 2 + u64::from(dice.one_in(4)) } else { dice.from(3, 5) };
    let rows = if topics.contains(&Topic::Overlays) { 2 } else { dice.from(1, 2) };
    let mut features = vec![("free", Kind::Spin), ("extra", Kind::Spin), ("picks", Kind::Bonus), ("hold", Kind::Hold)];
    let mut stages = vec![("base", Kind::Spin)];
    for _ in 0..[0, 1, 1, 1, 2, 2, 2, 3][dice.from(0, 7) as usize] {
        stages.push(features.remove(dice.from(0, features.len() as u64 - 1) as usize));
    }
    Writer { dice, size, topics, reels: reels as usize, rows, stages, has_choice: false, has_choice_of_cell: false }
        .model()
}

impl Writer {
    fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// Says whether to use the topic here, which is at one place in so many if the model has it.
    fn uses(&mut self, topic: Topic, one_in: u64) -> bool {
        self.has(topic) && self.dice.one_in(one_in)
    }

    fn model(&mut self) -> String {
        let bet = self.dice.pick(if self.has(Topic::FineAmounts) { &["101", "7"] } else { &["1", "2", "3"] });
        let mut text = format!("format: 1\nname: Random\nbet: {bet}\n");
        let top = self.dice.pick(&["2", "3", "4", "7.25", "12", "30", "1000"]);
        text += &format!("parameters: {{boost: 2, top: {top}, price: {}}}\n", self.dice.pick(&["2.5", "10", "40"]));
        if self.has(Topic::Cap) {
            text += "max_win: top\n";
        }
        text += "symbols: [W, S, C, M, A, B]\ngroups: {LOW: [A, B]}\n";
        text += &self.tables();
        text += &self.grid_and_reels();
        text += &self.win_rules();
        if self.has(Topic::State) {
            text += &format!("state: {{g: {}}}\n", self.dice.from(0, 1));
        }
        if self.has(Topic::Pots) {
            text += &format!("jackpots: {{Mega: {}, Minor: {}}}\n", self.jackpot("10"), self.jackpot("1.5"));
        }
        text += "stages:\n";
        for index in 0..self.stages.len() {
            text += &self.stage(index);
        }
        text += &self.modes();
        if self.has_choice || self.has_choice_of_cell {
            let [first, second] = [(); 2].map(|()| self.strategy());
            text += &format!("strategies: {{first: {first}, second: {second}}}\n");
        }
        // The length of the text stands in for a throw of the dice.
        let may_round =
            !(self.has(Topic::State) || self.has(Topic::Pots) || text.contains("across_rounds") || top == "7.25");
        if may_round && text.len() % 4 == 0 {
            text +=
                ["round_win: {down: 0}\n", "round_win: {nearest: 0}\n", "round_win: {nearest: 1}\n"][text.len() % 3];
        }
        text
    }

    fn strategy(&mut self) -> String {
        let of_option = self.dice.pick(&["x: safe", "x: bold", "x: random", "x: {bold: m < 1, safe: otherwise}"]);
        let of_cell = self.dice.pick(&["y: random", "y: {highest: reel}", "y: {lowest: 'value - row'}"]);
        let answers =
            self.has_choice.then_some(of_option).into_iter().chain(self.has_choice_of_cell.then_some(of_cell));
        format!("{{{}}}", Vec::from_iter(answers).join(", "))
    }

    fn tables(&mut self) -> String {
        let small = if self.has(Topic::FineAmounts) { "1.013" } else { self.dice.pick(&["1", "0.5"]) };
        let tables = "tables: {wheel: {0: 1, Big: {value: 3, weight: 2}}, deck: {1: 30, Major: {value: 4, weight: 2}}}";
        let (coins, wilds) = match self.size {
            Size::ForKernels => ("{Mini: {value: 2, weight: 1}}".into(), "2"),
            Size::Tiny => {
                let coins = [small.into(), format!("{{{small}: 2, 2: 1}}")];
                let labelled = format!("{{{small}: 2, Mini: {{value: 2, weight: 1}}}}");
                let coins = if self.dice.one_in(2) { labelled } else { self.dice.pick_owned(&coins) };
                (coins, self.dice.pick(&["2", "2", "{1: 1, 3: 1}"]))
            }
        };
        format!("{tables}\nvalues: {{C: {coins}, W: {wilds}}}\n")
    }

    fn jackpot(&mut self, seed: &str) -> String {
        let contribution = if self.has(Topic::GrowingPots) { self.dice.pick(&["5%", "1%", "0"]) } else { "0" };
        format!("{{seed: {seed}, contribution: {contribution}, outside_cap: {}}}", self.dice.one_in(2))
    }

    fn modes(&mut self) -> String {
        let mut keys = vec!["cost: price".to_owned()];
        if self.uses(Topic::ModeOverrides, 1) {
            keys.push(
                self.dice
                    .pick(&["parameters: {boost: 3}", "parameters: {top: 5}", "reels: {one: two}", "max_win: 6"])
                    .into(),
            );
        }
        keys.push(if self.dice.one_in(3) {
            format!("entries: [{{weight: 1, {}}}, {{weight: 2, {}}}]", self.entry(), self.entry())
        } else {
            self.entry()
        });
        format!("modes:\n  base: {{}}\n  buy: {{{}}}\n", keys.join(", "))
    }

    fn entry(&mut self) -> String {
        let stage = self.dice.from(0, self.stages.len() as u64 - 1) as usize;
        let (name, kind) = self.stages[stage];
        let mut keys = format!("play: {name}");
        if kind != Kind::Hold {
            keys += &self.dice.maybe(3, &[", spins: 2", ", spins: 1", ", spins: 0"]);
        }
        keys += &self.dice.maybe(3, &[", with: {m: 1}", ", with: {n: 2, s: B}"]);
        if kind == Kind::Spin && self.has(Topic::Given) {
            // The first half holds on some spin of most models, which keeps the whole from being impossible.
            let other = self.test(Place { stage, moment: Moment::AfterSpin, on_cell: false }, 1);
            keys += &format!(", given: '{} or {other}'", self.dice.pick(&["count(A) >= 1", "at(1, 1) == A"]));
        }
        keys
    }
}
