//! The results of `promptc eval` as text, JSON and JUnit's XML.

use prompt_core::filters::table::XML;
use prompt_core::{Value, object};
use prompt_runtime::eval::{CaseResult, Comparison, Report};

use super::{Against, Scored};

const MOST_NAMES: usize = 20;

fn names<'r>(report: &'r Report, positions: &'r [usize]) -> impl Iterator<Item = &'r str> {
    positions.iter().map(|at| report.cases[*at].name.as_str())
}

/// `3080` as `3,080`.
fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

pub(super) fn text(all: &[Scored]) -> String {
    let one = |scored: &Scored| {
        let Scored { id, report, against, unreached, .. } = scored;
        let mut lines = vec![format!("{id}: {report}")];
        if report.cases.len() < scored.available {
            lines.push(format!(
                "this is a sample: {} of {} cases",
                grouped(report.cases.len()),
                grouped(scored.available)
            ));
        }
        if scored.quoted > 0 {
            lines.push(format!(
                "{} of the cases are left out, since the prompt has them as worked examples",
                grouped(scored.quoted)
            ));
        }
        lines.extend(unreached.iter().cloned());
        lines.extend(scored.no_verdict.iter().map(|cause| format!("no verdict: {cause}")));
        if let Some(Against { baseline, comparison, differences }) = against {
            lines.push(format!("baseline: {}", baseline.summary()));
            let served =
                baseline.served_model().map(|model| format!("; served by {model}")).unwrap_or_default();
            lines.push(format!(
                "baseline: {} called, {} replayed{served}",
                baseline.called(),
                baseline.replayed()
            ));
            if baseline.trimmed() > 0 {
                lines.push(format!(
                    "baseline: in {} of the cases, text was dropped to fit",
                    baseline.trimmed()
                ));
            }
            let lists = [
                ("variables that only the prompt gets", differences.only_new.join(", ")),
                ("variables that only the baseline gets", differences.only_baseline.join(", ")),
                ("settings that differ", differences.settings.join(", ")),
            ];
            lines.extend(
                lists
                    .iter()
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(what, list)| format!("{what}: {list}")),
            );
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

/// The run in which `case` failed.
pub fn rounds(case: &CaseResult) -> Value<'static> {
    case.failed_run()
        .iter()
        .map(|round| object! { "said": &*round.said, "results": round.results.clone() })
        .collect()
}

pub(super) fn json(all: &[Scored]) -> String {
    let one = |Scored { id, report, available, quoted, against, no_verdict, unreached, .. }: &Scored| {
        let usage = report.usage();
        let against = against.as_ref().map(|Against { baseline, comparison, differences }| {
            let Comparison { fixed, broken, p, verdict, cases_needed, .. } = comparison;
            object! {
                "score": baseline.score(),
                "interval": baseline.interval().map(Value::from),
                "errors": baseline.errors(),
                "fixed": fixed.len(),
                "broken": broken.len(),
                "p": *p,
                "adjusted_p": comparison.adjusted_p,
                "called": baseline.called(),
                "replayed": baseline.replayed(),
                "served_model": baseline.served_model(),
                "only_new": differences.only_new.clone(),
                "only_baseline": differences.only_baseline.clone(),
                "settings": differences.settings.clone(),
                "verdict": verdict.to_string(),
                "cases_needed": *cases_needed,
                "fixed_cases": names(report, fixed).collect::<Value<'_>>(),
                "broken_cases": names(report, broken).collect::<Value<'_>>(),
            }
        });
        let failures = report.counted().filter_map(|case| {
            case.failure().map(|(cause, said)| object! { "case": &*case.name, "cause": cause, "said": said, "rounds": rounds(case) })
        });
        let unanswered = report
            .cases
            .iter()
            .filter_map(|case| Some(object! { "case": &*case.name, "cause": case.error()? }));
        object! {
            "id": &**id,
            "cases": report.counted().count(),
            "copies": report.copies(),
            "available": *available,
            "quoted": *quoted,
            "called": report.called(),
            "replayed": report.replayed(),
            "served_model": report.served_model(),
            "passed": report.passed(),
            "failed": report.failed(),
            "errors": report.errors(),
            "score": report.score(),
            "always": report.always(),
            "interval": report.interval().map(Value::from),
            "against": against,
            "no_verdict": no_verdict.as_deref(),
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

const XML_START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";

/// A reason for the command to fail, as a failed test.
fn failed_test(class: &str, cause: &str) -> String {
    format!(
        "    <testcase classname=\"{class}\" name=\"(the whole eval)\"><failure message=\"{}\"/></testcase>\n",
        escaped(cause)
    )
}

/// The report of an eval that could not run.
pub fn junit_of_refusal(cause: &str) -> String {
    let test = failed_test("promptc", cause);
    format!(
        "{XML_START}  <testsuite name=\"promptc\" tests=\"1\" failures=\"1\" errors=\"0\">\n{test}  </testsuite>\n</testsuites>\n"
    )
}

pub(super) fn junit(all: &[Scored]) -> String {
    let mut xml = XML_START.to_owned();
    for scored in all {
        let (id, report) = (escaped(&scored.id), &scored.report);
        xml += &format!(
            "  <testsuite name=\"{id}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
            report.counted().count() + scored.shortfalls.len(),
            report.failed() + scored.shortfalls.len(),
            report.errors()
        );
        xml.extend(
            scored.shortfalls.iter().map(|cause| failed_test(&id, &format!("`{}` {cause}", scored.id))),
        );
        for case in report.counted() {
            let result = match (case.error(), case.failure()) {
                (Some(cause), _) => format!("<error message=\"{}\"/>", escaped(cause)),
                (_, Some((cause, _))) => {
                    let lines = case
                        .failed_run()
                        .iter()
                        .flat_map(|round| [&round.said].into_iter().chain(&round.results));
                    let said = &lines.cloned().collect::<Vec<String>>().join("\n");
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
