//! Code that describes Rust values to the evaluator: all that the prompt uses of each, and no more.
//!
//! Whatever could run the user's code is put off until the template reaches it, through the variable
//! `lazy`. The module `eval::lazy` in `prompt-core` says how that works.

use prompt_core::Value;
use prompt_core::program::own::{Access, OwnOp, Site, Want};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, own};

use super::calls::{placed_call, unsuffixed};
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
                "__p::Callable {{ prompt: {:?}, key: {:?}, call: |_arguments, position| __p::Box::pin(async move",
                self.program.id,
                access.op.key()
            );
            self.block(header, |code| {
                code.serve(|code| {
                    let call = code.call_with_scalars(function, &access.operands, &access.site);
                    let result = code.held(call, false);
                    code.reflect(&result, &usage, Some(step.to))
                });
            });
            self.line(") },");
        }
    }

    /// The body of a task. The temporaries that `read` needs live as long as the task does.
    fn serve(&mut self, read: impl FnOnce(&mut Self) -> String) {
        self.inline_scope(|function| {
            let (statements, value) = function.aside(read);
            function
                .line(format_args!("let lazy = __p::Lazy::at(position); {statements} let value = {value};"));
            function.line("lazy.serve(value).await");
        });
    }

    fn call_with_scalars(&mut self, function: &own::Function, operands: &[Expr], site: &Site) -> String {
        let arguments = function.arguments.iter().zip(operands).enumerate().map(|(at, (ty, operand))| {
            let argument = format!("__p::maybe(_arguments.get({at}))");
            let sample = match ty {
                None => unsuffixed(operand.constant().unwrap_or(&Value::Int(0))),
                Some(Type::Bool) => "false".to_owned(),
                Some(ty) if ty.is_number() => format!("0{ty}"),
                Some(_) => {
                    return format!("&*{}", self.temporary(format_args!("{argument}.printed()")));
                }
            };
            format!("match __p::own::like({sample}, {argument}) {{ __p::Some(value) => value, __p::None => return }}")
        });
        placed_call(function, arguments, site)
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
            let truth = function.put_off(&content, false, |function, content| {
                format!("{}.into()", function.ask(content, &OwnOp::Truth, "", &site).code)
            });
            function.line(format_args!("{members}.add({:?}, {truth});", OwnOp::Truth.key()));
            if is_serialized {
                let json = function
                    .put_off(&content, false, |function, content| function.serialized(content, &site));
                function.line(format_args!("{members}.add({:?}, {json});", OwnOp::Serialize.key()));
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
        let read = |function: &mut Self, value: &Operand| match op {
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
        };
        let code = match op {
            OwnOp::Field(_) | OwnOp::Payload(..) => self.expression(|function| read(function, value)),
            _ => self.put_off(value, matches!(op, OwnOp::Method(_) | OwnOp::Items(_)), read),
        };
        self.line(format_args!("{members}.add({:?}, {code});", op.key()));
    }

    /// A ticket for what `read` makes of `value`. With `is_kept`, the result has parts that may be read later.
    fn put_off(
        &mut self,
        value: &Operand,
        is_kept: bool,
        read: impl FnOnce(&mut Self, &Operand) -> String,
    ) -> String {
        // The closure takes a copy of this reference, and so leaves the value where it is.
        let (reference, subject) = if value.optional {
            (value.code.clone(), Operand { code: "subject".to_owned(), ..value.clone() })
        } else {
            (format!("&{}", value.code), value.unwrapped("subject"))
        };
        let ticket = if is_kept {
            let (task, ()) = self.aside(|function| function.serve(|function| read(function, &subject)));
            format!("lazy.task(move |position| __p::Box::pin(async move {{ {task} }}))")
        } else {
            format!("lazy.plain(move || {})", self.expression(|function| read(function, &subject)))
        };
        format!("{{ let subject = {reference}; {ticket} }}")
    }
}
