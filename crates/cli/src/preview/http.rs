//! The preview's connections, who may use them, and the files of the page.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use http_body_util::{BodyExt as _, Full};
use hyper::body::{Body as _, Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};

use hyper::{Method, Request, StatusCode};

use include_dir::{Dir, include_dir};
use prompt_core::Value;
use prompt_runtime::workflow::Token;
use prompt_runtime::workflow::connections::{self, Respond};
use tokio::net::TcpListener;

use super::answer;
use super::watch::Watched;
use crate::output::{Failure, Outcome};

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/preview");

const MOST_REQUEST_BYTES: u64 = 32 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";

type Response = hyper::Response<Full<Bytes>>;

/// Serves on this thread until the process is stopped.
pub fn serve(listener: std::net::TcpListener, token: Token, watched: Watched) -> Outcome {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let server = Arc::new(Server { token, watched: Mutex::new(watched) });
    runtime.block_on(async {
        Ok(connections::serve(TcpListener::from_std(listener)?, server, std::future::pending()).await?)
    })
}

struct Server {
    token: Token,
    watched: Mutex<Watched>,
}

impl Respond for Server {
    async fn respond(&self, request: Request<Incoming>, is_busy: &AtomicBool) -> Response {
        is_busy.store(true, Ordering::Relaxed);
        respond(request, &self.token, &self.watched).await
    }
}

async fn respond(request: Request<Incoming>, token: &Token, watched: &Mutex<Watched>) -> Response {
    let (parts, body) = request.into_parts();
    let header = |name: HeaderName| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let Some(host) = header(header::HOST).filter(|host| is_loopback(host)) else {
        return refusal(StatusCode::FORBIDDEN, "`Host` must name loopback");
    };
    if header(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return refusal(StatusCode::FORBIDDEN, "only the page itself may ask this");
    }
    let is_json = header(header::CONTENT_TYPE).is_some_and(|name| name.starts_with("application/json"));
    let Some((_, path)) =
        parts.uri.path().trim_start_matches('/').split_once('/').filter(|(given, _)| token.admits(given))
    else {
        return refusal(
            StatusCode::UNAUTHORIZED,
            "Open the whole URL that `promptc preview` printed. It is a new one after each start.",
        );
    };
    match (&parts.method, path.strip_prefix("api/")) {
        (&Method::GET, None) => asset(if path.is_empty() { "index.html" } else { path }),
        (&Method::POST, Some(name)) if is_json => call(name, body, watched).await,
        _ => refusal(StatusCode::METHOD_NOT_ALLOWED, "get a file of the page, or post JSON to its API"),
    }
}

/// Whether `authority` names loopback. Any port will do, since one may be forwarded.
fn is_loopback(authority: &str) -> bool {
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(authority, |(host, _)| host);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(host))
}

fn asset(name: &str) -> Response {
    let media_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/html; charset=utf-8",
    };
    PAGE.get_file(name).map_or_else(
        || refusal(StatusCode::NOT_FOUND, "there is no such file"),
        |file| response(StatusCode::OK, media_type, file.contents().into()),
    )
}

async fn call(name: &str, mut body: Incoming, watched: &Mutex<Watched>) -> Response {
    // The page always states the length, and hyper reads no more than that.
    if body.size_hint().exact().is_none_or(|length| length > MOST_REQUEST_BYTES) {
        // A browser reads no response until it has sent all, so the body is let go by.
        tokio::spawn(async move { while let Some(Ok(_)) = body.frame().await {} });
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "the values are larger than 32 MiB");
    }
    let bytes = match body.collect().await {
        Ok(collected) => collected.to_bytes(),
        Err(cause) => return refusal(StatusCode::BAD_REQUEST, &cause.to_string()),
    };
    let text = str::from_utf8(&bytes).map_err(Failure::from);
    match text.and_then(|text| {
        answer(name, &Value::from_json(text)?, &mut watched.lock().unwrap_or_else(PoisonError::into_inner))
    }) {
        Ok(json) => response(StatusCode::OK, "application/json; charset=utf-8", json.to_json().into()),
        Err(Failure::Message(cause)) => refusal(StatusCode::UNPROCESSABLE_ENTITY, &cause),
        Err(Failure::Reported | Failure::ClosedPipe) => {
            refusal(StatusCode::INTERNAL_SERVER_ERROR, "see the terminal")
        }
    }
}

fn refusal(status: StatusCode, cause: &str) -> Response {
    response(status, "text/plain; charset=utf-8", cause.to_owned().into())
}

fn response(status: StatusCode, media_type: &'static str, body: Bytes) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
