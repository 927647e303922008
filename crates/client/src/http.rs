//! One request over HTTP, sent again while its failure may pass.

use std::sync::Arc;
use std::time::Duration;

use prompt_provider::response::MOST_BYTES;
use prompt_reply::response::{Completion, Decoder};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response};

use crate::retry::{Advice, Waits};
use crate::target::Target;
use crate::{Caller, Error, ErrorKind};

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

/// With `on_text`, the response is streamed.
pub(crate) async fn complete(
    caller: &Caller,
    target: &Target,
    mut body: String,
    mut on_text: Option<impl FnMut(&str)>,
) -> Result<Completion, Error> {
    let client = caller.client.get_or_init(|| client(target)).clone()?;
    if on_text.is_some() && !target.endpoint.stream_keys.is_empty() {
        body.insert_str(body.len() - "}".len(), &format!(",{}", target.endpoint.stream_keys));
    }
    let mut waits = Waits::new(caller.http_retries);
    loop {
        let attempt = async {
            let response = client
                .post(target.url.clone())
                .headers(target.headers.clone())
                .body(body.clone())
                .send()
                .await?;
            read(caller, response, on_text.as_mut()).await
        };
        let timed_out = |_| {
            Error::new(ErrorKind::Timeout, format!("the response did not end within {:?}", caller.timeout))
        };
        let Failure { error, advice } =
            match tokio::time::timeout(caller.timeout, attempt).await.map_err(timed_out)? {
                Ok(completion) => return Ok(completion),
                Err(failure) => failure,
            };
        let Some(wait) = waits.next(advice) else { return Err(error) };
        tracing::debug!(error.type = error.kind().as_str(), ?wait, "sending the request again");
        tokio::time::sleep(wait).await;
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
        .connect_timeout(Duration::from_secs(10));
    if target.is_loopback() { builder.no_proxy() } else { builder }.build().map_err(|cause| failed(&cause))
}

async fn read(
    caller: &Caller,
    mut response: Response,
    on_text: Option<impl FnMut(&str)>,
) -> Result<Completion, Failure> {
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
    match on_text {
        Some(mut on_text) if !is_json => {
            let mut decoder = Decoder::new(caller.api);
            // Some of the reply has been shown by now, so a failure here is not retried.
            while !decoder.has_ended()
                && let Ok(Some(chunk)) = response.chunk().await
            {
                let text = decoder.push(chunk)?;
                if !text.is_empty() {
                    on_text(text);
                }
            }
            Ok(decoder.finish()?)
        }
        // Some servers answer whole, whatever they are asked.
        on_text => {
            let completion = Completion::from_json(caller.api, &text(&mut response).await?)?;
            on_text.into_iter().for_each(|mut on_text| on_text(&completion.message.content));
            Ok(completion)
        }
    }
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
