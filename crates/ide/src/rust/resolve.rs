//! What a path means in a module: through imports, aliases and path dependencies.

use std::sync::Arc;

use prompt_core::program::shape::{RustTypes, Shape};
use prompt_core::program::types::{IntType, Type};

use super::index::{Index, Name, TypeRef};
use super::package::Package;

/// Imports may go round in a circle.
const MOST_STEPS: usize = 24;

pub(super) struct Resolver<'r> {
    pub index: &'r mut Index,
    pub source: Arc<dyn RustTypes>,
}

#[derive(Clone)]
enum Found {
    Module(usize),
    Type(usize),
    /// With the module that it is written in.
    Alias(usize, TypeRef),
    /// The last name of a path into std or its prelude.
    Std(String),
    Unknown,
}

impl Resolver<'_> {
    pub fn shape(&mut self, module: usize, ty: &TypeRef, steps: usize) -> Shape {
        let mut inner = |ty: &TypeRef| self.shape(module, ty, steps + 1);
        match ty {
            _ if steps > MOST_STEPS => Shape::Unknown,
            TypeRef::Unknown => Shape::Unknown,
            TypeRef::Slice(item) => Shape::List(inner(item).into()),
            TypeRef::Tuple(items) => Shape::Tuple(items.iter().map(inner).collect()),
            TypeRef::Path(path, arguments) => match self.path(module, path, 0) {
                Found::Type(id) => Shape::Named(self.source.clone(), id),
                Found::Alias(home, ty) => self.shape(home, &ty, steps + 1),
                Found::Std(name) => {
                    of_std(&name, arguments.iter().map(|ty| self.shape(module, ty, steps + 1)).collect())
                }
                Found::Module(_) | Found::Unknown => Shape::Unknown,
            },
        }
    }

    fn path(&mut self, module: usize, path: &[String], steps: usize) -> Found {
        let Some((first, rest)) = path.split_first().filter(|_| steps < MOST_STEPS) else {
            return Found::Unknown;
        };
        let root = self.index.modules[module].root;
        let mut found = match first.as_str() {
            "crate" => Found::Module(root),
            "std" | "core" | "alloc" => Found::Std(String::new()),
            _ => self.name(module, first, steps, &mut Vec::new()).unwrap_or_else(|| match rest {
                [] if !self.index.crates[&root].dependencies.contains_key(first) => Found::Std(first.clone()),
                _ => self.dependency(root, first).map_or(Found::Unknown, Found::Module),
            }),
        };
        for name in rest {
            found = match found {
                Found::Module(module) => {
                    self.name(module, name, steps, &mut Vec::new()).unwrap_or(Found::Unknown)
                }
                Found::Std(_) => Found::Std(name.clone()),
                _ => Found::Unknown,
            };
        }
        found
    }

    /// `None` where nothing in the module or its globs has that name. `searched` are the modules seen so far.
    fn name(&mut self, module: usize, name: &str, steps: usize, searched: &mut Vec<usize>) -> Option<Found> {
        let here = &self.index.modules[module];
        match (name, here.names.get(name).cloned()) {
            ("self", _) => return Some(Found::Module(module)),
            ("super", _) => return here.parent.map(Found::Module),
            (_, Some(Name::Module(inner))) => return Some(Found::Module(inner)),
            (_, Some(Name::Type(id))) => return Some(Found::Type(id)),
            (_, Some(Name::Alias(ty))) => return Some(Found::Alias(module, ty)),
            (_, Some(Name::Unsure)) => return Some(Found::Unknown),
            // In `use log::log`, the first name is a crate's.
            (_, Some(Name::Import(path))) if path.first().is_some_and(|first| first == name) => return None,
            (_, Some(Name::Import(path))) => return Some(self.path(module, &path, steps + 1)),
            (_, None) => {}
        }
        let (globs, is_open) = (here.globs.clone(), here.is_open);
        searched.push(module);
        let (mut offered, mut has_unread_glob) = (Vec::new(), false);
        for glob in globs.iter().filter(|glob| glob.first().is_some_and(|first| first != name)) {
            // Each glob's own path may go through the other globs, so those get few steps.
            match self.path(module, glob, steps.max(MOST_STEPS - 3) + 1) {
                Found::Module(other) if !searched.contains(&other) => {
                    offered.extend(self.name(other, name, steps + 1, searched))
                }
                Found::Std(_) | Found::Unknown => has_unread_glob = true,
                _ => {}
            }
        }
        // A name from a macro would hide one from a glob. Of two from globs, one may be private.
        let is_unsure = offered.len() + usize::from(has_unread_glob) > 1
            || (is_open && self.index.crates[&self.index.modules[module].root].in_macros.contains(name));
        offered.pop().map(|only| if is_unsure { Found::Unknown } else { only })
    }

    fn dependency(&mut self, root: usize, name: &str) -> Option<usize> {
        let package = Package::at(self.index.crates[&root].dependencies.get(name)?)?;
        Some(self.index.read_crate(&package, &package.library()))
    }
}

fn of_std(name: &str, arguments: Vec<Shape>) -> Shape {
    let scalar = |ty: Type| Shape::Scalar(ty.into());
    match (name, &arguments[..]) {
        ("String" | "str" | "PathBuf" | "Path", []) => scalar(Type::String),
        ("bool", []) => scalar(Type::Bool),
        ("f32", []) => scalar(Type::F32),
        ("f64", []) => scalar(Type::F64),
        ("Box" | "Rc" | "Arc" | "Cow", [inner]) => inner.clone(),
        ("Option", [inner]) => Shape::Option(inner.clone().into()),
        ("Vec" | "VecDeque", [item]) => Shape::List(item.clone().into()),
        ("HashSet" | "BTreeSet", [item, ..]) => Shape::Set(item.clone().into()),
        ("HashMap" | "BTreeMap", [key, value, ..]) => Shape::Map(key.clone().into(), value.clone().into()),
        _ => {
            IntType::all().find(|int| int.name() == name).map_or(Shape::Unknown, |int| scalar(Type::Int(int)))
        }
    }
}
