//! Passwords that are known by their place in a command, a call or a pair with a user's name.

use std::sync::LazyLock;

use crate::calls;
use crate::literals::{self, quoted};
use crate::names::{Label, Link, label};
use crate::text::{
    Starts, after, first_line, head, is_in, is_name_letter, is_number, last_line, pieces,
    skip_blanks, span, tail,
};
use crate::values::is_random;

/// Programs, and the flags that give them a password.
const FLAGS: [(&str, &str); 14] = [
    ("mysql mysqldump mysqladmin mariadb 7z", "-p"),
    ("sshpass mongo mongosh mongodump mongorestore cqlsh login", "-p"),
    ("sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool", "-P"),
    ("smbclient rpcclient smbget", "-U --user"),
    ("lftp", "-u"),
    ("openssl nuget", "-k"),
    ("ssh-keygen", "-N"),
    ("codecov doctl", "-t"),
    ("keyvault put-parameter", "--value"),
    ("xfreerdp", "/p:"),
    ("redis-cli valkey-cli", "-a"),
    ("ldapsearch ldapadd ldapmodify", "-w"),
    ("curl", "-u --user --proxy-user"),
    ("http https", "-a --auth"),
];
/// The last argument of these is a password.
const CALLS: &str = "auth authenticate basicauth basic_auth getconnection httpbasicauth \
    httpdigestauth login networkcredential passwordauthentication plainauth setbasicauth \
    usernamepasswordcredentials basicawscredentials mysqli mysqli_connect pdo create_superuser create_user ftp";
/// Qualified calls of the same sort, by what stands before the dot.
const OWNERS: &str = "awsbasiccredentials credentials keystore wifi";
/// These take a password straight after a user's name, whatever follows it.
const CONNECTS: &str = "connect mysql_real_connect mysqli mysqli_connect sequelize";
/// The first argument of a call that ends so is a password.
const TAKE_A_PASSWORD: &str = ".auth :auth argon2.hash bcrypt.hash bcrypt.hashSync bcrypt.hashpw";
const USERS: &str = "admin postgres root sa";
/// The second argument after these words of a command is a password.
const USER_COMMANDS: &str = "add_user change_password authenticate_user";

static PROGRAM_STARTS: LazyLock<Starts> = LazyLock::new(|| Starts::of(FLAGS.map(|it| it.0)));
static CALL_STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let methods = calls::KEYED_METHODS.map(|it| it.1);
    Starts::of([CALLS, CONNECTS, "hash", calls::TAKE_A_KEY].into_iter().chain(methods))
});

pub(crate) fn find<'t>(text: &'t str, found: &mut Vec<&'t str>) {
    let words = text.split(|it| !is_name_letter(it) && it != '-').filter(|it| it.len() >= 2);
    for word in words {
        let rest = after(text, word);
        if rest.starts_with('(') && (CALL_STARTS.admit(word) || calls::is_client(word)) {
            found.extend(calls::keys(text, word));
            found.extend(password_given_first(&text[..text.len() - rest.len()], rest));
            found.extend(is_in(CONNECTS, word).then(|| password_after_admin(rest)).flatten());
        }
        // `require("stripe")("V")`.
        if ["')(", "\")("].iter().any(|it| rest.starts_with(it)) {
            found.extend(calls::keys(text, word));
        }
        let method = rest.strip_prefix('.').or_else(|| rest.strip_prefix("::"));
        if let Some(method) = method.filter(|_| is_in(OWNERS, word)) {
            found.extend(last_argument(span(head(method, 400), is_name_letter).1));
        }
        if matches!(word, "-u" | "--user" | "--username") {
            let line = last_line(tail(&text[..text.len() - rest.len()], 200));
            let is_mysql = pieces(line).any(|it| is_in(FLAGS[0].0, it));
            found.extend(password_after_user_flag(head(rest, 200)).filter(|_| !is_mysql));
        }
        if rest.starts_with(" / ")
            && is_in("admin root", word)
            && text[..text.len() - rest.len() - word.len()].ends_with('(')
        {
            found.extend(password_of_pair(&text[text.len() - rest.len() - word.len()..]));
        }
        found.extend(match rest.as_bytes().first() {
            Some(b' ') => after_word(word, head(rest, 400)),
            Some(b'(' | b'=') if CALL_STARTS.admit(word) && is_in(CALLS, word) => {
                last_argument(rest)
            }
            Some(b':' | b'*') => {
                // Under any heading, an administrator's name and a slash lead to a password.
                let pair = head(rest, 400).trim_start_matches([':', '*', ' ']);
                let is_admin = ["admin / ", "root / ", "`admin` / ", "`root` / "]
                    .iter()
                    .any(|it| pair.starts_with(it));
                (is_admin || is_in("login account", word)).then(|| password_of_pair(pair)).flatten()
            }
            _ => None,
        });
        found.extend(rest.strip_prefix(':').and_then(password_before_host));
    }
    for (at, user) in text.match_indices("u: ") {
        if !text[..at].ends_with(is_name_letter) {
            found.extend(password_after_user(head(after(text, user), 200)));
        }
    }
}

/// `bcrypt.hash("V", 10)`, `redis.auth("V")`.
fn password_given_first<'t>(callee: &str, call: &'t str) -> Option<&'t str> {
    let takes_one = TAKE_A_PASSWORD.split(' ').any(|it| callee.ends_with(it));
    let (password, rest) = quoted(&call[1..]).filter(|_| takes_one)?;
    // Before another argument, `auth` takes a user's name.
    let is_user = callee.ends_with("auth") && !rest.starts_with(')');
    (!is_user && Label::Password.accepts(Link::Likely, password)).then_some(password)
}

/// `connect(host, "root", "V", "shop")`.
fn password_after_admin(call: &str) -> Option<&str> {
    let all = literals::in_expression(span(head(call, 300), |it| it != ')').0);
    let password = all.into_iter().skip_while(|it| !is_in(USERS, it)).nth(1)?;
    Label::Password.accepts(Link::Likely, password).then_some(password)
}

/// `-u admin -p V` of any program, from the user's name on.
fn password_after_user_flag(text: &str) -> Option<&str> {
    let rest = literals::value(text.strip_prefix(' ')?).1.strip_prefix(" -p ")?;
    let password = literals::value(rest).0;
    let is_port = password
        .split([':', '.', '-', '/'])
        .next()
        .is_some_and(|it| is_number(it) && it.len() <= 5)
        && password.contains(':');
    (!is_port && Label::Password.accepts(Link::Likely, password)).then_some(password)
}

/// `u: admin p: V`, from the user's name on.
fn password_after_user(text: &str) -> Option<&str> {
    let rest = literals::value(text).1.trim_start_matches([' ', ',', '/', '|', '\r', '\n']);
    let password = literals::value(rest.strip_prefix("p: ")?).0;
    Label::Password.accepts(Link::Likely, password).then_some(password)
}

/// `user:V@tcp(host)`, as Go's drivers write an address.
fn password_before_host(rest: &str) -> Option<&str> {
    let (password, _) = span(head(rest, 100), |it| it.is_ascii_graphic()).0.split_once("@tcp(")?;
    Label::Password.accepts(Link::Bound, password).then_some(password)
}

fn after_word<'t>(word: &str, rest: &'t str) -> Option<&'t str> {
    let next = skip_blanks(rest);
    let of_flag = || {
        let (_, flags) = FLAGS.iter().find(|(programs, _)| is_in(programs, word))?;
        flag_value(word, flags, rest)
    };
    match word {
        "IDENTIFIED" | "identified" => {
            let by = pieces(first_line(next)).take(6).find(|it| is_in("by", it))?;
            let password = literals::value(skip_blanks(after(next, by)));
            let link = if password.1.len() + password.0.len() < skip_blanks(after(next, by)).len() {
                Link::Bound
            } else {
                Link::Likely
            };
            (word == "IDENTIFIED" || next.contains('\''))
                .then_some(password.0)
                .filter(|it| Label::Password.accepts(link, it))
        }
        "echo" | "printf" => {
            let (value, rest) = literals::value(next.strip_prefix("-n ").unwrap_or(next));
            let reader = first_line(skip_blanks(rest).strip_prefix('|')?);
            let reads_one = ["--password-stdin", "sudo -S", "chpasswd", "--with-token", "secret "]
                .iter()
                .any(|it| reader.contains(it));
            let value = if reader.contains("chpasswd") { value.split_once(':')?.1 } else { value };
            (reads_one && Label::Password.accepts(Link::Bound, value)).then_some(value)
        }
        "use" | "Use" | "using" | "with" | "enter" | "Enter" => {
            let (value, rest) = literals::value(next);
            let names = pieces(first_line(skip_blanks(rest).strip_prefix("as ")?)).take(4);
            let label = names
                .scan("", |before, name| Some(label(std::mem::replace(before, name), name)))
                .flatten()
                .next()?;
            label.accepts(Link::Likely, value).then_some(value)
        }
        "account" | "user" if next.starts_with("is ") => password_of_pair(&next[3..]),
        "in" | "login" | "Login"
            if next.starts_with("with ") || next.starts_with("as ") || next.starts_with("is ") =>
        {
            password_of_pair(next.split_once(' ')?.1)
                .filter(|_| word != "in" || !next.starts_with("is"))
        }
        // `vault login V`.
        "login" => {
            let token = literals::value(next).0;
            let is_token = first_line(after(next, token)).trim().is_empty()
                && Label::Token.accepts(Link::Likely, token)
                && token.len() >= 20;
            is_token.then_some(token).or_else(of_flag)
        }
        "as" if next.starts_with("root with ") || next.starts_with("admin with ") => {
            let password = literals::value(next.split_once(" with ")?.1).0;
            Label::Password.accepts(Link::Likely, password).then_some(password)
        }
        _ if word.contains('_') && is_in(USER_COMMANDS, word) => {
            let password = literals::value(literals::value(next).1.strip_prefix(' ')?).0;
            Label::Password.accepts(Link::Likely, password).then_some(password)
        }
        "htpasswd" if next.starts_with('-') => {
            let mut words = first_line(next).split_whitespace();
            let password =
                words.next().filter(|flags| flags.contains('b')).and(words.next_back())?;
            Some(literals::value(password).0).filter(|it| Label::Password.accepts(Link::Likely, it))
        }
        "sqlplus" | "sqlldr" | "expdp" | "impdp" | "rman" => {
            let (_, rest) = first_line(next).split_whitespace().find_map(|it| {
                it.split_once('/')
                    .filter(|(user, _)| !user.is_empty() && user.chars().all(is_name_letter))
            })?;
            let password = literals::value(rest.rsplit_once('@').map_or(rest, |it| it.0)).0;
            Label::Password.accepts(Link::Likely, password).then_some(password)
        }
        "auth" => next.strip_prefix('=').and_then(|it| last_argument(skip_blanks(it))),
        _ if PROGRAM_STARTS.admit(word) => of_flag(),
        _ => None,
    }
}

fn flag_value<'t>(program: &str, flags: &str, arguments: &'t str) -> Option<&'t str> {
    let line = arguments.split_inclusive('\n').find(|line| !line.trim_end().ends_with('\\'));
    let command = &arguments[..arguments.len() - line.map_or(0, |it| after(arguments, it).len())];
    let mut words = command.split_whitespace().take_while(|it| !is_in("| && || ;", it));
    let (word, flag) =
        words.find_map(|word| Some((word, flags.split(' ').find(|it| word.starts_with(it))?)))?;
    // After `mysql -p`, a word that stands apart is the database.
    if word == flag && is_in(FLAGS[0].0, program) {
        return None;
    }
    let (value, text_after_value) =
        literals::value(after(command, &word[..flag.len()]).trim_start_matches([' ', '=']));
    let value = match program {
        // A key may stand in the place of the user's name.
        "curl" if text_after_value.starts_with(':') && is_random(value) => value,
        "curl" | "http" | "https" => value.split_once(':')?.1,
        "smbclient" | "rpcclient" | "smbget" => value.split_once('%')?.1,
        "lftp" => value.split_once(',')?.1,
        _ => value,
    };
    (!value.starts_with('-') && Label::Password.accepts(Link::Bound, value)).then_some(value)
}

/// The last argument of the call that `rest` opens, if it is a literal and not the first.
fn last_argument(rest: &str) -> Option<&str> {
    let mut rest = head(rest, 400).trim_start_matches('=').strip_prefix('(')?;
    let mut last = None;
    for position in 0..5 {
        let argument = rest.trim_start();
        let wrapped = argument.strip_prefix("Some(").and_then(quoted);
        let literal = wrapped.map(|(it, rest)| (it, rest.strip_prefix(')').unwrap_or(rest)));
        // It may be converted, as by `.into()`.
        let literal = literal.or_else(|| quoted(argument)).map(|(it, rest)| {
            let method = rest.strip_prefix('.').map(|it| span(it, is_name_letter).1);
            (it, method.and_then(|it| it.strip_prefix("()")).unwrap_or(rest))
        });
        last = literal
            .map(|it| it.0)
            .filter(|it| position > 0 && Label::Password.accepts(Link::Likely, it))
            .or(last.filter(|_| literal.is_some()));
        let end = literal
            .map_or_else(|| span(argument, |it| !",()".contains(it)).1, |it| it.1.trim_start());
        match end.strip_prefix(',') {
            Some(next) => rest = next,
            None => return last.filter(|_| end.starts_with(')')),
        }
    }
    None
}

/// The password of `admin / V` or `admin:V`.
pub(crate) fn password_of_pair(text: &str) -> Option<&str> {
    let text = head(text, 400);
    let (user, rest) = span(text.trim_start_matches(['`', '"', '\'']), |it| {
        is_name_letter(it) || "@.-".contains(it)
    });
    let rest = rest.trim_start_matches(['`', '"', '\'']);
    let password = rest.strip_prefix(" / ").or_else(|| rest.strip_prefix(['/', ':']))?;
    let password = literals::value(password).0;
    let is_secret = !user.is_empty()
        && !is_random(user)
        && !is_in("arn sha256 vault env", user)
        && !password.starts_with('/')
        && (!rest.starts_with('/') || !password.contains('/') || password.ends_with('='))
        && Label::Secret.accepts(Link::Likely, password);
    is_secret.then_some(password)
}
