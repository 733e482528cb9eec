//! The files that one of a suite's own programs is made of.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::tree::{Tree, TreeFile};
use crate::files::folder_of;
use crate::judge::Problem;
use crate::program::{Builder, Languages, plan};
use crate::settings::{ProgramSpec, Protocol, Provided, Settings};

pub(super) struct ProgramFiles {
    /// The name of the file or folder that stands for it.
    pub name: PathBuf,
    pub is_folder: bool,
    /// Each by its name within the program, with its path. Other files beside it are no part of it.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// The name of the file that starts it.
    pub main: PathBuf,
    /// A script or a binary has none.
    pub language: Option<String>,
    /// How it is called, if it is a checker or an interactor.
    pub protocol: Protocol,
}

impl ProgramFiles {
    pub(super) fn of(spec: &ProgramSpec, problem: &Problem, builder: &Builder) -> Result<Self> {
        let path =
            spec.path().with_context(|| format!("{spec} is no file, and cannot be copied"))?;
        let settings = &problem.settings;
        let recipe = plan::of_spec(builder, spec, &settings.tools)?;
        let is_folder = path.is_dir();
        let folder = if is_folder { path } else { folder_of(path) };
        let own_name = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
        let name = own_name(&if is_folder { path.canonicalize()? } else { path.clone() });
        let places =
            [folder.canonicalize()?, folder_of(folder).canonicalize()?.join(own_name(folder))];
        let name_of = |file: &Path| {
            let within = places.iter().find_map(|place| file.strip_prefix(place).ok());
            within.map_or_else(|| own_name(file), Path::to_owned)
        };
        let mut files =
            Vec::from_iter(recipe.files().iter().map(|file| (name_of(file), file.clone())));
        let main = if is_folder {
            let main = recipe.names().pop().unwrap_or_default();
            let found = files.iter().find(|(name, _)| name.ends_with(&main));
            found.map_or(main.into(), |(name, _)| name.clone())
        } else {
            // If it is a link, it keeps its own name.
            let real = path.canonicalize().with_context(|| spec.to_string())?;
            files.retain(|(_, file)| file.canonicalize().ok().as_ref() != Some(&real));
            files.insert(0, (name.clone(), path.clone()));
            name.clone()
        };
        let language = Languages::new(&settings.tools.languages)?
            .of(&main)
            .map(|language| language.name.clone());
        // A checker that states no protocol was only accepted because it includes testlib.h.
        let protocol = settings.protocol.unwrap_or(Protocol::Testlib);
        Ok(Self { name, is_folder, files, main, language, protocol })
    }

    /// Returns the interactor and the checker, as far as the problem has them, each with its role.
    pub(super) fn of_judging(
        problem: &Problem,
        builder: &Builder,
    ) -> Result<Vec<(&'static str, Self)>> {
        let Settings { interactor, checker, .. } = &problem.settings;
        let specs = [("interactor", interactor), ("checker", checker)].into_iter();
        let specs = specs.filter_map(|(role, spec)| Some((role, spec.as_ref()?)));
        specs.map(|(role, spec)| Ok((role, Self::of(spec, problem, builder)?))).collect()
    }

    pub(super) fn stem(&self) -> Cow<'_, str> {
        self.name.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub(super) fn copy_to(&self, folder: impl AsRef<Path>, tree: &mut Tree) -> Result<()> {
        let mut files = self.files.iter();
        files.try_for_each(|(name, path)| {
            tree.add(folder.as_ref().join(name), TreeFile::Copy(path.clone()))
        })
    }
}

/// Copies what the suite adds to submissions into `folder`, by the names that it has in them.
pub(super) fn copy_provided(provided: &[Provided], folder: &Path, tree: &mut Tree) -> Result<()> {
    let mut files = Provided::files(provided)?.into_iter();
    files.try_for_each(|(name, path)| tree.add(folder.join(name), TreeFile::Copy(path)))
}
