//! A conversation of 500 turns, fitted anew at each turn: how long the cached prefix lasts, and what fitting costs.

use std::hint::black_box;
use std::time::{Duration, Instant};

use prompt_core::tokens::Tokenizer;
use prompt_runtime::reply::Counter;
use prompt_runtime::{Message, Role};

const TURNS: usize = 500;
const ROUNDS: usize = 11;

/// The manual's words, as questions of 10 to 80 words and answers of 30 to 300.
fn conversation() -> Vec<Message> {
    let mut words = include_str!("../../docs/syntax.md").split_whitespace().cycle();
    let mut state: u64 = 7;
    let mut message = |role: Role, least: u64, most: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let count = least + (state >> 33) % (most - least);
        Message::new(role, words.by_ref().take(count as usize).collect::<Vec<&str>>().join(" "))
    };
    (0..TURNS).flat_map(|_| [message(Role::User, 10, 80), message(Role::Assistant, 30, 300)]).collect()
}

fn count(text: &str) -> usize {
    Tokenizer::new("o200k_base").map_or(0, |tokenizer| tokenizer.count(text))
}

#[derive(Default)]
struct Run {
    time: Duration,
    trimmed: usize,
    extended: usize,
    tokens: usize,
}

/// Each turn makes a new request of the whole history, which is the most work that a user can ask for.
fn fit_each_turn(messages: &[Message], budget: u32) -> Run {
    let (counter, mut run, mut before) = (Counter::new(count), Run::default(), Vec::new());
    for turn in 0..TURNS {
        let mut request = chat::Chat { question: &messages[2 * turn].content }
            .request()
            .history(&messages[..2 * turn])
            .counter(&counter)
            .max_input_tokens(budget);
        let start = Instant::now();
        let dropped = request.fit().unwrap();
        run.time += start.elapsed();
        if !dropped.is_empty() {
            run.trimmed += 1;
            run.extended += usize::from(request.messages().starts_with(&before));
            run.tokens += request.input_tokens().unwrap();
        }
        before = request.messages().to_vec();
    }
    run
}

mod chat {
    prompt_runtime::prompts!("budget");
}

fn main() {
    let messages = conversation();
    let tokenise = || messages.iter().map(|message| count(black_box(&message.content))).sum::<usize>();
    println!("{TURNS} turns, {} tokens", tokenise());
    for budget in [8_000, 16_000, 32_000, 128_000] {
        let ratio = |_| {
            let start = Instant::now();
            black_box(tokenise());
            let once = start.elapsed();
            fit_each_turn(&messages, budget).time.div_duration_f64(once)
        };
        let mut ratios: Vec<f64> = (0..ROUNDS).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let Run { trimmed, extended, tokens, .. } = fit_each_turn(&messages, budget);
        println!(
            "budget {budget}: {trimmed} trimmed, {:.1}% begin with the request before, {:.1}% of the budget used, {:.2} of tokenising once",
            100.0 * extended as f64 / trimmed as f64,
            100.0 * tokens as f64 / (trimmed as f64 * f64::from(budget)),
            ratios[ROUNDS / 2]
        );
    }
}
