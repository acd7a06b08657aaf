//! Lists of names that read as a line of text.

/// Names, separated by white space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Words(pub(crate) &'static str);

impl Words {
    pub(crate) fn has(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|word| word == name)
    }

    /// Whether `path` is one of them, or leads through one: `os.environ.get` through `os`.
    pub(crate) fn covers(self, path: &str) -> bool {
        let mut rests = self.0.split_ascii_whitespace().filter_map(|word| path.strip_prefix(word));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/', '(', ':']))
    }
}
