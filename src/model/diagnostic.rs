//! A message about a failure, whose parts know who may read them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    Everyone,
    /// Whoever runs the judge. A student cannot pass it a flag or change the suite.
    Operator,
    /// Students read it in the place of something that is for the operator.
    Students,
}

/// A headline, then a hint on each further line. It displays as the operator reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic(Vec<(Audience, String)>);

impl Diagnostic {
    pub(crate) fn for_operator(text: impl Into<String>) -> Self {
        Self(vec![(Audience::Operator, text.into())])
    }

    /// Makes a message that the operator and students read in different words.
    pub(crate) fn split(for_operator: &str, for_students: &str) -> Self {
        Self::from("")
            .advice(for_operator)
            .then(Self(vec![(Audience::Students, for_students.into())]))
    }

    /// Rewrites each part, and keeps its audience.
    pub(crate) fn map(self, rewrite: impl Fn(&str) -> String) -> Self {
        Self(self.0.into_iter().map(|(audience, text)| (audience, rewrite(&text))).collect())
    }

    /// Continues the last line with advice that only the operator can follow.
    pub(crate) fn advice(self, text: impl Into<String>) -> Self {
        self.then(Self::for_operator(text))
    }

    /// Continues the last line.
    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Adds a line.
    pub(crate) fn hint(mut self, hint: Self) -> Self {
        self.0.push((hint.0[0].0, "\n".to_owned()));
        self.then(hint)
    }

    pub(crate) fn headline(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().to_owned()
    }

    pub(crate) fn for_students(&self) -> String {
        let open = self.0.iter().filter(|(audience, _)| *audience != Audience::Operator);
        open.map(|(_, text)| text.as_str()).collect()
    }

    /// Returns `message` and `student_message`, as results hold them.
    pub(crate) fn to_messages(&self) -> (Option<String>, Option<String>) {
        let (whole, for_students) = (self.to_string(), self.for_students());
        let differs = whole != for_students;
        (Some(whole), differs.then_some(for_students))
    }

    /// Joins the causes of an error, of which any may be a diagnostic itself.
    pub(crate) fn of_causes<'a>(
        causes: impl Iterator<Item = &'a (dyn std::error::Error + 'static)>,
    ) -> Self {
        let parts =
            causes.map(|cause| cause.downcast_ref().cloned().unwrap_or(cause.to_string().into()));
        parts.reduce(|all: Self, cause| all.then(": ").then(cause)).unwrap_or("".into())
    }
}

impl<T: Into<String>> From<T> for Diagnostic {
    fn from(text: T) -> Self {
        Self(vec![(Audience::Everyone, text.into())])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = self.0.iter().filter(|(audience, _)| *audience != Audience::Students);
        parts.try_for_each(|(_, text)| formatter.write_str(text))
    }
}

impl std::error::Error for Diagnostic {}
