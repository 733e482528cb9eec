//! From a student's judged exercises to the one mark that every output shows.

use super::adjustments::Adjustment;
use super::intake::Student;
use super::{Adjustments, Exercise, LatePolicy};
use crate::model::summary::show_points;
use crate::model::{ExerciseGrade, Grade, Run, Verdict, exercise_points, units};

pub(crate) struct Graded<'a> {
    pub student: &'a Student,
    /// In the order of the grade's exercises.
    pub(super) exercises: Vec<Exercise<'a>>,
    pub grade: Grade,
}

impl<'a> Graded<'a> {
    /// There is at least one exercise.
    pub(crate) fn new(
        student: &'a Student,
        exercises: Vec<Exercise<'a>>,
        by_hand: &Adjustments,
        late: &LatePolicy,
    ) -> Self {
        let none = Adjustment::default();
        let whole = by_hand.of(student, None).unwrap_or(&none);
        let mut grade = Grade {
            student: student.name.clone(),
            id: student.id.clone(),
            set_score: whole.score,
            handed_in: student.timing.handed_in.as_ref().and_then(|time| late.show(time)),
            added: whole.add,
            comments: whole.comments.clone(),
            ..Grade::default()
        };
        let (mut earned, mut penalty) = (Some(0.0), 0.0);
        for exercise in &exercises {
            let name = &exercise.run.suite;
            let own = by_hand.of(student, Some(name)).unwrap_or(&none);
            let (judged_score, max_score) = exercise_points(&exercise.run);
            let score = own.score.or(judged_score);
            let days = late.days_late(&student.timing, own.due.as_ref().or(whole.due.as_ref()));
            earned = earned.zip(score).map(|(sum, score)| sum + score);
            penalty += score.unwrap_or(0.0) * late.loss(days);
            grade.days_late = grade.days_late.max(days);
            grade.added += own.add;
            grade.comments.extend(own.comments.iter().map(|comment| format!("{name}: {comment}")));
            grade.exercises.push(ExerciseGrade {
                name: name.clone(),
                score: score.map(|score| tidy(score + own.add, max_score)),
                max_score,
                judged_score,
                set_score: own.score,
                missing: exercise.run.missing,
                manual: exercise.run.manual,
            });
        }
        let most = grade.exercises.iter().map(|grade| grade.max_score).sum();
        // A mark that only a person can give is no change to a judged one.
        let first_mark = |own: &ExerciseGrade| {
            if own.manual { own.set_score.or(Some(0.0)) } else { own.judged_score }
        };
        let judged: Option<f64> = grade.exercises.iter().map(first_mark).sum();
        (grade.max_score, grade.judged_score) = (most, judged.map(|number| tidy(number, most)));
        // A total that the teacher has set is the mark that they mean to give.
        if whole.score.is_none() && earned.is_some() {
            grade.late_penalty = tidy(penalty, most);
        }
        grade.score = whole
            .score
            .or(earned)
            .map(|number| tidy(number - grade.late_penalty + grade.added, most));
        let mut graded = Self { student, exercises, grade };
        (graded.grade.notes, graded.grade.attention) = (graded.notes(), graded.attention(late));
        graded
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.exercises.iter().map(|exercise| &exercise.run)
    }

    /// Returns the verdict that most needs the teacher's eye.
    pub(crate) fn verdict(&self) -> Verdict {
        let rank = |exercise: &&Exercise<'_>| {
            let (verdict, is_blank) = (exercise.run.verdict, exercise.is_blank());
            (
                exercise.run.manual,
                !verdict.is_undecided(),
                !is_blank,
                !verdict.is_failure(),
                verdict == Verdict::Ac,
            )
        };
        self.exercises
            .iter()
            .min_by_key(rank)
            .map_or(Verdict::Skip, |exercise| exercise.run.verdict)
    }

    /// Whether the mark is blank because of the judge or the suite.
    pub(crate) fn is_undecided(&self) -> bool {
        let open = self.runs().zip(&self.grade.exercises).filter(|(_, own)| own.score.is_none());
        self.grade.score.is_none() && open.into_iter().any(|(run, _)| run.verdict.is_undecided())
    }

    /// Whether the mark is blank only until a person has marked an exercise.
    pub(crate) fn waits_only_for_manual(&self) -> bool {
        self.grade.score.is_none()
            && self.grade.exercises.iter().all(|own| own.manual || own.score.is_some())
    }

    /// Whether an exercise was judged, and its mark waits for the teacher.
    pub(super) fn is_held_back(&self) -> bool {
        self.exercises.iter().any(|exercise| exercise.is_held_back)
    }

    /// Returns all that the teacher should know beside the mark, and first why there is none.
    pub(crate) fn note(&self) -> String {
        self.grade.notes.join("; ")
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = match &self.exercises[..] {
            [only] => vec![only.note(&self.student.notes)],
            several => {
                let mut several = Vec::from_iter(several);
                several.sort_by_key(|exercise| !exercise.is_blank());
                let notes = self.by_exercise(
                    several.into_iter().map(|exercise| (exercise, exercise.note(&[]))),
                );
                [notes, self.student.notes.clone()].concat()
            }
        };
        notes.retain(|note| !note.is_empty());
        let unmarked = self
            .grade
            .exercises
            .iter()
            .filter(|own| own.manual && own.score.is_none() && self.grade.score.is_none());
        notes.extend(unmarked.map(|own| format!("{} has yet to be marked by hand", own.name)));
        let is_over = |own: &&ExerciseGrade| own.set_score > Some(own.max_score);
        let over = self.grade.exercises.iter().filter(is_over);
        notes.extend(over.map(|own| format!("{} was given more than its maximum", own.name)));
        [notes, self.grade.changes()].concat()
    }

    fn attention(&self, late: &LatePolicy) -> Vec<String> {
        let Grade { score, judged_score, set_score, max_score, days_late, .. } = self.grade;
        let above = |judged: Option<f64>, set: Option<f64>, most| {
            let judged = judged.filter(|&judged| set.is_some_and(|set| set < judged))?;
            let judged = show_points(Some(judged), most);
            Some(format!("judged {judged}, which is above the score that was set"))
        };
        let of_exercise = |(exercise, grade): (&'_ Exercise<'a>, &ExerciseGrade)| {
            if set_score.or(grade.set_score).is_some() {
                above(grade.judged_score, grade.set_score, grade.max_score).unwrap_or_default()
            } else if exercise.run.verdict == Verdict::Ce {
                "does not compile, and scores 0".to_owned()
            } else if exercise.run.manual {
                exercise.submission.notes.join("; ")
            } else if exercise.run.score.is_none() {
                exercise.run.why_blank().to_owned()
            } else {
                String::new()
            }
        };
        let exercises = self.exercises.iter().zip(&self.grade.exercises);
        let mut reasons = self.by_exercise(exercises.map(|pair| (pair.0, of_exercise(pair))));
        reasons.extend(above(judged_score, set_score, max_score));
        let is_over = |own: &ExerciseGrade| own.manual && own.score > Some(own.max_score);
        if score > Some(max_score) || self.grade.exercises.iter().any(is_over) {
            reasons.push("the mark is above the maximum".to_owned());
        }
        if late.percent.is_some() && days_late.is_none() && set_score.is_none() {
            reasons.push("lateness is unknown, so there is no penalty".to_owned());
        }
        reasons
    }

    /// Puts the exercises' names before texts, unless all exercises have the same one.
    fn by_exercise<'e>(
        &self,
        texts: impl Iterator<Item = (&'e Exercise<'e>, String)>,
    ) -> Vec<String> {
        let mut texts = Vec::from_iter(texts);
        let is_shared = texts.iter().all(|(_, text)| *text == texts[0].1);
        texts.truncate(if is_shared { 1 } else { self.exercises.len() });
        texts.retain(|(_, text)| !text.is_empty());
        let named = |(exercise, text): (&Exercise<'_>, String)| {
            if is_shared { text } else { format!("{}: {text}", exercise.run.suite) }
        };
        texts.into_iter().map(named).collect()
    }
}

/// Drops the noise of binary fractions, so that full marks equal `most`. No mark is below 0.
fn tidy(points: f64, most: f64) -> f64 {
    if (points - most).abs() < 1e-8 { most } else { units::tidy(points.max(0.0)) }
}
