//! Compiles a stage: its reels and tables, and the instructions of a visit.

mod guard;
mod instruction;
mod reels;
mod rules;
mod stages;

pub(crate) use guard::Guard;
pub(crate) use instruction::*;
pub(crate) use reels::{ReelSource, Reels, TopSource};

use crate::board::{EMPTY, SymbolSet, place};
use crate::layout::{CellSet, Layout};
use crate::score::Scorer;
use crate::{Pause, Table, TableId};
use parsheet_model::{
    BLANK, Cascade, Expr, Formula, Mode, Modifier, Over, Ratio, Reading, Reel, Slot, SpinStage, Stage, StageId, Symbol,
    Weights,
};
use parsheet_play::{StopsGiven, amounts, bits};

/// The multipliers of so many rungs of a ladder are worked out in advance.
const LISTED_RUNGS: u32 = 256;

/// The tables of a game, as they are gathered.
#[derive(Default)]
pub(crate) struct Tables {
    pub all: Vec<Table>,
}

impl Tables {
    /// Adds a table. Equal tables in different places stay apart, since an estimator may favour each in its own way.
    pub fn add(&mut self, weights: &Weights) -> TableId {
        let queue = self.all.iter().position(|known| known.weights == *weights).unwrap_or(self.all.len());
        self.all.push(Table::new(weights.clone(), queue));
        self.all.len() - 1
    }

    /// Adds a table unless its weights vary in play.
    fn if_fixed(&mut self, weights: &Weights) -> Option<TableId> {
        (!weights.vary()).then(|| self.add(weights))
    }

    /// Adds a table whose entries are symbols as a board holds them.
    fn of_symbols(&mut self, weighted: impl Iterator<Item = (Symbol, u64)>) -> TableId {
        let mut weights = vec![0; 64];
        weighted.for_each(|(symbol, weight)| weights[place(symbol)] += weight);
        let weights = Weights::new(weights).expect("the same weights make a table in the model");
        self.add_showing(&weights, (0..64).map(|symbol| if symbol == EMPTY { Vec::new() } else { vec![symbol] }))
    }

    /// Adds a table whose entries bring these symbols to the board.
    fn add_showing(&mut self, weights: &Weights, shows: impl Iterator<Item = Vec<Symbol>>) -> TableId {
        let table = self.add(weights);
        self.all[table].shows = shows.collect();
        table
    }
}

/// One stage, compiled.
pub(crate) struct Program<'a> {
    pub id: StageId,
    pub stage: &'a Stage,
    pub spin: Option<&'a SpinStage>,
    pub cascade: Option<&'a Cascade>,
    pub instructions: Vec<Instruction<'a>>,
    /// The reel sets that the stage may land, by their index in the slot.
    pub reels: Vec<Option<Reels<'a>>>,
    /// The reel set, if there is no other to draw.
    pub only_set: Option<usize>,
    /// The table of the reel sets, if there are several and their weights are fixed.
    pub sets: Option<TableId>,
    /// Each reel whose height is drawn, as its table and the cells that each entry gives it.
    pub heights: Vec<(TableId, Vec<CellSet>)>,
    /// The cells of the reels of fixed height.
    pub fixed_cells: CellSet,
    /// For each symbol, its table of values: as it is drawn from, and among those of the slot.
    pub values: [Option<(TableId, usize)>; 64],
    /// The symbols that have values.
    pub valued: SymbolSet,
    /// The table of each modifier that reveals a mystery.
    pub reveals: Vec<Option<TableId>>,
    /// For each step of hold and win's `lands`, its tables of symbols. One whose weights vary is `None`.
    pub lands: Vec<Vec<Option<TableId>>>,
    pub paid_once: Vec<usize>,
    /// The multipliers of the first rungs of the cascade's ladder.
    pub rungs: Vec<Ratio>,
    /// The symbols whose values the stage's multipliers may read.
    pub read_by_multipliers: SymbolSet,
    /// The symbols whose values a mode's `given` may read.
    pub read_by_given: SymbolSet,
    /// Each `given` for which the stops can be drawn directly.
    pub stops_given: Vec<(&'a Formula, StopsGiven)>,
    /// Whether a reel lands as one word, since every cell is open and no strip is held or nudged.
    pub lands_by_words: bool,
    /// Whether a visit starts with a copy of its caller's board.
    pub takes_board: bool,
    /// The number of formulas whose results are remembered.
    pub remembered: usize,
}

/// What the compilation of one stage works with.
struct Compiler<'c, 'a> {
    slot: &'a Slot,
    mode: &'a Mode,
    scorers: &'c [Scorer<'a>],
    tables: &'c mut Tables,
    pauses: Option<&'c mut Vec<Pause>>,
    program: Program<'a>,
}

impl<'a> Program<'a> {
    pub fn new(
        slot: &'a Slot,
        mode: &'a Mode,
        id: StageId,
        layout: &Layout,
        scorers: &[Scorer<'a>],
        tables: &mut Tables,
        pauses: Option<&mut Vec<Pause>>,
    ) -> Program<'a> {
        let stage = &slot.stages[id];
        let (spin, hold, grid) = (stage.as_spin(), stage.as_hold(), &stage.grid);
        let holds_reels = stage.needs.holds != [None; 2];
        // A reel that another stage has held keeps that stage's strip.
        let may_land = |set: usize| spin.is_some_and(|spin| holds_reels || spin.reels.entries.contains(&set));
        let has_runs = spin.iter().flat_map(|spin| &spin.wins).any(|&rule| slot.win_rules[rule].direction().is_some());
        let sets = slot.reel_sets.iter().enumerate();
        let reels =
            sets.map(|(index, set)| may_land(index).then(|| Reels::new(set, grid, has_runs, layout, tables))).collect();
        let drawn_heights = grid.heights.iter().enumerate().filter(|(_, heights)| heights.only().is_none());
        let fixed_heights =
            grid.heights.iter().enumerate().filter_map(|(reel, heights)| Some((reel, *heights.only()?)));
        let mut values = [None; 64];
        for (symbol, of_slot) in hold.map_or(&slot.values, |hold| &hold.values).iter().enumerate() {
            let known = values.iter().flatten().copied().find(|&(_, known)| Some(known) == *of_slot);
            values[symbol] = known.or_else(|| of_slot.map(|table| (tables.add(&slot.tables[table].weights), table)));
        }
        let of_modifier = |modifier: &Modifier| match modifier {
            Modifier::Reveal { becomes, .. } => Some(tables.add(&becomes.weights)),
            Modifier::Expand(_) | Modifier::Stick(_) => None,
        };
        let reveals = spin.iter().flat_map(|spin| &spin.modifiers).map(of_modifier).collect();
        let mut of_landing = |table: &parsheet_model::Table<Option<Symbol>>| {
            let weighted = table.possible().map(|(symbol, weight)| (symbol.unwrap_or(BLANK), weight));
            (!table.weights.vary()).then(|| tables.of_symbols(weighted))
        };
        let steps = hold.iter().flat_map(|hold| &hold.lands.0);
        let lands = steps.map(|(_, landing)| landing.tables.iter().map(&mut of_landing).collect()).collect();
        let ladder = spin.and_then(|spin| spin.cascade.as_ref()).map(|cascade| &cascade.ladder);
        let nudges = slot.uses_of_stage(id, &[]).does(parsheet_model::Operation::Nudge);
        let mut program = Program {
            id,
            stage,
            spin,
            cascade: spin.and_then(|spin| spin.cascade.as_ref()),
            instructions: Vec::new(),
            reels,
            only_set: spin
                .filter(|spin| spin.reels.entries.len() == 1 && !spin.reels.weights.vary())
                .map(|spin| spin.reels.entries[0]),
            sets: spin
                .filter(|spin| spin.reels.entries.len() > 1)
                .and_then(|spin| tables.if_fixed(&spin.reels.weights)),
            heights: drawn_heights
                .map(|(reel, heights)| {
                    (
                        tables.add(&heights.weights),
                        heights.entries.iter().map(|&rows| layout.column(reel, rows.into())).collect(),
                    )
                })
                .collect(),
            fixed_cells: fixed_heights.fold(0, |cells, (reel, height)| cells | layout.column(reel, height.into())),
            values,
            valued: values.iter().rev().fold(0, |valued, table| valued << 1 | u64::from(table.is_some())),
            reveals,
            lands,
            paid_once: spin.into_iter().flat_map(|spin| spin.paid_once()).collect(),
            rungs: (0..LISTED_RUNGS).map_while(|rung| amounts::rung(ladder?, rung)).collect(),
            read_by_multipliers: 0,
            read_by_given: 0,
            stops_given: Vec::new(),
            lands_by_words: layout.stride == 8
                && !holds_reels
                && !nudges
                && spin.is_some_and(|spin| spin.open.is_none()),
            takes_board: hold.is_some() || !stage.start.is_empty() || !stage.finish.is_empty(),
            remembered: 0,
        };
        let of_heights: Vec<TableId> = program.heights.iter().map(|&(table, _)| table).collect();
        for reels in program.reels.iter_mut().flatten().filter(|_| program.lands_by_words) {
            reels.plan_landing(of_heights.clone(), tables);
        }
        let mut compiler = Compiler { slot, mode, scorers, tables, pauses, program };
        compiler.program.read_by_multipliers =
            compiler.values_read(spin.iter().flat_map(|spin| spin.multipliers())).symbols;
        compiler.program.read_by_given = compiler.values_read(compiler.givens()).symbols;
        compiler.program.stops_given =
            compiler.givens().filter_map(|given| Some((given, compiler.stops_given(given)?))).collect();
        compiler.visit();
        compiler.program
    }
}

impl<'a> Compiler<'_, 'a> {
    /// Returns the `given` of each of the mode's entries that starts in this stage.
    fn givens(&self) -> impl Iterator<Item = &'a Formula> + use<'a> {
        let id = self.program.id;
        self.mode.entries.entries.iter().filter(move |entry| entry.stage == id).filter_map(|entry| entry.given.as_ref())
    }

    /// Returns a way to draw among some stops that include all which meet the condition. The stops alone must limit the
    /// count that it needs.
    fn stops_given(&self, given: &Formula) -> Option<StopsGiven> {
        use parsheet_model::Operation::{Become, Cover, Keep, Move, Size};
        let (program, guard, spin) = (&self.program, Guard::of_test(&given.expr)?, self.program.spin?);
        let ((symbols, as_landed, least), set) = (guard.only_threshold()?, &self.slot.reel_sets[program.only_set?]);
        let uses = self.slot.uses_of_stage(program.id, &[]);
        let may_change = spin.cascade.is_some()
            || !spin.modifiers.is_empty()
            || [Become, Cover, Keep, Move, Size].into_iter().any(|operation| uses.does(operation));
        if may_change && !as_landed || !program.lands_by_words || !program.heights.is_empty() || !set.is_simple() {
            return None;
        }
        let times = |shown: Symbol| symbols.iter().filter(|&&symbol| symbol == shown).count();
        let (grid, sources) = (&program.stage.grid, &program.reels[program.only_set?].as_ref()?.reels);
        let of_reel = |((reel, source), &rows): ((&Reel, &ReelSource), &u8)| {
            let weights = self.tables.all[source.table].weights.as_slice().iter().copied();
            let Reel::Strip(strip) = reel else { return vec![weights.zip((0..).map(times)).collect(); rows.into()] };
            let count = |stop| strip.downwards(strip.top(stop, grid)).take(rows.into()).map(times).sum();
            vec![weights.zip((0..).map(count)).collect()]
        };
        StopsGiven::new(&Vec::from_iter(set.reels.iter().zip(sources).zip(&grid.sure_rows).flat_map(of_reel)), least)
    }

    fn values_read<'f>(&self, formulas: impl IntoIterator<Item = &'f Formula>) -> ValuesRead {
        let (mut read, valued) = (ValuesRead::default(), self.program.valued);
        for part in formulas.into_iter().flat_map(|formula| formula.expr.parts()) {
            match part {
                Expr::Total(symbol) => read.symbols |= 1 << place(*symbol),
                Expr::Reading(Reading::Value) => read.of_cell_in_hand = valued != 0,
                Expr::Sum(Over::Cells, term) if reads_value(term) => read.symbols = valued,
                Expr::Sum(Over::Wins(rule), _) => read.symbols |= self.scorers[*rule].valued,
                _ => {}
            }
        }
        ValuesRead { symbols: read.symbols & valued, ..read }
    }

    /// Returns the address that the next instruction will have.
    fn here(&self) -> Address {
        self.program.instructions.len()
    }

    fn emit(&mut self, instruction: Instruction<'a>) {
        self.program.instructions.push(instruction);
    }

    /// Leaves room for an instruction that jumps ahead, and returns its address.
    fn reserve(&mut self) -> Address {
        self.emit(Instruction::Return);
        self.here() - 1
    }

    fn place(&mut self, at: Address, instruction: Instruction<'a>) {
        self.program.instructions[at] = instruction;
    }

    /// Returns the symbols that the stage's reels, mysteries and respins can bring.
    fn landing_symbols(&self) -> Vec<Symbol> {
        let of_reels = self.program.reels.iter().flatten().fold(0, |all, reels| all | reels.symbols);
        let of_respins = self
            .program
            .stage
            .as_hold()
            .into_iter()
            .flat_map(|hold| hold.tables().flat_map(|table| table.entries.iter().flatten()).chain(&hold.hold));
        let all = of_respins.fold(of_reels, |all, &symbol| all | 1 << place(symbol));
        bits(all).filter(|&symbol| symbol < self.slot.symbols.len()).map(|symbol| symbol as Symbol).collect()
    }
}

fn reads_value(expr: &Expr) -> bool {
    expr.parts().any(|part| *part == Expr::Reading(Reading::Value))
}
