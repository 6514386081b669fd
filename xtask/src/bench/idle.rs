//! What a rig costs while nothing happens.

use std::path::Path;
use std::time::{Duration, Instant};

use rig_lab::{Lab, Runtime};

use crate::figure::{Figure, Unit};
use crate::timing::wait_closely;
use crate::{agents, terminals, usage};

/// As long as the slowest timer of the daemon and the launchers.
const WINDOW: Duration = Duration::from_secs(60);
/// A launcher looks at a pane a few more times after a turn. That is the turn's cost.
const SETTLING_TIME: Duration = Duration::from_secs(10);
const SEATS: usize = 50;

struct IdleRig {
    kind: &'static str,
    daemon: u32,
    launchers: Vec<u32>,
    _lab: Lab,
}

impl IdleRig {
    fn new(kind: &'static str, lab: Lab) -> Self {
        lab.rig(&["daemon", "start"]).ok();
        let processes = lab.processes();
        let pids = |words: &str| -> Vec<u32> {
            processes.iter().filter(|it| it.command.contains(words)).map(|it| it.pid).collect()
        };
        let (daemons, launchers) = (pids(" daemon run"), pids(" __seat "));
        assert_eq!((daemons.len(), launchers.len()), (1, lab.seats().len()), "{processes:#?}");
        usage::wait_until_quiet(daemons[0]);
        Self { kind, daemon: daemons[0], launchers, _lab: lab }
    }

    /// The CPU time of the daemon and the launchers, scaled to 50 seats.
    fn cpu_time(&self) -> Duration {
        let used = |pid: &u32| usage::cpu_time(*pid) + usage::cpu_time_of_children(*pid);
        let launchers: Duration = self.launchers.iter().map(used).sum();
        used(&self.daemon) + launchers * SEATS as u32 / self.launchers.len() as u32
    }

    fn figures(&self, share_of_core: f64) -> [Figure; 3] {
        let launchers = self.launchers.iter().copied().map(usage::private_megabytes);
        let figure =
            |what, result, unit| Figure::plain(format!("{}: {what}", self.kind), result, unit);
        [
            figure("CPU, scaled to 50 seats", share_of_core * 100.0, Unit::PercentOfCore)
                .at_most(0.5),
            figure("daemon", usage::resident_megabytes(self.daemon), Unit::Megabytes).at_most(20.0),
            figure("largest launcher", launchers.fold(0.0, f64::max), Unit::Megabytes).at_most(2.0),
        ]
    }
}

fn let_pass(time: Duration) {
    let began = Instant::now();
    wait_closely("the time has passed", Duration::from_millis(100), || began.elapsed() >= time);
}

pub(crate) fn cost(rig: &Path) -> Vec<Figure> {
    let rigs = [
        IdleRig::new(
            "8 idle agent seats",
            agents::running(rig, &[Runtime::CLAUDE_CODE, Runtime::CODEX].repeat(4)),
        ),
        IdleRig::new("50 idle terminal seats", terminals::running(rig, SEATS)),
    ];
    let_pass(SETTLING_TIME);
    let (began, before) = (Instant::now(), rigs.each_ref().map(IdleRig::cpu_time));
    let_pass(WINDOW);
    let share = |rig: &IdleRig, before| (rig.cpu_time() - before).div_duration_f64(began.elapsed());
    rigs.iter().zip(before).flat_map(|(rig, before)| rig.figures(share(rig, before))).collect()
}
