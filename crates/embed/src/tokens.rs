//! Text to token ids, and long text to pieces that each fit the model.

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use tokenizers::models::{unigram::Unigram, wordpiece::WordPiece};
use tokenizers::{
    DecoderWrapper, Encoding, Model, ModelWrapper, NormalizerWrapper, PostProcessor,
    PostProcessorWrapper, PreTokenizerWrapper, Tokenizer, TokenizerImpl, TruncationDirection,
};

use crate::files::read_text;
use crate::uncached_bpe::UncachedBpe;
use crate::{Error, Result};

/// No more text than this for each token wanted is ever tokenized, which bounds the time and memory
/// that one call takes. Prose has four or five bytes to a token.
const MAX_BYTES_PER_TOKEN: usize = 12;

/// Where a piece should end, best first.
const BREAKS: [&[&str]; 4] = [
    &["\n\n", "\n\r\n"],
    &[". ", ".\n", ".\r\n", "? ", "! ", "。", "？", "！"],
    &["\n"],
    &[" ", "\t", "，", "、"],
];

pub(crate) struct Tokens {
    tokenizer: Tokenizer,
    /// The model's length, special tokens included.
    max_tokens: usize,
}

impl Tokens {
    pub(crate) fn load(path: &Path, max_tokens: usize) -> Result<Self> {
        let mut tokenizer =
            parse(&read_text(path)?).map_err(|error| Error::damaged(path, error))?;
        // Many files ask for padding and truncation to a length that is not the model's.
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::inference)?;
        // A `[SEP]` in someone's text is text.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self { tokenizer, max_tokens })
    }

    /// How many tokens of one text, or of a pair, fit beside the special ones.
    pub(crate) fn room(&self, pair: bool) -> usize {
        let special =
            self.tokenizer.get_post_processor().map_or(0, |processor| processor.added_tokens(pair));
        self.max_tokens.saturating_sub(special)
    }

    /// The first `limit` tokens of `prefix` and `text`, without special ones.
    pub(crate) fn head(&self, prefix: &str, text: &str, limit: usize) -> Result<Encoding> {
        let text = &text[..text.floor_char_boundary(limit * MAX_BYTES_PER_TOKEN)];
        let mut encoding =
            self.tokenizer.encode_fast([prefix, text].concat(), false).map_err(Error::inference)?;
        encoding.truncate(limit, 0, TruncationDirection::Right);
        encoding.take_overflowing();
        Ok(encoding)
    }

    /// Adds the special tokens that the model expects around a text or a pair.
    pub(crate) fn add_special_tokens(
        &self,
        first: Encoding,
        second: Option<Encoding>,
    ) -> Result<Encoding> {
        self.tokenizer.post_process(first, second, true).map_err(Error::inference)
    }

    /// Cuts `text` into pieces of at most `limit` tokens.
    pub(crate) fn split(&self, text: &str, limit: usize) -> Vec<Range<usize>> {
        split(text, |rest| {
            let mut window = &rest[..rest.floor_char_boundary(limit * MAX_BYTES_PER_TOKEN / 2)];
            if window.len() < rest.len() {
                window = to_last_break(window);
            }
            // A cut inside a word changes its tokens, so each cut is counted again.
            while let Some(excess) = self.start_of_token(window, limit) {
                let fitting = window.floor_char_boundary(excess.min(window.len() - 1));
                window = to_last_break(&window[..fitting]);
                if window.ends_with(char::is_whitespace) || window.is_empty() {
                    break;
                }
            }
            window.len()
        })
    }

    fn start_of_token(&self, text: &str, position: usize) -> Option<usize> {
        let encoding = self.tokenizer.encode(text, false).ok()?;
        encoding.get_offsets().get(position).map(|(start, _)| *start)
    }
}

/// Left to find the kind of vocabulary for itself, the library copies it twice over, which takes most
/// of a model's loading time and memory. A wrong guess fails at the first field.
fn parse(json: &[u8]) -> serde_json::Result<Tokenizer> {
    fn parse_as<M: DeserializeOwned + Model + Into<ModelWrapper>>(
        json: &[u8],
    ) -> serde_json::Result<Tokenizer> {
        type Of<M> = TokenizerImpl<
            M,
            NormalizerWrapper,
            PreTokenizerWrapper,
            PostProcessorWrapper,
            DecoderWrapper,
        >;
        serde_json::from_slice::<Of<M>>(json).map(Tokenizer::from)
    }
    parse_as::<UncachedBpe>(json)
        .or_else(|_| parse_as::<WordPiece>(json))
        .or_else(|_| parse_as::<Unigram>(json))
}

/// Cuts `text` into trimmed pieces that cover all but its white space. `fitting` says how many
/// bytes from the start of what is left make the next piece.
pub(crate) fn split(text: &str, fitting: impl Fn(&str) -> usize) -> Vec<Range<usize>> {
    let text = text.trim_end();
    let mut pieces = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(fitting(rest).max(1)));
        let start = text.len() - rest.len();
        pieces.push(start..start + piece.trim_end().len());
        rest = after.trim_start();
    }
    pieces
}

/// `text` up to the best break in its second half, or all of it if there is none.
pub(crate) fn to_last_break(text: &str) -> &str {
    let half = text.ceil_char_boundary(text.len() / 2);
    let end_of = |mark: &&str| Some(half + text[half..].rfind(mark)? + mark.len());
    let end = BREAKS.iter().find_map(|marks| marks.iter().filter_map(end_of).max());
    &text[..end.unwrap_or(text.len())]
}
