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

mod ask;
mod call;
mod caller;
mod events;
mod http;
mod redact;
mod response;
mod retry;
mod script;
mod span;
mod target;

pub use prompt_call::{Answer, Called, Conversation, Post, Progress, Sending, Server, Sink, Transport};
pub use prompt_provider::response::{Completion, Error, ErrorKind, Finish, Usage};

pub use self::caller::Caller;
pub use self::events::{Event, Events};
pub use self::response::Response;
pub use self::script::Script;
