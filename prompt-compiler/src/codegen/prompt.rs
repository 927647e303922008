//! The items of one prompt.

use prompt_core::codec::Codec as _;
use prompt_core::filters::fence_length;
use prompt_core::program::Program;

use super::body::BodyWriter;
use super::types::reflection;
use super::{Generator, code, doc, emit};
use crate::Prompt;
use crate::naming;

impl Generator<'_> {
    pub(super) fn prompt(&self, out: &mut String, index: usize, prompt: &Prompt) {
        let program = &prompt.program;
        let mut own_types = Vec::new();
        program.variables.iter().for_each(|field| naming::own_types(&field.ty, &mut own_types));
        own_types.into_iter().for_each(|ty| self.named_type(out, ty));

        out.push_str(&doc(program.description.as_deref(), &format!("The prompt {}.", code(&program.id))));
        if let Some(own) = prompt.variants.first() {
            // A longer `text` fence keeps the prompt's own fences from running as doctests.
            let fence = "`".repeat(fence_length(&own.template));
            emit!(
                *out,
                "#[cfg_attr(doc, doc = {:?})]",
                format!("\n\n{fence}text\n{}\n{fence}", own.template)
            );
        }
        let target = self.structure(out, &prompt.struct_name, &program.variables);
        entry(out, index, program);

        emit!(
            *out,
            "impl {target} {{\n/// The prompt's text.\n#[must_use] pub fn render(&self) -> __p::String {{ __p::render(self) }}\n"
        );
        for (method, choices, about) in [
            ("edition", self.set.editions.len() > 1, "in another edition"),
            ("model", !self.set.models.is_empty(), "for one of the set's models"),
        ] {
            if choices {
                emit!(
                    *out,
                    "/// This prompt {about}.\n#[must_use] pub fn {method}(&self, {method}: {}) -> __p::View<'_, Edition, Model> {{ __p::view(self).{method}({method}) }}\n",
                    naming::pascal(method)
                );
            }
        }
        emit!(
            *out,
            "}}
            impl __p::Display for {target} {{ fn fmt(&self, f: &mut __p::Formatter<'_>) -> __p::Formatted {{ __p::display(self, f) }} }}
            impl __p::Prompt for {target} {{
                fn __entry(&self) -> &'static __p::Entry {{ &__PROMPT_{index} }}\n"
        );
        if self.features.reload {
            emit!(*out, "fn __values(&self) -> __p::Value<'_> {{ {} }}\n", reflection(&program.variables));
        }
        write_method(out, index, program);
        out.push_str("}\n");
    }
}

pub(super) fn entry(out: &mut String, index: usize, program: &Program) {
    emit!(
        *out,
        "static __PROMPT_{index}: __p::Entry = __p::Entry {{ set: &__SET, index: {index}, id: {:?}, text: {:?}, code: {:?} }};\n",
        program.id,
        program.text,
        program.encode(),
    );
}

fn write_method(out: &mut String, index: usize, program: &Program) {
    let mut writer = BodyWriter::new(program);
    // The first body is the default, so it takes whatever the others leave.
    let others = program
        .bodies
        .iter()
        .skip(1)
        .filter(|body| body.edition != 0)
        .chain(program.bodies.iter().skip(1).filter(|body| body.edition == 0));
    for body in others {
        let tests = [
            (body.edition != 0).then(|| format!("variant.edition == {}", body.edition)),
            body.model.map(|model| format!("variant.model == {model}")),
        ];
        emit!(writer.out, "if {} {{", tests.into_iter().flatten().collect::<Vec<String>>().join(" && "));
        writer.body(&body.nodes);
        writer.out.push_str("return out.finish(); }\n");
    }
    writer.body(program.bodies.first().map_or(&[], |body| &body.nodes));
    emit!(
        *out,
        "fn __write(&self, buffer: __p::String, {}: __p::Variant, {}: __p::Marking<'_>) -> __p::String {{
            let text = __PROMPT_{index}.text; let mut out = __p::Writer::new(buffer);\n{} out.finish() }}\n",
        if program.bodies.len() > 1 { "variant" } else { "_" },
        if writer.uses_marks { "marks" } else { "_" },
        writer.out,
    );
}
