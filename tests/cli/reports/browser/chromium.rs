//! Chromium, driven through its debugging protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Driver, HEIGHT};
use crate::support::{Folder, has};

const START: &str = "exec timeout 300 chromium --headless --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --remote-debugging-pipe \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

struct Chromium {
    child: Child,
    replies: BufReader<ChildStdout>,
    tab: Value,
    calls: u64,
}

pub(super) fn start(folder: &Folder) -> Option<Box<dyn Driver>> {
    let mut command = has("chromium").then(|| Command::new("sh"))?;
    command.args(["-c", START, "sh"]);
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let replies = BufReader::new(child.stdout.take().unwrap());
    let mut browser = Chromium { child, replies, tab: Value::Null, calls: 0 };
    let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
    let tab = json!({"targetId": tab["targetId"], "flatten": true});
    let clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"];
    browser.call("Browser.grantPermissions", json!({"permissions": clipboard}));
    browser.call(
        "Browser.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": folder.path("")}),
    );
    browser.tab = browser.call("Target.attachToTarget", tab)["sessionId"].take();
    browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    Some(Box::new(browser))
}

impl Chromium {
    fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.tab.is_null() {
            call["sessionId"] = self.tab.clone();
        }
        self.child.stdin.as_ref().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended during {method}");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            if reply["id"] == self.calls {
                return if reply["error"].is_null() {
                    Ok(reply["result"].take())
                } else {
                    Err(reply)
                };
            }
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }
}

impl Driver for Chromium {
    fn resize(&mut self, width: u32) {
        let screen =
            json!({"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let dark = [json!({"name": "prefers-color-scheme", "value": "dark"})];
        self.call("Emulation.setEmulatedMedia", json!({"media": "screen", "features": dark}));
    }

    fn navigate(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, body: &str) -> Value {
        let script = format!("(() => {{ {body} }})()");
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        // There is nothing to ask while one page gives way to another.
        let mut reply = self.try_call("Runtime.evaluate", params).unwrap_or_default();
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "PageDown" => (34, ""),
            _ => (0, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    fn go_back(&mut self) {
        self.evaluate("history.back()");
    }

    fn print(&mut self) -> bool {
        self.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
        true
    }
}

impl Drop for Chromium {
    /// It ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
