mod prompts {
    prompt_runtime::prompts!("$UI_SETS/workflows");
}

fn main() {}
