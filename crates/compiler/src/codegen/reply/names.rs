//! The Rust type of each shape, and the names of those that need one.

use std::collections::{HashMap, HashSet};

use prompt_core::{limits, names};
use prompt_schema::{Id, Kind, ROOT, Schema};

use super::Root;
use crate::codegen::docs::doc;
use crate::codegen::writer::Writer as _;
use crate::naming::{field_name, pascal, variant_name};

/// The code of the three modules, and the names in them.
pub(super) struct Modules {
    pub replies: String,
    pub partials: String,
    pub tools: String,
    taken: Taken,
    /// The titled types so far, so that prompts and tools share them.
    shared: HashMap<(String, Option<String>), Name>,
}

/// The names in one Rust namespace.
#[derive(Default)]
pub(super) struct Taken(HashSet<String>);

#[derive(Clone)]
pub(super) struct Name {
    module: &'static str,
    pub own: String,
}

/// A struct or an enum that is still to be written.
pub(super) struct Item {
    pub id: Id,
    /// The key that the struct leaves out, since it is an arm of a union with that tag.
    pub tag: Option<String>,
    pub name: String,
}

/// Where a type is named from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Whole,
    Partial,
}

pub(super) struct Types<'t> {
    pub modules: &'t mut Modules,
    pub schema: &'t Schema,
    pub root: &'t Root<'t>,
    names: HashMap<(Id, Option<String>), Name>,
    pending: Vec<Item>,
    depth: usize,
}

impl Modules {
    pub fn new(replies: impl Iterator<Item = String>, tools: impl Iterator<Item = String>) -> Self {
        let taken = replies.chain(tools).chain(["Call", "CallArguments"].map(str::to_owned)).collect();
        Self {
            replies: String::new(),
            partials: String::new(),
            tools: String::new(),
            taken: Taken(taken),
            shared: HashMap::new(),
        }
    }
}

impl Taken {
    /// `name`, with a number after it if it is taken.
    pub fn claim(&mut self, name: &str) -> String {
        let free = (1..)
            .map(|number| if number == 1 { name.to_owned() } else { format!("{name}{number}") })
            .find(|name| !self.0.contains(name));
        let free = free.unwrap_or_default();
        self.0.insert(free.clone());
        free
    }

    /// A Rust field for `key`, which may be any text.
    pub fn field(&mut self, key: &str) -> String {
        let spaced: String =
            key.chars().map(|c| if unicode_ident::is_xid_continue(c) { c } else { ' ' }).collect();
        let snake = names::words(&spaced).join("_").to_lowercase();
        let is_name = crate::naming::is_identifier(&snake);
        self.claim(&if is_name {
            field_name(&snake)
        } else {
            format!("field_{snake}").trim_end_matches('_').to_owned()
        })
    }
}

impl<'t> Types<'t> {
    pub fn new(modules: &'t mut Modules, schema: &'t Schema, root: &'t Root<'t>) -> Self {
        Self { modules, schema, root, names: HashMap::new(), pending: Vec::new(), depth: 0 }
    }

    pub fn has_partials(&self) -> bool {
        self.root.module == "replies"
    }

    pub fn out(&mut self) -> &mut String {
        if self.has_partials() { &mut self.modules.replies } else { &mut self.modules.tools }
    }

    pub fn write(mut self, is_shared: bool) {
        let Root { module, name, about, .. } = self.root;
        if !is_shared && matches!(self.schema[ROOT].kind, Kind::Struct(_) | Kind::Union(_) | Kind::Choice(_))
        {
            self.names.insert((ROOT, None), Name { module, own: (*name).to_owned() });
            self.pending.push(Item { id: ROOT, tag: None, name: (*name).to_owned() });
        } else {
            let ty = self.rust_type(ROOT, &format!("{name}Value"), Form::Whole, false);
            self.out().line(format_args!("{} pub type {name} = {ty};", doc(None, about)));
        }
        if self.has_partials() && (is_shared || !self.schema[ROOT].kind.is_compound()) {
            let ty = self.rust_type(self.schema.present(ROOT), name, Form::Partial, false);
            self.modules.partials.line(format_args!("{} pub type {name} = {ty};", doc(None, about)));
        }
        let mut written = 0;
        while let Some(Item { id, tag, name }) = self.pending.get(written) {
            self.item(&Item { id: *id, tag: tag.clone(), name: name.clone() });
            written += 1;
        }
    }

    /// The type of the shape `id`. If it needs a name and has no free title, that is `hint`.
    pub fn rust_type(&mut self, id: Id, hint: &str, form: Form, may_box: bool) -> String {
        let shape = &self.schema[id];
        // A list of itself has no Rust type.
        if (shape.is_recursive && !shape.kind.is_compound()) || self.depth > limits::NESTING {
            return "__r::Json".to_owned();
        }
        self.depth += 1;
        let item = format!("{}Item", hint.strip_suffix("Value").filter(|_| id == ROOT).unwrap_or(hint));
        let ty = match &shape.kind {
            Kind::Any | Kind::Never => "__r::Json".to_owned(),
            Kind::Null => "()".to_owned(),
            Kind::Bool => "bool".to_owned(),
            Kind::Integer(int) => int.name().to_owned(),
            Kind::Number { is_single } => if *is_single { "f32" } else { "f64" }.to_owned(),
            Kind::Text => "__r::String".to_owned(),
            Kind::Nullable(inner) => format!("__r::Option<{}>", self.rust_type(*inner, hint, form, may_box)),
            Kind::List(inner) => format!("__r::Vec<{}>", self.rust_type(*inner, &item, form, false)),
            Kind::Map(inner) => {
                format!("__r::BTreeMap<__r::String, {}>", self.rust_type(*inner, &item, form, false))
            }
            Kind::Choice(_) | Kind::Struct(_) | Kind::Union(_) => self.named(id, None, hint, form, may_box),
        };
        self.depth -= 1;
        ty
    }

    /// The type of a struct, a union or a choice, which is written later if it is new.
    pub fn named(&mut self, id: Id, tag: Option<&str>, hint: &str, form: Form, may_box: bool) -> String {
        let (shape, tag) = (&self.schema[id], tag.map(str::to_owned));
        let identity = shape.identity.clone().map(|identity| (identity, tag.clone()));
        let known =
            self.names.get(&(id, tag.clone())).or_else(|| self.modules.shared.get(identity.as_ref()?));
        let name = known.cloned().unwrap_or_else(|| {
            let title = shape.title.as_deref().filter(|title| !pascal(title).is_empty() && title.len() <= 64);
            // A title that is a type's name already keeps its capitals.
            let title = title.map(|title| {
                if crate::naming::is_type_name(title) && !title.contains('_') {
                    title.to_owned()
                } else {
                    variant_name(title)
                }
            });
            let own = self.modules.taken.claim(
                &title
                    .filter(|title| !self.modules.taken.0.contains(title))
                    .unwrap_or_else(|| hint.to_owned()),
            );
            self.pending.push(Item { id, tag: tag.clone(), name: own.clone() });
            let name = Name { module: self.root.module, own };
            self.modules.shared.extend(identity.map(|identity| (identity, name.clone())));
            self.names.insert((id, tag), name.clone());
            name
        });
        let path = match form {
            Form::Partial if !shape.kind.is_compound() => format!("super::{}", name.own),
            _ if name.module != self.root.module => format!("super::{}::{}", name.module, name.own),
            _ => name.own,
        };
        if may_box && shape.is_recursive { format!("__r::Box<{path}>") } else { path }
    }
}
