"""Makes a tiny random model of each family, and records what `transformers` computes with it.

Run it in this folder, with `torch` and `transformers` installed, when a family is added.
"""

import json
import string
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification

TEXTS = [
    "the cat sat",
    "a quick brown fox jumps over the lazy dog again and again",
    "zebra",
]
QUERY = "who sat"
WIDTH, LAYERS, HEADS, WIDE = 16, 2, 2, 24
COMMON = {
    "hidden_size": WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "intermediate_size": WIDE,
}
FAMILIES: dict[str, tuple[torch.dtype, dict[str, object]]] = {
    "bert": (torch.float32, {**COMMON, "max_position_embeddings": 64}),
    "xlm-roberta": (
        torch.float16,
        {**COMMON, "max_position_embeddings": 66, "type_vocab_size": 1},
    ),
    "mpnet": (torch.float16, {**COMMON, "max_position_embeddings": 66}),
    "distilbert": (
        torch.float16,
        {
            "dim": WIDTH,
            "n_layers": LAYERS,
            "n_heads": HEADS,
            "hidden_dim": WIDE,
            "max_position_embeddings": 64,
        },
    ),
    "modernbert": (
        torch.bfloat16,
        {
            **COMMON,
            "max_position_embeddings": 64,
            "local_attention": 8,
            "classifier_pooling": "mean",
        }
        | dict.fromkeys(
            ["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0
        ),
    ),
}


def make_tokenizer() -> Tokenizer:
    """One token for each letter."""
    vocabulary = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *string.ascii_lowercase]
    numbers = {token: number for number, token in enumerate(vocabulary)}
    tokenizer = Tokenizer(models.BPE(numbers, [], unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return tokenizer


def rounded(values: torch.Tensor) -> list[float]:
    return [round(float(value), 4) for value in values]


def make(family: str, tokenizer: Tokenizer) -> None:
    dtype, settings = FAMILIES[family]
    config = AutoConfig.for_model(
        family,
        vocab_size=tokenizer.get_vocab_size(),
        pad_token_id=1,
        num_labels=1,
        **settings,
    )
    model = AutoModelForSequenceClassification.from_config(
        config, attn_implementation="eager"
    ).eval()
    # Fresh weights are so small that a wrong layer would hardly change the result.
    for name, weights in model.named_parameters():
        is_gain = "norm" in name.lower() and name.endswith("weight")
        weights.normal_(1.0 if is_gain else 0.0, 1.5 if "relative" in name else 0.3)
        weights.copy_(weights.to(dtype))

    expected: dict[str, list[object]] = {
        "texts": list(TEXTS),
        "mean": [],
        "cls": [],
        "max": [],
        "scores": [],
    }
    for text in TEXTS:
        tokens = model.base_model(
            input_ids=torch.tensor([tokenizer.encode(text).ids])
        ).last_hidden_state[0]
        for pooling, vector in {
            "mean": tokens.mean(0),
            "cls": tokens[0],
            "max": tokens.amax(0),
        }.items():
            expected[pooling].append(rounded(vector / vector.norm()))
        pair = tokenizer.encode(QUERY, text)
        segments = (
            {"token_type_ids": torch.tensor([pair.type_ids])}
            if family == "bert"
            else {}
        )
        expected["scores"] += rounded(
            model(input_ids=torch.tensor([pair.ids]), **segments).logits[0]
        )
    model.to(dtype).save_pretrained(family)
    Path(family, "expected.json").write_text(
        json.dumps({"query": QUERY, **expected}) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    letters = make_tokenizer()
    letters.save("tokenizer.json", pretty=False)
    for model_type in FAMILIES:
        make(model_type, letters)
