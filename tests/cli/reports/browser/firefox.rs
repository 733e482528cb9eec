//! Firefox, driven through Marionette on a loopback port of its own choice.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{Driver, HEIGHT};
use crate::support::{Folder, eventually, has};

struct Firefox {
    child: Child,
    socket: BufReader<TcpStream>,
}

pub(super) fn start(folder: &Folder) -> Option<Box<dyn Driver>> {
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let name = ["firefox-esr"]
        .into_iter()
        .find(is_installed)
        .or_else(|| has("firefox").then_some("firefox"))?;
    let preferences = json!({
        "marionette.port": 0,
        "layout.css.prefers-color-scheme.content-override": 0,
        "dom.events.testing.asyncClipboard": true,
        "browser.download.folderList": 2,
        "browser.download.dir": folder.path(""),
        "browser.download.alwaysOpenPanel": false,
        "general.smoothScroll": false,
        "network.dns.disabled": true,
    });
    let lines = preferences.as_object().unwrap().iter();
    folder.write(
        "profile/user.js",
        String::from_iter(lines.map(|(key, value)| format!("user_pref({key:?}, {value});\n"))),
    );
    let mut command = Command::new("timeout");
    command
        .args(["300", name, "--headless", "--marionette", "--no-remote", "--profile"])
        .arg(folder.path("profile"));
    command.env("HOME", folder.path("")).env("MOZ_HEADLESS_HEIGHT", "1000");
    let child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let port = || {
        std::fs::read_to_string(folder.path("profile/MarionetteActivePort"))
            .ok()?
            .trim()
            .parse::<u16>()
            .ok()
    };
    eventually(|| port().is_some());
    let socket = BufReader::new(TcpStream::connect(("127.0.0.1", port().unwrap())).unwrap());
    let mut browser = Firefox { child, socket };
    browser.receive();
    browser.call("NewSession", json!({}));
    Some(Box::new(browser))
}

impl Firefox {
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length).unwrap();
        let mut bytes =
            vec![0; String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap()];
        self.socket.read_exact(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        let call = json!([0, 1, method, params]).to_string();
        self.socket.get_ref().write_all(format!("{}:{call}", call.len()).as_bytes())
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(&format!("WebDriver:{method}"), params).unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{method}: {reply}");
        reply[3].take()
    }
}

impl Driver for Firefox {
    /// Its window is never narrower than 500 px.
    fn resize(&mut self, width: u32) {
        let frame = self.evaluate("return [outerWidth - innerWidth, outerHeight - innerHeight]");
        let [width, height] = [(width, 0), (HEIGHT, 1)]
            .map(|(inner, at)| i64::from(inner) + frame[at].as_i64().unwrap());
        self.call("SetWindowRect", json!({"width": width, "height": height}));
    }

    fn navigate(&mut self, url: &str) {
        self.call("Navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, body: &str) -> Value {
        self.call("ExecuteScript", json!({"script": body, "args": []}))["value"].take()
    }

    fn press(&mut self, key: &str) {
        // WebDriver gives keys the code points from U+E004 on.
        let keys = "Tab - Enter - - - - - Escape - PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown";
        let code = 0xE004 + keys.split(' ').position(|known| known == key).unwrap();
        self.type_text(&char::from_u32(code as u32).unwrap().to_string());
    }

    fn type_text(&mut self, text: &str) {
        let keys = text.replace('\n', "\u{E006}");
        let keys = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": Vec::from_iter(keys)});
        self.call("PerformActions", json!({"actions": [keyboard]}));
    }

    fn go_back(&mut self) {
        self.call("Back", json!({}));
    }

    fn print(&mut self) -> bool {
        false
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.send("Marionette:Quit", json!({"flags": ["eForceQuit"]}));
        let _ = self.child.wait();
    }
}
