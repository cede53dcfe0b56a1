//! A page shows and does only what the API allows its visitor.

use super::browser::Browser;
use super::http::{Answer, post, send};
use super::{serve, talker};
use crate::harness::{Folder, Process, until};

const ADMIN: &str = "the-admins-own-secret";

struct League {
    folder: Folder,
    site: String,
    url: String,
    _server: Process,
}

impl League {
    fn new() -> Self {
        let folder = Folder::new().with("AGON_ADMIN_TOKEN", ADMIN).with("AGON_TOKEN", ADMIN);
        let (server, site) = serve(&folder, "-j 1");
        Self { url: server.address(0), site, folder, _server: server }
    }

    fn token(&self, name: &str, role: &str) -> String {
        let line = format!("token create {name} --role {role} --server {}", self.url);
        self.folder.agon(&line).ok().trim().into()
    }

    fn open_ladder(&self) {
        self.folder
            .agon(&format!("tournament connect4 --format ladder --detach --server {}", self.url))
            .ok();
    }

    fn get(&self, token: &str, path: &str) -> Answer {
        send("GET", &format!("{}{path}", self.site), &[("cookie", &format!("agon={token}"))], b"")
    }

    fn post(&self, token: &str, path: &str, form: &str) -> Answer {
        post(&format!("{}{path}", self.site), &[("cookie", &format!("agon={token}"))], form)
    }

    fn upload(&self, token: &str, name: &str, program: &str) -> u16 {
        let part = "--cut\r\ncontent-disposition: form-data; name=";
        let body = format!(
            "{part}game\r\n\r\nconnect4\r\n{part}file; filename=\"{name}\"\r\n\r\n{program}\r\n--cut--\r\n"
        );
        let cookie = format!("agon={token}");
        let headers = [("cookie", &*cookie), ("content-type", "multipart/form-data; boundary=cut")];
        send("POST", &format!("{}/submissions", self.site), &headers, body.as_bytes()).status
    }
}

#[test]
fn only_an_admin_runs_tournaments_and_a_table_is_its_visitors_own() {
    let league = League::new();
    let (viewer, entrant) = (league.token("vi", "viewer"), league.token("ada", "entrant"));
    let ladder = "game=zener&format=Ladder&name=Spring&bot=builtin:random";
    assert_eq!(league.get("", "/").status, 401);
    for (path, form, state) in [
        ("/tournaments/new", ladder, ">running<"),
        ("/tournaments/1/pause", "", ">paused<"),
        ("/tournaments/1/resume", "", ">running<"),
    ] {
        let tried =
            ["", &viewer, &entrant, ADMIN].map(|token| league.post(token, path, form).status);
        assert_eq!(tried, [401, 403, 403, 303], "{path}");
        let page = league.get(&viewer, "/tournaments/1").text();
        assert!(page.contains(state) && !page.contains("action=\"/tournaments"), "{path}");
    }
    assert_eq!(league.upload(&viewer, "bot.py", &talker("1")), 403);

    assert_eq!(league.post(&viewer, "/play", "game=zener&opponent=gateway:ada").status, 403);
    let begun = league.post(&viewer, "/play", "game=zener&opponent=builtin:random&seat=0");
    let table = begun.header("location").unwrap();
    assert_eq!([&viewer, &entrant].map(|token| league.get(token, table).status), [200, 404]);
}

#[test]
#[ignore = "needs Landlock"]
fn a_bots_stderr_and_requests_are_shown_only_to_its_owner() {
    let league = League::new();
    let (ada, bob) = (league.token("ada", "entrant"), league.token("bob", "entrant"));
    league.open_ladder();
    assert_eq!(league.upload(&ada, "left.py", &talker("'dear diary'")), 303);
    assert_eq!(league.upload(&bob, "other.py", &talker("''")), 303);
    assert_eq!(league.upload(&bob, "left.py", &talker("''")), 403);
    until("a game", || {
        league.get(&ada, "/tournaments/1").text().contains("Latest games").then_some(())
    });
    league.post(ADMIN, "/tournaments/1/pause", "");

    let viewer = league.token("vi", "viewer");
    for (token, has_diary, has_request) in
        [(&*ada, true, true), (&bob, false, true), (&viewer, false, false)]
    {
        let game = league.get(token, "/games/1-1").text();
        assert_eq!(game.contains("dear diary"), has_diary);
        assert_eq!(game.contains("What it was sent"), has_request);
        assert_eq!(league.get(token, "/submissions/1").text().contains("✓ passed"), has_diary);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn an_entrant_signs_in_uploads_a_bot_and_sees_its_check() {
    let (league, browser) = (League::new(), Browser::new());
    league.open_ladder();
    browser.open(&format!("{}/submissions?game=connect4", league.site));
    browser.type_into("[name=token]", &format!("{}\n", league.token("ada", "entrant")));
    let file = league.folder.path("left.py").display().to_string();

    league.folder.write("left.py", "print('{\"column\": 1}')");
    browser.type_into("[name=file]", &file);
    browser.click("#upload button");
    browser.sees("h1", "left v1 failed");
    browser.sees("#check", "Illegal-move");

    league.folder.write("left.py", talker("1"));
    browser.click(".page-head .button");
    browser.type_into("[name=file]", &file);
    browser.click("#upload button");
    browser.sees("h1", "left v2 passed");
    browser.click(".page-head .primary");
    browser.sees(".eyebrow", "a bot of ada");
}

#[test]
fn one_visitors_wrong_tokens_keep_no_other_from_signing_in() {
    let league = League::new();
    let script = r#"
import http.client, itertools, sys

def sign_in(source, number):
    site = http.client.HTTPConnection(sys.argv[1], source_address=(source, 0))
    kind = {"content-type": "application/x-www-form-urlencoded"}
    site.request("POST", "/sign-in", f"token=wrong-{source}-{number}", kind)
    return site.getresponse().status

next(number for number in itertools.count() if sign_in("127.0.0.1", number) == 429)
print({sign_in("127.0.0.2", number) for number in range(20)})
"#;
    league.folder.write("visitors.py", script);
    let line = format!("python3 visitors.py {}", league.site.trim_start_matches("http://"));
    assert_eq!(Process::start(league.folder.shell(&line), b"").wait().ok(), "{403}\n");
}
