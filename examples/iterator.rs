//! An agent's loop: the initial prompt, then continuations until the reply says that it is done.

mod prompts {
    prompt_runtime::prompts!("prompts/iterator");
}

use prompts::{ContinuationIssue, Edition, InitialIssue, System};

fn main() {
    let issue_number = 123;
    let system = System { agent_name: "Iterator", completion_criteria: "Issue #123 is closed." };
    println!("--- system\n{system}\n");

    // These stand in for a model.
    let replies = ["I can reproduce it.", "The fix is written.", "Tests pass, and the issue is closed."];
    for (iteration, reply) in (1..).zip(replies) {
        let prompt = match iteration {
            1 => InitialIssue { issue_number }.render(),
            2 => ContinuationIssue { iteration, issue_number }.render(),
            _ => ContinuationIssue { iteration, issue_number }.edition(Edition::Brief).render(),
        };
        println!("--- prompt {iteration}\n{prompt}\n\n--- reply {iteration}\n{reply}\n");
        if reply.ends_with("closed.") {
            break;
        }
    }
}
