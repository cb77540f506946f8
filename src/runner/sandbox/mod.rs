//! What surrounds a worker process, whatever it runs: its folder, its log, its heartbeat, and the
//! kernel's limits on it.

#[cfg(target_os = "linux")]
pub(crate) mod kernel;
pub(in crate::runner) mod log;
pub(in crate::runner) mod marker;
pub(in crate::runner) mod scratch;
pub(in crate::runner) mod watchdog;

#[cfg(unix)]
pub(in crate::runner) fn forbid_core_dumps() {
    let none = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the limit outlives the call.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &none) };
}
