//! Runs one prompt's cases, with their judges.

use std::sync::Arc;

use prompt_call::PrintedRequest;
use prompt_client::{Answer, Caller};
use prompt_compiler::Example;
use prompt_core::filters::TRUNCATED;
use prompt_core::program::Variant;
use prompt_core::{Message, Role, Value};

use super::{Side, grading, run};
use crate::recorder::Recorder;
use crate::session::{Named, Session};
use crate::{Outcome, Report, Trial};

/// The cases of one prompt. A baseline gets the same cases and the same judges.
#[derive(Debug)]
pub struct Cases<'s> {
    /// The prompt whose files they are in.
    pub owner: Side<'s>,
    /// Those that are run.
    pub all: Vec<&'s Example>,
    /// How many there are without `--limit`.
    pub available: usize,
    /// How many are left out because the prompt has them as worked examples.
    pub quoted: usize,
}

impl<'s> Cases<'s> {
    /// At most `limit` of the cases. They are chosen by a hash of their values, since files are often sorted by label.
    /// So every run takes the same ones, and a larger limit only adds more.
    pub fn of(owner: Side<'s>, limit: usize) -> Self {
        let mut all: Vec<&Example> = owner.prompt.cases().filter(|case| !owner.quotes(case)).collect();
        let (available, quoted) = (all.len(), owner.prompt.cases().count() - all.len());
        if limit < available {
            let mut drawn: Vec<([u8; 32], String, usize)> =
                all.iter().zip(0..).map(|(case, at)| (case.hash(), case.checks.identity(), at)).collect();
            drawn.sort_unstable();
            drawn.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
            let mut positions: Vec<usize> = drawn.iter().take(limit).map(|(.., at)| *at).collect();
            positions.sort_unstable();
            all = positions.into_iter().map(|at| all[at]).collect();
        }
        Self { owner, all, available, quoted }
    }

    /// These cases of `owner`, and no others.
    pub fn chosen(owner: Side<'s>, all: Vec<&'s Example>) -> Self {
        Self { owner, available: all.len(), quoted: 0, all }
    }

    /// Leaves out the cases that `side` quotes too, since a baseline would pass them for nothing.
    pub fn leave_out_quoted(&mut self, side: &Side<'_>) {
        let before = self.all.len();
        self.all.retain(|case| !side.quotes(case));
        (self.quoted, self.available) =
            (self.quoted + before - self.all.len(), self.available - (before - self.all.len()));
    }

    fn judge(&self, id: &str) -> Result<Side<'s>, String> {
        let owner = self.owner;
        let prompt = owner.set.prompt(id).filter(|prompt| !prompt.broken);
        let prompt = prompt.ok_or_else(|| format!("the judge `{id}` is missing or has errors"))?;
        Ok(Side {
            prompt,
            variant: Variant::default(),
            model: owner.model.filter(|_| !prompt.has_own_model),
            ..owner
        })
    }

    fn whole_judges_request(
        &self,
        id: &str,
        case: &Example,
        history: &[Message],
        output: &str,
    ) -> Result<PrintedRequest, String> {
        let judge = self.judge(id)?;
        let request = judge.request(&case.judges_inputs(judge.prompt.program.body(judge.variant), output))?;
        Ok(request.history(history))
    }

    fn judges_request(
        &self,
        id: &str,
        case: &Example,
        history: &[Message],
        output: &str,
    ) -> Result<PrintedRequest, String> {
        let mut request = self.whole_judges_request(id, case, history, output)?;
        let marks = |text: &str| text.matches(TRUNCATED).count();
        let given = marks(output)
            + marks(&Value::map(case.values.clone()).to_json())
            + marks(&self.judge(id)?.prompt.program.text);
        let [shown, earlier] = [request.messages(), history]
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
            let mut requests = vec![side.first_request(case)?];
            if let Some(id) = &case.checks.judge {
                self.judge(id)?.require_exact()?;
                // A judge that must lose text fails only its own case.
                requests.push(
                    self.whole_judges_request(id, case, &case.history, "the answer")?
                        .max_input_tokens(u32::MAX),
                );
            }
            requests.iter().try_for_each(|request| {
                // A request that needs a summary has no body until that is made.
                let summary = caller.summary(request).map_err(|error| error.message().to_owned())?;
                summary
                    .map_or_else(|| caller.post(request), |summary| caller.post(&summary.request))
                    .map(drop)
                    .map_err(|error| error.message().to_owned())
            })
        };
        self.all.iter().try_for_each(|case| {
            rehearse(case).map_err(|cause| format!("in the case {:?}, {cause}", case.name))
        })
    }

    /// Scores `side`, and calls `done` after each trial.
    pub async fn score(&self, side: &Side<'_>, session: &Arc<Session>, done: &(dyn Fn() + Sync)) -> Report {
        let trial = |at: usize, repeat: u32| async move {
            let trial = match side.first_request(self.all[at]) {
                Ok(request) => self.trial(request, session, self.all[at], repeat).await,
                Err(cause) => Trial::new(Outcome::Error(cause)),
            };
            done();
            trial
        };
        session.report(self.named(), trial).await
    }

    pub(crate) fn named(&self) -> Vec<Named> {
        self.all
            .iter()
            .map(|case| Named { name: case.name.clone(), checks: case.checks.identity() })
            .collect()
    }

    pub(crate) async fn trial(
        &self,
        mut request: PrintedRequest,
        session: &Arc<Session>,
        case: &Example,
        repeat: u32,
    ) -> Trial {
        let owner = Some(&*self.owner.prompt.program.id);
        let recorder = Recorder::new(session, owner, repeat);
        let (said, id) = match (run::checked(&mut request, &case.checks, &recorder).await, &case.checks.judge)
        {
            (Ok(said), Some(id)) => (said, id),
            (checked, _) => return recorder.trial(checked.map(drop)),
        };
        let history =
            if case.checks.run.is_some() { transcript(request.messages()) } else { case.history.clone() };
        let (mut trial, judge) = (recorder.trial(Ok(())), Recorder::new(session, owner, repeat));
        trial.outcome =
            self.judged(&judge, id, case, &history, &said.output).await.unwrap_or_else(Outcome::Error);
        let judged = judge.trial(Ok(()));
        trial.usage += judged.usage;
        trial.sources.extend(judged.sources);
        trial
    }

    /// A judge that fails says nothing about the answer, so that is an error, and the case has no score.
    async fn judged(
        &self,
        judge: &Recorder,
        id: &str,
        case: &Example,
        history: &[Message],
        output: &str,
    ) -> Result<Outcome, String> {
        let mut request = self.judges_request(id, case, history, output)?;
        // A test's caller may name a model, which must not replace the judge's own.
        let own = self.judge(id)?.prompt;
        let caller =
            own.settings.model.iter().filter(|_| own.has_own_model).fold(judge.caller(), Caller::model);
        let verdict = match judge.ask_through(caller, &mut request).await {
            Ok(Answer::Reply(verdict)) => grading::json(&verdict)?,
            Err(Outcome::Failed(cause)) => {
                return Err(format!("the judge `{id}` gave no verdict: {cause}; `--fresh` asks again"));
            }
            Err(Outcome::Error(cause)) => return Err(format!("the judge `{id}` gave no answer: {cause}")),
            _ => return Err(format!("the judge `{id}` called a tool in place of a verdict")),
        };
        Ok(match verdict.get("pass") {
            Some(Value::Bool(true)) => Outcome::Passed,
            _ => Outcome::Failed(format!("the judge said {}", verdict.to_json())),
        })
    }
}

/// A run as its judge sees it: all that the user, the model and the tools said, with no summary in place of any of it.
fn transcript(messages: &[Message]) -> Vec<Message> {
    let is_said =
        |message: &&Message| message.role != Role::System && !message.is_summary() && !message.is_empty();
    let plain = |message: &Message| {
        let mut plain = message.clone();
        (plain.echoes, plain.cache_points) = (Vec::new(), Vec::new());
        plain
    };
    messages.iter().filter(is_said).map(plain).collect()
}
