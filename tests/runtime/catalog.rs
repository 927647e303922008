use prompt_runtime::{ErrorKind, MarkerDetector, Message, NO_VALUES, Prompt, Role, request};
use serde_json::json;

use crate::iterator::{ContinuationIterate, Edition, InitialIssue, StepId, catalog};
use crate::{coding, triage};

#[test]
fn one_error_lists_every_bad_value() {
    let error = catalog()
        .render(
            StepId::ContinuationIterate,
            [("iteration", "-1"), ("remainig", "1"), ("MAX_ITERATIONS", "2")],
        )
        .unwrap_err();
    assert_eq!((error.kind(), error.problems().len()), (ErrorKind::InvalidValues, 3));
    insta::assert_snapshot!(error, @r#"
    cannot render `continuation_iterate`:
      - `remainig` is unknown; did you mean `remaining`?
      - `iteration` takes `u32`, not "-1"
      - `remaining` is missing; it takes `u32`
    "#);
    assert_eq!(
        catalog().render("initial_isue", NO_VALUES).unwrap_err().to_string(),
        "unknown prompt `initial_isue`; did you mean `initial_issue`?"
    );
    assert_eq!(
        catalog().edition("long").render("system", NO_VALUES).unwrap_err().kind(),
        ErrorKind::UnknownEdition
    );
}

#[test]
fn options_and_serde_values() {
    let brief = catalog().edition(Edition::Brief).ignore_extra();
    assert_eq!(
        brief.render("initial_issue", [("uv-issue_number", 7), ("other", 1)]).unwrap(),
        "Fix issue #7."
    );
    let typed = triage::Reply { report: "r", duplicates: Some(&[3]) };
    assert_eq!(
        triage::catalog().render_serde("reply", &json!({"report": "r", "duplicates": [3]})).unwrap(),
        typed.render()
    );
}

#[test]
fn structs_and_enums_describe_themselves() {
    let prompt = ContinuationIterate { iteration: 1, max_iterations: 2, remaining: 1 };
    assert_eq!(
        format!("{:?}", prompt.clone()),
        "ContinuationIterate { iteration: 1, max_iterations: 2, remaining: 1 }"
    );
    assert_eq!(format!("{:?} {}", StepId::InitialIssue, StepId::InitialIssue), "InitialIssue initial_issue");
    assert_eq!("brief".parse(), Ok(Edition::Brief));
    let info = InitialIssue { issue_number: 1 }.info();
    assert_eq!((info.name(), &*info.static_prefix()), ("Start on an issue", "Take on issue #"));
    assert_eq!(
        info.variables().map(|each| (each.name(), each.type_name())).collect::<Vec<_>>(),
        [("issue_number", "u64".to_owned())]
    );
}

#[test]
fn messages_convert_to_request_bodies() {
    let mut system = Message::new(Role::System, "Rules. Today");
    system.cache_points = vec![6];
    let messages = [system, Message::new(Role::User, "Q"), Message::new(Role::Assistant, "A")];
    let turns = json!([{"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}]);
    assert_eq!(request::openai(&messages[1..]), json!({"messages": turns}));
    let blocks = json!([{"type": "text", "text": "Rules.", "cache_control": {"type": "ephemeral"}}, {"type": "text", "text": " Today"}]);
    assert_eq!(request::anthropic(&messages), json!({"system": blocks, "messages": turns}));
    let contents =
        json!([{"role": "user", "parts": [{"text": "Q"}]}, {"role": "model", "parts": [{"text": "A"}]}]);
    assert_eq!(
        request::gemini(&messages),
        json!({"systemInstruction": {"parts": [{"text": "Rules. Today"}]}, "contents": contents})
    );
    assert_eq!(coding::System.messages()[0].role, Role::System);
}

#[test]
fn a_marker_is_found_at_any_chunk_boundaries() {
    let reply = "<é<é✓> and more".as_bytes();
    let ends = |at: usize| reply[..at].trim_ascii_end().ends_with("<é✓>".as_bytes());
    for first in 0..=reply.len() {
        for second in first..=reply.len() {
            let mut detector = MarkerDetector::new("<é✓>");
            let seen =
                [&reply[..first], &reply[first..second], &reply[second..]].map(|chunk| detector.push(chunk));
            assert_eq!(seen, [first, second, reply.len()].map(ends));
        }
    }
    for reply in
        ["Not <d/> yet.", "<think>So: <d/>", "```\n<d/>", "<|channel>thought\n<d/>", "analysisSay <d/>"]
    {
        assert!(!MarkerDetector::new("<d/>").push(reply), "{reply}");
    }
    for reply in [
        "Fixed. <d/>\n\n",
        "I removed `<think>`.\n<d/>",
        "```\na\n```\n<d/>",
        "analysisHm.assistantfinal<d/>",
        "analysis: fine. <d/>",
    ] {
        assert!(MarkerDetector::new("<d/>").push(reply), "{reply}");
    }
}

#[test]
fn derived_serde_spells_names_as_the_catalog_does() {
    mod set {
        prompt_runtime::prompts!("tests/fixtures/serde");
    }
    let task = set::Task { level: set::TaskLevel::VeryHigh, self_: "me" };
    assert_eq!(serde_json::to_string(&task).unwrap(), r#"{"level":"very-high","self":"me"}"#);
    assert_eq!(set::catalog().render_serde("task", &task).unwrap(), task.render());
}
