//! The command line: it reads the flags, calls the library, and prints.

mod arguments;
mod progress;

use arguments::{Arguments, Command};
use clap::Parser;
use parsheet::{Answer, Error, Game, Options};
use progress::Bar;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (cancel, bar) = (Arc::new(AtomicBool::new(false)), Arc::new(Bar::new()));
    let (flag, shown) = (cancel.clone(), bar.clone());
    // Without the handler, Ctrl-C still stops the program. With it, a second one does.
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
            let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            _ = if colour { writeln!(io::stderr(), "{error:#}") } else { writeln!(io::stderr(), "{error}") };
            (arguments.json.then(|| error.to_json()), BAD_INPUT)
        }
    };
    match output.map(|output| writeln!(io::stdout(), "{output}")) {
        Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
            BAD_INPUT.into()
        }
        _ => status.into(),
    }
}

fn run(arguments: &Arguments, options: Options) -> Result<Answer, Error> {
    match &arguments.command {
        Command::Check { model, profiles, rounds } => {
            Game::load(model)?.check(&profiles.apply(rounds.iter().copied().fold(options, Options::rounds))?)
        }
        Command::Analyze { of, exact_only, full } => {
            Game::load(&of.model)?.analyze(&of.apply(options).exact_only(*exact_only).full(*full))
        }
        Command::Simulate { of, focus: None, precision, checkpoint, shard, full } => {
            let usual = |(shard, shards)| {
                Path::new(of.model.file_name().unwrap_or_default())
                    .with_extension(format!("shard-{shard}-of-{shards}.json"))
            };
            let options = checkpoint.clone().or(shard.map(usual)).into_iter().fold(options, Options::checkpoint);
            let options = shard.iter().fold(options, |options, &(shard, shards)| options.shard(shard, shards));
            let options = precision.iter().copied().fold(options, Options::precision);
            Game::load(&of.model)?.simulate(&of.apply(options).full(*full))
        }
        Command::Simulate { of, focus: Some(label), precision, .. } => {
            Game::load(&of.model)?.focus(label, precision.map_or_else(|| "1%".parse(), Ok)?, &of.apply(options))
        }
        Command::Merge { model, shards, full } => Game::load(model)?.merge(shards, &options.full(*full)),
        Command::Report { of, out, profiles, compare } => {
            let options = compare
                .iter()
                .try_fold(profiles.apply(options)?, |options, other| Ok(options.compare(Game::load(other)?)))?;
            let folder =
                out.clone().unwrap_or_else(|| Path::new("reports").join(of.model.file_stem().unwrap_or_default()));
            Game::load(&of.model)?.report(folder, &of.apply(options))
        }
        Command::Price { of, target_rtp, price } => {
            Game::load(&of.model)?.price(*target_rtp, *price, &of.apply(options))
        }
        Command::Session(session) => {
            let options = session.mode.iter().fold(options, |options, mode| options.mode(mode));
            Game::load(&session.model)?.session(&session.plan(), &options)
        }
    }
}
