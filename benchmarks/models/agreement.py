"""Compares Moorline's quantised vectors with sentence-transformers' at full precision.

Usage: agreement.py EMBED_EXAMPLE TEXTS.jsonl MODEL[=REFERENCE_MODEL]...
Needs `sentence-transformers`. Prints one row of a Markdown table for each model.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

# Moorline's limit, whatever the model's own.
MAX_TOKENS = 512


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def embed(
    example: str, model: str, texts: list[str]
) -> tuple[NDArray[np.float32], float]:
    """Moorline's vectors, and the CPU seconds that the process took."""
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    before = cpu_of_children()
    done = subprocess.run(
        [example, model, "passage"],
        input=lines.encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    vectors = np.frombuffer(done.stdout, dtype="<f4").reshape(len(texts), -1)
    return vectors, cpu_of_children() - before


def main() -> None:
    example, corpus, *models = sys.argv[1:]
    with Path(corpus).open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"].strip() for line in lines]
    print(
        "| Model | Mean cosine | Lowest | Load, CPU ms | A text, CPU ms |\n|---|---|---|---|---|"
    )
    for argument in models:
        model, _, reference_name = argument.partition("=")
        embed(example, model, ["downloads"])
        _, load = embed(example, model, ["loads"])
        ours, total = embed(example, model, texts)

        reference = SentenceTransformer(reference_name or model, device="cpu").float()
        reference.max_seq_length = min(reference.max_seq_length, MAX_TOKENS)
        prefix = "passage: " if "e5" in model.split("/")[-1].split("-") else ""
        theirs = reference.encode(
            texts, prompt=prefix, normalize_embeddings=True, batch_size=1
        )
        cosines = (ours * theirs).sum(axis=1)
        per_text = (total - load) / len(texts)
        print(
            f"| `{model}` | {cosines.mean():.4f} | {cosines.min():.4f} | {load * 1e3:.0f} | {per_text * 1e3:.1f} |"
        )


if __name__ == "__main__":
    main()
