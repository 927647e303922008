//! Holds an answer to what its case expects.

use prompt_call::{AnyCall, Called, PrintedRequest};
use prompt_client::Answer;
use prompt_compiler::{Checks, ExpectedCall};
use prompt_core::{Value, names, object};
use prompt_reply::NoTools;

/// A model's answer, as the checks see it.
pub(super) struct Said {
    /// `None` if the model called tools.
    pub reply: Option<Value<'static>>,
    pub calls: Vec<MadeCall>,
    /// The reply or the calls, as a judge is given them.
    pub output: String,
}

#[derive(Clone)]
pub(super) struct MadeCall {
    pub name: String,
    pub arguments: Value<'static>,
}

impl Said {
    pub fn of(answer: &Answer<String, AnyCall<NoTools>>, request: &PrintedRequest) -> Result<Self, String> {
        match answer {
            Answer::Reply(text) => {
                let reply =
                    if request.data().has_reply_type() { json(text)? } else { text.trim().to_owned().into() };
                Ok(Self { reply: Some(reply), calls: Vec::new(), output: text.clone() })
            }
            Answer::Calls(calls) => {
                let calls: Vec<MadeCall> = calls.iter().map(MadeCall::of).collect();
                let listed = calls
                    .iter()
                    .map(|call| object! { "name": &*call.name, "arguments": call.arguments.clone() });
                Ok(Self { reply: None, output: listed.collect::<Value<'_>>().to_json(), calls })
            }
        }
    }
}

impl MadeCall {
    pub fn of(called: &Called<AnyCall<NoTools>>) -> Self {
        match &called.tool {
            AnyCall::Runtime { name, arguments } => {
                Self { name: name.clone(), arguments: Value::from(arguments).into_static() }
            }
            AnyCall::Typed(never) => match *never {},
        }
    }

    pub fn meets(&self, wanted: &ExpectedCall) -> bool {
        self.name == wanted.name && wanted.arguments.fault("", &self.arguments).is_none()
    }
}

impl std::fmt::Display for MadeCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` with {}", self.name, self.arguments.to_json())
    }
}

pub(super) fn json(text: &str) -> Result<Value<'static>, String> {
    Value::from_json(text).map_err(|cause| cause.to_string())
}

/// Why `said` does not pass `checks`, if it does not. The judge is not asked here.
pub(super) fn fault(checks: &Checks, said: &Said) -> Option<String> {
    match (&said.reply, checks.calls.as_deref()) {
        (Some(_), Some([call, ..])) => Some(format!("it replied, and did not call `{}`", call.name)),
        (Some(reply), _) => checks.reply.as_ref()?.fault("the reply", reply),
        (None, _) if checks.reply.is_some() => Some(format!("{}, and did not reply", called(&said.calls))),
        (None, Some(wanted)) if wanted.len() != said.calls.len() => Some(format!(
            "{}, which is {} calls and not {}",
            called(&said.calls),
            said.calls.len(),
            wanted.len()
        )),
        (None, wanted) => missing_call(wanted?, &said.calls),
    }
}

/// The same for a run in which the model `made` these calls, and then `said` its reply. It may make other calls too.
pub(super) fn fault_in_run(checks: &Checks, made: &[MadeCall], said: &Said) -> Option<String> {
    let in_calls = checks.calls.as_ref().and_then(|wanted| missing_call(wanted, made));
    in_calls.or_else(|| checks.reply.as_ref()?.fault("the reply", said.reply.as_ref()?))
}

fn called(made: &[MadeCall]) -> String {
    if made.is_empty() {
        return "it called nothing".to_owned();
    }
    format!("it called {}", names::listed(made.iter().map(|call| call.name.as_str())))
}

/// Why the calls that were `made` do not hold a call of its own for each of `wanted`, if they do not.
fn missing_call(wanted: &[ExpectedCall], made: &[MadeCall]) -> Option<String> {
    let fits: Vec<Vec<bool>> =
        wanted.iter().map(|wanted| made.iter().map(|call| call.meets(wanted)).collect()).collect();
    let mut owners = vec![None; made.len()];
    let unmet =
        (0..wanted.len()).find(|at| !assign(*at, &fits, &mut owners, &mut vec![false; made.len()]))?;
    let unmet = &wanted[unmet];
    let mut spare = made.iter().zip(&owners).filter(|(_, owner)| owner.is_none()).map(|(call, _)| call);
    let nearest = spare.find(|call| call.name == unmet.name);
    let in_arguments = nearest.and_then(|call| unmet.arguments.fault("the arguments", &call.arguments));
    let another = if made.iter().any(|call| call.name == unmet.name) { "another " } else { "" };
    Some(in_arguments.unwrap_or_else(|| format!("{}, and not {another}`{}`", called(made), unmet.name)))
}

/// Finds a call for the expectation `wanted`. One call may fit several expectations, so an earlier expectation
/// gives up its call if it can find another. This is the usual augmenting path of a bipartite matching.
fn assign(wanted: usize, fits: &[Vec<bool>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    for call in (0..owners.len()).filter(|call| fits[wanted][*call]) {
        if !std::mem::replace(&mut tried[call], true)
            && owners[call].is_none_or(|owner| assign(owner, fits, owners, tried))
        {
            owners[call] = Some(wanted);
            return true;
        }
    }
    false
}
