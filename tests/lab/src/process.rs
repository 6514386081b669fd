//! The processes of one lab, found without the product's help.

use std::collections::BTreeSet;

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

use crate::{Lab, eventually};

#[derive(Debug, Clone)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// The arguments, as `ps` shows them.
    pub command: String,
    environment: String,
}

impl Process {
    /// Whether the text is in its arguments or its environment.
    pub fn mentions(&self, text: &str) -> bool {
        self.command.contains(text) || self.environment.contains(text)
    }

    pub fn is_tmux(&self) -> bool {
        self.command.split([' ', ':']).next().is_some_and(|program| program.ends_with("tmux"))
    }
}

pub fn signal(pid: u32, signal: Signal) {
    // An orphan's parent is the system's first process, which no test has started.
    assert!(pid > 1, "process {pid} is not of this lab");
    if let Some(pid) = i32::try_from(pid).ok().and_then(Pid::from_raw) {
        let _ = kill_process(pid, signal);
    }
}

/// A zombie does not count.
pub fn is_alive(pid: u32) -> bool {
    system::all().iter().any(|process| process.pid == pid)
}

impl Lab {
    /// Every process that has this lab's environment or runs one of its programs, the tmux servers
    /// that they run in, and all their descendants.
    pub fn processes(&self) -> Vec<Process> {
        let mark = format!("{}/", self.root().display());
        let all = system::all();
        let marked = all.iter().filter(|process| {
            process.environment.contains(&mark) || process.command.starts_with(&mark)
        });
        let mut ours: BTreeSet<u32> = marked.map(|process| process.pid).collect();
        loop {
            let known = ours.len();
            for process in &all {
                let hosts_ours =
                    || all.iter().any(|p| p.parent == process.pid && ours.contains(&p.pid));
                if ours.contains(&process.parent) || (process.is_tmux() && hosts_ours()) {
                    ours.insert(process.pid);
                }
            }
            if ours.len() == known {
                return all.into_iter().filter(|process| ours.contains(&process.pid)).collect();
            }
        }
    }

    /// A power cut. All are frozen before any is killed, so that none sees another die.
    pub fn crash(&self) {
        let mut frozen = BTreeSet::new();
        loop {
            let found = self.processes().into_iter().map(|process| process.pid);
            let running: Vec<u32> = found.filter(|pid| frozen.insert(*pid)).collect();
            if running.is_empty() {
                break;
            }
            running.into_iter().for_each(|pid| signal(pid, Signal::STOP));
        }
        frozen.iter().for_each(|pid| signal(*pid, Signal::KILL));
        eventually("every process of the lab is gone", || {
            let left = self.processes();
            left.iter().for_each(|process| signal(process.pid, Signal::KILL));
            left.is_empty() && !system::all().iter().any(|process| frozen.contains(&process.pid))
        });
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;

    use super::Process;

    pub(super) fn all() -> Vec<Process> {
        let entries = fs::read_dir("/proc").expect("/proc is readable").flatten();
        entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect()
    }

    fn read(pid: u32) -> Option<Process> {
        let text = |name: &str| {
            let bytes = fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
            String::from_utf8_lossy(&bytes).replace('\0', " ").trim_end().to_owned()
        };
        let stat = text("stat");
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        // The main thread can be a zombie while other threads still hold the process's files.
        if fields.first() == Some(&"Z") && fields.get(17) == Some(&"1") {
            return None;
        }
        let parent = fields.get(1)?.parse().ok()?;
        Some(Process { pid, parent, command: text("cmdline"), environment: text("environ") })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::collections::BTreeMap;
    use std::process::Command;

    use super::Process;

    pub(super) fn all() -> Vec<Process> {
        let mut environments = ps("-axwwE");
        let process = |(pid, (parent, command))| {
            let (_, line) = environments.remove(&pid)?;
            let environment = line.strip_prefix(&command).unwrap_or_default().to_owned();
            Some(Process { pid, parent, command, environment })
        };
        ps("-axww").into_iter().filter_map(process).collect()
    }

    fn ps(flags: &str) -> BTreeMap<u32, (u32, String)> {
        let listing = Command::new("ps").args([flags, "-o", "pid=,ppid=,stat=,command="]).output();
        let row = |line: &str| {
            let mut words = line.split_whitespace();
            let (pid, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            let is_zombie = words.next()?.starts_with('Z');
            (!is_zombie).then(|| (pid, (parent, words.collect::<Vec<_>>().join(" "))))
        };
        String::from_utf8_lossy(&listing.expect("ps runs").stdout).lines().filter_map(row).collect()
    }
}
