//! A program that is named by one source file, and the files beside it that it uses.

use std::path::{Component, Path, PathBuf};

use super::file::{Entry, is_header};
use super::listing::real_file;
use super::selection::check_size;
use super::{Choice, Method, Resolution};
use crate::build::Language;
use crate::model::Diagnostic;
use crate::text::{decode_any, folder_of};

/// Takes the source at the absolute `path`, and the headers in or below its folder that it includes.
pub(in crate::build) fn resolve_file(
    path: &Path,
    language: &Language,
) -> Result<(Resolution, Choice), Diagnostic> {
    let name = decode_any(path.file_name().unwrap_or_default().as_encoded_bytes());
    let main = Entry { name: name.clone(), path: path.to_owned() };
    check_size(&[&main])?;
    let mut files = vec![main.read(Some(language))?];
    let mut next = 0;
    while let Some(file) = files.get(next) {
        let places = [folder_of(file.name.as_ref()).to_owned(), PathBuf::new()];
        for reference in file.references() {
            let found = places.iter().find_map(|place| {
                let name = within(&place.join(&reference)).filter(|name| is_header(name))?;
                Some(Entry { path: real_file(&path.with_file_name(&name))?, name })
            });
            if let Some(entry) = found.filter(|entry| files.iter().all(|it| it.name != entry.name))
            {
                check_size(&[&entry])?;
                files.push(entry.read(None)?);
            }
        }
        next += 1;
    }
    let choice =
        Choice { method: Method::Language(Box::new(language.clone())), main: name, doubt: None };
    Ok((Resolution { files, origin: Some(path.to_owned()), ..Resolution::default() }, choice))
}

/// Returns the path without `.` and `..`, unless it leaves the folder that it is relative to.
fn within(path: &Path) -> Option<String> {
    let plain =
        path.components().try_fold(PathBuf::new(), |mut plain, component| match component {
            Component::Normal(name) => Some(plain.join(name)),
            Component::CurDir => Some(plain),
            Component::ParentDir => plain.pop().then_some(plain),
            _ => None,
        });
    plain?.into_os_string().into_string().ok()
}
