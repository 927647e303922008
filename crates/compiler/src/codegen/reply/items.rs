//! The structs and enums of replies.

use prompt_core::Value;
use prompt_schema::{Field, Id, Json, Kind, ROOT, Struct, Union};

use super::fields;
use super::names::{Form, Item, Taken, Types};
use crate::codegen::docs::{code, doc};
use crate::codegen::writer::{FMT, Writer as _, commas};
use crate::naming::{pascal, variant_name};

/// A field as Rust has it.
pub(super) struct Member<'s> {
    pub field: &'s Field,
    pub position: usize,
    pub name: String,
    /// The name for its type, should that need one.
    pub hint: String,
}

pub(super) fn derives(more: &str) -> String {
    format!("#[derive(Debug, __r::serde::Serialize, {more})] #[serde(crate = \"__r::serde\")]")
}

fn build(out: &mut String, name: &str, body: impl std::fmt::Display) {
    out.line(format_args!("impl __r::Build for {name} {{ #[inline] fn build(value: __r::Fitted<'_>) -> __r::Option<Self> {{ {body} }} }}"));
}

fn choice_names(values: &[Json]) -> Vec<String> {
    let mut taken = Taken::default();
    let spelt = |value: &Json| {
        value
            .as_str()
            .map_or_else(|| value.to_json().replace('-', "minus ").replace('.', " point "), str::to_owned)
    };
    values.iter().map(|value| taken.claim(&variant_name(&spelt(value)))).collect()
}

impl Types<'_> {
    pub fn item(&mut self, item: &Item) {
        let schema = self.schema;
        let fallback = if item.id == ROOT { &self.root.about } else { "A part of what a model writes." };
        let about = doc(schema[item.id].description.as_deref(), fallback);
        let mut out = about.clone();
        match &schema[item.id].kind {
            Kind::Struct(shape) => self.structure(&mut out, item, shape, &about),
            Kind::Union(union) => self.union(&mut out, item, union, &about),
            Kind::Choice(values) => self.choice(&mut out, item, values),
            _ => return,
        }
        self.out().push_str(&out);
    }

    fn structure(&mut self, out: &mut String, item: &Item, shape: &Struct, about: &str) {
        let (name, mut taken) = (&item.name, Taken::default());
        let (mut members, mut built, mut defaults) = (Vec::new(), String::new(), String::new());
        let has_defaults = shape.fields.iter().any(|field| field.default.is_some());
        let is_derived = has_defaults || shape.extra.is_some() || shape.fields.len() > fields::MOST_FIELDS;
        out.line(if is_derived {
            derives("Clone, PartialEq, __r::serde::Deserialize")
        } else {
            "#[derive(Debug, Clone, PartialEq)]".to_owned()
        });
        out.block(format_args!("pub struct {name}"), |out| {
            for (position, field) in shape.fields.iter().enumerate() {
                if item.tag.as_deref() == Some(&field.key) {
                    built.line("fields.skip();");
                    continue;
                }
                let member = Member {
                    field,
                    position,
                    name: taken.field(&field.key),
                    hint: format!("{name}{}", pascal(&field.key)),
                };
                let ty = self.rust_type(field.shape, &member.hint, Form::Whole, true);
                let (ty, serde, take) = match &field.default {
                    Some(default) => {
                        defaults.short_block(
                            format_args!("fn default_{position}() -> {ty}"),
                            self.literal(default, field.shape, &member.hint),
                        );
                        (
                            ty,
                            format!(", default = \"{name}::default_{position}\""),
                            format!("take_or(Self::default_{position})"),
                        )
                    }
                    None if field.is_required => (ty, String::new(), "take()".to_owned()),
                    None => {
                        let ty =
                            if ty.starts_with("__r::Option<") { ty } else { format!("__r::Option<{ty}>") };
                        (
                            ty,
                            ", default, skip_serializing_if = \"__r::Option::is_none\"".to_owned(),
                            "take()".to_owned(),
                        )
                    }
                };
                let serde = if is_derived { format!("#[serde(rename = {:?}{serde})]", field.key) } else { String::new() };
                out.line(format_args!("{} {serde} pub {}: {ty},", member.doc(), member.name));
                built.line(format_args!("let field{position} = fields.{take}?;"));
                members.push(member);
            }
            let mut fields: Vec<String> =
                members.iter().map(|member| format!("{}: field{}", member.name, member.position)).collect();
            if let Some(extra) = shape.extra {
                let (other, ty) = (
                    taken.claim("other"),
                    self.rust_type(extra, &format!("{name}Other"), Form::Whole, false),
                );
                out.line(format_args!(
                    "#[doc = \" The other keys.\"]\n#[serde(flatten)] pub {other}: __r::BTreeMap<__r::String, {ty}>,"
                ));
                fields.push(format!("{other}: fields.take()?"));
            }
            built.line(format_args!("__r::Some(Self {{ {} }})", commas(fields)));
        });
        if !is_derived {
            fields::serialize(out, name, &members, |at| {
                (!members[at].field.is_required).then_some("is_none")
            });
            fields::deserialize(out, name, &members);
        }
        let is_empty = shape.fields.is_empty() && shape.extra.is_none();
        build(
            out,
            name,
            format_args!("{}value.fields()?; {built}", if is_empty { "" } else { "let mut fields = " }),
        );
        if !defaults.is_empty() {
            out.short_block(format_args!("impl {name}"), defaults);
        }
        if self.has_partials() {
            self.partial_struct(name, &members, about);
        }
    }

    /// An expression for a default, which is known to fit the shape `id`.
    fn literal(&mut self, value: &Json, id: Id, hint: &str) -> String {
        match (&self.schema[id].kind, value) {
            (Kind::Nullable(inner), _) => format!("__r::Some({})", self.literal(value, *inner, hint)),
            (Kind::Choice(values), _) => {
                let at = values.iter().position(|each| each == value).unwrap_or_default();
                format!("{}::{}", self.rust_type(id, hint, Form::Whole, false), choice_names(values)[at])
            }
            (Kind::List(item), Value::List(items)) => {
                format!("[{}].into()", commas(items.iter().map(|each| self.literal(each, *item, hint))))
            }
            (Kind::Number { .. }, Value::Int(number)) => format!("{number}.0"),
            (_, Value::F64(number)) => format!("{number:?}"),
            (_, Value::Text(text)) => format!("{text:?}.into()"),
            _ => value.to_json(),
        }
    }

    /// What tells the arm `id` from the others.
    fn arm_name(&self, id: Id) -> String {
        let shape = &self.schema[self.schema.present(id)];
        let word = match &shape.kind {
            Kind::Struct(object) => object
                .fields
                .iter()
                .find(|field| field.is_required)
                .filter(|_| object.fields.len() == 1)
                .map_or("Object", |only| &only.key),
            Kind::Choice(values) => {
                values.first().filter(|_| values.len() == 1).and_then(Value::as_str).unwrap_or("Choice")
            }
            Kind::Bool => "Bool",
            Kind::Integer(_) => "Integer",
            Kind::Number { .. } => "Number",
            Kind::Text => "Text",
            Kind::List(_) => "List",
            Kind::Map(_) => "Map",
            Kind::Any | Kind::Never | Kind::Null | Kind::Nullable(_) | Kind::Union(_) => "Other",
        };
        variant_name(shape.title.as_deref().unwrap_or(word))
    }

    /// The type inside the variant for the arm at `at`.
    pub fn arm_type(&mut self, union: &Union, at: usize, hint: &str, form: Form) -> String {
        match &union.tag {
            Some(tag) => self.named(union.arms[at], Some(&tag.key), hint, form, true),
            None => self.rust_type(union.arms[at], hint, form, true),
        }
    }

    fn union(&mut self, out: &mut String, item: &Item, union: &Union, about: &str) {
        let (name, mut taken) = (&item.name, Taken::default());
        let of_arm = |at: usize| {
            union
                .tag
                .as_ref()
                .map_or_else(|| self.arm_name(union.arms[at]), |tag| variant_name(&tag.values[at]))
        };
        let variants: Vec<String> = (0..union.arms.len()).map(|at| taken.claim(&of_arm(at))).collect();
        match &union.tag {
            Some(tag) => out.line(format_args!(
                "{} #[serde(tag = {:?})]",
                derives("Clone, PartialEq, __r::serde::Deserialize"),
                tag.key
            )),
            None => out.line(format_args!("{} #[serde(untagged)]", derives("Clone, PartialEq"))),
        }
        out.block(format_args!("pub enum {name}"), |out| {
            for (at, variant) in variants.iter().enumerate() {
                let ty = self.arm_type(union, at, &format!("{name}{variant}"), Form::Whole);
                let about = doc(self.schema[union.arms[at]].description.as_deref(), "One of its forms.");
                out.line(format_args!("{about} {} {variant}({ty}),", rename(union, at)));
            }
        });
        let arms = variants
            .iter()
            .enumerate()
            .map(|(at, variant)| format!("({at}, value) => __r::Build::build(value).map(Self::{variant})"));
        build(out, name, format_args!("match value.arm()? {{ {}, _ => __r::None }}", commas(arms)));
        if union.tag.is_none() {
            self.deserialize(out, item);
        }
        if self.has_partials() {
            self.partial_union(name, union, &variants, about);
        }
    }

    fn choice(&mut self, out: &mut String, item: &Item, values: &[Json]) {
        let (name, variants) = (&item.name, choice_names(values));
        let is_text = values.iter().all(|value| value.as_str().is_some());
        let common = "Clone, Copy, PartialEq, Eq, Hash";
        out.line(if is_text {
            derives(&format!("{common}, __r::serde::Deserialize"))
        } else {
            format!("#[derive(Debug, {common})]")
        });
        let texts: Vec<String> = values
            .iter()
            .map(|value| value.as_str().filter(|_| is_text).map_or_else(|| value.to_json(), str::to_owned))
            .collect();
        out.block(format_args!("pub enum {name}"), |out| {
            for (variant, text) in variants.iter().zip(&texts) {
                let rename = if is_text { format!("#[serde(rename = {text:?})]") } else { String::new() };
                out.line(format_args!(
                    "{} {rename} {variant},",
                    doc(None, &format!("The value {}.", code(text)))
                ));
            }
        });
        let all = commas(variants.iter().map(|variant| format!("Self::{variant}")));
        build(out, name, format_args!("[{all}].get(value.choice()?).copied()"));
        out.line(format_args!("impl {name} {{\n#[doc = \" The value as the model writes it.\"]\n#[must_use] pub fn as_str(self) -> &'static str {{ {texts:?}[self as usize] }} }}"));
        out.implement("Display", name, FMT, "f.pad(self.as_str())");
        out.implement(
            "reply::Partial",
            name,
            "fn begin(_: &[__r::Step], event: __r::Event<'_>) -> __r::Option<Self>",
            "event.whole()",
        );
        if !is_text {
            let signature = "fn serialize<__S: __r::serde::Serializer>(&self, serializer: __S) -> __p::Result<__S::Ok, __S::Error>";
            out.implement(
                "reply::serde::Serialize",
                name,
                signature,
                "__r::serialize_choice(self.as_str(), serializer)",
            );
            self.deserialize(out, item);
        }
    }

    fn deserialize(&self, out: &mut String, Item { id, name, .. }: &Item) {
        out.block(format_args!("impl<'de> __r::serde::Deserialize<'de> for {name}"), |out| {
            out.short_block(
                "fn deserialize<__D: __r::serde::Deserializer<'de>>(deserializer: __D) -> __p::Result<Self, __D::Error>",
                format_args!("__r::deserialize(deserializer, &{}.get(), {id})", self.root.holder()),
            );
        });
    }
}

pub(super) fn rename(union: &Union, at: usize) -> String {
    union.tag.as_ref().map(|tag| format!("#[serde(rename = {:?})]", tag.values[at])).unwrap_or_default()
}

impl Member<'_> {
    pub fn doc(&self) -> String {
        doc(self.field.description.as_deref(), &format!("The key {}.", code(&self.field.key)))
    }
}
