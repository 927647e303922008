//! The items of the `reply` feature: each prompt's methods, and the modules `replies` and `tools`.

mod fields;
mod items;
mod names;
mod partial;

use prompt_schema::{ROOT, Schema};

use self::names::{Modules, Types};
use super::Generator;
use super::docs::{code, doc};
use super::writer::{FMT, Writer as _};
use crate::compilation::Prompt;
use crate::naming::variant_name;
use crate::reply::ReplyType;

const IMPORTS: &str = "#[allow(unused_imports)] use super::__p::{self, reply as __r};";

/// How generated code names one reply type.
struct Named {
    value: String,
    partial: String,
    /// An expression for its parser.
    parser: String,
}

/// The type of a whole reply, or of all of a tool's arguments.
struct Root<'r> {
    module: &'static str,
    name: &'r str,
    about: String,
}

impl Root<'_> {
    /// The static in the root's module that has its schema.
    fn holder(&self) -> String {
        format!("__SCHEMA_{}", self.name)
    }
}

impl Generator<'_> {
    fn reply_root<'p>(&self, prompt: &'p Prompt) -> Root<'p> {
        Root {
            module: "replies",
            name: &prompt.struct_name,
            about: format!("The reply to {}.", code(&prompt.program.id)),
        }
    }

    /// The methods and traits of one prompt.
    pub(super) fn request_items(&self, out: &mut String, prompt: &Prompt) {
        let named = prompt.reply.as_ref().map(|ty| named(&self.reply_type(ty), &self.reply_root(prompt)));
        let target = self.target(prompt);
        let request = out.block(format_args!("impl {target}"), |out| self.reply_methods(out, prompt, named));
        if self.features.reload || self.has_typed_view(prompt) {
            let signature = format!("fn __typed(&self, request: __p::reply::Request) -> {request}");
            let typed = if prompt.reply.is_some() { ".reply(Self::parser)" } else { "" };
            out.implement(
                &format!("Typed<{request}>"),
                &target,
                &signature,
                format_args!("request{typed}.calls()"),
            );
        }
        if self.set.tools.iter().any(|tool| tool.prompt.as_ref() == Some(&prompt.program.id)) {
            let code = format!("({:?}, self.render())", prompt.program.id);
            out.implement(
                "reply::ToolPrompt",
                &target,
                "fn __describe(&self) -> (&'static str, __p::String)",
                code,
            );
        }
    }

    /// Writes the modules `replies` and `tools`, and gives the names of those that the set has.
    pub(super) fn reply_modules(&self, out: &mut String) -> Vec<String> {
        let typed = || self.prompts.iter().filter_map(|prompt| Some((*prompt, prompt.reply.as_ref()?)));
        let mut modules = Modules::new(
            typed().map(|(prompt, _)| prompt.struct_name.clone()),
            self.set.tools.iter().map(|tool| variant_name(&tool.name)),
        );
        typed().for_each(|(prompt, ty)| define(&mut modules, ty, &self.reply_root(prompt)));
        let mut names = Vec::new();
        if !self.set.tools.is_empty() {
            self.part(out, "tools", |out| self.tools(out, &mut modules));
            names.push("tools".to_owned());
        }
        if !modules.replies.is_empty() {
            out.line("#[doc = \" The types of the prompts' replies.\"]");
            out.block("pub mod replies", |out| {
                out.line(format_args!("{IMPORTS}\n{}", modules.replies));
                out.line("#[doc = \" Replies as far as they have streamed.\"]");
                out.short_block("pub mod partial", format_args!("{IMPORTS}\n{}", modules.partials));
            });
            names.push("replies".to_owned());
        }
        names
    }

    /// Writes the methods, and returns the type of the request.
    fn reply_methods(&self, out: &mut String, prompt: &Prompt, named: Option<Named>) -> String {
        let calls = if self.set.tools.is_empty() { "__p::reply::NoTools" } else { "tools::Call" };
        let (types, typed) = match &named {
            Some(named) => (format!("{}, {}", named.value, named.partial), ".reply(Self::parser)"),
            None => ("__p::String, __p::String".to_owned(), ""),
        };
        let allow = if matches!(&named, Some(named) if !named.value.starts_with("replies::")) {
            "#[allow(private_interfaces)]"
        } else {
            ""
        };
        let request = format!("__p::reply::Request<{types}, {calls}>");
        if self.has_typed_view(prompt) {
            self.views(out, &format!(", Self, {request}"));
        }
        out.line(doc(None, "All that a model is sent for this prompt."));
        out.short_block(
            format_args!("{allow} pub fn request(&self) -> {request}"),
            format_args!("__p::Prompt::request(self){typed}.calls()"),
        );
        let Some(Named { value, parser, .. }) = named else { return request };
        out.line(doc(None, "A parser for one streamed reply."));
        out.short_block(
            format_args!("{allow} #[must_use] pub fn parser() -> __p::reply::Parser<{types}>"),
            parser,
        );
        out.line(doc(
            None,
            "Reads a whole reply. One that is not closed is refused, since it may have been cut off.",
        ));
        out.short_block(
            format_args!("{allow} pub fn parse(text: &str) -> __p::Result<{value}, __p::reply::Error>"),
            "Self::parser().parse(text, __p::reply::Stop::Unknown)",
        );
        request
    }

    fn tools(&self, out: &mut String, modules: &mut Modules) {
        let tools = &self.set.tools;
        let (mut variants, mut arms, mut shown) = (String::new(), String::new(), String::new());
        for tool in tools {
            let name = variant_name(&tool.name);
            let about = format!("The arguments of {}.", code(&tool.name));
            let about_call = format!("A call of {}.", code(&tool.name));
            let type_name = if name == "Call" { "CallArguments" } else { &name };
            let root = Root { module: "tools", name: type_name, about };
            define(modules, &tool.params, &root);
            let Named { value, parser, .. } = named(&self.reply_type(&tool.params), &root);
            let rename = if self.has_own_params() {
                String::new()
            } else {
                format!("#[serde(rename = {:?})]", tool.name)
            };
            variants.line(format_args!(
                "{} {rename} {name}({}),",
                doc(Some(tool.description.as_str()).filter(|_| tool.prompt.is_none()), &about_call),
                value.strip_prefix("tools::").unwrap_or(&value)
            ));
            arms.line(format_args!(
                "{:?} => __p::reply::parse_arguments({parser}, arguments).map(Self::{name}),",
                tool.name
            ));
            shown.line(format_args!("Self::{name}(arguments) => f.debug_tuple({name:?}).field(__p::probe(arguments).debug()).finish(),"));
        }
        out.line("#[doc = \" The set's tools, and their arguments.\"]");
        out.block("pub mod tools", |out| {
            out.line(format_args!("{IMPORTS}\n{}", modules.tools));
            out.line("#[doc = \" A model's call of one of the tools.\"]");
            if self.has_own_params() {
                out.line("#[allow(private_interfaces)]");
            } else {
                out.line(format_args!(
                    "{} #[serde(tag = \"name\", content = \"arguments\")]",
                    items::derives("Clone, PartialEq, __r::serde::Deserialize")
                ));
            }
            out.short_block("pub enum Call", variants);
        });
        if self.has_own_params() {
            // The user's type need not have `Debug`.
            out.implement("Debug", "tools::Call", FMT, format_args!("match self {{ {shown} }}"));
        }
        let signature = "fn parse(name: &str, arguments: &str) -> __p::Result<Self, __p::reply::Error>";
        out.implement("reply::Calls", "tools::Call", signature, "Self::parse(name, arguments)");
        out.block("impl tools::Call", |out| {
            out.line("#[doc = \" The name of every tool.\"]");
            out.line(format_args!("pub const NAMES: &[&str] = &{:?};", tools.iter().map(|tool| &tool.name).collect::<Vec<&String>>()));
            out.line("#[doc = \" The call of the tool `name`, with `arguments` read as a reply is.\"]");
            out.short_block(format_args!("pub {signature}"), format_args!("match name {{ {arms} _ => __p::Result::Err(__p::reply::unknown_tool(name, Self::NAMES)) }}"));
        });
    }

    fn has_own_params(&self) -> bool {
        self.set.tools.iter().any(|tool| matches!(tool.params, ReplyType::Own(_)))
    }
}

/// Writes the types and the schema of `ty` into `modules`. The user's own type needs neither.
fn define(modules: &mut Modules, ty: &ReplyType, root: &Root<'_>) {
    let ReplyType::Schema { json, is_declared } = ty else { return };
    let shapes = Schema::read(json);
    let mut types = Types::new(modules, &shapes, root);
    types.out().line(format_args!(
        "pub(super) static {}: __r::Lazy = __r::Lazy::new({:?});",
        root.holder(),
        json.to_json()
    ));
    // A shared type keeps its own name, and the root's is then an alias.
    types.write(*is_declared && shapes[ROOT].title.is_some());
}

fn named(ty: &ReplyType, root: &Root<'_>) -> Named {
    let (value, json) = (format!("{}::{}", root.module, root.name), "__p::reply::Json".to_owned());
    let partial = match ty {
        ReplyType::Own(path) => {
            return Named {
                value: path.clone(),
                partial: json,
                parser: format!("__p::reply::own_parser::<{path}>()"),
            };
        }
        ReplyType::Schema { .. } if root.module == "tools" => json,
        ReplyType::Schema { json, .. } if partial::starts_empty(&Schema::read(json), ROOT, true) => {
            format!("replies::partial::{}", root.name)
        }
        ReplyType::Schema { .. } => format!("__p::Option<replies::partial::{}>", root.name),
    };
    Named {
        parser: format!("__p::reply::parser::<{value}, {partial}>({}::{}.get())", root.module, root.holder()),
        value,
        partial,
    }
}
