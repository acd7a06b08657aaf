//! The tools that read another organisation through a link, and one's own in the same shape.

use moorline_memory::domains::{self, Selection};
use moorline_memory::quote;
use moorline_team::links::{
    self, Content, Hit, MOST_HITS, Provider, Read, Reader, Reason, Refusal, Side, State, Subscribed,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Name, Phrase};
use crate::results::Success;
use crate::{Call, Entry, Result, RunsOn, Spec, Tool};

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<SearchPartnerMemory>(),
        Entry::of::<ListPartnerLinks>(),
        Entry::of::<GetPartnerMemoryContent>(),
        Entry::of::<SearchMemory>(),
    ]
}

/// The state of a link is no failure of the caller's memory, so a refusal is a result too.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Outcome<T> {
    Ok {
        link_id: String,
        remote_org: String,
        #[serde(flatten)]
        read: T,
    },
    Error {
        reason: Reason,
        detail: String,
        hint: &'static str,
    },
}

impl<T> Outcome<T> {
    fn of<U>(link_id: &str, read: Read<U>, show: impl FnOnce(U) -> T) -> Self {
        match read {
            Ok((remote_org, it)) => {
                Self::Ok { link_id: link_id.into(), remote_org, read: show(it) }
            }
            Err(Refusal { reason, detail }) => Self::Error { reason, detail, hint: reason.hint() },
        }
    }
}

#[derive(Serialize)]
struct Hits<T> {
    hits: Vec<T>,
    count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

/// Search what another team shares with yours. Ask in one full sentence. Read-only; for your own
/// memory use search_memory.
#[derive(Deserialize, JsonSchema)]
struct SearchPartnerMemory {
    /// The question
    sentence: Phrase,
    /// From list_partner_links
    link_id: Name,
    /// Up to 50
    #[serde(default)]
    top_n: Count<10, MOST_HITS>,
    /// Only this shared domain
    domain: Option<Phrase>,
}

#[derive(Serialize)]
struct PartnerHit {
    #[serde(flatten)]
    hit: Hit,
    link_id: String,
}

impl Tool for SearchPartnerMemory {
    const SPEC: Spec = Spec::reads("search_partner_memory")
        .runs_on(RunsOn::Server)
        .listed()
        .open_world()
        .uses_model();
    type Output = Outcome<Hits<PartnerHit>>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let (link_id, domain) = (&*self.link_id, self.domain.as_deref());
        let read = Reader(&call.memory()?).search(link_id, &self.sentence, self.top_n.0, domain)?;
        Ok(Outcome::of(link_id, read, |(hits, degraded)| {
            let why = "the partner searched partly or wholly by keyword";
            Hits {
                count: hits.len(),
                hits: hits
                    .into_iter()
                    .map(|hit| PartnerHit { hit, link_id: link_id.into() })
                    .collect(),
                degraded: Vec::from_iter(degraded.then(|| why.to_owned())),
            }
        }))
    }
}

/// The other teams that yours may search with search_partner_memory, and why any is unusable.
#[derive(Deserialize, JsonSchema)]
struct ListPartnerLinks {}

#[derive(Serialize)]
struct Links {
    status: Success,
    links: Vec<Link>,
    provided_link_count: usize,
}

#[derive(Serialize)]
struct Link {
    link_id: String,
    remote_org: String,
    domains: Vec<String>,
    state: State,
    usable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    /// Who has yet to agree to changed terms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reconsent: Vec<Side>,
}

impl From<Subscribed> for Link {
    fn from(link: Subscribed) -> Self {
        let (state, all) = (link.standing.state, &link.standing.terms.domains);
        let reason = link.unreachable.map(|refusal| refusal.reason).or(Reason::of(state));
        Self {
            link_id: link.link_id,
            remote_org: link.provider,
            domains: all.iter().map(|domain| domains::label(domain, all)).collect(),
            state,
            usable: reason.is_none(),
            reason,
            reconsent: Vec::from_iter((state == State::Amended).then_some(Side::Reader)),
        }
    }
}

impl Tool for ListPartnerLinks {
    const SPEC: Spec =
        Spec::reads("list_partner_links").runs_on(RunsOn::Server).listed().open_world();
    type Output = Links;

    fn run(self, call: &Call) -> Result<Links> {
        let memory = call.memory()?;
        Ok(Links {
            status: Success::Ok,
            links: Reader(&memory).links()?.into_iter().map(Link::from).collect(),
            provided_link_count: Provider(&memory).count()?,
        })
    }
}

/// The whole text of a hit of search_partner_memory, 8,000 characters at a time. found is false
/// alike for what is missing and what is not shared.
#[derive(Deserialize, JsonSchema)]
struct GetPartnerMemoryContent {
    /// The hit's link_id
    link_id: Name,
    /// The hit's event_id
    event_id: Phrase,
    /// The next_offset of the page before
    offset: Option<u32>,
}

impl Tool for GetPartnerMemoryContent {
    const SPEC: Spec =
        Spec::reads("get_partner_memory_content").runs_on(RunsOn::Server).open_world();
    type Output = Outcome<Content>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let offset = self.offset.unwrap_or(0) as usize;
        let read = Reader(&call.memory()?).content(&self.link_id, &self.event_id, offset)?;
        Ok(Outcome::of(&self.link_id, read, |content| content))
    }
}

/// Search the durable notes and the namespaces of your whole organisation, across its projects.
/// For this project's notes and Markdown use semantic_search; for another team's,
/// search_partner_memory.
#[derive(Deserialize, JsonSchema)]
struct SearchMemory {
    /// A question or exact words
    query: Phrase,
    /// Up to 50
    #[serde(default)]
    top_k: Count<10, MOST_HITS>,
    /// Only this project or namespace; put project: or namespace: before a name that is both
    domain: Option<Phrase>,
    /// hybrid or events, which are the same here
    #[schemars(extend("x-unlisted" = true))]
    mode: Option<Name>,
}

#[derive(Serialize)]
struct OwnHits {
    status: Success,
    #[serde(flatten)]
    hits: Hits<Hit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Tool for SearchMemory {
    const SPEC: Spec = Spec::reads("search_memory")
        .runs_on(RunsOn::list("hits", &["event_id"], &["distance"]))
        .uses_model();
    type Output = OwnHits;

    fn check(&self, _: &Call) -> Result<()> {
        let wants_entities =
            self.mode.as_ref().is_some_and(|it| it.eq_ignore_ascii_case("entities"));
        crate::compat::refuse_if(wants_entities, "`mode` entities", "no entities are extracted")
    }

    fn limit(&self) -> usize {
        self.top_k.0
    }

    fn run(self, call: &Call) -> Result<OwnHits> {
        let memory = call.memory()?;
        let all = memory.domains().all()?;
        let (domains, global) = match self.domain.as_deref() {
            None => (all.clone(), true),
            Some(name) if all.iter().any(|it| domains::is_spelling_of(it, name)) => {
                (vec![memory.domains().resolve(name)?], false)
            }
            Some(name) => (Vec::new(), name == "global"),
        };
        // Like a namespace that was never written to it is no error, but it may be a typo.
        let unknown = self.domain.as_deref().filter(|_| domains.is_empty() && !global);
        let warning =
            unknown.map(|name| format!("no project or namespace is named {}", quote(name)));
        let selection = Selection { domains, tags: Vec::new(), global };
        let (matches, degraded) = memory.domains().search(&selection, &self.query, self.top_k.0)?;
        let hits = Hits { count: matches.len(), hits: links::hits(matches, &all), degraded };
        Ok(OwnHits { status: Success::Ok, hits, warnings: Vec::from_iter(warning) })
    }
}
