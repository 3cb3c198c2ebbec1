//! The command line: it reads the flags, calls the library, and prints.

mod arguments;
mod handover;
mod help;
mod progress;
mod project;
mod subject;
mod values;

use crate::{Answer, Error, Game, Options};
use arguments::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};
use progress::Bar;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;

fn parse(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> Result<Arguments, clap::Error> {
    Arguments::from_arg_matches(&help::grouped_by_job(Arguments::command()).try_get_matches_from(arguments)?)
}

/// Runs a command without printing anything. Like [`main`], it is not part of the library's stable interface.
pub fn answer(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> Result<Answer, Error> {
    let arguments = parse(arguments).map_err(|usage| Error::new(usage.to_string().trim_start_matches("error: ")))?;
    run(&arguments, arguments.options())
}

/// Runs the program on these arguments, and returns its exit status. This function is public for the programs that wrap
/// it, and is not part of the library's stable interface.
pub fn main(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let arguments = match parse(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            _ = usage.print();
            return if usage.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    let (cancel, bar) = (Arc::new(AtomicBool::new(false)), Arc::new(Bar::new(!arguments.json)));
    let (flag, shown) = (cancel.clone(), bar.clone());
    // The first Ctrl-C cancels the work, and a second one exits. If the handler can't be set, the first one exits.
    _ = ctrlc::set_handler(move || {
        if flag.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    });
    let result =
        run(&arguments, arguments.options().cancel_on(cancel).on_progress(move |progress| shown.show(progress)));
    bar.clear();
    let (output, status) = match result {
        Ok(answer) => {
            let status = if answer.was_interrupted() {
                INTERRUPTED
            } else if answer.passed() {
                0
            } else {
                FAILED
            };
            (Some(if arguments.json { answer.to_json() } else { answer.to_string() }), status)
        }
        Err(error) => {
            // This stream drops the colours, or has an old console show them, as the terminal and `NO_COLOR` call for.
            _ = writeln!(anstream::stderr(), "{error:#}");
            (arguments.json.then(|| error.to_json()), BAD_INPUT)
        }
    };
    match output.map(|output| writeln!(io::stdout(), "{output}")) {
        Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
            BAD_INPUT
        }
        _ => status,
    }
}

fn run(arguments: &Arguments, options: Options) -> Result<Answer, Error> {
    match &arguments.command {
        Command::Check { model, profiles, rounds } => {
            Game::load(model)?.check(&profiles.apply(rounds.iter().copied().fold(options, Options::rounds))?)
        }
        Command::Analyze { of, exact_only, precision, saved, full } => {
            let options = precision.iter().copied().fold(saved.apply(&of.model, options), Options::precision);
            Game::load(&of.model)?.analyze_at_length(&of.apply(options).exact_only(*exact_only).full(*full))
        }
        Command::Simulate { of, focus: None, precision, saved, full } => {
            let options = precision.iter().copied().fold(saved.apply(&of.model, options), Options::precision);
            Game::load(&of.model)?.simulate(&of.apply(options).full(*full))
        }
        Command::Simulate { of, focus: Some(label), precision, .. } => {
            Game::load(&of.model)?.focus(label, precision.map_or_else(|| "1%".parse(), Ok)?, &of.apply(options))
        }
        Command::Merge { model, shards, full } => {
            Game::load(model)?.merge(&values::matching(shards), &options.full(*full))
        }
        Command::Report { of, out, profiles, compare } => {
            let options = compare
                .iter()
                .try_fold(profiles.apply(options)?, |options, other| Ok(options.compare(Game::load(other)?)))?;
            let folder =
                out.clone().unwrap_or_else(|| Path::new("reports").join(of.model.file_stem().unwrap_or_default()));
            Game::load(&of.model)?.report(folder, &of.apply(options))
        }
        Command::Price { of, target_rtp, price, parameter } => {
            let options = parameter.iter().fold(options, |options, name| options.move_parameter(name));
            Game::load(&of.model)?.price(*target_rtp, *price, &of.apply(options))
        }
        Command::Tune(tune) => Game::load(&tune.of.model)?.tune(&tune.plan(), &tune.of.apply(options)),
        Command::Sweep { of, vary, out } => {
            let (game, options) = (Game::load(&of.model)?, of.apply(options));
            let answer = vary
                .as_ref()
                .map_or_else(|| game.worth(&options), |(name, values)| game.sweep(name, values, &options))?;
            out.iter().try_fold(answer, |answer, folder| answer.written(folder, "sweep"))
        }
        Command::Diff { of, other, full, out } => {
            let answer = Game::load(&of.model)?
                .diff(&Game::load(other.as_ref().unwrap_or(&of.model))?, &of.apply(options).full(*full))?;
            out.iter().try_fold(answer, |answer, folder| answer.written(folder, "diff"))
        }
        Command::Handover(command) => command.run(options),
        #[cfg(feature = "page-server")]
        Command::Watch { of, port, profiles } => {
            crate::workbench::watch(&of.model, *port, &of.apply(profiles.apply(options)?))
        }
        Command::Share { of, out } => {
            let named = || Path::new(of.model.file_stem().unwrap_or_default()).with_added_extension("html");
            Game::load(&of.model)?.share(out.clone().unwrap_or_else(named), &of.apply(options))
        }
        Command::Strips { order, out } => project::strips(order, out.as_deref(), options.settings.seed),
        Command::Init { list: true, .. } => Ok(project::list()),
        Command::Init { folder, from, excel, .. } => project::init(folder, from, *excel),
        Command::Schema => Ok(project::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "parsheet", &mut script);
            let script = String::from_utf8_lossy(&script);
            Ok(Answer::of_text(&serde_json::json!({"format": 1, "script": script}), script.trim_end(), true))
        }
        Command::Session(session) => {
            let options = session.mode.iter().fold(options, |options, mode| options.mode(mode));
            Game::load(&session.model)?.session(&session.plan(), &options)
        }
    }
}
