mod prompts {
    prompt_runtime::prompts!("$UI_SETS/own");
}

pub struct Tool {
    name: String,
    note: Option<String>,
    calls: u32,
    tags: Vec<String>,
}

pub enum Action {
    Read { path: String },
    Wait,
}

fn shout(text: &str) -> String {
    text.to_uppercase()
}

fn main() {}
