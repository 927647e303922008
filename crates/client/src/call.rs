//! One call: it makes room with summaries, asks until the answer is good, and turns to a fallback in an outage.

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
    pub(crate) async fn call<T, P, C: Calls>(
        &self,
        request: Request<T, P, C>,
        sink: &Sink,
        is_streamed: bool,
    ) -> Result<Ended<T, C>, Error> {
        let start = request.messages().len();
        let mut call = Call { request, sink, is_streamed, usage: Usage::default(), requests: 0 };
        let (mut caller, mut outages) = (self, Vec::new());
        loop {
            let (span, before) =
                (span::start(caller, call.request.data(), is_streamed), std::mem::take(&mut call.usage));
            let outcome = caller.summarise_and_answer(&mut call).instrument(span.clone()).await;
            let outcome = outcome.map_err(|error| error.with_usage(call.usage));
            span::end(&span, &outcome);
            call.usage += before;
            match (outcome, self.fallbacks.get(outages.len())) {
                (Ok(response), _) => {
                    let response = Response { caller: outages.len(), usage: call.usage, ..response };
                    return Ok(Ended { response, messages: call.request.messages()[start..].to_vec() });
                }
                (Err(cause), Some(next)) if cause.is_an_outage() => {
                    outages.push(cause.clone());
                    sink.give(Progress::Restart { cause }).await;
                    caller = next;
                }
                (Err(error), _) => return Err(error.with_usage(call.usage).after(outages)),
            }
        }
    }

    async fn summarise_and_answer<T, P, C: Calls>(
        &self,
        call: &mut Call<'_, T, P, C>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let mut shortened = Vec::new();
        while let Some(mut summary) = self.summary(&call.request)? {
            call.sink.give(Progress::Summary).await;
            let Call { sink, usage, requests, .. } = *call;
            let mut making =
                Call { request: summary.request.clone(), sink, is_streamed: false, usage, requests };
            let outcome = self.answer(&mut making).await;
            (call.usage, call.requests, summary.request) = (making.usage, making.requests, making.request);
            let failed = |error: Error| {
                let message =
                    format!("`{}` could not make the summary: {}", summary.request.id(), error.message());
                error.with_message(message)
            };
            let Response { value, dropped, .. } = outcome.map_err(failed)?;
            let reply = match value {
                Answer::Reply(reply) => reply,
                Answer::Calls(_) => return Err(failed(Error::new(ErrorKind::BadReply, "it called a tool"))),
            };
            shortened.extend(dropped.shortened);
            call.request.push(summary.into_message(&reply));
        }
        let mut response = self.answer(call).await?;
        response.dropped.shortened.splice(0..0, shortened);
        Ok(response)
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
                Some(message) => self.post(&with_message(&call.request, message)).map_err(|cause| {
                    let cause = format!(
                        "the server paused the reply, and it cannot be sent back: {}",
                        cause.kind().as_str()
                    );
                    Error::new(ErrorKind::CutOff, cause + "; raise `max_input_tokens`")
                        .with_text(&message.content)
                })?,
                None => self.post(&call.request)?,
            };
            post.is_streamed = call.is_streamed;
            let mut outcome = self.send(&post, call.sink).await;
            call.usage += outcome.as_ref().map_or_else(Error::usage, |completion| completion.usage);
            call.requests += u32::from(outcome.as_ref().map_or_else(Error::is_a_slip, |_| true));
            let mut last = Response::of(&outcome, &post, call.usage, call.requests);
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
