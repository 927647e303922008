//! Seeded inputs that differ from render to render, since repeating one input flatters an engine.

use std::ops::Range;

pub const COUNT: usize = 64;

pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Self(7)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// A number of one to five digits, each length as likely as another.
    pub fn number(&mut self) -> u32 {
        let digits = 1 + self.below(5) as u32;
        self.below(10_usize.pow(digits)) as u32
    }

    /// As a timestamp or an id from a database is.
    pub fn ten_digits(&mut self) -> i64 {
        1_000_000_000 + self.below(1 << 31) as i64
    }

    pub fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        items.sort_by_cached_key(|_| self.below(usize::MAX));
        items
    }

    fn text(&mut self, lengths: Range<usize>) -> String {
        let length = lengths.start + self.below(lengths.len());
        (0..length).map(|_| char::from(b'a' + self.below(26) as u8)).collect()
    }
}

pub fn texts(each: usize, lengths: Range<usize>) -> Vec<Vec<String>> {
    let mut random = Random::new();
    (0..COUNT).map(|_| (0..each).map(|_| random.text(lengths.clone())).collect()).collect()
}

pub struct Item {
    pub id: u32,
    pub title: String,
    pub owner: String,
}

pub fn lists() -> Vec<Vec<Item>> {
    let mut random = Random::new();
    let mut item = || Item { id: random.number(), title: random.text(10..50), owner: random.text(3..12) };
    (0..COUNT).map(|_| (0..100).map(|_| item()).collect()).collect()
}

pub struct Ticket {
    pub id: i64,
    pub title: String,
    pub owner: String,
}

pub fn tickets(id: fn(&mut Random) -> i64, titles: Range<usize>) -> Vec<Vec<Ticket>> {
    let mut random = Random::new();
    let mut ticket =
        || Ticket { id: id(&mut random), title: random.text(titles.clone()), owner: random.text(4..5) };
    (0..COUNT).map(|_| (0..100).map(|_| ticket()).collect()).collect()
}
