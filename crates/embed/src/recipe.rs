//! How a model's authors meant it to be used: its pooling, prefixes and length.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::files::Files;
use crate::{Error, Result, Role, known};
use moorline_bert::MAX_TOKENS;

const MIN_TOKENS: usize = 16;

pub(crate) struct Recipe {
    pub pooling: Pooling,
    pub prefixes: Prefixes,
    pub max_tokens: usize,
}

/// How the vectors of a text's tokens become one.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Pooling {
    Mean,
    First,
    Max,
}

/// What goes before a text, by its role.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Prefixes {
    query: String,
    passage: String,
}

#[derive(Deserialize)]
struct Limits {
    max_position_embeddings: Option<usize>,
    max_seq_length: Option<usize>,
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Prompts {
    prompts: Option<BTreeMap<String, Option<String>>>,
}

impl Recipe {
    pub(crate) fn read(files: &Files) -> Result<Self> {
        let positions = positions(files)?;
        let trained = files
            .optional_json::<Limits>("sentence_bert_config.json")?
            .and_then(|limits| limits.max_seq_length);
        let trained = trained.or_else(|| known::pin(files.name())?.max_tokens);
        Ok(Self {
            pooling: Pooling::read(files)?,
            prefixes: Prefixes::read(files)?,
            max_tokens: trained.map_or(positions, |trained| trained.clamp(MIN_TOKENS, positions)),
        })
    }
}

/// The most tokens that the network is given.
pub(crate) fn positions(files: &Files) -> Result<usize> {
    match files.json::<Limits>("config.json")?.max_position_embeddings.unwrap_or(MAX_TOKENS) {
        positions @ ..MIN_TOKENS => {
            Err(Error::Unsupported(format!("it takes only {positions} tokens")))
        }
        // RoBERTa reserves two positions, which is why its limits are two past a round number.
        positions => Ok((positions - positions % 8).min(MAX_TOKENS)),
    }
}

impl Pooling {
    fn read(files: &Files) -> Result<Self> {
        for module in files.optional_json::<Vec<Module>>("modules.json")?.unwrap_or_default() {
            if !matches!(
                module.kind.rsplit('.').next(),
                Some("Transformer" | "Pooling" | "Normalize")
            ) {
                return Err(Error::Unsupported(format!("it needs the module {}", module.kind)));
            }
        }
        let Some(config) =
            files.optional_json::<BTreeMap<String, serde_json::Value>>("1_Pooling/config.json")?
        else {
            // Exports to ONNX leave the file out, and this family does not use the usual mean.
            let name = family_name(files.name());
            let first = ["bge-", "arctic-embed", "granite-embedding", "mxbai-embed"]
                .iter()
                .any(|family| name.contains(family));
            return Ok(if first { Self::First } else { Self::Mean });
        };
        // Older files have a flag for each mode, newer ones name the mode.
        let modes: Vec<&str> = config
            .iter()
            .filter_map(|(key, value)| match key.strip_prefix("pooling_mode")? {
                "" => value.as_str(),
                mode => value.as_bool()?.then(|| mode.trim_start_matches('_')),
            })
            .collect();
        match modes[..] {
            ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::First),
            ["max" | "max_tokens"] => Ok(Self::Max),
            _ => Err(Error::Unsupported(format!(
                "it pools by {modes:?}, not by one of mean, cls and max"
            ))),
        }
    }

    /// One vector from rows of `width` numbers, in the right direction but of any length.
    pub(crate) fn apply(self, rows: &[f32], width: usize) -> Vec<f32> {
        let mut pooled = rows[..width].to_vec();
        let combine = match self {
            Self::First => return pooled,
            Self::Mean => |a, b| a + b,
            Self::Max => f32::max,
        };
        for row in rows[width..].chunks_exact(width) {
            for (total, value) in pooled.iter_mut().zip(row) {
                *total = combine(*total, *value);
            }
        }
        pooled
    }
}

impl Prefixes {
    fn read(files: &Files) -> Result<Self> {
        let prompts = files.optional_json::<Prompts>("config_sentence_transformers.json")?;
        let prompts = prompts.and_then(|file| file.prompts).unwrap_or_default();
        let first = |names: &[&str]| {
            let mut found = names.iter().filter_map(|name| prompts.get(*name)?.clone());
            found.find(|prompt| !prompt.is_empty()).unwrap_or_default()
        };
        let declared = Self {
            query: first(&["query", "search_query"]),
            passage: first(&["document", "passage", "corpus", "search_document"]),
        };
        Ok(if declared == Self::default() { Self::of_known_family(files.name()) } else { declared })
    }

    /// The prefixes of families that state them only in prose.
    pub(crate) fn of_known_family(model: &str) -> Self {
        let name = family_name(model);
        let has =
            |word: &str| name.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part == word);
        let (query, passage) = if has("e5") && !has("instruct") {
            ("query: ", "passage: ")
        } else if name.contains("nomic-embed-text") {
            ("search_query: ", "search_document: ")
        } else if (has("bge") && has("en")) || name.contains("mxbai-embed-large") {
            ("Represent this sentence for searching relevant passages: ", "")
        } else {
            ("", "")
        };
        Self { query: query.to_owned(), passage: passage.to_owned() }
    }

    pub(crate) fn of(&self, role: Role) -> &str {
        match role {
            Role::Query => &self.query,
            Role::Passage => &self.passage,
        }
    }
}

/// The last part of a hub name or path, in lower case.
fn family_name(model: &str) -> String {
    model.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default().to_lowercase()
}
