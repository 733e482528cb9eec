//! What a Maven, Gradle or IDE project has beside its main sources: jars, resources, and the name
//! of its main class.

use super::file::{Entry, SourceFile, extension, file_name, is_data};
use super::listing::Owner;
use super::selection::check_size;
use super::{Resolution, few, maven};
use crate::model::Diagnostic;
use crate::program::compile::OUT;
use crate::program::java::{self, JARS};
use crate::program::references::Syntax;

/// The jars in these were made from the sources, or serve only the build tool and the tests.
const OTHER_JARS: [&str; 8] = ["target", "build", "out", "dist", "bin", "gradle", "test", "tests"];
/// Resources are named from the first of these that they lie in.
const RESOURCE_ROOTS: [&str; 5] =
    ["/src/main/resources/", "/src/main/java/", "/resources/", "/res/", "/src/"];
pub(super) const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
/// These may name the main class too.
const IDE_FILES: [&str; 3] = ["manifest.mf", "project.properties", "build.xml"];

/// Adds the jars and resources among `files` to the data of a program in Java. Returns the source
/// that the project starts from, if it says so and there is a choice.
pub(super) fn complete(
    files: &[Entry],
    owner: Owner<'_>,
    resolution: &mut Resolution,
) -> Result<Option<String>, Diagnostic> {
    if !resolution.files.iter().any(|file| file.syntax() == Syntax::Java) {
        return Ok(None);
    }
    let is_main = |entry: &&Entry| {
        let mut folders = entry.name.split('/').rev().skip(1);
        !folders.any(|folder| OTHER_JARS.contains(&folder)) && owner.may_read_as_data(entry)
    };
    let files = Vec::from_iter(files.iter().filter(is_main));
    let called = |names: &'static [&str]| {
        files
            .iter()
            .copied()
            .filter(|entry| names.contains(&&*file_name(&entry.name).to_lowercase()))
    };
    let (mut declared, mut unread) = (Vec::new(), Vec::new());
    for entry in called(&BUILD_FILES) {
        let listed = match &*extension(&entry.name) {
            _ if entry.is_large() => Err("it is over 1 MiB".to_owned()),
            "xml" => maven::in_pom(&entry.text(), false).map_err(|error| error.to_string()),
            _ => Ok(maven::in_gradle(&entry.text())),
        };
        match listed {
            Ok(listed) => declared.extend(listed),
            Err(cause) => unread.push(format!("{} was not read: {cause}", entry.name)),
        }
    }
    let (downloaded, missing) = maven::jars(declared);
    let provided = resolution.provided.iter().filter(|file| extension(&file.name) == "jar");
    let own = Vec::from_iter(files.iter().copied().filter(|entry| extension(&entry.name) == "jar"));
    check_size(&own)?;
    let jars =
        provided.map(|file| file.path.clone()).chain(own.iter().map(|entry| entry.path.clone()));
    for (index, path) in jars.chain(downloaded).enumerate() {
        resolution.data.push(Entry { name: format!("{OUT}/{JARS}/{index}.jar"), path }.read(None)?);
    }
    let uses = |sign| resolution.files.iter().any(|file| file.text().contains(sign));
    if uses("getResource") || uses("ResourceBundle") {
        let resources = Vec::from_iter(files.iter().filter_map(|entry| resource(entry)));
        check_size(&Vec::from_iter(&resources))?;
        for file in resources.iter().map(|entry| entry.read(None)) {
            let file = file?;
            if !file.is_replaced_by(&resolution.data) {
                resolution.data.push(file);
            }
        }
    }
    if !missing.is_empty() {
        resolution.notes.push(format!("this machine lacks {}", few(&missing)));
    }
    // Gradle's catalogues and an IDE's settings name libraries in ways that are not read here.
    let has_unread = called(&BUILD_FILES).any(|entry| entry.text().contains("libs."))
        || files
            .iter()
            .any(|entry| extension(&entry.name) == "iml" && entry.text().contains("\"library\""));
    resolution.may_lack_libraries = !missing.is_empty() || has_unread || !unread.is_empty();
    resolution.notes.extend(unread);
    let settings = called(&BUILD_FILES).chain(called(&IDE_FILES)).map(Entry::text);
    Ok(stated_main(&String::from_iter(settings), &resolution.files))
}

fn resource(entry: &Entry) -> Option<Entry> {
    let path = format!("/{}", entry.name);
    let (_, name) = RESOURCE_ROOTS.iter().find_map(|root| path.split_once(root))?;
    let is_resource = extension(name) != "java" && is_data(name);
    is_resource.then(|| entry.renamed(format!("{OUT}/{name}")))
}

fn stated_main(settings: &str, sources: &[SourceFile]) -> Option<String> {
    let is_about_main =
        |line: &&str| line.to_lowercase().replace(['-', '.'], "").contains("mainclass");
    let lines = settings.lines().filter(is_about_main);
    let words =
        Vec::from_iter(lines.flat_map(|line| {
            line.split(|character| character != '.' && !java::is_word(character))
        }));
    let starts = sources.iter().map(|file| (file, java::outline(&file.text()).main_classes));
    let starts = Vec::from_iter(starts.filter(|(_, classes)| !classes.is_empty()));
    let mut named =
        starts.iter().filter(|(_, classes)| classes.iter().any(|class| words.contains(&&**class)));
    let (only, _) = named.next().filter(|_| starts.len() > 1 && named.next().is_none())?;
    Some(only.name.clone())
}
