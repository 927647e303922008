//! What a case says about a good answer: `expect`, `expect_calls`, `forbid_calls` and `judge`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::program::Program;
use prompt_core::program::types::Field;
use prompt_core::{Value, names, object};
use prompt_schema::{Id, Schema};

use super::exact::TypeUses;
use super::expect::{Expect, ExpectReader, Read, fault, is_text_choice};
use super::runs::{self, Run};
use crate::diagnostics::Problem;
use crate::formats::{Data, Reader};
use crate::reply::{ReplyType, Tool};

pub(super) const CALL_FORM: &str = "write it like `[{name: read_file, arguments: {path: a.rs}}]`";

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
    /// The calls that the model must not make.
    pub forbidden: Vec<ExpectedCall>,
    /// With it, stubs answer the model's calls until it replies.
    pub run: Option<Run>,
    /// The id of the prompt that judges the answer.
    pub judge: Option<String>,
    written: WrittenChecks,
}

/// The checks as they were written, so that they can be held to a baseline's types too.
#[derive(Clone, Debug, Default)]
struct WrittenChecks {
    reply: Option<Data>,
    calls: Option<Vec<Data>>,
    forbidden: Vec<Data>,
    stubs: Option<Vec<Data>>,
    max_rounds: usize,
    judge: Option<String>,
}

/// One item of `expect_calls` or `forbid_calls`, or the calls that a stub answers.
#[derive(Clone, Debug)]
pub struct ExpectedCall {
    /// The tool's name.
    pub name: String,
    /// What its arguments must be.
    pub arguments: Expect,
}

/// The types of the prompt that the examples are for.
pub(crate) struct Subject<'s> {
    pub variables: &'s [Field],
    /// The set's prompts that can be a judge. A case may give variables that only its judge has.
    pub judges: Vec<&'s Program>,
    reply: Schema,
    /// The tools on offer, with their arguments.
    tools: Vec<(&'s str, Schema)>,
    pub(super) type_uses: TypeUses,
    patterns: RefCell<HashMap<String, Arc<regex::Regex>>>,
}

impl<'s> Subject<'s> {
    pub fn new(
        program: &'s Program,
        reply: Option<&ReplyType>,
        tools: impl Iterator<Item = &'s Tool>,
    ) -> Self {
        // Nothing is known of the user's own type here, so any value may be expected of it.
        let shapes = |ty: &ReplyType| ty.shapes().unwrap_or_else(|| Schema::read(&Value::Bool(true)));
        Self {
            variables: &program.variables,
            judges: Vec::new(),
            type_uses: TypeUses::of(program),
            patterns: RefCell::default(),
            reply: reply.map_or_else(|| Schema::read(&object! { "type": "string" }), shapes),
            tools: tools.map(|tool| (tool.name.as_str(), shapes(&tool.params))).collect(),
        }
    }

    fn expectation(&self, schema: &Schema, data: &Data) -> Read<Expect> {
        ExpectReader { schema, patterns: &self.patterns }.root(data)
    }

    pub(super) fn call(&self, data: &Data) -> Read<ExpectedCall> {
        let Some(name) = data.get("name").and_then(Data::text) else {
            return fault(data, "this call has no `name`".to_owned(), CALL_FORM);
        };
        let Some((_, schema)) = self.tools.iter().find(|(tool, _)| *tool == name) else {
            let help = if self.tools.is_empty() {
                "list it under `tools` in the prompt's `request`".to_owned()
            } else {
                names::hint(name, self.tools.iter().map(|(tool, _)| *tool))
            };
            return fault(data, format!("the prompt offers no tool `{name}`"), help);
        };
        let arguments =
            data.get("arguments").map_or(Ok(Expect::anything()), |given| self.expectation(schema, given))?;
        Ok(ExpectedCall { name: name.to_owned(), arguments })
    }

    /// What `written` means for this prompt's types. A part that does not fit them is left out, and is one of `problems`.
    fn checks(&self, written: WrittenChecks, problems: &mut Vec<Problem>) -> Checks {
        fn good<T>(all: &[Data], read: impl Fn(&Data) -> Read<T>, problems: &mut Vec<Problem>) -> Vec<T> {
            all.iter().filter_map(|data| read(data).map_err(|problem| problems.push(*problem)).ok()).collect()
        }
        let run = |stubs| Run { stubs, max_rounds: written.max_rounds };
        Checks {
            reply: good(written.reply.as_slice(), |data| self.expectation(&self.reply, data), problems).pop(),
            calls: written.calls.as_ref().map(|all| good(all, |data| self.call(data), problems)),
            forbidden: good(&written.forbidden, |data| self.call(data), problems),
            run: written.stubs.as_ref().map(|all| run(good(all, |data| self.stub(data), problems))),
            judge: written.judge.clone(),
            written,
        }
    }

    /// The variable called `name` that the prompt lacks and a judge has. With an `id`, only that judge counts.
    pub(super) fn judges_variable(&self, id: Option<&str>, name: &str) -> Option<&'s Field> {
        let is_others = name == JUDGED || self.variables.iter().any(|field| field.name == name);
        let judges = self.judges.iter().filter(|judge| !is_others && id.is_none_or(|id| judge.id == id));
        judges.flat_map(|judge| &judge.variables).find(|field| field.name == name)
    }

    /// Why no answer to this prompt could be held to `checks`, which were written for another version of it.
    pub fn misfit(&self, checks: &Checks) -> Option<String> {
        let fields = checks.written.reply.iter().flat_map(Data::entries).map(|entry| entry.key.as_str());
        let fields: Vec<&str> = fields.filter(|key| !key.starts_with('$')).collect();
        if matches!(self.reply[prompt_schema::ROOT].kind, prompt_schema::Kind::Text) && !fields.is_empty() {
            return Some(format!(
                "the reply is text, and has no field {}",
                names::listed(fields.into_iter())
            ));
        }
        let mut problems = Vec::new();
        let own = self.checks(checks.written.clone(), &mut problems);
        match problems.into_iter().next().map_or(Ok(own), Err) {
            Err(problem) => Some(problem.message),
            Ok(own) if own.identity() == checks.identity() => None,
            Ok(_) if fields.is_empty() => Some("what it checks has another type there".to_owned()),
            Ok(_) => Some(format!(
                "one of the fields {} has another type there",
                names::listed(fields.into_iter())
            )),
        }
    }

    /// The keys of `written` as the reply's type spells them, and whether they name one of its fields.
    pub(super) fn path_in_reply<'w>(&self, written: impl Iterator<Item = &'w str>) -> (Vec<String>, bool) {
        let (mut shape, mut path): (Option<Id>, Vec<String>) = (Some(prompt_schema::ROOT), Vec::new());
        for key in written {
            let fields = match shape.map(|id| &self.reply[self.reply.present(id)].kind) {
                Some(prompt_schema::Kind::Struct(object)) => &object.fields[..],
                _ => &[],
            };
            let is_alike = |field: &&prompt_schema::Field| {
                names::is_same_in_any_case(&field.key, &key.replace(' ', "_"))
            };
            let field =
                fields.iter().find(|field| *field.key == *key).or_else(|| fields.iter().find(is_alike));
            path.push(field.map_or(key, |field| &field.key).to_owned());
            shape = field.map(|field| field.shape);
        }
        (path, shape.is_some())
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
        self.reply.is_none()
            && self.calls.is_none()
            && self.forbidden.is_empty()
            && self.run.is_none()
            && self.judge.is_none()
    }

    /// The most responses that the case takes, with its judge's.
    pub fn most_calls(&self) -> usize {
        self.run.as_ref().map_or(1, |run| run.max_rounds) + usize::from(self.judge.is_some())
    }

    /// A text that two cases share only if they check the same.
    pub fn identity(&self) -> String {
        let mut calls: Option<Vec<String>> =
            self.calls.as_ref().map(|all| all.iter().map(|call| format!("{call:?}")).collect());
        calls.iter_mut().for_each(|calls| calls.sort());
        format!("{:?} {calls:?} {:?} {:?} {:?}", self.reply, self.judge, self.forbidden, self.run)
    }

    pub(super) fn read(reader: &mut Reader<'_>, example: &Data, subject: &Subject<'_>) -> Self {
        let given = |key: &str| example.entries().iter().find(|entry| entry.key == key);
        for entry in ["expect_calls", "forbid_calls", "tools", "judge"]
            .into_iter()
            .filter_map(given)
            .filter(|entry| entry.value.is_null())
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
        let call_keys = ["name", "arguments"];
        let written = WrittenChecks {
            reply: given("expect").map(|entry| entry.value.clone()),
            calls: runs::listed(reader, example, "expect_calls", &call_keys),
            forbidden: runs::listed(reader, example, "forbid_calls", &call_keys).unwrap_or_default(),
            stubs: runs::listed(reader, example, "tools", &["name", "arguments", "output", "error"]),
            max_rounds: runs::max_rounds(reader, example),
            judge: reader.text_at(example, "judge").map(str::to_owned),
        };
        let mut problems = Vec::new();
        let checks = subject.checks(written, &mut problems);
        problems.into_iter().for_each(|problem| reader.report.add(problem));
        let expects_calls = checks.written.calls.as_ref().map(|calls| !calls.is_empty());
        match (given("expect"), given("expect_calls"), &checks.run) {
            (Some(entry), _, None) if expects_calls == Some(true) => reader.raise(
                entry.key_span,
                "an answer is a reply or calls, so this case can never pass",
                "remove `expect`, write `expect_calls: []`, or give `tools` so that the run goes on",
            ),
            (_, Some(entry), Some(_)) if expects_calls == Some(false) => reader.raise(
                entry.key_span,
                "with `tools`, other calls may happen too, so this checks nothing",
                "use `forbid_calls`, or `tools: []`",
            ),
            _ => {}
        }
        checks
    }
}
