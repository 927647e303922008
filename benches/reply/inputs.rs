//! The replies, and the ways to read them.

use std::hint::black_box;

use prompt_runtime::reply::Stop;

pub mod prompts {
    prompt_runtime::prompts!("templates/reply");
}

use prompts::{Review, replies};

/// A clean reply of about `bytes`, spaced as models write it.
pub fn reply(bytes: usize) -> String {
    let words: Vec<&str> =
        r#"the handle is never closed when `read` fails, so a \"retry\" leaks it again and again"#.split(' ').collect();
    let (mut findings, mut length): (Vec<String>, usize) = (Vec::new(), 0);
    while length < bytes {
        let n = findings.len();
        let (note, severity) = (words[..4 + n * 7 % 12].join(" "), ["low", "high"][n % 2]);
        findings.push(format!(
            r#"{{"file": "src/part_{n}.rs", "line": {}, "severity": "{severity}", "note": "{note}"}}"#,
            n * 37 % 2000
        ));
        length += findings[n].len() + 2;
    }
    format!(
        r#"{{"summary": "Several handles leak.", "verdict": "reject", "findings": [{}]}}"#,
        findings.join(", ")
    )
}

fn prose(bytes: usize) -> String {
    let line = "See [1] and {this}, or x[0] {{ y [ z ) [a, b { \"c\" ] } :-] [[2]] <b> {1: `d` and so on.\n";
    line.repeat(bytes / line.len()) + "\n" + &reply(100)
}

pub fn parse(text: &str) -> replies::Review {
    Review::parse(text).unwrap()
}

pub fn stream(text: &str) -> replies::Review {
    let mut parser = Review::parser();
    for chunk in text.as_bytes().chunks(20) {
        parser.push(chunk);
        black_box(parser.partial());
    }
    parser.finish(Stop::Finished).unwrap()
}

pub type Read = fn(&str) -> replies::Review;

/// Prints `growth(read, small, large)` for each kind of reply and each way to read it.
pub fn print_growth(measure: &str, growth: impl Fn(Read, &str, &str) -> f64) {
    for (name, write) in
        [("a clean reply", reply as fn(usize) -> String), ("prose with stray brackets", prose)]
    {
        let (small, large) = (write(50_000), write(500_000));
        for (way, read) in [("whole", parse as Read), ("in chunks", stream)] {
            println!("{name}, {way}, from 50 to 500 KB: ×{:.1} {measure}", growth(read, &small, &large));
        }
    }
}
