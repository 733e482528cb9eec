//! Confinement and supervision.
//!
//! Programs are never started by the judge itself. A [`Sandbox`] is a small helper process, the
//! spawner, that sets up the confinement once and then starts, watches and ends one program after
//! another. That keeps the set-up off the per-case path, and the judge's memory out of the figures.

mod access;
mod advice;
mod folder;
mod handle;
mod host;
mod inherited;
mod level;
#[cfg(target_os = "linux")]
mod linux;
mod messages;
mod mirror;
mod obstacle;
mod portable;
mod spawner;
mod sys;
mod system;
mod watch;

pub(crate) use self::access::Access;
pub(super) use self::folder::remove_entries;
pub(crate) use self::handle::{
    Profile, Sandbox, can_fork, check_unwritable, protection, protection_in_use,
};
pub(crate) use self::inherited::{Shortage, lift_soft_limits, out_of_memory_kills, shortages};
pub(crate) use self::level::{Level, Protection};
#[cfg(target_os = "linux")]
use self::linux as native;
pub(crate) use self::messages::{ForkPlan, Report};
use self::obstacle::{Lack, Obstacle};
#[cfg(not(target_os = "linux"))]
use self::portable as native;
pub(crate) use self::spawner::{SPAWNER_ARGUMENT, serve};
pub(crate) use self::system::System;

// The one seam between Linux and other systems.
pub(crate) use native::{ChangeWatch, empty_input, seal_input};
