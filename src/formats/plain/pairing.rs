//! From a suite's files to its cases.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use compact_str::CompactString;

use super::layouts::{
    CaseRole, IfUnpaired, LAYOUTS, NameMatch, NamingScheme, by_extension, case_name, rank,
    split_extension,
};
use crate::files::{hash_file, is_compiled, natural_order};
use crate::formats::discovery::listing::Listing;
use crate::formats::discovery::origin::Origin;
use crate::model::Expectation;
use crate::suite::names::{file_name, name_in};
use crate::suite::{Case, Source};

/// A case whose files are still indexes into the listing, so that no path is copied.
struct FilePair {
    name: CompactString,
    input: Option<usize>,
    answer: Option<usize>,
}

struct Pairing<'a> {
    origin: &'a Origin,
    files: &'a [PathBuf],
    names: &'a [Cow<'a, str>],
    paired: Vec<bool>,
    pairs: Vec<FilePair>,
    /// The files of each case that has several different inputs or answers.
    ambiguous: Vec<usize>,
    unclear: HashSet<String>,
    /// Each file that counts, with one of another spelling that differs from it.
    outranked: Vec<(usize, usize)>,
}

/// What makes a case although no layout would.
pub(super) enum Anchor<'a> {
    /// The file of the listing with this index is an input.
    Input(usize),
    /// There is a case of this name, with or without an input.
    Name(&'a str),
}

/// Cases that are not yet in order.
pub(super) struct Paired {
    pub cases: Vec<Case>,
    /// The names of those that have no answer because their files differ.
    pub unclear: HashSet<String>,
    gaps: Vec<String>,
}

/// Returns the cases in natural order, and takes the files out of the listing.
pub(in crate::formats) fn pair(
    origin: &Origin,
    listing: &mut Listing,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    Paired::new(origin, listing, &[], warnings)?.finish(origin, listing, warnings)
}

impl Paired {
    pub(super) fn new(
        origin: &Origin,
        listing: &mut Listing,
        anchors: &[Anchor<'_>],
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut files = take(&mut listing.files);
        let names: Vec<_> = files.iter().map(|file| name_in(&listing.root, file)).collect();
        let mut pairing = Pairing {
            origin,
            files: &files,
            names: &names,
            paired: vec![false; files.len()],
            pairs: Vec::with_capacity(files.len() / 2),
            ambiguous: Vec::new(),
            unclear: HashSet::new(),
            outranked: Vec::new(),
        };
        pairing.apply_anchors(anchors)?;
        for layout in &LAYOUTS {
            // `a` and `A` are two cases if both are whole, and one if each is a half.
            pairing.apply(layout, |key| key)?;
            pairing.apply(layout, |key| key.to_lowercase().into())?;
        }
        if let Some(&(winner, loser)) = pairing.outranked.first() {
            let shown = origin.show_some(pairing.outranked.iter().map(|pair| &*files[pair.1]));
            let [winner, loser] = [winner, loser].map(|file| file_name(&files[file]));
            warnings.push(format!(
                "not used: {shown}, as {winner} counts before {loser} and they differ; remove \
                 whichever is out of date"
            ));
        }
        let (mut gaps, unclear) = (Vec::new(), take(&mut pairing.unclear));
        let pairs = pairing.finish(&mut gaps);
        drop(names);
        let cases = pairs.into_iter().map(|FilePair { name, input, answer }| {
            let mut source = |file: usize| Source::File(take(&mut files[file]));
            Case::new(name, input.map(&mut source), answer.map(source))
        });
        Ok(Self { cases: cases.collect(), unclear, gaps })
    }

    pub(super) fn finish(
        mut self,
        origin: &Origin,
        listing: &mut Listing,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Case>> {
        let cases = sort_and_check(origin, listing, self.cases, &mut self.gaps)?;
        warnings.extend_from_slice(&self.gaps);
        listing.gaps.extend(self.gaps);
        Ok(cases)
    }
}

/// Puts cases in order, and makes sure that their names differ and their files can be read.
fn sort_and_check(
    origin: &Origin,
    listing: &Listing,
    mut cases: Vec<Case>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    // A stable sort would take half as much memory again.
    cases.sort_unstable_by(|a, b| {
        natural_order(&a.name, &b.name).then_with(|| a.path().cmp(b.path()))
    });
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
            case.expectation = Expectation::printing(None);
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

    fn apply(
        &mut self,
        layout: &NamingScheme,
        fold: fn(Cow<'a, str>) -> Cow<'a, str>,
    ) -> Result<()> {
        let names = self.names;
        let claim = |file: usize| {
            let NameMatch { key, role } = (layout.claim)(&names[file])?;
            Some((fold(key), role, file))
        };
        let mut claims: Vec<_> = self.unpaired().filter_map(claim).collect();
        claims.sort_unstable();
        for claims in claims.chunk_by(|a, b| a.0 == b.0) {
            let (inputs, answers) =
                claims.split_at(claims.partition_point(|c| c.1 == CaseRole::Input));
            if inputs.is_empty() || answers.is_empty() {
                continue;
            }
            claims.iter().for_each(|claim| self.paired[claim.2] = true);
            if let ([input], [answer]) = (inputs, answers) {
                self.add(input.2, Some(answer.2));
            } else {
                let files = |claims: &[(_, _, usize)]| claims.iter().map(|c| c.2).collect();
                self.choose(None, files(inputs), files(answers))?;
            }
        }
        Ok(())
    }

    /// Makes the cases that no layout would, each with the answers of its name.
    fn apply_anchors(&mut self, anchors: &[Anchor<'_>]) -> Result<()> {
        let (names, mut by_stem) = (self.names, HashMap::<&str, Vec<usize>>::new());
        for (file, name) in names.iter().enumerate().filter(|_| !anchors.is_empty()) {
            by_stem.entry(split_extension(name).0).or_default().push(file);
        }
        let named = |stem: &str| by_stem.get(stem).into_iter().flatten().copied();
        let is_answer = |&file: &usize| {
            by_extension(&names[file]).is_some_and(|claim| claim.role == CaseRole::Answer)
        };
        let is_input = |file: usize| {
            let mut claims = LAYOUTS.iter().filter_map(|layout| (layout.claim)(&names[file]));
            claims.next().is_some_and(|claim| claim.role == CaseRole::Input)
        };
        let mut taken = HashSet::new();
        let inputs = anchors.iter().filter_map(|anchor| match *anchor {
            Anchor::Input(file) => Some(file),
            Anchor::Name(_) => None,
        });
        let inputs = HashSet::<_>::from_iter(inputs);
        for anchor in anchors {
            let (name, input) = match *anchor {
                Anchor::Input(file) if self.paired[file] => continue,
                Anchor::Input(file) => {
                    // `x.c` and `x.cpp` keep their extensions, to be told apart.
                    let stem = split_extension(&names[file]).0;
                    let is_shared =
                        named(stem).any(|other| other != file && inputs.contains(&other));
                    (if is_shared { &*names[file] } else { stem }, Some(file))
                }
                Anchor::Name(name) if taken.contains(name) || named(name).any(is_input) => continue,
                Anchor::Name(name) => (name, None),
            };
            taken.insert(name);
            let longer = input.into_iter().flat_map(|input| named(&names[input]));
            let answers = named(name).chain(longer).filter(is_answer);
            let mut answers = Vec::from_iter(
                answers.filter(|file| !self.paired[*file] && !inputs.contains(file)),
            );
            answers.sort_unstable();
            answers.dedup();
            answers.iter().chain(&input).for_each(|&file| self.paired[file] = true);
            self.choose(Some(name), Vec::from_iter(input), answers)?;
        }
        Ok(())
    }

    fn add(&mut self, input: usize, answer: Option<usize>) {
        self.pairs.push(FilePair {
            name: case_name(&self.names[input]).into(),
            input: Some(input),
            answer,
        });
    }

    /// Makes one case of any number of files. It gets an answer only if there is no real choice.
    fn choose(
        &mut self,
        name: Option<&str>,
        mut inputs: Vec<usize>,
        mut answers: Vec<usize>,
    ) -> Result<()> {
        answers.retain(|&file| !is_compiled(&self.files[file]));
        let is_ans = |file: &usize| self.names[*file].ends_with(".ans");
        if answers.iter().any(|file| is_ans(file) && is_kattis_data(&self.files[*file])) {
            answers.retain(is_ans);
        }
        self.keep_lowest_rank(&mut inputs)?;
        self.keep_lowest_rank(&mut answers)?;
        let name = name.map_or_else(|| case_name(&self.names[inputs[0]]), str::to_owned);
        let (input, mut answer) = (inputs.first().copied(), answers.first().copied());
        if !(self.are_alike(&inputs)? && self.are_alike(&answers)?) {
            answer = None;
            self.unclear.insert(name.clone());
            self.ambiguous.extend(inputs.into_iter().chain(answers));
        }
        self.pairs.push(FilePair { name: name.into(), input, answer });
        Ok(())
    }

    fn keep_lowest_rank(&mut self, files: &mut Vec<usize>) -> Result<()> {
        let rank = |file: usize| rank(&self.names[file]);
        files.sort_by_key(|&file| (rank(file), &self.files[file]));
        let kept = files.partition_point(|&file| rank(file) == rank(files[0]));
        for loser in files.split_off(kept) {
            if !self.are_alike(&[files[0], loser])? {
                self.outranked.push((files[0], loser));
            }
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
    fn finish(mut self, warnings: &mut Vec<String>) -> Vec<FilePair> {
        let (mut lone_answers, mut doubtful) = (Vec::new(), Vec::new());
        for file in self.unpaired().collect::<Vec<_>>() {
            let name = &self.names[file];
            let reading = |layout: &NamingScheme| {
                Some(((layout.claim)(name)?.role, (layout.if_unpaired)(name)))
            };
            match LAYOUTS.iter().find_map(reading) {
                None | Some((_, IfUnpaired::Unrelated)) => {}
                _ if !name.ends_with(".in") && is_compiled(&self.files[file]) => {}
                Some((CaseRole::Answer, _)) => lone_answers.push(file),
                Some((CaseRole::Input, IfUnpaired::Doubtful)) => doubtful.push(file),
                Some((CaseRole::Input, IfUnpaired::HalfACase)) => self.add(file, None),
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
