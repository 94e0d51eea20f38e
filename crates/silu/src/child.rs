//! Runs a helper program, such as the C compiler or pip, so that a signal handler can stop it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};

/// The process group of the running helper, or 0.
static RUNNING: AtomicI32 = AtomicI32::new(0);

/// Kills the helper if one is running, and says whether one was. Safe to call from a signal handler.
pub fn stop_child() -> bool {
    let group = RUNNING.load(Ordering::SeqCst);
    // SAFETY: `kill` has no memory effects.
    group != 0 && unsafe { libc::kill(-group, libc::SIGKILL) } == 0
}

/// Keeps only its standard error.
pub fn run(command: &mut Command) -> io::Result<Output> {
    run_together(std::slice::from_mut(command)).map(|mut outputs| outputs.remove(0))
}

/// Runs the commands side by side, in one process group.
pub fn run_together(commands: &mut [Command]) -> io::Result<Vec<Output>> {
    let mut group = 0;
    let children = Vec::from_iter(commands.iter_mut().map(|command| {
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).process_group(group).spawn()?;
        if group == 0 {
            group = child.id() as i32;
            RUNNING.store(group, Ordering::SeqCst);
        }
        Ok(child)
    }));
    let outputs = Vec::from_iter(children.into_iter().map(|child: io::Result<Child>| child?.wait_with_output()));
    RUNNING.store(0, Ordering::SeqCst);
    outputs.into_iter().collect()
}
