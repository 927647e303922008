mod prompts {
    prompt_runtime::prompts!("$UI_SETS/registry");
}

fn main() {
    // A broken prompt still has its struct, so this adds no error.
    let _ = prompts::Plan { topic: "Q1", budget: "3", input_text: "" }.render();
}
