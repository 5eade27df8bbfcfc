//! What a job tells its caller as it goes, and a way to show that on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};
use numprobe_core::Result;
use numprobe_core::answerer::Reply;
use numprobe_core::output::printable;

/// How often a log file gets a line in place of the bar.
const LOG_EVERY: Duration = Duration::from_secs(30);

/// Every bar on standard error, so that a line from any thread can go above them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// An error from it stops the job, with the replies so far kept.
pub type Watch<'a> = &'a mut dyn FnMut(Event) -> Result<()>;

pub enum Event<'a> {
    /// So many distinct prompts will be asked, and so many need not be.
    Planned {
        requests: usize,
        answered: usize,
        folder: Option<&'a Path>,
    },
    /// One request has ended. Its reply is `None` if it was known already.
    Replied(Option<&'a Reply>),
    /// All have.
    Answered,
    Warning(&'a str),
}

/// Shows a job's events.
#[derive(Default)]
pub struct Progress {
    requests: u64,
    /// Made at the first reply, so that loading a model neither runs into it nor slows its rate.
    bar: Option<Bar>,
    failed: Unanswered,
    overflowed: Unanswered,
}

#[derive(Default)]
struct Unanswered {
    count: usize,
    first_cause: Option<String>,
}

impl Progress {
    /// A [`Watch`] that never stops the job.
    pub fn show(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Planned { requests, answered, folder } => {
                self.requests = requests as u64;
                say(plan(requests, answered, folder));
            }
            Event::Replied(reply) => {
                match reply {
                    Some(Reply::Failed(cause)) => self.failed.add(cause),
                    Some(Reply::Overflow(cause)) => self.overflowed.add(cause),
                    _ => {}
                }
                let requests = self.requests;
                self.bar
                    .get_or_insert_with(|| Bar::new("replies", 0, requests))
                    .advance(String::new());
            }
            Event::Answered => {
                self.bar = None;
                self.failed.warn("failed");
                self.overflowed.warn("did not fit the model");
            }
            Event::Warning(message) => warn(message),
        }
        Ok(())
    }
}

/// A bar with the time left on a terminal, and an occasional line elsewhere.
pub struct Bar {
    bar: ProgressBar,
    unit: &'static str,
    logged: Instant,
}

impl Bar {
    pub fn new(unit: &'static str, done: u64, total: u64) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} {prefix}{msg}, {eta} left");
        let bar = ProgressBar::new(total).with_style(style.expect("a valid template"));
        let bar = BARS.add(bar.with_prefix(unit).with_position(done));
        bar.reset_eta();
        Self { bar, unit, logged: Instant::now() }
    }

    /// `detail` follows the count.
    pub fn advance(&mut self, detail: String) {
        let Self { bar, unit, logged } = self;
        bar.inc(1);
        if bar.is_hidden() && logged.elapsed() >= LOG_EVERY {
            *logged = Instant::now();
            let (total, left) = (bar.length().unwrap_or_default(), HumanDuration(bar.eta()));
            say(format_args!("{}/{total} {unit}{detail}, {left} left", bar.position()));
        }
        if !detail.is_empty() {
            bar.set_message(detail);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        BARS.remove(&self.bar);
    }
}

impl Unanswered {
    fn add(&mut self, cause: &str) {
        self.count += 1;
        self.first_cause.get_or_insert_with(|| cause.chars().take(300).collect());
    }

    fn warn(&self, what: &str) {
        if let Some(cause) = &self.first_cause {
            warn(format_args!("{} of the requests {what}. The first: {cause}", self.count));
        }
    }
}

fn plan(requests: usize, answered: usize, folder: Option<&Path>) -> String {
    let kept = folder.map(|path| format!(" Replies are kept in {}", path.display()));
    let kept = kept.unwrap_or_default();
    match answered {
        0 => format!("Prompts to ask: {requests}.{kept}"),
        _ => {
            format!("Prompts to ask: {requests}, and {answered} answered in an earlier run.{kept}")
        }
    }
}

/// Writes a line to standard error, clear of any bar and with control characters escaped.
pub fn say(line: impl Display) {
    let line = printable(&line.to_string());
    // A job is not worth stopping because nobody reads its progress.
    BARS.suspend(|| writeln!(io::stderr(), "{line}").ok());
}

pub fn warn(message: impl Display) {
    say(format_args!("warning: {message}"));
}
