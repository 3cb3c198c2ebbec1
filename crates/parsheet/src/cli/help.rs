//! The list of commands in `--help`, which groups them by job.

use clap::Command;

const JOBS: [(&str, &[&str]); 5] = [
    ("Start", &["init", "check", "watch"]),
    ("Measure", &["analyze", "simulate", "merge", "session", "price", "report"]),
    ("Design", &["tune", "sweep", "diff", "strips", "share"]),
    ("Hand over", &["play", "vectors", "verify", "export", "monitor"]),
    ("Set up an editor or a shell", &["schema", "completions"]),
];

pub fn grouped_by_job(program: Command) -> Command {
    let line = |command: &Command| format!("  {:12} {}\n", command.get_name(), command.get_about().unwrap_or_default());
    let group = |(job, names): (&str, &[&str])| {
        format!(
            "{job}:\n{}\n",
            String::from_iter(names.iter().filter_map(|name| program.find_subcommand(name)).map(line))
        )
    };
    let commands = String::from_iter(JOBS.map(group));
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{commands}Options:\n{{options}}{{after-help}}"
    ))
}
