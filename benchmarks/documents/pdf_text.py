"""Compares the words that Moorline reads from each page of a PDF with PDFium's.

Usage: pdf_text.py READ_EXAMPLE FILE.pdf...
Needs `pypdfium2`. Prints one row of a Markdown table for each file.
"""

import json
import re
import resource
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2

# A run of letters and digits, or one character of a script that is written without spaces.
WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")


def words(page: int, text: str) -> Counter[tuple[int, str]]:
    # PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
    text = unicodedata.normalize("NFKC", re.sub("[\ufffe\x02]", "", text))
    return Counter((page, word) for word in WORD.findall(text))


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def row(reader: str, path: str) -> str:
    before = cpu_of_children()
    result = json.loads(subprocess.check_output([reader, path]))
    seconds = cpu_of_children() - before
    if "Err" in result:
        return f"refused: {result['Err']}"
    ours: Counter[tuple[int, str]] = Counter()
    for passage in result["Ok"]["passages"]:
        ours.update(words(passage["page"], passage["text"]))
    theirs: Counter[tuple[int, str]] = Counter()
    pdf = pypdfium2.PdfDocument(path)
    for number, page in enumerate(pdf, 1):
        theirs.update(words(number, page.get_textpage().get_text_range()))
    shared = (ours & theirs).total()
    found, right = shared / max(theirs.total(), 1), shared / max(ours.total(), 1)
    warnings = "; ".join(result["Ok"]["warnings"])
    return f"{len(pdf)} | {found:.1%} | {right:.1%} | {seconds:.2f} | {warnings}"


if __name__ == "__main__":
    print(
        "| File | Pages | PDFium's words found | Ours in PDFium's | CPU s | Warnings |"
    )
    print("|---|---|---|---|---|---|")
    for name in sys.argv[2:]:
        print(f"| {Path(name).name} | {row(sys.argv[1], name)} |", flush=True)
