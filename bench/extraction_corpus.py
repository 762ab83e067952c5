"""The labelled pages, their split by site, and the scorer that comes with them."""

import gzip
import hashlib
import importlib.util
import json
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

DEFAULT_CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
METRICS = {"wcxb": "words", "articles": "shingles"}


@dataclass(frozen=True)
class Sample:
    corpus: str
    path: Path
    truth: dict[str, Any]

    @property
    def url(self) -> str:
        return self.truth["url"] or "https://example.com/"

    @property
    def site_hash(self) -> int:
        host = (urlsplit(self.truth["url"] or "").hostname or self.truth["id"]).removeprefix("www.")
        return int.from_bytes(hashlib.sha256(host.encode()).digest()[:8])

    @property
    def part(self) -> str:
        """A quarter of the sites is held out: never train on it, tune on it or read its pages."""
        return "held-out" if self.site_hash % 4 == 0 else "tuning"

    def body(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())


def load_samples(corpora: Path) -> list[Sample]:
    samples = []
    for corpus in METRICS:
        with (corpora / corpus / "truth.jsonl").open(encoding="utf-8") as lines:
            for truth in map(json.loads, lines):
                path = corpora / corpus / "pages" / f"{truth['id']}.html.gz"
                samples.append(Sample(corpus, path, truth))
    return samples


def load_scorer(corpora: Path) -> ModuleType:
    path = corpora.parent / "tools" / "score_extraction.py"
    spec = importlib.util.spec_from_file_location("score_extraction", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def print_scores(scorer: ModuleType, texts: list[tuple[Sample, str]]) -> None:
    """Score plain texts by corpus and page type."""
    for corpus, metric in METRICS.items():
        pages = [
            scorer.score_page(s.truth, text, metric) for s, text in texts if s.corpus == corpus
        ]
        groups = {corpus: pages}
        if len(kinds := sorted({page["type"] for page in pages})) > 1:
            groups |= {f"  {kind}": [p for p in pages if p["type"] == kind] for kind in kinds}
        for name, group in groups.items():
            row = scorer.summarise(group, metric)
            figures = "  ".join(f"{key} {row[key]:.3f}" for key in ("precision", "recall", "f1"))
            print(f"{name:<16}{len(group):>4} pages  {figures}")
