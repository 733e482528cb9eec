//! inotify: whether anything happened in some folders, without looking through them.

use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

pub(crate) struct ChangeWatch(OwnedFd);

impl ChangeWatch {
    /// There is none if the user has used up their share of them.
    pub(crate) fn new() -> Option<Self> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok().map(Self)
    }

    /// Watches the folder `name` below `top`, and returns whether that worked.
    pub(crate) fn add(&self, top: BorrowedFd<'_>, name: &Path) -> bool {
        let path = Path::new(&format!("/proc/self/fd/{}/.", top.as_raw_fd())).join(name);
        let reads = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
        inotify::add_watch(&self.0, path, WatchFlags::ALL_EVENTS - reads).is_ok()
    }

    /// Whether anything was changed since the last call.
    pub(crate) fn take_changes(&self) -> bool {
        let mut events = [0; 4096];
        std::iter::from_fn(|| rustix::io::read(&self.0, &mut events).ok()).count() > 0
    }
}
