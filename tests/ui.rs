//! Every diagnostic, and each mistake at a call site, as cargo prints it.

use std::process::Command;

#[test]
fn compile_errors_read_as_recorded() {
    // trybuild moves the manifest's folder, so the cases find their sets through a variable.
    if std::env::var_os("UI_SETS").is_none() {
        let sets = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui/sets");
        let again = Command::new(std::env::current_exe().unwrap())
            .arg("compile_errors")
            .env("UI_SETS", sets)
            .output()
            .unwrap();
        return assert!(again.status.success(), "{}", String::from_utf8_lossy(&again.stderr));
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
fn every_code_has_a_case() {
    let files = std::fs::read_dir("tests/ui").unwrap().map(|entry| entry.unwrap().path());
    let recorded: String = files.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    // A build reads no examples and no Rust source. Those codes have snapshots in promptc's tests and `places.rs`.
    for code in prompt_compiler::Code::ALL
        .iter()
        .filter(|code| !matches!(code.as_str(), "example" | "ignored-column" | "unknown-field"))
    {
        assert!(recorded.contains(&format!(": {}: ", code.as_str())), "{code:?}");
    }
}
