//! The loop that asks until the answer is good.

use std::pin::pin;

use prompt_call::{Reading, Request};
use prompt_core::Message;
use prompt_reply::Calls;
use tracing::Instrument as _;

use crate::{
    Answer, Caller, Completion, Error, ErrorKind, Post, Progress, Response, Sink, Usage, redact, span,
};

/// A call that has not ended.
struct Call<'s, T, P, C> {
    /// The user's request, with all that this call has added so far.
    request: Request<T, P, C>,
    sink: &'s Sink,
    is_streamed: bool,
    usage: Usage,
    requests: u32,
}

/// A call that has ended well.
pub(crate) struct Ended<T, C> {
    pub response: Response<Answer<T, C>>,
    /// What it adds to the conversation.
    pub messages: Vec<Message>,
}

impl Caller {
    /// Sends `request`, and gives its reply. If the model calls a tool instead, that is an error.
    pub async fn reply<T, P, C: Calls>(&self, mut request: Request<T, P, C>) -> Result<Response<T>, Error> {
        self.ask(&mut request).await?.try_map(|answer| match answer {
            Answer::Reply(value) => Ok(value),
            Answer::Calls(_) => Err(Error::new(
                ErrorKind::BadReply,
                "the model called a tool; use `ask` for a request that offers tools",
            )),
        })
    }

    /// Sends `request`, and adds to it what the model said, with any feedback that it was given.
    ///
    /// What is left out to fit `max_input_tokens` stays in `request`, and the response lists it.
    /// After an error, or if the future is dropped, `request` is as it was.
    pub async fn ask<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let sink = Sink::default();
        let ended = watched(self.call(request.clone(), &sink, false), &sink, drop).await?;
        ended.messages.into_iter().for_each(|message| request.push(message));
        Ok(ended.response)
    }

    /// The same, with `show` called on the partial value as it grows. It starts empty again if the model is asked again.
    pub async fn stream<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        mut show: impl FnMut(&P),
    ) -> Result<Response<Answer<T, C>>, Error> {
        let (sink, mut parser) = (Sink::default(), request.parser());
        let follow = |progress| match progress {
            Progress::Text(text) => {
                parser.push(text);
                show(parser.partial());
            }
            Progress::Restart { .. } => parser = request.parser(),
            _ => {}
        };
        let ended = watched(self.call(request.clone(), &sink, true), &sink, follow).await?;
        ended.messages.into_iter().for_each(|message| request.push(message));
        Ok(ended.response)
    }

    pub(crate) async fn call<T, P, C: Calls>(
        &self,
        request: Request<T, P, C>,
        sink: &Sink,
        is_streamed: bool,
    ) -> Result<Ended<T, C>, Error> {
        let start = request.messages().len();
        let mut call = Call { request, sink, is_streamed, usage: Usage::default(), requests: 0 };
        let span = span::start(self, call.request.data(), is_streamed);
        let outcome = self.answer(&mut call).instrument(span.clone()).await;
        span::end(&span, &outcome);
        Ok(Ended { response: outcome?, messages: call.request.messages()[start..].to_vec() })
    }

    async fn answer<T, P, C: Calls>(
        &self,
        call: &mut Call<'_, T, P, C>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        if self.model.is_none() && call.request.model_name().is_none() {
            let cause = "no model is named; set `model` under `[request]`, on the request or on the caller";
            return Err(Error::new(ErrorKind::BadRequest, cause));
        }
        let mut retries = self.retries;
        loop {
            let mut post = self.post(&call.request)?;
            post.is_streamed = call.is_streamed;
            let completion = self.send(&post, call.sink).await?;
            call.usage += completion.usage;
            call.requests += 1;
            let (model, id) = (completion.model.clone(), completion.id.clone());
            let Reading { answer, repairs, messages, .. } = call.request.read(completion)?;
            messages.into_iter().for_each(|message| call.request.push(message));
            let cause = match answer {
                Ok(value) => {
                    let (usage, requests, dropped) = (call.usage, call.requests, post.dropped);
                    return Ok(Response { value, repairs, model, id, usage, requests, dropped });
                }
                Err(cause) => redact::redacted(cause, &self.http.secrets(), &[]),
            };
            let Some(left) = retries.checked_sub(1) else { return Err(cause) };
            retries = left;
            call.sink.give(Progress::Restart { cause }).await;
        }
    }

    /// Sends `post` once. A response that came whole is shown as if it had streamed.
    async fn send(&self, post: &Post, sink: &Sink) -> Result<Completion, Error> {
        let before = sink.pieces();
        let completion = self.sender().send(post, sink).await?;
        if post.is_streamed && sink.pieces() == before && !completion.message.content.is_empty() {
            sink.give(Progress::Text(completion.message.content.clone())).await;
        }
        Ok(completion)
    }
}

/// Runs `call`, and gives `show` all that it puts in `sink`.
pub(crate) async fn watched<F: Future>(call: F, sink: &Sink, mut show: impl FnMut(Progress)) -> F::Output {
    let mut call = pin!(call);
    std::future::poll_fn(|context| {
        let outcome = call.as_mut().poll(context);
        std::iter::from_fn(|| sink.take()).for_each(&mut show);
        outcome
    })
    .await
}
