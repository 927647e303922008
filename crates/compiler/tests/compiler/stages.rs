//! The compiler's modules import one way only.

use std::fs;
use std::path::Path;

fn source_of(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn each_module_imports_only_those_above_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let order: Vec<&str> =
        root.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect();
    assert!(order.len() > 20);
    // A name that starts a path from the root. Only constants may be taken from the root itself.
    let imports = regex::Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap();
    for (at, module) in order.iter().enumerate() {
        let source = source_of(&Path::new("src").join(module));
        let code: String = source.lines().filter(|line| !line.contains(['"', '`'])).collect();
        // From a file at the top, `super` is the root too, and so is `super::super` from a folder.
        let top = Path::new("src").join(module);
        let own = [top.with_extension("rs"), top.join("mod.rs")]
            .map(|path| fs::read_to_string(path).unwrap_or_default());
        let outside_tests = own.iter().flat_map(|text| text.split("#[cfg(test)]").next());
        assert!(
            outside_tests.clone().all(|text| !text.contains("super::")),
            "`{module}` imports through `super`"
        );
        for found in imports.captures_iter(&code) {
            for name in found[1].trim_matches(['{', '}']).split(',').map(str::trim) {
                let is_allowed = order[..=at].contains(&name) || name == name.to_uppercase();
                assert!(is_allowed, "`{module}` imports `{name}`");
            }
        }
    }
}

#[test]
fn a_compiled_set_can_move_to_another_thread() {
    let set =
        prompt_compiler::compile(&prompt_compiler::Memory::from_iter([("p.md", "Hi.")]), &Default::default());
    assert_eq!(std::thread::spawn(move || set.prompts.len()).join().unwrap(), 1);
}
