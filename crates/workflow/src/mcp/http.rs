//! Streamable HTTP, and who may use it.

use std::io::{self, Write as _};
use std::net::SocketAddr;
use std::sync::Arc;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http_body_util::{BodyExt as _, Full, Limited};
use hyper::body::{Body as _, Bytes, Incoming as Body};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode, header};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use tokio::sync::{Semaphore, SemaphorePermit};

use super::envelope::{self, BATCHING_VERSION, Incoming, Received};
use super::{Handler, MOST_REQUEST_BYTES, MOST_WORK_BYTES, Token, connections, shutdown_signal};

/// The bodies that may be held at once, while they arrive or wait their turn.
const MOST_HELD_BYTES: usize = 48 << 20;
/// A body up to this size never waits behind larger ones.
const SMALL_BYTES: usize = 16 << 10;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const BODY_TIME: Duration = Duration::from_secs(15);

const JSON: &str = "application/json";

type Response = hyper::Response<Full<Bytes>>;

/// Where to listen, and whom to admit.
///
/// A request's `Host`, and its `Origin` if it has one, must name loopback, the address itself or
/// an allowed host. There is no TLS: put a proxy in front for that.
#[derive(Clone)]
pub struct HttpOptions {
    address: SocketAddr,
    admission: Admission,
    hosts: Vec<String>,
}

#[derive(Clone)]
enum Admission {
    FreshToken,
    Token(Token),
    Anyone,
}

impl HttpOptions {
    /// Listens on `address`. Unless it is given a [`token`](Self::token), the server makes one, and prints it
    /// once on standard error.
    pub fn new(address: SocketAddr) -> Self {
        Self { address, admission: Admission::FreshToken, hosts: Vec::new() }
    }

    /// Requires `Authorization: Bearer <token>` on every request.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { admission: Admission::Token(Token(token.into())), ..self }
    }

    /// Admits every user of this machine. It is an error for any address but loopback.
    #[must_use]
    pub fn no_token(self) -> Self {
        Self { admission: Admission::Anyone, ..self }
    }

    /// Admits one more name by which clients reach this server. With `:port` after it, only at that port.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    pub(super) async fn serve(self, handler: Handler) -> io::Result<()> {
        let refuse = |message: String| Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        let token = match &self.admission {
            Admission::Token(token) if token.secret().trim().is_empty() => {
                return refuse("the bearer token is empty".to_owned());
            }
            Admission::Anyone if !self.address.ip().is_loopback() => {
                return refuse(format!(
                    "{} is not a loopback address, so it needs a bearer token",
                    self.address
                ));
            }
            Admission::Anyone => None,
            Admission::Token(token) => Some(token.clone()),
            Admission::FreshToken => Some(Token::random()?),
        };
        let mut hosts = [&["localhost", "127.0.0.1", "::1"].map(str::to_owned)[..], &self.hosts].concat();
        hosts.extend(Some(self.address.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string()));
        // A browser leaves out the scheme's own port.
        let usual =
            self.hosts.iter().filter_map(|host| host.strip_suffix(":443").or(host.strip_suffix(":80")));
        hosts.extend(usual.filter(|host| !host.contains(':') || host.ends_with(']')).map(str::to_owned));
        let origins = hosts.iter().flat_map(|host| {
            let authority = match host.rsplit_once(':') {
                _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{host}]:*"),
                Some((_, port)) if port.parse::<u16>().is_ok() => host.clone(),
                _ => format!("{host}:*"),
            };
            ["http", "https"].map(|scheme| format!("{scheme}://{authority}"))
        });
        // Runs live in the store, so there is nothing for a session to hold, or to leak.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            // JSON inside a string has each quote escaped.
            .with_max_request_body_bytes(2 * MOST_REQUEST_BYTES)
            .with_allowed_origins(origins.collect::<Vec<String>>())
            .with_allowed_hosts(hosts);
        let sdk = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let service = Service {
            sdk,
            token,
            held: Semaphore::new(MOST_HELD_BYTES),
            working: Semaphore::new(MOST_WORK_BYTES),
        };
        let (listener, signal) = (tokio::net::TcpListener::bind(self.address).await?, shutdown_signal()?);
        tracing::info!("listening on http://{}/mcp", listener.local_addr()?);
        if let (Admission::FreshToken, Some(token)) = (&self.admission, &service.token) {
            // This is no log event, since others may read a log.
            writeln!(io::stderr(), "clients must send `Authorization: Bearer {}`", token.secret())?;
        }
        connections::serve(listener, Arc::new(service), signal).await
    }
}

pub(super) struct Service {
    sdk: StreamableHttpService<Handler, NeverSessionManager>,
    token: Option<Token>,
    /// Each has a permit for a byte.
    held: Semaphore,
    working: Semaphore,
}

fn response(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    let extra = match status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
        _ => None,
    };
    response.headers_mut().extend(
        extra
            .into_iter()
            .chain([(header::CONTENT_TYPE, media_type)])
            .map(|(name, value)| (name, header::HeaderValue::from_static(value))),
    );
    response
}

fn refusal(status: StatusCode, cause: &str) -> Response {
    tracing::warn!(status = status.as_u16(), cause, "refused");
    response(status, "text/plain", cause.to_owned())
}

fn too_large() -> Response {
    refusal(
        StatusCode::PAYLOAD_TOO_LARGE,
        &format!("a request may have at most {} MiB; send a summary", MOST_REQUEST_BYTES >> 20),
    )
}

/// Waits for room for `size` bytes, or for all the room if there is less.
async fn room(semaphore: &Semaphore, size: usize, most: usize) -> Option<Option<SemaphorePermit<'_>>> {
    if size <= SMALL_BYTES {
        return Some(None);
    }
    tokio::time::timeout(LONGEST_WAIT, semaphore.acquire_many(size.min(most) as u32))
        .await
        .ok()
        .map(Result::ok)
}

impl connections::Respond for Service {
    async fn respond(&self, request: Request<Body>, is_busy: &AtomicBool) -> Response {
        let (parts, mut body) = request.into_parts();
        let size = body
            .size_hint()
            .exact()
            .map_or(MOST_REQUEST_BYTES, |size| usize::try_from(size).unwrap_or(usize::MAX));
        let busy = || {
            refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "too many large requests are in flight; nothing has changed, so repeat this one",
            )
        };
        match parts.uri.path() {
            "/health" => return response(StatusCode::OK, "text/plain", "ok\n"),
            "/mcp" if self.admits(&parts) => {}
            "/mcp" => return refusal(StatusCode::UNAUTHORIZED, "send `Authorization: Bearer <token>`"),
            _ => return response(StatusCode::NOT_FOUND, "text/plain", "the server is at /mcp\n"),
        }
        if parts.method != Method::POST {
            return self.forward(&parts, Bytes::new()).await;
        }
        if size > MOST_REQUEST_BYTES {
            // Many clients read no response until they have sent all, so the rest is let go by.
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            let _ = (!parts.headers.contains_key(header::EXPECT))
                .then(|| tokio::spawn(tokio::time::timeout(BODY_TIME, discard)));
            return too_large();
        }
        let Some(_held) = room(&self.held, size, MOST_HELD_BYTES).await else { return busy() };
        let bytes =
            match tokio::time::timeout(BODY_TIME, Limited::new(body, MOST_REQUEST_BYTES).collect()).await {
                Ok(Ok(collected)) => collected.to_bytes(),
                Ok(Err(cause)) if cause.is::<http_body_util::LengthLimitError>() => return too_large(),
                Ok(Err(_)) | Err(_) => {
                    return refusal(
                        StatusCode::REQUEST_TIMEOUT,
                        &format!("the body did not arrive within {BODY_TIME:?}"),
                    );
                }
            };
        is_busy.store(true, Ordering::Relaxed);
        let Some(_working) = room(&self.working, bytes.len(), MOST_WORK_BYTES).await else { return busy() };
        // A client that names no version has the one from before that header.
        let received = envelope::receive(
            &bytes,
            parts.headers.get("mcp-protocol-version").is_none_or(|version| version == BATCHING_VERSION),
        );
        drop(bytes);
        match received {
            Received::One(message) => self.answer(&parts, message).await,
            Received::Batch(messages) => self.answer_batch(&parts, messages).await,
        }
    }
}

impl Service {
    fn admits(&self, parts: &Parts) -> bool {
        let credentials =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let given = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or("", |(_, given)| given);
        self.token.as_ref().is_none_or(|token| token.admits(given))
    }

    async fn answer(&self, parts: &Parts, message: Incoming) -> Response {
        match message {
            Incoming::Message(message) => {
                self.forward(parts, serde_json::to_vec(&message).unwrap_or_default().into()).await
            }
            Incoming::Refused(json) => response(StatusCode::BAD_REQUEST, JSON, json),
            Incoming::Ignored => refusal(StatusCode::BAD_REQUEST, "the message cannot be read"),
        }
    }

    async fn answer_batch(&self, parts: &Parts, messages: Vec<Incoming>) -> Response {
        let mut answers = Vec::new();
        for message in messages.into_iter().filter(|message| !matches!(message, Incoming::Ignored)) {
            let answer = self.answer(parts, message).await;
            if answer.headers().get(header::CONTENT_TYPE).is_some_and(|name| name == JSON) {
                let Ok(body) = answer.into_body().collect().await;
                answers.push(String::from_utf8_lossy(&body.to_bytes()).into_owned());
            } else if !answer.status().is_success() {
                return answer;
            }
        }
        if answers.is_empty() {
            response(StatusCode::ACCEPTED, "text/plain", "")
        } else {
            response(StatusCode::OK, JSON, format!("[{}]", answers.join(",")))
        }
    }

    /// The SDK checks `Host`, `Origin` and the protocol's headers.
    async fn forward(&self, parts: &Parts, body: Bytes) -> Response {
        let mut parts = parts.clone();
        parts.headers.remove(header::CONTENT_LENGTH);
        let (mut parts, body) =
            self.sdk.handle(Request::from_parts(parts, Full::new(body))).await.into_parts();
        let Ok(body) = body.collect().await;
        parts.headers.remove(header::CONTENT_LENGTH);
        Response::from_parts(
            parts,
            envelope::in_order(String::from_utf8_lossy(&body.to_bytes()).into_owned()).into(),
        )
    }
}

/// Leaves out the token.
impl std::fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpOptions")
            .field("address", &self.address)
            .field("hosts", &self.hosts)
            .finish_non_exhaustive()
    }
}
