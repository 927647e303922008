//! The parser beside serde_json on the same type, and how its cost grows with the reply.

use std::hint::black_box;
use std::time::Instant;

use prompt_runtime::reply::Stop;

mod prompts {
    prompt_runtime::prompts!("benches/templates/reply");
}

use prompts::{Review, replies};

const ROUNDS: usize = 101;

/// A clean reply of about `bytes`, spaced as models write it.
fn reply(bytes: usize) -> String {
    let words = [
        "the",
        "handle",
        "is",
        "never",
        "closed",
        "when",
        "`read`",
        "fails,",
        "so",
        "a",
        "\\\"retry\\\"",
        "leaks",
        "it",
        "again",
        "and",
        "again",
    ];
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

fn serde(text: &str) -> replies::Review {
    serde_json::from_str(text).unwrap()
}

fn parse(text: &str) -> replies::Review {
    Review::parse(text).unwrap()
}

fn stream(text: &str) -> replies::Review {
    let mut parser = Review::parser();
    for chunk in text.as_bytes().chunks(20) {
        parser.push(chunk);
        black_box(parser.partial());
    }
    parser.finish(Stop::Finished).unwrap()
}

type Read = fn(&str) -> replies::Review;

/// The median of the first's time over the second's, when they take turns.
fn ratio(runs: [(Read, &str); 2]) -> f64 {
    let time = |(read, text): (Read, &str)| {
        let start = Instant::now();
        (0..5).for_each(|_| drop(black_box(read(black_box(text)))));
        start.elapsed().as_secs_f64()
    };
    let mut ratios: Vec<f64> = (0..ROUNDS).map(|_| time(runs[0]) / time(runs[1])).collect();
    ratios.sort_by(f64::total_cmp);
    ratios[ROUNDS / 2]
}

fn peak(read: Read, text: &str) -> f64 {
    allocation_counter::measure(|| drop(read(text))).bytes_max as f64
}

fn main() {
    for (name, read, text) in
        [("10 KB, whole", parse as Read, reply(10_000)), ("50 KB, in 20-byte chunks", stream, reply(50_000))]
    {
        assert_eq!(read(&text), serde(&text));
        println!("{name}: {:.2} of serde_json's time", ratio([(read, &text), (serde, &text)]));
    }
    for (name, write) in
        [("a clean reply", reply as fn(usize) -> String), ("prose with stray brackets", prose)]
    {
        let (small, large) = (write(50_000), write(500_000));
        for (way, read) in [("whole", parse as Read), ("in chunks", stream)] {
            let (time, memory) =
                (ratio([(read, &large), (read, &small)]), peak(read, &large) / peak(read, &small));
            println!("{name}, {way}, from 50 to 500 KB: ×{time:.1} time, ×{memory:.1} memory");
        }
    }
}
