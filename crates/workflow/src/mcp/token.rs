//! The secret that admits a client.

use std::io;

use subtle::ConstantTimeEq as _;

/// A secret that a client must show with each request.
#[derive(Clone)]
pub struct Token(pub(super) String);

impl Token {
    /// A new one of 128 bits.
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
        Ok(Self(format!("{:032x}", u128::from_be_bytes(bytes))))
    }

    /// What a client is told.
    pub fn secret(&self) -> &str {
        &self.0
    }

    /// The time that this takes says nothing of how near `given` is.
    pub fn admits(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}
