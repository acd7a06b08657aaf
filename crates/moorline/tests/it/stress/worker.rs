//! One agent, whose servers are killed one after another.

use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::write::{Fate, Kind, Write};
use crate::support::{Client, Sandbox};

pub(super) struct Worker<'a> {
    sandbox: &'a Sandbox,
    shared_note: &'a str,
    number: u64,
    random: Rng,
    pub(super) ledger: Vec<Write>,
    /// The word in this worker's Markdown file and source file, and the words that were there before.
    pub(super) file_words: Vec<String>,
    pub(super) lives: usize,
    pub(super) slowest_answer: Duration,
}

impl<'a> Worker<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, shared_note: &'a str, number: u64, seed: u64) -> Self {
        let (random, ledger, file_words) = (Rng::with_seed(seed), Vec::new(), Vec::new());
        Self {
            sandbox,
            shared_note,
            number,
            random,
            ledger,
            file_words,
            lives: 0,
            slowest_answer: Duration::ZERO,
        }
    }

    /// Works until so many of its servers have died with a call unanswered.
    pub(super) fn until_killed(mut self, mut kills: u64) -> Self {
        while kills > 0 {
            kills -= u64::from(self.live() == Fate::CutOff);
            self.lives += 1;
        }
        self
    }

    fn live(&mut self) -> Fate {
        // Every fourth has the model, and so embeds what the others queue.
        let mut server = if self.number.is_multiple_of(4) {
            self.sandbox.serve()
        } else {
            self.sandbox.serve_by_keyword()
        };
        let mut usual = Duration::from_millis(100);
        for _ in 0..self.random.usize(0..7) {
            let started = Instant::now();
            self.make_call(|tool, arguments| {
                server.call(tool, arguments);
                Fate::Acknowledged
            });
            usual = started.elapsed();
            self.slowest_answer = self.slowest_answer.max(usual);
        }
        // At any moment of a call, however loaded the machine is.
        let delay = usual.mul_f64(1.2 * self.random.f64());
        self.make_call(|tool, arguments| kill_during(server, tool, &arguments, delay))
    }

    fn make_call(&mut self, call: impl FnOnce(&str, Value) -> Fate) -> Fate {
        let letters = std::iter::repeat_with(|| self.random.choice(b"bcfghjkmnpqrvwxz").unwrap());
        let word: String = letters.take(14).map(|letter| char::from(*letter)).collect();
        let kinds =
            [Kind::Note, Kind::Note, Kind::Note, Kind::Edit, Kind::Edit, Kind::Bulk, Kind::Turn];
        let Some(&kind) = kinds.get(self.random.usize(..kinds.len() + 2)) else {
            let (tool, arguments) = self.edit_files(word);
            return call(tool, arguments);
        };
        let (tool, arguments) = kind.request(&word, self.shared_note);
        let fate = call(tool, arguments);
        self.ledger.push(Write { kind, word, fate });
        fate
    }

    /// Gives a call that has to index the edit.
    fn edit_files(&mut self, word: String) -> (&'static str, Value) {
        self.sandbox.write(&format!("page{}.md", self.number), format!("# {word}\n\nA page.\n"));
        self.sandbox
            .write(&format!("code{}.py", self.number), format!("def {word}():\n    pass\n"));
        self.file_words.push(word);
        if self.random.bool() {
            ("tmf_warm", json!({}))
        } else {
            ("semantic_search", json!({ "query": "filler page" }))
        }
    }
}

fn kill_during(mut server: Client, tool: &str, arguments: &Value, delay: Duration) -> Fate {
    let id = server.send("tools/call", json!({ "name": tool, "arguments": arguments }));
    std::thread::sleep(delay);
    server.kill_before_reply(id).map_or(Fate::CutOff, |reply| {
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        Fate::Acknowledged
    })
}
