//! Reply types, tools and the settings of requests, from frontmatter and `prompts.toml` alike.

mod declared;
#[cfg(feature = "tools")]
mod own;
mod request;

use prompt_core::Value;
use prompt_core::program::types::Type;
use prompt_schema::{Json, Schema};

pub(crate) use self::request::{KEYS as REQUEST_KEYS, RequestOptions};
use crate::diagnostics::{Checked, Code};
use crate::formats::{Data, Entry, Reader};
use crate::loader::Loader;
use crate::naming::namespace::Namespace;
use crate::source::{Span, paths};
use crate::types::{Declarer, NamedTypes};
use crate::{naming, schema};

/// The type of a reply, or of a tool's arguments.
#[derive(Clone, Debug)]
pub enum ReplyType {
    /// One that is generated.
    Schema {
        /// Its JSON Schema, which refers to no other file.
        json: Json,
        /// Whether it was written in the language of variables, where only a shared type has a title.
        is_declared: bool,
    },
    /// The user's own, as Rust spells it.
    Own(String),
}

/// One of `[tools]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// The name that the model calls it by.
    pub name: String,
    /// What the model is told about it. It is empty where that is a prompt that needs values.
    pub description: String,
    /// The id of the prompt that describes it.
    pub prompt: Option<String>,
    /// The type of its arguments.
    pub params: ReplyType,
    pub(crate) span: Span,
}

impl ReplyType {
    /// Its JSON Schema, unless only rustc knows it.
    pub fn json(&self) -> Option<&Json> {
        if let Self::Schema { json, .. } = self { Some(json) } else { None }
    }

    pub(crate) fn shapes(&self) -> Option<Schema> {
        self.json().map(Schema::read)
    }
}

pub(crate) struct TypeReader<'r, 's> {
    pub loader: &'r mut Loader<'s>,
    pub root: &'r str,
    pub named: &'r mut NamedTypes,
    pub code: Code,
}

impl TypeReader<'_, '_> {
    fn reader(&mut self) -> Reader<'_> {
        Reader { report: &mut self.loader.report, code: self.code }
    }

    /// A declaration, a Rust type, or the path of a JSON Schema. `None` comes with an error.
    pub fn reply_type(&mut self, data: &Data) -> Option<ReplyType> {
        if let Some(path) = data
            .text()
            .filter(|text| text.split('#').next().is_some_and(|file| paths::has_extension(file, "json")))
        {
            return self.schema_file(path, data.span).ok();
        }
        if data.get("type").and_then(Data::text) == Some("object") && data.get("properties").is_some() {
            self.reader().raise(
                data.span,
                "a JSON Schema cannot stand here",
                "put it in a `.json` file and give that file's path, or declare the fields as `{name: str}`",
            );
            return None;
        }
        let start = self.loader.report.checkpoint();
        let ty = Declarer::new(&mut self.loader.report, self.code, self.named).whole_type(data);
        let ty = ty.filter(|_| self.loader.report.error_since(start).is_none())?;
        let found = own_path(&ty)
            .map(|path| {
                // Only the tools read the user's source.
                #[cfg(feature = "tools")]
                if let Some(json) = own::schema(&ty) {
                    return ReplyType::Schema { json, is_declared: false };
                }
                ReplyType::Own(path)
            })
            .or_else(|| Some(ReplyType::Schema { json: declared::schema(&ty)?, is_declared: true }));
        if found.is_none() {
            let help =
                "make the whole of it one Rust type, as in `crate::Verdict`, or declare this part's fields";
            self.reader().raise(
                data.span,
                "a declared reply or argument cannot hold a Rust type or media",
                help,
            );
        }
        found
    }

    /// `written` is `file.json` or `file.json#name`, beside the file that names it or below the root.
    pub fn schema_file(&mut self, written: &str, span: Span) -> Checked<ReplyType> {
        let (file, name) =
            written.split_once('#').map_or((written, None), |(file, name)| (file, Some((name, span))));
        let beside = paths::join(paths::split(self.loader.sources.path(span)).0, file);
        let from_root = paths::join(self.root, file);
        let path = if self.loader.find(&beside).is_none() && self.loader.find(&from_root).is_some() {
            from_root
        } else {
            beside
        };
        let json = schema::embed(self.loader, self.root, (&path, span), name)?;
        Ok(ReplyType::Schema { json, is_declared: false })
    }

    pub fn tools(&mut self, config: &Data) -> Vec<Tool> {
        let mut variants = Namespace::default();
        let entries = self.reader().map_at(config, "tools");
        entries.iter().map(|entry| self.tool(entry, &mut variants)).collect()
    }

    /// A tool with an error is kept, so that the prompts that name it get no second one.
    fn tool(&mut self, entry: &Entry, variants: &mut Namespace) -> Tool {
        let Entry { key, key_span, value } = entry;
        let mut reader = self.reader();
        reader.map(value, key);
        reader.only_keys(value, &["description", "prompt", "params"], "key");
        if prompt_provider::is_tool_name(key) && !key.starts_with('_') {
            variants.claim(
                &naming::variant_name(key),
                &format!("`{key}`"),
                *key_span,
                "rename one of them",
                reader.report,
            );
        } else {
            reader.raise(
                *key_span,
                format!("`{key}` cannot name a tool"),
                "use up to 64 ASCII letters, digits, `_` and `-`, with a letter first",
            );
        }
        let description = reader.text_at(value, "description").unwrap_or_default().trim().to_owned();
        let prompt = reader.text_at(value, "prompt").map(str::to_owned);
        if prompt.is_some() && !description.is_empty() {
            reader.raise(
                *key_span,
                format!("the tool `{key}` has both `description` and `prompt`"),
                "keep one of them",
            );
        }
        if let Some(written) =
            value.get("description").filter(|_| description.contains("{{") || description.contains("{%"))
        {
            let help = "put the text in a prompt, and name that with `prompt` in place of `description`";
            reader.report.raise(
                Code::ForeignSyntax,
                written.span,
                "a description is plain text, so these braces reach the model",
                help,
            );
        }
        if description.is_empty() && prompt.is_none() && value.is_map() {
            reader.raise(
                *key_span,
                format!("the tool `{key}` has no description"),
                "add `description`, from which the model learns when to call it",
            );
        }
        let no_params = || ReplyType::Schema {
            json: Value::map([("type", Value::from("object")), ("additionalProperties", false.into())]),
            is_declared: true,
        };
        let params = value.get("params").and_then(|params| self.reply_type(params)).unwrap_or_else(no_params);
        Tool { name: key.clone(), description, prompt, params, span: *key_span }
    }
}

/// The Rust spelling of `ty`, if it is one of the user's types or a list of those.
fn own_path(ty: &Type) -> Option<String> {
    match ty {
        Type::Own(own) if !ty.is_media() => Some(own.path.clone()),
        Type::List(item) | Type::Vec(item) => Some(format!("__p::Vec<{}>", own_path(item)?)),
        Type::Optional(inner) => Some(format!("__p::Option<{}>", own_path(inner)?)),
        _ => None,
    }
}
