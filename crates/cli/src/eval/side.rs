//! One wording of a prompt on one model: the requests for its cases, and the checks of their answers.

use prompt_compiler::{Compilation, Example, Inputs, Prompt};
use prompt_core::eval::bind::Extra;
use prompt_core::filters::TRUNCATED;
use prompt_core::program::Variant;
use prompt_core::{Value, object};
use prompt_runtime::client::Caller;
use prompt_runtime::eval::__private::{Asked, Named, Session};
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
    /// How many there are without `--limit`.
    pub available: usize,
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
            if let Some(cause) = prompt_compiler::inexact_because(program) {
                return Err(format!(
                    "`{}` {cause}, so promptc cannot render it as your program does; score it in `cargo test`, with the `eval` feature",
                    program.id
                ));
            }
        }
        Ok(())
    }
}

impl<'s> Cases<'s> {
    /// At most `limit` of the cases. They are chosen by a hash of their values, since files are often sorted by label.
    /// So every run takes the same ones, and a larger limit only adds more.
    pub fn of(owner: Side<'s>, limit: usize) -> Self {
        let mut all: Vec<&Example> = owner.prompt.cases().collect();
        let available = all.len();
        if limit < available {
            let mut drawn: Vec<([u8; 32], String, usize)> =
                all.iter().zip(0..).map(|(case, at)| (case.hash(), case.checks.identity(), at)).collect();
            drawn.sort_unstable();
            drawn.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
            let mut positions: Vec<usize> = drawn.iter().take(limit).map(|(.., at)| *at).collect();
            positions.sort_unstable();
            all = positions.into_iter().map(|at| all[at]).collect();
        }
        Self { owner, all, available }
    }

    fn request(&self, side: &Side<'_>, case: &Example) -> Result<Printed, String> {
        Ok(side.request(&side.inputs(case))?.history(&case.history))
    }

    fn judge(&self, id: &str) -> Result<Side<'s>, String> {
        let owner = self.owner;
        let prompt = owner.set.prompts.iter().find(|prompt| prompt.program.id == id && !prompt.broken);
        let prompt = prompt.ok_or_else(|| format!("the judge `{id}` is missing or has errors"))?;
        Ok(Side {
            prompt,
            variant: Variant::default(),
            model: owner.model.filter(|_| !prompt.has_own_model),
            ..owner
        })
    }

    fn whole_judges_request(&self, id: &str, case: &Example, output: &str) -> Result<Printed, String> {
        let judge = self.judge(id)?;
        let request = judge.request(&case.judges_inputs(judge.prompt.program.body(judge.variant), output))?;
        Ok(request.history(&case.history))
    }

    fn judges_request(&self, id: &str, case: &Example, output: &str) -> Result<Printed, String> {
        let mut request = self.whole_judges_request(id, case, output)?;
        let marks = |text: &str| text.matches(TRUNCATED).count();
        let given = marks(output)
            + marks(&Value::map(case.values.clone()).to_json())
            + marks(&self.judge(id)?.prompt.program.text);
        let [shown, earlier] = [request.messages(), &case.history]
            .map(|all| all.iter().map(|each| marks(&each.content)).sum::<usize>());
        if shown > given + earlier {
            return Err(format!(
                "`limit` cuts the text of the judge `{id}`, so it gives no score; raise that limit"
            ));
        }
        match request.fit().map_err(|cause| cause.to_string())? {
            dropped if dropped.is_empty() => Ok(request),
            dropped => Err(format!(
                "the judge `{id}` would lose {dropped}, so it gives no score; raise its `max_input_tokens`"
            )),
        }
    }

    /// Makes every body once, so that a mistake is found before any call is paid for.
    pub fn rehearse(&self, side: &Side<'_>, caller: &Caller) -> Result<(), String> {
        side.require_exact()?;
        let rehearse = |case: &Example| {
            if let Some(field) = &case.missing_field {
                return Err(format!(
                    "`{field}` has no value, though your program would send one in its JSON"
                ));
            }
            let mut requests = vec![self.request(side, case)?];
            if let Some(id) = &case.checks.judge {
                self.judge(id)?.require_exact()?;
                // A judge that must lose text fails only its own case.
                requests.push(self.whole_judges_request(id, case, "the answer")?.max_input_tokens(u32::MAX));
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
        let named = |case: &&Example| Named { name: case.name.clone(), checks: case.checks.identity() };
        session.report(self.all.iter().map(named).collect(), trial).await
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
        let verdict = match (judged.answer, &judged.trial.outcome) {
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
        trial.add(judged.trial);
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
