"""Measure main-content extraction: accuracy, CPU cost and pages wrongly taken for obstacles.

    python -m bench.extraction [CORPORA] [--part tuning|held-out]

The model is trained on the tuning part, so only the held-out figures say how it does on new sites.
"""

import argparse
import time
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from bench.extraction_corpus import DEFAULT_CORPORA, Sample, load_samples, load_scorer, print_scores
from blowsh.content.document import Document
from blowsh.content.read import read

PARTS = ("tuning", "held-out")


def read_sample(sample: Sample, body: bytes) -> Document:
    return read(body, content_type="text/html; charset=utf-8", url=sample.url, form="markdown")


def measure(samples: list[Sample], corpora: Path) -> None:
    scorer = load_scorer(corpora)
    read_sample(samples[0], samples[0].body())  # Imports and the model load once, untimed.
    texts = []
    parse_seconds = read_seconds = 0.0
    readable = flagged = warned = 0
    for sample in samples:
        body = sample.body()
        started = time.process_time()
        LexborHTMLParser(body)
        parsed = time.process_time()
        document = read_sample(sample, body)
        read_seconds += time.process_time() - parsed
        parse_seconds += parsed - started
        texts.append((sample, scorer.strip_markdown(document.text)))

        recall = scorer.score_page(sample.truth, document.page_text, "words")["recall"]
        if sample.truth["text"] and recall >= 0.5:
            readable += 1
            flagged += document.obstacle is not None
            warned += bool(document.warnings)

    print_scores(scorer, texts)
    each_ms = 1000 * read_seconds / len(samples)
    print(f"CPU: {read_seconds / parse_seconds:.1f} times a lexbor parse, {each_ms:.1f} ms a page")
    print(f"Of {readable} pages with their content in the HTML: {flagged} flagged, {warned} warned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="?", default=DEFAULT_CORPORA)
    parser.add_argument("--part", choices=PARTS)
    arguments = parser.parse_args()
    samples = load_samples(arguments.corpora)
    for part in [arguments.part] if arguments.part else PARTS:
        print(f"== {part}")
        measure([sample for sample in samples if sample.part == part], arguments.corpora)


if __name__ == "__main__":
    main()
