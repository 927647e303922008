//! Writes cases into a template as worked examples.

use prompt_compiler::{Example, ReplyType, language};
use prompt_core::{Message, Role, Value};
use prompt_eval::files::Side;
use prompt_reply::Stop;
use prompt_reply::untyped::{Compiled, json_parser, reply_in};
use prompt_schema::{Kind, ROOT};

use crate::candidate::{Candidate, Guard};
use crate::search::Mark;

/// A case whose whole answer is known.
#[derive(Clone)]
pub(crate) struct Worked<'s> {
    /// Its position among the search's cases.
    pub at: usize,
    pub case: &'s Example,
    answer: String,
    /// The values that its answer gives to the reply's enums and flags.
    pub labels: Vec<String>,
}

impl<'s> Worked<'s> {
    /// The answer comes from the case's `expect`, or else from a reply that `passed`.
    pub fn of(side: &Side<'_>, at: usize, case: &'s Example, passed: Option<&Mark>) -> Option<Self> {
        let checks = &case.checks;
        // A pair of messages cannot show a history or a call.
        let may_call = !side.prompt.settings.tools.is_empty() && checks.reply.is_none();
        if !case.history.is_empty() || checks.run.is_some() || may_call {
            return None;
        }
        let expected = checks.reply.as_ref().and_then(prompt_compiler::Expect::exact);
        let said = passed.map(|mark| reply_in(&mark.said).trim().to_owned());
        let Some(json) = side.prompt.reply.as_ref().and_then(ReplyType::json) else {
            let answer = expected.and_then(|text| text.as_str().map(str::to_owned)).or(said)?;
            return Some(Self { at, case, answer, labels: Vec::new() });
        };
        let compiled = Compiled::new(json);
        let whole = |text: String| {
            Value::from_json(&json_parser(compiled.clone()).parse(&text, Stop::Finished).ok()?).ok()
        };
        let answer = expected.and_then(|value| whole(value.to_json())).or_else(|| whole(said?))?;
        let is_label = |shape| {
            matches!(compiled.schema[compiled.schema.present(shape)].kind, Kind::Choice(_) | Kind::Bool)
        };
        let labels = match &compiled.schema[ROOT].kind {
            Kind::Struct(object) => {
                let fields = object.fields.iter().filter(|field| is_label(field.shape));
                fields
                    .filter_map(|field| Some(format!("{} {}", field.key, answer.get(&field.key)?.to_json())))
                    .collect()
            }
            _ => Vec::from_iter(is_label(ROOT).then(|| answer.to_json())),
        };
        Some(Self { at, case, answer: answer.to_json(), labels })
    }
}

/// `base` with `examples` before its history and its question, or `None` if they cannot be written there exactly.
///
/// An example's question is what `base` renders for its case, so untrusted values are escaped as the prompt escapes
/// them. The result is rendered to be sure: it must be the messages of `base`, with these pairs and nothing else added.
pub(crate) fn with_examples(
    guard: &Guard<'_>,
    base: &Candidate,
    examples: &[Worked<'_>],
) -> Option<Candidate> {
    let side = guard.side(base);
    let Some(probe) = examples.first() else { return guard.admit(base.source.clone()).ok() };
    let plain = side.messages(probe.case)?;
    let asked = plain.iter().rposition(|message| message.role == Role::User)?;
    let mut pairs: Vec<Message> = Vec::new();
    for example in examples {
        let messages = side.messages(example.case)?;
        // An example cannot show a value that is printed outside the question.
        let is_same_frame = messages.len() == plain.len()
            && (0..plain.len()).all(|at| at == asked || messages[at] == plain[at]);
        let question = messages.get(asked).filter(|question| is_same_frame && question.media.is_empty())?;
        pairs.extend([
            Message::new(Role::User, &question.content),
            Message::new(Role::Assistant, &example.answer),
        ]);
    }
    let written: String = pairs
        .iter()
        .map(|each| {
            format!("{{% message \"{}\" %}}{}{{% endmessage %}}\n", each.role, literal(&each.content))
        })
        .collect();
    let is_exact = |candidate: &Candidate| {
        let Some(mut messages) = guard.side(candidate).messages(probe.case) else { return false };
        let start = messages.windows(pairs.len()).position(|window| window == pairs);
        start.is_some_and(|start| {
            start <= asked && messages.drain(start..start + pairs.len()).count() > 0 && messages == plain
        })
    };
    layouts(&guard.file, &base.source, &written)
        .into_iter()
        .filter_map(|source| guard.admit(source).ok())
        .find(is_exact)
}

/// The ways to put `written` into `source`, the best first.
fn layouts(file: &str, source: &str, written: &str) -> Vec<String> {
    let body = language::body_start(source);
    let starts = source[body..].match_indices("{%").map(|(at, _)| body + at);
    let tags: Vec<(usize, &str)> = starts
        .filter_map(|at| {
            Some((at, &source[language::tag_at(file, source, at).filter(|tag| tag.start == at)?]))
        })
        .collect();
    let word = |tag: &str| {
        tag.trim_start_matches(['{', '%', '-', '+', '~'])
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    if tags.iter().all(|(_, tag)| word(tag) != "message") {
        let (head, text) = source.split_at(body);
        return vec![format!(
            "{head}{written}{{% message \"user\" %}}\n{}\n{{% endmessage %}}\n",
            text.trim()
        )];
    }
    let history = tags.iter().find(|(_, tag)| word(tag) == "history").map_or(source.len(), |(at, _)| *at);
    // The question may stand inside a block, so each tag before it is a place to try.
    let question = tags
        .iter()
        .rfind(|(_, tag)| word(tag) == "message" && tag.contains("user"))
        .map_or(source.len(), |(at, _)| *at);
    let places = tags.iter().rev().map(|(at, _)| *at).filter(|at| *at <= history.min(question));
    places.take(8).map(|at| [&source[..at], written, &source[at..]].concat()).collect()
}

/// Template source that prints exactly `text`, in the plainest way that can.
fn literal(text: &str) -> String {
    let keeps_its_spaces = text.trim() == text && !text.contains('\r');
    let is_like_a_tag =
        text.match_indices('{').any(|(at, _)| !text[at + 1..].starts_with('"')) || text.contains("\\{");
    if keeps_its_spaces && !is_like_a_tag {
        text.to_owned()
    } else if keeps_its_spaces && !text.contains("endraw") {
        format!("{{% raw %}}{text}{{% endraw %}}")
    } else {
        format!("{{{{ {} }}}}", Value::from(text).to_json())
    }
}
