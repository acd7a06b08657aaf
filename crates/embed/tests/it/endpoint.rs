use std::sync::Arc;
use std::time::Duration;

use moorline_embed::{Config, Embedder, Endpoint, Hub, Model, Result, Role};
use serde_json::{Value, json};

use crate::assert_fails;
use crate::server::{Ending, Reply, Request, Server};

fn connect(model: &str, endpoint: Endpoint) -> Result<Arc<Model>> {
    let hub = Hub { offline: true, ..Hub::new("unused") };
    Embedder::new(Config { endpoint: Some(endpoint), ..Config::new(hub).with_model(model) })
        .fetch(|_| {})
}

fn inputs(request: &Request) -> Vec<String> {
    serde_json::from_value(serde_json::from_slice::<Value>(&request.body).unwrap()["input"].take())
        .unwrap()
}

/// Gives each text the vector (its length, 1), last text first.
fn lengths(request: &Request) -> Reply {
    let data: Vec<Value> = inputs(request)
        .iter()
        .enumerate()
        .rev()
        .map(|(index, text)| json!({"index": index, "embedding": [text.len(), 1]}))
        .collect();
    Reply::new(200, json!({"data": data}).to_string())
}

#[test]
fn texts_go_in_batches_and_come_back_in_order_as_unit_vectors() {
    let server = Server::start(lengths);
    let model =
        connect("small", Endpoint { api_key: Some("k".to_owned()), ..Endpoint::new(&server.url) })
            .unwrap();
    assert_eq!((model.id(), model.dimensions()), ("endpoint:small", 2));
    let texts: Vec<String> = (1..=40).map(|length| "x".repeat(length)).collect();
    for (text, vector) in texts.iter().zip(model.embed_many(&texts, Role::Passage).unwrap()) {
        assert!((vector[0] / vector[1] - text.len() as f32).abs() < 1e-3);
        assert!((vector[0].hypot(vector[1]) - 1.0).abs() < 1e-5);
    }
    let requests = server.requests("POST", "/v1/embeddings");
    assert_eq!(
        requests.iter().map(|request| inputs(request).len()).collect::<Vec<_>>(),
        [1, 32, 8]
    );
    assert_eq!(requests[0].headers["authorization"], "Bearer k");
}

#[test]
fn any_form_of_the_url_reaches_the_api_with_the_familys_prefix() {
    let server = Server::start(lengths);
    for ending in ["", "/", "/v1", "/v1/", "/v1/embeddings"] {
        connect("nomic-embed-text:latest", Endpoint::new(server.url.clone() + ending)).unwrap();
    }
    let requests = server.requests("POST", "");
    assert!(requests.iter().all(|request| request.path == "/v1/embeddings"
        && inputs(request)[0].starts_with("search_query: ")));
    assert_eq!(requests.len(), 5);
}

#[test]
fn long_text_is_split_to_fit_a_small_model() {
    let model = connect("small", Endpoint::new(Server::start(lengths).url)).unwrap();
    let text = "缓存每天凌晨清理。".repeat(100);
    let pieces: Vec<&str> = model.split(&text).into_iter().map(|range| &text[range]).collect();
    assert_eq!(pieces.concat(), text);
    assert!(pieces.iter().all(|piece| piece.len() <= 768 && piece.ends_with('。')));
}

#[test]
fn a_bad_reply_is_an_error_that_says_why() {
    let replies: [(fn() -> Reply, _); 6] = [
        (|| Reply::new(401, "wrong key\n sk-secret"), "401 Unauthorized: wrong key [key]"),
        (|| Reply::new(307, "").with("Location", "/elsewhere"), "307"),
        (|| Reply::new(200, "<html>"), "not a list of embeddings"),
        (|| Reply::new(200, r#"{"data": []}"#), "0 vectors for 1 texts"),
        (|| Reply::new(200, r#"{"data": [{"embedding": [0, 0]}]}"#), "a vector of length 0"),
        (|| Reply { ending: Ending::Stalls, ..Reply::new(200, "{}") }, "timeout"),
    ];
    for (reply, reason) in replies {
        let url = Server::start(move |_| reply()).url;
        let endpoint = Endpoint {
            url,
            api_key: Some("sk-secret".to_owned()),
            timeout: Duration::from_secs(2),
        };
        assert_fails(connect("small", endpoint), reason);
    }
}

#[test]
fn an_endpoint_is_shown_without_the_secrets_in_its_url() {
    let url = "https://app:secret@localhost/v1?key=secret".to_owned();
    let endpoint = Endpoint { url, api_key: None, timeout: Duration::ZERO };
    assert_eq!(format!("{endpoint:?}"), r#"Endpoint("https://localhost/v1")"#);
}

#[test]
fn a_change_of_width_is_refused() {
    let server = Server::start(|request| {
        Reply::new(
            200,
            json!({"data": [{"embedding": vec![1; inputs(request)[0].len()]}]}).to_string(),
        )
    });
    let model = connect("small", Endpoint::new(server.url)).unwrap();
    assert_fails(model.embed("abc", Role::Query), "3 dimensions after giving 5");
}

#[test]
fn batches_shrink_to_what_the_server_accepts_but_not_for_one_bad_text() {
    let server = Server::start(|request| match inputs(request) {
        texts if texts.len() > 10 => Reply::new(413, "batch too large"),
        texts if texts.contains(&"bad".to_owned()) => Reply::new(400, "filtered"),
        _ => lengths(request),
    });
    let model = connect("small", Endpoint::new(&server.url)).unwrap();
    assert_fails(model.embed_many(&["a", "bad", "c", "d"], Role::Passage), "filtered");
    let texts: Vec<String> = (1..=32).map(|length| "x".repeat(length)).collect();
    for (text, vector) in texts.iter().zip(model.embed_many(&texts, Role::Passage).unwrap()) {
        assert!((vector[0] / vector[1] - text.len() as f32).abs() < 1e-3);
    }
    let before = server.requests("POST", "").len();
    assert_eq!(model.embed_many(&texts, Role::Passage).unwrap().len(), 32);
    let sizes: Vec<_> =
        server.requests("POST", "")[before..].iter().map(|it| inputs(it).len()).collect();
    assert_eq!(sizes, [8; 4]);
}
