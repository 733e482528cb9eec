//! A real Chromium, driven through its debugging protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, eventually, has};

const START: &str = "exec timeout 300 chromium --headless --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --remote-debugging-pipe \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

const HELPERS: &str = "
    const all = (query) => [...document.querySelectorAll(query)];
    const shown = (query) => all(query).filter((element) => element.checkVisibility());
    const texts = (query) => shown(query).map((element) => element.textContent.trim());
    // Whether each corner of it can be seen: it is on the screen, and nothing lies over it.
    const isSeen = (element) => {
        const {left, right, top, bottom} = element.getClientRects()[0];
        const spots = [[left + 3, top + 3], [right - 3, bottom - 3]];
        return spots.every((spot) => element.contains(document.elementFromPoint(...spot)));
    };";

pub(super) const WIDTHS: [u32; 2] = [390, 1280];

pub(super) struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    folder: Folder,
}

impl Browser {
    /// Gives none, and counts the test as skipped, where there is no Chromium.
    pub(super) fn start() -> Option<Self> {
        let folder = has("chromium").then(Folder::new)?;
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh"]);
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, replies, session: Value::Null, calls: 0, folder };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        browser.session = browser.call("Target.attachToTarget", tab)["sessionId"].take();
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        Some(browser)
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        self.child.stdin.as_ref().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended during {method}");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
        }
    }

    pub(super) fn open(&mut self, page: &str, width: u32) {
        let name = format!("{}.html", self.calls);
        let url = format!("file://{}", self.folder.write(&name, page).path(&name).display());
        let screen =
            json!({"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call("Emulation.setEmulatedMedia", json!({"media": "screen"}));
        self.call("Page.navigate", json!({"url": url}));
        let is_loaded =
            format!("location.href.endsWith('/{name}') && document.readyState == 'complete'");
        eventually(|| self.ask(&is_loaded) == true);
    }

    /// Returns the value of the script's last statement.
    pub(super) fn ask(&mut self, script: &str) -> Value {
        let script = format!("{{ {HELPERS} {script} }}");
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    #[track_caller]
    pub(super) fn holds(&mut self, condition: &str) {
        assert_eq!(self.ask(condition), true, "at {} px: {condition}", self.ask("innerWidth"));
    }

    #[track_caller]
    pub(super) fn shows(&mut self, query: &str, part: &str) {
        let text = self.ask(&format!("texts({}).join('\\n')", json!(query)));
        assert!(text.as_str().unwrap().contains(part), "{query} lacks {part}: {text}");
    }

    pub(super) fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            _ => (0, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Types over what the field holds.
    pub(super) fn fill(&mut self, field: &str, text: &str) {
        self.ask(&format!("all('{field}')[0].focus(); all('{field}')[0].select()"));
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Lays the page out for paper, and checks that no box hides any of what it holds.
    #[track_caller]
    pub(super) fn print(&mut self) {
        self.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
        self.holds("shown('main *').every((it) => !it.matches('div, table') || it.scrollHeight <= it.clientHeight + 1)");
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
