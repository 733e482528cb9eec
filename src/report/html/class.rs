//! What a teacher wants to know of a whole class.

use std::cmp::Reverse;
use std::io;

use super::decisions::Decisions;
use super::evidence::Evidence;
use super::students::{Course, Identical, StudentRow, identical};
use super::text;
use crate::model::summary::{Tally, gather};
use crate::model::units::{count, without_trailing_zeros};
use crate::model::{CaseResult, Grade, Results, Run, Verdict};

const HARDEST: usize = 10;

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
    /// Each case's name, how many passed it, and its view.
    pub hardest: Vec<(String, Tally, usize)>,
    /// Those that several students share, and then the others.
    pub mistakes: [Vec<MistakeRow>; 2],
    pub manual: Vec<(usize, String)>,
    /// JSON for the script that takes the teacher's decisions.
    pub decisions: String,
    pub command: String,
}

pub(super) struct MistakeRow {
    /// An index into the results' mistakes.
    pub at: usize,
    pub summary: String,
    pub view: usize,
    /// Indices into the students.
    pub students: Vec<usize>,
}

impl ClassPage {
    pub(super) fn new(
        results: &Results,
        course: Course<'_>,
        evidence: &mut Evidence,
    ) -> io::Result<Self> {
        let runs = &results.runs;
        let grades = course.students.iter().map(|student| student.grade);
        let marked = Vec::from_iter(grades.filter(|grade| grade.score.is_some()));
        let exercises = course.students.first().map_or(1, |student| student.grade.exercises.len());
        let spread = spread(&marked);
        let named = |suite: &str, what: &str| {
            text(&if exercises > 1 { format!("{suite}: {what}") } else { what.to_owned() })
        };
        let with_runs = Vec::from_iter(course.students.iter().zip(runs.chunks(exercises)));
        let students = Vec::from_iter(
            with_runs.iter().map(|(student, runs)| StudentRow::new(student, runs, evidence)),
        );
        let hardest = hardest(runs).into_iter().map(|(suite, case, tally, failures)| {
            let name = named(suite, case);
            (name.clone(), tally, evidence.add_failures_of_case(&name, &failures))
        });
        let hardest = hardest.collect();
        let mistakes = results.mistakes.iter().enumerate().filter_map(|(at, mistake)| {
            let run = with_runs[*mistake.members.first()?]
                .1
                .iter()
                .find(|run| run.suite == mistake.exercise)?;
            let view =
                evidence.add_case(run, run.cases.iter().find(|case| case.name == mistake.case)?);
            let mut students = mistake.members.clone();
            students.sort_unstable();
            Some(MistakeRow {
                at,
                summary: named(&mistake.exercise, &mistake.summary),
                view,
                students,
            })
        });
        let mistakes =
            <[_; 2]>::from(mistakes.partition::<Vec<_>, _>(|row| row.students.len() > 1));
        let manual = runs.iter().take(exercises).enumerate().filter(|(_, run)| run.manual);
        let decisions = super::embedded(&Decisions::new(&course, &students, &results.mistakes))?;
        let mut attention =
            Vec::from_iter((0..students.len()).filter(|&at| !students[at].attention.is_empty()));
        attention.sort_by_key(|&at| course.students[at].grade.score.is_some());
        let clean = with_runs
            .iter()
            .filter(|(_, runs)| runs.iter().all(|run| run.manual || run.verdict == Verdict::Ac));
        let (clean, all) = (clean.count(), count(students.len(), "student"));
        Ok(Self {
            mistakes,
            decisions,
            manual: manual.map(|(at, run)| (at, text(&run.suite))).collect(),
            command: text(course.command),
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
            hardest,
        })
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

type Failures<'a> = Vec<(&'a Run, &'a CaseResult)>;

/// Returns each one's suite and name. A program that did not compile says nothing of how hard a case is.
fn hardest(runs: &[Run]) -> Vec<(&str, &str, Tally, Failures<'_>)> {
    let marked = runs.iter().filter(|run| run.score.is_some());
    let cases = marked.flat_map(|run| run.cases.iter().map(move |case| (run, case)));
    let tried = cases.filter(|(_, case)| !matches!(case.verdict, Verdict::Ce | Verdict::Skip));
    let by_case: Vec<(_, Failures<'_>)> =
        gather(tried, |&(run, case)| (run.suite.as_str(), case.name.as_str()), Vec::push);
    let mut hardest = Vec::new();
    for ((suite, name), mut results) in by_case {
        let mut tally = Tally::default();
        results.iter().for_each(|(_, case)| tally.count(case));
        results.retain(|(_, case)| case.went_wrong());
        hardest.extend((!results.is_empty()).then_some((suite, name, tally, results)));
    }
    hardest.sort_by_key(|(.., failures)| Reverse(failures.len()));
    hardest.truncate(HARDEST);
    hardest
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
            sheet_id: "",
            handed_in: Vec::new(),
            folders: vec![String::new()],
            login: None,
            origin: None,
            grade,
            sources: vec![Vec::new()],
        }));
        let course = || Course {
            students: &students,
            late_policy: None,
            partial: None,
            sheet: Vec::new(),
            command: "",
        };
        let class = ClassPage::new(&Results::new(runs.clone()), course(), &mut Evidence::default())
            .unwrap();
        assert_eq!(class.averages, "4 marks: mean 50 and median 50 out of 100.");
        let bars: Vec<_> = class.spread.iter().map(|&(_, students)| students).collect();
        assert_eq!(bars, [1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]);
        assert_eq!(class.attention.len(), 2);

        let mut page = Vec::new();
        super::super::write(&Results::new(runs), &[], Some(course()), &mut page).unwrap();
        let page = String::from_utf8(page).unwrap();
        let parts = ["1/3 (33.3%)", "failed by 2 students", "WA two", "submission is empty"];
        assert_eq!(parts.map(|part| page.contains(part)), [true; 4]);
        assert!(!page.contains("<i>one"));
    }
}
