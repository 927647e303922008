use allocation_counter::measure;
use prompt_runtime::Prompt;

use crate::{coding, coordination, iterator, triage};

mod filters {
    prompt_runtime::prompts!("tests/fixtures/filters");
}

#[test]
fn render_allocates_once_and_render_into_never() {
    let long = "a line of ``` <output> \"é\"\n".repeat(400);
    let claims = vec![coordination::Claim { file: "src/lib.rs", owner: "w" }; 300];
    let state = Some(coordination::Snapshot { interfaces: &[], claims: &claims });
    let issue = iterator::InitialIssue { issue_number: u64::MAX };
    let prompts: [&dyn Prompt; 7] = [
        &issue,
        &issue.edition(iterator::Edition::Detailed),
        &coding::System.model(coding::Model::Deepseek),
        &coding::Task { goal: "g", test_output: Some(&long) },
        &coordination::Worker { task: "t", coordinated: true, state },
        &triage::Reply { report: &long, duplicates: Some(&[1, u64::MAX]) },
        &filters::All { text: &long, rows: &[filters::AllRowsItem { name: &long, score: 1e300 }] },
    ];
    for prompt in prompts {
        let (mut text, mut buffer) = (String::new(), String::with_capacity(1 << 20));
        assert_eq!(measure(|| text = prompt.render()).count_total, 1, "{:?}", prompt.info());
        assert_eq!(measure(|| prompt.render_into(&mut buffer)).count_total, 0, "{:?}", prompt.info());
        assert_eq!(text, buffer);
    }
}

#[test]
fn render_into_needs_no_more_room_than_the_text() {
    let prompt = iterator::InitialIssue { issue_number: 1 };
    let mut buffer = String::with_capacity(prompt.render().len());
    assert_eq!(measure(|| prompt.render_into(&mut buffer)).count_total, 0);
}

#[test]
fn a_long_flat_prompt_is_whole_and_allocates_once() {
    mod set {
        prompt_runtime::prompts!("tests/fixtures/long");
    }
    let (prompt, mut text) = (set::Long { first: "é", second: "" }, String::new());
    assert_eq!(allocation_counter::measure(|| text = prompt.render()).count_total, 1);
    assert_eq!(
        text,
        include_str!("../fixtures/long/long.md")
            .trim_end()
            .replace("{{ first }}", "é")
            .replace("{{ second }}", "")
    );
}
