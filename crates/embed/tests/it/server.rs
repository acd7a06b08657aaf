//! An HTTP server on the loopback interface that answers as a test tells it to.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub(crate) struct Request {
    pub method: String,
    pub path: String,
    /// By name in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub(crate) struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Whole,
    /// Sends half the body and closes the connection.
    BreaksOff,
    /// Sends half the body and keeps the connection until the client leaves.
    Stalls,
}

impl Reply {
    pub(crate) fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), ending: Ending::Whole }
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

pub(crate) struct Server {
    pub url: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub(crate) fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let (log, answer) = (Arc::clone(&server.log), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    log.lock().unwrap().push(request.clone());
                    write(stream, &answer(&request), request.method == "HEAD").ok()
                });
            }
        });
        server
    }

    /// The requests so far with this method whose path has this ending.
    pub(crate) fn requests(&self, method: &str, ending: &str) -> Vec<Request> {
        let log = self.log.lock().unwrap();
        log.iter()
            .filter(|request| request.method == method && request.path.ends_with(ending))
            .cloned()
            .collect()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let headers: HashMap<String, String> = lines
        .filter_map(|line| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        })
        .collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let mut words = first.split(' ').map(str::to_owned);
    Some(Request { method: words.next()?, path: words.next()?, headers, body })
}

fn write(mut stream: TcpStream, reply: &Reply, head_only: bool) -> std::io::Result<()> {
    let mut head = vec![
        format!("HTTP/1.1 {} X", reply.status),
        format!("Content-Length: {}", reply.body.len()),
    ];
    head.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}")));
    stream.write_all((head.join("\r\n") + "\r\nConnection: close\r\n\r\n").as_bytes())?;
    let half = &reply.body[..reply.body.len() / 2];
    match reply.ending {
        _ if head_only => Ok(()),
        Ending::Whole => stream.write_all(&reply.body),
        Ending::BreaksOff => stream.write_all(half),
        Ending::Stalls => stream.write_all(half).and_then(|()| stream.read(&mut [0]).map(drop)),
    }
}
