//! Prints what is read from each file named, as one line of JSON a file. With no arguments it is
//! its own worker.
#![allow(clippy::print_stdout)]

use std::io;

use moorline_formats::document::{Worker, serve};

fn main() -> io::Result<()> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    if names.is_empty() {
        return serve(io::stdin().lock(), io::stdout().lock());
    }
    let worker = Worker::new(std::env::current_exe()?, &[]);
    for name in names {
        let read = worker.read(&name, &std::fs::read(&name)?, &|| false);
        println!("{}", serde_json::to_string(&read.map_err(|refusal| refusal.to_string()))?);
    }
    Ok(())
}
