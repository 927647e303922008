//! Which lines of Markdown are inside a code fence.

/// The open code fence, as its character and length.
#[derive(Clone, Debug, Copy, Default, PartialEq, Eq, Hash)]
pub struct Fence(Option<(char, usize)>);

impl Fence {
    /// The fence that is open after `lines`.
    pub fn after<'t>(lines: impl IntoIterator<Item = &'t str>) -> Self {
        let mut fence = Self::default();
        lines.into_iter().for_each(|line| _ = fence.is_prose(line));
        fence
    }

    /// Whether the next line is inside a fence, unless it closes it.
    pub fn is_open(self) -> bool {
        self.0.is_some()
    }

    /// Reads a line, and returns whether it is prose: outside any fence, and not one itself.
    pub fn is_prose(&mut self, line: &str) -> bool {
        match (self.0, marks(line)) {
            (Some((open, least)), Some((mark, length, rest)))
                if mark == open && length >= least && rest.trim().is_empty() =>
            {
                self.0 = None
            }
            (Some(_), _) => {}
            (None, Some((mark, length @ 3.., rest))) if mark == '~' || !rest.contains('`') => {
                self.0 = Some((mark, length))
            }
            (None, _) => return true,
        }
        false
    }
}

/// The fence character that `line` starts with, how many there are, and what follows.
pub fn marks(line: &str) -> Option<(char, usize, &str)> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some((mark, line.len() - rest.len(), rest))
}
