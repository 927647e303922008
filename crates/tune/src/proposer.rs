//! Asks another model to rewrite the text.

use prompt_compiler::{Inputs, Memory, Options};
use prompt_core::{Message, Role, Value, object};
use prompt_eval::files::request_of;

use crate::candidate::Candidate;
use crate::reach::keeps_untested;
use crate::search::{Search, stopped};

const MOST_FAILURES: usize = 8;
/// The first answer, and one more after the compiler's errors.
const TRIES: usize = 2;

/// A new wording of `base`, for the failures that `scored` has had. It is `None` if there is no proposer, or no failure.
pub(crate) async fn rewrite(
    search: &mut Search<'_>,
    base: &Candidate,
    scored: &Candidate,
    generation: usize,
) -> Result<Option<Candidate>, String> {
    let failure = |(at, case): (usize, &&prompt_compiler::Example)| {
        let mark = scored.marks.get(&at)?;
        let failure = object! { "values": Value::map(case.values.clone()), "answer": &*mark.said, "fault": mark.cause.as_deref()? };
        Some(failure.to_json())
    };
    let failures: Vec<String> =
        search.cases.iter().enumerate().filter_map(failure).take(MOST_FAILURES).collect();
    if failures.is_empty() {
        return Ok(None);
    }
    propose(
        search,
        base,
        "Make a model that follows it give the right answer more often.",
        failures,
        generation + 1,
    )
    .await
}

/// A shorter wording of `base`, if there is a proposer.
pub(crate) async fn shorten(search: &mut Search<'_>, base: &Candidate) -> Result<Option<Candidate>, String> {
    propose(
        search,
        base,
        "Make it shorter, so that a model which follows it still answers the same.",
        Vec::new(),
        1,
    )
    .await
}

async fn propose(
    search: &mut Search<'_>,
    base: &Candidate,
    goal: &str,
    failures: Vec<String>,
    attempt: usize,
) -> Result<Option<Candidate>, String> {
    let Some(model) = search.proposer.filter(|_| search.cases_left() > TRIES) else { return Ok(None) };
    let (guard, head) = (search.guard, search.guard.head());
    let set = prompt_compiler::compile(
        &Memory::from_iter([("propose.md", include_str!("propose.md"))]),
        &Options::default(),
    );
    let prompt = set.prompts.first().ok_or("the proposer's prompt is missing")?;
    let values = [
        ("goal", Value::from(goal.to_owned())),
        ("head", head.to_owned().into()),
        ("template", base.source[head.len()..].to_owned().into()),
        ("failures", failures.into()),
        ("attempt", attempt.into()),
    ];
    let values = values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    let mut request =
        request_of(&set, prompt, &Inputs::example(prompt.program.body(Default::default()), &values))?
            .model(model);
    for _ in 0..TRIES {
        search.progress.spent += 1;
        let reply = search
            .session
            .ask(&guard.original.prompt.program.id, &mut request)
            .await
            .map_err(|cause| stopped("the proposer gave", &cause))?;
        let Some(reply) = reply else { return Ok(None) };
        let inside = reply.split_once("<template>").and_then(|(_, rest)| rest.rsplit_once("</template>"));
        let text = inside.map_or(&*reply, |(text, _)| text).trim();
        // A proposer may repeat the frontmatter, and the guard then sees whether it is the same.
        let head = if prompt_compiler::language::body_start(text) > 0 { "" } else { head };
        let is_tested =
            |new: Candidate| keeps_untested(guard, &base.source, &new.source, search.cases).map(|()| new);
        match guard.admit(format!("{head}{text}\n")).and_then(is_tested) {
            Ok(candidate) => return Ok(Some(candidate)),
            Err(problems) => request.push(Message::new(
                Role::User,
                format!("That cannot be used. Mend this, and answer again:\n\n{problems}"),
            )),
        }
    }
    Ok(None)
}
