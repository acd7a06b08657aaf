//! What sort of text is read.

use crate::text::is_in;

/// Decides what a word without quotes can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Notes, chat and documents, with whatever is pasted into them. It can be anything.
    Prose,
    /// Configuration and shell scripts. It is a value.
    Settings,
    /// A program. It is a name, except in strings and comments.
    Code,
}

const CODE: &str = "astro c cc cjs clj cpp cs cts cxx dart erl ex exs fs go gradle groovy h hcl hh \
    hpp hs java jl js jsx kt kts lua m mjs ml mm mts nim php pl pm proto py pyi pyw r rake rb rs \
    sbt sc scala sql svelte swift tf ts tsx vb vue zig";
const SETTINGS: &str = "bash bat cfg cmd cnf conf config containerfile csproj dockerfile env fish \
    ini json jsonc justfile makefile mk plist properties service sh toml xcconfig xml yaml yml zsh";

impl Syntax {
    /// That of the file at `path`.
    pub fn of_path(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let of_part = |part: &str| match part {
            _ if is_in(CODE, part) => Some(Self::Code),
            _ if is_in(SETTINGS, part) => Some(Self::Settings),
            _ if is_in("adoc md mdx rst txt", part) => Some(Self::Prose),
            _ => None,
        };
        name.rsplit('.').find_map(of_part).unwrap_or(Self::Prose)
    }
}
