//! Packages of Polygon, standard and full.

mod solutions;
mod testsets;
pub(super) mod xml;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use self::xml::{Element, all, attribute, first, source};
use super::contest::{Draft, Package, graders, unsupported, working_file};
use super::loader::{FolderFormat, Loading};
use super::settings_text::SettingsText;
use crate::settings::{Layer, ProgramSpec, Protocol};
use crate::suite::{Suite, Validator};

const FILE: &str = "problem.xml";

pub(super) const FORMAT: FolderFormat =
    FolderFormat { name: "polygon", course_file: None, files: &[FILE], detect, load };

fn detect(folder: &Path) -> bool {
    SettingsText::read(&folder.join(FILE))
        .is_some_and(|settings| settings.mentions("<judging <testset"))
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    Draft::load(loading, FILE, |package, loading| {
        read(package, &package.read(FILE)?, loading.stated)
    })
}

pub(super) fn read(package: &Package, text: &str, stated: &Layer) -> Result<Draft> {
    let document = xml::parse(text)?;
    let problem = document.root_element();
    let judging = first(problem, "judging").context("it lacks <judging>")?;
    if let Some(count) = judging.attribute("run-count").filter(|count| *count != "1") {
        bail!(unsupported(format!("running a solution {count} times (run-count)")));
    }
    let assets = all(problem, "assets").into_iter().flat_map(|assets| assets.children());
    for asset in assets.filter(|asset| asset.first_element_child().is_some()) {
        let name = asset.tag_name().name();
        let known = ["checker", "interactor", "validator", "validators", "solutions"];
        ensure!(known.contains(&name), unsupported(format!("the asset <{name}>")));
    }
    let program = |element: Option<Element<'_>>| {
        element.map(|node| Ok(ProgramSpec::Path(package.file(source(node)?)?))).transpose()
    };
    let file = |key, stream| {
        working_file(judging.attribute(key).filter(|name| *name != stream).unwrap_or_default())
    };
    let checker = first(problem, "assets/checker").filter(|_| stated.checker.is_none());
    if let Some(kind) =
        checker.and_then(|node| node.attribute("type")).filter(|kind| *kind != "testlib")
    {
        bail!(unsupported(format!("a checker of the type {kind}")));
    }
    let solutions = all(problem, "assets/solutions/solution");
    let main = solutions.into_iter().find(|node| node.attribute("tag") == Some("main"));
    let (checker, interactor): (Result<_>, Result<_>) =
        (program(checker), program(first(problem, "assets/interactor")));
    let mut draft = Draft::new(Layer {
        checker: checker?,
        interactor: interactor?,
        protocol: Some(Protocol::Testlib),
        input_file: file("input-file", "stdin")?,
        output_file: file("output-file", "stdout")?,
        // Packages are often passed on without their solutions.
        reference: program(main).ok().flatten(),
        ..Layer::default()
    });
    add_resources(package, problem, &mut draft.suite.settings)?;
    // Old packages have one validator, with nothing around it.
    for element in
        [all(problem, "assets/validators/validator"), all(problem, "assets/validator")].concat()
    {
        let path = package.path(source(element)?)?;
        draft.suite.validators.push(Validator::new(path));
    }
    testsets::add(package, problem, judging, stated, &mut draft)?;
    draft.suite.read_examples = solutions::read;
    Ok(draft)
}

/// Gives solutions the resources that are meant for them, such as a grader.
fn add_resources(package: &Package, problem: Element<'_>, settings: &mut Layer) -> Result<()> {
    let mut sources = Vec::new();
    for file in all(problem, "files/resources/file") {
        let has =
            |path, name| all(file, path).iter().any(|node| node.attribute("name") == Some(name));
        if !has("assets/asset", "solution") {
            continue;
        }
        let path = package.file(attribute(file, "path")?)?;
        if has("stages/stage", "run") {
            settings.files.get_or_insert_default().push(path.clone());
        }
        if has("stages/stage", "compile") {
            if graders::by_language(std::slice::from_ref(&path), None).is_empty() {
                let shown = package.show(&path);
                bail!(unsupported(format!("building solutions with the resource {shown}")));
            }
            sources.push(path);
        }
    }
    settings.provide_by_language = graders::by_language(&sources, None);
    Ok(())
}

/// Whether a testlib checker's source has a way to give points.
pub(crate) fn may_give_points(checker: &ProgramSpec) -> bool {
    let source = checker.path().and_then(|path| SettingsText::read(path));
    source.is_some_and(|source| source.mentions("quitp _points \"points"))
}
