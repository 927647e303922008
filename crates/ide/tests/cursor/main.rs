//! Each feature at a cursor, which the texts mark with `‸`.

mod completion;
mod fixes;
mod navigation;
mod rename;
mod robustness;
mod workspace;

use std::path::PathBuf;

use prompt_ide::{Edit, Location, Workspace};

const HEAD: &str = "---\nvariables:\n  issue_id: {type: u32, description: The *ticket*.}\n  users: [{name: str, role: 'enum(admin|guest)'}]\n---\n";

const FLOW: &str = "params:\n  key:\n    type: string\nsteps:\n- call: tracker.get\n  id: get\n  capture_as: got\n  success_schema: {required: [title], properties: {by: {required: [name]}}}\n";

struct Editor {
    folder: tempfile::TempDir,
    workspace: Workspace,
    /// The file with the cursor, and its offset.
    path: PathBuf,
    at: usize,
}

impl Editor {
    /// In a text, `HEAD` and `FLOW` stand for those constants.
    fn open(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut path, mut at) = (PathBuf::new(), 0);
        for (name, text) in [("prompts.toml", "")].iter().chain(files) {
            let (file, text) = (folder.path().join(name), text.replace("HEAD", HEAD).replace("FLOW", FLOW));
            if let Some(cursor) = text.find('‸') {
                (path, at) = (file.clone(), cursor);
            }
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text.replace('‸', "")).unwrap();
        }
        Self { workspace: Workspace::new(vec![folder.path().to_owned()]), folder, path, at }
    }

    fn labels(&self) -> Vec<String> {
        self.workspace.completions(&self.path, self.at).items.into_iter().map(|item| item.label).collect()
    }

    fn shown(&self, locations: Vec<Location>) -> Vec<String> {
        let show = |location: Location| {
            format!(
                "{}:{}",
                location.path.strip_prefix(self.folder.path()).unwrap().display(),
                &self.workspace.text(&location.path)[location.range]
            )
        };
        locations.into_iter().map(show).collect()
    }

    fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.location.range.start));
        for Edit { location, text } in edits {
            let mut whole = self.workspace.text(&location.path).to_string();
            whole.replace_range(location.range, &text);
            self.workspace.edit(&location.path, &whole);
        }
    }

    fn text(&self, name: &str) -> String {
        self.workspace.text(&self.folder.path().join(name)).to_string()
    }
}
