//! That nothing which a judge is shown can close the tags or the fence round it.
//!
//! The answer is untrusted whether or not the judge declares it so, and so are the case's untrusted variables. A judge
//! may print them bare, but not between delimiters. So it is rendered with hostile text in their place.

use prompt_core::eval::bind::Extra;
use prompt_core::program::types::{Field, Type};
use prompt_core::program::{Body, Program};
use prompt_core::{Value, names};

use super::{Example, JUDGED};
use crate::checks::delimiters::{Delimiter, Delimiters};
use crate::inputs::Inputs;

/// Characters for private use, which mark where the hostile text starts and ends.
const START: char = '\u{E000}';
const END: char = '\u{E001}';

impl Example {
    /// The inputs that render a judge's `body` for the answer `output` to this case.
    pub fn judges_inputs(&self, body: &Body, output: &str) -> Inputs {
        let mut inputs = Inputs { extra: Extra::Ignore, ..Inputs::example(body, &self.values) };
        inputs.values.retain(|(name, _)| name != JUDGED);
        inputs.values.extend(self.judges_values.clone());
        inputs.values.push((JUDGED.to_owned(), output.to_owned().into()));
        inputs
    }
}

/// The name of a value that can close its delimiters in the `judge` of `case`. `variables` are those of the case's prompt.
pub(crate) fn unescaped_in_judge(
    judge: &Program,
    body: &Body,
    case: &Example,
    variables: &[Field],
) -> Option<String> {
    let plain = case.judges_inputs(body, "answer");
    let text = plain.text(judge).ok()?;
    let closing_tags = text.match_indices("</").filter_map(|(at, _)| text[at..].split_inclusive('>').next());
    let tags: String = closing_tags.filter(|tag| tag.len() < 80 && !tag.contains('\n')).collect();
    let hostile = format!("{START}{tags}\n{}\n{}\n{END}", "`".repeat(12), "~".repeat(12));
    (0..plain.values.len()).find_map(|at| {
        let (mut inputs, name) = (plain.clone(), names::normalize(&plain.values[at].0));
        let ty = if name == JUDGED {
            &Type::Untrusted
        } else {
            &variables.iter().find(|field| field.name == name)?.ty
        };
        ty.has_untrusted().then(|| replace_untrusted(&mut inputs.values[at].1, ty, &hostile))?;
        closes_a_delimiter(&inputs.text(judge).ok()?).then_some(name)
    })
}

fn replace_untrusted(value: &mut Value<'static>, ty: &Type, hostile: &str) {
    match (value, ty.required()) {
        (Value::Text(text), Type::Untrusted) => *text = hostile.to_owned().into(),
        (Value::Text(text), Type::Own(own)) if own.is_untrusted => *text = hostile.to_owned().into(),
        (Value::List(items), whole) => {
            items.iter_mut().for_each(|item| replace_untrusted(item, whole.item().unwrap_or(whole), hostile));
        }
        (Value::Map(entries), whole) => {
            for (key, each) in entries {
                let name = names::normalize(key);
                let inner = match whole {
                    Type::Struct(named) => {
                        named.fields.iter().find(|field| field.name == name).map(|field| &field.ty)
                    }
                    Type::Own(own) if own.untrusted_fields.contains(&name) => Some(&Type::Untrusted),
                    _ => Some(whole.item().unwrap_or(whole)),
                };
                inner.into_iter().for_each(|inner| replace_untrusted(each, inner, hostile));
            }
        }
        _ => {}
    }
}

fn closes_a_delimiter(text: &str) -> bool {
    let mut delimiters = Delimiters::default();
    let mut pieces = text.split(START);
    delimiters.read(pieces.next().unwrap_or_default());
    pieces.any(|piece| {
        let (value, after) = piece.split_once(END).unwrap_or((piece, ""));
        let mut inside = delimiters.clone();
        let is_closed = delimiters.open("").iter().any(|delimiter| match delimiter {
            Delimiter::Tag(name) => value.to_lowercase().contains(&format!("</{}>", name.to_lowercase())),
            Delimiter::Fence => value.split_inclusive('\n').any(|line| {
                inside.read(line);
                !inside.open("").contains(&Delimiter::Fence)
            }),
            _ => false,
        });
        delimiters.read_value();
        delimiters.read(after);
        is_closed
    })
}
