//! Which language a path is in.

use serde::{Deserialize, Serialize};

/// A language or configuration format that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Java,
    Go,
    Rust,
    Json,
    Toml,
    Yaml,
    Properties,
    Env,
}

/// Machine-written files with a configuration format's extension. Their keys are noise.
const LOCK_FILES: [&str; 5] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "pylock.toml",
];

impl Language {
    /// The language of the file at `path`, whose parts are separated by `/`.
    pub fn of_path(path: &str) -> Option<Self> {
        let file = path.rsplit('/').next()?;
        if LOCK_FILES.contains(&file) {
            return None;
        }
        Some(match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "java" => Self::Java,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "json" | "jsonc" => Self::Json,
            "toml" => Self::Toml,
            "yaml" | "yml" => Self::Yaml,
            "properties" => Self::Properties,
            "env" => Self::Env,
            _ if file.starts_with(".env.") => Self::Env,
            _ => return None,
        })
    }

    /// Its name in reports. TSX counts as TypeScript.
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::TypeScript | Self::Tsx => "typescript",
            Self::Java => "java",
            Self::Go => "go",
            Self::Rust => "rust",
            Self::Json => "json",
            Self::Toml => "toml",
            Self::Yaml => "yaml",
            Self::Properties => "properties",
            Self::Env => "env",
        }
    }

    /// Whether its files hold keys and values. Their text may be secret: never store or show it.
    pub fn is_config(self) -> bool {
        matches!(self, Self::Json | Self::Toml | Self::Yaml | Self::Properties | Self::Env)
    }
}

/// Whether the file at `path` holds tests or their support, by its name or folder.
pub fn is_test_path(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let suffixes = ["_test", "_tests", ".test", ".spec", ".e2e-spec", "Test", "Tests"];
    matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || suffixes.iter().any(|suffix| stem.ends_with(suffix))
        || parts.any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
}
