//! Takes whitespace from around tags, by the set's mode and by trim markers.

use super::Node;
use super::blocks::Tag;
use super::scan::{Marker, Piece};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Whitespace {
    /// A line of nothing but block tags and comments vanishes.
    #[default]
    Lines,
    /// Jinja's default.
    Keep,
    /// Jinja with `trim_blocks` and `lstrip_blocks`.
    Trim,
}

const BLANK: [char; 2] = [' ', '\t'];

/// How many bytes go from the front and the back of each piece's text.
type Cuts = Vec<(usize, usize)>;

pub(super) fn apply(source: &str, pieces: &mut [Piece], mode: Whitespace) {
    if !pieces
        .iter()
        .any(|piece| piece.is_block || piece.before == Marker::Trim || piece.after == Marker::Trim)
    {
        return;
    }
    let texts: Vec<&str> = pieces.iter().map(|piece| &source[piece.text.range()]).collect();
    let mut cuts: Cuts = vec![(0, 0); pieces.len()];
    match mode {
        Whitespace::Lines => drop_tag_lines(pieces, &texts, &mut cuts),
        Whitespace::Trim => trim_blocks(pieces, &texts, &mut cuts),
        Whitespace::Keep => {}
    }
    drop_partial_lines(pieces, &texts, &mut cuts);
    for (index, text) in texts.iter().enumerate() {
        let (mut front, mut back) = cuts[index];
        if index > 0 && pieces[index - 1].after == Marker::Trim {
            front = text.len() - text.trim_start().len();
        }
        if pieces[index].before == Marker::Trim {
            back = text.len() - text.trim_end().len();
        }
        let span = &mut pieces[index].text;
        span.start += front as u32;
        span.end = (span.end - back as u32).max(span.start);
    }
}

/// The width of the indentation that `text` ends with, if nothing else is on its last line.
fn indentation(text: &str, is_first: bool) -> Option<usize> {
    let rest = text.trim_end_matches(BLANK);
    (rest.ends_with('\n') || (is_first && rest.is_empty())).then_some(text.len() - rest.len())
}

fn drop_tag_lines(pieces: &[Piece], texts: &[&str], cuts: &mut Cuts) {
    let vanishes = |piece: &Piece| {
        piece.is_block
            && !matches!(piece.tag, Tag::Leaf(Node::Include(_) | Node::Print(_)) | Tag::EndCall)
            && piece.before != Marker::Keep
            && piece.after != Marker::Keep
    };
    let mut line: Option<(usize, usize)> = None;
    for (index, text) in texts.iter().enumerate() {
        let rest = text.trim_start_matches(BLANK);
        let ends_line = rest.starts_with('\n') || (rest.is_empty() && index + 1 == texts.len());
        if let Some((first, indent)) = line.filter(|_| ends_line) {
            cuts[first].1 = indent;
            for between in first + 1..index {
                cuts[between].0 = texts[between].len();
            }
            cuts[index].0 = text.len() - rest.len() + usize::from(!rest.is_empty());
        }
        line = match line {
            _ if !vanishes(&pieces[index]) => None,
            Some(_) if rest.is_empty() => line,
            _ => indentation(text, index == 0).map(|indent| (index, indent)),
        };
    }
}

fn is_partial(piece: &Piece) -> bool {
    matches!(&piece.tag, Tag::Leaf(Node::Include(include)) if include.is_partial)
}

/// In every mode, a Handlebars partial alone on a line replaces that line, and takes its indentation.
fn drop_partial_lines(pieces: &mut [Piece], texts: &[&str], cuts: &mut Cuts) {
    for (index, piece) in pieces.iter_mut().enumerate().filter(|(_, piece)| is_partial(piece)) {
        let after = texts[index + 1];
        let rest = after.trim_start_matches(BLANK);
        let ends_line = rest.starts_with('\n') || (rest.is_empty() && index + 2 == texts.len());
        let Some(indent) = indentation(texts[index], index == 0).filter(|_| ends_line) else { continue };
        cuts[index].1 = indent;
        cuts[index + 1].0 = after.len() - rest.len() + usize::from(!rest.is_empty());
        if let Tag::Leaf(Node::Include(include)) = &mut piece.tag
            && indent > 0
            && piece.before != Marker::Trim
        {
            let end = piece.text.end as usize;
            include.indent = Some(piece.text.at(end - indent..end));
        }
    }
}

fn trim_blocks(pieces: &[Piece], texts: &[&str], cuts: &mut Cuts) {
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_block && !is_partial(piece))
    {
        if piece.before == Marker::None {
            cuts[index].1 = indentation(texts[index], index == 0).unwrap_or(0);
        }
        // Jinja leaves the newline after `raw`, which is already part of the raw text.
        if piece.after == Marker::None && !matches!(piece.tag, Tag::Raw) && texts[index + 1].starts_with('\n')
        {
            cuts[index + 1].0 = 1;
        }
    }
}
