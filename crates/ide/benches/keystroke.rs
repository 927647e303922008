//! How long diagnostics take to follow a keystroke in a set of 1,000 prompts, beside `promptc check` of it.

use std::hint::black_box;
use std::time::Instant;

use prompt_compiler::Disk;
use prompt_ide::Workspace;

fn prompt(number: usize) -> String {
    let prose = format!("Step {number} keeps each change small, and says what it checked. ").repeat(30);
    format!(
        "---\nvariables: {{a: str, b: u32, c: bool, d: [str], e: str}}\n---\n{prose}{{{{ a }}}} {{{{ b }}}}\n{{% if c %}}{{{{ e }}}}{{% endif %}}{{{{ d | join }}}}\n{{% include \"_rules.md\" %}}"
    )
}

fn median(mut run: impl FnMut(usize)) -> f64 {
    let time = |round: usize| {
        let start = Instant::now();
        run(round);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..21).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[10]
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("_rules.md"), "Be exact about {{ a }}.").unwrap();
    (0..1000).for_each(|number| std::fs::write(path(&format!("p{number}.md")), prompt(number)).unwrap());
    let check = median(|_| {
        drop(black_box(prompt_compiler::compile(&Disk::at(folder.path()), &prompt_ide::options())))
    });
    let mut workspace = Workspace::of_set(folder.path());
    for (what, name, text) in
        [("a prompt", "p7.md", prompt(7)), ("a partial of them all", "_rules.md", String::new())]
    {
        let time = median(|round| {
            workspace.edit(&path(name), &format!("{text} {{{{ typo{round} }}}}"));
            assert!(workspace.problems().contains_key(&path(name)));
        });
        println!("a keystroke in {what}: {time:.0} ms, which is {:.2} of a check", time / check);
    }
    in_a_large_crate();
}

/// A hundred prompts over the types of a crate of 100,000 lines.
fn in_a_large_crate() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    ["src", "set"].iter().for_each(|name| std::fs::create_dir(folder.path().join(name)).unwrap());
    let item = |at: usize| {
        format!(
            "pub struct T{at} {{\n    pub name: String,\n    pub size: u32,\n}}\n\nimpl T{at} {{\n    pub fn twice(&self) -> u32 {{\n        self.size * 2\n    }}\n}}\n"
        )
    };
    let text = |at: usize| {
        format!(
            "---\nvariables: {{t: crate::m{at}::T{at}}}\n---\n{{{{ t.name }}}} {{{{ t.size }}}} {{{{ t.twice() }}}}"
        )
    };
    for at in 0..100 {
        write(&format!("src/m{at}.rs"), &(0..100).map(item).collect::<String>());
        write(&format!("set/p{at}.md"), &text(at));
    }
    write("Cargo.toml", "[package]\nname = 'large'");
    write("src/lib.rs", &(0..100).map(|at| format!("mod m{at};\n")).collect::<String>());
    let (mut workspace, path, start) =
        (Workspace::of_set(&folder.path().join("set")), folder.path().join("set/p7.md"), Instant::now());
    assert!(workspace.problems().is_empty());
    let first = start.elapsed().as_millis();
    let time = median(|round| {
        workspace.edit(&path, &format!("{} {{{{ t.typo{round} }}}}", text(7)));
        assert!(workspace.problems().contains_key(&path));
    });
    println!("a keystroke in a crate of 100,000 lines: {time:.0} ms, after {first} ms to read the crate");
}
