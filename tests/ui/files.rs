mod prompts {
    prompt_runtime::prompts!("$UI_SETS/files");
}

fn main() {}
