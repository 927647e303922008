use prompt_compiler::{Disk, Memory, Options};
use prompt_runtime::Prompt;

use crate::{coding, coordination, iterator, pipeline};

#[test]
fn iterator_editions() {
    let last = iterator::ContinuationIterate { iteration: 3, max_iterations: 3, remaining: 0 };
    assert_eq!(last.render(), "Round 3 of 3.\nThis is the last, so leave the work in a usable state.");
    assert_eq!(last.edition(iterator::Edition::Brief).render(), "Round 3/3.");
    let system = iterator::System { agent_name: "A", completion_criteria: "C" };
    assert_eq!(system.edition(iterator::Edition::Brief).render(), system.render());
}

#[test]
fn pipeline_steps_and_fallback() {
    insta::assert_snapshot!(pipeline::Planning, @r"
    # Planning (planning)

    Your input is `findings.md`.

    List the changes in an order that keeps the tests passing after each. Say how each will be checked. Save the outcome as `plan.md`.

    Once that file is saved, finish your reply with <promise>COMPLETE</promise>.
    ");
    let unknown = pipeline::catalog().render_or_fallback(
        "ship",
        "Ship it",
        [("INPUT_ARTIFACT", "a"), ("OUTPUT_ARTIFACT", "b")],
    );
    insta::assert_snapshot!(unknown.unwrap(), @r"
    # Ship it (ship)

    Your input is `a`.

    Do what the step's name calls for, and save the outcome as `b`.

    Once that file is saved, finish your reply with <promise>COMPLETE</promise>.
    ");
}

#[test]
fn coordination_adds_nothing_when_off() {
    let task = " Fix it.\n";
    assert_eq!(coordination::Worker { task, coordinated: false, state: None }.render(), task);
    let claims = vec![coordination::Claim { file: "a.rs", owner: "w1" }; 200];
    let with = |claims| {
        coordination::Worker {
            task: "T",
            coordinated: true,
            state: Some(coordination::Snapshot { interfaces: &[], claims }),
        }
        .render()
    };
    let protocol = include_str!("../../prompts/coordination/_protocol.md").trim();
    assert_eq!(with(&claims[..1]), format!("## Shared state\n\n- w1 holds a.rs\n\n---\n\nT\n\n{protocol}"));
    assert_eq!(
        with(&claims),
        format!(
            "## Shared state\n\n{}[truncated]\n\n---\n\nT\n\n{protocol}",
            "- w1 holds a.rs\n".repeat(124)
        )
    );
}

#[test]
fn the_coding_agent_has_a_tenth_section_for_one_model() {
    let (gemini, deepseek) =
        (coding::System.render(), coding::System.model(coding::Model::Deepseek).render());
    assert_eq!([&gemini, &deepseek].map(|text| text.matches("\n## ").count()), [9, 10]);
    assert!(deepseek.strip_prefix(&gemini).unwrap().starts_with("\n\n## Output format\n"));
    let schema: serde_json::Value =
        serde_json::from_str(coding::System.info().output_schema().unwrap()).unwrap();
    assert_eq!(schema["oneOf"][1]["properties"]["mode"]["const"], "patch");
    let task = coding::Task { goal: "G", test_output: Some("```") };
    assert_eq!(task.render(), "G\n\nThe last test run printed:\n\n````text\n```\n````");
}

#[test]
fn the_contract_names_each_variant_that_an_edit_breaks() {
    let set = prompt_compiler::compile(&Disk::at("prompts/coding-agent".as_ref()), &Options::default());
    let after = |old: &str, new: &str| {
        let files: Memory = set
            .files
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_deref().unwrap().replace(old, new)))
            .collect();
        prompt_compiler::compile(&files, &Options::default())
            .diagnostics
            .into_iter()
            .map(|each| each.message)
            .collect::<Vec<_>>()
    };
    assert_eq!(after("## Method\n", "").len(), 4);
    let reordered = after(
        "goal.md\" %}\n\n{% include \"_sections/method",
        "method.md\" %}\n\n{% include \"_sections/goal",
    );
    assert_eq!(
        reordered[0],
        "`system (edition brief, model gemini)` lacks the section `Method` after `Goal`"
    );
    let over = after("so take care.", &"and more ".repeat(600));
    assert!(
        over.len() == 2
            && over
                .iter()
                .all(|message| message.contains("deepseek") && message.contains("tokens (o200k_base)")),
        "{over:?}"
    );
}
