//! An instruction as JSON whose schema and input have their keys as the workflow wrote them.

use prompt_core::Value;
use prompt_core::program::workflow::Input;

use crate::Json;
use crate::instruction::Answer;

pub(super) fn json(Answer { progress, step }: &Answer) -> String {
    let mut entries =
        vec![("run_id", Value::from(&progress.run_id).to_json()), ("done", progress.done.to_string())];
    entries.extend(progress.summary.iter().map(|summary| ("summary", Value::from(summary).to_json())));
    if let Some((instruction, step)) = progress.instruction.as_ref().zip(step.as_ref()) {
        let fields = [
            ("step_id", Value::from(&step.id).to_json()),
            ("call", Value::from(&step.call).to_json()),
            ("input_template", in_order(&step.input, &instruction.input_template)),
            ("input", in_order(&step.input, &instruction.input)),
            ("unresolved", Value::from(instruction.unresolved.clone()).to_json()),
            ("capture_as", Value::from(step.capture_as.as_ref()).to_json()),
            ("success_schema", step.success_schema.clone().unwrap_or_else(|| "null".to_owned())),
            ("rationale", Value::from(step.rationale.as_ref()).to_json()),
        ];
        entries.push(("instruction", object(fields)));
    }
    object(entries)
}

/// Each value is JSON already.
fn object<'k>(entries: impl IntoIterator<Item = (&'k str, String)>) -> String {
    let written: Vec<String> =
        entries.into_iter().map(|(key, value)| format!("{}:{value}", Json::from(key))).collect();
    format!("{{{}}}", written.join(","))
}

/// `value`, which is what `input` gave.
fn in_order(input: &Input, value: &Json) -> String {
    match input {
        Input::Map(fields) => {
            object(fields.iter().map(|(key, field)| (key.as_str(), in_order(field, &value[key]))))
        }
        Input::List(items) => format!(
            "[{}]",
            items
                .iter()
                .enumerate()
                .map(|(at, item)| in_order(item, &value[at]))
                .collect::<Vec<String>>()
                .join(",")
        ),
        Input::Fixed(_) | Input::Template(..) => value.to_string(),
    }
}
