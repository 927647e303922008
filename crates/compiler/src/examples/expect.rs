//! An expected value: how it is read against a type, and how a real value is compared with it.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::value::scalar::{AsScalar as _, Comparison};
use prompt_core::{Value, names};
use prompt_schema::{Id, Kind, ROOT, Schema};
use regex::Regex;
use unicode_normalization::UnicodeNormalization as _;

use super::values::{unquoted, whole_number};
use crate::diagnostics::{Code, Problem};
use crate::formats::{self, Data, Entry};

const MATCHERS: [&str; 6] = ["$any", "$contains", "$matches", "$min", "$max", "$not"];

/// What a value must be.
#[derive(Clone)]
pub struct Expect {
    test: Test,
    /// As it was written, in JSON.
    written: String,
}

#[derive(Clone, Debug)]
enum Test {
    Equals(Value<'static>),
    /// Fields that are not named may be anything.
    Fields(Vec<(String, Expect)>),
    Items(Vec<Expect>),
    /// In a text, this text. In a list, an item that meets this.
    Contains(Option<String>, Option<Box<Expect>>),
    Matches(Arc<Regex>),
    /// A number that is not on this side of the bound.
    Never(Ordering, Value<'static>),
    Not(Box<Expect>),
    All(Vec<Expect>),
    /// One for each item of `$any`, or one reading for each arm of a union.
    Any(Vec<Expect>),
}

/// It leaves out the spelling, so that two expectations with one meaning look alike.
impl std::fmt::Debug for Expect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.test.fmt(f)
    }
}

/// `text` in Unicode NFC, with plain line ends. Two texts that read the same are then equal.
fn normalized(text: &str) -> String {
    text.replace("\r\n", "\n").nfc().collect()
}

/// The same without the line breaks at its end, which a block of YAML adds unasked.
fn comparable(text: &str) -> String {
    normalized(text).trim_end_matches('\n').to_owned()
}

impl Expect {
    pub(super) fn anything() -> Self {
        Self { test: Test::All(Vec::new()), written: "{}".to_owned() }
    }

    /// The value that this names, if it has no matcher. Any fields that it leaves open are left out.
    pub fn exact(&self) -> Option<Value<'static>> {
        match &self.test {
            Test::Equals(value) => Some(value.clone()),
            Test::Fields(fields) => fields
                .iter()
                .map(|(key, field)| Some((key.clone(), field.exact()?)))
                .collect::<Option<Vec<_>>>()
                .map(Value::map),
            Test::Items(items) => items.iter().map(Self::exact).collect(),
            _ => None,
        }
    }

    /// Why `value`, which is called `name`, does not meet this, if it does not.
    pub fn fault(&self, name: &str, value: &Value<'_>) -> Option<String> {
        match (&self.test, value) {
            (Test::Fields(fields), Value::Map(_)) => fields.iter().find_map(|(key, field)| {
                field.fault(&format!("`{key}`"), value.get(key).unwrap_or(&Value::None))
            }),
            _ if self.holds(value) => None,
            _ => {
                let json = value.to_json();
                let found = if json.len() > 80 { "something else" } else { &json };
                Some(format!("expected {name} to be {}, and got {found}", self.written))
            }
        }
    }

    fn holds(&self, value: &Value<'_>) -> bool {
        let is_number = |value: &Value<'_>| value.scalar().float().is_some();
        let compare = |comparison, other: &Value<'_>| value.scalar().compare(comparison, other.scalar());
        match (&self.test, value) {
            (Test::Equals(wanted), _) if is_number(wanted) && is_number(value) => {
                compare(Comparison::Eq, wanted)
            }
            (Test::Equals(Value::Text(wanted)), Value::Text(text)) => comparable(wanted) == comparable(text),
            (Test::Equals(wanted), _) => value == wanted,
            (Test::Fields(fields), Value::Map(_)) => {
                fields.iter().all(|(key, field)| field.holds(value.get(key).unwrap_or(&Value::None)))
            }
            (Test::Items(wanted), Value::List(items)) => {
                wanted.len() == items.len()
                    && wanted.iter().zip(items).all(|(wanted, item)| wanted.holds(item))
            }
            (Test::Contains(Some(part), _), Value::Text(text)) => {
                (normalized(text) + "\n").contains(&normalized(part))
            }
            (Test::Contains(_, Some(wanted)), Value::List(items)) => {
                items.iter().any(|item| wanted.holds(item))
            }
            (Test::Matches(pattern), Value::Text(text)) => pattern.is_match(&normalized(text)),
            (Test::Never(side, bound), _) => {
                is_number(value)
                    && !compare(if side.is_lt() { Comparison::Lt } else { Comparison::Gt }, bound)
            }
            (Test::Not(other), _) => !other.holds(value),
            (Test::All(all), _) => all.iter().all(|each| each.holds(value)),
            (Test::Any(all), _) => all.iter().any(|each| each.holds(value)),
            (Test::Fields(_) | Test::Items(_) | Test::Contains(..) | Test::Matches(_), _) => false,
        }
    }
}

pub(super) type Read<T> = Result<T, Box<Problem>>;

pub(super) fn fault<T>(data: &Data, message: String, help: impl Into<String>) -> Read<T> {
    Err(Box::new(Problem::new(Code::Example, data.span, message, help.into())))
}

/// Reads expectations of values that have this schema. `None` in place of a shape's id is a value of any type.
pub(super) struct ExpectReader<'s> {
    pub schema: &'s Schema,
    /// By their source. A data set may have the same one in every row, and each takes up to a megabyte.
    pub patterns: &'s RefCell<HashMap<String, Arc<Regex>>>,
}

impl ExpectReader<'_> {
    pub fn root(&self, data: &Data) -> Read<Expect> {
        self.read(data, Some(ROOT))
    }

    fn pattern(&self, source: &str) -> Result<Arc<Regex>, regex::Error> {
        let mut patterns = self.patterns.borrow_mut();
        if !patterns.contains_key(source) {
            patterns.insert(source.to_owned(), Arc::new(Regex::new(&comparable(source))?));
        }
        Ok(patterns[source].clone())
    }

    fn read(&self, data: &Data, shape: Option<Id>) -> Read<Expect> {
        let kind = shape.map_or(&Kind::Any, |id| &self.schema[id].kind);
        let is_matcher = |entry: &Entry| entry.key.starts_with('$');
        let test = match kind {
            Kind::Nullable(_) | Kind::Null | Kind::Any if data.is_null() => Test::Equals(Value::None),
            _ if data.entries().iter().any(is_matcher) => {
                Test::All(data.entries().iter().map(|entry| self.matcher(entry, shape)).collect::<Read<_>>()?)
            }
            Kind::Nullable(inner) => return self.read(data, Some(*inner)),
            Kind::Union(union) => self.any_arm(&union.arms, data, |arm| self.read(data, Some(arm)))?,
            _ => self.value(data, kind)?,
        };
        Ok(Expect { test, written: data.typed().to_json() })
    }

    fn any_arm(&self, arms: &[Id], data: &Data, read: impl Fn(Id) -> Read<Expect>) -> Read<Test> {
        let readings: Vec<Expect> = arms.iter().filter_map(|arm| read(*arm).ok()).collect();
        if readings.is_empty() {
            return fault(
                data,
                "this fits none of the forms that the value can have".to_owned(),
                "check its fields and values against the type",
            );
        }
        Ok(Test::Any(readings))
    }

    fn value(&self, data: &Data, kind: &Kind) -> Read<Test> {
        let typed = match kind {
            Kind::Integer(_) | Kind::Number { .. } | Kind::Bool => {
                whole_number(data).unwrap_or_else(|| unquoted(data))
            }
            _ => data.typed(),
        };
        Ok(match (kind, &data.kind) {
            (Kind::Any | Kind::Map(_) | Kind::Struct(_), formats::Kind::Map(entries)) => {
                let fields = entries.iter().map(|entry| Ok((entry.key.clone(), self.field(entry, kind)?)));
                let mut fields: Vec<(String, Expect)> = fields.collect::<Read<_>>()?;
                fields.sort_by(|(a, _), (b, _)| a.cmp(b));
                Test::Fields(fields)
            }
            (Kind::Any | Kind::List(_), formats::Kind::List(items)) => Test::Items(
                items.iter().map(|item| self.read(item, kind.children().pop())).collect::<Read<_>>()?,
            ),
            // Text keeps its spelling, so that `1.50` and `no` are as they were written.
            (Kind::Text, formats::Kind::Scalar(text, _)) if !data.is_null() => {
                // A reply that is only text is compared without the whitespace at its ends.
                let is_whole_reply = matches!(self.schema[ROOT].kind, Kind::Text);
                Test::Equals(comparable(if is_whole_reply { text.trim() } else { text }).into())
            }
            (Kind::Choice(choices), formats::Kind::Scalar(text, _)) => {
                let is_meant = |choice: &&Value<'_>| match choice.as_str() {
                    Some(name) => comparable(name) == comparable(text),
                    None => **choice == unquoted(data) || Some(*choice) == whole_number(data).as_ref(),
                };
                match choices
                    .iter()
                    .find(|choice| **choice == typed)
                    .or_else(|| choices.iter().find(is_meant))
                {
                    Some(choice) => Test::Equals(choice.clone()),
                    None => {
                        let known: Vec<String> = choices
                            .iter()
                            .map(|choice| choice.as_str().map_or_else(|| choice.to_json(), str::to_owned))
                            .collect();
                        return fault(
                            data,
                            format!("the value can never be `{text}`"),
                            names::hint(text, known.iter().map(String::as_str)),
                        );
                    }
                }
            }
            _ => match (kind, &typed) {
                (Kind::Any, _)
                | (Kind::Bool, Value::Bool(_))
                | (Kind::Integer(_), Value::Int(_))
                | (Kind::Number { .. }, Value::Int(_) | Value::F64(_)) => Test::Equals(typed),
                _ => {
                    return fault(
                        data,
                        format!("the value is {}, so it can never be {}", described(kind), typed.to_json()),
                        "correct this, or the prompt's type",
                    );
                }
            },
        })
    }

    fn field(&self, entry: &Entry, owner: &Kind) -> Read<Expect> {
        let Kind::Struct(object) = owner else { return self.read(&entry.value, owner.children().pop()) };
        match object.fields.iter().find(|field| *field.key == entry.key) {
            Some(field) if !field.is_required && entry.value.is_null() => self.read(&entry.value, None),
            Some(field) => self.read(&entry.value, Some(field.shape)),
            None if object.extra.is_some() => self.read(&entry.value, object.extra),
            None => {
                let help = names::hint(&entry.key, object.fields.iter().map(|field| &*field.key));
                Err(Box::new(Problem::new(
                    Code::Example,
                    entry.key_span,
                    format!("there is no field `{}`", entry.key),
                    help,
                )))
            }
        }
    }

    fn matcher(&self, entry: &Entry, shape: Option<Id>) -> Read<Expect> {
        let (name, data) = (entry.key.as_str(), &entry.value);
        let kind = shape.map_or(&Kind::Any, |id| &self.schema[self.schema.present(id)].kind);
        let text = || {
            data.text()
                .map_or_else(|| fault(data, format!("`{name}` takes text here"), "put it in quotes"), Ok)
        };
        let test = match (name, kind) {
            _ if !MATCHERS.contains(&name) => {
                return fault(
                    data,
                    format!("`{name}` is not a matcher"),
                    names::hint(name, MATCHERS.into_iter()),
                );
            }
            ("$not", _) => Test::Not(Box::new(self.read(data, shape)?)),
            ("$any", _) if data.items().is_empty() => {
                return fault(
                    data,
                    "`$any` takes a list of values or matchers".to_owned(),
                    "write it like `[a, b]`",
                );
            }
            ("$any", _) => {
                Test::Any(data.items().iter().map(|each| self.read(each, shape)).collect::<Read<_>>()?)
            }
            (_, Kind::Union(union)) => {
                self.any_arm(&union.arms, data, |arm| self.matcher(entry, Some(arm)))?
            }
            ("$contains", Kind::Text | Kind::Choice(_)) => Test::Contains(Some(text()?.to_owned()), None),
            ("$contains", Kind::List(_) | Kind::Any) => Test::Contains(
                data.text().map(str::to_owned),
                Some(Box::new(self.read(data, kind.children().pop())?)),
            ),
            ("$matches", Kind::Text | Kind::Choice(_) | Kind::Any) => match self.pattern(text()?) {
                Ok(pattern) => Test::Matches(pattern),
                Err(cause) => {
                    return fault(
                        data,
                        format!("invalid regex: {}", cause.to_string().lines().last().unwrap_or_default()),
                        "use the syntax of Rust's `regex` crate",
                    );
                }
            },
            ("$min" | "$max", Kind::Integer(_) | Kind::Number { .. } | Kind::Choice(_) | Kind::Any)
                if !is_text_choice(kind) =>
            {
                match unquoted(data) {
                    bound @ (Value::Int(_) | Value::F64(_)) => {
                        Test::Never(if name == "$min" { Ordering::Less } else { Ordering::Greater }, bound)
                    }
                    _ => {
                        return fault(data, format!("`{name}` takes a number"), "write it like `0.5`");
                    }
                }
            }
            _ => {
                let help = "`$contains` is for text and lists, `$matches` for text, and `$min` and `$max` for numbers";
                return fault(
                    data,
                    format!("the value is {}, so `{name}` cannot test it", described(kind)),
                    help,
                );
            }
        };
        let expect = Expect { test, written: String::new() };
        match kind {
            Kind::Choice(choices)
                if name != "$not" && name != "$any" && !choices.iter().any(|choice| expect.holds(choice)) =>
            {
                fault(
                    data,
                    format!(
                        "none of the values {} passes this `{name}`",
                        Value::from(choices.clone()).to_json()
                    ),
                    "correct it",
                )
            }
            _ => Ok(expect),
        }
    }
}

pub(super) fn is_text_choice(kind: &Kind) -> bool {
    matches!(kind, Kind::Choice(choices) if choices.iter().all(|choice| choice.as_str().is_some()))
}

fn described(kind: &Kind) -> &'static str {
    match kind {
        Kind::Bool => "`true` or `false`",
        Kind::Integer(_) => "a whole number",
        Kind::Number { .. } => "a number",
        Kind::Text => "text",
        Kind::Choice(_) => "one of a few values",
        Kind::List(_) => "a list",
        Kind::Map(_) | Kind::Struct(_) => "an object with fields",
        Kind::Null | Kind::Never => "null",
        Kind::Any | Kind::Nullable(_) | Kind::Union(_) => "of another type",
    }
}
