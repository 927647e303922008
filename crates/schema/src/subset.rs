//! A schema as each API takes it.
//!
//! Closed objects cannot hold a map or free JSON, so those take forms of their own, which the parser
//! reads back. A rule that an API has no keyword for moves to the description.

use prompt_core::{Value, limits};

use crate::{Bound, Counted, Field, Id, Json, Kind, ROOT, Rule, Schema, Struct, cycles};

/// The only key of an object round a root that is no object.
pub const WRAPPER_KEY: &str = "__value";
/// The only key of an object that holds free JSON, as text.
pub const JSON_KEY: &str = "__json";
/// The keys of each item in a map that is sent as a list.
pub const ENTRY_KEY: &str = "key";
pub const ENTRY_VALUE: &str = "value";

const STRING_FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const MOST_NODES: usize = 100_000;

type Entries = Vec<(String, Json)>;

/// What one API's strict mode takes of JSON Schema.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Whether it has maps, free JSON and `prefixItems`.
    pub has_open_objects: bool,
    pub requires_all_fields: bool,
    /// Whether an optional field may also be null.
    pub has_nullable_optionals: bool,
    pub recursion: Recursion,
    /// `minimum`, `maximum`, and the bounds on a list's length.
    pub has_bounds: bool,
    /// Exclusive bounds, and `multipleOf`.
    pub has_exact_bounds: bool,
    pub has_patterns: bool,
    pub has_uri_format: bool,
    pub takes_line_break_in_enum: bool,
    pub most_levels: usize,
    pub most_fields: usize,
    pub most_choices: usize,
}

/// How a type may contain itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recursion {
    None,
    ThroughOptionalFields,
    Any,
}

#[derive(Debug)]
pub struct Subset {
    pub json: Json,
    pub optional_fields: usize,
    pub unions: usize,
    /// Whether it asks for JSON of another form than the schema does, as for a map that is sent as a list.
    pub is_reshaped: bool,
}

struct Writer<'s> {
    schema: &'s Schema,
    dialect: &'s Dialect,
    unions: usize,
    is_reshaped: bool,
    definitions: Vec<Id>,
    nodes: usize,
    /// Shapes and objects that are open.
    depth: usize,
    levels: usize,
    fields: usize,
    optional_fields: usize,
    choices: usize,
}

impl Schema {
    /// The schema in `dialect`, or why that cannot carry it.
    pub fn subset(&self, dialect: &Dialect) -> Result<Subset, String> {
        let required = |kind: &Kind| match kind {
            Kind::Struct(object) => {
                object.fields.iter().filter(|field| field.is_required).map(|field| field.shape).collect()
            }
            other => other.children(),
        };
        if dialect.recursion == Recursion::ThroughOptionalFields
            && !cycles::on_cycles(self, required).is_empty()
        {
            return Err("a type may contain itself only through an optional field; make that field optional"
                .to_owned());
        }

        let mut writer = Writer {
            schema: self,
            dialect,
            unions: 0,
            is_reshaped: false,
            definitions: Vec::new(),
            nodes: 0,
            depth: 0,
            levels: 0,
            fields: 0,
            optional_fields: 0,
            choices: 0,
        };
        let mut root = writer.definition(ROOT)?;
        if root.iter().all(|(key, value)| key != "type" || value.as_str() != Some("object")) {
            writer.is_reshaped = true;
            root = object(vec![(WRAPPER_KEY.to_owned(), Value::map(root))]);
        }
        let mut definitions = Entries::new();
        while let Some(&id) = writer.definitions.get(definitions.len()) {
            definitions.push((format!("part{}", definitions.len() + 1), Value::map(writer.definition(id)?)));
        }
        if !definitions.is_empty() {
            root.push(("$defs".to_owned(), Value::map(definitions)));
        }
        for (count, most, what) in [
            (writer.fields, dialect.most_fields, "properties"),
            (writer.choices, dialect.most_choices, "enum values"),
        ] {
            if count > most {
                return Err(format!("the schema has {count} {what}, and may have {most}"));
            }
        }
        Ok(Subset {
            json: Value::map(root),
            optional_fields: writer.optional_fields,
            unions: writer.unions,
            is_reshaped: writer.is_reshaped,
        })
    }
}

fn entry(key: &str, value: impl Into<Json>) -> (String, Json) {
    (key.to_owned(), value.into())
}

fn typed(name: &'static str) -> Entries {
    vec![entry("type", name)]
}

/// A closed object that requires all its properties.
fn object(properties: Entries) -> Entries {
    let required: Json = properties.iter().map(|(key, _)| key.clone()).collect();
    vec![
        entry("type", "object"),
        entry("properties", Value::map(properties)),
        entry("required", required),
        entry("additionalProperties", false),
    ]
}

fn set(entries: &mut Entries, key: &str, value: impl Into<Json>) {
    match entries.iter_mut().find(|(known, _)| known == key) {
        Some((_, old)) => *old = value.into(),
        None => entries.push(entry(key, value)),
    }
}

fn nullable(mut entries: Entries) -> Entries {
    let null = Value::map(typed("null"));
    let is_choice = entries.iter().any(|(key, _)| key == "enum");
    match entries.first_mut() {
        Some((key, Value::List(arms))) if key == "anyOf" => {
            arms.extend((!arms.contains(&null)).then_some(null))
        }
        Some((_, Value::List(_))) if !is_choice => {}
        Some((key, name))
            if key == "type" && !is_choice && !matches!(name.as_str(), Some("object" | "array")) =>
        {
            if name.as_str() != Some("null") {
                *name = Value::from([name.clone(), "null".into()]);
            }
        }
        _ => return vec![entry("anyOf", [Value::map(entries), null])],
    }
    entries
}

impl Writer<'_> {
    fn shape(&mut self, id: Id) -> Result<Entries, String> {
        if !self.schema[id].is_recursive {
            return self.definition(id);
        }
        if self.dialect.recursion == Recursion::None {
            return Err(
                "a type may not contain itself; flatten it, or refer to its parts by an id".to_owned()
            );
        }
        let at = self.definitions.iter().position(|known| *known == id).unwrap_or(self.definitions.len());
        self.definitions.extend((at == self.definitions.len()).then_some(id));
        Ok(vec![entry("$ref", format!("#/$defs/part{}", at + 1))])
    }

    fn definition(&mut self, id: Id) -> Result<Entries, String> {
        (self.nodes, self.depth) = (self.nodes + 1, self.depth + 1);
        if self.nodes > MOST_NODES || self.depth > 2 * limits::NESTING {
            return Err("the schema is too large or too deep; simplify it".to_owned());
        }
        let mut entries = self.kind(id)?;
        self.depth -= 1;
        let shape = &self.schema[id];
        let is_known = |format: &&String| {
            STRING_FORMATS.contains(&format.as_str()) || (self.dialect.has_uri_format && *format == "uri")
        };
        if let Some(format) =
            shape.format.as_ref().filter(is_known).filter(|_| matches!(shape.kind, Kind::Text))
        {
            entries.push(entry("format", format.clone()));
        }
        for (keyword, value) in shape.rules.iter().filter_map(|rule| self.carried(rule, &shape.kind)) {
            set(&mut entries, &keyword, value);
        }
        self.describe(&mut entries, shape.description.as_deref(), id);
        Ok(entries)
    }

    /// Sets the description of the shape `id` to `text`, with the rules that are left out.
    fn describe(&self, entries: &mut Entries, text: Option<&str>, id: Id) {
        let shape = &self.schema[self.schema.present(id)];
        let left_out = shape.rules.iter().filter(|rule| self.carried(rule, &shape.kind).is_none());
        let phrases = left_out.filter_map(Rule::phrase).collect::<Vec<String>>().join(", ");
        let notes = [
            text.unwrap_or_default().to_owned(),
            if phrases.is_empty() { phrases } else { format!("({phrases})") },
        ];
        let description = notes.join(" ").trim().to_owned();
        // OpenAI refuses any keyword beside a reference.
        if !description.is_empty() && entries.iter().all(|(key, _)| key != "$ref") {
            set(entries, "description", description);
        }
    }

    fn kind(&mut self, id: Id) -> Result<Entries, String> {
        let (is_free, kind) = (self.dialect.has_open_objects, &self.schema[id].kind);
        self.is_reshaped |= !is_free && matches!(kind, Kind::Any | Kind::Map(_));
        self.unions += usize::from(matches!(kind, Kind::Nullable(_) | Kind::Union(_)));
        let has_line_break = |value: &Json| value.as_str().is_some_and(|text| text.contains('\n'));
        Ok(match kind {
            Kind::Choice(values)
                if !self.dialect.takes_line_break_in_enum && values.iter().any(has_line_break) =>
            {
                return Err("an enum's value has a line break; remove it".to_owned());
            }
            Kind::Any if is_free => Entries::new(),
            Kind::Map(value) if is_free => {
                let value = if self.schema.is_free_object(id) {
                    true.into()
                } else {
                    Value::map(self.shape(*value)?)
                };
                vec![entry("type", "object"), entry("additionalProperties", value)]
            }
            Kind::Any => json_text("Any JSON value, written as text"),
            Kind::Map(_) if self.schema.is_free_object(id) => json_text("A JSON object, written as text"),
            Kind::Map(value) => {
                let value = self.below(|writer| writer.shape(*value))?;
                let pair = object(vec![
                    entry(ENTRY_KEY, Value::map(typed("string"))),
                    entry(ENTRY_VALUE, Value::map(value)),
                ]);
                vec![entry("type", "array"), entry("items", Value::map(pair))]
            }
            Kind::Never => return Err("a part of the schema fits no value; remove it".to_owned()),
            Kind::Null => typed("null"),
            Kind::Bool => typed("boolean"),
            Kind::Integer(_) => typed("integer"),
            Kind::Number { .. } => typed("number"),
            Kind::Text => typed("string"),
            Kind::Choice(values) => self.choice(values),
            Kind::Nullable(inner) => nullable(self.shape(*inner)?),
            Kind::List(item) => self.list(*item, &self.schema[id].rules)?,
            Kind::Struct(object) => self.below(|writer| writer.structure(object))?,
            Kind::Union(union) => vec![entry("anyOf", self.all(&union.arms)?)],
        })
    }

    fn all(&mut self, ids: &[Id]) -> Result<Json, String> {
        ids.iter().map(|id| self.shape(*id).map(Value::map)).collect()
    }

    /// Writes one more level of objects.
    fn below(&mut self, write: impl FnOnce(&mut Self) -> Result<Entries, String>) -> Result<Entries, String> {
        self.levels += 1;
        if self.levels > self.dialect.most_levels {
            return Err(format!(
                "objects are nested more than {} deep; flatten them",
                self.dialect.most_levels
            ));
        }
        let entries = write(self);
        self.levels -= 1;
        entries
    }

    fn choice(&mut self, values: &[Json]) -> Entries {
        self.choices += values.len();
        let type_of = |value: &Json| match value {
            Value::Text(_) => "string",
            Value::Bool(_) => "boolean",
            _ if values.iter().any(|value| matches!(value, Value::F64(_))) => "number",
            _ => "integer",
        };
        let of_type = |name: &'static str| {
            let own: Vec<Json> = values.iter().filter(|value| type_of(value) == name).cloned().collect();
            (!own.is_empty()).then(|| vec![entry("type", name), entry("enum", own)])
        };
        let mut arms: Vec<Entries> =
            ["string", "integer", "number", "boolean"].into_iter().filter_map(of_type).collect();
        if arms.len() == 1 {
            arms.remove(0)
        } else {
            vec![entry("anyOf", arms.into_iter().map(Value::map).collect::<Json>())]
        }
    }

    fn list(&mut self, item: Id, rules: &[Rule]) -> Result<Entries, String> {
        let items = match rules
            .iter()
            .find_map(|rule| if let Rule::Prefix(first, _) = rule { Some(first) } else { None })
        {
            Some(first) if self.dialect.has_open_objects => entry("prefixItems", self.all(first)?),
            Some(first) => entry("items", Value::map([entry("anyOf", self.all(first)?)])),
            None => entry("items", Value::map(self.shape(item)?)),
        };
        let is_tuple = items.0 == "items" && rules.iter().any(|rule| matches!(rule, Rule::Prefix(..)));
        let order = is_tuple.then(|| entry("description", "One item of each kind, in this order"));
        Ok([entry("type", "array"), items].into_iter().chain(order).collect())
    }

    fn structure(&mut self, shape: &Struct) -> Result<Entries, String> {
        let is_possible =
            |field: &&Field| field.is_required || !matches!(self.schema[field.shape].kind, Kind::Never);
        let fields: Vec<&Field> = shape.fields.iter().filter(is_possible).collect();
        let mut properties = Entries::new();
        for field in &fields {
            let is_left_out = !field.is_required && !self.dialect.has_nullable_optionals;
            let mut value =
                self.shape(if is_left_out { self.schema.present(field.shape) } else { field.shape })?;
            if !field.is_required && !value.is_empty() {
                value = if is_left_out { value } else { nullable(value) };
                self.optional_fields += 1;
            }
            if field.description.is_some() {
                self.describe(&mut value, field.description.as_deref(), field.shape);
            }
            properties.push((field.key.to_string(), Value::map(value)));
        }
        self.fields += properties.len();
        let mut entries = object(properties);
        if !self.dialect.requires_all_fields {
            set(
                &mut entries,
                "required",
                fields
                    .iter()
                    .filter(|field| field.is_required)
                    .map(|field| field.key.to_string())
                    .collect::<Json>(),
            );
        }
        if let Some(extra) = shape.extra.filter(|_| self.dialect.has_open_objects) {
            set(&mut entries, "additionalProperties", Value::map(self.shape(extra)?));
        }
        Ok(entries)
    }

    /// The keyword for `rule`, if the API has one.
    fn carried(&self, rule: &Rule, kind: &Kind) -> Option<(String, Json)> {
        let Dialect { has_bounds, has_exact_bounds, has_patterns, .. } = *self.dialect;
        match rule {
            _ if matches!(kind, Kind::Any | Kind::Choice(_)) => None,
            Rule::Bound(bound, limit)
                if has_exact_bounds || (has_bounds && matches!(bound, Bound::Minimum | Bound::Maximum)) =>
            {
                Some(entry(bound.keyword(), limit.clone()))
            }
            Rule::MultipleOf(step) if has_exact_bounds => Some(entry("multipleOf", step.clone())),
            Rule::AtLeast(count, Counted::Items) if has_bounds || *count <= 1 => {
                Some(entry("minItems", *count))
            }
            Rule::AtMost(count, Counted::Items) if has_bounds => Some(entry("maxItems", *count)),
            Rule::Pattern(pattern) if has_patterns && is_plain_pattern(pattern) => {
                Some(entry("pattern", pattern.clone()))
            }
            _ => None,
        }
    }
}

fn json_text(description: &'static str) -> Entries {
    object(vec![entry(JSON_KEY, Value::map([entry("type", "string"), entry("description", description)]))])
}

/// Whether `pattern` has no lookaround, word boundary or backreference, which a grammar cannot follow.
fn is_plain_pattern(pattern: &str) -> bool {
    let escapes = pattern.replace("\\\\", "");
    let has_escape = escapes
        .split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(|c: char| matches!(c, 'b' | 'B' | 'k' | '1'..='9')));
    !has_escape && !["(?=", "(?!", "(?<=", "(?<!"].iter().any(|open| pattern.contains(open))
}
