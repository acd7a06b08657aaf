//! What another organisation sends: invites, requests and replies.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{LazyLock, Mutex};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use moorline_memory::Memory;
use moorline_team::Address;
use moorline_team::links::{Reader, Request, Step, is_authentic};
use serde_json::{Map, Value};

use crate::scratch::{Scratch, unless_refused};

/// What the mock partner answers to every request.
static REPLY: Mutex<String> = Mutex::new(String::new());
static PARTNER: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| reply(&it)));
    url
});

thread_local! {
    /// Kept for the next input as long as nothing was stored.
    static UNUSED: RefCell<Option<(Memory, Scratch)>> = const { RefCell::new(None) };
}

/// The first line is the JSON of an invite or a request, the second is the partner's reply when it
/// is redeemed, and the third its reply to everything after.
pub fn partners(input: &str) {
    let [first, redeemed, later] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let Ok(mut invite) = serde_json::from_str::<Map<String, Value>>(first) else { return };
    let (memory, scratch) = UNUSED.take().unwrap_or_else(|| {
        let scratch = Scratch::new();
        (scratch.memory(), scratch)
    });
    if let Ok(request) = serde_json::from_str::<Request>(first) {
        assert!(!is_authentic(&memory, &request, "guess").unwrap());
    }
    // The input's own address is only parsed. Every request goes to the mock.
    if let Some(Value::String(url)) = invite.insert("url".to_owned(), PARTNER.as_str().into())
        && let Ok(address) = Address::parse(&url)
    {
        let kept = address.to_string();
        assert!(Address::parse(&kept).is_ok(), "{kept} cannot be read back");
    }
    let invite = BASE64_URL_SAFE_NO_PAD.encode(Value::from(invite).to_string());

    redeemed.clone_into(&mut REPLY.lock().unwrap());
    let reader = Reader(&memory);
    let Some(link) = unless_refused(reader.redeem(&format!("mli_{invite}"))) else {
        return UNUSED.set(Some((memory, scratch)));
    };
    later.clone_into(&mut REPLY.lock().unwrap());
    assert_eq!(reader.links().unwrap().len(), 1);
    if let Ok((_, (hits, _))) = reader.search(&link.link_id, "tax", 2, None).unwrap() {
        assert!(hits.len() <= 2 && hits.is_sorted_by_key(|hit| hit.distance), "{hits:?}");
    }
    drop(reader.content(&link.link_id, "a", 0).unwrap());
    reader.take(&link.link_id, Step::Revoke).expect("a reader can always leave");
}

fn reply(mut stream: &TcpStream) {
    let mut request = BufReader::new(stream);
    let head = request.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = |line: String| line.strip_prefix("content-length: ")?.parse::<u64>().ok();
    let length = head.filter_map(length).sum();
    let _ = std::io::copy(&mut request.take(length), &mut std::io::sink());
    let body = REPLY.lock().unwrap();
    let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
    let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
}
