//! From what a model sent back to a typed reply, or typed calls.

use prompt_core::{Message, Role, ToolCall};
use prompt_provider::SchemaMode;
use prompt_provider::response::{Completion, Error, ErrorKind, Finish};
use prompt_reply::untyped::{invalid, reply_in};
use prompt_reply::{Calls, Repair, Stop};

use crate::Request;
use crate::data::Origin;

/// What a model is told when its server could not read its call.
pub(crate) const MALFORMED_CALL: &str =
    "Your last message was malformed, and no tool was run. Write it again.";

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

/// What one response comes to. See [`Request::read`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Reading<T, C> {
    /// An error here is one that the model can mend.
    pub answer: Result<Answer<T, C>, Error>,
    /// What was mended to read the reply.
    pub repairs: Vec<Repair>,
    /// What the model said, and after an error, what it is told.
    pub messages: Vec<Message>,
}

impl<T, P, C: Calls> Request<T, P, C> {
    /// Reads a response that your own HTTP client got, and adds the model's message to this request.
    ///
    /// After a bad reply it also adds the feedback, so you can send the request again.
    pub fn accept(&mut self, completion: Completion) -> Result<Answer<T, C>, Error> {
        let Reading { answer, messages, .. } = self.read(completion)?;
        messages.into_iter().for_each(|message| self.push(message));
        answer
    }

    /// As [`accept`](Self::accept), but it gives the messages in place of adding them. Use it to keep a conversation of
    /// your own. An error here is one that asking again would not mend.
    pub fn read(&self, mut completion: Completion) -> Result<Reading<T, C>, Error> {
        if let Some(author) = completion.message.author.as_mut().filter(|author| author.model.is_empty()) {
            self.model_name().unwrap_or_default().clone_into(&mut author.model);
        }
        let (text, Completion { message, finish, usage, id, .. }) =
            (completion.message.content.clone(), completion);
        let with_cost = |error: Error| error.with_usage(usage).with_text(&text).with_request_id(&id);
        let reading = self.read_message(message, &finish).map_err(with_cost)?;
        Ok(Reading { answer: reading.answer.map_err(with_cost), ..reading })
    }

    /// The same for an `error` in place of a response. If the server found the model's call malformed, the model can mend that.
    pub fn read_error(&self, error: Error) -> Result<Reading<T, C>, Error> {
        if !error.is_a_slip() {
            return Err(error);
        }
        let messages = vec![Message::new(Role::User, MALFORMED_CALL).into_feedback()];
        Ok(Reading { answer: Err(error), repairs: Vec::new(), messages })
    }

    fn read_message(&self, message: Message, finish: &Finish) -> Result<Reading<T, C>, Error> {
        let cut_off = || Error::new(ErrorKind::CutOff, "the reply was cut off; raise `max_tokens`");
        if *finish == Finish::Paused && message.tool_calls.is_empty() {
            let paused =
                Error::new(ErrorKind::CutOff, "the server paused the reply; send the request again to go on");
            return Ok(Reading { answer: Err(paused), repairs: Vec::new(), messages: vec![message] });
        }
        if !message.tool_calls.is_empty() {
            // The calls so far may be whole, but there is no telling how many were to follow.
            return if *finish == Finish::CutOff { Err(cut_off()) } else { Ok(self.read_calls(message)) };
        }
        let stop = match finish {
            Finish::CutOff => Stop::CutOff,
            // Most APIs report a stop text as the end of the reply, though it may fall inside the answer.
            Finish::Done if self.data.setup.settings.stop.is_empty() => Stop::Finished,
            _ => Stop::Unknown,
        };
        let outcome = self.parser().parse_with_repairs(&message.content, stop).and_then(|parsed| {
            // The server has not kept to JSON as it was asked, and the prose may disown the value.
            let fault = if parsed.has_prose && self.data.setup.settings.schema != SchemaMode::None {
                "there is other text round the JSON"
            } else if self.data.setup.schema.is_none()
                && reply_in(&message.content).trim().is_empty()
                && !self.follows_a_result()
            {
                "the reply is empty"
            } else {
                return Ok(parsed);
            };
            Err(invalid(fault))
        });
        Ok(match outcome {
            Ok(parsed) => Reading {
                answer: Ok(Answer::Reply(parsed.value)),
                repairs: parsed.repairs,
                messages: vec![message],
            },
            Err(_) if stop == Stop::CutOff => return Err(cut_off()),
            Err(fault) => {
                let feedback = if self.data.setup.schema.is_some() {
                    fault.feedback()
                } else {
                    "Your last reply was empty. Answer again.".to_owned()
                };
                let mut feedback = Message::new(Role::User, feedback).into_feedback();
                let messages = if message.is_empty() {
                    // An empty message cannot be sent, and the conversation must still know what it cost.
                    feedback.author = message.author;
                    vec![feedback]
                } else {
                    vec![message, feedback]
                };
                Reading {
                    answer: Err(Error::new(ErrorKind::BadReply, fault.to_string())),
                    repairs: Vec::new(),
                    messages,
                }
            }
        })
    }

    /// A model that has read a tool's result may have nothing to add.
    fn follows_a_result(&self) -> bool {
        let mut later = self.data.messages.iter().zip(&self.data.origins).rev();
        let last = later.find(|(message, origin)| {
            matches!(origin, Origin::History | Origin::Pushed) && !message.is_summary()
        });
        last.is_some_and(|(message, _)| message.role == Role::Tool && !message.is_feedback())
    }

    /// Some servers ignore `tool_choice`, and a tool that it rules out must not run.
    fn read_call(&self, call: &ToolCall) -> Result<C, prompt_reply::Error> {
        match self.data.setup.settings.tool_choice.as_deref() {
            Some(choice) if !["auto", "required", &call.name].contains(&choice) => {
                Err(invalid(format!("`tool_choice` is `{choice}`")))
            }
            _ => self.parse_call(&call.name, &call.arguments),
        }
    }

    fn read_calls(&self, message: Message) -> Reading<T, C> {
        let calls = message.tool_calls.clone();
        let tools: Vec<Result<C, prompt_reply::Error>> =
            calls.iter().map(|call| self.read_call(call)).collect();
        let mut messages = vec![message];
        if tools.iter().any(Result::is_err) {
            for (call, tool) in calls.iter().zip(&tools) {
                let problems = |fault: &prompt_reply::Error| {
                    fault.problems().iter().map(ToString::to_string).collect::<Vec<String>>().join("; ")
                };
                let cause = tool.as_ref().err().map_or("another call was wrong".to_owned(), problems);
                messages.push(
                    Message::tool_error(call, format!("Not run: {cause}. Call it again.")).into_feedback(),
                );
            }
        }
        let called: Result<Vec<Called<C>>, prompt_reply::Error> =
            tools.into_iter().zip(calls).map(|(tool, call)| Ok(Called { tool: tool?, call })).collect();
        let answer =
            called.map(Answer::Calls).map_err(|fault| Error::new(ErrorKind::BadReply, fault.to_string()));
        Reading { answer, repairs: Vec::new(), messages }
    }
}
