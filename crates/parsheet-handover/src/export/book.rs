//! The events of a book, as Stake's front-end kit reads them. Amounts are hundredths of the bet.

use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Event<'a> {
    pub index: usize,
    #[serde(flatten)]
    pub kind: EventKind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum EventKind<'a> {
    Reveal {
        board: Vec<Vec<Tile<'a>>>,
        padding_positions: Vec<usize>,
        game_type: &'static str,
        anticipation: Vec<u8>,
    },
    /// The board has changed otherwise than by a plain tumble. This event is parsheet's own addition to the format.
    UpdateBoard {
        board: Vec<Vec<Tile<'a>>>,
    },
    WinInfo {
        total_win: u64,
        wins: Vec<Win<'a>>,
    },
    SetWin {
        amount: u64,
        win_level: usize,
    },
    SetTotalWin {
        amount: u64,
    },
    Wincap {
        amount: u64,
    },
    FinalWin {
        amount: u64,
    },
    FreeSpinTrigger {
        total_fs: u32,
        positions: Vec<Position>,
    },
    FreeSpinRetrigger {
        total_fs: u32,
        positions: Vec<Position>,
    },
    UpdateFreeSpin {
        amount: u32,
        total: u32,
    },
    FreeSpinEnd {
        amount: u64,
        win_level: usize,
    },
    TumbleBoard {
        exploding_symbols: Vec<Position>,
        new_symbols: Vec<Vec<Tile<'a>>>,
    },
    UpdateTumbleWin {
        amount: u64,
    },
    UpdateGlobalMult {
        global_mult: f64,
    },
    BoardMultiplierInfo {
        mult_info: MultiplierCells,
        win_info: MultipliedWin,
    },
    /// The strategy has made a choice for the player. This event is parsheet's own too.
    Decision {
        choice: &'a str,
        option: &'a str,
    },
    NewStickySymbols {
        new_prizes: Vec<Prize<'a>>,
    },
    PrizeWinInfo {
        total_win: u64,
        wins: Vec<Prize<'a>>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        labels: &'a [&'a str],
    },
}

/// One symbol on a board.
#[derive(Clone, Serialize)]
pub(super) struct Tile<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wild: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scatter: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub multiplier: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prize: Option<u64>,
}

/// A cell of the board. Reels count from 0, and row 0 is the padding above the board.
#[derive(Serialize)]
pub(super) struct Position {
    pub reel: usize,
    pub row: usize,
}

#[derive(Serialize)]
pub(super) struct Prize<'a> {
    pub reel: usize,
    pub row: usize,
    pub name: &'a str,
    pub prize: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Win<'a> {
    pub symbol: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_size: Option<u32>,
    pub win: u64,
    pub positions: Vec<Position>,
    pub meta: Meta,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meta {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_index: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ways: Option<u64>,
    pub win_without_mult: u64,
    pub global_mult: f64,
    /// For a win on a line or by ways, all that multiplies it, and the part of that which is its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub multiplier: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_multiplier: Option<f64>,
    /// For a win by a cluster or anywhere, the cell at which its amount is drawn, and its own multiplier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlay: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_mult: Option<f64>,
}

/// The cells whose multipliers apply to a whole cascade.
#[derive(Serialize)]
pub(super) struct MultiplierCells {
    pub positions: Vec<MultiplierCell>,
}

#[derive(Serialize)]
pub(super) struct MultiplierCell {
    pub reel: usize,
    pub row: usize,
    pub multiplier: f64,
}

/// A cascade's win before and after the multiplier of its final board.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MultipliedWin {
    pub tumble_win: u64,
    pub board_mult: f64,
    pub total_win: u64,
}
