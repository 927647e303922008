//! From a JSON Schema to shapes. This cannot fail: what has no shape is `Kind::Any` with rules.

use std::collections::HashMap;

use prompt_core::program::types::IntType;
use prompt_core::{Value, limits};

use crate::parts::{Parts, entries, items};
use crate::{Field, Id, Json, Kind, Rule, Schema, Shape, Struct, Tag, Union, cycles, folded};

/// Unions inside `allOf` multiply.
const MOST_SHAPES: usize = 20_000;

pub(crate) struct Reader<'j> {
    root: &'j Json,
    /// What each shape is made from, in the order of their ids.
    found: Vec<Parts<'j>>,
    ids: HashMap<String, Id>,
}

impl Schema {
    pub fn read(root: &Json) -> Self {
        let mut reader = Reader { root, found: Vec::new(), ids: HashMap::new() };
        reader.of([root]);
        let mut schema = Self { shapes: Vec::new() };
        while let Some(parts) = reader.found.get(schema.shapes.len()).cloned() {
            schema.shapes.push(reader.shape(&parts));
        }
        (0..schema.shapes.len()).rev().for_each(|id| schema.settle_union(id));
        (0..schema.shapes.len()).for_each(|id| schema.drop_unfit_defaults(id));
        for id in cycles::on_cycles(&schema, Kind::children) {
            schema.shapes[id].is_recursive = true;
        }
        schema
    }

    /// Makes a union of constants one choice, and finds the tag of a union of structs.
    fn settle_union(&mut self, id: Id) {
        let Kind::Union(union) = &self[id].kind else { return };
        let choices = |arm: &Id| match &self[*arm] {
            Shape { kind: Kind::Choice(values), rules, .. } if rules.is_empty() => Some(values.clone()),
            _ => None,
        };
        if let Some(choices) = union.arms.iter().map(choices).collect::<Option<Vec<Vec<Json>>>>() {
            let notes = union.arms.iter().zip(&choices).filter_map(|(arm, values)| {
                Some(format!("{}: {}", values.first()?.to_json(), self[*arm].description.as_ref()?))
            });
            let notes: Vec<String> = self[id].description.clone().into_iter().chain(notes).collect();
            self.shapes[id].description = Some(notes.join("\n")).filter(|text| !text.is_empty());
            self.shapes[id].kind = Kind::Choice(distinct(choices.concat()));
            return;
        }
        let fields =
            |arm: Id| if let Kind::Struct(object) = &self[arm].kind { &object.fields[..] } else { &[] };
        let fixed_text = |arm: Id, key: &str| {
            let field = fields(arm).iter().find(|field| *field.key == *key && field.is_required)?;
            let Kind::Choice(values) = &self[field.shape].kind else { return None };
            if let [Value::Text(text)] = &values[..] { Some(text.to_string()) } else { None }
        };
        let tag = fields(union.arms[0]).iter().find_map(|field| {
            let values: Vec<String> =
                union.arms.iter().map(|arm| fixed_text(*arm, &field.key)).collect::<Option<_>>()?;
            (distinct(values.clone()).len() == values.len())
                .then(|| Tag { key: field.key.to_string(), values })
        });
        self.shapes[id].kind = Kind::Union(Union { tag, ..union.clone() });
    }

    fn drop_unfit_defaults(&mut self, id: Id) {
        let Kind::Struct(mut object) = self[id].kind.clone() else { return };
        for field in &mut object.fields {
            field.default.take_if(|default| *default == Value::None || !self.can_write(default, field.shape));
        }
        self.shapes[id].kind = Kind::Struct(object);
    }

    /// Whether `value` is a scalar or a list that Rust can write for the shape `id`.
    fn can_write(&self, value: &Json, id: Id) -> bool {
        match (&self[self.present(id)].kind, value) {
            (Kind::Integer(int), Value::Int(number)) => int.holds(*number),
            (Kind::Number { is_single }, Value::F64(number)) => !is_single || (*number as f32).is_finite(),
            (Kind::Bool, Value::Bool(_))
            | (Kind::Text, Value::Text(_))
            | (Kind::Number { .. }, Value::Int(_)) => true,
            (Kind::Choice(values), _) => values.contains(value),
            (Kind::List(item), Value::List(items)) => {
                !self[id].is_recursive && items.iter().all(|each| self.can_write(each, *item))
            }
            _ => false,
        }
    }
}

fn distinct<T: PartialEq>(mut all: Vec<T>) -> Vec<T> {
    let mut kept = Vec::new();
    for each in all.drain(..) {
        if !kept.contains(&each) {
            kept.push(each);
        }
    }
    kept
}

impl<'j> Reader<'j> {
    /// The shape of a value that fits all of `schemas`.
    pub fn of(&mut self, schemas: impl IntoIterator<Item = &'j Json>) -> Id {
        self.id(Parts::of(self.root, schemas))
    }

    fn id(&mut self, mut parts: Parts<'j>) -> Id {
        // A union of one arm is that arm.
        for _ in 0..limits::NESTING {
            let Some(arms) = parts.arms().filter(|arms| arms.others.len() == 1 && !parts.allows_null())
            else {
                break;
            };
            let arm = parts.with_arm(self.root, arms.list, arms.others[0]);
            parts = Parts {
                title: arm.title.or(parts.title),
                description: arm.description.or(parts.description),
                ..arm
            };
        }
        *self.ids.entry(parts.identity()).or_insert_with(|| {
            self.found.push(parts);
            self.found.len() - 1
        })
    }

    fn shape(&mut self, parts: &Parts<'j>) -> Shape {
        let mut shape = Shape {
            title: parts.title.map(str::to_owned),
            description: parts.description.map(str::to_owned),
            format: parts.each("format").find_map(Value::as_str).map(str::to_owned),
            identity: Some(parts.identity()).filter(|text| {
                parts.all.iter().all(|part| part.get("title").is_some()) && !text.contains("$ref")
            }),
            ..Shape::default()
        };
        if self.found.len() > MOST_SHAPES {
            shape.rules.push(Rule::Uncheckable(format!("the schema has more than {MOST_SHAPES} parts")));
        } else if let Some(reference) = parts.dangling {
            shape.rules.push(Rule::Uncheckable(format!("`{reference}` is not a part of the schema")));
        } else if let Some(kind) = self.alternatives(parts) {
            shape.kind = kind;
        } else {
            shape.kind = self.kind(parts, shape.format.as_deref());
            shape.rules = self.rules(parts, &shape.kind);
        }
        shape
    }

    /// The kind of a shape that leaves its rules to those inside it.
    fn alternatives(&mut self, parts: &Parts<'j>) -> Option<Kind> {
        if parts.all.contains(&&Value::Bool(false)) {
            return Some(Kind::Never);
        }
        let types =
            parts.types().map(|types| types.into_iter().filter(|ty| *ty != "null").collect::<Vec<&str>>());
        let values = parts.values();
        let is_empty = types.as_ref().is_some_and(Vec::is_empty)
            || values.as_ref().is_some_and(|values| values.iter().all(|value| **value == Value::None))
            || parts.arms().is_some_and(|arms| arms.others.is_empty());
        if is_empty {
            return Some(if parts.allows_null() { Kind::Null } else { Kind::Never });
        }
        if parts.allows_null() {
            return Some(Kind::Nullable(self.id(Parts { excludes_null: true, ..parts.clone() })));
        }
        if let Some(arms) = parts.arms() {
            let ids = arms.others.iter().map(|arm| self.id(parts.with_arm(self.root, arms.list, arm)));
            return Some(Kind::Union(Union {
                arms: distinct(ids.collect()),
                tag: None,
                is_exclusive: arms.is_exclusive,
            }));
        }
        let types = types.filter(|types| types.len() > 1 && values.is_none())?;
        let arms = types
            .into_iter()
            .map(|ty| self.id(Parts { only: Some(ty), title: None, description: None, ..parts.clone() }));
        Some(Kind::Union(Union { arms: arms.collect(), tag: None, is_exclusive: false }))
    }

    fn kind(&mut self, parts: &Parts<'j>, format: Option<&str>) -> Kind {
        if let Some(values) = parts.values() {
            let is_scalar = |value: &&Json| !matches!(value, Value::List(_) | Value::Map(_));
            let present = values.iter().filter(|value| ***value != Value::None).map(|value| (*value).clone());
            return if values.iter().all(is_scalar) {
                Kind::Choice(distinct(present.collect()))
            } else {
                Kind::Any
            };
        }
        let named = parts.types().and_then(|types| types.into_iter().find(|ty| *ty != "null"));
        match named.or_else(|| parts.implied_type()) {
            Some("boolean") => Kind::Bool,
            Some("string") => Kind::Text,
            Some("number") => Kind::Number { is_single: format == Some("float") },
            Some("integer") => Kind::Integer(integer_type(parts, format)),
            Some("array") if parts.each("prefixItems").next().is_some() => Kind::List(self.of([])),
            Some("array") => Kind::List(self.of(parts.each("items").filter(|item| item.as_list().is_none()))),
            Some("object") => self.object(parts),
            _ => Kind::Any,
        }
    }

    fn object(&mut self, parts: &Parts<'j>) -> Kind {
        let required: Vec<&str> = parts.each("required").flat_map(items).filter_map(Value::as_str).collect();
        let others: Vec<&Json> =
            parts.each("additionalProperties").chain(parts.each("unevaluatedProperties")).collect();
        let has_patterns = parts.each("patternProperties").next().is_some();
        let is_closed = others.contains(&&Value::Bool(false)) && !has_patterns;
        let mut schemas: HashMap<&str, Vec<&Json>> = HashMap::new();
        let mut keys = Vec::new();
        let declared = parts.each("properties").flat_map(entries).map(|(key, schema)| (&**key, Some(schema)));
        for (key, schema) in declared.chain(required.iter().map(|key| (*key, None))) {
            keys.extend((!schemas.contains_key(key)).then_some(key));
            schemas.entry(key).or_default().extend(schema);
        }
        // With no properties of its own, an object is there to hold whatever it is given.
        let keeps_others = has_patterns || !others.is_empty() || schemas.values().all(Vec::is_empty);
        let extra =
            (keeps_others && !is_closed).then(|| self.of(others.iter().copied().filter(|_| !has_patterns)));
        let field = |key: &str| {
            let schemas = &schemas[key];
            let note = |keyword: &str| schemas.iter().find_map(|schema| schema.get(keyword));
            let is_required = required.contains(&key);
            Field {
                key: key.into(),
                folded: folded(key),
                shape: extra
                    .filter(|_| schemas.is_empty())
                    .unwrap_or_else(|| self.of(schemas.iter().copied())),
                is_required,
                default: note("default").filter(|_| !is_required).cloned(),
                description: note("description").and_then(Value::as_str).map(str::to_owned),
            }
        };
        match (keys.into_iter().map(field).collect::<Vec<Field>>(), extra) {
            (fields, Some(value)) if fields.is_empty() => Kind::Map(value),
            (fields, _) => Kind::Struct(Struct::new(fields, extra, is_closed)),
        }
    }
}

/// By the `format` that OpenAPI and schemars write, or else the widest that the bounds need.
fn integer_type(parts: &Parts<'_>, format: Option<&str>) -> IntType {
    let is_large =
        parts.each("maximum").any(|bound| matches!(bound, Value::Int(bound) if *bound > i64::MAX.into()));
    let is_unsigned = parts.each("minimum").any(|bound| matches!(bound, Value::Int(0..)));
    let name = match format.unwrap_or_default() {
        "uint" => "usize".to_owned(),
        "int" => "isize".to_owned(),
        format if format.contains("int") => format.replace("uint", "u").replace("int", "i"),
        _ if is_large => if is_unsigned { "u64" } else { "i128" }.to_owned(),
        _ => String::new(),
    };
    IntType::all().find(|int| int.name() == name).unwrap_or(IntType::I64)
}
