//! Runs a prompt's files of cases from a test, which makes each request with the program's own code.

use std::path::Path;

use prompt_call::{PrintedRequest, Request};
use prompt_compiler::{Compilation, Disk, Example, Options};
use prompt_core::Value;
use serde::de::DeserializeOwned;

use super::{Cases, Side};
use crate::{Eval, Report, Session, Shortfall};

impl Eval {
    /// Scores the cases that the prompt `id` has in the files of `set`, with their matchers, stubs and judges.
    ///
    /// Each case's variables are read with serde, and `request` makes the request for them. So the prompt may call your
    /// Rust. It is an error, before any call, if the set or a case has a mistake.
    pub async fn run_files<V: DeserializeOwned, T, P, C>(
        &self,
        set: impl AsRef<Path>,
        id: &str,
        request: impl Fn(V) -> Request<T, P, C>,
    ) -> Result<Report, Shortfall> {
        let set = compiled(set.as_ref())?;
        let prompt = set.prompt(id).ok_or_else(|| Shortfall(format!("the set has no prompt `{id}`")))?;
        let made = |case: &Example| -> Result<PrintedRequest, Shortfall> {
            let values = serde_json::from_str(&Value::map(case.values.clone()).to_json());
            let values = values.map_err(|cause| {
                Shortfall(format!("cannot read the variables of the case {:?}: {cause}", case.name))
            })?;
            Ok(PrintedRequest::from(request(values).data().clone()).history(&case.history))
        };
        let first = made(prompt.cases().next().ok_or_else(|| Shortfall(format!("`{id}` has no cases")))?)?;
        let cases = &Cases::of(
            Side { set: &set, prompt, variant: Default::default(), model: first.model_name() },
            usize::MAX,
        );
        let requests =
            &cases.all.iter().map(|case| made(case)).collect::<Result<Vec<PrintedRequest>, Shortfall>>()?;
        let session = &Session::new(self.clone(), true);
        let trial =
            |at: usize, repeat: u32| cases.trial(requests[at].clone(), session, cases.all[at], repeat);
        Ok(session.settled_report(cases.named(), trial).await)
    }
}

fn compiled(path: &Path) -> Result<Compilation, Shortfall> {
    let disk = Disk::open(path).map_err(|cause| Shortfall(cause.to_string()))?;
    let mut options = Options::default();
    options.examples = Some(prompt_reply::untyped::check_reply);
    let set = prompt_compiler::compile(&disk, &options);
    let errors: Vec<String> = set
        .diagnostics
        .iter()
        .filter(|found| found.is_error)
        .map(|found| found.render(&disk.shown(), false))
        .collect();
    if errors.is_empty() { Ok(set) } else { Err(Shortfall(errors.join("\n"))) }
}
