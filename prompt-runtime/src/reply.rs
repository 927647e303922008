//! Whole requests, and a parser that reads a reply only if it has one meaning. Nothing here does any I/O.

pub use prompt_call::{
    Answer, AnyCall, Called, CatalogExt, Conversation, Counter, Dropped, JsonRequest, Place, Post, Reading,
    Request, RequestData, RequestError, RuntimeTool, Summary, ToolPrompt,
};
pub use prompt_core::Api;
pub use prompt_provider::{SchemaMode, Settings};
pub use prompt_reply::{Calls, Error, ErrorKind, NoTools, Parsed, Parser, Problem, Repair, RepairKind, Stop};

/// What a model sent back, for a program that has its own HTTP client. See [`Request::accept`].
pub mod response {
    pub use prompt_provider::response::{Completion, Decoder, Error, ErrorKind, Finish, Usage};
}
