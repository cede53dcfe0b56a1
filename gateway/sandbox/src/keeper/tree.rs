//! Finds, measures and kills a keeper's descendants.

use std::collections::HashMap;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions};

use crate::clock::stat_fields;
use crate::private_copy::PrivateCopy;
use crate::{Ending, Spec, scratch};

/// How long a tree may take to die before it is given up: only a process stuck in the kernel can.
const PATIENCE: Duration = Duration::from_secs(20);
/// How many samples of a traced tree go by between searches of all of `/proc`.
const SAMPLES_PER_SEARCH: u64 = 8;
/// For each so many files in a private copy, the scratch folder is measured one sample less often.
const ENTRIES_PER_SAMPLE: usize = 200;

/// The descendants of this process.
pub struct Tree {
    /// Processes known to be someone else's, which a sample need not read again. An id may be
    /// used anew, so each is kept with the inode of its folder in `/proc`.
    strangers: HashMap<Pid, u64>,
    /// The descendants, for as long as it is certain that there are no others.
    known: Option<Vec<Pid>>,
    /// How many forks there can be before the tree needs counting again.
    room: usize,
    samples: u64,
    /// What the private copy took of the scratch folder when it was made, which is not counted.
    copied_bytes: u64,
    samples_per_measure: u64,
}

struct Process {
    id: Pid,
    /// Where `/proc` describes its memory and its descriptors.
    folder: String,
    parent: Option<Pid>,
    group: Option<Pid>,
    threads: usize,
    resident_bytes: u64,
}

impl Tree {
    pub fn new() -> io::Result<Self> {
        adopt_orphans()?;
        Ok(Self {
            strangers: HashMap::new(),
            known: None,
            room: 0,
            samples: 0,
            copied_bytes: 0,
            samples_per_measure: 1,
        })
    }

    pub fn allow_for(&mut self, copy: &PrivateCopy) {
        self.copied_bytes = copy.bytes;
        self.samples_per_measure = 1 + (copy.entries() / ENTRIES_PER_SAMPLE) as u64;
    }

    pub fn begin_run(&mut self, spec: &Spec) {
        self.known = None;
        // A warm launcher has forked the program already.
        self.room = spec.processes.min(spec.threads).saturating_sub(1);
    }

    /// Notes that all of a run's processes have ended, so that none is looked for.
    pub fn note_empty(&mut self) {
        self.known = Some(Vec::new());
    }

    /// Notes a new process or thread, and says whether the tree is still within its limits.
    pub fn may_fork(&mut self, spec: &Spec, launcher: Pid) -> bool {
        self.known = None;
        let room = self.room.checked_sub(1).or_else(|| room(spec, &self.programs(launcher)));
        self.room = room.unwrap_or(0);
        room.is_some()
    }

    /// The limit that the tree has passed, if any. Where it is `traced`, every fork has been noted.
    pub fn passed_limit(&mut self, spec: &Spec, launcher: Pid, traced: bool) -> Option<Ending> {
        let members = match &self.known {
            Some(known) => known.iter().filter_map(|id| Process::read(*id)).collect(),
            None => self.programs(launcher),
        };
        // Once in a while all is read afresh, in case a reading raced with a parent's exit.
        self.samples += 1;
        let keep = traced && !self.samples.is_multiple_of(SAMPLES_PER_SEARCH);
        self.known = keep.then(|| members.iter().map(|member| member.id).collect());
        if room(spec, &members).is_none() {
            return Some(Ending::Processes);
        }
        // Resident sizes count a shared page once for each process. Shares are slow to
        // read, and grow as sharers exit, so one reading can count a page twice too.
        let over =
            |size: fn(&Process) -> u64| members.iter().map(size).sum::<u64>() > spec.memory_bytes;
        if over(|member| member.resident_bytes)
            && (members.len() == 1 || (0..2).all(|_| over(Process::share_bytes)))
        {
            return Some(Ending::Memory);
        }
        let nameless: HashMap<u64, u64> =
            members.iter().flat_map(Process::nameless_files).collect();
        let left = spec.scratch_bytes.checked_sub(nameless.values().sum());
        let is_due = self.samples.is_multiple_of(self.samples_per_measure);
        let exceeds = |left| is_due && scratch::exceeds(&spec.scratch, left + self.copied_bytes);
        left.is_none_or(exceeds).then_some(Ending::Scratch)
    }

    /// The ids of all processes but the launcher. Where the tree is `traced`, every fork has been noted.
    pub fn program_ids(&mut self, launcher: Pid, traced: bool) -> Vec<Pid> {
        let ids = match self.known.take() {
            Some(known) => known,
            None => self.programs(launcher).iter().map(|member| member.id).collect(),
        };
        self.known = traced.then(|| ids.clone());
        ids
    }

    /// The descendants that count towards limits: all but the launcher.
    fn programs(&mut self, launcher: Pid) -> Vec<Process> {
        let mut members = self.members();
        members.retain(|member| member.id != launcher);
        members
    }

    /// Kills every descendant, and waits until they are gone.
    pub fn kill(&mut self, launcher: Pid) {
        // A signal to a group also reaches children that are being forked as it is sent.
        let _ = rustix::process::kill_process_group(launcher, Signal::KILL);
        let _ = rustix::process::kill_process(launcher, Signal::KILL);
        let started = Instant::now();
        let mut pause = Duration::from_micros(200);
        loop {
            std::thread::sleep(pause);
            if !reap() || started.elapsed() > PATIENCE {
                return;
            }
            self.strangers.clear();
            self.signal(Signal::KILL);
            pause = (pause * 2).min(Duration::from_millis(5));
        }
    }

    /// Signals every descendant.
    pub fn signal(&mut self, signal: Signal) {
        let own_group = rustix::process::getpgrp();
        for member in self.members() {
            // The keeper leads a session, so a descendant's group holds only descendants.
            if let Some(group) = member.group.filter(|group| *group != own_group) {
                let _ = rustix::process::kill_process_group(group, signal);
            }
            let _ = rustix::process::kill_process(member.id, signal);
        }
    }

    /// Goes by each process's parent, since not every kernel lists a process's children.
    fn members(&mut self) -> Vec<Process> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let listed: HashMap<Pid, u64> = entries
            .filter_map(|it| {
                Some((Pid::from_raw(it.file_name().to_str()?.parse().ok()?)?, it.ino()))
            })
            .collect();
        self.strangers.retain(|id, inode| listed.get(id) == Some(inode));
        let mut children: HashMap<Option<Pid>, Vec<Process>> = HashMap::new();
        let unknown = listed.keys().filter(|id| !self.strangers.contains_key(id));
        for process in unknown.filter_map(|id| Process::read(*id)) {
            children.entry(process.parent).or_default().push(process);
        }
        let members = take_descendants(&mut children, vec![Some(rustix::process::getpid())]);
        // One whose parent died while it was being read is neither, and is read again next time.
        let roots = self.strangers.keys().copied().map(Some).chain([None]).collect();
        let strangers = take_descendants(&mut children, roots);
        self.strangers.extend(strangers.iter().map(|it| (it.id, listed[&it.id])));
        self.strangers.remove(&rustix::process::getpid());
        members
    }
}

/// How many more processes or threads `members` may start, unless they are too many already.
fn room(spec: &Spec, members: &[Process]) -> Option<usize> {
    let threads = members.iter().map(|member| member.threads).sum();
    Some(spec.processes.checked_sub(members.len())?.min(spec.threads.checked_sub(threads)?))
}

fn take_descendants(
    children: &mut HashMap<Option<Pid>, Vec<Process>>,
    mut parents: Vec<Option<Pid>>,
) -> Vec<Process> {
    let mut found = Vec::new();
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            parents.push(Some(child.id));
            found.push(child);
        }
    }
    found
}

impl Process {
    fn read(id: Pid) -> Option<Self> {
        let process = Self::read_from(id, format!("/proc/{}", id.as_raw_pid()))?;
        if process.resident_bytes > 0 || process.threads < 2 {
            return Some(process);
        }
        // Once its first thread has exited, only the others can tell of a process's memory.
        let threads =
            fs::read_dir(format!("{}/task", process.folder)).into_iter().flatten().flatten();
        let mut threads = threads.filter_map(|it| Self::read_from(id, it.path().to_str()?.into()));
        threads.find(|thread| thread.resident_bytes > 0).or(Some(process))
    }

    fn read_from(id: Pid, folder: String) -> Option<Self> {
        let stat = fs::read(format!("{folder}/stat")).ok()?;
        let fields: Vec<&str> = stat_fields(&stat)?.collect();
        let pid = |field: usize| Pid::from_raw(fields.get(field)?.parse::<i32>().ok()?.max(0));
        let pages: u64 = fields.get(21)?.parse().ok()?;
        Some(Self {
            id,
            folder,
            parent: pid(1),
            group: pid(2),
            threads: fields.get(17)?.parse().ok()?,
            resident_bytes: pages * rustix::param::page_size() as u64,
        })
    }

    /// The inode and size of each file that it holds open, but that no folder lists.
    fn nameless_files(&self) -> impl Iterator<Item = (u64, u64)> {
        let open = fs::read_dir(format!("{}/fd", self.folder)).into_iter().flatten().flatten();
        open.filter_map(|entry| {
            let file = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
            // Some file systems, such as a container's fuse-overlayfs, count a link that is gone.
            let link = fs::read_link(entry.path()).unwrap_or_default();
            let link = link.to_string_lossy();
            // A runtime reserves terabytes in a memfd, whose blocks are exact.
            let is_memory = link.starts_with("/memfd:");
            let size = if is_memory { file.blocks() * 512 } else { scratch::size(&file) };
            (file.nlink() == 0 || link.ends_with(" (deleted)")).then(|| (file.ino(), size))
        })
    }

    /// Its resident memory, with each shared page divided among those that share it.
    fn share_bytes(&self) -> u64 {
        let rollup = fs::read_to_string(format!("{}/smaps_rollup", self.folder));
        let kibibytes = rollup.ok().and_then(|text| {
            text.split_once("\nPss:")?.1.split_whitespace().next()?.parse::<u64>().ok()
        });
        let resident_now = || Self::read(self.id).map_or(0, |now| now.resident_bytes);
        kibibytes.map_or_else(resident_now, |kibibytes| kibibytes << 10)
    }
}

/// Makes this process the parent of any descendant that loses its own.
pub fn adopt_orphans() -> io::Result<()> {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(())
}

/// Reaps the children that have ended, and says whether any are left.
pub fn reap() -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}
