//! One request over HTTP, sent again while its failure may pass.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use prompt_core::{Api, Usage};
use prompt_provider::response::{Decoder, MOST_BYTES};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Response, Url};
use tokio::time::Instant;

use crate::retry::{Advice, Waits};
use crate::target::{self, Target};
use crate::{Completion, Error, ErrorKind, Post, Progress, Sending, Server, Sink, Transport, redact};

/// A server that sends nothing for this long has hung.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

const REQUEST_ID_HEADERS: [&str; 4] =
    ["x-request-id", "request-id", "apim-request-id", "mistral-correlation-id"];

/// The transport that a caller has unless it is given another.
#[derive(Clone)]
pub(crate) struct Http {
    pub api: Api,
    pub url: Option<String>,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub is_fallback: bool,
    pub retries: u32,
    pub timeout: Option<Duration>,
    pub client: Arc<OnceLock<Result<Client, Error>>>,
}

struct Failure {
    error: Error,
    advice: Advice,
}

impl Failure {
    fn new(error: Error, headers: &HeaderMap) -> Self {
        let id = REQUEST_ID_HEADERS.iter().find_map(|name| headers.get(*name)?.to_str().ok());
        Self { advice: Advice::of(&error, headers), error: error.with_request_id(id.unwrap_or_default()) }
    }
}

/// The error for a request to `url` that got no response, or only a part of one.
fn failed(cause: reqwest::Error, url: &Url) -> Error {
    let cause = cause.without_url();
    let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source());
    let message = causes.map(ToString::to_string).collect::<Vec<String>>().join(": ");
    if cause.is_connect() {
        let (host, port) =
            (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let roots = "; no root certificate on this machine vouches for it, so install `ca-certificates`, or set SSL_CERT_FILE";
        let help = if message.contains("UnknownIssuer") { roots } else { "" };
        Error::unreachable(format!("cannot connect to {host}:{port}: {message}{help}"))
    } else {
        Error::new(ErrorKind::Unavailable, message)
    }
}

/// How long to wait for the next bytes of one response.
struct Wait<'u> {
    /// When the whole response must have ended, if the caller has a `timeout`.
    deadline: Option<Instant>,
    timeout: Duration,
    url: &'u Url,
}

impl Wait<'_> {
    async fn on<T>(&self, bytes: impl Future<Output = reqwest::Result<T>>) -> Result<T, Error> {
        let outcome =
            tokio::time::timeout_at(self.deadline.unwrap_or_else(|| Instant::now() + LONGEST_SILENCE), bytes)
                .await;
        let timed_out = |_| match self.deadline {
            Some(_) => {
                Error::new(ErrorKind::Timeout, format!("the response did not end within {:?}", self.timeout))
            }
            None => {
                Error::new(ErrorKind::Timeout, format!("the server sent nothing for {LONGEST_SILENCE:?}"))
            }
        };
        outcome.map_err(timed_out)?.map_err(|cause| failed(cause, self.url))
    }
}

impl Transport for Http {
    fn send<'a>(&'a self, post: &'a Post, sink: &'a Sink) -> Sending<'a> {
        Box::pin(async move {
            let target = Target::new(self, post.model().unwrap_or_default(), post.is_streamed)?;
            let outcome = self.with_retries(&target, post, sink).await;
            let mut completion = outcome
                .map_err(|error| redact::redacted(error, target.secrets(), post.request.messages()))?;
            if post.is_recorded {
                redact::remove_secrets(&mut completion.message, target.secrets());
            }
            Ok(completion)
        })
    }

    fn server(&self) -> Server {
        let host = target::base_url(self).ok().and_then(|url| url.host_str().map(str::to_owned));
        host.map_or(Server::Unknown, Server::Host)
    }
}

impl Http {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            url: None,
            key: None,
            headers: Vec::new(),
            is_fallback: false,
            retries: 2,
            timeout: None,
            client: Arc::default(),
        }
    }

    /// The key, and all else that no error may repeat.
    pub fn secrets(&self) -> Vec<String> {
        Target::new(self, "", false).map(|target| target.secrets().to_vec()).unwrap_or_default()
    }

    async fn with_retries(&self, target: &Target, post: &Post, sink: &Sink) -> Result<Completion, Error> {
        let client = self.client.get_or_init(|| client(target)).clone()?;
        let body = if post.is_streamed { target.endpoint.streamed(&post.body) } else { post.body.clone() };
        let mut waits = Waits::new(self.retries);
        let mut spent = Usage::default();
        loop {
            let (shown, deadline) =
                (sink.pieces(), self.timeout.and_then(|most| Instant::now().checked_add(most)));
            let request = client.post(target.url.clone()).headers(target.headers.clone()).body(body.clone());
            let wait = Wait { deadline, timeout: self.timeout.unwrap_or_default(), url: &target.url };
            let Failure { error, advice } = match wait.on(request.send()).await {
                Err(error) => Failure::new(error, &HeaderMap::new()),
                Ok(mut response) => match read(post, &mut response, &wait, sink).await {
                    Ok(mut completion) => {
                        completion.usage += spent;
                        return Ok(completion);
                    }
                    Err(error) => Failure::new(error, response.headers()),
                },
            };
            spent += error.usage();
            let error = error.with_usage(spent);
            // The program has seen a part of this response, or has waited as long as it will.
            if sink.pieces() > shown || (error.kind() == ErrorKind::Timeout && error.status().is_none()) {
                return Err(error);
            }
            let Some(time) = waits.next(advice) else { return Err(error) };
            tracing::debug!(error.type = error.kind().as_str(), wait = ?time, "sending the request again");
            let cause = redact::redacted(error, target.secrets(), post.request.messages());
            sink.give(Progress::Wait { cause, time }).await;
            tokio::time::sleep(time).await;
        }
    }
}

fn client(target: &Target) -> Result<Client, Error> {
    let failed = |cause: &dyn std::error::Error| {
        Error::new(ErrorKind::Unavailable, format!("cannot set up the HTTP client: {cause}"))
    };
    let mut roots = rustls::RootCertStore::empty();
    if target.url.scheme() == "https" || !target.is_loopback() {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    // A provider of our own leaves the program's default one alone.
    #[allow(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider is a large C build"
    )]
    let tls = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let mut tls = tls
        .with_safe_default_protocol_versions()
        .map_err(|cause| failed(&cause))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    // A redirect would take the key and the prompt to another host, and so would a proxy for loopback.
    let builder = Client::builder()
        .user_agent(concat!("prompt-runtime/", env!("CARGO_PKG_VERSION")))
        .tls_backend_preconfigured(tls)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10));
    if target.is_loopback() { builder.no_proxy() } else { builder }.build().map_err(|cause| failed(&cause))
}

async fn read(
    post: &Post,
    response: &mut Response,
    wait: &Wait<'_>,
    sink: &Sink,
) -> Result<Completion, Error> {
    let status = response.status();
    if status.is_redirection() {
        let cause = "the server redirects, which is not followed; give the URL that it leads to";
        return Err(Error::from_status(status.as_u16(), cause));
    }
    if !status.is_success() {
        return Err(Error::from_status(status.as_u16(), &text(response, wait).await.unwrap_or_default()));
    }
    // Some servers answer whole, whatever they are asked.
    let is_json = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|name| name.as_bytes().starts_with(b"application/json"));
    if is_json || !post.is_streamed {
        return Completion::from_json(post.api, &text(response, wait).await?);
    }
    let mut decoder = Decoder::new(post.api);
    while !decoder.has_ended() {
        match wait.on(response.chunk()).await {
            Ok(Some(chunk)) => {
                let text = decoder.push(chunk)?.to_owned();
                let (reasoning, calls) = (decoder.reasoning(), decoder.calls());
                sink.give_pieces(reasoning, &text, calls).await;
            }
            Ok(None) => break,
            Err(error) if error.kind() == ErrorKind::Timeout => {
                let so_far = decoder.broken();
                return Err(error.with_usage(so_far.usage()).with_text(so_far.text().unwrap_or_default()));
            }
            Err(_) => return Err(decoder.broken()),
        }
    }
    decoder.finish()
}

async fn text(response: &mut Response, wait: &Wait<'_>) -> Result<String, Error> {
    let mut bytes = Vec::new();
    while let Some(chunk) = wait.on(response.chunk()).await? {
        if bytes.len() + chunk.len() > MOST_BYTES {
            return Err(Error::too_large());
        }
        bytes.extend(chunk);
    }
    String::from_utf8(bytes).map_err(|_| Error::new(ErrorKind::Unavailable, "the response is not UTF-8"))
}
