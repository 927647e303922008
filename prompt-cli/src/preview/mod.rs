//! `promptc preview`: the server behind the page.

mod describe;
mod examples;
mod form;
mod rendering;
mod watch;

use std::io::Read as _;
use std::net::Ipv4Addr;
use std::path::Path;

use include_dir::{Dir, include_dir};
use prompt_compiler::Disk;
use prompt_core::Value;
use tiny_http::{Header, Method, Request, Response, Server};

use self::watch::Watched;
use crate::output::{self, Failure, Outcome};

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/preview");

/// The browser keeps what was typed by port, so the same one is tried first.
const USUAL_PORT: u16 = 7411;
const MOST_REQUEST_BYTES: usize = 32 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";

struct Reply {
    status: u16,
    media_type: &'static str,
    body: Vec<u8>,
}

impl Reply {
    fn refusal(status: u16, cause: &str) -> Self {
        Self { status, media_type: "text/plain", body: cause.into() }
    }
}

pub fn run(path: &Path, port: Option<u16>, opens: bool) -> Outcome {
    let disk = Disk::open(path)?;
    let bind = |port: u16| {
        Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| format!("cannot listen on port {port}: {cause}"))
    };
    let server = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
    let port = server.server_addr().to_ip().map_or(0, |address| address.port());
    let url = format!("http://127.0.0.1:{port}/");
    output::print(&format!("{url}\n"))?;
    if opens && let Err(cause) = open::that_detached(&url) {
        output::log(&format!("cannot open a browser ({cause}); open the URL yourself"));
    }
    let mut watched = Watched::new(disk);
    for mut request in server.incoming_requests() {
        let Reply { status, media_type, body } = reply(&mut request, &mut watched);
        let headers = [
            format!("Content-Type: {media_type}; charset=utf-8"),
            format!("Content-Security-Policy: {POLICY}"),
            "X-Content-Type-Options: nosniff".to_owned(),
            "Cache-Control: no-store".to_owned(),
        ];
        let response = headers
            .iter()
            .filter_map(|line| line.parse::<Header>().ok())
            .fold(Response::from_data(body), Response::with_header);
        // A tab that has closed needs no answer.
        let _ = request.respond(response.with_status_code(status));
    }
    Ok(())
}

/// Whether `authority` names loopback. Any port will do, since one may be forwarded.
fn is_loopback(authority: &str) -> bool {
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(authority, |(host, _)| host);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(host))
}

fn reply(request: &mut Request, watched: &mut Watched) -> Reply {
    let header = |name: &'static str| {
        request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    let Some(host) = header("Host").filter(|host| is_loopback(host)) else {
        return Reply::refusal(403, "`Host` must name loopback");
    };
    if header("Origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Reply::refusal(403, "only the page itself may ask this");
    }
    let is_json = header("Content-Type").is_some_and(|name| name.starts_with("application/json"));
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/').to_owned();
    match (request.method(), path.strip_prefix("api/")) {
        (Method::Get, None) => asset(if path.is_empty() { "index.html" } else { &path }),
        (Method::Post, Some(_)) if request.body_length().is_none_or(|length| length > MOST_REQUEST_BYTES) => {
            Reply::refusal(413, "the values are larger than 32 MiB")
        }
        (Method::Post, Some(name)) if is_json => {
            let mut text = String::new();
            let asked = request
                .as_reader()
                .take(MOST_REQUEST_BYTES as u64)
                .read_to_string(&mut text)
                .map_err(Failure::from);
            match asked.and_then(|_| answer(name, &Value::from_json(&text)?, watched)) {
                Ok(json) => {
                    Reply { status: 200, media_type: "application/json", body: json.to_json().into_bytes() }
                }
                Err(Failure::Message(cause)) => Reply::refusal(422, &cause),
                Err(Failure::Reported | Failure::ClosedPipe) => Reply::refusal(500, "see the terminal"),
            }
        }
        _ => Reply::refusal(405, "get a file of the page, or post JSON to its API"),
    }
}

fn asset(name: &str) -> Reply {
    let media_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        _ => "text/html",
    };
    PAGE.get_file(name).map_or_else(
        || Reply::refusal(404, "there is no such file"),
        |file| Reply { status: 200, media_type, body: file.contents().to_vec() },
    )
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
