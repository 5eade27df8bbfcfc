//! Synthetic questions after Geva et al. (2020): bare expressions, and passages with a world state.
//!
//! What a generator makes depends on its settings, the seed and the index alone.
//!
//! ```
//! use numprobe_core::synth::{Numeric, NumericSettings, Template};
//!
//! let sums = Numeric::new(&NumericSettings {
//!     digits: Some("3".parse()?),
//!     templates: vec![Template::Arithmetic],
//!     ..NumericSettings::default()
//! })?;
//! assert_eq!(sums.item(0, 17).passage.len(), "812 - 470".len());
//! # Ok::<(), numprobe_core::Error>(())
//! ```

mod chance;
mod draft;
mod named;
mod numeric;
mod pool;
#[cfg(test)]
mod tests;
mod textual;
mod write;

pub use numeric::{Numeric, NumericSettings, Template};
pub use pool::{Digits, Range, Split};
pub use textual::{QuestionKind, Textual, TextualSettings};
pub use write::write_items;
