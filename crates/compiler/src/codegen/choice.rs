//! Values that are one of two. Both must become one Rust type, and only the one chosen is computed.

use prompt_core::program::Expr;
use prompt_core::program::types::Type;

use super::function::Function;
use super::literal::literal;
use super::operand::{ELEMENT, Element, Form, Operand};
use super::own;
use super::size::is_cheap;
use super::writer::Writer as _;

impl Function<'_> {
    pub fn default(&mut self, value: &Expr, fallback: &Expr) -> Operand {
        let value = self.operand(value);
        if value.is_scalar() && is_cheap(fallback) {
            return Operand::of_scalar(format!("{}.or({})", value.scalar(), self.operand(fallback).scalar()));
        }
        if let Some((list, ty @ Type::List(_))) = fallback.constant().zip(value.ty()) {
            let code = format!("{}.copied().unwrap_or({})", value.option(), literal(list, Some(ty)));
            // An element's code is repeated for each, so it can have no temporary.
            let code = if code.contains(ELEMENT) { code } else { self.temporary(code) };
            return Operand { code, optional: false, ..value };
        }
        self.choose(&value.is_defined(), |_| value, fallback)
    }

    pub fn choose(&mut self, test: &str, yes: impl FnOnce(&mut Self) -> Operand, no: &Expr) -> Operand {
        let (before_yes, yes) = self.aside(yes);
        let (before_no, no) = self.aside(|function| function.operand(no));
        let name = self.declare();
        let (yes_code, no_code, chosen) = if yes.is_scalar() && no.is_scalar() {
            (yes.scalar(), no.scalar(), Operand::of_scalar(name.clone()))
        } else if yes.is_own() || no.is_own() {
            let referent =
                |value: &Operand| if value.is_own() { own::referent(value) } else { reference(value) };
            (referent(&yes), referent(&no), own::own(format!("{name}.as_ref()"), true))
        } else if yes.is_absent()
            || no.is_absent()
            || (yes.form == no.form && !is_literal(&yes) && yes.ty().is_some())
        {
            let form = if yes.is_absent() { &no } else { &yes }.form.clone();
            (reference(&yes), reference(&no), Operand { code: name.clone(), form, optional: true })
        } else {
            let [first, second] = [&yes, &no].map(|list| list.item("item"));
            let sample = if first.is_scalar() { second } else { first };
            let item = if sample.is_scalar() {
                Operand::of_scalar(format!("(*{ELEMENT})"))
            } else {
                Operand { code: format!("(*{ELEMENT})"), form: sample.form.clone(), optional: true }
            };
            let form = Form::Slice(Box::new(Element { item, key: None }));
            (
                collected(&yes, &sample),
                collected(&no, &sample),
                Operand { code: format!("{name}.as_deref()"), form, optional: true },
            )
        };
        self.short_block(format_args!("if {test}"), format_args!("{before_yes}{name} = {yes_code};"));
        self.short_block("else", format_args!("{before_no}{name} = {no_code};"));
        chosen
    }
}

/// Literal lists all have one form, whatever their items are.
fn is_literal(list: &Operand) -> bool {
    list.ty().and_then(Type::item) == Some(&Type::Display)
}

fn reference(value: &Operand) -> String {
    if value.is_absent() { "__p::None".to_owned() } else { value.option() }
}

/// `list` as an optional `Vec` of items like `sample`.
fn collected(list: &Operand, sample: &Operand) -> String {
    let item = list.item("item");
    let each = match (sample.is_scalar(), item.is_scalar()) {
        (true, _) => item.scalar(),
        // Only `[]` can stand beside a list of structs.
        (false, true) => "__p::None".to_owned(),
        (false, false) => reference(&item),
    };
    format!(
        "{}.then(|| {}.iter().map(|item| {each}).collect::<__p::Vec<_>>())",
        list.is_defined(),
        list.slice()
    )
}
