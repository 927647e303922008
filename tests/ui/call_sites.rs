mod prompts {
    prompt_runtime::prompts!("$UI_SETS/good");
}

fn main() {
    prompts::Greet { name: "Ada" }.render();
    prompts::Greet { name: "Ada", unread: "three" }.render();
    prompts::Great { name: "Ada", unread: 3 }.render();
}
