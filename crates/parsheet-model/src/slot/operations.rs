//! The things that a formula can read and that a rule or a stage can do, which each engine accepts or declines.

/// Something that a formula can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// A variable of the visit.
    Variable,
    /// A variable that is kept between rounds.
    State,
    /// A variable that says which symbol is counted or looked for.
    SymbolInVariable,
    /// The symbols on the board, as `count`, `reels` or `at` reads them.
    Count,
    Total,
    Landed,
    Win,
    Paid,
    Hits,
    Drops,
    Spin,
    Empty,
    Respins,
    RoundWin,
    Pot,
    /// The `reel` or the `row` of the cell in hand.
    CellPosition,
    CellSymbol,
    CellValue,
    CellMark,
    CellIsNew,
    CellIsWinning,
    /// The `size` of the cell in hand, or its part in a giant.
    CellSize,
    /// A sum or a count over the cells of the board.
    EveryCell,
    /// The wins that a rule finds on the board as it stands, or the one of them that is in hand.
    SingleWins,
}

/// Something that a rule or a stage can do. Most are named after their key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Chance,
    Repeat,
    While,
    For,
    /// A `for` goes over reels, wins, neighbours or connected cells.
    ForOthers,
    Pick,
    Order,
    Limit,
    Draw,
    Take,
    /// The weights of a rule's `draw` or `become` are formulas.
    VaryWeights,
    Set,
    /// A `draw`, `take` or `set` assigns a variable that is kept between rounds.
    ChangeState,
    Become,
    Value,
    Size,
    Cover,
    Mark,
    Move,
    Keep,
    Nudge,
    Hold,
    Stake,
    Pay,
    AddSpins,
    Respins,
    Play,
    Returns,
    Choose,
    Do,
    End,
    /// A user's own code plays the round, and may do anything that it is offered.
    CustomCode,
    /// The weights of a stage's `reels` or `lands` are formulas.
    VaryLanding,
    Open,
    Settle,
    /// A multiplier is read on each board of a cascade.
    BoardMultiplier,
    /// A stage has a `final_multiplier` of its own, apart from that of its cascade.
    FinalMultiplier,
    MinWin,
}
