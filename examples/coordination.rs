//! A task with an optional protocol after it and an optional snapshot of shared state before it.

mod prompts {
    prompt_runtime::prompts!("prompts/coordination");
}

use prompts::{Claim, Interface, Snapshot, Worker};

fn main() {
    let task = "Add retries to the uploader.";
    println!("--- alone\n{}\n", Worker { task, coordinated: false, state: None });

    let state = Snapshot {
        interfaces: &[Interface { signature: "fn upload(file: &Path) -> Result<Receipt>", owner: "storage" }],
        claims: &[Claim { file: "src/receipt.rs", owner: "storage" }],
    };
    println!("--- with other workers\n{}", Worker { task, coordinated: true, state: Some(state) });
}
