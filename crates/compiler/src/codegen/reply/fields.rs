//! serde's traits for a plain struct. `prompt-reply` has the code, so that rustc has little to read for each one.

use super::items::Member;
use crate::codegen::writer::Writer as _;

/// The fields are nested pairs, and rustc limits how deep a type may be. A larger struct uses the derives.
pub(super) const MOST_FIELDS: usize = 24;

fn nested(items: impl DoubleEndedIterator<Item = String>) -> String {
    items.rev().fold("()".to_owned(), |rest, item| format!("({item}, {rest})"))
}

fn keys<'m>(members: &'m [Member<'_>]) -> Vec<&'m str> {
    members.iter().map(|member| &*member.field.key).collect()
}

/// `is_absent` gives the method of a member's type that says whether to leave it out, if it is ever left out.
pub(super) fn serialize(
    out: &mut String,
    name: &str,
    members: &[Member<'_>],
    is_absent: impl Fn(usize) -> Option<&'static str>,
) {
    let field = |(at, Member { name, .. }): (usize, &Member<'_>)| match is_absent(at) {
        Some(method) => format!("__r::unless(&self.{name}, self.{name}.{method}())"),
        None => format!("__r::Some(&self.{name})"),
    };
    out.line(format_args!(
        "impl __r::serde::Serialize for {name} {{ fn serialize<__S: __r::serde::Serializer>(&self, out: __S) -> __p::Result<__S::Ok, __S::Error> {{ __r::serialize_fields(out, {name:?}, &{:?}, {}) }} }}",
        keys(members),
        nested(members.iter().enumerate().map(field)),
    ));
}

pub(super) fn deserialize(out: &mut String, name: &str, members: &[Member<'_>]) {
    let fields: Vec<String> =
        members.iter().map(|member| format!("{}: field{}", member.name, member.position)).collect();
    out.line(format_args!(
        "impl<'de> __r::serde::Deserialize<'de> for {name} {{ fn deserialize<__D: __r::serde::Deserializer<'de>>(input: __D) -> __p::Result<Self, __D::Error> {{ __r::deserialize_fields(input, {name:?}, &{:?}).map(|{}| Self {{ {} }}) }} }}",
        keys(members),
        nested(members.iter().map(|member| format!("field{}", member.position))),
        fields.join(", "),
    ));
}
