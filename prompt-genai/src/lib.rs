//! Sends a prompt's request through the [`genai`] client, and gives the typed reply or tool calls.
//!
//! ```no_run
//! # mod prompts { prompt_runtime::prompts!("tests/prompts"); }
//! use prompt_genai::{Answer, Caller};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let caller = Caller::new(prompt_genai::genai::Client::builder().build()?);
//! let mut request = prompts::Review { diff: "+fn main() {}" }.request().model("gpt-5");
//! match caller.ask(&mut request).await? {
//!     Answer::Reply(review) => println!("{}", review.verdict),
//!     Answer::Calls(calls) => println!("it wants {} tools first", calls.len()),
//! }
//! # Ok(()) }
//! ```
//!
//! The body that is posted is the request's own. genai finds the provider and its key, and reads the response.

mod error;
mod response;
mod send;

use std::time::Duration;

pub use genai;
use genai::chat::ChatOptions;
use genai::{Client, ModelSpec};
use prompt_runtime::reply::{self, Calls, Parser, Request, Stop};
use prompt_runtime::{Message, Role, ToolCall};

pub use self::error::Error;
use self::response::Response;

/// A client, and how patient to be with a model.
#[derive(Clone, Debug)]
#[must_use]
pub struct Caller {
    client: Client,
    model: Option<ModelSpec>,
    options: ChatOptions,
    retries: u32,
    timeout: Duration,
}

/// What the model did.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer<T, C> {
    /// It replied.
    Reply(T),
    /// It called tools. Push an output for each onto the request, and ask again.
    Calls(Vec<Called<C>>),
}

/// One call of a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Called<C> {
    /// The tool, with its typed arguments.
    pub tool: C,
    /// The call as the model made it, for [`Message::tool_output`].
    pub call: ToolCall,
}

impl Caller {
    /// A caller that asks again twice after a bad reply, and waits ten minutes for each.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            model: None,
            options: ChatOptions::default(),
            retries: 2,
            timeout: Duration::from_secs(600),
        }
    }

    /// Uses this model in place of each request's. A `ServiceTarget` also gives the URL and the key.
    pub fn model(self, model: impl Into<ModelSpec>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// Sets genai's options, such as headers. Where the request's body has a key, the request wins.
    pub fn options(self, options: ChatOptions) -> Self {
        Self { options, ..self }
    }

    /// Sets how many times to ask again after a bad reply.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets how long one response may take, from sending to its last byte.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends `request`, and adds to it what the model says and any feedback that it is given.
    pub async fn ask<T, P, C: Calls>(&self, request: &mut Request<T, P, C>) -> Result<Answer<T, C>, Error> {
        self.converse(request, None::<fn(&P)>).await
    }

    /// The same, with `show` called on the partial value after each chunk. It starts empty again if the
    /// model is asked again.
    pub async fn stream<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        show: impl FnMut(&P),
    ) -> Result<Answer<T, C>, Error> {
        self.converse(request, Some(show)).await
    }

    async fn converse<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        mut show: Option<impl FnMut(&P)>,
    ) -> Result<Answer<T, C>, Error> {
        let mut retries = self.retries;
        loop {
            let mut parser = request.parser();
            let sent = tokio::time::timeout(self.timeout, self.send(request, &mut parser, show.as_mut()));
            let response = sent.await.map_err(|_| Error::TimedOut(self.timeout))??;
            match read(request, parser, response)? {
                Ok(answer) => return Ok(answer),
                Err(fault) if retries == 0 => return Err(Error::BadReply(fault)),
                Err(_) => retries -= 1,
            }
        }
    }
}

/// The inner error is one that the model can mend, and has been told of. After the outer, `request` is unchanged.
fn read<T, P, C: Calls>(
    request: &mut Request<T, P, C>,
    parser: Parser<T, P>,
    Response { message, stop }: Response,
) -> Result<Result<Answer<T, C>, reply::Error>, Error> {
    let calls = message.tool_calls.clone();
    if calls.is_empty() {
        let reply = parser.finish(stop);
        if reply.is_err() && stop == Stop::CutOff {
            return Err(Error::CutOff);
        }
        request.push(message);
        return Ok(reply
            .map(Answer::Reply)
            .inspect_err(|fault| request.push(Message::new(Role::User, fault.feedback()))));
    }
    // The calls so far may be whole, but there is no telling how many were to follow.
    if stop == Stop::CutOff {
        return Err(Error::CutOff);
    }
    request.push(message);
    let tools: Vec<Result<C, reply::Error>> =
        calls.iter().map(|call| request.parse_call(&call.name, &call.arguments)).collect();
    if tools.iter().any(Result::is_err) {
        for (call, tool) in calls.iter().zip(&tools) {
            let cause = tool.as_ref().err().map_or("another call was wrong".to_owned(), |fault| {
                fault.problems().iter().map(ToString::to_string).collect::<Vec<String>>().join("; ")
            });
            request.push(Message::tool_error(call, format!("Not run: {cause}. Call it again.")));
        }
    }
    Ok(tools
        .into_iter()
        .zip(calls)
        .map(|(tool, call)| Ok(Called { tool: tool?, call }))
        .collect::<Result<_, _>>()
        .map(Answer::Calls))
}
