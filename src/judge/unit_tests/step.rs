//! A shell line that may run a framework. It passes only if the tests reported, as a test runner
//! can exit with 0 for many other reasons.

use std::io::Read;

use super::ruling_of;
use crate::check::Ruling;
use crate::exec::Execution;
use crate::frameworks::{Event, EventKind, probe};
use crate::model::units::MIB;
use crate::model::{Channel, Ending, Limits, Probing, Verdict};

const LONGEST_LOG: u64 = 16 * MIB;

/// Returns the failure that the probes' log shows, if it shows one.
pub(in crate::judge) fn rule_on_step(
    probing: Probing,
    execution: &Execution,
    limits: &Limits,
) -> Option<Ruling> {
    let (Ending::Exited(code @ ..128), false) = (execution.facts.ending, probing == Probing::None)
    else {
        return None;
    };
    let mut log = Vec::new();
    if let Some(content) = execution.output(&Channel::File(probe::LOG.into())) {
        content.reader().take(LONGEST_LOG).read_to_end(&mut log).ok()?;
    }
    let events = Vec::from_iter(log.split(|&byte| byte == b'\n').filter_map(Event::parse));
    if events.is_empty() && probing == Probing::IfAnyRun {
        return None;
    }
    let mut rulings = events.iter().filter_map(|event| ruling_of(event, limits));
    let count = |kind| events.iter().filter(|event| event.kind == kind).count();
    let silence = match () {
        _ if count(EventKind::Start) != count(EventKind::End) => {
            Some("exited with code 0 before its tests had ended")
        }
        _ => (count(EventKind::Pass) == 0)
            .then_some("exited with code 0, but no test reported a pass"),
    };
    let silence = silence.filter(|_| code == 0).map(|message| Ruling::new(Verdict::Re, message));
    rulings.find(|ruling| ruling.verdict != Verdict::Ac).or(silence)
}
