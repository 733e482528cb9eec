//! The command that judges one case of a run again.

use crate::files::shell_option;
use crate::model::{CaseResult, Rerun, Run};

impl Run {
    pub(crate) fn rerun_command(&self, case: &CaseResult) -> Option<String> {
        let own = case.detail.as_ref().and_then(|detail| detail.rerun.clone());
        own.or_else(|| Some(self.rerun.as_ref()?.of_case(&case.name)))
    }

    pub(crate) fn set_rerun(&mut self, rerun: Rerun) {
        for CaseResult { name, detail, .. } in &mut self.cases {
            detail.iter_mut().for_each(|detail| detail.rerun = Some(rerun.of_case(name)));
        }
        self.rerun = Some(rerun);
    }
}

impl Rerun {
    fn of_case(&self, name: &str) -> String {
        format!("{} {}", self.command, shell_option("filter", format!("{}{name}", self.prefix)))
    }
}
