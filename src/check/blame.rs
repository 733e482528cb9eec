//! Who is to blame when an interaction goes wrong. Whoever failed first caused the other's failure.

use super::execution_failure;
use crate::model::units::KIB;
use crate::model::{Breach, ExitRule, Facts, Limits};

/// In a longer conversation than this, it is the program that asks too much.
const SHORT_TRANSCRIPT: u64 = 16 * KIB;

pub(crate) struct Conversation {
    pub program: Facts,
    pub interactor: Facts,
    /// The interactor rejected the program, or failed itself.
    pub interactor_objected: bool,
    /// The interactor ended without having seen the program's output end.
    pub interactor_was_first: bool,
    pub transcript_bytes: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// The interactor's ruling stands, however the program ended.
    InteractorsRuling,
    /// The program ran out of wall time while the interactor was computing.
    SlowInteractor,
    /// A crash or a broken limit of the program counts before the interactor's ruling.
    ProgramFirst,
}

pub(crate) fn blame(conversation: &Conversation, limits: &Limits) -> Blame {
    let Conversation { program, interactor, .. } = conversation;
    // Of the limits, an interactor can make the program break only the one on wall time.
    let has_waited = program.breach == Some(Breach::Wall);
    let was_stuck = has_waited && interactor.breach.is_some();
    if (program.breach.is_some() && !has_waited) || program.cpu > limits.time {
        Blame::ProgramFirst
    } else if conversation.interactor_objected && (conversation.interactor_was_first || was_stuck) {
        Blame::InteractorsRuling
    } else if has_waited
        && interactor.cpu > limits.wall / 2
        && conversation.transcript_bytes < SHORT_TRANSCRIPT
    {
        Blame::SlowInteractor
    } else {
        Blame::ProgramFirst
    }
}

/// Returns the index of the process that stands for the whole program, of several that an interactor
/// talks to. `conversations` are in the order in which the processes ended.
pub(crate) fn most_to_blame(conversations: &[Conversation], limits: &Limits) -> usize {
    let rank = |&index: &usize| {
        let conversation = &conversations[index];
        let program = &conversation.program;
        let has_failed =
            execution_failure(program, limits, ExitRule::SUCCESS, String::new).is_some();
        match blame(conversation, limits) {
            // One that only waited may have waited for another that failed by itself.
            Blame::ProgramFirst if has_failed && program.breach != Some(Breach::Wall) => 0,
            Blame::SlowInteractor => 1,
            Blame::ProgramFirst if has_failed => 2,
            _ => 3,
        }
    };
    (0..conversations.len()).min_by_key(rank).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Blame::*;
    use super::*;
    use crate::model::Ending;

    #[test]
    fn whoever_fails_first_is_to_blame() {
        let facts = |breach, seconds| Facts {
            ending: Ending::Exited(1),
            breach,
            cpu: Duration::from_secs(seconds),
            wall: Duration::from_secs(5),
            queued: Duration::ZERO,
            memory: None,
        };
        let (quick, busy, waiting) = (facts(None, 0), facts(None, 4), facts(Some(Breach::Wall), 0));
        for (program, interactor, objected, was_first, transcript_bytes, expected) in [
            (quick, quick, true, true, 10, InteractorsRuling),
            (quick, quick, true, false, 10, ProgramFirst),
            (quick, quick, false, true, 10, ProgramFirst),
            (facts(Some(Breach::Memory), 0), quick, true, true, 10, ProgramFirst),
            (busy, quick, true, true, 10, ProgramFirst),
            (waiting, quick, true, false, 10, ProgramFirst),
            (waiting, waiting, true, false, 10, InteractorsRuling),
            (waiting, busy, true, false, 10, SlowInteractor),
            (waiting, busy, true, false, SHORT_TRANSCRIPT, ProgramFirst),
        ] {
            let conversation = Conversation {
                program,
                interactor,
                interactor_objected: objected,
                interactor_was_first: was_first,
                transcript_bytes,
            };
            assert_eq!(
                blame(&conversation, &Limits::DEFAULT),
                expected,
                "{program:?} {interactor:?}"
            );
        }
    }
}
