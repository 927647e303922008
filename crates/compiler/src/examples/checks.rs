//! What a case says about a good answer: `expect`, `expect_calls` and `judge`.

use prompt_core::program::types::Field;
use prompt_core::{Value, names, object};
use prompt_schema::Schema;

use super::expect::{Expect, ExpectReader, is_text_choice};
use crate::formats::{Data, Kind, Reader};
use crate::reply::{ReplyType, Tool};

/// The variable in which a judge gets the answer.
pub const JUDGED: &str = "output";

/// What an answer must meet. All of it must hold.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checks {
    /// What the reply must be.
    pub reply: Option<Expect>,
    /// The calls that the model must make, in any order.
    pub calls: Option<Vec<ExpectedCall>>,
    /// The id of the prompt that judges the answer.
    pub judge: Option<String>,
}

/// One item of `expect_calls`.
#[derive(Clone, Debug)]
pub struct ExpectedCall {
    name: String,
    arguments: Expect,
}

/// The types of the prompt that the examples are for.
pub(crate) struct Subject<'s> {
    pub variables: &'s [Field],
    reply: Schema,
    /// The tools on offer, with their arguments.
    tools: Vec<(&'s str, Schema)>,
}

impl<'s> Subject<'s> {
    pub fn new(
        variables: &'s [Field],
        reply: Option<&ReplyType>,
        tools: impl Iterator<Item = &'s Tool>,
    ) -> Self {
        // Nothing is known of the user's own type here, so any value may be expected of it.
        let shapes = |ty: &ReplyType| ty.shapes().unwrap_or_else(|| Schema::read(&Value::Bool(true)));
        Self {
            variables,
            reply: reply.map_or_else(|| Schema::read(&object! { "type": "string" }), shapes),
            tools: tools.map(|tool| (tool.name.as_str(), shapes(&tool.params))).collect(),
        }
    }

    /// `Some` if the part of the reply at `path` is text. A cell for it is then text too, whatever it looks like.
    pub(super) fn text_at(&self, path: &[String]) -> Option<Text> {
        use prompt_schema::Kind;
        let kind = |id| &self.reply[self.reply.present(id)].kind;
        let step = |(id, _), key: &String| match kind(id) {
            Kind::Struct(object) => object
                .fields
                .iter()
                .find(|field| *field.key == **key)
                .map(|field| (field.shape, field.is_required)),
            Kind::Map(value) => Some((*value, false)),
            _ => None,
        };
        let (id, is_required) = path.iter().try_fold((prompt_schema::ROOT, true), step)?;
        let is_text = matches!(kind(id), Kind::Text) || is_text_choice(kind(id));
        is_text.then(|| {
            if is_required && self.reply.present(id) == id { Text::Required } else { Text::Optional }
        })
    }
}

pub(super) enum Text {
    Required,
    Optional,
}

impl Checks {
    /// Whether there is nothing to check, so that the example is no case.
    pub fn is_empty(&self) -> bool {
        self.reply.is_none() && self.calls.is_none() && self.judge.is_none()
    }

    pub(super) fn read(reader: &mut Reader<'_>, example: &Data, subject: &Subject<'_>) -> Self {
        let given = |key: &str| example.entries().iter().find(|entry| entry.key == key);
        for entry in
            ["expect_calls", "judge"].into_iter().filter_map(given).filter(|entry| entry.value.is_null())
        {
            reader.raise(
                entry.key_span,
                format!("`{}` is empty", entry.key),
                "give it a value, or remove it; `expect_calls: []` means no calls",
            );
        }
        if let Some(entry) =
            given("expect").filter(|entry| entry.value.is_map() && entry.value.entries().is_empty())
        {
            reader.raise(
                entry.key_span,
                "`expect` names no field, so any reply would pass",
                "name a field, or remove it",
            );
        }
        let checks = Self {
            reply: given("expect").and_then(|entry| ExpectReader(&subject.reply).root(reader, &entry.value)),
            calls: example.get("expect_calls").map(|list| calls(reader, list, subject)),
            judge: reader.text_at(example, "judge").map(str::to_owned),
        };
        if let Some(entry) =
            given("expect").filter(|_| checks.calls.as_ref().is_some_and(|calls| !calls.is_empty()))
        {
            reader.raise(
                entry.key_span,
                "an answer is a reply or calls, so this case can never pass",
                "remove `expect`, or write `expect_calls: []`",
            );
        }
        checks
    }

    /// Why `reply` is wrong, if it is.
    pub fn fault_in_reply(&self, reply: &Value<'_>) -> Option<String> {
        match self.calls.as_deref() {
            Some([call, ..]) => Some(format!("it replied, and did not call `{}`", call.name)),
            _ => self.reply.as_ref()?.fault("the reply", reply),
        }
    }

    /// Why the calls that were `made`, each a name and its arguments, are wrong, if they are.
    pub fn fault_in_calls(&self, made: &[(&str, Value<'_>)]) -> Option<String> {
        let called = || format!("it called {}", names::listed(made.iter().map(|(name, _)| *name)));
        if self.reply.is_some() {
            return Some(format!("{}, and did not reply", called()));
        }
        let wanted = self.calls.as_ref()?;
        if wanted.len() != made.len() {
            return Some(format!("{}, which is {} calls and not {}", called(), made.len(), wanted.len()));
        }
        let fault = |wanted: &ExpectedCall, (name, arguments): &(&str, Value<'_>)| {
            if *name == wanted.name {
                wanted.arguments.fault("the arguments", arguments)
            } else {
                Some(format!("{}, and not `{}`", called(), wanted.name))
            }
        };
        let fits: Vec<Vec<bool>> = wanted
            .iter()
            .map(|wanted| made.iter().map(|call| fault(wanted, call).is_none()).collect())
            .collect();
        let mut owners = vec![None; made.len()];
        let unmet =
            (0..wanted.len()).find(|at| !assign(*at, &fits, &mut owners, &mut vec![false; made.len()]))?;
        let spare = made.iter().zip(&owners).filter(|(_, owner)| owner.is_none()).map(|(call, _)| call);
        let nearest = spare.min_by_key(|(name, _)| *name != wanted[unmet].name);
        Some(nearest.and_then(|call| fault(&wanted[unmet], call)).unwrap_or_else(called))
    }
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

fn calls(reader: &mut Reader<'_>, list: &Data, subject: &Subject<'_>) -> Vec<ExpectedCall> {
    let form = "write it like `[{name: read_file, arguments: {path: a.rs}}]`";
    if !matches!(list.kind, Kind::List(_)) {
        reader.raise(list.span, "`expect_calls` must be a list", form);
    }
    let call = |data: &Data| {
        reader.only_keys(data, &["name", "arguments"], "key");
        let Some(name) = data.get("name").and_then(Data::text) else {
            reader.raise(data.span, "this call has no `name`", form);
            return None;
        };
        let Some((_, schema)) = subject.tools.iter().find(|(tool, _)| *tool == name) else {
            let offered = subject.tools.iter().map(|(tool, _)| *tool);
            let help = if subject.tools.is_empty() {
                "list it under `tools` in the prompt's `request`".to_owned()
            } else {
                names::hint(name, offered)
            };
            reader.raise(data.span, format!("the prompt offers no tool `{name}`"), help);
            return None;
        };
        let arguments = data
            .get("arguments")
            .map_or(Some(Expect::anything()), |given| ExpectReader(schema).root(reader, given))?;
        Some(ExpectedCall { name: name.to_owned(), arguments })
    };
    list.items().iter().filter_map(call).collect()
}
