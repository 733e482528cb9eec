//! Finding things in `problem.xml`.

use anyhow::{Context, Result, bail, ensure};
use roxmltree::{Document, Error, Node, ParsingOptions};

use crate::formats::settings_file::MOST_NODES;
use crate::suite::DEEPEST_NESTING;

pub(super) type Element<'a> = Node<'a, 'a>;

pub(in crate::formats) fn parse(text: &str) -> Result<Document<'_>> {
    let options = ParsingOptions { nodes_limit: MOST_NODES as u32, ..ParsingOptions::default() };
    // An editor may have left an empty line above the declaration.
    let document = match Document::parse_with_options(text.trim_start(), options) {
        Err(Error::NodesLimitReached) => bail!("it has more than the limit of {MOST_NODES} nodes"),
        parsed => parsed.context("it is not valid XML")?,
    };
    let mut elements = document.descendants().filter(Node::is_element);
    ensure!(
        elements.all(|element| element.ancestors().nth(DEEPEST_NESTING + 1).is_none()),
        "it has more than the limit of {DEEPEST_NESTING} levels"
    );
    Ok(document)
}

/// Returns the elements at a path like `assets/solutions/solution`.
pub(super) fn all<'a>(top: Element<'a>, path: &str) -> Vec<Element<'a>> {
    path.split('/').fold(vec![top], |parents, name| {
        parents.iter().flat_map(Node::children).filter(|node| node.has_tag_name(name)).collect()
    })
}

pub(super) fn first<'a>(top: Element<'a>, path: &str) -> Option<Element<'a>> {
    all(top, path).first().copied()
}

pub(super) fn text<'a>(top: Element<'a>, path: &str) -> Result<&'a str> {
    let text = first(top, path).and_then(|node| node.text()).map(str::trim);
    text.with_context(|| format!("<{}> lacks <{path}>", top.tag_name().name()))
}

pub(super) fn attribute<'a>(element: Element<'a>, name: &str) -> Result<&'a str> {
    let value = element.attribute(name);
    value.with_context(|| format!("<{}> lacks the attribute {name}", element.tag_name().name()))
}

/// Returns the path of a program's source.
pub(super) fn source<'a>(program: Element<'a>) -> Result<&'a str> {
    let lack = || format!("<{}> lacks <source>", program.tag_name().name());
    attribute(first(program, "source").with_context(lack)?, "path")
}
