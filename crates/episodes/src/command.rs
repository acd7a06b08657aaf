//! Shell commands, read well enough to tell what they run. Nothing here runs one.

use crate::text::is_in;

/// Only this much of a command is read.
const MOST_BYTES: usize = 8 << 10;
/// Programs that only look, or only prepare the shell.
const IDLE: &str = ". : [ awk basename bat cat cd cut date diff dirname do done du echo egrep else \
    env esac exit export false fd fi file find for get-childitem get-content grep head jq less ls nl \
    popd printf ps pushd pwd realpath rg sed select-string set sleep sort source stat tail tee test \
    then tr tree true type uniq unset wc whereis which xargs";
const IDLE_GIT: &str = "blame branch cat-file diff grep log ls-files remote rev-parse show status";
const PAGERS: &str = "bat cat get-content head less nl sed tail";
/// Words that run the command after them.
const WRAPPERS: &str = "bunx command env exec nice nohup npx pnpx sudo time timeout uvx xvfb-run";
const RUNNERS: &str = "bundle hatch pdm pipenv pnpm poetry uv yarn";
/// With these a program does not do its work.
const REHEARSALS: &str = "--co --collect-only --dry-run --help --list --no-run --version -h";

/// A command line, as its simple commands.
#[derive(Debug)]
pub struct Command {
    parts: Vec<Vec<String>>,
    /// Whether its status may be that of something after the part that matters.
    hides_status: bool,
}

impl Command {
    /// Splits it at `&&`, `|`, `;` and the like, outside quotes.
    pub fn parse(line: &str) -> Self {
        let line = &line[..line.floor_char_boundary(MOST_BYTES)];
        let (mut parts, mut word, mut quote) = (vec![Vec::new()], String::new(), None);
        let mut letters = line.char_indices().peekable();
        let mut last_joint = Vec::new();
        while let Some((at, letter)) = letters.next() {
            let Some(part) = parts.last_mut() else { break };
            match (quote, letter) {
                (Some(open), _) if letter == open => quote = None,
                (Some('"') | None, '\\') => {
                    let escaped = letters.next_if(|it| " \n\"\\$`;|&()".contains(it.1));
                    word.extend(escaped.map_or(Some('\\'), |it| (it.1 != '\n').then_some(it.1)));
                }
                (None, '"' | '\'') => quote = Some(letter),
                // A here-document is one word, and whatever follows it is rarely more.
                (None, '<') if line[at..].starts_with("<<") => {
                    let (head, body) = line[at..].split_once('\n').unwrap_or((&line[at..], ""));
                    let redirection = head.split_once('>').map(|it| format!(">{}", it.1.trim()));
                    part.extend(
                        [std::mem::take(&mut word), body.to_owned()].into_iter().chain(redirection),
                    );
                    break;
                }
                (None, '&') if word.ends_with('>') || line[at..].starts_with("&>") => {
                    word.push('&');
                }
                (None, '&' | '|' | ';' | '\n' | '(' | ')') => {
                    part.push(std::mem::take(&mut word));
                    last_joint.push((parts.len(), letter));
                    parts.push(Vec::new());
                }
                (None, _) if letter.is_whitespace() => part.push(std::mem::take(&mut word)),
                _ => word.push(letter),
            }
        }
        parts.last_mut().into_iter().for_each(|part| part.push(std::mem::take(&mut word)));
        for part in &mut parts {
            part.retain(|word| !word.is_empty());
        }
        let main = parts.iter().rposition(|part| is_work(part)).unwrap_or(parts.len());
        let end = parts.iter().rposition(|part| !part.is_empty()).unwrap_or(0);
        let hides_status = last_joint
            .iter()
            .any(|(at, joint)| (main + 1..=end).contains(at) && "|;\n".contains(*joint));
        Self { parts, hides_status }
    }

    /// Its words, of which some may be files.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.parts.iter().flatten().filter(|it| !it.contains('\n'));
        words.filter_map(|it| it.rsplit(['=', '>', '<']).next()).filter(|it| !it.is_empty())
    }

    /// The folder that it first changes to.
    pub fn folder(&self) -> Option<&str> {
        let first = self.parts.iter().find(|it| !it.is_empty())?;
        first.get(1).filter(|_| first[0] == "cd").map(String::as_str)
    }

    /// The lines that it shows of the files that it names, if it shows any.
    pub fn lines_shown(&self) -> Option<(u32, u32)> {
        let mut pagers =
            self.parts.iter().filter(|it| is_in(PAGERS, &program(it)) && !writes(it)).peekable();
        pagers.peek()?;
        let range = |word: &String| {
            let (first, last) = word.strip_suffix('p')?.split_once(',')?;
            Some((first.parse().ok()?, last.parse().ok()?))
        };
        Some(pagers.flatten().find_map(range).unwrap_or((1, u32::MAX)))
    }

    /// Whether it does nothing but look.
    pub fn only_looks(&self) -> bool {
        !self.parts.iter().any(|part| is_work(part) || writes(part))
    }

    /// Whether it changes what later commands find: it writes a file or sets a variable.
    pub(crate) fn prepares(&self) -> bool {
        !self.only_looks() || self.parts.iter().any(|it| is_in("export unset source", &program(it)))
    }

    /// Whether it has a program only describe itself or its work.
    pub(crate) fn rehearses(&self) -> bool {
        !self.only_looks() && self.words().any(|word| is_in(REHEARSALS, word))
    }

    /// Whether its program is given files or nothing, as a test runner is, and no verb such as `clean`.
    pub(crate) fn runs_files(&self) -> bool {
        self.purpose().is_some_and(|it| it.get(1).is_none_or(|first| first.contains(['/', '.'])))
    }

    pub(crate) fn hides_status(&self) -> bool {
        self.hides_status
    }

    /// Whether it saves a note through Moorline's command line.
    pub(crate) fn saves(&self) -> bool {
        let saves = |word: &String| is_in("remember remember_note update_note", word);
        self.parts.iter().any(|part| program(part) == "moorline" && part.iter().any(saves))
    }

    /// What it is for: the program of its last part that does work, and that program's operands.
    /// Flags, variables and the way in which the program is started are left out.
    pub(crate) fn purpose(&self) -> Option<Vec<String>> {
        let part = self.parts.iter().rfind(|part| is_work(part))?;
        let words = unwrapped(part);
        if words.iter().any(|word| is_in(REHEARSALS, word)) {
            return None;
        }
        let mut purpose = vec![program(part)];
        for (before, word) in words.iter().zip(words.iter().skip(1)) {
            let is_setting = is_in("-j -n", before)
                || before.starts_with("--")
                    && before.len() > 2
                    && !before.contains('=')
                    && !word.contains(['/', '.']);
            let is_redirection =
                |it: &str| it.trim_start_matches(['1', '2', '&']).starts_with(['>', '<']);
            let is_target = is_redirection(before) && before.ends_with(['>', '<']);
            if !(word.starts_with('-')
                || is_setting
                || is_redirection(word)
                || is_target
                || word == "run")
            {
                purpose.push(word.trim_start_matches("./").trim_end_matches('/').to_owned());
            }
        }
        Some(purpose)
    }
}

/// A simple command from its real program on.
fn unwrapped(mut words: &[String]) -> &[String] {
    let mut is_wrapped = false;
    loop {
        let skipped = match words {
            [first, _, ..] if is_in(WRAPPERS, first) => 1,
            [first, ..] if first.split_once('=').is_some_and(|it| !it.0.contains(['/', ' '])) => 1,
            [first, _, ..]
                if is_wrapped && first.starts_with(|it: char| it == '-' || it.is_ascii_digit()) =>
            {
                1
            }
            [first, second, _, ..] if is_in(RUNNERS, first) && second == "exec" => 2,
            [first, second, _, ..]
                if is_in("hatch pdm pipenv poetry uv", first) && second == "run" =>
            {
                2
            }
            [first, second, _, ..] if bare_name(first) == "python" && second == "-m" => 2,
            _ => return words,
        };
        (words, is_wrapped) = (&words[skipped..], true);
    }
}

fn program(part: &[String]) -> String {
    unwrapped(part).first().map(|it| bare_name(it)).unwrap_or_default()
}

/// `python` for `/usr/bin/python3.12`.
fn bare_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
    let stem =
        name.trim_end_matches(".exe").trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    if stem.is_empty() { name } else { stem.to_owned() }
}

fn is_work(part: &[String]) -> bool {
    let program = program(part);
    let looks_at_git = program == "git" && part.iter().take(5).any(|it| is_in(IDLE_GIT, it));
    !(program.is_empty() || program.starts_with('#') || is_in(IDLE, &program) || looks_at_git)
}

fn writes(part: &[String]) -> bool {
    let redirects = |(word, next): (&String, &str)| {
        let target = word.strip_prefix('>').map(|it| it.trim_start_matches('>'));
        target.is_some_and(|it| !it.starts_with('&') && ![it, next].contains(&"/dev/null"))
    };
    let program = program(part);
    part.iter().zip(part.iter().skip(1).map(String::as_str).chain([""])).any(redirects)
        || (program == "sed" && part.iter().any(|it| it.starts_with("-i") || it == "--in-place"))
        || (program == "find" && part.iter().any(|it| it == "-delete"))
}
