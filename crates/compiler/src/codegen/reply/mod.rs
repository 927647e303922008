//! The items of the `reply` feature: each prompt's methods, and the modules `replies` and `tools`.

mod items;
mod names;
mod partial;

use prompt_provider::{SchemaMode, Settings};
use prompt_schema::{ROOT, Schema};

use self::names::{Modules, Types};
use super::Generator;
use super::docs::{code, doc};
use super::writer::{FMT, Writer as _, commas};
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

/// An expression for the schema of `ty`. `holder` is the static that has it, unless it is the user's own.
fn schema(ty: &ReplyType, holder: &str) -> String {
    match ty {
        ReplyType::Schema { .. } => format!("{holder}.get()"),
        ReplyType::Own(path) => format!("__p::reply::schema_of::<{path}>()"),
    }
}

fn hold(out: &mut String, ty: &ReplyType, holder: &str) {
    if let Some(json) = ty.json() {
        out.line(format_args!(
            "static {holder}: __p::reply::Lazy = __p::reply::Lazy::new({:?});",
            json.to_json()
        ));
    }
}

fn optional(code: Option<String>) -> String {
    code.map_or("__p::None".to_owned(), |code| format!("__p::Some({code})"))
}

impl Generator<'_> {
    /// The method of `Prompt` that gives what the files say about a request.
    pub(super) fn setup(&self, out: &mut String, index: usize, prompt: &Prompt) {
        if let Some(setup) = self.setup_of(index, prompt) {
            out.short_block("fn __setup(&self) -> __p::reply::Setup", setup);
        }
    }

    /// The call that gives the catalog every prompt's setup.
    pub(super) fn setups(&self, out: &mut String) {
        out.line(".with_setups(|index| __p::Box::<__p::reply::Setup>::new(match index {");
        for (index, prompt) in self.prompts.iter().enumerate() {
            self.setup_of(index, prompt)
                .into_iter()
                .for_each(|setup| out.line(format_args!("{index} => {setup},")));
        }
        out.line("_ => __p::reply::Setup::new(__p::None, __p::Vec::new()) }))");
    }

    fn setup_of(&self, index: usize, prompt: &Prompt) -> Option<String> {
        if !self.has_typed_view(prompt) && prompt.settings == Settings::default() {
            return None;
        }
        let Settings {
            model,
            max_tokens,
            max_input_tokens,
            tokenizer,
            temperature,
            top_p,
            stop,
            tools,
            reasoning,
            tool_choice,
            seed,
            schema: mode,
            extra,
        } = &prompt.settings;
        let schema = optional(
            prompt.reply.as_ref().map(|ty| schema(&self.reply_type(ty), &format!("__REPLY_{index}"))),
        );
        let all_tools = if self.set.tools.is_empty() { "__p::Vec::new()" } else { "__tools()" };
        let float = |number: &Option<f64>| number.map(|number| format!("{number:?}"));
        let sampling = [
            model.as_ref().map(|name| format!("{name:?}")),
            max_tokens.map(|count| count.to_string()),
            float(temperature),
            float(top_p),
        ];
        let mut setup = format!(
            "__p::reply::Setup::new({schema}, {all_tools}).sampling({}).lists(&{stop:?}, &{tools:?})",
            commas(sampling.map(optional))
        );
        let steering = [reasoning, tool_choice]
            .map(|text| text.as_ref().map(|text| format!("{text:?}")))
            .into_iter()
            .chain([seed.map(|seed| seed.to_string())]);
        if steering.clone().any(|given| given.is_some()) || *mode != SchemaMode::Strict || !extra.is_empty() {
            let extra =
                commas(extra.iter().map(|(api, json)| format!("(__p::reply::Api::{api:?}, {json:?})")));
            setup += &format!(
                ".steering({}, __p::reply::SchemaMode::{mode:?}, &[{extra}])",
                commas(steering.map(optional))
            );
        }
        if max_input_tokens.is_some() || tokenizer.is_some() {
            let budget = [
                max_input_tokens.map(|count| count.to_string()),
                tokenizer.as_ref().map(|name| format!("{name:?}")),
            ];
            setup += &format!(".budget({})", commas(budget.map(optional)));
        }
        Some(setup)
    }

    pub(in crate::codegen) fn replies(&self, out: &mut String) {
        let typed = self.prompts.iter().filter(|prompt| prompt.reply.is_some());
        let mut modules = Modules::new(
            typed.map(|prompt| prompt.struct_name.clone()),
            self.set.tools.iter().map(|tool| variant_name(&tool.name)),
        );
        for (index, prompt) in self.prompts.iter().enumerate() {
            let named = prompt.reply.as_ref().map(|ty| {
                let about = format!("The reply to {}.", code(&prompt.program.id));
                define(
                    out,
                    &mut modules,
                    &self.reply_type(ty),
                    Root {
                        module: "replies",
                        name: &prompt.struct_name,
                        holder: format!("__REPLY_{index}"),
                        about,
                    },
                )
            });
            let target = self.target(prompt);
            let request =
                out.block(format_args!("impl {target}"), |out| self.reply_methods(out, prompt, named));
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
        if !self.set.tools.is_empty() {
            self.tools(out, &mut modules);
        }
        if !modules.replies.is_empty() {
            out.line("#[doc = \" The types of the prompts' replies.\"]");
            out.block("pub mod replies", |out| {
                out.line(format_args!("{IMPORTS}\n{}", modules.replies));
                out.line("#[doc = \" Replies as far as they have streamed.\"]");
                out.short_block("pub mod partial", format_args!("{IMPORTS}\n{}", modules.partials));
            });
        }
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
        let (mut variants, mut arms, mut declared, mut shown) =
            (String::new(), String::new(), Vec::new(), String::new());
        for (index, tool) in tools.iter().enumerate() {
            let (name, holder) = (variant_name(&tool.name), format!("__TOOL_{index}"));
            declared.push(format!(
                "__p::reply::Tool::new({:?}, {:?}, {}){}",
                tool.name,
                tool.description,
                schema(&self.reply_type(&tool.params), &holder),
                tool.prompt.as_ref().map(|id| format!(".described_by({id:?})")).unwrap_or_default(),
            ));
            let about = format!("The arguments of {}.", code(&tool.name));
            let about_call = format!("A call of {}.", code(&tool.name));
            let type_name = if name == "Call" { "CallArguments" } else { &name };
            let Named { value, parser, .. } = define(
                out,
                modules,
                &self.reply_type(&tool.params),
                Root { module: "tools", name: type_name, holder, about },
            );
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
        out.short_block(
            "fn __tools() -> __p::Vec<__p::reply::Tool>",
            format_args!("[{}].into()", commas(declared)),
        );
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
            out.implement(
                "Debug",
                "tools::Call",
                FMT,
                format_args!("#[allow(unused_imports)] use __p::OwnFallback as _; match self {{ {shown} }}"),
            );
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

/// The type of a whole reply, or of all of a tool's arguments.
struct Root<'r> {
    module: &'static str,
    name: &'r str,
    holder: String,
    about: String,
}

/// Writes the types of `ty` into `modules`, and its schema into `out`.
fn define(out: &mut String, modules: &mut Modules, ty: &ReplyType, root: Root<'_>) -> Named {
    hold(out, ty, &root.holder);
    let (json, is_declared) = match ty {
        ReplyType::Schema { json, is_declared } => (json, *is_declared),
        ReplyType::Own(path) => {
            return Named {
                value: path.clone(),
                partial: "__p::reply::Json".to_owned(),
                parser: format!("__p::reply::own_parser::<{path}>()"),
            };
        }
    };
    let shapes = Schema::read(json);
    // A shared type keeps its own name, and the root's is then an alias.
    let is_shared = is_declared && shapes[ROOT].title.is_some();
    Types::new(modules, &shapes, &root).write(is_shared);
    let value = format!("{}::{}", root.module, root.name);
    let partial = if root.module == "replies" {
        format!("replies::partial::{}", root.name)
    } else {
        "__p::reply::Json".to_owned()
    };
    let partial = if root.module == "replies" && !partial::starts_empty(&shapes, ROOT, true) {
        format!("__p::Option<{partial}>")
    } else {
        partial
    };
    Named {
        parser: format!("__p::reply::parser::<{value}, {partial}>({}.get())", root.holder),
        value,
        partial,
    }
}
