//! Runs cases against a model, records its responses, and scores them.
//!
//! It needs a tokio runtime.
//!
//! ```no_run
//! # mod prompts { prompt_runtime::prompts!("prompts"); }
//! use prompt_runtime::eval::{Case, Eval};
//! use prompt_runtime::{Api, client::Caller};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let caller = Caller::new(Api::OpenAiCompatible).url("http://127.0.0.1:8080/v1").model("my-model");
//! let request = prompts::Review { diff: "+fn main() {}" }.request();
//! let case = Case::new("an empty main", request, |review| review.verdict.to_string() == "approve");
//! Eval::new(caller, "prompts/_examples").run([case]).await.require(0.9)?;
//! # Ok(()) }
//! ```

pub use prompt_eval::{
    AgentCase, Case, CaseResult, Comparison, Eval, Outcome, Report, Round, Shortfall, Trial, Verdict,
};
