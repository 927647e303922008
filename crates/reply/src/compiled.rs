//! A schema, made ready for parsing.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use fancy_regex::Regex;
use prompt_core::{Api, Value};
use prompt_schema::{Dialect, Json, Kind, Rule, Schema, Subset};

/// A JSON Schema with its patterns compiled, so that many replies can share the work.
#[derive(Debug)]
pub struct Compiled {
    /// Its shapes.
    pub schema: Schema,
    /// Each pattern, or why it is none.
    pub(crate) patterns: HashMap<String, Result<Regex, String>>,
    /// The folded key of every field.
    pub(crate) keys: HashSet<String>,
    /// As it was given.
    pub json: Json,
    /// For each of `Api::ALL`, once it has been asked for.
    subsets: Vec<OnceLock<Result<Subset, String>>>,
    longest: OnceLock<String>,
}

/// A schema that generated code holds as text.
#[derive(Debug)]
pub struct Lazy {
    text: &'static str,
    compiled: OnceLock<Arc<Compiled>>,
}

impl Lazy {
    /// `text` is the schema's JSON.
    pub const fn new(text: &'static str) -> Self {
        Self { text, compiled: OnceLock::new() }
    }

    /// The schema, compiled on first use.
    pub fn get(&self) -> Arc<Compiled> {
        self.compiled.get_or_init(|| Compiled::from_text(self.text)).clone()
    }
}

impl Compiled {
    /// The compiler wrote `json`. Should someone have edited it, no reply fits.
    pub fn from_text(json: &str) -> Arc<Self> {
        Self::new(&Value::from_json(json).unwrap_or(Value::Bool(false)))
    }

    /// Compiles `json`.
    pub fn new(json: &Json) -> Arc<Self> {
        let schema = Schema::read(json);
        let (mut patterns, mut keys) = (Vec::new(), HashSet::new());
        for shape in &schema.shapes {
            if let Kind::Struct(object) = &shape.kind {
                keys.extend(object.fields.iter().map(|field| field.folded.clone()));
            }
            for rule in &shape.rules {
                match rule {
                    Rule::Pattern(pattern) => patterns.push(pattern),
                    Rule::Patterns { patterns: all, .. } => {
                        patterns.extend(all.iter().map(|(pattern, _)| pattern))
                    }
                    _ => {}
                }
            }
        }
        let compile = |pattern: &String| {
            (pattern.clone(), Regex::new(&from_javascript(pattern)).map_err(|cause| cause.to_string()))
        };
        Arc::new(Self {
            patterns: patterns.into_iter().map(compile).collect(),
            keys,
            schema,
            json: json.clone(),
            longest: OnceLock::new(),
            subsets: Api::ALL.iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// The longest JSON that any API is sent for this schema, so that one count holds for them all.
    pub fn longest_json(&self, dialect_of: fn(Api) -> &'static Dialect) -> &str {
        self.longest.get_or_init(|| {
            let sent = Api::ALL.iter().filter_map(|api| Some(&self.subset(*api, dialect_of).ok()?.json));
            sent.chain([&self.json]).map(Value::to_json).max_by_key(String::len).unwrap_or_default()
        })
    }

    /// The schema in the strict subset of `api`, or why that cannot carry it.
    pub fn subset(&self, api: Api, dialect_of: fn(Api) -> &'static Dialect) -> Result<&Subset, &String> {
        let at = Api::ALL.iter().position(|each| *each == api).unwrap_or(0);
        self.subsets[at].get_or_init(|| self.schema.subset(dialect_of(api))).as_ref()
    }
}

/// A schema's patterns are JavaScript's, in which `\d` and `\w` are ASCII and classes do not nest.
fn from_javascript(pattern: &str) -> String {
    let (mut out, mut chars, mut in_class) = (String::new(), pattern.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('d') => out += "[0-9]",
                Some('D') => out += "[^0-9]",
                Some('w') => out += "[0-9A-Za-z_]",
                Some('W') => out += "[^0-9A-Za-z_]",
                Some(plain @ ('<' | '>')) => out.push(plain),
                other => out.extend([c].into_iter().chain(other)),
            },
            '[' | '&' | '~' if in_class => out.extend(['\\', c]),
            _ => {
                in_class = (in_class || c == '[') && c != ']';
                out.push(c);
            }
        }
    }
    out
}
