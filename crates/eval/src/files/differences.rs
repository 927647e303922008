//! How a baseline differs from the prompt in more than its wording.

use std::collections::BTreeSet;

use prompt_compiler::Example;
use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, names};

use super::{Cases, Side};

/// What the report says of two sides, beside their scores.
#[derive(Clone, Debug, Default)]
pub struct Differences {
    /// The variables, and fields of variables, that only the prompt gets.
    pub only_new: Vec<String>,
    /// Those that only the baseline gets.
    pub only_baseline: Vec<String>,
    /// The settings of the requests that are not the same.
    pub settings: Vec<&'static str>,
}

impl Differences {
    /// Fails with the reason if a verdict between the two would say nothing about their wording.
    pub fn between(cases: &Cases<'_>, baseline: &Side<'_>) -> Result<Self, String> {
        if let Some((case, cause)) = baseline.set.misfit(baseline.prompt, &cases.all) {
            return Err(format!("the baseline cannot be held to the case {:?}: {cause}", case.name));
        }
        let [new, old] = [&cases.owner, baseline].map(|side| paths(&side.prompt.program.variables, ""));
        let only_new: Vec<String> = new.difference(&old).cloned().collect();
        let only_baseline: Vec<String> = old.difference(&new).cloned().collect();
        let is_given = |path: &&String| cases.all.iter().any(|case| gives(case, path));
        if let Some((gained, lost)) =
            only_new.iter().find(is_given).zip(only_baseline.iter().find(|path| !is_given(path)))
        {
            return Err(format!(
                "the cases give `{gained}`, which the baseline lacks, and no case gives its `{lost}`; if that is a new name, commit it before you compare"
            ));
        }
        Ok(Self {
            only_new,
            only_baseline,
            settings: cases.owner.prompt.settings.differences(&baseline.prompt.settings),
        })
    }
}

/// The name of each of `fields`, and of each field inside them, as in `doc.title`.
fn paths(fields: &[Field], prefix: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for field in fields {
        let (path, mut ty) = (format!("{prefix}{}", field.name), field.ty.required());
        while let Type::List(item) | Type::Vec(item) = ty {
            ty = item.required();
        }
        if let Type::Struct(named) = ty {
            found.extend(paths(&named.fields, &format!("{path}.")));
        }
        found.insert(path);
    }
    found
}

fn gives(case: &Example, path: &str) -> bool {
    fn has(value: &Value<'_>, path: &[&str]) -> bool {
        match (value, path) {
            (_, []) => *value != Value::None,
            (Value::List(items), _) => items.iter().any(|item| has(item, path)),
            (Value::Map(entries), [name, rest @ ..]) => {
                entries.iter().any(|(key, each)| names::normalize(key) == *name && has(each, rest))
            }
            _ => false,
        }
    }
    has(&Value::map(case.values.clone()), &path.split('.').collect::<Vec<&str>>())
}
