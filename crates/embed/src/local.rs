//! An embedding model that runs in this process.

use std::ops::Range;

use crate::files::Files;
use crate::network::{self, Network};
use crate::recipe::{Pooling, Recipe};
use crate::thread_pools::ThreadPools;
use crate::tokens::Tokens;
use crate::{Result, Role};
use moorline_bert::Head;

pub(crate) struct Local {
    tokens: Tokens,
    network: Network,
    recipe: Recipe,
    /// How many of a passage's own tokens fit.
    passage_room: usize,
}

impl Local {
    pub(crate) fn load(files: &Files) -> Result<Self> {
        let recipe = Recipe::read(files)?;
        let head = if matches!(recipe.pooling, Pooling::First) {
            Head::FirstToken
        } else {
            Head::AllTokens
        };
        let (tokens, network) = network::load(files, recipe.max_tokens, head)?;
        let room = tokens.room(false);
        let prefix = tokens.head(recipe.prefixes.of(Role::Passage), "", room)?.len();
        Ok(Self { tokens, network, recipe, passage_room: room - prefix })
    }

    pub(crate) fn embed(&self, text: &str, role: Role, pools: &ThreadPools) -> Result<Vec<f32>> {
        let text = self.tokens.head(
            self.recipe.prefixes.of(role),
            text.trim(),
            self.tokens.room(false),
        )?;
        let output = self.network.run(&self.tokens.add_special_tokens(text, None)?, pools)?;
        Ok(self.recipe.pooling.apply(&output.values, output.width))
    }

    pub(crate) fn split(&self, text: &str) -> Vec<Range<usize>> {
        self.tokens.split(text, self.passage_room.max(1))
    }
}
