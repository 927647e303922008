mod prompts {
    prompt_runtime::prompts!("$UI_SETS/lints");
}

fn main() {}
