//! The messages between the judge and a spawner. Both are the same binary, so the format is private.

use std::ffi::{CString, OsString};
use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::mirror::Mirror;
use super::{Access, Level, Obstacle};
use crate::model::{Facts, Limits};

/// The first message. It is answered by a [`Greeting`].
#[derive(Serialize, Deserialize)]
pub(super) struct SpawnerSetup {
    pub level: Level,
    pub access: Access,
    pub environment: Vec<(OsString, OsString)>,
    pub mirror: Mirror,
    /// Where a working folder on disk may be made.
    pub temporary: OsString,
    /// What the working folder is called, where that matters.
    pub folder_name: Option<OsString>,
    /// The most bytes and files that any run will be allowed in its folder.
    pub capacity: (u64, u64),
    pub fork_plan: Option<ForkPlan>,
}

/// How to start an interpreter that forks a process for each run. It only ever saves time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ForkPlan {
    /// It serves the runs whose commands start with these words.
    pub argv: Vec<OsString>,
    /// What makes the interpreter serve.
    pub variables: Vec<(OsString, OsString)>,
    /// An entry of the working folder that the interpreter would read as it starts.
    pub unless_in_folder: OsString,
}

/// The working folder's path as programs see it, sent with every folder that they can write to,
/// that one first. Or the step of the set-up that failed.
pub(super) type Greeting = Result<OsString, Obstacle>;

#[derive(Serialize, Deserialize)]
pub(super) enum SpawnerRequest {
    /// Sent with the three standard streams, and answered by a [`SpawnerReply`].
    /// The `variables` are put over the sandbox's own.
    Run { argv: Vec<CString>, variables: Vec<CString>, limits: Limits },
    /// Starts the current run's clocks anew, under these limits. The answer is what it has used
    /// since they last started, or else the reply to the run, if that is over.
    Lap(Limits),
    /// Ends the current run, if there still is one.
    Stop,
}

pub(super) type SpawnerReply = Result<Report, String>;

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    /// The run goes on.
    Lap(Facts),
    End(Facts),
}

const HEADER: usize = size_of::<u32>();
const MOST_DESCRIPTORS: usize = 4;

pub(super) struct Socket {
    socket: UnixStream,
    /// Bytes that were read along with the previous message.
    unread: Vec<u8>,
    descriptors: Vec<OwnedFd>,
}

impl Socket {
    pub(super) fn new(socket: UnixStream) -> Self {
        Self { socket, unread: Vec::new(), descriptors: Vec::new() }
    }

    pub(super) fn send(
        &self,
        message: &impl Serialize,
        descriptors: &[BorrowedFd<'_>],
    ) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(256);
        bytes.extend([0; HEADER]);
        let mut bytes = postcard::to_extend(message, bytes).map_err(io::Error::other)?;
        let length = (bytes.len() - HEADER) as u32;
        bytes[..HEADER].copy_from_slice(&length.to_le_bytes());

        let sent = send_with(self.socket.as_fd(), &bytes, descriptors)?;
        (&self.socket).write_all(&bytes[sent..])
    }

    /// Fails with `UnexpectedEof` once the other side is gone.
    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            if let Some((header, body)) = self.unread.split_first_chunk::<HEADER>()
                && let Some(body) = body.get(..u32::from_le_bytes(*header) as usize)
            {
                let message = postcard::from_bytes(body).map_err(io::Error::other)?;
                self.unread.drain(..HEADER + body.len());
                return Ok(message);
            }
            self.read_more()?;
        }
    }

    /// The descriptors of the last message that had any. They may have come in with an earlier one.
    pub(super) fn take_descriptors(&mut self) -> Vec<OwnedFd> {
        std::mem::take(&mut self.descriptors)
    }

    pub(super) fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    fn read_more(&mut self) -> io::Result<()> {
        let mut chunk = [0; 2048];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = super::native::RECEIVE_FLAGS;
        let received = rustix::io::retry_on_intr(|| {
            recvmsg(&self.socket, &mut [IoSliceMut::new(&mut chunk)], &mut control, flags)
        })?;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                self.descriptors.extend(rights);
            }
        }
        if received.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.unread.extend_from_slice(&chunk[..received.bytes]);
        Ok(())
    }

    pub(super) fn hang_up(&self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
    }
}

/// Returns how many of the bytes went with the descriptors.
pub(super) fn send_with(
    socket: BorrowedFd<'_>,
    bytes: &[u8],
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let send = || sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::empty());
    Ok(rustix::io::retry_on_intr(send)?)
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
