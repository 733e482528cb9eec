//! What each command does, apart from its flags.

pub(crate) mod export;
pub(crate) mod grade;
pub(crate) mod init;
pub(crate) mod make;
pub(crate) mod receive;
pub(crate) mod setup;
pub(crate) mod strengthen;
pub(crate) mod stress;
pub(crate) mod update;
pub(crate) mod verify;
