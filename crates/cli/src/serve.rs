//! `promptc serve`.

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use prompt_runtime::workflow::{Engine, HttpOptions, Server, Workflows};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::layer::SubscriberExt as _;

use crate::arguments::StoreAt;
use crate::output::Outcome;
use crate::set::Set;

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

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1)
        .parse()
        .map_err(|_| "expected an address and port, such as 127.0.0.1:8080")
}

pub fn run(arguments: Serve) -> Outcome {
    let set = Set::open(&arguments.set)?;
    set.require_sound()?;
    // Standard output carries the protocol, so logs never go there.
    let writer = match &arguments.log {
        Some(path) => {
            let file = File::options().create(true).append(true).open(path);
            BoxMakeWriter::new(Mutex::new(OneLine(
                file.map_err(|cause| format!("cannot open `{}`: {cause}", path.display()))?,
            )))
        }
        None => BoxMakeWriter::new(|| OneLine(io::stderr())),
    };
    let targets = Targets::new().with_target("prompt_workflow", Level::INFO).with_default(Level::WARN);
    let subscriber =
        tracing_subscriber::fmt().with_writer(writer).with_target(false).log_internal_errors(false).finish();
    tracing::subscriber::set_global_default(subscriber.with(targets))?;

    let engine =
        Engine::new(Workflows::from(set.compiled.library), crate::runs::open_store(&arguments.store)?);
    let server = Server::new(engine)
        .with_programs(set.compiled.prompts.into_iter().map(|prompt| prompt.program).collect());
    let Some(address) = arguments.http else { return Ok(server.serve_stdio()?) };
    let http = arguments.token.into_iter().fold(HttpOptions::new(address), HttpOptions::token);
    let http = if arguments.no_token { http.no_token() } else { http };
    server.serve_http(arguments.allow_host.into_iter().fold(http, HttpOptions::allow_host)).map_err(|cause| {
        match cause.kind() {
            std::io::ErrorKind::InvalidInput => format!("{cause}; set PROMPTC_TOKEN").into(),
            _ => format!("cannot serve on {address}: {cause}").into(),
        }
    })
}

/// Keeps each event to one line, so that a client's text cannot start another, whichever crate logs it.
struct OneLine<W>(W);

impl<W: io::Write> io::Write for OneLine<W> {
    /// The subscriber writes a whole event at a time.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(event).trim_end().replace('\n', "\\n").replace('\r', "\\r");
        self.0.write_all((line + "\n").as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
