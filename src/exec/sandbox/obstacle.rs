//! Why a level of protection cannot be had.

use serde::{Deserialize, Serialize};

/// A step of the sandbox's set-up that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Obstacle {
    pub text: String,
    pub lack: Option<Lack>,
}

/// The causes that the user can mend. Each is given as the context of an error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Lack {
    #[error("the level is capped")]
    Permission,
    #[error("user namespaces are not allowed")]
    UserNamespaces,
    #[error("mounts are not allowed")]
    Mounts,
    #[error("a private /proc is not allowed")]
    PrivateProc,
    #[error("Landlock is not available")]
    Landlock,
    #[error("Landlock is turned off")]
    LandlockAtBoot,
    #[error("Landlock confines signals only since Linux 6.12")]
    SignalScopes,
    #[error("Landlock lets files move between folders only since Linux 5.19")]
    Moving,
    #[error("orphaned processes cannot be adopted")]
    Adoption,
    #[error("programs cannot be run as another user")]
    Root,
    #[error("running programs as another user would hide nothing; chmod 700 mends that")]
    Privacy,
}

impl From<anyhow::Error> for Obstacle {
    fn from(error: anyhow::Error) -> Self {
        Self { text: format!("{error:#}"), lack: error.downcast_ref().copied() }
    }
}
