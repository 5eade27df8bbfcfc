//! Decimal digits in any script.

/// The zeros of the scripts in common use, in order. Each is followed by its other nine digits.
const ZEROS: [char; 20] = [
    '0', '٠', '۰', '߀', '०', '০', '੦', '૦', '୦', '௦', '౦', '೦', '൦', '๐', '໐', '༠', '၀', '០', '᠐',
    '０',
];

pub(super) fn zero_of(digit: char) -> Option<char> {
    if digit.is_ascii() {
        return digit.is_ascii_digit().then_some('0');
    }
    let zero = *ZEROS.iter().take_while(|&&zero| zero <= digit).last()?;
    (digit as u32 - (zero as u32) < 10).then_some(zero)
}

pub(super) fn is_digit(c: char) -> bool {
    zero_of(c).is_some()
}

pub(super) fn value_of(digit: char) -> Option<u8> {
    zero_of(digit).map(|zero| (digit as u32 - zero as u32) as u8)
}
