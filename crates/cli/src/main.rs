//! `promptc`: the prompt compiler on the command line.

mod arguments;
mod check;
mod command_line;
mod coverage;
mod diff;
mod eval;
mod files;
mod fix;
mod generate;
mod graph;
mod init;
mod inspect;
mod lsp;
mod output;
mod preview;
mod reference;
mod render;
mod reply;
mod run;
mod runs;
mod serve;
mod set;
mod setup;
mod snapshots;
mod tune;
mod waits;

use std::process::ExitCode;

use clap::CommandFactory as _;

use crate::command_line::{Cli, Command};
use crate::output::{Failure, Outcome};

fn main() -> ExitCode {
    let (cli, values) = command_line::parse();
    match run(cli, values) {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Message(message)) => {
            output::log(&format!("error: {}", output::visible(&message)));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, values: Vec<(String, String)>) -> Outcome {
    let Some(command) = cli.command else {
        return cli.file.map_or(Ok(()), |file| render::file(&file, values));
    };
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::List { set, format } => inspect::list(&set, format),
        Command::Render(arguments) => render::prompt(&arguments, values),
        Command::Request(arguments) => reply::request(&arguments, values),
        Command::Run(arguments) => run::run(&arguments, values),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Tune(arguments) => tune::run(&arguments),
        Command::Parse { set, id, stop } => reply::parse(&set, &id, stop),
        Command::Test { set, update } => snapshots::run(&set, update),
        Command::Preview { set, port, no_open, provider } => preview::run(&set, port, !no_open, provider),
        Command::Lsp { .. } => lsp::run(),
        Command::Stats { set, format } => inspect::stats(&set, format),
        Command::Diff { old, new, exit_code } => diff::run(&old, &new, exit_code),
        Command::Graph { set, id } => graph::run(&set, id.as_deref()),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Runs(arguments) => runs::run(&arguments),
        Command::Init { folder } => init::run(&folder),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Explain { code } => reference::explain(&code),
        Command::Schema { file } => reference::schema(file),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "promptc", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}
