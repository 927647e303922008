//! Every sample in the manual is compiled and run, or quotes a file that is.

#[expect(dead_code)]
mod support;

use std::fs;

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn the_samples_work() {
    let user = support::Consumer::new("docs", "prompt-runtime");
    let manifest = fs::read_to_string(user.path("Cargo.toml")).unwrap();
    user.write(
        "Cargo.toml",
        &format!("{manifest}tokio = {{ version = '1', features = ['macros', 'rt'] }}\n"),
    );
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let (mut main, mut calls) = (String::new(), String::new());
    for page in pages.filter(|path| path.extension().unwrap() == "md") {
        let (name, text) = (
            page.file_stem().unwrap().to_str().unwrap().to_lowercase().replace('-', "_"),
            fs::read_to_string(&page).unwrap(),
        );
        let mut samples = String::new();
        for block in text.split("\n```").skip(1).step_by(2) {
            let (info, code) = block.split_once('\n').unwrap();
            match (info.split_once(" file="), info.split_once(" from=")) {
                (Some((_, path)), _) => user.write(&format!("{name}/{path}"), code),
                (_, Some((_, path))) => assert!(
                    squeezed(&fs::read_to_string(path).unwrap()).contains(&squeezed(code)),
                    "{name}: {code}"
                ),
                // The tutorial's own `main` is a frame for its statements, and this test has its own.
                _ if info == "rust items" && code.contains("async fn main") => {
                    main += &format!(
                        "mod {name}_frame {{ {} }}",
                        code.replace("prompts!(\"", &format!("prompts!(\"{name}/"))
                    )
                }
                _ if info == "rust items" => main += code,
                // A reader of the tutorial adds each step to the same function.
                _ if info == "rust" && name == "tutorial" => samples += code,
                _ if info == "rust" => samples += &format!("{{ {code} }}\n"),
                _ => assert_eq!(info, "sh", "{name} has a sample that nothing checks"),
            }
        }
        if !samples.is_empty() {
            let set = if user.path(&format!("{name}/prompts")).exists() {
                "mod prompts { prompt_runtime::prompts!(\"prompts\"); }"
            } else {
                ""
            };
            let module = format!(
                "use crate::*; {set} pub async fn run() -> Result<(), Box<dyn std::error::Error>> {{ {samples} Ok(()) }}"
            );
            main += &format!(
                "mod {name} {{ {} }}\n",
                module.replace("prompts!(\"", &format!("prompts!(\"{name}/"))
            );
            calls += &format!("{name}::run().await.unwrap(); println!(\"{name}\");");
        }
    }
    user.write(
        "src/main.rs",
        &format!("#![allow(dead_code, unused_imports, unused_variables)] {main} #[tokio::main(flavor = \"current_thread\")] async fn main() {{ {calls} }}"),
    );
    assert!(user.cargo("run").contains("readme"));
}

#[test]
fn the_list_of_built_ins_is_current() {
    let head = "# Built-ins\n\nA filter or a test is also a Handlebars helper and a method. In the examples, `users` is a list of two\nstructs whose `name` is `ann` and `bo`, and `sizes` maps `a` to 1. On [your own types](own-types.md), a method such as `.len()` is Rust's own.\n\n";
    let page = head.to_owned() + &prompt_compiler::builtin_manual();
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write("docs/built-ins.md", &page).unwrap();
    }
    assert_eq!(fs::read_to_string("docs/built-ins.md").unwrap(), page);
}
