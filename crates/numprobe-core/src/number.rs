//! Exact numbers of any length. No float touches a gold answer.
//!
//! ```
//! use numprobe_core::number::Number;
//!
//! let number = |text: &str| text.parse::<Number>().unwrap();
//! assert_eq!((number("0.1") + number("0.2")).to_string(), "0.3");
//! assert_eq!(number("9007199254740993").to_string(), "9007199254740993");
//! assert_eq!(number("-.50").to_string(), "-0.5");
//! assert_eq!(number("1.5e3").to_string(), "1500");
//! assert_eq!(number("2/3").to_places(2), "0.67");
//! ```

mod ratio;
pub(crate) mod words;

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::ratio::Ratio;
use crate::Error;

/// A longer run of digits is plain text.
pub(crate) const MAX_DIGITS: usize = 1000;

/// The places to which `Display` writes a number whose decimals never end.
const ENDLESS_PLACES: u32 = 12;

/// The value of a text that is one number in English words, and nothing else.
pub fn spelled(text: &str) -> Option<Number> {
    words::read(text).filter(|(_, end)| *end == text.len()).map(|(number, _)| number)
}

/// A rational number. `Display` writes a decimal, and serde a string that loses nothing.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(Ratio);

impl Number {
    pub const ZERO: Self = Self(Ratio::Small(0, 1));
    pub(crate) const ONE: Self = Self(Ratio::Small(1, 1));

    fn of(big: impl Into<RBig>) -> Self {
        Self(big.into().into())
    }

    pub fn power_of_ten(exponent: i32) -> Self {
        let big = || UBig::from(10u8).pow(exponent.unsigned_abs() as usize);
        match 10_i64.checked_pow(exponent.unsigned_abs()) {
            Some(power) if exponent < 0 => Self(Ratio::Small(1, power)),
            Some(power) => Self(Ratio::Small(power, 1)),
            None if exponent < 0 => Self::of(RBig::from_parts(IBig::ONE, big())),
            None => Self::of(big()),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Ratio::Small(0, _))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        if let Ratio::Small(above, _) = self.0 { above < 0 } else { *self < Self::ZERO }
    }

    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Ratio::Small(_, below) => *below == 1,
            Ratio::Big(big) => big.is_int(),
        }
    }

    #[must_use]
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self.clone() } else { self.clone() }
    }

    #[must_use]
    pub fn floor(&self) -> Self {
        match &self.0 {
            Ratio::Small(above, below) => above.div_euclid(*below).into(),
            Ratio::Big(big) => Self::of(big.floor()),
        }
    }

    /// `None` for a division by zero.
    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| Self(&self.0 / &divisor.0))
    }

    /// This number × 10^`exponent`.
    #[must_use]
    #[inline]
    pub(crate) fn shifted(&self, exponent: i32) -> Self {
        if exponent == 0 { self.clone() } else { self * &Self::power_of_ten(exponent) }
    }

    /// Rounds halves away from zero, as people do.
    #[must_use]
    pub fn rounded(&self, places: u32) -> Self {
        let units = (self.abs().shifted(places as i32) + Self(Ratio::Small(1, 2))).floor();
        (if self.is_negative() { -units } else { units }).shifted(-(places as i32))
    }

    /// The places that it takes to write this number exactly, or `None` if they never end.
    pub fn decimals(&self) -> Option<u32> {
        let denominator = match &self.0 {
            Ratio::Small(_, 1) => return Some(0),
            Ratio::Small(_, below) => {
                let (twos, fives) =
                    (below.trailing_zeros(), (below >> below.trailing_zeros()).ilog(5));
                return (5_i64.pow(fives) << twos == *below).then_some(twos.max(fives));
            }
            Ratio::Big(big) => big.denominator(),
        };
        let twos = denominator.trailing_zeros().unwrap_or(0);
        let mut rest = denominator >> twos;
        let fives = rest.remove(&UBig::from(5u8)).unwrap_or(0);
        rest.is_one().then_some(twos.max(fives) as u32)
    }

    /// The digits before the point: 1 for 0.5, 3 for −270.
    pub fn whole_digits(&self) -> u32 {
        match &self.0 {
            Ratio::Small(above, below) => (above / below).abs().checked_ilog10().unwrap_or(0) + 1,
            Ratio::Big(big) => {
                big.trunc().unsigned_abs().max(UBig::ONE).ilog(&UBig::from(10u8)) as u32 + 1
            }
        }
    }

    /// The power of ten of the last digit that is not zero: 2 for 4,500 and −1 for 0.3.
    pub(crate) fn last_place(&self) -> i32 {
        if let Some(whole) = self.to_i64().filter(|whole| *whole != 0) {
            let cut = |rest: &i64| (rest % 10 == 0).then_some(rest / 10);
            return std::iter::successors(cut(&whole), cut).count() as i32;
        }
        match self.decimals() {
            Some(0) => {
                self.0.big().numerator().unsigned_abs().remove(&UBig::from(10u8)).unwrap_or(0)
                    as i32
            }
            places => -(places.unwrap_or(ENDLESS_PLACES) as i32),
        }
    }

    /// Whether it has as many digits as a program prints of a float, as 0.30000000000000004 does.
    pub(crate) fn is_float_noise(&self) -> bool {
        let places = self.decimals().filter(|places| *places >= 9);
        places.is_some_and(|places| (15..=17).contains(&self.shifted(places as i32).whole_digits()))
    }

    /// Writes exactly `places` decimals, rounding or padding.
    pub fn to_places(&self, places: u32) -> String {
        if let (Some(whole), 0) = (self.to_i64(), places) {
            return whole.to_string();
        }
        let scaled = self.shifted(places as i32);
        let scaled = if scaled.is_whole() { scaled } else { scaled.rounded(0) };
        let mut text = match &scaled.0 {
            Ratio::Small(units, _) => units.unsigned_abs().to_string(),
            Ratio::Big(big) => big.numerator().unsigned_abs().to_string(),
        };
        if places > 0 {
            text.insert_str(0, &"0".repeat((places as usize + 1).saturating_sub(text.len())));
            text.insert(text.len() - places as usize, '.');
        }
        if scaled.is_negative() {
            text.insert(0, '-');
        }
        text
    }

    /// A decimal where that is exact, else a fraction such as `100/3`. `parse` reads both.
    pub(crate) fn to_exact_string(&self) -> String {
        match self.decimals() {
            Some(places) => self.to_places(places),
            None => self.0.big().to_string(),
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        if let Ratio::Small(whole, 1) = self.0 { Some(whole) } else { None }
    }

    /// For plots and for ruling candidates out, never for a result.
    pub(crate) fn approximate(&self) -> f64 {
        match &self.0 {
            Ratio::Small(above, below) => *above as f64 / *below as f64,
            Ratio::Big(big) => big.to_f64_fast(),
        }
    }

    fn parse_decimal(text: &str) -> Option<Self> {
        let (text, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        let fits = digits.len() <= MAX_DIGITS && exponent.unsigned_abs() as usize <= MAX_DIGITS;
        if !fits || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let magnitude =
            Self::of(digits.parse::<UBig>().ok()?).shifted(exponent - fraction.len() as i32);
        Some(if text.starts_with('-') { -magnitude } else { magnitude })
    }
}

impl Default for Number {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Reads ASCII decimals (`-1.5`, `.5`, `2e3`) and fractions (`1/3`), without separators.
impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = match text.split_once('/') {
            Some((above, below)) => Self::parse_decimal(above)
                .and_then(|above| above.checked_div(&Self::parse_decimal(below)?)),
            None => Self::parse_decimal(text),
        };
        number.ok_or_else(|| {
            Error::new(format_args!("{text:?} is not a number of at most {MAX_DIGITS} digits"))
        })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(whole) => whole.fmt(f),
            None => f.pad(&self.to_places(self.decimals().unwrap_or(ENDLESS_PLACES))),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_exact_string())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_exact_string())
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(Ratio::new(value.into(), 1))
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Number {
            type Output = Number;

            fn $method(self, other: Number) -> Number {
                (&self).$method(&other)
            }
        }

        impl $name for &Number {
            type Output = Number;

            #[inline]
            fn $method(self, other: &Number) -> Number {
                Number((&self.0).$method(&other.0))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

/// The decimals of the figure in `text`, trailing zeros included.
pub(crate) fn written_places(text: &str) -> u32 {
    let decimals = text.split_once('.').map_or("", |(_, decimals)| decimals);
    decimals.bytes().take_while(u8::is_ascii_digit).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        text.parse().unwrap()
    }

    #[test]
    fn rounds_halves_away_from_zero() {
        assert_eq!(number("2.345").to_places(2), "2.35");
        assert_eq!(number("-2.5").to_places(0), "-3");
        assert_eq!(number("-0.001").to_places(2), "0.00");
        assert_eq!(number("7").to_places(2), "7.00");
    }

    #[test]
    fn knows_its_digits() {
        assert_eq!(number("1/8").decimals(), Some(3));
        assert_eq!(number("1/25").decimals(), Some(2));
        assert_eq!(number("1/6").decimals(), None);
        assert_eq!(number("-999.9").whole_digits(), 3);
        assert_eq!(number("1000").whole_digits(), 4);
    }

    #[test]
    fn refuses_what_is_no_number() {
        for text in ["", "-", ".", "1,000", "1_0", "1e", "1e9999", "1/0", "--1", "nan"] {
            assert!(text.parse::<Number>().is_err(), "{text}");
        }
        assert!("9".repeat(MAX_DIGITS + 1).parse::<Number>().is_err());
        assert_eq!(number(&"9".repeat(MAX_DIGITS)).whole_digits() as usize, MAX_DIGITS);
    }
}
