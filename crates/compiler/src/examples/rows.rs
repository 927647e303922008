//! `_examples/<id>.csv`, `.jsonl` and `.json`. Each row is laid out as an example, and is then read as one.

use std::collections::HashSet;

use prompt_core::names;
use prompt_core::program::types::{Field, Type};

use super::checks::Text;
use super::csv::{self, Cell};
use super::values::plain_type;
use super::{Subject, Written};
use crate::diagnostics::{Code, Report};
use crate::formats::{Data, Entry, Kind, Reader, json};
use crate::loader::Loader;
use crate::source::{Span, paths};

/// A file with more bad rows than this has one cause, which the first errors show.
const MOST_BAD_ROWS: usize = 20;

/// What a column, or a key in a line, stands for.
#[derive(Clone, PartialEq)]
enum Column<'s> {
    Variable(&'s Field),
    /// `expect`, with the path after it.
    Expect(Vec<String>),
    /// The same, for a column that is only named after a field of the reply.
    ReplyField(Vec<String>),
    /// One of a case's other keys, such as `judge`.
    Key(&'static str),
    Name,
    Ignored,
}

impl<'s> Column<'s> {
    fn named(written: &str, subject: &Subject<'s>) -> Self {
        let (head, path) =
            written.trim().split_once('.').map_or((written.trim(), None), |(head, path)| (head, Some(path)));
        let name = names::normalize(head);
        let is_named =
            |field: &&Field| path.is_none() && (field.name == name || field.name.eq_ignore_ascii_case(head));
        let is_key = |key: &&str| {
            path.is_none() && (key.eq_ignore_ascii_case(&name) || key.eq_ignore_ascii_case(head))
        };
        let keys = ["expect_calls", "judge", "history"];
        if let Some(field) = subject.variables.iter().find(is_named) {
            Self::Variable(field)
        } else if head.eq_ignore_ascii_case("expect") {
            Self::Expect(subject.path_in_reply(path.iter().flat_map(|path| path.split('.'))).0)
        } else if is_key(&"case") {
            Self::Name
        } else if let Some(key) = keys.into_iter().find(is_key) {
            Self::Key(key)
        } else {
            let (path, is_field) = subject.path_in_reply(written.trim().split('.'));
            // These are common words, so a field of the reply comes first.
            let of_run = ["forbid_calls", "tools", "max_rounds"].into_iter().find(is_key).map(Self::Key);
            let of_judge = || subject.judges_variable(None, &name).map(Self::Variable);
            if is_field { Self::ReplyField(path) } else { of_run.or_else(of_judge).unwrap_or(Self::Ignored) }
        }
    }

    fn is_check(&self) -> bool {
        matches!(
            self,
            Self::Expect(_)
                | Self::ReplyField(_)
                | Self::Key("expect_calls" | "forbid_calls" | "tools" | "judge")
        )
    }
}

/// One value of a row, with the place of its column's name.
struct Given<'s> {
    column: Column<'s>,
    name_span: Span,
    value: Data,
}

struct Rows<'r, 's> {
    reader: Reader<'r>,
    subject: &'r Subject<'s>,
    path: &'r str,
    /// Checks a row against its prompt.
    check: &'r mut dyn FnMut(&mut Report, Written),
    bad_rows: usize,
    ignored: HashSet<String>,
    /// Whether the file has an `expect` column. Only without one does a field's name stand for its expectation.
    has_expect: bool,
}

fn is_table(path: &str) -> bool {
    ["csv", "tsv"].iter().any(|extension| paths::has_extension(path, extension))
}

/// Whether `path` is a file of rows.
pub(crate) fn has_rows(path: &str) -> bool {
    is_table(path)
        || ["jsonl", "ndjson", "json"].iter().any(|extension| paths::has_extension(path, extension))
}

/// Gives each row of `file` to `check`.
pub(crate) fn read(
    loader: &mut Loader<'_>,
    file: Span,
    subject: &Subject<'_>,
    check: &mut dyn FnMut(&mut Report, Written),
) {
    let (text, path) = (loader.sources.whole(file), loader.sources.path(file));
    let reader = Reader { report: &mut loader.report, code: Code::Example };
    let mut rows =
        Rows { reader, subject, path, check, bad_rows: 0, ignored: HashSet::new(), has_expect: false };
    if is_table(path) { rows.csv(&text, file) } else { rows.json(&text, file) }
}

impl<'s> Rows<'_, 's> {
    fn column(&mut self, name: &str, span: Span) -> Column<'s> {
        let column = match Column::named(name, self.subject) {
            Column::ReplyField(_) if self.has_expect => Column::Ignored,
            Column::ReplyField(path) => Column::Expect(path),
            other => other,
        };
        if column == Column::Ignored && self.ignored.insert(name.to_owned()) {
            let known =
                self.subject.variables.iter().map(|field| field.name.as_str()).chain(["expect", "case"]);
            let message = format!("`{name}` is neither a variable nor an expectation, so it is ignored");
            // A misspelt `expect.field` would lose a check.
            let is_misspelt = name
                .split_once('.')
                .is_some_and(|(head, _)| names::closest_within(head, ["expect"], 2).is_some());
            let code = if is_misspelt { Code::Example } else { Code::IgnoredColumn };
            self.reader.report.raise(code, span, message, names::hint(name, known));
        }
        column
    }

    fn is_expect(&self, name: &str) -> bool {
        matches!(Column::named(name, self.subject), Column::Expect(_))
    }

    /// Reads one list of objects, or one object on each line.
    fn json(&mut self, text: &str, file: Span) {
        let objects =
            if text.trim_start().starts_with('[') { self.list(text, file) } else { self.lines(text, file) };
        self.has_expect =
            objects.iter().flat_map(|(_, data)| data.entries()).any(|entry| self.is_expect(&entry.key));
        for (place, data) in objects {
            self.row(&place, data.span, |rows| {
                let Kind::Map(entries) = data.kind else {
                    let help = "write it like `{\"text\": \"Hi\", \"expect\": \"Hello\"}`";
                    rows.reader.raise(data.span, "this is not a JSON object", help);
                    return None;
                };
                let given = |Entry { key, key_span, value }| Given {
                    column: rows.column(&key, key_span),
                    name_span: key_span,
                    value,
                };
                Some(entries.into_iter().map(given).collect())
            });
        }
    }

    /// Each item with its position, since a whole list may stand on one line.
    fn list(&mut self, text: &str, file: Span) -> Vec<(String, Data)> {
        let Ok(Data { kind: Kind::List(items), .. }) =
            json::parse(text, file, Code::Example, self.reader.report)
        else {
            return Vec::new();
        };
        (1..).map(|number| format!("#{number}")).zip(items).collect()
    }

    fn lines(&mut self, text: &str, file: Span) -> Vec<(String, Data)> {
        let (mut objects, mut start) = (Vec::new(), 0);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let span = file.at(start..start + line.trim_end().len());
            start += line.len();
            if !line.trim().is_empty() && self.bad_rows < MOST_BAD_ROWS {
                match json::parse_within(text, span, Code::Example, self.reader.report) {
                    Ok(data) => objects.push((format!(":{number}"), Data { span, ..data })),
                    Err(_) => self.bad_rows += 1,
                }
            }
        }
        objects
    }

    fn csv(&mut self, text: &str, file: Span) {
        // A title above the header may well be the name of a field, but it stands alone.
        let is_header = |names: &[&str]| {
            let is_title = names.iter().filter(|name| !name.trim().is_empty()).count() == 1;
            let mut columns = names.iter().map(|name| Column::named(name, self.subject));
            columns.any(|column| column.is_check() && !(is_title && matches!(column, Column::ReplyField(_))))
        };
        let table = match csv::parse(text, file, is_header) {
            Ok(table) => table,
            Err(problem) => return self.reader.report.add(*problem),
        };
        self.has_expect = table.header.cells.iter().any(|name| self.is_expect(&name.text));
        if let Some(title) = table.title {
            self.reader.report.raise(
                Code::IgnoredColumn,
                title,
                "this stands above the header, so it is ignored",
                "remove it",
            );
        }
        let header = &table.header.cells;
        let Some(columns) = self.columns(header) else { return };
        // Where the header has a space after each comma, so do the rows.
        let is_padded = header.len() > 1 && header[1..].iter().all(|name| name.text.starts_with(' '));
        for row in &table.rows {
            self.row(&format!(":{}", row.line), row.cells[0].span, |rows| {
                // Some programs leave out a row's last cells where they are empty. A file that was cut looks the same.
                let may_be_cut =
                    !text.ends_with('\n') && table.rows.last().is_some_and(|last| last.line == row.line);
                let is_needed =
                    |at: &usize| columns[*at].is_check() || (may_be_cut && columns[*at] != Column::Ignored);
                if let Some(at) = (row.cells.len()..columns.len()).find(is_needed) {
                    let message = format!(
                        "this row ends before its `{}`, so it may have been cut short",
                        header[at].text.trim()
                    );
                    rows.reader.raise(
                        row.cells[0].span,
                        message,
                        "give it a cell for each column, even an empty one",
                    );
                    return None;
                }
                let is_unnamed =
                    |at: &usize| header.get(*at).is_none_or(|name| *at > 0 && name.text.trim().is_empty());
                if let Some(at) =
                    (0..row.cells.len()).filter(is_unnamed).find(|at| !row.cells[*at].text.trim().is_empty())
                {
                    rows.reader.raise(
                        row.cells[at].span,
                        "this cell is under no column's name",
                        "if the cell before it holds a comma, put that whole cell in quotes",
                    );
                    return None;
                }
                if let Some(cell) = row.cells.iter().find(|cell| is_padded && cell.text.starts_with(" \"")) {
                    rows.reader.raise(
                        cell.span,
                        "after a space, these quotes would be a part of the text",
                        "remove the space before them",
                    );
                    return None;
                }
                if row.cells.iter().map(|cell| &cell.text).eq(header.iter().map(|name| &name.text)) {
                    rows.reader.raise(row.cells[0].span, "this row repeats the header", "remove it");
                    return None;
                }
                let cells = columns.iter().zip(header).zip(&row.cells);
                let given = cells.filter_map(|((column, name), cell)| {
                    Some(Given {
                        column: column.clone(),
                        name_span: name.span,
                        value: rows.cell(column, cell, is_padded)?,
                    })
                });
                Some(given.collect())
            });
        }
    }

    /// `None` if the header is wrong, since every row would then be wrong too.
    fn columns(&mut self, header: &[Cell]) -> Option<Vec<Column<'s>>> {
        let (start, mut columns) = (self.reader.report.checkpoint(), Vec::new());
        for name in header {
            let column = if name.text.trim().is_empty() {
                Column::Ignored
            } else {
                self.column(name.text.trim(), name.span)
            };
            if column != Column::Ignored && columns.contains(&column) {
                self.reader.raise(
                    name.span,
                    format!("two columns are called `{}`", name.text.trim()),
                    "remove or rename one of them",
                );
            }
            columns.push(column);
        }
        let is_needed = |field: &&Field| !plain_type(&field.ty).is_optional() && field.default.is_none();
        for field in self
            .subject
            .variables
            .iter()
            .filter(is_needed)
            .filter(|field| !columns.contains(&Column::Variable(field)))
        {
            self.reader.raise(
                header[0].span,
                format!("there is no column for the variable `{}`", field.name),
                "add one, or give the variable a default",
            );
        }
        self.reader.report.error_since(start).is_none().then_some(columns)
    }

    /// A cell has no type of its own, so its column says how to read it. `None` leaves the value out.
    fn cell(&mut self, column: &Column<'_>, cell: &Cell, is_padded: bool) -> Option<Data> {
        let trimmed = cell.text.trim();
        let text = |text: &str| Some(Data { span: cell.span, kind: Kind::Scalar(text.to_owned(), false) });
        let is_text = match column {
            Column::Ignored => return None,
            Column::Variable(field) => {
                let ty = plain_type(&field.ty);
                let is_text =
                    matches!(ty.required(), Type::Str | Type::Untrusted | Type::String | Type::Display);
                match (trimmed.is_empty(), ty.is_optional() || field.default.is_some()) {
                    (true, true) => return None,
                    // Where the template tests the text, these words make the test false.
                    _ if field.is_tested_text && ["0", "false", "FALSE", "null"].contains(&trimmed) => true,
                    _ if is_text => {
                        return text(if is_padded { trimmed } else { &cell.text });
                    }
                    _ => is_text,
                }
            }
            _ if trimmed.is_empty() => return None,
            Column::Name => return text(trimmed),
            Column::Expect(path) | Column::ReplyField(path) => {
                let is_matcher = trimmed
                    .strip_prefix('{')
                    .is_some_and(|rest| rest.trim_start_matches([' ', '"']).starts_with('$'));
                match self.subject.text_at(path).filter(|_| !is_matcher) {
                    Some(Text::Optional) if trimmed == "null" => true,
                    Some(_) => return text(trimmed),
                    None => false,
                }
            }
            Column::Key(_) => false,
        };
        if is_text || !trimmed.starts_with(['{', '[']) {
            return Some(Data {
                span: cell.span,
                kind: Kind::Scalar(trimmed.to_owned(), !trimmed.is_empty()),
            });
        }
        let Ok(mut data) = json::parse(trimmed, cell.span, Code::Example, &mut Report::default()) else {
            self.reader.raise(
                cell.span,
                "this cell is not valid JSON",
                "write a list or an object as JSON, with double quotes round its texts",
            );
            return None;
        };
        place_all(&mut data, cell.span);
        Some(data)
    }

    /// Lays out what `read` gives as an example, and checks it. `place` follows the file's name in the row's own.
    fn row(&mut self, place: &str, span: Span, read: impl FnOnce(&mut Self) -> Option<Vec<Given<'s>>>) {
        if self.bad_rows >= MOST_BAD_ROWS {
            return;
        }
        let start = self.reader.report.checkpoint();
        if let Some(all) = read(self).filter(|_| self.reader.report.error_since(start).is_none()) {
            let mut entry = Entry {
                key: format!("{}{place}", paths::split(self.path).1),
                key_span: span,
                value: Data::empty_map(span),
            };
            if !all.iter().any(|given| given.column.is_check()) {
                self.reader.raise(
                    span,
                    "this row does not say what to expect",
                    "fill in its `expect`, or remove the row",
                );
            }
            let judge = all.iter().find(|given| given.column == Column::Key("judge"));
            let judge = judge.and_then(|given| given.value.text()).unwrap_or_default().to_owned();
            let is_unused = |name: &str| {
                self.subject.judges_variable(None, name).is_some()
                    && self.subject.judges_variable(Some(&judge), name).is_none()
            };
            for Given { column, name_span, value } in all {
                let path: Vec<&str> = match &column {
                    Column::Variable(field) if is_unused(&field.name) => continue,
                    Column::Variable(field) => vec!["vars", &field.name],
                    Column::Expect(path) | Column::ReplyField(path) => {
                        ["expect"].into_iter().chain(path.iter().map(String::as_str)).collect()
                    }
                    Column::Key(key) => vec![key],
                    Column::Name => {
                        entry.key = value.text().map_or(entry.key, str::to_owned);
                        continue;
                    }
                    Column::Ignored => continue,
                };
                // A wrong value is the row's fault, and a wrong field is the header's.
                let key_span = if path[0] == "vars" { value.span } else { name_span };
                if path.len() > prompt_core::limits::NESTING
                    || !insert(&mut entry.value, &path, key_span, value)
                {
                    self.reader.raise(
                        span,
                        format!("this row gives `{}` twice", path.join(".")),
                        "keep one of the two",
                    );
                }
            }
            let written = super::written(&mut self.reader, entry, self.path, self.subject);
            (self.check)(self.reader.report, written);
        }
        self.bad_rows += usize::from(self.reader.report.error_since(start).is_some());
    }
}

/// Puts `value` at `path` in `map`. It gives `false` if something is there already.
fn insert(map: &mut Data, path: &[&str], key_span: Span, value: Data) -> bool {
    let (Kind::Map(entries), [key, rest @ ..]) = (&mut map.kind, path) else { return false };
    match entries.iter_mut().find(|entry| entry.key == *key) {
        Some(entry) => insert(&mut entry.value, rest, key_span, value),
        None if rest.is_empty() => {
            entries.push(Entry { key: (*key).to_owned(), key_span, value });
            true
        }
        None => {
            entries.push(Entry { key: (*key).to_owned(), key_span, value: Data::empty_map(value.span) });
            insert(map, path, key_span, value)
        }
    }
}

/// A cell's quotes are doubled in the file, so nothing inside it has a place of its own.
fn place_all(data: &mut Data, span: Span) {
    data.span = span;
    match &mut data.kind {
        Kind::Scalar(..) => {}
        Kind::List(items) => items.iter_mut().for_each(|item| place_all(item, span)),
        Kind::Map(entries) => {
            for entry in entries {
                entry.key_span = span;
                place_all(&mut entry.value, span);
            }
        }
    }
}
