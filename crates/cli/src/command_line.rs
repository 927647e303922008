//! The list of commands, and the reading of the command line. Each command has its own arguments.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory as _, FromArgMatches as _, Parser, Subcommand};

use crate::arguments::{Format, Provider, Stop, pair};

/// Check, render and serve sets of prompts.
///
/// A SET is a folder, its steps_registry.json, or a prompts.toml.
#[derive(Parser)]
#[command(name = "promptc", version, arg_required_else_help = true, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 success, 1 a problem in the set or the values, 2 wrong usage.")]
pub struct Cli {
    /// Render one file, with values given as --uv-NAME VALUE; extra values are ignored
    #[arg(long = "return", value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report every problem in a set
    Check(crate::check::Check),
    /// List a set's prompts and workflows
    List {
        set: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print one prompt, filled in
    Render(crate::render::Render),
    /// Print the JSON body that one prompt sends to an API
    Request(crate::reply::Arguments),
    /// Send one prompt to a model, and print its reply
    Run(crate::run::Run),
    /// Score the cases in _examples against a model, and compare with a baseline
    Eval(crate::eval::Arguments),
    /// Search for a better wording of a prompt, and print it as a diff
    Tune(crate::tune::Arguments),
    /// Read a model's reply on standard input, and print its value as JSON
    Parse {
        set: PathBuf,
        /// The prompt's id
        id: String,
        /// Why the model stopped (default: unknown, so the answer must be closed)
        #[arg(long, value_enum)]
        stop: Option<Stop>,
    },
    /// Compare each example, in each variant, with its snapshot
    Test {
        set: PathBuf,
        /// Write the snapshots, and remove those that no example has
        #[arg(long)]
        update: bool,
    },
    /// Show a set in the browser, and follow edits to it
    Preview {
        set: PathBuf,
        /// The port on loopback; 0 takes a free one (default: 7411, or else a free one)
        #[arg(long)]
        port: Option<u16>,
        /// Only print the URL
        #[arg(long)]
        no_open: bool,
        #[command(flatten)]
        provider: Provider,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Some editors pass this. There is no other way.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show characters, tokens, sections and cacheable prefix for each variant
    Stats {
        set: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Show which composed prompts differ between two sets, and how
    Diff {
        /// A set, or REV:path in git
        old: String,
        /// A set, or REV:path in git
        new: String,
        /// Exit with 1 if anything differs
        #[arg(long)]
        exit_code: bool,
    },
    /// Draw a workflow, or a registry's transitions, as Mermaid
    Graph {
        set: PathBuf,
        /// The workflow
        id: Option<String>,
    },
    /// Serve a set's workflows and prompts over MCP
    Serve(crate::serve::Serve),
    /// List, show and prune the runs of workflows
    Runs(crate::runs::Arguments),
    /// Add a starter set and a build.rs to a crate
    Init {
        /// The crate's folder
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Write what prompts! expands to as a Rust module
    Generate(crate::generate::Generate),
    /// Explain a diagnostic's code
    Explain { code: String },
    /// Print the JSON Schema of a set's file, for editors
    Schema { file: crate::reference::SchemaOf },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn usage_error(message: &str) -> ! {
    Cli::command().error(ErrorKind::InvalidValue, message).exit()
}

/// The command, and the `--uv-NAME VALUE` pairs, whose names clap cannot know.
pub fn parse() -> (Cli, Vec<(String, String)>) {
    let (mut rest, mut values): (Vec<OsString>, Vec<(String, String)>) = (Vec::new(), Vec::new());
    let mut arguments = std::env::args_os();
    while let Some(argument) = arguments.next() {
        let Some(flag) = argument
            .to_str()
            .and_then(|text| text.strip_prefix("--"))
            .filter(|flag| flag.starts_with(prompt_core::names::VARIABLE_PREFIX))
        else {
            rest.push(argument);
            continue;
        };
        let separate = || Some((flag.to_owned(), arguments.next()?.into_string().ok()?));
        values.push(
            pair(flag)
                .ok()
                .or_else(separate)
                .unwrap_or_else(|| usage_error(&format!("--{flag} needs a value, in UTF-8"))),
        );
    }
    let matches = Cli::command().get_matches_from(rest);
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if !values.is_empty()
        && !matches!(cli.command, None | Some(Command::Render(_) | Command::Request(_) | Command::Run(_)))
    {
        usage_error("only `render`, `request`, `run` and `--return` take --uv-NAME");
    }
    if let (Some(Command::Check(check)), Some((_, matches))) = (&mut cli.command, matches.subcommand()) {
        check.order_levels(matches);
    }
    (cli, values)
}
