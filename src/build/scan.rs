//! What a glance at a source's text tells, without parsing it.

use std::path::Path;

use super::Sources;

impl Sources {
    pub(crate) fn includes(&self, header: &str) -> bool {
        self.files
            .values()
            .flat_map(|text| includes(text))
            .any(|(included, _)| Path::new(included).ends_with(header))
    }

    /// The files that the source seems to open by name, for reading and for writing.
    pub(crate) fn opened_files(&self) -> (Option<&str>, Option<&str>) {
        const CALLS: [&str; 7] = [
            "open(",
            "ifstream",
            "ofstream",
            "FileReader(",
            "FileInputStream(",
            "FileWriter(",
            "readFileSync(",
        ];
        let lines = self
            .units
            .iter()
            .filter_map(|unit| str::from_utf8(&self.files[unit]).ok())
            .flat_map(str::lines);
        let (mut input, mut output) = (None, None);
        let mut is_local_only = false;
        for line in lines.map(str::trim) {
            if line.starts_with('#') || line.starts_with("//") {
                is_local_only =
                    line.starts_with("#if") || (is_local_only && !line.starts_with("#endif"));
                continue;
            }
            for statement in line.split(';').filter(|_| !is_local_only) {
                let Some(call) = CALLS.iter().find_map(|call| statement.find(call)) else {
                    continue;
                };
                let name =
                    statement[call..].split(['"', '\'']).nth(1).filter(|name| name.contains('.'));
                let writes = ["\"w", "'w", "ofstream", "Writer("]
                    .iter()
                    .any(|sign| statement.contains(sign));
                let slot = if writes { &mut output } else { &mut input };
                *slot = slot.or(name);
            }
        }
        (input, output)
    }
}

/// The names in `#include` lines, and whether each is in quotes.
pub(super) fn includes(text: &[u8]) -> impl Iterator<Item = (&str, bool)> {
    text.split(|&byte| byte == b'\n').filter_map(|line| {
        let named = line
            .trim_ascii()
            .strip_prefix(b"#")?
            .trim_ascii()
            .strip_prefix(b"include")?
            .trim_ascii();
        let name = named.get(1..)?.split(|byte| b"\">".contains(byte)).next()?;
        Some((str::from_utf8(name).ok()?, named[0] == b'"'))
    })
}

pub(super) fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}
