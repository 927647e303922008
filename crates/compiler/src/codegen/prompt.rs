//! The items of one prompt.

use prompt_core::codec::Codec as _;
use prompt_core::filters::fence_length;
use prompt_core::program::own::{Access, OwnOp};
use prompt_core::program::types::{Field, Type};
use prompt_core::program::{Body, Program};

use super::Generator;
use super::body::uses_marks;
use super::docs::{code, doc};
use super::function::Function;
use super::structs::{has_own, reflection};
use super::writer::{FMT, Writer as _};
use crate::compilation::Prompt;
use crate::naming;
use crate::usage::{ROOT, Step, Usage};

/// A flat prompt with more bytes of text than this gains too little from being inlined to be worth the build time.
const LONGEST_INLINED: usize = 1024;

impl Generator<'_> {
    pub(super) fn prompt(&self, out: &mut String, prompt: &Prompt) {
        let (program, name) = (&prompt.program, &prompt.struct_name);
        self.entry(out, &format!("__PROMPT_{name}"), program);
        self.part(out, &format!("struct_{name}"), |out| self.prompt_struct(out, prompt));
        self.part(out, &format!("prompt_{name}"), |out| {
            self.prompt_trait(out, prompt);
            if self.has_callables(prompt) {
                self.callables(out, &format!("__CALLS_{name}"), program);
            }
        });
        #[cfg(feature = "reply")]
        if self.features.reply {
            self.part(out, &format!("reply_{name}"), |out| self.request_items(out, prompt));
        }
    }

    fn prompt_struct(&self, out: &mut String, prompt: &Prompt) {
        let program = &prompt.program;
        let mut types = Vec::new();
        for field in &program.variables {
            naming::generated_types(&field.ty, &mut types);
        }
        for ty in types {
            self.named_type(out, ty);
        }

        out.line(doc(program.description.as_deref(), &format!("The prompt {}.", code(&program.id))));
        out.line(format_args!(
            "#[doc = \"\"] {}",
            doc(None, &format!("It is written in {}.", code(&prompt.file)))
        ));
        if let Some(own) = prompt.variants.first().filter(|_| self.features.docs) {
            // A longer `text` fence keeps the prompt's own fences from running as doctests.
            let fence = "`".repeat(fence_length(&own.template));
            out.line(format_args!(
                "#[cfg_attr(doc, doc = {:?})]",
                format!("\n\n{fence}text\n{}\n{fence}", own.template)
            ));
        }
        let fields = self.held(&program.variables);
        let target = match &program.owner {
            Some(owner) => self.structure(
                out,
                &prompt.struct_name,
                &[Field::new("inputs".to_owned(), Type::Own(owner.clone().into()))],
                true,
            ),
            None => self.structure(out, &prompt.struct_name, &fields, false),
        };
        out.block(format_args!("impl {target}"), |out| {
            out.line(doc(None, "The prompt's text."));
            out.short_block("#[must_use] pub fn render(&self) -> __p::String", "__p::render(self)");
            if !self.has_typed_view(prompt) {
                // Prompts that are sure to be `Sync` share one type of view, which is less code to build.
                self.views(out, if has_own(&fields) || program.owner.is_some() { ", Self" } else { "" });
            }
        });
        out.implement("Display", &target, FMT, "__p::display(self, f)");
    }

    fn prompt_trait(&self, out: &mut String, prompt: &Prompt) {
        let (program, entry) = (&prompt.program, format!("__PROMPT_{}", prompt.struct_name));
        let fields = self.held(&program.variables);
        out.block(format_args!("impl __p::Prompt for {}", self.target(prompt)), |out| {
            out.short_block("fn __entry(&self) -> &'static __p::Entry", format_args!("&{entry}"));
            #[cfg(feature = "reload")]
            if self.features.reload && has_own(&fields) {
                Function::new(out, program, &fields).block(
                    "fn __values<'v>(&'v self, lazy: &__p::Lazy<'v>) -> __p::Value<'v>",
                    Function::variables,
                );
            } else if self.features.reload {
                out.short_block(
                    "fn __values(&self, _: &__p::Lazy<'_>) -> __p::Value<'_>",
                    reflection(&program.variables),
                );
            }
            write_method(Function::new(out, program, &fields), &entry);
        });
    }

    pub(super) fn entry(&self, out: &mut String, name: &str, program: &Program) {
        out.line(format_args!(
            "{}static {name}: __p::Entry = __p::Entry {{ set: &__SET, id: {:?}, text: {:?}, code: {:?} }};",
            self.private_visibility(),
            program.id,
            program.text,
            program.encode(),
        ));
    }

    /// What lets the set's own items name a static of a prompt.
    fn private_visibility(&self) -> &'static str {
        if self.file.is_some() { "pub(super) " } else { "" }
    }

    /// Whether `prompt` calls one of the user's functions, which the catalog must then be able to call too.
    pub(super) fn has_callables(&self, prompt: &Prompt) -> bool {
        let is_call = |step: &Step<'_>| matches!(step.access, Some(Access { op: OwnOp::Call(_), .. }));
        self.set.has_functions && Usage::of(&prompt.program).parts[ROOT].steps.iter().any(is_call)
    }

    pub(super) fn callables(&self, out: &mut String, name: &str, program: &Program) {
        out.line(format_args!("{}static {name}: &[__p::Callable] = &[", self.private_visibility()));
        Function::new(out, program, &[]).callables();
        out.line("];");
    }

    /// Whether an edition of `prompt` has a request with types of its own.
    pub(super) fn has_typed_view(&self, prompt: &Prompt) -> bool {
        self.features.reply && (prompt.reply.is_some() || !self.set.tools.is_empty())
    }

    /// `parameter` is what the type of the views has after `Edition, Model`.
    pub(super) fn views(&self, out: &mut String, parameter: &str) {
        let view = if parameter.is_empty() { "view" } else { "view_of" };
        for (method, has_choices, about) in [
            ("edition", self.set.editions.len() > 1, "This prompt in another edition."),
            ("model", !self.set.models.is_empty(), "This prompt for one of the set's models."),
        ] {
            if has_choices {
                let choice = naming::pascal(method);
                out.line(doc(None, about));
                out.short_block(
                    format_args!("#[allow(private_interfaces)] #[must_use] pub fn {method}(&self, {method}: {choice}) -> __p::View<'_, Edition, Model{parameter}>"),
                    format_args!("__p::{view}(self).{method}({method})"),
                );
            }
        }
    }
}

/// A body, and the models of its edition that have the same one.
struct Branch<'p> {
    body: &'p Body,
    models: Vec<usize>,
}

/// The bodies to test for, in order. The first body is the default, so it takes whatever these leave.
fn branches(program: &Program) -> Vec<Branch<'_>> {
    let Some((default, others)) = program.bodies.split_first() else { return Vec::new() };
    let (editions, models): (Vec<&Body>, Vec<&Body>) = others.iter().partition(|body| body.edition != 0);
    let is_same =
        |a: &Body, b: &Body| a.edition == b.edition && a.fingerprint == b.fingerprint && a.nodes == b.nodes;
    let mut branches: Vec<Branch<'_>> = Vec::new();
    for body in editions.into_iter().chain(models.into_iter().filter(|body| !is_same(body, default))) {
        match branches.iter_mut().find(|branch| is_same(branch.body, body)) {
            Some(branch) => branch.models.extend(body.model),
            None => branches.push(Branch { body, models: body.model.into_iter().collect() }),
        }
    }
    branches
}

fn write_method(mut function: Function<'_>, entry: &str) {
    let program = function.program;
    let branches = branches(program);
    let variant = if branches.is_empty() { "_" } else { "variant" };
    let marks = if program.bodies.iter().any(|body| uses_marks(&body.nodes)) { "marks" } else { "_" };
    let header = format!(
        "fn __write(&self, buffer: __p::String, {variant}: __p::Variant, {marks}: __p::Marking<'_>) -> __p::String"
    );
    function.block(header, |function| {
        let nodes = program.bodies.first().map_or(&[][..], |body| &body.nodes);
        if branches.is_empty()
            && let Some(arguments) = function.flat(nodes)
        {
            let fill = if program.text.len() > LONGEST_INLINED { "fill_long" } else { "fill" };
            return function.line(format_args!("__p::{fill}(buffer, {entry}.text, {arguments})"));
        }
        function.line(format_args!("let text = {entry}.text; let mut out = __p::Writer::new(buffer);"));
        for Branch { body, models } in &branches {
            let edition = (body.edition != 0).then(|| format!("variant.edition == {}", body.edition));
            let model = match &models[..] {
                [] => None,
                [only] => Some(format!("variant.model == {only}")),
                several => Some(format!("{several:?}.contains(&variant.model)")),
            };
            let tests: Vec<String> = edition.into_iter().chain(model).collect();
            function.block(format_args!("if {}", tests.join(" && ")), |function| {
                function.body(&body.nodes);
                function.line("return out.finish();");
            });
        }
        function.body(nodes);
        function.line("out.finish()");
    });
}
