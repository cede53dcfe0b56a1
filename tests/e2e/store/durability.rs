//! What was acknowledged is kept: on the disk, when the file is taken away, and when the disk fills.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use agon_proto::v1::{CreateTokenRequest, Identity, Role};
use agon_runtime::{Channel, Services, Stop};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::arena::ADMIN;
use crate::harness::{Folder, Process, Run, until};
use crate::web::http;

const PAIR: &str = "tournament connect4 builtin:random builtin:greedy";

/// Preloaded, it adds a byte to the file `syncs` for each sync.
const SYNC_COUNTER: &str = r#"
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
int fsync(int file) {
    int failed = syscall(SYS_fsync, file), log = open("syncs", O_WRONLY | O_APPEND | O_CREAT, 0600);
    return write(log, ".", 1) < 0 || close(log) ? -1 : failed;
}
int fdatasync(int file) { return fsync(file); }
"#;

/// Starts a server from a script, and gives the folder of an admin who uses it.
fn serve(home: &Folder, script: &str) -> (Process, Folder) {
    let mut command = home.shell(&format!("{script} --listen 127.0.0.1:0"));
    command.env("AGON_ADMIN_TOKEN", ADMIN);
    let server = Process::start(command, b"");
    let admin = Folder::new().with("AGON_SERVER", server.address(0)).with("AGON_TOKEN", ADMIN);
    (server, admin)
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn all_but_games_is_synced_before_it_is_acknowledged() {
    let home = Folder::new();
    home.write("counter.c", SYNC_COUNTER);
    Process::start(home.shell("cc -shared -fPIC -o counter.so counter.c"), b"").wait().ok();
    let (_league, admin) = serve(&home, "LD_PRELOAD=$PWD/counter.so exec agon serve league");
    let syncs = |line: &str| {
        let count = || fs::metadata(home.path("syncs")).unwrap().len();
        let before = count();
        admin.agon(line).ok();
        count() - before
    };
    admin.write("bot.sh", "exit 1");
    for (line, writes) in [
        ("token create ada", 1),
        ("token revoke 2", 1),
        ("tournament connect4 builtin:random --format ladder --detach", 1),
        ("submit connect4 bot.sh --detach", 2),
        ("enter 1 builtin:greedy", 1),
        ("pause 1", 1),
        ("resume 1 --detach", 1),
        ("withdraw 1 greedy", 1),
        ("finish 1", 1),
    ] {
        assert!(syncs(line) >= writes, "{line}");
    }
    let _referee = admin.serve("referee -j 1");
    let for_games = syncs(&format!("{PAIR} --rounds 100"));
    assert!(for_games < 50, "{for_games} syncs for 200 games");
}

#[test]
fn a_new_store_is_its_owners_alone_and_an_old_one_keeps_its_mode() {
    let home = Folder::new();
    let modes = || {
        let _league = serve(&home, "umask 0; exec agon serve league");
        ["agon.db", "agon.db-wal", "agon.db-shm"].map(|name| mode(&home.path(name)))
    };
    assert_eq!(modes(), [0o600; 3]);
    home.agon("list").ok();
    fs::set_permissions(home.path("agon.db"), PermissionsExt::from_mode(0o660)).unwrap();
    assert_eq!(modes(), [0o660; 3]);
}

/// The flag for the copy that a process made of its lost store.
#[track_caller]
fn rescued(run: Run, cause: &str) -> String {
    let said = run.fails(1, &format!("{cause} while the store was in use")).stderr;
    let copy = said.split_once("copied to ").unwrap().1.split_once(": to go on").unwrap().0;
    assert_eq!(mode(copy.as_ref()), 0o600);
    format!("--db '{copy}'")
}

#[test]
fn a_league_whose_store_is_taken_away_stops_and_saves_all_that_it_acknowledged() {
    let gone = "agon.db was deleted or moved";
    for (script, cause, moved_to) in [
        ("rm data/agon.db", gone, None),
        ("rm -r data", gone, None),
        ("rm data/agon.db-wal", "agon.db-wal was deleted or moved", Some("data/agon.db")),
        ("mv data/agon.db kept.db", gone, Some("kept.db")),
        ("mv data kept", gone, Some("kept/agon.db")),
        ("ln data/agon.db kept.db; mv other.db data/agon.db", "was replaced", Some("kept.db")),
    ] {
        let home = Folder::new();
        fs::create_dir(home.path("data")).unwrap();
        home.agon("token create zed --role admin --db other.db").ok();
        let (league, admin) = serve(&home, "TMPDIR=$PWD exec agon serve league --db data/agon.db");
        admin.write("bot.sh", "exit 1");
        admin.agon("tournament connect4 --format ladder --detach").ok();
        admin.agon("submit connect4 lefty=bot.sh --detach").ok();

        Process::start(home.shell(script), b"").wait().ok();
        let copy = rescued(league.wait(), cause);
        for store in moved_to.map(|path| format!("--db {path}")).into_iter().chain([copy]) {
            let listed = home.agon(&format!("submissions {store}")).ok();
            assert!(listed.contains("lefty"), "after {script}, {store} has {listed}");
        }
        if cause == "was replaced" {
            assert!(home.agon("token list --db data/agon.db").ok().contains("zed"));
            assert!(!home.agon("submissions --db data/agon.db").ok().contains("lefty"));
        }
    }
}

#[test]
fn a_tournament_whose_store_is_deleted_stops_and_goes_on_from_the_copy() {
    let (folder, undisturbed) = (Folder::new(), Folder::new());
    let line = format!("{PAIR} --rounds 400 --seed 3 -j 1 --json");
    let playing = folder.start(&line);
    playing.says("Tournament 1");
    let games = |flags| folder.agon(&format!("standings --json {flags}")).json()["games"].as_u64();
    let seen = until("a game", || games("").filter(|games| *games > 0));
    fs::remove_file(folder.path("agon.db")).unwrap();

    let copy = rescued(playing.wait(), "agon.db was deleted or moved");
    assert!(games(&copy).unwrap() >= seen && !folder.path("agon.db").exists());
    let resumed = folder.agon(&format!("resume --json {copy}")).json();
    assert_eq!(resumed, undisturbed.agon(&line).json());
}

#[tokio::test]
async fn a_lost_store_acknowledges_nothing_and_a_new_one_in_its_place_does_not_harm_it() {
    let folder = Folder::new();
    let store = folder.store().await;
    let league = agon_league::League::new(
        store.clone(),
        Channel::to("127.0.0.1:1").unwrap(),
        Stop::default(),
    );
    let identity = |name: &str| Identity { name: name.into(), role: Role::Admin.into() };
    league.add_initial_token(identity("ada"), ADMIN).await.unwrap();
    fs::rename(folder.path("agon.db"), folder.path("kept.db")).unwrap();
    folder.agon("token create zed --role admin").ok();

    let late = CreateTokenRequest { identity: Some(identity("bob")), ..Default::default() };
    let channel = league.services(Services::default()).channel();
    let refusal = channel.access().create_token(late).await.unwrap_err();
    assert!(refusal.message().contains("agon.db was replaced"), "{refusal}");
    store.rescue().await.unwrap();
    store.close().await;
    for (file, name) in [("kept.db", "ada"), ("agon.db", "zed")] {
        let listed = folder.agon(&format!("token list --db {file}")).ok();
        assert_eq!(
            ["ada", "bob", "zed"].map(|it| listed.contains(it)),
            ["ada", "bob", "zed"].map(|it| it == name)
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_disk_shows_in_health_and_metrics_until_there_is_room_again() {
    let home = Folder::new();
    let script = "trap '' XFSZ; echo $$ > pid; exec agon serve league --health 127.0.0.1:0";
    let (league, admin) = serve(&home, script);
    let probes = league.after("Serving health at grpc://");
    let pid = Pid::from_raw(fs::read_to_string(home.path("pid")).unwrap().trim().parse().unwrap());
    let allow = |bytes| prlimit(pid, Resource::Fsize, Rlimit { current: bytes, maximum: None });
    let shows = async |is_up: bool| {
        let healthz = || http::send("GET", &format!("http://{probes}/healthz"), &[], b"");
        until("/healthz", || (healthz().status == if is_up { 200 } else { 503 }).then_some(()));
        assert!(is_up || healthz().text().contains("disk is full"));
        let request = HealthCheckRequest::default();
        let mut client = HealthClient::new(Channel::to(&league.address(0)).unwrap());
        let mut statuses = client.watch(request).await.unwrap().into_inner();
        while statuses.message().await.unwrap().unwrap().status != if is_up { 1 } else { 2 } {}
        let (metrics, up) = (http::page(&format!("http://{probes}/metrics")), u8::from(is_up));
        for line in [
            format!("agon_store_up {up}\n"),
            format!("agon_tournaments{{state=\"running\"}} {up}\n"),
            format!("agon_tournaments{{state=\"stalled\"}} {}\n", 1 - up),
        ] {
            assert!(metrics.contains(&line), "{line} in {metrics}");
        }
        http::page(&format!("http://{probes}/livez"));
    };
    admin.agon(&format!("{PAIR} --rounds 5 --detach")).ok();
    shows(true).await;

    // Nobody asks the league for anything, so it has to find this out by itself.
    allow(Some(1)).unwrap();
    shows(false).await;
    league.says("nothing can be stored");
    admin.agon("token create ada").fails(1, "the disk is full");
    assert_eq!(admin.agon("standings --json").json()["games"], 0);

    allow(None).unwrap();
    shows(true).await;
    let _referee = admin.serve("referee");
    assert_eq!(admin.agon("resume --json").json()["games"], 10);
}
