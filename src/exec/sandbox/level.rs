//! The named levels of protection.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Lack, Obstacle};

/// Names the highest level to try.
const VARIABLE: &str = "CASEJUDGE_SANDBOX";

/// From the most protection to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Level {
    Full,
    Namespaces,
    Landlock,
    Basic,
    /// Root runs programs as another user.
    User,
    /// Limits and clean-up without isolation.
    None,
    /// What any Unix offers: a process group, rlimits and `wait4`.
    Portable,
}

/// The best level that works on this machine.
#[derive(Clone, Debug)]
pub(crate) struct Protection {
    pub level: Level,
    /// Why no higher level is in use.
    pub obstacles: Vec<Obstacle>,
}

impl Protection {
    pub(crate) fn reasons(&self) -> Vec<String> {
        self.obstacles.iter().map(Obstacle::to_string).collect()
    }
}

impl Level {
    const ALL: [Self; 7] = [
        Self::Full,
        Self::Namespaces,
        Self::Landlock,
        Self::Basic,
        Self::User,
        Self::None,
        Self::Portable,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Basic => "basic",
            Self::User => "user",
            Self::None => "none",
            Self::Portable => "portable",
        }
    }

    pub(crate) fn is_sandbox(self) -> bool {
        self < Self::None
    }

    pub(super) fn has_namespaces(self) -> bool {
        self <= Self::Namespaces
    }

    /// What this level lacks, compared with the full one.
    pub(crate) fn gives_up(self) -> Option<&'static str> {
        Some(match self {
            Self::Full => return None,
            Self::Namespaces => "Landlock does not back up the private file system",
            Self::Landlock => {
                "programs can learn the names and sizes of outside files, and cannot use /tmp"
            }
            Self::Basic => {
                "programs can signal your other processes and learn the names and sizes of outside \
                 files, and cannot use /tmp"
            }
            Self::User => {
                "programs run as another user, and can read and write whatever any user can"
            }
            Self::None => "programs are not isolated and can do whatever you can",
            Self::Portable => {
                "programs are not isolated, limits are coarser, and children that leave the process \
                 group survive"
            }
        })
    }

    /// The levels to try in turn, and the user's reason if the first is not the highest.
    pub(super) fn candidates() -> Result<(Vec<Self>, Option<Obstacle>)> {
        let is_root = rustix::process::geteuid().is_root();
        let is_offered =
            |&level: &Self| level >= super::native::BEST_LEVEL && (level != Self::User || is_root);
        let offered = Self::ALL.into_iter().filter(is_offered);
        let Some(name) = std::env::var(VARIABLE).ok().filter(|name| !name.is_empty()) else {
            return Ok((offered.collect(), None));
        };
        let highest =
            Self::ALL.into_iter().find(|level| level.name() == name).with_context(|| {
                let names = Self::ALL.map(Self::name).join(", ");
                format!("{VARIABLE}={name} names no level; unset it or use one of {names}")
            })?;
        let reason = (highest != Self::Full).then(|| Obstacle {
            text: format!("{VARIABLE} is set to {name}"),
            lack: Some(Lack::Permission),
        });
        Ok((offered.filter(|&level| level >= highest).collect(), reason))
    }
}
