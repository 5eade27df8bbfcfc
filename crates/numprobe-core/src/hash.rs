//! Hashes that stay the same across versions and machines: ids and seeds are made of them.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

fn digest(parts: &[&str]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        // The length keeps ("ab", "c") apart from ("a", "bc").
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// Twenty hexadecimal digits: a collision among ten million texts is under one in 10¹⁰.
pub fn short_id(parts: &[&str]) -> String {
    digest(parts)[..10].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Random numbers that depend on `seed` and `parts` alone, so on no order and no thread.
pub fn seeded_rng(seed: u64, parts: &[&str]) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::from_seed(digest(parts));
    rng.set_stream(seed);
    rng
}
