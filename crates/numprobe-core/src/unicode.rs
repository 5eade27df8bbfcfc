//! Character classes that the standard library lacks.

use unicode_general_category::{GeneralCategory, get_general_category};

/// The ASCII twin of a decimal digit of any script.
pub(crate) fn ascii_digit(c: char) -> Option<char> {
    if c.is_ascii() {
        return c.is_ascii_digit().then_some(c);
    }
    // Unicode keeps each script's digits together and in order, from 0 to 9.
    let is_digit = |&c: &char| get_general_category(c) == GeneralCategory::DecimalNumber;
    let place = ('\0'..=c).rev().take_while(is_digit).count().checked_sub(1)?;
    char::from_digit(place as u32 % 10, 10)
}

/// A letter or a number. Unlike `char::is_alphanumeric`, no combining mark or circled letter.
pub(crate) fn is_letter_or_number(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || !c.is_ascii() && get_general_category(c).abbreviation().starts_with(['L', 'N'])
}
