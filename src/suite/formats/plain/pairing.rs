//! From a suite's files to its cases.

use std::borrow::Cow;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::layouts::{Claim, IfUnpaired, LAYOUTS, Layout, Role, case_name};
use crate::suite::listing::Listing;
use crate::suite::origin::{Origin, name_in};
use crate::suite::{Case, Source};
use crate::text::hash_file;
use crate::text::is_compiled;
use crate::text::natural_order;

/// A case whose files are still indexes into the listing, so that no path is copied.
struct Pair {
    name: String,
    input: usize,
    answer: Option<usize>,
}

struct Pairing<'a> {
    origin: &'a Origin,
    files: &'a [PathBuf],
    names: &'a [Cow<'a, str>],
    paired: Vec<bool>,
    pairs: Vec<Pair>,
    /// The files of each case that has several different inputs or answers.
    ambiguous: Vec<usize>,
}

/// Returns the cases in natural order, and takes the files out of the listing.
pub(in crate::suite::formats) fn pair(
    origin: &Origin,
    listing: &mut Listing,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    let mut files = take(&mut listing.files);
    let names: Vec<_> = files.iter().map(|file| name_in(&listing.root, file)).collect();
    let mut pairing = Pairing {
        origin,
        files: &files,
        names: &names,
        paired: vec![false; files.len()],
        pairs: Vec::with_capacity(files.len() / 2),
        ambiguous: Vec::new(),
    };
    for layout in &LAYOUTS {
        // `a` and `A` are two cases if both are whole, and one if each is a half.
        pairing.apply(layout, |key| key)?;
        pairing.apply(layout, |key| key.to_lowercase().into())?;
    }
    let mut unpaired = Vec::new();
    let pairs = pairing.finish(&mut unpaired);
    drop(names);
    let cases = pairs.into_iter().map(|pair| {
        let mut source = |file: usize| Source::File(take(&mut files[file]));
        let hidden = super::is_hidden_name(&pair.name);
        Case { hidden, ..Case::new(pair.name, source(pair.input), pair.answer.map(source)) }
    });
    let cases = sort_and_check(origin, listing, cases.collect(), &mut unpaired)?;
    warnings.extend_from_slice(&unpaired);
    listing.gaps.extend(unpaired);
    Ok(cases)
}

/// Puts cases in order, and makes sure that their names differ and their files can be read.
fn sort_and_check(
    origin: &Origin,
    listing: &Listing,
    mut cases: Vec<Case>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    cases.sort_by(|a, b| natural_order(&a.name, &b.name).then_with(|| a.path().cmp(b.path())));
    if let Some([a, b]) = cases.windows(2).find(|both| both[0].name == both[1].name) {
        let (first, second) = (origin.show(a.path()), origin.show(b.path()));
        bail!("{first} and {second} would both be the case {}; rename one", a.name);
    }
    let problem = |path: &Path| {
        let reason = listing.unusable.get(path)?;
        Some(format!("{} {reason}; replace or remove it", origin.show(path)))
    };
    for case in &mut cases {
        if let Some(message) = problem(case.path()) {
            bail!(message);
        }
        let unusable = case.files().find_map(|file| problem(file));
        if let Some(message) = unusable {
            warnings.push(message);
            case.expectation.outputs.clear();
        }
    }
    // Without an extension, it may have been a whole folder of cases.
    let lost = listing.unusable.keys().filter(|path| path.extension().is_none() && !path.exists());
    warnings.extend(lost.filter_map(|path| problem(path)));
    Ok(cases)
}

impl<'a> Pairing<'a> {
    fn unpaired(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&file| !self.paired[file])
    }

    fn apply(&mut self, layout: &Layout, fold: fn(Cow<'a, str>) -> Cow<'a, str>) -> Result<()> {
        let names = self.names;
        let claim = |file: usize| {
            let Claim { key, role } = (layout.claim)(&names[file])?;
            Some((fold(key), role, file))
        };
        let mut claims: Vec<_> = self.unpaired().filter_map(claim).collect();
        claims.sort_unstable();
        for claims in claims.chunk_by(|a, b| a.0 == b.0) {
            let (inputs, answers) = claims.split_at(claims.partition_point(|c| c.1 == Role::Input));
            if inputs.is_empty() || answers.is_empty() {
                continue;
            }
            claims.iter().for_each(|claim| self.paired[claim.2] = true);
            if let ([input], [answer]) = (inputs, answers) {
                self.add(input.2, Some(answer.2));
            } else {
                let files = |claims: &[(_, _, usize)]| claims.iter().map(|c| c.2).collect();
                self.choose(files(inputs), files(answers))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, input: usize, answer: Option<usize>) {
        self.pairs.push(Pair { name: case_name(&self.names[input]), input, answer });
    }

    /// Makes one case of more than two files. It gets an answer only if there is no real choice.
    fn choose(&mut self, mut inputs: Vec<usize>, mut answers: Vec<usize>) -> Result<()> {
        inputs.sort_by_key(|&file| &self.files[file]);
        answers.sort_by_key(|&file| &self.files[file]);
        answers.retain(|&file| !is_compiled(&self.files[file]));
        let is_ans = |file: &usize| self.names[*file].ends_with(".ans");
        if is_kattis_data(&self.files[inputs[0]]) && answers.iter().any(is_ans) {
            answers.retain(is_ans);
        }
        if self.are_alike(&inputs)? && self.are_alike(&answers)? {
            self.add(inputs[0], answers.first().copied());
        } else {
            self.add(inputs[0], None);
            self.ambiguous.extend(inputs.into_iter().chain(answers));
        }
        Ok(())
    }

    fn are_alike(&self, files: &[usize]) -> Result<bool> {
        for both in files.windows(2) {
            let (a, b) = (&self.files[both[0]], &self.files[both[1]]);
            let unreadable =
                || format!("cannot compare {} with {}", self.origin.show(a), self.origin.show(b));
            if !(a.is_file()
                && b.is_file()
                && hash_file(a).with_context(unreadable)?
                    == hash_file(b).with_context(unreadable)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes cases of the inputs that are left, and names the other files that are.
    fn finish(mut self, warnings: &mut Vec<String>) -> Vec<Pair> {
        let (mut lone_answers, mut doubtful) = (Vec::new(), Vec::new());
        for file in self.unpaired().collect::<Vec<_>>() {
            let name = &self.names[file];
            let reading =
                |layout: &Layout| Some(((layout.claim)(name)?.role, (layout.if_unpaired)(name)));
            match LAYOUTS.iter().find_map(reading) {
                None | Some((_, IfUnpaired::Unrelated)) => {}
                _ if !name.ends_with(".in") && is_compiled(&self.files[file]) => {}
                Some((Role::Answer, _)) => lone_answers.push(file),
                Some((Role::Input, IfUnpaired::Doubtful)) => doubtful.push(file),
                Some((Role::Input, IfUnpaired::HalfACase)) => self.add(file, None),
            }
        }
        for (mut files, problem, advice) in [
            (
                take(&mut self.ambiguous),
                "ambiguous, as they differ",
                "keep one input and one answer for each case",
            ),
            (
                lone_answers,
                "not judged, for want of an input",
                "add the input, name the two alike, or remove the answer",
            ),
            (doubtful, "not judged, for want of an answer", "add the answer to make a case"),
        ] {
            if !files.is_empty() {
                files.sort_by(|&a, &b| natural_order(&self.names[a], &self.names[b]));
                let shown = self.origin.show_some(files.iter().map(|&file| &*self.files[file]));
                warnings.push(format!("{problem}: {shown}; {advice}"));
            }
        }
        self.pairs
    }
}

/// In a Kattis package `.ans` is the answer, and `.out` is only what the statement shows.
fn is_kattis_data(path: &Path) -> bool {
    path.ancestors()
        .any(|folder| folder.ends_with("data/sample") || folder.ends_with("data/secret"))
}
