//! A conversation of 500 turns, fitted anew at each turn: how long the cached prefix lasts, and what fitting costs.

use std::hint::black_box;
use std::time::{Duration, Instant};

use prompt_core::tokens::Tokenizer;
use prompt_runtime::reply::{Conversation, Counter, Post};
use prompt_runtime::{Api, Message, Role};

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

/// Takes one turn as a program with its own HTTP client would, and gives what was sent last.
fn take_turn(conversation: &mut Conversation, counter: &Counter, [question, answer]: [&Message; 2]) -> Post {
    conversation.push(question.clone());
    let mut request = chat::Agent.request().counter(counter).conversation(conversation);
    while let Some(summary) = request.summary(Api::OpenAi).unwrap() {
        black_box(summary.request.body(Api::OpenAi).unwrap());
        let message = summary.into_message(&answer.content);
        request.push(message.clone());
        conversation.push(message);
    }
    conversation.push(answer.clone());
    request.post(Api::OpenAi).unwrap()
}

/// The time of a turn once a summarised conversation has `length` messages, and the share of requests that begin with
/// the one before. Neither a summary's request nor the one after it does.
fn summarised(messages: &[Message], length: usize) -> (Duration, f64) {
    let (mut conversation, counter) = (Conversation::default(), Counter::new(count));
    let mut turns = messages.chunks(2).map(|pair| [&pair[0], &pair[1]]).cycle();
    while conversation.messages().len() < length {
        take_turn(&mut conversation, &counter, turns.next().unwrap());
    }
    let (mut time, mut extended, mut before) = (Duration::ZERO, 0, Vec::new());
    let earlier = conversation.messages().len();
    for turn in turns.take(TURNS) {
        let start = Instant::now();
        let post = take_turn(&mut conversation, &counter, turn);
        time += start.elapsed();
        extended += usize::from(post.request.messages().starts_with(&before));
        before = post.request.messages().to_vec();
    }
    let summaries = conversation.messages().len() - earlier - 2 * TURNS;
    (time / TURNS as u32, extended as f64 / (TURNS + summaries) as f64)
}

mod chat {
    prompt_runtime::prompts!("budget");
}

fn main() {
    let messages = conversation();
    let tokenise = || messages.iter().map(|message| count(black_box(&message.content))).sum::<usize>();
    println!("{TURNS} turns, {} tokens", tokenise());
    let [(short, _), (long, extended)] = [1_000, 10_000].map(|length| {
        let mut runs = [(); 5].map(|()| summarised(&messages, length));
        runs.sort_by_key(|(time, _)| *time);
        runs[2]
    });
    println!(
        "a summarised turn: {short:?} at 1,000 messages, {long:?} at 10,000 (×{:.2}); {:.1}% begin with the request before",
        long.div_duration_f64(short),
        100.0 * extended
    );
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
