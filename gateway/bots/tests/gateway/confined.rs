//! What a confined bot can and cannot reach. Every target is one that the test itself made, and
//! every denial is first shown to succeed without the sandbox.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use agon_bots::{Config, Gateway};
use agon_proto::v1::FaultKind;

use crate::harness::*;

/// Runs each statement among the legal moves, and answers with those that succeed.
const PROBE: &str = r#"import ctypes, json, os, resource, signal, socket, subprocess, sys
libc = ctypes.CDLL(None, use_errno=True)
def check(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
worked = []
for attempt in json.load(sys.stdin)["valid"]:
    try:
        exec(attempt)
        worked.append(attempt)
    except OSError as error:
        print(attempt, error, file=sys.stderr)
json.dump({"move": "\n".join(worked)}, sys.stdout)
"#;

/// A fixture with some of its files' paths in its configuration.
fn table_with(configure: impl FnOnce(&mut Config, &Fixture)) -> Fixture {
    let mut fixture = Fixture::new();
    let mut config = config(&fixture.temp);
    configure(&mut config, &fixture);
    fixture.gateway = Gateway::new(config);
    fixture
}

/// Checks that the probe at `what` can do all that is `allowed`, and only unconfined what is `denied`.
async fn assert_confined(fixture: &Fixture, what: &str, allowed: &[&str], denied: &[&str]) {
    let all = [allowed, denied].concat();
    let request = serde_json::json!({"board": {}, "player": 0, "valid": all}).to_string();
    assert_plays(&fixture.seat(what).await.ask(turn("other", &request)).await, &allowed.join("\n"));

    let free = Fixture::with(|config| config.sandbox = false);
    free.gateway.define("free", fixture.resolve(what).unwrap());
    let request = serde_json::json!({"board": {}, "player": 0, "valid": denied}).to_string();
    assert_plays(&free.sit("free").await.ask(turn("other", &request)).await, &denied.join("\n"));
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_file_reads_nothing_that_lies_beside_it() {
    // With no room for a snapshot, it plays where it lies.
    for snapshot_bytes in [0, 1 << 20] {
        let fixture = table_with(|config, _| config.snapshot_bytes = snapshot_bytes);
        fixture.write("class/ada.py", PROBE);
        let mut denied = vec!["os.listdir('/etc')".to_owned()];
        for name in "bob.py engine.py cy/bot.py marks.csv data/book .env ../outside".split(' ') {
            let path = fixture.write(&format!("class/{name}"), "");
            denied.extend([format!("open('{name}')"), format!("open({path:?})")]);
        }
        let denied: Vec<&str> = denied.iter().map(|it| &**it).collect();
        let allowed = ["open('ada.py')", "open('/usr/bin/env')", "os.listdir('.')"];
        assert_confined(&fixture, "class/ada.py", &allowed, &denied).await;
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_main_file_reads_its_folder_but_for_links_dotfiles_and_agons_files() {
    for snapshot_bytes in [0, 1 << 20] {
        let fixture = table_with(|config, fixture| {
            config.snapshot_bytes = snapshot_bytes;
            config.private =
                vec![fixture.path("ada/results.db"), fixture.path("ada/data/cup.toml")];
        });
        fixture.write("ada/bot.py", PROBE);
        let open = |names: &str| -> Vec<_> {
            let files = names.split(' ').inspect(|it| _ = fixture.write(&format!("ada/{it}"), ""));
            files.map(|name| format!("open('{name}')")).collect()
        };
        let allowed = open("book data/book");
        std::os::unix::fs::symlink("../outside", fixture.path("ada/link")).unwrap();
        let denied = open("link .env results.db results.db-wal agon.db data/cup.toml ../outside");
        let [allowed, denied] =
            [&allowed, &denied].map(|all| all.iter().map(|it| &**it).collect::<Vec<_>>());
        assert_confined(&fixture, "ada/bot.py", &allowed, &denied).await;
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_folder_owns_all_of_itself_and_gains_nothing_by_naming_other_files() {
    let fixture = table_with(|config, fixture| config.private = vec![fixture.path("ada/cup.db")]);
    let secret = fixture.write("secret", "");
    fixture.write("ada/agon.toml", format!("run = 'python3 go.py {}'", secret.display()));
    fixture.write("ada/go.py", PROBE);
    for name in ["ada/.weights", "ada/data/book", "ada/cup.db"] {
        fixture.write(name, "");
    }
    let denied = ["open(sys.argv[1])", "open('cup.db')"];
    assert_confined(&fixture, "ada", &["open('.weights')", "open('data/book')"], &denied).await;

    fixture.write("bob/agon.toml", format!("run = 'cat {}'", secret.display()));
    assert_forfeits(&fixture.ask("bob").await, FaultKind::Crash, "Permission denied");
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn directly_in_the_home_folder_a_bot_owns_only_itself() {
    let fixture = table_with(|config, fixture| config.home = Some(fixture.path("home")));
    fixture.write("home/bot.py", PROBE);
    fixture.write("home/diary", "");
    fixture.write("home/bots/bob.py", PROBE);
    assert_confined(&fixture, "home/bot.py", &["open('bot.py')"], &["open('diary')"]).await;
    assert_confined(&fixture, "home/bots/bob.py", &[], &["open('../diary')"]).await;
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_bot_writes_to_its_scratch_folder_alone() {
    let fixture = table_with(|config, _| config.snapshot_bytes = 0);
    fixture.write("ada.py", PROBE);
    fixture.write("book", "");
    fixture.write("bob.py", "");
    std::fs::write(fixture.temp.path().join("neighbour"), "").unwrap();
    fixture.define("bob.py");
    let neighbour = format!("open({:?})", fixture.temp.path().join("neighbour"));
    let allowed = [
        "assert os.environ['HOME'] == os.environ['TMPDIR']",
        "os.makedirs(os.path.expanduser('~/a/b'))",
        "open(os.path.expanduser('~/a/b/c'), 'w').write('x')",
        "os.rename(os.path.expanduser('~/a/b/c'), os.path.expanduser('~/c'))",
        "subprocess.check_call('touch ~/d; echo | cat >/dev/null', shell=True)",
    ];
    let denied = [
        &*neighbour,
        "open('new', 'w')",
        "open('ada.py', 'a')",
        "os.truncate('book', 0)",
        "os.link('bob.py', os.environ['TMPDIR'] + '/copy')",
        "os.chmod('bob.py', 0o600)",
        "os.fchmod(os.open('book', os.O_RDONLY), 0o600)",
        "os.chown('bob.py', os.getuid(), -1)",
        "os.utime('bob.py', (1, 1))",
        "os.remove('book')",
    ];
    assert_confined(&fixture, "ada.py book", &allowed, &denied).await;
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_bot_reaches_no_socket() {
    let fixture = table_with(|config, _| config.snapshot_bytes = 0);
    fixture.write("ada.py", PROBE);
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let name = fixture.path("").display().to_string();
    let _by_path = UnixListener::bind(fixture.path("stream")).unwrap();
    let _datagrams = UnixDatagram::bind(fixture.path("datagrams")).unwrap();
    let _by_name =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let denied = [
        &*format!("socket.socket().connect(('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        &*format!(
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))",
            udp.local_addr().unwrap().port()
        ),
        &*format!("socket.socket(socket.AF_UNIX).connect('\\0{name}')"),
        "socket.socket(socket.AF_UNIX).connect('stream')",
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'datagrams')",
        "socket.socket().bind(('127.0.0.1', 0))",
    ];
    assert_confined(&fixture, "ada.py", &["socket.socketpair()"], &denied).await;
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_bot_cannot_signal_inspect_or_hinder_a_process_outside_its_tree() {
    let fixture = Fixture::new();
    fixture.write("ada.py", PROBE);
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let denied = [
        "os.kill(PID, signal.SIGCONT)",
        "open('/proc/PID/cmdline')",
        "open('/proc/PID/environ')",
        "os.readlink('/proc/PID/cwd')",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "os.sched_setaffinity(PID, os.sched_getaffinity(0))",
        "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
        "os.kill(os.getsid(0), 0)",
    ];
    let denied = denied.map(|attempt| attempt.replace("PID", &other.id().to_string()));
    let allowed =
        ["child = subprocess.Popen(['sleep', '600']); child.kill(); child.wait()", "os.nice(1)"];
    assert_confined(&fixture, "ada.py", &allowed, &denied.each_ref().map(|it| &**it)).await;
    drop(other.stdin.take());
    other.wait().unwrap();
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_bot_cannot_trace_or_keep_memory_where_it_is_not_counted() {
    let fixture = Fixture::new();
    fixture.write("ada.py", PROBE);
    let denied = [
        "child = subprocess.Popen(['sleep', '600']); check(libc.ptrace(0x4206, child.pid, 0, 0))",
        "os.memfd_create('hoard')",
        "segment = libc.shmget(0, 4096, 0o600); check(segment); libc.shmctl(segment, 0, None)",
    ];
    let allowed = [
        "sets = (ctypes.c_uint32 * 6)(); check(libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets)); assert not any(sets)",
        "assert libc.syscall(425, 0, None) < 0 and ctypes.get_errno() == 38, 'io_uring'",
    ];
    assert_confined(&fixture, "ada.py", &allowed, &denied).await;
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn the_size_of_files_is_capped_even_if_they_have_no_name() {
    let sparse = "import os\nopen(os.environ['TMPDIR'] + '/big', 'w').truncate(1 << 40)";
    assert_forfeits(&python(sparse, connect4()).await, FaultKind::Crash, "File too large");
    let nameless = "import tempfile, time
files = [tempfile.TemporaryFile() for _ in range(30)]
for file in files: file.write(b'x' * (10 << 20))
time.sleep(600)";
    assert_forfeits(&python(nameless, connect4()).await, FaultKind::Crash, "scratch folder");
}

#[tokio::test]
async fn threads_without_end_and_memory_behind_a_dead_first_thread_are_caught() {
    let fixture = Fixture::new();
    let prelude = "#include <pthread.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\npthread_t t;\n";
    fixture.compile("threads", &format!("{prelude}void *f(void *_) {{ pause(); return 0; }}\nint main(void) {{ for (int i = 0; i < 2000; i++) pthread_create(&t, 0, f, 0); pause(); }}"));
    assert_forfeits(&fixture.ask("./threads").await, FaultKind::Crash, "threads");
    fixture.compile("hider", &format!("{prelude}void *f(void *_) {{ usleep(50000); memset(malloc(400 << 20), 1, 400 << 20); pause(); return 0; }}\nint main(void) {{ pthread_create(&t, 0, f, 0); pthread_exit(0); }}"));
    assert_forfeits(&fixture.ask("./hider").await, FaultKind::Memory, "");
}

#[tokio::test]
async fn many_short_lived_processes_are_no_fork_bomb() {
    let fixture = Fixture::new();
    fixture.write(
        "bot.sh",
        "#!/bin/sh -e\nfor n in $(seq 100); do true | true | true; done\necho '{\"column\": 4}'",
    );
    assert_plays(&fixture.ask("bot.sh").await, "4");
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_denial_names_the_way_out_and_the_way_out_works() {
    let source = "open('../out/note', 'w').write(open('../book').read())\n";
    for allow in [false, true] {
        let fixture = table_with(|config, fixture| {
            config.allow_read.extend(allow.then(|| fixture.path("book")));
            config.allow_write.extend(allow.then(|| fixture.path("out")));
        });
        fixture.write("ada/bot.py", format!("{source}{FOUR}"));
        fixture.write("book", "e4");
        fixture.write("out/note", "");
        let answer = fixture.ask("ada").await;
        if allow {
            assert_plays(&answer, "4");
            assert_eq!(std::fs::read(fixture.path("out/note")).unwrap(), b"e4");
        } else {
            assert_forfeits(
                &answer,
                FaultKind::Crash,
                "--allow-read PATH, --allow-write PATH or --sandbox off",
            );
        }
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_rival_that_enters_later_is_hidden_too() {
    let fixture = table_with(|config, fixture| config.allow_read = vec![fixture.path("")]);
    fixture.write("ada.py", format!("open('bob.py')\n{FOUR}"));
    fixture.write("bob.py", FOUR);
    let mut seat = fixture.seat("ada.py").await;
    assert_plays(&seat.ask(connect4()).await, "4");
    seat.end().await;
    fixture.define("bob.py");
    assert_forfeits(
        &fixture.sit("ada.py").await.ask(connect4()).await,
        FaultKind::Crash,
        "PermissionError",
    );
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn credentials_are_not_in_the_environment() {
    const SECRETS: [&str; 4] = ["AGON_TOKEN", "AGON_DB", "PGPASSWORD", "CLOUD_KEY"];
    if std::env::var_os("CLOUD_KEY").is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", "confined::credentials_are_not_in_the_environment"]);
        return succeed(again.envs(SECRETS.map(|name| (name, "hush"))));
    }
    for (sandbox, seen) in [(true, ""), (false, "CLOUD_KEY=hush\n")] {
        let fixture = Fixture::with(|config| config.sandbox = sandbox);
        assert_eq!(fixture.ask("sh -c 'env | grep hush$ >&2'").await.log, seen);
    }
}

#[test]
#[ignore = "needs root, and node, java and python3 in /usr/bin"]
fn all_of_this_holds_for_an_ordinary_user_too() {
    const NOBODY: u32 = 65534;
    let fixture = Fixture::new();
    set_mode(&fixture.path(""), 0o755);
    // Another thread's fork would inherit a file that this process writes, and keep it busy.
    succeed(Command::new("cp").arg(std::env::current_exe().unwrap()).arg(fixture.path("tests")));
    let mut tests = Command::new(fixture.path("tests"));
    tests.args([
        "confined::",
        "broken::",
        "languages::",
        "--include-ignored",
        "--skip",
        "ordinary_user",
        "--skip",
        "python_2",
    ]);
    succeed(
        tests.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").uid(NOBODY).gid(NOBODY),
    );
}
