//! The types of replies that are still streaming.

use prompt_schema::{Id, Kind, Schema, Union};

use super::items::{Member, derives, rename};
use super::names::{Form, Types};
use crate::codegen::writer::Writer as _;

const BEGIN: &str = "fn begin(path: &[__r::Step], event: __r::Event<'_>) -> __r::Option<Self>";
const GROW: &str = "fn grow(&mut self, path: &[__r::Step], event: __r::Event<'_>)";

/// Whether the partial value of the shape `id` is there from the start, and so needs no `Option`.
pub(super) fn starts_empty(schema: &Schema, id: Id, is_root: bool) -> bool {
    let shape = &schema[schema.present(id)];
    match shape.kind {
        Kind::List(_) | Kind::Map(_) => !shape.is_recursive,
        Kind::Struct(_) => is_root && schema.present(id) == id,
        _ => false,
    }
}

impl Types<'_> {
    pub fn partial_struct(&mut self, name: &str, members: &[Member<'_>], about: &str) {
        let (mut fields, mut arms) = (String::new(), String::new());
        let is_derived = members.len() > super::fields::MOST_FIELDS;
        for member in members {
            let ty =
                self.rust_type(self.schema.present(member.field.shape), &member.hint, Form::Partial, true);
            let (ty, is_absent) =
                match ty.split('<').next().filter(|_| starts_empty(self.schema, member.field.shape, false)) {
                    Some(container) => (ty.clone(), format!("{container}::is_empty")),
                    None => (format!("__r::Option<{ty}>"), "__r::Option::is_none".to_owned()),
                };
            let serde = is_derived.then(|| {
                format!("#[serde(rename = {:?}, skip_serializing_if = {is_absent:?})]", member.field.key)
            });
            fields.line(format_args!(
                "{} {} pub {}: {ty},",
                member.doc(),
                serde.unwrap_or_default(),
                member.name
            ));
            arms.line(format_args!(
                "[__r::Step::Field({}, _), rest @ ..] => __r::Partial::grow(&mut self.{}, rest, event),",
                member.position, member.name
            ));
        }
        let out = &mut self.modules.partials;
        let traits = "Clone, PartialEq, Default";
        let derives = if is_derived { derives(traits) } else { format!("#[derive(Debug, {traits})]") };
        out.short_block(format_args!("{about} {derives} pub struct {name}"), fields);
        if !is_derived {
            let is_container = |at: usize| starts_empty(self.schema, members[at].field.shape, false);
            super::fields::serialize(out, name, members, |at| {
                Some(if is_container(at) { "is_empty" } else { "is_none" })
            });
        }
        out.block(format_args!("impl __r::Partial for {name}"), |out| {
            out.short_block(BEGIN, "__r::begun(path, event)");
            if !members.is_empty() {
                out.short_block(GROW, format_args!("match path {{ {arms} _ => {{}} }}"));
            }
        });
    }

    pub fn partial_union(&mut self, name: &str, union: &Union, variants: &[String], about: &str) {
        let (mut listed, mut begins, mut grows) = (String::new(), String::new(), String::new());
        for (at, variant) in variants.iter().enumerate() {
            let ty = self.arm_type(union, at, &format!("{name}{variant}"), Form::Partial);
            listed.line(format_args!(
                "#[doc = \" One of its forms.\"]\n{} {variant}({ty}),",
                rename(union, at)
            ));
            begins.line(format_args!(
                "[__r::Step::Arm({at}), rest @ ..] => __r::Partial::begin(rest, event).map(Self::{variant}),"
            ));
            grows.line(format_args!("(Self::{variant}(value), [__r::Step::Arm({at}), rest @ ..]) => __r::Partial::grow(value, rest, event),"));
        }
        let tag = union.tag.as_ref().map_or("untagged".to_owned(), |tag| format!("tag = {:?}", tag.key));
        let out = &mut self.modules.partials;
        out.short_block(
            format_args!("{about} {} #[serde({tag})] pub enum {name}", derives("Clone, PartialEq")),
            listed,
        );
        out.block(format_args!("impl __r::Partial for {name}"), |out| {
            out.short_block(BEGIN, format_args!("match path {{ {begins} _ => __r::None }}"));
            out.short_block(GROW, format_args!("match (self, path) {{ {grows} _ => {{}} }}"));
        });
    }
}
