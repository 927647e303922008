//! One call of a local model: `cargo run --example call http://127.0.0.1:8080/v1`.

use prompt_runtime::Api;
use prompt_runtime::client::Caller;

mod prompts {
    prompt_runtime::prompt! {
        pub struct Ask = "---\nreply: {answer: str}\n---\n{{ question }}\n\n{{ REPLY_FORMAT }}";
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("give the server's URL")?;
    let caller = Caller::new(Api::OpenAiCompatible).url(url).model("my-model");
    let response = caller.reply(prompts::Ask { question: "Which port does HTTP use?" }.request()).await?;
    println!("{} ({} tokens)", response.value.answer, response.usage.output_tokens);
    Ok(())
}
