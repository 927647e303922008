mod prompts {
    prompt_runtime::prompts!("nowhere");
}

fn main() {}
