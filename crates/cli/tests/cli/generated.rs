//! The Rust for each prompt in `tests/generated/`, beside which it is recorded.
//!
//! To add a case, add a file and run `INSTA_UPDATE=always cargo test -p prompt-cli generated`.

use std::fs;
use std::path::Path;

use crate::{folder, run};

#[test]
fn generated_code_is_as_recorded() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/generated");
    let names = cases.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name.ends_with(".md")) {
        let dir = folder(&[("p.md", &fs::read_to_string(cases.join(&name)).unwrap())]);
        assert_eq!(run(&dir, "generate . -o p.rs"), (0, String::new(), String::new()), "{name}");
        let code = fs::read_to_string(dir.path().join("p.rs")).unwrap();
        // The set's own items are the same in every case, so one records them.
        let end =
            if name == "plain.md" { code.len() } else { code.find("    /// The ids of the set").unwrap() };
        insta::with_settings!({snapshot_path => &cases, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, code[..end]);
        });
    }
}
