//! Texts that are nothing but a function of numbers: `gcd(1995, 35)`, `rank(red 3, blue 1.5)`.

/// This is asked for each number that is rewritten, so a long text must fail at once.
const LONGEST: usize = 20_000;

/// A number may have a label in lower case, which keeps out *May 1990*.
pub(crate) fn is_call(text: &str) -> bool {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_argument = |argument: &str| {
        let labelled = argument.split_once(' ').filter(|(label, _)| is_name(label));
        let figure = labelled.map_or(argument, |(_, figure)| figure).trim_start_matches('-');
        !figure.is_empty() && figure.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let call = text.strip_suffix(')').filter(|_| text.len() <= LONGEST);
    call.and_then(|call| call.split_once('('))
        .is_some_and(|(name, arguments)| is_name(name) && arguments.split(", ").all(is_argument))
}
