//! `promptc preview`: the server behind the page.

mod describe;
mod examples;
mod form;
mod http;
mod rendering;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use prompt_compiler::Disk;
use prompt_core::Value;

use self::watch::Watched;
use crate::output::{self, Outcome};

/// The browser keeps what was typed by port, so the same one is tried first.
const USUAL_PORT: u16 = 7411;

pub fn run(path: &Path, port: Option<u16>, opens: bool) -> Outcome {
    let disk = Disk::open(path)?;
    let bind = |port: u16| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| format!("cannot listen on port {port}: {cause}"))
    };
    let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
    let url = format!("http://{}/", listener.local_addr()?);
    output::print(&format!("{url}\n"))?;
    if opens && let Err(cause) = open::that_detached(&url) {
        output::log(&format!("cannot open a browser ({cause}); open the URL yourself"));
    }
    http::serve(listener, Watched::new(disk))
}

fn answer(name: &str, asked: &Value<'static>, watched: &mut Watched) -> Outcome<Value<'static>> {
    watched.refresh();
    match name {
        "version" => Ok(watched.version.clone().into()),
        "set" => Ok(describe::set(watched)),
        "search" => Ok(describe::mentioning(watched, text(asked, "words"))),
        "prompt" => describe::prompt(watched, text(asked, "id")),
        "render" => rendering::messages(watched, asked),
        "compare" => rendering::compare(watched, asked),
        "body" => rendering::body(watched, asked),
        "parse" => rendering::parse(watched, asked),
        "save" => examples::save(watched, asked),
        _ => Err(format!("there is no `{name}` to ask for").into()),
    }
}

fn text<'v>(asked: &'v Value<'_>, key: &str) -> &'v str {
    asked.get(key).and_then(Value::as_str).unwrap_or_default()
}
