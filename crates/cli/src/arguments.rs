//! The command line.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory as _, FromArgMatches as _, Parser, Subcommand, ValueEnum};
use prompt_compiler::{Code, Level};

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
    Check(Check),
    /// List a set's prompts and workflows
    List {
        set: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print one prompt, filled in
    Render(Render),
    /// Print the JSON body that one prompt sends to an API
    Request(Request),
    /// Send one prompt to a model, and print its reply
    Run(Run),
    /// Score the cases in _examples against a model, and compare with a baseline
    Eval(crate::eval::Arguments),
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
    Serve(Serve),
    /// List, show and prune the runs of workflows
    Runs(crate::runs::Arguments),
    /// Add a starter set and a build.rs to a crate
    Init {
        /// The crate's folder
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Write what prompts! expands to as a Rust module
    Generate(Generate),
    /// Explain a diagnostic's code
    Explain { code: String },
    /// Print the JSON Schema of a set's file, for editors
    Schema { file: SchemaOf },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Check {
    pub set: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// Silence a lint
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    allow: Vec<Code>,
    /// Make a lint a warning
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    warn: Vec<Code>,
    /// Make a lint an error
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    deny: Vec<Code>,
    /// First correct the typos that can mean only one thing
    #[arg(long)]
    pub fix: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    pub watch: bool,
    /// The levels above, in the order given.
    #[arg(skip)]
    pub levels: Vec<(Code, Level)>,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub prompt: Filled,
    #[arg(long, value_enum, default_value_t)]
    pub format: RenderFormat,
}

#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    pub conversation: Conversation,
    /// openai, openai-compatible, openai-responses, anthropic or gemini
    #[arg(long, env = "PROMPTC_API")]
    pub api: prompt_core::Api,
    /// The provider's name for the model, in place of the prompt's
    #[arg(long, value_name = "NAME")]
    pub api_model: Option<String>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub conversation: Conversation,
    #[command(flatten)]
    pub provider: Provider,
    /// Stream the response
    #[arg(long)]
    pub stream: bool,
    #[arg(long, value_enum, default_value = "text")]
    pub format: RunFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum RunFormat {
    Text,
    Json,
}

// A prompt, with what goes round it in a request.
#[derive(Args)]
pub struct Conversation {
    #[command(flatten)]
    pub prompt: Filled,
    /// Earlier messages, as a JSON list of {"role", "content"}
    #[arg(long, value_name = "FILE")]
    pub history: Option<PathBuf>,
    /// More tools, as a JSON list of {"name", "description", "inputSchema"}
    #[arg(long, value_name = "FILE")]
    pub tools: Option<PathBuf>,
    /// Drop history and priority blocks until the request has at most this many tokens
    #[arg(long, value_name = "N")]
    pub max_input_tokens: Option<u32>,
}

// Where a call goes. The key comes only from the environment, since others can see a command's arguments.
#[derive(Args)]
pub struct Provider {
    /// openai, openai-compatible, openai-responses, anthropic or gemini. The key is read from PROMPTC_API_KEY
    #[arg(long, env = "PROMPTC_API")]
    pub api: Option<prompt_core::Api>,
    /// The API's base URL, such as http://127.0.0.1:8080/v1 (default: the provider's own)
    #[arg(long, env = "PROMPTC_URL", hide_env_values = true)]
    pub url: Option<String>,
    /// The provider's name for the model, in place of the prompt's
    #[arg(long, value_name = "NAME")]
    pub api_model: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stop {
    Finished,
    CutOff,
}

// One prompt, with its values.
#[derive(Args)]
#[command(
    after_help = "--uv-NAME VALUE is --var NAME=VALUE. Standard input is read only for a missing input_text."
)]
pub struct Filled {
    pub set: PathBuf,
    /// The prompt's id
    pub id: String,
    /// A value; give a list or a struct as JSON
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = pair)]
    pub values: Vec<(String, String)>,
    /// A JSON object of values, which --var overrides
    #[arg(long, value_name = "FILE")]
    pub vars: Option<PathBuf>,
    /// Take the other values from this example
    #[arg(long, value_name = "NAME")]
    pub example: Option<String>,
    /// Make up the missing values from their types
    #[arg(long)]
    pub sample: bool,
    /// The edition (default: the prompt's own file)
    #[arg(long)]
    pub edition: Option<String>,
    /// The model (default: the set's first)
    #[arg(long)]
    pub model: Option<String>,
    /// Ignore values that the prompt has no use for
    #[arg(long)]
    pub ignore_extra: bool,
}

#[derive(Args)]
pub struct Serve {
    pub set: PathBuf,
    #[command(flatten)]
    pub store: StoreAt,
    /// Serve streamable HTTP at http://ADDR/mcp, in place of stdio
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub http: Option<SocketAddr>,
    /// The bearer token for HTTP (default: a fresh one, printed on stderr)
    #[arg(long, env = "PROMPTC_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// Admit every user of this machine; only on loopback
    #[arg(long, requires = "http", conflicts_with = "token")]
    pub no_token: bool,
    /// Another name by which HTTP clients reach this server
    #[arg(long, value_name = "HOST[:PORT]", requires = "http")]
    pub allow_host: Vec<String>,
    /// Append logs to this file, in place of stderr
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
}

#[derive(Args)]
pub struct StoreAt {
    /// The folder where runs are kept (default: .promptc/state)
    #[arg(long, value_name = "DIR", global = true)]
    pub state_dir: Option<PathBuf>,
    /// Keep runs in PostgreSQL, at postgres://user:password@host/database
    #[arg(long, value_name = "URL", env = "PROMPTC_STORE", hide_env_values = true, global = true)]
    pub store: Option<String>,
}

#[derive(Args)]
pub struct Generate {
    pub set: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    pub check: bool,
    /// Features of prompt-runtime to generate for
    #[arg(long, value_enum, value_delimiter = ',')]
    pub features: Vec<Feature>,
    /// The path by which your crate names prompt-runtime
    #[arg(long, value_name = "PATH", default_value = "::prompt_runtime")]
    pub runtime: String,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    /// GitHub Actions annotations
    Github,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum RenderFormat {
    #[default]
    Text,
    Messages,
    Openai,
    Anthropic,
    Gemini,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Feature {
    Reload,
    Workflow,
    Reply,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// prompts.toml
    Config,
    /// steps_registry.json
    Registry,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1)
        .parse()
        .map_err(|_| "expected an address and port, such as 127.0.0.1:8080")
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
        let flags = [
            ("allow", &check.allow, Level::Allow),
            ("warn", &check.warn, Level::Warn),
            ("deny", &check.deny, Level::Deny),
        ];
        let mut levels: Vec<(usize, (Code, Level))> = Vec::new();
        for (flag, codes, level) in flags {
            levels.extend(
                matches.indices_of(flag).into_iter().flatten().zip(codes.iter().map(|code| (*code, level))),
            );
        }
        levels.sort_by_key(|(position, _)| *position);
        check.levels = levels.into_iter().map(|(_, level)| level).collect();
    }
    (cli, values)
}
