//! Two variants of a prompt, or one against git's `HEAD`, as rows of a left and a right line.

use prompt_compiler::{Compilation, Prompt, Tokenizer};
use prompt_core::eval::bind::coerce;
use prompt_core::{Value, object};
use similar::{ChangeTag, TextDiff};

use super::form::values;
use super::rendering::{chosen, inputs};
use super::text;
use super::watch::Watched;
use crate::diff::git::Head;
use crate::output::{Failure, Outcome};
use prompt_compiler::Values;

type Json = Value<'static>;

/// All that one variant sends.
#[derive(Default)]
struct Side {
    text: String,
    /// Those of its messages.
    tokens: usize,
    /// The variables that the form has no fitting value for.
    stand_ins: Vec<String>,
}

impl Side {
    fn of(
        set: &Compilation,
        prompt: &Prompt,
        variant: usize,
        values: Values,
        tokenizer: &Tokenizer,
    ) -> Outcome<Self> {
        let conversation = inputs(&prompt.program, variant, &values)?.conversation(&prompt.program)?;
        let setup = crate::setup::described(set, prompt).map(|setup| format!("=== request\n{setup}"));
        Ok(Self {
            text: crate::snapshots::transcript(&conversation) + &setup.unwrap_or_default(),
            tokens: conversation.messages.iter().map(|message| tokenizer.count(&message.content)).sum(),
            stand_ins: Vec::new(),
        })
    }
}

pub fn rows(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let good = watched.sound(text(asked, "id"))?;
    let (set, prompt) = (&good.set.compiled, good.prompt);
    let tokenizer = Tokenizer::new(&set.tokenizer).ok_or("unknown tokenizer")?;
    let (variant, given) =
        (chosen(asked, "variant", prompt), values(asked, &prompt_compiler::form_fields(&prompt.program))?);
    let own = Side::of(set, prompt, variant, given.clone(), &tokenizer)?;
    let (left, right) = if text(asked, "other") == "HEAD" {
        let in_head = |failure: Failure| match failure {
            Failure::Message(cause) => Failure::Message(format!("In HEAD: {cause}")),
            other => other,
        };
        let head = prompt_compiler::compile(
            &Head::open(&watched.disk)?,
            &prompt_ide::options_with_types(watched.disk.folder()),
        );
        (at_head(&head, prompt, variant, given, &tokenizer).map_err(in_head)?, own)
    } else {
        (own, Side::of(set, prompt, chosen(asked, "other", prompt), given, &tokenizer)?)
    };
    Ok(
        object! { "rows": side_by_side(&left.text, &right.text), "tokens": [left.tokens, right.tokens], "standIns": left.stand_ins },
    )
}

fn at_head(
    head: &Compilation,
    now: &Prompt,
    variant: usize,
    mut given: Values,
    tokenizer: &Tokenizer,
) -> Outcome<Side> {
    let Some(old) = head.prompt(&now.program.id) else {
        return Ok(Side::default());
    };
    if let Some(error) = head.errors_in(old).next() {
        return Err(error.render("", false).into());
    }
    let wanted = &now.variants[variant];
    let same = old.variants.iter().position(|each| {
        each.edition == wanted.edition
            && (each.model.is_none() || wanted.model.is_none() || each.model == wanted.model)
    });
    // A new edition or model has nothing in `HEAD`, just as a new prompt has not.
    let Some(same) = same else { return Ok(Side::default()) };
    let mut stand_ins = Vec::new();
    let samples = prompt_compiler::sample(&old.program).unwrap_or_default();
    for field in &old.program.variables {
        let value = given.iter().find(|(name, _)| *name == field.name).map(|(_, value)| value.clone());
        let is_unchanged =
            now.program.variables.iter().any(|own| own.name == field.name && own.ty == field.ty);
        if !is_unchanged && value.and_then(|value| coerce(value, &field.ty)).is_none() {
            given.retain(|(name, _)| *name != field.name);
            given.extend(samples.iter().find(|(name, _)| *name == field.name).cloned());
            stand_ins.push(field.name.clone());
        }
    }
    Ok(Side { stand_ins, ..Side::of(head, old, same, given, tokenizer)? })
}

fn side_by_side(left: &str, right: &str) -> Json {
    let diff = TextDiff::from_lines(left, right);
    let rows = diff.ops().iter().flat_map(|op| {
        let side = |without: ChangeTag| -> Vec<&str> {
            let changes = diff.iter_changes(op).filter(|change| change.tag() != without);
            changes.map(|change| change.value().trim_end_matches('\n')).collect()
        };
        let (left, right, is_same) = (side(ChangeTag::Insert), side(ChangeTag::Delete), op.tag() == similar::DiffTag::Equal);
        (0..left.len().max(right.len()))
            .map(move |at| object! { "left": left.get(at).copied(), "right": right.get(at).copied(), "isSame": is_same })
    });
    rows.collect()
}
