//! What students' programs do wrong, and who shares it.

use serde::{Deserialize, Serialize};

/// How one run failed. Two that failed in the same way have equal ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Symptom {
    /// A digest of the wrong values, the failed assertion or the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// What is wrong, where the values themselves are right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
    /// A digest of the text that it printed beside them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra: Option<String>,
}

/// Users store this as JSON. A field may be added; none may change or go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mistake {
    /// It stays the same when the class is graded again.
    pub id: String,
    pub exercise: String,
    pub summary: String,
    /// The smallest case that shows it, and a visible one if there is any.
    pub case: String,
    /// Their ids. The first has the shortest program.
    pub students: Vec<String>,
    /// The same students, by their places in the class, since two may have one id.
    #[serde(skip)]
    pub members: Vec<usize>,
}
