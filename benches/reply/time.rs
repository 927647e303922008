//! The parser beside serde_json on the same type, and how its cost grows with the reply.

mod inputs;

use std::hint::black_box;
use std::time::Instant;

use inputs::prompts::replies;
use inputs::{Read, parse, reply, stream};

const ROUNDS: usize = 101;

fn serde(text: &str) -> replies::Review {
    serde_json::from_str(text).unwrap()
}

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

fn main() {
    for (name, read, text) in
        [("10 KB, whole", parse as Read, reply(10_000)), ("50 KB, in 20-byte chunks", stream, reply(50_000))]
    {
        assert_eq!(read(&text), serde(&text));
        println!("{name}: {:.2} of serde_json's time", ratio([(read, &text), (serde, &text)]));
    }
    inputs::print_growth("time", |read, small, large| ratio([(read, large), (read, small)]));
}
