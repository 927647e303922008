//! One system prompt for two models, held together by a contract.

use prompt_runtime::{Prompt, request};

mod prompts {
    prompt_runtime::prompts!("prompts/coding-agent");
}

use prompts::{Model, System, Task};

fn main() {
    for &model in Model::ALL {
        let prompt = System.model(model);
        println!("{model}: {} characters, {}", prompt.render().chars().count(), prompt.info().fingerprint());
    }
    println!("\nreply schema: {}\n", System.info().output_schema().unwrap_or_default());

    let task = Task { goal: "Make `parse_date` accept leap days.", test_output: Some("FAILED: 2024-02-29") };
    println!("{:#}", request::anthropic(&[System.messages(), task.messages()].concat()));
}
