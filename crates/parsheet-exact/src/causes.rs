//! Says why a rule or a key can't be followed by counts, and what can be written in its place.

use parsheet_model::{Input, Operation};

/// What a rule does that needs its boards, and what would bring it within reach, if anything would.
pub(crate) type Cause = (&'static str, Option<&'static str>);

const IN_ON_LAND: Option<&str> = Some("In `on_land`, a `for` may set symbols and values, in a stage without a cascade");

pub(crate) fn of_input(input: Input) -> Cause {
    use Input::*;
    match input {
        Variable | State | Count | Spin => ("reads a count or a variable", None),
        SymbolInVariable => ("counts a symbol that a variable holds", Some("Name the symbol itself")),
        Total => ("reads a `total`", None),
        Landed => ("reads `landed`", None),
        Win | Drops => ("reads what the spin has won", None),
        Paid | Hits | SingleWins => ("reads single wins", Some("`each_spin` may read `paid`, `hits` and `wins`")),
        Empty | Respins => ("reads the respins", None),
        RoundWin => {
            ("reads `round_win`", Some("It is followed where nothing reads it after a `play`, or inside a spin"))
        }
        Pot => ("reads a pot inside a spin", None),
        CellPosition | CellSymbol | CellValue | CellIsNew => ("reads single cells", IN_ON_LAND),
        CellMark => ("reads marks", None),
        CellIsWinning => ("reads which cells have won", None),
        CellSize => ("reads the sizes of cells", None),
        EveryCell => {
            ("goes over the cells with `cells` or `sum`", Some("`count`, `reels`, `total` and `at` are followed"))
        }
    }
}

pub(crate) fn of_operation(operation: Operation) -> Cause {
    use Operation::*;
    match operation {
        Chance | Repeat | Draw | VaryWeights | Set | ChangeState | Do | End => ("runs inside a spin", None),
        Stake | Pay | AddSpins | Respins | Play => ("pays or plays inside a spin", None),
        Take => ("takes from a deck inside a spin", Some("It may do that in `before_spin`")),
        Choose => ("lets the player choose on the board", None),
        While => ("has a `while`", Some("A `repeat` is followed")),
        For | ForOthers | Pick | Order | Become | Value => ("goes over single cells, reels or wins", IN_ON_LAND),
        Limit => ("has a `limit`", Some("A `pick` is followed in `on_land`")),
        Size | Cover => ("makes cells larger", None),
        Mark => ("sets marks", None),
        Move => ("moves cells", None),
        Keep => ("keeps cells", Some("The modifier `stick` is followed")),
        Nudge | Hold => ("moves or holds a strip", None),
        Returns => ("has `returns`", Some("Let the stage that it plays do the paying")),
        CustomCode => ("is written in Rust", None),
        VaryLanding | FinalMultiplier | BoardMultiplier => ("has a formula that reads single cells", None),
        Open => ("has `open`", None),
        Settle => ("has `on_settle`", None),
        MinWin => ("has `min_win`", Some("A `pay` in `finish` that tops the win up is followed")),
    }
}
