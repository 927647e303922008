//! `promptc preview`: the server behind the page.

mod compare;
mod describe;
mod evals;
mod examples;
mod form;
mod graph;
mod http;
mod jobs;
mod rendering;
mod run;
mod scoring;
mod watch;

use std::io::Write as _;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use prompt_compiler::Disk;
use prompt_core::Value;
use prompt_runtime::workflow::Token;
use tempfile::NamedTempFile;

use self::watch::Watched;
use crate::output::{self, Outcome};

/// The browser keeps what was typed by port, so the same one is tried first.
const USUAL_PORT: u16 = 7411;

pub fn run(path: &Path, port: Option<u16>, opens: bool, provider: crate::arguments::Provider) -> Outcome {
    let disk = Disk::open(path)?;
    let bind = |port: u16| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| format!("cannot listen on port {port}: {cause}"))
    };
    let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
    let token = Token::random()?;
    let url = format!("http://{}/{}/", listener.local_addr()?, token.secret());
    output::print(&format!("{url}\n"))?;
    let _launch_page = opens.then(|| {
        launch(&url).inspect_err(|cause| {
            output::log(&format!("cannot open a browser ({cause}); open the URL yourself"))
        })
    });
    http::serve(listener, token, Watched::new(disk, provider))
}

/// Opens `url` by way of a private file, since other users can see the arguments of a browser.
fn launch(url: &str) -> std::io::Result<NamedTempFile> {
    let mut page = tempfile::Builder::new().prefix("promptc-").suffix(".html").tempfile()?;
    write!(
        page,
        r#"<!doctype html><meta http-equiv="refresh" content="0; url={url}"><a href="{url}">Open the preview</a>"#
    )?;
    open::that_detached(page.path()).map(|()| page)
}

fn answer(name: &str, asked: &Value<'static>, watched: &mut Watched) -> Outcome<Value<'static>> {
    watched.refresh();
    match name {
        "version" => Ok(watched.version.clone().into()),
        "set" => Ok(describe::set(watched)),
        "graph" => graph::drawing(watched, text(asked, "id")),
        "search" => Ok(describe::mentioning(watched, text(asked, "words"))),
        "prompt" => describe::prompt(watched, text(asked, "id")),
        "render" => rendering::messages(watched, asked),
        "compare" => compare::rows(watched, asked),
        "body" => rendering::body(watched, asked),
        "parse" => rendering::parse(watched, asked),
        "run" => run::start(watched, asked),
        "signature" => run::signature(watched, asked),
        "progress" => watched.jobs.progress(asked),
        "stop" => watched.jobs.stop(asked),
        "cost" => scoring::cost(watched, asked),
        "score" => scoring::start(watched, asked),
        "evals" => evals::results(watched, asked),
        "save" => examples::save(watched, asked),
        _ => Err(format!("there is no `{name}` to ask for").into()),
    }
}

fn text<'v>(asked: &'v Value<'_>, key: &str) -> &'v str {
    asked.get(key).and_then(Value::as_str).unwrap_or_default()
}
