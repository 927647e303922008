//! Made-up values, from a prompt's types and from what it asks of the user's own.

use std::cell::Cell;

use prompt_core::program::Program;
use prompt_core::program::own::{OwnOp, View, Want};
use prompt_core::program::shape::{Layout, Member, Shape};
use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, limits};

use crate::usage::{ITEM, ROOT, Usage};

/// Lists inside lists double at each level, so past this depth they have one item.
const DEEPEST_PAIR: usize = 3;

struct Sampler<'p> {
    usage: Usage<'p>,
    /// How many values of Rust types have been made. Structs that each hold the next one twice would have no end.
    made: Cell<usize>,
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
pub fn sample(program: &Program) -> Result<Vec<(String, Value<'static>)>, String> {
    let sampler = Sampler { usage: Usage::of(program), made: Cell::new(0) };
    let values = sampler.fields(&program.variables, Slot { name: "", number: 0, part: Some(ROOT), depth: 0 });
    if sampler.made.get() > limits::EXPANDED_NODES {
        return Err(format!(
            "limit: a sample for `{}` would have more than {} values; give it an example instead",
            program.id,
            limits::EXPANDED_NODES
        ));
    }
    Ok(values)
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
            Type::Own(own) => self.shaped(&own.site.shape, slot),
        }
    }

    /// The JSON that serde writes for a value of `shape`, with the results of the methods that are called on it.
    fn shaped(&self, shape: &Shape, slot: Slot<'_>) -> Value<'static> {
        if self.made.replace(self.made.get() + 1) > limits::EXPANDED_NODES {
            return Value::None;
        }
        // A type may hold itself, so deep down only what the prompt reads is filled in.
        let is_bare = slot.part.is_none() && slot.depth >= DEEPEST_PAIR;
        let looped = |view: View| self.next(self.next(slot.part, &OwnOp::Items(view).key()), ITEM);
        let indexed = || self.next(slot.part, &OwnOp::Index.key());
        match (
            shape,
            shape.definition().filter(|ty| ty.layout != Layout::Unknown && slot.depth < limits::NESTING),
        ) {
            (Shape::Scalar(ty), _) => self.value(ty, slot),
            (Shape::Option(_), _) if is_bare => Value::None,
            (Shape::List(_) | Shape::Set(_), _) if is_bare => Value::List(Vec::new()),
            (Shape::Map(..), _) if is_bare => Value::Map(Vec::new()),
            (Shape::Option(inner), _) => self.shaped(inner, slot),
            (Shape::List(item) | Shape::Set(item), _) => {
                let part = looped(View::Keys).or(looped(View::Entries)).or_else(indexed);
                slot.items(part).map(|slot| self.shaped(item, slot)).collect()
            }
            (Shape::Map(key, value), _) => {
                let part = self.next(looped(View::Entries), ".1").or(looped(View::Values)).or_else(indexed);
                let stem = if matches!(&**key, Shape::Scalar(ty) if ty.is_number()) { "" } else { "key" };
                Value::map(
                    slot.items(part).map(|slot| (format!("{stem}{}", slot.number), self.shaped(value, slot))),
                )
            }
            (Shape::Tuple(items), _) => {
                let item = |(at, item): (usize, &Shape)| {
                    self.shaped(item, Slot { part: self.next(slot.part, &format!(".{at}")), ..slot })
                };
                items.iter().enumerate().map(item).collect()
            }
            (_, Some(ty)) if ty.is_enum => {
                let is_tested =
                    |variant: &&Member| self.next(slot.part, &format!(" is {}", variant.name)).is_some();
                let simplest = || ty.variants.iter().min_by_key(|variant| variant.fields.len());
                let Some(variant) = ty.variants.iter().find(is_tested).or_else(simplest) else {
                    return Value::None;
                };
                ty.tagged(variant, self.members(&variant.fields, &[], &format!(".{}", variant.name), slot))
            }
            (_, Some(ty)) => self.members(&ty.fields, &ty.methods, "", slot),
            _ => self.own(slot),
        }
    }

    /// `stem` starts the key of each field's step in the usage.
    fn members(&self, fields: &[Member], methods: &[Member], stem: &str, slot: Slot<'_>) -> Value<'static> {
        let listed = fields;
        let entry = |member: &Member, part: Option<usize>| {
            let name = if member.name.parse::<usize>().is_ok() { slot.name } else { &member.name };
            (
                member.key.clone(),
                self.shaped(&member.shape, Slot { name, part, depth: slot.depth + 1, ..slot }),
            )
        };
        let called = methods.iter().filter(|method| fields.iter().all(|field| field.name != method.name));
        let called = called.filter_map(|method| {
            Some(entry(method, Some(self.next(slot.part, &format!(".{}()", method.name))?)))
        });
        let fields =
            fields.iter().map(|field| entry(field, self.next(slot.part, &format!("{stem}.{}", field.name))));
        let mut entries: Vec<(String, Value<'static>)> = fields.chain(called).collect();
        // A trait or `Deref` may give more than the type itself lists.
        if let Value::Map(asked) = self.own(slot).into_static()
            && stem.is_empty()
            && !entries.iter().any(|(key, _)| key == "0")
        {
            let is_listed = |key: &str| {
                entries.iter().any(|(known, _)| prompt_core::names::is_same_in_any_case(known, key))
            };
            let more: Vec<_> = asked
                .into_iter()
                .filter(|(key, _)| !is_listed(key) && listed.iter().all(|field| field.name != **key))
                .collect();
            entries.extend(more.into_iter().map(|(key, value)| (key.into_owned(), value)));
        }
        joined(entries).unwrap_or(Value::Map(Vec::new()))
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
