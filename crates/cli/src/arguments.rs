//! The arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use prompt_runtime::client::Caller;

use crate::waits::ShowsWaits;

// A prompt, with what goes round it in a request.
#[derive(Args)]
pub struct Conversation {
    #[command(flatten)]
    pub prompt: Filled,
    /// Earlier messages, as a JSON list of {"role", "content"}
    #[arg(long, value_name = "FILE")]
    pub history: Option<PathBuf>,
    /// More tools, as a JSON list of {"name", "description", "inputSchema"}
    #[arg(long, value_name = "FILE")]
    pub tools: Option<PathBuf>,
    /// Drop history and priority blocks until the request has at most this many tokens
    #[arg(long, value_name = "N")]
    pub max_input_tokens: Option<u32>,
}

// Where a call goes. The key comes only from the environment, since others can see a command's arguments.
#[derive(Args)]
pub struct Provider {
    /// openai, openai-responses, anthropic, gemini, deepseek, mistral, groq, openrouter or openai-compatible. The key is read from PROMPTC_API_KEY
    #[arg(long, env = "PROMPTC_API")]
    pub api: Option<prompt_core::Api>,
    /// The API's base URL, such as http://127.0.0.1:8080/v1, or its whole endpoint (default: the provider's own)
    #[arg(long, env = "PROMPTC_URL", hide_env_values = true)]
    pub url: Option<String>,
    /// The provider's name for the model, in place of the prompt's
    #[arg(long, value_name = "NAME")]
    pub api_model: Option<String>,
    /// One more header, as "name: value". Others on this machine can see it, as they can any argument
    #[arg(long, value_name = "HEADER")]
    header: Vec<Header>,
    /// The most time for one response (default: ten minutes with no byte)
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

#[derive(Clone)]
struct Header {
    name: String,
    value: String,
}

impl std::str::FromStr for Header {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once(':').ok_or("expected \"name: value\"")?;
        Ok(Self { name: name.trim().to_owned(), value: value.trim().to_owned() })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

impl Provider {
    /// `None` if no API is named.
    pub fn caller(&self) -> Option<Caller> {
        Some(self.api_model.iter().fold(self.caller_for(self.api?), Caller::model))
    }

    /// A caller for `api` that leaves each request its own model. It tells the user of each wait before a retry.
    pub fn caller_for(&self, api: prompt_core::Api) -> Caller {
        let caller = self.url.iter().fold(Caller::new(api), Caller::url);
        let caller =
            self.header.iter().fold(caller, |caller, header| caller.header(&header.name, &header.value));
        self.timeout.into_iter().fold(caller, Caller::timeout).wrap(ShowsWaits)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stop {
    Finished,
    CutOff,
}

// One prompt, with its values.
#[derive(Args)]
#[command(
    after_help = "--uv-NAME VALUE is --var NAME=VALUE. Standard input is read only for a missing input_text."
)]
pub struct Filled {
    pub set: PathBuf,
    /// The prompt's id
    pub id: String,
    /// A value; give a list or a struct as JSON
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = pair)]
    pub values: Vec<(String, String)>,
    /// A JSON object of values, which --var overrides
    #[arg(long, value_name = "FILE")]
    pub vars: Option<PathBuf>,
    /// Take the other values from this example
    #[arg(long, value_name = "NAME")]
    pub example: Option<String>,
    /// Make up the missing values from their types
    #[arg(long)]
    pub sample: bool,
    /// The edition (default: the prompt's own file)
    #[arg(long)]
    pub edition: Option<String>,
    /// The model (default: the set's first)
    #[arg(long)]
    pub model: Option<String>,
    /// Ignore values that the prompt has no use for
    #[arg(long)]
    pub ignore_extra: bool,
}

#[derive(Args)]
pub struct StoreAt {
    /// The folder where runs are kept (default: .promptc/state)
    #[arg(long, value_name = "DIR", global = true)]
    pub state_dir: Option<PathBuf>,
    /// Keep runs in PostgreSQL, at postgres://user:password@host/database
    #[arg(long, value_name = "URL", env = "PROMPTC_STORE", hide_env_values = true, global = true)]
    pub store: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}
