//! Made-up values, from a prompt's types and from what it asks of the user's own.

use prompt_core::program::Program;
use prompt_core::program::own::{OwnOp, View, Want};
use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, limits};

use crate::usage::{ITEM, ROOT, Usage};

/// Lists inside lists double at each level, so past this depth they have one item.
const DEEPEST_PAIR: usize = 3;

struct Sampler<'p> {
    usage: Usage<'p>,
}

/// What a value is made up for.
#[derive(Clone, Copy)]
struct Slot<'s> {
    name: &'s str,
    /// Its position in its list, from 1, or else 0.
    number: usize,
    /// Its part of the usage.
    part: Option<usize>,
    depth: usize,
}

/// A value for each variable of `program` that has no default. An optional one is present.
pub fn sample(program: &Program) -> Vec<(String, Value<'static>)> {
    Sampler { usage: Usage::of(program) }
        .fields(&program.variables, Slot { name: "", number: 0, part: Some(ROOT), depth: 0 })
}

impl Slot<'_> {
    fn text(self) -> Value<'static> {
        let words = self.name.replace('_', " ");
        if self.number == 0 { format!("sample {words}") } else { format!("sample {words} {}", self.number) }
            .into()
    }

    fn number(self) -> Value<'static> {
        if self.number == 0 { 3 } else { self.number }.into()
    }

    fn items(self, part: Option<usize>) -> impl Iterator<Item = Self> {
        (1..=if self.depth < DEEPEST_PAIR { 2 } else { 1 }).map(move |number| Self {
            number,
            part,
            depth: self.depth + 1,
            ..self
        })
    }
}

impl Sampler<'_> {
    fn next(&self, part: Option<usize>, key: &str) -> Option<usize> {
        self.usage.next(part?, key)
    }

    fn fields(&self, fields: &[Field], slot: Slot<'_>) -> Vec<(String, Value<'static>)> {
        let value = |field: &Field| {
            self.value(&field.ty, Slot { name: &field.name, part: self.next(slot.part, &field.name), ..slot })
        };
        fields
            .iter()
            .filter(|field| field.default.is_none())
            .map(|field| (field.name.clone(), value(field)))
            .collect()
    }

    fn value(&self, ty: &Type, slot: Slot<'_>) -> Value<'static> {
        let items = || slot.items(self.next(slot.part, ITEM));
        match ty {
            Type::Str | Type::Untrusted | Type::String | Type::Display => slot.text(),
            Type::Bool => true.into(),
            Type::Int(_) => slot.number(),
            Type::F32 | Type::F64 => 0.5.into(),
            Type::Enum(named) => named.values.first().cloned().into(),
            Type::Optional(inner) => self.value(inner, slot),
            Type::List(item) | Type::Vec(item) => items().map(|slot| self.value(item, slot)).collect(),
            Type::Map(item) => {
                Value::map(items().map(|slot| (format!("key{}", slot.number), self.value(item, slot))))
            }
            Type::Struct(named) => Value::map(self.fields(&named.fields, slot)),
            Type::Own(_) if ty.is_media() => "https://example.com/sample.png".into(),
            Type::Own(_) => self.own(slot),
        }
    }

    /// The JSON that serde might write for a value that answers all that is asked of it.
    fn own(&self, slot: Slot<'_>) -> Value<'static> {
        let steps = slot
            .part
            .filter(|_| slot.depth < limits::NESTING)
            .map_or(&[][..], |part| &self.usage.parts[part].steps);
        let asked: Vec<(&OwnOp, Option<usize>)> =
            steps.iter().filter_map(|step| Some((&step.access?.op, Some(step.to)))).collect();
        let member = |name: &str, part: Option<usize>| {
            let own_name = if name.parse::<usize>().is_ok() { slot.name } else { name };
            (name.to_owned(), self.own(Slot { name: own_name, part, depth: slot.depth + 1, ..slot }))
        };
        let is_wanted = |want: Want| steps.iter().any(|step| step.wants.contains(&want));
        let whole = asked.iter().find_map(|(op, to)| match op {
            OwnOp::Items(View::Entries) => {
                let values = slot.items(self.next(self.next(*to, ITEM), &OwnOp::Field("1".to_owned()).key()));
                Some(Value::map(values.map(|slot| (format!("key{}", slot.number), self.own(slot)))))
            }
            OwnOp::Items(_) => Some(slot.items(self.next(*to, ITEM)).map(|slot| self.own(slot)).collect()),
            OwnOp::Index => Some(slot.items(*to).map(|slot| self.own(slot)).collect()),
            OwnOp::Slice => Some(self.own(Slot { part: *to, depth: slot.depth + 1, ..slot })),
            OwnOp::Is(variant) => {
                let payload = asked.iter().filter_map(|(op, to)| match op {
                    OwnOp::Payload(own, name) if own == variant => Some(member(name, *to)),
                    _ => None,
                });
                Some(joined(payload.collect()).map_or_else(
                    || variant.name().to_owned().into(),
                    |payload| Value::map([(variant.name().to_owned(), payload)]),
                ))
            }
            OwnOp::Scalar(_) if is_wanted(Want::Number) => Some(slot.number()),
            OwnOp::Scalar(_) if is_wanted(Want::Flag) => Some(true.into()),
            _ => None,
        });
        let members = asked.iter().filter_map(|(op, to)| match op {
            OwnOp::Method(name) if name == "len" || name == "is_empty" => None,
            OwnOp::Field(name) | OwnOp::Method(name) => Some(member(name, *to)),
            _ => None,
        });
        whole.or_else(|| joined(members.collect())).unwrap_or_else(|| slot.text())
    }
}

/// A struct of `members`, or a tuple if they are positions. One position alone is the value itself.
fn joined(mut members: Vec<(String, Value<'static>)>) -> Option<Value<'static>> {
    let positions: Option<Vec<usize>> =
        members.iter().map(|(name, _)| name.parse().ok().filter(|at| *at < 16)).collect();
    match positions.map(|positions| positions.into_iter().max()) {
        None => Some(Value::map(members)),
        Some(None | Some(0)) => members.pop().map(|(_, value)| value),
        Some(Some(last)) => Some(
            (0..=last)
                .map(|at| {
                    members.iter().find(|(name, _)| *name == at.to_string()).map(|(_, value)| value.clone())
                })
                .collect(),
        ),
    }
}
