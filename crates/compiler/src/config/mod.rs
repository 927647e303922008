//! `prompts.toml`.

pub(crate) mod glob;

use std::cell::RefCell;
use std::collections::HashMap;

use prompt_core::names;
use prompt_core::program::types::Type;

use crate::CONFIG_FILE;
use crate::config::glob::Glob;
use crate::contracts::Contract;
use crate::contracts::Tokenizer;
use crate::diagnostics::Code;
use crate::diagnostics::Help;
use crate::diagnostics::Level;
use crate::diagnostics::Reported;
use crate::formats::{self, Data, Entry, Reader};
use crate::loader::Loader;
use crate::naming;
use crate::naming::namespace::{Namespace, claim_fields};
use crate::reply::{RequestOptions, Tool, TypeReader};
use crate::source::Span;
use crate::source::paths;
use crate::syntax::Whitespace;
use crate::types::{self, Declaration, Declarer, NamedTypes};

/// The keys of `prompts.toml`.
pub const OPTIONS: [&str; 26] = [
    "root",
    "include",
    "exclude",
    "include_paths",
    "verbatim",
    "whitespace",
    "trim_ends",
    "editions",
    "models",
    "suffix",
    "completion_marker",
    "fallback",
    "bind",
    "derive",
    "owned",
    "types",
    "variables",
    "functions",
    "structs",
    "enums",
    "tokenizer",
    "rename",
    "lints",
    "contracts",
    "request",
    "tools",
];

/// Text from the file, with its place.
pub(crate) type Named = (String, Span);

#[derive(Default)]
pub(crate) struct Config {
    pub root: String,
    pub root_span: Option<Span>,
    pub include: Vec<Glob>,
    pub exclude: Vec<Glob>,
    /// More folders to look for partials in, relative to `prompts.toml`.
    pub include_paths: Vec<String>,
    pub verbatim: Vec<Glob>,
    pub whitespace: Whitespace,
    /// Whether a prompt and its messages keep the whitespace at their ends.
    pub keeps_ends: bool,
    pub editions: Vec<Named>,
    pub models: Vec<String>,
    pub suffix: Option<Named>,
    pub completion_marker: Option<String>,
    pub fallback: Option<Named>,
    pub bind: Vec<String>,
    pub derives: Vec<String>,
    pub is_owned: bool,
    /// What stands for `variables` in the frontmatter of each prompt, by id.
    pub variables: HashMap<String, Entry>,
    /// From a name in templates to a Rust path.
    pub functions: HashMap<String, String>,
    pub types: HashMap<String, Declaration>,
    pub named_types: RefCell<NamedTypes>,
    pub shared_types: Vec<(Type, Span)>,
    pub tokenizer: String,
    /// From a prompt's id to its struct's name and the place of the id.
    pub rename: HashMap<String, Named>,
    pub contracts: Vec<(Named, Contract)>,
    /// The ids that each of `contracts` covers.
    pub contracted: glob::Globs,
    pub tools: Vec<Tool>,
    pub request: RequestOptions,
    pub error: Option<Reported>,
}

impl Config {
    pub fn read(loader: &mut Loader<'_>) -> Self {
        let parse = |file: Span, loader: &mut Loader<'_>| {
            formats::toml::parse(&loader.sources.whole(file), file, Code::Config, &mut loader.report)
        };
        let data = loader.read(CONFIG_FILE).and_then(|file| file.map(|file| parse(file, loader)).transpose());
        loader.report.is_closed = data.is_err();
        let data = data.ok().flatten().unwrap_or_else(|| Data::empty_map(loader.span_of_path(CONFIG_FILE)));
        let reader = &mut Reader { report: &mut loader.report, code: Code::Config };
        reader.only_keys(&data, &OPTIONS, "option");
        reader.report.levels = lints(reader, &data);
        let mut config = Self::simple_options(reader, &data);
        config.named_types.get_mut().rust.clone_from(&loader.rust);
        config.read_types(reader, &data);
        for entry in reader.map_at(&data, "contracts") {
            let glob = glob(reader, &entry.key, entry.key_span);
            let contract = Contract::read(reader, &entry.value);
            if let Some(glob) = glob {
                config.contracted.push(glob);
                config.contracts.push(((entry.key.clone(), entry.key_span), contract));
            }
        }
        config.tools = TypeReader {
            loader,
            root: &config.root,
            named: config.named_types.get_mut(),
            code: Code::Config,
        }
        .tools(&data);
        config.request = config.request.under(
            &mut Reader { report: &mut loader.report, code: Code::Config },
            &data,
            &config.tools,
        );
        config.error = loader.report.any_error();
        config
    }

    fn simple_options(reader: &mut Reader<'_>, data: &Data) -> Self {
        let mut named = |key: &str| {
            reader.text_at(data, key).zip(data.get(key)).map(|(text, data)| (text.to_owned(), data.span))
        };
        let (root, suffix, fallback, marker) =
            (named("root"), named("suffix"), named("fallback"), named("completion_marker"));
        if let Some((_, span)) = marker.as_ref().filter(|(marker, _)| marker.is_empty()) {
            reader.raise(*span, "`completion_marker` is empty", "give the text that ends a reply");
        }
        let mut variants = Namespace::default();
        let models = reader.texts_at(data, "models");
        let models =
            models.into_iter().filter(|(name, span)| variants.claim_variant(name, *span, reader.report));
        Self {
            models: models.map(|(name, _)| name.to_owned()).collect(),
            root: root.as_ref().map(|(root, _)| paths::join("", root)).unwrap_or_default(),
            root_span: root.map(|(_, span)| span),
            include: globs(reader, data, "include"),
            exclude: globs(reader, data, "exclude"),
            include_paths: reader
                .texts_at(data, "include_paths")
                .into_iter()
                .map(|(folder, _)| paths::join("", folder))
                .collect(),
            verbatim: match data.get("verbatim").and_then(Data::flag) {
                Some(all) => Glob::new("**").into_iter().filter(|_| all).collect(),
                None => globs(reader, data, "verbatim"),
            },
            whitespace: match choice(
                reader,
                data.get("whitespace"),
                "whitespace mode",
                &["lines", "keep", "trim"],
            ) {
                Some("keep") => Whitespace::Keep,
                Some("trim") => Whitespace::Trim,
                _ => Whitespace::Lines,
            },
            editions: reader
                .texts_at(data, "editions")
                .into_iter()
                .map(|(name, span)| (name.to_owned(), span))
                .collect(),
            suffix,
            completion_marker: marker.map(|(marker, _)| marker).filter(|marker| !marker.is_empty()),
            fallback,
            bind: reader.texts_at(data, "bind").into_iter().map(|(name, _)| names::normalize(name)).collect(),
            derives: derives(reader, data),
            tokenizer: choice(reader, data.get("tokenizer"), "tokenizer", &Tokenizer::ENCODINGS)
                .unwrap_or(Tokenizer::ENCODINGS[0])
                .to_owned(),
            rename: renames(reader, data),
            keeps_ends: reader.flag_at(data, "trim_ends") == Some(false),
            is_owned: reader.flag_at(data, "owned").unwrap_or(false),
            variables: reader
                .map_at(data, "variables")
                .iter()
                .map(|entry| (entry.key.clone(), entry.clone()))
                .collect(),
            functions: functions(reader, data),
            ..Self::default()
        }
    }

    fn read_types(&mut self, reader: &mut Reader<'_>, data: &Data) {
        let (structs, enums) = (reader.map_at(data, "structs"), reader.map_at(data, "enums"));
        let mut declarer = Declarer::new(reader.report, Code::Config, self.named_types.get_mut());
        self.shared_types = declarer.define(structs, enums);
        for (ty, span) in &self.shared_types {
            let Type::Struct(named) = ty else { continue };
            claim_fields(
                named.fields.iter().map(|field| (field.name.as_str(), *span)),
                declarer.reader.report,
            );
            for field in &named.fields {
                types::derives::check(&self.derives, self.is_owned, field, *span, declarer.reader.report);
            }
        }
        let types = data.get("types").map(|types| declarer.declarations(types)).unwrap_or_default();
        for each in types.iter().filter(|each| each.ty.is_none() && OPTIONS.contains(&each.written.as_str()))
        {
            if data
                .get("types")
                .and_then(|types| types.get(&each.written))
                .is_some_and(|value| !value.is_map())
            {
                let message = format!("the option `{}` stands under `[types]`", each.written);
                declarer.reader.raise(each.span, message, "move it above the first table");
            }
        }
        self.types = types.into_iter().map(|declaration| (declaration.name.clone(), declaration)).collect();
    }

    /// Whether `include` and `exclude` choose `path`, which is relative to the root.
    pub fn chooses(&self, path: &str) -> bool {
        (self.include.is_empty() || self.include.iter().any(|glob| glob.matches(path)))
            && !self.excludes(path)
    }

    /// `path` without its extensions, if those are a template's or `include` spells out the last.
    pub fn stem<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::stem(path).or_else(|| {
            let (rest, extension) = path.rsplit_once('.')?;
            let is_named = self.include.iter().any(|glob| glob.names_extension(extension));
            is_named.then(|| paths::stem(rest).unwrap_or(rest))
        })
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|glob| glob.matches(path))
    }
}

fn choice(
    reader: &mut Reader<'_>,
    data: Option<&Data>,
    what: &str,
    known: &[&'static str],
) -> Option<&'static str> {
    let text = reader.text(data?, what)?;
    let found = known.iter().copied().find(|each| *each == text);
    if found.is_none() {
        reader.raise(data?.span, format!("unknown {what} `{text}`"), Help::hint(text, known.iter().copied()));
    }
    found
}

fn glob(reader: &mut Reader<'_>, pattern: &str, span: Span) -> Option<Glob> {
    Glob::new(pattern)
        .map_err(|cause| {
            reader.raise(span, format!("invalid glob: {cause}"), "a glob looks like `agents/**/*.md`")
        })
        .ok()
}

fn globs(reader: &mut Reader<'_>, data: &Data, key: &str) -> Vec<Glob> {
    reader.texts_at(data, key).into_iter().filter_map(|(pattern, span)| glob(reader, pattern, span)).collect()
}

fn lints(reader: &mut Reader<'_>, data: &Data) -> Vec<(Code, Level)> {
    let mut levels = Vec::new();
    for entry in reader.map_at(data, "lints") {
        let code = Code::find_lint(&entry.key)
            .map_err(|(message, help)| reader.raise(entry.key_span, message, help));
        let level =
            choice(reader, Some(&entry.value), "lint level", &["allow", "warn", "deny"]).map(|level| {
                match level {
                    "allow" => Level::Allow,
                    "warn" => Level::Warn,
                    _ => Level::Deny,
                }
            });
        levels.extend(code.ok().zip(level));
    }
    levels
}

fn derives(reader: &mut Reader<'_>, data: &Data) -> Vec<String> {
    let Some(list) = data.get("derive") else { return vec!["Debug".to_owned(), "Clone".to_owned()] };
    let mut derives: Vec<String> = Vec::new();
    for (path, span) in reader.texts_at(data, "derive") {
        let parts: Vec<&str> = path.strip_prefix("::").unwrap_or(path).split("::").collect();
        // The back end knows the standard derives by their short names.
        let path = if let ["std" | "core", .., name] = parts[..] { name } else { path };
        if !parts.iter().all(|part| naming::is_identifier(part)) {
            reader.raise(
                span,
                format!("`{path}` is not the path of a derive"),
                "write it like `PartialEq` or `serde::Serialize`",
            );
        } else if !derives.iter().any(|known| known == path) {
            derives.push(path.to_owned());
        }
    }
    for derive in &derives {
        for needed in types::derives::supertraits(derive)
            .iter()
            .filter(|needed| !derives.iter().any(|has| has == *needed))
        {
            reader.raise(
                list.span,
                format!("`{derive}` cannot be derived without `{needed}`"),
                format!("add `{needed}`"),
            );
        }
    }
    derives
}

fn renames(reader: &mut Reader<'_>, data: &Data) -> HashMap<String, Named> {
    let mut renames = HashMap::new();
    for entry in reader.map_at(data, "rename") {
        match entry.value.text() {
            Some(name) if naming::is_type_name(name) => {
                drop(renames.insert(entry.key.clone(), (name.to_owned(), entry.key_span)))
            }
            _ => reader.raise(
                entry.value.span,
                "this cannot name a struct",
                "write `\"the.id\" = \"PascalCase\"`, with the id in quotes",
            ),
        }
    }
    renames
}

fn functions(reader: &mut Reader<'_>, data: &Data) -> HashMap<String, String> {
    let mut functions = HashMap::new();
    for entry in reader.map_at(data, "functions") {
        match entry.value.text() {
            _ if !naming::is_identifier(&entry.key) => reader.raise(
                entry.key_span,
                format!("`{}` cannot name a function", entry.key),
                "use letters, digits and `_`",
            ),
            Some(path) if types::own::is_path(path) => {
                drop(functions.insert(entry.key.clone(), path.to_owned()))
            }
            _ => reader.raise(
                entry.value.span,
                "this is not the path of a Rust function",
                "write it from `crate::` or from a dependency, as in `\"crate::text::shout\"`",
            ),
        }
    }
    functions
}
