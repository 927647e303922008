//! Which files are checked, and with what text.

use std::path::PathBuf;

use crate::Editor;

#[test]
fn a_half_typed_placeholder_is_one_problem() {
    let editor = Editor::open(&[("p.md", "{{ ‸\n{{ code | fence }}\n")]);
    assert_eq!(editor.workspace.problems()[&editor.path].len(), 1);
}

#[test]
fn unsaved_prompts_are_checked_in_folders_that_are_not_on_disk() {
    let mut editor = Editor::open(&[("p.md", "Hi")]);
    let paths = ["new/a.md", "new/deeper/b.md"].map(|name| editor.folder.path().join(name));
    paths.iter().for_each(|path| editor.workspace.edit(path, "{{ a | uper }}"));
    let problems = editor.workspace.problems();
    assert!(problems.keys().eq(&paths) && problems.values().all(|each| each.len() == 1), "{problems:?}");
    paths.iter().for_each(|path| editor.workspace.close(path));
    assert_eq!(editor.workspace.problems(), Default::default());
}

#[test]
fn line_ends_are_those_of_the_buffer_or_else_of_the_saved_file() {
    let Editor { mut workspace, path, folder: _folder, .. } = Editor::open(&[("p.md", "‸a\r\nb")]);
    assert_eq!(workspace.line_end(&path), "\r\n");
    for end in ["\n", "\r\n", "\n"] {
        workspace.edit(&path, &format!("a{end}b"));
        assert_eq!(workspace.line_end(&path), end);
    }
    workspace.close(&path);
    assert_eq!(workspace.line_end(&path), "\r\n");
}

#[test]
fn a_set_is_found_by_its_macro_and_other_markdown_is_left_alone() {
    let mut editor = Editor::open(&[
        ("Cargo.toml", ""),
        ("src/lib.rs", "prompts!(\"texts\");"),
        ("texts/p.md", "{{ a"),
        ("docs/note.md", "{{ ‸a"),
    ]);
    std::fs::remove_file(editor.folder.path().join("prompts.toml")).unwrap();
    editor.workspace.touch(&editor.folder.path().join("prompts.toml"));
    editor.workspace.edit(&editor.path, "{{ a");
    assert_eq!(
        editor.workspace.problems().into_keys().collect::<Vec<PathBuf>>(),
        [editor.folder.path().join("texts/p.md")]
    );
    assert!(editor.labels().is_empty() && editor.workspace.highlights(&editor.path).is_empty());
}
