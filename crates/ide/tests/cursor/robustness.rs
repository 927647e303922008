//! Every request, on half-typed text.

use std::path::Path;

use prompt_ide::Location;

use crate::Editor;

#[test]
fn nothing_panics_at_any_position_of_any_prefix() {
    let real = |name: &str| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../prompts").join(name))
            .unwrap()
    };
    let dense = "---\nvariables: {é: {ß: 'enum(a|b)'}, xs: [u8]}\n---\n😀{{#each xs}}{{../é.ß}}{{/each}}{% match é.ß %}{% when 'a' %}{{- xs[0] | default(1) -}}{% endmatch %}{uv-é}${{ a }}{{> _p}}{# c #}";
    let config = real("coordination/prompts.toml");
    for (name, whole) in [
        ("p.md", real("../crates/cli/assets/starter/review.md")),
        ("p.md", real("coding-agent/task.md")),
        ("p.md", dense.to_owned()),
        ("prompts.toml", config.clone()),
        ("steps_registry.json", r#"{"steps": {"é": {"path": "p.md", "uvVariables": ["a"]}}}"#.to_owned()),
        ("workflows/w.yml", "params:\n é: {}\nsteps:\n- {id: é, call: t, capture_as: ß}\n- id: b\n  deps:\n  - é\n  \u{A0}- é\n  x: '{{ß.é}}{{params.é}}'\n".to_owned()),
        ("_examples/p.yml", "é:\n  vars: {a: [1]}\n  reply: x\n".to_owned()),
    ] {
        let mut editor = Editor::open(&[("p.md", "{{ a }}"), ("_style.md", "{{ title }}"), (name, "‸")]);
        let ends = || whole.char_indices().map(|(at, _)| at).chain([whole.len()]);
        for end in ends() {
            editor.workspace.edit(&editor.path, &whole[..end]);
            let (workspace, path) = (&editor.workspace, &editor.path);
            let _ = (
                workspace.problems(),
                workspace.symbols(path),
                workspace.highlights(path),
                workspace.certain_edits(),
            );
            for at in ends().take_while(|at| *at <= end) {
                let hovered = workspace.hover(path, at).map(|hover| hover.range);
                let fixed = workspace
                    .fixes(path, at..at)
                    .into_iter()
                    .flat_map(|fix| fix.edits)
                    .map(|edit| edit.location);
                let places = [workspace.definitions(path, at), workspace.references(path, at, true)]
                    .concat()
                    .into_iter()
                    .chain(fixed);
                let completed = workspace.completions(path, at).range;
                let _ = workspace.rename(path, at, "new_name");
                let own = hovered
                    .into_iter()
                    .chain([completed])
                    .map(|range| Location { path: path.clone(), range });
                assert!(
                    places.chain(own).all(|place| workspace.text(&place.path).get(place.range).is_some()),
                    "{:?} at {at}",
                    &whole[..end]
                );
            }
        }
    }
}
