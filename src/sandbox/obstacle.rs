//! Why a level of protection cannot be had, and what to do about it.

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
    #[error("Landlock confines signals only since Linux 6.12")]
    SignalScopes,
    #[error("Landlock lets files move between folders only since Linux 5.19")]
    Moving,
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

impl Lack {
    pub(crate) fn mend(self) -> &'static str {
        match self {
            Self::Permission => "unset CASEJUDGE_SANDBOX",
            Self::UserNamespaces => {
                "allow them with sysctl: user.max_user_namespaces above 0, and on Ubuntu \
                 kernel.apparmor_restrict_unprivileged_userns=0; in a container, its seccomp profile must allow unshare"
            }
            Self::Mounts => {
                "a security module forbids them; on Ubuntu, set kernel.apparmor_restrict_unprivileged_userns=0 with sysctl"
            }
            Self::PrivateProc => {
                "the container masks parts of /proc; with Docker, pass --security-opt systempaths=unconfined"
            }
            Self::Landlock => "use Linux 5.13 or newer, with landlock in the kernel's lsm= list",
            Self::SignalScopes | Self::Moving => "use a newer kernel",
            Self::Root => "give the container the capabilities SETUID, SETGID, CHOWN and KILL",
            Self::Privacy => "close that folder, or one above it, with chmod 700",
        }
    }
}
