//! How a supervisor limits, measures and ends its descendants on Linux.

use super::{Task, namespaces};
use crate::runner::kernel;

pub(super) fn allowed_cores() -> Vec<usize> {
    // SAFETY: a zeroed set is an empty one, and every index is within it.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        (0..libc::CPU_SETSIZE as usize)
            .filter(|&it| libc::CPU_ISSET(it, &set))
            .collect()
    }
}

/// Applies the task's limits to this process, and so to all that it starts. Returns the layers of
/// the sandbox that are in force.
pub(super) fn enter(task: &Task) -> Vec<String> {
    // SAFETY: as above. As a subreaper, this process inherits the orphans among its descendants.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        task.cores
            .iter()
            .for_each(|&it| libc::CPU_SET(it, &mut set));
        libc::sched_setaffinity(0, size_of_val(&set), &set);
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
    }
    if !task.is_confined {
        return Vec::new();
    }
    let mut layers = Vec::new();
    layers.extend((!task.has_network && namespaces::leave_network()).then_some("network"));
    let has_own_tmp = task.may_attach && namespaces::leave_files(&task.folder).is_ok();
    layers.extend(has_own_tmp.then_some("mounts"));
    layers.extend(kernel::confine_programs(&task.folder, has_own_tmp));
    layers.into_iter().map(String::from).collect()
}

pub(super) fn is_child_of(parent: u32) -> bool {
    std::os::unix::process::parent_id() == parent
}

/// Closes the supervisor's copies of the pipes, so that the other side notices when the task closes
/// its own.
pub(super) fn close_pipes() {
    // SAFETY: the supervisor neither reads nor prints.
    unsafe {
        libc::dup2(2, 0);
        libc::dup2(2, 1);
    }
}

/// The id of each descendant process, and its resident pages.
fn descendants() -> Vec<(i32, u64)> {
    let describe = |entry: std::fs::DirEntry| {
        let id: i32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        Some((
            id,
            fields.nth(1)?.parse::<i32>().ok()?,
            fields.nth(19)?.parse::<u64>().ok()?,
        ))
    };
    let mut others: Vec<_> = std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(describe)
        .collect();
    let (mut found, mut parents) = (Vec::new(), vec![std::process::id() as i32]);
    while let Some(parent) = parents.pop() {
        for (id, _, pages) in others.extract_if(.., |it| it.1 == parent) {
            found.push((id, pages));
            parents.push(id);
        }
    }
    found
}

pub(super) fn memory_mb() -> u64 {
    // SAFETY: it only reads a constant.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    (descendants().iter().map(|it| it.1).sum::<u64>() * page) >> 20
}

/// Kills the task's remaining processes, and returns the CPU seconds that all its processes took.
pub(super) fn end_all() -> f64 {
    // SAFETY: only our own descendants are signalled, and the usage outlives the call.
    let usage = unsafe {
        loop {
            for (id, _) in descendants() {
                libc::kill(id, libc::SIGKILL);
            }
            if libc::wait(std::ptr::null_mut()) < 0 {
                break;
            }
        }
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}
