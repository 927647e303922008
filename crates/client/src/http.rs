//! One request over HTTP, sent again while its failure may pass.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use prompt_core::Api;
use prompt_provider::response::{Decoder, MOST_BYTES};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};

use crate::retry::{Advice, Waits};
use crate::target::{self, Target};
use crate::{Completion, Error, ErrorKind, Post, Progress, Sending, Server, Sink, Transport, redact};

/// A server that sends nothing for this long has hung.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// The transport that a caller has unless it is given another.
#[derive(Clone)]
pub(crate) struct Http {
    pub api: Api,
    pub url: Option<String>,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub retries: u32,
    pub timeout: Option<Duration>,
    pub client: Arc<OnceLock<Result<Client, Error>>>,
}

struct Failure {
    error: Error,
    advice: Advice,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, advice: Advice::GiveUp }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(cause: reqwest::Error) -> Self {
        let cause = cause.without_url();
        let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source());
        let message = causes.map(ToString::to_string).collect::<Vec<String>>().join(": ");
        let error = if cause.is_connect() {
            Error::unreachable(message)
        } else {
            Error::new(ErrorKind::Unavailable, message)
        };
        Self { error, advice: Advice::BackOff }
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
        loop {
            let attempt = async {
                let request =
                    client.post(target.url.clone()).headers(target.headers.clone()).body(body.clone());
                read(post, request.send().await?, sink).await
            };
            let most = self.timeout.unwrap_or(Duration::MAX);
            let timed_out =
                |_| Error::new(ErrorKind::Timeout, format!("the response did not end within {most:?}"));
            let Failure { error, advice } =
                match tokio::time::timeout(most, attempt).await.map_err(timed_out)? {
                    Ok(completion) => return Ok(completion),
                    Err(failure) => failure,
                };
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
        .tls_backend_preconfigured(tls)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(LONGEST_SILENCE);
    if target.is_loopback() { builder.no_proxy() } else { builder }.build().map_err(|cause| failed(&cause))
}

async fn read(post: &Post, mut response: Response, sink: &Sink) -> Result<Completion, Failure> {
    let status = response.status();
    if status.is_redirection() {
        let error = Error::from_status(status.as_u16(), "");
        return Err(error
            .with_message(
                "the server redirects, which is not followed; give the URL that it leads to".to_owned(),
            )
            .into());
    }
    if !status.is_success() {
        let error = Error::from_status(status.as_u16(), &text(&mut response).await.unwrap_or_default());
        return Err(Failure { advice: Advice::of(&error, response.headers()), error });
    }
    let is_json = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|name| name.as_bytes().starts_with(b"application/json"));
    // Some servers answer whole, whatever they are asked.
    if is_json || !post.is_streamed {
        return Ok(Completion::from_json(post.api, &text(&mut response).await?)?);
    }
    let mut decoder = Decoder::new(post.api);
    // Some of the reply has been shown by now, so a failure here is not retried.
    while !decoder.has_ended()
        && let Ok(Some(chunk)) = response.chunk().await
    {
        let text = decoder.push(chunk)?;
        if !text.is_empty() {
            sink.give(Progress::Text(text.to_owned())).await;
        }
    }
    Ok(decoder.finish()?)
}

async fn text(response: &mut Response) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MOST_BYTES {
            return Err(Error::too_large().into());
        }
        bytes.extend(chunk);
    }
    String::from_utf8(bytes)
        .map_err(|_| Error::new(ErrorKind::Unavailable, "the response is not UTF-8").into())
}
