//! YAML with positions, and with bounds on depth and aliases.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle, StrInput};
use prompt_core::limits;

use super::{Data, Entry, Kind, mask, without_duplicates};
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::source::Span;

/// Parses the part of `source` that `span` covers. `aliased` counts the file's nodes from aliases.
pub(crate) fn parse(source: &str, span: Span, code: Code, aliased: &mut usize) -> Result<Data, Vec<Problem>> {
    let (text, before) = (&source[span.range()], *aliased);
    let mut builder = Builder::new(text, None, span, code, aliased);
    let mut parsed = builder.document();
    if let Some(masked) = builder.met_forbidden.then(|| mask::masked(text)).flatten() {
        *aliased = before;
        parsed = Builder::new(text, Some(&masked), span, code, aliased).document();
    }
    match parsed {
        Ok((data, duplicates)) if duplicates.is_empty() => Ok(data),
        Ok((_, duplicates)) => Err(duplicates),
        Err(problem) => Err(vec![super::pasted::cause(*problem, source, span)]),
    }
}

type Parsed<T> = Result<T, Box<Problem>>;

struct Builder<'t> {
    events: Parser<'t, StrInput<'t>>,
    /// As it is written.
    text: &'t str,
    is_masked: bool,
    /// Whether the parser stopped at a character that a mask would hide.
    met_forbidden: bool,
    span: Span,
    code: Code,
    /// The parser counts characters. This is the last such count, and its offset in bytes.
    cursor: (usize, usize),
    anchors: HashMap<usize, (Data, Size)>,
    aliased: &'t mut usize,
    anchored: usize,
    /// Where the event before this one ends, and where this one does.
    ends: [usize; 2],
    /// Whether this is inside frontmatter's `variables` or `reply`.
    is_in_types: bool,
    problems: Vec<Problem>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    depth: usize,
}

impl Size {
    /// Long text counts as many nodes, since aliases copy it.
    fn of(data: &Data) -> Self {
        const BYTES_PER_NODE: usize = 2048;
        let text = data.text().map_or(0, str::len)
            + data.entries().iter().map(|entry| entry.key.len()).sum::<usize>();
        let children = data.items().iter().chain(data.entries().iter().map(|entry| &entry.value));
        children.map(Self::of).fold(Self { nodes: 1 + text / BYTES_PER_NODE, depth: 0 }, |all, child| Self {
            nodes: all.nodes + child.nodes,
            depth: all.depth.max(child.depth + 1),
        })
    }
}

impl<'t> Builder<'t> {
    fn new(text: &'t str, masked: Option<&'t str>, span: Span, code: Code, aliased: &'t mut usize) -> Self {
        let mut options = Options::default();
        options.bom_inside_document_as_content = true;
        Self {
            events: Parser::new_from_str_with_options(masked.unwrap_or(text), options),
            text,
            is_masked: masked.is_some(),
            met_forbidden: false,
            span,
            code,
            cursor: (0, 0),
            anchors: HashMap::new(),
            aliased,
            anchored: 0,
            ends: [0; 2],
            is_in_types: false,
            problems: Vec::new(),
        }
    }

    fn offset(&mut self, marker: Marker) -> usize {
        let (chars, bytes) = self.cursor;
        let bytes = if marker.index() >= chars {
            let ahead = self.text[bytes..].char_indices().nth(marker.index() - chars);
            let Some((ahead, _)) = ahead else { return self.span.end as usize };
            bytes + ahead
        } else {
            self.text[..bytes].char_indices().nth_back(chars - marker.index() - 1).map_or(0, |(at, _)| at)
        };
        self.cursor = (marker.index(), bytes);
        self.span.start as usize + bytes
    }

    fn next(&mut self) -> Parsed<(Event<'t>, Span)> {
        let error = match self.events.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offset(span.start);
                let end = self.offset(span.end).max(start);
                self.ends = [self.ends[1], end];
                return Ok((event, self.span.at(start..end)));
            }
            Some(Err(error)) => error,
            None => return Ok((Event::stream_end(), self.span)),
        };
        let last = (self.span.end as usize).saturating_sub(1).max(self.span.start as usize);
        let at = self.offset(*error.marker()).min(last);
        let span = self.span.at(at..at + 1);
        self.met_forbidden = matches!(error.kind(), ErrorKind::UnexpectedCharacter { .. });
        let help = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return Err(Problem::too_deep(span, "YAML").into()),
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabAtBlockScalarStart
            | ErrorKind::TabInIndentation
            | ErrorKind::TabInPlainScalar => "indent YAML with spaces, not tabs",
            _ if self
                .text
                .get(at - self.span.start as usize..)
                .is_some_and(|rest| rest.starts_with("&[")) =>
            {
                "write a list type without `&`; the field borrows it anyway"
            }
            _ => "check the indentation, and put quotes round a value that holds `: `, `]?` or `{{`",
        };
        Err(Problem::new(self.code, span, format!("invalid YAML: {}", error.info()), help).into())
    }

    /// The document, and the keys that it has twice.
    fn document(&mut self) -> Parsed<(Data, Vec<Problem>)> {
        let mut found: Option<Data> = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. }, _) => {}
                (event, span) => match (self.node(event, span, 0)?, &found) {
                    (data, _) if data.is_null() => {}
                    (data, None) => found = Some(data),
                    _ => {
                        let help = "keep one document in each file";
                        return Err(Problem::new(self.code, span, "a second YAML document", help).into());
                    }
                },
            }
        }
        Ok((found.unwrap_or(Data::empty_map(self.span)), std::mem::take(&mut self.problems)))
    }

    fn node(&mut self, event: Event<'t>, mut span: Span, depth: usize) -> Parsed<Data> {
        let (kind, anchor) = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } if depth >= limits::NESTING => {
                return Err(Problem::too_deep(span, "YAML").into());
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let bare =
                    matches!(style, ScalarStyle::Plain { .. }) && tag.is_none_or(|tag| tag.suffix() != "str");
                let text = match style {
                    ScalarStyle::Plain { implicit: true, .. } if anchor_id > 0 && self.is_in_types => {
                        self.anchor_as_text()
                    }
                    ScalarStyle::Plain { implicit: true, .. } => String::new(),
                    _ if self.is_masked => mask::unmasked(&value),
                    _ => value.into_owned(),
                };
                (Kind::Scalar(text, bare), anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                (Kind::List(self.children(&mut span, depth)?), anchor_id)
            }
            Event::MappingStart { anchor_id: anchor, .. } => {
                let children = self.children(&mut span, depth)?;
                (self.map(children)?, anchor)
            }
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            _ => {
                return Err(Problem::new(
                    self.code,
                    span,
                    "invalid YAML: it ends too soon",
                    "complete the value",
                )
                .into());
            }
        };
        let data = Data { span, kind };
        if anchor > 0 {
            let size = Size::of(&data);
            // What is too large to be aliased need not be kept; nested anchors would multiply it.
            self.anchored += size.nodes.min(limits::EXPANDED_NODES);
            if size.nodes <= limits::EXPANDED_NODES && self.anchored <= limits::EXPANDED_NODES * 100 {
                self.anchors.insert(anchor, (data.clone(), size));
            }
        }
        Ok(data)
    }

    /// To YAML, `&u32` is an anchor on nothing. Where a type belongs, it is meant as that type.
    fn anchor_as_text(&self) -> String {
        let rest = self.text.get(self.ends[0].saturating_sub(self.span.start as usize)..).unwrap_or_default();
        let anchor = rest.find('&').map_or("", |at| &rest[at..]);
        anchor.split(|c: char| c.is_whitespace() || ",]}".contains(c)).next().unwrap_or_default().to_owned()
    }

    fn children(&mut self, span: &mut Span, depth: usize) -> Parsed<Vec<Data>> {
        let mut children: Vec<Data> = Vec::new();
        loop {
            if depth == 0 && self.code == Code::Frontmatter {
                self.is_in_types =
                    matches!(children.last().and_then(Data::text), Some("variables" | "reply"));
            }
            match self.next()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, end) => {
                    *span = span.to(end);
                    return Ok(children);
                }
                (event, at) => children.push(self.node(event, at, depth + 1)?),
            }
        }
    }

    fn map(&mut self, children: Vec<Data>) -> Parsed<Kind> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match key.kind {
                Kind::Scalar(name, true) if name == "<<" => {
                    merged.extend(value.items().iter().chain([&value]).flat_map(Data::entries).cloned());
                }
                Kind::Scalar(name, _) => entries.push(Entry { key: name, key_span: key.span, value }),
                _ => {
                    let help = "put quotes round a value that starts with `{{` or `[`";
                    return Err(
                        Problem::new(self.code, key.span, "invalid YAML: a key must be text", help).into()
                    );
                }
            }
        }
        if !merged.is_empty() {
            let mut taken: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
            entries.extend(merged.into_iter().filter(|entry| taken.insert(entry.key.clone())));
        }
        Ok(without_duplicates(entries, self.code, &mut self.problems))
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Parsed<Data> {
        match self.anchors.get(&anchor) {
            Some((_, size)) if depth + size.depth > limits::NESTING => {
                Err(Problem::too_deep(span, "YAML").into())
            }
            Some((data, size)) if *self.aliased + size.nodes <= limits::EXPANDED_NODES => {
                *self.aliased += size.nodes;
                Ok(data.clone())
            }
            _ => {
                let message = format!("YAML aliases expand to more than {} nodes", limits::EXPANDED_NODES);
                Err(Problem::new(
                    Code::Limit,
                    span,
                    message,
                    "use fewer aliases, and none inside its own anchor",
                )
                .into())
            }
        }
    }
}
