//! Makes rustc's errors about the user's Rust names show the prompt's place, once for each mistake.
//!
//! Each such name stands on a line of its own, with the place in a comment. The macro gives that code to rustc as a
//! file, so an error quotes the line. A prompt's code may use one name several times: to size the text and to write it,
//! in each edition, and for overrides. rustc shows two errors as one if they have the same span. So a repeated name
//! is written once, as an argument of a `macro_rules!` macro whose body is the code. So is a repeated call.

use std::collections::HashMap;

use prompt_core::program::own::Site;

use super::Generator;
use super::writer::Writer as _;
use crate::reply::ReplyType;

/// Generated code holds none of these characters, since literals escape them.
const PLACE: char = '\u{1}';
const NAME: char = '\u{2}';
const BLOCK: char = '\u{3}';

/// `code` on a line of its own, with a comment that has the place of `site`.
pub(super) fn placed(code: &str, site: &Site) -> String {
    if site.place.is_empty() {
        return code.replace(NAME, "");
    }
    // A line break would end the comment, and rustc refuses a bidirectional control in one.
    let is_plain = |c: &char| *c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    let place: String = site.place.chars().filter(is_plain).collect();
    let written: String = site.written.chars().filter(is_plain).take(60).collect();
    format!("\n{code} {PLACE}// {place}: {written}\n")
}

/// Marks a member's name, or a path, inside the code that is given to [`placed`].
pub(super) fn checked(name: &str) -> String {
    format!("{NAME}{name}{NAME}")
}

/// Marks a block in braces, whose errors are to be shown once however often it is written. It can name no local from outside.
pub(super) fn shared(block: String, site: &Site) -> String {
    if site.place.is_empty() { block } else { format!("{BLOCK}{block}{BLOCK}") }
}

/// `code` with each piece that is between two `mark`s written once, if it is repeated. `name` must be unique in its module.
fn written_once(code: &str, mark: char, name: &str) -> String {
    // Odd pieces are marked. A path means the same anywhere and a block holds its place, but a member's name depends on its place.
    let pieces: Vec<&str> = code.split(mark).collect();
    let comment = |at: usize| {
        let rest = pieces[at + 1..].iter().find_map(|piece| piece.split_once(PLACE));
        rest.filter(|_| mark == NAME).and_then(|(_, comment)| comment.lines().next()).unwrap_or_default()
    };
    let key = |at: usize| (pieces[at], if pieces[at].contains("::") { "" } else { comment(at) });
    let mut counts: HashMap<(&str, &str), usize> = HashMap::new();
    (1..pieces.len()).step_by(2).for_each(|at| *counts.entry(key(at)).or_default() += 1);

    let stem = if mark == NAME { "name" } else { "block" };
    let (mut body, mut parameters, mut arguments) = (String::new(), String::new(), String::new());
    let mut numbers: HashMap<(&str, &str), usize> = HashMap::new();
    for (at, piece) in pieces.iter().enumerate() {
        if at % 2 == 0 || counts[&key(at)] == 1 {
            body += piece;
            continue;
        }
        let next = numbers.len();
        let number = *numbers.entry(key(at)).or_insert(next);
        if number == next {
            // A `tt` of one token takes the span of each place where it is used. A tuple's position can be nothing else.
            let kind = match piece.starts_with(|c: char| c.is_ascii_digit() || c == '{') {
                true => "tt",
                false if piece.contains("::") => "path",
                false => "ident",
            };
            parameters += &format!("${stem}{number}:{kind}, ");
            arguments.line(format_args!("{piece}, {}", comment(at)));
        }
        body += &format!("${stem}{number}");
    }
    if numbers.is_empty() {
        return body;
    }
    let name = format!("__{stem}s_of_{name}");
    format!("macro_rules! {name} {{ ({parameters}) => {{ {body} }} }}\n{name}! {{\n{arguments}}}\n")
}

impl Generator<'_> {
    /// Adds the items that `write` writes to `out`. If they have places, they go into a file of their own, whose name
    /// depends only on their code. rustc then checks them again only if they have changed.
    pub(super) fn part(&self, out: &mut String, name: &str, write: impl FnOnce(&mut String)) {
        let start = out.len();
        write(out);
        if out[start..].contains(PLACE) {
            let code = out.split_off(start);
            let shortened = || written_once(&written_once(&code, BLOCK, name), NAME, name).replace(PLACE, "");
            match self.file.filter(|_| self.has_places).and_then(|file| file(name, &shortened())) {
                Some(path) => out.line(format_args!("::core::include!({path:?});")),
                None => out.extend(code.split([PLACE, NAME, BLOCK])),
            }
        }
    }

    pub(super) fn reply_type(&self, ty: &ReplyType) -> ReplyType {
        if let ReplyType::Own(path) = ty { ReplyType::Own(self.placed_type(path)) } else { ty.clone() }
    }

    /// The Rust type of a variable. It goes by an alias, so that a mistake in its path is reported once for the set.
    pub(super) fn own_type(&self, path: &str) -> String {
        // `&'a dyn T` has another default lifetime than a reference to an alias of `dyn T`.
        if path.contains("dyn ") || !self.set.type_places.contains_key(path) {
            return self.placed_type(path);
        }
        format!("__Type{:x}{}", super::stable_hash(path), if path.contains("'a") { "<'a>" } else { "" })
    }

    pub(super) fn aliases(&self, out: &mut String) {
        let mut paths: Vec<&String> = self.set.type_places.keys().collect();
        paths.sort_unstable();
        for path in paths {
            let (alias, ty) = (self.own_type(path), self.placed_type(path));
            if alias != ty {
                out.line(format_args!("#[allow(dead_code)] type {alias} = {ty};"));
            }
        }
    }

    /// A Rust type that a declaration names. A reply's may be inside a list or an `Option`.
    fn placed_type(&self, path: &str) -> String {
        let wrapped = path.trim_start_matches("__p::Vec<").trim_start_matches("__p::Option<");
        let named =
            [path, wrapped.trim_end_matches('>')].into_iter().find_map(|path| self.set.type_places.get(path));
        placed(
            path,
            &Site {
                written: "the declared type".to_owned(),
                place: named.cloned().unwrap_or_default(),
                ..Site::default()
            },
        )
    }
}
