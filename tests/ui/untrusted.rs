pub struct Doc {
    pub title: String,
    pub body: String,
}

mod prompts {
    prompt_runtime::prompts!("$UI_SETS/untrusted");
}

fn main() {}
