use crate::{compile, found};

#[test]
fn climpt_registries_in_both_spellings() {
    let current = r#"{"c1": "steps", "entryStep": "work.fix",
        "failurePatterns": {"red": {"edition": "failed", "adaptation": "red", "params": ["failedTests", "log"]},
                            "dirty": {"edition": "failed", "adaptation": "dirty"}},
        "validators": {"clean": {"failurePattern": "dirty"}},
        "validationSteps": {"v": {"c2": "retry", "c3": "fix", "validationConditions": [{"validator": "clean"}]},
                            "w": {"c2": "retry", "c3": "fix"}},
        "steps": {"work.fix": {"stepKind": "work", "c2": "work", "c3": "fix", "uvVariables": ["n"], "transitions": {"again": {"target": "work.fix"}}},
                  "other": {"promptPath": "steps\\work\\fix\\f_default_taken.md"},
                  "merge": {"runner": {}}}}"#;
    let older = current
        .replace("failurePatterns", "completionPatterns")
        .replace("validationS", "completionS")
        .replace("validationC", "completionC");
    for registry in [current, &older] {
        let set = compile(&[
            ("steps_registry.json", registry),
            ("prompts/system.md", "{uv-who}"),
            ("prompts/steps/work/fix/f_default.md", "{uv-n}"),
            ("prompts/steps/work/fix/f_default_quick.md", "Quick"),
            ("prompts/steps/work/fix/f_default_taken.md", "Taken"),
            ("prompts/steps/work/old/f_default.md", "Old"),
            (
                "prompts/steps/retry/fix/f_failed_red.md",
                "{{#each failedTests}}{{this}}{{/each}}{{rootCause}}",
            ),
        ]);
        let codes: Vec<_> = set.diagnostics.iter().map(|d| d.code.as_str()).collect();
        assert_eq!(codes, ["orphan-file", "missing-retry-prompt"]);
        let fields = |at: usize| {
            set.prompts[at].program.variables.iter().map(|field| &*field.name).collect::<Vec<_>>()
        };
        assert_eq!(
            set.prompts.iter().map(|prompt| &*prompt.program.id).collect::<Vec<_>>(),
            ["work.fix", "other", "system", "retry.fix.red"]
        );
        assert_eq!((fields(2), fields(3)), (vec!["who"], vec!["failed_tests", "root_cause"]));
        assert_eq!(set.editions, ["default", "default_quick"]);
    }
}

#[test]
fn an_adaptation_holds_in_every_edition() {
    let set = compile(&[
        (
            "steps_registry.json",
            r#"{"editions": ["brief", "long"], "steps": {"p": {"c1": "a", "c2": "b", "c3": "c", "adaptation": "x"}}}"#,
        ),
        ("prompts/a/b/c/f_default_x.md", "1"),
        ("prompts/a/b/c/f_brief_x.md", "2"),
        ("prompts/a/b/c/f_long.md", "3"),
    ]);
    assert_eq!(found(&set), [""; 0]);
    assert_eq!(set.prompts[0].variants.iter().map(|variant| &*variant.template).collect::<String>(), "123");
}

#[test]
fn a_path_that_names_no_file_is_reported_at_its_step() {
    for (path, wanted) in
        [("", "registry steps_registry.json:1:12"), ("d", "missing-file steps_registry.json:1:26")]
    {
        let registry = format!(r#"{{"steps": {{"p": {{"path": "{path}"}}}}}}"#);
        assert_eq!(
            found(&compile(&[("steps_registry.json", &registry), ("prompts/d/p.md", "Hi")])),
            [wanted]
        );
    }
}

#[test]
fn json_slips_are_named() {
    for (registry, word) in [
        ("{\n// note\n}", "comments"),
        ("{\"steps\": [1,\n]}", "trailing comma"),
        ("{'steps': {}}", "double quotes"),
        ("", "empty"),
    ] {
        let set = compile(&[("steps_registry.json", registry)]);
        assert!(
            set.diagnostics.len() == 1 && set.diagnostics[0].message.contains(word),
            "{:?}",
            set.diagnostics
        );
    }
}

#[test]
fn schemas_are_embedded_with_references_resolved() {
    let with = |main: &str| {
        compile(&[
            (
                "steps_registry.json",
                r#"{"steps": {"p": {"path": "p.md", "outputSchemaRef": {"file": "a.json", "schema": "reply"}}}}"#,
            ),
            ("prompts/p.md", "Hi"),
            ("schemas/a.json", main),
            (
                "schemas/b.json",
                r##"{"$defs": {"n": {"type": "integer"}, "tree": {"items": {"$ref": "#/$defs/tree"}}}}"##,
            ),
        ])
    };
    let schema = |main: &str| with(main).prompts[0].program.output_schema.clone().unwrap();
    assert_eq!(
        schema(r#"{"reply": {"properties": {"$ref": {"$ref": "b.json#/$defs/n"}}}}"#),
        r#"{"properties":{"$ref":{"type":"integer"}}}"#
    );
    assert_eq!(
        schema(r#"{"definitions": {"reply": {"$ref": "b.json#/$defs/tree"}}}"#),
        r##"{"items":{"$ref":"#/$defs/recursive1"},"$defs":{"recursive1":{"items":{"$ref":"#/$defs/recursive1"}}}}"##
    );
    assert_eq!(found(&with(r#"{"reply": {"$ref": "b.json#/$defs/m"}}"#)), ["schema schemas/a.json:1:20"]);
    assert_eq!(found(&with(r#"{"reply": {"type": "strng"}}"#)), ["schema schemas/a.json:1:20"]);
    assert_eq!(found(&with(r#"{"reply": "object"}"#)).len(), 1);
    assert_eq!(schema(r#"{"reply": {"type": "STRING"}}"#), r#"{"type":"STRING"}"#);
}

#[test]
fn climpt_addresses_and_a_schemas_base_from_the_repository_root() {
    let registry = r#"{"schemasBase": ".agent/fixer/schemas", "failurePatterns": {"red": {"adaptation": "red"}},
        "validationSteps": {"v": {"address": {"c1": "steps", "c2": "retry", "c3": "fix", "edition": "default"}}},
        "steps": {"p": {"kind": "work", "outputSchemaRef": {"file": "a.json"},
                        "address": {"c1": "steps", "c2": "work", "c3": "fix", "edition": "long", "adaptation": "x"}}}}"#;
    let set = compile(&[
        ("steps_registry.json", registry),
        ("prompts/steps/work/fix/f_long_x.md", "Fix"),
        ("prompts/steps/retry/fix/f_failed_red.md", "Again"),
        ("schemas/a.json", "{}"),
    ]);
    assert_eq!(found(&set), [""; 0]);
    assert_eq!(
        set.prompts.iter().map(|prompt| &*prompt.program.id).collect::<Vec<_>>(),
        ["p", "retry.fix.red"]
    );
}

#[test]
fn each_recursive_definition_stands_once() {
    let any: Vec<_> = (0..30).map(|n| serde_json::json!({"$ref": format!("#/$defs/N{n}")})).collect();
    let mut schema = serde_json::json!({"anyOf": any, "$defs": {"leaf": {"type": "null"}, "unused": {"items": {"$ref": "#/$defs/unused"}}}});
    for n in 0..30 {
        schema["$defs"][format!("N{n}")] = serde_json::json!({"title": format!("<{n}>"), "items": {"anyOf": any}, "not": {"$ref": "#/$defs/leaf"}});
    }
    let set = compile(&[("p.md", "---\noutput_schema: s.json\n---\nGo"), ("s.json", &schema.to_string())]);
    let text = set.prompts[0].program.output_schema.clone().unwrap();
    assert!((0..30).all(|n| text.matches(&format!("<{n}>")).count() == 1));
    let embedded: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(embedded["$defs"].as_object().unwrap().len(), 30);
    assert_eq!(embedded["$defs"]["recursive1"]["not"]["type"], "null");
}
