//! Which part of a reply is the answer.
//!
//! A candidate that fits the schema is an answer, unless it stands in a sentence. One that does not fit,
//! but looks like a try at an answer, is a rival, and so is one in a sentence that differs from the answer.
//! A rival may be what the model meant, so the reply is refused. All else is prose.

use prompt_schema::{Id, Kind, ROOT, Schema, WRAPPER_KEY, folded};

use crate::Stop;
use crate::compiled::Compiled;
use crate::echo;
use crate::error::{Error, ErrorKind, Repair, RepairKind, excerpt};
use crate::fit::{Attempt, Fitted, Fitter, Path, expected};
use crate::position::{Lead, ends_line, is_marked_up};
use crate::prose::{goes_on, is_disowned, is_wrapper_key, peeled};
use crate::scan::tape::{Node, TokenKind, Tokens};
use crate::scan::{Candidate, Ending, Scanner};

pub(crate) struct Answer<'s> {
    pub value: Fitted<'s>,
    pub repairs: Vec<Repair>,
}

struct Chooser<'s, 't> {
    compiled: &'s Compiled,
    fitter: Fitter<'s>,
    source: &'t str,
    stop: Stop,
    /// Why the last object that stood apart with a key of ours was no answer. It is told if there is no other.
    near_miss: Option<Error>,
}

pub(crate) fn choose<'s>(
    compiled: &'s Compiled,
    source: &str,
    scanner: &Scanner,
    stop: Stop,
) -> Result<Answer<'s>, Error> {
    let mut chooser =
        Chooser { compiled, fitter: Fitter::new(compiled, source.len()), source, stop, near_miss: None };
    let answer = chooser.choose(scanner);
    if chooser.fitter.gave_up {
        return Err(Error::new(
            ErrorKind::TooLarge,
            "the answer is nested too deeply, or has too many readings to try",
        ));
    }
    answer
}

/// Whether the root, or one of its alternatives, passes `test`.
pub(crate) fn root_is(schema: &Schema, test: impl Fn(&Kind) -> bool) -> bool {
    let root = schema.present(ROOT);
    let arms: &[Id] = if let Kind::Union(union) = &schema[root].kind { &union.arms } else { &[root] };
    arms.iter().any(|arm| test(&schema[schema.present(*arm)].kind))
}

impl<'s> Chooser<'s, '_> {
    fn choose(&mut self, scanner: &Scanner) -> Result<Answer<'s>, Error> {
        let rest = &self.source
            [if scanner.reasoning.is_some() { self.source.len() } else { scanner.after_reasoning }..];
        // What looks like a bracket or a tag may be inside a string that is the whole reply.
        if let Some(answer) =
            [self.source.trim(), peeled(rest)].into_iter().find_map(|text| self.quoted(text))
        {
            return answer;
        }
        if let Some(answer) = self.escaped(peeled(rest)) {
            return answer;
        }
        let tokens = Tokens { tape: &scanner.tape, source: self.source };
        let (format, mut after_echo) = (std::cell::OnceCell::new(), 0);
        let mut is_in_place = false;
        let mut found: Option<Answer<'s>> = None;
        let mut last_answer: Option<&Candidate> = None;
        for (at, candidate) in scanner.candidates.iter().enumerate() {
            let Some(node) = tokens.get(candidate.root()) else { continue };
            if matches!(candidate.ending, Ending::Broken(_)) {
                let format = format.get_or_init(|| self.compiled.schema.format());
                let length = echo::copy_of(format, &self.source[candidate.start()..]);
                after_echo = length.map_or(after_echo, |length| candidate.start() + length);
            }
            if candidate.start() < after_echo {
                continue;
            }
            let next = scanner.candidates.get(at + 1).map_or(self.source.len(), |next| next.start());
            let after = &self.source[candidate.end()..next];
            // After numbers that were only in a sentence, `[5]` may be the real answer, and no citation.
            let may_correct = |last: &Candidate| {
                let has_words =
                    tokens.get(last.root() + 1).is_some_and(|item| item.kind() == TokenKind::Word);
                !last.is_set_apart() && self.takes_list() && (has_words || node.children().next().is_none())
            };
            if !last_answer.is_some_and(may_correct) && is_notation(candidate, node, after) {
                continue;
            }
            let Some(answer) = self.candidate(candidate, node, after)? else { continue };
            if found.as_ref().is_some_and(|first| !first.value.is_same(&answer.value)) {
                return Err(Error::new(ErrorKind::Ambiguous, "there are two different answers; give one"));
            }
            is_in_place = is_in_place || self.is_in_place(candidate, rest);
            found.get_or_insert(answer);
            last_answer = Some(candidate);
        }
        if found.is_some() && !is_in_place {
            return Err(Error::new(
                ErrorKind::NoAnswer,
                "this JSON is only mentioned in a sentence or a quote; give the answer on a line of its own",
            ));
        }
        if last_answer.is_some_and(|last| is_disowned(None, &self.source[last.end()..])) {
            return Err(disowned());
        }
        found.map(Ok).or_else(|| self.bare(rest)).unwrap_or_else(|| Err(self.no_answer(scanner)))
    }

    /// Whether it stands where an answer does. `rest` is the reply after its reasoning.
    fn is_in_place(&self, candidate: &Candidate, rest: &str) -> bool {
        let starts_well = match candidate.lead {
            Lead::Line | Lead::Tag | Lead::QuotedFence => true,
            // Beside the model's own words, a quote holds someone else's.
            Lead::Quote => {
                rest.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('>'))
            }
            Lead::Sentence => false,
        };
        let after = &self.source[candidate.end()..];
        starts_well && ends_line(after) && !is_marked_up(&self.source[..candidate.start()], after)
    }

    /// The answer, if `text` is one object that was written as if it stood inside a string.
    fn escaped(&mut self, text: &str) -> Option<Result<Answer<'s>, Error>> {
        let is_escaped = text.find('"').is_some_and(|at| text[..at].ends_with('\\'));
        if !(text.starts_with('{') && text.ends_with('}') && is_escaped) {
            return None;
        }
        let plain = text.replace("\\\"", "\"");
        if let Some((tape, _)) = crate::scan::read_whole(&plain)
            && (Tokens { tape: &tape, source: &plain })
                .get(0)
                .is_some_and(|node| echo::is_echo(self.compiled, node))
        {
            return Some(Err(echoed()));
        }
        self.quoted(&format!("\"{text}\""))
    }

    fn no_answer(&mut self, scanner: &Scanner) -> Error {
        if scanner.reasoning.is_some() || self.stop == Stop::CutOff {
            return Error::new(ErrorKind::Incomplete, "the reply stops before it gives a whole answer");
        }
        if let Some(error) = self.near_miss.take() {
            return error;
        }
        let place = if scanner.after_reasoning > 0 { " after the reasoning" } else { "" };
        Error::new(
            ErrorKind::NoAnswer,
            format!("there is no answer{place}; expected {} in JSON", expected(self.fitter.schema, ROOT)),
        )
    }

    /// `None` for prose. `after` is the text up to the next candidate.
    fn candidate(
        &mut self,
        candidate: &Candidate,
        node: Node<'_>,
        after: &str,
    ) -> Result<Option<Answer<'s>>, Error> {
        let is_whole = candidate.ending == Ending::Closed
            || (candidate.ending == Ending::LacksBrackets && self.stop == Stop::Finished);
        if is_whole && echo::is_echo(self.compiled, node) {
            self.near_miss = Some(echoed());
            return Ok(None);
        }
        if !is_whole {
            return if self.is_begun(candidate, node) { Err(self.unfinished(candidate)) } else { Ok(None) };
        }
        let is_alone = self.source[..candidate.start()].trim_end().is_empty()
            && self.source[candidate.end()..].trim_start().is_empty();
        let mut attempt = self.fitter.attempt(|fitter| answer(fitter, node, 0));
        if attempt.value.is_none() && !is_alone && (!self.is_like_answer(candidate, node) || is_sketch(node))
        {
            if candidate.is_set_apart()
                && !is_sketch(node)
                && node.entries().any(|(key, _)| self.is_known(key))
            {
                self.near_miss = Some(Error::invalid(attempt.problems));
            }
            return Ok(None);
        }
        if goes_on(after) {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!(
                    "the answer ends, and then goes on with {}; check its brackets and quotes",
                    excerpt(after)
                ),
            ));
        }
        if is_disowned(Some(&self.source[..candidate.start()]).filter(|_| candidate.lead == Lead::Tag), after)
        {
            return Err(disowned());
        }
        let others = [
            (!is_alone, RepairKind::Surroundings),
            (candidate.ending != Ending::Closed, RepairKind::MissingBrackets),
        ];
        let kinds = others
            .into_iter()
            .filter_map(|(applies, kind)| applies.then_some(kind))
            .chain(candidate.repairs.kinds());
        attempt.repairs.splice(0..0, kinds.map(|kind| Repair { path: String::new(), kind }));
        settled(attempt).map(Some)
    }

    fn unfinished(&self, candidate: &Candidate) -> Error {
        let Ending::Broken(wanted) = candidate.ending else {
            return Error::new(ErrorKind::Incomplete, "the answer stops before its end");
        };
        let line = self.source[..candidate.end()].matches('\n').count() + 1;
        Error::new(
            ErrorKind::Invalid,
            format!(
                "the JSON is broken in line {line}, at {}; expected {}",
                excerpt(&self.source[candidate.end()..]),
                wanted.as_str()
            ),
        )
    }

    fn is_known(&self, key: Node<'_>) -> bool {
        key.text() == WRAPPER_KEY || self.compiled.keys.contains(&folded(key.text()))
    }

    fn takes_list(&self) -> bool {
        root_is(self.fitter.schema, |kind| matches!(kind, Kind::List(_) | Kind::Any))
    }

    /// Whether what is broken or cut short had begun as JSON. What follows it may then be its inner parts.
    fn is_begun(&self, candidate: &Candidate, node: Node<'_>) -> bool {
        let has_key =
            |object: Node<'_>| object.entries().any(|(key, _)| key.is_string() || self.is_known(key));
        let starts_with_string = node.children().next().is_some_and(Node::is_string);
        let starts_like_ours = node.children().next().is_some_and(|key| {
            key.is_string() && (self.is_known(key) || candidate.ending == Ending::CutShort)
        });
        let is_list = node.kind() == TokenKind::List;
        let is_cut = candidate.is_set_apart() && candidate.ending == Ending::CutShort;
        let has_numbers = node.children().filter(|item| item.text().parse::<f64>().is_ok()).nth(1).is_some();
        is_cut
            || node.descendants().any(has_key)
            || (!is_list && starts_like_ours)
            || (is_list && self.takes_list() && (starts_with_string || has_numbers))
    }

    fn is_like_answer(&self, candidate: &Candidate, node: Node<'_>) -> bool {
        let has_our_keys = |object: Node<'_>| {
            2 * object.entries().filter(|(key, _)| self.is_known(*key)).count() > object.entries().count()
        };
        let takes_any_keys =
            !root_is(self.fitter.schema, |kind| matches!(kind, Kind::Struct(_) | Kind::List(_)));
        match node.kind() {
            TokenKind::Object if takes_any_keys && node.entries().any(|(key, _)| key.is_string()) => true,
            TokenKind::List if self.takes_list() && self.compiled.keys.is_empty() => {
                node.children().next().is_some_and(|first| {
                    first.kind() != TokenKind::Word
                        || (candidate.is_set_apart() && first.text().parse::<f64>().is_ok())
                })
            }
            _ => node.descendants().any(has_our_keys),
        }
    }

    /// The answer, if `text` is one string in double quotes.
    fn quoted(&mut self, text: &str) -> Option<Result<Answer<'s>, Error>> {
        if !text.starts_with('"') || !text.ends_with('"') {
            return None;
        }
        let (tape, repairs) = crate::scan::read_whole(text)
            .filter(|(_, repairs)| repairs.kinds().all(|kind| kind != RepairKind::InnerQuote))?;
        let tokens = Tokens { tape: &tape, source: text };
        let node = tokens.get(0)?;
        let mut attempt = self.fitter.attempt(|fitter| answer(fitter, node, 0));
        attempt.repairs.extend(
            repairs.kinds().chain(self.surroundings(text)).map(|kind| Repair { path: String::new(), kind }),
        );
        Some(settled(attempt))
    }

    fn surroundings(&self, answer: &str) -> Option<RepairKind> {
        (answer.len() < self.source.trim().len()).then_some(RepairKind::Surroundings)
    }

    /// The answer, if it is a number, a literal or a choice with no brackets. It must be all of `rest`,
    /// or of its only fence or `<answer>`: in a sentence, "not" may stand before it.
    fn bare(&mut self, rest: &str) -> Option<Result<Answer<'s>, Error>> {
        let between = |open: &str, close: &str| {
            let range = rest.find(open)?..rest.rfind(close)? + close.len();
            (rest.get(range.clone())?.matches(close).count() == 1 + usize::from(open == close))
                .then_some(range)
        };
        let range =
            between("```", "```").or_else(|| between("<answer>", "</answer>")).unwrap_or(0..rest.len());
        let before = Some(&rest[..range.start]).filter(|before| !before.trim_end().ends_with(':'));
        if is_disowned(before, &rest[range.end..]) {
            return None;
        }
        let text = peeled(&rest[range]);
        if let Some(answer) = self.quoted(text) {
            return Some(answer);
        }
        let word = text.trim_matches(['*', '`', '\'', '“', '”']);
        let word = word
            .strip_suffix('.')
            .filter(|word| !word.ends_with('.'))
            .unwrap_or(word)
            .trim_matches(['*', '`']);
        let mut tape = crate::scan::tape::Tape::default();
        tape.push(TokenKind::Word, 0, word.len());
        let tokens = Tokens { tape: &tape, source: word };
        let node = tokens.get(0).filter(|_| self.stop != Stop::CutOff && word.len() <= 1024)?;
        let mut attempt = self.fitter.attempt(|fitter| answer(fitter, node, 0));
        attempt.repairs.extend(self.surroundings(word).map(|kind| Repair { path: String::new(), kind }));
        let takes_scalar = root_is(self.fitter.schema, |kind| {
            !matches!(kind, Kind::Struct(_) | Kind::List(_) | Kind::Map(_))
        });
        (attempt.value.is_some() || (takes_scalar && !word.is_empty())).then(|| settled(attempt))
    }
}

fn echoed() -> Error {
    Error::new(
        ErrorKind::NoAnswer,
        "this only repeats the format; give real values in place of the names of types",
    )
}

fn disowned() -> Error {
    Error::new(
        ErrorKind::Ambiguous,
        "the text round this JSON says that it may not be the answer; give the answer alone",
    )
}

fn settled(attempt: Attempt<'_>) -> Result<Answer<'_>, Error> {
    attempt
        .value
        .map(|value| Answer { value, repairs: attempt.repairs })
        .ok_or(Error::invalid(attempt.problems))
}

/// Whether it is a citation, a check box, a link or a placeholder, such as `[1]`, `[ ]` or `{}`.
fn is_notation(candidate: &Candidate, node: Node<'_>, after: &str) -> bool {
    let mut parts = node.children();
    let is_slight =
        parts.next().is_none_or(|first| first.kind() == TokenKind::Word) && parts.next().is_none();
    is_slight && !(candidate.is_set_apart() && ends_line(after))
}

/// Whether every value is a placeholder, as in `{"verdict": ..., "summary": "<text>"}`.
fn is_sketch(node: Node<'_>) -> bool {
    let is_placeholder =
        |text: &str| matches!(text, "..." | "…") || (text.starts_with('<') && text.ends_with('>'));
    let mut values = node
        .descendants()
        .flat_map(|inner| inner.entries())
        .map(|(_, value)| value)
        .filter(|value| !value.is_container())
        .peekable();
    values.peek().is_some() && values.all(|value| is_placeholder(value.text()))
}

/// `node` as the root, or else what it wraps. `wrappers` have been taken off so far.
fn answer<'s>(fitter: &mut Fitter<'s>, node: Node<'_>, wrappers: usize) -> Option<Fitted<'s>> {
    let schema = fitter.schema;
    let asked_for = node.only(WRAPPER_KEY).filter(|_| wrappers == 0);
    let node = asked_for.unwrap_or(node);
    // Any text would do as a list of one text, a refusal too.
    let is_json = node.is_container() || node.text().trim_start().starts_with(['{', '[']);
    if !is_json && !crate::fit::is_null(node) && matches!(schema[schema.present(ROOT)].kind, Kind::List(_)) {
        return fitter.mismatch(node, ROOT, &Path::Root);
    }
    if asked_for.is_some() {
        return fitter.fit(node, ROOT, &Path::Root);
    }
    let direct = fitter.attempt(|fitter| fitter.fit(node, ROOT, &Path::Root));
    if node.kind() == TokenKind::List
        && let Some(keyed) = without_key(fitter, node)
    {
        return match (&direct.value, &keyed.value) {
            (Some(_), Some(_)) => {
                fitter.fail(&Path::Root, "this list has two readings; send the whole object")
            }
            (Some(_), None) => fitter.keep(direct),
            (None, _) => fitter.keep(keyed),
        };
    }
    match wrapped(schema, node).filter(|_| direct.value.is_none() && wrappers < 3) {
        Some(inner) => {
            fitter.repair(&Path::Root, RepairKind::Unwrapped);
            let attempt = fitter.attempt(|fitter| answer(fitter, inner, wrappers + 1));
            fitter.keep(if attempt.value.is_some() || inner.kind() == TokenKind::Object {
                attempt
            } else {
                direct
            })
        }
        None => fitter.keep(direct),
    }
}

/// The list `node` as the only field of the root.
fn without_key<'s>(fitter: &mut Fitter<'s>, node: Node<'_>) -> Option<Attempt<'s>> {
    let schema = fitter.schema;
    let Kind::Struct(shape) = &schema[ROOT].kind else { return None };
    let [field] = &shape.fields[..] else { return None };
    let is_list = matches!(schema[schema.present(field.shape)].kind, Kind::List(_));
    (is_list && shape.extra.is_none() && schema[ROOT].rules.is_empty()).then(|| {
        fitter.attempt(|fitter| {
            fitter.repair(&Path::Root, RepairKind::Converted);
            Some(Fitted::Struct(
                shape,
                [fitter.fit(node, field.shape, &Path::Key(&Path::Root, &field.key))?].into(),
            ))
        })
    })
}

/// The only value of the object `node`, or its only container, if none of its keys is the root's own.
fn wrapped<'t>(schema: &Schema, node: Node<'t>) -> Option<Node<'t>> {
    let is_plain = !root_is(schema, |kind| matches!(kind, Kind::Struct(_) | Kind::List(_)));
    let is_barred = |key: Node<'_>| {
        !is_wrapper_key(key.text(), schema[ROOT].title.as_deref(), is_plain)
            || root_is(
                schema,
                |kind| matches!(kind, Kind::Struct(shape) if shape.position(key.text()).is_some()),
            )
    };
    let is_single = node.entries().nth(1).is_none();
    let mut inner = node.entries().filter(|(_, value)| is_single || value.is_container());
    let (_, value) = inner.next().filter(|_| inner.next().is_none())?;
    // Beside other keys, a list may be any part of an item, so only an object is taken for the whole.
    let is_whole = is_single
        || (value.kind() == TokenKind::Object && root_is(schema, |kind| matches!(kind, Kind::Struct(_))));
    (is_whole && !node.entries().any(|(key, _)| is_barred(key))).then_some(value)
}
