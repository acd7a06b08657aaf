//! The table of languages, and which of them a path is in.

use serde::{Deserialize, Serialize};

use crate::languages::{Frontend, go, java, python, rust, typescript};
#[cfg(feature = "outlines")]
use crate::outline::languages as outlined;

/// Makes [`Language`] and its table from one list. Indexes store a variant's position.
macro_rules! languages {
    ($($(#[$only:meta])? $variant:ident => $row:expr,)*) => {
        /// A language or configuration format that can be read.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[allow(missing_docs, reason = "the names say it")]
        pub enum Language {
            $($(#[$only])? $variant,)*
        }

        static TABLE: &[(Language, Row)] = &[$($(#[$only])? (Language::$variant, $row),)*];
    };
}

languages! {
    Python => code("python", &["py", "pyi", "pyw", "ipynb"], &python::FRONTEND),
    JavaScript => code("javascript", &["js", "jsx", "mjs", "cjs"], &typescript::JAVASCRIPT).family("typescript"),
    TypeScript => code("typescript", &["ts", "mts", "cts", "vue", "svelte", "astro"], &typescript::TYPESCRIPT),
    Tsx => code("typescript", &["tsx"], &typescript::TSX),
    Java => code("java", &["java"], &java::FRONTEND).packaged(),
    Go => code("go", &["go"], &go::FRONTEND).packaged(),
    Rust => code("rust", &["rs"], &rust::FRONTEND),
    // The outlined languages stand together, from this one to HCL.
    #[cfg(feature = "outlines")]
    C => code("c", &["c"], &outlined::c::C),
    #[cfg(feature = "outlines")]
    CHeader => code("c", &["h"], &outlined::c::CPP),
    #[cfg(feature = "outlines")]
    Cpp => code("c++", &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp", "ino", "cu", "cuh"], &outlined::c::CPP).family("c"),
    #[cfg(feature = "outlines")]
    CSharp => code("c#", &["cs", "csx"], &outlined::csharp::FRONTEND),
    #[cfg(feature = "outlines")]
    Kotlin => code("kotlin", &["kt", "kts"], &outlined::kotlin::FRONTEND).packaged(),
    #[cfg(feature = "outlines")]
    Swift => code("swift", &["swift"], &outlined::swift::FRONTEND).packaged(),
    #[cfg(feature = "outlines")]
    Ruby => code("ruby", &["rb", "rake", "ru"], &outlined::ruby::FRONTEND).files(&["Rakefile"]),
    #[cfg(feature = "outlines")]
    Php => code("php", &["php", "phtml"], &outlined::php::FRONTEND),
    #[cfg(feature = "outlines")]
    Scala => code("scala", &["scala", "sc", "sbt"], &outlined::scala::FRONTEND).packaged(),
    #[cfg(feature = "outlines")]
    Dart => code("dart", &["dart"], &outlined::dart::FRONTEND),
    #[cfg(feature = "outlines")]
    Elixir => code("elixir", &["ex", "exs"], &outlined::elixir::FRONTEND),
    #[cfg(feature = "outlines")]
    Lua => code("lua", &["lua"], &outlined::lua::FRONTEND),
    #[cfg(feature = "outlines")]
    Shell => code("shell", &["sh", "bash", "ksh", "zsh"], &outlined::shell::FRONTEND),
    #[cfg(feature = "outlines")]
    Sql => code("sql", &["sql", "psql", "pgsql", "ddl"], &outlined::sql::FRONTEND),
    #[cfg(feature = "outlines")]
    Hcl => code("hcl", &["tf", "tofu", "hcl"], &outlined::hcl::FRONTEND),
    Json => config("json", &["json", "jsonc"]),
    Toml => config("toml", &["toml"]),
    Yaml => config("yaml", &["yaml", "yml"]),
    Properties => config("properties", &["properties"]),
    Env => config("env", &["env"]).files(&[".env.*"]),
    Ini => config("ini", &["ini", "cfg", "cnf", "editorconfig", "flake8", "pylintrc", "coveragerc"]).files(&["pylintrc"]),
    Requirements => config("requirements", &[]).files(&["requirements*.txt", "requirements*.in", "*requirements.txt", "*requirements.in", "constraints*.txt"]),
    GoMod => config("go.mod", &[]).files(&["go.mod", "go.work"]),
    Gemfile => config("gemfile", &["gemspec", "gemfile"]).files(&["Gemfile"]),
    Gradle => config("gradle", &["gradle"]).files(&["*.gradle.kts"]),
    Pom => config("maven", &[]).files(&["pom.xml"]),
    MsBuild => config("msbuild", &["csproj", "fsproj", "vbproj", "targets"]).files(&["Directory.*.props"]),
    Make => config("make", &["mk"]).files(&["Makefile", "makefile", "GNUmakefile", "Makefile.*"]),
    Just => config("just", &["just", "justfile"]).files(&["justfile", "Justfile", "JUSTFILE"]),
    Dockerfile => config("dockerfile", &["dockerfile"]).files(&["Dockerfile", "dockerfile", "Dockerfile.*", "Dockerfile-*", "Containerfile"]),
}

/// All that is known of a language without reading a file.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    /// In lower case, without the dot.
    endings: &'static [&'static str],
    /// Names of files that no ending claims. A `*` stands for any text.
    files: &'static [&'static str],
    family: &'static str,
    is_packaged: bool,
    /// Configuration has none.
    frontend: Option<&'static Frontend>,
}

const fn config(name: &'static str, endings: &'static [&'static str]) -> Row {
    Row { name, endings, files: &[], family: name, is_packaged: false, frontend: None }
}

const fn code(
    name: &'static str,
    endings: &'static [&'static str],
    frontend: &'static Frontend,
) -> Row {
    Row { frontend: Some(frontend), ..config(name, endings) }
}

impl Row {
    const fn files(self, files: &'static [&'static str]) -> Self {
        Self { files, ..self }
    }

    const fn family(self, family: &'static str) -> Self {
        Self { family, ..self }
    }

    const fn packaged(self) -> Self {
        Self { is_packaged: true, ..self }
    }

    fn has_file(&self, file: &str) -> bool {
        self.files.iter().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => file.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => *pattern == file,
        })
    }
}

/// Machine-written files with a configuration format's extension. Their keys are noise.
const LOCK_FILES: [&str; 6] = [
    ".terraform.lock.hcl",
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
        // Some manifests have the ending of the language that they are written in.
        if file.ends_with(".gradle.kts") {
            return Some(Self::Gradle);
        }
        let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
        if ending == "txt" && path.rsplit('/').nth(1) == Some("requirements") {
            return Some(Self::Requirements);
        }
        let has_ending = |row: &Row| row.endings.iter().any(|it| it.eq_ignore_ascii_case(ending));
        let by_ending = TABLE.iter().find(|(_, row)| has_ending(row));
        by_ending.or_else(|| TABLE.iter().find(|(_, row)| row.has_file(file))).map(|it| it.0)
    }

    /// The same, but a file without an ending is in the language that its shebang names.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let has_ending = || path.rsplit('/').next().is_some_and(|file| file.contains('.'));
        Self::of_path(path).or_else(|| {
            let command = text.strip_prefix("#!").filter(|_| !has_ending())?.lines().next()?;
            command.split([' ', '\t', '/']).find_map(|word| {
                let ending = match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
                    "python" | "pypy" | "uv" => "py",
                    "node" | "nodejs" | "zx" => "js",
                    "deno" | "bun" | "tsx" | "ts-node" => "ts",
                    "sh" | "bash" | "dash" | "ksh" | "zsh" => "sh",
                    "ruby" => "rb",
                    "elixir" => "exs",
                    "luajit" => "lua",
                    same @ ("java" | "lua" | "php" | "swift") => same,
                    _ => return None,
                };
                Self::of_path(&format!("script.{ending}"))
            })
        })
    }

    fn row(self) -> &'static Row {
        &TABLE[self as usize].1
    }

    /// Its name in reports. TSX counts as TypeScript.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The name that it shares with the languages that its code can move to, or be called from.
    pub fn family(self) -> &'static str {
        self.row().family
    }

    /// Whether a full name is made of a file's folder, and not of the file's own name too.
    pub fn is_packaged(self) -> bool {
        self.row().is_packaged
    }

    /// Whether it is read for its symbols alone, so that its calls are known only by name.
    pub fn is_outlined(self) -> bool {
        #[cfg(feature = "outlines")]
        return (Self::C..=Self::Hcl).contains(&self);
        #[cfg(not(feature = "outlines"))]
        false
    }

    /// Whether its files hold keys and values. Their text may be secret: never store or show it.
    pub fn is_config(self) -> bool {
        self.frontend().is_none()
    }

    pub(crate) fn frontend(self) -> Option<&'static Frontend> {
        self.row().frontend
    }
}

/// Whether the file at `path` holds tests or their support, by its name or folder.
pub fn is_test_path(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or_default();
    let (stem, ending) = file.rsplit_once('.').unwrap_or((file, ""));
    let suffixes = ["_test", "_tests", ".test", ".spec", ".e2e-spec", "Test", "Tests"];
    let specs = [
        "_spec.rb",
        "_spec.lua",
        "Spec.kt",
        "Spec.scala",
        "Spec.swift",
        "Suite.scala",
        "_unittest.cc",
    ];
    let is_of_tests = |folder: &str| {
        matches!(folder, "test" | "tests" | "Tests" | "__tests__")
            || (folder == "spec" && ending == "rb")
            || (folder.ends_with("Tests") && ending == "cs")
    };
    matches!(stem, "test" | "tests" | "conftest")
        || specs.iter().any(|suffix| file.ends_with(suffix))
        || stem.starts_with("test_")
        || suffixes.iter().any(|suffix| stem.ends_with(suffix))
        || parts.any(is_of_tests)
}
