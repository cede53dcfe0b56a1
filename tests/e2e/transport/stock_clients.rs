//! What clients expect that were not written for Agon: their own limits, health, and HTTP's codes.

use agon_proto::v1::rules_service_client::RulesServiceClient;
use agon_proto::v1::{Opening, ReplayRequest};
use agon_runtime::Channel;
use prost::Message;
use rustix::process::Signal;
use tonic::Code;
use tonic::codegen::Service;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::Folder;
use crate::web::http;

fn stock(url: &str) -> tonic::transport::Channel {
    Endpoint::from_shared(url.replace("grpc:", "http:")).unwrap().connect_lazy()
}

#[tokio::test]
async fn a_replay_fits_a_client_with_the_default_limit_and_a_larger_one_gets_more() {
    let (_server, url) = Folder::new().serve("rules");
    let circle = "circle-n circle-s plus-s plus-n circle-s circle-n plus-n plus-s".split(' ');
    let request = |moves| ReplayRequest {
        game: "zener".into(),
        opening: Some(Opening {
            moves: circle.clone().cycle().take(moves).map(String::from).collect(),
            ..Opening::default()
        }),
        each_step: true,
        ..ReplayRequest::default()
    };
    let mut client = RulesServiceClient::new(stock(&url));
    let short = client.replay(request(80)).await.unwrap().into_inner();
    assert_eq!(short.earlier_steps.len(), 80);

    let moves = 80 * (5 << 20) / short.encoded_len();
    let whole =
        Channel::to(&url).unwrap().rules().replay(request(moves)).await.unwrap().into_inner();
    assert!(whole.earlier_steps.len() == moves && whole.encoded_len() > 4 << 20);
    let fitted = client.replay(request(moves)).await.unwrap().into_inner();
    assert!(fitted.earlier_steps.is_empty() && fitted.step == whole.step);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watch_of_health_knows_an_unknown_service_and_holds_no_server_up() {
    let (server, url) = Folder::new().serve("rules --grace 1h");
    let mut health = HealthClient::new(stock(&url));
    let of = |service: &str| HealthCheckRequest { service: service.into() };
    assert_eq!(health.check(of("nothing")).await.unwrap_err().code(), Code::NotFound);
    let mut unknown = health.watch(of("nothing")).await.unwrap().into_inner();
    let mut rules = health.watch(of("agon.v1.RulesService")).await.unwrap().into_inner();
    assert_eq!(unknown.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert_eq!(rules.message().await.unwrap().unwrap().status(), ServingStatus::Serving);

    server.signal(Signal::TERM);
    server.wait().ok();
    assert_eq!(rules.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(unknown.message().await.unwrap_err().code(), Code::Unavailable);
}

#[tokio::test]
async fn plain_json_is_refused_with_a_pointer_in_either_version_of_http() {
    let (_server, url) = Folder::new().serve("rules");
    let call = url.replace("grpc:", "http:") + "/agon.v1.RulesService/ListGames";
    let answer = http::send("POST", &call, &[("content-type", "application/json")], b"{}");
    assert_eq!(answer.status, 415);
    let text = answer.text();
    assert!(text.contains("/tournaments/3.json") && text.contains("grpcurl"), "{text}");

    let request = axum::http::Request::post(call).header("content-type", "application/json");
    let request = request.body(tonic::body::Body::new("{}".to_owned())).unwrap();
    let mut channel = stock(&url);
    std::future::poll_fn(|context| channel.poll_ready(context)).await.unwrap();
    assert_eq!(channel.call(request).await.unwrap().status(), 415);
}
