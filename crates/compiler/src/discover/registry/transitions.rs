//! The moves between a registry's steps, which must all lead to real ones.

use std::collections::HashSet;

use crate::diagnostics::Code;
use crate::discover::Transition;
use crate::formats::{Data, Entry, Reader};

pub(super) fn read(reader: &mut Reader<'_>, top: &Data, steps: &[Entry]) -> Vec<Transition> {
    let mut moves: Vec<(Option<&str>, String, &Data)> = Vec::new();
    moves.extend(top.get("entryStep").map(|target| (None, String::new(), target)));
    for entry in reader.map_at(top, "entryStepMapping") {
        if entry.value.is_map() {
            moves.extend(
                entry
                    .value
                    .entries()
                    .iter()
                    .map(|phase| (None, format!("{} {}", entry.key, phase.key), &phase.value)),
            );
        } else {
            moves.push((None, entry.key.clone(), &entry.value));
        }
    }
    for step in steps {
        let from = Some(step.key.as_str());
        for Entry { key: intent, value: rule, .. } in reader.map_at(&step.value, "transitions") {
            if !rule.is_map() {
                moves.push((from, intent.clone(), rule));
            }
            for part in rule.entries() {
                match part.key.as_str() {
                    "target" => moves.push((from, intent.clone(), &part.value)),
                    "fallback" => moves.push((from, format!("{intent} (fallback)"), &part.value)),
                    "targets" => moves.extend(
                        part.value
                            .entries()
                            .iter()
                            .map(|case| (from, format!("{intent}: {}", case.key), &case.value)),
                    ),
                    _ => {}
                }
            }
            reader.correct_keys(rule, &["target", "targets", "fallback", "condition"]);
        }
    }
    let ids = top.get("steps").map_or(&[][..], Data::entries).iter().map(|step| step.key.as_str());
    let known: HashSet<&str> = ids.clone().collect();
    let check = |(from, label, target): (Option<&str>, String, &Data)| {
        let to = if target.is_null() { None } else { Some(reader.text(target, "target")?) };
        if let Some(unknown) = to.filter(|id| !known.contains(id)) {
            let help = reader.report.hint(unknown, ids.clone());
            reader.report.raise(
                Code::UnknownStep,
                target.span,
                format!("there is no step `{unknown}`"),
                help,
            );
        }
        Some(Transition { from: from.map(str::to_owned), label, to: to.map(str::to_owned) })
    };
    moves.into_iter().filter_map(check).collect()
}
