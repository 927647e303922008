//! The globs of `prompts.toml`, over paths and prompt ids.

use std::collections::HashMap;

/// `*` and `?` stay within a path component, `**` crosses them, and `[a-z]` and `{a,b}` choose.
/// A glob that matches a folder matches all below it. One with a wildcard and no `/` matches at any depth.
#[derive(Clone, Debug)]
pub(crate) struct Glob(Vec<Vec<String>>);

const WILDCARDS: [char; 3] = ['*', '?', '['];

impl Glob {
    pub fn new(pattern: &str) -> Result<Self, &'static str> {
        const MOST_ALTERNATIVES: usize = 1024;
        let mut pending = vec![pattern.replace('\\', "/")];
        let mut alternatives = Vec::new();
        while let Some(pattern) = pending.pop() {
            if let Some((before, rest)) = pattern.rsplit_once('{') {
                let (choices, after) = rest.split_once('}').ok_or("a `{` is never closed")?;
                pending.extend(
                    choices
                        .split(',')
                        .take(MOST_ALTERNATIVES + 1)
                        .map(|choice| format!("{before}{choice}{after}")),
                );
            } else if pattern.starts_with('!') {
                return Err("`!` does not negate a glob; use `exclude`");
            } else {
                let anywhere = !pattern.contains('/') && pattern.contains(WILDCARDS);
                let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
                alternatives
                    .push(anywhere.then_some("**").into_iter().chain(parts).map(str::to_owned).collect());
            }
            if pending.len() + alternatives.len() > MOST_ALTERNATIVES || pattern.len() > 4096 {
                return Err("it is too long, or has too many alternatives");
            }
        }
        Ok(Self(alternatives))
    }

    pub fn matches(&self, path: &str) -> bool {
        let parts: Vec<&str> = path.split('/').collect();
        self.0.iter().any(|pattern| {
            let pattern: Vec<&str> = pattern.iter().map(String::as_str).chain(["**"]).collect();
            wildcard(&pattern, &parts, |part| *part == "**", |glob, name| component_matches(glob, name))
        })
    }

    /// Whether the glob spells out `name`, as it must to reach a hidden file or folder.
    pub fn names(&self, name: &str) -> bool {
        self.0.iter().flatten().any(|part| part == name)
    }

    /// Whether the glob spells out `extension`, as it must to choose a file that is no template by its name.
    pub fn names_extension(&self, extension: &str) -> bool {
        let mut spelt = self.0.iter().filter_map(|pattern| pattern.last()?.rsplit_once('.'));
        spelt.any(|(_, own)| own.eq_ignore_ascii_case(extension))
    }
}

/// Many globs, numbered in turn. One with no wildcard is found by its text, so a set can have one for each prompt.
#[derive(Default)]
pub(crate) struct Globs {
    all: Vec<Glob>,
    plain: HashMap<String, Vec<usize>>,
    others: Vec<usize>,
}

impl Globs {
    pub fn push(&mut self, glob: Glob) {
        let numbers = match &glob.0[..] {
            [only] if !only.is_empty() && !only.iter().any(|part| part.contains(WILDCARDS)) => {
                self.plain.entry(only.join("/").to_lowercase()).or_default()
            }
            _ => &mut self.others,
        };
        numbers.push(self.all.len());
        self.all.push(glob);
    }

    /// The numbers of those that match `path`, in order.
    pub fn matching(&self, path: &str) -> Vec<usize> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let plain =
            folders.chain([path]).filter_map(|prefix| self.plain.get(&prefix.to_lowercase())).flatten();
        let mut numbers: Vec<usize> =
            plain.chain(&self.others).copied().filter(|number| self.all[*number].matches(path)).collect();
        numbers.sort_unstable();
        numbers
    }
}

/// Matches in one pass, going back only to the latest star.
fn wildcard<P, T>(
    pattern: &[P],
    text: &[T],
    is_star: impl Fn(&P) -> bool,
    same: impl Fn(&P, &T) -> bool,
) -> bool {
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some(piece), _) if is_star(piece) => (p, retry) = (p + 1, Some((p + 1, t))),
            (Some(piece), _) if same(piece, &text[t]) => (p, t) = (p + 1, t + 1),
            (_, Some((after_star, from))) => {
                (p, t, retry) = (after_star, from + 1, Some((after_star, from + 1)))
            }
            _ => return false,
        }
    }
    pattern[p..].iter().all(is_star)
}

fn component_matches(glob: &str, name: &str) -> bool {
    let mut pieces: Vec<&str> = Vec::new();
    let mut rest = glob;
    while let Some(first) = rest.chars().next() {
        let class = (first == '[').then(|| rest.find(']')).flatten();
        let piece;
        (piece, rest) = rest.split_at(class.map_or(first.len_utf8(), |end| end + 1));
        pieces.push(piece);
    }
    let same = |piece: &&str, c: &char| match piece.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
    {
        Some(class) => {
            let members: Vec<char> = class.trim_start_matches(['!', '^']).chars().collect();
            let in_range = members.windows(3).any(|w| w[1] == '-' && (w[0]..=w[2]).contains(c));
            (in_range || members.contains(c)) != class.starts_with(['!', '^'])
        }
        None => *piece == "?" || piece.starts_with(*c),
    };
    // Extensions match in either case, as they do everywhere else.
    let lower = name.rsplit_once('.').map(|(stem, extension)| format!("{stem}.{}", extension.to_lowercase()));
    [Some(name), lower.as_deref()]
        .into_iter()
        .flatten()
        .any(|name| wildcard(&pieces, &name.chars().collect::<Vec<char>>(), |piece| *piece == "*", same))
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn globs_match_as_documented() {
        for (glob, path, matches) in [
            ("*", "review/plan", true),
            ("*.md", "a/b/C.MD", true),
            ("p.md", "a/p.md", false),
            ("drafts", "drafts/x/y.md", true),
            ("agents/*.md", "agents/x/y.md", false),
            ("skills/**/SKILL.md", "skills/SKILL.md", true),
            ("{agents,commands}/[a-c]?.md", "commands/b1.md", true),
            ("[!a]*.md", "a.md", false),
            ("agents\\*.md", "agents/x.md", true),
        ] {
            assert_eq!(Glob::new(glob).unwrap().matches(path), matches, "{glob} {path}");
        }
    }
}
