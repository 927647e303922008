//! The tree of a data file or of frontmatter, for an editor, even while a line is half typed.

use std::ops::Range;

use super::{Data, Entry, Kind, frontmatter, json, toml, yaml};
use crate::diagnostics::{Code, Report};
use crate::source::{Span, paths};

/// A value in a YAML, TOML or JSON tree, with the key that it stands under.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tree {
    /// Empty for the root, and for an item of a list.
    pub key: String,
    /// The bytes of the key, with any quotes.
    pub key_range: Option<Range<usize>>,
    /// The bytes of the value.
    pub range: Range<usize>,
    /// The text of a scalar.
    pub text: Option<String>,
    /// The entries of a map, or the items of a list.
    pub children: Vec<Tree>,
}

/// Where a word stands in such a tree.
#[derive(Clone, Debug, Default)]
pub struct KeyPath {
    /// The keys that enclose it, outermost first. For a value, the last is its own.
    pub keys: Vec<String>,
    /// Whether it is a value. Otherwise it is a key.
    pub is_value: bool,
}

impl Tree {
    /// The tree of the file at `path`, or of its frontmatter.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let whole = Span { file: 0, start: 0, end: u32::try_from(text.len()).ok()? };
        let data = match Format::of_file(path) {
            Some(format) => format.parse(text, whole)?,
            None => frontmatter::split(text, whole, &mut Report::default()).0,
        };
        Some(Self::new(None, &data, text))
    }

    /// The same, but if the text does not parse, without the line that `at` is in. Offsets stay as they are.
    pub fn around(path: &str, text: &str, at: usize) -> Option<Self> {
        let (before, after) = text.split_at_checked(at)?;
        let (above, below) =
            (before.trim_end_matches(|c| c != '\n'), after.trim_start_matches(|c| c != '\n'));
        let blanked = || [above, &" ".repeat(text.len() - above.len() - below.len()), below].concat();
        Self::of(path, text)
            .or_else(|| Self::of(path, &blanked()))
            .or_else(|| Format::of_file(path)?.cut(before, 0))
    }

    fn new(entry: Option<&Entry>, data: &Data, source: &str) -> Self {
        let items = data.items().iter().map(|item| Self::new(None, item, source));
        let entries = data.entries().iter().map(|entry| Self::new(Some(entry), &entry.value, source));
        let children: Vec<Self> = items.chain(entries).collect();
        let (start, written) = (data.span.range().start, source.get(data.span.range()).unwrap_or_default());
        // A block of YAML has no closing mark, so the parser ends it only where the next thing starts.
        let is_block = !matches!(data.kind, Kind::Scalar(..)) && !written.starts_with(['[', '{']);
        let last = children.iter().map(|child| child.extent().end).max().filter(|_| is_block);
        Self {
            key: entry.map(|entry| entry.key.clone()).unwrap_or_default(),
            key_range: entry.map(|entry| entry.key_span.range()),
            range: start..last.unwrap_or(start + written.trim_end().len()).max(start),
            text: data.text().map(str::to_owned),
            children,
        }
    }

    /// The bytes of the key and the value together.
    pub fn extent(&self) -> Range<usize> {
        match &self.key_range {
            Some(key) if self.text.is_none() && self.range.is_empty() => key.clone(),
            Some(key) => key.start..self.range.end.max(key.end),
            None => self.range.clone(),
        }
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.key == key)
    }

    /// The values from this one down to the innermost whose key or scalar holds the byte `at`.
    pub fn trail(&self, at: usize) -> Vec<&Self> {
        let holds = |range: &Range<usize>| range.contains(&at);
        if self.key_range.as_ref().is_some_and(holds) || (self.text.is_some() && holds(&self.range)) {
            return vec![self];
        }
        let inner = self.children.iter().map(|child| child.trail(at)).find(|trail| !trail.is_empty());
        inner.map(|trail| [vec![self], trail].concat()).unwrap_or_default()
    }
}

impl KeyPath {
    /// Where a word would stand that follows `before`, in the file at `path`. `None` in a template's body.
    pub fn after(path: &str, before: &str) -> Option<Self> {
        let (format, start) = match Format::of_file(path) {
            Some(format) => (format, 0),
            None if before.starts_with("---\n") && !before.contains("\n---") => (Format::Yaml, "---\n".len()),
            None if before.starts_with("+++\n") && !before.contains("\n+++") => (Format::Toml, "+++\n".len()),
            None => return None,
        };
        let tree = format.cut(before, start).unwrap_or_default();
        let trail = tree.trail(before.len());
        let is_key = |node: &&Tree| node.key_range.as_ref().is_some_and(|key| key.contains(&before.len()));
        let keys = trail.iter().filter(|node| node.key_range.is_some() && !is_key(node));
        Some(Self {
            keys: keys.map(|node| node.key.clone()).collect(),
            is_value: !trail.last().is_some_and(is_key),
        })
    }
}

#[derive(Clone, Copy)]
enum Format {
    Yaml,
    Toml,
    Json,
}

impl Format {
    fn of_file(path: &str) -> Option<Self> {
        let known = [("yml", Self::Yaml), ("yaml", Self::Yaml), ("toml", Self::Toml), ("json", Self::Json)];
        known
            .into_iter()
            .find(|(extension, _)| paths::has_extension(path, extension))
            .map(|(_, format)| format)
    }

    fn parse(self, text: &str, span: Span) -> Option<Data> {
        match self {
            Self::Yaml => yaml::parse(text, span, Code::Config, &mut 0).ok(),
            Self::Toml => toml::parse(text, span, Code::Config, &mut Report::default()).ok(),
            Self::Json => json::parse(text, span, Code::Config, &mut Report::default()).ok(),
        }
    }

    /// The tree of `before[start..]`, which stops where a word begins.
    ///
    /// The readers take only whole documents. So this ends the text in each way that could make it one,
    /// and the reader says which is right: `0` is the word, as a key or else as a value, in quotes or not,
    /// and then come the closing brackets.
    fn cut(self, before: &str, start: usize) -> Option<Tree> {
        let as_key = if let Self::Toml = self { " = 0" } else { ": 0" };
        let line = &before[before.trim_end_matches(|c| c != '\n').len()..];
        // A bracket may be only text: in a line above, or as the `{{` of a placeholder in a string.
        let outside_placeholder = line.rsplit_once("{{").map_or(line, |(outside, _)| outside);
        let mut all_closers =
            vec![closers(&before[start..]), closers(line), closers(outside_placeholder), String::new()];
        all_closers.dedup();
        for closers in &all_closers {
            for (tail, word) in
                [as_key, ""].into_iter().flat_map(|tail| ["0", "0\"", "0'", "\"0\""].map(|word| (tail, word)))
            {
                let text = [before, word, tail, closers].concat();
                let span =
                    Span { file: 0, start: u32::try_from(start).ok()?, end: u32::try_from(text.len()).ok()? };
                if let Some(data) = self.parse(&text, span) {
                    return Some(Tree::new(None, &data, &text));
                }
            }
        }
        None
    }
}

/// The brackets that would close those that `text` leaves open.
fn closers(text: &str) -> String {
    let mut open = Vec::new();
    for mark in text.chars() {
        match mark {
            '[' => open.push(']'),
            '{' => open.push('}'),
            _ if open.last() == Some(&mark) => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}
