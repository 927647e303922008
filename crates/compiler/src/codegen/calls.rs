//! Calls of the user's functions.

use prompt_core::Value;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, own};

use super::function::Function;
use super::literal::literal;
use super::operand::Operand;
use super::own::probe;
use super::places::{checked, placed, shared};

impl Function<'_> {
    pub fn call(&mut self, function: &own::Function, operands: &[Expr], site: &own::Site) -> Operand {
        // The optionals that a test has shown to be present, each with a name for its content.
        let mut unwrapped: Vec<(String, String)> = Vec::new();
        let mut arguments = Vec::new();
        for (expr, ty) in operands.iter().zip(&function.arguments) {
            let mut value = self.operand(expr);
            if value.optional && !value.is_scalar() {
                let name = self.fresh("argument");
                let content = value.unwrapped(&name);
                unwrapped.push((name, std::mem::replace(&mut value, content).code));
            }
            arguments.push(match (ty, expr.constant()) {
                (None, Some(number)) => unsuffixed(number),
                (Some(_), Some(text @ Value::Text(_))) => literal(text, None),
                (ty, _) => self.argument(&value, ty.as_ref().unwrap_or(&Type::F64)),
            });
        }
        let call = placed_call(function, arguments, site);
        let inside =
            |call: String, (name, option): &(String, String)| format!("{option}.and_then(|{name}| {call})");
        if unwrapped.is_empty() {
            self.held(call, false)
        } else {
            self.held(unwrapped.iter().fold(format!("__p::Some({call})"), inside), true)
        }
    }

    fn argument(&mut self, value: &Operand, ty: &Type) -> String {
        let (code, scalar) = (&value.code, value.scalar());
        match ty {
            _ if (ty.is_number() || *ty == Type::Bool) && value.ty() == Some(ty) && !value.optional => {
                code.clone()
            }
            Type::Bool => format!("{scalar}.is_true()"),
            Type::Int(_) => format!("__p::own::integer({scalar}, {ty}::MIN, {ty}::MAX)"),
            Type::F32 | Type::F64 => format!("{scalar}.float().unwrap_or_default() as {ty}"),
            Type::Own(_) => format!("{}.argument()", probe(code)),
            Type::List(_) | Type::Vec(_) | Type::Map(_) => value.slice(),
            Type::Struct(_) | Type::Optional(_) => format!("&{code}"),
            // The result may borrow from it.
            Type::Str | Type::Untrusted | Type::String | Type::Display | Type::Enum(_) => {
                format!("&*{}", self.temporary(format_args!("{scalar}.printed()")))
            }
        }
    }
}

/// The call, with its place on every line that an error may point at.
///
/// The catalog makes the same call with other expressions as arguments. So the arguments get names, and the rest is shared.
pub(super) fn placed_call(
    function: &own::Function,
    arguments: impl IntoIterator<Item = String>,
    site: &own::Site,
) -> String {
    let values: Vec<String> = arguments.into_iter().map(|argument| format!("{argument},")).collect();
    let names = || (0..values.len()).map(|at| format!("argument{at},"));
    let passed: String = names().map(|name| placed(&name, site)).collect();
    let call = placed(&format!("{}(", checked(&function.path)), site);
    let arm = format!("{{ ({}) => {call}{passed}) }}", names().collect::<String>());
    format!("(match ({}) {})", values.concat(), shared(arm, site))
}

/// A number whose type the function decides.
pub(super) fn unsuffixed(number: &Value<'_>) -> String {
    match number {
        Value::F64(float) if float.is_finite() => format!("{float:?}"),
        Value::Int(_) | Value::U128(_) => number.to_json(),
        other => literal(other, None),
    }
}
