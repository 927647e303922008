//! The items of one prompt.

use prompt_core::codec::Codec as _;
use prompt_core::filters::fence_length;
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

/// A flat prompt with more bytes of text than this gains too little from being inlined to be worth the build time.
const LONGEST_INLINED: usize = 1024;

impl Generator<'_> {
    pub(super) fn prompt(&self, out: &mut String, index: usize, prompt: &Prompt) {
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
        if let Some(own) = prompt.variants.first() {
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
        if self.is_grouped {
            out.line("pub(super)");
        }
        entry(out, index, program);
        out.block(format_args!("impl {target}"), |out| {
            out.line(doc(None, "The prompt's text."));
            out.short_block("#[must_use] pub fn render(&self) -> __p::String", "__p::render(self)");
            if !self.has_typed_view(prompt) {
                // Prompts that are sure to be `Sync` share one type of view, which is less code to build.
                self.views(out, if has_own(&fields) || program.owner.is_some() { ", Self" } else { "" });
            }
        });
        out.implement("Display", &target, FMT, "__p::display(self, f)");
        out.block(format_args!("impl __p::Prompt for {target}"), |out| {
            out.short_block("fn __entry(&self) -> &'static __p::Entry", format_args!("&__PROMPT_{index}"));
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
            #[cfg(feature = "reply")]
            if self.features.reply {
                self.setup(out, index, prompt);
            }
            write_method(
                Function::new(out, program, &fields),
                index,
                has_own(&fields) || self.set.has_functions,
            );
        });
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

pub(super) fn entry(out: &mut String, index: usize, program: &Program) {
    out.line(format_args!(
        "static __PROMPT_{index}: __p::Entry = __p::Entry {{ set: &__SET, index: {index}, id: {:?}, text: {:?}, code: {:?} }};",
        program.id,
        program.text,
        program.encode(),
    ));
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

fn write_method(mut function: Function<'_>, index: usize, has_own: bool) {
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
            return function.line(format_args!("__p::{fill}(buffer, __PROMPT_{index}.text, {arguments})"));
        }
        if has_own {
            function.import_probes();
        }
        function
            .line(format_args!("let text = __PROMPT_{index}.text; let mut out = __p::Writer::new(buffer);"));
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
