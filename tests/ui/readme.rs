mod prompts {
    prompt_runtime::prompts!("$UI_SETS/readme");
}

fn main() {}
