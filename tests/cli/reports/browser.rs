//! Real browsers. Every test of a page runs in each of them.

mod chromium;
mod firefox;

use serde_json::{Value, json};

use crate::support::{Folder, eventually};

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

pub(crate) const WIDTHS: [u32; 2] = [390, 1280];
const HEIGHT: u32 = 700;

trait Driver {
    fn resize(&mut self, width: u32);
    fn navigate(&mut self, url: &str);
    /// Runs the body of a function, and returns its result.
    fn evaluate(&mut self, body: &str) -> Value;
    fn press(&mut self, key: &str);
    fn type_text(&mut self, text: &str);
    fn go_back(&mut self);
    /// Lays the page out for paper, and returns whether that can be done.
    fn print(&mut self) -> bool;
}

/// It prefers dark colours, and downloads into its folder.
pub(crate) struct Browser {
    name: &'static str,
    driver: Box<dyn Driver>,
    pages: u64,
    folder: Folder,
}

impl Browser {
    /// Starts each in turn. A test counts as skipped where one is not installed.
    pub(crate) fn each() -> impl Iterator<Item = Self> {
        type Start = fn(&Folder) -> Option<Box<dyn Driver>>;
        let all: [(_, Start); 2] = [("Chromium", chromium::start), ("Firefox", firefox::start)];
        all.into_iter().filter_map(|(name, start)| {
            let folder = Folder::new();
            Some(Self { name, driver: start(&folder)?, pages: 0, folder })
        })
    }

    pub(crate) fn open(&mut self, page: &str, width: u32) {
        self.pages += 1;
        let name = format!("{}.html", self.pages);
        let url = format!("file://{}", self.folder.write(&name, page).path(&name).display());
        self.driver.resize(width);
        self.visit(&url);
    }

    /// Loads the page anew, whatever is open.
    pub(crate) fn visit(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.driver.navigate(url);
            self.wait_for(&format!("location.href.startsWith({})", json!(url.split('#').next())));
        }
    }

    pub(crate) fn leave_and_go_back(&mut self) {
        let here = self.ask("location.href");
        self.driver.navigate("about:blank");
        self.wait_for("location.href == 'about:blank'");
        self.driver.go_back();
        self.wait_for(&format!("location.href == {here}"));
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, condition: &str) {
        eventually(|| {
            self.ask(&format!("document.readyState == 'complete' && {condition}")) == true
        });
    }

    /// Returns the value of the script's last statement.
    pub(crate) fn ask(&mut self, script: &str) -> Value {
        let (before, last) = script.rsplit_once(';').unwrap_or(("", script));
        self.driver.evaluate(&format!("{HELPERS} {before}; return ({last});"))
    }

    #[track_caller]
    pub(crate) fn holds(&mut self, condition: &str) {
        let holds = self.ask(condition);
        let width = self.ask("innerWidth");
        assert_eq!(holds, true, "in {} at {width} px: {condition}", self.name);
    }

    #[track_caller]
    pub(crate) fn shows(&mut self, query: &str, part: &str) {
        let text = self.ask(&format!("texts({}).join('\\n')", json!(query)));
        assert!(
            text.as_str().unwrap().contains(part),
            "in {}, {query} lacks {part}: {text}",
            self.name
        );
    }

    pub(crate) fn press(&mut self, key: &str) {
        self.driver.press(key);
    }

    pub(crate) fn click(&mut self, query: &str) {
        self.wait_for(&format!("shown({}).length > 0", json!(query)));
        self.ask(&format!("shown({})[0].click()", json!(query)));
    }

    /// Types over what the field holds.
    pub(crate) fn fill(&mut self, query: &str, text: &str) {
        self.wait_for(&format!("shown({}).length > 0", json!(query)));
        self.ask(&format!(
            "const [field] = shown({}); field.focus(); field.select()",
            json!(query)
        ));
        self.driver.type_text(text);
    }

    /// Waits for a download, and takes it away.
    pub(crate) fn downloaded(&self, name: &str) -> String {
        let path = self.folder.path(name);
        eventually(|| std::fs::read(&path).is_ok_and(|bytes| bytes.ends_with(b"\n")));
        let text = self.folder.read(name);
        std::fs::remove_file(path).unwrap();
        text
    }

    /// Lays the page out for paper where the browser can, and checks that no box hides any of what it holds.
    #[track_caller]
    pub(crate) fn print(&mut self) -> bool {
        let is_on_paper = self.driver.print();
        if is_on_paper {
            self.holds("shown('main *').every((it) => !it.matches('div, table') || it.scrollHeight <= it.clientHeight + 1)");
        }
        is_on_paper
    }
}
