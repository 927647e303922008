//! A call of a model as plain data, with no I/O.
//!
//! A [`RequestData`] holds all that a model is sent, and fits it to a budget. A [`Request`] adds the Rust types of the
//! answer. A [`Transport`] is anything that can send one.
//!
//! Use it through `prompt_runtime::reply` and `prompt_runtime::client`.

mod answer;
mod blocks;
mod body;
mod catalog;
mod conversation;
mod corrections;
mod counter;
mod current;
mod data;
mod fit;
mod request;
mod setup;
mod shorten;
mod summary;
mod target;
mod tools;
mod transport;
mod turns;

pub use self::answer::{Answer, Called, Reading};
pub use self::catalog::{CatalogExt, JsonRequest};
pub use self::conversation::Conversation;
pub use self::counter::Counter;
pub use self::data::{RequestData, RequestError};
pub use self::fit::{Dropped, Place};
pub use self::request::{PrintedRequest, Request};
pub use self::setup::{Setup, Tool};
pub use self::summary::Summary;
pub use self::tools::{AnyCall, RuntimeTool, ToolPrompt};
pub use self::transport::{Post, Progress, Sending, Server, Sink, Transport};
