//! The results of `promptc eval` as text, JSON and JUnit's XML.

use prompt_core::filters::table::XML;
use prompt_core::{Value, object};
use prompt_runtime::eval::{CaseResult, Comparison, Report};

use super::{Against, Scored};

const MOST_NAMES: usize = 20;

fn names<'r>(report: &'r Report, positions: &'r [usize]) -> impl Iterator<Item = &'r str> {
    positions.iter().map(|at| report.cases[*at].name.as_str())
}

pub fn text(all: &[Scored]) -> String {
    let one = |scored: &Scored| {
        let Scored { id, report, against, unreached, .. } = scored;
        let mut lines = vec![format!("{id}: {report}")];
        lines.extend(unreached.iter().cloned());
        if let Some(Against { baseline, comparison }) = against {
            lines.push(format!("baseline: {}", baseline.summary()));
            lines.extend(
                baseline
                    .cases
                    .iter()
                    .find_map(CaseResult::error)
                    .map(|cause| format!("the baseline's first error: {}", cause.escape_debug())),
            );
            for (word, positions) in [("fixed", &comparison.fixed), ("broken", &comparison.broken)]
                .into_iter()
                .filter(|(_, all)| !all.is_empty())
            {
                let shown: Vec<String> = names(report, positions)
                    .take(MOST_NAMES)
                    .map(|name| name.replace(char::is_control, " "))
                    .collect();
                let more = if positions.len() > MOST_NAMES {
                    format!(", and {} more", positions.len() - MOST_NAMES)
                } else {
                    String::new()
                };
                lines.push(format!("{word}: {}{more}", shown.join(", ")));
            }
            lines.push(comparison.to_string());
        }
        lines.join("\n") + "\n"
    };
    all.iter().map(one).collect::<Vec<String>>().join("\n")
}

pub fn json(all: &[Scored]) -> String {
    let one = |Scored { id, report, against, unreached, .. }: &Scored| {
        let usage = report.usage();
        let against = against.as_ref().map(|Against { baseline, comparison }| {
            let Comparison { fixed, broken, p, verdict, cases_needed, .. } = comparison;
            object! {
                "score": baseline.score(),
                "interval": baseline.interval().map(Value::from),
                "errors": baseline.errors(),
                "fixed": fixed.len(),
                "broken": broken.len(),
                "p": *p,
                "verdict": verdict.to_string(),
                "cases_needed": *cases_needed,
                "fixed_cases": names(report, fixed).collect::<Value<'_>>(),
                "broken_cases": names(report, broken).collect::<Value<'_>>(),
            }
        });
        let failures = report.cases.iter().filter_map(|case| {
            case.failure().map(|(cause, said)| object! { "case": &*case.name, "cause": cause, "said": said })
        });
        let unanswered = report
            .cases
            .iter()
            .filter_map(|case| Some(object! { "case": &*case.name, "cause": case.error()? }));
        object! {
            "id": &**id,
            "cases": report.cases.len(),
            "passed": report.passed(),
            "failed": report.failed(),
            "errors": report.errors(),
            "score": report.score(),
            "interval": report.interval().map(Value::from),
            "against": against,
            "trimmed": report.trimmed(),
            "usage": crate::run::usage(usage),
            "median_milliseconds": report.latency().map(|latency| latency.as_millis()),
            "failures": failures.collect::<Value<'_>>(),
            "unanswered": unanswered.collect::<Value<'_>>(),
            "unreached": unreached.clone(),
        }
    };
    object! { "prompts": all.iter().map(one).collect::<Value<'_>>() }.to_indented_json(2) + "\n"
}

/// XML cannot hold most control characters, even escaped.
fn escaped(text: &str) -> String {
    let is_banned = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    let mut text = text.replace(is_banned, "\u{FFFD}");
    XML.with(&[]).apply(&mut text, 0);
    text
}

pub fn junit(all: &[Scored]) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for scored in all {
        let (id, report) = (escaped(&scored.id), &scored.report);
        xml += &format!(
            "  <testsuite name=\"{id}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
            report.cases.len(),
            report.failed(),
            report.errors()
        );
        for case in &report.cases {
            let result = match (case.error(), case.failure()) {
                (Some(cause), _) => format!("<error message=\"{}\"/>", escaped(cause)),
                (_, Some((cause, said))) => {
                    format!("<failure message=\"{}\">{}</failure>", escaped(cause), escaped(said))
                }
                _ => String::new(),
            };
            let seconds: f64 = case.trials.iter().map(|trial| trial.latency.as_secs_f64()).sum();
            xml += &format!(
                "    <testcase classname=\"{id}\" name=\"{}\" time=\"{seconds:.3}\">{result}</testcase>\n",
                escaped(&case.name)
            );
        }
        xml += &format!(
            "    <system-out>{}</system-out>\n  </testsuite>\n",
            escaped(&text(std::slice::from_ref(scored)))
        );
    }
    xml + "</testsuites>\n"
}
