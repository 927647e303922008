//! Render time beside other engines: `cargo bench -p prompt-benches --features peers --bench render [-- WORKLOAD…]`.
//!
//! Each engine renders the same rotating inputs, and must give the same bytes. The engines take
//! turns within every round, so that a slow spell of the machine falls on all of them.

mod engines;
mod inputs;
mod peers;

mod ours {
    prompt_runtime::prompts!("templates/jinja");
}

use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 101;
const TURN: Duration = Duration::from_millis(4);

/// An engine's name, its output for one input, and a loop that times so many renders.
struct Engine<'e, Output = String> {
    name: &'static str,
    render: Box<dyn Fn(usize) -> Output + 'e>,
    time: Box<dyn Fn(usize) -> Duration + 'e>,
}

impl<'e, Output> Engine<'e, Output> {
    fn new<T>(name: &'static str, inputs: Vec<T>, render: impl Fn(&T) -> Output + Copy + 'e) -> Self
    where
        T: 'e,
    {
        let inputs = std::rc::Rc::new(inputs);
        let timed = inputs.clone();
        let time = move |renders: usize| {
            let start = Instant::now();
            for index in 0..renders {
                black_box(render(black_box(&timed[index % inputs::COUNT])));
            }
            start.elapsed()
        };
        Self { name, render: Box::new(move |index| render(&inputs[index])), time: Box::new(time) }
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn compare<Output: Clone + Debug + PartialEq + 'static>(
    workload: &str,
    mut engines: Vec<Engine<'_, Output>>,
) {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    if !chosen.is_empty() && !chosen.iter().any(|name| name == workload) {
        return;
    }
    let outputs: Vec<Output> = (0..inputs::COUNT).map(&engines[0].render).collect();
    engines.push(Engine::new("clone", outputs.clone(), Output::clone));
    for engine in &engines {
        (0..inputs::COUNT).for_each(|index| {
            assert_eq!((engine.render)(index), outputs[index], "{workload}: {}", engine.name)
        });
    }
    let batch = |engine: &Engine<'_, Output>| {
        (TURN.div_duration_f64((engine.time)(inputs::COUNT * 8)) * 8.0).ceil() as usize * inputs::COUNT
    };
    let batches: Vec<usize> = engines.iter().map(batch).collect();
    let mut rounds = vec![vec![0.0; engines.len()]; ROUNDS];
    let mut random = inputs::Random::new();
    let mut order: Vec<usize> = (0..engines.len()).collect();
    for times in &mut rounds {
        // A new order each round, so that no engine always follows the same one.
        order = random.shuffled(order);
        for &at in &order {
            // Untimed, so that no engine pays for what the one before it left in the caches.
            (engines[at].time)(inputs::COUNT * 4);
            times[at] = (engines[at].time)(batches[at]).as_nanos() as f64 / batches[at] as f64;
        }
    }
    let time = median(rounds.iter().map(|times| times[0]).collect());
    print!("{workload:10}{time:6.0} ns");
    let minijinja = engines.iter().position(|engine| engine.name == "minijinja").unwrap_or(0);
    for (at, Engine { name, .. }) in engines.iter().enumerate().skip(1).filter(|(at, _)| *at != minijinja) {
        // The catalog takes values at run time, as minijinja does, so that is its peer.
        let (ours, peer) = if name.starts_with("catalog") { (at, minijinja) } else { (0, at) };
        print!(" | {name} {:.2}", median(rounds.iter().map(|times| times[ours] / times[peer]).collect()));
    }
    println!();
}

fn main() {
    let jinja = engines::jinja();
    let short_id = |random: &mut inputs::Random| random.number().into();
    compare("small", engines::small(&jinja));
    compare("short", engines::short(&inputs::texts(3, 3..13)));
    compare("digits", engines::digits());
    compare("filters", engines::filters(&inputs::texts(3, 3..13)));
    compare("system", engines::system(&jinja, &inputs::texts(4, 20..200)));
    compare("messages", engines::messages(&inputs::texts(6, 20..200)));
    compare("big", engines::big(&jinja, &inputs::texts(1, 200_000..200_001)));
    compare("list", engines::list(&jinja, &inputs::lists()));
    compare("tickets", engines::tickets(&inputs::tickets(short_id, 4..48)));
    compare("rows", engines::tickets(&inputs::tickets(inputs::Random::ten_digits, 3..9)));
    compare("own", engines::own_types(&inputs::tickets(short_id, 4..48)));
}
