mod prompts {
    prompt_runtime::prompts!("$UI_SETS/requests");
}

fn main() {}
