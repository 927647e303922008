//! Serves embedded workflows and prompts to an MCP client on stdio, with no source files.

use prompt_runtime::workflow::{Engine, FileStore, Server};

mod triage {
    prompt_runtime::prompts!("prompts/triage");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new(triage::workflows(), FileStore::new(".promptc/state"));
    Ok(Server::new(engine).with_prompts(&triage::catalog())?.serve_stdio()?)
}
