//! Enums: those of variables, and the set's `StepId`, `Edition` and `Model`.

use prompt_core::program::types::EnumType;

use super::Generator;
use super::docs::{code, doc};
use super::structs::serde_name;
use super::writer::{FMT, Writer as _, commas};
use crate::naming::variant_name;

const ON_EVERY_ENUM: [&str; 6] = ["Debug", "Clone", "Copy", "PartialEq", "Eq", "Hash"];

pub(super) struct Enum<'e> {
    pub name: &'e str,
    pub about: &'e str,
    /// The `ErrorKind` for text that is none of its values.
    pub error: &'e str,
    pub variants: Vec<Variant<'e>>,
    /// Beyond those on every enum.
    pub derives: &'e [&'e str],
}

pub(super) struct Variant<'v> {
    pub name: String,
    pub text: &'v str,
}

impl Variant<'_> {
    pub fn for_each(values: &[String]) -> Vec<Variant<'_>> {
        values.iter().map(|text| Variant { name: variant_name(text), text }).collect()
    }
}

impl Generator<'_> {
    pub(super) fn variable_enum(&self, out: &mut String, named: &EnumType) {
        let name = &named.name;
        let is_extra = |path: &&str| !ON_EVERY_ENUM.contains(path) && *path != "Default";
        let derives: &Vec<&str> = &self.set.derives.iter().map(String::as_str).filter(is_extra).collect();
        let variants = Variant::for_each(&named.values);
        Enum { name, about: "A choice that prompts take.", error: "InvalidValues", variants, derives }
            .write(out);
        out.implement(
            "AsScalar",
            name,
            "fn scalar(&self) -> __p::Scalar<'_>",
            "__p::Scalar::Text(self.as_str())",
        );
        if self.features.reload {
            out.implement("Reflect", name, "fn value(&self) -> __p::Value<'_>", "self.as_str().into()");
        }
        if self.derives("Default") {
            out.implement("Default", name, "fn default() -> Self", "Self::ALL[0]");
        }
    }
}

impl Enum<'_> {
    /// Tables stand in for `match`, whose checking takes more than linear time.
    pub fn write(&self, out: &mut String) {
        let Self { name, about, error, variants, derives } = self;
        let extra: String = derives.iter().map(|path| format!(", {path}")).collect();
        out.line(format_args!("{} #[derive(Clone, Copy, PartialEq, Eq, Hash{extra})]", doc(None, about)));
        out.block(format_args!("pub enum {name}"), |out| {
            for Variant { name, text } in variants {
                out.line(format_args!("{}{} {name},", doc(None, &code(text)), serde_name(derives, text)));
            }
        });
        let (text, position) = if variants.is_empty() {
            ("match *self {}", "0")
        } else {
            ("Self::NAMES_[*self as usize]", "*self as usize")
        };
        out.block(format_args!("impl {name}"), |out| {
            let all = commas(variants.iter().map(|variant| format!("Self::{}", variant.name)));
            let texts = commas(variants.iter().map(|variant| format!("{:?}", variant.text)));
            out.line(format_args!(
                "#[doc = \" Every value, in order.\"]\npub const ALL: &'static [Self] = &[{all}];"
            ));
            out.line(format_args!("const NAMES_: &'static [&'static str] = &[{texts}];"));
            out.line("#[doc = \" The value as the set spells it.\"]");
            out.short_block("#[must_use] pub const fn as_str(&self) -> &'static str", text);
        });
        let names: String = variants.iter().map(|variant| format!("{} ", variant.name)).collect();
        out.implement("AsRef<str>", name, "fn as_ref(&self) -> &str", "self.as_str()");
        out.implement("Debug", name, FMT, format_args!("__p::debug_variant(f, {names:?}, {position})"));
        out.implement("Display", name, FMT, "f.pad(self.as_str())");
        out.block(format_args!("impl __p::FromStr for {name}"), |out| {
            out.line("type Err = __p::Error;");
            out.short_block(
                "fn from_str(text: &str) -> __p::Result<Self, __p::Error>",
                format_args!(
                    "__p::position(__p::ErrorKind::{error}, text, Self::NAMES_).map(|index| Self::ALL[index])"
                ),
            );
        });
    }
}
