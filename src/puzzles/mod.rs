//! The built-in puzzles.
