use moorline_formats::document::{Limits, Refusal, Worker, read_document, serve};
use pdf_extract::{Dictionary, Stream};

use crate::pdf::{Builder, manual};

fn shell(script: &str, limits: Limits) -> Worker {
    let this_program = std::env::current_exe().unwrap();
    Worker { limits, ..Worker::new("sh", &["-c", script, this_program.to_str().unwrap()]) }
}

/// Runs the first test below as the worker. The harness writes to standard output, so the worker
/// replies on standard error and the shell swaps the two.
fn worker(limits: Limits) -> Worker {
    shell(r#"MOORLINE_TEST_WORKER=1 exec "$0" a_worker_gives_what 2>&1 >/dev/null"#, limits)
}

/// A file of a kilobyte or so whose page unpacks to 64 MB.
fn inflating_pdf() -> Vec<u8> {
    let mut stream = Stream::new(Dictionary::new(), vec![b' '; 1 << 18]);
    stream.compress().unwrap();
    Builder::repeating(stream, 256).bytes()
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sh")]
fn a_worker_gives_what_this_process_would() {
    if std::env::var_os("MOORLINE_TEST_WORKER").is_some() {
        return serve(std::io::stdin().lock(), std::io::stderr()).unwrap();
    }
    let long = "<p>word ".repeat(20_000);
    for (name, bytes) in
        [("a.pdf", &manual()[..]), ("a.pdf", b"no"), ("a.docx", b""), ("a.html", long.as_bytes())]
    {
        assert_eq!(
            worker(Limits::default()).read(name, bytes, &|| false),
            read_document(name, bytes)
        );
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sh")]
fn a_file_that_costs_too_much_is_refused_with_the_limit() {
    let read = |limits| worker(limits).read("a.pdf", &inflating_pdf(), &|| false);
    assert_eq!(
        read(Limits { megabytes: 40, ..Limits::default() }),
        Err(Refusal::TooMuchMemory { megabytes: 40 })
    );
    assert_eq!(
        read(Limits { seconds: 0, ..Limits::default() }),
        Err(Refusal::TooSlow { seconds: 0 })
    );
    assert_eq!(
        worker(Limits::default()).read("a.pdf", &inflating_pdf(), &|| true),
        Err(Refusal::Cancelled)
    );
}

#[test]
fn a_missing_worker_is_not_blamed_on_the_file() {
    let worker = Worker::new("no-such-program", &[]);
    assert!(matches!(worker.read("a.pdf", &manual(), &|| false), Err(Refusal::NoWorker(_))));
    assert!(worker.read("a.txt", b"small text needs none", &|| false).is_ok());
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sh")]
fn a_worker_that_dies_or_hangs_takes_nothing_with_it() {
    let read = |script, seconds| {
        shell(script, Limits { seconds, ..Limits::default() }).read(
            "a.pdf",
            &vec![0; 1 << 20],
            &|| false,
        )
    };
    assert!(read("kill -KILL $$", 60).unwrap_err().to_string().contains("crashed the reader"));
    assert_eq!(read("exec sleep 600", 0), Err(Refusal::TooSlow { seconds: 0 }));
}
