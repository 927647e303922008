//! Values given at run time.

use prompt_core::eval::bind::Extra;
use serde_json::json;

use crate::{compile, text};

#[test]
fn zero_false_and_null_are_false_for_inferred_text() {
    let test = |name: &str| format!("{{% if {name} %}}yes {{% endif %}}[{{{{ {name} }}}}]");
    for (value, wanted) in [
        (json!(0), "[0]"),
        (json!(0.0), "[0]"),
        (json!(false), "[false]"),
        (json!(null), "[]"),
        (json!(2), "yes [2]"),
        (json!("0"), "yes [0]"),
        (json!(true), "yes [true]"),
    ] {
        assert_eq!(text(&[("p.md", &test("n"))], json!({"n": value})), wanted);
        assert_eq!(text(&[("p.md", &test("a.n"))], json!({"a": {"n": value}})), wanted);
        assert_eq!(text(&[("p.md", &test("a.n"))], json!({"A": {"N": value}})), wanted);
        let in_list = format!("{{% for n in ns %}}{}{{% endfor %}}", test("n"));
        assert_eq!(text(&[("p.md", &in_list)], json!({"ns": [value]})), wanted);
    }
    let optional = "{% if n | default('') %}yes{% endif %}{% if n is defined %}[{{ n }}]{% endif %}";
    assert_eq!([json!(0), json!(null)].map(|n| text(&[("p.md", optional)], json!({"n": n}))), ["[0]", ""]);
}

#[test]
fn tested_text_is_still_required() {
    let set = compile(&[("p.md", "{% if n %}{{ n }}{% endif %}")]);
    assert!(set.prompts[0].program.bind(prompt_core::NO_VALUES, Extra::Refuse).is_err());
}

#[test]
fn json_spells_keys_as_the_author_did() {
    let declared =
        |key: &str| format!("---\nvariables: {{calls: [{{{key}: str}}]}}\n---\n{{{{ calls | json }}}}");
    for given in ["toolName", "tool_name"] {
        assert_eq!(
            text(&[("p.md", &declared("toolName"))], json!({"calls": [{given: "a"}]})),
            r#"[{"toolName":"a"}]"#
        );
    }
    assert_eq!(
        text(&[("p.md", "{{ c.tool-id }} {{ c | json }}")], json!({"c": {"toolId": "a"}})),
        r#"a {"tool-id":"a"}"#
    );
    let template = |key: &str| compile(&[("p.md", &declared(key))]).prompts[0].variants[0].template.clone();
    assert_eq!(
        ["toolName", "tool_name"].map(template),
        [r#"{{ calls | json "toolName" }}"#, "{{ calls | json }}"]
    );
}
