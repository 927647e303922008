//! How the parser's peak memory grows with the reply. It is a program of its own, since the allocator
//! that counts would slow every timed run.

mod inputs;

fn main() {
    inputs::print_growth("memory", |read, small, large| {
        let peak = |text: &str| allocation_counter::measure(|| drop(read(text))).bytes_max as f64;
        // The first call also reads the schema.
        read(small);
        peak(large) / peak(small)
    });
}
