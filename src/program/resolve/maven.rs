//! What Maven's and Gradle's files declare, and the jars of that among the user's downloads.
//!
//! Neither tool is run, since both need the network for their own plugins.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;

use roxmltree::{Document, Node};

use super::file::Entry;
use crate::files::{is_plain_name, natural_order, read_text_file};
use crate::program::project::dependencies::users_folder;

const MOST_JARS: usize = 200;
const GRADLE_SCOPES: [&str; 5] = ["implementation", "api", "compile", "compileOnly", "runtimeOnly"];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Dependency {
    group: String,
    artifact: String,
    /// There is none where a parent or a plugin chooses it.
    version: Option<String>,
}

/// What the program needs to compile and run. A library's optional dependencies are not its users'.
pub(super) fn in_pom(text: &str, is_library: bool) -> Result<Vec<Dependency>, roxmltree::Error> {
    fn child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
        node.children().find(|node| node.tag_name().name() == name)
    }
    let text_of =
        |node: Node<'_, '_>, name: &str| Some(child(node, name)?.text()?.trim().to_owned());
    let document = Document::parse(text)?;
    let project = document.root_element();
    let properties = child(project, "properties").into_iter().flat_map(|node| node.children());
    let mut properties = BTreeMap::from_iter(properties.filter_map(|node| {
        Some((format!("${{{}}}", node.tag_name().name()), node.text()?.trim().to_owned()))
    }));
    for key in ["version", "groupId"] {
        let value = text_of(project, key).or_else(|| text_of(child(project, "parent")?, key));
        properties.extend(value.map(|value| (format!("${{project.{key}}}"), value)));
    }
    let dependency = |node: Node<'_, '_>| {
        let value = |name| {
            text_of(node, name).map(|value| properties.get(&value).cloned().unwrap_or(value))
        };
        let scope = value("scope").unwrap_or_default();
        let is_optional =
            scope == "provided" || value("optional").is_some_and(|value| value == "true");
        let is_needed = !(["test", "system"].contains(&&*scope) || (is_library && is_optional));
        Dependency::new(&value("groupId")?, &value("artifactId")?, value("version").as_deref())
            .filter(|_| is_needed)
    };
    let listed = child(project, "dependencies").into_iter().flat_map(|node| node.children());
    Ok(listed.filter_map(dependency).collect())
}

/// Reads the lines of the form `implementation "GROUP:ARTIFACT:VERSION"`.
pub(super) fn in_gradle(text: &str) -> Vec<Dependency> {
    let dependency = |line: &str| {
        let (scope, rest) = line.trim().split_once([' ', '('])?;
        let quoted = Vec::from_iter(rest.split(['"', '\'']).skip(1).step_by(2)).join(":");
        let mut parts = quoted.split(':');
        Dependency::new(parts.next()?, parts.next()?, parts.next())
            .filter(|_| GRADLE_SCOPES.contains(&scope))
    };
    text.lines().flat_map(|line| line.split(['{', ';'])).filter_map(dependency).collect()
}

impl Dependency {
    /// The parts become a path, so they must be plain names.
    fn new(group: &str, artifact: &str, version: Option<&str>) -> Option<Self> {
        let version = version
            .filter(|version| is_plain_name(version) && !version.contains(['$', '[', '(', '+']));
        (group.split('.').all(is_plain_name) && is_plain_name(artifact)).then(|| Self {
            group: group.to_owned(),
            artifact: artifact.to_owned(),
            version: version.map(str::to_owned),
        })
    }

    /// Looks in Maven's and Gradle's downloads, and among the distribution's packages.
    fn file(&self, extension: &str) -> Option<PathBuf> {
        let nested = self.group.replace('.', "/");
        let folders = [
            std::env::home_dir().map(|home| home.join(".m2/repository").join(&nested)),
            users_folder("GRADLE_USER_HOME", ".gradle")
                .map(|home| home.join("caches/modules-2/files-2.1").join(&self.group)),
            Some(PathBuf::from("/usr/share/maven-repo").join(&nested)),
        ];
        folders.into_iter().flatten().find_map(|folder| {
            let mut versions = Entry::list(&folder.join(&self.artifact)).ok()?;
            versions
                .retain(|entry| self.version.as_ref().is_none_or(|wanted| entry.name == *wanted));
            versions.sort_by(|a, b| natural_order(&b.name, &a.name));
            versions.iter().find_map(|version| {
                let name = format!("{}-{}.{extension}", self.artifact, version.name);
                let mut files =
                    walkdir::WalkDir::new(&version.path).max_depth(2).into_iter().flatten();
                files.find(|entry| entry.file_name() == &*name).map(|entry| entry.into_path())
            })
        })
    }
}

/// Returns the jars of the dependencies and of theirs, and the names of those that are missing.
/// As in Maven, the version nearest to the program wins.
pub(super) fn jars(declared: Vec<Dependency>) -> (Vec<PathBuf>, Vec<String>) {
    let (mut pending, mut seen) = (VecDeque::from(declared), BTreeSet::new());
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    while let Some(dependency) = pending.pop_front().filter(|_| seen.len() < MOST_JARS) {
        let Dependency { group, artifact, version } = &dependency;
        if !seen.insert((group.clone(), artifact.clone())) {
            continue;
        }
        // Lombok rewrites sources inside the compiler, which is not allowed to run plugins.
        match dependency.file("jar").filter(|_| artifact != "lombok") {
            Some(jar) => found.push(jar),
            None => missing.push(
                Vec::from_iter([group, artifact].into_iter().chain(version).cloned()).join(":"),
            ),
        }
        if let Some(pom) = dependency.file("pom") {
            let text = read_text_file(&pom).unwrap_or_default();
            match in_pom(&String::from_utf8_lossy(&text), true) {
                Ok(needed) => pending.extend(needed),
                Err(_) => missing.push(format!("a readable POM of {group}:{artifact}")),
            }
        }
    }
    (found, missing)
}

/// Returns the jars of some `GROUP:ARTIFACT` names, if all are installed. The system's come first,
/// as their versions fit together.
pub(in crate::program) fn installed_jars(names: &str) -> Option<Vec<PathBuf>> {
    let names = Vec::from_iter(names.split(' ').filter_map(|name| name.split_once(':')));
    let of_system = |&(_, artifact): &(&str, &str)| {
        // Debian's junit.jar is JUnit 3.
        let name = if artifact == "junit" { "junit4" } else { artifact };
        let folders = ["/usr/share/java", "/usr/share/java/junit5", "/usr/local/share/java"];
        let mut paths =
            folders.into_iter().map(|folder| PathBuf::from(format!("{folder}/{name}.jar")));
        paths.find(|path| path.is_file())
    };
    let downloaded =
        |&(group, artifact): &(&str, &str)| Dependency::new(group, artifact, None)?.file("jar");
    names
        .iter()
        .map(of_system)
        .collect::<Option<_>>()
        .or_else(|| names.iter().map(downloaded).collect())
}

/// Asserts that no text names a dependency whose path leaves the repository.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_dependencies(text: &str) {
    for it in in_pom(text, false).into_iter().flatten().chain(in_gradle(text)) {
        let mut names = it.group.split('.').chain([&*it.artifact]).chain(it.version.as_deref());
        assert!(names.all(is_plain_name));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn both_tools_declare_the_same_and_no_name_leaves_the_repository(
            group in "[a-c./]{1,6}", artifact in "[a-c./]{1,3}", version in "[1-3./]{1,3}",
        ) {
            let pom = format!(
                "<project xmlns='x'><properties><v>{version}</v></properties><dependencies>\
                 <dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>${{v}}</version></dependency>\
                 <dependency><groupId>junit</groupId><artifactId>junit</artifactId><scope>test</scope></dependency>\
                 </dependencies></project>"
            );
            let gradle = format!("dependencies {{ implementation('{group}:{artifact}:{version}')\n testImplementation 'junit:junit:4' }}");
            let declared = in_pom(&pom, false).unwrap();
            prop_assert_eq!(&declared, &in_gradle(&gradle));
            let is_plain = |name: &str| !name.contains('/') && !["", ".", ".."].contains(&name);
            prop_assert_eq!(declared.len(), usize::from(group.split('.').all(is_plain) && is_plain(&artifact)));
            prop_assert!(declared.iter().flat_map(|dependency| &dependency.version).all(|version| is_plain(version)));
            crate::program::check_dependencies(&pom);
        }
    }
}
