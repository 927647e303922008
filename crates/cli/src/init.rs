//! `promptc init`.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::output::{self, Outcome};

static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/starter");

const RERUN: &str = r#"println!("cargo::rerun-if-changed=prompts");"#;
const USAGE: &str = r#"
With prompt-runtime among the crate's dependencies:

    mod prompts {
        prompt_runtime::prompts!("prompts");
    }

    fn main() {
        println!("{}", prompts::Review { title: "Retry on timeout", files: &["src/net.rs"] }.render());
    }
"#;

pub fn run(folder: &Path) -> Outcome {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let manifest = toml::de::DeTable::parse(&manifest)
        .map_err(|cause| format!("cannot read Cargo.toml: {}", cause.message()))?;
    let Some(package) = manifest.get_ref().get("package") else {
        return Err(format!(
            "`{}` has no Cargo.toml with a [package]; run this in a crate",
            folder.display()
        )
        .into());
    };
    let prompts = folder.join("prompts");
    // The starter's files belong together, and its options could change a set that is already there.
    let has_set = prompts.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if has_set {
        output::print("kept prompts/, which already has files\n")?;
    } else {
        let mut folders = vec![&STARTER];
        while let Some(dir) = folders.pop() {
            folders.extend(dir.dirs());

            for file in dir.files() {
                create(folder, &format!("prompts/{}", file.path().display()), file.contents())?;
            }
        }
    }
    let setting = package.get_ref().get("build");
    let script = setting.and_then(|value| value.get_ref().as_str()).unwrap_or("build.rs");
    match fs::read(folder.join(script)).map(|bytes| String::from_utf8_lossy(&bytes).contains("rerun-if-changed=prompts\"")) {
        Ok(true) => output::print(&format!("kept {script}, which already watches prompts/\n"))?,
        Ok(false) => output::print(&format!("kept {script}; so that cargo notices added prompts, add this to its main:\n\n    {RERUN}\n"))?,
        Err(_) => create(folder, script, format!("// Without this, cargo notices an edited prompt but not an added one.\nfn main() {{\n    {RERUN}\n}}\n").as_bytes())?,
    }
    if setting.and_then(|value| value.get_ref().as_bool()) == Some(false) {
        output::print("remove `build = false` from Cargo.toml, or the script will not run\n")?;
    }
    if has_set { Ok(()) } else { output::print(USAGE) }
}

fn create(folder: &Path, name: &str, content: &[u8]) -> Outcome {
    let path = folder.join(name);
    if path.symlink_metadata().is_ok() {
        return Err(format!("cannot create `{name}`: it is there already").into());
    }
    crate::files::write(&path, content).map_err(|cause| format!("cannot create `{name}`: {cause}"))?;
    output::print(&format!("created {name}\n"))
}
