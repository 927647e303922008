//! Sends a prompt's request to a model, and gives the typed reply or the typed tool calls.
//!
//! Use it as `prompt_runtime::client`, under that crate's `client` feature. It needs a tokio runtime.
//!
//! ```no_run
//! # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
//! use prompt_runtime::{Api, client::Caller};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let caller = Caller::new(Api::OpenAiCompatible).url("http://127.0.0.1:8080/v1").model("my-model");
//! let response = caller.reply(prompts::Review { diff: "+fn main() {}" }.request()).await?;
//! println!("{} ({} tokens)", response.value.verdict, response.usage.output_tokens);
//! # Ok(()) }
//! ```

mod http;
mod redact;
mod retry;
mod span;
mod target;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use prompt_core::{Api, Message};
use prompt_reply::__private::Reading;
use prompt_reply::response::Completion;
pub use prompt_reply::response::{Error, ErrorKind, Usage};
pub use prompt_reply::{Answer, Called};
use prompt_reply::{Calls, Dropped, Repair, Request, RequestError};
use tracing::Instrument as _;

use self::target::Target;

/// One API at one URL, and how patient to be with it. Clones share their connections.
#[derive(Clone)]
#[must_use]
pub struct Caller {
    api: Api,
    url: Option<String>,
    key: Option<String>,
    model: Option<String>,
    headers: Vec<(String, String)>,
    retries: u32,
    http_retries: u32,
    timeout: Duration,
    script: Option<Arc<Mutex<VecDeque<Message>>>>,
    /// The whole script as text, by which an eval tells one script from another.
    script_text: Option<Arc<str>>,
    client: Arc<OnceLock<Result<reqwest::Client, Error>>>,
}

/// What a call gave, and what it cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response<V> {
    /// The reply, or the [`Answer`].
    pub value: V,
    /// What was mended to read the reply.
    pub repairs: Vec<Repair>,
    /// The model that served the last request, as the provider names it.
    pub model: String,
    /// The provider's id for the last response.
    pub id: String,
    /// The tokens of all the call's requests.
    pub usage: Usage,
    /// How often the model answered: once, and once more for each bad reply.
    pub requests: u32,
    /// What the last request left out to keep to `max_input_tokens`.
    pub dropped: Dropped,
}

/// All that decides what a model is asked.
#[doc(hidden)]
pub struct Post {
    pub api: Api,
    pub model: Option<String>,
    pub body: String,
    /// The server's host, without its port. A script has its text here.
    pub host: Option<String>,
    pub is_scripted: bool,
    /// Whether anything was dropped to fit `max_input_tokens`.
    pub is_trimmed: bool,
}

impl Caller {
    /// A caller for the provider's own URL.
    ///
    /// Unless it is given a [`key`](Self::key), it sends `PROMPTC_API_KEY`. Without that, it sends the provider's
    /// usual variable, such as `OPENAI_API_KEY`, but only to that provider's own URL.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            url: None,
            key: None,
            model: None,
            headers: Vec::new(),
            retries: 2,
            http_retries: 2,
            timeout: Duration::from_secs(600),
            script: None,
            script_text: None,
            client: Arc::default(),
        }
    }

    /// Sets the base URL, such as `http://127.0.0.1:8080/v1`.
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), client: Arc::default(), ..self }
    }

    /// Sets the key.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Uses this model in place of each request's.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Sends one more header, or replaces one of ours.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets how many times to ask again after a bad reply. The default is 2.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets how many times to send a request again after a failure that may pass. The default is 2.
    pub fn http_retries(self, http_retries: u32) -> Self {
        Self { http_retries, ..self }
    }

    /// Sets how long one response may take, from sending to its last byte. The default is ten minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// For tests: answers with each of `messages` in turn, and opens no connection.
    pub fn script(self, messages: impl IntoIterator<Item = Message>) -> Self {
        let messages: VecDeque<Message> = messages.into_iter().collect();
        Self {
            script_text: Some(format!("{messages:?}").into()),
            script: Some(Arc::new(Mutex::new(messages))),
            ..self
        }
    }

    /// Sends `request`, and gives its reply. If the model calls a tool instead, that is an error.
    pub async fn reply<T, P, C: Calls>(&self, mut request: Request<T, P, C>) -> Result<Response<T>, Error> {
        let Response { value, repairs, model, id, usage, requests, dropped } = self.ask(&mut request).await?;
        match value {
            Answer::Reply(value) => Ok(Response { value, repairs, model, id, usage, requests, dropped }),
            Answer::Calls(_) => Err(Error::new(
                ErrorKind::BadReply,
                "the model called a tool; use `ask` for a request that offers tools",
            )),
        }
    }

    /// Sends `request`, and adds to it what the model said, with any feedback that it was given.
    ///
    /// What is left out to fit `max_input_tokens` stays in `request`, and the response lists it.
    /// After an error, or if the future is dropped, `request` is as it was.
    pub async fn ask<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        self.call(request, None::<fn(&P)>).await
    }

    /// The same, with `show` called on the partial value as it grows. It starts empty again if the model is asked again.
    pub async fn stream<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        show: impl FnMut(&P),
    ) -> Result<Response<Answer<T, C>>, Error> {
        self.call(request, Some(show)).await
    }

    async fn call<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        show: Option<impl FnMut(&P)>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let sent = self.with_model(request);
        let target = Target::new(self, sent.model_name(), show.is_some())?;
        let span = span::start(&target, &sent, show.is_some());
        let mut added = Vec::new();
        let outcome = self.converse(&target, sent, show, &mut added).instrument(span.clone()).await;
        span::end(&span, &outcome);
        let response =
            outcome.map_err(|error| redact::redacted(error, target.secrets(), request.messages()))?;
        request.record(added);
        Ok(response)
    }

    fn with_model<'r, T, P, C>(&self, request: &'r Request<T, P, C>) -> Cow<'r, Request<T, P, C>> {
        self.model.as_ref().map_or(Cow::Borrowed(request), |model| Cow::Owned(request.clone().model(model)))
    }

    /// What this caller would post for `request`. An eval looks that up before it calls.
    #[doc(hidden)]
    pub fn post<T, P, C>(&self, request: &Request<T, P, C>) -> Result<Post, Error> {
        let sent = self.with_model(request);
        let (body, dropped) = sent.fitted_body(self.api).map_err(refused)?;
        Ok(Post {
            api: self.api,
            model: sent.model_name().map(str::to_owned),
            body,
            host: (self.script_text.as_deref().map(str::to_owned))
                .or_else(|| Some(target::base_url(self, "").ok()?.host_str()?.to_owned())),
            is_scripted: self.script.is_some(),
            is_trimmed: !dropped.is_empty(),
        })
    }

    /// Sends `post` once, and gives a response that is safe to store. `messages` are those that no error may quote.
    #[doc(hidden)]
    pub async fn send(&self, post: &Post, messages: &[Message]) -> Result<Completion, Error> {
        let target = Target::new(self, post.model.as_deref(), false)?;
        let outcome = self.complete(&target, post.body.clone(), None::<fn(&str)>).await;
        let mut completion = outcome.map_err(|error| redact::redacted(error, target.secrets(), messages))?;
        redact::remove_secrets(&mut completion.message, target.secrets());
        Ok(completion)
    }

    /// Asks until the answer is good. `added` gets the messages that this adds to the conversation.
    async fn converse<T, P, C: Calls>(
        &self,
        target: &Target,
        mut request: Cow<'_, Request<T, P, C>>,
        mut show: Option<impl FnMut(&P)>,
        added: &mut Vec<Message>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let (mut usage, mut requests) = (Usage::default(), 0);
        loop {
            let (body, dropped) = request.fitted_body(self.api).map_err(refused)?;
            let mut parser = request.parser();
            let on_text = show.as_mut().map(|show| {
                |text: &str| {
                    parser.push(text);
                    show(parser.partial());
                }
            });
            let completion = self.complete(target, body, on_text).await?;
            usage += completion.usage;
            requests += 1;
            let (model, id) = (completion.model.clone(), completion.id.clone());
            let Reading { answer, repairs, messages } = request.read(completion)?;
            added.extend_from_slice(&messages);
            match answer {
                Ok(value) => return Ok(Response { value, repairs, model, id, usage, requests, dropped }),
                Err(error) if requests > self.retries => return Err(error),
                Err(_) => request.to_mut().correct(messages),
            }
        }
    }

    async fn complete(
        &self,
        target: &Target,
        body: String,
        on_text: Option<impl FnMut(&str)>,
    ) -> Result<Completion, Error> {
        let Some(script) = &self.script else { return http::complete(self, target, body, on_text).await };
        let next = script.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        let message =
            next.ok_or_else(|| Error::new(ErrorKind::Unavailable, "the script has no more messages"))?;
        on_text.into_iter().for_each(|mut on_text| on_text(&message.content));
        Ok(message.into())
    }
}

fn refused(cause: RequestError) -> Error {
    Error::new(
        if cause.is_too_long() { ErrorKind::ContextTooLong } else { ErrorKind::BadRequest },
        cause.to_string(),
    )
}

/// Leaves out the key, the headers and the URL, any of which may be a secret.
impl std::fmt::Debug for Caller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Caller").field("api", &self.api).field("model", &self.model).finish_non_exhaustive()
    }
}
