//! One system prompt for two models, held together by a contract, and its three modes of reply.

use prompt_runtime::{Api, Prompt};

mod prompts {
    prompt_runtime::prompts!("prompts/coding-agent");
}

use prompts::{Model, System, Task, replies};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for &model in Model::ALL {
        let prompt = System.model(model);
        println!("{model}: {} characters, {}", prompt.render().chars().count(), prompt.info().fingerprint());
    }

    let task = Task { goal: "Make `parse_date` accept leap days.", test_output: Some("FAILED: 2024-02-29") };
    let request = System.request().model("my-model").history(task.messages());
    for &api in Api::ALL {
        println!("{api}: a body of {} bytes", request.body(api)?.len());
    }

    let reply = r#"{"mode": "tool_request", "requests": [{"tool": "run_tests"}], "why": "To see it fail."}"#;
    match System::parse(reply)? {
        replies::System::ToolRequest(asked) => println!("run {}: {}", asked.requests[0].tool, asked.why),
        replies::System::Patch(patch) => println!("apply {}", patch.diff),
        replies::System::FeatureSummary(done) => println!("{}: {}", done.status, done.summary),
    }
    Ok(())
}
