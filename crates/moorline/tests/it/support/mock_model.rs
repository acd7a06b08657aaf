//! A mock of an OpenAI-compatible server behind `embedding.url`, whose vectors cost nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::Sandbox;

/// What the server does now.
#[derive(Clone, Copy)]
pub(crate) enum Conduct {
    Answer,
    /// Answers as this model, whichever is asked for.
    Impersonate(&'static str),
    /// Gives this status to a request that holds these words.
    Refuse(u16, &'static str),
    /// Answers 500 to every second request, as a balancer with one broken back end does.
    Alternate,
    /// Answers 500 to a request of more than this many bytes of text.
    Choke(usize),
    /// Gives vectors that differ a little with each request.
    Waver,
    /// Takes a fifth of a second over a request that holds these words.
    Dawdle(&'static str),
    /// Reads the request, and says nothing.
    Hang,
}

pub(crate) struct MockModel {
    conduct: Mutex<Conduct>,
    heard: Mutex<Vec<String>>,
}

impl MockModel {
    /// Starts one, and makes its `mock-a` the sandbox's model.
    pub(crate) fn serve(sandbox: &Sandbox) -> Arc<Self> {
        let mock = Arc::new(Self { conduct: Mutex::new(Conduct::Answer), heard: Mutex::default() });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Arc::clone(&mock);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = Arc::clone(&server);
                std::thread::spawn(move || server.answer(&stream));
            }
        });
        sandbox.text(&["config", "set", "embedding.url", &url]);
        sandbox.text(&["config", "set", "embedding.model", "mock-a"]);
        mock
    }

    pub(crate) fn set(&self, conduct: Conduct) {
        *self.conduct.lock().unwrap() = conduct;
    }

    /// How many requests have held these words.
    pub(crate) fn times_heard(&self, words: &str) -> usize {
        self.heard.lock().unwrap().iter().filter(|input| input.contains(words)).count()
    }

    /// Answers the requests of one connection.
    fn answer(&self, stream: &TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(stream);
        loop {
            let request = read_request(&mut reader)?;
            let (asked, texts) = (request["model"].as_str()?, &request["input"]);
            let input = texts.to_string();
            let mut heard = self.heard.lock().unwrap();
            heard.push(input.clone());
            let count = heard.len();
            drop(heard);
            let conduct = *self.conduct.lock().unwrap();
            if matches!(conduct, Conduct::Dawdle(words) if input.contains(words)) {
                std::thread::sleep(Duration::from_millis(200));
            }
            let (status, body) = match conduct {
                Conduct::Hang => continue,
                Conduct::Refuse(status, words) if input.contains(words) => {
                    (status, "not today".to_owned())
                }
                Conduct::Alternate if count.is_multiple_of(2) => (500, "down".to_owned()),
                Conduct::Choke(bytes) if input.len() > bytes => (500, "no memory".to_owned()),
                Conduct::Impersonate(model) => (200, vectors(model, texts, 0.0)?),
                Conduct::Waver => (200, vectors(asked, texts, count as f32 * 1e-5)?),
                _ => (200, vectors(asked, texts, 0.0)?),
            };
            let reply =
                format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len());
            reader.get_mut().write_all(reply.as_bytes()).ok()?;
        }
    }
}

fn read_request(reader: &mut BufReader<&TcpStream>) -> Option<Value> {
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let head: Vec<String> = head.map(|line| line.to_lowercase()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

fn vectors(model: &str, input: &Value, noise: f32) -> Option<String> {
    let embed = |(index, text): (usize, &Value)| json!({ "index": index, "embedding": vector(model, text.as_str().unwrap(), noise) });
    let data: Vec<Value> = input.as_array()?.iter().enumerate().map(embed).collect();
    Some(json!({ "data": data }).to_string())
}

/// Counts a text's fruit. Each model keeps the counts elsewhere, so mixed vectors would mislead.
fn vector(model: &str, text: &str, noise: f32) -> Vec<f32> {
    let (width, turn) = match model {
        "mock-a" => (8, 0),
        "mock-b" => (8, 1),
        _ => (16, 1),
    };
    let mut vector = vec![noise; width];
    for (axis, words) in [["apple", "cider"], ["pear", "perry"]].iter().enumerate() {
        let count: usize = words.iter().map(|word| text.matches(word).count()).sum();
        vector[(axis + turn) % 2] = count as f32;
    }
    vector[2 + turn] = text.len() as f32 / 100.0;
    vector
}
