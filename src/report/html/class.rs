//! What a teacher wants to know of a whole class.

use std::cmp::Reverse;

use super::evidence::Evidence;
use super::students::{Course, Identical, StudentRow, identical};
use super::text;
use crate::model::summary::{Tally, by_key, gather};
use crate::model::units::{abridged_list, count, without_trailing_zeros};
use crate::model::{Grade, Run, Verdict};

const HARDEST: usize = 10;
const MOST_CASES_NAMED: usize = 12;

pub(super) struct ClassPage {
    pub headline: String,
    pub partial: Option<String>,
    pub late_policy: Option<String>,
    pub students: Vec<StudentRow>,
    /// Indices into the students, those without a mark first.
    pub attention: Vec<usize>,
    pub identical: Vec<Identical>,
    /// The mean and the median.
    pub averages: String,
    /// How many students have each tenth of the marks, full marks first.
    pub spread: Vec<(String, usize)>,
    pub tallest: usize,
    pub hardest: Vec<(String, Tally)>,
    pub alike: Vec<Alike>,
}

/// Students who fail the same cases with the same verdicts.
pub(super) struct Alike {
    pub failures: String,
    pub students: Vec<String>,
}

impl ClassPage {
    pub(super) fn new(runs: &[Run], course: Course<'_>, evidence: &mut Evidence) -> Self {
        let grades = course.students.iter().map(|student| student.grade);
        let marked = Vec::from_iter(grades.filter(|grade| grade.score.is_some()));
        let exercises = course.students.first().map_or(1, |student| student.grade.exercises.len());
        let judged = Vec::from_iter(runs.iter().filter(|run| run.total > 0 && run.score.is_some()));
        let (spread, mut hardest_cases, mut alike_students) =
            (spread(&marked), Vec::new(), Vec::new());
        let by_suite: Vec<(_, Vec<_>)> = gather(judged, |run| run.suite.as_str(), Vec::push);
        for (suite, runs) in by_suite {
            let start = if exercises > 1 { format!("{}: ", text(suite)) } else { String::new() };
            hardest_cases.extend(
                hardest(&runs).into_iter().map(|hard| (format!("{start}{}", hard.0), hard.1)),
            );
            let named = |set: Alike| Alike { failures: format!("{start}{}", set.failures), ..set };
            alike_students.extend(alike(&runs).into_iter().map(named));
        }
        hardest_cases.sort_by_key(|(_, tally)| Reverse(tally.total - tally.passed));
        hardest_cases.truncate(HARDEST);

        let with_runs = Vec::from_iter(course.students.iter().zip(runs.chunks(exercises)));
        let students = Vec::from_iter(
            with_runs.iter().map(|(student, runs)| StudentRow::new(student, runs, evidence)),
        );
        let mut attention =
            Vec::from_iter((0..students.len()).filter(|&at| !students[at].attention.is_empty()));
        attention.sort_by_key(|&at| course.students[at].grade.score.is_some());
        let clean =
            with_runs.iter().filter(|(_, runs)| runs.iter().all(|run| run.verdict == Verdict::Ac));
        let (clean, all) = (clean.count(), count(students.len(), "student"));
        Self {
            headline: match course.partial {
                Some(_) => format!("Partial marks for {all}"),
                None => format!("{clean} of {all} passed every case"),
            },
            partial: course.partial.map(text),
            late_policy: course.late_policy,
            identical: identical(&with_runs),
            students,
            attention,
            averages: averages(&marked),
            tallest: spread.iter().map(|&(_, students)| students).max().unwrap_or(0).max(1),
            spread,
            hardest: hardest_cases,
            alike: alike_students,
        }
    }
}

fn averages(marked: &[&Grade]) -> String {
    let mut scores: Vec<f64> = marked.iter().filter_map(|grade| grade.score).collect();
    scores.sort_by(f64::total_cmp);
    let Some(last) = scores.len().checked_sub(1) else { return "Nobody has a mark.".to_owned() };
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let median = scores[last / 2].midpoint(scores[last.div_ceil(2)]);
    let [mean, median, most] =
        [mean, median, marked[0].max_score].map(|points| without_trailing_zeros(points, 1));
    format!("{}: mean {mean} and median {median} out of {most}.", count(scores.len(), "mark"))
}

fn spread(marked: &[&Grade]) -> Vec<(String, usize)> {
    let tenth = |grade: &Grade| {
        (grade.score.unwrap_or(0.0) / grade.max_score * 10.0 + 1e-9).min(10.0) as usize
    };
    let bar = |wanted: usize| {
        let least = wanted * 10;
        let label = if least == 100 { "100%".into() } else { format!("{least}–{}%", least + 9) };
        (label, marked.iter().filter(|grade| tenth(grade) == wanted).count())
    };
    (0..=10).rev().map(bar).collect()
}

/// A program that did not compile says nothing of how hard a case is.
fn hardest(marked: &[&Run]) -> Vec<(String, Tally)> {
    let cases = marked.iter().flat_map(|run| &run.cases);
    let tried = cases.filter(|case| !matches!(case.verdict, Verdict::Ce | Verdict::Skip));
    let mut tallies = gather(tried, |case| case.name.as_str(), Tally::count);
    tallies.retain(|(_, tally)| tally.passed < tally.total);
    tallies.into_iter().map(|(name, tally)| (text(name), tally)).collect()
}

fn alike(marked: &[&Run]) -> Vec<Alike> {
    fn failures(run: &Run) -> Vec<(Verdict, &str)> {
        let failed = run.cases.iter().filter(|case| case.went_wrong());
        failed.map(|case| (case.verdict, case.name.as_str())).collect()
    }
    let mut sets = by_key(marked.iter().map(|run| (failures(run), text(&run.program))));
    sets.retain(|(failures, students)| !failures.is_empty() && students.len() > 1);
    sets.sort_by_key(|(_, students)| Reverse(students.len()));
    sets.into_iter()
        .map(|(other, students)| Alike { failures: describe(&other), students })
        .collect()
}

fn describe(failures: &[(Verdict, &str)]) -> String {
    if failures.iter().all(|&(verdict, _)| verdict == Verdict::Ce) {
        return Verdict::Ce.description().to_owned();
    }
    let named = failures.iter().map(|(verdict, name)| format!("{verdict} {}", text(name)));
    abridged_list(named, MOST_CASES_NAMED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CaseResult, Results};
    use crate::report::html::Student;

    fn student(name: &str, verdicts: &[Verdict]) -> Run {
        let mut run = Run::new("suite".into(), name.into());
        let case = |(index, &verdict)| CaseResult::new(&format!("case-{index}"), verdict, None);
        run.cases = verdicts.iter().enumerate().map(case).collect();
        run.summarize();
        run
    }

    #[test]
    fn blank_marks_and_compile_errors_do_not_skew_the_figures() {
        use Verdict::{Ac, Ce, Je, Wa};
        let runs = vec![
            student("full", &[Ac, Ac]),
            student("<i>one", &[Ac, Wa]),
            student("two", &[Ac, Wa]),
            student("unbuilt", &[Ce, Ce]),
            student("unjudged", &[Wa, Je]),
            Run { score: None, ..student("empty", &[]) },
        ];
        let grade = |run: &Run| Grade {
            score: run.score,
            max_score: run.max_score,
            attention: Vec::from_iter(
                run.score.is_none().then(|| "the submission is empty".into()),
            ),
            exercises: vec![Default::default()],
            ..Grade::default()
        };
        let grades = Vec::from_iter(runs.iter().map(grade));
        let students = Vec::from_iter(runs.iter().zip(&grades).map(|(run, grade)| Student {
            label: run.program.clone(),
            login: None,
            origin: None,
            grade,
            sources: vec![Vec::new()],
        }));
        let course = || Course { students: &students, late_policy: None, partial: None };
        let class = ClassPage::new(&runs, course(), &mut Evidence::default());
        assert_eq!(class.averages, "4 marks: mean 50 and median 50 out of 100.");
        let bars: Vec<_> = class.spread.iter().map(|&(_, students)| students).collect();
        assert_eq!(bars, [1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]);
        assert_eq!(class.attention.len(), 2);

        let mut page = Vec::new();
        super::super::write(&Results::new(runs), &[], Some(course()), &mut page).unwrap();
        let page = String::from_utf8(page).unwrap();
        let parts =
            ["1/3 (33.3%)", "2 students:</b> WA case-1<", "one, two<", "submission is empty"];
        assert_eq!(parts.map(|part| page.contains(part)), [true; 4]);
        assert!(!page.contains("<i>one"));
    }
}
