//! Climpt's retry prompts: one for each way that a validation step can fail.

use std::collections::{HashMap, HashSet};

use prompt_core::names;

use super::Registry;
use crate::diagnostics::Code;
use crate::discover::{Kind, Plan};
use crate::formats::{Data, Entry};
use crate::source::Span;
use crate::types::{Declaration, Origin};

/// What the runner passes to every retry prompt, beside the pattern's own `params`.
const ALWAYS_OFFERED: [&str; 5] = ["summary", "rootCause", "suggestedAction", "relatedFiles", "severity"];

impl Registry<'_, '_> {
    pub(super) fn retry_prompts(&mut self, steps: &[Entry]) -> Vec<Plan> {
        let top = self.top;
        let mut section = |current: &str, older: &str| {
            self.reader().map_at(top, if top.get(current).is_some() { current } else { older })
        };
        let (validations, patterns) =
            (section("validationSteps", "completionSteps"), section("failurePatterns", "completionPatterns"));
        let step_ids: HashSet<&str> = steps.iter().map(|step| step.key.as_str()).collect();
        let mut plans: Vec<Plan> = Vec::new();
        let mut planned: HashMap<String, usize> = HashMap::new();
        let mut missing: HashSet<String> = HashSet::new();
        for validation in validations {
            let entry = &self.with_address(&validation.value);
            // A validation step has no prompt of its own, so its schema is only checked.
            let _ = self.output_schema(entry);
            let Some(generic) = self.path_for(entry, "failed", None) else {
                self.reader().raise(
                    validation.key_span,
                    format!("`{}` names no folder of retry prompts", validation.key),
                    "give it `c2` and `c3`, and the registry a `c1`",
                );
                continue;
            };
            let prefix =
                ["c2", "c3"].map(|key| entry.get(key).and_then(Data::text).unwrap_or_default()).join(".");
            let generic = self.loader.find(&generic);
            let raised = self.raised_patterns(entry);
            for pattern in patterns {
                let edition = self.reader().text_at(&pattern.value, "edition").unwrap_or("failed");
                let adaptation = self.reader().text_at(&pattern.value, "adaptation");
                let Some(wanted) = self.path_for(entry, edition, adaptation) else { continue };
                let id = format!("{prefix}.{}", pattern.key);
                match (self.loader.find(&wanted), raised.iter().find(|(name, _)| *name == pattern.key)) {
                    (Some(path), _) if Some(&path) != generic.as_ref() && !step_ids.contains(id.as_str()) => {
                        let index = *planned.entry(path.clone()).or_insert(plans.len());
                        if index == plans.len() {
                            plans.push(Plan::new(
                                id,
                                pattern.key_span,
                                self.reach(&path, pattern.key_span),
                                Kind::IMPLIED_STEP,
                            ));
                            plans[index].description =
                                pattern.value.get("description").and_then(Data::text).map(str::to_owned);
                        }
                        let mut offered = self.reader().texts_at(&pattern.value, "params");
                        offered.extend(ALWAYS_OFFERED.map(|name| (name, pattern.key_span)));
                        let declare = |(name, span): (&str, Span)| Declaration {
                            origin: Origin::Offered,
                            ..Declaration::new(names::normalize(name), span)
                        };
                        plans[index]
                            .declarations
                            .get_or_insert_default()
                            .extend(offered.into_iter().map(declare));
                    }
                    (None, Some((_, span))) if generic.is_none() && missing.insert(wanted.clone()) => {
                        let message = format!(
                            "`{}` can fail with `{}`, which has no retry prompt",
                            validation.key, pattern.key
                        );
                        self.loader.report.raise(
                            Code::MissingRetryPrompt,
                            *span,
                            message,
                            format!("add `{wanted}`, or `f_failed.md` beside it"),
                        );
                    }
                    _ => {}
                }
            }
            if let Some(path) =
                generic.filter(|path| !planned.contains_key(path) && !step_ids.contains(prefix.as_str()))
            {
                planned.insert(path.clone(), plans.len());
                plans.push(Plan::new(
                    prefix,
                    validation.key_span,
                    self.reach(&path, validation.key_span),
                    Kind::IMPLIED_STEP,
                ));
            }
        }
        plans
    }

    /// The patterns that the entry's validators can raise, each with the place that names the validator.
    fn raised_patterns(&self, entry: &Data) -> Vec<(String, Span)> {
        let lists = entry.entries().iter().filter(|list| list.key.ends_with("Conditions"));
        let pattern_of = |condition: &Data| {
            let name = condition.get("validator")?;
            let pattern = self.top.get("validators")?.get(name.text()?)?.get("failurePattern")?;
            Some((pattern.text()?.to_owned(), name.span))
        };
        lists.flat_map(|list| list.value.items()).filter_map(pattern_of).collect()
    }
}
