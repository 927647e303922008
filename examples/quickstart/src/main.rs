//! Renders one prompt. Misspell a variable in `prompts/fix_issue.md`, and run it again.

mod prompts {
    prompt_runtime::prompts!("prompts");
}

struct Tool {
    name: &'static str,
    note: Option<&'static str>,
}

fn main() {
    let tools = [Tool { name: "read_file", note: None }, Tool { name: "run_tests", note: Some("is slow") }];
    println!("{}", prompts::FixIssue { issue_number: 123, tools: &tools }.render());
}
