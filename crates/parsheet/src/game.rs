//! A loaded model, and the commands that measure it. Its other commands are in `report.rs`, `design.rs` and `handover.rs`.

use crate::error::{IntoError, require};
use crate::{Answer, CustomGame, Error, Number, Options, SessionPlan};
use parsheet_analysis::{
    Check, Engines, Limits, RunPlan, analyze_as, analyze_exactly, check, focus, merge_shards, price, session,
    simulate_as, usual_session,
};
use parsheet_load::{Model, Overrides, Spec, compile};
use parsheet_model::{Fault, Ratio};
use parsheet_report::pages;
use std::path::{Path, PathBuf};

/// The rounds that `simulate` plays of each mode by default.
const SIMULATED_ROUNDS: u64 = 10_000_000;
pub(crate) const MOST_ROUNDS: u64 = 1_000_000_000_000_000;
/// The default limit on the rounds when `simulate` plays to a precision.
const MOST_PRECISE_ROUNDS: u64 = 1_000_000_000_000;
const PRECISION: &str = "the precision must be between 0 and 100%, as in `1%`";
/// The default limit on the rounds of `focus`.
const MOST_FOCUSED_ROUNDS: u64 = 100_000_000;
/// The stack of each worker thread. It is large because the exact engine follows long features by recursion.
const STACK_BYTES: usize = 64 << 20;

/// Refuses a precision or a shard that can't be played.
fn require_sound(RunPlan { precision, shard, checkpoint, .. }: &RunPlan) -> Result<(), Error> {
    require(precision.is_none_or(|width| width > 0.0 && width < 1.0), PRECISION)?;
    require(shard.is_none_or(|(shard, shards)| (1..=shards).contains(&shard)), "shards count from 1/N to N/N")?;
    require(shard.is_none() || precision.is_none(), "a shard needs a number of rounds, and not a precision")?;
    require(shard.is_none() || checkpoint.is_some(), "a shard needs a checkpoint file to be saved in")
}

/// A model that has been read and validated. Its methods are the commands of the `parsheet` program.
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) model: Model,
    /// The file or folder that the model was loaded from. It is empty for a model that was given as text.
    pub(crate) path: PathBuf,
}

impl Game {
    /// Reads a YAML model, with the strip files that it names. If `path` is a folder, it is read as pre-computed
    /// outcomes in Stake Engine's format.
    pub fn load(path: impl AsRef<Path>) -> Result<Game, Error> {
        let path = path.as_ref();
        let model =
            if path.is_dir() { Model::of_outcomes(path) } else { Spec::read(path).and_then(|spec| compile(&spec)) };
        model.map(|model| Game { model, path: path.into() }).map_err(IntoError::into_error)
    }

    /// Reads a model through `read`, which returns the bytes at a path or the reason why it can't. This function is for
    /// the programs that wrap the library, and is not part of the stable interface.
    #[doc(hidden)]
    pub fn load_with(path: &Path, read: &mut dyn FnMut(&Path) -> Result<Vec<u8>, String>) -> Result<Game, Error> {
        let model = Spec::read_with(path, read).and_then(|spec| compile(&spec));
        model.map(|model| Game { model, path: path.into() }).map_err(IntoError::into_error)
    }

    /// Reads a model from YAML text. Its strips must be inline.
    pub fn from_yaml(text: &str) -> Result<Game, Error> {
        Model::from_text(text).map(|model| Game { model, path: PathBuf::new() }).map_err(IntoError::into_error)
    }

    /// Makes a game whose round is played by Rust code.
    ///
    /// `yaml` must have `game: custom` and a `bet`. It may also give `max_win`, `labels`, `modes` with their costs, and
    /// `wallet`.
    pub fn custom(yaml: &str, game: impl CustomGame) -> Result<Game, Error> {
        let mut spec = Spec::from_text("model.yaml", yaml, None).map_err(IntoError::into_error)?;
        spec.custom = Some(crate::custom::hook(game));
        compile(&spec).map(|model| Game { model, path: PathBuf::new() }).map_err(IntoError::into_error)
    }

    /// Looks for mistakes that show only in play, lists design findings, and tests the game against its targets.
    ///
    /// Unless the options name a variant, each of the model's variants is checked too. The answer passes if every
    /// target and limit is met.
    pub fn check(&self, options: &Options) -> Result<Answer, Error> {
        let check_one = |options: &Options| {
            self.run(options, |engines, _| Ok((check(engines, options.rounds)?, engines.model.clone())))
        };
        let (mut check, model) = check_one(options)?;
        for name in self.model.spec.variant_names().into_iter().filter(|_| options.overrides.variant.is_none()) {
            check.variants.push(check_one(&options.clone().variant(name))?.0);
        }
        let shown = |one: &Check| {
            let findings = one.findings.iter().map(|finding| finding.diagnostic());
            let findings = findings.map(|finding| self.model.spec.sources.render(&finding, false) + "\n\n");
            let is_first = std::ptr::eq(one, &check);
            let page = pages::check(one, is_first.then_some(&model), (!is_first).then_some(&check));
            findings.collect::<String>() + &page.to_string()
        };
        let text = check.with_variants().map(shown).collect::<Vec<_>>().join("\n\n");
        Ok(Answer::of_text(&check, text, check.with_variants().all(|check| Limits::all_met(&check.limits))))
    }

    /// Works out the game's figures exactly. A figure that is out of the exact engine's reach is simulated, and its
    /// [`Method`](crate::Method) says so.
    pub fn analyze(&self, options: &Options) -> Result<Answer, Error> {
        self.analyze_at_length(&Options { plan: RunPlan::default(), ..options.clone() })
    }

    /// Does what [`Game::analyze`] does, and also follows the options of a long run: a [precision](Options::precision),
    /// a [checkpoint](Options::checkpoint) and a [shard](Options::shard). The answer fails if the precision wasn't met.
    pub fn analyze_at_length(&self, options: &Options) -> Result<Answer, Error> {
        require_sound(&options.plan)?;
        self.run(options, |engines, modes| {
            if options.exact_only {
                let analysis = analyze_exactly(engines, modes)?;
                return Ok(Answer::new(&analysis, pages::analysis(&analysis, options.full), true));
            }
            let run =
                analyze_as(engines, modes, &RunPlan { rounds: options.rounds.unwrap_or(0), ..options.plan.clone() })?;
            Ok(Answer::new(&run, pages::simulation(&run, options.full), run.converged != Some(false)))
        })
    }

    /// Estimates the game's figures by playing whole rounds: ten million of each mode, unless the options say
    /// otherwise.
    pub fn simulate(&self, options: &Options) -> Result<Answer, Error> {
        require_sound(&options.plan)?;
        let rounds = options.rounds.unwrap_or(if options.plan.precision.is_some() {
            MOST_PRECISE_ROUNDS
        } else {
            SIMULATED_ROUNDS
        });
        self.run(options, |engines, modes| {
            let is_default = options.rounds.is_none() && options.plan.precision.is_none() && modes.len() > 1;
            let rounds = if is_default { (rounds as f64 / engines.settings_per_run()) as u64 } else { rounds };
            let simulation = simulate_as(engines, modes, &RunPlan { rounds, ..options.plan.clone() })?;
            Ok(Answer::new(
                &simulation,
                pages::simulation(&simulation, options.full),
                simulation.converged != Some(false),
            ))
        })
    }

    /// Joins the checkpoint files of all the shards of a run. The figures are those that [`Game::simulate`] or
    /// [`Game::analyze_at_length`] would have given in one run.
    pub fn merge(&self, shards: &[impl AsRef<Path>], options: &Options) -> Result<Answer, Error> {
        let shards: Vec<PathBuf> = shards.iter().map(|path| path.as_ref().into()).collect();
        self.run(options, |engines, _| {
            let analysis = merge_shards(engines, &shards)?;
            Ok(Answer::new(&analysis, pages::analysis(&analysis, options.full), true))
        })
    }

    /// Estimates a rare event by importance sampling, until its relative standard error is `precision`. `label` is the
    /// label of a pay, or `max_win`.
    pub fn focus(&self, label: &str, precision: Number, options: &Options) -> Result<Answer, Error> {
        require(precision.0 > Ratio::ZERO && precision.0 < Ratio::ONE, PRECISION)?;
        self.run(options, |engines, modes| {
            let focus =
                focus(engines, modes, label, precision.0.to_f64(), options.rounds.unwrap_or(MOST_FOCUSED_ROUNDS))?;
            Ok(Answer::new(&focus, pages::focus(&focus), focus.modes.values().all(|run| run.converged)))
        })
    }

    /// Finds the price at which a bought mode returns `target_rtp`. The options must name the mode.
    ///
    /// With `keep_price`, in bets, it also solves the mode's entry weights so that this price meets the target,
    /// or the [parameter](Options::move_parameter) that the options name.
    pub fn price(&self, target_rtp: Number, keep_price: Option<Number>, options: &Options) -> Result<Answer, Error> {
        require(options.mode.is_some(), "a price needs a mode")?;
        target_rtp.require_rtp("the target RTP")?;
        require(keep_price.is_none_or(|price| price.0 > Ratio::ZERO), "a price must be above 0")?;
        self.run(options, |engines, modes| {
            let pricing = price(
                engines,
                modes[0],
                target_rtp.0,
                keep_price.map(|price| (price.0, options.moved_parameter.as_deref())),
                options.rounds,
            )?;
            Ok(Answer::new(
                &pricing,
                pages::price(&pricing),
                pricing.reweighting.as_ref().is_none_or(|solved| solved.meets_target),
            ))
        })
    }

    /// Works out what a session of many rounds is like, for the player and for the house. It uses the mode that the
    /// options name, or else the base game.
    pub fn session(&self, plan: &SessionPlan, options: &Options) -> Result<Answer, Error> {
        let answer = self.run_one(options, |engines, mode| {
            let session = session(engines, mode, &plan.with_defaults(usual_session(engines, mode)))?;
            Ok(Answer::new(&session, pages::session(&session), true))
        })?;
        plan.out.iter().try_fold(answer, |answer, folder| answer.written(folder, "session"))
    }

    /// Runs a command on one mode: the one that the options name, or else the base game.
    pub(crate) fn run_one<T: Send>(
        &self,
        options: &Options,
        command: impl FnOnce(&mut Engines, usize) -> Result<T, Fault> + Send,
    ) -> Result<T, Error> {
        self.run(options, |engines, modes| {
            command(engines, if options.mode.is_some() { modes[0] } else { engines.base_mode() })
        })
    }

    /// Validates the options, compiles the model again if they change it, and runs a command in a thread pool of its
    /// own. The command gets the indices of the selected modes.
    pub(crate) fn run<T: Send>(
        &self,
        options: &Options,
        command: impl FnOnce(&mut Engines, &[usize]) -> Result<T, Fault> + Send,
    ) -> Result<T, Error> {
        require(
            options.threads.is_none_or(|threads| (1..=1024).contains(&threads)),
            "the threads must be from 1 to 1024",
        )?;
        require(
            options.rounds.is_none_or(|rounds| (1..=MOST_ROUNDS).contains(&rounds)),
            "the rounds must be from 1 to 1e15",
        )?;
        require((0.0..=1e6).contains(&options.settings.effort), "the effort must be from 0 to 1e6")?;
        require(
            options.settings.stream.is_none_or(|stream| (1..=2).contains(&stream)),
            "the random stream must be 1 or 2",
        )?;
        let is_overridden = options.overrides != Overrides::default();
        require(
            !is_overridden || !self.path.is_dir(),
            "a folder of outcomes has no variants, parameters or strategies",
        )?;
        let model = is_overridden.then(|| compile(&self.model.spec.with(options.overrides.clone()))).transpose();
        let model = model.map_err(IntoError::into_error)?;
        if let Some(refusal) = model.as_ref().unwrap_or(&self.model).orders.refusal().filter(|_| !options.takes_orders)
        {
            return Err(self.model.spec.mistake(refusal).into_error());
        }
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0)).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start the threads: {error}")))?;
        let result = pool.install(|| {
            let mut engines = Engines::new(model.as_ref().unwrap_or(&self.model), &options.settings);
            let modes = engines.select(options.mode.as_deref())?;
            command(&mut engines, &modes)
        });
        result.map_err(|fault| self.model.spec.mistake(*fault).into_error())
    }
}
