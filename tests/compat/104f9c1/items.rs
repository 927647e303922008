// What the samples put at the root of their crate.

struct OwnerInputs { owner: Option<String>, tags: Vec<String> }

struct Job { id: u64, parent: Option<Box<Job>>, env: std::collections::HashMap<String, u32> }

impl Job {
    fn label(&self) -> String { format!("Job {}", self.id) }
}

enum Action { Read { path: String }, Shell(String), Wait }

fn repeat(text: &str, count: usize) -> String { text.repeat(count) }

struct Doc { id: u32, body: String }

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Ruling { reason: String, is_fair: bool }

struct Change {
    path: String,
    added: u32,
    note: Option<String>,
}

struct Tool { name: String, note: Option<String> }
