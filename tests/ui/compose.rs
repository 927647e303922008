mod prompts {
    prompt_runtime::prompts!("$UI_SETS/compose");
}

fn main() {}
