//! Telling comments from code, by the markers of each family of languages.

/// How a file's language writes comments.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Comments {
    line: &'static [&'static str],
    blocks: &'static [(&'static str, &'static str)],
}

const SLASHES: (&str, &str) = ("/*", "*/");
const DOCSTRINGS: [(&str, &str); 2] = [("\"\"\"", "\"\"\""), ("'''", "'''")];
/// Comments that a compiler or the system obeys.
const DIRECTIVES: [&str; 5] = ["#!", "#[", "//go:", "// +build", "/// <reference"];

impl Comments {
    pub(crate) fn of_path(path: &str) -> Self {
        let file = path.rsplit('/').next().unwrap_or(path);
        let (line, blocks): (&[&str], &[(&str, &str)]) = match file
            .rsplit('.')
            .next()
            .unwrap_or(file)
        {
            "py" | "pyi" | "pyw" | "ipynb" => (&["#"], &DOCSTRINGS),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "java" | "kt" | "kts"
            | "go" | "rs" | "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "hh" | "cs" | "swift"
            | "scala" | "sbt" | "dart" | "gradle" | "groovy" | "proto" | "json" | "jsonc"
            | "mod" | "vue" | "svelte" | "astro" | "css" | "scss" | "zig" => (&["//"], &[SLASHES]),
            "php" | "tf" | "hcl" => (&["//", "#"], &[SLASHES]),
            "sql" | "lua" | "hs" => (&["--"], &[SLASHES]),
            "xml" | "html" | "csproj" | "props" => (&[], &[("<!--", "-->")]),
            "md" | "mdx" | "rst" | "adoc" => (&[], &[]),
            "ex" | "exs" => (&["#"], &[("@doc \"\"\"", "\"\"\""), ("@moduledoc \"\"\"", "\"\"\"")]),
            _ => (&["#"], &[]),
        };
        Self { line, blocks }
    }

    /// Each line's code and its comment.
    pub(crate) fn split(self, text: &str) -> impl Iterator<Item = (String, String)> {
        // What ends the block that is open, and whether it is a comment or a long string.
        let mut open: Option<(&str, bool)> = None;
        text.lines().map(move |mut rest| {
            let (mut code, mut comment) = (String::new(), String::new());
            while let Some(letter) = rest.chars().next() {
                let mut length = letter.len_utf8();
                let mut is_comment = false;
                if let Some((end, in_comment)) = open {
                    length = rest.find(end).map_or(rest.len(), |at| at + end.len());
                    open = open.filter(|_| !rest.contains(end));
                    is_comment = in_comment;
                } else if let Some(&(start, end)) =
                    self.blocks.iter().find(|it| rest.starts_with(it.0))
                {
                    // A long string is documentation only where it stands alone.
                    is_comment = start != end || matches!(code.trim(), "" | "r");
                    (length, open) = (start.len(), Some((end, is_comment)));
                } else if self.opens_comment(&code, rest) {
                    (length, is_comment) = (rest.len(), true);
                } else if matches!(letter, '"' | '\'' | '`') {
                    length = string_length(rest, letter).unwrap_or(1);
                }
                if is_comment { &mut comment } else { &mut code }.push_str(&rest[..length]);
                rest = &rest[length..];
            }
            (code, comment)
        })
    }

    fn opens_comment(self, code: &str, rest: &str) -> bool {
        self.line.iter().any(|it| rest.starts_with(it))
            && (code.is_empty() || code.ends_with([' ', '\t', ';', ',']))
            && !DIRECTIVES.iter().any(|it| rest.starts_with(it))
    }
}

/// The length of the string that `text` starts with, if it ends on its line.
pub(crate) fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.char_indices().skip(1).find(|(_, letter)| {
        let ends = *letter == quote && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        ends
    });
    end.map(|it| it.0 + 1)
}
