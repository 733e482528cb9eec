//! Keeping the spawner small, since each program's peak memory starts from the spawner's.
//!
//! Nearly all of the spawner is the judge's code, and touching one page of that makes up to 2 MiB
//! around it resident. The kernel can be asked not to do so. Where it refuses, as in containers,
//! the code is cut into many mappings instead, which takes a millisecond: no fault crosses their ends.

use std::fs::File;
use std::io::Write;
use std::os::fd::OwnedFd;

use crate::exec::sandbox::sys;

/// Smaller pieces cost start-up time. Unoptimised code is scattered so widely that it needs them.
const PIECE: usize = if cfg!(debug_assertions) { 4 * 1024 } else { 32 * 1024 };

pub(in crate::exec::sandbox) struct Footprint {
    code: Vec<sys::Code>,
    _tracker: Option<OwnedFd>,
    /// It is opened early because, once confined, the spawner could not open it.
    clear_refs: Option<File>,
}

impl Footprint {
    pub(in crate::exec::sandbox) fn new() -> Self {
        let code = sys::loaded_code();
        let _tracker = sys::fault_singly(&code).ok();
        if _tracker.is_none() {
            let size = PIECE.max(rustix::param::page_size());
            code.iter().for_each(|code| code.cut_into_pieces(size));
        }
        let clear_refs = File::options().write(true).open("/proc/self/clear_refs").ok();
        Self { code, _tracker, clear_refs }
    }

    /// Drops the code from memory, to come back page by page as it is used, and forgets the peak so far.
    pub(in crate::exec::sandbox) fn shed(&mut self) {
        self.code.iter().for_each(sys::Code::page_out);
        let _ = self.clear_refs.as_mut().map(|file| file.write_all(b"5"));
    }
}
