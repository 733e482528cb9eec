//! What kind of system this is, as far as that bears on the sandbox.

use std::fmt;
use std::path::Path;

/// The kernel settings that forbid user namespaces: each with the value that does, and one that does not.
const NAMESPACE_SETTINGS: [(&str, &str, &str); 3] = [
    ("user.max_user_namespaces", "0", "10000"),
    // Debian's and Ubuntu's kernels have this one.
    ("kernel.unprivileged_userns_clone", "0", "1"),
    // Ubuntu sets this one since 23.10.
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
];

pub(crate) struct System {
    pub(super) kernel: Kernel,
    pub(super) container: Option<Container>,
    /// The judge itself runs under a seccomp filter.
    pub(super) is_filtered: bool,
    /// What `sysctl` must set to allow user namespaces, each as `NAME=VALUE`.
    pub(super) settings_to_change: Vec<String>,
}

pub(super) struct Kernel {
    pub release: String,
    pub kind: KernelKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum KernelKind {
    Linux,
    Wsl1,
    Wsl2,
    Gvisor,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Docker,
    Podman,
    Other,
}

impl System {
    pub(crate) fn find() -> Self {
        Self::read(Kernel::running(), Path::new("/"))
    }

    pub(super) fn read(kernel: Kernel, root: &Path) -> Self {
        let text = |path: &str| std::fs::read_to_string(root.join(path)).unwrap_or_default();
        let markers = [
            ("run/.containerenv", Container::Podman),
            (".dockerenv", Container::Docker),
            ("run/secrets/kubernetes.io", Container::Other),
            (".singularity.d", Container::Other),
        ];
        let marked = markers.into_iter().find(|(marker, _)| root.join(marker).exists());
        // systemd counts WSL as a container too.
        let is_known_to_systemd = !["", "wsl"].contains(&text("run/systemd/container").trim());
        let settings = NAMESPACE_SETTINGS.iter().filter(|(name, forbidding, _)| {
            text(&format!("proc/sys/{}", name.replace('.', "/"))).trim() == *forbidding
        });
        Self {
            kernel,
            container: marked
                .map(|marker| marker.1)
                .or(is_known_to_systemd.then_some(Container::Other)),
            is_filtered: text("proc/self/status").lines().any(|line| line == "Seccomp:\t2"),
            settings_to_change: settings
                .map(|(name, _, value)| format!("{name}={value}"))
                .collect(),
        }
    }
}

impl Kernel {
    pub(super) fn running() -> Self {
        let names = rustix::system::uname();
        Self::new(&names.release().to_string_lossy(), &names.version().to_string_lossy())
    }

    /// Takes what `uname -r` and `uname -v` print.
    pub(super) fn new(release: &str, version: &str) -> Self {
        // Every gVisor claims to have been built at this moment.
        let kind = if version.ends_with("Sun Jan 10 15:06:54 PST 2016") {
            KernelKind::Gvisor
        } else if release.ends_with("-Microsoft") {
            KernelKind::Wsl1
        } else if release.contains("-microsoft-") {
            KernelKind::Wsl2
        } else {
            KernelKind::Linux
        };
        Self { release: release.to_owned(), kind }
    }

    pub(super) fn is_at_least(&self, major: u32, minor: u32) -> bool {
        let mut numbers = self.release.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
        (numbers.next(), numbers.next()) >= (Some(major), Some(minor))
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let release = &self.kernel.release;
        match self.kernel.kind {
            KernelKind::Linux => write!(formatter, "Linux {release}"),
            KernelKind::Wsl1 => write!(formatter, "WSL 1"),
            KernelKind::Wsl2 => write!(formatter, "WSL 2 with Linux {release}"),
            KernelKind::Gvisor => write!(formatter, "gVisor"),
        }?;
        formatter.write_str(match self.container {
            None => "",
            Some(Container::Docker) => ", in a Docker container",
            Some(Container::Podman) => ", in a Podman container",
            Some(Container::Other) => ", in a container",
        })
    }
}
