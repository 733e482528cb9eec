//! A damaged cache costs a new build, and never a verdict.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{C, PYTHON, adding, stamp, stamping};
use crate::support::{Folder, Said, has};

const DAMAGES: [fn(&Path); 4] = [
    |file| fs::write(file, &fs::read(file).unwrap()[..size(file) / 2]).unwrap(),
    |file| fs::write(file, vec![0; size(file)]).unwrap(),
    |file| fs::remove_file(file).unwrap(),
    |file| fs::set_permissions(file, fs::Permissions::from_mode(0o600)).unwrap(),
];

fn size(file: &Path) -> usize {
    file.metadata().unwrap().len() as usize
}

fn cached(folder: &Folder) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder.path("cache")).into_iter().flatten();
    entries.map(|entry| entry.path().to_owned()).filter(|path| path.is_file()).collect()
}

fn judge(folder: &Folder, programs: &[&str]) -> Said {
    let mut command = folder.command(&["run", "suite", "-t", "10", "-j", "1", "--json", "-"]);
    Said::by(command.args(programs).env("CASEJUDGE_CACHE", folder.path("cache")))
}

#[test]
fn a_damaged_build_is_made_again() {
    if !has("gcc") || !has("python3") || !has("node") {
        return;
    }
    let folder = adding();
    folder.write("a.c", C).write("a.py", PYTHON).write("a.js", "console.log(3)");
    judge(&folder, &["a.c", "a.py", "a.js"]).gives("AC AC AC");
    for damage in DAMAGES {
        cached(&folder).iter().filter(|it| !it.ends_with(".manifest")).for_each(|it| damage(it));
        judge(&folder, &["a.c", "a.py", "a.js"]).gives("AC AC AC");
    }
}

#[test]
fn a_copied_cache_serves_but_not_without_its_manifest() {
    let folder = stamping();
    folder.write("stamp", folder.read("stamp").replace("9000", "17000000"));
    let build = || Said::by(&mut stamp(&folder)).gives("WA").of_cases("message");
    let first = build();
    for file in cached(&folder) {
        fs::copy(&file, folder.path("copy")).unwrap();
        fs::rename(folder.path("copy"), file).unwrap();
    }
    assert_eq!(build(), first);
    cached(&folder).iter().filter(|it| it.ends_with(".manifest")).for_each(|it| DAMAGES[2](it));
    assert_ne!(build(), first);
}

#[test]
fn a_damaged_precompiled_header_is_no_compile_error() {
    if !has("g++") {
        return;
    }
    let folder = adding();
    let source = |number| format!("#include <bits/stdc++.h>\n{C}// {number}");
    (1..5).for_each(|number| _ = folder.write(format!("class/s{number}.cpp"), source(number)));
    folder.write("b.cpp", source(5));
    let mut grade = folder.command(&["grade", "suite", "class", "--out", "out"]);
    Said::by(grade.env("CASEJUDGE_CACHE", folder.path("cache"))).exits(0);
    let header = cached(&folder).into_iter().find(|it| it.ends_with("standard.h.gch")).unwrap();
    DAMAGES[0](&header);
    judge(&folder, &["b.cpp"]).gives("AC");
}
