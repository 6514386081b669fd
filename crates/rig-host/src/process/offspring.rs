//! All that this process has started, however far down and whoever its parent is by now.
//!
//! Linux hands orphans to a subreaper, so they stay below it. macOS hands them to launchd and hides
//! the variables of its own programs, so there each fork is followed as it happens.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rig_model::{Presence, ProcessId};

use super::child::reap;
use super::info::ProcessEntry;
use super::inspect::{current, presence};
use super::os;
use super::table::ProcessTable;

/// Too short for the system to go through all pids and give one out again.
const PID_KEEPS_ITS_PROCESS: Duration = Duration::from_secs(1);

/// `None` where orphans are adopted.
static FOLLOWED: Mutex<Option<Family>> = Mutex::new(None);

/// From now on, [`offspring`] includes processes whose parent has ended.
pub fn keep_track_of_orphans() -> io::Result<()> {
    let Some(forks) = os::adopt_orphans_or_watch_forks()? else { return Ok(()) };
    *FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner) = Some(Family::of(current()));
    forks.add(std::process::id());
    let follow = move || {
        let mut watched = Vec::new();
        loop {
            let members = followed().unwrap_or_default();
            let new: Vec<_> = members.iter().filter(|it| !watched.contains(*it)).collect();
            new.iter().for_each(|member| forks.add(member.pid));
            // A new one may have forked before it was watched, so look again first.
            if new.is_empty() && forks.wait().is_err() {
                return;
            }
            watched = members;
        }
    };
    std::thread::Builder::new().spawn(follow).map(drop)
}

/// The live processes that descend from this one. It collects the children that have ended.
pub fn offspring() -> Vec<ProcessId> {
    let has_children = reap().has_children;
    followed().unwrap_or_else(|| {
        // A subreaper with no children has no descendants, which saves the scan.
        let table = has_children.then(ProcessTable::scan).and_then(Result::ok).unwrap_or_default();
        table.descendants(&current()).into_iter().map(|entry| entry.id.clone()).collect()
    })
}

fn followed() -> Option<Vec<ProcessId>> {
    FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(Family::look)
}

/// The descendants of a process, as far as each look can tell from the one before. A new process
/// belongs if its parent does, or if one that belonged began its session: no other can enter that.
struct Family {
    root: ProcessId,
    /// Each with its session. One that has ended is dropped at the look that its end causes, long
    /// before the system could give its pid or its session's to a stranger.
    members: HashMap<ProcessId, Option<u32>>,
    /// The pids of the last look, which are not asked about again until `seen_expires`.
    seen: HashSet<u32>,
    seen_expires: Instant,
}

impl Family {
    fn of(root: ProcessId) -> Self {
        Self { root, members: HashMap::new(), seen: HashSet::new(), seen_expires: Instant::now() }
    }

    fn look(&mut self) -> Vec<ProcessId> {
        // Before the listing, so that it holds all that these have left behind.
        let ended = self.members.keys().filter(|it| presence(it) == Presence::Gone);
        let ended: Vec<_> = ended.cloned().collect();
        let now = Instant::now();
        if now >= self.seen_expires {
            self.seen =
                self.members.keys().filter(|it| !ended.contains(it)).map(|it| it.pid).collect();
        }
        if let Ok(pids) = os::pids() {
            self.seen_expires = now + PID_KEEPS_ITS_PROCESS;
            let new = pids.iter().filter(|pid| !self.seen.contains(pid) && **pid != self.root.pid);
            self.admit(new.filter_map(|pid| os::entry(*pid).ok()?).collect());
            self.seen = pids.into_iter().collect();
        }
        self.members.retain(|member, _| !ended.contains(member));
        for (member, session) in &mut self.members {
            *session = os::session_of(member.pid).or(*session);
        }
        self.members.keys().cloned().collect()
    }

    fn admit(&mut self, mut new: Vec<ProcessEntry>) {
        // The session in which the root was started holds strangers too, unless it is its own.
        let outer = os::session_of(self.root.pid).filter(|it| *it != self.root.pid);
        loop {
            let pids = self.members.keys().chain([&self.root]).map(|it| it.pid);
            let sessions = self.members.values().filter(|it| **it != outer).flatten();
            let ours: HashSet<_> = pids.chain(sessions.copied()).collect();
            let belongs = |entry: &mut ProcessEntry| {
                ours.contains(&entry.parent_pid)
                    || os::session_of(entry.id.pid).is_some_and(|session| ours.contains(&session))
            };
            let before = self.members.len();
            self.members.extend(new.extract_if(.., belongs).map(|entry| (entry.id, None)));
            if self.members.len() == before {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Child, Command, Stdio};

    use super::super::{Signal, identify, signal_all};
    use super::*;

    /// Each `read` in the script waits for [`step`].
    fn shell(script: &str) -> Child {
        let mut shell = Command::new("sh");
        os::start_in_new_session(shell.args(["-c", script]));
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    /// Lets the script go on, and returns the process whose pid it prints.
    fn step(shell: &mut Child) -> ProcessId {
        writeln!(shell.stdin.as_mut().unwrap()).unwrap();
        let mut line = String::new();
        BufReader::new(shell.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        identify(line.trim().parse().unwrap()).unwrap()
    }

    #[test]
    fn a_pid_that_a_stranger_had_before_a_long_idle_is_admitted() {
        let mut root = shell("read go; sleep 60 >/dev/null & echo $!; read go");
        let mut family = Family::of(identify(root.id()).unwrap());
        let child = step(&mut root);
        family.seen.insert(child.pid);
        let found = family.look();
        signal_all(std::slice::from_ref(&child), Signal::Kill);
        root.wait().unwrap();
        assert_eq!(found, [child]);
    }

    #[test]
    fn orphans_are_known_by_their_session_and_strangers_are_not() {
        // As an agent runs a command: in a session of its own, which ends before what it started.
        let command =
            "read go; echo $$; read go; env -i nohup sleep 60 >/dev/null 3>&- & echo $! >&3";
        let mut root = shell(&format!(
            "read go; echo $(nohup sleep 60 >/dev/null & echo $!)
             exec 4>&1; echo $(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c '{command}' 3>&1 >&4)
             read go"
        ));
        let mut family = Family::of(identify(root.id()).unwrap());
        let in_own_session = step(&mut root);
        let command = step(&mut root);
        assert!(family.look().contains(&command));

        let in_other_session = step(&mut root);
        let mut stranger = shell("read go; echo $$; read go");
        let strange = step(&mut stranger);
        let found = family.look();
        let orphans = [in_own_session, in_other_session];
        signal_all(&orphans, Signal::Kill);
        root.wait().and(stranger.wait()).unwrap();
        assert!(orphans.iter().all(|orphan| found.contains(orphan)), "{orphans:?} in {found:?}");
        assert!(!found.contains(&command) && !found.contains(&strange), "{found:?}");
    }
}
