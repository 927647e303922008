//! Declarations of variables and types, from frontmatter, registries and `prompts.toml` alike.

pub(crate) mod derives;
pub(crate) mod members;
pub(crate) mod own;
mod spelling;

use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::eval::bind::coerce;
use prompt_core::program::types::{EnumType, Field, IntType, StructType, Type};
use prompt_core::{Value, limits, names};

use crate::diagnostics::Code;
use crate::diagnostics::{Help, Problem, Report};
use crate::formats::{Data, Entry, Kind, Reader};
use crate::naming;
use crate::naming::namespace::Namespace;
use crate::source::Span;

pub(crate) const DECLARATION_KEYS: [&str; 6] =
    ["type", "fields", "optional", "default", "description", "volatile"];
pub(crate) const SCALARS: [(&str, Type); 10] = [
    ("str", Type::Str),
    ("string", Type::Str),
    ("untrusted", Type::Untrusted),
    ("String", Type::String),
    ("display", Type::Display),
    ("bool", Type::Bool),
    ("int", Type::Int(IntType::I64)),
    ("float", Type::F64),
    ("f32", Type::F32),
    ("f64", Type::F64),
];

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: String,
    pub written: String,
    pub span: Span,
    pub ty: Option<Type>,
    pub optional: bool,
    pub default: Option<Data>,
    pub description: Option<String>,
    pub volatile: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Declared,
    /// From Climpt's `customVariables`, so that `{name}` is a placeholder.
    Custom,
    /// There for the taking: a field only where it is used.
    Offered,
    /// Inferred when the binary was built, and now binding on an override.
    BuiltIn,
}

impl Declaration {
    pub fn new(name: String, span: Span) -> Self {
        Self {
            written: name.clone(),
            name,
            span,
            ty: None,
            optional: false,
            default: None,
            description: None,
            volatile: false,
            origin: Origin::Declared,
        }
    }

    /// Takes from `other` what this declaration leaves open.
    pub fn complete(&mut self, other: &Self) {
        self.ty = self.ty.take().or_else(|| other.ty.clone());
        self.default = self.default.take().or_else(|| other.default.clone());
        self.description = self.description.take().or_else(|| other.description.clone());
        self.optional |= other.optional;
        self.volatile |= other.volatile;
    }

    /// The type that the default is written as, where taking it for text would change a test.
    pub fn type_of_default(&self) -> Option<Type> {
        let value = self.default.as_ref()?.flag_or_integer()?;
        Some(if matches!(value, Value::Bool(_)) { Type::Bool } else { Type::Int(IntType::I64) })
    }

    /// The field, where `ty` is its declared or inferred type.
    pub fn field(&self, ty: Type, report: &mut Report) -> Field {
        let default = self.default.as_ref().map(|written| {
            let value = written.flag().filter(|_| *ty.required() == Type::Bool).map_or_else(|| written.spelt(), Value::Bool);
            literal_of(&value, ty.required()).unwrap_or_else(|| {
                let help = "change the default or the type; a default is text, a number, a boolean or a list of those";
                report.raise(Code::TypeMismatch, written.span, format!("the default of `{}` is not a `{}`", self.name, ty.required()), help);
                // It still guards the variable's uses, so that one slip gives one error.
                Value::None
            })
        });
        let ty = if self.optional || self.default.is_some() { ty.optional() } else { ty };
        Field {
            name: self.name.clone(),
            ty,
            default,
            description: self.description.clone(),
            volatile: self.volatile,
            is_tested_text: false,
            spelling: None,
        }
        .spelt(&self.written)
    }
}

/// `value` as a constant of type `ty`, where Rust can write one.
pub(crate) fn literal_of(value: &Value<'static>, ty: &Type) -> Option<Value<'static>> {
    let writable = match (ty, value) {
        (Type::List(item) | Type::Vec(item), Value::List(items)) => {
            items.is_empty() || (item.is_scalar() && !item.is_optional())
        }
        _ => ty.is_scalar(),
    };
    coerce(value.clone(), ty).filter(|_| writable)
}

fn built_in_type(name: &str) -> Option<Type> {
    if name == "media" {
        return Some(Type::media());
    }
    let integers = IntType::all().map(|int| (int.name(), Type::Int(int)));
    SCALARS.into_iter().chain(integers).find(|(known, _)| *known == name).map(|(_, ty)| ty)
}

/// The types that `[structs]` and `[enums]` name.
#[derive(Default)]
pub(crate) struct NamedTypes {
    /// With the number of nodes and levels that each expands to. `None` is a type with an error.
    ready: HashMap<String, Option<(Type, usize, usize)>>,
    waiting: HashMap<String, Entry>,
    open: Vec<String>,
    /// The fields of each struct that has been read, named or not, as they are written. An editor leads to them.
    pub written_structs: Vec<Vec<(String, Span)>>,
    /// Every name that an `untrusted` list has had.
    pub marks: Vec<own::Mark>,
    /// Where each Rust type is first named.
    pub own_spans: HashMap<String, Span>,
    pub rust: Option<Arc<dyn prompt_core::program::shape::RustTypes>>,
}

pub(crate) struct Declarer<'d> {
    pub reader: Reader<'d>,
    pub named: &'d mut NamedTypes,
    nodes: usize,
    deepest: usize,
}

impl<'d> Declarer<'d> {
    pub fn new(report: &'d mut Report, code: Code, named: &'d mut NamedTypes) -> Self {
        Self { reader: Reader { report, code }, named, nodes: 0, deepest: 0 }
    }

    /// Defines the types of `[structs]` and `[enums]`, and returns them with their places.
    pub fn define(&mut self, structs: &[Entry], enums: &[Entry]) -> Vec<(Type, Span)> {
        let mut defined = Vec::new();
        for entry in enums.iter().chain(structs) {
            if !naming::is_type_name(&entry.key) || entry.key == "String" {
                self.reader.raise(
                    entry.key_span,
                    format!("`{}` cannot name a type", entry.key),
                    "use a name in Pascal case, such as `Claim`",
                );
                self.named.ready.insert(entry.key.clone(), None);
            }
        }
        for entry in
            enums.iter().filter(|entry| !self.named.ready.contains_key(&entry.key)).collect::<Vec<_>>()
        {
            let values = self.reader.texts(&entry.value, &entry.key);
            let ty = self.enumeration(&entry.key, &values, entry.key_span);
            defined.extend(ty.clone().map(|ty| (ty, entry.key_span)));
            self.named.ready.insert(entry.key.clone(), ty.map(|ty| (ty, 1, 0)));
        }
        self.named.waiting = structs.iter().map(|entry| (entry.key.clone(), entry.clone())).collect();
        for entry in structs {
            self.nodes = 0;
            defined.extend(self.named_type(&entry.key, entry.key_span, 0).map(|ty| (ty, entry.key_span)));
        }
        defined
    }

    /// A `variables` list or map.
    pub fn declarations(&mut self, data: &Data) -> Vec<Declaration> {
        self.members(data, 0)
    }

    /// A type by itself. A map is read as `variables` is, so any key is a field.
    pub fn whole_type(&mut self, data: &Data) -> Option<Type> {
        let is_list_of_fields = data.items().len() > 1
            || data.items().iter().any(|item| item.text().is_some_and(|text| !self.may_spell_type(text)));
        if data.is_map() || is_list_of_fields { Some(self.structure(data, 0)) } else { self.ty(data, 0) }
    }

    fn members(&mut self, data: &Data, depth: usize) -> Vec<Declaration> {
        let mut found: Vec<Option<Declaration>> = Vec::new();
        match &data.kind {
            Kind::Map(entries) => found.extend(
                entries.iter().map(|entry| self.declaration(&entry.key, entry.key_span, &entry.value, depth)),
            ),
            Kind::List(items) => found.extend(items.iter().map(|item| self.listed(item, depth))),
            Kind::Scalar(..) => self.reader.raise(
                data.span,
                "declarations must be a list or a map",
                "write `[a, b]` or `{a: u32}`, or name a Rust type by its path, such as `crate::Inputs`",
            ),
        }
        let mut seen: HashMap<String, Span> = HashMap::new();
        let is_first = |declaration: &Declaration| {
            let first = seen.insert(declaration.name.clone(), declaration.span);
            if let Some(first) = first {
                let message = format!("`{}` is declared twice", declaration.name);
                let problem = Problem::new(
                    self.reader.code,
                    declaration.span,
                    message,
                    "remove one; case, `-` and `uv-` make no difference",
                );
                self.reader.report.add(problem.see(first, "also declared here"));
            }
            first.is_none()
        };
        found.into_iter().flatten().filter(is_first).collect()
    }

    /// `"name"`, `"name: type"`, or the map that YAML makes of the latter without quotes.
    fn listed(&mut self, item: &Data, depth: usize) -> Option<Declaration> {
        let scalar = |text: &str| Data { span: item.span, kind: Kind::Scalar(text.trim().to_owned(), true) };
        match (item.text(), item.entries()) {
            (Some(text), _) => {
                let (name, ty) = text.split_once(':').unwrap_or((text, ""));
                self.declaration(name.trim(), item.span, &scalar(ty), depth)
            }
            (None, [entry]) => self.declaration(&entry.key, entry.key_span, &entry.value, depth),
            _ => {
                self.reader.raise(item.span, "this is not a declaration", "write `name` or `name: type`; for more, make `variables` a map from each name to `{type, description, …}`");
                None
            }
        }
    }

    fn declaration(&mut self, written: &str, span: Span, data: &Data, depth: usize) -> Option<Declaration> {
        let Some(name) = naming::variable_name(written) else {
            self.reader.raise(
                span,
                format!("`{written}` cannot name a variable or field"),
                "use letters, digits, `_` and `-`",
            );
            return None;
        };
        if depth == 0 && self.named.open.is_empty() {
            self.nodes = 0;
        }
        let mut declaration = Declaration { written: written.to_owned(), ..Declaration::new(name, span) };
        let is_key = |entry: &Entry| {
            DECLARATION_KEYS.contains(&entry.key.as_str())
                || (entry.key == "untrusted" && own::has_marks(data))
        };
        if data.is_map() && data.entries().iter().all(is_key) {
            declaration.ty = match (data.get("type"), data.get("fields")) {
                (Some(ty), Some(_)) => {
                    self.reader.raise(
                        ty.span,
                        "a declaration takes `type` or `fields`, not both",
                        "for a list of structs, write `type: [{…}]`",
                    );
                    None
                }
                (Some(ty), None) => self.ty(ty, depth),
                (None, fields) => fields.map(|fields| self.structure(fields, depth)),
            };
            declaration.ty.iter_mut().for_each(|ty| self.mark(ty, data));
            declaration.optional = self.reader.flag_at(data, "optional").unwrap_or(false);
            declaration.volatile = self.reader.flag_at(data, "volatile").unwrap_or(false);
            declaration.description = self.reader.text_at(data, "description").map(str::to_owned);
            declaration.default = data.get("default").cloned();
            // `default: null` gives no value, but lets it be absent.
            declaration.optional |= data.entries().iter().any(|entry| entry.key == "default");
        } else if !data.is_null() {
            // A slip in one key turns a declaration into a struct, whose errors would mislead.
            let is_slip = |entry: &Entry| {
                let is_prose = entry.value.text().is_some_and(|text| !self.may_spell_type(text));
                let keys = || DECLARATION_KEYS.into_iter().filter(|key| *key != "type");
                let is_near = || {
                    keys().any(|key| key.starts_with(&entry.key))
                        || names::closest(&entry.key, keys()).is_some()
                };
                entry.value.flag().is_some() || (is_prose && is_near())
            };
            let meant_as_declaration = data.get("type").is_some() && data.entries().iter().any(is_slip);
            if meant_as_declaration {
                self.reader.only_keys(data, &DECLARATION_KEYS, "declaration key");
            } else {
                declaration.ty = self.ty(data, depth);
            }
        }
        Some(declaration)
    }

    fn may_spell_type(&self, text: &str) -> bool {
        let name = text.trim_end_matches('?');
        name.contains(['[', '{', '(', '<'])
            || name.contains("::")
            || built_in_type(name).is_some()
            || self.named.ready.contains_key(name)
            || self.named.waiting.contains_key(name)
    }

    fn ty(&mut self, data: &Data, depth: usize) -> Option<Type> {
        self.grow(1, depth, data.span)?;
        match (&data.kind, data.items()) {
            (Kind::Scalar(text, _), _) => self.spelt(text, data.span, depth),
            (Kind::List(_), [item]) => Some(Type::List(Box::new(self.ty(item, depth + 1)?))),
            (Kind::List(_), _) => {
                self.reader.raise(
                    data.span,
                    "a list type holds exactly one type",
                    "write `[str]`; for a choice of values, `enum(a|b)`",
                );
                None
            }
            (Kind::Map(entries), _) => match entries.as_slice() {
                [only] if only.key == "fields" && only.value.is_map() => {
                    Some(self.structure(&only.value, depth))
                }
                _ => Some(self.structure(data, depth)),
            },
        }
    }

    fn structure(&mut self, data: &Data, depth: usize) -> Type {
        let members = self.members(data, depth + 1);
        self.named
            .written_structs
            .push(members.iter().map(|each| (each.written.clone(), each.span)).collect());
        let ty = |member: &Declaration| member.ty.clone().or(member.type_of_default()).unwrap_or(Type::Str);
        let fields = members.iter().map(|member| member.field(ty(member), self.reader.report)).collect();
        Type::Struct(Arc::new(StructType { name: String::new(), shared: false, fields }))
    }

    fn enumeration(&mut self, name: &str, values: &[(&str, Span)], span: Span) -> Option<Type> {
        if values.is_empty() || values.iter().any(|(value, _)| value.is_empty()) {
            self.reader.raise(
                span,
                "an enum needs values, and none may be empty",
                "write `enum(a|b)`, or `[\"a\", \"b\"]` under `[enums]`",
            );
            return None;
        }
        let mut variants = Namespace::default();
        let values =
            values.iter().filter(|(value, span)| variants.claim_variant(value, *span, self.reader.report));
        let values = values.map(|(value, _)| (*value).to_owned()).collect();
        Some(Type::Enum(Arc::new(EnumType { name: name.to_owned(), shared: !name.is_empty(), values })))
    }

    /// Counts `nodes` more, reaching to `depth`. Named types can double at each level.
    fn grow(&mut self, nodes: usize, depth: usize, span: Span) -> Option<()> {
        let was_within = self.nodes <= limits::EXPANDED_NODES;
        self.nodes += nodes;
        self.deepest = self.deepest.max(depth);
        if depth >= limits::NESTING {
            self.reader.report.add(Problem::too_deep(span, "types"));
        } else if self.nodes <= limits::EXPANDED_NODES {
            return Some(());
        } else if was_within {
            self.reader.report.raise(
                Code::Limit,
                span,
                format!("this type expands to more than {} nodes", limits::EXPANDED_NODES),
                "simplify it",
            );
        }
        None
    }

    fn named_type(&mut self, name: &str, span: Span, depth: usize) -> Option<Type> {
        if let Some(ty) = built_in_type(name) {
            return Some(ty);
        }
        if let Some(ready) = self.named.ready.get(name) {
            let (ty, nodes, levels) = ready.clone()?;
            return self.grow(nodes, depth + levels, span).map(|()| ty);
        }
        if let Some(entry) = self.named.waiting.remove(name) {
            return self.define_struct(&entry, depth);
        }
        if self.named.open.iter().any(|open| open == name) {
            self.reader.raise(
                span,
                format!("`{name}` contains itself"),
                "templates cannot recurse; flatten the type",
            );
            return None;
        }
        let mut named: Vec<&str> =
            self.named.ready.keys().chain(self.named.waiting.keys()).map(String::as_str).take(1000).collect();
        named.sort_unstable();
        named.extend(
            SCALARS
                .iter()
                .map(|(known, _)| *known)
                .chain(IntType::all().map(IntType::name))
                .collect::<Vec<&str>>(),
        );
        let advice = if name.starts_with("Option<") {
            "for an optional, put `?` after the type, as in `str?`".to_owned()
        } else if naming::is_type_name(name) {
            format!(
                "for your own Rust type, write its path, such as `crate::{name}`; otherwise define it under `[structs]` or `[enums]`"
            )
        } else {
            "use `str`, `bool`, a Rust number type, `[T]`, `map(T)`, `T?`, `enum(a|b)`, `{name: T}`, a name from `[structs]` or `[enums]`, or a Rust type by its path, such as `crate::Tool`".to_owned()
        };
        let near = self.reader.report.closest(name, named.into_iter());
        let help = near.map_or(advice.into(), |near| Help::near(name, near));
        self.reader.raise(span, format!("unknown type `{name}`"), help);
        None
    }

    fn define_struct(&mut self, entry: &Entry, depth: usize) -> Option<Type> {
        let (nodes, deepest) = (self.nodes, std::mem::replace(&mut self.deepest, depth));
        self.named.open.push(entry.key.clone());
        let mut ty = self.structure(&entry.value, depth);
        self.named.open.pop();
        naming::name_types(&mut ty, &|| entry.key.clone());
        if let Type::Struct(named) = &mut ty {
            Arc::make_mut(named).shared = true;
        }
        self.named
            .ready
            .insert(entry.key.clone(), Some((ty.clone(), self.nodes - nodes + 1, self.deepest - depth)));
        self.deepest = self.deepest.max(deepest);
        Some(ty)
    }
}
