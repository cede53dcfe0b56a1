//! A league behind a real nginx, with the settings of `deploy/nginx.conf`.

use std::net::{TcpListener, TcpStream};

use agon_proto::v1::{WatchMatchRequest, WatchTournamentRequest};
use agon_runtime::Channel;
use rand::{Rng, SeedableRng};

use crate::arena::{ADMIN, with_certificates};
use crate::dial_in::Line;
use crate::harness::{Folder, Process, checkout, until};

/// Longer than the time between heartbeats, by enough for a busy machine.
pub const IDLE: (&str, &str) = (" 1d;", " 9s;");

pub struct Nginx {
    _process: Process,
    home: Folder,
    api: String,
    pages: String,
}

impl Nginx {
    /// In front of `server`, with these changes to the settings.
    pub fn new(server: &Process, changes: &[(&str, &str)]) -> Self {
        let home = with_certificates();
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [api, pages] = free.map(|socket| socket.local_addr().unwrap().to_string());
        let mut settings = std::fs::read_to_string(checkout("deploy/nginx.conf"))
            .unwrap()
            .replacen("listen 443", &format!("listen {api}"), 1)
            .replacen("listen 443", &format!("listen {pages}"), 1)
            .replace("/etc/agon/", "")
            .replace("grpc://127.0.0.1:7460", &server.address(0))
            .replace("http://127.0.0.1:7480", server.address(1).trim_end_matches('/'));
        for (old, new) in changes {
            assert!(settings.contains(old), "{old}");
            settings = settings.replace(old, new);
        }
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let main = "daemon off; master_process off; pid pid; events {}";
        home.write(
            "nginx.conf",
            format!("{main} http {{ access_log ended; {temporary}\n{settings} }}"),
        );
        let process =
            Process::start(home.shell("exec /usr/sbin/nginx -p $PWD -c nginx.conf -e stderr"), b"");
        until("nginx", || {
            assert!(!process.has_ended(), "nginx has ended");
            TcpStream::connect(&pages).ok()
        });
        Self { _process: process, home, api: format!("grpcs://{api}"), pages }
    }

    /// An admin who goes through it.
    pub fn user(&self) -> Folder {
        with_certificates().with("AGON_SERVER", &self.api).with("AGON_TOKEN", ADMIN)
    }

    pub fn channel(&self) -> Channel {
        Channel::to(&self.api).unwrap().with_token(ADMIN).unwrap()
    }

    /// Opens a stream that has no heartbeat, and waits until nginx has cut it off. Older streams
    /// that are open then have outlived the same time.
    pub async fn outwait(&self) {
        let mut silent = Line::open(&self.channel()).await;
        while silent.1.message().await.is_ok_and(|told| told.is_some()) {}
    }

    /// How many requests have ended whose path holds `name`.
    pub fn ended(&self, name: &str) -> usize {
        std::fs::read_to_string(self.home.path("ended")).unwrap().matches(name).count()
    }
}

/// A server with pages and these further arguments, and its folder.
pub fn league(line: &str) -> (Process, Folder) {
    let guest = "a-guests-own-secret";
    let home = Folder::new()
        .with("AGON_ADMIN_TOKEN", ADMIN)
        .with("AGON_GUEST_TOKEN", guest)
        .with("AGON_VIEWER_TOKEN", guest);
    (home.serve(&format!("{line} --http 127.0.0.1:0")).0, home)
}

#[test]
#[ignore = "needs nginx"]
fn a_large_upload_passes_a_proxy_and_the_proxys_own_refusals_are_explained() {
    let (server, _home) = league("league,web");
    let mut weights = vec![0; 3 << 20];
    rand::rngs::StdRng::seed_from_u64(1).fill_bytes(&mut weights);
    let submit = |nginx: &Nginx| {
        let user = nginx.user();
        user.write("ada/main.py", "print('{}')");
        user.write("ada/weights.bin", &weights);
        user.agon("submit connect4 ada --detach")
    };
    let nginx = Nginx::new(&server, &[]);
    nginx.user().agon("tournament connect4 builtin:random --format ladder --detach").ok();
    submit(&Nginx::new(&server, &[("client_max_body_size 0;", "")]))
        .fails(2, "HTTP 413 Payload Too Large, and not gRPC: a proxy there limits the size");
    submit(&nginx).ok();

    let pages = nginx.user().agon(&format!("list --server grpcs://{}", nginx.pages));
    pages.fails(1, "this port serves pages");
    drop(server);
    nginx
        .user()
        .agon("list")
        .fails(1, "HTTP 502 Bad Gateway, and not gRPC: a proxy there gets no answer");
}

/// Prints a line once a page's events have begun, and reads them until they end.
const READ_EVENTS: &str = "
import ssl, sys, urllib.request
events = urllib.request.urlopen(sys.argv[1], context=ssl.create_default_context(cafile='ca.pem'))
print('reading', flush=True)
events.read()
";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx"]
async fn quiet_streams_outlive_a_proxys_idle_time() {
    let (server, _home) = league("-j 1");
    let nginx = Nginx::new(&server, &[IDLE, (" 5m;", IDLE.1)]);
    let (user, channel) = (nginx.user(), nginx.channel());

    // One bot waits for a match, and another thinks until it is told to answer.
    let idle = user.start("connect connect4 idle=builtin:random -j 1");
    let (asked, answer) = (user.path("asked"), user.path("answer"));
    let (asked, answer) = (asked.display(), answer.display());
    let slow = format!(
        "import json, os, sys, time\nturn = json.load(sys.stdin)\nopen('{asked}', 'w')\n\
         while not os.path.exists('{answer}'): time.sleep(0.1)\n\
         print(json.dumps({{'column': turn['valid'][0]}}))"
    );
    user.write("slow.py", slow);
    let line =
        "tournament connect4 dial-in:slow builtin:greedy --rounds 1 --move-time 100s --detach";
    user.agon(line).ok();
    let _slow = user.start("connect connect4 slow.py -j 1 --sandbox off");
    idle.says("is online");
    until("a turn", || user.path("asked").exists().then_some(()));

    let watch = channel.league().watch_tournament(WatchTournamentRequest::default()).await;
    let mut tournament = watch.unwrap().into_inner();
    let _live = loop {
        match channel.live().watch_match(WatchMatchRequest { match_id: "1-1".into() }).await {
            Ok(stream) => break stream,
            Err(_) => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
        }
    };
    user.write("events.py", READ_EVENTS);
    let read = format!("exec python3 events.py https://{}/games/1-1/events", nginx.pages);
    let page = Process::start(user.shell(&read), b"");
    page.after("reading");

    let ended =
        || ["/Join", "/WatchTournament", "/WatchMatch", "/events"].map(|it| nginx.ended(it));
    let [_, _, refused_watches, _] = ended();
    nginx.outwait().await;
    until("the silent stream's end", || (nginx.ended("/Join") > 0).then_some(()));
    assert_eq!(ended(), [1, 0, refused_watches, 0]);

    user.write("answer", "");
    let mut records = Vec::new();
    while let Some(news) = tournament.message().await.unwrap() {
        records.extend(news.records);
    }
    assert!(records.len() == 2 && records.iter().all(|it| it.moves.is_empty()), "{records:?}");
}
