//! The one loop that runs a case: it asks, lets the stubs answer any calls, and asks again.

use prompt_call::PrintedRequest;
use prompt_client::Answer;
use prompt_compiler::Checks;
use prompt_core::Message;

use super::grading::{self, MadeCall, Said};
use crate::Outcome;
use crate::recorder::Recorder;

/// Runs `request` until the model replies, and holds all that it said to `checks`. Without stubs, that is one round.
///
/// It gives the last answer if the checks pass. `request` then has the whole run.
pub(super) async fn checked(
    request: &mut PrintedRequest,
    checks: &Checks,
    recorder: &Recorder,
) -> Result<Said, Outcome> {
    let mut made: Vec<MadeCall> = Vec::new();
    let most = checks.run.as_ref().map_or(1, |run| run.max_rounds);
    for _ in 0..most {
        let answer = recorder.ask(request).await?;
        let said = Said::of(&answer, request).map_err(Outcome::Error)?;
        if let Some(call) =
            said.calls.iter().find(|call| checks.forbidden.iter().any(|forbidden| call.meets(forbidden)))
        {
            return Err(Outcome::Failed(format!("it called {call}, which is forbidden")));
        }
        let (Some(run), Answer::Calls(calls)) = (&checks.run, &answer) else {
            let fault = if checks.run.is_some() {
                grading::fault_in_run(checks, &made, &said)
            } else {
                grading::fault(checks, &said)
            };
            return fault.map_or(Ok(said), |fault| Err(Outcome::Failed(fault)));
        };
        for (called, call) in calls.iter().zip(&said.calls) {
            let stub = run.stubs.iter().find(|stub| call.meets(&stub.call));
            request.push(
                match &stub
                    .ok_or_else(|| Outcome::Failed(format!("it called {call}, which no stub answers")))?
                    .result
                {
                    Ok(output) => Message::tool_output(&called.call, output),
                    Err(cause) => Message::tool_error(&called.call, cause),
                },
            );
        }
        made.extend(said.calls);
    }
    Err(Outcome::Failed(format!("it had not replied after `max_rounds`, which is {most}")))
}
