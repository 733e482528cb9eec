use std::io::{Cursor, Write};

use ::zip::ZipWriter;
use ::zip::write::{FullFileOptions, SimpleFileOptions};
use proptest::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::*;

/// Content that starts with `-> ` makes a link.
fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let options = SimpleFileOptions::default();
        if let Some(target) = content.strip_prefix("-> ") {
            writer.add_symlink(name, target, options).unwrap();
        } else {
            writer.start_file(name, options).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

/// As in [`zip`], and `=> ` makes a hard link. The writer would check the names.
fn tar(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ::tar::Builder::new(Vec::new());
    for &(name, mut content) in entries {
        let mut header = ::tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        for (mark, kind) in [("-> ", ::tar::EntryType::Symlink), ("=> ", ::tar::EntryType::Link)] {
            if let Some(target) = content.strip_prefix(mark) {
                header.set_entry_type(kind);
                header.set_link_name_literal(target).unwrap();
                content = "";
            }
        }
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        writer.append(&header, content.as_bytes()).unwrap();
    }
    writer.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap()
}

fn seven_zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    writer.set_content_methods(vec![sevenz_rust2::EncoderMethod::COPY.into()]);
    for (name, content) in entries {
        let mut entry = sevenz_rust2::ArchiveEntry::new_file(name);
        let target = content.strip_prefix("-> ");
        (entry.has_windows_attributes, entry.windows_attributes) = (target.is_some(), 0xA1FF_8000);
        writer.push_archive_entry(entry, Some(target.unwrap_or(content).as_bytes())).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

type Pack = fn(&[(&str, &str)]) -> Vec<u8>;
const FORMATS: [Pack; 4] = [zip, tar, |entries| gzip(&tar(entries)), seven_zip];

/// Puts in bytes that the writer would not accept.
fn patch(mut zip: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let places: Vec<_> = memchr::memmem::find_iter(&zip, old).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| zip[at..at + old.len()].copy_from_slice(new));
    zip
}

/// Unpacks into `into` in a new folder.
fn try_unpack(zip: &[u8], budget: &mut Budget) -> (TempDir, Result<(), String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.zip"), zip).unwrap();
    let result = unpack(&folder.path().join("a.zip"), &folder.path().join("into"), budget);
    (folder, result.map_err(|error| format!("{error:#}")))
}

#[track_caller]
fn content(zip: &[u8], name: &str) -> String {
    let (folder, result) = try_unpack(zip, &mut { Budget::SUITE });
    result.unwrap();
    fs::read_to_string(folder.path().join("into").join(name)).expect(name)
}

#[track_caller]
fn assert_refused(zip: &[u8], cause: &str) {
    let message = try_unpack(zip, &mut Budget { bytes: 1000, entries: 10 }).1.unwrap_err();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn names_read_the_same_from_every_system() {
    for (name, encoding) in [
        ("가.in", encoding_rs::EUC_KR),
        ("똠방각하 예제/입력.in", encoding_rs::EUC_KR),
        ("テスト/表のソート.in", encoding_rs::SHIFT_JIS),
        ("测试数据/输入文件.in", encoding_rs::GBK),
        ("тесты/пример.in", encoding_rs::IBM866),
        ("예제/가.in", encoding_rs::UTF_8),
    ] {
        let raw = encoding.encode(name).0;
        let stand_in = "#".repeat(raw.len());
        assert_eq!(content(&patch(zip(&[(&stand_in, "1")]), stand_in.as_bytes(), &raw), name), "1");
    }
    assert_eq!(content(&patch(zip(&[("caf#.in", "1")]), b"caf#", b"caf\x82"), "café.in"), "1");
    assert_eq!(content(&zip(&[("a\\\u{1100}\u{1161}.in", "1")]), "a/가.in"), "1");
}

#[test]
fn the_unicode_path_field_wins() {
    // The version, the CRC-32 of the plain name `a`, and the true name.
    let field = [&[1][..], &0xE8B7_BE43_u32.to_le_bytes(), "가".as_bytes()].concat();
    let mut options = FullFileOptions::default();
    options.add_extra_field(0x7075, field, false).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("a", options).unwrap();
    writer.write_all(b"1").unwrap();
    assert_eq!(content(writer.finish().unwrap().get_ref(), "가"), "1");
}

#[test]
fn links_work_within_the_archive() {
    for pack in FORMATS {
        let archive = pack(&[("b/1", "-> ../c/1"), ("c", "-> a"), ("./a/1", "text")]);
        assert_eq!(content(&archive, "b/1"), "text");
    }
}

#[test]
fn unsound_entries_are_refused() {
    for pack in FORMATS {
        for name in ["../x", "a/../../x", "..\\x", "C:\\x"] {
            assert_refused(&pack(&[(name, "")]), "points outside");
        }
        assert_refused(&pack(&[("up", "-> ../a.zip")]), "points outside");
        assert_refused(
            &pack(&[("a/b/c", "-> ../../d"), ("e", "-> a/b/c/../..")]),
            "points outside",
        );
        assert_refused(&pack(&[("a", "-> b"), ("b", "-> a")]), "loop");
        assert_refused(&pack(&[("a/b", "-> ..")]), "loop");
        assert_refused(&pack(&[("a", "-> b"), ("a/x", ""), ("b/y", "")]), "same name");
        assert_refused(&pack(&[("a", "1"), ("a/x", "1")]), "same name");
        assert_refused(&pack(&[("a", &"0".repeat(1001))]), "limit of 1000 B");
        let names = Vec::from_iter((0..11).map(|number| number.to_string()));
        let entries = Vec::from_iter(names.iter().map(|name| (&**name, "")));
        assert_refused(&pack(&entries), "limit of 10 files");
    }
    assert_refused(&zip(&[("a/x", ""), ("a\\x", "")]), "same name");
    assert_refused(&patch(zip(&[("one", ""), ("two", "")]), b"two", b"one"), "same name");
    assert_refused(&seven_zip(&[("a", "1"), ("a", "2")]), "same name");
}

#[test]
fn a_tar_has_hard_links_and_later_versions_of_a_file() {
    let archive = tar(&[("a", "old"), ("a", "=> a"), ("b", "=> ./a"), ("a", "new")]);
    assert_eq!([content(&archive, "a"), content(&archive, "b")], ["new", "old"]);
    assert_refused(&tar(&[("a", "=> ../a.zip")]), "points outside");
    assert_refused(&tar(&[("a", "-> ../a.zip"), ("b", "=> a")]), "no file of the archive");
    assert_refused(&tar(&[("a", &"0".repeat(600)), ("b", "=> a")]), "limit of 1000 B");
}

#[test]
fn other_files_are_refused_for_what_they_are() {
    assert_refused(b"Rar!\x1a\x07\0", "rar archive");
    assert_refused(&gzip(b"print(1)"), "not a tar");
    for pack in FORMATS {
        let whole = pack(&[("a", "text"), ("b", "text")]);
        assert_refused(&whole[..whole.len() / 3], "cut short");
        assert_refused(&whole[..whole.len() * 2 / 3], "cut short");
    }
    let mut zip = zip(&[("a", "text")]);
    let flags = memchr::memmem::find(&zip, b"PK\x01\x02").unwrap() + 8;
    zip[flags] |= 1;
    assert_refused(&zip, "encrypted");
}

#[test]
fn a_name_loses_all_of_its_ending() {
    for name in ["a.b.zip", "a.b.7z", "a.b.TAR.GZ", "a.b.tgz", "a.b.tar", "a.b.tar (1).gz"] {
        assert_eq!(stem(name), Some("a.b"), "{name}");
    }
    assert_eq!([stem("a.txt.gz"), stem("a.gz"), stem("zip")], [None; 3]);
}

#[test]
fn the_budget_counts_what_is_written() {
    let mut budget = Budget { bytes: 10, entries: 10 };
    try_unpack(&zip(&[("a/b", "text")]), &mut budget).1.unwrap();
    assert_eq!(budget, Budget { bytes: 6, entries: 8 });
    assert_refused(&zip(&[(&format!("{}x", "a/".repeat(10)), "")]), "limit of 10 files");

    let large = zip(&[("a", &"0".repeat(70_000))]);
    assert_refused(&large, "limit of 1000 B");
    let lying = patch(large, &70_000_u32.to_le_bytes(), &9_u32.to_le_bytes());
    let (folder, result) = try_unpack(&lying, &mut Budget { bytes: 1000, entries: 10 });
    assert!(result.is_err());
    assert!(fs::metadata(folder.path().join("into/a")).unwrap().len() <= 1001);
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn a_damaged_archive_is_no_crash(format in 0..FORMATS.len(), at: prop::sample::Index, byte: u8) {
        let mut archive = FORMATS[format](&[("a/b", "text"), ("c", "-> a")]);
        *at.get_mut(&mut archive) = byte;
        let (folder, _) = try_unpack(&archive, &mut Budget { bytes: 1000, entries: 10 });
        prop_assert!(fs::read_dir(folder.path()).unwrap().count() <= 2);
    }

    #[test]
    fn nothing_ever_leads_outside(
        entries in prop::collection::btree_map("[ab](/[ab]){0,2}", r"x|-> (a|b|\.\.)(/(a|b|\.\.)){0,2}", 1..4),
        format in 0..FORMATS.len(),
    ) {
        let entries: Vec<_> = entries.iter().map(|(name, content)| (&**name, &**content)).collect();
        let (folder, _) = try_unpack(&FORMATS[format](&entries), &mut { Budget::SUITE });
        prop_assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        let into = folder.path().join("into").canonicalize().unwrap();
        for entry in WalkDir::new(&into) {
            if let Ok(real) = entry.unwrap().path().canonicalize() {
                prop_assert!(real.starts_with(&into));
            }
        }
    }
}
