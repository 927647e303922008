//! `promptc check --fix`.

use prompt_compiler::Disk;
use prompt_ide::{Edit, Workspace};

use crate::output::{self, Outcome};

/// One fix can bring another problem to light.
const MOST_ROUNDS: usize = 8;

pub fn run(disk: &Disk) -> Outcome {
    let folder = std::path::absolute(disk.folder())?;
    for _ in 0..MOST_ROUNDS {
        let workspace = Workspace::of_set(&folder);
        let mut has_changed = false;
        // From the last, so that each leaves the positions before it as they are.
        for edit in workspace.certain_edits().iter().rev() {
            let (path, text) = (&edit.location.path, workspace.text(&edit.location.path));
            let shown = prompt_compiler::join_path(
                &disk.shown(),
                &path.strip_prefix(&folder).unwrap_or(path).to_string_lossy(),
            );
            let (line, old) = (
                text[..edit.location.range.start].matches('\n').count() + 1,
                &text[edit.location.range.clone()],
            );
            match std::fs::read_to_string(path).ok().and_then(|saved| applied(saved, &text, edit)) {
                Some(mended) => {
                    crate::files::write(path, mended)
                        .map_err(|cause| format!("cannot write `{shown}`: {cause}"))?;
                    output::log(&format!("fixed {shown}:{line}: `{old}` is now `{}`", edit.text));
                    has_changed = true;
                }
                None => output::log(&format!(
                    "left {shown}:{line} alone, since it is not saved as UTF-8 with ordinary line ends"
                )),
            }
        }
        if !has_changed {
            break;
        }
    }
    Ok(())
}

/// The file `saved` after `edit`, with its BOM and line ends as they were. The edit counts in `text`, which has neither.
fn applied(mut saved: String, text: &str, edit: &Edit) -> Option<String> {
    let range = &edit.location.range;
    let before = &text[..range.start];
    let own_line = before.rsplit('\n').next()?.len();
    let lines: usize = saved.split_inclusive('\n').take(before.matches('\n').count()).map(str::len).sum();
    let start = lines.max(saved.len() - saved.trim_start_matches('\u{FEFF}').len()) + own_line;
    let place = start..start + range.len();
    (saved.get(place.clone())? == &text[range.clone()]).then(|| {
        saved.replace_range(place, &edit.text);
        saved
    })
}
