//! The report that nearly every framework can write.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Event, EventKind};
use crate::files::text::excerpt;
use crate::files::{Content, clean};
use crate::model::units::{MIB, show_size};

const LARGEST: u64 = 32 * MIB;
const MOST_NODES: u32 = 2_000_000;
const DEEPEST: usize = 64;
const MOST_LINES: usize = 12;

/// Returns how each test of some reports ended, and how long it took. A test's id is `FILE/TEST`,
/// with a number after it if others have the same.
pub(crate) fn read(reports: &[Content]) -> Result<Vec<(Event, Duration)>> {
    let size: u64 = reports.iter().map(Content::len).sum();
    ensure!(size <= LARGEST, "it is larger than the limit of {}", show_size(LARGEST));
    let (mut events, mut uses) = (Vec::new(), HashMap::<String, usize>::new());
    for report in reports {
        let text = String::from_utf8_lossy(&clean(&report.to_vec()?)).into_owned();
        ensure!(depth(&text) <= DEEPEST, "it is nested deeper than the limit of {DEEPEST}");
        let options = roxmltree::ParsingOptions { nodes_limit: MOST_NODES, ..Default::default() };
        let document =
            roxmltree::Document::parse_with_options(&text, options).context("it is not XML")?;
        for node in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let mut event = event_of(node);
            let uses = uses.entry(event.test.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            event.test.extend((*uses > 1).then(|| format!(" ({uses})")));
            let seconds = node.attribute("time").and_then(|time| time.parse().ok());
            let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            events.push((event, time.unwrap_or_default()));
        }
    }
    Ok(events)
}

/// Returns how deep the suites are nested, since the parser recurses.
fn depth(text: &str) -> usize {
    let tags = text
        .split('<')
        .skip(1)
        .filter(|tag| tag.starts_with(['/', '_']) || tag.starts_with(char::is_alphabetic));
    let depths = tags.scan(0_usize, |depth, tag| {
        let is_closed = tag.split_once("/>").is_some();
        *depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            *depth + usize::from(!is_closed)
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn event_of(node: roxmltree::Node<'_, '_>) -> Event {
    let name = node.attribute("name").unwrap_or_default().trim();
    let suite = node.ancestors().skip(1).find_map(|suite| suite.attribute("name"));
    // Jest repeats the test's name as that of its class.
    let class = node.attribute("classname").filter(|class| !["", name].contains(&class.trim()));
    let file = class.or(suite).unwrap_or("tests").trim();
    let child = |tag| node.children().find(|child| child.has_tag_name(tag));
    let outcomes =
        [("error", EventKind::Error), ("failure", EventKind::Fail), ("skipped", EventKind::Skip)];
    let outcome = outcomes.into_iter().find_map(|(tag, kind)| Some((kind, child(tag)?)));
    let was_run =
        !["notrun", "skipped", "disabled"].contains(&node.attribute("status").unwrap_or(""));
    let (kind, text) = match outcome {
        Some((kind, child)) => (kind, message_of(child)),
        None => (if was_run { EventKind::Pass } else { EventKind::Skip }, String::new()),
    };
    let plain = |text: &str| text.replace(char::is_control, " ");
    Event { kind, test: format!("{}/{}", plain(file).replace('/', "."), plain(name)), text }
}

fn message_of(node: roxmltree::Node<'_, '_>) -> String {
    const FRAMEWORKS: [&str; 7] = [
        "node_modules",
        "node:",
        "at org.junit.",
        "at java.",
        "at jdk.",
        "at org.apache.maven.",
        "<anonymous>)",
    ];
    let (message, body) =
        (node.attribute("message").unwrap_or("").trim(), node.text().unwrap_or(""));
    let is_own = |line: &&str| {
        !line.is_empty() && !FRAMEWORKS.iter().any(|framework| line.contains(framework))
    };
    let lines = Some(message).filter(|_| !body.contains(message)).into_iter();
    let lines = lines.chain(body.lines().map(str::trim)).filter(is_own);
    excerpt::head(Vec::from_iter(lines).join("\n").as_bytes(), MOST_LINES)
        .text
        .trim_end()
        .to_owned()
}
