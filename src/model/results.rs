//! The results of judging: what `--json` writes and every report renders.
//!
//! Users store these files. A field may be added, with a default; none may change or go.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::score::{AskGrader, score_groups};
use super::units::{KIB, millis, tidy};
use super::{Detail, Diagnostic, Grade, Group, Limits, Mistake, Scoring, Symptom, Verdict};

pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Results {
    pub format: u32,
    /// Set when this is one part of a split run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Judging was interrupted; the cases it did not reach are `SKIP`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub interrupted: bool,
    pub runs: Vec<Run>,
    /// What the command warned of. They are for whoever runs the judge, not for students.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The final marks, where a class was graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub students: Vec<Grade>,
    /// What that class does wrong, the commonest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mistakes: Vec<Mistake>,
}

/// One program on one suite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub suite: String,
    pub program: String,
    pub verdict: Verdict,
    pub passed: usize,
    pub total: usize,
    /// Unknown after `JE` or `NA`, and in a shard.
    pub score: Option<f64>,
    pub max_score: f64,
    /// What `max_score` is worth as one exercise, if the suite says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// It is certain that the student did not hand the exercise in, which scores 0.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub missing: bool,
    /// A person gives its mark.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub manual: bool,
    /// The compiler's output after `CE`, or why no case could be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The message as students read it, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_message: Option<String>,
    /// The level of protection; none in-process.
    #[serde(default)]
    pub sandbox: Option<String>,
    #[serde(default)]
    pub time_limit_ms: Option<f64>,
    #[serde(default)]
    pub memory_limit_kib: Option<u64>,
    /// Recorded in shards, so that only parts of the same work are merged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// How to judge one of its cases alone, if any failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
    pub cases: Vec<CaseResult>,
}

/// The shell command that judges a run again. `--filter`, the prefix and a name pick one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rerun {
    pub command: String,
    pub prefix: String,
}

/// A run can hold 100,000 of these, so their texts are of the kinds that take least room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CaseResult {
    pub name: CompactString,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: Option<u64>,
    /// What went wrong, on the first line. Each further line is a hint at the cause or the mend.
    pub message: Option<Box<str>>,
    /// The message as students read it, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_message: Option<Box<str>>,
    /// A checker ruled, and students' message is known to hold nothing that it wrote for the judges.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub screened: bool,
    /// Partial credit, between 0 and 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// It was near the time limit on a busy machine, and was run again alone.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub close: bool,
    /// Its verdict varied under `--repeat`, and this is the first of its failures.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub flaky: bool,
    /// It is an earlier run's result, which `--reuse` took as it was.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reused: bool,
    /// The points that the checker gave an accepted output, where the suite states no full score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checker_points: Option<f64>,
    /// What it is worth beside the other cases of its groups, if they are not all alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// The first of the run's groups that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Box<str>>,
    /// Every further group and subgroup that holds it.
    #[serde(default, skip_serializing_if = "ThinVec::is_empty")]
    pub other_groups: ThinVec<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    /// What the case tests, if it failed. Students may read that even of a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Box<str>>,
    /// Only `grade` notes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symptom: Option<Box<Symptom>>,
    /// The baseline has this failure too, so others are explained before it.
    #[serde(skip)]
    pub is_excused: bool,
}

/// Digests of what a run depends on, the same on every machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub suite: String,
    pub program: String,
    /// Limits, comparison and checker.
    pub settings: String,
    /// How many cases all shards hold together.
    pub cases: usize,
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Results {
    pub(crate) fn new(runs: Vec<Run>) -> Self {
        Self {
            format: FORMAT,
            shard: None,
            interrupted: false,
            runs,
            warnings: Vec::new(),
            students: Vec::new(),
            mistakes: Vec::new(),
        }
    }
}

impl Run {
    /// A run keeps the evidence of this many failures, so that results stay small. New failures
    /// come first, and then visible cases, since students are shown no others.
    pub(crate) const MOST_DETAILS: usize = 100;

    /// A run with nothing judged yet; call [`Run::summarize`] once it has its cases.
    pub(crate) fn new(suite: String, program: String) -> Self {
        Self { suite, program, ..Self::default() }
    }

    /// Derives the verdict, the counts and the scores from the cases.
    pub(crate) fn summarize(&mut self) {
        self.summarize_with(&mut |_, _| None);
    }

    /// If a grader is needed and gives no answer, the verdict is `JE`.
    pub(crate) fn summarize_with(&mut self, ask_grader: AskGrader<'_>) {
        let verdicts = || self.cases.iter().map(|case| case.verdict);
        let present = |wanted: Verdict| verdicts().find(|&verdict| verdict == wanted);
        self.total = self.cases.len();
        self.passed = verdicts().filter(|&verdict| verdict == Verdict::Ac).count();
        self.verdict = [Verdict::Je, Verdict::Na, Verdict::Ce]
            .into_iter()
            .find_map(present)
            .or_else(|| verdicts().find(|verdict| verdict.is_failure()))
            .or_else(|| present(Verdict::Skip))
            .or_else(|| present(Verdict::Ac))
            .unwrap_or(Verdict::Skip);
        let points = self.groups.iter().map(|group| group.points);
        self.max_score = if self.groups.is_empty() { 100.0 } else { tidy(points.sum()) };
        let score = match &mut self.groups[..] {
            _ if self.verdict.is_undecided() => None,
            [] => Some(Scoring::Each.earned(100.0, self.cases.iter())),
            groups => score_groups(groups, &self.cases, ask_grader),
        };
        self.score = score.map(tidy);
        if score.is_none() {
            self.verdict = if self.verdict.is_undecided() { self.verdict } else { Verdict::Je };
            self.withhold_score();
        }
        let mut detailed = Vec::from_iter(0..self.cases.len());
        detailed.retain(|&case| self.cases[case].detail.is_some());
        let is_hidden = self.hidden_test();
        detailed.sort_by_cached_key(|&case| {
            (self.cases[case].is_excused, is_hidden(&self.cases[case]))
        });
        drop(is_hidden);
        detailed.iter().skip(Self::MOST_DETAILS).for_each(|&case| self.cases[case].detail = None);
    }

    pub(crate) fn withhold_score(&mut self) {
        self.score = None;
        self.groups.iter_mut().for_each(Group::forget_score);
    }
}

impl CaseResult {
    /// What students read where a checker has no message for them.
    pub(crate) const NOT_ACCEPTED: &str = "the checker did not accept the output";

    /// Keeps a checker's message from students, if it was stored without regard to its audience.
    pub(crate) fn screen(&mut self) {
        if self.verdict == Verdict::Wa && !self.screened {
            (self.student_message, self.screened) = (Some(Self::NOT_ACCEPTED.into()), true);
        }
    }

    pub(crate) fn set_message(&mut self, diagnostic: &Diagnostic) {
        let (whole, for_students) = diagnostic.to_messages();
        (self.message, self.student_message) = (whole.map(Box::from), for_students.map(Box::from));
    }

    pub(crate) fn is_diagnosed(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.diagnosed)
    }

    /// Adds lines to the end of the message, for all who may read the case.
    pub(crate) fn add_diagnosis(&mut self, lines: &str) {
        for message in self.message.iter_mut().chain(&mut self.student_message) {
            *message = format!("{message}\n{lines}").into();
        }
        self.detail.iter_mut().for_each(|detail| detail.diagnosed = true);
    }

    /// A case for which nothing was measured.
    pub(crate) fn new(name: &str, verdict: Verdict, message: Option<String>) -> Self {
        Self { name: name.into(), verdict, message: message.map(Box::from), ..Self::default() }
    }

    /// Returns the name of every group and subgroup that holds it.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &str> {
        self.group.as_deref().into_iter().chain(self.other_groups.iter().map(String::as_str))
    }

    /// Whether another run could well end on the other side of a limit.
    pub(crate) fn is_near(&self, limits: &Limits) -> bool {
        let memory = self.memory_kib.unwrap_or(0) as f64 * KIB as f64 / limits.memory as f64;
        let is_near_in_time = if self.verdict == Verdict::Tle {
            // One that was busy, but not for long enough to be stopped, may have lacked a core.
            self.cpu_ms < millis(limits.kill_time()) && self.cpu_ms > self.wall_ms / 20.0
        } else {
            self.cpu_ms > 0.8 * millis(limits.time) || self.wall_ms > 0.8 * millis(limits.wall)
        };
        self.close || is_near_in_time || (0.9..1.1).contains(&memory)
    }

    /// Whether it has less credit, or fewer of a checker's points.
    pub(crate) fn earns_less_than(&self, other: &Self) -> bool {
        let points = |case: &Self| tidy(case.checker_points.unwrap_or(0.0));
        tidy(self.credit()) < tidy(other.credit())
            || (self.verdict == other.verdict && points(self) < points(other))
    }

    /// The share of its points that the case earned.
    pub(crate) fn credit(&self) -> f64 {
        if self.verdict == Verdict::Ac { 1.0 } else { self.score.unwrap_or(0.0) }
    }
}

impl Shard {
    /// Items are dealt out in turn, which spreads neighbours of like cost over the shards.
    pub(crate) fn holds(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("write K/N with K from 1 to N, such as 2/4".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}
