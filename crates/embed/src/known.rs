//! Models pinned to a revision and to the hashes of their files, so that everyone who names one
//! gets the same vectors, whatever the hub or a mirror serves later.

/// The embedding model used unless a setting names another.
pub const DEFAULT_MODEL: &str = GRANITE;

/// The smallest and fastest of the pinned embedding models.
pub const MINILM: &str = "Xenova/all-MiniLM-L6-v2";

/// The pinned embedding model that is best at code and long passages.
pub const GRANITE: &str = "ibm-granite/granite-embedding-small-english-r2";

/// The cross-encoder used unless a setting names another.
pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

pub(crate) struct Pin {
    pub model: &'static str,
    pub commit: &'static str,
    /// Each file that the loader asks for and the model has, with its SHA-256 where that is pinned.
    pub files: &'static [(&'static str, Option<&'static str>)],
    /// The length that the model was trained for, if its repository does not say.
    pub max_tokens: Option<usize>,
}

const PINS: &[Pin] = &[
    Pin {
        model: MINILM,
        commit: "751bff37182d3f1213fa05d7196b954e230abad9",
        files: &[
            ("config.json", None),
            (
                "tokenizer.json",
                Some("da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
            ),
            (
                "onnx/model_quantized.onnx",
                Some("afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
            ),
        ],
        max_tokens: Some(256),
    },
    Pin {
        model: GRANITE,
        commit: "2ab6fa8ea2d674564defd37171ae19079b864b33",
        files: &[
            ("config.json", None),
            ("modules.json", None),
            ("1_Pooling/config.json", None),
            ("sentence_bert_config.json", None),
            (
                "tokenizer.json",
                Some("6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30"),
            ),
            (
                "model.safetensors",
                Some("dcbfaf2ee50d358763cbc0c08e5b045ecbf6aeb02dc0e86ffb910029bf9ebb5f"),
            ),
        ],
        max_tokens: None,
    },
    Pin {
        model: DEFAULT_RERANKER,
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        files: &[
            ("config.json", None),
            (
                "tokenizer.json",
                Some("d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
            ),
            (
                "model.safetensors",
                Some("821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
            ),
        ],
        max_tokens: None,
    },
];

pub(crate) fn pin(model: &str) -> Option<&'static Pin> {
    PINS.iter().find(|pin| pin.model == model)
}

impl Pin {
    pub(crate) fn has(&self, file: &str) -> bool {
        self.files.iter().any(|(name, _)| *name == file)
    }

    pub(crate) fn sha256(&self, file: &str) -> Option<&'static str> {
        self.files.iter().find(|(name, _)| *name == file)?.1
    }
}
