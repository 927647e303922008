//! An agent that answers questions about a folder. The model reads its files through typed tools.

mod project;

use std::error::Error;

use prompt_runtime::Message;
use prompt_runtime::client::{Answer, Caller, Conversation, Progress};
use prompt_runtime::reply::{Counter, Request};

pub use crate::project::Project;

/// The prompts, compiled.
pub mod prompts {
    prompt_runtime::prompts!("prompts");
}

/// Why the agent stopped.
pub type Failure = Box<dyn Error + Send + Sync>;

/// The most times that the model is asked for one reply.
const MOST_ROUNDS: usize = 20;

/// The model, the tools and the limits.
#[derive(Debug)]
pub struct Agent {
    /// What is asked, with any fallback.
    pub caller: Caller,
    /// What the tools read.
    pub project: Project,
    /// What is sent at each turn, round the conversation.
    pub request: Request<String, String, prompts::tools::Call>,
}

impl Agent {
    /// An agent for a model whose `window` holds a request and a response of `max_tokens`.
    pub fn new(caller: Caller, project: Project, window: u32, max_tokens: u32) -> Self {
        // We do not have this model's tokenizer, so we count high: a token for every two letters, and one for every
        // other byte, since many models give each digit a token. A tenth of the window is a margin for what the
        // server adds, such as its instructions about tools.
        let counter =
            Counter::new(|text| text.len() - text.bytes().filter(u8::is_ascii_alphabetic).count() / 2);
        let budget = (window - window / 10).saturating_sub(max_tokens);
        let request =
            prompts::Chat.request().max_tokens(max_tokens).max_input_tokens(budget).counter(&counter);
        Self { caller, project, request }
    }

    /// Goes on with `chat` until the model replies. It calls `save` whenever that has grown.
    pub async fn reply(
        &self,
        chat: &mut Conversation,
        mut show: impl FnMut(Progress),
        save: impl Fn(&Conversation) -> Result<(), Failure>,
    ) -> Result<String, Failure> {
        for _ in 0..MOST_ROUNDS {
            // These are the last round's calls, even if that was before a crash.
            for called in chat.pending()? {
                chat.push(match self.project.run(&called.tool) {
                    Ok(output) => Message::tool_output(&called.call, output),
                    Err(cause) => Message::tool_error(&called.call, cause.to_string()),
                });
            }
            save(chat)?;
            let response = self
                .caller
                .stream_turn(self.request.clone(), chat)
                .watch(|progress, _| show(progress))
                .await?;
            save(chat)?;
            if let Answer::Reply(reply) = response.value {
                return Ok(reply);
            }
        }
        Err(format!("there is no reply after {MOST_ROUNDS} rounds").into())
    }
}
