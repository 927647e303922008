use prompt_compiler::{Disk, Memory, Options};
use serde_json::json;

use crate::{codes, compile, found, messages, text};

const CLEAN: &str = "---\nvariables: [a]\n---\n\n{% if a %}\nGrüße {{ a }}\n{% endif %}\nend\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let clean = compile(&[("p.md", CLEAN)]);
    for (name, bytes) in [
        ("p.MD", CLEAN.into()),
        ("p.md.j2", format!("\u{FEFF}\n{CLEAN}").into_bytes()),
        ("p.md", CLEAN.replace('\n', "\r\n").into()),
        ("p.md", CLEAN.replace('\n', "\r").into()),
        ("p.md", CLEAN.replace("---\n", "--- \t\n").replace("%}\n", "%}\t \n").into()),
        ("p.md", CLEAN.replace(": [a]", ":\t[a]").into()),
        ("p.md", utf16(u16::to_le_bytes)),
        ("p.md", utf16(u16::to_be_bytes)),
    ] {
        let set = prompt_compiler::compile(&Memory::from_iter([(name, bytes)]), &Options::default());
        assert_eq!(messages(&set, &json!({"a": "x"}))[0].content, "Grüße x\nend");
        assert_eq!(
            set.prompts[0].program.bodies[0].fingerprint,
            clean.prompts[0].program.bodies[0].fingerprint
        );
    }
}

#[test]
fn utf16_without_a_bom_is_named() {
    assert_eq!(found(&compile(&[("p.md", "H\0i\0")])), ["encoding p.md:1:2"]);
}

#[test]
fn frontmatter_keeps_spelling_and_survives_other_tools_keys() {
    let set =
        compile(&[("p.md", "---\nv: 1.10\nid: 007\nargument-hint: [a] [b]\ndescription: When: x\n---\nHi")]);
    assert_eq!(found(&set), ["loose-frontmatter p.md:4:1", "loose-frontmatter p.md:5:1"]);
    assert_eq!(
        set.prompts[0].program.frontmatter.to_json(),
        r#"{"v":"1.10","id":"007","argument-hint":"[a] [b]","description":"When: x"}"#
    );
    assert_eq!(codes(&[("p.md", "---\nvariables: [a\n---\n{{a}}")]), ["frontmatter"]);
    assert_eq!(text(&[("p.md", "---\n---\nHi")], json!({})), "Hi");
    assert_eq!(
        text(&[("p.md", "---\nSee https://a.example\n---\nHi")], json!({})),
        "---\nSee https://a.example\n---\nHi"
    );
}

#[test]
fn a_slip_in_one_of_our_keys_is_named() {
    for line in ["varaibles: [a]", "contracts: {min_chars: 9}", "outputSchema: a.json", "role: sytem"] {
        assert_eq!(codes(&[("p.md", &format!("---\n{line}\n---\nHi"))]), ["loose-frontmatter"], "{line}");
    }
    assert_eq!(codes(&[("p.md", "---\nrole: Reviewer\ncontext: fork\n---\nHi")]), [""; 0]);
}

#[test]
fn including_a_prompt_includes_its_editions() {
    let config = "include = ['plan.md']\nexclude = ['*.long.md']\neditions = ['brief', 'long']";
    let set = compile(&[
        ("prompts.toml", config),
        ("plan.md", "a"),
        ("plan.brief.md", "b"),
        ("plan.long.md", "c"),
        ("q.brief.md", "d"),
    ]);
    let files: Vec<_> =
        set.prompts.iter().flat_map(|prompt| &prompt.variants).map(|variant| &*variant.file).collect();
    assert_eq!(files, ["plan.md", "plan.brief.md"]);
}

#[test]
fn a_glob_that_spells_out_an_extension_chooses_those_files() {
    let chosen = |include: &str| {
        let config = format!("include = ['{include}']\neditions = ['brief']");
        let names = ["a.md", "d/b.TXT", "d/b.brief.TXT", "c.md.jinja2", "e.json", "_f.txt"];
        let set = compile(&[&names.map(|name| (name, "Hi"))[..], &[("prompts.toml", &config)]].concat());
        set.prompts
            .iter()
            .map(|prompt| format!("{} {}", prompt.program.id, prompt.variants.len()))
            .collect::<Vec<_>>()
    };
    assert_eq!(chosen("*.{txt,jinja2}"), ["c 1", "d/b 2"]);
    assert_eq!(chosen("d/b.txt"), ["d/b 2"]);
    assert_eq!(chosen("*.*"), ["a 1"]);
}

#[test]
fn quoted_yaml_may_be_indented_as_libyaml_writes_it() {
    let yaml =
        "steps:\n- id: a\n  call: t\n  input_template:\n    x: 'one\n\n'\n    y: \"two\n  é {{nope}}\"\n";
    let set = compile(&[("workflows/w.yml", yaml)]);
    assert_eq!(found(&set), ["undeclared-variable workflows/w.yml:9:7"]);
    assert_eq!(
        set.library.workflows[0].steps[0].input.written().to_json(),
        r#"{"x":"one\n","y":"two é {{nope}}"}"#
    );
}

#[test]
fn what_pasting_leaves_behind_is_named() {
    let workflow = "driver_version: v\nsteps: [{id: a, call: t}]";
    for (file, text, cause, line) in [
        ("steps_registry.json", "```json\n{}\n```", "code fence", 1),
        ("steps_registry.json", "{\n\"steps\":\u{A0}{}}", "no-break space", 2),
        ("prompts.toml", "\n```\nroot = '.'\n```", "code fence", 2),
        ("prompts.toml", "root =\u{A0}'.'", "no-break space", 1),
        ("prompts.yml", "versions:\n  v:\u{A0}a.md\n  w: b.md", "no-break space", 2),
    ] {
        let other = if file == "prompts.yml" { ("workflows/w.yml", workflow) } else { ("p.md", "Hi") };
        let set = compile(&[(file, text), other]);
        let [only] = &set.diagnostics[..] else { panic!("{:?}", found(&set)) };
        assert!(only.message.contains(cause) && only.place.line == line, "{only:?}");
    }
}

#[test]
fn a_no_break_space_in_a_value_is_not_blamed_for_a_duplicate_key() {
    let set = compile(&[("workflows/w.yml", "name: 'a:\u{A0}b'\nname: c\nsteps: [{id: a, call: t}]")]);
    assert_eq!(found(&set), ["workflow workflows/w.yml:2:1"]);
}

#[test]
fn options_that_do_not_parse_are_the_only_error() {
    assert_eq!(codes(&[("prompts.toml", "verbatim = true\nroot = ."), ("p.md", "{{ a: 1 }}")]), ["config"]);
}

#[test]
fn text_that_unclosed_frontmatter_swallows_is_shown() {
    let set = compile(&[("p.md", "---\ntitle: x\n\n# Task\nDo it.\n\n---\nMore")]);
    assert_eq!(set.diagnostics[0].related[0].0.line, 4);
}

#[test]
fn a_step_key_from_another_tool_is_refused() {
    let with = |key: &str| codes(&[("workflows/w.yml", &format!("steps: [{{id: a, call: t, {key}: x}}]"))]);
    assert_eq!(
        ["depends_on", "input", "when", "notes"].map(with),
        [&["workflow"][..], &["workflow"], &["workflow"], &[]]
    );
}

#[test]
fn a_workflows_id_has_no_fields() {
    let yaml = "steps:\n- {id: a, call: t, input_template: '{{workflow}} {{workflow.id}}'}";
    assert_eq!(codes(&[("workflows/w.yml", yaml)]), ["type-mismatch"]);
}

#[test]
fn root_and_globs_choose_the_prompts() {
    let set = compile(&[
        (
            "prompts.toml",
            "root = '.claude'\ninclude = ['agents', 'skills/**/SKILL.md']\nexclude = ['*.draft.md']\nverbatim = ['skills']",
        ),
        (".claude/agents/2-fa.md", "a"),
        (".claude/agents/README.md", "no"),
        (".claude/agents/x.draft.md", "no"),
        (".claude/skills/ui/SKILL.md", "{{ a: 1 }}"),
        (".claude/skills/ui/notes.md", "no"),
    ]);
    assert_eq!(found(&set), [""; 0]);
    assert_eq!(
        set.prompts.iter().map(|prompt| &*prompt.struct_name).collect::<Vec<_>>(),
        ["Agents2Fa", "SkillsUiSkill"]
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_loops_end() {
    let dir = tempfile::tempdir().unwrap();
    for folder in ["a", "b"] {
        std::fs::create_dir(dir.path().join(folder)).unwrap();
    }
    std::fs::write(dir.path().join("a/p.md"), "Hi").unwrap();
    for (target, link) in [("..", "a/up"), ("../b", "a/b"), ("../a", "b/a"), ("a/p.md", "q.md")] {
        std::os::unix::fs::symlink(target, dir.path().join(link)).unwrap();
    }
    let set = prompt_compiler::compile(&Disk::open(dir.path()).unwrap(), &Options::default());
    assert_eq!(
        set.prompts.iter().map(|prompt| &*prompt.program.id).collect::<Vec<_>>(),
        ["a/p", "b/a/p", "q"]
    );
}

#[test]
fn brackets_may_close_under_their_key() {
    let yaml = "a: [\n  \"x ]\", # it's ]\n  it's\n]\nb:\n  - c: &c {\n  d: [\n1\n  ]\n  }\n    e: |\n      f: [\n      g\n";
    let many: String = (0..40).map(|n| format!("k{n}: [\n]\n")).collect();
    let set = compile(&[("p.md", &format!("---\n{yaml}{many}---\nHi"))]);
    assert_eq!(found(&set), [""; 0]);
    let wanted = r#"{"a":["x ]","it's"],"b":[{"c":{"d":["1"]},"e":"f: [\ng\n"}],"k0":[],"#;
    assert!(set.prompts[0].program.frontmatter.to_json().starts_with(wanted));
}

#[test]
fn the_default_driver_is_stable_or_else_the_last() {
    for (versions, wanted) in [("{stable: d.md, next: d.md}", "stable"), ("{v2: d.md, v1: d.md}", "v1")] {
        let index = format!("versions: {versions}");
        let set = compile(&[
            ("prompts.yml", &index),
            ("d.md", "Go"),
            ("workflows/w.yml", "steps: [{id: a, call: t}]"),
        ]);
        assert_eq!((found(&set), set.library.workflows[0].driver_version.as_deref()), (vec![], Some(wanted)));
    }
}

#[test]
fn yaml_may_hold_control_characters_and_bare_comparisons() {
    let file = "---\nvariables:\n  log:\n    default: |-\n      \u{1b}[31m > é\n  signs: {type: [str], default: [>=, <, ||]}\n---\n{{ log }} {{ signs | join(' ') }}";
    assert_eq!(text(&[("p.md", file)], json!({})), "\u{1b}[31m > é >= < ||");
}
