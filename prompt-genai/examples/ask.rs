//! One typed call: `cargo run --example ask -- MODEL`, with that provider's key in the environment.

mod prompts {
    prompt_runtime::prompts!("tests/prompts");
}

use prompt_genai::{Answer, Caller, genai};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = std::env::args().nth(1).ok_or("name a model")?;
    let caller = Caller::new(genai::Client::builder().build()?);
    let mut request = prompts::Review { diff: "+fn main() {}" }.request().model(model);
    if let Answer::Reply(review) = caller.ask(&mut request).await? {
        println!("{}", review.verdict);
    }
    Ok(())
}
