//! A CSV file as a header and rows of cells, each with its place.

use crate::diagnostics::{Code, Problem};
use crate::source::Span;

/// Spreadsheets write `;` where the comma is the decimal mark, and tabs as "Unicode text".
const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows of titles may stand above the header.
const MOST_TITLES: usize = 20;

pub(super) struct Cell {
    pub text: String,
    pub span: Span,
}

pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<Cell>,
}

pub(super) struct Table {
    /// The first row above the header that has any text.
    pub title: Option<Span>,
    pub header: Row,
    /// No row is blank.
    pub rows: Vec<Row>,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Text in memory, with any number of cells to a row, cannot fail to be read.
    reader.into_records().map_while(Result::ok)
}

/// The header is the first row for whose cells `is_header` holds.
pub(super) fn parse(
    text: &str,
    file: Span,
    is_header: impl Fn(&[&str]) -> bool,
) -> Result<Table, Box<Problem>> {
    let header_under = |delimiter: u8| {
        let (at, header) = records(text, delimiter)
            .take(MOST_TITLES)
            .enumerate()
            .find(|(_, record)| is_header(&record.iter().collect::<Vec<&str>>()))?;
        Some((at, std::cmp::Reverse(header.len()), delimiter))
    };
    let Some((titles, _, delimiter)) = DELIMITERS.into_iter().filter_map(header_under).min() else {
        let help = "start the file with a row of names, such as `text,expect.label`";
        return Err(Box::new(Problem::new(
            Code::Example,
            file.at(0..0),
            "this file has no `expect` column, and none that is named after a field of the reply",
            help,
        )));
    };
    let mut rows = records(text, delimiter)
        .map(|record| placed(&record, text, file))
        .collect::<Result<Vec<Row>, _>>()?;
    let mut below = rows.split_off(titles);
    let header = below.remove(0);
    let mut cells = below.iter().flat_map(|row| &row.cells);
    if let Some(cell) = cells.find(|cell| {
        delimiter != b',' && delimiter != b';' && may_be_rows(cell, text, delimiter, header.cells.len())
    }) {
        return Err(Box::new(Problem::new(
            Code::Example,
            cell.span.at(cell.span.range().start..cell.span.range().start + 1),
            "this file can be read in two ways: this quote may be text, or may make one cell of the rows after it",
            "if it is text, put its cell in quotes and write it twice; otherwise save the file as CSV or JSON Lines",
        )));
    }
    below.retain(|row| row.cells.iter().any(|cell| !cell.text.trim().is_empty()));
    let title = rows
        .iter()
        .flat_map(|row| &row.cells)
        .find(|cell| !cell.text.trim().is_empty() && !cell.text.starts_with("sep="));
    Ok(Table { title: title.map(|cell| cell.span), header, rows: below })
}

/// Whether `cell` has several lines, of which the first would be a whole row if quotes were text.
/// They are text in most files that have tabs, though a spreadsheet quotes such files as it does CSV.
fn may_be_rows(cell: &Cell, text: &str, delimiter: u8, width: usize) -> bool {
    let is_whole_row = |at: usize| {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        text[start..].lines().next().unwrap_or_default().split(char::from(delimiter)).count() >= width
    };
    cell.text.contains('\n') && width > 1 && is_whole_row(cell.span.range().start)
}

/// Finds each cell in `text`. The `csv` crate reads on past a stray or unclosed quote, and so would lose
/// quotes, or take the rest of the file as one cell. Such a cell is not found as it was read, and is refused.
fn placed(record: &csv::StringRecord, text: &str, file: Span) -> Result<Row, Box<Problem>> {
    let (start, line) =
        record.position().map_or((0, 1), |position| (position.byte() as usize, position.line()));
    let rest = |at: usize| text.get(at..).unwrap_or_default();
    let blank_lines = rest(start).bytes().take_while(|byte| *byte == b'\n').count();
    let (mut at, mut cells) = (start + blank_lines, Vec::new());
    for cell in record {
        let written = if rest(at).starts_with('"') {
            format!("\"{}\"", cell.replace('"', "\"\""))
        } else {
            cell.to_owned()
        };
        if !rest(at).starts_with(&written) {
            let help = "put the whole cell in quotes, and write each quote inside it twice";
            return Err(Box::new(Problem::new(
                Code::Example,
                file.at(at..at + 1),
                "this quote does not end at the end of its cell",
                help,
            )));
        }
        cells.push(Cell { text: cell.to_owned(), span: file.at(at..at + written.len()) });
        at += written.len() + 1;
    }
    Ok(Row { line: line + blank_lines as u64, cells })
}
