//! Checks run-time values against a prompt's variables, and puts them in the evaluator's order.

use std::borrow::Cow;
use std::fmt;

use super::Callable;
use super::lazy::Redeem;
use crate::program::Program;
use crate::program::types::{Field, IntType, Type};
use crate::value::Object;
use crate::value::scalar::AsScalar;
use crate::{Error, Value, ValueProblem, names};

/// What to do with a value that the prompt has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Refuse,
    Ignore,
}

/// One value of the right type for each of a prompt's variables.
pub struct Arguments<'a> {
    pub(crate) values: Vec<Value<'a>>,
    pub functions: &'static [&'static [Callable]],
    /// What takes the tickets in the values, where they describe Rust values.
    pub lazy: Option<&'a dyn Redeem>,
    /// Whether a call of a function that is not at hand prints as itself, rather than failing.
    pub has_stand_ins: bool,
}

impl Program {
    pub fn bind<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &'a self,
        values: impl IntoIterator<Item = (K, V)>,
        extra: Extra,
    ) -> Result<Arguments<'a>, Error> {
        // Serde writes every field of a type, whichever the prompt reads.
        let extra = if self.owner.is_some() { Extra::Ignore } else { extra };
        let mut binder = Binder { extra, problems: Vec::new() };
        let bound = binder.arrange(&self.variables, values, &Path::Root);
        if binder.problems.is_empty() {
            Ok(Arguments { values: bound, functions: &[], lazy: None, has_stand_ins: false })
        } else {
            Err(Error::values(&self.id, binder.problems))
        }
    }
}

/// `value` as a value of `ty`, if it is one or spells one.
pub fn coerce<'a>(mut value: Value<'a>, ty: &Type) -> Option<Value<'a>> {
    let mut binder = Binder { extra: Extra::Refuse, problems: Vec::new() };
    binder.fit(&mut value, ty, &Path::Root);
    binder.problems.is_empty().then_some(value)
}

enum Path<'p> {
    Root,
    Field(&'p Path<'p>, &'p str),
    Item(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Field(Self::Root, name) => f.write_str(name),
            Self::Field(parent, name) => write!(f, "{parent}.{name}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

struct Binder {
    extra: Extra,
    problems: Vec<ValueProblem>,
}

impl Binder {
    fn arrange<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &mut self,
        fields: &[Field],
        values: impl IntoIterator<Item = (K, V)>,
        path: &Path<'_>,
    ) -> Vec<Value<'a>> {
        // Callers mostly give every value, in order, so those that do come that way skip the search.
        let mut values = values.into_iter().peekable();
        let mut arranged: Vec<Value<'a>> = Vec::with_capacity(fields.len());
        for field in fields {
            let Some((_, value)) = values.next_if(|(key, _)| key.as_ref() == field.name) else { break };
            arranged.push(given_for(field, value.into()));
        }
        if arranged.len() < fields.len() || values.peek().is_some() {
            arranged = self.search(fields, arranged, values, path);
        }
        for (value, field) in arranged.iter_mut().zip(fields) {
            self.fit(value, &field.ty, &Path::Field(path, &field.name));
        }
        arranged
    }

    /// Puts each of `values` in its field's place, after the `first` that are in theirs already.
    fn search<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &mut self,
        fields: &[Field],
        first: Vec<Value<'a>>,
        values: impl Iterator<Item = (K, V)>,
        path: &Path<'_>,
    ) -> Vec<Value<'a>> {
        let placed = first.len();
        let mut slots: Vec<Option<Value<'a>>> = first.into_iter().map(Some).collect();
        slots.resize(fields.len(), None);
        for (likely, (key, value)) in (placed..).zip(values) {
            let key = key.as_ref();
            let name = || Path::Field(path, key).to_string();
            match find(fields, key, likely) {
                Some(index) if slots[index].is_none() => {
                    slots[index] = Some(given_for(&fields[index], value.into()))
                }
                Some(_) => self.problems.push(ValueProblem::Duplicate { name: name() }),
                None if self.extra == Extra::Ignore => {}
                None => {
                    let near = names::closest(&names::normalize(key), fields.iter().map(|f| f.name.as_str()));
                    self.problems
                        .push(ValueProblem::Unknown { name: name(), suggestion: near.map(str::to_owned) });
                }
            }
        }
        slots.into_iter().map(Option::unwrap_or_default).collect()
    }

    #[inline]
    fn fit(&mut self, value: &mut Value<'_>, ty: &Type, path: &Path<'_>) {
        match (ty, &*value) {
            (
                Type::Str | Type::Untrusted | Type::String | Type::Display,
                Value::Text(_) | Value::Object(_),
            )
            | (Type::Bool, Value::Bool(_)) => {}
            (Type::Int(int), Value::Int(number)) if fits(*int, *number) => {}
            _ => self.refit(value, ty, path),
        }
    }

    fn refit(&mut self, value: &mut Value<'_>, ty: &Type, path: &Path<'_>) {
        match (ty.required(), &mut *value) {
            (_, Value::None) if ty.is_optional() => {}
            (Type::Own(own), Value::List(items)) if own.is_one_of(&["HashSet", "BTreeSet"]) => {
                // The order of anything else, such as an enum's, cannot be told from its JSON.
                if own.has_number_keys() || own.has_text_keys() {
                    items.sort_by(Value::order);
                }
            }
            (Type::Own(own), Value::Map(entries)) if own.is_one_of(&["HashMap", "BTreeMap"]) => {
                if own.has_number_keys() {
                    entries.sort_by_key(|(key, _)| key.parse::<i128>().ok());
                } else if own.has_text_keys() {
                    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
                }
            }
            // The evaluator checks each use of such a value. A few types have `null` among theirs.
            (Type::Own(own), given)
                if *given != Value::None
                    || own.path.is_empty()
                    || own.path.contains("Option<")
                    || own.path.ends_with("::Value") => {}
            (_, Value::None) => {
                self.problems.push(ValueProblem::Missing { name: path.to_string(), expected: ty.to_string() })
            }
            (inner, _) if ty.is_optional() => self.fit(value, inner, path),
            (Type::Enum(named), Value::Text(text)) if named.values.iter().any(|each| each == text) => {}
            (Type::List(item) | Type::Vec(item), Value::List(items)) => {
                for (index, each) in items.iter_mut().enumerate() {
                    self.fit(each, item, &Path::Item(path, index));
                }
            }
            (Type::Map(_), Value::List(pairs))
                if pairs.iter().all(|pair| matches!(pair.as_list(), Some([Value::Text(_), _]))) =>
            {
                *value = Value::Map(pairs.drain(..).filter_map(entry).collect());
                self.refit(value, ty, path);
            }
            (Type::Map(item), Value::Map(entries)) => {
                for (key, each) in entries {
                    self.fit(each, item, &Path::Field(path, key));
                }
            }
            (Type::Struct(named), Value::Map(given)) => self.fit_struct(given, &named.fields, path),
            (wanted, _) => match convert(value, wanted) {
                Some(converted) => *value = converted,
                None => {
                    let expected = match wanted {
                        Type::Enum(named) => named.to_string(),
                        _ => ty.to_string(),
                    };
                    self.problems.push(ValueProblem::Mistyped {
                        name: path.to_string(),
                        expected,
                        found: describe(value),
                    });
                }
            },
        }
    }

    fn fit_struct<'a>(
        &mut self,
        given: &mut Vec<(Cow<'a, str>, Value<'a>)>,
        fields: &[Field],
        path: &Path<'_>,
    ) {
        if given.iter().map(|(key, _)| key.as_ref()).eq(fields.iter().map(Field::key)) {
            for ((_, value), field) in given.iter_mut().zip(fields) {
                if field.is_tested_text {
                    keep_false(value, &field.ty);
                }
                self.fit(value, &field.ty, &Path::Field(path, &field.name));
            }
        } else {
            let values = self.arrange(fields, given.drain(..), path);
            given.extend(fields.iter().map(|field| Cow::Owned(field.key().to_owned())).zip(values));
        }
        // A variable's default is in the program, but `json` prints a struct without reading its fields.
        for ((_, value), field) in given.iter_mut().zip(fields) {
            if let (Value::None, Some(default)) = (&*value, &field.default) {
                *value = default.clone();
            }
        }
    }
}

fn entry(pair: Value<'_>) -> Option<(Cow<'_, str>, Value<'_>)> {
    let Value::List(pair) = pair else { return None };
    let [Value::Text(key), value] = <[Value<'_>; 2]>::try_from(pair).ok()? else { return None };
    Some((key, value))
}

#[inline]
fn given_for<'a>(field: &Field, mut value: Value<'a>) -> Value<'a> {
    if field.is_tested_text {
        keep_false(&mut value, &field.ty);
    }
    value
}

/// As text, `0` and `false` would test as true, and `null` would be missing.
fn keep_false(value: &mut Value<'_>, ty: &Type) {
    let is_false = !value.scalar().is_true();
    match (ty.required(), &mut *value) {
        (_, Value::None) if ty.is_optional() => {}
        (Type::List(item), Value::List(items)) => items.iter_mut().for_each(|each| keep_false(each, item)),
        (Type::Map(item), Value::Map(entries)) => {
            entries.iter_mut().for_each(|(_, each)| keep_false(each, item))
        }
        (Type::Str, Value::None | Value::Bool(_) | Value::Int(_) | Value::F32(_) | Value::F64(_))
            if is_false =>
        {
            let shown = if *value == Value::None { String::new() } else { value.to_json() };
            *value = Value::Object(Box::new(Object { shown: shown.into(), ..Object::default() }));
        }
        _ => {}
    }
}

fn find(fields: &[Field], key: &str, likely: usize) -> Option<usize> {
    let bare = key.strip_prefix(names::VARIABLE_PREFIX).unwrap_or(key);
    if fields.get(likely).is_some_and(|field| field.name == bare) {
        return Some(likely);
    }
    let position = |name: &str| fields.iter().position(|field| field.name == name);
    position(bare).or_else(|| position(&names::normalize(key)))
}

#[inline]
fn fits(int: IntType, number: i128) -> bool {
    number >= int.min() && (number < 0 || number.unsigned_abs() <= int.max())
}

/// Command lines and MCP give every value as text, and JSON gives numbers where text is declared.
fn convert(value: &Value<'_>, ty: &Type) -> Option<Value<'static>> {
    let text = match value {
        Value::List(_) | Value::Map(_) => return None,
        Value::Text(text) => Cow::Borrowed(text.as_ref()),
        _ if is_rounded(value) && !matches!(ty, Type::F32 | Type::F64 | Type::Display) => return None,
        Value::F32(_) | Value::F64(_) if !value.scalar().float()?.is_finite() => {
            value.scalar().float()?.to_string().into()
        }
        _ => value.to_json().into(),
    };
    match ty {
        Type::Str | Type::Untrusted | Type::String | Type::Display => Some(text.into_owned().into()),
        Type::Enum(named) => named.values.iter().find(|each| **each == text).map(|each| each.clone().into()),
        Type::Bool => text.parse().ok().map(Value::Bool),
        Type::F32 => text.parse().ok().map(Value::F32),
        Type::F64 => text.parse().ok().map(Value::F64),
        Type::Int(int) => match text.parse::<i128>() {
            Ok(number) => fits(*int, number).then_some(Value::Int(number)),
            Err(_) => text.parse::<u128>().ok().filter(|number| *number <= int.max()).map(Value::from),
        },
        Type::List(_) | Type::Vec(_) | Type::Map(_) | Type::Own(_) | Type::Optional(_) | Type::Struct(_) => {
            None
        }
    }
}

/// JSON gives a whole number past 64 bits as a float, whose last digits are not the ones written.
fn is_rounded(value: &Value<'_>) -> bool {
    matches!(value, Value::F64(number) if number.is_finite() && number.abs() > (1_u64 << f64::MANTISSA_DIGITS) as f64)
}

pub(super) fn describe(value: &Value<'_>) -> String {
    const SHOWN: usize = 40;
    match value {
        Value::List(_) => "a list".to_owned(),
        Value::Map(_) => "a struct".to_owned(),
        _ if is_rounded(value) => "a rounded number; give one this large as text".to_owned(),
        Value::Text(text) if text.chars().nth(SHOWN).is_some() => {
            format!("{:?}…", text.chars().take(SHOWN).collect::<String>())
        }
        other => other.to_json(),
    }
}
