mod prompts {
    prompt_runtime::prompts!("$UI_SETS/types");
}

fn main() {}
