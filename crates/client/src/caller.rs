//! A caller's settings.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use prompt_call::{Request, Summary};
use prompt_core::{Api, Message};

use crate::http::Http;
use crate::{Error, Post, Script, Transport};

type Wrapper = Arc<dyn Fn(Arc<dyn Transport>) -> Arc<dyn Transport> + Send + Sync>;

/// One API at one URL, and how patient to be with it. Clones share their connections.
///
/// ```
/// use prompt_runtime::{Api, client::Caller};
///
/// let caller = Caller::new(Api::OpenAiCompatible).url("http://127.0.0.1:8080/v1").model("my-model").retries(1);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Caller {
    pub(crate) api: Api,
    pub(crate) model: Option<String>,
    pub(crate) retries: u32,
    pub(crate) http: Http,
    /// What sends in place of `http`.
    pub(crate) transport: Option<Arc<dyn Transport>>,
    /// Those that take over in an outage, in order. None has any of its own.
    pub(crate) fallbacks: Vec<Self>,
    /// The innermost comes first.
    wrappers: Vec<Wrapper>,
    /// The transport inside all the wrappers. It is made on first use, so the order of the settings does not matter.
    wrapped: Arc<OnceLock<Arc<dyn Transport>>>,
}

impl Caller {
    /// A caller for the provider's own URL.
    ///
    /// Unless it is given a [`key`](Self::key), it sends the provider's usual variable, such as `OPENAI_API_KEY`,
    /// but only to that provider's own URL. Without that, it sends `PROMPTC_API_KEY`.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            model: None,
            retries: 2,
            http: Http::new(api),
            transport: None,
            fallbacks: Vec::new(),
            wrappers: Vec::new(),
            wrapped: Arc::default(),
        }
    }

    /// Changes something that the transport is made from.
    fn changed(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        Self { wrapped: Arc::default(), ..self }
    }

    /// Sets the base URL, such as `http://127.0.0.1:8080/v1`, or the whole endpoint.
    pub fn url(self, url: impl Into<String>) -> Self {
        self.changed(|caller| (caller.http.url, caller.http.client) = (Some(url.into()), Arc::default()))
    }

    /// Sets the key.
    pub fn key(self, key: impl Into<String>) -> Self {
        self.changed(|caller| caller.http.key = Some(key.into()))
    }

    /// Uses this model in place of each request's.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Sends one more header, or replaces one of ours.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.changed(|caller| caller.http.headers.push((name.into(), value.into())))
    }

    /// Sets how many times to ask again after a bad reply. The default is 2.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets how many times to send a request again after a failure that may pass. The default is 2.
    pub fn http_retries(self, retries: u32) -> Self {
        self.changed(|caller| caller.http.retries = retries)
    }

    /// Sets how long one response may take, from sending to its last byte.
    ///
    /// By default there is no such limit, and a call ends after ten minutes with no byte.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.changed(|caller| caller.http.timeout = Some(timeout))
    }

    /// For tests: answers with each of `messages` in turn, and opens no connection. A [`Script`] can do more.
    pub fn script(self, messages: impl IntoIterator<Item = Message>) -> Self {
        self.transport(messages.into_iter().fold(Script::default(), Script::says))
    }

    /// Sends through `transport`, and not over HTTP. The URL, the key, the headers and the timeout are then unused.
    pub fn transport(self, transport: impl Transport + 'static) -> Self {
        self.changed(|caller| caller.transport = Some(Arc::new(transport)))
    }

    /// Puts a transport of your own round this caller's, as for a log or a rate limit. It also goes round those of the
    /// fallbacks that it has so far.
    pub fn wrap<W: Transport + 'static>(
        self,
        wrap: impl Fn(Arc<dyn Transport>) -> W + Send + Sync + 'static,
    ) -> Self {
        let wrapper: Wrapper = Arc::new(move |inner| Arc::new(wrap(inner)));
        let wrapped = |caller: Self| caller.changed(|caller| caller.wrappers.push(wrapper.clone()));
        let mut first = wrapped(self);
        first.fallbacks = first.fallbacks.into_iter().map(wrapped).collect();
        first
    }

    /// Turns to `fallback` when this caller has used up its retries, and the error is `rate-limited`, `unavailable`,
    /// `broken-stream` or `timeout`. Later settings, such as `url`, are still for this caller alone.
    ///
    /// The fallback is never sent `PROMPTC_API_KEY`, since that key is meant for the first caller.
    pub fn or(mut self, mut fallback: Self) -> Self {
        let later = std::mem::take(&mut fallback.fallbacks);
        self.fallbacks.push(fallback.changed(|caller| caller.http.is_fallback = true));
        self.fallbacks.extend(later);
        self
    }

    /// What this caller would post for `request`, or why it could not. Nothing is sent.
    pub fn post<T, P, C>(&self, request: &Request<T, P, C>) -> Result<Post, Error> {
        let mut post = self.with_model(request).post(self.api)?;
        post.server = self.transport.as_ref().map_or_else(|| self.http.server(), |own| own.server());
        Ok(post)
    }

    /// The summary that this caller would make before it could post `request`, if it needs one. Nothing is sent.
    pub fn summary<T, P, C>(&self, request: &Request<T, P, C>) -> Result<Option<Summary>, Error> {
        if request.data().settings().summary.is_none() {
            return Ok(None);
        }
        Ok(self.with_model(request).summary(self.api)?)
    }

    fn with_model<'r, T, P, C>(&self, request: &'r Request<T, P, C>) -> Cow<'r, Request<T, P, C>> {
        match &self.model {
            Some(model) if request.model_name() != Some(model) => Cow::Owned(request.clone().model(model)),
            _ => Cow::Borrowed(request),
        }
    }

    pub(crate) fn sender(&self) -> &dyn Transport {
        let wrapped = self.wrapped.get_or_init(|| {
            let innermost = self.transport.clone().unwrap_or_else(|| Arc::new(self.http.clone()));
            self.wrappers.iter().fold(innermost, |inner, wrap| wrap(inner))
        });
        &**wrapped
    }
}

/// Leaves out the key, the headers and the URL, any of which may be a secret.
impl std::fmt::Debug for Caller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Caller").field("api", &self.api).field("model", &self.model).finish_non_exhaustive()
    }
}
