//! The functions that a language or a framework calls without their name standing anywhere.

use moorline_resolve::is_resolved;
use moorline_syntax::{ClaimScope, Language, SymbolKind};
use moorline_tree::{Result, file_name};

use crate::id::{Mention, Strength};
use crate::{Claim, ClaimId, Reader, Reason};

/// Decorators and attributes that hand a function to nobody.
const INERT_MARKS: &str = "staticmethod classmethod property cached_property abstractmethod overload \
    setter deleter final cache lru_cache wraps contextmanager asynccontextmanager deprecated \
    Deprecated SuppressWarnings SafeVarargs Nullable NonNull Nonnull NotNull \
    inline must_use allow expect cfg cfg_attr doc cold track_caller";

/// Files, and folders of files, whose exports a web framework finds by their place.
const ROUTE_FILES: [&str; 6] = ["+", "hooks.", "layout.", "middleware.", "page.", "route."];
const ROUTE_FOLDERS: [&str; 2] = ["pages", "routes"];

/// What a tool finds in a Python file by its name: in any file, and by its place.
const HOOK_NAMES: &str = "setup teardown setup_module teardown_module setup_function \
    teardown_function setUpModule tearDownModule load_tests handler lambda_handler create_app make_app";
const HOOK_FILES: [&str; 6] = [
    "conf.py",
    "fabfile.py",
    "gunicorn.conf.py",
    "gunicorn_config.py",
    "hooks.py",
    "environment.py",
];
const HOOK_FOLDERS: [&str; 3] = ["alembic", "migrations", "versions"];
/// The same for what a script exports.
const EXPORTED_HOOKS: [&str; 5] = ["activate", "deactivate", "handler", "register", "config"];

/// The methods of the interfaces that Go's standard library calls through.
const GO_METHODS: &str = "As Close Error Flush Format GoString Header Hijack Is Len Less Open Pop Push \
    Read ReadAt ReadFrom Readdir RoundTrip Scan Seek ServeHTTP Stat String Swap Unwrap Value Write \
    WriteHeader WriteString WriteTo";

/// How the head of a script's function starts, unless it is a member of an object.
const DECLARING: [&str; 6] = ["export ", "function", "async function", "const ", "let ", "var "];

/// What shows in a class's head that it has a supertype.
const SUPERTYPE_MARKS: [&str; 4] = [":", " < ", " extends ", " implements "];

impl Reader<'_> {
    /// Why a function may run where nothing names it. That a test does is no news, and for a
    /// function that has callers only a special name or a library's interface is.
    pub(super) fn implicit_caller(
        &self,
        claim: &Claim,
        overridden: &[ClaimId],
        is_unused: bool,
    ) -> Result<Option<String>> {
        let record = self.catalog()?.entry(&claim.path).and_then(|entry| entry.summary.record);
        let is_function = claim.scope == ClaimScope::Function && !claim.is_test;
        let Some((language, _)) = record.filter(|_| is_function) else { return Ok(None) };
        if is_special(claim, language) {
            return Ok(Some("the language calls what is named so".to_owned()));
        }
        let is_protocol = match language {
            Language::Go => is_standard_method(claim),
            Language::Rust => self.has_outside_base(claim, overridden)?,
            _ => false,
        };
        if is_protocol {
            return Ok(Some("libraries call it through an interface of theirs".to_owned()));
        }
        if !is_unused {
            return Ok(None);
        }
        let parent = claim.parent.map(|id| self.claim(id)).transpose()?.flatten();
        let class = parent.filter(|it| it.scope == ClaimScope::Class);
        let is_script = language.family() == "typescript";
        let is_declared = DECLARING.iter().any(|word| claim.signature.starts_with(word));
        let is_nested = claim.qualname.contains('.') || !is_declared;
        let why = if is_entry_point(claim, is_script) || is_python_hook(claim, language) {
            "it may be an entry point"
        } else if property_of(claim).is_some() && claim.signature.contains("public ") {
            "serialisers and templates use it as a property"
        } else if is_script && is_nested && class.is_none() {
            "it is a value, or part of one, that may be handed on"
        } else if self.has_outside_base(claim, overridden)?
            || may_override(claim, class.as_ref(), language)
        {
            "it may override or implement a method from outside the project"
        } else {
            let text = self.indexed_text(&claim.path)?.unwrap_or_default();
            let for_c = format!("//export {}", claim.name);
            let mark = claim.marks_in(&text).find(|mark| !is_inert(mark));
            let mark = mark.or_else(|| text.lines().find(|line| *line == for_c));
            return Ok(
                mark.map(|mark| format!("it is marked `{}`", mark.trim_start_matches(['#', '['])))
            );
        };
        Ok(Some(why.to_owned()))
    }

    fn has_outside_base(&self, claim: &Claim, overridden: &[ClaimId]) -> Result<bool> {
        for id in overridden.iter().chain([&claim.id]) {
            let leads = self.stored_leads(id.file, &[Mention::lead_to(*id, Strength::Faint)])?;
            if leads.iter().any(|lead| lead.reason == Reason::OutsideBase) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `__eq__`, `__get`, `[Symbol.iterator]`, `==`, `~Cart`, `operator+`.
fn is_special(claim: &Claim, language: Language) -> bool {
    let name = claim.name.as_str();
    let is_sign = |c: char| !c.is_alphanumeric() && !"_$#".contains(c);
    let is_underscored = name.starts_with("__") && (name.ends_with("__") || !is_resolved(language));
    let is_operator = name.strip_prefix("operator").unwrap_or(name).starts_with(is_sign);
    (is_underscored || is_operator) && claim.kind != Some(SymbolKind::Constructor)
}

fn is_standard_method(claim: &Claim) -> bool {
    let name = claim.name.as_str();
    let is_standard = GO_METHODS.split_whitespace().any(|it| it == name)
        || ["Marshal", "Unmarshal"].iter().any(|it| name.starts_with(it));
    is_standard && claim.qualname.contains('.')
}

fn is_entry_point(claim: &Claim, is_script: bool) -> bool {
    let is_route = ROUTE_FILES.iter().any(|start| file_name(&claim.path).starts_with(start))
        || claim.path.split('/').any(|folder| ROUTE_FOLDERS.contains(&folder));
    let start = if is_route || EXPORTED_HOOKS.contains(&&*claim.name) {
        "export "
    } else {
        "export default "
    };
    matches!(&*claim.name, "main" | "Main" | "init" | "default")
        || is_script && claim.signature.starts_with(start)
}

fn is_python_hook(claim: &Claim, language: Language) -> bool {
    let is_found = HOOK_NAMES.split_whitespace().any(|it| it == claim.name)
        || claim.name.starts_with("pytest_")
        || HOOK_FILES.contains(&file_name(&claim.path))
        || claim.path.split('/').any(|folder| HOOK_FOLDERS.contains(&folder));
    language == Language::Python && is_found && claim.qualname == claim.name
}

/// `netPrice` for Java's `getNetPrice`: its name in Kotlin, Groovy and templates.
pub(super) fn property_of(claim: &Claim) -> Option<String> {
    let is_method = claim.scope == ClaimScope::Function
        && Language::of_path(&claim.path) == Some(Language::Java);
    let mut rest = ["get", "set", "is"].iter().find_map(|it| claim.name.strip_prefix(it))?.chars();
    let first = rest.next().filter(|it| is_method && it.is_uppercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}

/// Whether it may, in a language where the graph cannot tell: Go does not say which interfaces a
/// type has, and the supertypes of an outlined class are not followed.
fn may_override(claim: &Claim, class: Option<&Claim>, language: Language) -> bool {
    if language == Language::Go {
        return claim.qualname.contains('.') && claim.name.starts_with(char::is_uppercase);
    }
    let has_supertype = |it: &Claim| SUPERTYPE_MARKS.iter().any(|mark| it.signature.contains(mark));
    !is_resolved(language)
        && (claim.signature.contains("override") || class.is_some_and(has_supertype))
}

fn is_inert(mark: &str) -> bool {
    let last = mark.rsplit(['.', '@', '[']).next().unwrap_or(mark);
    INERT_MARKS.split(' ').any(|inert| inert == last)
}
