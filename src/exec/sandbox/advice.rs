//! What to do about an obstacle, on the system at hand.

use super::Lack;
use super::system::{Container, KernelKind, System};

impl Lack {
    /// Returns what follows "To mend it,", unless this system offers no way.
    pub(crate) fn advice(self, system: &System) -> Option<String> {
        let in_container = system.container.is_some();
        Some(match (self, system.kernel.kind) {
            (Self::Permission, _) => "unset CASEJUDGE_SANDBOX".into(),
            (Self::Privacy, _) => "close that folder, or one above it, with chmod 700".into(),
            (_, KernelKind::Wsl1) => "move to WSL 2: in Windows, run `wsl --set-version NAME 2`".into(),
            (Self::Root, _) => format!(
                "give {} the capabilities SETUID, SETGID, CHOWN, KILL, DAC_OVERRIDE and FOWNER",
                if in_container { "the container" } else { "casejudge" }
            ),
            (Self::Adoption, KernelKind::Gvisor) => "use a newer gVisor, and run as root in it".into(),
            // No setting gives gVisor Landlock, or the mounts that the sandbox needs.
            (Self::Adoption, _) | (_, KernelKind::Gvisor) => return None,
            (Self::UserNamespaces | Self::Mounts | Self::PrivateProc, _) => allow_namespaces(self, system),
            (Self::SignalScopes, _) => newer_kernel("6.12", system),
            (Self::Moving, _) => newer_kernel("5.19", system),
            (Self::Landlock, _) if !system.kernel.is_at_least(5, 13) => newer_kernel("5.13", system),
            (Self::Landlock, _) if system.is_filtered => {
                "let the seccomp filter that casejudge runs under allow Landlock's calls, on a kernel that has them".into()
            }
            (Self::Landlock | Self::LandlockAtBoot, KernelKind::Wsl2) => UPDATE_WSL.into(),
            (Self::Landlock, _) => on_host("use a kernel built with CONFIG_SECURITY_LANDLOCK", system),
            (Self::LandlockAtBoot, _) => on_host("add landlock to the kernel's lsm= list and reboot", system),
        })
    }
}

const UPDATE_WSL: &str = "run `wsl --update` in Windows, which may bring a kernel that can";

fn allow_namespaces(lack: Lack, system: &System) -> String {
    let mut steps = Vec::new();
    if lack != Lack::PrivateProc && !system.settings_to_change.is_empty() {
        let settings = system.settings_to_change.join(" ");
        let step =
            format!("run `sudo sysctl {settings}` (a file in /etc/sysctl.d makes that last)");
        steps.push(on_host(&step, system));
    }
    let container_options = system.container.map(|container| match (container, lack) {
        (Container::Docker, Lack::PrivateProc) => "`--security-opt systempaths=unconfined`",
        (Container::Docker, _) => {
            "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
             --security-opt systempaths=unconfined`"
        }
        (Container::Podman, Lack::PrivateProc) => "`--security-opt unmask=ALL`",
        (Container::Other, Lack::PrivateProc) => "no part of /proc masked",
        (Container::Podman | Container::Other, _) => {
            "seccomp and security profiles that allow unshare and mount"
        }
    });
    if let Some(options) = container_options {
        steps.push(format!("start the container with {options}, which weakens its own walls"));
    } else if system.is_filtered && lack != Lack::PrivateProc {
        steps.push("start casejudge outside the seccomp filter that it runs under".into());
    }
    if steps.is_empty() {
        return "ask the machine's administrator: a security module, a chroot or a masked /proc may forbid it".into();
    }
    steps.join(", and ")
}

fn newer_kernel(version: &str, system: &System) -> String {
    if system.kernel.kind == KernelKind::Wsl2 {
        return UPDATE_WSL.into();
    }
    on_host(&format!("use Linux {version} or newer"), system)
}

/// A container cannot change its kernel.
fn on_host(step: &str, system: &System) -> String {
    format!("{}{step}", if system.container.is_some() { "on the container's host " } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::sandbox::system::Kernel;

    const APPARMOR: (&str, &str) = ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");
    const FILTERED: (&str, &str) = ("proc/self/status", "Name:\ta\nSeccomp:\t2\n");
    const DOCKER: (&str, &str) = (".dockerenv", "");

    fn advice(lack: Lack, release: &str, files: &[(&str, &str)]) -> String {
        let root = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        lack.advice(&System::read(Kernel::new(release, "#1 SMP"), root.path())).unwrap()
    }

    #[test]
    fn advice_names_only_what_is_in_the_way() {
        let debian = [
            ("proc/sys/kernel/unprivileged_userns_clone", "0\n"),
            ("proc/sys/user/max_user_namespaces", "63000\n"),
        ];
        let (wsl, in_wsl) =
            ("6.6.87.2-microsoft-standard-WSL2", ("run/systemd/container", "wsl\n"));
        let table: [(_, _, &[_], _, _); 12] = [
            (Lack::Mounts, "6.8.0-45-generic", &[APPARMOR], "unprivileged_userns=0`", "container"),
            (
                Lack::UserNamespaces,
                "6.1.0",
                &debian,
                "sysctl kernel.unprivileged_userns_clone=1`",
                "max_",
            ),
            (Lack::UserNamespaces, "6.1.0", &[DOCKER, FILTERED], "seccomp=unconfined", "sysctl"),
            (
                Lack::UserNamespaces,
                "6.8.0",
                &[DOCKER, APPARMOR],
                "host run `sudo sysctl",
                "outside",
            ),
            (Lack::UserNamespaces, "6.1.0", &[], "administrator", "sysctl"),
            (
                Lack::PrivateProc,
                "6.8.0",
                &[("run/.containerenv", ""), APPARMOR],
                "unmask=ALL",
                "sysctl",
            ),
            (Lack::UserNamespaces, "4.4.0-19041-Microsoft", &[], "--set-version", "sysctl"),
            (Lack::SignalScopes, wsl, &[in_wsl], "wsl --update", "container"),
            (Lack::SignalScopes, "6.1.0", &[DOCKER], "host use Linux 6.12", "wsl"),
            (Lack::Landlock, "5.4.0-200-generic", &[FILTERED], "Linux 5.13", "seccomp"),
            (Lack::Landlock, "5.15.0", &[], "CONFIG_SECURITY_LANDLOCK", "5.13"),
            (Lack::LandlockAtBoot, "5.15.0", &[FILTERED], "lsm=", "seccomp"),
        ];
        for (lack, release, files, wanted, unwanted) in table {
            let advice = advice(lack, release, files);
            assert!(advice.contains(wanted) && !advice.contains(unwanted), "{lack:?}: {advice}");
        }
    }
}
