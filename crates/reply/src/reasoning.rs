//! Finds where a text reply starts, after any reasoning that the model wrote first.

use prompt_core::message::{BARE_REASONING, REASONING_TAGS};

/// A prompt may ask for its whole answer in one of these. So they hold reasoning only if a reply follows.
const MAY_BE_THE_ANSWER: [&str; 3] = ["<analysis>", "<reasoning>", "<reflection>"];

/// Reads a reply's start as it arrives, and looks at each byte once.
#[derive(Default)]
pub(crate) struct Lead {
    /// Where the last reasoning ended.
    after_reasoning: usize,
    /// Where the search goes on.
    at: usize,
    /// The tag that ends the open reasoning.
    closing_tag: Option<&'static str>,
    start: Option<usize>,
}

impl Lead {
    /// Where the reply starts in `text`, which is all that has arrived. `None` if that cannot be told yet.
    pub fn start(&mut self, text: &str) -> Option<usize> {
        while self.start.is_none() {
            if let Some(tag) = self.closing_tag {
                let Some(found) = text[self.at..].find(tag) else {
                    // The next chunk may finish the tag.
                    let earliest = self.at.max(text.len().saturating_sub(tag.len()));
                    self.at =
                        (earliest..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len());
                    return None;
                };
                self.at += found + tag.len();
                (self.after_reasoning, self.closing_tag) = (self.at, None);
            }
            let rest = text[self.at..].trim_start();
            self.at = text.len() - rest.len();
            match REASONING_TAGS.iter().find(|(open, _)| rest.starts_with(open)) {
                Some((_, close)) => self.closing_tag = Some(close),
                None if REASONING_TAGS.iter().any(|(open, _)| open.starts_with(rest)) => return None,
                None if self.after_reasoning == 0 => self.start = Some(0),
                None => self.start = Some(text.len() - without_gap(&text[self.after_reasoning..]).len()),
            }
        }
        self.start
    }
}

/// The reply in the whole of `text`, without any reasoning before it.
pub fn reply_in(text: &str) -> &str {
    let mut lead = Lead::default();
    match lead.start(text) {
        Some(0) => after_unopened_reasoning(text).unwrap_or(text),
        Some(start) => &text[start..],
        None if lead.after_reasoning == 0 && lead.closing_tag.is_none() => text,
        None if MAY_BE_THE_ANSWER.iter().any(|tag| text.trim_start().starts_with(tag)) => text,
        None if lead.closing_tag.is_some() => "",
        None => without_gap(&text[lead.after_reasoning..]),
    }
}

/// Some servers put `<think>` in the prompt, and some strip gpt-oss's markers. Only the end of the reasoning is left.
fn after_unopened_reasoning(text: &str) -> Option<&str> {
    let (open, close) = BARE_REASONING;
    let bare = text.strip_prefix(open).and_then(|rest| rest.split_once(close));
    let think = || {
        let is_mention = |before: &str| before.contains("<think>") || before.ends_with('`');
        text.split_once("</think>").filter(|(before, _)| !is_mention(before))
    };
    bare.or_else(think).map(|(_, reply)| without_gap(reply))
}

/// Drops the whitespace after reasoning. A reply that starts on a new line keeps its indent.
fn without_gap(text: &str) -> &str {
    let gap = text.len() - text.trim_start().len();
    &text[text[..gap].rfind('\n').map_or(gap, |at| at + 1)..]
}

#[cfg(test)]
mod tests {
    use crate::{Parser, Stop};

    #[test]
    fn reasoning_at_the_start_is_no_part_of_a_text_reply() {
        for (text, reply, is_streamed_alike) in [
            ("<think>Lisbon? No.</think>Porto", "Porto", true),
            (" <think>é</think>\n<thinking>b</thinking>\n\n    x = 1\n", "    x = 1\n", true),
            ("◁think▷é◁/think▷ Porto", "Porto", true),
            ("    x = 1\n", "    x = 1\n", true),
            ("Use <think> and </think>.", "Use <think> and </think>.", true),
            ("<thin>a", "<thin>a", true),
            ("<think>never ends", "", true),
            ("<analysis>All is well.</analysis>", "<analysis>All is well.</analysis>", false),
            ("<", "<", false),
            ("Lisbon? No.</think>Porto", "Porto", false),
            ("End with `</think>`.", "End with `</think>`.", true),
            ("Lisbon? No.\n</think>\n\nPorto", "Porto", false),
            ("analysisLisbon? No.assistantfinalPorto", "Porto", false),
        ] {
            let mut parser = Parser::text();
            text.bytes().for_each(|byte| parser.push([byte]));
            assert_eq!(parser.partial() == reply, is_streamed_alike, "{text}");
            assert_eq!(parser.finish(Stop::Finished).unwrap(), reply);
        }
    }
}
