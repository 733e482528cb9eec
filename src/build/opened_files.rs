//! The files that a source seems to open by name, for hints.

use super::Sources;

impl Sources {
    /// Returns the first file that it opens for reading, and the first for writing.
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
