//! Random choices.

use rand::Rng as _;

pub(super) type Rng = rand_chacha::ChaCha8Rng;

/// `list` is not empty.
pub(super) fn pick<T: Copy>(rng: &mut Rng, list: &[T]) -> T {
    list[rng.random_range(0..list.len())]
}

/// Calls `draw` until it has given `count` different values, which it must be able to.
pub(super) fn distinct<T: PartialEq>(count: usize, mut draw: impl FnMut() -> T) -> Vec<T> {
    let mut drawn = Vec::with_capacity(count);
    while drawn.len() < count {
        let next = draw();
        if !drawn.contains(&next) {
            drawn.push(next);
        }
    }
    drawn
}
