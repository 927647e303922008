//! Code that reads Rust values ahead for the evaluator: all that the prompt uses of each, and no more.

use prompt_core::Value;
use prompt_core::program::own::{Access, OwnOp, Site, Want};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, own};

use super::calls::unsuffixed;
use super::function::Function;
use super::operand::Operand;
use super::own::probe;
use super::writer::{Writer as _, commas};
use crate::usage::{ITEM, ROOT, Step, Usage};

impl Function<'_> {
    /// The body of `__values`, for a prompt with a variable of a Rust type.
    pub fn variables(&mut self) {
        let usage = Usage::of(self.program);
        self.is_repeat = true;
        self.import_probes();
        let pairs = self.program.variables.iter().enumerate().map(|(index, field)| {
            let value = self.operand(&Expr::Variable(index));
            format!("({:?}, {})", field.name, self.reflect(&value, &usage, usage.next(ROOT, &field.name)))
        });
        let pairs = commas(pairs);
        self.line(format_args!("__p::own::fields([{pairs}])"));
    }

    /// A `Callable` for each function that the catalog can call, each followed by a comma.
    pub fn callables(&mut self) {
        let usage = Usage::of(self.program);
        self.is_repeat = true;
        for step in &usage.parts[ROOT].steps {
            let Some(access @ Access { op: OwnOp::Call(function), .. }) = step.access else { continue };
            if !function.takes_scalars() {
                continue;
            }
            let header = format!(
                "__p::Callable {{ prompt: {:?}, key: {:?}, call: |_arguments|",
                self.program.id,
                access.op.key()
            );
            self.block(header, |code| {
                code.import_probes();
                let result = code.expression(|code| {
                    let call = code.call_with_scalars(function, &access.operands);
                    let result = code.held(call, false);
                    code.reflect(&result, &usage, Some(step.to))
                });
                code.line(format_args!("__p::Some({result})"));
            });
            self.line("},");
        }
    }

    fn call_with_scalars(&mut self, function: &own::Function, operands: &[Expr]) -> String {
        let arguments = function.arguments.iter().zip(operands).enumerate().map(|(at, (ty, operand))| {
            let sample = match ty {
                None => unsuffixed(operand.constant().unwrap_or(&Value::Int(0))),
                Some(Type::Bool) => "false".to_owned(),
                Some(ty) if ty.is_number() => format!("0{ty}"),
                Some(_) => {
                    return format!("&*{}", self.temporary(format_args!("_arguments.get({at})?.printed()")));
                }
            };
            format!("__p::own::like({sample}, *_arguments.get({at})?)?")
        });
        format!("{}({})", function.path, commas(arguments))
    }

    /// An expression for `value` as a `Value<'static>`. `part` is what the prompt uses of it.
    fn reflect(&mut self, value: &Operand, usage: &Usage<'_>, part: Option<usize>) -> String {
        let next = |key: &str| usage.next(part?, key);
        // `json` on a generated type reaches every Rust value inside it.
        let is_serialized = next(&OwnOp::Serialize.key()).is_some();
        let outer = self.is_serialized;
        self.is_serialized |= is_serialized && !value.is_own();
        let code = if value.is_own() {
            self.expression(|function| function.members(value, usage, part))
        } else if value.is_scalar() {
            format!("{}.to_value()", value.scalar())
        } else if value.optional {
            format!(
                "{}.map_or(__p::Value::None, |value| {})",
                value.code,
                self.reflect(&value.unwrapped("value"), usage, part)
            )
        } else if let Some(Type::Struct(named)) = value.ty() {
            let pairs = named.fields.iter().map(|field| {
                format!("({:?}, {})", field.name, self.reflect(&value.field(field), usage, next(&field.name)))
            });
            format!("__p::own::fields([{}])", commas(pairs))
        } else {
            let element = value.element().at("item");
            let item = self.reflect(&element.item, usage, next(ITEM));
            let each = element.key.map_or(item.clone(), |key| {
                format!("__p::Value::from([{}.to_value(), {item}])", key.scalar())
            });
            format!("{}.iter().map(|item| {each}).collect::<__p::Value<'static>>()", value.slice())
        };
        self.is_serialized = outer;
        code
    }

    fn members(&mut self, value: &Operand, usage: &Usage<'_>, part: Option<usize>) -> String {
        let steps = part.map_or(&[][..], |part| &usage.parts[part].steps);
        // A method may be `Option`'s own. All else is asked of the content.
        let (outer, inner): (Vec<&Step<'_>>, Vec<&Step<'_>>) = steps.iter().partition(|step| {
            !step.is_unwrapped && matches!(step.access, Some(Access { op: OwnOp::Method(_), .. }))
        });
        let is_serialized = std::mem::take(&mut self.is_serialized);
        let (members, content, site) = (self.fresh("members"), self.fresh("content"), Site::default());
        self.line(format_args!("let mut {members} = __p::own::Members::default();"));
        outer.into_iter().for_each(|step| self.member(&members, value, step, usage));
        let option = self.ask(value, &OwnOp::Unwrap, "", &site);
        self.block(format_args!("if let __p::Some({content}) = {}", option.code), |function| {
            let content = option.unwrapped(&content);
            function.line(format_args!(
                "{members}.add({:?}, {}.truth());",
                OwnOp::Truth.key(),
                probe(&content.code)
            ));
            if is_serialized {
                function.line(format_args!(
                    "{members}.add({:?}, {});",
                    OwnOp::Serialize.key(),
                    function.serialized(&content, &site)
                ));
            }
            inner.into_iter().for_each(|step| function.member(&members, &content, step, usage));
        });
        self.is_serialized = is_serialized;
        format!("{members}.finish()")
    }

    fn member(&mut self, members: &str, value: &Operand, step: &Step<'_>, usage: &Usage<'_>) {
        let Some(Access { op, site, .. }) = step.access else { return };
        if matches!(op, OwnOp::Truth | OwnOp::Covers(..) | OwnOp::Index | OwnOp::Slice) {
            return;
        }
        let code = self.expression(|function| match op {
            OwnOp::Serialize => function.serialized(value, site),
            OwnOp::Contains => {
                let (parts, each) =
                    (function.parts(&value.code, site), function.single("(*each)", Want::Printable, site));
                format!(
                    "__p::own::searched({}.text(), {parts}.iter().map(|each| {each}))",
                    probe(&value.code)
                )
            }
            _ => {
                let answer = function.ask(value, op, "", site);
                function.reflect(&answer, usage, Some(step.to))
            }
        });
        self.line(format_args!("{members}.add({:?}, {code});", op.key()));
    }
}
