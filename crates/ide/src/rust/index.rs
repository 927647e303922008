//! The modules, types, imports and `impl` blocks of some crates, as they are written.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;
use syn::visit::{self, Visit};

use super::attributes::Attributes;
use super::package::Package;

#[derive(Default)]
pub(super) struct Index {
    /// The root module of the crate that holds the set.
    pub home: Option<usize>,
    /// A file that was not read, since it is nested too deeply.
    pub too_deep: Option<PathBuf>,
    pub modules: Vec<Module>,
    pub types: Vec<TypeItem>,
    /// By the first file of each crate that has been read.
    roots: HashMap<PathBuf, usize>,
    /// By root module.
    pub crates: HashMap<usize, Crate>,
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
}

#[derive(Default)]
pub(super) struct Crate {
    pub dependencies: HashMap<String, PathBuf>,
    pub impls: Vec<Impl>,
    /// The positions of the `impls` for each type, or under its name where that leads nowhere. Made when first needed.
    pub impls_by_type: Option<HashMap<Result<usize, String>, Vec<usize>>>,
    /// Each other name for a type, and the last name in what it stands for.
    pub aliases: Vec<(String, String)>,
    /// The methods that its own traits declare.
    pub trait_methods: Vec<String>,
    pub traits: HashSet<String>,
    /// Each name inside a macro's definition, or inside a call of one that stands for items.
    pub in_macros: HashSet<String>,
    /// Whether some of its source could not be read.
    pub has_gaps: bool,
    /// Whether a module that calls `prompts!` has imports, which generated code then sees too.
    pub has_imports_at_set: bool,
    /// The sets that it names.
    sets: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Module {
    pub root: usize,
    pub parent: Option<usize>,
    pub names: HashMap<String, Name>,
    pub globs: Vec<Vec<String>>,
    /// Whether a macro may define more names in it.
    pub is_open: bool,
    has_imports: bool,
    calls_prompts: bool,
}

#[derive(Clone)]
pub(super) enum Name {
    Module(usize),
    Type(usize),
    Alias(TypeRef),
    Import(Vec<String>),
    /// It is defined twice, as under `cfg`, or is of a kind that is not followed.
    Unsure,
}

/// A type as it is written, without its references.
#[derive(Clone)]
pub(super) enum TypeRef {
    Path(Vec<String>, Vec<TypeRef>),
    Slice(Box<TypeRef>),
    Tuple(Vec<TypeRef>),
    Unknown,
}

#[derive(Clone)]
pub(super) struct TypeItem {
    pub module: usize,
    pub is_enum: bool,
    /// Its `members` are a struct's fields, or an enum's variants.
    pub item: Item,
}

/// A type, a variant, a field or a method.
#[derive(Clone)]
pub(super) struct Item {
    pub name: String,
    pub attributes: Attributes,
    pub ty: TypeRef,
    pub written: String,
    pub file: PathBuf,
    pub range: Range<usize>,
    pub members: Vec<Item>,
}

#[derive(Clone)]
pub(super) struct Impl {
    pub module: usize,
    pub target: TypeRef,
    pub trait_name: Option<String>,
    /// Those that take `self` and nothing else.
    pub methods: Vec<Item>,
    pub other_functions: Vec<String>,
    /// Whether a macro may add to it.
    pub is_open: bool,
    /// Whether it is sure to be for the type that it was looked up for.
    pub is_sure: bool,
}

fn stamp(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

impl Index {
    pub fn of_set(set: &Path) -> Self {
        let mut index = Self::default();
        for package in Package::around(set) {
            let roots: Vec<usize> =
                package.roots().iter().map(|root| index.read_crate(&package, root)).collect();
            let naming: Vec<usize> = roots
                .iter()
                .copied()
                .filter(|root| index.crates[root].sets.iter().any(|named| named == set))
                .collect();
            // A crate that uses `promptc generate` names no set. Two that name one may mean different types.
            let sources: Vec<usize> = package
                .roots()
                .iter()
                .zip(&roots)
                .filter(|(file, _)| file.starts_with(package.folder.join("src")))
                .map(|(_, root)| *root)
                .collect();
            match (&naming[..], &sources[..]) {
                ([only], _) => index.home = Some(*only),
                ([], [only]) if set.starts_with(&package.folder) => index.home = Some(*only),
                ([], _) => continue,
                _ => {}
            }
            break;
        }
        index
    }

    pub fn has_changed(&self) -> bool {
        self.stamps.iter().any(|(path, seen)| stamp(path) != *seen)
    }

    /// The root module of the crate whose first file is `file`.
    pub fn read_crate(&mut self, package: &Package, file: &Path) -> usize {
        if let Some(root) = self.roots.get(file) {
            return *root;
        }
        let root = self.modules.len();
        self.modules.push(Module { root, ..Module::default() });
        self.roots.insert(file.to_owned(), root);
        let manifest = package.folder.join("Cargo.toml");
        self.stamps.push((manifest.clone(), stamp(&manifest)));
        let mut found = Crate { dependencies: package.dependencies(), ..Crate::default() };
        // syn recurses on nested code. The thread's end also frees the text that spans keep.
        let is_read = std::thread::scope(|scope| {
            let folder = file.parent().unwrap_or(file).to_owned();
            let read = || Reader::file(self, &mut found, root, file, folder, 0);
            std::thread::Builder::new()
                .stack_size(256 << 20)
                .spawn_scoped(scope, read)
                .is_ok_and(|thread| thread.join().is_ok())
        });
        found.has_gaps |= !is_read;
        found.has_imports_at_set =
            self.modules[root..].iter().any(|module| module.calls_prompts && module.has_imports);
        self.crates.insert(root, found);
        root
    }
}

impl TypeRef {
    /// `generics` are the parameters in scope, which may stand for any type.
    pub fn of(ty: &syn::Type, generics: &[String]) -> Self {
        match ty {
            syn::Type::Reference(to) => Self::of(&to.elem, generics),
            syn::Type::Paren(inner) => Self::of(&inner.elem, generics),
            syn::Type::Slice(list) => Self::Slice(Self::of(&list.elem, generics).into()),
            syn::Type::Array(list) => Self::Slice(Self::of(&list.elem, generics).into()),
            syn::Type::Tuple(tuple) => {
                Self::Tuple(tuple.elems.iter().map(|item| Self::of(item, generics)).collect())
            }
            syn::Type::Path(named) if named.qself.is_none() => {
                let names: Vec<String> =
                    named.path.segments.iter().map(|part| part.ident.unraw().to_string()).collect();
                let arguments = match named.path.segments.last().map(|last| &last.arguments) {
                    Some(syn::PathArguments::AngleBracketed(given)) => given.args.iter().collect(),
                    _ => Vec::new(),
                };
                let of_type = |argument: &syn::GenericArgument| {
                    if let syn::GenericArgument::Type(ty) = argument {
                        Some(Self::of(ty, generics))
                    } else {
                        None
                    }
                };
                let is_generic = names.first().is_some_and(|first| generics.contains(first));
                if is_generic {
                    Self::Unknown
                } else {
                    Self::Path(names, arguments.into_iter().filter_map(of_type).collect())
                }
            }
            _ => Self::Unknown,
        }
    }
}

/// Reads one file into the index.
struct Reader<'r> {
    index: &'r mut Index,
    found: &'r mut Crate,
    module: usize,
    file: &'r Path,
    text: &'r str,
    /// Where the files of this module's children are.
    folder: PathBuf,
    is_inline: bool,
    /// Whether this is inside a function or a constant, where only `impl` blocks reach the outside.
    is_in_block: bool,
    depth: usize,
}

impl Reader<'_> {
    fn file(index: &mut Index, found: &mut Crate, module: usize, file: &Path, folder: PathBuf, depth: usize) {
        index.stamps.push((file.to_owned(), stamp(file)));
        let text = std::fs::read(file).ok().and_then(|bytes| prompt_compiler::decode(bytes).ok());
        let mut tokens: Option<TokenStream> =
            text.as_deref().filter(|_| depth < 16).and_then(|text| text.parse().ok());
        if tokens.take_if(|tokens| super::depth::is_too_deep(tokens)).is_some() {
            index.too_deep = Some(file.to_owned());
        }
        let Some((text, parsed)) = text.as_deref().zip(tokens.and_then(|tokens| syn::parse2(tokens).ok()))
        else {
            (found.has_gaps, index.modules[module].is_open) = (true, true);
            return;
        };
        found.sets.extend(crate::discover::named_in(file, text));
        Reader { index, found, module, file, text, folder, is_inline: false, is_in_block: false, depth }
            .visit_file(&parsed);
    }

    fn define(&mut self, ident: &syn::Ident, name: Name) {
        if let Name::Alias(TypeRef::Path(path, _)) | Name::Import(path) = &name {
            self.found.aliases.extend(path.last().map(|last| (ident.to_string(), last.clone())));
        }
        if !self.is_in_block {
            let names = &mut self.index.modules[self.module].names;
            names
                .entry(ident.unraw().to_string())
                .and_modify(|earlier| *earlier = Name::Unsure)
                .or_insert(name);
        }
    }

    fn item(
        &self,
        ident: &syn::Ident,
        attributes: &[syn::Attribute],
        ty: Option<&syn::Type>,
        generics: &[String],
    ) -> Item {
        Item {
            name: ident.unraw().to_string(),
            attributes: Attributes::of(attributes),
            ty: ty.map_or(TypeRef::Unknown, |ty| TypeRef::of(ty, generics)),
            written: ty.and_then(|ty| self.text.get(ty.span().byte_range())).unwrap_or_default().to_owned(),
            file: self.file.to_owned(),
            range: ident.span().byte_range(),
            members: Vec::new(),
        }
    }

    fn fields(&self, fields: &syn::Fields, generics: &[String]) -> Vec<Item> {
        let field = |(at, field): (usize, &syn::Field)| match &field.ident {
            Some(ident) => self.item(ident, &field.attrs, Some(&field.ty), generics),
            None => {
                let unnamed = syn::Ident::new("unnamed", field.ty.span());
                Item { name: at.to_string(), ..self.item(&unnamed, &field.attrs, Some(&field.ty), generics) }
            }
        };
        fields.iter().enumerate().map(field).collect()
    }

    fn add_type(
        &mut self,
        ident: &syn::Ident,
        attributes: &[syn::Attribute],
        is_enum: bool,
        members: Vec<Item>,
    ) {
        let item = Item { members, ..self.item(ident, attributes, None, &[]) };
        self.define(ident, Name::Type(self.index.types.len()));
        self.index.types.push(TypeItem { module: self.module, is_enum, item });
    }

    fn import(&mut self, tree: &syn::UseTree, path: &[String]) {
        let to = |ident: &syn::Ident| {
            [path, &[ident.unraw().to_string()][..usize::from(ident != "self" || path.is_empty())]].concat()
        };
        match tree {
            syn::UseTree::Path(step) => self.import(&step.tree, &to(&step.ident)),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree, path)),
            syn::UseTree::Glob(_) => self.index.modules[self.module].globs.push(path.to_vec()),
            syn::UseTree::Rename(renamed) => self.define(&renamed.rename, Name::Import(to(&renamed.ident))),
            syn::UseTree::Name(named) => {
                let path = to(&named.ident);
                let names = &mut self.index.modules[self.module].names;
                let entry = names.entry(path.last().cloned().unwrap_or_default());
                entry.and_modify(|earlier| *earlier = Name::Unsure).or_insert(Name::Import(path));
            }
        }
    }

    fn note_names(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => _ = self.found.in_macros.insert(name.unraw().to_string()),
                TokenTree::Group(group) => self.note_names(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
}

fn parameters(generics: &syn::Generics) -> Vec<String> {
    generics.type_params().map(|parameter| parameter.ident.to_string()).collect()
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.add_type(
            &item.ident,
            &item.attrs,
            false,
            self.fields(&item.fields, &parameters(&item.generics)),
        );
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let variant = |variant: &syn::Variant| Item {
            members: self.fields(&variant.fields, &parameters(&item.generics)),
            ..self.item(&variant.ident, &variant.attrs, None, &[])
        };
        self.add_type(&item.ident, &item.attrs, true, item.variants.iter().map(variant).collect());
    }

    fn visit_item_union(&mut self, item: &syn::ItemUnion) {
        self.define(&item.ident, Name::Unsure);
    }

    fn visit_item_type(&mut self, item: &syn::ItemType) {
        self.define(&item.ident, Name::Alias(TypeRef::of(&item.ty, &parameters(&item.generics))));
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        item.rename.iter().for_each(|(_, name)| self.define(name, Name::Unsure));
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.index.modules[self.module].has_imports = true;
        if !self.is_in_block {
            self.import(&item.tree, &[]);
        }
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.found.traits.insert(item.ident.to_string());
        for member in &item.items {
            if let syn::TraitItem::Fn(function) = member {
                self.found.trait_methods.push(function.sig.ident.unraw().to_string());
            }
        }
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let (generics, mut methods, mut other_functions) =
            (parameters(&item.generics), Vec::new(), Vec::new());
        let mut is_open = Attributes::of(&item.attrs).may_be_rewritten;
        for member in &item.items {
            match member {
                syn::ImplItem::Fn(syn::ImplItemFn { sig, attrs, .. })
                    if sig.receiver().is_some() && sig.inputs.len() == 1 =>
                {
                    let result =
                        if let syn::ReturnType::Type(_, ty) = &sig.output { Some(&**ty) } else { None };
                    let generics = [generics.clone(), parameters(&sig.generics)].concat();
                    methods.push(self.item(
                        &sig.ident,
                        attrs,
                        result.filter(|_| sig.asyncness.is_none()),
                        &generics,
                    ));
                }
                syn::ImplItem::Fn(function) => other_functions.push(function.sig.ident.unraw().to_string()),
                syn::ImplItem::Const(_) | syn::ImplItem::Type(_) => {}
                _ => is_open = true,
            }
        }
        let trait_name =
            item.trait_.as_ref().and_then(|named| named.0.segments.last()).map(|last| last.ident.to_string());
        let target = TypeRef::of(&item.self_ty, &generics);
        self.found.impls.push(Impl {
            module: self.module,
            target,
            trait_name,
            methods,
            other_functions,
            is_open,
            is_sure: false,
        });
        visit::visit_item_impl(self, item);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let (name, module) = (item.mac.path.segments.last(), &mut self.index.modules[self.module]);
        match name.map(|last| last.ident.to_string()).as_deref() {
            Some("prompts" | "prompt") => (module.is_open, module.calls_prompts) = (true, true),
            Some("include") => (module.is_open, self.found.has_gaps) = (true, true),
            _ => {
                module.is_open |= item.ident.is_none();
                self.note_names(item.mac.tokens.clone());
            }
        }
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        const PLAIN: [&str; 12] = [
            "assert", "print", "eprint", "write", "format", "panic", "vec", "debug", "info", "warn", "error",
            "bail",
        ];
        let name = statement.mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if !PLAIN.iter().any(|plain| name.starts_with(plain)) {
            self.note_names(statement.mac.tokens.clone());
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = std::mem::replace(&mut self.is_in_block, true);
        visit::visit_block(self, block);
        self.is_in_block = outer;
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let (attributes, outer, inner) = (Attributes::of(&item.attrs), self.module, self.index.modules.len());
        self.index.modules.push(Module {
            root: self.index.modules[outer].root,
            parent: Some(outer),
            ..Module::default()
        });
        let is_unsure =
            attributes.may_be_rewritten || (attributes.is_conditional && attributes.path.is_some());
        self.define(&item.ident, if is_unsure { Name::Unsure } else { Name::Module(inner) });
        let name = item.ident.unraw().to_string();
        if item.content.is_some() {
            let saved = (self.folder.clone(), self.is_inline, self.is_in_block);
            (self.module, self.is_inline, self.is_in_block) = (inner, true, false);
            self.folder.push(attributes.path.unwrap_or(name));
            visit::visit_item_mod(self, item);
            (self.module, (self.folder, self.is_inline, self.is_in_block)) = (outer, saved);
            return;
        }
        let (own_folder, flat) = (self.folder.join(&name), self.folder.join(format!("{name}.rs")));
        let (file, folder) = match attributes.path {
            Some(path) => {
                let file =
                    if self.is_inline { self.folder.join(path) } else { self.file.with_file_name(path) };
                (file.clone(), file.with_file_name(""))
            }
            None => (if flat.is_file() { flat } else { own_folder.join("mod.rs") }, own_folder),
        };
        Self::file(self.index, self.found, inner, &file, folder, self.depth + 1);
    }
}
