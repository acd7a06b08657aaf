use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use moorline_embed::{Config, Embedder, Hub, MINILM, NotReady, Role};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::server::{Ending, Reply, Request, Server};
use crate::{TINY_FILES, assert_fails, fetch, tiny_file};

const MODEL: &str = "acme/tiny";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "model.safetensors";
const PAUSE: Duration = Duration::from_millis(10);

type Fault = fn(&mut Reply);

/// A hub that serves the tiny BERT under any name, and an empty cache.
struct Mock {
    server: Server,
    cache: TempDir,
    /// While this is set, the weights are served with the fault.
    faulty: Arc<AtomicBool>,
}

impl Mock {
    fn sound() -> Self {
        Self::with_fault(|_| {})
    }

    fn with_fault(fault: Fault) -> Self {
        let faulty = Arc::new(AtomicBool::new(true));
        let flag = Arc::clone(&faulty);
        let server = Server::start(move |request| {
            let mut reply = answer(request);
            if request.path == format!("/storage/{WEIGHTS}") && flag.load(Ordering::SeqCst) {
                fault(&mut reply);
            }
            reply
        });
        Self { server, cache: TempDir::new().unwrap(), faulty }
    }

    fn mend(&self) {
        self.faulty.store(false, Ordering::SeqCst);
    }

    fn hub(&self) -> Hub {
        Hub { endpoint: self.server.url.clone(), ..Hub::new(self.cache.path()) }
    }

    fn offline(&self) -> Hub {
        Hub { offline: true, ..self.hub() }
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.cache.path().join("models--acme--tiny").join(inside)
    }

    fn snapshot(&self, file: &str) -> PathBuf {
        self.path("snapshots").join(COMMIT).join(file)
    }

    fn weight_downloads(&self) -> Vec<Request> {
        self.server.requests("GET", &format!("/storage/{WEIGHTS}"))
    }

    fn vector(&self) -> Vec<f32> {
        fetch(MODEL, self.hub()).unwrap().embed("text", Role::Query).unwrap()
    }
}

/// Answers as the real hub does: large files by a redirect to storage, small ones within itself.
fn answer(request: &Request) -> Reply {
    let file = request.path.rsplit('/').next().unwrap();
    if !TINY_FILES.contains(&file) || request.path.contains("1_Pooling") {
        return Reply::new(404, "");
    }
    let bytes = fs::read(tiny_file("bert", file)).unwrap();
    let hash = hex::encode(Sha256::digest(&bytes));
    match request.path.split('/').nth(1).unwrap() {
        "storage" => match request.headers.get("range") {
            Some(range) => Reply::new(
                206,
                &bytes[range["bytes=".len()..range.len() - 1].parse::<usize>().unwrap()..],
            ),
            None => Reply::new(200, bytes),
        },
        "small" => Reply::new(200, bytes)
            .with("ETag", format!("\"{}\"", &hash[..40]))
            .with("X-Repo-Commit", COMMIT),
        _ if file == WEIGHTS => Reply::new(302, "")
            .with("Location", format!("http://{}/storage/{file}", request.headers["host"]))
            .with("X-Linked-Etag", format!("\"{hash}\""))
            .with("X-Linked-Size", bytes.len().to_string())
            .with("X-Repo-Commit", COMMIT),
        _ => Reply::new(307, "").with("Location", format!("/small/{file}")),
    }
}

fn eventually(condition: impl Fn() -> bool) {
    assert!((0..6000).any(|_| {
        std::thread::sleep(PAUSE);
        condition()
    }));
}

#[test]
fn a_download_fills_the_standard_cache_and_is_not_repeated() {
    let mock = Mock::sound();
    let first = mock.vector();
    let weights = fs::read(tiny_file("bert", WEIGHTS)).unwrap();
    assert_eq!(fs::read_to_string(mock.path("refs/main")).unwrap(), COMMIT);
    assert_eq!(fs::read(mock.snapshot(WEIGHTS)).unwrap(), weights);
    assert!(mock.path("blobs").join(hex::encode(Sha256::digest(&weights))).is_file());

    let asked = mock.server.requests("HEAD", "").len();
    assert_eq!(mock.vector(), first);
    assert_eq!(mock.server.requests("HEAD", "").len(), asked);
    fs::remove_dir_all(mock.path(".no_exist")).unwrap();
    assert!(fetch(MODEL, mock.offline()).is_ok());
}

#[test]
fn many_starting_together_download_once() {
    let mock = Mock::sound();
    let vectors: Vec<_> = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| mock.vector())).map(|thread| thread.join().unwrap()).into()
    });
    assert!(vectors.iter().all(|vector| *vector == vectors[0]));
    assert_eq!(mock.weight_downloads().len(), 1);
}

#[test]
fn a_killed_download_is_resumed_by_the_next_process() {
    // This test is also the process that it kills.
    if std::env::var_os("MOORLINE_TEST_DOWNLOADER").is_some() {
        fetch(MODEL, crate::real_hub()).unwrap();
        return;
    }
    let mock = Mock::with_fault(|reply| reply.ending = Ending::Stalls);
    let mut child = Command::new(std::env::current_exe().unwrap())
        .arg("a_killed_download_is_resumed")
        .env("MOORLINE_TEST_DOWNLOADER", "1")
        .env("HF_ENDPOINT", &mock.server.url)
        .env("HF_HUB_CACHE", mock.cache.path())
        .env_remove("HF_HUB_OFFLINE")
        .env_remove("HF_TOKEN")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let weights = fs::read(tiny_file("bert", WEIGHTS)).unwrap();
    let partial = mock.path("blobs").join(hex::encode(Sha256::digest(&weights)) + ".incomplete");
    let half = weights.len() as u64 / 2;
    eventually(|| fs::metadata(&partial).is_ok_and(|file| file.len() == half));

    // One that waits for the lock shows the other's progress, and takes over when it dies.
    mock.mend();
    let embedder = Embedder::new(Config::new(mock.hub()).with_model(MODEL));
    let fetched = embedder.fetch(|progress| {
        if (progress.done, progress.total) == (half, weights.len() as u64) {
            child.kill().unwrap();
        }
    });
    child.wait().unwrap();
    fetched.unwrap();
    assert_eq!(mock.weight_downloads()[1].headers["range"], format!("bytes={half}-"));
    assert_eq!(fs::read(mock.snapshot(WEIGHTS)).unwrap(), weights);
}

#[test]
fn a_faulty_download_is_never_used_and_a_later_one_succeeds() {
    let faults: [(Fault, &str); 5] = [
        (|reply| reply.body[100] ^= 1, "SHA-256"),
        (|reply| reply.body.extend([0; 9]), "bytes instead of"),
        (|reply| reply.status = 503, "503"),
        (|reply| reply.ending = Ending::BreaksOff, "cannot download"),
        (|reply| reply.ending = Ending::Stalls, "timeout"),
    ];
    std::thread::scope(|scope| {
        for (fault, reason) in faults {
            scope.spawn(move || {
                let mock = Mock::with_fault(fault);
                assert_fails(
                    fetch(MODEL, Hub { timeout: Duration::from_secs(1), ..mock.hub() }),
                    reason,
                );
                assert!(!mock.snapshot(WEIGHTS).exists());
                mock.mend();
                assert_eq!(mock.vector().len(), 16);
            });
        }
    });
}

#[test]
fn nobody_waits_for_a_download_unless_they_ask_to() {
    let mock = Mock::with_fault(|reply| reply.ending = Ending::Stalls);
    let embedder = Embedder::new(Config::new(mock.hub()).with_model(MODEL));
    assert_eq!(embedder.model_id(), MODEL);
    assert!(mock.server.requests("HEAD", "").is_empty());
    assert!(matches!(embedder.model(Duration::MAX), Err(NotReady::Downloading(_))));
    assert!(!embedder.is_ready());
}

#[test]
fn a_failure_is_retried_later() {
    let mock = Mock::with_fault(|reply| reply.status = 500);
    let embedder = Embedder::new(Config::new(mock.hub()).with_model(MODEL));
    assert_fails(embedder.fetch(|_| {}), "500");
    mock.mend();
    eventually(|| embedder.model(PAUSE).is_ok());
}

#[test]
fn damaged_files_heal() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| *bytes.iter_mut().nth_back(70).unwrap() ^= 0x80,
    ];
    let mock = Mock::sound();
    let sound = mock.vector();
    for damage in damages {
        for file in TINY_FILES {
            let mut bytes = fs::read(mock.snapshot(file)).unwrap();
            damage(&mut bytes);
            fs::write(mock.snapshot(file), bytes).unwrap();
            assert_eq!(mock.vector(), sound, "{file}");
        }
    }
}

#[test]
fn offline_says_what_is_missing_or_damaged() {
    let mock = Mock::sound();
    let embedder = Embedder::new(Config::new(mock.offline()));
    assert_fails(embedder.model(Duration::MAX), "HF_HUB_OFFLINE forbids");
    assert!(mock.server.requests("HEAD", "").is_empty());
    mock.vector();
    fs::write(mock.snapshot("tokenizer.json"), "{").unwrap();
    assert_fails(fetch(MODEL, mock.offline()), "tokenizer.json is damaged");
}

#[test]
fn a_mirror_cannot_substitute_a_pinned_model() {
    assert_fails(fetch(MINILM, Mock::sound().hub()), "SHA-256");
}

#[test]
fn the_token_is_sent_and_never_shown() {
    let server = Server::start(|_| Reply::new(401, ""));
    let cache = TempDir::new().unwrap();
    let hub = Hub {
        endpoint: server.url.clone(),
        token: Some("hf_secret".to_owned()),
        ..Hub::new(cache.path())
    };
    assert!(!format!("{hub:?}").contains("hf_secret"));
    assert_fails(fetch(MODEL, hub), "needs HF_TOKEN");
    assert_eq!(server.requests("HEAD", "")[0].headers["authorization"], "Bearer hf_secret");
}

#[test]
fn the_token_of_a_login_is_read_unless_the_variable_has_one() {
    let home = TempDir::new().unwrap();
    fs::write(home.path().join("token"), "hf_stored\r\n").unwrap();
    let token = |variable: Option<&str>| {
        let lookup = |name: &str| match name {
            "HF_HOME" => Some(home.path().display().to_string()),
            "HF_TOKEN" => variable.map(str::to_owned),
            _ => None,
        };
        Hub::from_variables(lookup).token.unwrap()
    };
    assert_eq!([token(None), token(Some("hf_given"))], ["hf_stored", "hf_given"]);
}

#[test]
fn too_many_requests_are_waited_out_unless_the_wait_is_too_long() {
    for (seconds, succeeds) in [("0", true), ("3600", false)] {
        let refuses = AtomicBool::new(true);
        let server = Server::start(move |request| {
            if request.path.contains("/resolve/") && refuses.fetch_not(Ordering::SeqCst) {
                Reply::new(429, "").with("Retry-After", seconds)
            } else {
                answer(request)
            }
        });
        let cache = TempDir::new().unwrap();
        let fetched = fetch(MODEL, Hub { endpoint: server.url.clone(), ..Hub::new(cache.path()) });
        assert_eq!(fetched.is_ok(), succeeds, "{:?}", fetched.err());
    }
}

#[test]
fn a_name_cannot_leave_the_cache() {
    let mock = Mock::sound();
    for name in ["", "a/b/c", "../nowhere", "a/b@../c", "a b/c", "a/b?x", "a/b@"] {
        assert_fails(fetch(name, mock.hub()), "neither a folder nor a hub name");
    }
}

#[test]
fn the_standard_variables_are_honoured() {
    let hub = |variables: &[(&str, &str)]| {
        let home = [("HOME", "/h")];
        Hub::from_variables(|name| {
            variables
                .iter()
                .chain(&home)
                .find(|(key, _)| *key == name)
                .map(|(_, value)| (*value).to_owned())
        })
    };
    assert_eq!(hub(&[("HF_HOME", "")]).cache_dir, PathBuf::from("/h/.cache/huggingface/hub"));
    assert_eq!(hub(&[("XDG_CACHE_HOME", "/x")]).cache_dir, PathBuf::from("/x/huggingface/hub"));
    assert_eq!(hub(&[("HF_HOME", "~/hf")]).cache_dir, PathBuf::from("/h/hf/hub"));
    assert_eq!(hub(&[("HF_HOME", "/hf"), ("HF_HUB_CACHE", "/c")]).cache_dir, PathBuf::from("/c"));
    assert!(hub(&[("HF_HUB_OFFLINE", "True")]).offline && !hub(&[("HF_HUB_OFFLINE", "0")]).offline);
}
