//! What a gate reports about the results.

pub(crate) struct GateFinding {
    /// Whether the gate passed. It is `None` for a note that decides nothing.
    pub holds: Option<bool>,
    pub text: String,
    pub items: Vec<String>,
}

impl GateFinding {
    pub(super) fn gate(holds: bool, text: String) -> Self {
        Self { holds: Some(holds), text, items: Vec::new() }
    }
}
