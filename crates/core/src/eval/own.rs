//! The user's own types, given as the JSON that serde writes, or described by an [`Object`].

use std::borrow::Cow;

use super::bind::describe;
use super::expr::{Evaluated, contains, index, is_true, length, owned, part, retained, shallow};
use super::lazy::{Lazy, Position, Redeem, Task, Tree};
use super::scope::Scope;
use crate::names::is_same_in_any_case;
use crate::program::own::{Access, Function, OwnOp, VariantPattern, View, Want};
#[cfg(feature = "tools")]
use crate::program::shape::Layout;
use crate::program::shape::Shape;
use crate::value::Object;
use crate::value::operation::{Op, range};
use crate::value::scalar::{AsScalar as _, Scalar};
use crate::{Value, ValueProblem};

/// One prompt's way to call one of the user's functions.
#[derive(Debug)]
pub struct Callable {
    pub prompt: &'static str,
    /// See `OwnOp::key`.
    pub key: &'static str,
    /// The task gives no answer if an argument does not fit its parameter.
    pub call: fn(Vec<Value<'static>>, Position) -> Task<'static>,
}

/// A long list of bad items would otherwise give as long an error.
const MOST_PROBLEMS: usize = 16;

/// What a use gives, or else the kind of value that it takes.
type Answer<'e> = Result<Evaluated<'e>, String>;

impl Scope<'_> {
    pub fn access<'e>(&'e self, access: &'e Access) -> Evaluated<'e> {
        let mut operands: Vec<Evaluated<'e>> =
            access.operands.iter().map(|operand| self.value(operand)).collect();
        if let OwnOp::Call(function) = &access.op {
            return Cow::Owned(self.call(access, function, &operands));
        }
        #[cfg_attr(not(feature = "tools"), expect(unused_mut))]
        let mut value = operands.remove(0);
        // Only the tools read the user's source, and so know a shape.
        #[cfg(feature = "tools")]
        if access.site.shape.is_known() {
            match access.op {
                OwnOp::Serialize => value = Cow::Owned(access.site.shape.as_serde(&value)),
                // A struct is true, even one that serde writes as `{}`.
                OwnOp::Truth
                    if matches!(*value, Value::Map(_))
                        && access.site.shape.definition().is_some_and(|ty| {
                            ty.layout == Layout::Usual
                                && ty.fields.iter().all(|field| field.name != "0")
                                && !ty.is_enum
                        }) =>
                {
                    return owned(true);
                }
                OwnOp::Field(_) | OwnOp::Is(_) | OwnOp::Payload(..) | OwnOp::Covers(..) => {
                    value = Cow::Owned(access.site.shape.as_rust(&value))
                }
                OwnOp::Items(_) | OwnOp::Index if access.site.shape.definition().is_none() => {
                    value = Cow::Owned(access.site.shape.as_rust(&value))
                }
                _ => {}
            }
        }
        let [first, second] =
            [0, 1].map(|at| operands.get(at).map_or(Scalar::None, |operand| operand.scalar()));
        let answer = match (&*value, &access.op) {
            (Value::Object(_) | Value::List(_) | Value::Map(_), OwnOp::Serialize) => {
                return Cow::Owned(self.serialized(&value));
            }
            (Value::Object(object), op) if object.answers(op) => self.ask(object, op, &value, first),
            (
                Value::None | Value::Object(_),
                OwnOp::Scalar(_) | OwnOp::Length | OwnOp::Is(_) | OwnOp::Covers(..),
            ) if access.operands[0].own_op() != Some(&OwnOp::Unwrap) => Err(wanted(&access.op)),
            (Value::None | Value::Object(_), _) => Ok(owned(Value::None)),
            // The shape has put its keys in Rust's order.
            (Value::Map(_), OwnOp::Items(view)) if matches!(&access.site.shape, Shape::Map(key, _) if matches!(**key, Shape::Scalar(_))) =>
            {
                return items(value, *view);
            }
            (_, op) => match fault(&value, op) {
                Some(expected) => Err(expected),
                None => return of_json(value, op, first, second),
            },
        };
        answer.unwrap_or_else(|expected| {
            let name = access.site.written.clone();
            self.report(match &*value {
                Value::None => ValueProblem::Missing { name, expected },
                Value::Map(_) if matches!(access.op, OwnOp::Method(_)) => ValueProblem::Method { name },
                Value::Map(_) if matches!(access.op, OwnOp::Items(_)) => {
                    let found =
                        "a map whose number keys are out of order; Rust gives them in ascending order";
                    ValueProblem::Mistyped { name, expected, found: found.to_owned() }
                }
                Value::Object(object) if object.is_absent() => ValueProblem::Missing { name, expected },
                Value::Object(object) => {
                    ValueProblem::Mistyped { name, expected, found: describe(&object.shown) }
                }
                other => ValueProblem::Mistyped { name, expected, found: describe(other) },
            });
            owned(Value::None)
        })
    }

    fn call(&self, access: &Access, function: &Function, arguments: &[Evaluated<'_>]) -> Value<'static> {
        let key = access.op.key();
        let callable = self
            .run
            .functions
            .iter()
            .copied()
            .flatten()
            .find(|each| each.prompt == self.run.program.id && each.key == key);
        if callable.is_none() && self.run.has_stand_ins {
            let shown: Vec<Cow<'_, str>> =
                arguments.iter().map(|argument| argument.scalar().printed()).collect();
            return format!("‹{}({})›", function.name, shown.join(", ")).into();
        }
        let call = |callable: &Callable| {
            let arguments = arguments.iter().map(|argument| argument.scalar().to_value()).collect();
            let results = self.run.lazy_results.get_or_init(|| Lazy::root(Tree::Functions));
            results.run(|position| (callable.call)(arguments, position))
        };
        callable.map(call).filter(|result| *result != Value::None).unwrap_or_else(|| {
            self.report(ValueProblem::Function { name: function.name.clone() });
            Value::Object(Box::default())
        })
    }

    fn ask<'e>(
        &self,
        object: &Object<'_>,
        op: &OwnOp,
        whole: &Evaluated<'e>,
        argument: Scalar<'_>,
    ) -> Answer<'e> {
        Ok(match (op, object.member(op).map(|member| self.read(member))) {
            (OwnOp::Unwrap, _) => whole.clone(),
            (OwnOp::Covers(..), _) => owned(Value::None),
            (OwnOp::Scalar(want), Some(value)) => {
                Cow::Owned(converted(&value, *want).ok_or_else(|| wanted(op))?)
            }
            (OwnOp::Contains, Some(parts)) => owned(contains(&parts, argument)),
            (_, Some(value)) => Cow::Owned(value),
            (_, None) => return Err(wanted(op)),
        })
    }

    /// `member`, or if it is a ticket, what that stands for.
    fn read(&self, member: &Value<'static>) -> Value<'static> {
        let Value::Object(object) = member else { return member.clone() };
        let reader: Option<&dyn Redeem> = match object.ticket.first() {
            None => return member.clone(),
            Some(tree) if *tree == Tree::Variables as usize => self.run.lazy_variables,
            Some(_) => self.run.lazy_results.get().map(|results| results as _),
        };
        reader.map_or(Value::None, |reader| reader.redeem(&object.ticket))
    }

    /// `value`, with each Rust value in it as data.
    fn serialized(&self, value: &Value<'_>) -> Value<'static> {
        match value {
            Value::Object(object) if object.shown == Value::None => {
                object.member(&OwnOp::Serialize).map_or(Value::None, |member| self.read(member))
            }
            Value::List(items) => items.iter().map(|item| self.serialized(item)).collect(),
            Value::Map(entries) => {
                Value::map(entries.iter().map(|(key, each)| (key.to_string(), self.serialized(each))))
            }
            other => other.clone().into_static(),
        }
    }

    /// After a function that cannot be called, nothing else is worth a word.
    fn report(&self, problem: ValueProblem) {
        let mut problems = self.run.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS
            && !problems.contains(&problem)
            && !matches!(problems.last(), Some(ValueProblem::Function { .. }))
        {
            problems.push(problem);
        }
    }
}

impl Object<'_> {
    fn member(&self, op: &OwnOp) -> Option<&Value<'static>> {
        let key = op.key();
        self.members.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// An absent value answers only `Option`'s own methods, and is otherwise like `Value::None`.
    fn answers(&self, op: &OwnOp) -> bool {
        !self.is_absent() || self.member(op).is_some()
    }

    /// Every value that is present has its truth among its members.
    fn is_absent(&self) -> bool {
        self.member(&OwnOp::Truth).is_none()
    }
}

/// What `op` takes, written like a type, since the message quotes it as one.
fn wanted(op: &OwnOp) -> String {
    match op {
        OwnOp::Scalar(Want::Number) => "number",
        OwnOp::Scalar(Want::Flag) => "bool",
        OwnOp::Scalar(_) => "text|number",
        OwnOp::Items(_) => "list|map",
        OwnOp::Length | OwnOp::Contains | OwnOp::Index | OwnOp::Slice => "text|list|map",
        OwnOp::Covers(variants, _) => {
            return variants.iter().map(VariantPattern::name).collect::<Vec<&str>>().join("|");
        }
        OwnOp::Is(_) | OwnOp::Payload(..) => "enum",
        OwnOp::Field(_)
        | OwnOp::Method(_)
        | OwnOp::Unwrap
        | OwnOp::Truth
        | OwnOp::Serialize
        | OwnOp::Call(_) => "struct",
    }
    .to_owned()
}

/// What `op` takes, if `value` is not that.
fn fault(value: &Value<'_>, op: &OwnOp) -> Option<String> {
    let (is_map, is_list, is_text) =
        (matches!(value, Value::Map(_)), value.as_list().is_some(), value.as_str().is_some());
    let fits = match op {
        OwnOp::Field(name) => is_map || name == "0" || (is_list && name.parse::<usize>().is_ok()),
        OwnOp::Method(name) => {
            let is_about_length = matches!(name.as_str(), "len" | "is_empty");
            value.get(&format!("{name}()")).or(named(value, name)).is_some()
                || (is_about_length && (is_map || is_list || is_text))
        }
        OwnOp::Scalar(want) => converted(value, *want).is_some(),
        OwnOp::Items(_) => is_list || (is_map && !has_unsorted_numbers(value)),
        OwnOp::Length | OwnOp::Contains | OwnOp::Index => is_list || is_map || is_text,
        OwnOp::Slice => is_list || is_text,
        OwnOp::Is(_) => variant(value).is_some(),
        OwnOp::Covers(variants, is_open) => variant(value).is_some_and(|name| {
            *is_open || variants.iter().any(|each| is_same_in_any_case(each.name(), name))
        }),
        OwnOp::Unwrap | OwnOp::Truth | OwnOp::Serialize | OwnOp::Payload(..) | OwnOp::Call(_) => true,
    };
    (!fits).then(|| wanted(op))
}

fn of_json<'e>(value: Evaluated<'e>, op: &OwnOp, first: Scalar<'_>, second: Scalar<'_>) -> Evaluated<'e> {
    let is_text = value.as_str().is_some();
    match op {
        OwnOp::Method(name) if value.get(&format!("{name}()")).is_some() => {
            part(value, |value| value.get(&format!("{name}()")))
        }
        OwnOp::Method(name) if name == "len" && named(&value, name).is_none() => {
            owned(value.as_str().map_or_else(|| length(&value), str::len))
        }
        OwnOp::Method(name) if name == "is_empty" && named(&value, name).is_none() => owned(!is_true(&value)),
        OwnOp::Field(name) | OwnOp::Method(name) => part(value, |value| member(value, name, None)),
        // This is how serde writes the `Err` of a `Result`.
        OwnOp::Truth if matches!(&*value, Value::Map(only) if only.len() == 1 && only[0].0 == "Err") => {
            owned(false)
        }
        OwnOp::Truth => owned(is_true(&value)),
        OwnOp::Scalar(want) => Cow::Owned(converted(&value, *want).unwrap_or_default()),
        OwnOp::Items(view) => items(value, *view),
        OwnOp::Length => owned(length(&value)),
        OwnOp::Contains if matches!(*value, Value::Map(_)) => owned(value.get(&first.printed()).is_some()),
        OwnOp::Contains => owned(contains(&value, first)),
        OwnOp::Index if is_text => Cow::Owned(Op::Character.apply(value.scalar(), first, second).to_value()),
        OwnOp::Index => part(value, |value| value.get(&first.printed()).or_else(|| index(value, first))),
        OwnOp::Slice if is_text => Cow::Owned(Op::Substring.apply(value.scalar(), first, second).to_value()),
        OwnOp::Slice => {
            let kept = range(first, second, length(&value));
            retained(value, |at| kept.contains(&at))
        }
        OwnOp::Is(pattern) => {
            owned(variant(&value).is_some_and(|name| is_same_in_any_case(name, pattern.name())))
        }
        OwnOp::Payload(pattern, field) => {
            part(value, |value| member(named(value, pattern.name())?, field, pattern.arity))
        }
        OwnOp::Covers(..) | OwnOp::Call(_) => owned(Value::None),
        OwnOp::Unwrap | OwnOp::Serialize => value,
    }
}

/// Serde writes a tuple as a list, unless it has one field, which then stands alone.
fn member<'w, 'e>(owner: &'w Value<'e>, name: &str, arity: Option<usize>) -> Option<&'w Value<'e>> {
    match (name.parse::<usize>(), owner.as_list().filter(|_| arity != Some(1))) {
        (Ok(position), Some(fields)) => fields.get(position),
        (Ok(0), None) => Some(owner),
        _ => named(owner, name),
    }
}

/// The value under the key `name`, or else under that key in another case.
fn named<'w, 'e>(owner: &'w Value<'e>, name: &str) -> Option<&'w Value<'e>> {
    let Value::Map(entries) = owner else { return None };
    let alike = || entries.iter().find(|(key, _)| is_same_in_any_case(key, name)).map(|(_, value)| value);
    owner.get(name).or_else(alike)
}

/// JSON does not say whether such keys were numbers or text in Rust, and the two sort differently.
fn has_unsorted_numbers(map: &Value<'_>) -> bool {
    let Value::Map(entries) = map else { return false };
    let numbers: Option<Vec<i128>> = entries.iter().map(|(key, _)| key.parse().ok()).collect();
    numbers.is_some_and(|numbers| !numbers.is_sorted())
}

/// The variant of an enum's value.
fn variant<'v>(value: &'v Value<'_>) -> Option<&'v str> {
    match value {
        Value::Text(name) => Some(name),
        Value::Map(entries) if entries.len() == 1 => Some(&entries[0].0),
        _ => None,
    }
}

/// The keys of a JSON object are text, whatever they were in Rust, so text may spell a number.
fn converted(value: &Value<'_>, want: Want) -> Option<Value<'static>> {
    let scalar = Some(value.scalar()).filter(|scalar| scalar.is_defined())?;
    match (want, scalar) {
        (Want::Text, _) => Some(scalar.printed().into_owned().into()),
        (Want::Number, Scalar::Text(text)) => {
            text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::F64)).ok()
        }
        (Want::Number, _) if scalar.float().is_none() => None,
        (Want::Flag, _) => scalar.printed().parse().ok().map(Value::Bool),
        (Want::Printable | Want::Number, _) => Some(scalar.to_value()),
    }
}

fn items(value: Evaluated<'_>, view: View) -> Evaluated<'_> {
    if value.as_list().is_some() && view != View::Keyed {
        return value;
    }
    Cow::Owned(match shallow(value) {
        Value::List(items) => {
            items.into_iter().enumerate().map(|(at, item)| Value::from([at.into(), item])).collect()
        }
        Value::Map(entries) => entries
            .into_iter()
            .map(|(key, value)| match view {
                View::Keys => Value::Text(key),
                View::Values => value,
                View::Entries | View::Keyed => Value::from([Value::Text(key), value]),
            })
            .collect(),
        _ => Value::None,
    })
}
