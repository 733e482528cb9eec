//! The programs that are about to be built. They show which work is worth sharing.

use std::sync::Arc;

use super::recipe::Kind;
use super::source_program::SourceProgram;
use super::{Builder, Recipe};
use crate::lock::lock;

impl Builder {
    /// Announces builds, in their order. It changes only how long they take.
    pub(crate) fn expect<'a>(&self, recipes: impl Iterator<Item = &'a Recipe>) {
        let programs = recipes.filter_map(|recipe| match &recipe.kind {
            Kind::Source(program) => Some(Arc::clone(program)),
            _ => None,
        });
        *lock(&self.expected) = programs.collect();
    }

    /// Returns at most `most` of the expected programs that are `wanted` and not in the cache.
    pub(super) fn unbuilt(
        &self,
        most: usize,
        wanted: impl Fn(&SourceProgram) -> bool,
    ) -> Vec<Arc<SourceProgram>> {
        let expected = lock(&self.expected);
        let unbuilt =
            expected.iter().filter(|it| wanted(it) && !self.cache.has(&self.cache_key(it)));
        unbuilt.take(most).cloned().collect()
    }

    pub(super) fn stop_expecting(&self, program: &SourceProgram) {
        lock(&self.expected).retain(|it| !std::ptr::eq(&**it, program));
    }
}
