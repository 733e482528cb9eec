//! `receive`, spoken to as the browser extension speaks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

struct Receiver {
    process: Child,
    port: u16,
    _stderr: BufReader<ChildStderr>,
}

const HEADERS: &str = "Host: localhost\r\nContent-Type: application/json";

impl Receiver {
    fn start(folder: &Folder) -> Self {
        let mut command = folder.command(&["receive", "got", "--port", "0"]);
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut line) =
            (BufReader::new(process.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut line).unwrap();
        let port = line.split([' ', ';']).find_map(|word| word.parse().ok()).unwrap();
        Self { process, port, _stderr: stderr }
    }

    fn takes(&self, headers: &str, body: &Value) -> bool {
        let (mut stream, body) =
            (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), body.to_string());
        let request =
            format!("POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        status.ends_with(b"200")
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn problem(name: &str, url: &str) -> Value {
    json!({
        "name": name, "url": url, "timeLimit": 1500, "memoryLimit": 64,
        "tests": [{"input": "1\n", "output": "1\n"}, {"input": "2\n", "output": "2\n"}],
        "input": {"type": "file", "fileName": "a\".in"}, "output": {"type": "stdout"},
    })
}

#[test]
fn a_problem_becomes_a_suite_and_edits_stay() {
    let folder = Folder::new();
    let receiver = Receiver::start(&folder);
    assert!(
        receiver.takes(&format!("{HEADERS}\r\nOrigin: moz-extension://1"), &problem("A. Sum", "1"))
    );
    let said = folder.judge(&["got/a-sum", "-c", "cat 'a\".in'"]);
    let run = &said.gives("AC AC").json()["runs"][0];
    assert_eq!((&run["time_limit_ms"], &run["memory_limit_kib"]), (&json!(1500.0), &json!(65536)));

    folder.write("got/a-sum/1.out", "mine");
    assert!(receiver.takes(HEADERS, &problem("A. Sum", "1")));
    assert!(!folder.path("got/a-sum-2").exists());
    assert!(receiver.takes(HEADERS, &problem("A. Sum", "2")));
    assert_eq!([folder.read("got/a-sum/1.out"), folder.read("got/a-sum-2/1.out")], ["mine", "1\n"]);
}

#[test]
fn names_stay_inside_the_folder_and_stay_text() {
    let folder = Folder::new();
    assert!(Receiver::start(&folder).takes(HEADERS, &problem("../../x\nchecker = 1", "\r\n[a")));
    folder.judge(&["got/x-checker-1", "-c", "cat 'a\".in'"]).gives("AC AC");
}

#[test]
fn pages_and_oversized_or_broken_requests_are_refused() {
    let folder = Folder::new();
    let receiver = Receiver::start(&folder);
    for headers in [
        &format!("{HEADERS}\r\nOrigin: https://example.org"),
        &format!("{HEADERS}\r\nOrigin: null"),
        &format!("{HEADERS}\r\nContent-Length: 999999999999"),
        "Host: example.org\r\nContent-Type: application/json",
        "Host: localhost\r\nContent-Type: text/plain",
    ] {
        assert!(!receiver.takes(headers, &problem("A", "")), "{headers}");
    }
    assert!(!receiver.takes(HEADERS, &json!({"name": "no tests"})));
    assert_eq!(std::fs::read_dir(folder.path("got")).unwrap().count(), 0);
    assert!(receiver.takes(HEADERS, &problem("A", "")));
}
