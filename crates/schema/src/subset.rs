//! A schema as each API takes it.
//!
//! Closed objects cannot hold a map or free JSON, so those take forms of their own, which the parser
//! reads back. A rule that an API has no keyword for moves to the description.

use prompt_core::{Api, Value, limits};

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

#[derive(Debug)]
pub struct Subset {
    pub json: Json,
    optional_fields: usize,
}

struct Writer<'s> {
    schema: &'s Schema,
    api: Api,
    is_openai: bool,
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
    /// The schema for `api`, or why it would refuse any.
    pub fn subset(&self, api: Api) -> Result<Subset, String> {
        let required = |kind: &Kind| match kind {
            Kind::Struct(object) => {
                object.fields.iter().filter(|field| field.is_required).map(|field| field.shape).collect()
            }
            other => other.children(),
        };
        if api == Api::Gemini && !cycles::on_cycles(self, required).is_empty() {
            return Err("a type may contain itself only through an optional field; make that field optional"
                .to_owned());
        }
        let is_openai = matches!(api, Api::OpenAi | Api::OpenAiResponses);
        let mut writer = Writer {
            schema: self,
            api,
            is_openai,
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
            root = object(vec![(WRAPPER_KEY.to_owned(), Value::map(root))]);
        }
        let mut definitions = Entries::new();
        while let Some(&id) = writer.definitions.get(definitions.len()) {
            definitions.push((format!("part{}", definitions.len() + 1), Value::map(writer.definition(id)?)));
        }
        if !definitions.is_empty() {
            root.push(("$defs".to_owned(), Value::map(definitions)));
        }
        for (count, most, what) in
            [(writer.fields, 5000, "properties"), (writer.choices, 1000, "enum values")]
        {
            if is_openai && count > most {
                return Err(format!("the schema has {count} {what}, and may have {most}"));
            }
        }
        Ok(Subset { json: Value::map(root), optional_fields: writer.optional_fields })
    }
}

/// Why `api` would refuse these in one request.
pub fn check_together(api: Api, reply: Option<&Subset>, tools: &[&Subset]) -> Result<(), String> {
    let optional: usize =
        reply.into_iter().chain(tools.iter().copied()).map(|subset| subset.optional_fields).sum();
    match api {
        Api::Anthropic if optional > 24 => Err(format!(
            "the reply and the tools have {optional} optional fields, and may have 24; require some"
        )),
        Api::Anthropic if tools.len() > 20 => {
            Err(format!("there are {} tools, and may be 20; offer fewer", tools.len()))
        }
        Api::OpenAi if tools.len() > 128 => {
            Err(format!("there are {} tools, and may be 128; offer fewer", tools.len()))
        }
        _ => Ok(()),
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
        if self.api == Api::Anthropic {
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
            STRING_FORMATS.contains(&format.as_str()) || (self.api == Api::Anthropic && *format == "uri")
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
        let is_free = self.api == Api::Gemini;
        Ok(match &self.schema[id].kind {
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
        if self.is_openai && self.levels > 10 {
            return Err("objects are nested more than 10 deep; flatten them".to_owned());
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
            Some(first) if self.api == Api::Gemini => entry("prefixItems", self.all(first)?),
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
            let mut value = self.shape(field.shape)?;
            if !field.is_required && !value.is_empty() {
                value = nullable(value);
                self.optional_fields += 1;
            }
            if field.description.is_some() {
                self.describe(&mut value, field.description.as_deref(), field.shape);
            }
            properties.push((field.key.to_string(), Value::map(value)));
        }
        self.fields += properties.len();
        let mut entries = object(properties);
        if !self.is_openai {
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
        if let Some(extra) = shape.extra.filter(|_| self.api == Api::Gemini) {
            set(&mut entries, "additionalProperties", Value::map(self.shape(extra)?));
        }
        Ok(entries)
    }

    /// The keyword for `rule`, if the API has one.
    fn carried(&self, rule: &Rule, kind: &Kind) -> Option<(String, Json)> {
        let (is_openai, is_gemini) = (self.is_openai, self.api == Api::Gemini);
        match rule {
            _ if matches!(kind, Kind::Any | Kind::Choice(_)) => None,
            Rule::Bound(bound, limit)
                if is_openai || (is_gemini && matches!(bound, Bound::Minimum | Bound::Maximum)) =>
            {
                Some(entry(bound.keyword(), limit.clone()))
            }
            Rule::MultipleOf(step) if is_openai => Some(entry("multipleOf", step.clone())),
            Rule::AtLeast(count, Counted::Items) if is_openai || is_gemini || *count <= 1 => {
                Some(entry("minItems", *count))
            }
            Rule::AtMost(count, Counted::Items) if is_openai || is_gemini => Some(entry("maxItems", *count)),
            Rule::Pattern(pattern) if !is_gemini && is_plain_pattern(pattern) => {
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
