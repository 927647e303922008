//! Render time beside other engines: `cargo bench --features peers --bench render`.
//!
//! Each engine renders the same rotating inputs, and must give the same bytes. The engines take
//! turns within every round, so that a slow spell of the machine falls on all of them.

mod engines;
mod inputs;

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 101;
const TURN: Duration = Duration::from_millis(4);

/// An engine's name, its output for one input, and a loop that times so many renders.
struct Engine<'e> {
    name: &'static str,
    render: Box<dyn Fn(usize) -> String + 'e>,
    time: Box<dyn Fn(usize) -> Duration + 'e>,
}

impl<'e> Engine<'e> {
    fn new<T>(name: &'static str, inputs: Vec<T>, render: impl Fn(&T) -> String + Copy + 'e) -> Self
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

fn compare(workload: &str, mut engines: Vec<Engine<'_>>) {
    let outputs: Vec<String> = (0..inputs::COUNT).map(&engines[0].render).collect();
    engines.push(Engine::new("clone", outputs.clone(), String::clone));
    for engine in &engines {
        (0..inputs::COUNT).for_each(|index| {
            assert_eq!((engine.render)(index), outputs[index], "{workload}: {}", engine.name)
        });
    }
    let batch = |engine: &Engine<'_>| {
        (TURN.div_duration_f64((engine.time)(inputs::COUNT * 8)) * 8.0).ceil() as usize * inputs::COUNT
    };
    let batches: Vec<usize> = engines.iter().map(batch).collect();
    let mut rounds = vec![vec![0.0; engines.len()]; ROUNDS];
    let mut random = inputs::Random::new();
    let mut order: Vec<usize> = (0..engines.len()).collect();
    for times in &mut rounds {
        // A new order each round, so that no engine always follows the same one.
        order.sort_by_cached_key(|_| random.below(usize::MAX));
        for &at in &order {
            // Untimed, so that no engine pays for what the one before it left in the caches.
            (engines[at].time)(inputs::COUNT * 4);
            times[at] = (engines[at].time)(batches[at]).as_nanos() as f64 / batches[at] as f64;
        }
    }
    for (at, engine) in engines.iter().enumerate() {
        let ours = usize::from(engine.name == "minijinja");
        let ratio = median(rounds.iter().map(|times| times[ours] / times[at]).collect());
        let time = median(rounds.iter().map(|times| times[at]).collect());
        println!("{workload:8}{:11}{time:10.1} ns   {} / this = {ratio:.2}", engine.name, engines[ours].name);
    }
}

fn main() {
    let jinja = engines::jinja();
    compare("small", engines::small(&jinja));
    compare("system", engines::system(&jinja, &inputs::texts(4, 20..200)));
    compare("list", engines::list(&jinja, &inputs::lists()));
    compare("big", engines::big(&jinja, &inputs::texts(1, 200_000..200_001)));
}
