/// The text that a reader has yet to read. It is `Copy`, so that a reader looks ahead on a copy.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a str);

impl<'a> Cursor<'a> {
    pub(super) fn after(self, prefix: &str) -> Option<Self> {
        self.0.strip_prefix(prefix).map(Self)
    }

    /// Past one of `marks`, and the spaces that a tokenizer may have put around it.
    pub(super) fn after_mark(self, marks: &[char]) -> Option<Self> {
        self.after_spaces().0.strip_prefix(marks).map(|rest| Self(rest).after_spaces())
    }

    pub(super) fn after_spaces(self) -> Self {
        Self(self.0.trim_start_matches(' '))
    }

    /// A whole run of ASCII digits.
    pub(super) fn digits(self) -> Option<(&'a str, Self)> {
        let (run, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        (!run.is_empty()).then_some((run, Self(rest)))
    }
}
