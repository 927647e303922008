//! An agent's ordinary state goes into its prompt as it is, with no derive and no copy.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

mod prompts {
    prompt_runtime::prompts!("prompts/own-types");
}

struct Agent {
    workspace: Workspace,
    tools: Vec<Tool>,
    history: Vec<Step>,
    budget: Budget,
}

struct Workspace {
    root: PathBuf,
    branch: Option<String>,
    env: HashMap<String, String>,
}

struct Tool {
    name: &'static str,
    note: Option<String>,
    schema: serde_json::Value,
}

enum Step {
    Read { path: PathBuf },
    Ran { command: String, output: String },
    Waited(Duration),
}

struct Budget {
    turns: u32,
    used: u32,
}

impl Budget {
    fn turns_left(&self) -> u32 {
        self.turns.saturating_sub(self.used)
    }
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn main() {
    let agent = Agent {
        workspace: Workspace {
            root: "/srv/app".into(),
            branch: Some("fix-login".to_owned()),
            env: HashMap::from([
                ("RUST_LOG".to_owned(), "debug".to_owned()),
                ("CI".to_owned(), "1".to_owned()),
            ]),
        },
        tools: vec![
            Tool { name: "read", note: None, schema: serde_json::json!({"path": "string"}) },
            Tool {
                name: "shell",
                note: Some("asks first".to_owned()),
                schema: serde_json::json!({"command": "string"}),
            },
        ],
        history: vec![
            Step::Read { path: "/srv/app/src/login.rs".into() },
            Step::Ran { command: "cargo test".to_owned(), output: "1 failed: expired_token".to_owned() },
            Step::Waited(Duration::from_secs(30)),
        ],
        budget: Budget { turns: 20, used: 3 },
    };
    println!("{}", prompts::System(&agent).render());
}
