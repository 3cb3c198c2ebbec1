//! Each construct of the model language, held against an answer that the test derives from the words of the docs.
//!
//! The exact engine and the simulators share a compiler, so their agreement can't show that it misread a model.
//! These derivations share no code with them.

mod board_rules;
mod cells;
mod choices;
mod custom;
mod draws;
mod giants_and_sizes;
mod growing_boards;
mod hold_and_win;
mod misuse;
mod nudges_and_holds;
mod oracle;
mod readings;
mod single_wins;
mod stakes_and_tries;
mod state;
mod strips;
mod variants;
mod varying_weights;
mod win_options;
mod wins;

use oracle::{Law, STRIPS};
use parsheet::{Answer, Game, Method, Options};

/// The credits in a bet. It isn't 1, so that credits taken for bets show.
const BET: f64 = 2.0;
const ROUNDS: u64 = 30_000;

fn dedented(yaml: &str) -> String {
    let lines = || yaml.lines().filter(|line| !line.trim().is_empty());
    let margin = lines().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines().map(|line| format!("{}\n", &line[margin..])).collect()
}

/// A slot that brings its own grid and reels.
fn model(yaml: &str) -> Game {
    let text = format!("format: 1\nname: Test\nbet: {BET}\nsymbols: [A, B, K, W, C, X]\n{}", dedented(yaml));
    Game::from_yaml(&text).unwrap()
}

/// A slot whose reel set `base` has these strips, of a letter for each stop.
fn slot_on(strips: &[&str], rows: usize, yaml: &str) -> Game {
    let spaced = |strip: &&str| strip.chars().map(String::from).collect::<Vec<_>>().join(" ");
    let base = strips.iter().map(spaced).collect::<Vec<_>>().join(", ");
    model(&format!("grid: {{reels: {}, rows: {rows}}}\nreels: {{base: [{base}]}}\n{}", strips.len(), dedented(yaml)))
}

fn slot(rows: usize, yaml: &str) -> Game {
    slot_on(&STRIPS, rows, yaml)
}

/// One mode of a game, solved, and played on each random stream.
struct Run {
    mode: &'static str,
    solved: Answer,
    played: [Answer; 2],
}

impl Run {
    fn new(game: &Game, mode: &'static str, options: Options) -> Run {
        let options = options.mode(mode).threads(1).rounds(ROUNDS);
        let solved = game.analyze(&options.clone().exact_only(true)).unwrap();
        Run { mode, solved, played: [1, 2].map(|stream| game.simulate(&options.clone().stream(stream)).unwrap()) }
    }

    fn base(game: &Game) -> Run {
        Run::new(game, "base", Options::new())
    }

    /// `path` is the figure's keys under the mode, parted by dots.
    fn keys<'a>(&self, path: &'a str) -> Vec<&'a str> {
        ["modes", self.mode].into_iter().chain(path.split('.')).collect()
    }

    #[track_caller]
    fn solves(&self, path: &str, expected: f64) -> &Run {
        let Some(figure) = self.solved.figure(&self.keys(path)) else { panic!("no exact {path} in\n{}", self.solved) };
        assert_eq!(figure.method, Method::Exact, "{path}");
        let is_close = (figure.value - expected).abs() <= 1e-9 * expected.abs().max(1.0);
        assert!(is_close, "the exact {path} is {}, not {expected}", figure.value);
        self
    }

    #[track_caller]
    fn plays(&self, path: &str, expected: f64) -> &Run {
        for (played, stream) in self.played.iter().zip(1..) {
            let Some(figure) = played.figure(&self.keys(path)) else { panic!("no {path} in\n{played}") };
            let is_close = (figure.value - expected).abs() <= 5.0 * figure.error + 1e-9;
            assert!(is_close, "on stream {stream}, {path} is {} ± {}, not {expected}", figure.value, figure.error);
        }
        self
    }

    #[track_caller]
    fn gives(&self, path: &str, expected: f64) -> &Run {
        self.plays(path, expected).solves(path, expected)
    }

    /// `law` is that of a round's win over its cost.
    #[track_caller]
    fn follows(&self, law: &Law) -> &Run {
        assert!(law.std_dev() > 0.0, "a win that never varies proves little");
        self.gives("rtp", law.mean()).solves("std_dev", law.std_dev())
    }
}

/// The base mode's win is that of `round`, in bets.
#[track_caller]
fn agrees(game: &Game, round: impl Fn(&mut oracle::Dice) -> f64) {
    Run::base(game).follows(&Law::of(round));
}

/// Asserts the credits that a board pays. Each reel is given by its letters from the top, and always lands so. `stage`
/// has the keys of the one stage, beside its reels.
#[track_caller]
fn board_pays(reels: &[&str], yaml: &str, stage: &str, credits: f64) {
    let reel = |reel: &&str| {
        let (letters, weights) = (reel.chars().map(String::from), (0..reel.len()).map(|stop| u8::from(stop == 0)));
        format!("{{strip: {:?}, weights: {:?}}}", Vec::from_iter(letters), Vec::from_iter(weights))
    };
    let game = model(&format!(
        "grid: {{reels: {}, rows: {}, stop_row: 1}}\nreels: {{base: [{}]}}\n{}stages: {{base: {{reels: base, {stage}}}}}",
        reels.len(),
        reels[0].len(),
        Vec::from_iter(reels.iter().map(reel)).join(", "),
        dedented(yaml),
    ));
    let options = Options::new().threads(1).rounds(10);
    let played = [1, 2].map(|stream| game.simulate(&options.clone().stream(stream)));
    for answer in [game.analyze(&options.clone().exact_only(true))].into_iter().chain(played) {
        let paid = BET * answer.unwrap().figure(&["modes", "base", "rtp"]).unwrap().value;
        assert!((paid - credits).abs() < 1e-9, "{reels:?} pays {paid} credits, not {credits}");
    }
}
