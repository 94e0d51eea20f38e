//! Solvers, the C compiler and pip run in process groups of their own, so a signal that ends `silu` has to be passed on.

use std::sync::atomic::{AtomicI32, Ordering};

/// A signal that waits for a helper's temporary files to be removed, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

pub fn end_if_interrupted() {
    if let signal @ 1.. = PENDING.load(Ordering::SeqCst) {
        end(signal);
    }
}

pub fn kill_children_on_exit() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        // SAFETY: the handler makes only async-signal-safe calls. A signal that was being ignored stays ignored.
        unsafe {
            if libc::signal(signal, end as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

extern "C" fn end(signal: libc::c_int) {
    if silu::internal::stop_child() {
        return PENDING.store(signal, Ordering::SeqCst);
    }
    silu::internal::kill_all_solvers();
    // SAFETY: both calls are async-signal-safe. Dying of the signal tells the shell what happened.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
