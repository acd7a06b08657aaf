//! Which files exist to hold credentials.

use crate::text::is_in;

const NAMES: &str = ".boto .dev.vars .dockercfg .dockerconfigjson .envrc .flaskenv .htdigest \
    .my.cnf .netrc .npmrc .pgpass .pypirc .s3cfg .terraformrc _netrc auth.json id_dsa id_ecdsa \
    id_ecdsa_sk id_ed25519 id_ed25519_sk id_rsa key.properties local.properties \
    local.settings.json pgpass.conf rclone.conf shadow signing.properties";
/// They count anywhere after the first dot, as in `.env.local` or `prod.tfvars.json`.
const EXTENSIONS: &str = "age asc env gpg jks kdbx key keystore keytab ovpn p12 p8 pem pfx \
    pkrvars ppk tfbackend tfstate tfvars";
/// These mark a pattern for a secret file, which is committed to be read.
const PATTERNS: &str = "dist example sample template";
const FOLDERS: &str = ".aws .gnupg .kube .secrets .ssh credentials secrets";
const WORDS: &str = "apikey apikeys credential credentials creds htpasswd keystore kubeconfig \
    passwd password passwords secret secrets";
/// These also name much code, so they count only for data.
const WORDS_FOR_DATA: &str = "keys token vault";
/// Data, settings and the scripts that set variables.
const DATA: &str = "bak bash bat cfg cmd cnf conf config csv fish hcl ini json jsonc local plist \
    properties ps1 sh tf toml tsv txt xcconfig xml yaml yml zsh";
const MANIFESTS: &str = "cargo.toml chart.yaml composer.json dockerfile gemfile justfile makefile \
    package.json pom.xml pyproject.toml requirements.txt tsconfig.json";

/// What a path says of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    /// Its text may be kept, with credentials masked.
    Public,
    /// Its text is never kept, whether or not its language is parsed.
    Secret,
    /// Source named for secrets, which may hold them or only handle them.
    SecretUnlessLogic,
}

/// What the path of a file, with `/` between its parts, says of it.
pub fn secrecy(path: &str) -> Secrecy {
    let path = path.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let endings = || name.split('.').skip(1);
    let words = || name.split(|letter: char| !letter.is_ascii_alphabetic());
    let is_workflow = path.starts_with(".github/workflows/");
    if is_workflow || is_in(MANIFESTS, name) || endings().any(|it| is_in(PATTERNS, it)) {
        return Secrecy::Public;
    }
    let is_named_so = words().any(|word| is_in(WORDS, word));
    let ending = name.trim_start_matches('.').rsplit_once('.').map(|(_, ending)| ending);
    let is_data = name.starts_with(".env.")
        || ending.is_none_or(|it| is_in(DATA, it) || is_in(EXTENSIONS, it));
    if !is_data && !is_in(NAMES, name) {
        return if is_named_so { Secrecy::SecretUnlessLogic } else { Secrecy::Public };
    }
    let is_secret = is_named_so
        || is_in(NAMES, name)
        || endings().any(|it| is_in(EXTENSIONS, it))
        || words().any(|word| is_in(WORDS_FOR_DATA, word))
        || path.split('/').rev().skip(1).any(|folder| is_in(FOLDERS, folder))
        || path.ends_with(".docker/config.json")
        || (ending == Some("json") && name.replace(['-', '_'], "").contains("serviceaccount"));
    if is_secret { Secrecy::Secret } else { Secrecy::Public }
}
