//! PostgreSQL: the tests of everything that a store does, run once more with it as their store.

use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::Signal;

use crate::harness::{Folder, Process, until};
use crate::web::http;

/// Names the server on which each test's folder then gets a database of its own.
const SERVER: &str = "TEST_POSTGRES";
/// The tests that assume nothing of the kind of store.
const SHARED: [&str; 14] = [
    "season::",
    "leases::",
    "ladder::",
    "results::corrections::",
    "limits::ladders::",
    "access::",
    "uploads::",
    "dial_in::",
    "analyze::",
    "web::overview::",
    "web::watching::a_match_in_play",
    "store::commands_that_meet",
    "store::two_processes",
    "services::a_watcher_and",
];
const NOBODY: u32 = 65534;

/// One of PostgreSQL's programs, which Debian keeps off the path.
fn program(name: &str) -> Command {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debians = versions.map(|version| version.path().join("bin").join(name)).max();
    let mut command = Command::new(debians.unwrap_or_else(|| PathBuf::from(name)));
    if rustix::process::getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY).current_dir("/");
    }
    command
}

fn sql(database: &str, statement: &str) -> String {
    let mut psql = program("psql");
    psql.args([database, "-qAtc", statement]);
    Process::start(psql, b"").wait().ok()
}

fn create_database(server: &str) -> String {
    let name = format!("test_{:016x}", rand::random::<u64>());
    sql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
    format!("{server}/{name}")
}

/// Loads what `pg_dump` wrote into an empty database.
pub fn restore(url: &str, dump: &[u8]) {
    let mut psql = program("psql");
    psql.args([url, "--quiet", "--set=ON_ERROR_STOP=1"]);
    Process::start(psql, dump).wait().ok();
}

/// An empty database, where the tests are being run against PostgreSQL.
pub fn fresh_database() -> Option<String> {
    std::env::var(SERVER).ok().map(|server| create_database(&server))
}

/// A server of a test's own.
pub struct Postgres {
    process: Option<Process>,
    port: u16,
    folder: Folder,
}

impl Postgres {
    pub fn new() -> Self {
        let folder = Folder::new();
        std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o777)).unwrap();
        let mut init = program("initdb");
        init.args(["--no-sync", "--auth=trust", "--username=agon"]).arg(folder.path("data"));
        init.args(["--encoding=UTF8", "--locale=C"]);
        Process::start(init, b"").wait().ok();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Self { process: None, port, folder };
        server.start();
        server
    }

    pub fn start(&mut self) {
        let mut command = program("postgres");
        command.arg("-D").arg(self.folder.path("data")).args(["-p", &self.port.to_string()]);
        command.args(["-F", "-N", "400", "-k", "", "-h", "127.0.0.1", "--lc_messages=C"]);
        self.process.insert(Process::start(command, b"")).says("ready to accept connections");
    }

    /// Ends it with no checkpoint, as a crash would.
    pub fn crash(&mut self) {
        if let Some(process) = self.process.take() {
            process.signal(Signal::QUIT);
            process.wait();
        }
    }

    fn url(&self) -> String {
        format!("postgres://agon@127.0.0.1:{}", self.port)
    }

    pub fn database(&self) -> String {
        create_database(&self.url())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_tests_of_a_store_pass_on_postgresql() {
    let server = Postgres::new();
    let mut tests = Command::new(std::env::current_exe().unwrap());
    let run = tests.args(SHARED).env(SERVER, server.url()).output().unwrap();
    let printed = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success() && SHARED.iter().all(|it| printed.contains(it)), "{printed}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_league_waits_for_its_database_and_outlasts_its_crash() {
    let mut server = Postgres::new();
    let folder = Folder::new().with("AGON_DB", server.database());
    server.crash();
    let league = folder.start("serve --listen 127.0.0.1:0");
    league.says("out of reach");
    server.start();
    let url = league.address(0);

    let tournament =
        "tournament connect4 builtin:random builtin:greedy --rounds 150 --seed 5 --json";
    let watcher = folder.start(&format!("{tournament} --server {url}"));
    watcher.says("Tournament 1");
    until("a game", || (folder.agon("standings --json").json()["games"] != 0).then_some(()));
    server.crash();
    server.start();
    let undisturbed = Folder::new();
    assert_eq!(watcher.wait().json(), undisturbed.agon(tournament).json());
    assert_eq!(folder.records(""), undisturbed.records(""));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_local_tournament_waits_out_its_databases_restart() {
    let mut server = Postgres::new();
    let folder = Folder::new().with("AGON_DB", server.database());
    let line = "tournament connect4 builtin:random builtin:greedy --rounds 150 --seed 5 --json";
    let tournament = folder.start(line);
    tournament.says("Tournament 1");
    server.crash();
    tournament.says("waiting for the database to come back");
    server.start();
    assert_eq!(tournament.wait().json(), Folder::new().agon(line).json());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_cannot_be_used_is_explained_without_its_password() {
    let (server, folder) = (Postgres::new(), Folder::new());
    let url = server.url().replace("agon@", "agon:hunter2@");
    sql(&format!("{url}/postgres"), "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
    for (url, status, cause) in [
        (format!("{url}/latin"), 2, "encoding is LATIN1"),
        (format!("{url}/postgres?sslrootcert=gone.pem"), 2, "cannot read sslrootcert gone.pem"),
        (format!("{url}/postgres?sslpassword=hunter2"), 2, "sslpassword is not supported"),
        (format!("{url}/missing"), 2, "createdb"),
        (format!("{url}/postgres?sslmode=require"), 2, "sslmode"),
        (format!("{url}x/postgres"), 2, "postgres://USER"),
    ] {
        let refused = folder.agon(&format!("list --db '{url}'")).fails(status, cause);
        assert!(!refused.stderr.contains("hunter2"));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_session_has_the_server_give_up_on_a_league_that_has_gone() {
    let server = Postgres::new();
    let database = server.database();
    let folder = Folder::new().with("AGON_DB", &database);
    folder.agon("list").ok();
    // A default is worked out in the session that inserts the row, and so shows its settings.
    let column = "ALTER TABLE tokens ADD settings TEXT DEFAULT current_setting('statement_timeout')
        || ' ' || current_setting('tcp_keepalives_idle') || ' ' || current_setting('tcp_user_timeout')";
    sql(&database, column);
    folder.agon("token create ada --role admin").ok();
    assert_eq!(sql(&database, "SELECT settings FROM tokens"), "1min 4 10000\n");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_waits_for_the_disk_whatever_the_servers_default() {
    let server = Postgres::new();
    let database = server.database();
    let folder = Folder::new().with("AGON_DB", &database);
    folder.agon("list").ok();
    sql(
        &database,
        "ALTER TABLE tokens ADD waits TEXT DEFAULT current_setting('synchronous_commit')",
    );
    for default in ["off", "remote_apply"] {
        sql(&database, &format!("ALTER ROLE agon SET synchronous_commit = {default}"));
        folder.agon("token create ada --role admin").ok();
    }
    assert_eq!(sql(&database, "SELECT waits FROM tokens ORDER BY id"), "on\nremote_apply\n");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_takes_no_writes_is_down_until_it_does() {
    let server = Postgres::new();
    let database = server.database();
    let folder = Folder::new().with("AGON_DB", &database);
    let (league, _) = folder.serve("league --health 127.0.0.1:0");
    let metrics = format!("http://{}/metrics", league.after("Serving health at grpc://"));
    sql(
        &database,
        "CREATE FUNCTION fail() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
         CREATE TRIGGER fail BEFORE UPDATE ON agon_store EXECUTE FUNCTION fail()",
    );
    league.says("the disk is full");
    assert!(http::page(&metrics).contains("agon_store_up 0"));
    sql(&database, "DROP TRIGGER fail ON agon_store");
    league.says("takes writes again");
    assert!(http::page(&metrics).contains("agon_store_up 1"));
}

#[test]
fn a_connection_asks_for_nothing_that_a_pooler_refuses() {
    let pooler = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ada@{}/agon?sslmode=disable", pooler.local_addr().unwrap());
    let folder = Folder::new();
    let _client = folder.start(&format!("list --db '{url}'"));
    // The first message is its length, the protocol's version, and then names and values in turn.
    let (mut socket, mut head) = (pooler.accept().unwrap().0, [0; 8]);
    socket.read_exact(&mut head).unwrap();
    let length = u32::from_be_bytes([head[0], head[1], head[2], head[3]]);
    let mut pairs = String::new();
    socket.take(u64::from(length) - 8).read_to_string(&mut pairs).unwrap();
    let names: Vec<_> = pairs.trim_end_matches('\0').split('\0').step_by(2).collect();
    let tracked = ["DateStyle", "client_encoding", "TimeZone", "application_name"];
    assert_eq!(names, [&["user", "database"][..], &tracked].concat());
}
