//! Days of the Gregorian calendar, which is taken to have always held.

pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The month and the day count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Date {
    pub(crate) year: i64,
    pub(crate) month: i64,
    pub(crate) day: i64,
}

impl Date {
    /// `None` unless there is such a day in the years 1 to 9999.
    pub(crate) fn new(year: i64, month: i64, day: i64) -> Option<Self> {
        let exists = (1..=9999).contains(&year)
            && (1..=12).contains(&month)
            && (1..=days_in(year, month)).contains(&day);
        exists.then_some(Self { year, month, day })
    }

    pub(crate) fn days_later(mut self, days: u16) -> Self {
        self.day += i64::from(days);
        while self.day > days_in(self.year, self.month) {
            self.day -= days_in(self.year, self.month);
            self.year += self.month / 12;
            self.month = self.month % 12 + 1;
        }
        self
    }

    /// The number of its day, which is 1 for 1 January of the year 1.
    pub(crate) fn day_number(self) -> i64 {
        let past = self.year - 1;
        let leap_days = past / 4 - past / 100 + past / 400;
        let this_year: i64 = (1..self.month).map(|month| days_in(self.year, month)).sum();
        365 * past + leap_days + this_year + self.day
    }

    pub(crate) fn month_number(self) -> i64 {
        12 * self.year + self.month
    }
}

fn days_in(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
