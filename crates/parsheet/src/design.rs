//! The commands that change a design, or set designs side by side.

use crate::error::{IntoError, require};
use crate::{Answer, Error, Game, Number, Options};
use parsheet_analysis::analyze;
use parsheet_design::{DesignRequest, Diff, FilesInMemory, TuneLimits, sweep, tune, worth};
use parsheet_load::{Overrides, compile_target, is_same_file};
use parsheet_model::{Modes, Ratio, Target};
use parsheet_report::pages;
use std::path::PathBuf;
use std::time::Duration;

/// The most values that one sweep may have.
const MOST_POINTS: usize = 1_000;

/// The targets and the output file of [`Game::tune`]. With no RTP and no target, the model's own `targets` are used.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TunePlan {
    /// The file to write the tuned model to. With several RTPs, each is added to the name, as in `game-94.yaml`.
    pub out: PathBuf,
    /// The RTPs to aim at. One tuned model is made for each.
    pub rtps: Vec<Number>,
    /// The figures to aim at, written like `hit_rate=30%`, `std_dev=8+-0.5` or
    /// `stages.free.trigger_probability=1 in 150`.
    pub targets: Vec<String>,
    /// Whether `out` may be the model itself, whose strip files are then changed too.
    pub overwrite: bool,
    /// The RTPs to make variants for in the one tuned model, besides those under the model's `tune`. They don't go with
    /// `rtps` or `targets`.
    pub versions: Vec<Number>,
    /// The time after which the search stops, and the best design so far is written.
    pub time: Option<Duration>,
    /// The files that the workbench has tuned in memory, in place of those on the disk.
    pub(crate) in_memory: Option<FilesInMemory>,
}

impl TunePlan {
    /// Returns a plan that writes to `out`, and aims at the model's own targets.
    pub fn new(out: impl Into<PathBuf>) -> TunePlan {
        TunePlan { out: out.into(), ..TunePlan::default() }
    }
}

impl Game {
    /// Changes the values that the model marks as tunable until the targets hold, and writes the tuned model.
    ///
    /// With the model's own targets, each variant is tuned too. If the work is cancelled, the best design so far is
    /// written. The answer passes if every tuned game meets its targets.
    pub fn tune(&self, plan: &TunePlan, options: &Options) -> Result<Answer, Error> {
        plan.rtps.iter().chain(&plan.versions).try_for_each(|rtp| rtp.require_rtp("an RTP"))?;
        require(
            plan.versions.is_empty()
                || plan.rtps.is_empty() && plan.targets.is_empty() && options.overrides.variant.is_none(),
            "versions are made from the model's own targets, so they don't go with `--rtp`, `--target` or `--variant`",
        )?;
        let options = &Options { takes_orders: true, ..options.clone() };
        // Without a mode, what is asked of an instant game is asked of all its modes, unless it marks its parameters.
        let is_of_all =
            options.mode.is_none() && self.model.instant().is_some() && self.model.tunables().numbers.is_empty();
        let mode = self.run_one(options, |engines, mode| Ok(engines.name(mode).to_owned()))?;
        let of_text = |text: String| {
            let target = compile_target(&text, &mode, &self.model.game);
            target.map(|target| if is_of_all { Target { modes: Modes::Every, ..target } } else { target })
        };
        let request = |rtp: Option<&Number>| {
            let texts = rtp.map(|rtp| format!("rtp={}", rtp.0)).into_iter().chain(plan.targets.iter().cloned());
            let targets = texts.map(of_text).collect::<Result<_, _>>();
            let percent = if plan.rtps.len() > 1 { rtp.and_then(|rtp| rtp.0.mul(Ratio::whole(100))) } else { None };
            let named = |percent: Ratio| {
                format!("{}-{}.yaml", plan.out.file_stem().unwrap_or_default().display(), percent.to_f64())
            };
            let out = percent.map_or(plan.out.clone(), |percent| plan.out.with_file_name(named(percent)));
            require(
                plan.overwrite || !is_same_file(&self.path, &out),
                "the output is the model itself; name another file, or give `--overwrite`",
            )?;
            Ok(DesignRequest {
                targets: targets.map_err(IntoError::into_error)?,
                has_usual_tolerance: (rtp.is_some() || !plan.targets.is_empty())
                    && !plan.targets.iter().any(|text| {
                        text.trim_start().starts_with("rtp") && (text.contains('±') || text.contains("+-"))
                    }),
                versions: plan.versions.iter().map(|rtp| rtp.0).collect(),
                is_version: rtp.is_some() && plan.targets.is_empty(),
                in_memory: plan.in_memory.clone(),
                out,
            })
        };
        let rtps = plan.rtps.iter().map(Some).chain(plan.rtps.is_empty().then_some(None));
        let requests = rtps.map(request).collect::<Result<Vec<_>, Error>>()?;
        self.run(options, |engines, _| {
            let tuning = tune(engines, &self.path, &requests, &TuneLimits { rounds: options.rounds, time: plan.time })?;
            Ok(Answer::new(&tuning, pages::tuning(&tuning), tuning.designs.iter().all(|design| design.met)))
        })
    }

    /// Analyzes the game with one of the model's `parameters` at each of these values. There may be from 1 to 1,000.
    pub fn sweep(&self, parameter: &str, values: &[Number], options: &Options) -> Result<Answer, Error> {
        require((1..=MOST_POINTS).contains(&values.len()), "a sweep has from 1 to 1,000 values")?;
        let values: Vec<Ratio> = values.iter().map(|value| value.0).collect();
        self.run(options, |engines, modes| {
            let sweep = sweep(engines, modes, parameter, &values, options.rounds)?;
            Ok(Answer::new(&sweep, pages::sweep(&sweep), true))
        })
    }

    /// Works out how much RTP is added by one more credit on each pay, and by one more of each symbol on each reel.
    pub fn worth(&self, options: &Options) -> Result<Answer, Error> {
        self.run_one(options, |engines, mode| {
            let worth = worth(engines, mode, options.rounds)?;
            Ok(Answer::new(&worth, pages::worth(&worth), true))
        })
    }

    /// Lists what has changed from this game to `other`, in the model and in its figures. A variant, parameters or a
    /// strategy in the options apply to `other` alone.
    pub fn diff(&self, other: &Game, options: &Options) -> Result<Answer, Error> {
        let analyzed = |game: &Game, options: &Options| {
            game.run(options, |engines, modes| Ok((engines.model.clone(), analyze(engines, modes, options.rounds)?)))
        };
        let (old, before) = analyzed(self, &Options { overrides: Overrides::default(), ..options.clone() })?;
        let (new, after) = analyzed(other, options)?;
        let diff = other
            .run(options, |engines, _| Diff::new([&old, &new], [before, after], engines.settings, options.rounds))?;
        Ok(Answer::new(&diff, pages::diff(&diff, options.full), true))
    }
}
