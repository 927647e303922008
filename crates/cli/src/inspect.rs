//! `promptc list` and `promptc stats`. Both show all that could be read, and then any errors.

use std::path::Path;

use prompt_compiler::{Prompt, Size, Tokenizer};
use serde_json::{Value, json};

use crate::arguments::Format;
use crate::output::{self, Outcome, counted};
use crate::set::Set;

fn editions(prompt: &Prompt) -> Vec<&str> {
    let mut names: Vec<&str> =
        prompt.variants.iter().map(|variant| variant.edition.as_deref().unwrap_or("default")).collect();
    names.dedup();
    names
}

pub fn list(path: &Path, format: Format) -> Outcome {
    let set = Set::open(path)?;
    let (prompts, workflows) = (&set.compiled.prompts, &set.compiled.library.workflows);
    if format == Format::Json {
        let prompt = |prompt: &Prompt| {
            let variables = prompt
                .program
                .variables
                .iter()
                .map(|field| json!({ "name": field.name, "type": field.ty.to_string() }));
            json!({
                "id": prompt.program.id,
                "struct": prompt.struct_name,
                "file": prompt.file,
                "editions": editions(prompt),
                "fingerprint": prompt.program.bodies.first().map(|body| &body.fingerprint),
                "variables": variables.collect::<Value>(),
            })
        };
        let workflows = workflows.iter().map(|workflow| json!({ "id": workflow.id }));
        output::print_json(
            &json!({ "prompts": prompts.iter().map(prompt).collect::<Value>(), "workflows": workflows.collect::<Value>() }),
        )?;
    } else {
        let mut rows = vec![["ID", "STRUCT", "EDITIONS", "VARIABLES"].map(str::to_owned)];
        rows.extend(prompts.iter().map(|prompt| {
            let variables: Vec<String> = prompt
                .program
                .variables
                .iter()
                .map(|field| format!("{}: {}", field.name, field.ty))
                .collect();
            [
                prompt.program.id.clone(),
                prompt.struct_name.clone(),
                editions(prompt).join(", "),
                variables.join(", "),
            ]
        }));
        rows.extend(workflows.iter().map(|workflow| {
            let params: Vec<String> =
                workflow.params.iter().map(|param| format!("{}: {}", param.name, param.ty.name())).collect();
            [
                workflow.id.clone(),
                format!("(workflow, {})", counted(workflow.steps.len(), "step")),
                String::new(),
                params.join(", "),
            ]
        }));
        output::print(&output::table(&rows))?;
    }
    set.require_sound()
}

pub fn stats(path: &Path, format: Format) -> Outcome {
    let set = Set::open(path)?;
    let encoding = &set.compiled.tokenizer;
    let tokenizer = Tokenizer::new(encoding).ok_or("unknown tokenizer")?;
    let mut rows = vec![
        ["VARIANT", "CHARS", &format!("TOKENS ({encoding})"), "SECTIONS", "PREFIX CHARS", "PREFIX TOKENS"]
            .map(str::to_owned),
    ];
    let mut variants = Vec::new();
    for Prompt { program, variants: composed, .. } in &set.compiled.prompts {
        for (body, variant) in program.bodies.iter().zip(composed) {
            let size = Size::of(program, body, &tokenizer);
            let [a, b, c, d, e] =
                [size.chars, size.tokens, size.sections.len(), size.prefix_chars, size.prefix_tokens]
                    .map(|count| count.to_string());
            rows.push([variant.label(&program.id), a, b, c, d, e]);
            variants.push(json!({
                "id": program.id, "edition": variant.edition, "model": variant.model, "fingerprint": body.fingerprint,
                "chars": size.chars, "tokens": size.tokens, "sections": size.sections,
                "prefix_chars": size.prefix_chars, "prefix_tokens": size.prefix_tokens,
            }));
        }
    }
    match format {
        Format::Json => output::print_json(&json!({ "tokenizer": encoding, "variants": variants }))?,
        Format::Text => output::print(&output::table(&rows))?,
    }
    set.require_sound()
}
