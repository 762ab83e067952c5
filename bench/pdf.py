"""Time per PDF page, against pdfium's bare text extraction: `python -m bench.pdf [FILE...]`."""

import sys
import time
from contextlib import closing
from pathlib import Path

import pypdfium2

from blowsh.content.pdf.file import read_pdf
from tests.support.pdfs import manual

ROUNDS = 3


def bare(body):
    with closing(pypdfium2.PdfDocument(body)) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
            page.close()
        return len(pdf)


def cpu_ms(function, body):
    began = time.process_time()
    function(body)
    return (time.process_time() - began) * 1000


def main():
    files = {Path(name).name: Path(name).read_bytes() for name in sys.argv[1:]}
    print(f"{'CPU ms a page':28}{'pages':>7}{'pdfium':>8}{'blowsh':>8}{'ratio':>7}")
    for name, body in (files or {"generated manual": manual(300)}).items():
        pages = bare(body)
        rounds = [(cpu_ms(bare, body), cpu_ms(read_pdf, body)) for _ in range(ROUNDS)]
        floor, ours = (min(times) / pages for times in zip(*rounds, strict=True))
        print(f"{name:28}{pages:7}{floor:8.2f}{ours:8.2f}{ours / floor:7.1f}")


if __name__ == "__main__":
    main()
