//! Links between the pages, to their headings and to other files of the repository.

use std::collections::BTreeSet;
use std::path::Path;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{events, pages, read};
use crate::support::repository;

/// The anchors that GitHub gives the headings.
fn anchors(markdown: &str) -> BTreeSet<String> {
    let (mut anchors, mut heading) = (BTreeSet::new(), String::new());
    for event in events(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                anchors.insert(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_listed() {
    let (mut broken, mut listed) = (Vec::new(), BTreeSet::from(["README.md".to_owned()]));
    for page in pages() {
        for event in events(&read(&page)) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            if dest_url.starts_with("https://") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = match file {
                "" => page.clone(),
                _ => Path::new(&page).with_file_name(file).to_str().unwrap().to_owned(),
            };
            let exists = Path::new(&repository(&target)).exists();
            if !exists || !(anchor.is_empty() || anchors(&read(&target)).contains(anchor)) {
                broken.push(format!("{page}: {dest_url}"));
            }
            if page == "README.md" {
                listed.insert(target);
            }
        }
    }
    assert!(broken.is_empty(), "these lead nowhere: {broken:#?}");
    let unlisted = Vec::from_iter(pages().into_iter().filter(|it| !listed.contains(it)));
    assert!(unlisted.is_empty(), "the README does not link to {unlisted:?}");
}
