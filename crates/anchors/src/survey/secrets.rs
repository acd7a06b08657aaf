//! What a path says about its file's secrecy.

use moorline_syntax::Language;
use moorline_tree::file_name;

/// Whether a file is of a sort that credentials are kept in, so that its text is never stored.
pub(crate) fn may_hold_secrets(path: &str) -> bool {
    const EXTENSIONS: [&str; 19] = [
        "asc", "cfg", "cnf", "conf", "config", "crt", "gpg", "ini", "json", "key", "keystore",
        "ovpn", "pem", "plist", "ppk", "tfstate", "tfvars", "yaml", "yml",
    ];
    const WORDS: [&str; 6] = ["credential", "kubeconfig", "passw", "secret", "token", "vault"];
    let path = path.to_lowercase();
    if let Some(language) = Language::of_path(&path) {
        return language.is_config();
    }
    let name = file_name(&path);
    name.starts_with('.')
        || name.starts_with("id_")
        || name.split('.').skip(1).any(|it| it == "env" || EXTENSIONS.contains(&it))
        || WORDS.iter().any(|word| path.contains(word))
}
