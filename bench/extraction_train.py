"""Train the main-content model on the tuning sites and write it into the package.

    python bench/extraction_train.py [CORPORA]

Needs `lightgbm` and `numpy`. Prints scores cross-validated by site, on text before conversion.
"""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy
from extraction_corpus import DEFAULT_CORPORA, Sample, load_samples, load_scorer, print_scores

from blowsh.content.html.features import Row, describe_context, describe_runs
from blowsh.content.html.forest import LEAF_SCALE, Forest, Tree
from blowsh.content.html.head import read_head
from blowsh.content.html.layout import Layout, lay_out
from blowsh.content.html.main_content import choose_runs
from blowsh.content.html.page import visible_roots
from blowsh.content.html.roles import box_names
from blowsh.content.html.title import Title, find_title
from blowsh.content.html.tree import parse

MODEL_PATH = Path(__file__).resolve().parents[1] / "blowsh/content/html/model.json"
CREDIT = (
    "Trained on labels from the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0) and"
    " the article extraction benchmark (Scrapinghub, MIT). Holds no text from their pages."
)
FOLDS = 4
RUN_TREES, CONTEXT_TREES = 160, 50
SHINGLE = 4
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.08,
    "num_leaves": 20,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.35,
    "lambda_l2": 50,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}


@dataclass
class Example:
    sample: Sample
    layout: Layout
    title: Title
    rows: list[Row]
    labels: list[float]
    weights: list[float]

    @property
    def fold(self) -> int:
        return self.sample.site_hash // 4 % FOLDS


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()))


def label_runs(runs: list[tuple[str, ...]], truth: str) -> list[float]:
    """The share of each run's words that lie in a stretch of the labelled text."""
    wanted = words(truth)
    shingles = {wanted[i : i + SHINGLE] for i in range(len(wanted))}
    lines = set(map(words, truth.splitlines()))
    page = tuple(word for run in runs for word in run)
    covered = [False] * len(page)
    for i in range(len(page) - SHINGLE + 1):
        if page[i : i + SHINGLE] in shingles:
            covered[i : i + SHINGLE] = [True] * SHINGLE
    labels, start = [], 0
    for run in runs:
        share = sum(covered[start : start + len(run)]) / max(1, len(run))
        labels.append(1.0 if run and run in lines else share)
        start += len(run)
    return labels


def make_example(sample: Sample) -> Example:
    tree = parse(sample.body().decode("utf-8", "replace"), rendered=False)
    head = read_head(tree, sample.url)
    layout = lay_out(visible_roots(tree, rendered=False))
    title = find_title(head, layout)
    runs = [words(run.text) for run in layout.runs]
    labels = label_runs(runs, sample.truth["text"])
    size = len(words(sample.truth["text"]))
    found = sum(len(run) * label for run, label in zip(runs, labels, strict=True))
    # Pages count about equally, as in the scores. One whose labels are not in it teaches nothing.
    scale = 300 / (size + 200) if found > size / 2 > 0 else 0
    if sample.corpus == "articles":
        scale *= 2  # The smaller corpus, and the more strictly labelled.
    weights = [min(len(run) + 1, 150) * scale for run in runs]
    rows = describe_runs(layout, box_names(layout), title.heading) if runs else []
    return Example(sample, layout, title, rows, labels, weights)


def fit(examples: list[tuple[Example, list[Row]]], count: int) -> list[Tree]:
    data = lightgbm.Dataset(
        numpy.array([row for _, rows in examples for row in rows], dtype=float),
        label=[label for example, _ in examples for label in example.labels],
        weight=[weight for example, _ in examples for weight in example.weights],
    )
    model = lightgbm.train(PARAMETERS, data, count).dump_model()
    return [compact(tree["tree_structure"]) for tree in model["tree_info"]]


def compact(node: dict[str, Any]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"] * LEAF_SCALE)
    threshold = float(f"{node['threshold']:.4g}")
    return (
        node["split_feature"],
        threshold,
        compact(node["left_child"]),
        compact(node["right_child"]),
    )


def fit_folds(examples: list[tuple[Example, list[Row]]], count: int) -> list[Forest]:
    """For each fold, a forest that has not seen its sites."""
    return [
        Forest(fit([pair for pair in examples if pair[0].fold != fold], count))
        for fold in range(FOLDS)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="?", default=DEFAULT_CORPORA)
    corpora = parser.parse_args().corpora
    examples = [make_example(s) for s in load_samples(corpora) if s.part == "tuning"]

    alone = [(example, example.rows) for example in examples if any(example.weights)]
    run_forests = fit_folds(alone, RUN_TREES)
    # The second forest must learn from first opinions as fallible as those on a new site.
    in_context = [
        (e, describe_context(e.layout, rows, list(map(run_forests[e.fold].chance, rows))))
        for e, rows in alone
    ]
    context_forests = fit_folds(in_context, CONTEXT_TREES)

    texts = []
    for e in examples:
        keep = choose_runs(
            e.layout, e.title.heading, (run_forests[e.fold], context_forests[e.fold])
        )
        kept = [run.text for run, is_kept in zip(e.layout.runs, keep, strict=True) if is_kept]
        texts.append((e.sample, "\n".join(kept)))
    print_scores(load_scorer(corpora), texts)

    model = {
        "credit": CREDIT,
        "runs": fit(alone, RUN_TREES),
        "context": fit(in_context, CONTEXT_TREES),
    }
    MODEL_PATH.write_text(json.dumps(model, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
