//! Paths inside a set. They use `/` on every OS, and are relative to the set.

/// `relative` below `dir`, with `\` read as `/`, and `.` and `..` resolved where they can be.
pub fn join(dir: &str, relative: &str) -> String {
    let base = if is_absolute(relative) { "" } else { dir };
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let whole = if base.is_empty() { relative } else { base };
    let root = match whole.as_bytes() {
        // On Windows, two separators start a path on another machine.
        [b'/' | b'\\', b'/' | b'\\', ..] if cfg!(windows) => "//",
        [b'/' | b'\\', ..] => "/",
        _ => "",
    };
    format!("{root}{}", parts.join("/"))
}

fn is_absolute(path: &str) -> bool {
    // On Windows, `C:notes.md` leaves the set too, though it has no separator.
    let has_drive = cfg!(windows) && matches!(path.as_bytes(), [_, b':', ..]);
    has_drive || matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// The folder and the name of `path`.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders in which an include is sought, in order.
pub(crate) fn searched<'p>(
    beside: &'p str,
    root: &'p str,
    include_paths: &'p [String],
) -> impl Iterator<Item = &'p str> {
    [beside, root].into_iter().chain(include_paths.iter().map(String::as_str))
}

/// `path` relative to `root`, if it lies inside.
pub(crate) fn below<'p>(root: &str, path: &'p str) -> Option<&'p str> {
    let rest = if root.is_empty() { path } else { path.strip_prefix(root)?.strip_prefix('/')? };
    (rest != ".." && !rest.starts_with("../") && !is_absolute(rest)).then_some(rest)
}

pub(crate) const EXTENSIONS: [&str; 4] = ["md", "j2", "jinja", "hbs"];

/// `path` without its template extensions, if it has any.
pub(crate) fn stem(path: &str) -> Option<&str> {
    let mut stem = path;
    while let Some((rest, _)) = stem
        .rsplit_once('.')
        .filter(|(_, last)| EXTENSIONS.iter().any(|known| last.eq_ignore_ascii_case(known)))
    {
        stem = rest;
    }
    (stem.len() < path.len()).then_some(stem)
}

pub(crate) fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, last)| last.eq_ignore_ascii_case(extension))
}
