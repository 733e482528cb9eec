//! `gen/GEN`: a line for each case, and comments that start subtasks.

use std::collections::BTreeSet;

use anyhow::{Context, Error, Result, ensure};

use crate::formats::settings_file::{MOST_CASES, MOST_NODES};
use crate::settings::values::parse_amount;

#[derive(Default)]
pub(in crate::formats) struct Gen {
    pub inputs: Vec<GenInput>,
    pub subtasks: Vec<CmsSubtask>,
}

pub(in crate::formats) enum GenInput {
    /// By the generator, with these arguments.
    Generated(Vec<String>),
    Copied(String),
}

#[derive(Default)]
pub(in crate::formats) struct CmsSubtask {
    pub name: String,
    pub points: f64,
    /// Its own cases, and then those of the subtasks that it depends on.
    pub cases: Vec<usize>,
    /// How many of them are its own.
    pub own: usize,
}

pub(in crate::formats) fn parse(text: &str) -> Result<Gen> {
    let (mut all, mut dependencies) = (Gen::default(), BTreeSet::new());
    for (number, line) in (1..).zip(text.lines()) {
        all.add_line(line, &mut dependencies).with_context(|| format!("line {number}"))?;
    }
    // A subtask holds the cases of those that it depends on, through any number of steps.
    let mut direct = vec![BTreeSet::new(); all.subtasks.len()];
    for (index, name) in dependencies {
        let named =
            (0..direct.len()).filter(|&index| name == "*" || all.subtasks[index].name == name);
        let named = Vec::from_iter(named);
        ensure!(!named.is_empty(), "#STDEP names {name:?}, which is no subtask");
        direct[index].extend(named);
    }
    for index in 0..direct.len() {
        let (mut reached, mut next) = (vec![index], 0);
        while let Some(&from) = reached.get(next) {
            for &other in &direct[from] {
                if !reached.contains(&other) {
                    reached.push(other);
                    let CmsSubtask { cases, own, .. } = &all.subtasks[other];
                    let more = cases[..*own].to_vec();
                    all.subtasks[index].cases.extend(more);
                }
            }
            next += 1;
        }
        ensure!(
            all.subtasks.iter().map(|subtask| subtask.cases.len()).sum::<usize>() <= MOST_NODES,
            "its subtasks together hold more than the limit of {MOST_NODES} cases"
        );
    }
    Ok(all)
}

impl Gen {
    fn add_line<'a>(
        &mut self,
        line: &'a str,
        dependencies: &mut BTreeSet<(usize, &'a str)>,
    ) -> Result<()> {
        const MOST_SUBTASKS: usize = 200;
        let mut parts = line.split('#').map(str::trim);
        let (words, comment) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let (key, value) = comment.split_once(':').unwrap_or_default();
        let (value, count) = (value.trim(), self.subtasks.len());
        let input = match key {
            _ if !words.is_empty() => {
                ensure!(!["ST", "COPY"].contains(&key), "#{key} needs a line of its own");
                GenInput::Generated(words.split_whitespace().map(str::to_owned).collect())
            }
            "COPY" => GenInput::Copied(value.to_owned()),
            "ST" => {
                ensure!(count > 0 || self.inputs.is_empty(), "cases come before the first #ST");
                ensure!(
                    count < MOST_SUBTASKS,
                    "there are more than the limit of {MOST_SUBTASKS} subtasks"
                );
                let points = parse_amount(value).map_err(Error::msg)?;
                let name = format!("subtask {}", count + 1);
                self.subtasks.push(CmsSubtask { name, points, ..CmsSubtask::default() });
                return Ok(());
            }
            "STNAME" | "STDEP" => {
                let subtask = self.subtasks.last_mut();
                let subtask = subtask.with_context(|| format!("#{key} needs an #ST above it"))?;
                match key {
                    "STNAME" => value.clone_into(&mut subtask.name),
                    _ => {
                        dependencies.extend(value.split_whitespace().map(|word| (count - 1, word)))
                    }
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        ensure!(self.inputs.len() < MOST_CASES, "it has more than the limit of {MOST_CASES} cases");
        if let Some(subtask) = self.subtasks.last_mut() {
            subtask.cases.push(self.inputs.len());
            subtask.own += 1;
        }
        self.inputs.push(input);
        Ok(())
    }
}
