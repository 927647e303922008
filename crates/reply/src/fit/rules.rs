//! Bounds, lengths, patterns and conditions. They hold for the value as repaired.

use std::cmp::Ordering;
use std::collections::HashSet;

use prompt_core::Value;
use prompt_schema::{Bound, Counted, Id, Kind, Rule, Shape};
use serde_json::Value as Json;

use super::{Fitted, Fitter, Path};

/// As much of a value as the simple rules ask about.
#[derive(Clone, Copy)]
enum Measure<'v> {
    Integer(i128),
    Float(f64),
    Text(&'v str),
    Items(usize),
    Other,
}

impl<'v> Measure<'v> {
    fn of(value: &'v Fitted<'_>) -> Self {
        match value {
            Fitted::Integer(number) | Fitted::Choice(_, Value::Int(number)) => Self::Integer(*number),
            Fitted::Float(number) | Fitted::Choice(_, Value::F64(number)) => Self::Float(*number),
            Fitted::Text(text) => Self::Text(text),
            Fitted::Choice(_, Value::Text(text)) => Self::Text(text),
            Fitted::List(items) => Self::Items(items.len()),
            _ => Self::Other,
        }
    }

    fn of_json(value: &'v Json) -> Self {
        match value {
            Json::Number(number) => number
                .as_i128()
                .map(Self::Integer)
                .or(number.as_f64().map(Self::Float))
                .unwrap_or(Self::Other),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::Items(items.len()),
            _ => Self::Other,
        }
    }

    fn float(self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    fn count(self, counted: Counted) -> Option<usize> {
        match (self, counted) {
            (Self::Text(text), Counted::Characters) => Some(text.chars().count()),
            (Self::Items(count), Counted::Items) => Some(count),
            _ => None,
        }
    }
}

fn float(limit: &Value<'_>) -> f64 {
    match limit {
        Value::Int(number) => *number as f64,
        Value::F64(number) => *number,
        _ => f64::NAN,
    }
}

#[inline]
fn is_within(value: Measure<'_>, bound: Bound, limit: &Value<'_>) -> bool {
    let order = match (value, limit) {
        (Measure::Integer(number), Value::Int(limit)) => Some(number.cmp(limit)),
        _ => value.float().and_then(|number| number.partial_cmp(&float(limit))),
    };
    order.is_none_or(|order| allows(bound, order))
}

/// Whether `bound` allows a number that compares so with its limit.
#[inline]
fn allows(bound: Bound, order: Ordering) -> bool {
    match bound {
        Bound::Minimum => order.is_ge(),
        Bound::Maximum => order.is_le(),
        Bound::Above => order.is_gt(),
        Bound::Below => order.is_lt(),
    }
}

/// Whether every rule of `shape` is a whole bound that `number` is within.
#[inline]
pub(super) fn has_only_bounds_on(shape: &Shape, number: i128) -> bool {
    let is_met = |rule: &Rule| matches!(rule, Rule::Bound(bound, Value::Int(limit)) if allows(*bound, number.cmp(limit)));
    shape.rules.iter().all(is_met)
}

fn is_multiple(value: Measure<'_>, step: &Value<'_>) -> bool {
    if let (Measure::Integer(number), Value::Int(step)) = (value, step) {
        return number.checked_rem(*step) == Some(0);
    }
    // In binary, 0.3 is not quite three times 0.1.
    value
        .float()
        .map(|number| number / float(step))
        .is_none_or(|times| (times - times.round()).abs() <= times.abs() * 1e-12)
}

impl Fitter<'_> {
    pub(super) fn meets_rules(&mut self, value: &Fitted<'_>, shape: &Shape, path: &Path<'_>) -> bool {
        let (mut json, mut meets_all) = (None, true);
        for rule in &shape.rules {
            let verdict = self.simple(rule, Measure::of(value)).unwrap_or_else(|| {
                match json.get_or_insert_with(|| value.given()) {
                    Ok(json) => self.holds(rule, json),
                    Err(cause) => Err(cause.to_string()),
                }
            });
            let message = match verdict {
                Ok(true) => continue,
                Ok(false) => unmet(rule),
                Err(cause) => format!("cannot be checked against the schema: {cause}"),
            };
            meets_all = self.fail::<()>(path, message).is_some();
        }
        meets_all
    }

    /// The verdict on a rule that needs no more than a measure.
    fn simple(&self, rule: &Rule, value: Measure<'_>) -> Option<Result<bool, String>> {
        Some(Ok(match rule {
            Rule::AtLeast(_, Counted::Keys) | Rule::AtMost(_, Counted::Keys) => return None,
            Rule::Bound(bound, limit) => is_within(value, *bound, limit),
            Rule::MultipleOf(step) => is_multiple(value, step),
            Rule::AtLeast(least, counted) => value.count(*counted).is_none_or(|count| count >= *least),
            Rule::AtMost(most, counted) => value.count(*counted).is_none_or(|count| count <= *most),
            Rule::Pattern(pattern) => {
                return Some(if let Measure::Text(text) = value {
                    self.matches(pattern, text)
                } else {
                    Ok(true)
                });
            }
            _ => return None,
        }))
    }

    fn matches(&self, pattern: &str, text: &str) -> Result<bool, String> {
        let found = self.compiled.patterns[pattern]
            .as_ref()
            .map_err(String::clone)
            .and_then(|regex| regex.is_match(text).map_err(|cause| cause.to_string()));
        found.map_err(|cause| format!("/{pattern}/: {cause}"))
    }

    fn holds(&mut self, rule: &Rule, value: &Json) -> Result<bool, String> {
        let (items, object) = (value.as_array().map_or(&[][..], Vec::as_slice), value.as_object());
        let keys = || object.into_iter().flat_map(|object| object.keys());
        Ok(match rule {
            Rule::AtLeast(least, Counted::Keys) => object.is_none_or(|object| object.len() >= *least),
            Rule::AtMost(most, Counted::Keys) => keys().count() <= *most,
            Rule::Bound(..)
            | Rule::MultipleOf(_)
            | Rule::AtLeast(..)
            | Rule::AtMost(..)
            | Rule::Pattern(_) => {
                return self.simple(rule, Measure::of_json(value)).unwrap_or(Ok(true));
            }
            Rule::Unique => items.iter().collect::<HashSet<&Json>>().len() == items.len(),
            Rule::Among(values) => values.iter().any(|each| Json::from(each) == *value),
            Rule::Prefix(first, rest) => {
                self.all(items.iter().enumerate().map(|(at, item)| (item, *first.get(at).unwrap_or(rest))))?
            }
            Rule::Contains { item, least, most } => {
                !value.is_array()
                    || (*least..=*most).contains(&self.count(items.iter().map(|each| (each, *item)))?)
            }
            Rule::Keys(shape) => self.all(
                keys()
                    .map(|key| Json::from(key.as_str()))
                    .collect::<Vec<Json>>()
                    .iter()
                    .map(|key| (key, *shape)),
            )?,
            Rule::Patterns { patterns, known, rest } => {
                let mut checks = Vec::new();
                for (key, value) in object.into_iter().flatten() {
                    let before = checks.len();
                    for (pattern, shape) in patterns {
                        checks.extend(self.matches(pattern, key)?.then_some((value, *shape)));
                    }
                    checks.extend((checks.len() == before && !known.contains(key)).then_some((value, *rest)));
                }
                self.all(checks)?
            }
            Rule::Needs(key, others) => {
                value.get(key).is_none() || others.iter().all(|other| value.get(other).is_some())
            }
            Rule::Implies(key, shape) => value.get(key).is_none() || self.conforms(value, *shape)?,
            Rule::Not(shape) => !self.conforms(value, *shape)?,
            Rule::AnyOf { arms, is_exclusive } => self.fits_arms(value, arms, *is_exclusive)?,
            Rule::If { test, then, otherwise } => {
                let shape = if self.conforms(value, *test)? { then } else { otherwise };
                self.conforms(value, *shape)?
            }
            Rule::Uncheckable(cause) => return Err(cause.clone()),
        })
    }

    fn fits_arms(&mut self, value: &Json, arms: &[Id], is_exclusive: bool) -> Result<bool, String> {
        let count = self.count(arms.iter().map(|arm| (value, *arm)))?;
        Ok(count == 1 || (count > 1 && !is_exclusive))
    }

    fn count<'v>(&mut self, checks: impl IntoIterator<Item = (&'v Json, Id)>) -> Result<usize, String> {
        checks.into_iter().map(|(value, id)| self.conforms(value, id).map(usize::from)).sum()
    }

    fn all<'v>(&mut self, checks: impl IntoIterator<Item = (&'v Json, Id)>) -> Result<bool, String> {
        checks
            .into_iter()
            .map(|(value, id)| self.conforms(value, id))
            .find(|verdict| *verdict != Ok(true))
            .unwrap_or(Ok(true))
    }

    /// Whether `value` has the shape `id` as it stands, with nothing converted.
    fn conforms(&mut self, value: &Json, id: Id) -> Result<bool, String> {
        let verdict = self.deeper(|fitter| {
            let shape = &fitter.schema[id];
            let of_kind = fitter.is_of_kind(value, &shape.kind);
            let verdicts =
                [of_kind].into_iter().chain(shape.rules.iter().map(|rule| fitter.holds(rule, value)));
            Some(verdicts.into_iter().find(|verdict| *verdict != Ok(true)).unwrap_or(Ok(true)))
        });
        verdict.unwrap_or_else(|| Err("there are too many alternatives".to_owned()))
    }

    fn is_of_kind(&mut self, value: &Json, kind: &Kind) -> Result<bool, String> {
        Ok(match (kind, value) {
            (Kind::Any, _) | (Kind::Null | Kind::Nullable(_), Json::Null) | (Kind::Bool, Json::Bool(_)) => {
                true
            }
            (Kind::Text, Json::String(_)) | (Kind::Number { .. }, Json::Number(_)) => true,
            (Kind::Integer(_), Json::Number(number)) => {
                number.as_f64().is_some_and(|number| number.fract() == 0.0)
            }
            (Kind::Choice(values), _) => {
                values.iter().any(|each| Json::from(each) == *value || value.as_f64() == Some(float(each)))
            }
            (Kind::Nullable(inner), _) => self.conforms(value, *inner)?,
            (Kind::List(item), Json::Array(items)) => self.all(items.iter().map(|each| (each, *item)))?,
            (Kind::Map(shape), Json::Object(object)) => {
                self.all(object.values().map(|each| (each, *shape)))?
            }
            (Kind::Union(union), _) => self.fits_arms(value, &union.arms, union.is_exclusive)?,
            (Kind::Struct(shape), Json::Object(object)) => {
                let shape_of = |key: &str| {
                    shape
                        .fields
                        .iter()
                        .find(|field| *field.key == *key)
                        .map(|field| field.shape)
                        .or(shape.extra)
                };
                shape.fields.iter().all(|field| !field.is_required || object.contains_key(&*field.key))
                    && (!shape.is_closed || object.keys().all(|key| shape_of(key).is_some()))
                    && self.all(object.iter().filter_map(|(key, value)| Some((value, shape_of(key)?))))?
            }
            _ => false,
        })
    }
}

fn unmet(rule: &Rule) -> String {
    let keyword = match rule {
        Rule::Prefix(..) => "prefixItems",
        Rule::Contains { .. } => "contains",
        Rule::Keys(_) => "propertyNames",
        Rule::Patterns { .. } => "patternProperties",
        Rule::Implies(..) => "dependentSchemas",
        Rule::Not(_) => "not",
        Rule::AnyOf { is_exclusive: true, .. } => "oneOf",
        Rule::AnyOf { .. } => "anyOf",
        _ => "if",
    };
    rule.phrase().map_or_else(
        || format!("does not meet the schema's `{keyword}`"),
        |phrase| format!("expected {phrase}"),
    )
}
