//! The statements that write one value to `out`.

use prompt_core::program::own::Site;
use prompt_core::program::types::{StructType, Type};
use prompt_core::program::{Expr, FilterCall};

use super::function::Function;
use super::operand::{Element, Operand};
use super::writer::{Writer as _, commas};

impl Function<'_> {
    /// Text that is computed is written straight to the output, and filtered there.
    pub fn print(&mut self, expr: &Expr) {
        self.scope(|function| {
            if let Expr::Join(list, separator) = expr {
                let list = function.operand(list);
                function.separated(&list, separator, Self::print_operand);
            } else if let Expr::Json(value) = expr {
                let site =
                    if let Expr::Own(access) = &**value { access.site.clone() } else { Site::default() };
                let value = function.operand(value);
                function.json(&value, &site);
            } else if let Expr::Filter(value, calls) = expr {
                function.filtered(calls, |function| function.print(value));
            } else if let Expr::Block(nodes) = expr {
                function.block("", |function| function.untrimmed(nodes));
            } else {
                let value = function.operand(expr);
                function.print_operand(&value);
            }
        });
    }

    /// Applies `calls` to what `write` writes.
    pub fn filtered(&mut self, calls: &[FilterCall], write: impl FnOnce(&mut Self)) {
        self.block("", |function| {
            function.line("let start = out.position();");
            write(function);
            let calls = function.filter_calls(calls);
            function.line(format_args!("out.filter(start, {calls});"));
        });
    }

    /// A slice of the runtime's `Call`s.
    pub fn filter_calls(&mut self, calls: &[FilterCall]) -> String {
        let call = |call: &FilterCall| {
            let arguments = commas(call.arguments.iter().map(|argument| self.operand(argument).scalar()));
            format!("__p::filters::{}.with(&[{arguments}])", call.filter.id)
        };
        if calls.is_empty() {
            "__p::NO_FILTERS".to_owned()
        } else {
            format!("&[{}]", commas(calls.iter().map(call)))
        }
    }

    fn separated(&mut self, list: &Operand, separator: &str, write: impl FnOnce(&mut Self, &Operand)) {
        self.block(format_args!("for (index, item) in {}.iter().enumerate()", list.slice()), |function| {
            function.line(format_args!("out.separate(index, {separator:?});"));
            write(function, &list.item("item"));
        });
    }

    fn print_operand(&mut self, value: &Operand) {
        let code = &value.code;
        match value.ty() {
            Some(_) if value.optional => {
                self.block(format_args!("if let __p::Some(value) = {code}"), |function| {
                    function.print_operand(&value.unwrapped("value"));
                })
            }
            Some(Type::Str | Type::Untrusted) => self.line(format_args!("out.push({code});")),
            Some(Type::String | Type::Enum(_)) => self.line(format_args!("out.push({code}.as_str());")),
            Some(Type::Int(int)) if int.max() <= u64::MAX.into() && int.min() == 0 => {
                self.line(format_args!("out.unsigned({code} as u64);"))
            }
            Some(Type::Int(int)) if int.max() <= u64::MAX.into() => {
                self.line(format_args!("out.signed({code} as i64);"))
            }
            _ => self.line(format_args!("out.print_inline({});", value.scalar())),
        }
    }

    fn push(&mut self, text: &str) {
        self.line(format_args!("out.push({text:?});"));
    }

    fn json(&mut self, value: &Operand, site: &Site) {
        if value.is_own() {
            self.line(format_args!("{}.write_json(&mut out);", self.serialized(value, site)));
        } else if value.is_scalar() {
            self.line(format_args!("out.json({});", value.scalar()));
        } else if value.optional {
            self.json_or(value, "null", site);
        } else if let Some(Type::Struct(named)) = value.ty() {
            self.json_object(value, named, site);
        } else if let Element { item, key: Some(key) } = value.element().at("item") {
            self.push("{");
            self.separated(value, ",", |function, _| {
                function.json(&key, site);
                function.push(":");
                function.json(&item, site);
            });
            self.push("}");
        } else {
            self.push("[");
            self.separated(value, ",", |function, item| function.json(item, site));
            self.push("]");
        }
    }

    /// The JSON of the optional `value`, or else the JSON `absent`.
    fn json_or(&mut self, value: &Operand, absent: &str, site: &Site) {
        self.block(format_args!("if let __p::Some(value) = {}", value.code), |function| {
            function.json(&value.unwrapped("value"), site)
        });
        self.block("else", |function| function.push(absent));
    }

    fn json_object(&mut self, value: &Operand, named: &StructType, site: &Site) {
        self.push("{");
        for (at, field) in named.fields.iter().enumerate() {
            self.push(&format!("{}\"{}\":", if at > 0 { "," } else { "" }, field.key()));
            match &field.default {
                Some(default) => self.json_or(&value.field(field), &default.to_json(), site),
                None => self.json(&value.field(field), site),
            }
        }
        self.push("}");
    }
}
