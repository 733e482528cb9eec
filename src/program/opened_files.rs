//! The files that a source seems to open by name, for hints.

use super::Sources;

const CALLS: [&str; 14] = [
    "open(",
    "Open(",
    "fstream",
    "File(",
    "FileReader(",
    "FileInputStream(",
    "FileOutputStream(",
    "FileWriter(",
    "PrintWriter(",
    "FileSync(",
    "File::create(",
    "read_to_string(",
    "Paths.get(",
    "Path.of(",
];
/// Before a file's name, these say that it is written.
const WRITERS: [&str; 7] =
    ["ofstream", "Writer(", "OutputStream(", "PrintStream(", "riteFile", "Files.write", "create("];
/// After it, these do.
const WRITE_MODES: [&str; 5] = ["\"w", "'w", "\"a", "'a", "ios::out"];

impl Sources {
    /// Returns the first file that it opens for reading, and the first for writing.
    pub(crate) fn opened_files(&self) -> (Option<&str>, Option<&str>) {
        let texts = self.units.iter().filter_map(|unit| str::from_utf8(&self.files[unit]).ok());
        let (mut input, mut output) = (None, None);
        let mut is_local_only = false;
        for line in texts.flat_map(str::lines).map(str::trim) {
            if line.starts_with('#') || line.starts_with("//") {
                is_local_only =
                    line.starts_with("#if") || (is_local_only && !line.starts_with("#endif"));
                continue;
            }
            let statements = line.split(';').filter(|_| !is_local_only);
            for (name, is_written) in statements.filter_map(opened_in) {
                let slot = if is_written { &mut output } else { &mut input };
                *slot = slot.or(Some(name));
            }
        }
        (input, output)
    }
}

/// Returns the name of the file that a statement opens, and whether it is for writing.
fn opened_in(statement: &str) -> Option<(&str, bool)> {
    let call = CALLS.iter().filter_map(|call| statement.find(call)).min()?;
    let start = call + statement[call..].find(['"', '\''])?;
    let (name, after) = statement[start + 1..].split_once(['"', '\''])?;
    let arguments = after.split(')').next()?;
    let is_written = WRITERS.iter().any(|sign| statement[..start].contains(sign))
        || WRITE_MODES.iter().any(|mode| arguments.contains(mode));
    name.contains('.').then_some((name, is_written))
}

#[cfg(test)]
mod tests {
    use super::opened_in;

    #[test]
    fn the_mode_is_not_taken_from_the_name() {
        for (statement, name, is_written) in [
            ("words = open('words.txt').read().split('a')", "words.txt", false),
            (r#"freopen("walk.in", "r", stdin)"#, "walk.in", false),
            (r#"freopen("read.out", "w", stdout)"#, "read.out", true),
            ("open('log.txt', mode='a')", "log.txt", true),
            (r#"new Scanner(new File("w.in"))"#, "w.in", false),
            (r#"new PrintWriter(new File("r.out"))"#, "r.out", true),
            (r#"ofstream out("x.out")"#, "x.out", true),
            ("fs.writeFileSync('x.out', text)", "x.out", true),
        ] {
            assert_eq!(opened_in(statement), Some((name, is_written)), "{statement}");
        }
    }
}
