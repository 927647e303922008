use prompt_runtime::MarkerDetector;
use prompt_runtime::reply::{RepairKind, Stop};
use serde_json::json;

use crate::prompts::{self, replies, tools};
use crate::replies::{Outcome, Verdict};

#[test]
fn a_declared_reply_has_its_defaults_and_shared_structs() {
    let review = prompts::Review::parse(r#"{"reasoning": "r", "verdict": "reject", "score": 1, "findings": [{"file": "a", "line": 3}], "labels": null}"#).unwrap();
    let finding: replies::One = replies::Finding { file: "a".into(), line: 3, note: None };
    let wanted = replies::Review {
        reasoning: "r".into(),
        verdict: replies::ReviewVerdict::Reject,
        score: 1.0,
        findings: vec![finding.clone()],
        labels: vec!["new".into()],
        counts: None,
        is_final: false,
    };
    assert_eq!(review, wanted);
    assert_eq!(tools::Call::parse("report", "{file: 'a', line: '3'}"), Ok(tools::Call::Report(finding)));
}

#[test]
fn an_error_lists_every_problem_with_its_path() {
    let error = prompts::Review::parse(
        r#"{"verdict": "disapprove", "score": "12,50", "findings": [{"file": "a", "line": -1}]}"#,
    )
    .unwrap_err();
    insta::assert_snapshot!(error.feedback(), @r#"
    Your last reply could not be used:
    - `verdict`: expected "approve" or "reject", found "disapprove"
    - `score`: expected a number, found "12,50"
    - `findings[0].line`: expected a whole number from 0 to 4294967295, found `-1`
    - `reasoning`: missing; expected a string in quotes
    Send the whole answer again, corrected, as one JSON value and nothing else.
    "#);
}

#[test]
fn repairs_are_listed() {
    let mut parser = prompts::One::parser();
    parser.push("Here: {'File': 'a', 'line': 3.0, 'why': 1,}");
    let repairs = parser.finish_with_repairs(Stop::Unknown).unwrap().repairs;
    let found: Vec<(&str, RepairKind)> = repairs.iter().map(|repair| (&*repair.path, repair.kind)).collect();
    use RepairKind::*;
    assert_eq!(
        found,
        [
            ("", Surroundings),
            ("", TrailingComma),
            ("", Quotes),
            ("File", Case),
            ("line", Converted),
            ("why", UnknownKey)
        ]
    );
}

#[test]
fn partial_values_grow() {
    let mut parser = prompts::Review::parser();
    parser.push("<think>{\"reasoning\": \"no\"}</think>See [1].\n```json\n{\"reasoning\": \"a\\nb");
    assert_eq!(parser.partial().reasoning.as_deref(), Some("a\nb"));
    parser.push("\", \"verdict\": \"appr");
    assert_eq!(parser.partial().verdict, None);
    parser.push("ove\", \"findings\": [{\"file\": \"x\", \"line\": 12");
    assert_eq!(
        json!(parser.partial()),
        json!({ "reasoning": "a\nb", "verdict": "approve", "findings": [{ "file": "x" }] })
    );
    parser.push("3}], \"score\": 1}\n```\nSee [2] and {this}.");
    assert_eq!(parser.partial().findings[0].line, Some(123));

    let mut parser = prompts::Wide::parser();
    parser.push(r#"{"step": {"op": "twice", "of": {"op": "say", "text": "he"#);
    assert_eq!(
        json!(parser.partial()),
        json!({ "step": { "op": "twice", "of": { "op": "say", "text": "he" } } })
    );

    let mut parser = prompts::Labels::parser();
    parser.push(r#"{"__value": ["a", "b"#);
    assert_eq!(parser.partial(), &["a", "b"]);
}

#[test]
fn a_union_is_read_as_the_arm_that_loses_nothing() {
    let text = r#"{"type": "1", "step": {"op": "stop"}, "edit": {"path": "a", "size": 2}}"#;
    let wide = prompts::Wide::parse(text).unwrap();
    assert!(matches!(&wide.edit, Some(replies::WideEdit::Result(edit)) if edit.size == 2));
    assert_eq!(serde_json::from_str::<replies::Wide>(text).unwrap(), wide);
    assert!(
        prompts::Wide::parse(&text.replace('2', "\"big\"")).unwrap_err().to_string().contains("`edit.size`")
    );
}

#[test]
fn the_users_own_type_is_described_parsed_and_streamed() {
    insta::assert_snapshot!(prompts::Own.render(), @r#"
    Answer in JSON of this shape:
    // A judgement.
    Verdict

    where Verdict is {
      // Why.
      "theReason"?: string | null,
      "outcome": "Pass" | {
        "Fail": {
          "count": integer (at least 0),
        },
      },
      "marks": integer (at least 0, at most 5),
      // A judgement.
      "appeal"?: Verdict | null,
    }
    "#);
    let mut parser = prompts::Own::parser();
    parser.push("{the_reason: 'slo");
    assert_eq!(parser.partial(), &json!({ "theReason": "slo" }));
    parser.push("w', outcome: {Fail: {count: '2'}}, marks: 5}");
    let wanted = Verdict {
        the_reason: Some("slow".into()),
        outcome: Outcome::Fail { count: 2 },
        marks: 5,
        appeal: None,
    };
    assert_eq!(parser.finish(Stop::Finished), Ok(wanted));
    assert!(prompts::Own::parse(r#"{"outcome": "Pass", "marks": 6}"#).is_err());
    let call = crate::own_tools::tools::Call::parse("judge", r#"{"outcome": "pass", "marks": 1}"#);
    assert!(matches!(call, Ok(crate::own_tools::tools::Call::Judge(Verdict { outcome: Outcome::Pass, .. }))));
}

#[test]
fn a_call_must_be_of_a_tool_on_offer() {
    let request = prompts::Review { photos: &[], task: "" }.request();
    assert_eq!(
        request.parse_call("read_file", r#"{"path": "a"}"#),
        Ok(tools::Call::ReadFile(tools::ReadFile { path: "a".into(), lines: 40 }))
    );
    assert!(request.parse_call("read_file", r#"{"path": "build/"#).is_err());
    assert!(request.parse_call("stop", "").is_err());
    assert_eq!(tools::Call::parse("stop", ""), Ok(tools::Call::Stop(tools::Stop {})));
}

#[test]
fn a_marker_counts_only_as_the_last_line() {
    for (reply, is_done) in [
        ("Done.\r\n  <done/> \r\n\n", true),
        ("<think>Say <done/>?</think><done/>", true),
        ("```\ncode\n```\n<done/>", true),
        ("Use ```a``` here.\n```a```\n<done/>", true),
        ("I will not write `<done/>` yet", false),
        ("<done/>\nOr not.", false),
        ("<done/> soon", false),
        ("<think>\n<done/>", false),
        ("<think>\n<done/>\n</think>", false),
        ("<done/>\n</think>\n", false),
        ("````\n```\n<done/>", false),
        ("~~~\n<done/>\n~~~", false),
    ] {
        for size in [1, 3, 100] {
            let mut detector = MarkerDetector::last_line("<done/>");
            reply.as_bytes().chunks(size).for_each(|chunk| _ = detector.push(chunk));
            assert_eq!(detector.found(), is_done, "{reply:?}");
        }
    }
}
