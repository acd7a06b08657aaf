//! Searches that could miss without a word: beside a huge collection, and under another model.
//! The models are mocks behind `embedding.url`, so that thousands of vectors cost nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact, with};

/// Counts a text's fruit. Each model keeps the counts elsewhere, so mixed vectors would mislead.
fn vector(model: &str, text: &str) -> Vec<f32> {
    let (width, turn) = match model {
        "mock-a" => (8, 0),
        "mock-b" => (8, 1),
        _ => (16, 1),
    };
    let mut vector = vec![0.0; width];
    for (axis, words) in [["apple", "cider"], ["pear", "perry"]].iter().enumerate() {
        let count: usize = words.iter().map(|word| text.matches(word).count()).sum();
        vector[(axis + turn) % 2] = count as f32;
    }
    vector[2] = text.len() as f32 / 100.0;
    vector
}

/// Answers the requests of one connection, as an OpenAI-compatible server would.
fn answer(stream: &TcpStream) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream);
    loop {
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
        let head: Vec<String> = head.map(|line| line.to_lowercase()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
        let mut body = vec![0; length.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        let request: Value = serde_json::from_slice(&body).ok()?;
        let model = request["model"].as_str()?;
        let embed = |(index, text): (usize, &Value)| json!({ "index": index, "embedding": vector(model, text.as_str().unwrap()) });
        let data: Vec<Value> = request["input"].as_array()?.iter().enumerate().map(embed).collect();
        let body = json!({ "data": data }).to_string();
        let reply = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        reader.get_mut().write_all(reply.as_bytes()).ok()?;
    }
}

fn with_mock_model() -> Sandbox {
    let sandbox = Sandbox::offline().on_sqlite();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(&stream));
        }
    });
    sandbox.text(&["config", "set", "embedding.url", &url]);
    sandbox.text(&["config", "set", "embedding.model", "mock-a"]);
    sandbox
}

#[test]
fn three_weak_matches_are_found_beside_25_000_close_ones() {
    let sandbox = with_mock_model();
    let mut server = sandbox.serve();
    for batch in 0..25 {
        let entry = |number| json!({ "id": batch * 1000 + number, "text": "apple" });
        let entries: Vec<Value> = (0..1000).map(entry).collect();
        server.call("memory_upsert_bulk", json!({ "namespace": "big", "entries": entries }));
    }
    let weak = ["a", "b", "c"].map(|id| json!({ "id": id, "text": "pear, pear and one apple" }));
    server.call("memory_upsert_bulk", json!({ "namespace": "small", "entries": weak }));
    server.settle();
    for mode in ["keyword", "semantic", "hybrid"] {
        let question = json!({ "namespace": "small", "query": "apple", "top_k": 3, "mode": mode });
        let found = server.call("memory_search", question);
        let mut ids = column(&found["matches"], "id");
        ids.sort_unstable();
        assert_eq!((ids, found.get("degraded")), (vec!["a", "b", "c"], None), "{mode}");
    }
}

#[test]
fn another_model_of_equal_or_other_width_is_reported_and_never_mixed() {
    for other in ["mock-b", "mock-wide"] {
        let sandbox = with_mock_model();
        // The main store follows the setting. A file that a call names stays as it is.
        let (main, file) = (json!({}), json!({ "database": sandbox.path("kept.db") }));
        let mut server = sandbox.serve();
        server.settle();
        for (number, fruit) in ["apple", "pear"].iter().cycle().take(20).enumerate() {
            for store in [&main, &file] {
                server.remember(with(fact(fruit, &format!("{fruit} {number}")), store.clone()));
            }
        }
        drop(server);

        sandbox.text(&["config", "set", "embedding.model", other]);
        sandbox.text(&["index"]);
        let mut server = sandbox.serve();
        server.settle();
        let mut search = |query: &str, store: &Value| {
            let question = json!({ "query": query, "limit": 10 });
            server.call("semantic_search", with(question, store.clone()))
        };
        let by_keyword = search("apple", &file);
        let mismatch = by_keyword["degraded"].to_string();
        assert!(mismatch.contains("mock-a") && mismatch.contains(other), "{by_keyword}");
        assert_eq!(column(&by_keyword["items"], "title"), ["apple"; 10]);
        assert_eq!(search("cider", &file)["result_count"], 0);

        let by_meaning = search("cider", &main);
        assert_eq!(column(&by_meaning["items"], "title"), ["apple"; 10], "{by_meaning}");
    }
}
