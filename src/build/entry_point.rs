//! Telling which of several files or classes starts a program.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::scan::contains;
use super::{Language, Sources, java};
use crate::text::show_path;

impl Sources {
    pub(super) fn find_main(&self, language: &Language) -> Result<PathBuf> {
        let is_named = |unit: &&PathBuf| {
            unit.file_stem().is_some_and(|stem| {
                ["main", "__main__", "index"].iter().any(|name| stem.eq_ignore_ascii_case(name))
            })
        };
        let has_entry = |unit: &&PathBuf| contains(&self.files[*unit], language.entry);
        let is_imported = |unit: &PathBuf| {
            let stem = unit.file_stem().unwrap_or_default().to_string_lossy();
            let forms = [
                format!("import {stem}"),
                format!("from {stem} "),
                format!("./{stem}"),
                format!("mod {stem}"),
            ];
            self.files
                .iter()
                .any(|(other, text)| other != unit && forms.iter().any(|form| contains(text, form)))
        };
        let is_test = |unit: &PathBuf| {
            let stem = unit.file_stem().unwrap_or_default().to_string_lossy();
            stem.split(['_', '-', '.']).any(|word| word == "test" || word == "tests")
        };
        let has_other = !self.units.iter().all(is_test);
        let units = || self.units.iter().filter(|unit| !(has_other && is_test(unit)));
        let choices: [Vec<&PathBuf>; 4] = [
            units().collect(),
            units().filter(is_named).collect(),
            units().filter(|unit| !is_imported(unit)).collect(),
            units().filter(has_entry).collect(),
        ];
        let main = choices.iter().find(|choice| choice.len() == 1).map(|choice| choice[0].clone());
        main.with_context(|| {
            format!(
                "cannot tell which of {} starts the program; call that one main.{}",
                list(units()),
                language.extensions[0]
            )
        })
    }

    pub(super) fn arrange_java(&mut self) -> Result<()> {
        let mut main_classes = BTreeSet::new();
        let mut public_mains = Vec::new();
        let is_alone = self.units.len() == 1;
        for unit in &mut self.units {
            let outline = java::outline(&String::from_utf8_lossy(&self.files[unit]));
            // A `main` outside any class belongs to one that is named after the file.
            let is_compact = is_alone && outline.main_classes.is_empty();
            let class = outline.public_class.as_deref().or(is_compact.then_some("Main"));
            let proper = class.map_or(unit.with_extension("java"), |class| {
                unit.with_file_name(format!("{class}.java"))
            });
            if !self.files.contains_key(&proper)
                && let Some(text) = self.files.remove(unit)
            {
                self.files.insert(proper.clone(), text);
                *unit = proper;
            }
            public_mains.extend(
                outline
                    .main_classes
                    .iter()
                    .filter(|class| class.rsplit('.').next() == outline.public_class.as_deref())
                    .cloned(),
            );
            main_classes.extend(outline.main_classes);
        }
        let all = Vec::from_iter(main_classes);
        let named_main =
            all.iter().filter(|class| class.rsplit('.').next() == Some("Main")).cloned().collect();
        match [&all, &named_main, &public_mains].into_iter().find(|choice| choice.len() == 1) {
            Some(choice) => self.class = choice[0].clone(),
            // The compiler or the JVM will say what is wrong.
            None if all.is_empty() => {}
            None => bail!(
                "cannot tell which of the classes {} starts the program; call that one Main",
                all.join(", ")
            ),
        }
        Ok(())
    }
}

fn list<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(paths.map(|path| show_path(path))).join(", ")
}
