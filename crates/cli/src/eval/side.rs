//! One wording of a prompt on one model: the requests for its cases, and the checks of their answers.

use prompt_compiler::{Compilation, Example, Inputs, Prompt};
use prompt_core::eval::bind::Extra;
use prompt_core::program::Variant;
use prompt_core::{Value, object};
use prompt_runtime::client::Caller;
use prompt_runtime::eval::__private::{Asked, Session};
use prompt_runtime::eval::{Outcome, Report, Trial};
use prompt_runtime::reply::{Answer, AnyCall, NoTools, Request};

use crate::reply::{Printed, request_of};

/// A prompt as it is sent.
#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub set: &'s Compilation,
    pub prompt: &'s Prompt,
    pub variant: Variant,
    /// The provider's name for the model, in place of the prompt's.
    pub model: Option<&'s str>,
}

/// The cases of one prompt. A baseline gets the same cases and the same judges.
pub struct Cases<'s> {
    pub owner: Side<'s>,
    pub all: Vec<&'s Example>,
}

impl Side<'_> {
    pub fn inputs(&self, case: &Example) -> Inputs {
        // A baseline may lack some of today's variables.
        Inputs {
            variant: self.variant,
            values: case.values.clone(),
            extra: Extra::Ignore,
            has_stand_ins: false,
        }
    }

    fn request(&self, inputs: &Inputs) -> Result<Printed, String> {
        let request = request_of(self.set, self.prompt, inputs).map_err(crate::output::Failure::message)?;
        Ok(self.model.into_iter().fold(request, Request::model))
    }

    /// A score for some other text than the program's would mislead.
    fn require_exact(&self) -> Result<(), String> {
        let offered = self.set.tools_of(self.prompt);
        let describing = offered.filter_map(|tool| {
            self.set.prompts.iter().find(|prompt| Some(&prompt.program.id) == tool.prompt.as_ref())
        });
        for Prompt { program, .. } in [self.prompt].into_iter().chain(describing) {
            if let Some(name) = prompt_compiler::rust_call(program) {
                return Err(format!(
                    "`{}` calls `{name}` in your Rust code, so promptc cannot render it as your program does; score it in `cargo test`, with the `eval` feature",
                    program.id
                ));
            }
        }
        Ok(())
    }
}

impl<'s> Cases<'s> {
    pub fn of(owner: Side<'s>, limit: usize) -> Self {
        Self { owner, all: owner.prompt.cases().take(limit).collect() }
    }

    fn request(&self, side: &Side<'_>, case: &Example) -> Result<Printed, String> {
        Ok(side.request(&side.inputs(case))?.history(&case.history))
    }

    fn judge(&self, id: &str) -> Result<Side<'s>, String> {
        let owner = self.owner;
        let prompt = owner.set.prompts.iter().find(|prompt| prompt.program.id == id && !prompt.broken);
        let prompt = prompt.ok_or_else(|| format!("the judge `{id}` is missing or has errors"))?;
        // A judge that names a model of its own keeps it.
        let has_own_model =
            prompt.settings.model.is_some() && prompt.settings.model != owner.prompt.settings.model;
        Ok(Side {
            prompt,
            variant: Variant::default(),
            model: owner.model.filter(|_| !has_own_model),
            ..owner
        })
    }

    fn judges_request(&self, id: &str, case: &Example, output: &str) -> Result<Printed, String> {
        let judge = self.judge(id)?;
        judge.request(&Inputs::of_judge(judge.prompt.program.body(judge.variant), case, output))
    }

    /// Makes every body once, so that a mistake is found before any call is paid for.
    pub fn rehearse(&self, side: &Side<'_>, caller: &Caller) -> Result<(), String> {
        side.require_exact()?;
        let rehearse = |case: &Example| {
            let mut requests = vec![self.request(side, case)?];
            if let Some(id) = &case.checks.judge {
                self.judge(id)?.require_exact()?;
                requests.push(self.judges_request(id, case, "the answer")?);
            }
            requests.iter().try_for_each(|request| {
                caller.post(request).map(drop).map_err(|error| error.message().to_owned())
            })
        };
        self.all.iter().try_for_each(|case| {
            rehearse(case).map_err(|cause| format!("in the case {:?}, {cause}", case.name))
        })
    }

    /// Scores `side`, and calls `done` after each trial.
    pub async fn score(&self, side: &Side<'_>, session: &Session, done: &dyn Fn()) -> Report {
        let trial = |at: usize, repeat: u32| async move {
            let trial =
                self.trial(side, session, self.all[at], repeat).await.unwrap_or_else(Trial::unanswered);
            done();
            trial
        };
        session.report(self.all.iter().map(|case| case.name.clone()).collect(), trial).await
    }

    async fn trial(
        &self,
        side: &Side<'_>,
        session: &Session,
        case: &Example,
        repeat: u32,
    ) -> Result<Trial, String> {
        let (owner, request) = (&self.owner.prompt.program.id, self.request(side, case)?);
        let Asked { trial, answer } = session.ask(owner, &request, repeat).await;
        let (fault, output) = match answer {
            None => return Ok(trial),
            Some(Answer::Reply(text)) if request.has_reply_type() => {
                (case.checks.fault_in_reply(&json(&text)?), text)
            }
            Some(Answer::Reply(text)) => (case.checks.fault_in_reply(&text.trim().into()), text),
            Some(Answer::Calls(calls)) => {
                let calls: Vec<(&str, Value<'_>)> = calls.iter().map(|called| named(&called.tool)).collect();
                let listed = calls
                    .iter()
                    .map(|(name, arguments)| object! { "name": *name, "arguments": arguments.clone() });
                (case.checks.fault_in_calls(&calls), listed.collect::<Value<'_>>().to_json())
            }
        };
        let Some(id) = case.checks.judge.as_ref().filter(|_| fault.is_none()) else {
            return Ok(trial.failing(fault));
        };

        let judged = session.ask(owner, &self.judges_request(id, case, &output)?, repeat).await;
        // A judge that fails says nothing about the answer, so the case has no score.
        let verdict = match (judged.answer, judged.trial.outcome) {
            (Some(Answer::Reply(verdict)), _) => json(&verdict)?,
            (_, Outcome::Failed(cause)) => {
                return Err(format!("the judge `{id}` gave no verdict: {cause}; `--fresh` asks again"));
            }
            (_, Outcome::Error(cause)) => return Err(format!("the judge `{id}` gave no answer: {cause}")),
            (_, Outcome::Passed) => {
                return Err(format!("the judge `{id}` called a tool in place of a verdict"));
            }
        };
        let fails = verdict.get("pass") != Some(&Value::Bool(true));
        let mut trial = trial.failing(fails.then(|| format!("the judge said {}", verdict.to_json())));
        trial.usage += judged.trial.usage;
        Ok(trial)
    }
}

fn json(text: &str) -> Result<Value<'static>, String> {
    Value::from_json(text).map_err(|cause| cause.to_string())
}

fn named(call: &AnyCall<NoTools>) -> (&str, Value<'_>) {
    match call {
        AnyCall::Runtime { name, arguments } => (name, arguments.into()),
        AnyCall::Typed(never) => match *never {},
    }
}
