//! The loop that asks until the answer is good.

use std::ops::ControlFlow;
use std::pin::pin;

use prompt_call::{Reading, Request};
use prompt_core::{Message, Role};
use prompt_reply::Calls;
use tracing::Instrument as _;

use crate::{
    Answer, Caller, Completion, Error, ErrorKind, Finish, Post, Progress, Response, Sink, Usage, redact, span,
};

/// A server that pauses a turn more often than this is not going to finish it.
const MOST_PAUSES: u32 = 16;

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
        let response = self.ask(&mut request).await?;
        let usage = response.usage;
        response.try_map(|answer| match answer {
            Answer::Reply(value) => Ok(value),
            Answer::Calls(_) => Err(Error::new(
                ErrorKind::BadReply,
                "the model called a tool; use `ask` for a request that offers tools",
            )
            .with_usage(usage)),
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
        let outcome = self
            .answer(&mut call)
            .instrument(span.clone())
            .await
            .map_err(|error| error.with_usage(call.usage));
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
        let (mut retries, mut pauses) = (self.retries, 0);
        // What the model has said in a turn that the server paused.
        let mut paused: Option<Message> = None;
        loop {
            let mut post = match &paused {
                Some(message) => self.post(&with_message(&call.request, message))?,
                None => self.post(&call.request)?,
            };
            post.is_streamed = call.is_streamed;
            let mut outcome = self.send(&post, call.sink).await;
            call.usage += outcome.as_ref().map_or_else(Error::usage, |completion| completion.usage);
            call.requests += u32::from(outcome.as_ref().map_or_else(Error::is_a_slip, |_| true));
            let mut last = Response::of(&outcome, post.dropped, call.usage, call.requests);
            if let Ok(completion) = &mut outcome {
                paused.take().into_iter().for_each(|start| completion.message.continue_from(start));
                if completion.finish == Finish::Paused && pauses < MOST_PAUSES {
                    (paused, pauses) = (Some(completion.message.clone()), pauses + 1);
                    continue;
                }
            }
            let Reading { answer, repairs, messages, .. } = match outcome {
                Ok(completion) => call.request.read(completion)?,
                Err(error) => call.request.read_error(error)?,
            };
            let is_bad_reply =
                messages.last().is_some_and(|feedback| feedback.role == Role::User) && messages.len() > 1;
            messages.into_iter().for_each(|message| call.request.push(message));
            last.repairs = repairs;
            let cause = match answer {
                Ok(value) => return last.try_map(|()| Ok(value)),
                Err(cause) if cause.is_a_slip() => redact::redacted(cause, &self.http.secrets(), &[]),
                Err(cause) => return Err(cause),
            };
            // A model that was not sent the schema has not had its chance yet. The next request has it.
            let lacked_schema = post.request.settings().schema != call.request.data().settings().schema;
            if !(lacked_schema
                && is_bad_reply
                && post.request.settings().tool_choice.as_deref().is_none_or(|choice| choice == "auto"))
            {
                retries = retries.checked_sub(1).ok_or_else(|| cause.clone())?;
            }
            call.sink.give(Progress::Restart { cause }).await;
        }
    }

    /// Sends `post` once. A response that came whole is shown as if it had streamed.
    async fn send(&self, post: &Post, sink: &Sink) -> Result<Completion, Error> {
        let before = sink.pieces();
        let mut completion = self.sender().send(post, sink).await?;
        // A script's plain message stays as the test wrote it.
        if completion.message.author.is_some() || completion.usage != Usage::default() {
            completion.sign(post.api, post.model().unwrap_or_default());
        }
        if post.is_streamed && sink.pieces() == before {
            let Completion { reasoning, message, .. } = &completion;
            sink.give_pieces(reasoning, &message.content, &message.tool_calls).await;
        }
        Ok(completion)
    }
}

fn with_message<T, P, C>(request: &Request<T, P, C>, message: &Message) -> Request<T, P, C> {
    let mut request = request.clone();
    request.push(message.clone());
    request
}

/// Runs `call`, and gives `show` all that it puts in `sink`.
pub(crate) async fn watched<F: Future>(call: F, sink: &Sink, mut show: impl FnMut(Progress)) -> F::Output {
    let mut call = pin!(call);
    loop {
        match sink.next(&mut call).await {
            ControlFlow::Continue(progress) => show(progress),
            ControlFlow::Break(outcome) => return outcome,
        }
    }
}
