//! What a user's message does: begin a piece of work, set the agent right, or carry the work on.
//!
//! Stopping the agent says most, in any language. Otherwise the opening words decide.

use crate::text::is_in;

/// Only the opening of a message is read: the rest is often a pasted log.
const OPENING_CHARS: usize = 400;

// Phrases have `|` between them. In one, `,` is any pause and `.` the end of a sentence.
const FILLERS: &str =
    "ah ahh and but er erm hey hm hmm oh ok okay please pls so sorry uh ugh um well";
const PRAISE: &str = "\
    awesome|cool|done|excellent|fine|good job|good|great|lgtm|looks good|looks great|\
    excellent work|good work|great job|great work|nice work|well done|\
    nice|perfect|thank you|thanks|that works|that worked|thx|ty|works";
const CONSENT: &str = "\
    agreed|carry on|confirmed|continue|correct|do it|do that|exactly|go ahead|go on|\
    keep going|proceed|resume|right|sounds good|sure|try again|y|yeah|yep|yes";
/// They open like a correction, and are none.
const COURTESIES: &str = "\
    don't bother|don't forget|don't know|don't worry|do not forget|never mind|\
    no , that's all|no , that's fine|no , that's it|no , thank you|no , thanks|no need|\
    no problem|no rush|no thank you|no thanks|no worries|not bad|not sure|not yet|\
    nope , that's all";
const OBJECTIONS: &str = "\
    actually|always|careful|correction|do not|don't|dont|hang on|hold on|incorrect|\
    instead|nah|never|no ,|no .|no don't|no i|no it|no no|no not|no that|no that's|\
    no use|no we|no you|nope|not|put it back|put that back|stop ,|stop .|wait ,|\
    wait .|wait no|why are you|why did you|why would you|wrong|nein|non ,|não|нет|\
    не надо|не так";
/// The same in scripts that put no spaces between words.
const UNSPACED_OBJECTIONS: &str = "\
    不对|不要|不是|不，|别|错了|いいえ|違|아니";
/// Anywhere in the opening, these object to what the agent did.
const REPROACHES: &str = "\
    i asked for|i asked you|i did not ask|i didn't ask|i didn't say|i didn't want|\
    i don't want|i meant|i said|i told you|not like that|not what i|that is incorrect|\
    that is not|that is wrong|that isn't|that's incorrect|that's not|that's the wrong|\
    that's wrong|this is incorrect|this is wrong|wrong approach|wrong file|wrong place|\
    you broke|you can't|you cannot|you forgot|you ignored|you missed|you must not|\
    you should have|you should not|you shouldn't|you weren't supposed|you were supposed|\
    you're not supposed|you're wrong|we tried|we already tried|it's not|that won't work|\
    that breaks|that will break";
/// These state a rule, which corrects unless it is part of a new request.
const RULES: &str = "\
    , do not|, don't|, never|, not|. do not|. don't|. never|. not|has to stay|instead|\
    must always|must be|must never|must not|must stay|mustn't|rather than|should be|\
    should never|should not|shouldn't|we always|we can't|we cannot|we do not|we don't|\
    we never";
/// The work goes on, and nothing is learnt.
const COMPLAINTS: &str = "\
    did not work|didn't work|doesn't work|same error|still broken|still failing|\
    still fails|still doesn't|still getting|still not";
const CHANGES_OF_SUBJECT: &str = "\
    also|another thing|different topic|finally|moving on|new task|next|now|\
    one more thing|separately|then|unrelated";
const ASKING: &str = "\
    can we|can you|could you|help me|i need|i want|i'd like|let's|lets|we need|\
    would you";
const VERBS: &str = "add analyze build bump check clean commit convert create debug delete deploy describe \
    document explain extract find fix generate implement improve investigate list look make merge migrate move open \
    optimize port push read refactor release remove rename review run set show split summarize test update upgrade write";
const QUESTIONS: &str = "are can does how is what what's when where which who why";

/// What a message does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speech {
    /// It begins a piece of work.
    Request,
    /// It sets the agent right.
    Correction,
    /// It answers the agent, or adds to what was said.
    Reply,
    /// It thanks the agent, or tells it to go on.
    Assent,
}

/// Where the agent stood when a message came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The user had stopped it, or refused its call.
    Stopped,
    /// It was at work.
    Working,
    /// It had asked a question.
    Asking,
    /// It had answered, and edited nothing.
    Talking,
    /// It had finished its edits.
    Finished,
}

impl Speech {
    /// What a message does that follows something of the agent's.
    pub fn of(message: &str, moment: Moment) -> Self {
        let whole = Opening::of(message);
        let is_courtesy = whole.starts_with_any(COURTESIES);
        let opening = whole.after(PRAISE).after(CONSENT).after(COURTESIES);
        let was_content = opening.0.len() < whole.0.len() && !opening.1;
        if opening.0.is_empty() || (was_content && opening.0.len() <= 2 && !opening.is_request()) {
            return Self::Assent;
        }
        let moves_on = opening.starts_with_any(CHANGES_OF_SUBJECT);
        let opens_request = moves_on || opening.is_request();
        let (first, second) = (&opening.0[0], opening.0.get(1).map_or("", String::as_str));
        let objects = (opening.starts_with_any(OBJECTIONS) && !opening.starts_with_any(COURTESIES))
            || UNSPACED_OBJECTIONS.split('|').any(|it| first.starts_with(it))
            || (is_in("no stop", first) && second.is_empty())
            || (first == "stop" && second.ends_with("ing"))
            || (is_in("revert undo", first) && second != "commit");
        let is_bare_answer = moment == Moment::Asking && opening.0.len() <= 3;
        let is_question =
            (is_in(QUESTIONS, first) || opening.starts_with_any("do we|do you")) && !objects;
        let may_correct = !moves_on && !is_question && !is_courtesy;
        let corrects = (objects && !is_bare_answer)
            || (may_correct && opening.has_any(REPROACHES))
            || (may_correct
                && !opens_request
                && opening.has_any(RULES)
                && !opening.has_any("not sure"))
            || (may_correct
                && opening.has_any("instead")
                && opening.has_any("it|that|this|instead ."))
            || (opening.1 && may_correct)
            || (moment == Moment::Stopped && may_correct && !was_content);
        match moment {
            _ if corrects => Self::Correction,
            _ if opening.has_any(COMPLAINTS) => Self::Reply,
            Moment::Stopped | Moment::Working | Moment::Asking if !moves_on => Self::Reply,
            Moment::Working if first == "also" => Self::Reply,
            Moment::Talking if !opens_request && !is_question => Self::Reply,
            _ => Self::Request,
        }
    }
}

/// The first words of a message in lower case, with `,` for a pause and `.` for a sentence's end;
/// and whether a "but" came before them, after words of consent.
#[derive(Clone)]
struct Opening(Vec<String>, bool);

impl Opening {
    fn of(message: &str) -> Self {
        let prose = message.split("```").next().unwrap_or_default();
        let prose: String = prose.chars().take(OPENING_CHARS).collect();
        let mut tokens = Vec::new();
        for word in prose
            .to_lowercase()
            .replace('’', "'")
            .replace(['—', '–'], " - ")
            .replace('\n', " . ")
            .split_whitespace()
        {
            let bare = word.trim_matches(|it: char| !it.is_alphanumeric());
            tokens.extend((!bare.is_empty()).then(|| bare.to_owned()));
            match word.trim_end_matches(['*', '"', '\'', ')', '`']).chars().next_back() {
                Some(',' | ';' | ':' | '-') => tokens.push(",".to_owned()),
                Some('.' | '!' | '?' | '…') => tokens.push(".".to_owned()),
                _ => {}
            }
        }
        // A message that ends without a full stop ends all the same.
        tokens.extend(tokens.last().is_some_and(|it| it != ".").then(|| ".".to_owned()));
        let start = tokens.iter().position(|it| !is_pause(it)).unwrap_or(tokens.len());
        Self(tokens.split_off(start), false)
    }

    /// What follows any of these phrases, where each stands alone.
    fn after(&self, phrases: &str) -> Self {
        let mut rest = self.clone();
        loop {
            let alone = |length: &usize| {
                rest.0.get(*length).is_none_or(|next| is_pause(next) || next == "now")
            };
            let lengths = phrases
                .split('|')
                .filter(|it| starts_with(&rest.0, it))
                .map(|it| it.split(' ').count());
            let Some(length) = lengths.filter(alone).max() else { return rest };
            let start = length + rest.0[length..].iter().take_while(|it| is_pause(it)).count();
            rest.1 |= rest.0.drain(..start).any(|it| it == "but");
        }
    }

    fn is_request(&self) -> bool {
        self.starts_with_any(ASKING) || self.0.first().is_some_and(|it| is_in(VERBS, it))
    }

    fn starts_with_any(&self, phrases: &str) -> bool {
        phrases.split('|').any(|it| starts_with(&self.0, it))
    }

    fn has_any(&self, phrases: &str) -> bool {
        (0..self.0.len()).any(|at| phrases.split('|').any(|it| starts_with(&self.0[at..], it)))
    }
}

fn is_pause(token: &str) -> bool {
    matches!(token, "," | ".") || is_in(FILLERS, token)
}

fn starts_with(tokens: &[String], phrase: &str) -> bool {
    let mut tokens = tokens.iter();
    phrase.split(' ').all(|word| tokens.next().is_some_and(|it| it == word))
}
