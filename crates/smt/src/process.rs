//! A solver process that can be given a deadline, and that never outlives its owner.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

const MAX_REPLY_BYTES: usize = 64 << 20;
const OUT_OF_MEMORY_STATUS: i32 = 101;
const EXIT_MILLISECONDS: u32 = 500;

/// The process groups of running solvers, or 0. A signal handler reads this, so it can hold no lock.
static RUNNING: [AtomicI32; 1024] = [const { AtomicI32::new(0) }; 1024];

/// Kills every solver and whatever it started. Safe to call from a signal handler.
pub fn kill_all_solvers() {
    RUNNING.iter().map(|slot| slot.load(Ordering::SeqCst)).filter(|group| *group != 0).for_each(kill_group);
}

fn kill_group(group: i32) {
    // SAFETY: `kill` has no memory effects, and the group's leader is our child, not yet waited for.
    unsafe { libc::kill(-group, libc::SIGKILL) };
}

pub enum Trouble {
    Timeout,
    /// It ended at the limit that it was given.
    OutOfMemory,
    Broken(String),
}

pub struct Process {
    child: Child,
    slot: Option<&'static AtomicI32>,
}

impl Process {
    pub fn spawn(program: &Path, arguments: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        // Z3 fills some large tables as it starts and at each reset. Page faults for them are most of a small query.
        command.env(
            "GLIBC_TUNABLES",
            "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=134217728",
        );
        #[cfg(target_os = "linux")]
        // SAFETY: `prctl` is async-signal-safe. It covers the deaths that no handler sees.
        unsafe {
            command.pre_exec(|| {
                if libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == 0 {
                    Ok(())
                } else {
                    Err(io::Error::last_os_error())
                }
            })
        };
        let child = command.spawn()?;
        let claim =
            |slot: &&AtomicI32| slot.compare_exchange(0, child.id() as i32, Ordering::SeqCst, Ordering::SeqCst).is_ok();
        let process = Self { slot: RUNNING.iter().find(claim), child };
        // SAFETY: the descriptor is open. Without this, a solver that stops reading would block the write for ever.
        unsafe { libc::fcntl(process.descriptors().0, libc::F_SETFL, libc::O_NONBLOCK) };
        Ok(process)
    }

    fn descriptors(&self) -> (RawFd, RawFd) {
        let pipes = self.child.stdin.as_ref().zip(self.child.stdout.as_ref()).expect("both are piped");
        (pipes.0.as_raw_fd(), pipes.1.as_raw_fd())
    }

    /// Why it closed its pipes. It is not collected yet, so that its group can still be killed.
    fn ending(&self) -> Trouble {
        for _ in 0..EXIT_MILLISECONDS {
            // SAFETY: zeroes are a valid `siginfo_t`, and `waitid` writes only to it.
            let (has_ended, code, status) = unsafe {
                let mut info: libc::siginfo_t = std::mem::zeroed();
                libc::waitid(libc::P_PID, self.child.id(), &mut info, libc::WEXITED | libc::WNOWAIT | libc::WNOHANG);
                (info.si_pid() != 0, info.si_code, info.si_status())
            };
            match (has_ended, code, status) {
                (false, ..) => std::thread::sleep(std::time::Duration::from_millis(1)),
                (_, libc::CLD_EXITED, OUT_OF_MEMORY_STATUS) => return Trouble::OutOfMemory,
                (_, libc::CLD_EXITED, _) => return Trouble::Broken(format!("it exited with status {status}")),
                _ => return Trouble::Broken(format!("signal {status} ended it")),
            }
        }
        Trouble::Broken("it closed its pipes".into())
    }

    /// Sends the request, and returns what the solver prints before `terminator`.
    pub fn exchange(&mut self, request: &str, terminator: &str, deadline: Instant) -> Result<String, Trouble> {
        let (mut unsent, mut reply, mut buffer) = (request.as_bytes(), Vec::new(), [0; 1 << 14]);
        while !reply.ends_with(terminator.as_bytes()) {
            let (input, output) = self.descriptors();
            let mut pipes = [
                libc::pollfd { fd: output, events: libc::POLLIN, revents: 0 },
                libc::pollfd { fd: if unsent.is_empty() { -1 } else { input }, events: libc::POLLOUT, revents: 0 },
            ];
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Trouble::Timeout)?;
            // SAFETY: the pointer and the count describe `pipes`.
            unsafe { libc::poll(pipes.as_mut_ptr(), 2, left.as_millis().min(60_000) as i32 + 1) };
            if pipes[0].revents != 0 {
                match self.child.stdout.as_mut().expect("it is piped").read(&mut buffer) {
                    Ok(count @ 1..) if reply.len() < MAX_REPLY_BYTES => reply.extend(&buffer[..count]),
                    Ok(1..) => return Err(Trouble::Broken("it printed without end".into())),
                    _ => return Err(self.ending()),
                }
            } else if pipes[1].revents != 0 {
                match self.child.stdin.as_mut().expect("it is piped").write(unsent) {
                    Ok(count) => unsent = &unsent[count..],
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    Err(_) => return Err(self.ending()),
                }
            }
        }
        if !unsent.is_empty() {
            return Err(Trouble::Broken("it answered before it was asked".into()));
        }
        Ok(String::from_utf8_lossy(&reply[..reply.len() - terminator.len()]).into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill_group(self.child.id() as i32);
        self.slot.iter().for_each(|slot| slot.store(0, Ordering::SeqCst));
        let _ = self.child.wait();
    }
}
