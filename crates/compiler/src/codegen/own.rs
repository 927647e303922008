//! What is asked of the user's own types. The runtime's `own` module says how rustc picks each answer.

use prompt_core::program::own::{Access, OwnOp, Site, VariantPattern, View, Want};
use prompt_core::program::types::Type;

use super::function::Function;
use super::operand::{ELEMENT, Element, Operand};
use super::places::{checked, placed};
use crate::naming::field_name;

/// The probe of `place`, behind as many pointers as anyone nests.
pub(super) fn probe(place: &str) -> String {
    // If `place` is a mistake, rustc knows that a method's result is one too, and reports nothing more about it.
    format!("(&{place}).__probe().through().through().through().through()")
}

/// The Rust value at `code`, or with `optional`, behind the `Option` of a reference at `code`.
pub(super) fn own(code: String, optional: bool) -> Operand {
    Operand { optional, ..Operand::stored(code, &Type::opaque()) }
}

/// What `read` makes of the place of `value`, or `absent` for an optional that is.
fn mapped_or(value: &Operand, absent: &str, read: impl FnOnce(&str) -> String) -> String {
    if !value.optional {
        return read(&value.code);
    }
    // A closure would be one more function for rustc to check and build in every prompt.
    format!("(match {} {{ __p::Some(own) => {}, _ => {absent} }})", value.code, read("(*own)"))
}

/// The same, where `read` gives an `Option`.
fn chained(value: &Operand, read: impl FnOnce(&str) -> String) -> String {
    mapped_or(value, "__p::None", read)
}

/// What `read` makes of the place of `value`, inside an `Option` if `value` is optional.
fn mapped(value: &Operand, read: impl FnOnce(&str) -> String) -> String {
    chained(value, |place| if value.optional { format!("__p::Some({})", read(place)) } else { read(place) })
}

/// An `Option` of a reference to what lies behind the pointers of `value`.
pub(super) fn referent(value: &Operand) -> String {
    chained(value, |place| format!("__p::Some({}.value)", probe(place)))
}

impl Function<'_> {
    pub fn access(&mut self, access: &Access) -> Operand {
        let operands: Vec<Operand> = if let OwnOp::Call(function) = &access.op {
            return self.call(function, &access.operands, &access.site);
        } else {
            access.operands.iter().map(|operand| self.operand(operand)).collect()
        };
        let scalars: Vec<String> = operands[1..].iter().map(Operand::scalar).collect();
        self.ask(&operands[0], &access.op, &scalars.join(", "), &access.site)
    }

    /// `arguments` are the scalars that `op` takes, with commas between.
    pub fn ask(&mut self, value: &Operand, op: &OwnOp, arguments: &str, site: &Site) -> Operand {
        let flag = |code: String| Operand::stored(format!("({code})"), &Type::Bool);
        let at = |code: String| placed(&code, site);
        let dot = |name: &str, call: &str| at(format!(".{}{call}", checked(&member(name))));
        match op {
            OwnOp::Field(name) if value.optional => {
                own(mapped(value, |place| format!("&{place}{}", dot(name, ""))), true)
            }
            OwnOp::Field(name) => own(format!("{}{}", value.code, dot(name, "")), false),
            OwnOp::Method(name) => {
                self.held(mapped(value, |place| format!("{place}{}", dot(name, "()"))), value.optional)
            }
            OwnOp::Unwrap => own(chained(value, |place| format!("{}.option()", probe(place))), true),
            OwnOp::Truth => {
                flag(mapped_or(value, "false", |place| format!("{}.tested().truth()", probe(place))))
            }
            OwnOp::Scalar(want) => Operand::of_scalar(mapped_or(value, "__p::Scalar::None", |place| {
                self.single(place, *want, site)
            })),
            OwnOp::Items(view) => {
                let name = self.temporary(mapped(value, |place| self.items(&probe(place), *view, site)));
                let list = Operand::of_elements(
                    &name,
                    Element { item: own(format!("(*{ELEMENT})"), false), key: None },
                );
                if value.optional {
                    Operand { code: format!("{name}.as_deref()"), optional: true, ..list }
                } else {
                    list
                }
            }
            OwnOp::Length => {
                let length = |place: &str| {
                    format!("({}.text().length() + {}.len())", probe(place), self.parts(place, site))
                };
                Operand::of_scalar(format!("__p::copied({})", mapped_or(value, "0", length)))
            }
            OwnOp::Contains => flag(mapped_or(value, "false", |place| {
                let (parts, each) = (self.parts(place, site), self.single("(*each)", Want::Printable, site));
                format!(
                    "{{ let part = {arguments}; {}.text().contains(part) || {parts}.iter().any(|each| {each}.compare(__p::Comparison::Eq, part)) }}",
                    probe(place)
                )
            })),
            OwnOp::Index => self.held(
                chained(value, |place| {
                    require_always(format!("{}.at({arguments})", probe(place)), "for_index", site)
                }),
                true,
            ),
            OwnOp::Slice => self.held(
                mapped(value, |place| {
                    require_always(format!("{}.sliced({arguments})", probe(place)), "for_slice", site)
                }),
                value.optional,
            ),
            OwnOp::Serialize | OwnOp::Call(_) => value.clone(),
            OwnOp::Is(variant) => flag(mapped_or(value, "false", |place| {
                matched(place, &at(format!("{} => true,", pattern(variant))), "false")
            })),
            OwnOp::Payload(variant, field) => {
                let arm = format!(
                    "{} {{ {}: payload, .. }} => __p::Some(payload),",
                    checked(&variant.path),
                    checked(&member(field))
                );
                own(chained(value, |place| matched(place, &at(arm), "__p::None")), true)
            }
            OwnOp::Covers(variants, is_open) => flag(mapped_or(value, "true", |place| {
                let arms: String =
                    variants.iter().map(|variant| at(format!("{} => true,", pattern(variant)))).collect();
                if *is_open {
                    matched(place, &arms, "true")
                } else {
                    format!(
                        "({{ let subject = {}.value; {} {arms} }} }})",
                        probe(place),
                        at("match subject {".to_owned())
                    )
                }
            })),
        }
    }

    /// Keeps a computed value, or with `optional`, an `Option` of one.
    pub fn held(&mut self, code: String, optional: bool) -> Operand {
        let name = self.temporary(code);
        own(if optional { format!("{name}.as_ref()") } else { name }, optional)
    }

    pub fn single(&self, place: &str, want: Want, site: &Site) -> String {
        // A scalar is found behind any pointers, so this needs no `probe`.
        let (value, answer) = (format!("__p::probe(&{place})"), ".scalar().or_shown()");
        match want {
            Want::Printable if !self.is_repeat => value + &placed(".printable()", site),
            Want::Printable | Want::Text => self.require(value + answer, "for_text", site),
            Want::Number => self.require(value + answer, "for_number", site),
            Want::Flag => self.require(value + answer, "for_flag", site),
        }
    }

    fn items(&self, probe: &str, view: View, site: &Site) -> String {
        let view = match view {
            View::Keys => "keys",
            View::Values => "values",
            View::Entries => "entries",
            View::Keyed => "keyed",
        };
        require_always(format!("{probe}.elements().or_iterated().{view}()"), "for_items", site)
    }

    /// The items or keys at `place`, of which text has none.
    pub fn parts(&self, place: &str, site: &Site) -> String {
        self.items(&format!("{}.unless_text()", probe(place)), View::Keys, site)
    }

    /// An expression for `value` as a run-time `Value`.
    pub fn serialized(&self, value: &Operand, site: &Site) -> String {
        mapped_or(value, "__p::Value::None", |place| {
            self.require(format!("{}.serialized()", probe(place)), "for_json", site)
        })
    }

    /// The value of `answer`. `need` is the runtime's method that refuses an answer of the wrong kind.
    fn require(&self, answer: String, need: &str, site: &Site) -> String {
        answer + &if self.is_repeat { ".value".to_owned() } else { placed(&format!(".{need}()"), site) }
    }
}

/// [`Function::require`] for an answer that has parts. A repeat checks it too, or it would go on to report those.
fn require_always(answer: String, need: &str, site: &Site) -> String {
    answer + &placed(&format!(".{}()", checked(need)), site)
}

/// A field or method, or the position of a field.
fn member(name: &str) -> String {
    if name.parse::<u32>().is_ok() { name.to_owned() } else { field_name(name) }
}

fn pattern(variant: &VariantPattern) -> String {
    match variant.arity {
        Some(count) => format!("{}({})", checked(&variant.path), "_,".repeat(count)),
        None => format!("{} {{ .. }}", checked(&variant.path)),
    }
}

fn matched(place: &str, arms: &str, otherwise: &str) -> String {
    format!("(match {}.value {{ {arms} #[allow(unreachable_patterns)] _ => {otherwise} }})", probe(place))
}
