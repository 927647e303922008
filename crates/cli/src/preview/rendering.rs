//! One prompt with the form's values: its messages, its bodies and its reply.

use std::ops::Range;

use prompt_compiler::{Inputs, Probe, ProbeKind, Prompt, Tokenizer, Values, join_path};
use prompt_core::eval::bind::Extra;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::Program;
use prompt_core::{Message, Role, Value, object};
use prompt_reply::untyped::json_parser;
use prompt_runtime::reply::{Dropped, Stop};

use super::form::values;
use super::text;
use super::watch::{Good, Watched};

use crate::output::Outcome;

type Json = Value<'static>;

/// The position of the variant under `key`.
pub fn chosen(asked: &Json, key: &str, prompt: &Prompt) -> usize {
    let position = if let Some(Value::Int(at)) = asked.get(key) { usize::try_from(*at).ok() } else { None };
    position.filter(|at| *at < prompt.variants.len()).unwrap_or(0)
}

pub fn inputs(program: &Program, variant: usize, values: &Values) -> Outcome<Inputs> {
    let body = program.bodies.get(variant).ok_or("the prompt has errors there")?;
    // The prompt at `HEAD` may lack some of today's variables.
    Ok(Inputs { extra: Extra::Ignore, ..Inputs::example(body, values) })
}

/// How much of each message is in the cacheable prefix. That ends at the last cache point, or else after
/// the `fixed` bytes that start the whole text.
fn cached_lengths(messages: &[Message], fixed: usize) -> Vec<usize> {
    let (mut starts, mut next, mut prefix) = (Vec::new(), 0, fixed);
    for message in messages {
        starts.push(next);
        prefix = message.cache_points.last().map_or(prefix, |point| next + point);
        next += message.content.len() + SEPARATOR.len();
    }
    let cached = |(message, start): (&Message, usize)| {
        let length = prefix.saturating_sub(start).min(message.content.len());
        if message.content.is_char_boundary(length) { length } else { 0 }
    };
    messages.iter().zip(starts).map(cached).collect()
}

pub fn messages(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let good = watched.good(text(asked, "id"))?;
    let (prompt, variant) = (good.prompt, chosen(asked, "variant", good.prompt));
    let given = values(asked, &prompt_compiler::form_fields(&prompt.program))?;
    let given = inputs(&prompt.program, variant, &given)?;
    let plain = given.conversation(&prompt.program)?;
    // The text shown is always the prompt's own. Should tracing give another, it goes unmarked.
    let traced = prompt
        .traced
        .as_ref()
        .and_then(|traced| Some((given.conversation(&traced.program).ok()?, &traced.probes)));
    let traced = traced.filter(|(conversation, _)| conversation.messages == plain.messages);
    let tokenizer = Tokenizer::new(&good.set.compiled.tokenizer).ok_or("unknown tokenizer")?;
    // A request that cannot be made here says why on its own tab.
    let history = history(asked)?;
    let history_at = plain.history.unwrap_or_else(|| plain.usual_history());
    let mut budgeted = prompt.settings.max_input_tokens.and_then(|_| request(watched, asked).ok());
    let (dropped, overflow) = match budgeted.as_mut().map(|request| request.fit()) {
        Some(Err(cause)) => (Dropped::default(), Some(cause.to_string())),
        fitted => (fitted.and_then(Result::ok).unwrap_or_default(), None),
    };
    let fixed = prompt.program.static_prefix(&prompt.program.bodies[variant]);
    let (mut shown, mut prefix_tokens) = (Vec::new(), 0);
    for (index, (message, cached)) in
        plain.messages.iter().zip(cached_lengths(&plain.messages, fixed.len())).enumerate()
    {
        prefix_tokens += tokenizer.count(&message.content[..cached]);
        let probes = traced.iter().flat_map(|(conversation, probes)| {
            conversation
                .probes
                .iter()
                .filter(|each| each.message == index)
                .map(|each| (each.offset, &probes[each.probe]))
        });
        let pieces: Vec<(usize, &Probe)> =
            probes.filter(|(_, probe)| matches!(probe.kind, ProbeKind::Text | ProbeKind::Value)).collect();
        let in_request = if index < history_at { index } else { index + history.len() };
        let places = dropped.places.iter().filter(|place| place.message == in_request);
        let dropped: Vec<Range<usize>> = places.map(|place| place.text.clone()).collect();
        shown.push(object! {
            "role": message.role.as_str(),
            "tokens": tokenizer.count(&message.content),
            "pieces": cut(&good, message, &pieces, cached, &dropped),
        });
    }
    let mut gone = dropped.history.iter().peekable();
    let earlier = history.iter().map(|message| {
        let calls = message.tool_calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
        let lines: Vec<String> = [message.content.clone()].into_iter().chain(calls).filter(|line| !line.is_empty()).collect();
        let text = lines.join("\n");
        object! {
            "role": format!("{} (history)", message.role),
            "tokens": tokenizer.count(&text),
            "pieces": [object! { "kind": "value", "text": text, "isDropped": gone.next_if_eq(&message).is_some() }],
        }
    });
    shown.splice(history_at..history_at, earlier.collect::<Vec<Json>>());
    let budget =
        prompt.settings.max_input_tokens.zip(budgeted.and_then(|request| request.input_tokens().ok()));
    let budget = budget.map(|(most, used)| object! { "most": most, "used": used, "blocks": dropped.blocks.len(), "messages": dropped.history.len() });
    Ok(object! {
        "messages": shown,
        "history": plain.history.filter(|_| history.is_empty()),
        "prefixTokens": prefix_tokens,
        "hasCachePoint": plain.messages.iter().any(|message| !message.cache_points.is_empty()),
        "tokenizer": &*good.set.compiled.tokenizer,
        "budget": budget,
        "overflow": overflow,
    })
}

/// The history of the example that the form was filled from. The page holds it as JSON text, and does not read it.
pub fn history(asked: &Json) -> Outcome<Vec<Message>> {
    let json = Some(text(asked, "history")).filter(|json| !json.is_empty());
    Ok(json.map_or(Ok(Vec::new()), serde_json::from_str)?)
}

/// The message's text, cut wherever its source changes, and at each line of the template's own.
fn cut(
    good: &Good<'_>,
    message: &prompt_core::Message,
    probes: &[(usize, &Probe)],
    cached: usize,
    dropped: &[Range<usize>],
) -> Json {
    let content = &message.content;
    let marks = message.media.iter().map(|each| each.offset).chain(message.cache_points.iter().copied());
    let mut cuts: Vec<usize> = probes
        .iter()
        .map(|(offset, _)| *offset)
        .chain(marks)
        .chain(dropped.iter().flat_map(|range| [range.start, range.end]))
        .chain([0, cached, content.len()])
        .filter(|at| content.is_char_boundary(*at))
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut pieces = Vec::new();
    for (at, &start) in cuts.iter().enumerate() {
        pieces.extend(
            message.cache_points.contains(&start).then(|| object! { "kind": "mark", "text": "cache point" }),
        );
        pieces.extend(
            message
                .media
                .iter()
                .filter(|each| each.offset == start)
                .map(|each| object! { "kind": "mark", "text": format!("{:?}", each.media) }),
        );
        let Some(text) = cuts.get(at + 1).map(|end| &content[start..*end]) else { break };
        let probe =
            probes[..probes.partition_point(|(offset, _)| *offset <= start)].last().map(|(_, probe)| *probe);
        let is_value = probe.is_some_and(|probe| probe.kind == ProbeKind::Value);
        let is_dropped = dropped.iter().any(|range| range.contains(&start));
        let mut place = probe.and_then(|probe| Source::of(good, probe));
        for part in text.split_inclusive(|c| c == '\n' && !is_value) {
            let source = place.as_mut().map(|place| place.next(if is_value { "" } else { part }));
            pieces.push(object! { "kind": if is_value { "value" } else { "text" }, "text": part, "isCached": start < cached, "isDropped": is_dropped, "source": source });
        }
    }
    pieces.into()
}

/// A place in a file that moves on as the text from there is found.
struct Source<'s> {
    file: String,
    text: &'s str,
    at: usize,
    end: usize,
    line: usize,
}

impl<'s> Source<'s> {
    fn of(good: &Good<'s>, probe: &Probe) -> Option<Self> {
        let (text, range) = (good.set.text(&probe.region.file)?, &probe.region.range);
        let line = text.get(..range.start)?.matches('\n').count() + 1;
        Some(Self {
            file: join_path(&good.set.base, &probe.region.file),
            text,
            at: range.start,
            end: range.end,
            line,
        })
    }

    /// The line that `part` is written in.
    fn next(&mut self, part: &str) -> Json {
        let found = self.text.get(self.at..self.end).and_then(|rest| rest.find(part));
        let start = self.at + found.unwrap_or(0);
        self.line += self.text[self.at..start].matches('\n').count();
        let (from, line) = (self.text[..start].rfind('\n').map_or(0, |at| at + 1), self.line);
        // A filter has changed what is not found, but has mostly kept its line ends.
        let to_line_end =
            || self.text.get(start..self.end)?.find('\n').filter(|_| part.ends_with('\n')).map(|at| at + 1);
        self.at = start + found.map(|_| part.len()).or_else(to_line_end).unwrap_or(0);
        self.line += self.text[start..self.at].matches('\n').count();
        let written: String = self.text[from..].chars().take_while(|c| *c != '\n').take(200).collect();
        object! { "place": format!("{}:{line}", self.file), "line": written }
    }
}

pub fn request(watched: &Watched, asked: &Json) -> Outcome<crate::reply::Printed> {
    Ok(request_without_history(watched, asked)?.history(history(asked)?))
}

pub fn request_without_history(watched: &Watched, asked: &Json) -> Outcome<crate::reply::Printed> {
    let Good { set, prompt, .. } = watched.good(text(asked, "id"))?;
    let given = values(asked, &prompt_compiler::form_fields(&prompt.program))?;
    let inputs = inputs(&prompt.program, chosen(asked, "variant", prompt), &given)?;
    Ok(prompt_eval::files::request_of(&set.compiled, prompt, &inputs)?)
}

pub fn body(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let (prompt, api, mut request) =
        (watched.good(text(asked, "id"))?.prompt, text(asked, "api").parse()?, request(watched, asked)?);
    // These may be set in Rust, so their absence here is no fault.
    let limits = prompt_provider::limits(api);
    let mut stand_ins: Vec<&str> = Vec::new();
    if prompt.settings.model.is_none() && limits.needs_model_in_body {
        request = request.model("MODEL");
        stand_ins.push("model");
    }
    if prompt.settings.max_tokens.is_none() && limits.needs_max_tokens {
        request = request.max_tokens(1024);
        stand_ins.push("max_tokens");
    }
    let lacks_turn =
        request.messages().iter().all(|message| message.role == Role::System || message.is_empty());
    if lacks_turn {
        request.push(Message::new(Role::User, "(the user's message)"));
    }
    let body = Value::from_json(&request.body(api)?)?.to_indented_json(2);
    Ok(object! { "body": body, "standIns": stand_ins, "lacksTurn": lacks_turn })
}

pub fn parse(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let stop = match text(asked, "stop") {
        "finished" => Stop::Finished,
        "cut-off" => Stop::CutOff,
        _ => Stop::Unknown,
    };
    parsed(watched, asked, stop)
}

/// The pasted reply's value and repairs, had the model stopped for this reason.
pub fn parsed(watched: &Watched, asked: &Json, stop: Stop) -> Outcome<Json> {
    let ty = watched.good(text(asked, "id"))?.prompt.reply.as_ref().ok_or("this prompt has no reply type")?;
    let mut parser = json_parser(prompt_eval::files::schema_of(ty)?);
    parser.push(text(asked, "reply"));
    let parsed = parser.finish_with_repairs(stop)?;
    Ok(
        object! { "value": parsed.value, "repairs": parsed.repairs.iter().map(ToString::to_string).collect::<Json>() },
    )
}
