//! What a server does with a call's deadline, a client that gets HTTP/2 wrong, and another user.

pub mod proxy;
mod stock_clients;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::arena::ADMIN;
use crate::harness::{Folder, Process};

fn connect(url: &str) -> TcpStream {
    let socket = TcpStream::connect(url.trim_start_matches("grpc://")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
    socket
}

#[test]
fn a_deadline_that_passes_is_reported_as_one_even_to_a_browser() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("rules --cors-origin https://arena.example.org");
    for timeout in ["1n", "900u", "30m"] {
        let mut socket = connect(&url);
        // The message never comes, so only the deadline can end the call.
        let head = format!(
            "POST /agon.v1.RulesService/ListGames HTTP/1.1\r\nhost: localhost\r\n\
             origin: https://arena.example.org\r\ncontent-type: application/grpc-web\r\n\
             grpc-timeout: {timeout}\r\ncontent-length: 5\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).unwrap();
        let lines = BufReader::new(socket).lines().map(Result::unwrap);
        let answer: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        for wanted in ["grpc-status: 4", "access-control-allow-origin: https://arena.example.org"] {
            assert!(answer.iter().any(|line| line == wanted), "{timeout}: {answer:?}");
        }
    }
}

const HEADERS: u8 = 1;
const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = u32::try_from(payload.len()).unwrap().to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// Passes over frames until one ends a stream or the connection, and gives its kind.
fn next_ending(socket: &mut TcpStream) -> u8 {
    loop {
        let mut head = [0; 9];
        socket.read_exact(&mut head).unwrap();
        let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
        socket.read_exact(&mut vec![0; length as usize]).unwrap();
        if [RESET, GOAWAY].contains(&head[3]) {
            return head[3];
        }
    }
}

#[test]
fn a_client_that_keeps_sending_malformed_calls_is_sent_away() {
    let folder = Folder::new();
    let (_server, url) = folder.serve("rules");
    let mut socket = connect(&url);
    socket.set_nodelay(true).unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
    socket.write_all(&frame(SETTINGS, 0, 0, &[])).unwrap();
    // A whole request that has `:method: POST`, and neither a scheme nor a path.
    let last = (0..10_000).position(|number| {
        socket.write_all(&frame(HEADERS, 0b101, 2 * number + 1, &[0x83])).unwrap();
        next_ending(&mut socket) == GOAWAY
    });
    assert_eq!(last, Some(8192));
}

#[test]
fn a_call_to_the_wrong_server_or_port_is_told_so() {
    let folder = Folder::new();
    let (_rules, url) = folder.serve("rules");
    let refused = folder.agon(&format!("list --server {url}"));
    assert!(refused.stderr.contains("does not offer LeagueService/ListTournaments"), "{refused:?}");

    let (server, _) = folder.serve("--http 127.0.0.1:0");
    let refused = folder.agon(&format!("list --server {}", server.address(1)));
    assert!(refused.stderr.contains("this port serves pages"), "{refused:?}");
}

/// Asks for a page and makes a call as the user `nobody`, and prints the HTTP and the gRPC status.
const AS_NOBODY: &str = "
import encodings.idna, http.client, os, sys
os.setuid(65534)
site, api = (http.client.HTTPConnection(url.split('//')[1]) for url in sys.argv[1:3])
site.request('GET', '/sign-in')
headers = {'content-type': 'application/grpc-web', 'authorization': 'Bearer ' + sys.argv[3]}
api.request('POST', '/agon.v1.LeagueService/ListTournaments', bytes(5), headers)
print(site.getresponse().status, api.getresponse().getheader('grpc-status', 0))
";

#[test]
#[ignore = "needs root, to be another user"]
fn another_user_of_the_machine_is_served_only_with_a_token() {
    for (token, wanted) in [(None, "403 7\n"), (Some(ADMIN), "200 0\n")] {
        let folder =
            token.iter().fold(Folder::new(), |it, token| it.with("AGON_ADMIN_TOKEN", token));
        let (server, site) = crate::web::serve(&folder, "--http 127.0.0.1:0");
        folder.write("nobody.py", AS_NOBODY);
        let ask = format!("python3 nobody.py {site} {} {ADMIN}", server.address(0));
        assert_eq!(Process::start(folder.shell(&ask), b"").wait().ok(), wanted);
    }
}
