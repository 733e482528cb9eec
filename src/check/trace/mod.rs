//! Finding a program's own line in what its runtime, a sanitizer or its compiler printed.
//!
//! The program can print any of this itself, so only lines of its own sources are ever quoted.

mod formats;
mod sanitizer;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use self::formats::TraceFormat;
use crate::files::text::excerpt;
use crate::model::summary::frequencies;

/// A probe prints these lines around each sample of the stack. They differ, since what is read may
/// begin within a sample.
pub(crate) const SAMPLE_START: &str = "-- casejudge sample --";
pub(crate) const SAMPLE_END: &str = "-- end of sample --";
/// Fewer samples than this say nothing of where the time goes.
const FEWEST_SAMPLES: usize = 3;
const MOST_WARNINGS: usize = 3;

/// One of the program's own sources.
pub(crate) struct OwnFile<'a> {
    /// Its path in the build, which is what traces name.
    pub built_as: &'a str,
    /// Its path as its author knows it.
    pub name: &'a str,
    pub text: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place<'a> {
    file: &'a str,
    number: usize,
    source: &'a [u8],
}

/// It displays as two lines: the place with the cause, and then the indented source.
#[derive(Debug, PartialEq)]
pub(crate) struct Finding<'a> {
    pub place: Place<'a>,
    cause: String,
    pub is_stack_overflow: bool,
}

/// Reads what was printed about one program.
pub(crate) struct TraceReader<'a> {
    pub format: TraceFormat,
    pub files: Vec<OwnFile<'a>>,
}

impl<'a> TraceReader<'a> {
    /// Returns what ended the program, at the innermost line of its own.
    pub(crate) fn fault(&self, stderr: &str) -> Option<Finding<'a>> {
        let lines = Vec::from_iter(stderr.rsplit(SAMPLE_END).next()?.lines());
        self.format.reports(&lines).into_iter().find_map(|report| {
            let mut places = report.frames.iter().filter_map(|frame| self.place_in(frame));
            let is_stack_overflow = report.is_stack_overflow();
            // The stack runs out at any line, but the call that repeats is to blame.
            let place = if is_stack_overflow {
                commonest_first(places).first()?.0
            } else {
                places.next()?
            };
            Some(Finding { place, cause: report.cause, is_stack_overflow })
        })
    }

    /// Returns the line with the most samples, and any other that has more than a quarter of them.
    pub(crate) fn slow_lines(&self, stderr: &str) -> Vec<Finding<'a>> {
        let samples = stderr.split(SAMPLE_START).skip(1);
        let samples =
            Vec::from_iter(samples.filter_map(|sample| Some(sample.split_once(SAMPLE_END)?.0)));
        if samples.len() < FEWEST_SAMPLES {
            return Vec::new();
        }
        let innermost = |sample: &&str| {
            let frames = self.format.innermost_first(sample.lines().collect());
            frames.into_iter().find_map(|frame| self.place_in(frame))
        };
        let (places, all) = (commonest_first(samples.iter().filter_map(innermost)), samples.len());
        let finding = |(place, count)| {
            Finding::new(place, format!("the time goes here, in {count} of {all} samples"))
        };
        let common = places.iter().filter(|(_, count)| count * 4 > all).count();
        places.into_iter().take(common.max(1)).map(finding).collect()
    }

    /// Returns the first few of a compiler's warnings that hold one of the `signs`, one for each line.
    pub(crate) fn warnings(&self, output: &str, signs: &[&str]) -> Vec<Finding<'a>> {
        let mut found: Vec<Finding<'_>> = Vec::new();
        for (start, text) in output.lines().filter_map(|line| line.split_once(": warning: ")) {
            if found.len() < MOST_WARNINGS
                && signs.iter().any(|sign| text.contains(sign))
                && let Some(place) = self.place_in(start)
                && found.iter().all(|finding| finding.place != place)
            {
                let text = text.rsplit_once(" [-W").map_or(text, |(text, _)| text);
                found.push(Finding::new(place, format!("the compiler warns: {text}")));
            }
        }
        found
    }

    /// Returns the line of the program's own that a frame names.
    fn place_in(&self, frame: &str) -> Option<Place<'a>> {
        if self.format.library_signs().iter().any(|sign| frame.contains(sign)) {
            return None;
        }
        let named = |path: &str| {
            frame.match_indices(path).find_map(|(at, _)| {
                let is_whole = !frame[..at].ends_with(|character: char| {
                    character.is_alphanumeric() || "_-".contains(character)
                });
                let rest = frame[at + path.len()..].strip_prefix(self.format.before_number())?;
                let digits = rest.split(|character: char| !character.is_ascii_digit()).next()?;
                digits.parse::<usize>().ok().filter(|_| is_whole)
            })
        };
        let by_path = self.files.iter().filter_map(|file| Some((file, named(file.built_as)?)));
        // The JVM names no folders. A name that several files have tells nothing.
        let by_name = || {
            let files = self.files.iter();
            let mut found =
                files.filter_map(|file| Some((file, named(file.built_as.rsplit('/').next()?)?)));
            found.next().filter(|_| self.format == TraceFormat::Jvm && found.next().is_none())
        };
        let (file, number) = by_path.max_by_key(|place| place.0.built_as.len()).or_else(by_name)?;
        let source = file.text.split(|&byte| byte == b'\n').nth(number.checked_sub(1)?)?;
        Some(Place { file: file.name, number, source: source.trim_ascii() })
    }
}

fn commonest_first<'a>(places: impl Iterator<Item = Place<'a>>) -> Vec<(Place<'a>, usize)> {
    let mut counts = Vec::from_iter(frequencies(places));
    counts.sort_by_key(|&(place, count)| (std::cmp::Reverse(count), place));
    counts
}

impl<'a> Finding<'a> {
    fn new(place: Place<'a>, cause: String) -> Self {
        Self { place, cause, is_stack_overflow: false }
    }
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { file, number, source } = self.place;
        let [cause, source] = [self.cause.trim().as_bytes(), source].map(excerpt::shorten);
        write!(formatter, "{file}:{number}: {cause}\n    {source}")
    }
}
